//! What the user must know if sinew stops in the middle of a deployment.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use sinew_arm::ResourceId;
use sinew_catalog::types::DEPLOYMENT_STACK;

/// A sentence that says what has been done to Azure so far. Its clones stay up to date, so that a
/// signal handler can hold one.
#[derive(Clone)]
pub struct Situation(Arc<Mutex<String>>);

impl Default for Situation {
    fn default() -> Self {
        Self(Arc::new(Mutex::new("nothing has been deployed".into())))
    }
}

impl Situation {
    pub(crate) fn set(&self, sentence: String) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = sentence;
    }
}

impl fmt::Display for Situation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).fmt(f)
    }
}

/// How to follow and to stop a deployment with `az`.
pub(crate) fn commands_for(deployment: &ResourceId) -> String {
    let scope = deployment.container().unwrap_or_else(ResourceId::tenant);
    let quoted = |text: &str| match text.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c)) {
        true => text.to_owned(),
        false => format!("'{}'", text.replace('\'', r"'\''")),
    };
    let (kind, place) = match (scope.subscription_id(), scope.resource_group_name()) {
        (Some(id), Some(group)) => ("group", format!(" -g {} --subscription {id}", quoted(group))),
        (Some(id), None) => ("sub", format!(" --subscription {id}")),
        _ if scope == ResourceId::tenant() => ("tenant", String::new()),
        _ => ("mg", format!(" -m {}", quoted(scope.name()))),
    };
    if deployment.is_type(DEPLOYMENT_STACK) {
        return format!(
            "follow it with `az stack {kind} show -n {}{place}`",
            quoted(deployment.name())
        );
    }
    let command =
        |verb| format!("`az deployment {kind} {verb} -n {}{place}`", quoted(deployment.name()));
    format!("follow it with {}, or stop it with {}", command("show"), command("cancel"))
}
