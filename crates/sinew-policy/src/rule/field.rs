//! Fields and aliases, and what they select in a resource.
//!
//! An alias is its type, a slash and the path of a property without its steps named
//! `properties`. The facts list the aliases that depart from this.

use ecow::EcoString;
use sinew_arm::path::{self, Step, Steps};
use sinew_arm::{Kind, Object, ResourceId, Unknown, Value};
use sinew_catalog::kinds::PolicyAliases;
use sinew_catalog::types::RESOURCE_GROUP;
use sinew_source::Pointer;

use crate::Resource;

/// What an alias can name beside a resource's `properties`.
const BESIDE_PROPERTIES: [&str; 4] = ["sku", "zones", "managedBy", "plan"];

/// Reading or setting a field recurses once for each step of its path.
pub(super) const MAX_STEPS: usize = 64;

#[derive(Clone)]
pub(super) enum Field {
    Type,
    Id,
    Name,
    FullName,
    Location,
    /// A path from the body's root, as `kind` or a tag has.
    Common(EcoString),
    Alias(EcoString),
}

/// A value in a body. What is absent is null.
#[derive(Clone)]
pub(super) struct Selected {
    pub value: Value,
    /// Only if it was asked for.
    pub at: Option<Pointer>,
}

#[derive(Default)]
pub(super) struct Selection {
    pub members: Vec<Selected>,
    /// Whether an unknown list may hold more.
    pub is_partial: bool,
}

impl Field {
    pub(super) fn parse(text: &str) -> Option<Self> {
        if is_too_deep(text) {
            return None;
        }
        let tag = |name: &str| Self::Common(format!("tags['{name}']").into());
        let lower = text.to_ascii_lowercase();
        Some(match lower.as_str() {
            "type" => Self::Type,
            "id" => Self::Id,
            "name" => Self::Name,
            "fullname" => Self::FullName,
            "location" => Self::Location,
            "kind" | "tags" | "identity.type" | "identity.userassignedidentities" => {
                Self::Common(text.into())
            }
            _ if lower.starts_with("tags.") => tag(&text["tags.".len()..]),
            _ if lower.starts_with("tags[") => {
                let name = text["tags[".len()..].strip_suffix(']')?;
                let quoted = name.strip_prefix('\'').and_then(|it| it.strip_suffix('\''));
                tag(&quoted.map_or(name.to_owned(), |it| it.replace("''", "'")))
            }
            _ => text.contains('/').then(|| Self::Alias(text.into()))?,
        })
    }

    /// False for an alias that names no type, and that the facts do not list.
    pub(super) fn is_resolvable(&self) -> bool {
        let Self::Alias(alias) = self else { return true };
        let is_listed = || {
            let namespace = alias.split('/').next().unwrap_or_default();
            let mut rows =
                sinew_catalog::having::<PolicyAliases>().flat_map(|it| it.rows::<PolicyAliases>());
            rows.any(|it| {
                it.resource_type.namespace().eq_ignore_ascii_case(namespace)
                    && it.starts.get(alias).is_some()
            })
        };
        alias.matches('/').count() > 1 || is_listed()
    }

    /// As a sentence names it.
    pub(super) fn spoken(&self, of: Resource<'_>) -> String {
        match self {
            Self::Type => "type".to_owned(),
            Self::Id => "id".to_owned(),
            Self::Name => "name".to_owned(),
            Self::FullName => "fullName".to_owned(),
            Self::Location => "location".to_owned(),
            Self::Common(text) | Self::Alias(text) => {
                self.path(of).map_or(text.to_string(), |it| path::spoken(&it))
            }
        }
    }

    /// Its value, if the resource's id settles it.
    pub(super) fn of_id(&self, id: &ResourceId) -> Option<Value> {
        Some(match self {
            Self::Type => policy_type(id).into(),
            Self::Id => id.to_value(),
            Self::Name => Value::text(id.name()),
            Self::FullName => Value::text(id.full_name()),
            Self::Location | Self::Common(_) | Self::Alias(_) => return None,
        })
    }

    /// From the body's root. `None` for an alias of another type.
    pub(super) fn path(&self, Resource { id, body, .. }: Resource<'_>) -> Option<String> {
        let alias = match self {
            Self::Location => return Some("location".to_owned()),
            Self::Common(path) => return Some(path.to_string()),
            Self::Alias(alias) => alias,
            Self::Type | Self::Id | Self::Name | Self::FullName => return None,
        };
        let rows = sinew_catalog::of(id.resource_type()).rows::<PolicyAliases>();
        let mut tables = rows.iter().filter_map(|it| it.starts.as_object());
        let (owner, own) = alias.rsplit_once('/')?;
        if *id.resource_type() != owner {
            return tables.find_map(|it| it.get(alias)?.as_str()).map(|it| from_root(it, body));
        }
        let plain = from_root(own, body);
        let Some(listed) = tables.find_map(|it| rewritten(it, own)) else { return Some(plain) };
        // The table has an alias's newest path. An older API version may have the plain one.
        let listed = from_root(&listed, body);
        Some(if !is_stated(body, &listed) && is_stated(body, &plain) { plain } else { listed })
    }
}

