//! Types, as the JSON schemas that ARM validates with.
//!
//! A union or a member of a named type can be written only when the types that it names are known,
//! and those may name it in turn. So each type is first drafted, with placeholders for such parts,
//! and then settled against the drafts of all definitions.
//!
//! This reads the written types, not the checker's. A schema keeps what a checked type drops:
//! `$ref`s by name, metadata, and the place from which a resource's type was derived.

mod derived;
mod secrecy;
mod settle;

use ecow::eco_format;
use sinew_arm::{Object, Value, object};
use sinew_source::Pointer;
use sinew_syntax::{Decl, DeclKind, Decorator, ExprKind, TypeId, TypeKind, TypeMember, UnaryOp};

use super::Lowerer;
use super::imports::DEFINITIONS;
use crate::exports::ExportKind;
use crate::marks::EXPORT_MARK;
use crate::model::Symbol;
use crate::term;
pub(super) use derived::is_derived;
pub(super) use secrecy::{has_secure_outputs, is_secure_output};

#[derive(Default)]
pub(super) struct State {
    /// Every definition, by name. Imported ones are settled already.
    drafts: Object,
    has_placeholders: bool,
}

impl Lowerer<'_, '_> {
    pub(super) fn draft_definitions(&mut self) {
        self.types.drafts = self.imports.definitions(ExportKind::Type).into_iter().collect();
        let tree = self.tree;
        for decl in tree.top_level.iter().map(|id| &tree[*id]) {
            if let DeclKind::Type { ty } = decl.kind {
                let draft = self.decorated(ty, &decl.decorators);
                self.types.drafts.insert_exact(decl.name.text.clone(), draft);
            }
        }
    }

    pub(super) fn definition(&mut self, decl: &Decl) -> Object {
        let draft = self.types.drafts.get(&decl.name.text).and_then(Value::as_object).cloned();
        self.settle(draft.unwrap_or_default(), decl.name.span)
    }

    pub(super) fn declared_schema(&mut self, decl: &Decl) -> Object {
        let schema = decl.declared_type().map(|ty| self.schema(ty, &decl.decorators));
        schema.unwrap_or_default()
    }

    pub(super) fn schema(&mut self, ty: TypeId, decorators: &[Decorator]) -> Object {
        let draft = self.decorated(ty, decorators);
        self.settle(draft, self.tree[ty].span)
    }

    pub(super) fn is_unknown_type(&self, decl: &Decl) -> bool {
        decl.declared_type().is_some_and(|ty| self.model.type_symbol(ty) == Some(Symbol::Unknown))
    }

    fn decorated(&mut self, ty: TypeId, decorators: &[Decorator]) -> Object {
        let model = self.model;
        let has = |name| model.decorator(decorators, name).is_some();
        let discriminator = self.decorator_value(decorators, "discriminator");
        let mut schema = self.draft(ty, discriminator.as_ref());
        self.apply_secrecy(&mut schema, ty, has("secure"));
        if let Some(values) = self.decorator_value(decorators, "allowed") {
            schema.insert("allowedValues", values);
        }
        if has("export") {
            add_metadata(&mut schema, object! { EXPORT_MARK => true });
        }
        if let Some(Value::Object(metadata)) = self.decorator_value(decorators, "metadata") {
            add_metadata(&mut schema, metadata);
        }
        for bound in ["minLength", "maxLength", "minValue", "maxValue"] {
            if let Some(value) = self.decorator_value(decorators, bound) {
                schema.insert(bound, value);
            }
        }
        if has("sealed") {
            schema.insert("additionalProperties", false);
        }

        if let Some(description) = self.decorator_value(decorators, "description") {
            add_metadata(&mut schema, object! { "description" => description });
        }
        schema
    }

