use sinew_arm::ResourceId;
use sinew_catalog::collections::Collection;
use sinew_catalog::{AzureError, Evidence, errors};
use sinew_engine::Site;
use sinew_source::{Diagnostic, Label, Location, Mapped, Severity};

use crate::{Rule, rules};

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: &'static Rule,
    pub severity: Severity,
    /// What Azure answers, where that is known.
    pub error: Option<AzureError>,
    /// The one harmed or refused.
    pub resource: Option<ResourceId>,
    /// 1 or 2; `None` if it is found before anything runs.
    pub run: Option<u32>,
    /// The place of the deployment that it is found in, among those that share a cloud.
    pub deployment: Option<usize>,
    /// Where the cause is.
    pub location: Location,
    /// The module declarations that lead there, outermost first.
    pub callers: Vec<Location>,
    /// What to say under `location`.
    pub label: Option<String>,
    pub related: Vec<Label>,
    pub message: String,
    /// What will come of it, such as "Azure will answer …".
    pub answer: Option<String>,
    pub help: Option<String>,
    pub evidence: Option<Evidence>,
    pub remedy: Option<Remedy>,
    pub(crate) compares_regions: bool,
    /// False if no read of another resource can have led to it.
    pub(crate) may_rest_on_a_read: bool,
    /// Tells it from other findings of its rule, resource and place, and is the same in each run.
    pub(crate) topic: String,
}

/// What would repair a finding, in terms of declarations.
#[derive(Clone, Debug)]
pub enum Remedy {
    /// Give a child one owner: its parent's list, or its own declaration.
    OneOwner {
        parent: Site,
        child: Site,
        collection: &'static Collection,
    },
    /// Make these run one at a time. Each pair is declared in one template, or is one loop.
    Serialize(Vec<(Site, Site)>),
    /// Make one declaration wait for another of the same template.
    DependOn {
        user: Site,
        needed: Site,
    },
    Register {
        namespace: String,
    },
}

impl Finding {
    pub fn new(
        rule: &'static Rule,
        severity: Severity,
        at: Mapped,
        message: impl Into<String>,
    ) -> Self {
        let message = message.into();
        Self {
            rule,
            severity,
            error: None,
            resource: None,
            run: None,
            deployment: None,
            location: at.location,
            callers: at.callers,
            label: None,
            related: Vec::new(),
            topic: message.clone(),
            message,
            answer: None,
            help: None,
            evidence: None,
            remedy: None,
            compares_regions: false,
            may_rest_on_a_read: true,
        }
    }

    /// A compiler's diagnostic. `is_cycle` says that it is of a cycle through resources or modules.
    pub fn from_diagnostic(diagnostic: &Diagnostic, is_cycle: bool) -> Self {
        let is_duplicate = matches!(diagnostic.code.as_str(), "BCP121" | "BCP122");
        let rule = match (is_cycle, is_duplicate) {
            (true, _) => &rules::DEPENDENCY_CYCLE,
            (_, true) => &rules::DUPLICATE_RESOURCE,
            _ => &rules::INVALID_TEMPLATE,
        };
        let at = Mapped::at(diagnostic.location.clone());
        Self {
            error: is_duplicate.then_some(errors::INVALID_TEMPLATE),
            label: diagnostic.code.starts_with("BCP").then(|| diagnostic.code.to_string()),
            related: diagnostic.related.clone(),
            help: diagnostic.help.clone(),
            ..Self::new(rule, diagnostic.severity, at, diagnostic.message.clone())
        }
    }

    /// What tells it from others of its rule, if the text around it has moved.
    pub fn identity(&self) -> (&'static str, Option<ResourceId>, String) {
        (self.rule.name, self.resource.clone(), self.topic.clone())
    }

    /// What tells it from others in a second rehearsal of the same source.
    pub(crate) fn place(&self) -> (&'static str, Location, Vec<Location>) {
        (self.rule.name, self.location.clone(), self.callers.clone())
    }

    /// Points to another place, unless it is the finding's own.
    pub(crate) fn relate(&mut self, site: &Site, text: impl Into<String>) {
        let location = site.locate().location;
        if location != self.location && self.related.iter().all(|known| known.location != location)
        {
            self.related.push(Label { location, text: text.into() });
        }
    }

    pub fn cap_at(&mut self, severity: Severity) {
        self.severity = self.severity.min(severity);
    }

    /// Words the outcome for a refusal that is certain, or for one that is not.
    pub fn predict_refusal(&mut self, is_certain: bool, reason: Option<String>) {
        let verb = if is_certain { "will" } else { "may" };
        let outcome =
            self.error.map_or("refuse it".to_owned(), |error| format!("answer {}", error.code));
        let reason = reason.map(|reason| format!(": {reason}")).unwrap_or_default();
        self.answer = Some(format!("Azure {verb} {outcome}{reason}"));
    }
}
