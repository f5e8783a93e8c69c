use sinew_source::Span;

use super::{Parsed, Parser, fail};
use crate::TokenKind::{self, *};
use crate::{BinaryOp, ExprId, ExprKind, LocalId, Name, UnaryOp};

/// Where a malformed operand ends.
const CLOSERS: [TokenKind; 5] = [StringMiddle, StringEnd, RightBrace, RightParen, RightBracket];

/// How far to look for the end of a function's parameter, so that parsing stays linear.
const MAX_PARAMETER_TOKENS: usize = 1000;

impl Parser {
    pub(super) fn expression(&mut self) -> Parsed<ExprId> {
        self.nested(|parser| {
            let start = parser.token().span;
            let condition = parser.binary(0)?;
            if !parser.eat_below(Question) {
                return Ok(condition);
            }
            let then = parser.expr_or_error(&[&CLOSERS[..], &[Colon]].concat(), Self::expression);
            if !parser.eat_below(Colon) {
                parser.recover(&CLOSERS, |parser| parser.expect(Colon, "`:`"));
            }
            let otherwise = parser.expr_or_error(&CLOSERS, Self::expression);
            Ok(parser.expr(start, ExprKind::Ternary { condition, then, otherwise }))
        })
    }

    fn binary(&mut self, weaker_than: u8) -> Parsed<ExprId> {
        let start = self.token().span;
        let mut left = self.unary()?;
        while let Some((op, power)) = binary_operator(self.kind())
            && power > weaker_than
        {
            self.bump();
            let right = self.expr_or_error(&CLOSERS, |parser| parser.binary(power));
            left = self.expr(start, ExprKind::Binary { op, left, right });
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<ExprId> {
        self.prefixed(Self::postfix)
    }

    /// An operand, after at most one `!` or `-`.
    pub(super) fn prefixed(&mut self, operand: fn(&mut Self) -> Parsed<ExprId>) -> Parsed<ExprId> {
        let op = match self.kind() {
            Bang => UnaryOp::Not,
            Minus => UnaryOp::Negate,
            _ => return operand(self),
        };
        let start = self.bump();
        if op == UnaryOp::Negate && self.kind() == Integer {
            return Ok(self.integer(start, -1));
        }
        let operand = self.expr_or_error(&CLOSERS, operand);
        Ok(self.expr(start, ExprKind::Unary { op, operand }))
    }

    pub(super) fn postfix(&mut self) -> Parsed<ExprId> {
        let start = self.token().span;
        let mut base = self.primary()?;
        loop {
            let kind = if self.eat(Dot) {
                let safe = self.eat(Question);
                let name = self.name_or_missing("BCP020", "a property or function name");
                if self.kind() == LeftParen {
                    if safe {
                        self.error("BCP322", name.span, "`.?` cannot be used to call a function");
                    }
                    self.call(Some(base), name)
                } else {
                    ExprKind::Property { base, name, safe }
                }
            } else if self.eat(LeftBracket) {
                let (safe, from_end) = (self.eat(Question), self.eat(Caret));
                let index = self.expr_or_error(&[RightBracket], |parser| match parser.kind() {
                    RightBracket => fail("BCP117", "an index"),
                    _ => parser.expression(),
                });
                self.recover(&[], |parser| parser.expect(RightBracket, "`]`"));
                ExprKind::Index { base, index, safe, from_end }
            } else if self.eat(DoubleColon) {
                ExprKind::Child { base, name: self.name_or_missing("BCP020", "a resource's name") }
            } else if self.eat(Bang) {
                ExprKind::NonNull(base)
            } else {
                return Ok(base);
            };
            base = self.expr(start, kind);
        }
    }

    fn primary(&mut self) -> Parsed<ExprId> {
        let start = self.token().span;
        match self.kind() {
            LeftBrace => Ok(self.object(false)),
            LeftBracket => self.array(),
            LeftParen => self.parenthesized(),
            Identifier if !self.is_at_literal() => {
                let name = self.name("BCP009", "a value")?;
                let kind = match self.kind() {
                    LeftParen => self.call(None, name),
                    Arrow => {
                        let params = vec![self.local(name)];
                        self.lambda(params)
                    }
                    _ => ExprKind::Name(name.text),
                };
                Ok(self.expr(start, kind))
            }
            _ => self.literal(),
        }
    }

    pub(super) fn is_at_literal(&self) -> bool {
        matches!(self.kind(), Integer | String | StringStart)
            || matches!(self.word(), "true" | "false" | "null")
    }

    pub(super) fn literal(&mut self) -> Parsed<ExprId> {
        let start = self.token().span;
        let kind = match (self.kind(), self.word()) {
            (Integer, _) => return Ok(self.integer(start, 1)),
            (String | StringStart, _) => return Ok(self.string()),
            (_, "true") => ExprKind::Bool(true),
            (_, "false") => ExprKind::Bool(false),
            (_, "null") => ExprKind::Null,
            _ => return fail("BCP009", "a value"),
        };
        self.bump();
        Ok(self.expr(start, kind))
    }

    fn integer(&mut self, start: Span, sign: i128) -> ExprId {
        let digits = self.bump();
        let magnitude = self.tree.text(digits).parse::<i128>().ok();
        let value = magnitude.and_then(|magnitude| i64::try_from(sign * magnitude).ok());
        if value.is_none() {
            self.error("BCP010", digits, "this integer does not fit in 64 bits");
        }
        self.expr(start, value.map_or(ExprKind::Error, ExprKind::Int))
    }

    pub(super) fn string(&mut self) -> ExprId {
        let start = self.token().span;
        let mut is_open = self.kind() == StringStart;
        let first = self.string_piece();
        if !is_open {
            return self.expr(start, first.map_or(ExprKind::Error, ExprKind::String));
        }
        let (mut texts, mut holes) = (vec![first], Vec::new());
        while is_open {
            holes.push(self.hole());
            is_open = self.kind() == StringMiddle;
            let continues = matches!(self.kind(), StringMiddle | StringEnd);
            texts.push(if continues { self.string_piece() } else { None });
        }
        // The holes of a malformed string stay, for the editor, and one more stands for its fault.
        if texts.contains(&None) {
            holes.push(self.expr(Span::at(self.since(start).end), ExprKind::Error));
            texts.push(None);
        }
        let texts = texts.into_iter().map(Option::unwrap_or_default).collect();
        self.expr(start, ExprKind::Interpolation { texts, holes })
    }

    fn hole(&mut self) -> ExprId {
        self.expr_or_error(&[StringMiddle, StringEnd], |parser| {
            parser.skip_newlines();
            let value = parser.expression()?;
            parser.skip_newlines();
            if !matches!(parser.kind(), StringMiddle | StringEnd) {
                parser.recover(&[StringMiddle, StringEnd], |_| fail::<()>("BCP064", "`}`"));
            }
            Ok(value)
        })
    }

    /// One that is not closed ends with a malformed argument, so that nothing counts them.
    fn call(&mut self, base: Option<ExprId>, name: Name) -> ExprKind {
        let (open, mut args) = (self.bump(), Vec::new());
        let read =
            |parser: &mut Self| parser.arguments_into(&mut args, RightParen, Self::expression);
        if self.recover(&CLOSERS, read).is_none() {
            args.push(None);
        }
        let args =
            args.into_iter().map(|arg| arg.unwrap_or_else(|| self.expr(open, ExprKind::Error)));
        ExprKind::Call { base, name, args: args.collect() }
    }

    /// A value in parentheses, or the parameters of a lambda.
    pub(super) fn parenthesized(&mut self) -> Parsed<ExprId> {
        let start = self.bump();
        let kind = if self.is_at_lambda_parameters() {
            let names = self.parameters(|parser| parser.name("BCP009", "a name"))?;
            let params = names.into_iter().map(|name| self.local(name)).collect();
            self.lambda(params)
        } else if let [Some(inner)] = self.single_value(start)[..] {
            ExprKind::Paren(inner)
        } else {
            ExprKind::Error
        };
        Ok(self.expr(start, kind))
    }

    fn single_value(&mut self, open: Span) -> Vec<Option<ExprId>> {
        let is_abandoned = self.kind() == Newline && self.is_declaration_below();
        let mut values = Vec::new();
        let read =
            |parser: &mut Self| parser.arguments_into(&mut values, RightParen, Self::expression);
        let is_reported = !is_abandoned && self.recover(&[], read).is_none();
        if values.len() != 1 && !is_reported {
            self.error("BCP243", self.since(open), "parentheses hold exactly one value");
            self.last_failure = Some(self.at);
        }
        values
    }

    fn is_at_lambda_parameters(&self) -> bool {
        let mut ahead = (self.at..).map(|index| self.kind_at(index));
        ahead.find(|kind| !matches!(kind, Identifier | Comma | Newline)) == Some(RightParen)
            && ahead.next() == Some(Arrow)
    }

    fn lambda(&mut self, params: Vec<LocalId>) -> ExprKind {
        self.bump();
        ExprKind::Lambda { params, body: self.expr_or_error(&[RightParen], Self::lambda_body) }
    }

    pub(super) fn lambda_body(&mut self) -> Parsed<ExprId> {
        if !self.is_declaration_below() {
            self.skip_newlines();
        }
        self.expression()
    }

    /// Whether what follows is surely a new statement, so that an unfinished one ends here.
    pub(super) fn is_declaration_below(&self) -> bool {
        let next = self.past_newlines(self.at);
        let is_named = matches!(self.kind_at(next + 1), Identifier | String);
        matches!(self.kind_at(next), At | End)
            || (self.starts_declaration(next) && is_named && !self.is_parameter_at(next))
    }

    /// Whether a comma or a `)` ends what starts here, as it does a function's `type string`.
    fn is_parameter_at(&self, start: usize) -> bool {
        let mut open = 0_usize;
        for index in start..start + MAX_PARAMETER_TOKENS {
            match self.kind_at(index) {
                Comma | RightParen if open == 0 => return true,
                Assign => break,
                Newline if open == 0 => match self.kind_at(index + 1) {
                    Newline | Pipe | Comma | RightParen => {}
                    _ => break,
                },
                LeftBrace | LeftBracket | LeftParen | Less => open += 1,
                RightBrace | RightBracket | RightParen | Greater => open = open.saturating_sub(1),
                _ => {}
            }
        }
        false
    }
}

/// The operator, and how tightly it binds.
fn binary_operator(kind: TokenKind) -> Option<(BinaryOp, u8)> {
    Some(match kind {
        DoubleQuestion => (BinaryOp::Coalesce, 1),
        Or => (BinaryOp::Or, 2),
        And => (BinaryOp::And, 3),
        Equal => (BinaryOp::Equal, 4),
        NotEqual => (BinaryOp::NotEqual, 4),
        EqualAnyCase => (BinaryOp::EqualAnyCase, 4),
        NotEqualAnyCase => (BinaryOp::NotEqualAnyCase, 4),
        Less => (BinaryOp::Less, 5),
        LessEqual => (BinaryOp::LessEqual, 5),
        Greater => (BinaryOp::Greater, 5),
        GreaterEqual => (BinaryOp::GreaterEqual, 5),
        Plus => (BinaryOp::Add, 6),
        Minus => (BinaryOp::Subtract, 6),
        Star => (BinaryOp::Multiply, 7),
        Slash => (BinaryOp::Divide, 7),
        Percent => (BinaryOp::Modulo, 7),
        _ => return None,
    })
}