    fn draft(&mut self, id: TypeId, discriminator: Option<&Value>) -> Object {
        let tree = self.tree;
        let reference = |name: &str| object! { "$ref" => eco_format!("{DEFINITIONS}{name}") };
        match (&tree[id].kind, self.model.type_symbol(id)) {
            (_, Some(Symbol::Decl(decl))) => reference(&tree[decl].name.text),
            (_, Some(Symbol::Imported(index))) => reference(&self.imports.name(index)),
            (_, Some(_)) | (TypeKind::Resource(_) | TypeKind::Error, _) => Object::new(),
            (TypeKind::Name(name), _) => builtin(&name.text),
            (TypeKind::Property { base, name }, _)
                if matches!(self.model.type_symbol(*base), Some(Symbol::Namespace(_))) =>
            {
                builtin(&name.text)
            }
            (TypeKind::Literal(_), _) => settle::of_literals(Vec::from_iter(self.literal(id))),
            (TypeKind::Object(members), _) => self.object_type(members),
            (TypeKind::Tuple(members), _) => {
                let items = members.iter().map(|it| self.decorated(it.ty, &it.decorators).into());
                object! { "type" => "array", "prefixItems" => items.collect::<Value>(), "items" => false }
            }
            (TypeKind::Array(item), _) => self.array_type(*item),
            (TypeKind::Union(members), _) => self.union(members, discriminator, false),
            (TypeKind::Nullable(inner), _) => {
                self.draft(*inner, discriminator).with("nullable", true)
            }
            (TypeKind::NonNull(inner), _) => {
                self.draft(*inner, discriminator).with("nullable", false)
            }
            (TypeKind::Paren(inner), _) => self.draft(*inner, discriminator),
            (TypeKind::Generic { base, args }, _) => self.derived_root(*base, args),
            (TypeKind::Property { base, name }, _) => {
                self.member_type(*base, Pointer::root().key("properties").key(&name.text))
            }
            (TypeKind::Index { base, index }, _) => {
                self.member_type(*base, Pointer::root().key("prefixItems").index(*index as usize))
            }
            (TypeKind::Items(base), _) => self.member_type(*base, Pointer::root().key("items")),
            (TypeKind::AdditionalProperties(base), _) => {
                self.member_type(*base, Pointer::root().key("additionalProperties"))
            }
        }
    }

    fn object_type(&mut self, members: &[TypeMember]) -> Object {
        let (mut properties, mut additional) = (Object::new(), None);
        for member in members {
            let schema = self.decorated(member.ty, &member.decorators);
            match &member.key {
                Some(key) => properties.insert_exact(key.text.clone(), schema),
                None => additional = Some(schema),
            }
        }
        let schema = object! { "type" => "object", "properties" => properties };
        additional
            .into_iter()
            .fold(schema, |schema, rest| schema.with("additionalProperties", rest))
    }

    /// ARM applies an array's `allowedValues` to each of its items.
    fn array_type(&mut self, item: TypeId) -> Object {
        let mut bare = item;
        while let TypeKind::Paren(inner) = self.tree[bare].kind {
            bare = inner;
        }
        match &self.tree[bare].kind {
            TypeKind::Literal(_) => self.union(&[bare], None, true),
            TypeKind::Union(members) => self.union(members, None, true),
            _ => object! { "type" => "array", "items" => self.draft(item, None) },
        }
    }

    fn literal(&mut self, id: TypeId) -> Option<Value> {
        let TypeKind::Literal(expr) = self.tree[id].kind else { return None };
        Some(match self.tree[expr].kind {
            ExprKind::Unary { op: UnaryOp::Not, operand } => {
                Value::Bool(matches!(self.tree[operand].kind, ExprKind::Bool(false)))
            }
            _ => term::json(&self.expr(expr)),
        })
    }
}

fn builtin(name: &ecow::EcoString) -> Object {
    if name == "any" {
        Object::new()
    } else {
        object! { "type" => name.clone() }
    }
}

fn add_metadata(schema: &mut Object, more: Object) {
    match schema.get_mut("metadata").and_then(Value::as_object_mut) {
        Some(metadata) => {
            more.iter().for_each(|(key, value)| metadata.insert(key.clone(), value.clone()))
        }
        None => schema.insert("metadata", more),
    }
}

/// The schema at a `$ref`.
fn referent<'a>(definitions: &'a Object, reference: &str) -> Option<&'a Object> {
    let pointer = Pointer::parse(reference.strip_prefix("#/definitions")?);
    within(definitions, &pointer)
}

fn within<'a>(schema: &'a Object, pointer: &Pointer) -> Option<&'a Object> {
    let mut steps = pointer.steps();
    let first = schema.get(&steps.next()?)?;
    let found = steps.try_fold(first, |value, step| match value {
        Value::Array(items) => items.get(step.parse::<usize>().ok()?),
        _ => value.get(&step),
    });
    found?.as_object()
}
