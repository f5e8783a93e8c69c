//! The files that `--state` names.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use sinew_arm::ResourceId;
use sinew_cloud::{Cloud, Purpose, Registrations};
use sinew_policy::{Assignment, Given, Kind};
use sinew_source::Files;
use sinew_state::State;

use crate::{Disk, LoadedStack, ScopeNames, SettingsError, Stack, absolute};

/// Where two files have the same resource, the later wins.
pub fn read_state(paths: &[PathBuf]) -> Result<State, SettingsError> {
    let mut state = State::default();
    for path in paths {
        let file = Disk.source(&absolute(path));
        let file = file.map_err(|error| SettingsError::Unreadable(path.clone(), error))?;
        state.extend(State::read(&file).map_err(SettingsError::Invalid)?);
    }
    Ok(state)
}

/// What exists before anything is deployed, worked out once for all the stacks that start from it.
#[derive(Default)]
pub struct Start {
    state: State,
    home: ScopeNames,
    regions: Mutex<HashMap<ResourceId, Option<String>>>,
    /// By tenant.
    clouds: Mutex<HashMap<String, Cloud>>,
}

impl Start {
    pub fn new(state: State) -> Self {
        let home = ScopeNames {
            subscription: state.subscription().map(str::to_owned),
            resource_group: state.resource_group().map(str::to_owned),
            tenant: state.tenant.clone(),
            ..ScopeNames::default()
        };
        Self { state, home, ..Self::default() }
    }

    pub(crate) fn cloud(&self, tenant: &str) -> Cloud {
        let mut clouds = self.clouds.lock().unwrap_or_else(PoisonError::into_inner);
        let seeded = clouds.entry(tenant.to_owned()).or_insert_with(|| {
            let mut cloud = Cloud::new(Purpose::Rehearsal, tenant);
            // A state does not say whether the caller may register providers, and most callers may.
            cloud.registrations = Registrations::all(true);
            self.state.seed(&mut cloud);
            cloud
        });
        seeded.clone()
    }

    fn region(&self, group: ResourceId) -> Option<String> {
        let mut regions = self.regions.lock().unwrap_or_else(PoisonError::into_inner);
        regions
            .entry(group)
            .or_insert_with_key(|it| self.state.location(it).map(str::to_owned))
            .clone()
    }
}

impl fmt::Debug for Start {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.state.fmt(f)
    }
}

impl Stack {
    /// Deployments that do not say where they go, go where all of the state is.
    pub fn placed_in_state(mut self) -> Self {
        for deployment in self.before.iter_mut().chain(&mut self.deployments) {
            let mut scope = deployment.scope.or(&self.state.home);
            let group = scope.subscription.as_ref().zip(scope.resource_group.as_ref());
            let region = group
                .and_then(|(id, name)| self.state.region(ResourceId::resource_group(id, name)));
            scope.location = scope.location.or(region);
            deployment.scope = scope;
        }
        self
    }
}

/// Why a rehearsal from this state may miss what the user expects it to see.
pub fn doubts_about(
    Start { state, .. }: &Start,
    stacks: &[LoadedStack],
) -> impl Iterator<Item = String> + use<> {
    let targets = stacks.iter().flat_map(|stack| &stack.deployments).map(|it| it.target());
    let holds_some = |scope: &ResourceId| {
        state.resources.range(scope..).next().is_some_and(|(id, _)| scope.contains(id))
    };
    let empty: BTreeSet<_> = targets
        .filter(|scope| {
            !state.resources.is_empty() && scope.subscription_id().is_some() && !holds_some(scope)
        })
        .collect();
    let empty = empty.into_iter().map(|scope| {
        format!("the state has nothing in {scope}: choose the place with -g and --subscription")
    });
    let unread =
        state.unread.keys().map(|id| format!("the state lacks {id}, which could not be read"));
    Vec::from_iter(unread).into_iter().chain(empty)
}

/// Files from a real subscription hold nowhere in the one that sinew assumes.
pub fn doubt_about_policies(policies: &Given, stacks: &[LoadedStack]) -> Option<String> {
    let deployments = Vec::from_iter(stacks.iter().flat_map(|stack| &stack.deployments));
    let scopes =
        policies.of_kind(Kind::Assignment).filter_map(|it| Assignment::new(it, true).scope);
    let scopes = Vec::from_iter(scopes.filter(|it| it.subscription_id().is_some()));
    let is_reached = |scope: &ResourceId| {
        deployments.iter().any(|it| {
            scope.contains(&it.group())
                || it.target().contains(scope)
                || it.target().subscription_id().is_none()
        })
    };
    let missed =
        scopes.first().filter(|_| !deployments.is_empty() && !scopes.iter().any(is_reached))?;
    Some(format!(
        "policies are assigned at {missed}, where nothing is deployed: choose the place with -g and --subscription"
    ))
}
