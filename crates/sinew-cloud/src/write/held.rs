//! The part of a body that a child holds, as an app's `config/web` holds its `siteConfig`.

use sinew_arm::{Object, ResourceId};
use sinew_catalog::kinds::HeldByChild;

use super::patch::merged;
use crate::store::Record;
use crate::{Cloud, Purpose, body};

/// Each child, and the part that the parent's last write had for it.
pub(crate) fn held_parts(parent: &Record) -> impl Iterator<Item = (ResourceId, &Object)> {
    parent.own_facts.rows::<HeldByChild>().iter().filter_map(|row| {
        let part = body::value(&parent.body, &row.path)?.as_object()?;
        Some((parent.id.child(&row.child.0, &row.child.1), part))
    })
}

/// A child that has been written itself would hide the parent's newer part from a read.
pub(super) fn write_through(cloud: &mut Cloud, parent: &Record) {
    if cloud.purpose != Purpose::Emulation {
        return;
    }
    for (child, part) in held_parts(parent) {
        if let Some(child) = cloud.store.get(&child) {
            let body = merged(child.body.clone(), &Object::new().with("properties", part.clone()));
            cloud.store.insert(Record { body, ..Record::clone(child) });
        }
    }
}
