use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use sinew_arm::ResourceId;
use sinew_check::rules::RESOURCE_DETACHED;
use sinew_check::{Finding, ProviderNeed, ProviderSurvey, Rehearsal, Report};
use sinew_cloud::{Cloud, ProblemKind, Request};
use sinew_engine::{Deployment, Mode, Outcome, Site, Trace};
use sinew_source::Pointer;
use sinew_state::{Query, State};

use crate::changes::{Changes, Writes};
use crate::live::Live;
use crate::{Change, Loss, OnUnlisted, Proposal, Secrets, carry, doubts, losses, queries, stacks};

pub struct Plan {
    /// In the order of their ids.
    pub changes: Vec<Change>,
    /// How many resources are written again just as they are.
    pub unchanged: usize,
    /// What the template as written takes away, whatever was decided about it.
    pub losses: Vec<Loss>,
    /// Why it must not be deployed at all: a loss that is undecided, or that cannot be kept.
    pub blockers: Vec<Finding>,
    /// Where it cannot be told what is taken away. They are errors, which can be overridden.
    pub doubts: Vec<Finding>,
    /// Whether the deployment may do more than `changes` says.
    pub is_partial: bool,
    /// What the plan cannot be sure of, a sentence each.
    pub caveats: Vec<String>,
    /// What to submit, with any kept values in it.
    pub deployment: Deployment,
    /// Children to delete first, since they are pruned and the deployment would spare them.
    pub deletions: Vec<Query>,
    /// What must still be as it was read when the deployment is submitted.
    pub watched: Vec<Query>,
    /// All that the plan rests on, whether or not it has been read.
    pub queries: Vec<Query>,
    pub secrets: Secrets,
    pub trace: Trace,
    /// Errors that only the live state shows.
    errors: Vec<Finding>,
    /// What the deployment starts from.
    cloud: Cloud,
}

impl Plan {
    pub fn new(proposal: &Proposal, state: &State) -> Self {
        let Proposal { deployment: given, unlisted: on_unlisted, run, .. } = proposal;
        let live = Live::new(state, &given.tenant, proposal.schemas.as_ref(), Some(run.now));
        let mut losses = losses::find(given, &live, *run);
        let spared = spared(proposal, &live, &losses);
        let (mut cloud, mut deployment) = (live.cloud.clone(), given.clone());
        let (mut blockers, mut errors, mut deletions) = (Vec::new(), Vec::new(), Vec::new());
        if *on_unlisted == OnUnlisted::Pruned {
            errors.extend(losses.iter().filter_map(Loss::refusal));
            for loss in &spared {
                cloud.delete(Request::direct(&loss.resource, &loss.api_version));
                errors.extend(loss.refusal());
                deletions.push(loss.query());
            }
        } else {
            // An undecided plan keeps them too, so that what follows a refusal is planned as well.
            match carry::verified(given, &losses, &live, *run) {
                Ok(keeping) => deployment = keeping,
                Err((loss, reason)) if *on_unlisted == OnUnlisted::Kept => {
                    blockers.push(loss.unkept(&reason))
                }
                Err(_) => {}
            }
        }
        losses.retain(|loss| !spared.iter().any(|it| it.resource == loss.resource));
        losses.extend(spared);
        let whole = sinew_engine::survey(&mut cloud.clone(), &deployment, *run).admitted();
        let (trace, mut writes) = Writes::rehearse(&deployment, &cloud, *run);
        let secrets = Secrets::of(&whole);
        if *on_unlisted != OnUnlisted::Kept {
            losses.iter().for_each(|loss| writes.record_loss(loss));
        }
        let mut seen = FxHashSet::default();
        losses.retain(|loss| seen.insert((loss.resource.clone(), loss.name.clone())));
        losses.iter_mut().for_each(|loss| loss.name = secrets.redact(&loss.name));
        if *on_unlisted == OnUnlisted::Undecided {
            blockers.extend(losses.iter().map(Loss::undecided));
        }
        let mut doubts = doubts::blind_writes(&whole, &live);
        if deployment.mode == Mode::Complete {
            let root = Site { map: deployment.template.map.clone(), pointer: Pointer::root() };
            doubts.extend(doubts::unknown_deletions(&deployment.target(), &root, &whole, &live));
            writes.doubt_sweep(&state.listed, &root);
        }
        let leaving = stacks::leaving(&deployment, &whole, &live);
        doubts.extend(stacks::doubts(&deployment, &whole, &live, &leaving));
        if *on_unlisted != OnUnlisted::Pruned {
            blockers.extend(stacks::bystanders(&trace));
        }
        let is_partial = !doubts.is_empty() || doubts::is_partial(&trace);
        if *on_unlisted == OnUnlisted::Pruned {
            doubts.clear();
        }
        let Changes { mut changes, unchanged, caveats: uncompared, is_partial: is_blind } =
            writes.changes(&live, &secrets);
        let failed = queries::writes(&whole).filter(|it| it.outcome == Outcome::Failed);
        let harmed = changes.iter().map(|it| &it.id).chain(losses.iter().map(|it| &it.resource));
        let harmed = harmed.chain(failed.map(|it| &it.id)).chain(&leaving);
        let mut queries = queries::needed(&deployment, &whole, &live, harmed);
        queries.extend(stacks::queries(&deployment, &leaving));
        let mut watched = queries::watched(&whole, &live);
        watched.extend(stacks::itself(&deployment));
        changes.extend(stacks::own_change(&deployment, &whole, &live));
        changes.sort_by(|a, b| a.id.cmp(&b.id));

        let mut caveats = doubts::caveats(&trace, &writes, &live);
        caveats.extend(uncompared);
        Self {
            changes,
            unchanged,
            losses,
            blockers,
            doubts,
            is_partial: is_partial || is_blind,
            caveats: caveats.iter().map(|caveat| secrets.redact(caveat)).collect(),
            deployment,
            deletions,
            watched,
            queries,
            secrets,
            trace,
            errors,
            cloud,
        }
    }

