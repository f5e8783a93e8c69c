//! The forms of the function whose arguments are being written.

use sinew_compiler::Semantics;
use sinew_syntax::{DeclId, DeclKind, ExprId, ExprKind, Node, TokenKind, TypeId};

use crate::Page;
use crate::cursor::Cursor;
use crate::manual::{self, Callee};
use crate::scope::{behind_wildcard, imported};

pub struct SignatureHelp {
    pub signatures: Vec<Signature>,
    /// The first that takes as many arguments as there are.
    pub likeliest: usize,
    /// The position of the argument that is being written.
    pub argument: usize,
}

pub struct Signature {
    pub name: String,
    pub parameters: Vec<String>,
    /// What follows the closing parenthesis.
    pub result: String,
    pub documentation: Page,
}

impl Signature {
    pub fn label(&self) -> String {
        format!("{}({}){}", self.name, self.parameters.join(", "), self.result)
    }

    /// The parameter that takes the argument at a position.
    pub fn parameter_for(&self, argument: usize) -> Option<usize> {
        let last = self.parameters.len().checked_sub(1)?;
        (argument <= last || self.parameters[last].starts_with("...")).then_some(argument.min(last))
    }

    pub(crate) fn of_declared(names: Semantics<'_>, id: DeclId) -> Option<Self> {
        let (tree, decl) = (names.tree(), &names.tree()[id]);
        let DeclKind::Func(function) = &decl.kind else { return None };
        let written =
            |ty: TypeId| Vec::from_iter(tree.text(tree[ty].span).split_whitespace()).join(" ");
        let parameters = function.params.iter();
        let mut documentation = Page::default();
        documentation.text(crate::hover::description(names, id));
        Some(Self {
            name: decl.name.text.to_string(),
            parameters: parameters
                .map(|(it, ty)| format!("{} {}", tree[*it].text, written(*ty)))
                .collect(),
            result: format!(" {}", written(function.returns)),
            documentation,
        })
    }
}

pub fn signature_help(names: Semantics<'_>, offset: u32) -> Option<SignatureHelp> {
    let cursor = Cursor::new(names, offset);
    let tree = cursor.tree;
    // Within an object, its properties are the better help.
    let mut around = cursor.path.iter().rev().take_while(|it| !matches!(it, Node::Property(_)));
    let (call, name, args) = around.find_map(|node| {
        let Node::Expr(id) = *node else { return None };
        let ExprKind::Call { name, args, .. } = &tree[id].kind else { return None };
        let is_open = args.last().is_some_and(|last| tree[*last].span.end == tree[id].span.end);
        (name.span.end < offset && (offset < tree[id].span.end || is_open))
            .then_some((id, name, args))
    })?;
    let tokens = cursor.tokens_before().iter().rev().take_while(|it| it.span.start > name.span.end);
    let written = args.iter().filter(|arg| !matches!(tree[**arg].kind, ExprKind::Error));
    let argument = tokens
        .filter(|it| it.kind == TokenKind::Comma)
        .filter(|comma| !written.clone().any(|arg| tree[*arg].span.contains(comma.span)))
        .count();
    let signatures = forms_of(&cursor, call);
    let last = argument.max(written.count().saturating_sub(1));
    let likeliest = signatures.iter().position(|it| it.parameter_for(last).is_some()).unwrap_or(0);
    (!signatures.is_empty()).then_some(SignatureHelp { signatures, likeliest, argument })
}

/// Those of a call that is on the cursor's path.
pub(crate) fn forms_of(cursor: &Cursor, call: ExprId) -> Vec<Signature> {
    let (names, tree) = (cursor.names, cursor.tree);
    let ExprKind::Call { base, name, .. } = &tree[call].kind else { return Vec::new() };
    let callee = match names.builtin_call(call) {
        _ if cursor.path.contains(&Node::Decorator(call)) => Callee::Decorator,
        Some(_) => Callee::Function,
        None if base.is_some_and(|it| names.reference(it).is_some()) => Callee::Method,
        None => {
            let offered = match base {
                Some(base) => {
                    behind_wildcard(names, tree.text(tree[*base].span)).unwrap_or_default()
                }
                None => imported(names),
            };
            let import = offered.iter().find(|it| it.name == name.text).and_then(|it| it.declared);
            let declared = names.declaration(call).map(|id| (names, id)).or(import);
            return Vec::from_iter(
                declared.and_then(|(file, id)| Signature::of_declared(file, id)),
            );
        }
    };
    let forms = manual::forms(callee, &name.text).map(|entry| {
        let mut documentation = Page::default();
        documentation.text(entry.summary);
        Signature {
            name: name.text.to_string(),
            parameters: entry.parameters().map(Into::into).collect(),
            result: entry.form.split_once(')').unwrap_or_default().1.into(),
            documentation,
        }
    });
    forms.collect()
}
