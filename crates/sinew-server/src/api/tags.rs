//! The routes of `az tag`: the tags of one scope, and the names of tags in a subscription.

use std::collections::BTreeMap;

use hyper::Method;
use sinew_arm::{Object, ResourceId, Value, object};
use sinew_catalog::errors::INVALID_CONTENT;
use sinew_cloud::{Request, body};

use super::{Api, accepted, shown};
use crate::call::Call;
use crate::reply::{Answer, Refusal, Reply, codes, objects};

/// Their ids name no provider, so they are kept under these types.
pub(super) const TAG_NAME: &str = "Microsoft.Resources/tagNames";
pub(super) const TAG_VALUE: &str = "Microsoft.Resources/tagNames/tagValues";

/// A name as it is first spelt, and how many resources have each of its values.
type Usage = (String, BTreeMap<String, i64>);

impl Api {
    /// `id` is that of the extension `Microsoft.Resources/tags`.
    pub(super) fn scope_tags(&mut self, call: &Call, id: &ResourceId) -> Answer {
        let scope = id.container().unwrap_or_else(ResourceId::tenant);
        if scope.group().is_some() {
            self.require(&scope)?;
        }
        let wanted = match *call.method() {
            Method::PUT => Some(stated(&call.json()?)),
            Method::PATCH => Some(edited(self.cloud.tags(&scope), &call.json()?)?),
            Method::DELETE => Some(Object::new()),
            _ => None,
        };
        if let Some(tags) = wanted {
            let api_version = call.api_version()?;
            let request = Request::direct(id, &api_version);
            let sent = object! { "properties" => object! { "tags" => tags } };
            accepted(self.change(|api| api.cloud.put(request, &sent)))?;
        }
        Ok(match *call.method() {
            Method::DELETE => Reply::empty(200),
            _ => Reply::ok(object! {
                "id" => id.to_value(),
                "name" => id.name(),
                "type" => id.resource_type().as_str(),
                "properties" => object! { "tags" => shown::object(&self.cloud.tags(&scope)) },
            }),
        })
    }

    /// Those that are in use, and those that were only declared.
    pub(super) fn tag_names(&self, subscription: &ResourceId) -> Reply {
        Reply::list(self.usage(subscription).values().map(|it| name_entry(subscription, it)))
    }

    /// `id` is that of a name or of one of its values.
    pub(super) fn declare_tag(&mut self, id: &ResourceId) -> Answer {
        if let Some(name) = id.parent() {
            self.declare_tag(&name)?;
        }
        let status = if self.is_stored(id) { 200 } else { 201 };
        if status == 201 {
            self.cloud.keep(id, Object::new());
        }
        let (subscription, usage) = self.usage_of(id);
        Ok(Reply::json(
            status,
            match id.parent() {
                Some(_) => value_entry(&subscription, &usage, id.name()),
                None => name_entry(&subscription, &usage),
            },
        ))
    }

    pub(super) fn withdraw_tag(&mut self, id: &ResourceId) -> Answer {
        let (_, (_, values)) = self.usage_of(id);
        let is_meant = |value: &str| id.parent().is_none() || value == id.name();
        if values.iter().any(|(value, count)| *count > 0 && is_meant(value)) {
            let message = format!("The tag '{}' is in use, and cannot be deleted.", id.full_name());
            return Err(Refusal::new(codes::BAD_REQUEST, message));
        }
        if !self.is_stored(id) {
            return Ok(Reply::empty(204));
        }
        accepted(self.cloud.delete(Request::direct(id, "")))?;
        Ok(Reply::empty(200))
    }

    fn usage_of(&self, id: &ResourceId) -> (ResourceId, Usage) {
        let name = id.top_level();
        let subscription = name.container().unwrap_or_else(ResourceId::tenant);
        let usage = self.usage(&subscription).remove(&name.name().to_lowercase());
        (subscription, usage.unwrap_or_default())
    }

    /// By the name in lower case.
    fn usage(&self, subscription: &ResourceId) -> BTreeMap<String, Usage> {
        let mut all = BTreeMap::new();
        let mut note = |name: &str, value: Option<&str>, uses: i64| {
            let unused = || (name.to_owned(), BTreeMap::new());
            let (_, values) = all.entry(name.to_lowercase()).or_insert_with(unused);
            value.into_iter().for_each(|it| *values.entry(it.to_owned()).or_default() += uses);
        };
        for id in [subscription].into_iter().chain(self.cloud.ids_within(subscription)) {
            if id.is_type(TAG_NAME) || id.is_type(TAG_VALUE) {
                note(id.top_level().name(), id.parent().map(|_| id.name()), 0);
            }
            self.cloud.tags(id).iter().for_each(|(name, value)| note(name, value.as_str(), 1));
        }
        all
    }
}

fn stated(sent: &Object) -> Object {
    body::value(sent, "properties.tags").and_then(Value::as_object).cloned().unwrap_or_default()
}

fn edited(mut tags: Object, patch: &Object) -> Result<Object, Refusal> {
    let given = stated(patch);
    match body::string(patch, "operation").unwrap_or_default().to_lowercase().as_str() {
        "replace" => return Ok(given),
        "merge" => given.iter().for_each(|(name, value)| tags.insert(name.clone(), value.clone())),
        // A name without a value takes the tag away, whatever its value.
        "delete" => {
            for (name, value) in given.iter() {
                if value.as_str().is_none_or(str::is_empty) || tags.get(name) == Some(value) {
                    tags.remove(name);
                }
            }
        }
        _ => {
            return Err(Refusal::new(
                INVALID_CONTENT,
                "operation must be Merge, Replace or Delete.",
            ));
        }
    }
    Ok(tags)
}

fn name_entry(subscription: &ResourceId, usage @ (name, values): &Usage) -> Object {
    object! {
        "id" => format!("{subscription}/tagNames/{name}"),
        "tagName" => name.as_str(),
        "count" => count(values.values().sum()),
        "values" => objects(values.keys().map(|value| value_entry(subscription, usage, value))),
    }
}

fn value_entry(subscription: &ResourceId, (name, values): &Usage, value: &str) -> Object {
    object! {
        "id" => format!("{subscription}/tagNames/{name}/tagValues/{value}"),
        "tagValue" => value,
        "count" => count(values.get(value).copied().unwrap_or_default()),
    }
}

fn count(uses: i64) -> Object {
    object! { "type" => "Total", "value" => uses }
}
