//! Resource and module declarations.

use ecow::eco_format;
use sinew_arm::{TargetScope, object};
use sinew_source::{Diagnostic, Severity};
use sinew_syntax::{DeclId, DeclKind, Deployable, ExprId, Member};

use super::extensions::is_inherited;
use super::identity::{MANAGEMENT_GROUPS, Place, own_subscription};
use super::version::RESOURCE_OPTIONS;
use super::{Lowerer, Resource};
use crate::host::ExternalModule;
use crate::model::{DeclaredScope, Link};
use crate::term::{Entry, Term, TermKind};

/// The key under which a parameter refers to a vault's secret.
pub(crate) const PARAMETER_SECRET: &str = "reference";

/// Properties of a body that are not passed on as they are written.
const INTERPRETED: [&str; 5] = ["name", "parent", "scope", "dependsOn", "asserts"];

impl Lowerer<'_, '_> {
    /// Nested resources come first, then the others, then modules.
    pub(super) fn resources(&mut self) -> Vec<Resource> {
        let (tree, model) = (self.tree, self.model);
        let mut decls: Vec<_> = tree.decl_ids().filter(|decl| self.is_emitted(*decl)).collect();
        decls.sort_by_key(|decl| match model.resource(*decl).map(|it| it.nested_in) {
            Some(Some(parent)) => (0, Some(parent)),
            Some(None) => (1, None),
            None => (2, None),
        });
        let lowered = decls.into_iter().filter_map(|decl| {
            let deployable = tree[decl].deployable()?;
            Some(self.in_own_loop(decl, |this| this.resource(decl, deployable)))
        });
        lowered.collect()
    }

    pub(super) fn is_emitted(&self, decl: DeclId) -> bool {
        match &self.tree[decl].kind {
            DeclKind::Resource(resource) => {
                self.model.extension_type(decl).is_some()
                    || self.model.resource(decl).is_some_and(|it| it.ty.is_some())
                        && (!resource.existing || self.is_named_in_template(decl))
            }
            kind => matches!(kind, DeclKind::Module(_)),
        }
    }

    fn resource(&mut self, decl: DeclId, deployable: &Deployable) -> Resource {
        let decorators = &self.tree[decl].decorators;
        let batch_size = self.decorator_argument(decorators, "batchSize");
        let description = self.decorator_argument(decorators, "description");
        for member in self.tree.members(deployable.body) {
            if let Member::Spread(value) = member {
                self.error(
                    "BCP401",
                    self.tree[*value].span,
                    "`...` cannot be used directly in a body",
                );
            }
        }
        let body = match self.model.resource(decl) {
            Some(_) => self.resource_body(decl, deployable.body),
            None => self.module_body(decl, deployable.body),
        };
        Resource {
            decl,
            symbolic_name: self.symbolic_name(decl),
            source: deployable.header.map(|header| self.expr(header.source)),
            batch_size,
            condition: self.condition(decl),
            is_existing: deployable.existing,
            extension: self.extension_name(decl),
            ty: self.type_of(decl),
            body,
            depends_on: self.dependencies(decl),
            description,
        }
    }

    /// The official compiler refuses a computed scope, but ignores one that a variable holds.
    fn check_scope(&mut self, decl: DeclId) {
        let (DeclaredScope::Invalid, Some(value)) =
            (self.model.scope(decl), self.model.body_property(decl, "scope"))
        else {
            return;
        };
        let help = "name a resource or call a function such as `resourceGroup(…)`, with any condition in its arguments";
        let error = self
            .model
            .error("BCP420", self.tree[value].span, "a scope cannot be computed")
            .with_help(help);
        self.context.report(match self.model.symbol(value) {
            Some(_) => Diagnostic {
                severity: Severity::Warning,
                message: "a scope cannot be computed, so this one is ignored".into(),
                ..error
            },
            None => error,
        });
    }

    /// Its own condition, and those of the resources around it.
    pub(super) fn condition(&mut self, decl: DeclId) -> Option<Term> {
        let outer = self.model.resource(decl).and_then(|it| it.nested_in);
        let outer = outer.and_then(|outer| self.condition(outer));
        let own = self.tree[decl].deployable()?.condition.map(|condition| self.expr(condition));
        match (outer, own) {
            (Some(outer), Some(own)) => {
                let span = own.span;
                Some(Term::call("and", [outer, own]).at(span))
            }
            (outer, own) => own.or(outer),
        }
    }

    fn resource_body(&mut self, decl: DeclId, body: ExprId) -> Vec<Entry> {
        let tree = self.tree;
        let mut entries = match self.model.extension_type(decl) {
            Some(_) => vec![self.extension_body(body)],
            None => self.azure_body(decl, body),
        };
        let options = RESOURCE_OPTIONS.into_iter().filter_map(|name| {
            let args = self.model.decorator(&tree[decl].decorators, name)?;
            Some(Entry::new(name, Term::array(self.exprs(args))))
        });
        let options: Vec<_> = options.collect();
        entries
            .extend((!options.is_empty()).then(|| Entry::new("@options", Term::object(options))));
        entries
    }

    fn azure_body(&mut self, decl: DeclId, body: ExprId) -> Vec<Entry> {
        let tree = self.tree;
        self.check_scope(decl);
        let place = self.place(decl);
        let mut entries = self.scope_entries(body, place);
        entries.push(self.name_entry(decl, body));
        for property in tree.properties(body) {
            if !tree.string(property.key).is_some_and(|key| INTERPRETED.contains(&key.as_str())) {
                entries.push(self.entry(property));
            }
        }
        entries
    }

