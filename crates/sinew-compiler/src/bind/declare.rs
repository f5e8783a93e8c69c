//! Collects a file's top-level names, and refuses those that clash.

use std::sync::Arc;

use ecow::EcoString;
use rustc_hash::FxHashMap;
use sinew_source::Span;
use sinew_syntax::{DeclId, DeclKind, Imports, Name, Tree};

use crate::context::Context;
use crate::model::{Compilation, Import, Model, Symbol};

#[derive(Default)]
pub(super) struct Globals {
    pub(super) symbols: FxHashMap<EcoString, Symbol>,
    /// What `wildcard.member` means.
    pub(super) members: FxHashMap<(DeclId, EcoString), Symbol>,
}

pub(super) fn globals(model: &mut Model, context: &mut Context) -> Globals {
    let tree = Arc::clone(&model.tree);
    let mut globals = Globals::default();
    let mut declared = Vec::new();
    for &id in &tree.top_level {
        match &tree[id].kind {
            DeclKind::Import { items, .. } => {
                declared.extend(import(model, id, items, &mut globals, context));
            }
            DeclKind::Extends { .. } => _ = globals.symbols.insert("base".into(), Symbol::Base(id)),
            DeclKind::Output { .. } | DeclKind::Metadata { .. } | DeclKind::Extension { .. } => {}
            _ => declared.push((&tree[id].name, Symbol::Decl(id))),
        }
    }
    let extensions = model.extensions.iter().enumerate().filter(|(_, it)| it.decl.is_some());
    let extensions = extensions.filter(|(_, it)| !(it.is_azure() && it.name.text == "az"));
    declared.extend(extensions.map(|(index, it)| (&it.name, it.symbol(index))));
    report_duplicates(&tree, "BCP028", declared.iter().map(|(name, _)| *name), context);
    for (name, symbol) in declared.into_iter().rev() {
        if matches!(name.text.as_str(), "az" | "sys") {
            let message = format!("'{}' is the name of a built-in namespace", name.text);
            context.report(model.error("BCP084", name.span, message));
        }
        globals.symbols.insert(name.text.clone(), symbol);
    }
    check_names(model, context);
    check_statements(model, context);
    globals
}

fn import<'t>(
    model: &mut Model,
    decl: DeclId,
    items: &'t Imports,
    globals: &mut Globals,
    context: &mut Context,
) -> Vec<(&'t Name, Symbol)> {
    let Some(file) = model.linked_file(decl).filter(|file| file.is_ok()).cloned() else {
        return match items {
            Imports::All(alias) => vec![(alias, Symbol::Unknown)],
            Imports::Named(items) => items.iter().map(|it| (&it.alias, Symbol::Unknown)).collect(),
        };
    };
    let tree = Arc::clone(&model.tree);
    let mut add = |name: &EcoString, kind, alias| {
        model.imports.push(Import {
            file: Arc::clone(&file),
            kind,
            name: name.clone(),
            alias,
            decl,
        });
        Symbol::Imported(model.imports.len() - 1)
    };
    match items {
        Imports::All(alias) => {
            for (name, kind) in &file.exports {
                globals.members.insert((decl, name.clone()), add(name, *kind, None));
            }
            vec![(alias, Symbol::Wildcard(decl))]
        }
        Imports::Named(items) => Vec::from_iter(items.iter().map(|item| {
            let name = &item.original;
            let Some(kind) = file.exports.get(&name.text) else {
                let message = format!("the file exports nothing named '{}'", name.text);
                let error = sinew_source::Diagnostic::error("BCP360", tree.at(name.span), message);
                context.report(super::names::suggest(error, &name.text, file.exports.keys()));
                return (&item.alias, Symbol::Unknown);
            };
            (&item.alias, add(&name.text, *kind, Some(item.alias.text.clone())))
        })),
    }
}

