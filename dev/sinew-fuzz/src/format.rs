//! The formatter.

use sinew_format::{FormatError, Indent, Newline, Style};
use sinew_source::SourceFile;
use sinew_syntax::{Dialect, TokenKind, Tree, parse};

use crate::is_parameter_file;

/// A file that parses is laid out for good, with its tokens and comments. Its length picks a style.
pub fn format(bytes: &[u8]) {
    let dialect = if is_parameter_file(bytes) { Dialect::Parameters } else { Dialect::Bicep };
    let style = Style {
        width: [120, 40, 1][bytes.len() % 3],
        indent: [Indent::Space, Indent::Tab][bytes.len() % 2],
        newline: [Newline::Lf, Newline::Lf, Newline::Lf, Newline::CrLf, Newline::Cr]
            [bytes.len() % 5],
        final_newline: !bytes.len().is_multiple_of(7),
        ..Style::default()
    };
    let before = parse(SourceFile::decode("main.bicep", bytes), dialect);
    let text = match sinew_format::format(&before, &style) {
        Ok(text) => text,
        Err(FormatError::Syntax(errors)) => return assert!(!errors.is_empty()),
        Err(FormatError::TooLarge) => return,
        Err(bug @ FormatError::Changed(_)) => panic!("{bug}"),
    };
    let after = parse(SourceFile::new("main.bicep", text.as_str()), dialect);
    assert_eq!(tokens(&after), tokens(&before), "{text}");
    assert_eq!(comments(&after), comments(&before), "{text}");
    assert_eq!(sinew_format::format(&after, &style).ok(), Some(text));
}

/// All but the separators, which come and go.
fn tokens(tree: &Tree) -> Vec<&str> {
    use TokenKind::{Comma, Newline, Pipe};
    let kept = tree.tokens.iter().filter(|token| !matches!(token.kind, Newline | Comma | Pipe));
    kept.map(|token| tree.text(token.span)).collect()
}

/// Each by itself, since one that swallowed the next would keep all its words.
fn comments(tree: &Tree) -> Vec<Vec<&str>> {
    let spans = tree.comments.iter().copied().chain(tree.directives.iter().map(|it| it.span));
    spans.map(|span| tree.text(span).split_whitespace().collect()).collect()
}
