//! When a template needs languageVersion 2.0.

use sinew_syntax::{DeclId, DeclKind, TypeId, TypeKind};

use super::types::has_secure_outputs;
use crate::host::Host;
use crate::model::{Model, Namespace, Symbol};

/// The decorators that become a resource's `@options`.
pub(super) const RESOURCE_OPTIONS: [&str; 2] = ["onlyIfNotExists", "retryOn"];

pub(super) fn needs_symbolic_names(model: &Model, host: &dyn Host) -> bool {
    let tree = &model.tree;
    let is_user_defined = |ty: TypeId| {
        use TypeKind::*;
        matches!(tree[ty].kind, Object(_) | Tuple(_) | Array(_) | Union(_) | Nullable(_))
    };
    tree.type_ids().any(is_user_defined)
        || model.takes_extension_configs
        || (0..model.extensions.len()).any(|index| model.writes_extension(index))
        || tree.decl_ids().any(|decl| is_newer_declaration(model, decl))
        || tree
            .expr_ids()
            .any(|expr| model.symbol(expr) == Some(Symbol::Namespace(Namespace::This)))
        || host.is_feature_enabled(tree.file.path(), "symbolicNameCodegen")
}

fn is_newer_declaration(model: &Model, id: DeclId) -> bool {
    let decl = &model.tree[id];
    let is_decorated = |name| model.decorator(&decl.decorators, name).is_some();
    match &decl.kind {
        DeclKind::Type { .. } | DeclKind::Func(_) | DeclKind::Import { .. } => true,
        DeclKind::Output { .. } => is_decorated("secure"),
        DeclKind::Resource(resource) => {
            (resource.existing && model.body_property(id, "dependsOn").is_some())
                || RESOURCE_OPTIONS.into_iter().any(is_decorated)
        }
        DeclKind::Module(_) => {
            let template = model.linked_file(id).and_then(|file| file.template());
            template.is_some_and(has_secure_outputs)
        }
        _ => false,
    }
}
