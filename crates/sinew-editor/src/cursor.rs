//! A place in a file, with the nodes and tokens around it.

use sinew_compiler::Semantics;
use sinew_source::Span;
use sinew_syntax::{DeclId, Node, Token, TokenKind, Tree};

pub(crate) struct Cursor<'a> {
    pub names: Semantics<'a>,
    pub tree: &'a Tree,
    pub offset: u32,
    /// Outermost first.
    pub path: Vec<Node>,
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(names: Semantics<'a>, offset: u32) -> Self {
        let tree = names.tree();
        let next = tree.tokens.partition_point(|token| token.span.end <= offset);
        // What is missing is put at the next token, and so beyond any blanks after the cursor.
        let ahead = tree
            .tokens
            .get(next)
            .filter(|_| tree.file.text()[..offset as usize].ends_with([' ', '\t']));
        let ahead = ahead.map(|token| tree.nodes_at(token.span.start.max(offset)));
        let ahead = ahead.filter(|path| path.last().is_some_and(|last| tree.is_missing(*last)));
        Self { names, tree, offset, path: ahead.unwrap_or_else(|| tree.nodes_at(offset)) }
    }

    /// The innermost one around it.
    pub(crate) fn declaration(&self) -> Option<DeclId> {
        self.declarations().next_back()
    }

    pub(crate) fn declarations(&self) -> impl DoubleEndedIterator<Item = DeclId> {
        self.path.iter().filter_map(|node| match node {
            Node::Decl(id) => Some(*id),
            _ => None,
        })
    }

    /// The tokens that start before it.
    pub(crate) fn tokens_before(&self) -> &'a [Token] {
        let tokens = &self.tree.tokens;
        &tokens[..tokens.partition_point(|token| token.span.start < self.offset)]
    }

    /// The token of this kind that it is in, or at the end of.
    pub(crate) fn touching(&self, kind: TokenKind) -> Option<Span> {
        let last = self.tokens_before().last()?;
        (last.kind == kind && self.offset <= last.span.end).then_some(last.span)
    }

    pub(crate) fn is_in_comment(&self) -> bool {
        let directives = self.tree.directives.iter().map(|it| &it.span);
        self.tree.comments.iter().chain(directives).any(|span| {
            let is_closed = self.tree.text(*span).starts_with("/*") && span.end == self.offset;
            span.start < self.offset && self.offset <= span.end && !is_closed
        })
    }
}

/// The white space that starts the line of an offset.
pub(crate) fn indentation(tree: &Tree, offset: u32) -> &str {
    let line = tree.file.line(tree.file.position(offset).line).unwrap_or_default();
    let text = tree.text(line);
    &text[..text.len() - text.trim_start_matches([' ', '\t']).len()]
}

pub(crate) fn line_end(tree: &Tree) -> &'static str {
    let first = tree.file.text().split_inclusive('\n').next().unwrap_or_default();
    if first.ends_with("\r\n") { "\r\n" } else { "\n" }
}

/// One level of indentation, as the file's first indented line has it.
pub(crate) fn indentation_step(tree: &Tree) -> &str {
    let starts = tree.tokens.windows(2).filter(|pair| {
        pair[0].kind == TokenKind::Newline
            && !matches!(pair[1].kind, TokenKind::Newline | TokenKind::End)
    });
    let mut indents = starts.map(|pair| indentation(tree, pair[1].span.start));
    indents.find(|it| !it.is_empty()).unwrap_or("  ")
}
