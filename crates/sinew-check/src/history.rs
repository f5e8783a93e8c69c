//! Everything that happened in a rehearsal, and the questions that rules ask of it.

use std::mem::discriminant;

use rustc_hash::{FxHashMap, FxHashSet};
use sinew_arm::{ResourceId, show_holes};
use sinew_cloud::{Author, Party, Problem, ProblemKind};
use sinew_engine::{Deployment, Fault, Operation, OperationKind, Order, Outcome, Run, Site, Trace};
use sinew_source::{Mapped, Severity};

use crate::{Finding, Rehearsal, Rule, policies};

/// 2026-01-05 09:00 UTC. A fixed clock keeps reports the same from day to day.
pub(crate) const FIRST_RUN_AT: i64 = 1_767_603_600;
/// Just over 13 months, so that every part of a date and a time differs between runs.
const BETWEEN_RUNS: i64 = 398 * 86_400 + 3_661;

#[derive(Default)]
pub(crate) struct History {
    pub attempts: Vec<Attempt>,
    pub schemas: Option<sinew_types::Schemas>,
    /// The faults of the state that the first run leaves.
    pub audit: Vec<(Author, Problem)>,
    /// Where there was an earlier version: the attempt and operation that first write each id now.
    rewrites: FxHashMap<ResourceId, (usize, usize)>,
}

/// One run of one deployment.
pub struct Attempt {
    /// 0 for what was deployed before; then 1 and 2.
    pub run: u32,
    /// Its place among the rehearsal's `before` and then its `deployments`.
    pub deployment: usize,
    /// Its place within one of those two lists.
    pub position: usize,
    pub trace: Trace,
    pub order: Order,
    /// The policy assignments over it that could not be applied in full.
    pub(crate) unapplied: Vec<(Mapped, String)>,
}

/// An operation, with the attempt that it belongs to.
#[derive(Clone, Copy)]
pub(crate) struct Step<'a> {
    pub attempt: &'a Attempt,
    pub index: usize,
    pub operation: &'a Operation,
}

impl History {
    pub(crate) fn record(rehearsal: &Rehearsal) -> Self {
        let Rehearsal { cloud, before, deployments, schemas, skips_second_run } = rehearsal;
        let again = if *skips_second_run { &[] } else { &deployments[..] };
        let (mut cloud, mut history) =
            (cloud.clone(), Self { schemas: schemas.clone(), ..Self::default() });
        // Going past a limit takes the whole budget, which is not worth spending twice.
        let mut cut_short = FxHashSet::default();
        let rounds: [(u32, usize, &[Deployment]); 3] =
            [(0, 0, before), (1, before.len(), deployments), (2, before.len(), again)];
        for (run, first, round) in rounds {
            for (position, what) in round.iter().enumerate() {
                let (deployment, index) = (first + position, history.attempts.len());
                if cut_short.contains(&deployment) {
                    continue;
                }
                let now = FIRST_RUN_AT + (i64::from(run) - 1) * BETWEEN_RUNS;
                let moment = Run { index, now, entropy: index as u64 };
                let mut trace = sinew_engine::rehearse(&mut cloud, what, moment);
                let unapplied = policies::unapplied(&cloud, &trace);
                // Nothing is left to run into what policies do after the last deployment.
                if run < 2 || position + 1 < round.len() {
                    policies::follow_up(&mut cloud, what, moment, &mut trace);
                }
                cut_short.extend(trace.is_cut_short.then_some(deployment));
                if run == 1 && !before.is_empty() {
                    history.note_rewrites(index, &trace);
                }
                let order = Order::new(&trace.operations);
                history.attempts.push(Attempt {
                    run,
                    deployment,
                    position,
                    trace,
                    order,
                    unapplied,
                });
            }
            if run == 1 {
                history.audit = cloud.audit();
            }
        }
        history
    }

    fn note_rewrites(&mut self, attempt: usize, trace: &Trace) {
        for (index, Operation { kind, outcome, id, .. }) in trace.operations.iter().enumerate() {
            if *kind == OperationKind::Write && *outcome != Outcome::Skipped {
                self.rewrites.entry(id.clone()).or_insert((attempt, index));
            }
        }
    }

