//! Reading a property or an item.

use sinew_source::{Severity, Span};
use sinew_syntax::{ExprId, ExprKind, Name};
use sinew_types::Flags;

use super::{Checker, resources};
use crate::model::Symbol;
use crate::spelling;
use crate::types::{Kinds, ObjectType, Rest, Role, Type};

/// A message lists at most this many of an object's properties.
const MAX_LISTED_PROPERTIES: usize = 12;

impl Checker<'_> {
    pub(super) fn property_access(&mut self, base: ExprId, name: &Name, safe: bool) -> Type {
        let object = self.infer(base);
        if object.is_error() || name.text.is_empty() {
            return Type::Error;
        }
        if !safe && !object.may_be(Kinds::OBJECT) {
            return self.not_accessible("BCP055", &object, name.span, "has no properties");
        }
        let property = self.property(&object, name, safe);
        self.through_null(base, Some(name), safe, property)
    }

    pub(super) fn index_access(
        &mut self,
        base: ExprId,
        index: ExprId,
        safe: bool,
        from_end: bool,
    ) -> Type {
        let (container, key) = (self.infer(base), self.infer(index));
        let span = self.span(index);
        if container.is_error() || key.is_error() {
            return Type::Error;
        }
        if !safe && !container.may_be(Kinds::ARRAY.or(Kinds::OBJECT)) {
            return self.not_accessible("BCP076", &container, self.span(base), "cannot be indexed");
        }
        let by_position = container.may_be(Kinds::ARRAY) && key.may_be(Kinds::INT);
        let by_name = container.may_be(Kinds::OBJECT) && key.may_be(Kinds::STRING);
        let name = key.as_str().map(|text| Name { text: text.clone(), span });
        let found = match (by_position, by_name, &name) {
            (true, false, _) => self.item(&container, key.as_int(), span, safe, from_end),
            (false, true, Some(name)) => self.property(&container, name, safe),
            (false, false, _) if !safe => {
                let (code, wanted) = match container.kinds() {
                    Kinds::ARRAY => ("BCP074", "an int"),
                    Kinds::OBJECT => ("BCP075", "a string"),
                    _ => ("BCP049", "an int or a string"),
                };
                self.fail(
                    code,
                    span,
                    format!("the index must be {wanted}, not `{}`", key.outline()),
                )
            }
            _ => Type::Any,
        };
        self.through_null(base, name.as_ref(), safe, found)
    }

    fn not_accessible(&mut self, code: &str, ty: &Type, span: Span, fault: &str) -> Type {
        // The official compiler does not hold a union to this.
        if ty.sole().is_none() {
            return Type::Any;
        }
        self.fail(code, span, format!("a value of type `{}` {fault}", ty.outline()))
    }

    fn item(
        &mut self,
        array: &Type,
        index: Option<i64>,
        span: Span,
        safe: bool,
        from_end: bool,
    ) -> Type {
        let (Some(Type::Tuple(items)), Some(index)) = (array.sole(), index) else {
            return if safe { Type::union([array.item(), Type::Null]) } else { array.item() };
        };
        let position = if from_end { (items.len() as i64).saturating_sub(index) } else { index };
        match usize::try_from(position).ok().and_then(|position| items.get(position)) {
            Some(item) => item.clone(),
            None if safe => Type::Any,
            None => self.fail(
                "BCP311",
                span,
                format!("index {index} is outside an array of length {}", items.len()),
            ),
        }
    }

    /// Of a union, a property that only some members have is `any`.
    fn property(&mut self, ty: &Type, name: &Name, safe: bool) -> Type {
        let object = match ty.sole() {
            Some(Type::Object(object)) => object,
            Some(Type::Discriminated(union)) => {
                return union.base.property(&name.text).map_or(Type::Any, |it| it.ty.clone());
            }
            _ => {
                let members = ty.members().into_iter().filter(|it| !matches!(it, Type::Null));
                let own =
                    |member: &Type| Some(member.as_object()?.property(&name.text)?.ty.clone());
                return Type::union(members.map(|member| own(member).unwrap_or_default()));
            }
        };
        let is_strict = object.role != Role::Schema;
        match (object.property(&name.text), &object.rest) {
            (Some(property), _) if property.flags.has(Flags::WRITE_ONLY) => {
                let severity = if is_strict { Severity::Error } else { Severity::Warning };
                let message =
                    format!("'{}' of `{}` can be set, but not read", name.text, object.name);
                self.report(severity, "BCP077", name.span, message);
                if is_strict { Type::Error } else { Type::Any }
            }
            (Some(property), _) => property.ty.clone(),
            (None, Rest::Typed(rest)) => rest.clone(),
            (None, Rest::Refused) if resources::unlisted_property(object, &name.text).is_none() => {
                self.no_such_property(object, name, is_strict && !safe)
            }
            (None, _) => {
                self.undeclared_property(object, name);
                Type::Any
            }
        }
    }

    pub(super) fn undeclared_property(&mut self, object: &ObjectType, name: &Name) {
        let message =
            format!("`{}` does not declare '{}', though it may have it", object.name, name.text);
        self.warn("BCP187", name.span, message);
    }

    pub(super) fn no_such_property(
        &mut self,
        object: &ObjectType,
        name: &Name,
        is_error: bool,
    ) -> Type {
        let readable = object.properties().iter().filter(|it| !it.flags.has(Flags::WRITE_ONLY));
        let known: Vec<&str> = readable.map(|it| it.name.as_str()).collect();
        let (is_slip, help) = suggest_property(&name.text, &known);
        let code = match (is_slip, known.is_empty()) {
            (true, _) => "BCP083",
            (false, true) => "BCP052",
            (false, false) => "BCP053",
        };
        let severity = if is_error { Severity::Error } else { Severity::Warning };
        self.report(
            severity,
            code,
            name.span,
            format!("`{}` has no property '{}'", object.name, name.text),
        );
        help.into_iter().for_each(|help| self.help(help));
        if is_error { Type::Error } else { Type::Any }
    }

    /// Accounts for a base that may be `null`: `.?` passes that on, and `.` is warned of.
    fn through_null(&mut self, base: ExprId, name: Option<&Name>, safe: bool, found: Type) -> Type {
        let ty = self.type_of(base);
        let is_nullable = ty.is_nullable() && !ty.is_unknown();
        if safe || self.is_after_safe_access(base) {
            let may_be_null = is_nullable || (safe && self.is_conditional(base));
            return if may_be_null { Type::union([found, Type::Null]) } else { found };
        }
        let is_fixed = name.is_none_or(|name| resources::is_known_at_start(ty.role(), &name.text));
        if found.is_error() {
            return found;
        } else if is_nullable {
            self.warn("BCP318", self.span(base), "this may be null, and then the deployment fails");
            self.help("use `.?` to get null instead, or `!` if it is never null here");
        } else if !is_fixed && self.is_conditional(base) && !self.is_exempt_from_null_warning(base)
        {
            self.warn(
                "BCP318",
                self.span(base),
                "this is conditional, so there may be nothing to read",
            );
            self.help(
                "use `.?` to get null instead, or `!` if it is always deployed when this is read",
            );
        }
        found
    }

    /// What is nested in a resource is deployed only with it. The official compiler also says
    /// nothing of one resource of a filtered loop.
    fn is_exempt_from_null_warning(&self, conditional: ExprId) -> bool {
        let Some(read) = self.model.reference(conditional) else { return false };
        self.tree[read.decl].span.contains(self.span(conditional))
            || read.indexed.is_some() && self.model.resource(read.decl).is_some()
    }

    fn is_after_safe_access(&self, expr: ExprId) -> bool {
        match self.tree[expr].kind {
            ExprKind::Property { base, safe, .. } | ExprKind::Index { base, safe, .. } => {
                safe || self.is_after_safe_access(base)
            }
            _ => false,
        }
    }

    /// Whether it names a resource or module that has an `if` of its own, and no `!` after it.
    fn is_conditional(&self, expr: ExprId) -> bool {
        let named = match self.tree[expr].kind {
            ExprKind::Index { base, .. } => base,
            _ => expr,
        };
        let Some(Symbol::Decl(decl)) = self.model.symbol(named) else { return false };
        let condition = self.tree[decl].deployable().and_then(|it| it.condition);
        self.type_of(expr).is_deployable()
            && condition.is_some_and(|condition| self.type_of(condition).as_bool() != Some(true))
    }
}

/// Whether `written` looks like a slip for one of `known`, and what to say about them.
pub(super) fn suggest_property(written: &str, known: &[&str]) -> (bool, Option<String>) {
    if let Some(nearest) = spelling::nearest(written, known.iter().copied()) {
        return (true, Some(format!("did you mean '{nearest}'?")));
    }
    let listed = known[..known.len().min(MAX_LISTED_PROPERTIES)].join(", ");
    let more = if known.len() > MAX_LISTED_PROPERTIES { ", …" } else { "" };
    (false, (!known.is_empty()).then(|| format!("there are: {listed}{more}")))
}
