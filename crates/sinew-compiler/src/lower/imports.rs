//! Copies imported types, variables and functions, with all that they need, into the template.
//!
//! They are read from the other file's template, so Bicep and ARM JSON are imported alike.

use std::sync::Arc;

use ecow::{EcoString, eco_format};
use indexmap::IndexMap;
use sinew_arm::expr::Meaning;
use sinew_arm::{Expr, Object, Value, object};
use sinew_syntax::DeclId;

use super::declarations::LOADED;
use crate::exports::{self, ExportKind, FUNCTION_NAMESPACE};
use crate::marks::{EXPORT_MARK, IMPORTED_FROM};
use crate::model::{Compilation, ImportOrigin, ImportOrigins, Model};
use crate::paths;
use crate::term::{Entry, Term};

pub(super) const DEFINITIONS: &str = "#/definitions/";

type Key = (*const Compilation, ExportKind, EcoString);

/// Everything that a file imports, directly or not.
pub(super) struct Closure {
    items: IndexMap<Key, Item>,
    /// By [`Model::imports`]: the index of its item.
    direct: Vec<usize>,
}

struct Item {
    origin: ImportOrigin,
    /// How this file would write the path of the other.
    source: EcoString,
    /// Its name in this template. A function's name includes its namespace.
    name: EcoString,
    /// A variable's `copy` loop has its name within it.
    is_loop: bool,
    definition: Value,
}

impl Closure {
    pub(super) fn of(model: &Model) -> Self {
        let mut closure = Self { items: IndexMap::new(), direct: Vec::new() };
        for import in &model.imports {
            let external =
                model.link(import.decl).external().map(|it| it.reference.as_str().into());
            let (file, kind, name) = (Arc::clone(&import.file), import.kind, import.name.clone());
            let index = closure.add(model, ImportOrigin { file, external, kind, name });
            if let (Some(alias), "") = (&import.alias, closure.items[index].name.as_str()) {
                closure.items[index].name = qualified(kind, alias);
            }
            closure.direct.push(index);
        }
        let mut next = 0;
        while let Some((_, Item { origin, definition, .. })) = closure.items.get_index(next) {
            let (origin, definition) = (origin.clone(), definition.clone());
            rename(&definition, origin.kind, &mut |kind, name| {
                // `copyIndex` may name a property's loop, which is no variable.
                let needed = origin.sibling(kind, name);
                if kind != ExportKind::Variable || needed.is_variable() {
                    closure.add(model, needed);
                }
                None
            });
            next += 1;
        }
        closure.name_the_rest();
        closure
    }

    fn add(&mut self, model: &Model, origin: ImportOrigin) -> usize {
        let entry = self.items.entry(origin.key());
        let index = entry.index();
        entry.or_insert_with(|| {
            let (definition, is_loop) = origin.definition();
            let path = || paths::relative(model.tree.file.path(), origin.file.file.path()).into();
            let source = origin.external.clone().unwrap_or_else(path);
            Item { origin, source, name: EcoString::new(), is_loop, definition }
        });
        index
    }

    /// What was not imported by name gets a prefix for its file: `_1.name`.
    fn name_the_rest(&mut self) {
        let mut unnamed: Vec<_> =
            self.items.values_mut().filter(|item| item.name.is_empty()).collect();
        unnamed.sort_by(|left, right| left.source.cmp(&right.source));
        let mut loaded = unnamed.chunk_by(|left, right| left.source == right.source).count();
        for (file, items) in
            unnamed.chunk_by_mut(|left, right| left.source == right.source).enumerate()
        {
            for item in items {
                let name = match item.origin.kind {
                    ExportKind::Function => item.origin.name.replace(".", "_"),
                    _ if item.origin.name.starts_with(LOADED) => {
                        loaded += 1;
                        eco_format!("_{loaded}")
                    }
                    _ => item.origin.name.clone(),
                };
                item.name = eco_format!("_{}.{name}", file + 1);
            }
        }
    }

    /// The name in this template of one of [`Model::imports`].
    pub(super) fn name(&self, import: usize) -> EcoString {
        self.items[self.direct[import]].name.clone()
    }

    /// The name after `import * as`, used as an object.
    pub(super) fn variables_of(&self, model: &Model, decl: DeclId) -> Term {
        let imports = model.imports.iter().enumerate();
        let variables =
            imports.filter(|(_, it)| it.decl == decl && it.kind == ExportKind::Variable);
        Term::object(variables.map(|(index, it)| {
            Entry::new(it.name.clone(), Term::named("variables", self.name(index)))
        }))
    }

    pub(super) fn origins(&self) -> ImportOrigins {
        let items = self.items.values();
        items
            .map(|item| ((item.origin.kind, unqualified(&item.name).into()), item.origin.clone()))
            .collect()
    }

    pub(super) fn definitions(&self, kind: ExportKind) -> Vec<(EcoString, Value)> {
        let items = self.items.values().filter(|item| item.origin.kind == kind);
        let mut definitions: Vec<_> =
            items.map(|item| (item.key(), self.definition(item))).collect();
        definitions.sort_by_cached_key(|(name, _)| name.to_ascii_lowercase());
        definitions
    }

    /// Variables that are loops all have the key `copy`.
    pub(super) fn entries(&self, kind: ExportKind) -> impl Iterator<Item = Entry> {
        self.definitions(kind)
            .into_iter()
            .map(|(name, value)| Entry::new(name, Term::verbatim(value)))
    }

