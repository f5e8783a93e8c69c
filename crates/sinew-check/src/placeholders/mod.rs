//! Values that nobody chose: placeholders, blanks, examples and the assumed region. A fault that
//! goes away when one is unknown becomes a note, and the rehearsal goes on with it unknown.

mod part;
mod standing;
mod tokens;
mod unchosen;

use rustc_hash::{FxHashMap, FxHashSet};
use sinew_source::{Label, Mapped, Severity};

use part::Part;
use standing::{Standing, key};
pub use tokens::{has_bare_placeholder, without_substitutions};
pub use unchosen::is_unchosen;
use unchosen::{Reason, Unchosen};

use crate::rules;
use crate::{Finding, Rehearsal, Report, judge, rules::PLACEHOLDER_VALUE};

/// How many operations may be rehearsed again to tell which values are to blame.
const MAX_OPERATIONS: usize = 40_000;
const MIN_TRIES: usize = 12;
/// After this many, the whole is searched.
const MAX_PARTS: usize = 8;

/// Which values may be blamed for which faults.
struct Excuse {
    values: fn(Reason) -> bool,
    faults: fn(&Finding) -> bool,
}

const EXCUSES: [Excuse; 4] = [
    Excuse { values: |reason| reason < Reason::Blank, faults: |_| true },
    Excuse { values: |reason| reason <= Reason::Blank, faults: |_| true },
    // A template may look its region up in a table, or spell out the one that its group is in.
    Excuse {
        values: |reason| reason == Reason::Region,
        faults: |it| *it.rule == rules::INVALID_TEMPLATE || it.compares_regions,
    },
    // An empty list is often meant, and is then the very thing that deletes children.
    Excuse { values: |reason| reason <= Reason::Empty, faults: stops_the_first_run },
];

fn stops_the_first_run(finding: &Finding) -> bool {
    let rules = [
        &rules::INVALID_TEMPLATE,
        &rules::DANGLING_REFERENCE,
        &rules::INVALID_NAME,
        &rules::INVALID_NETWORK,
        &rules::INVALID_PROPERTY,
    ];
    finding.run == Some(1) && rules.contains(&finding.rule)
}

/// Rehearses, and leaves unknown in `rehearsal` the values that it blames.
pub(crate) fn settle(rehearsal: &mut Rehearsal) -> Report {
    let mut report = judge(rehearsal);
    // A second try at what went past a limit would only take as long again.
    if report.is_cut_short() {
        return report;
    }
    let (mut open, mut notes) = (None, Vec::new());
    let mut tried = Vec::new();
    for excuse in &EXCUSES {
        if !report.findings.iter().any(|it| excuse.covers(it)) {
            continue;
        }
        let open: &Vec<Unchosen> = open.get_or_insert_with(|| unchosen::find(rehearsal));
        let suspects = Vec::from_iter(open.iter().filter(|it| (excuse.values)(it.reason)));
        // An excuse adds values to those before it, and without any it has been tried.
        let Some(last) = suspects.last().map(|it| it.reason).filter(|it| !tried.contains(it))
        else {
            continue;
        };
        tried.push(last);
        notes.extend(excuse.apply(rehearsal, &mut report, suspects, last == Reason::Blank));
    }
    report.findings.extend(notes);
    report
}

impl Excuse {
    fn covers(&self, finding: &Finding) -> bool {
        finding.severity > Severity::Note && (self.faults)(finding)
    }

    /// Makes unknown the suspects that are to blame, and gives a note on each.
    ///
    /// A large deployment is searched a part at a time: first the modules that have faults, and
    /// then those in which faults show once these are excused.
    fn apply(
        &self,
        rehearsal: &mut Rehearsal,
        report: &mut Report,
        mut suspects: Vec<&Unchosen>,
        has_blanks: bool,
    ) -> Vec<Finding> {
        let (mut notes, mut standing) = (Vec::new(), FxHashSet::default());
        for round in 0.. {
            let is_open = |it: &&Finding| self.covers(it) && !standing.contains(&key(it));
            let faults = Vec::from_iter(report.findings.iter().filter(is_open));
            if faults.is_empty() || suspects.is_empty() {
                break;
            }
            let part =
                (round < MAX_PARTS).then(|| Part::around(&faults, rehearsal, report)).flatten();
            let (searched, written, faults) = match &part {
                Some(part) => (&part.rehearsal, &part.report, &part.faults),
                None => (&*rehearsal, &*report, &faults),
            };
            let blind = judge(&with_unknown(searched, &suspects));
            let search = Search {
                rehearsal: searched,
                excuse: self,
                standing: Standing::new(written, &blind, has_blanks),
            };
            standing.extend(faults.iter().copied().filter(|it| search.standing.has(it)).map(key));
            let is_whole = part.is_none();
            let (blamed, settled) = match search.blame(suspects.clone(), written, blind) {
                Some(found) => found,
                None if is_whole => break,
                None => continue,
            };
            let values = Vec::from_iter(blamed.iter().map(|(value, _)| *value));
            *rehearsal = with_unknown(rehearsal, &values);
            notes.extend(blamed.iter().map(|(value, fault)| note(value, fault)));
            if is_whole {
                *report = settled;
                break;
            }
            *report = judge(rehearsal);
            suspects.retain(|it| !values.iter().any(|value| std::ptr::eq(*value, *it)));
        }
        notes
    }
}

