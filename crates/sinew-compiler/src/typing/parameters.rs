//! A `.bicepparam` file against the template that it is for.

use rustc_hash::FxHashSet;
use sinew_syntax::DeclKind;

use super::expect::Site;
use super::{Checker, access};
use crate::model::Model;

impl Checker<'_> {
    pub(super) fn check_assignments(&mut self) {
        let tree = self.tree;
        let using =
            tree.top_level.iter().find(|it| matches!(tree[**it].kind, DeclKind::Using { .. }));
        let Some(&using) = using else { return };
        self.check_config_assignments(using);
        let Some(params) = self.interface_of(using).and_then(|it| it.params.as_object()) else {
            return;
        };
        let assigned = assigned_names(self.model);
        let is_unassigned =
            |name: &str| assigned.as_ref().is_none_or(|names| !names.contains(name));
        let unassigned: Vec<_> =
            params.properties().iter().filter(|it| is_unassigned(&it.name)).collect();

        for decl in tree.top_level.iter().map(|id| &tree[*id]) {
            let DeclKind::Assignment { value } = decl.kind else { continue };
            let name = &decl.name;
            if let Some(param) = params.property(&name.text) {
                if self.model.overrides.contains(&name.text) {
                    continue;
                }
                let ty = if param.is_required() {
                    param.ty.clone()
                } else {
                    param.ty.clone().nullable()
                };
                self.expect(value, &ty, Site::value(name.span));
            } else if !name.text.is_empty() {
                self.error(
                    "BCP259",
                    name.span,
                    format!("the template has no parameter '{}'", name.text),
                );
                let free: Vec<&str> = unassigned.iter().map(|it| it.name.as_str()).collect();
                access::suggest_property(&name.text, &free)
                    .1
                    .into_iter()
                    .for_each(|help| self.help(help));
            }
        }

        let missing = unassigned.iter().filter(|it| it.is_required());
        let missing: Vec<String> = missing.map(|it| format!("'{}'", it.name)).collect();
        if assigned.is_some() && !missing.is_empty() {
            self.error(
                "BCP258",
                tree[using].span,
                format!("the template needs a value for {}", missing.join(", ")),
            );
        }
    }
}

/// Those of a file, its overrides and all that it extends; `None` if one could not be read.
fn assigned_names(model: &Model) -> Option<FxHashSet<&str>> {
    let mut names: FxHashSet<_> = model.overrides.keys().map(|name| name.as_str()).collect();
    let mut next = Some(model);
    while let Some(model) = next.take() {
        for &id in &model.tree.top_level {
            match model.tree[id].kind {
                DeclKind::Assignment { .. } => _ = names.insert(model.tree[id].name.text.as_str()),
                DeclKind::Extends { .. } => next = Some(model.linked_file(id)?.model.as_ref()?),
                _ => {}
            }
        }
    }
    Some(names)
}
