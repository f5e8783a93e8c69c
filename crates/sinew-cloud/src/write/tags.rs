//! `Microsoft.Resources/tags`, which is another way to write the tags of what it extends.

use sinew_arm::{Object, ResourceId, Value};
use sinew_catalog::types::TAGS;

use crate::store::Record;
use crate::{Cloud, Purpose, body};

impl Cloud {
    /// A subscription is not stored, so its extension alone holds its tags.
    pub fn tags(&self, scope: &ResourceId) -> Object {
        let extension = || self.store.get(&scope.resource(TAGS, "default").ok()?);
        let tags = match self.store.get(scope) {
            Some(record) => record.body.get("tags"),
            None => extension().and_then(|it| body::value(&it.body, "properties.tags")),
        };
        tags.and_then(Value::as_object).cloned().unwrap_or_default()
    }
}

/// A rehearsal leaves the scope as its own declaration wrote it, since findings point there.
pub(super) fn write_through(cloud: &mut Cloud, written: &Record) {
    if cloud.purpose == Purpose::Emulation
        && written.id.is_type(TAGS)
        && let Some(scope) = written.id.container().and_then(|it| cloud.store.get(&it))
    {
        let tags = body::value(&written.body, "properties.tags").cloned();
        let body = scope.body.clone().with("tags", tags.unwrap_or(Object::new().into()));
        cloud.store.insert(Record { body, ..Record::clone(scope) });
    }
}
