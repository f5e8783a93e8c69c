//! The repair of one finding, as an editor offers it.

use std::sync::Arc;

use sinew_check::Finding;
use sinew_check::rules::{MISSING_DEPENDENCY, PROVIDER_NOT_REGISTERED};
use sinew_workspace::{LoadedStack, Rehearsed, Settings, Workspace};

use crate::Draft;
use crate::fix::REGISTERED_FIRST;
use crate::plan::{self, Purpose};
use crate::repairer::Repairer;
use crate::trial::{Case, Topic, Values};

/// Someone is waiting, and one place has at most a loop's worth of findings.
const MAX_ATTEMPTS: usize = 50;

pub struct Repair {
    pub draft: Draft,
    /// What it does, as `--fix` would say.
    pub title: String,
    /// What `--unsafe-fixes` would have to allow.
    pub risk: Option<&'static str>,
}

/// Ends what a rule finds at one place, without harm to any of the stacks.
pub fn repair(
    workspace: &Arc<Workspace>,
    stacks: &[(&LoadedStack, &Rehearsed)],
    settings: &Settings,
    finding: &Finding,
) -> Option<Repair> {
    let is_alike = |it: &&Finding| it.rule == finding.rule && it.location == finding.location;
    let has_it = |it: &Rehearsed| it.report.findings.iter().any(|it| is_alike(&it));
    let mut draft = Draft::new(workspace);
    // A check of Terraform has planned these already, all together.
    if !plan::is_repairable(finding) {
        [&PROVIDER_NOT_REGISTERED, &MISSING_DEPENDENCY].contains(&finding.rule).then_some(())?;
        let (_, Rehearsed { edits, .. }) = stacks.iter().find(|(_, it)| has_it(it))?;
        return draft.adopt(edits).then(|| Repair {
            draft,
            title: REGISTERED_FIRST.into(),
            risk: None,
        });
    }
    let alike = stacks.iter().flat_map(|(_, it)| &it.report.findings).filter(is_alike);
    let topics = Vec::from_iter(alike.filter(|it| plan::is_repairable(it)).map(Topic::of));
    let mut repairer = Repairer::new(draft, settings, Purpose::Source, MAX_ATTEMPTS);
    let cases = stacks
        .iter()
        .map(|(stack, it)| (repairer.add_case(Case { stack, values: Values::Given }), has_it(it)));
    let faulty = Vec::from_iter(cases.filter_map(|(case, is_faulty)| is_faulty.then_some(case)));
    for takes_risks in [false, true] {
        repairer.takes_risks = takes_risks;
        faulty.iter().for_each(|case| repairer.repair(*case, |it| topics.contains(&Topic::of(it))));
    }
    let risk = *repairer.fixed.get(&Topic::of(finding))?;
    faulty.iter().for_each(|case| repairer.finish_ordering(*case));
    let title = repairer.notes.first().map_or("end this finding", |note| &note.text).to_owned();
    Some(Repair { draft: repairer.draft, title, risk })
}
