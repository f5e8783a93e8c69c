//! Operators. Those on literals give literals, so that a branch that cannot be taken is known.

use sinew_source::Span;
use sinew_syntax::{BinaryOp, ExprId, UnaryOp};

use super::Checker;
use crate::types::{Kinds, Literal, Type};

impl Checker<'_> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: ExprId, span: Span) -> Type {
        let ty = self.infer(operand);
        match op {
            _ if ty.is_error() => ty,
            UnaryOp::Not if ty.may_be(Kinds::BOOL) => boolean(ty.as_bool().map(|value| !value)),
            UnaryOp::Negate if ty.may_be(Kinds::INT) => {
                integer(ty.as_int().and_then(i64::checked_neg))
            }
            UnaryOp::Not => {
                self.fail("BCP044", span, format!("`!` needs a bool, not `{}`", ty.outline()))
            }
            UnaryOp::Negate => {
                self.fail("BCP044", span, format!("`-` needs an int, not `{}`", ty.outline()))
            }
        }
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId, span: Span) -> Type {
        let (left, right) = (self.infer(left), self.infer(right));
        if left.is_error() || right.is_error() {
            return Type::Error;
        }
        let outcome = result(op, &left, &right);
        let are_literals = left.as_int().is_some() && right.as_int().is_some();
        if are_literals && matches!(outcome, Some(Type::Int(_))) {
            self.warn("BCP234", span, "this overflows or divides by zero, so ARM will refuse it");
        }
        outcome.unwrap_or_else(|| {
            let (symbol, first, second) = (op.symbol(), left.outline(), right.outline());
            self.error("BCP045", span, format!("`{symbol}` cannot take `{first}` and `{second}`"));
            if op == BinaryOp::Add && left.may_be(Kinds::STRING) && right.may_be(Kinds::STRING) {
                self.help("join strings by interpolation, as in '${a}${b}'");
            }
            Type::Error
        })
    }

    pub(super) fn ternary(&mut self, condition: ExprId, then: ExprId, otherwise: ExprId) -> Type {
        let chosen = self.condition(condition);
        let (then, otherwise) = (self.infer(then), self.infer(otherwise));
        match chosen.as_bool() {
            _ if [&chosen, &then, &otherwise].into_iter().any(Type::is_error) => Type::Error,
            Some(true) => then,
            Some(false) => otherwise,
            None => Type::union([then, otherwise]),
        }
    }

    pub(super) fn condition(&mut self, condition: ExprId) -> Type {
        let ty = self.infer(condition);
        if ty.may_be(Kinds::BOOL) {
            return ty;
        }
        self.fail(
            "BCP046",
            self.span(condition),
            format!("a condition must be a bool, not `{}`", ty.outline()),
        )
    }
}

/// `None` if the operator cannot take these operands.
fn result(op: BinaryOp, left: &Type, right: &Type) -> Option<Type> {
    let both = |kinds| left.may_be(kinds) && right.may_be(kinds);
    let ints = left.as_int().zip(right.as_int());
    let arithmetic = |apply: fn(i64, i64) -> Option<i64>| {
        both(Kinds::INT).then(|| integer(ints.and_then(|(a, b)| apply(a, b))))
    };
    let order = |holds: fn(&i64, &i64) -> bool| {
        (both(Kinds::INT) || both(Kinds::STRING)).then(|| boolean(ints.map(|(a, b)| holds(&a, &b))))
    };
    let logic = |decisive: bool| {
        let values = [left.as_bool(), right.as_bool()];
        let undecided = (values == [Some(!decisive); 2]).then_some(!decisive);
        let known = values.contains(&Some(decisive)).then_some(decisive).or(undecided);
        both(Kinds::BOOL).then(|| boolean(known))
    };
    match op {
        BinaryOp::Coalesce => Some(match left {
            Type::Null => right.clone(),
            _ if left.is_nullable() || right.is_unknown() => {
                Type::union([left.non_null(), right.clone()])
            }
            _ => left.clone(),
        }),
        BinaryOp::Or => logic(true),
        BinaryOp::And => logic(false),
        BinaryOp::Equal | BinaryOp::NotEqual => {
            let values = left.value().and_then(|value| Some((value, right.value()?)));
            Some(boolean(values.map(|(a, b)| (a == b) == (op == BinaryOp::Equal))))
        }
        BinaryOp::EqualAnyCase | BinaryOp::NotEqualAnyCase => {
            let same = left
                .as_str()
                .zip(right.as_str())
                .map(|(a, b)| a.to_lowercase() == b.to_lowercase());
            both(Kinds::STRING)
                .then(|| boolean(same.map(|same| same == (op == BinaryOp::EqualAnyCase))))
        }
        BinaryOp::Less => order(i64::lt),
        BinaryOp::LessEqual => order(i64::le),
        BinaryOp::Greater => order(i64::gt),
        BinaryOp::GreaterEqual => order(i64::ge),
        BinaryOp::Add => arithmetic(i64::checked_add),
        BinaryOp::Subtract => arithmetic(i64::checked_sub),
        BinaryOp::Multiply => arithmetic(i64::checked_mul),
        BinaryOp::Divide => arithmetic(i64::checked_div),
        BinaryOp::Modulo => arithmetic(i64::checked_rem),
    }
}

fn boolean(known: Option<bool>) -> Type {
    known.map_or(Type::Bool, |value| Type::Literal(Literal::Bool(value)))
}

fn integer(known: Option<i64>) -> Type {
    known.map_or(Type::INT, |value| Type::Literal(Literal::Int(value)))
}
