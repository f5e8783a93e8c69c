//! The marks, such as `${name}`, by which a shown value is made from the resource.

use sinew_arm::path::{self, Found};
use sinew_arm::{Object, ResourceId, Value};
use sinew_catalog::regions;
use sinew_source::Pointer;

use super::{Reading, Trust};
use crate::body;
use crate::write::guid;

/// Where a value is to go.
pub(super) struct Place<'a> {
    pub reading: &'a Reading<'a>,
    pub item: Option<&'a Value>,
    /// The item, and the path in it.
    pub at: (&'a Pointer, &'a str),
}

impl Place<'_> {
    /// Nothing, if a mark stands for something that the resource lacks.
    pub(super) fn filled(&self, pattern: &Value) -> Option<Value> {
        match pattern {
            Value::String(text) if text.contains("${") => self.text(text),
            Value::Array(items) => items.iter().map(|it| self.filled(it)).collect(),
            Value::Object(members) => {
                let filled = members.iter().map(|(key, it)| Some((key.clone(), self.filled(it)?)));
                filled.collect::<Option<Object>>().map(Value::from)
            }
            _ => Some(pattern.clone()),
        }
    }

    fn text(&self, pattern: &str) -> Option<Value> {
        let (mut text, mut rest) = (String::new(), pattern);
        while let Some((before, after)) = rest.split_once("${") {
            let (mark, after) = after.split_once('}')?;
            let value = match mark.strip_suffix("|lower") {
                Some(mark) => Value::text(self.mark(mark)?.as_text()?.to_lowercase()),
                None => self.mark(mark)?,
            };
            // A mark that stands alone keeps its value's type.
            if text.is_empty() && before.is_empty() && after.is_empty() {
                return Some(value);
            }
            text.extend([before, value.as_text()?]);
            rest = after;
        }
        Some(Value::text(text + rest))
    }

    fn mark(&self, mark: &str) -> Option<Value> {
        let Reading { id, body, others, tenant, trust } = *self.reading;
        let of = |other: ResourceId, field: &str| match field {
            "id" => Some(other.to_value()),
            "name" => Some(Value::text(other.name())),
            _ => body::value(&others(&other)?, field).cloned(),
        };
        let region = || {
            let mut around = std::iter::successors(id.container(), ResourceId::container);
            body::region(body).or_else(|| around.find_map(|it| body::region(&others(&it)?)))
        };
        match mark.split_once(':') {
            Some(("parent", field)) => of(id.container()?, field),
            Some(("root", field)) => of(id.top_level(), field),
            Some((_, field)) => {
                let mut first = None;
                path::walk_value(self.item?, field, &mut |_, found| first = Some(found));
                if let Found::Value(value) = first? { Some(value.clone()) } else { None }
            }
            None => match mark {
                "group" => id.resource_group_name().map(Value::text),
                "subscription" => id.subscription_id().map(Value::text),
                "tenant" => Some(Value::text(tenant)),
                "region" => region().map(Value::from),
                "Region" => regions::spelt_out(&region()?).map(Value::from),
                "guid" => {
                    (trust == Trust::Likely).then(|| guid((id, self.at.0.as_str(), self.at.1)))
                }
                "id" | "name" => of(id.clone(), mark),
                _ => body::value(body, mark).cloned(),
            },
        }
    }
}
