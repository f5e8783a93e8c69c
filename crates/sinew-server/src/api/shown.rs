//! What a client gets to see of the model's values.

use sinew_arm::{Kind, Object, ResourceId, Value};
use sinew_catalog::collections::{self, Form};
use sinew_cloud::{Cloud, body};

/// A stored resource as a GET shows it.
pub(super) fn resource(cloud: &Cloud, id: &ResourceId) -> Option<Object> {
    let mut view = object(&cloud.has_view(id).then(|| cloud.shown(id))?);
    // Other providers give theirs in the header alone, if they have one.
    let etag = cloud.etag(id).filter(|_| id.is_network());
    set_etag(&mut view, etag);
    for collection in collections::of_parent(id.resource_type()) {
        let path = &collection.path;
        let Some(Value::Array(members)) = body::value(&view, path) else { continue };
        let members = if collection.kind == "appSettings" {
            // Only the `list` action shows them.
            Value::Null
        } else if collection.form == Form::Entries {
            continue;
        } else {
            let mut members = members.clone();
            let objects = members.make_mut().iter_mut().filter_map(Value::as_object_mut);
            objects.for_each(|member| set_etag(member, etag));
            members.into()
        };
        body::set(&mut view, path, members);
    }
    Some(view)
}

fn set_etag(view: &mut Object, etag: Option<&str>) {
    match etag {
        Some(etag) => view.insert("etag", etag),
        None => drop(view.remove("etag")),
    }
}

/// Leaves out secrets. Text that the model does not know becomes a `<placeholder>`, and any other
/// unknown becomes null, so that no client meets a value of the wrong type.
pub(super) fn object(object: &Object) -> Object {
    let public = object.iter().filter(|(_, member)| !matches!(member, Value::Secret(_)));
    public.map(|(key, member)| (key.clone(), value(member))).collect()
}

fn value(value: &Value) -> Value {
    match value {
        Value::Object(members) => object(members).into(),
        Value::Array(items) => items.iter().map(self::value).collect(),
        Value::Unknown(unknown) if !matches!(unknown.kind(), Kind::String | Kind::Any) => {
            Value::Null
        }
        Value::Secret(_) => Value::Null,
        _ => value.clone(),
    }
}
