//! The plan as people read it.

use clap::builder::styling::{AnsiColor, Style};
use sinew_arm::{ResourceId, Value, show_holes};
use sinew_catalog::types::RESOURCE_GROUP;
use sinew_cloud::describe;
use sinew_deploy::Review;
use sinew_plan::{Action, Change, Loss, OnUnlisted, PropertyChange};
use sinew_source::Severity;

use crate::report::{Problem, gaps, place, text};
use crate::terminal::{BOLD, GOOD, count, harmless, severity_style};

/// A longer value is cut short. The JSON plan has all of it.
const MAX_VALUE_CHARS: usize = 200;

/// One line of the diff, without its sign.
pub(super) struct Line {
    /// `None` for the heading of a scope.
    pub sign: Option<&'static str>,
    pub depth: usize,
    pub text: String,
}

pub(crate) fn report(review: &Review, verbose: bool) -> String {
    let mut text = String::new();
    for Line { sign, depth, text: line } in diff(review) {
        let (indent, line) = ("    ".repeat(depth), harmless(&line));
        text += &match sign.map(|sign| (sign, colour(sign))) {
            None => format!("{BOLD}{line}{BOLD:#}\n"),
            Some((sign, style)) if depth == 0 => {
                format!("{style}{sign:>3}{style:#} {BOLD}{line}{BOLD:#}\n")
            }
            Some((sign, style)) => format!("{indent}{style}{sign:>3}{style:#} {line}\n"),
        };
    }
    if !text.is_empty() {
        text.push('\n');
    }
    let style = if review.has_changes() || review.has_errors() { BOLD } else { GOOD };
    format!("{text}{}{style}{}{style:#}\n", remarks(review, verbose), verdict(review))
}

pub(super) fn diff(review: &Review) -> Vec<Line> {
    let mut lines = Vec::new();
    for changes in review.changes.chunk_by(|a, b| scope(&a.id) == scope(&b.id)) {
        lines.push(Line { sign: None, depth: 0, text: format!("In {}:", scope(&changes[0].id)) });
        for change in changes {
            lines.push(heading(change));
            lines.extend(change.properties.iter().map(property));
        }
    }
    lines
}

/// The findings, and all else that is said beside the diff.
pub(super) fn remarks(review: &Review, verbose: bool) -> String {
    let findings = review.summary.findings.iter().map(Problem::from);
    let (notes, graver): (Vec<_>, Vec<_>) =
        findings.partition(|it| it.severity == Severity::Note && !verbose);
    let mut lines = Vec::new();
    lines
        .extend(notes.iter().map(|it| ("note", format!("{}: {}", place(it.location), it.message))));
    lines.extend(review.losses.iter().filter_map(|loss| decided(loss, review.unlisted)));
    lines.extend(review.providers.iter().map(|need| {
        let purpose = need.hidden.map(|it| format!(" for {}", it.purpose)).unwrap_or_default();
        ("register", format!("{}, which {} needs{purpose}", need.namespace, need.user()))
    }));
    lines.extend(review.caveats.iter().map(|caveat| ("not sure", caveat.clone())));
    let style = severity_style(Severity::Note);
    let lines: String = lines
        .iter()
        .map(|(word, line)| format!("{style}{word}{style:#}: {}\n", harmless(line)))
        .collect();
    let unchecked = gaps::text(&review.summary, verbose);
    let gap = if lines.is_empty() || !unchecked.is_empty() { "" } else { "\n" };
    text::problems(&graver) + &lines + gap + &unchecked
}

