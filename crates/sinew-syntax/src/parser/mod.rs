//! A recursive-descent parser. A production that cannot go on returns a [`Failure`], and the
//! nearest [`Parser::recover`] reports it and skips to a token at which parsing can resume.

mod collections;
mod declarations;
mod expressions;
mod types;
mod unclosed;

use std::sync::Arc;

use ecow::EcoString;
use sinew_source::{Diagnostic, SourceFile, Span};

use crate::TokenKind::{self, End, Identifier, Newline};
use crate::lexer::lex;
use crate::{Expr, ExprId, ExprKind, LocalId, Name, Token, Tree, TypeExpr, TypeId, TypeKind};

/// The greatest height of an expression or type, so that every pass may recurse over the tree.
pub const MAX_NESTING: u16 = 200;

/// More errors than this say nothing new: the file is not Bicep.
pub(crate) const MAX_ERRORS: usize = 1000;

/// Bounds the memory of every later pass. A file with more could not fit in a template.
pub(crate) const MAX_TOKENS: usize = 1_000_000;

pub(crate) const MAX_NAME_LENGTH: usize = 255;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Bicep,
    /// A `.bicepparam` file.
    Parameters,
}

pub fn parse(file: Arc<SourceFile>, dialect: Dialect) -> Tree {
    let lexed = lex(&file);
    let mut tree = Tree {
        file,
        dialect,
        top_level: Vec::new(),
        exprs: Vec::with_capacity(lexed.tokens.len() / 2),
        tokens: lexed.tokens,
        comments: lexed.comments,
        directives: lexed.directives,
        diagnostics: lexed.diagnostics,
        decls: Vec::new(),
        types: Vec::new(),
        locals: Vec::new(),
        experimental_values: Vec::new(),
    };
    if let [.., excess, _end] = tree.tokens[MAX_TOKENS.min(tree.tokens.len())..] {
        let message = format!("the file has more than {MAX_TOKENS} tokens");
        tree.diagnostics = vec![Diagnostic::error("limit-exceeded", tree.at(excess.span), message)];
        return tree;
    }
    let mut parser = Parser {
        unclosed: unclosed::count(&tree.tokens),
        unclosed_until: 0,
        tree,
        texts: lexed.texts,
        at: 0,
        depth: 0,
        expr_heights: Vec::new(),
        type_heights: Vec::new(),
        last_failure: None,
    };
    parser.file();
    parser.tree.diagnostics.sort_by_key(|diagnostic| diagnostic.location.span.start);
    parser.tree
}

struct Parser {
    tree: Tree,
    texts: Vec<(usize, Option<EcoString>)>,
    /// The index of the next token.
    at: usize,
    depth: u16,
    expr_heights: Vec<u16>,
    type_heights: Vec<u16>,
    /// Where the last recovery stopped. What is also missing just there is not reported again.
    last_failure: Option<usize>,
    /// How many brackets of the file lack their partners, and have not been given up yet.
    unclosed: usize,
    /// How far the last unfinished thing reaches, since more will be typed there.
    unclosed_until: u32,
}

struct Failure {
    code: &'static str,
    expected: &'static str,
}

type Parsed<T> = Result<T, Failure>;

fn fail<T>(code: &'static str, expected: &'static str) -> Parsed<T> {
    Err(Failure { code, expected })
}

impl Parser {
    fn token(&self) -> Token {
        self.tree.tokens[self.at]
    }

    fn kind(&self) -> TokenKind {
        self.token().kind
    }

    fn kind_at(&self, index: usize) -> TokenKind {
        self.tree.tokens.get(index).map_or(End, |token| token.kind)
    }

    /// The identifier at a token's index, or nothing.
    fn word_at(&self, index: usize) -> &str {
        match self.kind_at(index) {
            Identifier => self.tree.text(self.tree.tokens[index].span),
            _ => "",
        }
    }

    fn word(&self) -> &str {
        self.word_at(self.at)
    }

    /// The index of the first token from `index` on that is no line end.
    fn past_newlines(&self, index: usize) -> usize {
        (index..).find(|index| self.kind_at(*index) != Newline).unwrap_or(index)
    }

    fn bump(&mut self) -> Span {
        let token = self.token();
        self.advance_if(token.kind != End);
        token.span
    }

    fn eat(&mut self, kind: TokenKind) -> bool {
        self.advance_if(self.kind() == kind)
    }

    fn eat_word(&mut self, word: &str) -> bool {
        self.advance_if(self.word() == word)
    }

    /// Not `self.at += usize::from(found)`: optimised, Rust 1.95 drops that addition where the
    /// caller branches on the result (rust-lang/rust#158206).
    fn advance_if(&mut self, found: bool) -> bool {
        if found {
            self.at += 1;
        }
        found
    }

    /// Takes a token that may stand on a later line.
    fn eat_below(&mut self, kind: TokenKind) -> bool {
        let index = self.past_newlines(self.at);
        let found = self.kind_at(index) == kind;
        if found {
            self.at = index + 1;
        }
        found
    }

    fn skip_newlines(&mut self) {
        self.at = self.past_newlines(self.at);
    }

    fn expect(&mut self, kind: TokenKind, expected: &'static str) -> Parsed<()> {
        if self.eat(kind) { Ok(()) } else { fail("BCP018", expected) }
    }

