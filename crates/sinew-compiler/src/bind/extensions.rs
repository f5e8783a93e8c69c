//! Loads the extensions that a file declares, and those that its configuration brings in.

use std::sync::{Arc, LazyLock};

use ecow::EcoString;
use sinew_source::{Diagnostic, Span};
use sinew_syntax::{DeclId, DeclKind, Name};
use sinew_types::ExtensionTypes;

use crate::context::{Context, Lack, Unavailable};
use crate::host::ExtensionAddress;
use crate::model::{Extension, Model, Provider};
use crate::paths;

/// The limit on declared extensions, and also on implicit ones. It keeps look-ups cheap, since
/// each resource type is looked for in every extension.
const MAX_EXTENSIONS: usize = 100;

/// Kubernetes' own types are not shipped, so every resource has one that takes anything.
static KUBERNETES: LazyLock<Arc<ExtensionTypes>> = LazyLock::new(|| {
    let read = |file: &str| match file {
        "index.json" => Some(include_str!("kubernetes/index.json")),
        _ => Some(include_str!("kubernetes/types.json")),
    };
    Arc::new(ExtensionTypes::import(read).expect("these files are well formed"))
});

pub(super) fn resolve(model: &mut Model, context: &mut Context) {
    let tree = Arc::clone(&model.tree);
    let is_extension = |id: &&DeclId| matches!(tree[**id].kind, DeclKind::Extension { .. });
    let declared = Vec::from_iter(tree.top_level.iter().filter(is_extension));
    let configured = context.host.implicit_extensions(tree.file.path());
    let implicit = configured.filter(|_| !model.is_parameters_file()).unwrap_or(vec!["az".into()]);
    if declared.len().max(implicit.len()) > MAX_EXTENSIONS {
        let span = declared.get(MAX_EXTENSIONS).map(|id| tree[**id].keyword).unwrap_or_default();
        let message = format!("the file has more than {MAX_EXTENSIONS} extensions");
        context.report(model.error("limit-exceeded", span, message));
    }
    let mut loader = Loader { model, context };
    let declared = declared.into_iter().take(MAX_EXTENSIONS);
    let mut all = Vec::from_iter(declared.filter_map(|id| loader.declared(*id)));
    for extension in all.iter().filter(|it| it.singleton().is_some()) {
        if all.iter().filter(|it| it.singleton() == extension.singleton()).nth(1).is_some() {
            let message = "a file can declare this extension only once";
            loader.context.report(loader.model.error("BCP207", extension.name.span, message));
        }
    }
    for name in implicit.into_iter().take(MAX_EXTENSIONS) {
        if all.iter().all(|it| it.name.text != name) {
            let implicit = loader.implicit(name.into());
            let is_declared = |it: &Extension| it.singleton() == implicit.singleton();
            if implicit.singleton().is_none() || !all.iter().any(is_declared) {
                all.push(implicit);
            }
        }
    }
    model.extensions = all;
}

struct Loader<'a, 'h> {
    model: &'a Model,
    context: &'a mut Context<'h>,
}

type Loaded = Result<Provider, Box<Diagnostic>>;

impl Loader<'_, '_> {
    fn declared(&mut self, id: DeclId) -> Option<Extension> {
        let tree = &self.model.tree;
        let DeclKind::Extension { specification, config } = tree[id].kind else { return None };
        let span = tree[specification].span;
        let is_name = !tree.text(span).starts_with('\'');
        let written = tree.string(specification);
        let loaded = match written {
            None => Ok(Provider::Missing),
            Some(name) if is_name && name == "sys" => return None,
            Some(name) if is_name => self.named(name, span),
            Some(text) if text.contains(':') => {
                self.load(ExtensionAddress::Registry(text.into()), text, span)
            }
            Some(text) => (paths::resolve(text, &tree.at(span)).map_err(Box::new))
                .and_then(|path| self.load(ExtensionAddress::Archive(path), text, span)),
        };
        let provider = loaded.unwrap_or_else(|error| {
            if self.context.options.lenient {
                let (location, reason) = (tree.at(tree[id].keyword), error.message);
                let lack = Lack::Extension;
                self.context.found.unavailable.push(Unavailable { lack, location, reason });
            } else {
                self.context.report(*error);
            }
            Provider::Missing
        });
        let name = match (written.filter(|_| is_name), &provider) {
            _ if !tree[id].name.text.is_empty() => tree[id].name.clone(),
            (None, Provider::Other(types)) => Name { text: types.name.clone(), span },
            (name, _) => Name { text: name.cloned().unwrap_or_default(), span },
        };
        Some(Extension { name, decl: Some(id), config, provider })
    }

    fn implicit(&mut self, text: EcoString) -> Extension {
        let span = Span::default();
        let provider = self.named(&text, span).unwrap_or_else(|mut error| {
            if error.code == "BCP204" {
                error.code = "BCP397".into();
            }
            if !self.context.options.lenient {
                error.message = format!("in `implicitExtensions`: {}", error.message);
                self.context.report(*error);
            }
            Provider::Missing
        });
        Extension { name: Name { text, span }, decl: None, config: None, provider }
    }

    fn named(&mut self, name: &str, span: Span) -> Loaded {
        let (code, message) = match self.context.host.extension(self.model.tree.file.path(), name) {
            Some(address) => return self.load(address, name, span),
            None if matches!(name, "az" | "kubernetes") => {
                return self.load(ExtensionAddress::BuiltIn, name, span);
            }
            None if name == "microsoftGraph" => {
                ("BCP407", "the built-in extension 'microsoftGraph' is retired".into())
            }
            None => ("BCP204", format!("no extension is named '{name}'")),
        };
        let help = "give its address under `extensions` in bicepconfig.json";
        Err(self.model.error(code, span, message).with_help(help).into())
    }

    fn load(&mut self, address: ExtensionAddress, written: &str, span: Span) -> Loaded {
        let model = self.model;
        match (&address, written) {
            (ExtensionAddress::BuiltIn, "az") => return Ok(Provider::Azure),
            (ExtensionAddress::BuiltIn, "kubernetes") => {
                return Ok(Provider::Other(Arc::clone(&KUBERNETES)));
            }
            (ExtensionAddress::BuiltIn, _) => {
                let message = format!("'{written}' is configured as built in, but is not");
                return Err(model.error("BCP398", span, message).into());
            }
            (ExtensionAddress::Archive(path), _) => self.context.found.loaded.push(path.clone()),
            (ExtensionAddress::Registry(_), _) => {}
        }
        let types = self.context.host.extension_types(model.tree.file.path(), &address);
        types.map(Provider::Other).map_err(|error| {
            Diagnostic { help: error.help, ..model.error(error.code, span, error.message) }.into()
        })
    }
}
