//! One example, set up on a model that holds nothing else.

use serde_json::{Value, json};
use sinew_arm::path::{self, Step};
use sinew_arm::{Object, ResourceId, TypeName};
use sinew_catalog::kinds::{Constraint, Link};
use sinew_catalog::{Naming, collections, types};
use sinew_cloud::{Cloud, Effects, Purpose, Request, Writer};
use sinew_facts::EVERY_TYPE;
use sinew_facts::source::Row;

const AROUND: [&str; 6] = ["old", "parent", "root", "target", "related", "others"];
const SUBSCRIPTION: &str = "00000000-0000-0000-0000-000000000000";
const ANY_TYPE: &str = "Example.Things/things";

pub(super) struct Scene<'a> {
    row: &'a Row,
    cloud: Cloud,
    version: String,
    pub id: ResourceId,
    pub target: ResourceId,
    pub body: Value,
    parent: Value,
}

impl<'a> Scene<'a> {
    pub(super) fn new(row: &'a Row, own: &TypeName, mut all: Value) -> Result<Self, String> {
        let text = |key: &str| row.keys.get(key).and_then(Value::as_str);
        let first = |key: &str| text(key).or_else(|| row.keys.get(key)?[0].as_str());
        let usual = text("since").or(text("until").map(|_| "2000-01-01")).unwrap_or("2099-01-01");
        let version = all["apiVersion"].as_str().unwrap_or(usual).to_owned();
        let id = own_id(own, &all)?;
        let target = all["target"]["type"].as_str().or(first("target")).unwrap_or(ANY_TYPE);
        let target = sample(&group(), target, all["target"]["name"].as_str().unwrap_or("target"))?;
        if let Some(via) = text("via") {
            let (holder, via) = match via.split_once(':') {
                Some(("item", rest)) => {
                    (&mut all, format!("{}.{rest}", text("each").unwrap_or_default()))
                }
                Some((subject, rest)) if AROUND.contains(&subject) => {
                    (&mut all[subject], rest.into())
                }
                _ => (&mut all, via.into()),
            };
            place(holder, &via, &json!(mention(row, &target)));
        }
        let cloud = Cloud::new(Purpose::Rehearsal, SUBSCRIPTION);
        let (body, parent) = (own_part(&all), all["parent"].clone());
        let mut scene =
            Self { row, cloud, version, id: id.clone(), target: target.clone(), body, parent };
        let around =
            [("root", Some(id.top_level())), ("parent", id.container()), ("target", Some(target))];
        for (key, other) in around {
            if let (Some(other), Some(body)) = (other, all.get(key)) {
                scene.plant(&other, body);
            }
        }
        let has_no_room_for_old = row.kind != "constraint" && text("on") == Some("update");
        if let Some(old) = all.get("old").or(has_no_room_for_old.then_some(&all)) {
            scene.plant(&id, &own_part(old));
        }
        if let Some(related) = all.get("related") {
            scene.plant_related(related.clone())?;
        }
        for other in all["others"].as_array().into_iter().flatten() {
            let id = sinew_cloud::body::id(&scene.with_ids(other), "id");
            scene.plant(&id.ok_or("each of the `others` needs an `id`")?, other);
        }
        Ok(scene)
    }

    /// Whether writing the body is reported on the evidence of the row.
    pub(super) fn breaks(&mut self) -> Result<bool, String> {
        let (mut id, mut body) = (self.id.clone(), self.body.clone());
        if self.row.keys.get("on").is_some_and(|on| on == "inline") {
            let list =
                collections::of_child(id.resource_type()).ok_or("no list holds this type")?;
            body["name"] = id.name().into();
            let member = std::mem::replace(&mut body, self.parent.clone());
            place(&mut body, &list.path, &json!([member]));
            id = id.parent().ok_or("it has no parent")?;
        }
        if self.row.keys.get("on").is_some_and(|on| on == "delete") {
            self.plant(&id, &body);
            let effects = self.cloud.delete(Request::direct(&id, "")).effects;
            return Ok(self.is_in(&effects));
        }
        let call = self.row.keys.get("call");
        let Some(function) = call.and_then(|it| it.as_str().or(it[0].as_str())) else {
            return Ok(self.reports(&id, &body));
        };
        self.plant(&id, &body);
        Ok(self.is_in(&self.cloud.action(request(&id, &self.version), function).effects))
    }

    fn is_in(&self, effects: &Effects) -> bool {
        effects.problems.iter().any(|problem| problem.evidence.fact == Some(self.row.id()))
    }

    pub(super) fn reports(&mut self, id: &ResourceId, body: &Value) -> bool {
        let effects = self.put(id, body);
        self.is_in(&effects)
    }

    pub(super) fn put(&mut self, id: &ResourceId, body: &Value) -> Effects {
        let body = self.with_ids(body);
        self.cloud.put(request(id, &self.version), &body).effects
    }

    pub(super) fn plant(&mut self, id: &ResourceId, body: &Value) {
        let version = body["apiVersion"].as_str().unwrap_or(&self.version);
        self.cloud.plant(request(id, version), &self.with_ids(body));
    }

