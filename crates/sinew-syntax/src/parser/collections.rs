//! Objects, arrays, loops, and the two kinds of list that they and calls are made of.

use super::{Failure, Parsed, Parser, fail};
use crate::TokenKind::{self, *};
use crate::{ExprId, ExprKind, LocalId, Loop, Member, Property};

impl Parser {
    /// Items separated by commas or line ends, through the closing bracket.
    pub(super) fn items<T>(
        &mut self,
        close: TokenKind,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Vec<T> {
        let mut items = Vec::new();
        loop {
            if self.abandons_list() {
                self.report(Failure { code: "BCP018", expected: closing(close) });
                return items;
            }
            self.skip_newlines();
            if self.eat(close) {
                return items;
            }
            if self.kind() == End {
                self.unclosed_until = self.token().span.start;
                self.report(Failure { code: "BCP018", expected: closing(close) });
                return items;
            }
            let before = self.at;
            items.extend(self.recover(&[close], &mut item));
            let comma = (self.kind() == Comma).then(|| self.bump());
            if let (Some(comma), Newline) = (comma, self.kind()) {
                self.error(
                    "BCP238",
                    comma,
                    "a new line already separates items: remove this comma",
                );
            }
            let is_separated = comma.is_some() || matches!(self.kind(), Newline | End);
            if !is_separated && self.kind() != close {
                self.report(Failure { code: "BCP236", expected: "a comma or a new line" });
                self.at += usize::from(self.at == before);
            }
        }
    }

    /// Items separated by commas, through the closing bracket. A malformed one is `None`.
    pub(super) fn arguments<T>(
        &mut self,
        close: TokenKind,
        item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<Option<T>>> {
        let mut items = Vec::new();
        self.arguments_into(&mut items, close, item).map(|()| items)
    }

    /// Like [`Self::arguments`], but what was read is kept if the closing bracket is missing.
    pub(super) fn arguments_into<T>(
        &mut self,
        items: &mut Vec<Option<T>>,
        close: TokenKind,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<()> {
        if self.eat_below(close) {
            return Ok(());
        }
        loop {
            if self.kind() == Newline && self.abandons_call() {
                return fail("BCP018", closing(close));
            }
            self.skip_newlines();
            items.push(self.recover(&[Comma, close], &mut item));
            if self.eat_below(close) {
                return Ok(());
            }
            if self.eat_below(Comma) {
                continue;
            }
            if self.abandons_call() || self.last_failure == Some(self.at) {
                return fail("BCP018", closing(close));
            }
            let code = if self.kind() == Newline { "BCP018" } else { "BCP236" };
            self.skip_newlines();
            self.report(Failure { code, expected: "a comma" });
        }
    }

    /// Like [`Self::arguments`], but a comma may follow the last.
    pub(super) fn parameters<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let items = self.arguments(RightParen, |parser| match parser.kind() {
            RightParen => Ok(None),
            _ => item(parser).map(Some),
        })?;
        Ok(items.into_iter().flatten().flatten().collect())
    }

    pub(super) fn object(&mut self, is_body: bool) -> ExprId {
        let start = self.bump();
        let members = self.items(RightBrace, |parser| parser.member(is_body));
        self.expr(start, ExprKind::Object(members.into_iter().flatten().collect()))
    }

    fn member(&mut self, is_body: bool) -> Parsed<Option<Member>> {
        let decorators = self.decorators();
        if is_body && self.word() == "resource" && self.kind_at(self.at + 1) == Identifier {
            return Ok(Some(Member::Resource(self.declaration(decorators)?)));
        }
        if let Some(last) = decorators.last() {
            self.dangling_decorator("BCP132", *last, "a resource");
            if self.kind() == RightBrace {
                return Ok(None);
            }
        }
        if self.eat(Ellipsis) {
            return Ok(Some(Member::Spread(self.expression()?)));
        }
        let key = match self.kind() {
            String | StringStart => self.string(),
            _ => {
                let name = self.name("BCP022", "a property's name")?;
                self.expr(name.span, ExprKind::String(name.text))
            }
        };
        self.recover(&[Colon, RightBrace], |parser| parser.expect(Colon, "`:`"));
        let value = self.expr_or_error(&[RightBrace], Self::expression);
        Ok(Some(Member::Property(Property { key, value })))
    }

    pub(super) fn array(&mut self) -> Parsed<ExprId> {
        let start = self.bump();
        if self.word_at(self.past_newlines(self.at)) == "for" {
            self.skip_newlines();
            let header = self.loop_header()?;
            let body = self.expr_or_error(&[RightBracket], Self::expression);
            self.close_loop();
            return Ok(self.expr(start, ExprKind::For { header, body }));
        }
        let items = self.items(RightBracket, |parser| {
            let start = parser.token().span;
            if !parser.eat(Ellipsis) {
                return parser.expression();
            }
            let value = parser.expression()?;
            Ok(parser.expr(start, ExprKind::Spread(value)))
        });
        Ok(self.expr(start, ExprKind::Array(items)))
    }

    /// From `for` through the colon.
    pub(super) fn loop_header(&mut self) -> Parsed<Loop> {
        let keyword = self.token().span;
        self.expect_word("for", "`for`")?;
        let (item, index) = self.loop_variables()?;
        self.recover(&[RightBracket], |parser| parser.expect_word("in", "`in`"));
        let source = self.expr_or_error(&[Colon, RightBracket], Self::expression);
        self.recover(&[RightBracket], |parser| parser.expect(Colon, "`:`"));
        Ok(Loop { item, index, source, keyword })
    }

    fn loop_variables(&mut self) -> Parsed<(LocalId, Option<LocalId>)> {
        if !self.eat(LeftParen) {
            let item = self.name("BCP162", "a name, or `(item, index)`")?;
            return Ok((self.local(item), None));
        }
        let expected = "`(item, index)`";
        let item = self.name(if self.kind() == Newline { "BCP009" } else { "BCP249" }, expected)?;
        if !self.eat(Comma) {
            return fail("BCP249", expected);
        }
        let index = self.name("BCP249", expected)?;
        if !self.eat(RightParen) {
            return fail("BCP249", expected);
        }
        Ok((self.local(item), Some(self.local(index))))
    }

    pub(super) fn close_loop(&mut self) {
        if !self.eat_below(RightBracket) {
            self.recover(&[], |parser| parser.expect(RightBracket, "`]`"));
        }
    }
}

fn closing(bracket: TokenKind) -> &'static str {
    match bracket {
        RightBrace => "`}`",
        RightBracket => "`]`",
        Greater => "`>`",
        _ => "`)`",
    }
}
