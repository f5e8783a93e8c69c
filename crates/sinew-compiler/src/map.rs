//! Leads from a pointer into a compiled template back to the Bicep.

use std::borrow::Cow;
use std::sync::Arc;

use sinew_source::{Location, Mapped, Pointer, SourceMap, Span};
use sinew_syntax::DeclId;

use crate::context::Context;
use crate::emit;
use crate::lower::lower;
use crate::model::{Compilation, Link, Model, Outline, Places};
use crate::term::{Entry, Term, TermKind};

impl Compilation {
    /// Leads from the template or parameters document to the source. It is built on first use.
    pub fn source_map(self: &Arc<Self>) -> Arc<dyn SourceMap> {
        Arc::clone(self) as Arc<dyn SourceMap>
    }
}

impl SourceMap for Compilation {
    fn locate(&self, pointer: &Pointer) -> Mapped {
        locate(self, &pointer.steps().collect::<Vec<_>>())
    }
}

impl Outline {
    fn new(model: &Model, mut context: Context) -> Self {
        let document = emit::document(lower(model, &mut context), &model.tree);
        let decls = model.tree.decl_ids().map(|id| &model.tree[id]);
        Self { document, names: decls.map(|decl| (decl.span, decl.name.span)).collect() }
    }
}

/// How far a pointer has been followed.
#[derive(Clone, Copy)]
struct Place<'t> {
    term: &'t Term,
    head: Span,
    extent: Span,
}

fn locate(file: &Compilation, mut steps: &[Cow<str>]) -> Mapped {
    let (model, outline) = match (&file.places, &file.model) {
        (Places::Json(map), _) => {
            return map
                .locate(&steps.iter().fold(Pointer::root(), |pointer, step| pointer.key(step)));
        }
        (Places::Bicep { host, options, outline }, Some(model)) if file.template().is_some() => {
            (model, outline.get_or_init(|| Outline::new(model, Context::new(host, *options))))
        }
        _ => {
            return Mapped::at(
                assignment(file, steps).unwrap_or_else(|| file.file.at(Span::default())),
            );
        }
    };
    let mut place =
        Place { term: &outline.document, head: Span::default(), extent: Span::default() };
    while let Some((next, rest)) = place.step(steps) {
        (place, steps) = (next, rest);
        place.head = outline.names.get(&place.head).copied().unwrap_or(place.head);
        if let TermKind::Template(decl, _) = place.term.kind {
            return in_module(model, decl, steps);
        }
    }
    Mapped { extent: place.extent, ..Mapped::at(file.file.at(place.head)) }
}

/// `/parameters/NAME`, in a parameters file.
fn assignment(file: &Compilation, steps: &[Cow<str>]) -> Option<Location> {
    let name = steps.get(1)?;
    let found = file.parameters()?.assignments.iter().find(|(it, _)| it.eq_ignore_ascii_case(name));
    found.map(|(_, location)| location.clone())
}

fn in_module(model: &Model, decl: DeclId, steps: &[Cow<str>]) -> Mapped {
    let tree = &model.tree;
    let call = tree.at(tree[decl].name.span);
    if let (Link::File { file, external: None }, [_, ..]) = (model.link(decl), steps) {
        let mut mapped = locate(file, steps);
        mapped.callers.insert(0, call);
        return mapped;
    }
    // A registry's module is not the user's to edit: the cause is in how it is called.
    let argument = match (steps, model.body_property(decl, "params")) {
        ([section, name, ..], Some(params)) if section.eq_ignore_ascii_case("parameters") => tree
            .properties(params)
            .find(|it| tree.string(it.key).is_some_and(|key| key.eq_ignore_ascii_case(name))),
        _ => None,
    };
    match argument.map(|it| (tree[it.key].span, tree[it.value].span)) {
        Some((key, value)) => Mapped { extent: key.to(value), ..Mapped::at(tree.at(key)) },
        None => Mapped {
            extent: tree[decl].span,
            is_in_registry: !steps.is_empty(),
            ..Mapped::at(call)
        },
    }
}

impl<'t> Place<'t> {
    /// A loop is found both where it is written, under `copy`, and where its result will be.
    fn step<'s, 'c>(self, steps: &'s [Cow<'c, str>]) -> Option<(Self, &'s [Cow<'c, str>])> {
        let (step, rest) = steps.split_first()?;
        match &self.term.kind {
            TermKind::Array(items) => {
                Some((self.item(items.get(step.parse::<usize>().ok()?)?), rest))
            }
            TermKind::Loop(each) if step.eq_ignore_ascii_case("count") => {
                Some((self.item(&each.source), rest))
            }
            TermKind::Loop(each) if !step.eq_ignore_ascii_case("name") => {
                Some((self.item(&each.body), rest))
            }
            TermKind::Object(entries) => {
                let is_named = |entry: &&Entry| {
                    entry.key.as_str().is_some_and(|key| key.eq_ignore_ascii_case(step))
                };
                if let Some(entry) = entries.iter().find(is_named) {
                    return Some((self.entry(entry), rest));
                }
                let (position, rest) =
                    rest.split_first().filter(|_| step.eq_ignore_ascii_case("copy"))?;
                let entry =
                    entries.iter().filter(|entry| entry.is_copy()).nth(position.parse().ok()?)?;
                Some((self.entry(entry), rest))
            }
            _ => None,
        }
    }

    fn entry(self, Entry { key, value }: &'t Entry) -> Self {
        match (is_written(key), is_written(value)) {
            (true, true) => Self { term: value, head: key.span, extent: key.span.to(value.span) },
            (true, false) => Self { term: value, head: key.span, extent: key.span },
            (false, _)
                if key.as_str() == Some("value")
                    && self.extent.contains(value.span)
                    && self.term.span == value.span =>
            {
                Self { term: value, ..self }
            }
            (false, _) => self.item(value),
        }
    }

    fn item(self, term: &'t Term) -> Self {
        if is_written(term) {
            Self { term, head: term.span, extent: term.span }
        } else {
            Self { term, ..self }
        }
    }
}

fn is_written(term: &Term) -> bool {
    term.span != Span::default()
}
