//! The counts with which a report ends: by rule, and by deployment.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use sinew_source::Severity;
use sinew_workspace::{Reported, Status, Summary};

use super::title;
use crate::terminal::{BOLD, count, harmless, severity_style};

const MAX_DEPLOYMENTS: usize = 20;
const SEVERITIES: [Severity; 3] = [Severity::Error, Severity::Warning, Severity::Note];

pub(super) fn words(status: Status) -> &'static str {
    match status {
        Status::WithoutTemplates => "without templates",
        Status::Rehearsed => "rehearsed",
        Status::PartlyRehearsed => "partly rehearsed",
        Status::NotRehearsed => "not rehearsed",
    }
}

/// Such as `2 errors, 1 note`.
pub(super) fn by_severity<'a>(
    findings: impl Iterator<Item = &'a Reported>,
    is_styled: bool,
) -> String {
    let parts = SEVERITIES.into_iter().zip(counts(findings)).filter(|(_, number)| *number > 0);
    let parts = parts.map(|(severity, number)| {
        let style = if is_styled { severity_style(severity) } else { Default::default() };
        format!("{style}{}{style:#}", count(number, severity.name()))
    });
    Vec::from_iter(parts).join(", ")
}

fn counts<'a>(findings: impl Iterator<Item = &'a Reported>) -> [usize; 3] {
    let severities = Vec::from_iter(findings.map(|it| it.finding.severity));
    SEVERITIES.map(|severity| severities.iter().filter(|it| **it == severity).count())
}

/// Nothing, where the findings are few enough to be their own count.
pub(super) fn text(summary: &Summary, verbose: bool) -> String {
    if summary.findings.len() <= 1 && summary.deployments.len() <= 1 {
        return String::new();
    }
    let mut of_rule = BTreeMap::<_, Vec<_>>::new();
    let mut of_deployment = vec![Vec::new(); summary.deployments.len()];
    for reported in &summary.findings {
        of_rule.entry(reported.finding.rule.name).or_default().push(reported);
        reported.deployments.iter().for_each(|at| of_deployment[*at].push(reported));
    }
    let rules = of_rule.into_iter().map(|(rule, findings)| Row {
        findings,
        status: None,
        name: rule.into(),
    });
    let deployments = summary.deployments.iter().zip(of_deployment).filter_map(|(it, findings)| {
        let status = Some(it.status()).filter(|status| *status > Status::Rehearsed);
        let alone =
            if it.entry.is_idle_module { " (a module that nothing switches on)" } else { "" };
        (status.is_some() || !findings.is_empty()).then(|| Row {
            findings,
            status,
            name: title(&it.entry) + alone,
        })
    });
    let listed = if verbose { usize::MAX } else { MAX_DEPLOYMENTS };
    table("By rule", rules.collect(), usize::MAX)
        + &table("By deployment", deployments.collect(), listed)
}

struct Row<'a> {
    findings: Vec<&'a Reported>,
    status: Option<Status>,
    name: String,
}

/// The worst rows come first.
fn table(heading: &str, mut rows: Vec<Row<'_>>, listed: usize) -> String {
    if rows.is_empty() {
        return String::new();
    }
    rows.sort_by_cached_key(|row| Reverse((counts(row.findings.iter().copied()), row.status)));
    let cells = Vec::from_iter(rows.iter().take(listed).map(|row| {
        let found =
            Some(by_severity(row.findings.iter().copied(), false)).filter(|it| !it.is_empty());
        let parts = found.into_iter().chain(row.status.map(|it| words(it).to_owned()));
        (Vec::from_iter(parts).join(", "), &row.name)
    }));
    let width = cells.iter().map(|(tally, _)| tally.len()).max().unwrap_or_default();
    let mut text = format!("{BOLD}{heading}{BOLD:#}\n");
    text.extend(
        cells.iter().map(|(tally, name)| format!("  {tally:width$}  {}\n", harmless(name))),
    );
    if rows.len() > listed {
        text += &format!("  … and {} more, which --verbose lists\n", rows.len() - listed);
    }
    text + "\n"
}
