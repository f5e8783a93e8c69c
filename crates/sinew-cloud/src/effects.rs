//! What a request read, wrote and locked, and what went wrong with it.
//!
//! Every pointer here leads into the request's body.

use sinew_arm::{Object, ResourceId};
use sinew_catalog::collections::Collection;
use sinew_catalog::kinds::{Link, Mark, Race};
use sinew_catalog::{AzureError, Fact, errors, types};
use sinew_source::Pointer;

use crate::{FollowUp, Presence, Problem};

#[derive(Clone, Debug, Default)]
pub struct Effects {
    /// Empty after a refusal.
    pub changes: Vec<Change>,
    pub needs: Vec<Need>,
    pub locks: Vec<Lock>,
    pub problems: Vec<Problem>,
    pub gaps: Vec<Gap>,
    /// The resources to whose principals it gives a right. `None` may be any.
    pub grantees: Vec<Option<ResourceId>>,
    /// The body as policies left it, if they changed it.
    pub admitted: Option<Object>,
    pub follow_ups: Vec<FollowUp>,
}

impl Effects {
    pub fn refusal(&self) -> Option<&Problem> {
        self.problems.iter().find(|problem| problem.refuses)
    }

    pub fn extend(&mut self, other: Self) {
        self.changes.extend(other.changes);
        self.needs.extend(other.needs);
        self.locks.extend(other.locks);
        self.problems.extend(other.problems);
        self.gaps.extend(other.gaps);
        self.grantees.extend(other.grantees);
        self.admitted = other.admitted.or(self.admitted.take());
        self.follow_ups.extend(other.follow_ups);
    }
}

/// A tag that the caller gives a write, and gets back wherever that write matters later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Writer {
    pub deployment: usize,
    pub operation: usize,
}

/// Who last wrote something.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Author {
    Template(Writer),
    /// The resource whose service wrote it behind the template's back, or the policy assignment.
    Service(ResourceId),
    /// A direct request, or whoever made the state that was seeded.
    Outside,
}

/// A stored resource that bears on a request, and where it was declared.
#[derive(Clone, Debug)]
pub struct Party {
    pub id: ResourceId,
    pub author: Author,
    /// Its place in its author's request, if it was a member of its parent's list.
    pub inline: Option<Pointer>,
}

#[derive(Clone, Debug)]
pub struct Change {
    pub id: ResourceId,
    pub kind: ChangeKind,
    /// Its place in the request, if it was written as a member of its parent's list.
    pub inline: Option<Pointer>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    Created,
    Updated,
    /// Written again just as it was.
    Unchanged,
    Deleted,
    /// Created or edited by the service behind the resource that was written.
    ByService,
    /// The entries that the resource has in this collection were replaced.
    Replaced(&'static Collection),
    /// Entries were added to or taken from those that the resource has in this collection.
    Amended(&'static Collection),
}

impl ChangeKind {
    /// Whether the request itself wrote the resource.
    pub fn is_write(self) -> bool {
        matches!(self, Self::Created | Self::Updated | Self::Unchanged)
    }
}

/// A resource that must exist for a request to succeed.
#[derive(Clone, Debug)]
pub struct Need {
    pub id: ResourceId,
    pub kind: NeedKind,
    pub at: Pointer,
    pub presence: Presence,
    /// The parent whose list says that it is absent.
    pub unlisted_by: Option<Party>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NeedKind {
    /// The parent, extended resource or group of what is written.
    Container,
    Link(&'static Fact<Link>),
    /// One part of a resource names another.
    OwnPart(Option<AzureError>),
    /// An id that the catalog knows nothing about, so Azure may or may not resolve it.
    Mention,
    /// A secret that a deployment's parameter takes from a vault.
    Secret,
    Read,
}

impl Need {
    /// Whether it is certain that Azure refuses the request if this is not met.
    pub fn is_firm(&self) -> bool {
        match self.kind {
            // The evidence of a hold is about deleting its target.
            NeedKind::Link(link) => link.blocks_deletion() || link.evidence().is_firm(),
            NeedKind::Container | NeedKind::OwnPart(_) | NeedKind::Read => true,
            NeedKind::Mention | NeedKind::Secret => false,
        }
    }

    /// What Azure answers when the need of a request about `user` is not met.
    pub fn error(&self, user: &ResourceId) -> Option<AzureError> {
        match self.kind {
            NeedKind::Container if self.id.is_type(types::RESOURCE_GROUP) => {
                Some(errors::GROUP_NOT_FOUND)
            }
            NeedKind::Container if user.parent().is_some() => {
                let own = types::marked(user.resource_type(), &Mark::OrphanWrite);
                own.and_then(AzureError::of).or(Some(errors::PARENT_NOT_FOUND))
            }
            NeedKind::Container | NeedKind::Read => Some(errors::RESOURCE_NOT_FOUND),
            NeedKind::Link(link) if let Some(code) = &link.row.absent => Some(AzureError { code }),
            NeedKind::Link(link) if link.code.is_some() && !link.blocks_deletion() => {
                AzureError::of(link)
            }
            NeedKind::Link(_) if user.is_network() => Some(errors::INVALID_REFERENCE),
            NeedKind::OwnPart(error) => error,
            NeedKind::Link(_) | NeedKind::Mention | NeedKind::Secret => None,
        }
    }
}

/// A request's part in a [`Race`] over one resource.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lock {
    pub id: ResourceId,
    pub clash: &'static Fact<Race>,
    /// An index into the race's `sides`.
    pub side: usize,
}

/// Something that the model would have judged, had it been known.
#[derive(Clone, Debug)]
pub struct Gap {
    pub at: Pointer,
    pub reason: String,
    pub kind: GapKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GapKind {
    /// It is not known what a list has.
    Members,
    UndecidedPolicy,
    UnsupportedPolicy,
}