pub(super) fn verdict(review: &Review) -> String {
    let tallies = |counts: &[(usize, String)]| {
        let some = counts.iter().filter(|(number, _)| *number > 0);
        Vec::from_iter(some.map(|(_, text)| text.as_str())).join(", ")
    };
    let actions = [
        (Action::Create, "to create"),
        (Action::Update, "to change"),
        (Action::Replace, "to delete and create again"),
        (Action::Delete, "to delete"),
        (Action::Detach, "to detach"),
        (Action::Unknown, "that may change"),
    ];
    let mut counts = Vec::from(actions.map(|(action, words)| {
        (review.count(action), format!("{} {words}", review.count(action)))
    }));
    counts.push((review.unchanged, format!("{} unchanged", review.unchanged)));
    counts.push((
        review.providers.len(),
        format!("{} to register", count(review.providers.len(), "provider")),
    ));
    let found = [Severity::Error, Severity::Warning].map(|severity| {
        (review.summary.count(severity), count(review.summary.count(severity), severity.name()))
    });
    let found = Some(tallies(&found)).filter(|it| !it.is_empty()).map(|it| format!(" Found {it}."));
    let plan = match review.has_known_changes() {
        true if review.is_partial => format!("Plan: {}, and perhaps more.", tallies(&counts)),
        true => format!("Plan: {}.", tallies(&counts)),
        false if review.has_errors() => "No plan.".to_owned(),
        false if review.is_partial => "Plan: it is not known whether anything changes.".to_owned(),
        false => format!("No changes to {}.", count(review.unchanged, "resource")),
    };
    plan + &found.unwrap_or_default()
}

fn decided(loss: &Loss, fate: OnUnlisted) -> Option<(&'static str, String)> {
    let word = match fate {
        OnUnlisted::Undecided => return None,
        OnUnlisted::Kept => "keep",
        OnUnlisted::Pruned => "prune",
    };
    let holder = if loss.is_child() { &loss.written } else { &loss.resource };
    let doubt =
        if fate == OnUnlisted::Pruned && !loss.is_certain() { "; Azure may keep it" } else { "" };
    let (name, holder) = (&loss.name, describe(holder));
    Some((word, format!("{name} of {holder}, which the template does not list{doubt}")))
}

fn scope(id: &ResourceId) -> String {
    match (id.group().filter(|_| !id.is_type(RESOURCE_GROUP)), id.subscription_id()) {
        (Some(group), Some(subscription)) => {
            format!("{} of subscription {}", describe(&group), show_holes(subscription))
        }
        (_, Some(subscription)) => format!("subscription {}", show_holes(subscription)),
        _ => "the tenant".to_owned(),
    }
}

fn heading(Change { id, action, .. }: &Change) -> Line {
    let fate = if *action == Action::Detach { " is detached, and stays in Azure" } else { "" };
    let sign = match action {
        Action::Create => "+",
        Action::Update => "~",
        Action::Replace => "-/+",
        Action::Delete => "-",
        Action::Detach => "/",
        Action::Unknown => "?",
    };
    let extended = id.top_level().container().filter(|it| it.namespace() != "Microsoft.Resources");
    let extended = extended.map(|it| format!(" on {}", describe(&it))).unwrap_or_default();
    let text = format!("{} '{}'{extended}{fate}", id.resource_type(), show_holes(&id.full_name()));
    Line { sign: Some(sign), depth: 0, text }
}

fn property(PropertyChange { path, before, after, is_certain }: &PropertyChange) -> Line {
    let (sign, values) = match (before.as_ref().map(shown), after.as_ref().map(shown)) {
        (Some(before), Some(after)) => ("~", format!("{before} -> {after}")),
        (Some(before), None) => ("-", format!("{before} -> null")),
        (None, after) => ("+", after.unwrap_or_default()),
    };
    let sign = Some(if *is_certain { sign } else { "?" });
    Line { sign, depth: 1, text: format!("{} = {values}", show_holes(path)) }
}

fn shown(value: &Value) -> String {
    let text = match value {
        Value::Secret(_) => return "(secret)".to_owned(),
        Value::Unknown(_) => return "(known after deployment)".to_owned(),
        _ => value.to_string(),
    };
    match text.char_indices().nth(MAX_VALUE_CHARS) {
        Some((end, _)) if sinew_cloud::body::as_id(value).is_none() => format!("{}…", &text[..end]),
        _ => text,
    }
}

fn colour(sign: &str) -> Style {
    let colour = match sign {
        "+" => AnsiColor::BrightGreen,
        "~" | "/" => AnsiColor::Yellow,
        "?" => AnsiColor::BrightCyan,
        _ => AnsiColor::BrightRed,
    };
    colour.on_default().bold()
}