    /// Rehearses it twice from the live state, as if its providers had been registered.
    pub fn rehearse(&self) -> Report {
        let (cloud, deployments) = (self.cloud.clone(), vec![self.deployment.clone()]);
        let mut report = sinew_check::rehearse(Rehearsal::new(cloud, deployments));
        let lost: FxHashSet<_> =
            self.losses.iter().map(|it| (it.rule().name, &it.resource)).collect();
        let is_a_loss = |finding: &Finding| {
            let about = finding.resource.as_ref().map(|id| (finding.rule.name, id));
            finding.run == Some(1) && about.is_some_and(|about| lost.contains(&about))
        };
        // What a stack deletes unasked stops the deployment, or has been asked for with --prune.
        let bystanders = stacks::bystanders(&self.trace);
        let is_told = |it: &Finding| {
            *it.rule == RESOURCE_DETACHED
                || bystanders.iter().any(|own| own.rule == it.rule && own.resource == it.resource)
        };
        report.findings.retain(|finding| !is_a_loss(finding) && !is_told(finding));
        report.findings.extend(self.errors.iter().cloned());
        report
    }

    /// What the policies in force refuse to write.
    pub fn denied(&self) -> BTreeSet<ResourceId> {
        let problems = self.trace.operations.iter().flat_map(|it| &it.effects.problems);
        let denials =
            problems.filter(|it| matches!(it.kind, ProblemKind::Policy(_)) && it.is_passed_over);
        denials.map(|it| it.resource.top_level()).collect()
    }

    /// One need of each provider that is not registered, the most pressing.
    pub fn unregistered(&self, state: &State) -> Vec<ProviderNeed> {
        let mut needs = ProviderSurvey::of(&self.deployment).needs;
        needs.sort_by_key(|need| (need.namespace.to_lowercase(), !need.surely_fails()));
        let mut seen = FxHashSet::default();
        needs.retain(|need| {
            let Some(subscription) = &need.subscription else { return false };
            let known = state.providers.get(&str::to_lowercase(subscription)).into_iter().flatten();
            let mut states = known.filter(|(name, _)| name.eq_ignore_ascii_case(&need.namespace));
            states.any(|(_, state)| !state.eq_ignore_ascii_case("Registered"))
                && seen
                    .insert((ResourceId::subscription(subscription), need.namespace.to_lowercase()))
        });
        needs
    }
}

/// The children that only the template as written is sure to delete.
fn spared(proposal: &Proposal, live: &Live<'_>, lost_anyway: &[Loss]) -> Vec<Loss> {
    let Some(as_written) = &proposal.as_written else { return Vec::new() };
    let mut seen: FxHashSet<_> = lost_anyway
        .iter()
        .filter(|loss| loss.is_certain())
        .map(|loss| loss.resource.clone())
        .collect();
    let mut losses = losses::find(as_written, live, proposal.run);
    losses.retain(|loss| {
        loss.is_certain() && loss.can_be_deleted_alone() && seen.insert(loss.resource.clone())
    });
    losses
}
