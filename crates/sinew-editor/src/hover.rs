//! What there is to say of the name or expression at a place, short of a rehearsal.

use sinew_compiler::{Semantics, TypeMember, ValueType};
use sinew_source::Span;
use sinew_syntax::{DeclId, DeclKind, ExprId, ExprKind, Node, TypeKind};

use crate::cursor::Cursor;
use crate::expected::{self, Expected};
use crate::secrecy::{reads_secret, without_literals};
use crate::signature::forms_of;
use crate::symbols::detail;
use crate::{Occurrence, Page, Signature, SymbolKind, occurrence_at, occurrences};

/// Of a type's definition.
const MAX_LINES: usize = 20;

pub struct Hover {
    pub span: Span,
    pub page: Page,
    pub subject: Option<Subject>,
}

/// What a rehearsal could tell more of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Value(ExprId),
    Parameter(DeclId),
    Deployable(DeclId),
}

pub fn hover(names: Semantics<'_>, offset: u32) -> Option<Hover> {
    let (cursor, all) = (Cursor::new(names, offset), occurrences(names));
    let tree = cursor.tree;
    let mut page = Page::default();
    let (span, subject) = match (occurrence_at(&all, offset), &cursor.path[..]) {
        _ if cursor.is_in_comment() => return None,
        (Some(name), _) => (name.span, describe_name(&cursor, name, &mut page)),
        (None, &[.., Node::Decl(decl), Node::Expr(target)])
            if tree[decl].deployable().is_some_and(|it| it.target == target) =>
        {
            describe_declaration(names, decl, &mut page);
            (tree[target].span, Some(Subject::Deployable(decl)))
        }
        (None, &[.., Node::Expr(id)]) if is_computed(&tree[id].kind) => {
            page.code(&without_literals(names.type_of(id)));
            (tree[id].span, Some(Subject::Value(id)))
        }
        _ => return None,
    };
    let is_shown = |subject: &Subject| match *subject {
        Subject::Deployable(_) => true,
        Subject::Parameter(_) => !cursor.is_in_secret(),
        Subject::Value(id) => !cursor.is_in_secret() && !reads_secret(names, id),
    };
    // Any value of a parameter file may be a secret.
    let subject = subject.filter(|it| !names.is_parameters_file() && is_shown(it));
    Some(Hover { span, page, subject })
}

fn is_computed(kind: &ExprKind) -> bool {
    use ExprKind::{Binary, Index, Interpolation, Ternary, Unary};
    matches!(
        kind,
        Interpolation { .. } | Index { .. } | Unary { .. } | Binary { .. } | Ternary { .. }
    )
}