    /// The attempts that are reported on: those of the first and second runs.
    pub(crate) fn reported(&self) -> impl Iterator<Item = &Attempt> {
        self.attempts.iter().filter(|attempt| attempt.run > 0)
    }

    pub(crate) fn of_run(&self, run: u32) -> impl Iterator<Item = &Attempt> {
        self.attempts.iter().filter(move |attempt| attempt.run == run)
    }

    /// Without those that come of what a policy did, which have a rule of their own.
    pub(crate) fn problems(&self) -> impl Iterator<Item = (Step<'_>, &Problem)> {
        self.all_problems().filter(|(_, problem)| problem.policy.is_none())
    }

    pub(crate) fn all_problems(&self) -> impl Iterator<Item = (Step<'_>, &Problem)> {
        let steps = self.reported().flat_map(Attempt::steps);
        steps.flat_map(|step| {
            let all = &step.operation.effects.problems;
            all.iter().filter(|it| !is_said_better(it, all)).map(move |problem| (step, problem))
        })
    }

    /// With the faults of what was deployed before, which leave nothing to rehearse on.
    pub(crate) fn faults(&self) -> impl Iterator<Item = (&Attempt, &Fault)> {
        let attempts = self.attempts.iter();
        attempts.flat_map(|attempt| attempt.trace.faults.iter().map(move |fault| (attempt, fault)))
    }

