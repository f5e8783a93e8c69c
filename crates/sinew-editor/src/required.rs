//! Writing out the properties that must be given.

use sinew_arm::Kind;
use sinew_compiler::{Semantics, ValueType};
use sinew_source::{Edit, Fix, Span};
use sinew_syntax::spelling::{property, quoted};
use sinew_syntax::{DeclKind, ExprId, ExprKind, Member, Node};

use crate::SymbolKind;
use crate::cursor::{Cursor, indentation, indentation_step, line_end};
use crate::expected::{self, Expected};

/// A schema may require itself.
const MAX_DEPTH: usize = 4;

/// For the object at an offset or the one that the name there is given, or for a parameter file.
pub fn missing_properties(names: Semantics<'_>, offset: u32) -> Option<Fix> {
    let cursor = Cursor::new(names, offset);
    let (tree, writer) = (cursor.tree, Writer::new(&cursor));
    if matches!(tree[cursor.declaration()?].kind, DeclKind::Using { .. }) {
        return writer.missing_parameters();
    }
    (1..=cursor.path.len()).rev().find_map(|depth| {
        let mut path = cursor.path[..depth].to_vec();
        let object = match path[depth - 1] {
            Node::Decl(id) => tree[id].value()?,
            Node::Property(property) => property.value,
            Node::Expr(id) => path.pop().map(|_| id)?,
            Node::Decorator(_) | Node::Type(_) => return None,
        };
        path.push(Node::Expr(object));
        let edit = writer.completing(object, &Expected::along(names, &path))?;
        Some(Fix { title: "add the required properties".into(), edits: vec![edit], is_safe: true })
    })
}

pub(crate) struct Writer<'a> {
    names: Semantics<'a>,
    /// The parameters and variables that can be handed on under their own names.
    offered: Vec<&'a str>,
    step: &'a str,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(cursor: &Cursor<'a>) -> Self {
        let values = cursor.scope().into_iter();
        let values =
            values.filter(|it| matches!(it.kind, SymbolKind::Parameter | SymbolKind::Variable));
        let offered = values.map(|it| it.name).collect();
        Self { names: cursor.names, offered, step: indentation_step(cursor.tree) }
    }

    /// A whole object, without the indentation of the line that it starts on. `None` if it would
    /// be empty.
    pub(crate) fn object(&self, expected: &Expected<'a>) -> Option<String> {
        let lines = self.properties(expected, &[], 0);
        (!lines.is_empty()).then(|| self.braced(&lines))
    }

    fn braced(&self, lines: &[String]) -> String {
        let inner = lines.iter().flat_map(|it| it.lines()).map(|it| format!("{}{it}\n", self.step));
        if lines.is_empty() { "{}".into() } else { format!("{{\n{}}}", String::from_iter(inner)) }
    }

    fn properties(&self, expected: &Expected<'a>, given: &[&str], depth: usize) -> Vec<String> {
        let resource = expected.deployable().and_then(|id| self.names.tree()[id].deployable());
        let is_existing = resource.is_some_and(|it| it.existing);
        let mut taken = given.to_vec();
        let mut required = Vec::from_iter(expected.members().filter(|it| {
            let is_new = it.is_required() && !taken.contains(&it.name());
            taken.extend(is_new.then_some(it.name()));
            is_new && (!is_existing || it.name() == "name")
        }));
        required.sort_by_key(|it| (it.name() != "name", it.name() != "location"));
        let mut lines = Vec::from_iter(required.into_iter().map(|member| {
            // The `name` of a SKU, say, has nothing to do with a parameter `name`.
            let is_meant = depth == 0 || !member.ty().is_from_schema();
            let value = match is_meant && self.offered.contains(&member.name()) {
                true => member.name().into(),
                false => self.placeholder(member.ty(), depth),
            };
            format!("{}: {value}", property(member.name()))
        }));
        if let Some((key, tags)) =
            expected.tags().filter(|(key, _)| !taken.contains(key) && !is_existing)
        {
            lines.push(format!("{}: {}", property(key), quoted(tags.first().unwrap_or(&""))));
        }
        lines
    }

    fn placeholder(&self, ty: ValueType<'a>, depth: usize) -> String {
        match (ty.kind(), &ty.choices()[..]) {
            (Kind::String, [only]) => quoted(only.as_str().unwrap_or_default()),
            (Kind::Bool, _) => "false".into(),
            (Kind::Int, _) => "0".into(),
            (Kind::Array, _) => "[]".into(),
            (Kind::Object, _) if depth == MAX_DEPTH => "{}".into(),
            (Kind::Object, _) => self.braced(&self.properties(&Expected::of(ty), &[], depth + 1)),
            _ => "''".into(),
        }
    }

    fn completing(&self, object: ExprId, expected: &Expected<'a>) -> Option<Edit> {
        let (tree, span) = (self.names.tree(), self.names.tree()[object].span);
        let ExprKind::Object(members) = &tree[object].kind else { return None };
        let given = Vec::from_iter(
            tree.properties(object).filter_map(|it| Some(tree.string(it.key)?.as_str())),
        );
        let lines = self.properties(expected, &given, 0);
        let before = tree.text(span).strip_suffix('}')?;
        if lines.is_empty() || members.iter().any(|it| matches!(it, Member::Spread(_))) {
            return None;
        }
        let (indent, end) = (indentation(tree, span.start), line_end(tree));
        let lines = lines.iter().flat_map(|it| it.lines());
        let text = String::from_iter(lines.map(|line| format!("{end}{indent}{}{line}", self.step)));
        let last = span.start + before.trim_end().len() as u32;
        Some(Edit {
            span: Span { start: last, end: span.end - 1 },
            text: format!("{text}{end}{indent}"),
        })
    }

    fn missing_parameters(&self) -> Option<Fix> {
        let (tree, end) = (self.names.tree(), line_end(self.names.tree()));
        let missing = expected::parameters(self.names).filter(|it| {
            it.is_required() && tree.top_level.iter().all(|id| tree[*id].name.text != it.name())
        });
        let lines =
            missing.map(|it| format!("param {} = {}\n", it.name(), self.placeholder(it.ty(), 0)));
        let lines =
            Some(String::from_iter(lines).replace('\n', end)).filter(|it| !it.is_empty())?;
        let whole = tree.file.text();
        let text = if whole.ends_with('\n') { lines } else { format!("{end}{lines}") };
        let edits = vec![Edit { span: Span::at(whole.len() as u32), text }];
        Some(Fix { title: "add the required parameters".into(), edits, is_safe: true })
    }
}
