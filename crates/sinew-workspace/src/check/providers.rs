//! The resource providers that stacks need, by subscription and namespace.

use std::collections::{BTreeMap, HashSet};

use rayon::prelude::*;
use sinew_catalog::providers::is_registered_by_default;
use sinew_check::{ProviderNeed, ProviderSurvey, Unchecked};
use sinew_cloud::Registrations;
use sinew_terraform::Coverage;

use super::{LoadedStack, Reported};
use crate::isolation::isolated;

#[derive(Default)]
pub struct Providers {
    /// By subscription, and then by name.
    pub namespaces: Vec<Namespace>,
    pub unchecked: Vec<Unchecked>,
    /// What kept a deployment from being read.
    pub faults: Vec<Reported>,
}

pub struct Namespace {
    pub name: String,
    pub subscription: Option<String>,
    /// The worst among its needs.
    pub standing: Standing,
    /// One for each place, the certain ones first.
    pub needs: Vec<ProviderNeed>,
}

/// From the best to the worst.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// Azure registers it in every subscription, or it is used above all subscriptions.
    Default,
    Registered,
    /// The Terraform provider or resource of this address registers it in time.
    ByTerraform(String),
    Unknown,
    /// The Terraform resource of this address registers it, but the need does not wait for that.
    Unordered(String),
    Missing,
}

impl Providers {
    pub fn of(stacks: &[LoadedStack]) -> Self {
        let surveys: Vec<_> = stacks
            .par_iter()
            .map(|stack| {
                isolated(|| stack.survey()).unwrap_or_else(|bug| stack.stopped_by(&bug).survey())
            })
            .collect();
        let (mut all, mut namespaces) = (Self::default(), BTreeMap::new());
        for (survey, standings) in surveys {
            all.unchecked.extend(survey.unchecked);
            let faults = survey.faults.into_iter();
            all.faults.extend(faults.map(Reported::from));
            for (need, standing) in survey.needs.into_iter().zip(standings) {
                let subscription = need.subscription.as_deref().map(str::to_owned);
                let key =
                    (subscription.as_deref().map(str::to_lowercase), need.namespace.to_lowercase());
                let namespace = namespaces.entry(key).or_insert_with(|| {
                    let name = need.namespace.clone();
                    Namespace { name, subscription, standing: Standing::Default, needs: Vec::new() }
                });
                namespace.standing = standing.max(namespace.standing.clone());
                namespace.needs.push(need);
            }
        }
        all.namespaces = namespaces.into_values().collect();
        for Namespace { needs, .. } in &mut all.namespaces {
            needs.sort_by_key(|need| !need.is_certain);
            let mut seen = HashSet::new();
            needs
                .retain(|need| seen.insert((need.at.location.clone(), need.resource_type.clone())));
        }
        let mut seen = HashSet::new();
        all.unchecked.retain(|it| seen.insert((it.location.clone(), it.reason.clone())));
        all
    }
}

impl Namespace {
    pub fn is_certain(&self) -> bool {
        self.needs.iter().any(|need| need.is_certain)
    }
}

impl LoadedStack {
    /// Whether anything is known of which providers are registered.
    pub fn knows_registrations(&self) -> bool {
        self.rehearsal().cloud.registrations.are_known()
    }

    /// With the standing of each need.
    fn survey(&self) -> (ProviderSurvey, Vec<Standing>) {
        let (unchecked, faults) = (self.unchecked.clone(), self.faults.clone());
        let mut survey = ProviderSurvey { needs: Vec::new(), unchecked, faults };
        let mut coverage = Vec::new();
        for configuration in &self.configurations {
            let (theirs, covered) = configuration.providers();
            survey.extend(theirs);
            coverage.extend(covered);
        }
        for entry in self.entries.iter().filter(|entry| entry.configuration.is_none()) {
            for deployment in &self.deployments[entry.made.clone()] {
                survey.extend(ProviderSurvey::of(deployment));
            }
        }
        coverage.resize(survey.needs.len(), Coverage::NotRegistered);
        let registrations = self.rehearsal().cloud.registrations;
        let needs = survey.needs.iter().zip(coverage);
        let standings =
            needs.map(|(need, coverage)| standing(need, coverage, &registrations)).collect();
        (survey, standings)
    }
}

fn standing(need: &ProviderNeed, coverage: Coverage, registrations: &Registrations) -> Standing {
    let Some(subscription) =
        need.subscription.as_ref().filter(|_| !is_registered_by_default(&need.namespace))
    else {
        return Standing::Default;
    };
    match (registrations.status(subscription, &need.namespace), coverage) {
        (_, Coverage::Registered(by)) => Standing::ByTerraform(by),
        (Some(true), _) => Standing::Registered,
        (_, Coverage::Unordered(by)) => Standing::Unordered(by),
        (None, _) | (_, Coverage::Unknown) => Standing::Unknown,
        (Some(false), Coverage::NotRegistered) => Standing::Missing,
    }
}
