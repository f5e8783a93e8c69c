//! Types that are worked out after they are first named: recursive ones, and Azure's schemas.

use std::sync::{Arc, OnceLock, Weak};

use ecow::EcoString;
use sinew_types::{Flags, Node, NodeId, ObjectNode, Schemas};

use super::unrolling::unrolled;
use super::{Discriminated, ObjectType, Property, Rest, Role, Type};

pub(crate) struct Deferred {
    value: OnceLock<Type>,
    source: Source,
}

enum Source {
    /// The definition holds this mention of itself, so a strong link back would never be freed.
    Alias(EcoString, Weak<OnceLock<Type>>),
    Schema {
        schemas: Schemas,
        node: NodeId,
        view: View,
        /// The object and the position in it, if this is the type of a property.
        owner: Option<(NodeId, u32)>,
    },
}

/// Which of a schema's properties a type has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum View {
    Resource,
    /// `resourceInput<>`: what can be written.
    Input,
    /// `resourceOutput<>`: what can be read.
    Output,
}

/// A named type that may refer to itself. It must be kept for as long as its types are used.
#[derive(Clone)]
pub(crate) struct Alias {
    definition: Arc<OnceLock<Type>>,
    /// What stands for it until it is defined.
    mention: Type,
}

impl Alias {
    pub(crate) fn new(name: impl Into<EcoString>) -> Self {
        let definition = Arc::default();
        Self { mention: Source::Alias(name.into(), Arc::downgrade(&definition)).into(), definition }
    }

    pub(crate) fn get(&self) -> Type {
        self.definition.get().unwrap_or(&self.mention).clone()
    }

    /// Only an object or an array may stand between an alias and one that is still open.
    /// Otherwise following it might never end.
    pub(crate) fn define(&self, ty: Type) -> Type {
        let is_open = match &ty {
            Type::Union(members) => members.iter().any(Type::is_open_alias),
            single => single.is_open_alias(),
        };
        self.definition.get_or_init(|| if is_open { Type::Any.nullable() } else { ty }).clone()
    }
}

impl From<Source> for Type {
    fn from(source: Source) -> Self {
        Self::Deferred(Arc::new(Deferred { value: OnceLock::new(), source }))
    }
}

impl Type {
    pub(crate) fn of_schema(schemas: &Schemas, node: NodeId, view: View) -> Self {
        Source::Schema { schemas: schemas.clone(), node, view, owner: None }.into()
    }

    /// Never `Deferred`. An alias that is still being defined is `any`.
    pub(crate) fn resolved(&self) -> &Self {
        let Self::Deferred(deferred) = self else { return self };
        match &deferred.source {
            Source::Alias(_, definition) => {
                match definition.upgrade().as_deref().and_then(OnceLock::get) {
                    Some(defined) => deferred.value.get_or_init(|| unrolled(defined)).resolved(),
                    None => &Self::Any,
                }
            }
            &Source::Schema { ref schemas, node: id, view, .. } => {
                deferred.value.get_or_init(|| {
                    // The pack remembers a failed read, which is reported once for the whole file.
                    schemas
                        .node(id)
                        .map_or(Self::Any, |node| Reader { schemas, id, view }.node(&node))
                })
            }
        }
    }

    fn source(&self) -> Option<&Source> {
        match self {
            Self::Deferred(deferred) => Some(&deferred.source),
            _ => None,
        }
    }

    /// Another mention of the same alias, which has not been followed yet.
    pub(super) fn mentioned_again(&self) -> Option<Self> {
        let Source::Alias(name, definition) = self.source()? else { return None };
        Some(Source::Alias(name.clone(), definition.clone()).into())
    }

    /// What a schema says of the property that has this type.
    pub(crate) fn schema_description(&self) -> Option<String> {
        let Source::Schema { schemas, owner, .. } = self.source()? else { return None };
        owner.and_then(|(object, position)| schemas.description(object, position as usize))
    }

    /// The values that a schema names for a string that may also have any other.
    pub(crate) fn suggested_values(&self) -> Vec<EcoString> {
        let Some(Source::Schema { schemas, node, .. }) = self.source() else { return Vec::new() };
        match schemas.node(*node).as_deref() {
            Ok(Node::Enum { values, open: true }) => values.clone(),
            _ => Vec::new(),
        }
    }

    pub(crate) fn is_from_schema(&self) -> bool {
        match self {
            Self::Deferred(deferred) => matches!(deferred.source, Source::Schema { .. }),
            Self::Union(members) => members.iter().any(Self::is_from_schema),
            _ => false,
        }
    }

    pub(super) fn alias_name(&self) -> Option<&str> {
        match self.source()? {
            Source::Alias(name, _) => Some(name),
            Source::Schema { .. } => None,
        }
    }

    fn is_open_alias(&self) -> bool {
        let Some(Source::Alias(_, definition)) = self.source() else { return false };
        definition.upgrade().is_some_and(|it| it.get().is_none())
    }
}

struct Reader<'a> {
    schemas: &'a Schemas,
    id: NodeId,
    view: View,
}

impl Reader<'_> {
    fn node(&self, node: &Node) -> Type {
        match node {
            Node::Any | Node::Union(_) => Type::Any,
            Node::Null => Type::Null,
            Node::Bool => Type::Bool,
            Node::Int(bounds) => Type::Int(*bounds),
            Node::String { length, sensitive, .. } => {
                Type::String { length: *length, secure: *sensitive }
            }
            Node::Enum { open: true, .. } => Type::STRING,
            Node::Enum { values, .. } => Type::union(values.iter().cloned().map(Type::text)),
            Node::Array { item, length } => {
                Type::Array { item: Arc::new(self.child(*item)), length: *length }
            }
            Node::Object(object) => self.object(object).into(),
            Node::Discriminated { base, key, variants } => {
                let variants = variants.iter().map(|(value, id)| (value.clone(), self.child(*id)));
                Type::Discriminated(Arc::new(Discriminated {
                    base: self.object(base),
                    key: key.clone(),
                    variants: variants.collect(),
                }))
            }
        }
    }

    fn object(&self, object: &ObjectNode) -> ObjectType {
        let properties = object.properties.iter().zip(0..).map(|(property, position)| {
            let flags = match self.view {
                View::Resource => property.flags,
                View::Input => property.flags.without(Flags::WRITE_ONLY),
                View::Output if property.flags.has(Flags::WRITE_ONLY) => Flags::WRITE_ONLY,
                View::Output => property.flags.without(Flags::READ_ONLY),
            };
            let (schemas, owner) = (self.schemas.clone(), Some((self.id, position)));
            let source = Source::Schema { schemas, node: property.node, view: self.view, owner };
            Property::new(property.name.clone(), source.into(), flags)
        });
        let rest = object.additional.map_or(Rest::Refused, |id| Rest::Typed(self.child(id)));
        ObjectType::new(object.name.clone(), properties, rest)
            .with_role(Role::Schema)
            .secure_if(object.sensitive)
    }

    fn child(&self, node: NodeId) -> Type {
        Type::of_schema(self.schemas, node, self.view)
    }
}
