//! Turning a code off for one line.

use sinew_source::{Edit, Span};
use sinew_syntax::{DirectiveKind, TokenKind, Tree};

use crate::cursor::{indentation, line_end};

/// `None` where the line starts inside a string or a comment, which cannot hold a directive.
pub fn disabling(tree: &Tree, code: &str, offset: u32) -> Option<Edit> {
    let line = tree.file.position(offset).line;
    let start = tree.file.line(line)?.start;
    let tokens = tree.tokens.iter().filter(|it| it.kind != TokenKind::Newline).map(|it| &it.span);
    if tokens.chain(&tree.comments).any(|span| span.start < start && start < span.end) {
        return None;
    }
    let above = tree.directives.iter().find(|it| {
        it.kind == DirectiveKind::DisableNextLine
            && tree.file.position(it.span.start).line + 1 == line
    });
    Some(match above {
        Some(above) => {
            let end = above.span.start + tree.text(above.span).trim_end().len() as u32;
            Edit { span: Span::at(end), text: format!(" {code}") }
        }
        None => {
            let (indent, end) = (indentation(tree, offset), line_end(tree));
            Edit { span: Span::at(start), text: format!("{indent}#disable-next-line {code}{end}") }
        }
    })
}
