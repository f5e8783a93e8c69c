//! One rewrite, from its plan to the verdict of its trial.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;
use sinew_check::Finding;
use sinew_check::rules::INVALID_PROPERTY;
use sinew_cloud::describe;
use sinew_source::Severity;
use sinew_workspace::Settings;

use crate::Draft;
use crate::plan::{self, Purpose, RepairPlan, is_ordering};
use crate::rewrite::{Refusal, Revision};
use crate::trial::{Case, Topic, Trial, Values, compare};

/// How often one repair may add ordering for what it set off.
const MAX_FOLLOW_UPS: usize = 24;

const HIDES_LIST: &str =
    "the list then hangs on an unknown value, so a check cannot see its members";

pub(crate) struct Attempt<'r, 'a> {
    pub draft: &'r Draft,
    /// None may come to harm. Each has its trial of `draft`, if that is known.
    pub cases: &'r [(Case<'a>, Option<Arc<Trial>>)],
    pub settings: &'r Settings,
    pub purpose: Purpose,
    pub takes_risks: bool,
    pub may_hide_lists: bool,
    pub target: Option<Target<'r>>,
}

/// A finding to be rid of, in the case that shows it.
#[derive(Clone, Copy)]
pub(crate) struct Target<'t> {
    pub case: usize,
    pub finding: &'t Finding,
}

/// A rewrite that holds, and the outcome of each case that it changes.
pub(crate) struct Verdict {
    pub revision: Revision,
    pub outcomes: Vec<(usize, Outcome)>,
}

pub(crate) struct Outcome {
    pub before: Arc<Trial>,
    /// The rehearsal that cycles kept `before` from being.
    acyclic: Option<Trial>,
    pub after: Trial,
    values: Values,
}

impl Attempt<'_, '_> {
    pub(crate) fn run(&self, plan: &RepairPlan) -> Result<Verdict, Refusal> {
        let mut revision = Revision::of(self.draft);
        plan.apply(&mut revision)?;
        revision.risk = revision.risk.or(self.may_hide_lists.then_some(HIDES_LIST));
        if let Some(risk) = revision.risk.filter(|_| !self.takes_risks) {
            return Err(risk.into());
        }
        let acyclic = self.without_cycles(&revision.draft)?;
        let affected = self.affected_by(&revision.draft).map(|(_, case)| case);
        let stacks = Vec::from_iter(
            affected.filter(|it| matches!(it.values, Values::Given)).map(|it| it.stack),
        );
        let is_reshaped = compare(self.draft, acyclic.as_ref(), &revision, &stacks)?;
        self.require_no_new_warning(acyclic.as_ref().unwrap_or(self.draft), &revision.draft)?;
        let compared = revision.draft.clone();
        // A file with a cycle deploys with no values, so there are none that it could stop taking.
        let varies = is_reshaped && acyclic.is_none();
        let outcomes = self.follow_up(&mut revision, acyclic.as_ref(), varies)?;
        compare(&compared, None, &revision, &stacks)?;
        outcomes.iter().try_for_each(|(case, outcome)| self.require_gain(*case, outcome))?;
        Ok(Verdict { revision, outcomes })
    }

    /// The draft with the cycles cut in the files that a rewrite changes, if they have any.
    fn without_cycles(&self, rewritten: &Draft) -> Result<Option<Draft>, Refusal> {
        let mut cut = Revision::of(self.draft);
        for path in rewritten.changed_since(self.draft) {
            let compiled = self.draft.compile(path)?;
            if !compiled.deployment_cycles().is_empty() {
                cut.edit(path).cut_cycles()?;
            }
        }
        let is_cut = cut.draft.changed_since(self.draft).next().is_some();
        Ok(is_cut.then_some(cut.draft))
    }

    /// The compiler's warnings, which matter to those who keep the source.
    fn require_no_new_warning(&self, written: &Draft, rewritten: &Draft) -> Result<(), Refusal> {
        for path in rewritten.changed_since(self.draft).filter(|_| self.purpose == Purpose::Source)
        {
            let (before, after) = (written.compile(path)?, rewritten.compile(path)?);
            let known = BTreeSet::from_iter(before.diagnostics().into_iter().map(|it| &it.code));
            let mut new = after.diagnostics().into_iter().filter(|it| !known.contains(&it.code));
            if let Some(warning) = new.find(|it| it.severity == Severity::Warning) {
                return Err(format!("after the rewrite, {}", warning.message));
            }
        }
        Ok(())
    }

