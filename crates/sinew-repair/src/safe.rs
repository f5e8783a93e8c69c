//! `--safe`: templates compiled from rewritten source, which itself stays as it is.

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use sinew_check::Finding;
use sinew_check::rules::REWRITE;
use sinew_compiler::Compilation;
use sinew_source::{Diagnostic, Label, Location, Mapped, Pointer, Severity, SourceMap};
use sinew_workspace::{LoadedStack, Rehearsed, Settings, Workspace};

use crate::Draft;
use crate::advice::add_help;
use crate::plan::{self, Purpose, Rewrite};
use crate::repairer::Repairer;
use crate::rewrite::{Family, Refusal};
use crate::source::File;
use crate::trial::{Case, Topic, Values};

/// How many findings are tried for one stack.
const MAX_ATTEMPTS: usize = 1_000;

pub struct SafeForm {
    /// The deployments with their safe templates. Every place is in the source as it is written.
    pub stack: LoadedStack,
    /// One for each rewrite.
    pub notes: Vec<Finding>,
    pub draft: Draft,
    refused: FxHashMap<Topic, Refusal>,
}

impl SafeForm {
    /// Each template is first made safe by itself and for any parameter values, as `build` must.
    /// What only the stack's values or its other templates reveal comes last, and its notes say so.
    pub fn of(workspace: &Arc<Workspace>, stack: &LoadedStack, settings: &Settings) -> Self {
        let alone = |path: PathBuf| stack.template_alone(path);
        let templates =
            workspace.load(&Vec::from_iter(stack.templates().into_iter().map(alone)), &[]);
        let mut repairer =
            Repairer::new(Draft::new(workspace), settings, Purpose::SafeForm, MAX_ATTEMPTS);
        let mut passed_over = Vec::new();
        for template in &templates {
            let case = repairer.add_case(Case { stack: template, values: Values::Given });
            repairer.repair(case, plan::is_cycle);
            passed_over.extend(repairer.follow_catalog(case));
            repairer.repair(case, plan::is_repairable);
            let blind = repairer.add_case(Case { stack: template, values: Values::Unknown });
            repairer.repair(blind, plan::is_repairable);
        }
        let in_any_build = repairer.notes.len();
        let given = repairer.add_case(Case { stack, values: Values::Given });
        repairer.repair(given, plan::is_repairable);

        let Repairer { draft, notes, refused, .. } = repairer;
        let mut notes = Vec::from_iter(notes.into_iter().map(note));
        for note in &mut notes[in_any_build..] {
            note.answer = Some("only these parameter values or templates call for it, so `build --safe` does not do it".into());
        }
        // A finding says the same with more force.
        passed_over.retain(|(_, reason)| !refused.values().any(|it| it == reason));
        for (label, reason) in passed_over {
            add_help(notes.push_mut(note(label)), &reason);
        }
        Self { stack: restored(stack, &draft), notes, draft, refused }
    }

    /// What is left to find, each with the reason why no rewrite was made, and the notes.
    pub fn rehearse(&self, settings: &Settings) -> Rehearsed {
        let mut rehearsed = self.stack.rehearse(settings);
        for finding in &mut rehearsed.report.findings {
            if let Some(reason) = self.refused.get(&Topic::of(finding)) {
                add_help(finding, &format!("no rewrite is safe: {reason}"));
            }
        }
        rehearsed.report.findings.extend(self.notes.iter().cloned());
        rehearsed
    }

    /// Those of a file of the draft, at their places in the source as it is written.
    pub fn diagnostics(&self, file: &Compilation) -> Vec<Diagnostic> {
        let mut diagnostics = self.draft.workspace().diagnostics(file);
        for Diagnostic { location, related, .. } in &mut diagnostics {
            restore(&self.draft, related.iter_mut().map(|it| &mut it.location).chain([location]));
        }
        diagnostics
    }
}

impl Repairer<'_> {
    /// Makes the rewrites that the catalog calls for, whether or not a rehearsal shows the need.
    /// Returns the lists that it had to leave contested, with the reasons.
    fn follow_catalog(&mut self, case: usize) -> Vec<(Label, Refusal)> {
        let trial = self.trial(case);
        let files = trial
            .sources
            .iter()
            .filter(|_| trial.deployments > 0)
            .flat_map(|source| source.reached());
        let paths = Vec::from_iter(
            files.filter(|file| file.tree().is_some()).map(|file| file.file().path()),
        );
        let mut passed_over = Vec::new();
        for path in paths.into_iter().rev() {
            let mut done = Vec::new();
            while let Ok(compiled) = self.draft.compile(path) {
                let Some(file) = compiled.semantics().map(File::new) else { break };
                let is_open = |it: &Family<'_, '_>| {
                    (it.is_contested() || it.could_spare_others()) && !done.contains(&it.owned())
                };
                let Some(family) = Family::all(&file).into_iter().find(is_open) else {
                    // Ordering only ever takes schedules away, so there is nothing to tell if it fails.
                    _ = self.improve(&plan::plans(&compiled, vec![Rewrite::OrderContenders]));
                    break;
                };
                done.push(family.owned());
                let rewrites =
                    plan::for_family(&file, &family, &self.trial(case), Purpose::SafeForm);
                if let Err(reason) = self.improve(&plan::plans(&compiled, rewrites)) {
                    let location =
                        self.draft.as_written(&file.tree.at(file.tree[family.parent].name.span));
                    let text = format!(
                        "the `{}` of `{}` left as written",
                        family.collection.list(),
                        file.symbol(family.parent)
                    );
                    passed_over.push((Label { location, text }, reason));
                }
            }
        }
        passed_over
    }
}

fn note(Label { location, text }: Label) -> Finding {
    Finding::new(&REWRITE, Severity::Note, Mapped::at(location), text)
}

/// The stack as the draft has it, but with the places and directives of the source.
fn restored(original: &LoadedStack, draft: &Draft) -> LoadedStack {
    let mut stack = original.reload(draft.workspace());
    stack.sources = original.sources.clone();
    for deployment in stack.before.iter_mut().chain(&mut stack.deployments) {
        let map = Arc::clone(&deployment.template.map);
        deployment.template.map = Arc::new(AsWritten { map, draft: draft.clone() });
    }
    for Finding { location, related, callers, .. } in &mut stack.faults {
        restore(
            draft,
            related.iter_mut().map(|it| &mut it.location).chain(callers).chain([location]),
        );
    }
    restore(draft, stack.unchecked.iter_mut().map(|it| &mut it.location));
    stack
}

fn restore<'a>(draft: &Draft, places: impl Iterator<Item = &'a mut Location>) {
    places.for_each(|place| *place = draft.as_written(place));
}

struct AsWritten {
    map: Arc<dyn SourceMap>,
    draft: Draft,
}

impl SourceMap for AsWritten {
    fn locate(&self, pointer: &Pointer) -> Mapped {
        let mut mapped = self.map.locate(pointer);
        let extent = self.draft.as_written(&mapped.location.file.at(mapped.extent)).span;
        restore(&self.draft, mapped.callers.iter_mut().chain([&mut mapped.location]));
        Mapped { extent: extent.to(mapped.location.span), ..mapped }
    }
}
