//! Turns the types that are written in a file into [`Type`]s.

use std::sync::Arc;

use sinew_source::Span;
use sinew_syntax::{DeclId, DeclKind, Decorator, ExprKind, Name, TypeId, TypeKind, TypeMember};

use super::{Checker, resources};
use crate::builtins::decorators::Target;
use crate::model::{NamedType, Symbol};
use crate::types::{Alias, Declared, Export, Kinds, ObjectType, Property, Rest, Role, Type, View};

/// Types that are nested, or defined by each other, more deeply than this are `any`.
const MAX_TYPE_DEPTH: usize = 250;

/// Where a type is written, as far as that changes what it may be.
#[derive(Clone, Copy, Default)]
pub(super) struct Setting<'a> {
    /// The argument of the `@discriminator` above it, which is `None` if it is malformed.
    pub(super) discriminator: Option<Option<&'a str>>,
    pub(super) is_array_item: bool,
    pub(super) is_union_member: bool,
    is_dereferenced: bool,
}

impl<'a> Checker<'a> {
    /// The type of a `type` statement, worked out on first use.
    pub(super) fn alias(&mut self, id: DeclId) -> Type {
        if let Some(alias) = self.aliases.get(&id) {
            return alias.get();
        }
        let decl = &self.tree[id];
        let DeclKind::Type { ty } = decl.kind else { return Type::Error };
        let alias = Alias::new(decl.name.text.clone());
        self.aliases.insert(id, alias.clone());
        let mut defined = self.annotation(ty, &decl.decorators, Target::Type);
        if let (TypeKind::Object(_), Type::Object(object)) = (&self.tree[ty].kind, &mut defined) {
            Arc::make_mut(object).name = decl.name.text.clone();
        }
        alias.define(defined)
    }

    pub(super) fn annotation(&mut self, ty: TypeId, decorators: &[Decorator], on: Target) -> Type {
        let tree = self.tree;
        let discriminator = (self.model.decorator(decorators, "discriminator"))
            .map(|args| Some(tree.string(*args.first()?)?.as_str()));
        let written = self.written(ty, Setting { discriminator, ..Setting::default() });
        self.decorate(decorators, on, written)
    }

    pub(super) fn plain_annotation(&mut self, ty: TypeId) -> Type {
        self.written(ty, Setting::default())
    }

    pub(super) fn written(&mut self, id: TypeId, setting: Setting) -> Type {
        if self.type_depth == MAX_TYPE_DEPTH {
            return Type::Any.nullable();
        }
        self.type_depth += 1;
        let ty = match self.model.type_symbol(id) {
            Some(Symbol::Decl(decl)) => self.alias(decl),
            Some(Symbol::Imported(index)) => match self.import(index) {
                Some(Export::Type(ty)) => ty.clone(),
                _ => Type::Any.nullable(),
            },
            Some(_) => Type::Any.nullable(),
            None => self.constructed(id, setting),
        };
        self.type_depth -= 1;
        self.written[id.index()] = ty.clone();
        ty
    }

    fn constructed(&mut self, id: TypeId, setting: Setting) -> Type {
        let span = self.tree[id].span;
        match &self.tree[id].kind {
            TypeKind::Name(name) => self.builtin_type(name),
            TypeKind::Literal(value) => match self.infer(*value) {
                Type::Null if !setting.is_union_member => {
                    self.fail("BCP289", span, "`null` is not a type by itself; add `?` to a type")
                }
                _ if matches!(self.tree[*value].kind, ExprKind::Interpolation { .. }) => {
                    self.require_constant(*value);
                    Type::Error
                }
                literal => literal,
            },
            TypeKind::Object(members) => self.object_type(members),
            TypeKind::Tuple(members) => {
                Type::Tuple(members.iter().map(|it| self.member(it)).collect())
            }
            TypeKind::Array(item) => Type::array_of(
                self.written(*item, Setting { is_array_item: true, ..Setting::default() }),
            ),
            TypeKind::Union(members) => self.union_type(members, span, setting),
            TypeKind::Nullable(inner) => self.written(*inner, setting).nullable(),
            TypeKind::NonNull(inner) => self.written(*inner, setting).non_null(),
            TypeKind::Paren(inner) => self.written(*inner, setting),
            TypeKind::Property { base, name } if self.is_namespace(*base) => {
                self.builtin_type(name)
            }
            kind @ (TypeKind::Property { base, .. }
            | TypeKind::AdditionalProperties(base)
            | TypeKind::Index { base, .. }
            | TypeKind::Items(base)) => {
                let base =
                    self.written(*base, Setting { is_dereferenced: true, ..Setting::default() });
                self.part(&base, kind, span)
            }
            TypeKind::Generic { base, args } => self.resource_derived(*base, args, span, setting),
            TypeKind::Resource(_) | TypeKind::Error => Type::Error,
        }
    }

    fn is_namespace(&self, ty: TypeId) -> bool {
        matches!(self.model.type_symbol(ty), Some(Symbol::Namespace(_)))
    }

    /// Any other name has been reported by the binder.
    fn builtin_type(&mut self, name: &Name) -> Type {
        match name.text.as_str() {
            "any" => Type::Any,
            "array" => Type::any_array(),
            "bool" => Type::Bool,
            "int" => Type::INT,
            "object" => Type::any_object(),
            "string" => Type::STRING,
            "resourceInput" | "resourceOutput" | "resource" => {
                let message = format!("write `{}<'Namespace/type@version'>`", name.text);
                self.fail("BCP384", name.span, message)
            }
            _ => Type::Error,
        }
    }

