//! What the policies in force make of a request, in Azure's order.

use std::sync::Arc;

use sinew_arm::Object;
use sinew_source::Pointer;

use crate::changes::{self, Edit};
use crate::rule::{Doubt, Grounds};
use crate::rulebook::is_governed;
use crate::{Effect, Lack, Policy, Resource, Rulebook, World};

#[derive(Default)]
pub struct Admission {
    /// The request as `append` and `modify` leave it, if they change it.
    pub body: Option<Object>,
    /// What they set.
    pub changed: Vec<(Pointer, Arc<Policy>)>,
    pub verdicts: Vec<Verdict>,
    /// Those that look for a related resource once the write has succeeded.
    pub later: Vec<Arc<Policy>>,
}

#[derive(Clone, Debug)]
pub struct Verdict {
    pub policy: Arc<Policy>,
    pub ruling: Ruling,
    /// The cause, in the request's body.
    pub at: Pointer,
    /// The conditions that decide it, each with the value that it saw.
    pub reason: String,
    /// Whether a region is among those values.
    pub reads_region: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ruling {
    Denied,
    /// An `append` meets another value, or two `modify` effects disagree.
    Conflict,
    /// The rule at hand denies it, but the assignment asks for another version.
    DeniedByOtherVersion,
    /// The rule's evaluation fails, which Azure takes for a denial.
    Failed,
    Audited,
    /// Whether it is denied hangs on something unknown.
    Undecided,
    /// The rule uses something that is not modelled.
    Unsupported,
}

/// A policy that may apply to the resource at hand.
struct Applicable<'a> {
    policy: &'a Arc<Policy>,
    effect: Option<Effect>,
    is_sure: bool,
}

impl Rulebook {
    pub fn admit(&self, request: Resource<'_>, world: &dyn World) -> Admission {
        let policies = self.concerning(request.id);
        let applicable = self.applicable(&policies, request, world);
        let mut admission = Admission::default();

        let mut edits = Vec::new();
        for it in applicable.iter().filter(|it| it.effect.is_some_and(Effect::changes_request)) {
            let matches = it.policy.rule.holds(&it.policy.functions(request, world));
            if matches != Some(false) {
                let is_sure = it.is_sure && matches.is_some();
                edits.extend(Edit::all_of(it.policy, it.effect, is_sure, request, world));
            }
        }
        changes::apply(edits, request, world, &mut admission);

        let body = admission.body.clone();
        let request = Resource { body: body.as_ref().unwrap_or(request.body), ..request };
        for it in &applicable {
            match it.effect {
                None | Some(Effect::Deny | Effect::Audit) => {
                    admission.verdicts.extend(it.judge(request, world));
                }
                Some(Effect::AuditIfNotExists | Effect::DeployIfNotExists) if it.is_sure => {
                    admission.later.push(Arc::clone(it.policy));
                }
                Some(_) => {}
            }
        }
        // A request that is denied is not audited as well.
        if admission
            .verdicts
            .iter()
            .any(|it| matches!(it.ruling, Ruling::Denied | Ruling::Conflict))
        {
            admission.verdicts.retain(|it| it.ruling != Ruling::Audited);
        }
        admission
    }

    /// What `denyAction` says to deleting a resource, by itself or `with_its_group`.
    pub fn admit_deletion(
        &self,
        resource: Resource<'_>,
        with_its_group: bool,
        world: &dyn World,
    ) -> Vec<Verdict> {
        let policies = self.concerning(resource.id);
        let guards = |it: &&Applicable<'_>| {
            let cascades = || {
                let functions = it.policy.functions(resource, world);
                it.policy.is_indexed() && it.policy.rule.guards_group(&functions)
            };
            it.effect == Some(Effect::DenyAction) && (!with_its_group || cascades())
        };
        let applicable = self.applicable(&policies, resource, world);
        applicable.iter().filter(guards).filter_map(|it| it.judge(resource, world)).collect()
    }

    /// Whether an assignment of which something is missing may hold for a resource.
    pub fn may_reach(&self, lack: &Lack, resource: Resource<'_>, world: &dyn World) -> bool {
        is_governed(resource.id)
            && lack.assignment.covers(resource, self.hierarchy(world)) != Some(false)
    }

    fn applicable<'a>(
        &self,
        policies: &'a [Arc<Policy>],
        resource: Resource<'_>,
        world: &dyn World,
    ) -> Vec<Applicable<'a>> {
        let applicable = policies.iter().filter_map(|policy| {
            let covers = policy.covers(resource, self.hierarchy(world));
            let effect = policy.effect_on(Some(resource));
            (covers != Some(false)).then_some(Applicable {
                policy,
                effect,
                is_sure: covers.is_some(),
            })
        });
        applicable.collect()
    }
}

impl Applicable<'_> {
    fn judge(&self, resource: Resource<'_>, world: &dyn World) -> Option<Verdict> {
        let (policy, only_audits) = (self.policy, self.effect == Some(Effect::Audit));
        let functions = policy.functions(resource, world);
        match policy.rule.holds(&functions) {
            Some(false) => return None,
            matches if only_audits && (matches.is_none() || !self.is_sure) => return None,
            _ => {}
        }
        let Grounds { doubt, at, mut reason, reads_region } = policy.rule.grounds(&functions);
        let ruling = match doubt {
            Some(Doubt::Unsupported) => Ruling::Unsupported,
            Some(Doubt::Fails) if self.is_sure && self.effect.is_some() => Ruling::Failed,
            Some(_) => Ruling::Undecided,
            None if !self.is_sure => {
                reason = "it is not known whether the assignment reaches this resource".to_owned();
                Ruling::Undecided
            }
            None if self.effect.is_none() => {
                reason = "its effect is not known".to_owned();
                Ruling::Undecided
            }
            None if only_audits => Ruling::Audited,
            None if policy.is_other_version => Ruling::DeniedByOtherVersion,
            None => Ruling::Denied,
        };
        Some(Verdict { policy: Arc::clone(policy), ruling, at, reason, reads_region })
    }
}
