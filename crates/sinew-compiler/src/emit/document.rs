//! Arranges a template's sections and resources as they are written. The result has the shape of
//! the JSON and the spans of the source, so it serves both the output and the source map.

use indexmap::IndexMap;
use sinew_arm::{Value, object};
use sinew_syntax::Tree;

use crate::lower::{Resource, Template};
use crate::term::{Entry, Term, TermKind};

// The official compiler's words, which are part of the template.
const EXTENSION_CONFIGS: &str = "Enable defining extension configs for modules";
const EXPERIMENTAL_WARNING: &str = "This template uses ARM features that are experimental. \
    Experimental features should be enabled for testing purposes only, as there are no guarantees \
    about the quality or stability of these features. Do not enable these settings for any \
    production usage, or your production environment may be subject to breaking.";

pub(crate) fn document(template: Template, tree: &Tree) -> Term {
    let text = |key, text: &str| Entry::new(key, Term::verbatim(text));
    let section = |key, entries: Vec<Entry>| {
        (!entries.is_empty()).then(|| Entry::new(key, Term::object(entries)))
    };
    let generator = Entry::new("_generator", Term::literal(Value::Null));
    let (version, extensions, extension) = match template.takes_extension_configs {
        true => ("2.2-experimental", "extensions", "extension"),
        false => ("2.0", "imports", "import"),
    };
    let features = Term::array([Term::literal(EXTENSION_CONFIGS)]);
    let notices = [
        text("_EXPERIMENTAL_WARNING", EXPERIMENTAL_WARNING),
        Entry::new("_EXPERIMENTAL_FEATURES_ENABLED", features),
    ];
    let notices = notices.into_iter().filter(|_| template.takes_extension_configs);
    let resources = template.resources.into_iter().map(|it| resource(it, extension, tree));
    let resources = match template.has_symbolic_names {
        true => Term::object(resources),
        false => Term::array(resources.map(|entry| entry.value)),
    };
    let unknowns = template.unknowns.iter().map(|(name, value)| {
        Entry::new(name.clone(), Term::verbatim(object! { "defaultValue" => value.clone() }))
    });
    let sections = [
        Some(text("$schema", template.target_scope.schema())),
        template.has_symbolic_names.then(|| text("languageVersion", version)),
        Some(text("contentVersion", "1.0.0.0")),
        section("metadata", notices.chain([generator]).chain(template.metadata).collect()),
        section("definitions", template.definitions),
        functions(template.functions),
        section("parameters", template.parameters.into_iter().chain(unknowns).collect()),
        section("variables", template.variables),
        section(extensions, template.extensions),
        Some(Entry::new("resources", resources)),
        section("outputs", template.outputs),
    ];
    Term::object(sections.into_iter().flatten())
}

fn functions(functions: Vec<Entry>) -> Option<Entry> {
    let mut namespaces: IndexMap<String, Vec<Entry>> = IndexMap::new();
    for Entry { key, value } in functions {
        let (namespace, name) = key.as_str()?.split_once('.')?;
        namespaces.entry(namespace.into()).or_default().push(Entry::new(name, value).at(key.span));
    }
    let is_empty = namespaces.is_empty();
    let groups = namespaces.into_iter().map(|(namespace, members)| {
        Term::object([
            Entry::new("namespace", Term::verbatim(namespace)),
            Entry::new("members", Term::object(members)),
        ])
    });
    (!is_empty).then(|| Entry::new("functions", Term::array(groups)))
}

fn resource(resource: Resource, extension_key: &str, tree: &Tree) -> Entry {
    let decl = &tree[resource.decl];
    let target = decl.deployable().map(|it| tree[it.target].span).unwrap_or_default();
    let copy = resource.source.map(|source| {
        let span = source.span;
        let name = Entry::new("name", Term::literal(resource.symbolic_name.clone()));
        let count = Entry::new("count", Term::call("length", [source]));
        let batches = resource.batch_size.map(|size| {
            [Entry::new("mode", Term::literal("serial")), Entry::new("batchSize", size)]
        });
        Entry::new(
            "copy",
            Term::object([name, count].into_iter().chain(batches.into_iter().flatten())).at(span),
        )
    });
    let head = [
        copy,
        resource.condition.map(|condition| Entry::new("condition", condition)),
        resource.is_existing.then(|| Entry::new("existing", Term::literal(true))),
        resource.extension.map(|name| Entry::new(extension_key, Term::literal(name))),
        Some(Entry::new("type", Term::literal(resource.ty.name).at(target))),
        (!resource.ty.api_version.is_empty())
            .then(|| Entry::new("apiVersion", Term::literal(resource.ty.api_version).at(target))),
    ];
    let mut entries: Vec<_> = head.into_iter().flatten().chain(resource.body).collect();
    if !resource.depends_on.is_empty() {
        let written = decl.deployable().and_then(|it| tree.property(it.body, "dependsOn"));
        let (key, value) =
            written.map(|it| (tree[it.key].span, tree[it.value].span)).unwrap_or_default();
        entries.push(Entry::new("dependsOn", Term::array(resource.depends_on).at(value)).at(key));
    }
    if let Some(description) = resource.description {
        describe(&mut entries, Entry::new("description", description));
    }
    Entry::new(resource.symbolic_name, Term::object(entries).at(decl.span)).at(decl.name.span)
}

fn describe(entries: &mut Vec<Entry>, description: Entry) {
    match entries.iter_mut().find(|entry| entry.key.as_str() == Some("metadata")) {
        Some(Entry { value: Term { kind: TermKind::Object(metadata), .. }, .. }) => {
            metadata.push(description)
        }
        Some(_) => {}
        None => entries.push(Entry::new("metadata", Term::object([description]))),
    }
}
