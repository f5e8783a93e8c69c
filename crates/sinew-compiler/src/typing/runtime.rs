//! Values that ARM needs before it deploys anything, and so cannot read from what it deploys.

use rustc_hash::FxHashMap;
use sinew_source::Span;
use sinew_syntax::{DeclId, DeclKind, Deployable, ExprId, ExprKind};
use sinew_types::Flags;

use super::placement::reads_resource;
use super::{Checker, resources};
use crate::model::Symbol;
use crate::types::{Role, Type};

/// The properties of a resource that ARM evaluates first, beside its name, parent and scope.
const FIXED_PROPERTIES: [&str; 12] = [
    "extendedLocation",
    "identity",
    "kind",
    "location",
    "managedBy",
    "managedByExtended",
    "plan",
    "resourceGroup",
    "sku",
    "subscriptionId",
    "tags",
    "zones",
];

struct Runtime<'c, 'a> {
    checker: &'c mut Checker<'a>,
    /// The variables whose value, and the existing resources whose name, is known only at run
    /// time, each with the place where that starts.
    late: FxHashMap<DeclId, Span>,
}

/// An expression that is known only at run time.
struct RuntimeValue {
    expr: ExprId,
    origin: Span,
}

impl Checker<'_> {
    pub(super) fn check_runtime_values(&mut self) {
        let model = self.model;
        let mut runtime = Runtime { checker: self, late: FxHashMap::default() };
        model.order.iter().for_each(|&decl| runtime.declaration(decl));
        self.check_exports();
    }

    /// An export is copied into the file that imports it, which has none of this one's state.
    fn check_exports(&mut self) {
        let Self { tree, model, .. } = *self;
        let mut captured: FxHashMap<DeclId, DeclId> = FxHashMap::default();
        for &id in &model.order {
            let decl = &tree[id];
            if !matches!(decl.kind, DeclKind::Var { .. } | DeclKind::Func(_)) {
                continue;
            }
            let state = model.uses(id).iter().find_map(|used| match tree[used.target].kind {
                DeclKind::Param { .. } | DeclKind::Resource(_) | DeclKind::Module(_) => {
                    Some(used.target)
                }
                _ => captured.get(&used.target).copied(),
            });
            let Some(state) = state else { continue };
            captured.insert(id, state);
            if model.decorator(&decl.decorators, "export").is_some() {
                let message = format!(
                    "'{}' cannot be exported, since it uses '{}'",
                    decl.name.text, tree[state].name.text
                );
                self.error("BCP372", decl.decorators[0].span.to(decl.name.span), message);
            }
        }
    }
}

impl Runtime<'_, '_> {
    fn declaration(&mut self, id: DeclId) {
        let tree = self.checker.tree;
        match &tree[id].kind {
            DeclKind::Var { value, .. } => {
                if let ExprKind::For { body, .. } = tree[tree.unwrap(*value)].kind {
                    self.require(body, false, "BCP182", "the body of a variable's loop");
                }
                self.remember(id, *value);
            }
            DeclKind::Func(function) => {
                self.require(function.body, false, "BCP341", "a function's body")
            }
            DeclKind::Resource(syntax) | DeclKind::Module(syntax) => self.deployable(id, syntax),
            DeclKind::Extension { config: Some(config), .. }
                if self.checker.model.takes_extension_configs =>
            {
                self.require(*config, false, "BCP444", "an extension's default")
            }
            _ => {}
        }
        let Some(value) = tree[id].value() else { return };
        tree.walk(value, &mut |expr| {
            if let ExprKind::For { header, .. } = tree[expr].kind {
                self.require(header.source, false, "BCP178", "what a loop runs over");
            }
            true
        });
    }

