//! Union types: of literals, or of objects under `@discriminator`.

use std::sync::Arc;

use ecow::EcoString;
use rustc_hash::FxHashMap;
use sinew_source::Span;
use sinew_syntax::TypeId;

use super::Checker;
use super::annotations::Setting;
use crate::types::{Discriminated, ObjectType, Rest, Type};

impl Checker<'_> {
    pub(super) fn union_type(&mut self, members: &[TypeId], span: Span, setting: Setting) -> Type {
        let mut inner = setting;
        inner.is_union_member = true;
        let members: Vec<_> =
            members.iter().map(|&it| (self.written(it, inner), self.tree[it].span)).collect();
        let all = Type::union(members.iter().map(|(ty, _)| ty.clone()));
        if members.iter().any(|(ty, _)| ty.is_unknown() || ty.is_from_schema()) {
            return Type::Any.nullable();
        }
        match setting.discriminator {
            Some(Some(key)) => self.discriminated(key, &members, setting),
            Some(None) => Type::Error,
            None => {
                if let Some((ty, span)) = members.iter().find(|(ty, _)| !is_literal(ty)) {
                    self.error(
                        "BCP293",
                        *span,
                        format!("`{ty}` is not a literal, so it cannot be in a union"),
                    );
                    self.help("a union of objects needs `@discriminator`");
                } else if all.kinds().count() != 1 && !setting.is_array_item {
                    self.error("BCP294", span, "the members of a union must be of one ARM type");
                }
                all
            }
        }
    }

    fn discriminated(&mut self, key: &str, members: &[(Type, Span)], setting: Setting) -> Type {
        let mut variants: Vec<(EcoString, Type)> = Vec::new();
        let mut seen = FxHashMap::<EcoString, Type>::default();
        for (member, span) in members {
            let own = match member.sole() {
                Some(Type::Discriminated(inner)) if inner.key == key => inner.variants.clone(),
                Some(Type::Null) if setting.is_union_member => continue,
                Some(Type::Object(object)) => match object.property(key).map(|it| &it.ty) {
                    Some(tag) if tag.is_unknown() => return Type::Any.nullable(),
                    Some(tag)
                        if !tag.is_nullable()
                            && tag.members().iter().all(|it| it.as_str().is_some()) =>
                    {
                        let values = tag.members().into_iter().filter_map(Type::as_str);
                        values.map(|value| (value.clone(), member.non_null())).collect()
                    }
                    _ => {
                        let message =
                            format!("'{key}' must be a required string literal in every member");
                        return self.fail("BCP364", *span, message);
                    }
                },
                _ => {
                    let message =
                        format!("`{member}` is not an object, so it cannot be discriminated");
                    return self.fail("BCP286", *span, message);
                }
            };
            for (value, variant) in own {
                match seen.insert(value.to_lowercase(), variant.clone()) {
                    None => variants.push((value, variant)),
                    Some(earlier) if earlier.is(&variant) => {}
                    Some(_) => {
                        let message = format!("two members have '{value}' as their '{key}'");
                        return self.fail("BCP365", *span, message);
                    }
                }
            }
        }
        let base = ObjectType::new("object", [], Rest::Doubted);
        let union =
            Type::Discriminated(Arc::new(Discriminated { base, key: key.into(), variants }));
        if members.iter().any(|(ty, _)| ty.is_nullable()) { union.nullable() } else { union }
    }
}

/// Only the outermost layer of an object or tuple is looked at.
fn is_literal(ty: &Type) -> bool {
    let is_narrow = |ty: &Type| {
        !matches!(ty, Type::Bool | Type::Int(_) | Type::String { .. } | Type::Array { .. })
    };
    ty.members().into_iter().all(|member| match member {
        Type::Object(object) => object.properties().iter().all(|it| is_narrow(&it.ty)),
        Type::Tuple(items) => items.iter().all(is_narrow),
        other => is_narrow(other),
    })
}
