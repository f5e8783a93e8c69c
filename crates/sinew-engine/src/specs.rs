//! The templates in a stored version of a template spec.

use std::path::{Component, Path};
use std::sync::Arc;

use sinew_arm::json::JsonMap;
use sinew_arm::{ResourceId, Value};
use sinew_catalog::types::TEMPLATE_SPEC_VERSION;
use sinew_cloud::Cloud;
use sinew_source::SourceFile;

use crate::Template;

/// Stands between a version's id and a template's path, in the name of the template's file.
const ROOT: &str = "/#/";

/// What a `templateLink` leads to: by its `id`, or by a `relativePath` from the template that is
/// named `from`.
pub fn stored_template(cloud: &Cloud, link: &Value, from: &Path) -> Result<Template, String> {
    let (version, from) = match link.at("id").as_str() {
        Some(id) => (id, ""),
        None => (from.to_str().and_then(|it| it.split_once(ROOT))).ok_or(
            "it never fetches a templateLink, so nest the template or store it in a template spec",
        )?,
    };
    let id = ResourceId::parse(version).ok().filter(|id| id.is_type(TEMPLATE_SPEC_VERSION));
    let stored = id.and_then(|id| cloud.view(&id)).map(Value::from);
    let stored =
        stored.ok_or_else(|| format!("'{version}' is no stored version of a template spec"))?;
    let path =
        link.at("relativePath").as_str().map(|path| normal(&Path::new(from).with_file_name(path)));
    let json = match &path {
        None => Some(stored.at("properties.mainTemplate")),
        Some(path) => {
            let is_it = |it: &&Value| {
                it.at("path")
                    .as_str()
                    .is_some_and(|own| normal(Path::new(own)).eq_ignore_ascii_case(path))
            };
            let linked = stored.at("properties.linkedTemplates").as_array().unwrap_or_default();
            linked.iter().find(is_it).map(|it| it.at("template"))
        }
    };
    let path = path.as_deref().unwrap_or("mainTemplate");
    let json = json.and_then(Value::as_object).cloned();
    Ok(Template {
        json: json.ok_or_else(|| format!("'{version}' holds no template '{path}'"))?,
        map: Arc::new(JsonMap::new(SourceFile::new(format!("{version}{ROOT}{path}"), ""))),
    })
}

/// With forward slashes, and without the dots that can be resolved.
fn normal(path: &Path) -> String {
    let text = path.to_string_lossy().replace('\\', "/");
    let mut names = Vec::new();
    for part in Path::new(&text).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if names.last().is_some_and(|it| it != "..") => drop(names.pop()),
            _ => names.push(part.as_os_str().to_string_lossy()),
        }
    }
    names.join("/")
}
