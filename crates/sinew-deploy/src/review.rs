//! A plan as it is shown.

use sinew_arm::ResourceId;
use sinew_check::ProviderNeed;
use sinew_plan::{Action, Change, Loss, OnUnlisted};
use sinew_source::Severity;
use sinew_workspace::Summary;

/// All that a person needs in order to approve a deployment.
#[derive(Default)]
pub struct Review {
    /// `None` if errors kept the template from being planned at all.
    pub deployment: Option<ResourceId>,
    pub changes: Vec<Change>,
    pub unchanged: usize,
    /// Whether the deployment may do more than `changes` says.
    pub is_partial: bool,
    pub losses: Vec<Loss>,
    pub unlisted: OnUnlisted,
    /// The providers that must be registered first.
    pub providers: Vec<ProviderNeed>,
    pub caveats: Vec<String>,
    /// Whether the template is used as it is written because a policy denies its safe form.
    pub is_safe_form_denied: bool,
    pub summary: Summary,
}

impl Review {
    pub fn has_errors(&self) -> bool {
        self.summary.count(Severity::Error) > 0 || self.deployment.is_none()
    }

    /// A change that is only possible counts too.
    pub fn has_changes(&self) -> bool {
        self.has_known_changes() || self.is_partial
    }

    pub fn has_known_changes(&self) -> bool {
        !self.changes.is_empty() || !self.providers.is_empty()
    }

    pub fn count(&self, action: Action) -> usize {
        self.changes.iter().filter(|change| change.action == action).count()
    }
}