struct Search<'a> {
    rehearsal: &'a Rehearsal,
    excuse: &'a Excuse,
    standing: Standing,
}

impl Search<'_> {
    fn gone<'r>(&self, report: &'r Report) -> impl DoubleEndedIterator<Item = &'r Finding> {
        report.findings.iter().filter(|it| self.excuse.covers(it) && !self.standing.has(it))
    }

    fn excusable(&self, report: &Report) -> Option<Finding> {
        self.gone(report).rev().max_by_key(|it| it.severity).cloned()
    }

    /// The fewest suspects that must be unknown, each with a fault that it causes, and the report
    /// that results. The others stay, since a blank often switches something off on purpose.
    ///
    /// In `written` none of them is unknown, and in `report` all are.
    fn blame<'v>(
        &self,
        mut suspects: Vec<&'v Unchosen>,
        written: &Report,
        mut report: Report,
    ) -> Option<(Vec<(&'v Unchosen, Finding)>, Report)> {
        let mut fault = self.excusable(written)?;
        let size: usize = report.attempts.iter().map(|it| it.trace.operations.len() + 10).sum();
        let mut tries = (MAX_OPERATIONS / size.max(1)).max(MIN_TRIES);
        let rehearse = |blamed: &[(&Unchosen, Finding)], more: &[&Unchosen]| {
            let values = blamed.iter().map(|(value, _)| *value).chain(more.iter().copied());
            judge(&with_unknown(self.rehearsal, &Vec::from_iter(values)))
        };
        // Most faults of a form point at their own value, which saves the search.
        let mut placed: FxHashMap<_, _> = self.gone(written).map(|it| (&it.location, it)).collect();
        let mut blamed = Vec::new();
        suspects.retain(|value| {
            placed.remove(&value.location).map(|it| blamed.push((*value, it.clone()))).is_none()
        });
        while !suspects.is_empty() {
            if !blamed.is_empty() {
                let tried = rehearse(&blamed, &[]);
                let Some(left) = self.excusable(&tried) else { return Some((blamed, tried)) };
                fault = left;
            }
            if tries == 0 {
                blamed.extend(suspects.iter().map(|value| (*value, fault.clone())));
                break;
            }
            // With `enough` of the suspects unknown no fault is left, and with `too_few` one is.
            let (mut too_few, mut enough) = (0, suspects.len());
            while too_few + 1 < enough {
                let middle = too_few.midpoint(enough);
                let tried = rehearse(&blamed, &suspects[..middle]);
                tries = tries.saturating_sub(1);
                match self.excusable(&tried) {
                    Some(left) => (too_few, fault) = (middle, left),
                    None => (enough, report) = (middle, tried),
                }
            }
            blamed.push((suspects[too_few], fault.clone()));
            suspects.truncate(too_few);
        }
        Some((blamed, report))
    }
}

fn with_unknown(rehearsal: &Rehearsal, values: &[&Unchosen]) -> Rehearsal {
    let mut blurred = rehearsal.clone();
    values.iter().for_each(|value| value.make_unknown(&mut blurred));
    for (old, new) in rehearsal.deployments.iter().zip(&blurred.deployments) {
        new.templates.add_variant(&old.template.json, &new.template.json);
    }
    blurred
}

fn note(value: &Unchosen, fault: &Finding) -> Finding {
    let subject = if value.reason == Reason::Region { "its region" } else { "it" };
    let message = format!("{}, so {subject} is taken as unknown", value.description);
    let at = Mapped::at(value.location.clone());
    let mut note = Finding::new(&PLACEHOLDER_VALUE, Severity::Note, at, message);
    (note.run, note.deployment) = (fault.run, fault.deployment);
    note.answer = Some(format!("as it stands: {}", fault.message));
    if fault.location != value.location {
        note.related
            .push(Label { location: fault.location.clone(), text: "it matters here".into() });
    }
    note.help = Some(
        match value.reason {
            Reason::Region => "sinew only assumes that region; -l names the real one",

            _ => "to have the real value checked, put it here or give it with -p",
        }
        .to_owned(),
    );
    note
}