    /// It is a child, or else links to the resource by the first link that can.
    fn plant_related(&mut self, mut body: Value) -> Result<(), String> {
        let own = self.id.resource_type();
        let facts = sinew_catalog::of(own).rows::<Constraint>();
        let conditions = facts.iter().filter(|it| it.id == self.row.id());
        let mut conditions = conditions.flat_map(|it| it.conditions());
        let asked = conditions.find_map(|it| Some(it.related().first()?.as_str()));
        let related = body["type"].as_str().or(asked).ok_or("give the `related` body a `type`")?;
        let (related, name) = (TypeName::from(related), body["name"].as_str().unwrap_or("related"));
        let id = match related.parent().is_some_and(|parent| parent == *own) {
            true => self.id.child(related.kind(), name),
            false => sample(&group(), &related, name)?,
        };
        let mut links = sinew_catalog::of(&related).rows::<Link>().iter();
        if let Some(link) = links.find(|link| link.target.contains(own)) {
            place(&mut body, &link.path, &json!("$self"));
        }
        self.plant(&id, &body);
        Ok(())
    }

    fn with_ids(&self, body: &Value) -> Object {
        let parent = self.id.container().unwrap_or_else(group);
        let ids = [
            ("$self", &self.id),
            ("$target", &self.target),
            ("$parent", &parent),
            ("$group", &group()),
        ];
        let text =
            ids.iter().fold(body.to_string(), |text, (word, id)| text.replace(word, id.as_str()));
        let parsed = sinew_arm::json::parse(&text).unwrap_or_default();
        let mut body = parsed.as_object().cloned().unwrap_or_default();
        body.remove("apiVersion");
        body
    }
}

fn request<'a>(id: &'a ResourceId, api_version: &'a str) -> Request<'a> {
    Request { id, api_version, writer: Some(Writer { deployment: 0, operation: 0 }) }
}

/// How a body names the target.
pub(super) fn mention(row: &Row, target: &ResourceId) -> String {
    let naming = row.keys.get("by_name").and_then(|it| serde_json::from_value(it.clone()).ok());
    naming.map_or(target.as_str().to_owned(), |it: Naming| it.around(target.name()))
}

pub(super) fn group() -> ResourceId {
    ResourceId::resource_group(SUBSCRIPTION, "rg")
}

/// A resource of a type, under parents that are made up.
pub(super) fn sample(scope: &ResourceId, of: &str, name: &str) -> Result<ResourceId, String> {
    if of.eq_ignore_ascii_case("Microsoft.Resources/subscriptions") {
        return Ok(ResourceId::subscription(SUBSCRIPTION));
    }
    if of.eq_ignore_ascii_case("Microsoft.Management/managementGroups") {
        return Ok(ResourceId::management_group(name));
    }
    let parents = "parent/".repeat(of.matches('/').count().saturating_sub(1));
    scope.resource(of, &format!("{parents}{name}")).map_err(|error| error.to_string())
}

fn own_id(own: &TypeName, all: &Value) -> Result<ResourceId, String> {
    let name = |body: &Value, usual: &str| body["name"].as_str().unwrap_or(usual).to_owned();
    let own = if *own == EVERY_TYPE {
        TypeName::from(all["type"].as_str().unwrap_or(ANY_TYPE))
    } else {
        own.clone()
    };
    let (own_name, parent_name) = (name(all, "example"), name(&all["parent"], "parent"));
    match (own.parent(), all["parent"]["type"].as_str()) {
        (Some(parent), _) => {
            Ok(sample(&group(), &parent, &parent_name)?.child(own.kind(), &own_name))
        }
        (None, Some(scope)) if scope != types::RESOURCE_GROUP => {
            sample(&sample(&group(), scope, &parent_name)?, &own, &own_name)
        }
        (None, _) => sample(&group(), &own, &own_name),
    }
}

/// The write itself, without the bodies around it.
pub(super) fn own_part(all: &Value) -> Value {
    let keys = all.as_object().into_iter().flatten();
    keys.filter(|(key, _)| !AROUND.contains(&key.as_str()))
        .map(|(key, it)| (key.clone(), it.clone()))
        .collect()
}

pub(super) fn merge(into: &mut Value, more: &Value) {
    match (&mut *into, more) {
        (_, Value::Null) => {}
        (Value::Object(_), Value::Object(keys)) => {
            keys.iter().for_each(|(key, it)| merge(&mut into[key], it))
        }
        _ => *into = more.clone(),
    }
}

/// Sets a path in every item and member on its way, and makes one where there is none.
pub(super) fn place(into: &mut Value, at: &str, value: &Value) {
    let mut steps = path::steps(at);
    match (steps.next(), &mut *into) {
        (None, _) => *into = value.clone(),
        (Some(Step::Key(key)), Value::Object(_) | Value::Null) => {
            place(&mut into[key], steps.rest(), value)
        }
        (Some(Step::EachItem), Value::Array(items)) if !items.is_empty() => {
            items.iter_mut().for_each(|item| place(item, steps.rest(), value));
        }
        (Some(Step::EachItem), _) => {
            *into = json!([{ "name": "item" }]);
            place(into, at, value);
        }
        (Some(Step::AnyKey), Value::Object(members)) if !members.is_empty() => {
            members.values_mut().for_each(|member| place(member, steps.rest(), value));
        }
        (Some(_), _) => {
            *into = json!({ "key": null });
            place(&mut into["key"], steps.rest(), value);
        }
    }
}
