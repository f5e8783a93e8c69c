//! Where a Bicep file may hold a secret, or a mistyped attempt at one: in the default of a secure
//! parameter, in an extension's configuration, and in every value of a parameter file.

use sinew_source::Span;
use sinew_syntax::{Decl, DeclKind, ExprId, ExprKind, Member, Tree, TypeId, TypeKind};

use crate::FileKind;

/// Their first argument says where a value is, and is not the value.
const READERS: [&str; 5] = [
    "loadFileAsBase64",
    "loadJsonContent",
    "loadTextContent",
    "loadYamlContent",
    "readEnvironmentVariable",
];

/// Without these words, a `.bicep` file has no secure parameter and configures no extension.
pub(super) fn may_have_secrets(text: &str) -> bool {
    text.contains("secure") || text.contains("with")
}

pub(super) fn secret_spans(tree: &Tree) -> Vec<Span> {
    let is_parameters = FileKind::of(tree.file.path()) == Some(FileKind::BicepParameters);
    let decls = Vec::from_iter(tree.top_level.iter().map(|&id| &tree[id]));
    let start_of =
        |index: usize| decls.get(index).map_or(tree.file.text().len() as u32, |it| it.span.start);
    let types = decls.iter().filter(|it| matches!(it.kind, DeclKind::Type { .. }));
    let secure_types =
        types.filter(|it| is_marked_secure(tree, it)).map(|it| it.name.text.as_str());
    let secure_types = Vec::from_iter(secure_types);
    let mut finder = Finder { tree, spans: Vec::new() };
    if is_parameters {
        finder.stray_lines(Span { start: 0, end: start_of(0) });
    }
    for (index, decl) in decls.iter().enumerate() {
        let last_line = tree.file.line(tree.file.position(decl.span.end).line).unwrap_or(decl.span);
        let next = start_of(index + 1);
        let end = last_line.end.max(decl.span.end).min(next);
        match value_start(tree, decl, is_parameters, &secure_types).map(|start| start.min(end)) {
            // A stray or missing quote turns the rest of a value into anything at all.
            Some(start) if finder.has_error(Span { end, ..decl.keyword }) => {
                finder.all_of(Span { start, end: next });
            }
            Some(start) => finder.value_of(decl, Span { start, end }),
            None => {}
        }
        if is_parameters {
            finder.stray_lines(Span { start: end, end: next });
        }
    }
    finder.spans
}

fn is_marked_secure(tree: &Tree, decl: &Decl) -> bool {
    let is_secure = |call: ExprId| matches!(&tree[call].kind, ExprKind::Call { name, .. } if name.text == "secure");
    decl.decorators.iter().any(|it| is_secure(it.call))
}

/// Where its value may begin, if that may be a secret.
fn value_start(
    tree: &Tree,
    decl: &Decl,
    is_parameters: bool,
    secure_types: &[&str],
) -> Option<u32> {
    let is_secure =
        |ty: TypeId| secure_types.contains(&tree.text(tree[ty].span).trim_end_matches('?'));
    match decl.kind {
        DeclKind::Param { ty, .. } if is_marked_secure(tree, decl) || is_secure(ty) => {
            let has_type = !matches!(tree[ty].kind, TypeKind::Error);
            Some(if has_type { tree[ty].span.end } else { decl.name.span.end })
        }
        DeclKind::Extension { specification, config: Some(_) } => {
            Some(tree[specification].span.end)
        }
        DeclKind::Using { .. } | DeclKind::Extends { .. } => None,
        DeclKind::Import { .. } | DeclKind::Type { .. } => None,
        _ => is_parameters.then_some(decl.name.span.end),
    }
}

struct Finder<'a> {
    tree: &'a Tree,
    spans: Vec<Span>,
}

impl Finder<'_> {
    fn has_error(&self, within: Span) -> bool {
        let errors = &self.tree.diagnostics;
        let next = errors.partition_point(|it| it.location.span.start < within.start);
        errors.get(next).is_some_and(|it| it.location.span.start <= within.end)
    }

    /// What lies between declarations and is no comment may be a value that lost its name.
    fn stray_lines(&mut self, gap: Span) {
        if self.has_error(gap) {
            self.all_of(gap);
        }
    }

    fn all_of(&mut self, span: Span) {
        let text = self.tree.text(span).trim_start();
        let text = text.strip_prefix("= ").unwrap_or(text);
        let start = span.end as usize - text.len();
        self.spans.push(Span::new(start, start + text.trim_end().len()));
    }

    /// `rest` reaches to the end of the declaration's last line.
    fn value_of(&mut self, decl: &Decl, rest: Span) {
        let Some(value) = decl.value() else { return self.all_of(rest) };
        self.expression(value);
        // A secret without its quotes may have `//` in it.
        let comments = &self.tree.comments;
        let later = &comments[comments.partition_point(|it| it.start < rest.start)..];
        self.spans.extend(later.iter().take_while(|it| it.start < rest.end));
    }

    /// A secret without its quotes can be any expression that has no string in it and takes one line.
    /// Of any other, the keys, brackets, operators and functions' names stay.
    fn expression(&mut self, id: ExprId) {
        let (tree, span) = (self.tree, self.tree[id].span);
        let text = tree.text(span);
        match &tree[id].kind {
            ExprKind::Null | ExprKind::Bool(_) => {}
            ExprKind::String(_) | ExprKind::Interpolation { .. } => {
                let inside = text.trim_start_matches('\'');
                let start = span.end as usize - inside.len();
                self.spans.push(Span::new(start, start + inside.trim_end_matches('\'').len()));
            }
            _ if !text.contains(['\'', '\n']) => self.spans.push(span),
            ExprKind::Object(members) => {
                for member in members {
                    match member {
                        Member::Property(property) => self.expression(property.value),
                        Member::Spread(value) => self.expression(*value),
                        Member::Resource(decl) => self.spans.push(tree[*decl].span),
                    }
                }
            }
            ExprKind::Call { name, args, .. } if READERS.contains(&name.text.as_str()) => {
                args.iter().skip(1).for_each(|argument| self.expression(*argument));
            }
            other => other.for_each_child(|it| self.expression(it)),
        }
    }
}
