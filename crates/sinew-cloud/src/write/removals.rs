//! Judges each member that a parent's write has left out.

use std::sync::Arc;

use sinew_arm::{ResourceId, show_holes};
use sinew_catalog::collections::Form;
use sinew_catalog::kinds::{self, Addition};
use sinew_catalog::{AzureError, Fact, types};

use super::members::Unlisted;
use crate::body::may_be_same;
use crate::delete::held_by;
use crate::network::security_rules;
use crate::store::{Record, Store};
use crate::{Author, Cloud, Problem, ProblemKind, Removal, describe};

/// `records` are the member and what was beneath it.
pub(super) fn judge(cloud: &Cloud, gone: &Unlisted, records: &[Arc<Record>]) -> Option<Problem> {
    let (store, member) = (&cloud.store, &gone.record);
    let parent = member.id.parent()?;
    let addition = addition_of(store, member, &parent);
    if gone.is_asked
        || addition.as_ref().is_some_and(|(addition, _)| is_declared(store, &parent, addition))
    {
        return None;
    }
    let noun = types::noun(member.id.resource_type());
    let name = match &addition {
        Some((_, Some(service))) => format!("the {noun}s that {} added", describe(service)),
        _ if member.has_secret_name => format!("one {noun} that was passed as a secret"),
        _ => format!("{noun} '{}'", show_holes(member.id.name())),
    };
    let summary = format!("writing {} deletes {name}", describe(&parent));
    let removal = Removal {
        removed: member.party(),
        name,
        collection: Some(gone.collection),
        is_listed: gone.is_listed,
        by_stack: None,
        added_by: addition.as_ref().map(|(addition, _)| *addition),
    };
    // An entry has no id of its own, and nor has the stand-in for a service's members.
    let has_id =
        gone.collection.form != Form::Entries && !matches!(member.author, Author::Service(_));
    let resource = if has_id { &member.id } else { &parent };
    let kind = ProblemKind::Removed(removal);
    let mut problem = Problem::new(kind, resource, gone.at.clone(), gone.evidence, summary);
    problem.hangs_on_unknown = gone.may_be_listed;

    if let Some((addition, service)) = addition {
        let service = service.and_then(|service| store.get(&service)).map(|record| record.party());
        problem = problem.with_other(service);
        problem.help = addition.help.map(str::to_owned);
        if addition.removal == kinds::Removal::Refused {
            problem = problem.refusing(AzureError::of(addition));
        }
    } else if let Some((_, holder, link)) = cloud.first_held(records) {
        problem = held_by(problem, holder, link);
    } else if let Some((needed, holder)) = security_rules::was_needed(store, member, &parent) {
        problem = problem.refusing(AzureError::of(needed)).with_other(Some(holder.party()));
    }
    Some(problem)
}

/// The service that put the member there, or that would have and now relies on it.
fn addition_of(
    store: &Store,
    member: &Record,
    parent: &ResourceId,
) -> Option<(&'static Fact<Addition>, Option<ResourceId>)> {
    let mut additions = sinew_catalog::all::<Addition>().filter(|addition| {
        member.id.name().starts_with(&addition.prefix)
            && member.id == parent.child(&addition.kind, member.id.name())
    });
    additions.find_map(|addition| match &member.author {
        Author::Service(service) => Some((addition, Some(service.clone()))),
        _ if addition.removal != kinds::Removal::Refused => None,
        author => {
            let mut residents =
                store.holders(parent).flat_map(|(subnet, _)| store.holders(&subnet.id));
            let service =
                residents.find(|(resident, _)| resident.id.is_type(&addition.resource_type));
            let service = service.map(|(service, _)| service.id.clone());
            (service.is_some() || *author == Author::Outside).then_some((addition, service))
        }
    })
}

/// Whether a template lists members of the kind that the service would add.
pub(super) fn is_declared(store: &Store, parent: &ResourceId, addition: &Addition) -> bool {
    addition.removal == kinds::Removal::Refused
        && store.members(parent, &addition.kind).any(|member| {
            let name = member.id.name();
            let is_from_template = matches!(member.author, Author::Template(_));
            is_from_template
                && (name.starts_with(&addition.prefix) || may_be_same(name, &addition.prefix))
        })
}
