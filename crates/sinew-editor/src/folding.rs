//! The stretches of a file that can be folded away.

use sinew_source::Span;
use sinew_syntax::{DeclKind, TokenKind, Tree};

/// Lines count from 0, and the first stays in sight.
#[derive(Debug, PartialEq, Eq)]
pub struct Fold {
    pub first_line: u32,
    pub last_line: u32,
    pub kind: FoldKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FoldKind {
    Code,
    Comment,
    Imports,
}

pub fn folds(tree: &Tree) -> Vec<Fold> {
    let line = |offset| tree.file.editor_position(offset).0;
    let (mut folds, mut open) = (Vec::new(), Vec::new());
    let mut add = |first_line, last_line, kind| {
        folds.extend((first_line < last_line).then_some(Fold { first_line, last_line, kind }));
    };
    for token in &tree.tokens {
        let Span { start, end } = token.span;
        match token.kind {
            TokenKind::LeftBrace | TokenKind::LeftBracket | TokenKind::LeftParen => {
                open.push(start)
            }
            // The closing bracket stays in sight.
            TokenKind::RightBrace | TokenKind::RightBracket | TokenKind::RightParen => add(
                line(open.pop().unwrap_or(start)),
                line(start).saturating_sub(1),
                FoldKind::Code,
            ),
            TokenKind::String => add(line(start), line(end).saturating_sub(1), FoldKind::Code),
            _ => {}
        }
    }
    let starts_line = |span: &&Span| {
        crate::cursor::indentation(tree, span.start).len() as u32
            == tree.file.editor_position(span.start).1
    };
    let comments = Vec::from_iter(tree.comments.iter().filter(starts_line).copied());
    let decls = tree.top_level.iter().map(|id| &tree[*id]);
    let imports = decls.filter(|it| matches!(it.kind, DeclKind::Import { .. })).map(|it| it.span);
    for (spans, kind) in [(comments, FoldKind::Comment), (imports.collect(), FoldKind::Imports)] {
        for run in spans.chunk_by(|a, b| line(a.end) + 1 == line(b.start)) {
            add(line(run[0].start), line(run[run.len() - 1].end), kind);
        }
    }
    // Of the brackets that open on one line, editors can fold only one.
    folds.sort_by_key(|it| (it.first_line, u32::MAX - it.last_line));
    folds.dedup_by_key(|it| it.first_line);
    folds
}
