//! What a plan cannot see.

use std::collections::BTreeSet;

use sinew_arm::{ResourceId, has_holes};
use sinew_catalog::collections::{self, Form};
use sinew_catalog::kinds::Mark;
use sinew_catalog::types;
use sinew_check::Finding;
use sinew_check::rules::CHILD_DELETED;
use sinew_cloud::{body, describe};
use sinew_engine::{Operation, OperationKind, Outcome, Site, Trace};
use sinew_source::{Pointer, Severity};

use crate::changes::Writes;
use crate::live::{Live, Seen, holder_of_part, is_unshown};
use crate::members::Opacity;
use crate::queries::writes;

/// Operations that could take something away without the plan naming it. `trace` is one in which
/// a failure blocks nothing.
pub(crate) fn blind_writes(trace: &Trace, live: &Live<'_>) -> Vec<Finding> {
    let unseen = trace.faults.iter().filter(|fault| fault.is_own_limit).map(|fault| {
        blind(&fault.site, None, format!("cannot tell what the rest takes away: {}", fault.message))
    });
    trace.operations.iter().filter_map(|it| blind_write(it, live)).chain(unseen).collect()
}

fn blind_write(write: &Operation, live: &Live<'_>) -> Option<Finding> {
    let (id, mut site) = (&write.id, write.site.clone());
    let is_unchecked = write.outcome == Outcome::Unchecked;
    let is_part_unread =
        || holder_of_part(write).is_some_and(|(it, ..)| matches!(live.see(&it), Seen::Unknown));
    let reason = match (write.kind, live.see(id)) {
        (OperationKind::Deployment, _) if is_unchecked => "its template could not be rehearsed",
        (OperationKind::Write, _) if is_unchecked && has_holes(&write.resource_type) => {
            let message = "cannot tell what this write takes away: its type is not known";
            return Some(blind(&site, None, message.to_owned()));
        }
        (kind, _) if kind != OperationKind::Write || is_harmless(write) => return None,
        (_, Seen::Absent) => return None,
        (_, Seen::Unknown) if id.has_holes() => {
            "its name is secret, or not known before the deployment"
        }
        (_, Seen::Unknown) => "it could not be read",
        (_, Seen::Present(_)) if is_unchecked => "its body could not be worked out",
        (_, Seen::Present(_)) if is_part_unread() => "its configuration could not be read",
        (_, Seen::Present(_)) => {
            let dropped = live.dropped_by(write).into_iter().find(|it| it.opacity.is_some())?;
            site = site.join(&dropped.slot.at);
            match dropped.opacity? {
                Opacity::Secret => "this is secret, and lacks something that Azure has here",
                Opacity::Unknown => "this is not known before the deployment",
            }
        }
    };
    let message =
        format!("cannot tell whether writing {} takes anything away: {reason}", describe(id));
    Some(blind(&site, Some(id), message))
}

/// It is not made, is not Azure's, or has nothing to drop that a read would show.
fn is_harmless(write: &Operation) -> bool {
    matches!(write.outcome, Outcome::Skipped | Outcome::LeftAlone)
        || write.id == ResourceId::tenant()
        || types::marked(write.id.resource_type(), &Mark::Listless).is_some()
        || is_unshown(&write.id)
}

/// Why it is not known what Complete mode deletes from `group`, if it is not.
pub(crate) fn unknown_deletions(
    group: &ResourceId,
    root: &Site,
    trace: &Trace,
    live: &Live<'_>,
) -> Option<Finding> {
    let in_doubt = |write: &&Operation| {
        let may_be_here = write.id.group().is_some_and(|it| it == *group || it.has_holes());
        let is_listed = write.id.top_level().container() == write.id.group();
        may_be_here && is_listed && (write.id.has_holes() || !write.is_certain())
    };
    let (site, reason) = if let Some(unchecked) = trace.unchecked.first() {
        (unchecked.site.clone(), "this was left unchecked")
    } else if let Some(write) = writes(trace).find(in_doubt) {
        (write.site.clone(), "this has a name or a condition that is secret or not known")
    } else if !live.state.surveyed.contains(group) {
        (root.join(&Pointer::root().key("resources")), "not all of the group could be read")
    } else {
        return None;
    };
    Some(blind(&site, None, format!("cannot tell what Complete mode deletes: {reason}")))
}

pub(crate) fn blind(site: &Site, id: Option<&ResourceId>, message: String) -> Finding {
    let mut finding = Finding::new(&CHILD_DELETED, Severity::Error, site.locate(), message);
    finding.resource = id.cloned();
    finding.help = Some("pass --prune to accept that whatever is not listed is removed".to_owned());
    finding
}

/// Whether the deployment does something that the plan's changes do not account for.
pub(crate) fn is_partial(trace: &Trace) -> bool {
    !trace.unchecked.is_empty()
        || !trace.faults.is_empty()
        || has_failures(trace)
        || writes(trace).any(hides_children)
}

/// The model does not look into a secret, so the children in one are not planned one by one.
fn hides_children(write: &Operation) -> bool {
    let mut lists = collections::of_parent(write.id.resource_type());
    lists.any(|it| {
        it.form != Form::Entries
            && body::select(&write.body, &format!("{}[*].{}", it.path, it.key)).is_partial
    })
}

fn has_failures(trace: &Trace) -> bool {
    trace.operations.iter().any(|it| matches!(it.outcome, Outcome::Failed | Outcome::Blocked))
}

pub(crate) fn caveats(trace: &Trace, planned: &Writes, live: &Live<'_>) -> Vec<String> {
    let mut caveats =
        Vec::from_iter(live.state.unread.values().map(|reason| format!("not read: {reason}")));
    let mut unmodelled = BTreeSet::new();
    for (id, sent) in &planned.sent {
        let Seen::Present(shown) = live.see(id) else { continue };
        if !crate::diff::is_modelled(id) {
            unmodelled.insert(id.resource_type().as_str());
        }
        let is_hidden = |path: &str| {
            body::value(&sent.body, path).is_some() && body::value(shown, path).is_none()
        };
        let entries =
            collections::of_parent(id.resource_type()).filter(|it| it.form == Form::Entries);
        caveats.extend(entries.filter(|it| is_hidden(&it.path)).map(|it| {
            format!(
                "a read does not show the {} of {}, so any that the template lacks are not named",
                it.kind,
                describe(id)
            )
        }));
    }
    if !unmodelled.is_empty() {
        caveats.push(format!(
            "not modelled, so only what the template states was compared, and Azure may reset the rest: {}",
            Vec::from_iter(unmodelled).join(", ")
        ));
    }
    caveats.extend(planned.endangered_by_mode.iter().map(|id| {
        format!("whether Complete mode deletes {}, which Azure lists in the group", describe(id))
    }));
    if has_failures(trace) {
        caveats.push(
            "what fails in the rehearsal, and what waits for it, is not in this plan".to_owned(),
        );
    }
    caveats
}
