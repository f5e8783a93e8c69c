//! Whether a resource type is Azure's or an extension's.

use std::sync::Arc;

use ecow::{EcoString, eco_format};
use sinew_types::{ExtensionResource, Schemas};

use super::resources::is_segment;
use super::{Extension, Model, ResourceType};
use crate::spelling;

/// What the text of a resource type names.
pub(crate) enum NamedType {
    Azure(ResourceType),
    Extension(ExtensionType),
    /// It may belong to an extension that is missing.
    Unknown,
}

#[derive(Clone)]
pub(crate) struct ExtensionType {
    /// An index into [`Model::extensions`].
    pub(crate) extension: usize,
    /// With its `@version`, and spelt as the extension spells it.
    pub(crate) name: EcoString,
    pub(crate) nodes: Schemas,
    pub(crate) schema: Arc<ExtensionResource>,
}

pub(crate) struct TypeFault {
    pub(crate) code: &'static str,
    pub(crate) message: String,
}

impl TypeFault {
    fn malformed() -> Self {
        let message = "a resource type is written 'Namespace/type@2024-05-01'".into();
        Self { code: "BCP029", message }
    }
}

impl Model {
    /// Reads `type@version`, perhaps after `extension:`.
    pub(crate) fn named_type(
        &self,
        text: &str,
        azure: Option<&Schemas>,
    ) -> Result<NamedType, TypeFault> {
        let has_missing = self.extensions.iter().any(Extension::is_missing);
        if let Some((prefix, name)) = text.split_once(':').filter(|it| is_name(it.0)) {
            return self.qualified_type(prefix, name);
        }
        if let Some(listed) = self.unambiguous(|index| self.listed_type(index, text))? {
            return Ok(NamedType::Extension(listed));
        }
        // Some extensions name their types as Azure does.
        let is_azures = |ty: &ResourceType| {
            !has_missing
                || ty.name.to_ascii_lowercase().starts_with("microsoft.")
                || azure.is_some_and(|it| it.versions(&ty.name).is_ok_and(|it| !it.is_empty()))
        };
        let has_azure = self.extensions.iter().any(Extension::is_azure);
        if let Some(ty) = ResourceType::parse(text).filter(|ty| has_azure && is_azures(ty)) {
            return Ok(NamedType::Azure(ty));
        }
        if has_missing {
            return Ok(NamedType::Unknown);
        }
        let unlisted = self.unambiguous(|index| self.unlisted_type(index, text))?;
        unlisted.map(NamedType::Extension).ok_or_else(|| self.unknown_type("BCP029", text))
    }

    /// A nested resource names only its last segment, and may inherit the version.
    pub(crate) fn nested_type(
        &self,
        outer: &ExtensionType,
        text: &str,
    ) -> Result<NamedType, TypeFault> {
        let (prefix, text) = text.split_once(':').unwrap_or(("", text));
        if !prefix.is_empty() && self.extensions[outer.extension].name.text != prefix {
            let message = "a nested resource belongs to the same extension as its parent".into();
            return Err(TypeFault { code: "BCP210", message });
        }
        if text.contains('/') {
            let message = "a nested resource's type is one segment".into();
            return Err(TypeFault { code: "BCP156", message });
        }
        let (parent, version) =
            outer.name.split_at(outer.name.find('@').unwrap_or(outer.name.len()));
        let name = eco_format!("{parent}/{text}{}", if text.contains('@') { "" } else { version });
        self.type_in(outer.extension, &name).ok_or_else(|| self.unknown_type("BCP029", &name))
    }

    fn qualified_type(&self, prefix: &str, name: &str) -> Result<NamedType, TypeFault> {
        let is_nameless = |it: &Extension| it.name.text.is_empty();
        let Some(index) = self.extensions.iter().position(|it| it.name.text == prefix) else {
            let message = format!("the file has no extension named '{prefix}'");
            let may_be_missing = self.extensions.iter().any(is_nameless);
            return may_be_missing
                .then_some(NamedType::Unknown)
                .ok_or(TypeFault { code: "BCP208", message });
        };
        match &self.extensions[index] {
            it if it.is_missing() => Ok(NamedType::Unknown),
            it if it.is_azure() => {
                ResourceType::parse(name).map(NamedType::Azure).ok_or_else(TypeFault::malformed)
            }
            _ => self.type_in(index, name).ok_or_else(|| self.unknown_type("BCP209", name)),
        }
    }

    fn type_in(&self, extension: usize, name: &str) -> Option<NamedType> {
        let listed = self.listed_type(extension, name);
        listed.or_else(|| self.unlisted_type(extension, name)).map(NamedType::Extension)
    }

    fn listed_type(&self, extension: usize, name: &str) -> Option<ExtensionType> {
        let types = self.extensions[extension].types()?;
        let schema = Arc::clone(types.resource(name)?);
        Some(ExtensionType {
            extension,
            name: schema.name.clone(),
            nodes: types.nodes.clone(),
            schema,
        })
    }

    fn unlisted_type(&self, extension: usize, name: &str) -> Option<ExtensionType> {
        let types = self.extensions[extension].types()?;
        let mut parts = name.splitn(2, '@');
        let is_well_formed = parts.next()?.split('/').chain(parts).all(is_segment);
        let schema = types.fallback.clone().filter(|_| is_well_formed)?;
        Some(ExtensionType { extension, name: name.into(), nodes: types.nodes.clone(), schema })
    }

    /// Asks each extension for the type. It is a fault if more than one has it.
    fn unambiguous(
        &self,
        find: impl Fn(usize) -> Option<ExtensionType>,
    ) -> Result<Option<ExtensionType>, TypeFault> {
        let mut found = (0..self.extensions.len()).filter_map(find);
        let (Some(first), second) = (found.next(), found.next()) else { return Ok(None) };
        let Some(second) = second else { return Ok(Some(first)) };
        let [one, other] = [&first, &second].map(|it| &self.extensions[it.extension].name.text);
        let message = format!(
            "both '{one}' and '{other}' have this type, so say which, as in '{one}:{}'",
            first.name
        );
        Err(TypeFault { code: "BCP264", message })
    }

    fn unknown_type(&self, code: &'static str, name: &str) -> TypeFault {
        let mut others = self.extensions.iter().filter_map(Extension::types).peekable();
        if others.peek().is_none() && self.extensions.iter().any(Extension::is_azure) {
            return TypeFault::malformed();
        }
        let listed = others.flat_map(|types| types.resource_names());
        let nearest = spelling::nearest_name(name, listed);
        let guess = nearest.map(|it| format!("; did you mean '{it}'?")).unwrap_or_default();
        TypeFault {
            code,
            message: format!("no extension of this file has the type '{name}'{guess}"),
        }
    }
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && !text.contains(['/', '@'])
}
