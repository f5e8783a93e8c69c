//! Following a recursive type one level further, without making a cycle of `Arc`s.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Discriminated, ObjectType, Property, Rest, Type};

/// A copy in which each mention of an alias is a new one. Parts without any are shared.
pub(super) fn unrolled(ty: &Type) -> Type {
    Copies::default().of(ty).unwrap_or_else(|| ty.clone())
}

/// By address, since one part may be reached in very many ways.
#[derive(Default)]
struct Copies(FxHashMap<usize, Option<Type>>);

impl Copies {
    /// `None` if it mentions no alias.
    fn of(&mut self, ty: &Type) -> Option<Type> {
        let address = match ty {
            Type::Array { item, length } => {
                return Some(Type::Array { item: Arc::new(self.of(item)?), length: *length });
            }
            Type::Tuple(parts) | Type::Union(parts) => Arc::as_ptr(parts).addr(),
            Type::Object(object) => Arc::as_ptr(object).addr(),
            Type::Discriminated(union) => Arc::as_ptr(union).addr(),
            _ => return ty.mentioned_again(),
        };
        if let Some(known) = self.0.get(&address) {
            return known.clone();
        }
        let copy = match ty {
            Type::Tuple(parts) => self.all(parts.iter()).map(|parts| Type::Tuple(parts.into())),
            Type::Union(parts) => self.all(parts.iter()).map(|parts| Type::Union(parts.into())),
            Type::Object(object) => self.object(object).map(Type::from),
            Type::Discriminated(union) => self.discriminated(union),
            _ => None,
        };
        self.0.insert(address, copy.clone());
        copy
    }

    fn all<'a>(&mut self, parts: impl Iterator<Item = &'a Type>) -> Option<Vec<Type>> {
        let pairs = Vec::from_iter(parts.map(|part| (self.of(part), part)));
        pairs.iter().any(|(copy, _)| copy.is_some()).then(|| {
            pairs.into_iter().map(|(copy, part)| copy.unwrap_or_else(|| part.clone())).collect()
        })
    }

    fn object(&mut self, object: &ObjectType) -> Option<ObjectType> {
        let rest = if let Rest::Typed(rest) = &object.rest { Some(rest) } else { None };
        let listed = object.properties().iter();
        let mut types =
            self.all(rest.into_iter().chain(listed.clone().map(|it| &it.ty)))?.into_iter();
        let rest = rest.and_then(|_| types.next()).map_or_else(|| object.rest.clone(), Rest::Typed);
        let properties = listed.zip(types).map(|(it, ty)| Property { ty, ..it.clone() });
        let copy = ObjectType::new(object.name.clone(), properties, rest);
        Some(copy.with_role(object.role).secure_if(object.is_secure))
    }

    fn discriminated(&mut self, union: &Discriminated) -> Option<Type> {
        let own = || union.variants.iter().map(|(_, ty)| ty);
        let (base, types) = (self.object(&union.base), self.all(own()));
        if base.is_none() && types.is_none() {
            return None;
        }
        let tags = union.variants.iter().map(|(tag, _)| tag.clone());
        Some(Type::Discriminated(Arc::new(Discriminated {
            base: base.unwrap_or_else(|| union.base.clone()),
            key: union.key.clone(),
            variants: tags.zip(types.unwrap_or_else(|| own().cloned().collect())).collect(),
        })))
    }
}

#[cfg(test)]
mod tests {
    use super::super::Alias;
    use super::*;

    #[test]
    fn a_recursive_type_is_followed_to_any_depth_and_then_freed() {
        let alias = Alias::new("node");
        let next = Property::required("next", alias.get().nullable());
        let object = Arc::new(ObjectType::new("node", [next], Rest::Doubted));
        let watched = Arc::downgrade(&object);
        let defined = alias.define(Type::Object(object));
        let chain =
            std::iter::successors(Some(&defined), |it| Some(&it.as_object()?.property("next")?.ty));
        assert_eq!(chain.take(50).count(), 50);
        drop((alias, defined));
        assert!(watched.upgrade().is_none());
    }
}