    fn definition(&self, item: &Item) -> Value {
        let origin = &item.origin;
        let mut definition = rename(&item.definition, origin.kind, &mut |kind, name| {
            Some(self.items.get(&origin.sibling(kind, name).key())?.name.clone())
        });
        let Some(object) = definition.as_object_mut() else { return definition };
        if item.is_loop {
            object.insert("name", item.name.clone());
            if origin.file.tree().is_none() {
                count_as_range(object);
            }
        } else if origin.kind != ExportKind::Variable {
            let mut from = object! { "sourceTemplate" => item.source.clone() };
            if !item.name.ends_with(&format!(".{}", origin.name)) && item.name != origin.name {
                from.insert("originalIdentifier", origin.name.clone());
            }
            let mut metadata =
                object.get("metadata").and_then(Value::as_object).cloned().unwrap_or_default();
            metadata.remove(EXPORT_MARK);
            object.insert("metadata", metadata.with(IMPORTED_FROM, from));
        }
        definition
    }
}

impl Item {
    fn key(&self) -> EcoString {
        if self.is_loop { "copy".into() } else { self.name.clone() }
    }
}

impl ImportOrigin {
    fn key(&self) -> Key {
        (Arc::as_ptr(&self.file), self.kind, self.name.clone())
    }

    /// Something else that the same template names, which it may have imported in turn.
    fn sibling(&self, kind: ExportKind, name: &str) -> Self {
        let name = EcoString::from(unqualified(name));
        let imported = self.file.output.origins.get(&(kind, name.clone())).cloned();
        imported.unwrap_or_else(|| Self { kind, name, ..self.clone() })
    }

    fn is_variable(&self) -> bool {
        let variables = self.file.template().and_then(|template| template.get("variables"));
        variables.is_some_and(|it| it.get(&self.name).is_some()) || self.definition().1
    }

    fn definition(&self) -> (Value, bool) {
        let template = self.file.template().cloned().unwrap_or_default();
        let member = |section| template.get(section).and_then(|it| it.get(&self.name));
        let found = match self.kind {
            ExportKind::Type => member("definitions"),
            ExportKind::Function => {
                exports::functions(&template).find(|it| it.0 == self.name).map(|it| it.1)
            }
            ExportKind::Variable => {
                let mut loops =
                    exports::items(template.get("variables").and_then(|it| it.get("copy")));
                if let Some(each) = loops.find(|it| it.at("name").as_str() == Some(&self.name)) {
                    return (each.clone(), true);
                }
                member("variables")
            }
        };
        (found.cloned().unwrap_or_default(), false)
    }
}

/// The official compiler reads an ARM loop as one over `range(0, count)`, and writes it so.
fn count_as_range(each: &mut Object) {
    let count = match each.get("count") {
        Some(Value::Int(count)) => count.to_string(),
        Some(Value::String(text)) => match Meaning::of(text) {
            Meaning::Expression(count) => count.into(),
            Meaning::Literal(_) => return,
        },
        _ => return,
    };
    each.insert("count", format!("[length(range(0, {count}))]"));
}

fn qualified(kind: ExportKind, name: &EcoString) -> EcoString {
    if kind == ExportKind::Function {
        eco_format!("{FUNCTION_NAMESPACE}.{name}")
    } else {
        name.clone()
    }
}

fn unqualified(name: &str) -> &str {
    name.strip_prefix(FUNCTION_NAMESPACE).and_then(|rest| rest.strip_prefix('.')).unwrap_or(name)
}

type Renamer<'a> = dyn FnMut(ExportKind, &str) -> Option<EcoString> + 'a;

/// Shows `new_name` every type, variable and function that the definition of `owner` names.
fn rename(value: &Value, owner: ExportKind, new_name: &mut Renamer) -> Value {
    match value {
        Value::String(text) => Value::String(rename_in_text(text, new_name)),
        Value::Array(items) => items.iter().map(|item| rename(item, owner, new_name)).collect(),
        Value::Object(object) => {
            let members = object.iter().map(|(key, value)| {
                let pointer =
                    value.as_str().filter(|_| key == "$ref" && owner != ExportKind::Variable);
                let Some(pointer) = pointer.and_then(|it| it.strip_prefix(DEFINITIONS)) else {
                    return (rename_in_text(key, new_name), rename(value, owner, new_name));
                };
                let (name, rest) = pointer.split_at(pointer.find('/').unwrap_or(pointer.len()));
                let name = new_name(ExportKind::Type, name).unwrap_or(name.into());
                (key.clone(), eco_format!("{DEFINITIONS}{name}{rest}").into())
            });
            Value::Object(members.collect::<Object>())
        }
        _ => value.clone(),
    }
}

fn rename_in_text(text: &EcoString, new_name: &mut Renamer) -> EcoString {
    let Meaning::Expression(source) = Meaning::of(text) else { return text.clone() };
    let Ok(mut expr) = Expr::parse(source) else { return text.clone() };
    rename_in_expr(&mut expr, new_name);
    eco_format!("[{expr}]")
}

fn rename_in_expr(expr: &mut Expr, new_name: &mut Renamer) {
    match expr {
        Expr::String(_) | Expr::Int(_) => {}
        Expr::Member(object, _) => rename_in_expr(object, new_name),
        Expr::Index(container, key) => {
            [container, key].into_iter().for_each(|it| rename_in_expr(it, new_name))
        }
        Expr::Call(function, args) => {
            let is = |name: &str| function.eq_ignore_ascii_case(name);
            let named = match args.first_mut() {
                _ if function.contains('.') => Some((ExportKind::Function, function)),
                Some(Expr::String(name)) if is("variables") || is("copyIndex") => {
                    Some((ExportKind::Variable, name))
                }
                _ => None,
            };
            if let Some((kind, name)) = named
                && let Some(renamed) = new_name(kind, name)
            {
                *name = renamed;
            }
            args.iter_mut().for_each(|arg| rename_in_expr(arg, new_name));
        }
    }
}
