//! The policies in force, and what they do to requests.

mod drift;
mod world;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use sinew_arm::{Object, ResourceId};
use sinew_catalog::errors::DISALLOWED_BY_POLICY;
use sinew_catalog::sources::{POLICY_CONFLICTS, POLICY_EFFECTS, POLICY_RULES};
use sinew_catalog::types::RESOURCE_GROUP;
use sinew_policy::{
    Admission, Document, Given, Lack, Policy, Remediation, Resource, Rulebook, Ruling, Verdict,
};
use sinew_source::Pointer;

use crate::store::Record;
use crate::{Cloud, Effects, Gap, GapKind, Problem, ProblemKind, Purpose, Request, describe};
pub(crate) use drift::is_policy;
pub use world::Arrival;
pub(crate) use world::bears_on_policy;

#[derive(Clone, Default)]
pub struct Governance {
    given: Arc<Given>,
    rulebook: Arc<Rulebook>,
    /// The store's count of changes to policies when `rulebook` was made.
    revision: u64,
    /// The deployment under way in a rehearsal.
    arrival: Option<Arc<Arrival>>,
    /// What policies have changed in resources that others wrote.
    edits: FxHashMap<ResourceId, Vec<drift::Edit>>,
    /// In seconds since 1970. A rehearsal does not know.
    pub now: Option<i64>,
}

/// A write after which a policy looks for a related resource.
#[derive(Clone, Debug)]
pub struct FollowUp {
    pub policy: Arc<Policy>,
    pub id: ResourceId,
}

impl Governance {
    pub fn given(&self) -> &Given {
        &self.given
    }
}

impl Cloud {
    /// Puts policies in force that no request has written.
    pub fn govern(&mut self, given: &Arc<Given>) {
        self.governance.given = Arc::clone(given);
        self.bind_policies();
    }

    /// What has been assigned so far holds from here on, and what this deployment assigns does not.
    pub fn begin_deployment(&mut self, arrival: Arrival) {
        self.governance.arrival = (self.purpose == Purpose::Rehearsal).then(|| Arc::new(arrival));
        self.refresh_policies();
    }

    /// The stored definitions, initiatives, assignments and exemptions, among others.
    pub fn policy_ids(&self) -> impl Iterator<Item = &ResourceId> {
        self.store.policy_records().map(|it| &it.id)
    }

    pub(crate) fn refresh_policies(&mut self) {
        if self.governance.revision != self.store.policy_revision() {
            self.bind_policies();
        }
    }

    fn bind_policies(&mut self) {
        let Governance { given, now, .. } = &self.governance;
        let stored =
            self.store.policy_records().filter_map(|it| Document::of_resource(&it.id, &it.body));
        let stored = Vec::from_iter(stored.filter(|it| !it.has_expired(*now)).map(Arc::new));
        self.governance.rulebook = match stored.is_empty() {
            true => given.rulebook(),
            false => Arc::new(Rulebook::new(given, &stored)),
        };
        self.governance.revision = self.store.policy_revision();
    }

    /// Notes in `effects` what the policies say, and the body as they leave it.
    pub(crate) fn apply_policies(
        &self,
        request: Request<'_>,
        body: &Object,
        effects: &mut Effects,
    ) -> Admission {
        let Request { id, api_version, .. } = request;
        let mut admission =
            self.governance.rulebook.admit(Resource { id, api_version, body }, self);
        for verdict in admission.verdicts.drain(..) {
            self.note_verdict(id, verdict, "", effects);
        }
        effects.admitted = admission.body.take();
        admission
    }

    /// A group's deletion is judged by what lies in it, too.
    pub(crate) fn guard_deletion(&self, id: &ResourceId, effects: &mut Effects) {
        let is_judged = |it: &&Arc<Record>| it.id == *id || id.is_type(RESOURCE_GROUP);
        let rulebook = &self.governance.rulebook;
        for record in self.store.within(id).take_while(|_| !rulebook.is_empty()).filter(is_judged) {
            let body = &self.written(&record.id);
            let resource = Resource { id: &record.id, api_version: &record.api_version, body };
            for verdict in rulebook.admit_deletion(resource, record.id != *id, self) {
                let verdict = Verdict { at: Pointer::root(), ..verdict };
                self.note_verdict(&record.id, verdict, "deleting ", effects);
            }
        }
    }

    /// What a policy does once the deployment is over. An audit is added to `effects`.
    pub fn follow_up(
        &self,
        FollowUp { policy, id }: &FollowUp,
        effects: &mut Effects,
    ) -> Option<Remediation> {
        let (api_version, body) = (self.api_version(id)?, &self.shown(id));
        match policy.follow_up(Resource { id, api_version, body }, self)? {
            Remediation::Audit(verdict) => {
                self.note_verdict(id, verdict, "", effects);
                None
            }
            deployment => Some(deployment),
        }
    }

    /// Each assignment that cannot be applied in full, with the first of `writes` that it reaches.
    /// Where no policies are given, nobody expects Azure's own definitions to be at hand.
    pub fn policy_lacks<'a>(
        &self,
        writes: impl Iterator<Item = (usize, Resource<'a>)> + Clone,
    ) -> Vec<(usize, &Lack)> {
        let Governance { rulebook, given, .. } = &self.governance;
        let first = |lack| writes.clone().find(|(_, write)| rulebook.may_reach(lack, *write, self));
        let lacks = rulebook.lacks.iter().filter(|_| !given.is_empty());
        lacks.filter_map(|lack| Some((first(lack)?.0, lack))).collect()
    }

    /// `deed` says what is done to the resource, if that is not a write.
    fn note_verdict(&self, id: &ResourceId, verdict: Verdict, deed: &str, effects: &mut Effects) {
        let Verdict { policy, ruling, at, reason, reads_region } = &verdict;
        let (assignment, name) = (policy.assignment.name(), describe(id));
        let (verb, evidence, error) = match ruling {
            Ruling::Undecided | Ruling::Unsupported => {
                let reason =
                    format!("policy assignment '{assignment}' may deny {deed}{name}: {reason}");
                let kind = match ruling {
                    Ruling::Undecided => GapKind::UndecidedPolicy,
                    _ => GapKind::UnsupportedPolicy,
                };
                let reason = sinew_arm::show_holes(&reason).into_owned();
                return effects.gaps.push(Gap { at: at.clone(), reason, kind });
            }
            Ruling::Audited => ("marks", POLICY_EFFECTS, None),
            Ruling::Denied => ("denies", POLICY_EFFECTS, Some(DISALLOWED_BY_POLICY)),
            Ruling::DeniedByOtherVersion => {
                ("may deny", POLICY_EFFECTS, Some(DISALLOWED_BY_POLICY))
            }
            Ruling::Conflict => ("denies", POLICY_CONFLICTS, None),
            Ruling::Failed => ("cannot judge", POLICY_RULES, None),
        };
        let summary = format!("policy assignment '{assignment}' {verb} {deed}{name}");
        let stored =
            self.store.get(&policy.assignment.id()).filter(|_| !policy.assignment.is_given);
        let mut problem =
            Problem::new(ProblemKind::Policy(verdict.clone()), id, at.clone(), evidence, summary)
                .with_other(stored.map(|it| it.party()));
        (problem.error, problem.compares_regions) = (error, *reads_region);
        problem.refuses = matches!(ruling, Ruling::Denied | Ruling::Conflict);
        problem.hangs_on_unknown = matches!(ruling, Ruling::DeniedByOtherVersion | Ruling::Failed);
        effects.problems.push(problem);
    }
}
