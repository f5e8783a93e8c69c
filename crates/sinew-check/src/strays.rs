//! The keys and values of a body that its schema lacks, and what they may have been meant to be.

use ecow::EcoString;
use sinew_arm::path::{Found, Trail};
use sinew_arm::{Object, Recent, ResourceId, Value, show_holes};
use sinew_catalog::condition::is_set;
use sinew_engine::Operation;
use sinew_source::Pointer;
use sinew_source::spelling::typos;
use sinew_types::{Flags, Schemas, Shape};

use crate::misfits;

const MAX_TYPOS: usize = 2;
/// Shorter names are that near each other by chance.
const LETTERS_PER_TYPO: usize = 5;
/// They stand at many levels, and are no settings.
const EVERYWHERE: [&str; 4] = ["etag", "id", "name", "type"];

thread_local! {
    /// The last body of each resource that had no strays, with its schemas and API version.
    static CLEAN: Recent<ResourceId, (Schemas, EcoString, Object)> = Recent::default();
}

pub(crate) struct Stray {
    pub at: Pointer,
    pub key: String,
    /// The value, if the schema has the key and it is the value that does not fit.
    pub misfit: Option<Value>,
    pub guess: Option<Guess>,
}

pub(crate) struct Guess {
    /// Completes "has KEY, …".
    pub complaint: String,
    pub help: String,
}

/// An object in a body, with what its schema allows.
struct Level<'a> {
    shape: Shape<'a>,
    object: &'a Object,
    at: Trail<'a>,
    outer: Option<&'a Level<'a>>,
}

/// Those that surely have a value.
pub(crate) fn of(schemas: &Schemas, write: &Operation) -> Vec<Stray> {
    let Operation { id, resource_type, api_version, body, .. } = write;
    if let Some((judge, version, clean)) = CLEAN.with(|it| it.get(id))
        && judge.is_clone_of(schemas)
        && version == *api_version
        && clean.is_identical(body)
    {
        return Vec::new();
    }
    let (shape, mut strays) = (schemas.shape(resource_type, api_version), Vec::new());
    Level { shape, object: body, at: Trail::Start, outer: None }.search(&mut strays);
    if strays.is_empty() {
        CLEAN.with(|it| it.keep(id.clone(), (schemas.clone(), api_version.clone(), body.clone())));
    }
    strays
}

/// The API versions that have a place for it, oldest first.
pub(crate) fn versions_with<'a>(
    schemas: &'a Schemas,
    resource_type: &str,
    Stray { at, misfit, .. }: &Stray,
) -> Vec<EcoString> {
    let follow = |shape: Shape<'a>, step: &str| match step.parse::<usize>() {
        Ok(_) => shape.item(),
        Err(_) => shape.key(step),
    };
    let mut versions = schemas.versions(resource_type).unwrap_or_default();
    versions.retain(|version| {
        let whole = schemas.shape(resource_type, version);
        let shape = at.steps().fold(whole, |shape, step| follow(shape, &step));
        !shape.is_empty() && misfit.as_ref().is_none_or(|it| misfits::of(&shape, it).is_none())
    });
    versions
}

impl Level<'_> {
    fn search(&self, strays: &mut Vec<Stray>) {
        if self.shape.properties().next().is_none() {
            return;
        }
        for (key, value) in self.object.iter() {
            let (shape, at) = (self.shape.key(key), Trail::Key(&self.at, key));
            if shape.is_empty() && is_set(Found::Value(value)) == Some(true) {
                let guess = self.guess(key, value);
                strays.push(Stray {
                    at: at.pointer(),
                    key: show_holes(key).into(),
                    misfit: None,
                    guess,
                });
            } else if !self.is_read_only(key) {
                self.search_value(key, shape, value, at, strays);
            }
        }
    }

    fn search_value(
        &self,
        key: &str,
        shape: Shape<'_>,
        value: &Value,
        at: Trail<'_>,
        strays: &mut Vec<Stray>,
    ) {
        match (misfits::of(&shape, value), value) {
            (guess @ Some(_), _) => {
                strays.push(Stray {
                    at: at.pointer(),
                    key: show_holes(key).into(),
                    misfit: Some(value.clone()),
                    guess,
                });
            }
            (_, Value::Object(object)) => {
                Level { shape, object, at, outer: Some(self) }.search(strays)
            }
            (_, Value::Array(items)) => {
                let shape = shape.item();
                for (index, item) in items.iter().enumerate() {
                    self.search_value(key, shape.clone(), item, Trail::Index(&at, index), strays);
                }
            }
            _ => {}
        }
    }

    /// Azure ignores whatever is sent there.
    fn is_read_only(&self, key: &str) -> bool {
        self.shape
            .properties()
            .any(|it| it.flags.has(Flags::READ_ONLY) && it.name.eq_ignore_ascii_case(key))
    }

    fn guess(&self, key: &str, value: &Value) -> Option<Guess> {
        let guess =
            |complaint: &str, help: String| Some(Guess { complaint: complaint.into(), help });
        let names = || self.shape.properties().map(|it| &it.name);
        let near = names().filter(|it| is_slip_for(key, it));
        if let Some(meant) = near.filter(|it| self.has_room_for(it)).min_by_key(|it| typos(key, it))
        {
            return guess("which its schema lacks", format!("did you mean `{meant}`?"));
        }
        let is_wrapper =
            |inside: &Object| !inside.is_empty() && inside.keys().all(|it| self.has_room_for(it));
        if key == "properties" && value.as_object().is_some_and(is_wrapper) {
            return guess("where none belongs", "move its members up one level".into());
        }
        if self.outer.is_some_and(|outer| outer.has_room_for(key)) {
            return guess("which stands one level too deep", "move it out of what holds it".into());
        }
        let takes_it = |name: &&EcoString| {
            let given = self.object.get(name).and_then(Value::as_object);
            has_room(&self.shape.key(name), given, key)
                && (given.is_some() || *name == "properties")
        };
        guess(
            "which stands one level too high",
            format!("move it into `{}`", names().find(takes_it)?),
        )
    }

    fn has_room_for(&self, key: &str) -> bool {
        has_room(&self.shape, Some(self.object), key)
    }
}

/// Whether a key can be written in an object, and is not.
fn has_room(shape: &Shape<'_>, object: Option<&Object>, key: &str) -> bool {
    let mut writable = shape.properties().filter(|it| !it.flags.has(Flags::READ_ONLY));
    !EVERYWHERE.contains(&key)
        && object.is_none_or(|it| !it.contains(key))
        && writable.any(|it| it.name.eq_ignore_ascii_case(key))
}

pub(crate) fn is_slip_for(given: &str, meant: &str) -> bool {
    typos(given, meant) <= MAX_TYPOS.min(given.len() / LETTERS_PER_TYPO)
}