    fn member(&mut self, member: &TypeMember) -> Type {
        self.annotation(member.ty, &member.decorators, Target::Member)
    }

    pub(super) fn declared(&self, name: &Name, decorators: &[Decorator]) -> Declared {
        let description =
            self.model.description(decorators).and_then(|it| self.type_of(it).as_str());
        Declared { at: Some(self.tree.at(name.span)), description: description.cloned() }
    }

    fn object_type(&mut self, members: &[TypeMember]) -> Type {
        let mut rest = if members.is_empty() { Rest::Typed(Type::Any) } else { Rest::Doubted };
        let mut properties = Vec::with_capacity(members.len());
        for member in members {
            let ty = self.member(member);
            match &member.key {
                Some(key) => properties.push(
                    Property::required(key.text.clone(), ty)
                        .declared(self.declared(key, &member.decorators)),
                ),
                None => rest = Rest::Typed(ty),
            }
        }
        let written = properties.len();
        let object = ObjectType::new("object", properties, rest);
        if object.properties().len() < written {
            let keys = members.iter().filter_map(|it| it.key.as_ref());
            self.repeated_keys(keys.map(|key| (key.text.as_str(), key.span)).collect());
        }
        object.into()
    }

    /// `base.name`, `base.*`, `base[0]` or `base[*]`.
    fn part(&mut self, base: &Type, access: &TypeKind, span: Span) -> Type {
        let Some(sole) = base.sole().filter(|_| !base.is_unknown()) else {
            return if base.is_error() || base.is_nullable() { base.clone() } else { Type::Any };
        };
        match (access, sole) {
            (TypeKind::Property { name, .. }, _) if name.span.range().is_empty() => Type::Error,
            (TypeKind::Property { name, .. }, Type::Object(object)) => {
                match object.property(&name.text) {
                    Some(property) => property.ty.clone(),
                    None if object.role == Role::Schema
                        && resources::common_property(&name.text).is_some() =>
                    {
                        Type::Any
                    }
                    None => self.no_such_property(object, name, true),
                }
            }
            (TypeKind::AdditionalProperties(_), Type::Object(object)) => match &object.rest {
                Rest::Typed(rest) => rest.clone(),
                _ => {
                    self.fail("BCP389", span, format!("`{base}` declares no additional properties"))
                }
            },
            (TypeKind::Property { .. } | TypeKind::AdditionalProperties(_), _) => {
                if sole.may_be(Kinds::OBJECT) {
                    return Type::Any;
                }
                self.fail("BCP055", span, format!("`{base}` has no properties"))
            }
            (TypeKind::Index { index, .. }, Type::Tuple(items)) => match items.get(*index as usize)
            {
                Some(item) => item.clone(),
                None => self.fail("BCP311", span, format!("`{base}` has no item {index}")),
            },
            (TypeKind::Index { .. }, _) => {
                self.fail("BCP388", span, format!("`{base}` is not a tuple, so it takes no index"))
            }
            (_, Type::Array { item, .. }) => Type::clone(item),
            _ => self.fail("BCP390", span, format!("`{base}` declares no type for all its items")),
        }
    }

    /// `resourceInput<'…'>` or `resourceOutput<'…'>`.
    fn resource_derived(
        &mut self,
        base: TypeId,
        args: &[TypeId],
        span: Span,
        setting: Setting,
    ) -> Type {
        let (TypeKind::Name(name) | TypeKind::Property { name, .. }) = &self.tree[base].kind else {
            return Type::Error;
        };
        let view = match name.text.as_str() {
            "resourceInput" | "resource" => View::Input,
            "resourceOutput" => View::Output,
            _ => {
                return self.fail(
                    "BCP383",
                    name.span,
                    format!("'{}' takes no arguments", name.text),
                );
            }
        };
        let &[argument] = args else {
            return self.fail("BCP071", span, format!("'{}' takes one resource type", name.text));
        };
        let Some(named) = self.resource_type_argument(argument) else { return Type::Error };
        if !setting.is_dereferenced {
            self.error("BCP394", span, "the type of a whole resource cannot be used");
            self.help("name one of its properties, as in `resourceInput<'…'>.properties`");
        }
        let (ty, schemas) = match (named, self.schemas) {
            (NamedType::Azure(ty), Some(schemas)) => (ty, schemas),
            (NamedType::Extension(ty), _) => {
                return Type::of_schema(&ty.nodes, ty.schema.body, view);
            }
            _ => return Type::Any,
        };
        match schemas.resource(&ty.name, &ty.api_version) {
            Ok(Some(schema)) => Type::of_schema(schemas, schema.body, view),
            _ => {
                self.no_schema(&ty, self.tree[argument].span);
                Type::Any
            }
        }
    }

    fn resource_type_argument(&mut self, argument: TypeId) -> Option<NamedType> {
        let span = self.tree[argument].span;
        let literal = match self.tree[argument].kind {
            TypeKind::Literal(_) => self.plain_annotation(argument),
            _ => Type::Any,
        };
        let Some(text) = literal.as_str() else {
            if !literal.is_error() {
                self.error("BCP070", span, "expected a string that names a resource type");
            }
            return None;
        };
        let named = self.model.named_type(text, self.schemas);
        named.map_err(|fault| self.error(fault.code, span, fault.message)).ok()
    }
}
