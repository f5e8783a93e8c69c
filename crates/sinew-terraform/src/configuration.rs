//! What is kept of a configuration, whether it was read from HCL or from a plan.

use std::path::Path;
use std::sync::Arc;

use ecow::EcoString;
use sinew_check::{Finding, GapCause, Unchecked};
use sinew_engine::Deployment;
use sinew_source::{Diagnostic, Files, Location, Mapped, SourceFile, Span};

use crate::graph::Graph;
use crate::inputs::PROVIDER_ENVIRONMENT;
use crate::syntax::Block;
use crate::term::{Map, Term};
use crate::version::Versions;
use crate::{Inputs, Target, deployment, load, plan};

pub(crate) const REGISTRATION: &str = "azurerm_resource_provider_registration";
pub(crate) const AZAPI_RESOURCE: &str = "azapi_resource";

#[derive(Default)]
pub struct Configuration {
    pub(crate) resources: Vec<Declared>,
    /// The places in `resources` of those that register a provider.
    pub(crate) registrations: Vec<usize>,
    pub(crate) providers: Vec<Declared>,
    pub(crate) versions: Versions,
    pub(crate) graph: Graph,
    pub(crate) target: Target,
    /// Each with its place in `resources`, in an order in which Terraform may apply them.
    pub(crate) deployments: Vec<(usize, Deployment)>,
    /// Whether a block that could be anything was left unread.
    pub(crate) has_unread_parts: bool,
    /// Whether `timestamp()` or `uuid()` gives Terraform a change to apply every time.
    pub(crate) always_changes: bool,
    pub(crate) faults: Vec<Finding>,
    pub(crate) unchecked: Vec<Unchecked>,
}

/// One instance of a resource, or one configuration of a provider.
pub(crate) struct Declared {
    /// The resource's type, or the provider's name.
    pub kind: EcoString,
    pub address: String,
    /// Its block in the [`Graph`].
    pub node: String,
    pub head: Location,
    /// The `module` blocks that lead to it, and then its own. A plan has none.
    pub blocks: Vec<Arc<Block>>,
    /// Only those that are of use, and not null.
    pub fields: Map,
    /// Its place in [`Configuration::providers`].
    pub provider: Option<usize>,
    pub is_certain: bool,
    /// Whether Terraform takes it over if it is there already.
    pub is_adopted: bool,
}

impl Configuration {
    /// `path` is a `.tf` file, which stands for its whole folder, or a plan in JSON.
    pub fn read(files: &dyn Files, path: &Path, inputs: &Inputs) -> Result<Self, Box<Diagnostic>> {
        let unreadable = |error| {
            let start = SourceFile::new(path, "").at(Span::default());
            Box::new(Diagnostic::error("unreadable", start, format!("cannot read this: {error}")))
        };
        let folder = path.parent().unwrap_or(path);
        let mut this = match path.extension().is_some_and(|ending| ending == "tf") {
            true => {
                let root = crate::module::Module::read(files, folder).map_err(unreadable)?;
                load::read(files, root, inputs)?
            }
            false => plan::read(&files.source(path).map_err(unreadable)?)?,
        };
        if let Ok(lock) = files.source(&folder.join(".terraform.lock.hcl")) {
            this.versions.apply_lock(&lock);
        }
        for provider in &mut this.providers {
            for (field, variable) in PROVIDER_ENVIRONMENT {
                if let Some(value) = inputs.environment.get(variable).filter(|it| !it.is_empty()) {
                    provider.fields.entry(field.into()).or_insert_with(|| value.as_str().into());
                }
            }
        }
        this.target = inputs.target.clone();
        let is_registration = |at: &usize| this.resources[*at].kind == REGISTRATION;
        this.registrations = (0..this.resources.len()).filter(is_registration).collect();
        deployment::extract_all(&mut this);
        Ok(this)
    }

    /// Those that are surely made, in order. They share one cloud.
    pub fn deployments(&self) -> impl Iterator<Item = &Deployment> {
        self.made().map(|(_, deployment)| deployment)
    }

    /// [`Self::deployments`], each with the resource that makes it.
    pub(crate) fn made(&self) -> impl Iterator<Item = (&Declared, &Deployment)> {
        let all = self.deployments.iter().map(|(at, it)| (&self.resources[*at], it));
        all.filter(|(resource, _)| resource.is_certain)
    }

    /// Whether it has, or may have, anything that is checked.
    pub fn concerns_azure(&self) -> bool {
        !self.resources.is_empty()
            || !self.providers.is_empty()
            || self.has_unread_parts
            || self.unchecked.iter().any(|gap| gap.cause == GapCause::SwitchedOff)
    }

    /// Whether its azurerm is new enough for `resource_providers_to_register`.
    pub fn can_list_providers(&self) -> bool {
        self.versions.newest.major() >= 4
    }

    /// The subscription of a provider or of a resource's provider. It may have holes.
    pub(crate) fn subscription_of(&self, declared: &Declared) -> EcoString {
        let provider = declared.provider.map_or(declared, |index| &self.providers[index]);
        let given = provider.text("subscription_id").filter(|id| !id.is_empty());
        given.unwrap_or_else(|| self.target.subscription.clone())
    }

    pub(crate) fn of_kind(&self, kind: &str) -> impl Iterator<Item = &Declared> {
        self.resources.iter().filter(move |resource| resource.kind == kind)
    }
}

impl Declared {
    pub(crate) fn get(&self, field: &str) -> Option<&Term> {
        self.fields.get(field)
    }

    /// A string field, with holes for what is unknown.
    pub(crate) fn text(&self, field: &str) -> Option<EcoString> {
        Some(self.get(field)?.to_text()?.as_str().into())
    }

    /// Where a field is set, or else the block's head.
    pub(crate) fn place(&self, field: &str) -> Mapped {
        let origin = self.get(field).and_then(|term| term.origin.as_ref());
        let location = origin.map_or_else(|| self.head.clone(), |origin| origin.location());
        Mapped { callers: self.callers(), ..Mapped::at(location) }
    }

    pub(crate) fn callers(&self) -> Vec<Location> {
        let calls = self.blocks.split_last().map_or(&[][..], |(_, calls)| calls);
        calls.iter().map(|call| call.head.clone()).collect()
    }

    pub(crate) fn gap(&self, field: &str, reason: impl Into<String>) -> Unchecked {
        Unchecked::new(GapCause::Terraform, self.place(field), reason)
    }
}

/// The fields that are read of a resource type or provider; none if it is of no interest.
pub(crate) fn fields_of(kind: &str) -> &'static [&'static str] {
    match kind {
        "azurerm" | "azapi" => &crate::provider::FIELDS,
        REGISTRATION => &["name"],
        AZAPI_RESOURCE => &["type", "parent_id", "body"],
        _ if deployment::KINDS.contains(&kind) => &deployment::FIELDS,
        _ => &[],
    }
}
