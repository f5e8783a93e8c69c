//! What happens to the resources that a template does not list: in Complete mode, and in a
//! deployment stack.

use std::collections::BTreeSet;

use sinew_arm::template::Scope;
use sinew_arm::{ResourceId, texts_may_agree};
use sinew_cloud::Effects;
use sinew_source::Pointer;

use super::{Engine, Place, deployment_id};
use crate::{OperationKind, Outcome, Site};

/// Ids of which some may have unknown names.
struct Listed {
    ids: BTreeSet<ResourceId>,
    vague: Vec<ResourceId>,
}

impl Listed {
    fn new(ids: BTreeSet<ResourceId>) -> Self {
        Self { vague: ids.iter().filter(|id| id.has_holes()).cloned().collect(), ids }
    }

    fn may_have(&self, id: &ResourceId) -> bool {
        let may_be = |other: &ResourceId| {
            other.is_type(id.resource_type())
                && texts_may_agree(&other.name().to_lowercase(), &id.name().to_lowercase())
        };
        self.ids.contains(id)
            || if id.has_holes() {
                self.ids.iter().any(may_be)
            } else {
                self.vague.iter().any(may_be)
            }
    }
}

impl Engine<'_> {
    /// What a nested template deploys to the same group counts as listed too.
    pub(super) fn sweep(&mut self, scope: &Scope<'_>, place: &Place) {
        if self.is_in_doubt("Complete mode deletes", place) {
            return;
        }
        let listed = self.written(|it| it != Outcome::Skipped).into_iter();
        let listed = listed.flat_map(|id| std::iter::successors(Some(id), ResourceId::container));
        let listed = Listed::new(listed.collect());
        let effects = self.cloud.sweep(&scope.context().target, &|id| listed.may_have(id));
        self.note_sweep(scope, place, effects);
    }

    /// A stack lets go of nothing unless its whole template has been deployed.
    pub(super) fn update_stack(&mut self, scope: &Scope<'_>, place: &Place, has_succeeded: bool) {
        let Some((settings, id)) = self.deployment.stack.as_ref().zip(self.deployment.stack_id())
        else {
            return;
        };
        let declared =
            Listed::new(self.written(|it| matches!(it, Outcome::Done | Outcome::LeftAlone)));
        let mut leaving = self.cloud.managed_by(&id);
        leaving.retain(|it| has_succeeded && !declared.may_have(it));
        if !leaving.is_empty() && self.is_in_doubt("leaves the deployment stack", place) {
            leaving.clear();
        }
        let is_idle = leaving.is_empty();
        let effects = self.cloud.update_stack(&id, settings, declared.ids, leaving);
        if !is_idle {
            self.note_sweep(scope, place, effects);
        }
    }

    fn written(&self, counts: impl Fn(Outcome) -> bool) -> BTreeSet<ResourceId> {
        let writes = self.trace.operations.iter().filter(|it| it.kind == OperationKind::Write);
        writes.filter(|it| counts(it.outcome)).map(|it| it.id.clone()).collect()
    }

    /// Notes a gap if the template lists things that are unchecked.
    fn is_in_doubt(&mut self, what: &str, place: &Place) -> bool {
        let Some(cause) = self.trace.unchecked.first().map(|it| it.cause) else { return false };
        let reason = format!("what {what} is not known, since some of what it lists is unchecked");
        self.leave_unchecked(site(place), cause, reason);
        true
    }

    fn note_sweep(&mut self, scope: &Scope<'_>, place: &Place, effects: Effects) {
        let operations = &self.trace.operations;
        let mut sweep =
            place.operation(OperationKind::Sweep, deployment_id(scope.context()), site(place));
        sweep.after = (0..operations.len()).filter(|at| operations[*at].parent.is_none()).collect();
        sweep.outcome = if effects.refusal().is_some() { Outcome::Failed } else { Outcome::Done };
        sweep.effects = effects;
        self.push(sweep);
    }
}

fn site(place: &Place) -> Site {
    place.site.join(&Pointer::root().key("resources"))
}
