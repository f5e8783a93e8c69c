//! Whose subscription and tenant a client works in, as Azure spells them. Names that a template
//! makes with `uniqueString` or `guid` change with that spelling.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use sinew_arm::{Environment, Object, ResourceId, Value};

use crate::client::{Address, RESOURCES_VERSION};
use crate::{Client, Error, Result};

const SUBSCRIPTIONS_VERSION: &str = "2022-12-01";
const MANAGEMENT_GROUPS_VERSION: &str = "2023-04-01";

pub struct Account {
    pub client: Client,
    /// `None` if none was chosen and the caller does not have exactly one.
    pub subscription: Option<String>,
    /// Its id, even if the caller signed in by a domain name.
    pub tenant: String,
    pub environment: Environment,
}

impl Account {
    /// `tenant` is as it was signed in to, and `chosen` is a subscription's id or name.
    pub fn new(
        client: Client,
        environment: Environment,
        tenant: &str,
        chosen: Option<&str>,
    ) -> Result<Self> {
        let id = chosen.filter(|it| is_guid(it)).map(str::to_ascii_lowercase);
        let shown = match &id {
            Some(id) => {
                client.read_if_allowed(&ResourceId::subscription(id), SUBSCRIPTIONS_VERSION)?
            }
            None => only_subscription(&client, chosen)?,
        };
        let subscription = field(&shown, "subscriptionId").or(id);
        let tenant = match field(&shown, "tenantId") {
            Some(id) => id,
            None => tenant_in(&client.token(None)?)
                .or_else(|| is_guid(tenant).then(|| tenant.to_ascii_lowercase()))
                .ok_or_else(|| {
                    Error::Unexpected(format!(
                        "Azure did not say which id the tenant '{tenant}' has: sign in with the id"
                    ))
                })?,
        };
        Ok(Self { client, subscription, tenant, environment })
    }
}

impl Client {
    /// The name of a resource group or a management group in Azure's own letter case, or as it is
    /// given if it cannot be read.
    pub fn spelling(&self, group: &ResourceId) -> Result<String> {
        let version =
            if group.is_management_group() { MANAGEMENT_GROUPS_VERSION } else { RESOURCES_VERSION };
        let name = field(&self.read_if_allowed(group, version)?, "name");
        Ok(name.unwrap_or_else(|| group.name().to_owned()))
    }

    /// Empty if Azure says that it is absent or not for the caller to read.
    fn read_if_allowed(&self, id: &ResourceId, api_version: &str) -> Result<Object> {
        match self.read(id, api_version) {
            Err(error) if matches!(error.status(), Some(400 | 403 | 404)) => Ok(Object::new()),
            shown => shown.map(Option::unwrap_or_default),
        }
    }
}

/// The subscription of this name or, without a name, the caller's. Empty unless exactly one fits.
fn only_subscription(client: &Client, name: Option<&str>) -> Result<Object> {
    let all = Address::new(&ResourceId::tenant(), "/subscriptions", SUBSCRIPTIONS_VERSION);
    let mut visible = client.list(all)?;
    if let Some(name) = name {
        let is_it = |text: String| text.eq_ignore_ascii_case(name);
        visible.retain(|it| {
            ["displayName", "subscriptionId"].iter().any(|key| field(it, key).is_some_and(is_it))
        });
    }
    match (visible.as_slice(), name) {
        ([only], _) => Ok(only.clone()),
        (_, None) => Ok(Object::new()),
        (named, Some(name)) => Err(Error::Unexpected(format!(
            "{} of your subscriptions are named '{name}': give the id of one",
            named.len()
        ))),
    }
}

/// The claim `tid`, if the token is a JSON Web Token.
fn tenant_in(token: &str) -> Option<String> {
    let claims = BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?).ok()?;
    let claims: serde_json::Value = serde_json::from_slice(&claims).ok()?;
    claims["tid"].as_str().map(str::to_owned)
}

fn field(shown: &Object, key: &str) -> Option<String> {
    shown.get(key).and_then(Value::as_str).map(str::to_owned)
}

fn is_guid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && text.chars().all(|c| c == '-' || c.is_ascii_hexdigit())
}
