//! How long a string or array, or how large a number, may turn out to be.
//!
//! This is worked out only where a limit asks for it, and gives warnings alone. An absent bound
//! is not known, so it never causes a warning.

use sinew_syntax::{BinaryOp, DeclKind, ExprId, ExprKind, UnaryOp};
use sinew_types::Bounds;

use super::Checker;
use crate::model::Symbol;
use crate::types::{Kinds, Type};

/// How many expressions are looked at for one value, since variables can repeat each other.
const MAX_STEPS: usize = 200;

const UNKNOWN: Bounds = Bounds { min: None, max: None };

/// The digits and the sign of the smallest integer.
const MAX_DIGITS: i64 = 20;

impl Checker<'_> {
    /// The code and message for a value that may break the limits of its place.
    pub(super) fn doubt_about_size(
        &self,
        value: ExprId,
        target: &Type,
    ) -> Option<(&'static str, String)> {
        let target = target.sole().filter(|it| !matches!(it, Type::Literal(_) | Type::Tuple(_)))?;
        let limit = Some(target.measure()).filter(|limit| *limit != UNKNOWN)?;
        let given = Measure { checker: self, steps: MAX_STEPS }.of(value);
        let (subject, codes) = match target {
            Type::Int(_) => ("this", ["BCP327", "BCP328", "BCP329", "BCP330"]),
            _ => ("the length", ["BCP332", "BCP333", "BCP334", "BCP335"]),
        };
        let above = |size: Option<i64>| size.zip(limit.max).filter(|(size, max)| size > max);
        let below = |size: Option<i64>| size.zip(limit.min).filter(|(size, min)| size < min);
        let faults = [
            (above(given.min), "is at least", "at most"),
            (below(given.max), "is at most", "at least"),
            (below(given.min), "can be as small as", "at least"),
            (above(given.max), "can be as large as", "at most"),
        ];
        codes.into_iter().zip(faults).find_map(|(code, (breach, is, must))| {
            let (size, limit) = breach?;
            Some((code, format!("{subject} {is} {size}, but must be {must} {limit}")))
        })
    }
}

struct Measure<'c, 'a> {
    checker: &'c Checker<'a>,
    steps: usize,
}

impl Measure<'_, '_> {
    fn of(&mut self, expr: ExprId) -> Bounds {
        let Checker { tree, model, .. } = *self.checker;
        let ty = self.checker.type_of(expr);
        if self.steps == 0 || matches!(ty, Type::Literal(_) | Type::Tuple(_)) {
            return ty.measure();
        }
        self.steps -= 1;
        let declared = ty.sole().map_or(UNKNOWN, Type::measure);
        match (&tree[expr].kind, model.symbol(expr)) {
            (ExprKind::Paren(inner) | ExprKind::NonNull(inner), _) => self.of(*inner),
            (_, Some(Symbol::Decl(decl))) => match tree[decl].kind {
                DeclKind::Var { ty: None, value } if !model.is_cyclic(decl) => self.of(value),
                _ => declared,
            },
            (ExprKind::Property { base, name, .. }, _) => {
                let written = tree.property(model.definition(*base), &name.text);
                written.filter(|_| !ty.is_unknown()).map_or(declared, |it| self.of(it.value))
            }
            (ExprKind::Interpolation { texts, holes }, _) => {
                let fixed = exactly(texts.iter().map(|it| it.encode_utf16().count() as i64).sum());
                holes.iter().fold(fixed, |total, hole| joined(total, self.as_text(*hole)))
            }
            (ExprKind::Unary { op: UnaryOp::Negate, operand }, _) => negated(self.of(*operand)),
            (&ExprKind::Binary { op: BinaryOp::Add, left, right }, _) => {
                sum(self.of(left), self.of(right))
            }
            (&ExprKind::Binary { op: BinaryOp::Subtract, left, right }, _) => {
                sum(self.of(left), negated(self.of(right)))
            }
            _ => match model.builtin_call(expr) {
                Some((name, args)) if !ty.is_unknown() => self.of_call(&name.text, args),
                _ => declared,
            },
        }
    }

