//! Which values an editor does not show, beyond those that a rehearsal knows for secrets.

use sinew_arm::{Kind, Value};
use sinew_catalog::secret_names::looks_secret;
use sinew_compiler::{Semantics, ValueType};
use sinew_syntax::{DeclKind, ExprId, ExprKind, Node};

use crate::cursor::Cursor;
use crate::expected::Expected;

impl Cursor<'_> {
    /// Whether what is here goes into something that is secure, or has a secret's name.
    pub(crate) fn is_in_secret(&self) -> bool {
        (1..=self.path.len()).any(|depth| {
            let is_secure = |ty: &ValueType| ty.is_secure();
            let has_secrets_name = match self.path[depth - 1] {
                Node::Decl(id) => {
                    self.tree[id].deployable().is_none()
                        && (looks_secret(&self.tree[id].name.text)
                            || self.names.declared_type(id).holds_secret())
                }
                Node::Property(it) => self.tree.string(it.key).is_some_and(|key| looks_secret(key)),
                _ => false,
            };
            has_secrets_name
                || Expected::along(self.names, &self.path[..depth]).types.iter().any(is_secure)
        })
    }
}

/// Whether an expression reads something with a secret's name, perhaps through variables.
pub(crate) fn reads_secret(names: Semantics<'_>, expr: ExprId) -> bool {
    let tree = names.tree();
    let (mut pending, mut seen, mut found) = (vec![expr], Vec::new(), false);
    while let Some(root) = pending.pop() {
        tree.walk(root, &mut |part| {
            let declared = names.declaration(part).filter(|it| !seen.contains(it));
            seen.extend(declared);
            found |= match (&tree[part].kind, declared.map(|id| &tree[id])) {
                (_, Some(decl)) => {
                    let is_variable = matches!(decl.kind, DeclKind::Var { .. });
                    pending.extend(decl.value().filter(|_| is_variable));
                    decl.deployable().is_none() && looks_secret(&decl.name.text)
                }
                (ExprKind::Property { name, .. }, _) => looks_secret(&name.text),
                (ExprKind::Index { index, .. }, _) => {
                    tree.string(*index).is_some_and(|key| looks_secret(key))
                }
                _ => false,
            };
            !found
        });
    }
    found
}

/// With each member hidden that has a secret's name.
pub(crate) fn discreet(value: &Value) -> Value {
    value.map_inside(|key, inner| {
        match key.is_some_and(looks_secret) && inner.kind() != Kind::Bool {
            true => inner.clone().into_secret(),
            false => discreet(inner),
        }
    })
}

/// The type of a value, which would otherwise spell out its literals.
pub(crate) fn without_literals(ty: ValueType<'_>) -> String {
    let shown = ty.to_string();
    if shown.contains('\'') || ty.value().is_some() { ty.outline() } else { shown }
}
