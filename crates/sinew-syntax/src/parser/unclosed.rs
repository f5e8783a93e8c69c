//! Where a list ends whose closing bracket has not been typed yet.

use super::Parser;
use crate::Token;
use crate::TokenKind::*;

pub(super) fn count(tokens: &[Token]) -> usize {
    tokens.iter().fold(0, |open: usize, token| match token.kind {
        LeftBrace | LeftBracket => open + 1,
        RightBrace | RightBracket => open.saturating_sub(1),
        _ => open,
    })
}

impl Parser {
    /// Ends an object or array before a declaration that starts its line. Only a file that lacks a
    /// bracket is read like this, since a nested resource need not be indented.
    pub(super) fn abandons_list(&mut self) -> bool {
        if self.unclosed == 0 || self.kind() != Newline {
            return false;
        }
        let next = self.past_newlines(self.at);
        let (start, line_start) =
            (self.tree.tokens[next].span.start, self.tree.tokens[next - 1].span.end);
        let is_statement = self.kind_at(next) == At
            || self.starts_declaration(next) && !matches!(self.kind_at(next + 1), Colon | Newline);
        if start != line_start || !is_statement {
            return false;
        }
        self.unclosed -= 1;
        self.unclosed_until = start - 1;
        true
    }

    /// Whether the next line cannot go on with a call's arguments.
    pub(super) fn abandons_call(&self) -> bool {
        let next = self.past_newlines(self.at);
        let is_member =
            matches!(self.kind_at(next), Identifier | String) && self.kind_at(next + 1) == Colon;
        self.is_declaration_below()
            || self.kind() == Newline
                && (is_member || matches!(self.kind_at(next), RightBrace | RightBracket))
    }
}
