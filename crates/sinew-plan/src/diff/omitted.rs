//! What becomes of the tags and settings that a request leaves out.

use std::cell::LazyCell;

use sinew_arm::{Object, ResourceId, Value, path};
use sinew_catalog::kinds::{Cleared, Defaults, Omission, Silence, Unstated};
use sinew_cloud::answer::Trust;
use sinew_cloud::body;

use super::{Comparison, is_modelled};
use crate::facts::Facts;
use crate::live::Live;
use crate::members::is_empty;
use crate::sameness::is_same;

impl Comparison {
    pub(super) fn omitted(
        &mut self,
        id: &ResourceId,
        facts: &Facts<'_>,
        shown: &Object,
        sent: &Object,
    ) {
        let is_omitted = |path: &str| matches!(body::field(sent, path), body::Field::Absent);
        let tags = shown.get("tags").and_then(Value::as_object).into_iter().flat_map(Object::iter);
        let stated = body::value(sent, "tags");
        let is_left_out = |key: &str| {
            stated.is_none_or(|tags| {
                tags.as_object().is_some_and(|it| !it.is_vague() && !it.contains(key))
            })
        };
        for (key, value) in tags.filter(|(key, _)| is_left_out(key)) {
            match facts.adds_tag(key) {
                true => self.foreign_tags.push(key.to_string()),
                false => self.note(
                    &format!("tags.{key}"),
                    Some(value),
                    None,
                    is_modelled(id) || stated.is_some(),
                ),
            }
        }
        if !is_modelled(id) {
            return;
        }
        let rows = sinew_catalog::of(id.resource_type());
        let reset = rows.rows::<Omission>().iter().filter(|row| !row.kept).map(|row| &row.property);
        for path in reset.chain(rows.rows::<Cleared>().iter().flat_map(|row| &row.paths)) {
            if let Some(was) =
                body::value(shown, path).filter(|it| !is_empty(it) && is_omitted(path))
            {
                self.note(path, Some(was), None, true);
            }
        }
        let defaults = rows.rows::<Defaults>().iter().filter(|it| it.resets && it.when.is_always());
        for (path, default) in defaults.flat_map(|row| &row.values.0) {
            let is_read_only =
                path::keys(path).fold(facts.clone(), |at, key| at.key(key)).is_read_only();
            let was = body::value(shown, path).filter(|it| !is_same(path, it, default));
            let is_noted = self.changes.iter().any(|change| change.path == **path);
            if was.is_some() && is_omitted(path) && !is_read_only && !is_noted {
                self.note(path, was, Some(default), true);
            }
        }
    }

    /// A setting that the request leaves out, and that is not at the default which Azure gives it.
    pub(super) fn unstated(
        &mut self,
        id: &ResourceId,
        live: &Live<'_>,
        shown: &Object,
        sent: &Object,
    ) {
        let rows = sinew_catalog::of(id.resource_type()).rows::<Unstated>().iter();
        let fresh = LazyCell::new(|| live.answer_to(id, sent, Trust::Settled));
        for row in rows.filter(|row| row.effect != Silence::Keeps) {
            for path in
                row.paths.iter().filter(|it| matches!(body::field(sent, it), body::Field::Absent))
            {
                let facts = path::keys(path).fold(live.facts(id, ""), |at, key| at.key(key));
                let is_noted = self.changes.iter().any(|it| path::after(path, &it.path).is_some());
                if let Some(was) =
                    body::value(shown, path).filter(|_| !is_noted && !facts.is_kept_if_omitted())
                    && let Some(default) =
                        body::value(&fresh, path).filter(|it| !is_same(path, was, it))
                {
                    self.note(path, Some(was), Some(default), row.effect == Silence::Resets);
                }
            }
        }
    }
}