    fn deployable(&mut self, id: DeclId, syntax: &Deployable) {
        let Checker { tree, model, .. } = *self.checker;
        if let Some(header) = syntax.header {
            self.require(header.source, false, "BCP178", "what a loop runs over");
        }
        let resource = model.resource(id);
        if syntax.existing {
            return model
                .body_property(id, "name")
                .into_iter()
                .for_each(|name| self.remember(id, name));
        }
        if let Some(condition) = syntax.condition {
            self.require(condition, false, "BCP177", "a condition");
        }
        let is_azures = resource.is_none_or(|it| it.ty.is_some());
        let declared = &self.checker.decls[id.index()];
        let body = if syntax.header.is_some() { declared.item() } else { declared.clone() };
        let has_schema = resource.is_some_and(|it| it.schema.is_some());
        for property in tree.properties(syntax.body) {
            let Some(key) = tree.string(property.key).map(|key| key.as_str()) else { continue };
            let is_link = is_azures && matches!(key, "scope" | "parent");
            let listed = body.as_object().and_then(|it| it.property(key));
            let is_fixed = match is_azures {
                true => {
                    is_link
                        || key == "name"
                        || resource.is_some()
                            && FIXED_PROPERTIES.contains(&key)
                            && (!has_schema || listed.is_some())
                }
                false => listed.is_some_and(|it| it.flags.has(Flags::DEPLOY_TIME_CONSTANT)),
            };
            if is_fixed {
                self.require(property.value, is_link, "BCP120", &format!("'{key}'"));
            }
        }
    }

    fn remember(&mut self, id: DeclId, value: ExprId) {
        let mut found = Vec::new();
        self.find(value, false, &mut found);
        self.late.extend(found.first().map(|late| (id, late.origin)));
    }

    fn require(&mut self, value: ExprId, is_link: bool, code: &str, subject: &str) {
        let mut found = Vec::new();
        self.find(value, is_link, &mut found);
        for RuntimeValue { expr, origin } in found {
            let span = self.checker.span(expr);
            let is_call_in_condition =
                code == "BCP177" && self.checker.model.builtin_call(expr).is_some();
            let message =
                format!("{subject} must be known before the deployment starts, and this is not");
            self.checker.error(if is_call_in_condition { "BCP066" } else { code }, span, message);
            self.checker.help("of an Azure resource, only `id`, `name`, `type` and `apiVersion` are; pass anything else to a module as a parameter");
            if origin != span {
                self.checker.relate(origin, "this is read while deploying");
            }
        }
    }

    /// With `is_link`, a resource is only named, not read.
    fn find(&self, expr: ExprId, is_link: bool, found: &mut Vec<RuntimeValue>) {
        let checker = &*self.checker;
        let Checker { tree, model, .. } = *checker;
        let here = RuntimeValue { expr, origin: tree[expr].span };
        let is_deployable = checker.type_of(expr).is_deployable();
        match &tree[expr].kind {
            _ if checker.is_nameof(expr) => {}
            ExprKind::Call { base: Some(base), .. } if checker.type_of(*base).is_deployable() => {
                found.push(here)
            }
            _ if model.builtin_call(expr).is_some_and(|(name, _)| reads_resource(&name.text)) => {
                found.push(here)
            }
            ExprKind::Property { base, name, .. } if checker.type_of(*base).is_deployable() => {
                self.find_in_access(here, *base, &Type::text(name.text.clone()), found);
            }
            ExprKind::Index { base, index, .. } if checker.type_of(*base).is_deployable() => {
                self.find_in_access(here, *base, checker.type_of(*index), found);
            }
            ExprKind::Name(_) | ExprKind::Child { .. } | ExprKind::Index { .. }
                if is_deployable && !is_link && model.reference(expr).is_some() =>
            {
                found.push(here);
            }
            ExprKind::Name(_) if is_deployable && is_link => {}
            kind => match model.symbol(expr).and_then(|it| self.late_variable(it)) {
                Some(origin) => found.push(RuntimeValue { expr, origin }),
                None => kind.for_each_child(|child| self.find(child, is_link, found)),
            },
        }
    }

    fn late_variable(&self, symbol: Symbol) -> Option<Span> {
        let Symbol::Decl(decl) = symbol else { return None };
        self.late.get(&decl).copied().filter(|_| self.checker.tree[decl].deployable().is_none())
    }

    fn find_in_access(
        &self,
        access: RuntimeValue,
        base: ExprId,
        key: &Type,
        found: &mut Vec<RuntimeValue>,
    ) {
        let role = self.checker.type_of(base).role();
        let keys: Option<Vec<_>> = key.members().into_iter().map(Type::as_str).collect();
        let Some(keys) =
            keys.filter(|keys| keys.iter().all(|it| resources::is_known_at_start(role, it)))
        else {
            return found.push(access);
        };
        if let Role::Resource(decl) = role
            && let Some(&origin) = self.late.get(&decl)
            && keys.iter().any(|key| *key == "id" || *key == "name")
        {
            return found.push(RuntimeValue { origin, ..access });
        }
        self.find(base, true, found);
    }
}
