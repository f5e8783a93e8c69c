//! The policies that were in force where a state was read.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use sinew_arm::expr::Meaning;
use sinew_arm::{Object, ResourceId, Value};
use sinew_policy::{Document, Effect, Given};

use crate::secrets::{is_secret_name, is_secret_text};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Policies {
    /// The `properties` of assignments and exemptions, and of the definitions that they use.
    pub documents: BTreeMap<ResourceId, Object>,
    /// By subscription, in lower case: the management groups whose assignments it inherits.
    pub inherited: BTreeMap<String, BTreeSet<ResourceId>>,
}

impl Policies {
    /// Keeps what Azure showed of a document, without what describes it or may be secret.
    pub fn insert(&mut self, document: &Document) {
        let Some(id) = document.id.clone() else { return };
        let mut properties = document.properties.clone();
        for prose in ["description", "metadata", "policyDefinitionGroups"] {
            properties.remove(prose);
        }
        if let Some(version) = document.version() {
            properties.insert("version", version);
        }
        if let Some(parameters) = properties.get_mut("parameters") {
            *parameters =
                parameters.map_inside(|name, it| withheld_parameter(name.unwrap_or_default(), it));
        }
        let mut properties = Value::from(properties);
        for holder in ["/policyRule/then/details", "/policyDefinitions"] {
            if let Some(it) = properties.pointed_at_mut(&sinew_source::Pointer::parse(holder)) {
                *it = withheld(it, false);
            }
        }
        self.documents.insert(id, properties.as_object().cloned().unwrap_or_default());
    }

    pub fn extend(&mut self, later: Self) {
        self.documents.extend(later.documents);
        for (subscription, groups) in later.inherited {
            self.inherited.entry(subscription).or_default().extend(groups);
        }
    }

    pub fn documents(&self) -> impl Iterator<Item = Document> {
        self.documents.iter().filter_map(|(id, properties)| {
            Document::of_resource(id, &Object::new().with("properties", properties.clone()))
        })
    }

    /// These, together with `more` that are applied and a `library` that is only looked up.
    pub fn with(
        &self,
        more: Vec<Arc<Document>>,
        library: Vec<Arc<Document>>,
        now: Option<i64>,
    ) -> Given {
        let (assignable, applied): (Vec<_>, Vec<_>) =
            self.documents().map(Arc::new).partition(|it| it.kind.is_assignable());
        Given::new(
            [applied, more].concat(),
            &[assignable, library].concat(),
            self.inherited.clone(),
            now,
        )
    }
}

/// A policy has no secure parameters, but people give keys to plain ones.
fn withheld_parameter(name: &str, parameter: &Value) -> Value {
    let is_a_choice = parameter.get("allowedValues").is_some();
    let mut kept = parameter.map_inside(|key, inner| {
        let is_value = key.is_some_and(|it| it.to_lowercase().ends_with("value"));
        withheld(inner, is_value && !is_a_choice && is_secret_name(name, true))
    });
    kept.as_object_mut().and_then(|it| it.remove("metadata"));
    kept
}

fn withheld(value: &Value, has_secret_name: bool) -> Value {
    match value.as_str().map(Meaning::of) {
        Some(Meaning::Literal(text)) => {
            let may_be_secret =
                has_secret_name && !text.is_empty() && Effect::named(text).is_none();
            value.clone().secret_if(may_be_secret || is_secret_text(text))
        }
        _ => value.map_inside(|_, inner| withheld(inner, has_secret_name)),
    }
}