    fn expect_word(&mut self, word: &str, expected: &'static str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { fail("BCP012", expected) }
    }

    /// From `start` to the end of the last token taken.
    fn since(&self, start: Span) -> Span {
        let end = self.at.checked_sub(1).map_or(0, |last| self.tree.tokens[last].span.end);
        Span { start: start.start, end: end.max(start.start).max(self.unclosed_until) }
    }

    /// Runs a production. If it fails, skips to one of `stops` or the end of the line.
    fn recover<T>(
        &mut self,
        stops: &[TokenKind],
        production: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Option<T> {
        production(self).map_err(|failure| self.skip(stops, failure)).ok()
    }

    fn skip(&mut self, stops: &[TokenKind], failure: Failure) {
        self.report(failure);
        while !matches!(self.kind(), Newline | End) && !stops.contains(&self.kind()) {
            self.at += 1;
        }
        self.last_failure = Some(self.at);
        self.unclosed_until = self.unclosed_until.max(self.token().span.start);
    }

    fn report(&mut self, Failure { code, expected }: Failure) {
        if self.last_failure.replace(self.at) == Some(self.at) {
            return;
        }
        let Token { kind, span } = self.token();
        let (found, span) = match kind {
            Newline => ("the end of the line".into(), Span::at(span.start)),
            End => ("the end of the file".into(), span),
            TokenKind::String | TokenKind::StringStart => ("a string".into(), span),
            TokenKind::StringMiddle | TokenKind::StringEnd => ("`}`".into(), span),
            _ => (format!("`{}`", self.tree.text(span).escape_debug()), span),
        };
        self.error(code, span, format!("expected {expected}, found {found}"));
    }

    fn error(&mut self, code: &str, span: Span, message: impl Into<String>) {
        if self.tree.diagnostics.len() < MAX_ERRORS {
            self.tree.diagnostics.push(Diagnostic::error(code, self.tree.at(span), message));
        }
    }

    /// Runs a production one level deeper. Past the limit, the rest of the file is given up.
    fn nested<T>(&mut self, production: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_NESTING {
            self.give_up(self.token().span);
            return fail("BCP009", "a value");
        }
        self.depth += 1;
        let result = production(self);
        self.depth -= 1;
        result
    }

    fn give_up(&mut self, span: Span) {
        if self.last_failure != Some(self.tree.tokens.len() - 1) {
            let message = format!("this is nested more than {MAX_NESTING} levels deep");
            self.error("limit-exceeded", Span::at(span.start), message);
        }
        self.at = self.tree.tokens.len() - 1;
        self.last_failure = Some(self.at);
    }

    /// Adds a node that runs from `start` to the last token taken.
    fn expr(&mut self, start: Span, mut kind: ExprKind) -> ExprId {
        let span = self.since(start);
        let mut height = 1;
        kind.for_each_child(|child| height = height.max(self.expr_heights[child.index()] + 1));
        if height > MAX_NESTING {
            self.give_up(start);
            (kind, height) = (ExprKind::Error, 1);
        }
        self.expr_heights.push(height);
        self.tree.exprs.push(Expr { kind, span });
        ExprId(self.tree.exprs.len() as u32 - 1)
    }

    fn ty(&mut self, start: Span, mut kind: TypeKind) -> TypeId {
        let span = self.since(start);
        let mut height = 1;
        kind.for_each_child(|child| height = height.max(self.type_heights[child.index()] + 1));
        if height > MAX_NESTING {
            self.give_up(start);
            (kind, height) = (TypeKind::Error, 1);
        }
        self.type_heights.push(height);
        self.tree.types.push(TypeExpr { kind, span });
        TypeId(self.tree.types.len() as u32 - 1)
    }

    fn local(&mut self, name: Name) -> LocalId {
        self.tree.locals.push(name);
        LocalId(self.tree.locals.len() as u32 - 1)
    }

    /// Like [`Self::recover`], with an error node for what was skipped.
    fn expr_or_error(
        &mut self,
        stops: &[TokenKind],
        production: impl FnOnce(&mut Self) -> Parsed<ExprId>,
    ) -> ExprId {
        let start = self.token().span;
        self.recover(stops, production).unwrap_or_else(|| self.expr(start, ExprKind::Error))
    }

    fn name(&mut self, code: &'static str, expected: &'static str) -> Parsed<Name> {
        if self.kind() != Identifier {
            return fail(code, expected);
        }
        let name = Name { text: self.word().into(), span: self.bump() };
        if name.text.len() > MAX_NAME_LENGTH {
            let message = format!("a name has at most {MAX_NAME_LENGTH} characters");
            self.error("BCP024", name.span, message);
        }
        Ok(name)
    }

    fn missing_name(&self) -> Name {
        Name { text: EcoString::new(), span: Span::at(self.token().span.start) }
    }

    /// A name, or an empty one after reporting that it is missing. Nothing is skipped.
    fn name_or_missing(&mut self, code: &'static str, expected: &'static str) -> Name {
        self.name(code, expected).unwrap_or_else(|failure| {
            self.report(failure);
            self.missing_name()
        })
    }

    /// Takes a string token and gives its text, unless the lexer found it malformed.
    fn string_piece(&mut self) -> Option<EcoString> {
        let found = self.texts.binary_search_by_key(&self.at, |(token, _)| *token);
        self.bump();
        self.texts[found.ok()?].1.take()
    }
}
