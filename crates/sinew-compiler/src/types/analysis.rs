//! What the checker found out about a file, kept for the tools that read its source.

use std::fmt;

use sinew_arm::Value;
use sinew_syntax::DeclId;

use super::{Alias, Kinds, Role, Type};

const MAX_SEARCHED_PARTS: usize = 2000;

/// The types in one file. Each list is indexed by the id of a syntax node.
pub(crate) struct Analysis {
    pub(crate) exprs: Vec<Type>,
    pub(crate) expected: Vec<Type>,
    pub(crate) decls: Vec<Type>,
    pub(crate) locals: Vec<Type>,
    pub(crate) written: Vec<Type>,
    /// Keeps the recursive ones among those types defined.
    pub(crate) _aliases: Vec<Alias>,
}

/// The type of a value. If the type is not known, each `is_…` method answers false.
#[derive(Clone, Copy)]
pub struct ValueType<'a>(pub(crate) &'a Type);

impl<'a> ValueType<'a> {
    pub fn is_known(self) -> bool {
        !self.0.is_unknown()
    }

    /// Whether the value has an error, which has been reported.
    pub fn is_error(self) -> bool {
        self.0.is_error()
    }

    pub fn is_nullable(self) -> bool {
        self.0.is_nullable()
    }

    /// A nullable string counts, as a nullable array does for [`Self::is_array`].
    pub fn is_string(self) -> bool {
        self.0.kinds() == Kinds::STRING
    }

    pub fn is_array(self) -> bool {
        self.0.kinds() == Kinds::ARRAY
    }

    /// Whether it is marked `@secure()`, or as sensitive by a schema.
    pub fn is_secure(self) -> bool {
        self.0.is_secure()
    }

    /// Whether it is secure, or is declared with a part that is.
    pub fn holds_secret(self) -> bool {
        let mut pending = vec![self.0];
        // A type may contain itself.
        for _ in 0..MAX_SEARCHED_PARTS {
            let Some(ty) = pending.pop() else { break };
            match ty.resolved() {
                _ if ty.is_secure() => return true,
                _ if ty.is_from_schema() => {}
                Type::Array { item, .. } => pending.push(item),
                Type::Tuple(parts) | Type::Union(parts) => pending.extend(parts.iter()),
                Type::Object(object) => pending.extend(object.properties().iter().map(|it| &it.ty)),
                Type::Discriminated(union) => pending.extend(union.variants.iter().map(|it| &it.1)),
                _ => {}
            }
        }
        false
    }

    pub fn is_from_schema(self) -> bool {
        self.0.is_from_schema()
    }

    /// Its only value, if it has just one and that is small.
    pub fn value(self) -> Option<Value> {
        self.0.value()
    }

    pub fn as_str(self) -> Option<&'a str> {
        self.0.as_str().map(|text| text.as_str())
    }

    /// A property that an object's type lists.
    pub fn property(self, name: &str) -> Option<Self> {
        Some(Self(&self.0.as_object()?.property(name)?.ty))
    }

    /// The resource or module of this file that a value of the type stands for.
    pub fn deployable(self) -> Option<DeclId> {
        match self.0.role() {
            Role::Resource(decl) | Role::ExtensionResource(decl) | Role::Module(decl) => Some(decl),
            _ => None,
        }
    }
}

impl fmt::Display for ValueType<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
