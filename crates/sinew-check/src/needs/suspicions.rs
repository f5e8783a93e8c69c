//! Signs that a need is not met, although what it names may exist outside the templates.

use sinew_arm::{ResourceId, Text};
use sinew_catalog::kinds::Link;
use sinew_catalog::types;
use sinew_cloud::{Need, NeedKind, Presence};
use sinew_engine::{Operation, OperationKind, Outcome};

use super::{Supplies, Supply, type_and_name};
use crate::history::Step;

const LETTERS_PER_TYPO: usize = 8;

impl<'a> Supplies<'a> {
    /// Everything that is created directly under a resource; `None` unless that is new too.
    fn children(&self, parent: &ResourceId) -> Option<&[(&'a ResourceId, Step<'a>)]> {
        let is_new = self.writers.contains_key(parent) && !self.amended.contains(parent);
        (is_new && !self.has_blind_spot).then(|| self.children.get(parent).map_or(&[][..], |it| it))
    }

    pub(super) fn child_of(&self, user: Step<'a>, need: &Need) -> Option<Supply<'a>> {
        let NeedKind::Link(link) = need.kind else { return None };
        let kind = link.needs_child.as_deref()?;
        let is_of_kind = |id: &ResourceId| id.resource_type().kind().eq_ignore_ascii_case(kind);
        let children =
            Vec::from_iter(self.children(&need.id)?.iter().filter(|(id, _)| is_of_kind(id)));
        let has_failed = self.unwritten.iter().any(|id| is_of_kind(id) && need.id.contains(id));
        match children.first() {
            _ if has_failed || children.iter().any(|(_, creator)| creator.precedes(user)) => None,
            Some((id, creator)) => Some(Supply::Unordered {
                creator: *creator,
                created: (*id).clone(),
                is_from_scratch: true,
            }),
            None => Some(Supply::Childless(kind)),
        }
    }

    /// Any grant that comes first counts, since little is known of what each role allows.
    pub(super) fn grant_to(&self, user: Step<'a>, need: &Need) -> Option<Supply<'a>> {
        let NeedKind::Link(link) = need.kind else { return None };
        let purpose = link.needs_grant.as_deref()?;
        self.children(&need.id).filter(|_| self.unwritten.is_empty())?;
        let grants = |to| self.grants.get(&to).into_iter().flatten();
        let is_granted = grants(Some(&need.id)).chain(grants(None)).any(|it| it.precedes(user));
        (!is_granted).then(|| Supply::Ungranted(purpose, grants(Some(&need.id)).next().copied()))
    }

    /// A child of a new parent that nothing creates. Azure makes some by itself, so a parent counts
    /// only if another has nearly its name.
    pub(super) fn is_misnamed(&self, user: Step<'_>, need: &Need) -> bool {
        let id = &need.id;
        let Some(siblings) = id.parent().and_then(|parent| self.children(&parent)) else {
            return false;
        };
        let may_be_it = |other: &ResourceId| {
            let is_target = |link: &Link| link.target.contains(other.resource_type());
            (other.is_type(id.resource_type())
                || matches!(need.kind, NeedKind::Link(it) if is_target(it)))
                && Text::new(other.name()).may_name_the_same(Text::new(id.name()))
        };
        let is_suspect = match need.kind {
            // Azure's own have such names as `$Default`.
            NeedKind::Link(link) => link.by_name.is_some() && !id.name().starts_with('$'),
            NeedKind::Container if user.operation.id.parent().is_some() => {
                siblings.iter().any(|(other, _)| is_near(other.name(), id.name()))
            }
            _ => false,
        };
        is_suspect
            && need.presence == Presence::Assumed
            && !sinew_arm::has_holes(id.name())
            && !types::needs_no_write(id.resource_type(), id.name())
            && !siblings.iter().any(|(other, _)| may_be_it(other))
    }

    pub(super) fn late_vault(&self, user: Step<'a>, need: &Need) -> Option<Step<'a>> {
        let is_validated = need.kind == NeedKind::Secret
            && user.operation.reads.is_empty()
            && user.is_reached_by_validation();
        let vault = is_validated.then(|| need.id.top_level())?;
        let creator = *self.writers.get(&vault)?.first()?;
        (creator.is_in_same_attempt(user) && !self.amended.contains(&vault)).then_some(creator)
    }

    pub(super) fn switched_off(&self, user: Step<'a>, need: &Need) -> Option<Step<'a>> {
        let is_suspect = need.presence == Presence::Assumed
            && matches!(need.kind, NeedKind::Link(_) | NeedKind::Container | NeedKind::Read)
            && !self.has_blind_spot;
        let mut awaited = user.operation.after.iter().map(|at| user.attempt.step(*at));
        let skipped = awaited.find(|it| {
            let Operation { kind, outcome, id, .. } = it.operation;
            is_suspect
                && *kind == OperationKind::Write
                && *outcome == Outcome::Skipped
                && id.contains(&need.id)
                // A read of the skipped resource itself has a finding of its own.
                && (need.kind != NeedKind::Read || *id != need.id)
        })?;
        let is_there = |it: Step<'_>| {
            it.operation.id == skipped.operation.id && it.operation.outcome != Outcome::Skipped
        };
        // JSON has no `existing`, so there a condition also stands for one.
        (skipped.is_in_bicep() && !user.attempt.steps().any(is_there) && !asks_if_new(skipped))
            .then_some(skipped)
    }

    pub(super) fn mistaken(&self, user: Step<'a>, need: &Need) -> Option<Step<'a>> {
        let parent = &need.id;
        let is_suspect = need.kind == NeedKind::Container
            && need.presence == Presence::Assumed
            && user.operation.id.parent().is_some()
            && !self.has_blind_spot
            && !self.writers.contains_key(parent);
        let is_meant = |other: &Step<'_>| {
            let Operation { id, .. } = other.operation;
            let (given, own) = (parent.name().to_lowercase(), id.name().to_lowercase());
            id.is_type(parent.resource_type())
                && self.writers.contains_key(id)
                && !Text::new(&given).may_name_the_same(Text::new(&own))
                && (own.contains(&given) || is_near(&own, &given))
                // A peering waits for the network that it leads to.
                && !user.operation.effects.needs.iter().any(|it| id.contains(&it.id))
        };
        let awaited = user.operation.after.iter().map(|at| user.attempt.step(*at));
        awaited.filter(|_| is_suspect).find(is_meant)
    }

    /// `resourceId()` and `existing` look in their user's own group unless they are told another.
    pub(super) fn namesake(&self, user: Step<'a>, need: &Need) -> Option<Step<'a>> {
        let top = need.id.top_level();
        let is_suspect = need.presence == Presence::Assumed
            && !self.has_blind_spot
            && !top.has_holes()
            && top.container() == user.operation.id.group();
        let namesakes = self.by_name.get(&type_and_name(&top)).filter(|_| is_suspect)?;
        let is_elsewhere = |other: &Step<'_>| {
            let id = &other.operation.id;
            *id != top && !id.has_holes() && other.operation.outcome == Outcome::Done
        };
        let mut candidates = namesakes.iter().filter(|other| other.is_in_same_attempt(user));
        candidates.next().copied().filter(|_| namesakes.iter().all(is_elsewhere))
    }
}

/// Whether its condition chooses between making a resource and using the one that is there.
fn asks_if_new(declared: Step<'_>) -> bool {
    let words = declared.operation.false_condition.to_lowercase();
    ["new", "exist", "creat", "reuse"].iter().any(|word| words.contains(word))
}

fn is_near(meant: &str, given: &str) -> bool {
    strsim::osa_distance(meant, given) <= given.len() / LETTERS_PER_TYPO
}
