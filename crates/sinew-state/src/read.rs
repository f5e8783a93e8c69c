//! Reading a state file, or what `az` and the REST API print.

use std::collections::BTreeMap;
use std::sync::Arc;

use sinew_arm::json::{self, JsonMap};
use sinew_arm::{Kind, Object, REDACTED, ResourceId, Unknown, Value};
use sinew_source::{Diagnostic, Pointer, SourceFile, SourceMap};

use crate::{Policies, State, VERSION, flattened};

type Result<T> = std::result::Result<T, Box<Diagnostic>>;

const SOURCES: &str = "give a file from `sinew pull`, or the JSON that `az resource show` or a \
    command like `az network vnet list` prints";

impl State {
    /// Takes sinew's own format, one resource, a list of them, or a page of the REST API.
    pub fn read(file: &Arc<SourceFile>) -> Result<Self> {
        let document = json::read(file).map_err(|error| error.with_help(SOURCES))?;
        let (reader, root) = (Reader(JsonMap::new(file.clone())), Pointer::root());
        let has = |key| document.get(key).is_some();
        let resources = match &document {
            Value::Array(_) => reader.list(&document, &root, Reader::resource)?,
            _ if has("id") => vec![reader.resource(&document, &root)?],
            _ if has("version") => return reader.own_format(&document),
            _ if has("value") => {
                reader.list(document.at("value"), &root.key("value"), Reader::resource)?
            }
            _ => return Err(reader.fault(&root, "this holds no resources", SOURCES)),
        };
        let nested = resources.into_iter().map(|(id, body)| {
            let body = flattened::nest(&id, &body);
            (id, body)
        });
        Ok(Self { resources: nested.collect(), ..Self::default() })
    }
}

struct Reader(JsonMap);

impl Reader {
    fn own_format(&self, document: &Value) -> Result<State> {
        let at = |key| Pointer::root().key(key);
        if document.at("version").as_int() != Some(VERSION) {
            let message = format!("this sinew reads only version {VERSION} of the state file");
            return Err(self.fault(&at("version"), &message, "upgrade sinew, or pull again"));
        }
        if document.get("resources").is_none() {
            return Err(self.fault(&Pointer::root(), "this holds no resources", SOURCES));
        }
        let resources = self.list(document.at("resources"), &at("resources"), Self::resource)?;
        let surveyed = self.list(document.at("surveyed"), &at("surveyed"), Self::id)?;
        let unread = self.list(document.at("unread"), &at("unread"), |reader, item, at| {
            Ok((reader.id(item.at("id"), at)?, reader.text(item.at("reason"), at)?))
        })?;
        let providers =
            self.map(document.at("providers"), &at("providers"), |reader, all, at| {
                reader.map(all, at, Self::text)
            })?;
        Ok(State {
            tenant: document.at("tenant").as_str().map(str::to_owned),
            resources: resources.into_iter().collect(),
            surveyed: surveyed.into_iter().collect(),
            unread: unread.into_iter().collect(),
            providers,
            policies: self.policies(document.at("policies"), &at("policies"))?,
            ..State::default()
        })
    }

    fn policies(&self, value: &Value, at: &Pointer) -> Result<Policies> {
        let documents = self.list(value.at("documents"), &at.key("documents"), Self::resource)?;
        let properties =
            |(id, it): (ResourceId, Object)| Some((id, it.get("properties")?.as_object()?.clone()));
        let inherited =
            self.map(value.at("inherited"), &at.key("inherited"), |reader, ids, at| {
                Ok(reader.list(ids, at, Self::id)?.into_iter().collect())
            })?;
        Ok(Policies {
            documents: documents.into_iter().filter_map(properties).collect(),
            inherited,
        })
    }

    fn resource(&self, value: &Value, at: &Pointer) -> Result<(ResourceId, Object)> {
        let id = self.id(value.at("id"), &at.key("id"))?;
        // Accepting it would make a vnet look as if it had no subnets.
        if value.get("createdTime").is_some() && value.get("properties") == Some(&Value::Null) {
            let message = "`az resource list` prints no properties, and so no children";
            return Err(self.fault(at, message, SOURCES));
        }
        let body = with_unknown_secrets(value, at);
        Ok((id, body.as_object().cloned().unwrap_or_default()))
    }

    fn id(&self, value: &Value, at: &Pointer) -> Result<ResourceId> {
        let id = value.as_str().and_then(|text| ResourceId::parse(text).ok());
        id.ok_or_else(|| self.fault(at, "expected a resource's `id` here", SOURCES))
    }

    fn text(&self, value: &Value, at: &Pointer) -> Result<String> {
        let text = value.as_str().map(str::to_owned);
        text.ok_or_else(|| self.fault(at, "expected a string here", SOURCES))
    }

    fn list<T>(
        &self,
        value: &Value,
        at: &Pointer,
        item: impl Fn(&Self, &Value, &Pointer) -> Result<T>,
    ) -> Result<Vec<T>> {
        match value {
            Value::Null => Ok(Vec::new()),
            Value::Array(items) => {
                let items = items.iter().enumerate();
                items.map(|(index, value)| item(self, value, &at.index(index))).collect()
            }
            _ => Err(self.fault(at, "expected a list here", SOURCES)),
        }
    }

    fn map<T>(
        &self,
        value: &Value,
        at: &Pointer,
        member: impl Fn(&Self, &Value, &Pointer) -> Result<T>,
    ) -> Result<BTreeMap<String, T>> {
        match value {
            Value::Null => Ok(BTreeMap::new()),
            Value::Object(members) => members
                .iter()
                .map(|(key, value)| Ok((key.to_string(), member(self, value, &at.key(key))?)))
                .collect(),
            _ => Err(self.fault(at, "expected an object here", SOURCES)),
        }
    }

    fn fault(&self, at: &Pointer, message: &str, help: &str) -> Box<Diagnostic> {
        let location = self.0.locate(at).location;
        Box::new(Diagnostic::error("invalid-state", location, message).with_help(help))
    }
}

/// Where a secret was withheld, a rehearsal must not go on with the marker as its value.
fn with_unknown_secrets(value: &Value, at: &Pointer) -> Value {
    match value {
        Value::String(text) if text == REDACTED => {
            Value::from(Unknown::new(Kind::Any, "secret", at)).into_secret()
        }
        Value::Array(items) => {
            let items = items.iter().enumerate();
            items.map(|(index, item)| with_unknown_secrets(item, &at.index(index))).collect()
        }
        Value::Object(members) => {
            let members = members.iter();
            let members =
                members.map(|(key, it)| (key.clone(), with_unknown_secrets(it, &at.key(key))));
            Value::Object(members.collect())
        }
        _ => value.clone(),
    }
}
