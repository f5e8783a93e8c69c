//! Registering the resource providers that a deployment needs.

use std::time::Duration;

use anyhow::Result;
use sinew_azure::Client;
use sinew_check::ProviderNeed;

use crate::{Event, Operator};

/// Returns why it cannot go on, if the caller may not register a provider that is surely needed.
pub(crate) fn register(
    client: &Client,
    needs: &[ProviderNeed],
    patience: Duration,
    operator: &impl Operator,
) -> Result<Option<String>> {
    let mut needs = Vec::from_iter(needs);
    needs.sort_by_key(|need| !need.surely_fails());
    let mut started = Vec::new();
    for (at, need) in needs.iter().enumerate() {
        let (subscription, namespace) =
            (need.subscription.as_deref().unwrap_or_default(), need.namespace.as_str());
        match client.register(subscription, namespace) {
            Ok(()) => {
                operator.hear(Event::Registering { namespace });
                started.push((subscription, namespace));
            }
            Err(error) if error.status() != Some(403) => return Err(error.into()),
            Err(_) if need.surely_fails() => {
                let names = Vec::from_iter(needs[at..].iter().map(|need| need.namespace.as_str()))
                    .join(", ");
                return Ok(Some(format!(
                    "you may not register providers in subscription {subscription}. Have an owner or \
                     a contributor of it run `az provider register --wait --namespace` for {names}"
                )));
            }
            Err(_) => operator.hear(Event::Warning(&format!(
                "you may not register {namespace}, which {} may need",
                need.user()
            ))),
        }
    }
    let pending = operator
        .wait("Waiting for the providers", || client.await_registrations(started, patience))?;
    for (_, namespace) in pending {
        operator.hear(Event::Warning(&format!(
            "{namespace} is still registering; deploying anyway, which fails only in a region \
             that is not ready"
        )));
    }
    Ok(None)
}
