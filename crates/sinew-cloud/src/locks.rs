//! Management locks.

use std::sync::Arc;

use sinew_arm::ResourceId;
use sinew_catalog::errors::SCOPE_LOCKED;
use sinew_catalog::types::LOCK;
use sinew_source::Pointer;

use crate::store::{Claim, Record};
use crate::{Cloud, Problem, ProblemKind, body, describe};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    /// A write, or an action such as listing keys.
    Change,
    Delete,
}

/// A lock's claim on its scope, by which it is found without a search.
pub(crate) fn claim(record: &Record) -> Option<(ResourceId, Claim)> {
    let level =
        body::string(&record.body, "properties.level").filter(|_| record.id.is_type(LOCK))?;
    Some((record.id.container()?, level_claim(level)))
}

fn level_claim(level: &str) -> Claim {
    Claim::Text(format!("lock {}", level.to_lowercase()))
}

impl Cloud {
    /// Locks do not bind each other, or they could never be lifted.
    pub(crate) fn check_locks(&self, id: &ResourceId, access: Access) -> Option<Problem> {
        if id.is_type(LOCK) {
            return None;
        }
        let scopes = std::iter::successors(Some(id.clone()), ResourceId::container);
        let mut lock = scopes.into_iter().find_map(|scope| self.lock_on(&scope, access));
        if access == Access::Delete {
            lock = lock.or_else(|| {
                self.store.within(id).find_map(|inner| self.lock_on(&inner.id, access))
            });
        }
        let lock = lock?;
        let level = body::string(&lock.body, "properties.level").unwrap_or_default();
        let verb = if access == Access::Delete { "deleted" } else { "written" };
        let summary =
            format!("{} cannot be {verb} under the {level} {}", describe(id), describe(&lock.id));
        let problem =
            Problem::coded(ProblemKind::Locked, id, Pointer::root(), SCOPE_LOCKED, summary);
        let help = match access {
            Access::Change => "use a CanNotDelete lock, or lift this one before each deployment",
            Access::Delete => "lift the lock first, or keep the resource",
        };
        Some(problem.with_other(Some(lock.party())).with_help(help))
    }

    pub(crate) fn lock_on(&self, scope: &ResourceId, access: Access) -> Option<&Arc<Record>> {
        if !self.store.has_claims_in(scope) {
            return None;
        }
        let find = |level| self.store.rival(scope, scope, &level_claim(level));
        find("ReadOnly").or_else(|| find("CanNotDelete").filter(|_| access == Access::Delete))
    }
}
