//! Tries rewrites one at a time, and keeps those that pass their trial.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use sinew_check::Finding;
use sinew_source::Label;
use sinew_workspace::Settings;

use crate::attempt::{Attempt, Outcome, Target, Verdict};
use crate::plan::{self, Purpose, RepairPlan, Rewrite, is_ordering};
use crate::rewrite::Refusal;
use crate::trial::{Case, Topic, Trial};
use crate::{Draft, SaveError};

pub(crate) struct Repairer<'a> {
    pub draft: Draft,
    pub notes: Vec<Label>,
    /// The findings that are gone, each with the risk that was taken until then, if any.
    pub fixed: FxHashMap<Topic, Option<&'static str>>,
    pub refused: FxHashMap<Topic, Refusal>,
    pub takes_risks: bool,
    /// How many more findings may be tried.
    pub budget: usize,
    /// Present if the draft is to be saved: the files that had to be left alone.
    pub unsaved: Option<Vec<SaveError>>,
    purpose: Purpose,
    settings: &'a Settings,
    /// Each with its trial of the draft, once that has been needed.
    cases: Vec<(Case<'a>, Option<Arc<Trial>>)>,
}

impl<'a> Repairer<'a> {
    pub(crate) fn new(
        draft: Draft,
        settings: &'a Settings,
        purpose: Purpose,
        budget: usize,
    ) -> Self {
        let (notes, fixed, refused, cases) = Default::default();
        Self {
            draft,
            notes,
            fixed,
            refused,
            takes_risks: purpose == Purpose::SafeForm,
            budget,
            unsaved: None,
            purpose,
            settings,
            cases,
        }
    }

    /// No rewrite from now on may harm this case. Returns its number.
    pub(crate) fn add_case(&mut self, case: Case<'a>) -> usize {
        self.cases.push((case, None));
        self.cases.len() - 1
    }

    pub(crate) fn trial(&mut self, case: usize) -> Arc<Trial> {
        let (case, trial) = &mut self.cases[case];
        Arc::clone(trial.get_or_insert_with(|| Arc::new(case.run(&self.draft, self.settings))))
    }

    /// Goes through the findings of a case until none of the `wanted` ones is left to try. Moving a
    /// child can end a race, and never the other way round, so races come last.
    pub(crate) fn repair(&mut self, case: usize, wanted: impl Fn(&Finding) -> bool) {
        loop {
            while self.round(case, |it| wanted(it) && !is_ordering(it)) {}
            if !self.round(case, |it| wanted(it) && is_ordering(it)) {
                return;
            }
        }
    }

    /// Tries each `wanted` finding until it is gone or refused. True if one was repaired, so that
    /// what was refused may go through in another round.
    fn round(&mut self, case: usize, wanted: impl Fn(&Finding) -> bool) -> bool {
        let (mut tried, mut has_gained) = (FxHashSet::default(), false);
        while self.budget > 0 {
            let trial = self.trial(case);
            let is_open = |it: &&Finding| wanted(it) && !tried.contains(&Topic::of(it));
            let Some(finding) = trial.findings.iter().find(is_open) else { break };
            self.budget -= 1;
            let plans = plan::for_finding(finding, &trial, &self.draft, self.purpose);
            match plans
                .and_then(|plans| self.first_that_holds(&plans, Some(Target { case, finding })))
            {
                Ok(()) => has_gained = true,
                Err(reason) => {
                    tried.insert(Topic::of(finding));
                    self.refused.extend((!reason.is_empty()).then(|| (Topic::of(finding), reason)));
                }
            }
        }
        has_gained
    }

    /// Ends a case's races for other values too: a loop may have more members, and a sibling that
    /// is switched off may be switched on.
    pub(crate) fn finish_ordering(&mut self, case: usize) {
        let ended = FxHashSet::from_iter(self.fixed.keys().cloned());
        for values in self.trial(case).other_values(None) {
            let varied = self.add_case(Case { stack: self.cases[case].0.stack, values });
            self.repair(varied, |it| is_ordering(it) && ended.contains(&Topic::of(it)));
            self.cases.pop();
        }
    }

    /// For a rewrite that no finding asks for.
    pub(crate) fn improve(&mut self, plans: &[RepairPlan]) -> Result<(), Refusal> {
        self.first_that_holds(plans, None)
    }

    /// Without any plan, the reason is empty.
    fn first_that_holds(
        &mut self,
        plans: &[RepairPlan],
        target: Option<Target<'_>>,
    ) -> Result<(), Refusal> {
        // What the rehearsal can confirm comes first. Freezing a parent is the last resort.
        let confirmable = plans.iter().filter(|it| !matches!(it.rewrite, Rewrite::WriteOnce(_)));
        let on_trust = if self.takes_risks { plans } else { &[] };
        let mut reasons = Vec::new();
        for (plan, may_hide_lists) in
            confirmable.map(|it| (it, false)).chain(on_trust.iter().map(|it| (it, true)))
        {
            let Self { draft, cases, settings, purpose, takes_risks, .. } = &*self;
            let attempt = Attempt {
                draft,
                cases,
                settings,
                purpose: *purpose,
                takes_risks: *takes_risks,
                may_hide_lists,
                target,
            };
            match attempt.run(plan).and_then(|verdict| {
                self.require_saveable(&verdict.revision.draft).map(|()| verdict)
            }) {
                Ok(verdict) => {
                    self.accept(verdict);
                    return Ok(());
                }
                Err(reason) if !reasons.contains(&reason) => reasons.push(reason),
                Err(_) => {}
            }
        }
        Err(reasons.join("; and "))
    }

    /// Keeps a rewrite that has passed its trial.
    fn accept(&mut self, Verdict { revision, outcomes }: Verdict) {
        let risk = revision.risk.or(self.fixed.values().flatten().copied().min());
        for (case, Outcome { before, after, .. }) in outcomes {
            let is_gone = |it: &&Finding| {
                after.count(&Topic::of(it)) == 0 && !after.only_disguises(it, &before)
            };
            self.fixed
                .extend(before.findings.iter().filter(is_gone).map(|it| (Topic::of(it), risk)));
            self.cases[case].1 = Some(Arc::new(after));
        }
        self.draft = revision.draft;
        for note in revision.notes {
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
    }

    /// A file that cannot be saved is left out from the start, so that no other repair relies on it.
    pub(crate) fn require_saveable(&mut self, draft: &Draft) -> Result<(), Refusal> {
        let Some(unsaved) = &mut self.unsaved else { return Ok(()) };
        let Some(error) = draft.changed_since(&self.draft).find_map(|it| draft.contents(it).err())
        else {
            return Ok(());
        };
        let reason = error.to_string();
        if !unsaved.contains(&error) {
            unsaved.push(error);
        }
        Err(reason)
    }
}