    fn module_body(&mut self, decl: DeclId, body: ExprId) -> Vec<Entry> {
        self.check_scope(decl);
        let place = self.place(decl);
        let location = match (&place, self.model.target_scope) {
            (Place::ResourceGroup { .. }, _) => None,
            (_, TargetScope::ResourceGroup) => Some("resourceGroup"),
            _ => Some("deployment"),
        };
        let mut entries = vec![self.name_entry(decl, body)];
        entries.extend(self.scope_entries(body, place));
        entries.extend(
            location.map(|of| Entry::new("location", Term::call(of, []).member("location"))),
        );
        entries.extend(self.tree.property(body, "identity").map(|identity| self.entry(identity)));

        let mut properties = vec![
            Entry::new(
                "expressionEvaluationOptions",
                Term::verbatim(object! { "scope" => "inner" }),
            ),
            Entry::new("mode", Term::literal("Incremental")),
        ];
        if let Some(params) = self.tree.property(body, "params") {
            let values = self.expr(params.value);
            properties
                .push(Entry::new("parameters", arguments(values)).at(self.tree[params.key].span));
        }
        properties.extend(self.extension_configs(body));
        properties.push(self.module_template(decl));
        entries.push(Entry::new("properties", Term::object(properties)));
        entries
    }

    fn module_template(&self, decl: DeclId) -> Entry {
        let link = |key, target: &str| {
            Entry::new("templateLink", Term::verbatim(object! { key => target }))
        };
        let path = self.tree[decl].path();
        let entry = match self.model.link(decl) {
            Link::File {
                external: Some(ExternalModule { template_spec: Some(id), .. }), ..
            } => link("id", id),
            Link::File { file, .. } => {
                let template = file.template().cloned().unwrap_or_default();
                Entry::new("template", TermKind::Template(decl, template).into())
            }
            Link::Unavailable | Link::Broken => {
                link("uri", path.and_then(|path| self.tree.string(path)).map_or("", |it| it))
            }
        };
        entry.at(path.map(|path| self.tree[path].span).unwrap_or_default())
    }

    fn name_entry(&mut self, decl: DeclId, body: ExprId) -> Entry {
        let name = self.full_name(decl);
        self.entry_for(body, "name", "name", name)
    }

    /// An entry that stands for the property `written`, if the body has it.
    fn entry_for(&self, body: ExprId, written: &str, key: &str, value: Term) -> Entry {
        match self.tree.property(body, written) {
            Some(property) => Entry::new(key, value.at(self.tree[property.value].span))
                .at(self.tree[property.key].span),
            None => Entry::new(key, value),
        }
    }

    fn scope_entries(&self, body: ExprId, place: Place) -> Vec<Entry> {
        let target = self.model.target_scope;
        let (subscription, group, scope) = match place {
            Place::Tenant => {
                (None, None, (target != TargetScope::Tenant).then(|| Term::literal("/")))
            }
            Place::ManagementGroup(name) => (
                None,
                None,
                name.map(|name| Term::format(eco_format!("{MANAGEMENT_GROUPS}/{{0}}"), [name])),
            ),
            Place::Subscription(id) => {
                (id.or((target == TargetScope::ResourceGroup).then(own_subscription)), None, None)
            }
            Place::ResourceGroup { subscription, name } => (subscription, name, None),
            Place::Resource(id) => (None, None, Some(id)),
        };
        let entries =
            [("subscriptionId", subscription), ("resourceGroup", group), ("scope", scope)];
        entries
            .into_iter()
            .filter_map(|(key, value)| Some(self.entry_for(body, "scope", key, value?)))
            .collect()
    }
}

/// A module's `params`, with each value wrapped as a deployment wants it.
fn arguments(values: Term) -> Term {
    let TermKind::Object(entries) = values.kind else {
        let span = values.span;
        let wrap = [Term::literal("value"), argument(Term::named("lambdaVariables", "value"))];
        return Term::call("mapValues", [values, Term::call("lambda", wrap)]).at(span);
    };
    let wrapped = entries.into_iter().map(|Entry { key, mut value }| {
        if let TermKind::Loop(each) = &mut value.kind {
            each.rename("value");
            each.has_expression_input = true;
        }
        let key = key.as_str().map(|name| Term::verbatim(name).at(key.span)).unwrap_or(key);
        Entry { key, value: argument(value) }
    });
    Term::object(wrapped).at(values.span)
}

fn argument(value: Term) -> Term {
    wrapped(value, PARAMETER_SECRET)
}

/// Each branch of a condition is wrapped by itself, since either may be a secret's reference.
pub(super) fn wrapped(value: Term, secret_key: &'static str) -> Term {
    if is_inherited(&value) {
        return value;
    }
    let span = value.span;
    let wrapped = match value.kind {
        TermKind::Call(name, mut args) if name == "if" => {
            let branches = args.split_off(1).into_iter().map(|it| wrapped(it, secret_key));
            Term::call(name, args.into_iter().chain(branches))
        }
        TermKind::Call(name, args) if name == "getSecret" => secret_reference(secret_key, args),
        kind => Term::object([Entry::new("value", Term { kind, span })]),
    };
    wrapped.at(span)
}

/// Builds a reference to a secret from a vault's id, the secret's name and perhaps its version.
pub(crate) fn secret_reference(key: &str, args: impl IntoIterator<Item = Term>) -> Term {
    let mut args = args.into_iter();
    let vault = Entry::new("keyVault", Term::object(args.next().map(|id| Entry::new("id", id))));
    let secret = ["secretName", "secretVersion"]
        .into_iter()
        .zip(args)
        .map(|(key, value)| Entry::new(key, value));
    Term::object([Entry::new(key, Term::object([vault].into_iter().chain(secret)))])
}
