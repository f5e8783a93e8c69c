//! Checks decorators, and applies them to the types that they decorate.

use std::sync::Arc;

use sinew_source::Span;
use sinew_syntax::{Decorator, ExprId, ExprKind, UnaryOp};
use sinew_types::Bounds;

use super::Checker;
use super::expect::Site;
use crate::builtins::decorators::{RULES, Rule, Target};
use crate::builtins::{self, functions};
use crate::types::{Kinds, ObjectType, Property, Rest, Type};

impl<'a> Checker<'a> {
    /// Checks decorators, and gives the type that they make of the declared one.
    pub(super) fn decorate(
        &mut self,
        decorators: &[Decorator],
        target: Target,
        declared: Type,
    ) -> Type {
        let mut ty = declared.clone();
        let mut seen: Vec<(&str, Span, bool)> = Vec::new();
        for &Decorator { call, span } in decorators {
            let Some((rule, args)) = self.decorator_rule(call, target) else { continue };
            let is_bare = !self.is_qualified(call);
            if let Some((_, first, is_reported)) =
                seen.iter_mut().find(|it| is_bare && it.0 == rule.name)
            {
                let first = (!std::mem::replace(is_reported, true)).then_some(*first);
                for span in first.into_iter().chain([span]) {
                    self.error("BCP166", span, format!("`@{}` is given more than once", rule.name));
                }
                continue;
            }
            seen.extend(is_bare.then_some((rule.name, span, false)));
            if !self.decorator_arguments(rule, args, span) {
                continue;
            }
            if declared.may_be(rule.fits) || declared.is_from_schema() {
                ty = self.apply(rule.name, args.first().copied(), span, target, ty);
            } else {
                let message =
                    format!("`@{}` is for `{}`, not for `{declared}`", rule.name, rule.fits);
                self.error("BCP124", span, message);
            }
        }
        ty
    }

    /// The official compiler lets one that is written with `sys.` repeat, and stand on any property.
    fn is_qualified(&self, call: ExprId) -> bool {
        matches!(self.tree[call].kind, ExprKind::Call { base: Some(_), .. })
    }

    fn decorator_rule(
        &mut self,
        call: ExprId,
        target: Target,
    ) -> Option<(&'static Rule, &'a [ExprId])> {
        let Some((name, args)) = self.model.builtin_call(call) else {
            match &self.tree[call].kind {
                ExprKind::Name(name) if builtins::is_known(name) => {
                    self.error(
                        "BCP063",
                        self.span(call),
                        format!("write `@{name}()`, with parentheses"),
                    );
                }
                _ if self.has_syntax_error(self.span(call)) => {}
                _ => self.error(
                    "BCP141",
                    self.span(call),
                    "a decorator must be a call of a built-in function",
                ),
            }
            return None;
        };
        match RULES.iter().find(|rule| rule.name == name.text) {
            Some(rule) if (rule.stands_on)(target) => return Some((rule, args)),
            Some(_) if target == Target::Member && self.is_qualified(call) => {}
            Some(_) => {
                let (code, place) = target.refusal();
                self.error(code, name.span, format!("`@{}` cannot stand on {place}", name.text));
            }
            None if functions::exists(&name.text) => {
                self.error(
                    "BCP152",
                    name.span,
                    format!("'{}' is a function, not a decorator", name.text),
                );
            }
            None => self.unknown_function(name, RULES.iter().map(|rule| rule.name)),
        }
        None
    }

    fn decorator_arguments(&mut self, rule: &Rule, args: &[ExprId], span: Span) -> bool {
        let Some(expected) = rule.args else { return false };
        if args.len() != expected.len() {
            self.wrong_count(rule.name, &(expected.len()..=expected.len()), args.len(), span);
            return false;
        }
        args.iter().zip(expected).all(|(&arg, &kinds)| {
            let given = self.infer(arg);
            if !given.may_be(kinds) {
                self.wrong_argument("BCP070", arg, kinds);
            }
            self.require_constant(arg) && given.may_be(kinds) && !given.is_error()
        })
    }

    /// Reports each part of a value that is not written out or loaded from a file.
    pub(super) fn require_constant(&mut self, value: ExprId) -> bool {
        let mut computed = Vec::new();
        self.tree.walk(value, &mut |expr| match self.tree[expr].kind {
            ExprKind::Array(_) | ExprKind::Object(_) | ExprKind::Paren(_) => true,
            ExprKind::Unary { op: UnaryOp::Negate, .. } => true,
            ExprKind::Null | ExprKind::Bool(_) | ExprKind::Int(_) | ExprKind::String(_) => false,
            _ if self.type_of(expr).is_error() || self.model.loaded.contains_key(&expr) => false,
            _ => {
                computed.push(expr);
                false
            }
        });
        for &expr in &computed {
            self.error("BCP032", self.span(expr), "this must be a literal, not an expression");
        }
        computed.is_empty()
    }

