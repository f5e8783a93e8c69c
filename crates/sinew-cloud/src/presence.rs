//! Whether a resource that something needs exists.

use sinew_arm::ResourceId;
use sinew_catalog::collections::{self, Form};
use sinew_catalog::errors::{GROUP_NOT_FOUND, PARENT_NOT_FOUND, RESOURCE_NOT_FOUND};
use sinew_catalog::{AzureError, types};
use sinew_source::Pointer;

use crate::body::may_be_same;
use crate::store::Listing;
use crate::{
    Author, Cloud, Effects, Need, NeedKind, Party, Problem, ProblemKind, Purpose, describe,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Presence {
    Stored,
    /// Nothing says otherwise.
    Assumed,
    /// A template wrote its parent without it, so it can only be left over from before.
    Unlikely,
    Absent,
}

impl Cloud {
    pub fn presence(&self, id: &ResourceId) -> Presence {
        self.presence_and_witness(id).0
    }

    fn presence_and_witness(&self, id: &ResourceId) -> (Presence, Option<Party>) {
        if self.store.get(id).is_some() {
            return (Presence::Stored, None);
        }
        let Some(parent) = id.parent() else {
            let is_absent = self.is_surveyed(id) && !id.has_holes() && is_declarable(id);
            return (if is_absent { Presence::Absent } else { Presence::Assumed }, None);
        };
        let Some(record) = self.store.get(&parent) else {
            return self.presence_and_witness(&parent);
        };
        if types::needs_no_write(id.resource_type(), id.name()) {
            return (Presence::Assumed, None);
        }
        if self.knows_everything() {
            return (Presence::Absent, None);
        }
        let Some(collection) = collections::of_child(id.resource_type())
            .filter(|collection| collection.is_established() && collection.form != Form::Entries)
        else {
            return (Presence::Assumed, None);
        };
        let mut siblings = self.store.members(&parent, &collection.kind);
        if siblings.any(|sibling| may_be_same(sibling.id.name(), id.name())) {
            return (Presence::Assumed, None);
        }
        let presence = match record.listing(collection) {
            Listing::Exact => Presence::Absent,
            Listing::Kept if record.author == Author::Outside => Presence::Absent,
            Listing::Kept if self.is_surveyed(id) => Presence::Absent,
            Listing::Kept => Presence::Unlikely,
            Listing::Unknown => Presence::Assumed,
        };
        (presence, Some(record.party()))
    }

    fn is_surveyed(&self, id: &ResourceId) -> bool {
        self.knows_everything() || self.survey.covers(id)
    }

    fn knows_everything(&self) -> bool {
        self.purpose == Purpose::Emulation || self.survey.is_complete
    }

    pub fn need(&self, id: ResourceId, kind: NeedKind, at: Pointer) -> Need {
        let (presence, unlisted_by) = self.presence_and_witness(&id);
        Need { id, kind, at, presence, unlisted_by }
    }

    /// In an emulation, turns the first need that is not met into a refusal.
    pub(crate) fn refuse_unmet(&self, user: &ResourceId, effects: &mut Effects) {
        let is_unmet = |need: &&Need| need.presence == Presence::Absent && need.is_firm();
        let unmet = effects.needs.iter().find(is_unmet);
        let (Purpose::Emulation, Some(need)) = (self.purpose, unmet) else { return };
        // Resource Manager looks for these before any provider is asked.
        let around = [
            (user.group(), GROUP_NOT_FOUND),
            (user.parent().and_then(|it| it.parent()).map(|it| it.top_level()), PARENT_NOT_FOUND),
        ];
        let outermost = around.into_iter().find_map(|(id, error)| {
            Some((id.filter(|id| id != user && self.lacks(id))?, Some(error)))
        });
        let (missing, error) = outermost.unwrap_or_else(|| (need.id.clone(), need.error(user)));
        effects.problems.insert(0, not_found(user, missing, need.at.clone(), error));
    }

    pub(crate) fn lacks(&self, id: &ResourceId) -> bool {
        self.presence(id) == Presence::Absent
    }
}

pub(crate) fn not_found(
    user: &ResourceId,
    missing: ResourceId,
    at: Pointer,
    error: Option<AzureError>,
) -> Problem {
    let evidence = error.unwrap_or(RESOURCE_NOT_FOUND).evidence();
    let summary = format!("{} was not found: {missing}", describe(&missing));
    Problem::new(ProblemKind::Missing, user, at, evidence, summary)
        .refusing(error)
        .naming_other(missing)
}

/// Subscriptions, built-in definitions and the like exist without anyone declaring them.
fn is_declarable(id: &ResourceId) -> bool {
    id.resource_group_name().is_some()
}

/// The resource that declares a part or an entry; any other resource is its own owner.
pub fn owner(id: &ResourceId) -> ResourceId {
    let is_owned =
        collections::of_child(id.resource_type()).is_some_and(|c| c.form != Form::Resources);
    id.parent().filter(|_| is_owned).unwrap_or_else(|| id.clone())
}