pub(super) fn is_too_deep(field: &str) -> bool {
    field.matches(['.', '[']).count() >= MAX_STEPS
}

/// The type by which rules know a resource.
pub(crate) fn policy_type(id: &ResourceId) -> &str {
    match id.is_type(RESOURCE_GROUP) {
        true => "Microsoft.Resources/subscriptions/resourceGroups",
        false => id.resource_type(),
    }
}

/// An alias's path with the longest of the `starts` that it has replaced.
pub fn rewritten(starts: &Object, path: &str) -> Option<String> {
    let ends = path.match_indices(['.', '[']).map(|(at, _)| at).chain([path.len()]);
    Vec::from_iter(ends).into_iter().rev().find_map(|end| {
        let whole = format!("{}{}", starts.get(&path[..end])?.as_str()?, &path[end..]);
        Some(whole.trim_start_matches('.').to_owned())
    })
}

fn from_root(path: &str, body: &Object) -> String {
    let first = path::keys(path).next().unwrap_or_default();
    let may_be_beside = BESIDE_PROPERTIES.iter().any(|it| it.eq_ignore_ascii_case(first));
    let is_inside = || body.get("properties").and_then(|it| it.get(first)).is_some();
    match may_be_beside && (body.contains(first) || !is_inside()) {
        true => path.to_owned(),
        false => format!("properties.{path}"),
    }
}

fn is_stated(body: &Object, path: &str) -> bool {
    let root = Selected { value: body.clone().into(), at: None };
    let way = path.split("[*]").next().unwrap_or(path);
    root.select(way, true).members.iter().any(|it| !it.value.is_null())
}

/// The `properties` of a member of a list, or of another part, if `key` is to be found there.
/// For a write, that is where a key goes that the part lacks.
pub(crate) fn holder_of<'a>(part: &'a Object, key: &str, is_write: bool) -> Option<&'a Value> {
    let inner = part.get("properties").filter(|it| !it.is_null())?;
    let is_own = part.contains(key) || ["name", "id"].iter().any(|it| it.eq_ignore_ascii_case(key));
    let may_be_inside = is_write || inner.reveal().as_object().is_none_or(Object::is_vague);
    (inner.reveal().get(key).is_some() || may_be_inside && !is_own).then_some(inner)
}

impl Selected {
    /// `is_root` says that this is a whole body, whose `properties` the path spells out.
    pub(super) fn select(&self, path: &str, is_root: bool) -> Selection {
        let mut selection = Selection::default();
        self.clone().walk(path::steps(path), is_root, &mut selection);
        selection
    }

    fn walk(self, mut rest: Steps<'_>, is_root: bool, selection: &mut Selection) {
        match (rest.next(), self.value.reveal()) {
            (None, _) => selection.members.push(self),
            (Some(Step::Key(key)), Value::Object(part))
                if !is_root && holder_of(part, key, false).is_some() =>
            {
                self.member("properties").member(key).walk(rest, false, selection);
            }
            (Some(Step::Key(key)), _) => self.member(key).walk(rest, false, selection),
            (Some(_), Value::Array(items)) => {
                for (index, item) in items.iter().enumerate() {
                    let value = item.clone().secret_if(self.value.is_secret());
                    let at = self.at.as_ref().map(|at| at.index(index));
                    Self { value, at }.walk(rest.clone(), false, selection);
                }
            }
            (Some(_), value) => selection.is_partial |= matches!(value, Value::Unknown(_)),
        }
    }

    fn member(&self, key: &str) -> Self {
        let value = match self.value.reveal() {
            Value::Unknown(unknown) => unknown.member(key).into(),
            Value::Object(object) => match (object.get(key), object.rest()) {
                // What an open object holds may have more than is known, too.
                (Some(Value::Object(inner)), Some(rest)) => {
                    inner.clone().with_rest(rest.member(key)).into()
                }
                (Some(value), _) => value.clone(),
                (None, _) if object.is_vague() => {
                    Unknown::new(Kind::Any, key, object.address()).into()
                }
                (None, _) => Value::Null,
            },
            _ => Value::Null,
        };
        Self {
            value: value.secret_if(self.value.is_secret()),
            at: self.at.as_ref().map(|at| at.key(key)),
        }
    }
}
