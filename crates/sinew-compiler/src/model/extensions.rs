//! An extension, as one file sees it.

use std::sync::Arc;

use sinew_syntax::{DeclId, ExprId, Name};
use sinew_types::ExtensionTypes;

use super::{Namespace, Symbol};

pub(crate) struct Extension {
    /// What the file and its template call it. Empty if only its missing types would say.
    pub(crate) name: Name,
    /// Absent if `implicitExtensions` brings it in.
    pub(crate) decl: Option<DeclId>,
    /// What follows `with`.
    pub(crate) config: Option<ExprId>,
    pub(crate) provider: Provider,
}

pub(crate) enum Provider {
    Azure,
    Other(Arc<ExtensionTypes>),
    /// The reason has been reported or, in a lenient compilation, listed.
    Missing,
}

impl Extension {
    pub(crate) fn types(&self) -> Option<&ExtensionTypes> {
        match &self.provider {
            Provider::Other(types) => Some(types),
            _ => None,
        }
    }

    pub(crate) fn symbol(&self, index: usize) -> Symbol {
        match self.provider {
            Provider::Azure => Symbol::Namespace(Namespace::Az),
            Provider::Other(_) => Symbol::Extension(index),
            Provider::Missing => Symbol::Unknown,
        }
    }

    pub(crate) fn is_azure(&self) -> bool {
        matches!(self.provider, Provider::Azure)
    }

    pub(crate) fn is_missing(&self) -> bool {
        matches!(self.provider, Provider::Missing)
    }

    /// The name that at most one extension of a file may have.
    pub(crate) fn singleton(&self) -> Option<&str> {
        let own = self.types().filter(|it| it.is_singleton).map(|it| it.name.as_str());
        own.or(self.is_azure().then_some("az"))
    }
}