fn describe_name(cursor: &Cursor, name: &Occurrence, page: &mut Page) -> Option<Subject> {
    let (names, tree, text) = (cursor.names, cursor.tree, cursor.tree.text(name.span));
    let declared = name.target.as_ref().and_then(|target| {
        let mut files = names.file().reached().into_iter();
        let home = files.find(|it| it.file().path() == target.file.path())?.semantics()?;
        let id = home.tree().decl_ids().find(|id| home.tree()[*id].name.span == target.span)?;
        Some((home, id))
    });
    declared.into_iter().for_each(|(home, id)| describe_declaration(home, id, page));
    let mut describe = |member: Option<TypeMember>, description: Option<String>, ty: ValueType| {
        if declared.is_none() {
            let required =
                if member.is_some_and(TypeMember::is_required) { " // required" } else { "" };
            let written =
                member.filter(|it| it.ty().is_from_schema() || it.declaration().is_some());
            let ty = written.map_or_else(|| without_literals(ty), |it| it.ty().to_string());
            page.code(&format!("{text}: {ty}{required}"));
            page.text(&description.or_else(|| member?.description()).unwrap_or_default());
        }
    };
    let member_of = |ty| ValueType::members(ty).find(|it| it.name() == text);
    let local = tree.local_ids().find(|id| Some(tree.at(tree[*id].span)) == name.target);
    let value = |id| match names.type_of(id).deployable().or(names.declaration(id)) {
        Some(decl) if tree[decl].deployable().is_some() => Subject::Deployable(decl),
        _ => Subject::Value(id),
    };
    match cursor.path[..] {
        _ if let Some(local) = local.filter(|id| tree[*id].span == name.span) => {
            describe(None, None, names.type_of_local(local));
            None
        }
        [ref outer @ .., Node::Property(property), Node::Expr(key)] if key == property.key => {
            let expected = Expected::along(names, outer);
            let member = expected.member(text);
            let ty = member.map_or(names.type_of(property.value), TypeMember::ty);
            describe(member, expected.description(text), ty);
            let is_link = expected.deployable().is_some() && matches!(text, "scope" | "dependsOn");
            (!is_link).then(|| value(property.value))
        }
        [.., Node::Expr(id)] if let ExprKind::Call { .. } = tree[id].kind => {
            for form in forms_of(cursor, id).into_iter().filter(|_| declared.is_none()) {
                page.code(&form.label()).markdown(&form.documentation.finish().unwrap_or_default());
            }
            (name.kind != SymbolKind::Decorator).then_some(Subject::Value(id))
        }
        [.., Node::Expr(id)] if name.kind != SymbolKind::Namespace => {
            let member = match tree[id].kind {
                ExprKind::Property { base, .. } => member_of(names.type_of(base)),
                _ => None,
            };
            let description = member.and_then(TypeMember::description);
            let written = member.filter(|it| !it.is_required() || it.ty().is_from_schema());
            describe(written, description, member.map_or(names.type_of(id), TypeMember::ty));
            Some(value(id))
        }
        [.., Node::Type(id)] if name.kind == SymbolKind::Property => {
            let owner = if let TypeKind::Property { base, .. } = tree[id].kind { base } else { id };
            let member = member_of(names.written_type(owner))?;
            describe(Some(member), None, member.ty());
            None
        }
        [.., Node::Decl(id)] => match tree[id].kind {
            DeclKind::Param { .. } => Some(Subject::Parameter(id)),
            DeclKind::Resource(_) | DeclKind::Module(_) => Some(Subject::Deployable(id)),
            DeclKind::Var { value, .. } | DeclKind::Output { value, .. } => {
                Some(Subject::Value(value))
            }
            DeclKind::Assignment { .. } => {
                let member = expected::parameter(names, text)?;
                describe(Some(member), None, member.ty());
                None
            }
            _ => None,
        },
        _ => None,
    }
}

pub(crate) fn describe_declaration(names: Semantics<'_>, id: DeclId, page: &mut Page) {
    let (tree, decl) = (names.tree(), &names.tree()[id]);
    let start = format!("{} {}", tree.text(decl.keyword), decl.name.text);
    let (written, ty) = (detail(tree, id), names.declared_type(id));
    page.code(&match (&decl.kind, names.resource_type(id)) {
        (_, Some((name, version))) => format!("{start} '{name}@{version}'"),
        (DeclKind::Resource(_) | DeclKind::Module(_), _) => format!("{start} '{written}'"),
        (DeclKind::Func(_), _) => {
            format!(
                "func {}",
                Signature::of_declared(names, id).map(|it| it.label()).unwrap_or_default()
            )
        }
        (DeclKind::Type { ty }, _) => {
            let mut lines = Vec::from_iter(tree.text(tree[*ty].span).lines().take(MAX_LINES + 1));
            lines.iter_mut().skip(MAX_LINES).for_each(|last| *last = "  …");
            format!("{start} = {}", lines.join("\n"))
        }
        (DeclKind::Param { .. }, _) if names.decorator(&decl.decorators, "allowed").is_some() => {
            format!("{start} {ty}")
        }
        _ if written.is_empty() => format!("{start} {}", without_literals(ty)),
        _ => format!("{start} {written}"),
    });
    page.text(description(names, id));
    let module = names.linked_file(id).and_then(|file| file.template()?.get("metadata"));
    page.text(module.and_then(|it| it.at("description").as_str()).unwrap_or_default());
}

pub(crate) fn description<'a>(names: Semantics<'a>, id: DeclId) -> &'a str {
    let text = names.description(&names.tree()[id].decorators);
    text.and_then(|it| names.type_of(it).as_str()).unwrap_or_default()
}
