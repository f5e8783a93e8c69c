//! Writes a lowered template as JSON.

mod digest;
mod document;

use sinew_arm::{Object, Value, object};

use crate::model::{Digest, Model};
use crate::term::{self, Term};
pub(crate) use digest::digest_of_text;
pub(crate) use document::document;

/// The JSON of a [`document`], signed with a hash of its content.
pub(crate) fn template(model: &Model, document: &Term) -> (Object, Digest) {
    let Value::Object(mut template) = term::json(document) else { return Default::default() };
    let digest = digest::digest(&template, model.linked_files());
    let generator = object! {
        "name" => "sinew",
        "version" => env!("CARGO_PKG_VERSION"),
        "templateHash" => digest.hash.to_string(),
    };
    if let Some(metadata) = template.get_mut("metadata").and_then(Value::as_object_mut) {
        metadata.insert("_generator", generator);
    }
    (template, digest)
}
