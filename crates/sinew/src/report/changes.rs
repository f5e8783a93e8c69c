//! What `check --since` says that a change creates, changes, deletes and orphans.

use std::collections::BTreeSet;

use sinew_check::{Action, Change};
use sinew_cloud::describe;
use sinew_workspace::Summary;

use super::title;
use crate::terminal::{BOLD, harmless};

/// The most changes listed for one deployment. What it takes away comes first.
const MAX_LISTED: usize = 30;
const MAX_PROPERTIES: usize = 4;

pub(super) fn verb(action: Action) -> &'static str {
    match action {
        Action::Create => "create",
        Action::Change => "change",
        Action::Delete => "delete",
        Action::Orphan => "orphan",
    }
}

/// One sentence; `None` unless there is a commit to compare with.
pub(super) fn headline(summary: &Summary) -> Option<String> {
    let actions = [Action::Create, Action::Change, Action::Delete, Action::Orphan];
    let counts = actions.into_iter().filter_map(|action| {
        let number = summary.changes.iter().filter(|(_, it)| it.action == action).count();
        (number > 0).then(|| format!("{}s {number}", verb(action)))
    });
    summary.since.as_ref().map(|_| match Vec::from_iter(counts).join(", ") {
        counts if counts.is_empty() => {
            "The change touches no resource that was rehearsed.".to_owned()
        }
        counts => format!("Of the resources, the change {counts}."),
    })
}

/// Each starts with the sign by which a diff is coloured.
pub(super) fn lines(summary: &Summary, verbose: bool) -> String {
    let listed = if verbose { usize::MAX } else { MAX_LISTED };
    let mut text = String::new();
    for group in summary.changes.chunk_by(|(a, _), (b, _)| a == b) {
        let deployment = group[0].0.map(|at| title(&summary.deployments[at].entry));
        text += &format!(
            "@@ {}\n",
            harmless(deployment.as_deref().unwrap_or("deployments that are removed"))
        );
        let mut changes = Vec::from_iter(group.iter().map(|(_, change)| change));
        // What comes or goes with its parent says nothing more.
        let all = BTreeSet::from_iter(changes.iter().map(|it| (it.action, &it.id)));
        changes.retain(|it| {
            let follows = |parent| all.contains(&(it.action, &parent));
            verbose || it.action == Action::Change || !it.id.parent().is_some_and(follows)
        });
        changes.sort();
        text.extend(
            changes.iter().take(listed).map(|change| format!("{}\n", harmless(&line(change)))),
        );
        if let more @ 1.. = group.len() - changes.len().min(listed) {
            text +=
                &format!("  … and {more} more, such as children of these, which --verbose lists\n");
        }
    }
    text
}

pub(super) fn text(summary: &Summary, verbose: bool) -> String {
    let text = |headline| format!("{BOLD}{headline}{BOLD:#}\n{}\n", lines(summary, verbose));
    headline(summary).map(text).unwrap_or_default()
}

fn line(Change { action, id, properties, replaces }: &Change) -> String {
    let (sign, remark) = match (action, replaces) {
        (Action::Create, None) => ('+', String::new()),
        (Action::Create, Some(old)) => {
            let old = if describe(old) == describe(id) { old.to_string() } else { describe(old) };
            ('+', format!(": a new, empty one, which takes nothing over from {old}"))
        }
        (Action::Change, _) => {
            let (listed, more) = properties.split_at(properties.len().min(MAX_PROPERTIES));
            ('!', format!(": {}{}", listed.join(", "), if more.is_empty() { "" } else { ", …" }))
        }
        (Action::Delete, _) => ('-', String::new()),
        (Action::Orphan, _) => {
            ('-', ": nothing declares it any more, and it stays in Azure".to_owned())
        }
    };
    format!("{sign} {}s {}{remark}", verb(*action), describe(id))
}