    /// Rehearses a revision, and adds the ordering that it calls for, until nothing speaks against it.
    fn follow_up(
        &self,
        revision: &mut Revision,
        acyclic: Option<&Draft>,
        varies: bool,
    ) -> Result<Vec<(usize, Outcome)>, Refusal> {
        for _ in 0..MAX_FOLLOW_UPS {
            let rehearse = |case: &Case<'_>, known| {
                self.outcome(case, known, acyclic, case.run(&revision.draft, self.settings))
            };
            let affected = Vec::from_iter(self.affected_by(&revision.draft));
            let outcomes: Vec<_> = affected
                .par_iter()
                .map(|(at, case)| (*at, rehearse(case, self.cases[*at].1.clone())))
                .collect();
            if outcomes.is_empty() && self.target.is_some() {
                break;
            }
            let mut objection =
                outcomes.iter().find_map(|(case, it)| Some((it, self.objection(*case, it)?)));
            let varied: Vec<_> = match (objection, self.primary(&outcomes).filter(|_| varies)) {
                (None, Some((case, given))) => {
                    let stack = self.cases[*case].0.stack;
                    let others = given.after.other_values(Some(&given.before)).into_par_iter();
                    let others = others.filter_map(|values| {
                        let case = Case { stack, values };
                        let after = case.run(&revision.draft, self.settings);
                        // Without a finding, there is no need to know which were there before.
                        (!after.findings.is_empty())
                            .then(|| self.outcome(&case, None, acyclic, after))
                    });
                    others.filter(|it| it.is_as_deployable_as(given)).collect()
                }
                _ => Vec::new(),
            };
            objection = objection.or_else(|| {
                varied.iter().find_map(|it| Some((it, it.objection_under_other_values()?)))
            });
            let Some((outcome, finding)) = objection else { return Ok(outcomes) };
            let earlier = revision.draft.clone();
            if is_ordering(finding) {
                let plans =
                    plan::for_finding(finding, &outcome.after, &revision.draft, self.purpose)?;
                plans.first().map_or(Ok(()), |plan| plan.apply(revision))?;
            }
            if revision.draft.changed_since(&earlier).next().is_none() {
                return Err(format!("{}, {}", outcome.values.when(), finding.message));
            }
        }
        Err("no rewrite of the source ends it".into())
    }

    fn affected_by(&self, draft: &Draft) -> impl Iterator<Item = (usize, &Case<'_>)> {
        let changed = Vec::from_iter(draft.changed_since(self.draft).map(ToOwned::to_owned));
        let cases = self.cases.iter().map(|(case, _)| case).enumerate();
        cases.filter(move |(_, case)| changed.iter().any(|path| case.reaches(path, self.purpose)))
    }

    /// The case whose values are varied.
    fn primary<'o>(&self, outcomes: &'o [(usize, Outcome)]) -> Option<&'o (usize, Outcome)> {
        outcomes.iter().find(|(case, _)| self.target.is_none_or(|it| it.case == *case))
    }

    fn outcome(
        &self,
        case: &Case<'_>,
        known: Option<Arc<Trial>>,
        acyclic: Option<&Draft>,
        after: Trial,
    ) -> Outcome {
        Outcome {
            before: known.unwrap_or_else(|| Arc::new(case.run(self.draft, self.settings))),
            acyclic: acyclic.map(|draft| case.run(draft, self.settings)),
            after,
            values: case.values.clone(),
        }
    }

    /// A finding that is new, or else the one that should have gone.
    fn objection<'o>(&self, case: usize, outcome: &'o Outcome) -> Option<&'o Finding> {
        let Outcome { before, after, .. } = outcome;
        let mut findings = outcome.new_findings(self.target.map(|it| it.finding));
        if let Some(Target { finding, .. }) = self.target.filter(|it| it.case == case) {
            let topic = Topic::of(finding);
            if plan::is_cycle(finding) && after.deployments == before.deployments {
                match self.purpose {
                    // Other errors are better told without the cycles.
                    Purpose::SafeForm => findings.clear(),
                    Purpose::Source => {
                        findings.extend(after.findings.iter().filter(|it| it.run.is_none()))
                    }
                }
            }
            if after.count(&topic) >= before.count(&topic) {
                findings.extend(after.findings.iter().filter(|it| Topic::of(it) == topic));
            }
        }
        first(findings)
    }

    fn require_gain(
        &self,
        case: usize,
        Outcome { before, after, .. }: &Outcome,
    ) -> Result<(), Refusal> {
        if after.deployments < before.deployments {
            return Err("the result does not compile".into());
        }
        let target = self.target.filter(|it| it.case == case).map(|it| it.finding);
        if let Some(id) =
            target.filter(|it| after.only_disguises(it, before)).and_then(|it| it.resource.as_ref())
        {
            return Err(format!("{} would still be written twice", describe(id)));
        }
        if !self.may_hide_lists && after.sees_less_than(before) {
            return Err(HIDES_LIST.into());
        }
        Ok(())
    }
}

impl Outcome {
    fn baseline(&self) -> &Trial {
        self.acyclic.as_ref().unwrap_or(&self.before)
    }

    /// `target` is the finding that is being repaired.
    fn new_findings(&self, target: Option<&Finding>) -> Vec<&Finding> {
        let repaired = target.and_then(|it| it.resource.as_ref());
        let repaired = repaired.map(|id| id.parent().unwrap_or_else(|| id.clone()));
        let mut findings = self.after.new_since(self.baseline(), repaired.as_ref());
        // With its cycles cut, a file has no order and no owners to compare. Those come next.
        // Nor has it the ids by which the values of its parts are held against each other.
        findings.retain(|it| {
            self.acyclic.is_none() || (it.remedy.is_none() && *it.rule != INVALID_PROPERTY)
        });
        findings
    }

    fn objection_under_other_values(&self) -> Option<&Finding> {
        let mut findings = self.new_findings(None);
        // A loop of unknown length seems to race where it does not; the varied lengths tell.
        findings.retain(|it| !(is_ordering(it) && matches!(self.values, Values::Unknown)));
        first(findings)
    }

    /// False if these values bring an error of their own, so that nobody deploys with them.
    fn is_as_deployable_as(&self, given: &Self) -> bool {
        !self.baseline().findings.iter().any(|it| {
            it.severity == Severity::Error
                && !plan::is_repairable(it)
                && given.baseline().count(&Topic::of(it)) == 0
        })
    }
}

/// Ordering can be added, so anything else is the better reason to decline.
fn first(findings: Vec<&Finding>) -> Option<&Finding> {
    findings.into_iter().min_by_key(|finding| is_ordering(finding))
}
