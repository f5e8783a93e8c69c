//! The kinds of row. A key that has a default may be left out of a file.

mod answers;
mod bodies;
mod changes;
mod lists;
mod offerings;
mod outlasting;
mod policy;
mod relations;
mod subnets;
mod whole_types;

pub use answers::{Respelt, Shown, Silence, Spelling, Unechoed, Unstated};
pub use bodies::{Allowed, Constraint, Defaults, Outcome, Writes};
pub use changes::{Action, Alias, Change, Mutable, Omission, Shift};
pub use lists::{
    Addition, Collection, Form, InlineList, ListAction, ListWriter, Omitted, Removal, Rewrite,
    Target,
};
pub use offerings::{Offer, Role};
pub use outlasting::{Cleared, HeldByChild, Survival, Survivor, Unshown};
pub use policy::PolicyAliases;
pub use relations::{
    Hold, Leftover, Limit, Link, Members, Offence, Party, Race, Reference, Sole, Via, Within,
};
pub use subnets::{Demand, NeededPort, PickedAddress, SubnetNeed};
pub use whole_types::{Choices, ErrorCode, KeptList, Mark, Noun, Provider, Trait};

use sinew_arm::TypeName;

use crate::condition::Subject;
use crate::{Condition, Kind};

/// Something to do for a kind, whichever it is.
pub trait ForKind {
    fn run<K: Kind>(&mut self);
}

/// In the order in which a type's rows are shown.
pub fn for_each(job: &mut impl ForKind) {
    macro_rules! run {
        ($($kind:ty),*) => { $(job.run::<$kind>();)* };
    }
    run!(
        Allowed,
        Constraint,
        Link,
        Reference,
        Demand,
        NeededPort,
        PickedAddress,
        Change,
        Mutable,
        Omission,
        Alias,
        Action,
        Race,
        Sole,
        Limit,
        Leftover,
        InlineList,
        ListWriter,
        Addition,
        Provider,
        Defaults,
        Shown,
        Respelt,
        Unechoed,
        Unstated,
        Choices,
        Survivor,
        Unshown,
        Cleared,
        HeldByChild,
        PolicyAliases,
        Offer,
        Role,
        Trait,
        Noun,
        ErrorCode
    );
}

/// The fields that lead into a type which a row of `own` makes known.
fn typed(
    own: &TypeName,
    targets: &[TypeName],
    fields: impl IntoIterator<Item = (Subject, String)>,
) -> Vec<(TypeName, String)> {
    let types = |subject| match subject {
        Subject::Own | Subject::Sent | Subject::Old => Some(own.clone()),
        Subject::Parent => own.parent(),
        Subject::Root => std::iter::successors(own.parent(), TypeName::parent).last(),
        Subject::Target => targets.first().cloned(),
        Subject::Item => None,
    };
    fields.into_iter().filter_map(|(subject, path)| Some((types(subject)?, path))).collect()
}

/// Ends a sentence with its condition.
fn provided(when: &Condition) -> String {
    if when.is_always() { String::new() } else { format!(", if {when}") }
}

fn spoken(paths: &[sinew_arm::Path]) -> String {
    Vec::from_iter(paths.iter().map(|path| format!("`{}`", path.spoken()))).join(", ")
}

fn own_paths<'a>(
    own: &TypeName,
    paths: impl IntoIterator<Item = &'a sinew_arm::Path>,
) -> Vec<(TypeName, String)> {
    paths.into_iter().map(|path| (own.clone(), path.to_string())).collect()
}
