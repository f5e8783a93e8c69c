//! A file's declarations as the protocol describes them, whether or not the file has errors.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use sinew_compiler::{Compilation, Meaning, Semantics};
use sinew_driver::inspect::needed_by;
use sinew_source::Location;
use sinew_syntax::{DeclId, DeclKind, TypeKind};

/// Lines and characters count from 0, and characters in UTF-16 units.
pub(super) fn range(location: &Location) -> Value {
    let file = &location.file;
    let position = |offset: u32| {
        let (line, column) = file.editor_position(offset);
        json!({ "line": line, "char": column })
    };
    json!({ "start": position(location.span.start), "end": position(location.span.end) })
}

pub(super) fn metadata(file: &Compilation) -> Result<Value> {
    let semantics = file.semantics().context("it is not a Bicep file")?;
    let tree = semantics.tree();
    let [mut metadata, mut parameters, mut outputs, mut exports] = <[Vec<Value>; 4]>::default();
    for &id in &tree.top_level {
        let (decl, name) = (&tree[id], tree[id].name.text.as_str());
        let described = |key: &str, detail: Value| {
            let description = description(semantics, id);
            json!({ "range": extent(semantics, id), "name": name, key: detail, "description": description })
        };
        let is_exported = semantics.is_exported(decl);
        let mut export =
            |kind: &str| exports.extend(is_exported.then(|| described("kind", kind.into())));
        match decl.kind {
            DeclKind::Metadata { value } => {
                let text = tree.string(value).map(|it| it.as_str());
                metadata.extend(text.map(|text| json!({ "name": name, "value": text })));
            }
            DeclKind::Param { .. } => parameters.push(described("type", type_of(semantics, id))),
            DeclKind::Output { .. } => outputs.push(described("type", type_of(semantics, id))),
            DeclKind::Type { .. } => export("Type"),
            DeclKind::Var { .. } => export("Variable"),
            DeclKind::Func(_) => export("Function"),
            _ => {}
        }
    }
    Ok(
        json!({ "metadata": metadata, "parameters": parameters, "outputs": outputs, "exports": exports }),
    )
}

fn extent(semantics: Semantics<'_>, id: DeclId) -> Value {
    range(&semantics.tree().at(semantics.tree()[id].span))
}

fn description(semantics: Semantics<'_>, id: DeclId) -> Option<&str> {
    semantics.type_of(semantics.description(&semantics.tree()[id].decorators)?).as_str()
}

/// The type as it is written. One that the file declares comes with the place of its declaration.
fn type_of(semantics: Semantics<'_>, id: DeclId) -> Value {
    let tree = semantics.tree();
    let written = tree[id].declared_type().filter(|it| !matches!(tree[*it].kind, TypeKind::Error));
    let Some(written) = written.filter(|_| !semantics.declared_type(id).is_error()) else {
        return Value::Null;
    };
    let place = match semantics.meaning_of_type(written) {
        Some(Meaning::Declaration(declared)) => extent(semantics, declared),
        _ => Value::Null,
    };
    json!({ "range": place, "name": tree.text(tree[written].span) })
}

/// The resources and modules of one file, by name, and which of them needs which.
pub(super) fn graph(file: &Compilation) -> Result<Value> {
    let semantics = file.semantics().context("it is not a Bicep file")?;
    let tree = semantics.tree();
    let name = |id| semantics.path_to(id);
    let mut declared =
        Vec::from_iter(tree.decl_ids().filter_map(|id| Some((id, tree[id].deployable()?))));
    declared.sort_by_cached_key(|(id, _)| name(*id));
    let nodes = declared.iter().map(|&(id, deployable)| {
        let (kind, path) = match tree[id].kind {
            DeclKind::Module(_) => {
                ("<module>", tree.string(deployable.target).map(|it| it.as_str()))
            }
            _ => (semantics.resource_type(id).map_or("<unknown>", |(kind, _)| kind), None),
        };
        json!({
            "range": extent(semantics, id),
            "name": name(id),
            "type": kind,
            "isExisting": deployable.existing,
            "relativePath": path,
        })
    });
    let edges = declared.iter().flat_map(|&(id, _)| {
        let targets = BTreeSet::from_iter(needed_by(semantics, id).into_iter().map(name));
        targets.into_iter().map(move |target| json!({ "source": name(id), "target": target }))
    });
    Ok(json!({ "nodes": Vec::from_iter(nodes), "edges": Vec::from_iter(edges) }))
}
