//! A stack's deny settings, which bind everyone but the stack itself.

use sinew_arm::ResourceId;
use sinew_catalog::errors::DENIED_BY_STACK;
use sinew_catalog::types::DEPLOYMENT_STACK;
use sinew_source::Pointer;
use wildmatch::WildMatch;

use super::{DenyMode, managed};
use crate::locks::Access;
use crate::store::{Claim, Record};
use crate::{Cloud, Problem, ProblemKind, body, describe};

fn claim() -> Claim {
    Claim::Text("denied by stack".to_owned())
}

/// A stack's claims on what it protects, by which it is found without a search.
pub(crate) fn claims(record: &Record) -> impl Iterator<Item = (ResourceId, Claim)> + use<> {
    let denies =
        record.id.is_type(DEPLOYMENT_STACK) && DenyMode::of(&record.body) != DenyMode::None;
    denies.then(|| managed(&record.body)).into_iter().flatten().map(|id| (id, claim()))
}

impl Cloud {
    pub(crate) fn check_deny_settings(&self, id: &ResourceId, access: Access) -> Option<Problem> {
        let (least, verb, deed) = match access {
            Access::Change => (DenyMode::WriteAndDelete, "write", "written"),
            Access::Delete => (DenyMode::Delete, "delete", "deleted"),
        };
        let action = || format!("{}/{verb}", id.resource_type());
        let mut stacks = id.and_parents().flat_map(|held| {
            let is_own = held == *id;
            self.store.claimants(&held, claim()).map(move |stack| (stack, is_own))
        });
        let listed = |stack: &Record, list: &str| -> Vec<String> {
            let found =
                body::select(&stack.body, &format!("properties.denySettings.{list}[*]")).found;
            found.into_iter().filter_map(|(_, it)| Some(it.as_str()?.to_owned())).collect()
        };
        let is_caller = |principal: &String| {
            self.caller.as_ref().is_some_and(|it| it.eq_ignore_ascii_case(principal))
        };
        let (stack, _) = stacks.find(|(stack, is_own)| {
            let is_excluded = |it: &String| WildMatch::new_case_insensitive(it).matches(&action());
            self.agent.as_ref() != Some(&stack.id)
                && DenyMode::of(&stack.body) >= least
                && (*is_own
                    || body::is(&stack.body, "properties.denySettings.applyToChildScopes", "true")
                        == Some(true))
                && !listed(stack, "excludedActions").iter().any(is_excluded)
                && !listed(stack, "excludedPrincipals").iter().any(is_caller)
        })?;
        let (name, mode) = (stack.id.name(), DenyMode::of(&stack.body).name());
        let summary =
            format!("{} cannot be {deed}: deployment stack '{name}' has {mode}", describe(id));
        let mut problem =
            Problem::coded(ProblemKind::Locked, id, Pointer::root(), DENIED_BY_STACK, summary)
                .with_help("make the change through that stack, or relax its deny settings");
        // The caller may be in a group that is excluded, which only an emulation can rule out.
        if self.caller.is_none() && !listed(stack, "excludedPrincipals").is_empty() {
            (problem.refuses, problem.hangs_on_unknown) = (false, true);
        }
        Some(problem)
    }
}
