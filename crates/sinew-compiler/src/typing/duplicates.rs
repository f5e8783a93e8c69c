//! Two declarations, or the iterations of one loop, that are sure to deploy the same resource, or
//! modules of the same name.

use std::fmt::Write;

use indexmap::IndexMap;
use sinew_syntax::{DeclId, DeclKind, ExprId};

use super::Checker;
use super::scopes::MAX_ANCESTORS;
use crate::model::{DeclaredScope, Symbol};

impl Checker<'_> {
    pub(super) fn check_duplicate_deployments(&mut self) {
        let mut groups: IndexMap<String, Vec<DeclId>> = IndexMap::new();
        for id in self
            .tree
            .decl_ids()
            .filter(|id| self.tree[*id].deployable().is_some_and(|it| !it.existing))
        {
            let mut identity =
                Identity { checker: self, text: String::new(), ancestors: MAX_ANCESTORS };
            if identity.declaration(id).is_some() {
                groups.entry(identity.text).or_default().push(id);
            }
        }
        for group in groups.values().filter(|group| group.len() > 1) {
            for &id in group {
                let Some(name) = self.model.body_property(id, "name") else { continue };
                let other = &self.tree[group[usize::from(group[0] == id)]].name;
                let (code, what) = match self.tree[id].kind {
                    DeclKind::Module(_) => ("BCP122", "name and scope"),
                    _ => ("BCP121", "type, name and scope"),
                };
                let message = format!(
                    "'{}' has the same {what} as '{}'",
                    self.tree[id].name.text, other.text
                );
                self.error(code, self.span(name), message);
                self.relate(other.span, "also declared here");
            }
        }
    }
}

impl Checker<'_> {
    /// A loop deploys one thing many times unless its variables decide a name or a place.
    pub(super) fn check_repeated_names(&mut self) {
        let Self { tree, model, .. } = *self;
        for id in tree.decl_ids() {
            let syntax = tree[id].deployable().filter(|it| !it.existing);
            let Some(header) = syntax.and_then(|it| it.header) else { continue };
            let is_untyped = model.resource(id).is_some_and(|it| it.ty.is_none());
            if is_untyped || model.body_property(id, "name").is_none() {
                continue;
            }
            let mut varies = self.has_syntax_error(tree[id].span);
            for key in ["name", "parent", "scope"] {
                let Some(value) = model.body_property(id, key) else { continue };
                tree.walk(value, &mut |expr| {
                    let Some(Symbol::Local(local)) = model.symbol(expr) else { return !varies };
                    varies |= local == header.item || Some(local) == header.index;
                    false
                });
            }
            if !varies {
                let message = "every turn of this loop has the same name and place";
                self.warn("BCP179", tree[id].name.span, message);
                self.help(format!("use '{}' in its name", tree[header.item].text));
            }
        }
    }
}

/// Spells out what a declaration deploys. Each method gives `None` where that may vary.
struct Identity<'c, 'a> {
    checker: &'c Checker<'a>,
    text: String,
    /// How many more may be followed.
    ancestors: usize,
}

impl Identity<'_, '_> {
    fn declaration(&mut self, id: DeclId) -> Option<()> {
        let Checker { tree, model, .. } = *self.checker;
        self.ancestors = self.ancestors.checked_sub(1)?;
        let syntax = tree[id].deployable()?;
        let is_always =
            syntax.condition.is_none_or(|it| self.checker.type_of(it).as_bool() == Some(true));
        if !is_always || self.checker.has_syntax_error(tree[id].span) {
            return None;
        }
        let resource = model.resource(id);
        match resource {
            Some(resource) => self.text.push_str(&resource.ty.as_ref()?.name.to_ascii_lowercase()),
            None => drop(self.checker.interface_of(id)?),
        }
        self.literal(model.body_property(id, "name")?)?;
        let owner = match (resource.and_then(|it| it.parent), model.scope(id)) {
            (Some(owner), _) | (None, DeclaredScope::Resource(owner)) => owner,
            (None, DeclaredScope::Inherited) => {
                return write!(self.text, " in {}", model.target_scope.function()).ok();
            }
            (None, _) => {
                let (function, args) =
                    model.builtin_call(model.definition(model.body_property(id, "scope")?))?;
                write!(self.text, " in {}", function.text).ok()?;
                return args.iter().try_for_each(|&arg| self.literal(arg));
            }
        };
        self.text.push_str(" of ");
        owner.indexed.is_none().then(|| self.declaration(owner.decl))?
    }

    /// The official compiler compares literals only, so a name from a parameter is never a clash.
    fn literal(&mut self, expr: ExprId) -> Option<()> {
        write!(self.text, " {:?}", self.checker.type_of(expr).as_str()?).ok()
    }
}
