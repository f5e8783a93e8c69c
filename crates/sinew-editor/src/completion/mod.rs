//! What can be written at a place. The tokens before it say which kind of thing, since the tree of
//! half-typed code often cannot; the tree then says which ones.

mod members;
mod paths;
mod resource_types;
mod statements;
mod values;

use std::path::Path;

use rustc_hash::FxHashSet;
use sinew_compiler::Semantics;
use sinew_source::Span;
use sinew_syntax::{ExprKind, Node, Token, TokenKind};

use crate::cursor::Cursor;
use crate::{Page, SymbolKind};

/// How completion looks at the disk.
pub trait Folders {
    /// The names in a folder, each with whether it is a folder itself.
    fn entries(&self, folder: &Path) -> Vec<(String, bool)>;

    /// The `br` references that a file can use without a download.
    fn cached_modules(&self, from: &Path) -> Vec<String>;
}

pub struct Completions {
    /// What each of them replaces.
    pub span: Span,
    /// The likeliest first.
    pub items: Vec<Completion>,
    /// Whether typing more can bring others.
    pub is_partial: bool,
}

pub struct Completion {
    pub label: String,
    pub kind: SymbolKind,
    pub detail: String,
    pub documentation: Page,
    /// What is inserted before the caret and after it. Its lines are indented from the first's.
    pub text: [String; 2],
}

impl Completion {
    fn new(label: impl Into<String>, kind: SymbolKind) -> Self {
        let (label, detail, documentation) = (label.into(), String::new(), Page::default());
        Self { text: [label.clone(), String::new()], label, kind, detail, documentation }
    }

    fn inserting(self, before: impl Into<String>, after: impl Into<String>) -> Self {
        Self { text: [before.into(), after.into()], ..self }
    }

    fn detailed(self, detail: impl ToString) -> Self {
        Self { detail: detail.to_string(), ..self }
    }

    fn described(mut self, description: Option<impl AsRef<str>>) -> Self {
        self.documentation.text(description.as_ref().map_or("", AsRef::as_ref));
        self
    }
}

/// The place of a completion, as far as the tokens tell.
struct Context<'a> {
    cursor: Cursor<'a>,
    folders: &'a dyn Folders,
    /// What has been typed of the word or string, and where.
    typed: Span,
    /// The tokens before that.
    before: &'a [Token],
    /// The string that it is in, with its quotes.
    string: Option<Span>,
}

pub fn complete<'a>(
    names: Semantics<'a>,
    offset: u32,
    folders: &'a dyn Folders,
) -> Option<Completions> {
    let context = Context::new(Cursor::new(names, offset), folders)?;
    let special = context.directives().or_else(|| context.resource_types());
    let mut found = special.or_else(|| context.paths()).unwrap_or_else(|| Completions {
        span: context.inside_string(),
        items: context.items(),
        is_partial: false,
    });
    let mut seen = FxHashSet::default();
    found.items.retain(|item| seen.insert(item.label.clone()));
    Some(found).filter(|it| it.is_partial || !it.items.is_empty())
}

impl<'a> Context<'a> {
    fn new(cursor: Cursor<'a>, folders: &'a dyn Folders) -> Option<Self> {
        let (tokens, offset) = (cursor.tokens_before(), cursor.offset);
        let is_within = |span: &Span| {
            let text = cursor.tree.text(*span);
            offset < span.end || !(text.ends_with("${") || text.len() > 1 && text.ends_with('\''))
        };
        let pieces = [TokenKind::StringStart, TokenKind::StringMiddle, TokenKind::StringEnd];
        let piece = pieces.into_iter().find_map(|kind| cursor.touching(kind)).filter(is_within);
        let string = cursor.touching(TokenKind::String).filter(is_within);
        let is_raw = |span: Span| cursor.tree.text(span).trim_start_matches('$').starts_with("'''");
        if cursor.is_in_comment() || piece.is_some() || string.is_some_and(is_raw) {
            return None;
        }
        let start = string
            .map(|it| it.start + 1)
            .or(cursor.touching(TokenKind::Identifier).map(|it| it.start));
        let before = &tokens[..tokens.len() - usize::from(start.is_some())];
        // These ask for completion within `::` and a path, and mean nothing by themselves.
        let is_stray = before.last().is_some_and(|last| {
            matches!(last.kind, TokenKind::Colon | TokenKind::Slash) && last.span.end == offset
        });
        let typed = Span { start: start.unwrap_or(offset), end: offset };
        (!is_stray).then_some(Self { cursor, folders, typed, before, string })
    }

    fn items(&self) -> Vec<Completion> {
        use TokenKind::{At, Dot, DoubleColon, Identifier, Question};
        let kinds = self.before.iter().rev().take(3).map(|token| token.kind);
        match Vec::from_iter(kinds)[..] {
            _ if self.string.is_some() => self.keys().unwrap_or_else(|| self.choices()),
            [At, ..] | [Dot, Identifier, At] => self.decorators(),
            [Dot, ..] | [Question, Dot, ..] | [DoubleColon, ..] => self.members(),
            _ => (self.statement().or_else(|| self.keys()))
                .or_else(|| self.types())
                .unwrap_or_else(|| self.values()),
        }
    }

    fn previous(&self) -> Option<TokenKind> {
        self.before.last().map(|token| token.kind)
    }

    fn previous_text(&self) -> &'a str {
        self.before.last().map_or("", |token| self.cursor.tree.text(token.span))
    }

    /// The closing quote of the string, if it has one.
    fn closing_quote(&self) -> Option<u32> {
        let string = self.string.filter(|it| it.end > self.typed.end)?;
        self.cursor.tree.text(string).ends_with('\'').then_some(string.end - 1)
    }

    /// All that is between the quotes, or else what has been typed.
    fn inside_string(&self) -> Span {
        Span { end: self.closing_quote().unwrap_or(self.typed.end), ..self.typed }
    }

    /// The quotes that a string here still lacks.
    fn quotes(&self) -> [&'static str; 2] {
        let lacks = [self.string.is_none(), self.closing_quote().is_none()];
        lacks.map(|is_missing| if is_missing { "'" } else { "" })
    }

    /// The path to the place, without a word or string that is being typed there.
    fn path_around(&self) -> &[Node] {
        let is_leaf = |kind: &ExprKind| {
            matches!(kind, ExprKind::Name(_) | ExprKind::String(_) | ExprKind::Error)
                || matches!(kind, ExprKind::Bool(_) | ExprKind::Null)
        };
        match &self.cursor.path[..] {
            [outer @ .., Node::Expr(last)] if is_leaf(&self.cursor.tree[*last].kind) => outer,
            path => path,
        }
    }
}
