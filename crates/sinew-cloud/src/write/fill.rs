//! What Azure adds to a body: identity, defaults, kept properties and generated values.

use std::hash::Hash;

use sinew_arm::{Object, ResourceId, Value, object, path};
use sinew_catalog::kinds::{Defaults, Mark, Omission, Silence, Unstated};
use sinew_catalog::network::DEFAULT_SECURITY_RULES;
use sinew_catalog::types;
use siphasher::sip128::{Hasher128, SipHasher13};

use super::Surroundings;
use crate::body;
use crate::store::Record;
use crate::{Cloud, Purpose, read};

pub(super) fn complete(cloud: &Cloud, record: &mut Record, old: Option<&Record>) {
    let id = &record.id;
    let mut body = with_identity(id, &record.body);
    drop_nulls(&mut body);
    let earlier = |path: &str| old.and_then(|old| body::value(&old.body, path));
    for kept in record.facts::<Omission>().filter(|row| row.kept) {
        if let Some(value) = earlier(&kept.property) {
            body::fill(&mut body, &kept.property, || value.clone());
        }
    }
    // It is only observed, so a rehearsal finds no fault on account of it.
    let unstated = (cloud.purpose == Purpose::Emulation).then(|| record.facts::<Unstated>());
    for path in unstated
        .into_iter()
        .flatten()
        .filter(|row| row.effect == Silence::Keeps)
        .flat_map(|row| &row.paths)
    {
        if let Some(value) = earlier(path) {
            body::fill(&mut body, path, || value.clone());
        }
    }
    for defaults in record.facts::<Defaults>() {
        let applies = defaults.when.is_always() || {
            // One default may hang on another.
            let so_far = Record { body: body.clone(), ..record.clone() };
            let stored = Surroundings::of_stored(&cloud.store, &so_far);
            Surroundings { sent: Some(&record.body), old, ..stored }.surely(&defaults.when)
        };
        for (path, value) in defaults.values.0.iter().filter(|_| applies) {
            let kept = earlier(path).filter(|_| !defaults.resets && !path::branches(path));
            body::fill(&mut body, path, || kept.unwrap_or(value).clone());
        }
    }
    if cloud.purpose == Purpose::Rehearsal
        || types::marked(id.resource_type(), &Mark::Stateless).is_none()
    {
        body::set(&mut body, "properties.provisioningState", "Succeeded".into());
    }
    if id.is_network() && id.parent().is_none() {
        generate(&mut body, old, "properties.resourceGuid", guid((id, "resource", cloud.salt)));
    }
    add_principal(cloud, id, old, &mut body);
    if id.is_type(types::PUBLIC_IP) {
        add_public_address(cloud, id, &mut body);
    }
    if id.is_type(types::NSG) && cloud.purpose == Purpose::Emulation {
        body::fill(&mut body, "properties.defaultSecurityRules", || default_rules(id));
    }
    record.body = body;
}

pub(super) fn with_identity(id: &ResourceId, body: &Object) -> Object {
    let mut whole = read::identity(id);
    for (key, value) in body.iter() {
        if !whole.contains(key) && !value.is_null() {
            whole.insert(key.clone(), value.clone());
        }
    }
    match body.rest() {
        Some(rest) => whole.with_rest(rest.clone()),
        None => whole,
    }
}

/// Azure takes a null for an omission, and does not show it again.
fn drop_nulls(body: &mut Object) {
    let Some(Value::Object(properties)) = body.get_mut("properties") else { return };
    let nulls = properties.iter().filter(|(_, value)| value.is_null());
    for key in nulls.map(|(key, _)| key.clone()).collect::<Vec<_>>() {
        properties.remove(&key);
    }
}

/// What Azure generated once stays, since it may be the real value of a seeded resource.
fn generate(body: &mut Object, old: Option<&Record>, path: &str, made_up: Value) {
    let earlier = old.and_then(|old| body::value(&old.body, path));
    body::fill(body, path, || earlier.cloned().unwrap_or(made_up));
}

/// Principals get ids that are made up but distinct, so that two of them are never confused.
fn add_principal(cloud: &Cloud, id: &ResourceId, old: Option<&Record>, body: &mut Object) {
    let kind = body::string(body, "identity.type").unwrap_or_default().to_lowercase();
    let holder = match id.is_type(types::USER_IDENTITY) {
        true => "properties",
        false if kind.contains("systemassigned") => "identity",
        false => return,
    };
    generate(body, old, &format!("{holder}.principalId"), guid((id, "principal", cloud.salt)));
    body::fill(body, &format!("{holder}.tenantId"), || Value::text(cloud.tenant.clone()));
    if holder == "properties" {
        generate(body, old, "properties.clientId", guid((id, "client", cloud.salt)));
    }
}

fn add_public_address(cloud: &Cloud, id: &ResourceId, body: &mut Object) {
    let label = body::string(body, "properties.dnsSettings.domainNameLabel");
    if let (Some(label), Some(region)) = (label, body::region(body)) {
        let name = format!("{label}.{region}.cloudapp.azure.com");
        body::fill(body, "properties.dnsSettings.fqdn", || name.into());
    }
    let is = |path, value| body::is(body, path, value) == Some(true);
    let is_static = is("properties.publicIPAllocationMethod", "Static")
        && is("properties.publicIPAddressVersion", "IPv4");
    if cloud.purpose == Purpose::Emulation && is_static {
        // 198.18.0.0/15 is set aside for testing, so the address leads nowhere.
        let [third, fourth, ..] = hash(id).to_le_bytes();
        body::fill(body, "properties.ipAddress", || format!("198.18.{third}.{fourth}").into());
    }
}

fn default_rules(nsg: &ResourceId) -> Value {
    let rule = |&(name, priority, direction, access): &(&str, i64, &str, &str)| {
        let properties =
            object! { "priority" => priority, "direction" => direction, "access" => access };
        read::identity(&nsg.child("defaultSecurityRules", name))
            .with("properties", properties)
            .into()
    };
    DEFAULT_SECURITY_RULES.iter().map(rule).collect()
}

pub(crate) fn guid(seed: impl Hash) -> Value {
    let hex = format!("{:032x}", hash(seed));
    [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-").into()
}

fn hash(seed: impl Hash) -> u128 {
    let mut hasher = SipHasher13::new();
    seed.hash(&mut hasher);
    hasher.finish128().as_u128()
}
