use ecow::EcoString;
use sinew_arm::{Object, TargetScope};
use sinew_syntax::DeclId;

use crate::model::{ImportOrigins, ResourceType};
use crate::term::{Entry, Term};

/// A file, lowered. Each entry's key has the span of the declaration's name, and its value that
/// of the whole declaration.
pub(crate) struct Template {
    pub(crate) target_scope: TargetScope,
    pub(crate) has_symbolic_names: bool,
    pub(crate) metadata: Vec<Entry>,
    pub(crate) definitions: Vec<Entry>,
    /// By `namespace.member`.
    pub(crate) functions: Vec<Entry>,
    /// In a parameters file, the values that are assigned.
    pub(crate) parameters: Vec<Entry>,
    pub(crate) variables: Vec<Entry>,
    /// In a parameters file, the configurations that are assigned.
    pub(crate) extensions: Vec<Entry>,
    /// The experimental form, in which whoever deploys the template configures its extensions.
    pub(crate) takes_extension_configs: bool,
    pub(crate) resources: Vec<Resource>,
    pub(crate) outputs: Vec<Entry>,
    /// The defaults of further parameters, which stand in for what could not be known.
    pub(crate) unknowns: Object,
    /// Only in a parameters file.
    pub(crate) external_inputs: Vec<Entry>,
    /// The assignments whose values need an external input.
    pub(crate) deferred: Vec<EcoString>,
    pub(crate) origins: ImportOrigins,
}

/// A resource, or the deployment that a module becomes.
pub(crate) struct Resource {
    pub(crate) decl: DeclId,
    /// Names its loop, and under languageVersion 2.0 the resource itself.
    pub(crate) symbolic_name: EcoString,
    /// The array that its loop runs over.
    pub(crate) source: Option<Term>,
    pub(crate) batch_size: Option<Term>,
    pub(crate) condition: Option<Term>,
    pub(crate) is_existing: bool,
    /// The name of its extension, which for Azure is given only if the file declares `az`.
    pub(crate) extension: Option<EcoString>,
    /// The type of an extension's resource has its version in its name.
    pub(crate) ty: ResourceType,
    /// From `scope` and `name` to `properties`, in the order in which they are written.
    pub(crate) body: Vec<Entry>,
    pub(crate) depends_on: Vec<Term>,
    pub(crate) description: Option<Term>,
}
