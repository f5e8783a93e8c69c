//! What the engine is asked to deploy.

use std::sync::Arc;

use ecow::EcoString;
use sinew_arm::json::JsonMap;
use sinew_arm::{Environment, Object, ResourceId, TargetScope, Templates, Value};
use sinew_cloud::{Arrival, stacks};
use sinew_source::{Location, SourceFile, SourceMap};

use crate::Observer;

#[derive(Clone)]
pub struct Deployment {
    pub name: EcoString,
    pub template: Template,
    /// Of two with one name, the later wins. A required parameter with none is unknown.
    pub arguments: Vec<Argument>,
    /// The template's `$schema` decides which of the next four is the deployment's scope.
    pub tenant: EcoString,
    pub management_group: EcoString,
    pub subscription: EcoString,
    pub resource_group: EcoString,
    pub location: EcoString,
    pub assumed: Assumed,
    pub environment: Environment,
    pub mode: Mode,
    /// The deployment stack that it is made through, if any.
    pub stack: Option<stacks::Settings>,
    pub linked: Option<Arc<dyn LinkedTemplates>>,
    /// Deployments that share this parse each of their common modules once.
    pub templates: Arc<Templates>,
    pub observer: Observer,
}

/// What may not be as it will be deployed. By default, everything is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Assumed {
    /// Nobody chose `location`, so a template may well not expect it.
    pub location: bool,
    /// Nobody chose `resource_group`.
    pub resource_group: bool,
    /// Nobody chose `management_group`.
    pub management_group: bool,
    /// A person or a pipeline may still fill in the placeholders and blanks in its files.
    pub files: bool,
    /// It is a module that is taken alone, so its callers may replace any default.
    pub defaults: bool,
}

#[derive(Clone)]
pub struct Template {
    pub json: Object,
    pub map: Arc<dyn SourceMap>,
}

impl Template {
    /// One that no file has, so that nothing can ask for its lines.
    pub fn unplaced(json: Object) -> Self {
        Self { json, map: Arc::new(JsonMap::new(SourceFile::new("", ""))) }
    }

    pub fn parameters(&self) -> impl Iterator<Item = (&EcoString, &Value)> {
        self.json.get("parameters").and_then(Value::as_object).into_iter().flat_map(Object::iter)
    }

    pub fn parameter(&self, name: &str) -> Option<&Value> {
        self.json.get("parameters")?.get(name)
    }

    pub fn declares(&self, parameter: &str) -> bool {
        self.parameter(parameter).is_some()
    }
}

/// A value for a parameter.
#[derive(Clone, Debug)]
pub struct Argument {
    pub name: EcoString,
    pub value: Value,
    /// Whether `value` is text from a command line, to be read as the parameter's type.
    pub is_text: bool,
    pub location: Option<Location>,
}

impl Argument {
    /// What stands for a file's name in the place of JSON that was typed on the command line.
    pub const TYPED: &str = "--parameters";

    /// One that no file or command line gives.
    pub fn unplaced(name: &str, value: Value) -> Self {
        Self { name: name.into(), value, is_text: false, location: None }
    }

    /// Where a file gives it.
    pub fn place_in_file(&self) -> Option<&Location> {
        self.location.as_ref().filter(|at| at.file.path().as_os_str() != Self::TYPED)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Incremental,
    Complete,
}

pub trait LinkedTemplates: Send + Sync {
    /// The template that a link written at `from` leads to, or why it cannot be had.
    fn load(&self, from: &Location, link: &Link) -> Result<Template, String>;
}

/// What a `templateLink` says.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Link {
    RelativePath(EcoString),
    /// It may have holes.
    Uri(EcoString),
}

/// What differs from one run of a deployment to the next.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    /// Tags this run's writes, as [`sinew_cloud::Writer::deployment`].
    pub index: usize,
    /// What `utcNow()` says, in seconds since 1970.
    pub now: i64,
    /// Seeds `newGuid()`.
    pub entropy: u64,
}

impl Deployment {
    /// An incremental one without arguments. The caller fills in where it goes.
    pub fn new(name: &str, template: Template) -> Self {
        Self {
            name: name.into(),
            template,
            arguments: Vec::new(),
            tenant: EcoString::new(),
            management_group: EcoString::new(),
            subscription: EcoString::new(),
            resource_group: EcoString::new(),
            location: EcoString::new(),
            mode: Mode::Incremental,
            assumed: Assumed::default(),
            environment: Default::default(),
            stack: None,
            linked: None,
            templates: Arc::default(),
            observer: Default::default(),
        }
    }

    /// The scope that the template's `$schema` names.
    pub fn target(&self) -> ResourceId {
        let Self { management_group, subscription, resource_group, .. } = self;
        target_of(&self.template.json, management_group, subscription, resource_group)
    }

    /// Makes `scope` its target, as a request's path does in Azure whatever the template says.
    /// `None` if that is no scope for deployments. Its names must be the deployment's.
    pub fn aimed_at(mut self, scope: &ResourceId) -> Option<Self> {
        let kind = match scope.container() {
            _ if self.target() == *scope => return Some(self),
            None => TargetScope::Tenant,
            Some(_) if scope.is_management_group() => TargetScope::ManagementGroup,
            Some(_) if *scope == self.group() => TargetScope::ResourceGroup,
            Some(_) if *scope == ResourceId::subscription(scope.name()) => {
                TargetScope::Subscription
            }
            Some(_) => return None,
        };
        self.template.json.insert("$schema", kind.schema());
        Some(self)
    }

    pub fn stack_id(&self) -> Option<ResourceId> {
        Some(self.stack.as_ref()?.id(&self.target()))
    }

    pub(crate) fn arrival(&self) -> Arrival {
        Arrival {
            target: self.target(),
            group: self.group(),
            is_group_assumed: self.assumed.resource_group,
            region: Value::text(self.location.clone()),
            management_group: ResourceId::management_group(&self.management_group),
            is_management_group_assumed: self.assumed.management_group,
        }
    }

    /// The resource group, where the template's scope is one.
    pub fn group(&self) -> ResourceId {
        ResourceId::resource_group(&self.subscription, &self.resource_group)
    }
}

/// Whichever scope the template's `$schema` names.
pub(crate) fn target_of(
    template: &Object,
    management_group: &str,
    subscription: &str,
    resource_group: &str,
) -> ResourceId {
    match TargetScope::of_schema(template.get("$schema").unwrap_or(&Value::Null)) {
        TargetScope::Tenant => ResourceId::tenant(),
        TargetScope::ManagementGroup => ResourceId::management_group(management_group),
        TargetScope::Subscription => ResourceId::subscription(subscription),
        TargetScope::ResourceGroup => ResourceId::resource_group(subscription, resource_group),
    }
}