/// Reports every name that is declared more than once, at each declaration.
pub(super) fn report_duplicates<'t>(
    tree: &Tree,
    code: &str,
    names: impl Iterator<Item = &'t Name>,
    context: &mut Context,
) {
    for group in groups(names, Clone::clone) {
        for name in &group {
            let message = format!("'{}' is declared more than once", name.text);
            context.report(sinew_source::Diagnostic::error(code, tree.at(name.span), message));
        }
    }
}

/// The sets of two or more names with the same key.
fn groups<'t>(
    names: impl Iterator<Item = &'t Name>,
    key: impl Fn(&EcoString) -> EcoString,
) -> Vec<Vec<&'t Name>> {
    let mut keyed: Vec<_> =
        names.filter(|it| !it.text.is_empty()).map(|it| (key(&it.text), it)).collect();
    keyed.sort_by(|left, right| left.0.cmp(&right.0));
    let runs = keyed.chunk_by(|left, right| left.0 == right.0).filter(|run| run.len() > 1);
    runs.map(|run| run.iter().map(|(_, name)| *name).collect()).collect()
}

fn check_names(model: &Model, context: &mut Context) {
    let tree = &model.tree;
    let named = |keyword: &'static str| {
        let decls = tree.top_level.iter().map(|id| &tree[*id]);
        decls.filter(move |decl| tree.text(decl.keyword) == keyword).map(|decl| &decl.name)
    };
    for keyword in ["output", "metadata"] {
        report_duplicates(tree, "BCP145", named(keyword), context);
    }
    for keyword in ["param", "var", "output", "type"] {
        let mut groups = groups(named(keyword), EcoString::to_ascii_lowercase);
        groups.retain(|group| group.iter().any(|name| name.text != group[0].text));
        for name in groups.concat() {
            let message =
                format!("ARM ignores case, so '{}' clashes with another `{keyword}`", name.text);
            context.report(model.error("BCP353", name.span, message));
        }
    }
    for name in named("type").filter(|name| name.text == "resource") {
        context.report(model.error("BCP301", name.span, "a type cannot be named 'resource'"));
    }
    for name in named("metadata").filter(|name| name.text.starts_with('_')) {
        let message = "metadata whose name starts with `_` is reserved";
        context.report(model.error("BCP268", name.span, message));
    }
}

/// Statements that may stand only once, or not at all.
fn check_statements(model: &Model, context: &mut Context) {
    let tree = &model.tree;
    let keywords = || tree.top_level.iter().map(|id| tree[*id].keyword);
    for (keyword, code) in [("targetScope", "BCP112"), ("using", "BCP262"), ("extends", "BCP405")] {
        let spans: Vec<Span> = keywords().filter(|span| tree.text(*span) == keyword).collect();
        for span in spans.iter().filter(|_| spans.len() > 1) {
            context.report(model.error(code, *span, format!("a file has at most one `{keyword}`")));
        }
        if keyword == "using" && spans.is_empty() && model.is_parameters_file() {
            let message = "a parameters file needs `using 'template.bicep'` or `using none`";
            context.report(model.error("BCP261", Span::default(), message));
        }
    }
    let azure = model.extensions.iter().find(|it| it.is_azure() && it.config.is_some());
    for &id in &tree.top_level {
        let decl = &tree[id];
        let feature = match decl.kind {
            DeclKind::Experimental => format!("the experimental `{}`", tree.text(decl.keyword)),
            DeclKind::ExtensionConfig { .. }
                if !(model.takes_extension_configs && model.is_parameters_file()) =>
            {
                "`extensionConfig`, other than in a parameters file under `moduleExtensionConfigs`,"
                    .into()
            }
            DeclKind::Extends { .. }
                if model.linked_file(id).is_some_and(|file| configures_extensions(file)) =>
            {
                "extending a file that has the experimental `extensionConfig`".into()
            }
            _ if model.configures_azure && azure.is_some_and(|it| it.decl == Some(id)) => {
                "the experimental `azExtensionConfig`".into()
            }
            _ => continue,
        };
        context.unsupported(tree.at(decl.keyword), &feature);
    }
}

fn configures_extensions(file: &Compilation) -> bool {
    file.parameters().is_some_and(|it| it.document.contains("extensionConfigs"))
}