    pub(crate) fn step_of(&self, author: &Author) -> Option<Step<'_>> {
        let Author::Template(writer) = author else { return None };
        Some(self.attempts.get(writer.deployment)?.step(writer.operation))
    }

    /// The author of something that `step` undoes. What an earlier version wrote is the work of
    /// the declaration that writes it now, if there is one.
    pub(crate) fn owner_of(&self, step: Step<'_>, author: &Author) -> Option<Step<'_>> {
        let writer = self.step_of(author)?;
        let is_replaceable = writer.attempt.run == 0 && !step.revises(writer);
        let rewrite = self.rewrites.get(&writer.operation.id).filter(|_| is_replaceable);
        Some(rewrite.map_or(writer, |&(attempt, index)| self.attempts[attempt].step(index)))
    }

    /// Reports each problem that `is_for_rule`, in the model's own words.
    pub(crate) fn report(
        &self,
        rule: &'static Rule,
        findings: &mut Vec<Finding>,
        is_for_rule: impl Fn(Step<'_>, &Problem) -> bool,
    ) {
        let problems = self.problems().filter(|(step, problem)| is_for_rule(*step, problem));
        findings.extend(problems.filter_map(|(step, problem)| self.finding(rule, step, problem)));
    }

    /// `None` if the problem needs two things that are never deployed together.
    pub(crate) fn finding(
        &self,
        rule: &'static Rule,
        step: Step<'_>,
        problem: &Problem,
    ) -> Option<Finding> {
        let mut finding =
            step.finding(rule, step.operation.site.join(&problem.at).locate(), &problem.summary);
        finding.resource = Some(problem.resource.clone());
        finding.error = problem.error;
        finding.help = problem.help.clone();
        finding.evidence = Some(problem.evidence);
        finding.compares_regions = problem.compares_regions;
        if !problem.evidence.is_firm() || problem.hangs_on_unknown {
            finding.cap_at(Severity::Warning);
        }
        if let Some(other) = &problem.other {
            // A part's place says less than the declaration of the resource that has it.
            let inline = other.inline.clone().filter(|_| sinew_cloud::owner(&other.id) == other.id);
            let text = sinew_cloud::describe_owner(&other.id);
            self.involve(&mut finding, step, &Party { inline, ..other.clone() }, text)?;
        }
        if problem.refuses || problem.is_passed_over || problem.error.is_some() {
            finding.predict_refusal(finding.severity == Severity::Error, None);
        } else {
            finding.cap_at(Severity::Warning);
        }
        Some(finding)
    }

    /// Points to another party, and allows for its conditions.
    pub(crate) fn involve(
        &self,
        finding: &mut Finding,
        step: Step<'_>,
        other: &Party,
        text: String,
    ) -> Option<()> {
        let theirs = match other.inline {
            Some(_) => self.step_of(&other.author),
            None => self.owner_of(step, &other.author),
        };
        if let Some(theirs) = theirs {
            let site = theirs.site().join(&other.inline.clone().unwrap_or_default());
            step.together_with(theirs, finding)?;
            if other.inline.is_some() || !step.is_same_declaration(theirs) {
                finding.relate(&site, text);
            }
        }
        Some(())
    }
}

/// Several facts can object to one value. The surest of them speaks for all.
fn is_said_better(problem: &Problem, all: &[Problem]) -> bool {
    let rank =
        |it: &Problem| (it.refuses || it.is_passed_over, it.error.is_some(), it.evidence.footing);
    let is_of_value = |it: &Problem| {
        matches!(it.kind, ProblemKind::Refused | ProblemKind::Misnamed | ProblemKind::Immutable)
    };
    let is_alike = |other: &&Problem| {
        discriminant(&other.kind) == discriminant(&problem.kind)
            && other.at == problem.at
            && other.resource == problem.resource
    };
    let best = || all.iter().filter(is_alike).rev().max_by_key(|it| rank(it));
    is_of_value(problem) && best().is_some_and(|best| !std::ptr::eq(best, problem))
}

impl Attempt {
    pub(crate) fn step(&self, index: usize) -> Step<'_> {
        Step { attempt: self, index, operation: &self.trace.operations[index] }
    }

    pub(crate) fn steps(&self) -> impl Iterator<Item = Step<'_>> {
        (0..self.trace.operations.len()).map(|index| self.step(index))
    }

    /// How a sentence names it.
    pub(crate) fn phrase(&self) -> &'static str {
        if self.run == 2 { "the second deployment" } else { "the deployment" }
    }

    pub(crate) fn fault_finding(&self, rule: &'static Rule, fault: &Fault) -> Finding {
        let at = fault.argument.clone().map_or_else(|| fault.site.locate(), Mapped::at);
        let severity = if fault.is_certain() { Severity::Error } else { Severity::Warning };
        let mut finding = Finding::new(rule, severity, at, &fault.message);
        finding.error = Some(fault.error);
        finding.resource = fault.resource.clone();
        finding.run = Some(self.run.max(1));
        finding.deployment = Some(self.position);
        finding.help = fault.help.clone();
        finding.relate(&fault.site, "declared here");
        finding
    }
}

impl<'a> Step<'a> {
    /// An error, or a warning if it is not certain that this step runs.
    pub(crate) fn finding(
        self,
        rule: &'static Rule,
        at: Mapped,
        message: impl Into<String>,
    ) -> Finding {
        let severity =
            if self.operation.is_certain() { Severity::Error } else { Severity::Warning };
        let mut finding = Finding::new(rule, severity, at, message);
        finding.run = Some(self.attempt.run);
        finding.deployment = Some(self.attempt.position);
        finding.resource = Some(self.operation.id.clone());
        finding
    }

    /// Softens a finding that needs `other` to run too; `None` if the two never both do.
    pub(crate) fn together_with(self, other: Self, finding: &mut Finding) -> Option<()> {
        if !other.operation.is_certain() {
            finding.cap_at(Severity::Warning);
        }
        self.operation.can_run_with(other.operation).then_some(())
    }

    /// Azure's validation stops at a module whose parameters read something.
    pub(crate) fn is_reached_by_validation(self) -> bool {
        let operations = &self.attempt.trace.operations;
        let mut modules = std::iter::successors(self.operation.parent, |at| operations[*at].parent);
        modules.all(|at| operations[at].reads.is_empty())
    }

    pub(crate) fn is_in_same_attempt(self, other: Self) -> bool {
        std::ptr::eq(self.attempt, other.attempt)
    }