    fn of_call(&mut self, function: &str, args: &[ExprId]) -> Bounds {
        let is_array = |arg: &ExprId| self.checker.type_of(*arg).kinds() == Kinds::ARRAY;
        match (function, args) {
            ("uniqueString", _) => exactly(13),
            ("guid" | "newGuid", _) => exactly(36),
            ("split", _) => Bounds { min: Some(1), max: None },
            ("toLower" | "toUpper" | "sort", &[value, ..]) | ("range", &[_, value]) => {
                self.of(value)
            }
            ("trim" | "filter", &[value, ..]) => Bounds { min: None, ..self.of(value) },
            ("length", &[value]) => {
                let length = self.of(value);
                Bounds { min: length.min.or(Some(0)), ..length }
            }
            ("take", &[value, count]) => {
                let (whole, count) = (self.of(value), self.of(count));
                let min = count.min.map(|count| count.min(whole.min.unwrap_or(0)).max(0));
                let min = min.filter(|min| *min > 0 || !is_array(&value));
                Bounds { min, max: whole.max.into_iter().chain(count.max).min() }
            }
            ("substring", &[_, _, count]) => Bounds { min: None, ..self.of(count) },
            ("skip" | "substring", &[value, count]) => {
                let rest = sum(self.of(value), negated(self.of(count)));
                Bounds { min: rest.min.filter(|min| *min > 0), max: rest.max.map(|max| max.max(0)) }
            }
            ("padLeft", &[value, width, ..]) => {
                let (text, width) = (self.as_text(value), self.of(width));
                Bounds { min: text.min.max(width.min), max: both(text.max, width.max, i64::max) }
            }
            ("concat", _) if args.iter().all(is_array) => {
                args.iter().fold(exactly(0), |total, part| joined(total, self.of(*part)))
            }
            _ => UNKNOWN,
        }
    }

    /// The length of a value that is put into a string.
    fn as_text(&mut self, expr: ExprId) -> Bounds {
        let ty = self.checker.type_of(expr);
        let digits = |number: i64| number.to_string().len() as i64;
        match ty.kinds() {
            _ if ty.is_nullable() => UNKNOWN,
            Kinds::STRING if ty.sole().is_none() => {
                ty.members().into_iter().map(Type::measure).reduce(either).unwrap_or(UNKNOWN)
            }
            Kinds::STRING => self.of(expr),
            Kinds::INT => {
                let Bounds { min, max } = self.of(expr);
                let longest = both(min, max, |min, max| digits(min).max(digits(max)));
                let shortest = min.filter(|min| *min > 0).map_or(1, digits);
                Bounds { min: Some(shortest), max: longest.or(Some(MAX_DIGITS)) }
            }
            Kinds::BOOL => Bounds { min: Some(4), max: Some(5) },
            Kinds::ARRAY | Kinds::OBJECT => Bounds { min: Some(2), max: None },
            _ => UNKNOWN,
        }
    }
}

fn exactly(size: i64) -> Bounds {
    Bounds { min: Some(size), max: Some(size) }
}

fn both(left: Option<i64>, right: Option<i64>, combine: impl Fn(i64, i64) -> i64) -> Option<i64> {
    Some(combine(left?, right?))
}

fn sum(left: Bounds, right: Bounds) -> Bounds {
    let add = i64::saturating_add;
    Bounds { min: both(left.min, right.min, add), max: both(left.max, right.max, add) }
}

/// The length of two strings or arrays together, to which one of unknown length may add nothing.
fn joined(left: Bounds, right: Bounds) -> Bounds {
    let min = left.min.unwrap_or(0).saturating_add(right.min.unwrap_or(0));
    Bounds { min: (min > 0).then_some(min), ..sum(left, right) }
}

fn either(left: Bounds, right: Bounds) -> Bounds {
    Bounds { min: both(left.min, right.min, i64::min), max: both(left.max, right.max, i64::max) }
}

fn negated(Bounds { min, max }: Bounds) -> Bounds {
    Bounds { min: max.map(i64::saturating_neg), max: min.map(i64::saturating_neg) }
}
