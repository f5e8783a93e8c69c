//! What a file offers to `import`.

use ecow::{EcoString, eco_format};
use indexmap::IndexMap;
use sinew_arm::{Object, Value};

use crate::marks::{EXPORT_MARK, EXPORTED_VARIABLES};

/// The ARM namespace of functions that are declared in Bicep.
pub(crate) const FUNCTION_NAMESPACE: &str = "__bicep";

pub(crate) type Exports = IndexMap<EcoString, ExportKind>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ExportKind {
    Type,
    Variable,
    Function,
}

pub(crate) fn of_template(template: &Object) -> Exports {
    let is_marked = |value: &Value| value.at("metadata").get(EXPORT_MARK) == Some(&true.into());
    let types = members(template.get("definitions")).filter(|(_, value)| is_marked(value));
    let variables = items(template.get("metadata").and_then(|it| it.get(EXPORTED_VARIABLES)));
    let functions = functions(template).filter(|(_, value)| is_marked(value));
    (types.map(|(name, _)| (name.clone(), ExportKind::Type)))
        .chain(
            variables.filter_map(|it| Some((it.at("name").as_str()?.into(), ExportKind::Variable))),
        )
        .chain(functions.map(|(name, _)| (name, ExportKind::Function)))
        .collect()
}

/// A template's functions, by the names under which they are imported.
pub(crate) fn functions(template: &Object) -> impl Iterator<Item = (EcoString, &Value)> {
    items(template.get("functions")).flat_map(|group| {
        members(group.get("members")).map(|(name, value)| match group.at("namespace").as_str() {
            Some(FUNCTION_NAMESPACE) | None => (name.clone(), value),
            Some(namespace) => (eco_format!("{namespace}.{name}"), value),
        })
    })
}

pub(crate) fn members(value: Option<&Value>) -> impl Iterator<Item = (&EcoString, &Value)> {
    value.and_then(Value::as_object).into_iter().flat_map(Object::iter)
}

pub(crate) fn items(value: Option<&Value>) -> impl Iterator<Item = &Value> {
    value.and_then(Value::as_array).into_iter().flatten()
}