    pub(crate) fn is_in_same_deployment(self, other: Self) -> bool {
        self.attempt.deployment == other.attempt.deployment
    }

    pub(crate) fn is_same_declaration(self, other: Self) -> bool {
        self.is_in_same_deployment(other)
            && self.operation.site.pointer == other.operation.site.pointer
    }

    /// Whether `earlier` is this very write as an earlier version of the template had it, so
    /// that any difference between them is meant.
    pub(crate) fn revises(self, earlier: Self) -> bool {
        earlier.attempt.run == 0 && earlier.operation.id == self.operation.id
    }

    pub(crate) fn precedes(self, other: Self) -> bool {
        match self.is_in_same_attempt(other) {
            true => self.attempt.order.precedes(self.index, other.index),
            false => {
                (self.attempt.run, self.attempt.deployment)
                    < (other.attempt.run, other.attempt.deployment)
            }
        }
    }

    /// The two declarations of one template that these steps are, or are inside.
    pub(crate) fn branches(self, other: Self) -> Option<(Self, Self)> {
        let order = self.is_in_same_attempt(other).then_some(&self.attempt.order)?;
        let (own, theirs) = order.branches(self.index, other.index)?;
        Some((self.attempt.step(own), self.attempt.step(theirs)))
    }

    /// Whether this step's undoing of what `earlier` wrote is made good later in the same run.
    pub(crate) fn is_made_good_by(self, earlier: Self) -> bool {
        let repeats = |later: Self| {
            later.is_same_declaration(earlier)
                && later.operation.id == earlier.operation.id
                && self.precedes(later)
        };
        let is_over = self.is_in_same_attempt(earlier)
            && earlier.precedes(self)
            && !self.attempt.steps().skip(self.index).any(repeats);
        self.is_in_same_deployment(earlier) && !is_over
    }

    /// The later step that declares something which was there before the rehearsal.
    pub(crate) fn rewriter(self, party: &Party) -> Option<Self> {
        let declares_it = |later: &Self| {
            let Operation { kind, id, outcome, .. } = later.operation;
            *kind == OperationKind::Write && *id == party.id && *outcome != Outcome::Skipped
        };
        let later =
            (party.author == Author::Outside).then(|| self.attempt.steps().skip(self.index + 1));
        later?.find(declares_it)
    }

    /// How a sentence names it.
    pub(crate) fn name(self) -> String {
        match self.operation.kind {
            OperationKind::Outputs => "an output".to_owned(),
            OperationKind::Deployment => {
                format!("module '{}'", show_holes(self.operation.id.name()))
            }
            _ => sinew_cloud::describe(&self.operation.id),
        }
    }

    /// What a `dependsOn` would call it: its symbol in Bicep, and otherwise its name.
    pub(crate) fn symbol(self) -> String {
        match self.is_in_bicep() {
            true => self.site().locate().location.text().to_owned(),
            false => format!("\"{}\"", show_holes(self.operation.id.name())),
        }
    }

    pub(crate) fn is_in_bicep(self) -> bool {
        let declared = self.site().locate().location;
        declared.file.path().extension().is_some_and(|extension| extension == "bicep")
    }

    /// What would make this declaration wait for another of its template.
    pub(crate) fn ordering_after(self, other: Self) -> String {
        match (
            self.site().locate().is_in_registry,
            self.is_same_declaration(other),
            self.is_in_bicep(),
        ) {
            (true, ..) => {
                "the cause is inside this module: try another version of it, or tell its owner"
                    .into()
            }
            (_, true, true) => "put `@batchSize(1)` on the loop".into(),
            (_, true, false) => "give the loop's `copy` a `\"mode\": \"serial\"`".into(),
            (.., true) => format!("add `dependsOn: [{}]` to `{}`", other.symbol(), self.symbol()),
            (.., false) => {
                format!("add {} to the `dependsOn` of {}", other.symbol(), self.symbol())
            }
        }
    }

    pub(crate) fn site(self) -> &'a Site {
        &self.operation.site
    }
}