    fn apply(
        &mut self,
        name: &str,
        arg: Option<ExprId>,
        span: Span,
        target: Target,
        ty: Type,
    ) -> Type {
        match (name, arg) {
            ("secure", _) => refine(ty, |ty| match ty {
                Type::String { secure, .. } => *secure = true,
                Type::Object(object) => Arc::make_mut(object).is_secure = true,
                _ => {}
            }),
            ("sealed", _) => self.seal(ty, span),
            ("allowed", Some(values)) => self.restrict(ty, values),
            ("minValue" | "maxValue" | "minLength" | "maxLength", Some(limit)) => {
                self.limit(ty, name, limit, span)
            }
            (_, Some(arg)) => {
                self.check_use(name, arg, span, target, &ty);
                ty
            }
            _ => ty,
        }
    }

    /// For the decorators that leave a type as it is.
    fn check_use(&mut self, name: &str, arg: ExprId, span: Span, target: Target, ty: &Type) {
        let given = self.tree.string(arg);
        match (name, target, ty.sole()) {
            (
                "batchSize",
                Target::Resource { is_loop: false } | Target::Module { is_loop: false },
                _,
            ) => {
                self.error("BCP155", span, "`@batchSize` needs a loop");
            }
            ("batchSize", ..) if self.type_of(arg).as_int().is_some_and(|size| size < 1) => {
                self.error("BCP154", self.span(arg), "a batch size must be at least 1");
            }
            ("metadata", ..) => {
                let description = Property::optional("description", Type::STRING);
                let metadata = ObjectType::new("metadata", [description], Rest::Typed(Type::Any));
                self.expect(arg, &metadata.into(), Site::value(span));
            }
            ("discriminator", _, Some(Type::Discriminated(union))) if given != Some(&union.key) => {
                self.error(
                    "BCP366",
                    span,
                    format!("this type is discriminated by '{}'", union.key),
                );
            }
            ("discriminator", _, sole)
                if !ty.is_unknown() && !matches!(sole, Some(Type::Discriminated(_))) =>
            {
                self.error("BCP363", span, "`@discriminator` needs a union of objects");
            }
            _ => {}
        }
    }

    fn seal(&mut self, ty: Type, span: Span) -> Type {
        if ty.is_from_schema() {
            return self.fail("BCP386", span, "a type that comes from a resource cannot be sealed");
        }
        if ty
            .as_object()
            .is_some_and(|it| matches!(&it.rest, Rest::Typed(rest) if !rest.is_unknown()))
        {
            self.error("BCP316", span, "a type with `*` cannot be sealed");
        }
        refine(ty, |ty| {
            if let Type::Object(object) = ty {
                Arc::make_mut(object).rest = Rest::Refused;
            }
        })
    }

    fn restrict(&mut self, ty: Type, values: ExprId) -> Type {
        let Type::Tuple(allowed) = self.type_of(values).clone() else { return ty };
        if allowed.is_empty() {
            self.error("BCP099", self.span(values), "`@allowed` needs at least one value");
        }
        if !ty.may_be(Kinds::ARRAY) {
            self.expect(values, &Type::array_of(ty.clone()), Site::value(self.span(values)));
            if allowed.iter().any(|value| value.misfit(&ty).is_some()) {
                return ty;
            }
        }
        ty.restricted_to(allowed.to_vec())
    }

    fn limit(&mut self, ty: Type, name: &str, limit: ExprId, span: Span) -> Type {
        let Some(value) = self.type_of(limit).as_int() else { return ty };
        if value < 0 && name.ends_with("Length") {
            self.error("BCP168", self.span(limit), "a length cannot be negative");
            return ty;
        }
        let mut is_empty = false;
        let limited = refine(ty, |ty| {
            if let Type::Int(bounds)
            | Type::String { length: bounds, .. }
            | Type::Array { length: bounds, .. } = ty
            {
                *if name.starts_with("min") { &mut bounds.min } else { &mut bounds.max } =
                    Some(value);
                is_empty =
                    matches!(*bounds, Bounds { min: Some(min), max: Some(max) } if min > max);
            }
        });
        if is_empty {
            self.error("BCP331", span, "the minimum is greater than the maximum");
        }
        limited
    }
}

/// Changes a type, or its one alternative to `null`. A type from a schema stays as it is.
fn refine(ty: Type, change: impl FnOnce(&mut Type)) -> Type {
    let Some(mut sole) = ty.sole().filter(|_| !ty.is_from_schema() && !ty.is_unknown()).cloned()
    else {
        return ty;
    };
    change(&mut sole);
    if ty.is_nullable() { sole.nullable() } else { sole }
}
