//! Extensions, their configurations and their resources.

use ecow::EcoString;
use sinew_syntax::{DeclId, ExprId};

use super::Lowerer;
use super::resource::wrapped;
use crate::model::{Extension, Origin, Provider};
use crate::term::{Entry, Term, TermKind};

/// What the official compiler writes for `extension az`: the version of its own schemas.
const AZURE: (&str, &str) = ("AzureResourceManager", "0.2.896");

impl Lowerer<'_, '_> {
    pub(super) fn extensions(&mut self) -> Vec<Entry> {
        let model = self.model;
        let written = (0..model.extensions.len()).filter(|index| model.writes_extension(*index));
        written.filter_map(|index| self.extension(&model.extensions[index])).collect()
    }

    fn extension(&mut self, extension: &Extension) -> Option<Entry> {
        let (name, version) = match &extension.provider {
            Provider::Azure => AZURE,
            Provider::Other(types) => (types.name.as_str(), types.version.as_str()),
            Provider::Missing => return None,
        };
        let has_defaults = self.model.takes_extension_configs;
        let mut entries = vec![
            Entry::new(if has_defaults { "name" } else { "provider" }, Term::literal(name)),
            Entry::new("version", Term::literal(version)),
        ];
        if let Some(config) = extension.config {
            let default = |value| Term::object([Entry::new("defaultValue", value)]);
            let config = self.expr(config);
            entries.push(Entry::new(
                "config",
                if has_defaults { map_values(config, default) } else { config },
            ));
        }
        let span = extension.decl.map(|decl| self.tree[decl].span).unwrap_or_default();
        Some(
            Entry::new(extension.name.text.clone(), Term::object(entries).at(span))
                .at(extension.name.span),
        )
    }

    /// What a resource gives as its `import`.
    pub(super) fn extension_name(&self, decl: DeclId) -> Option<EcoString> {
        let extensions = &self.model.extensions;
        let extension = match &self.model.resource(decl)?.origin {
            Origin::Extension(ty) => &extensions[ty.extension],
            _ => extensions.iter().find(|it| it.is_azure() && it.decl.is_some())?,
        };
        Some(extension.name.text.clone())
    }

    pub(super) fn extension_body(&mut self, body: ExprId) -> Entry {
        let tree = self.tree;
        let sent = tree
            .properties(body)
            .filter(|it| tree.string(it.key).is_none_or(|key| key != "dependsOn"));
        Entry::new("properties", Term::object(sent.map(|it| self.entry(it))).at(tree[body].span))
    }

    /// A parameters file's `extensionConfig`.
    pub(super) fn assigned_config(&mut self, value: ExprId) -> Term {
        let (config, is_deferred) = self.watching_runtime(|this| this.expr(value));
        if is_deferred {
            let location = self.tree.at(self.tree[value].span);
            self.context.unsupported(location, "an external input in an `extensionConfig`");
        }
        config
    }

    /// A module's `extensionConfigs`.
    pub(super) fn extension_configs(&mut self, body: ExprId) -> Option<Entry> {
        let configs = self.tree.property(body, "extensionConfigs")?;
        let wrap = |config| map_values(config, |value| wrapped(value, CONFIG_SECRET));
        let values = map_values(self.expr(configs.value), wrap);
        Some(Entry::new("extensionConfigs", values).at(self.tree[configs.key].span))
    }
}

/// The key under which a configuration refers to a vault's secret.
pub(crate) const CONFIG_SECRET: &str = "keyVaultReference";

/// Changes each value of an object that is written out.
fn map_values(object: Term, change: impl Fn(Term) -> Term) -> Term {
    let TermKind::Object(entries) = object.kind else { return object };
    let changed =
        entries.into_iter().map(|Entry { key, value }| Entry { key, value: change(value) });
    Term::object(changed).at(object.span)
}

/// Whether it is part of another extension's configuration, and so is wrapped already.
pub(super) fn is_inherited(value: &Term) -> bool {
    match &value.kind {
        TermKind::Access(parts) => is_inherited(&parts[0]),
        TermKind::Call(name, args) if name == "tryGet" => args.first().is_some_and(is_inherited),
        TermKind::Call(name, _) => name == "extensions",
        _ => false,
    }
}
