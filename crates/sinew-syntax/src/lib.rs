//! Bicep's tokens and syntax tree. Any text parses: what is wrong becomes a diagnostic and an
//! `Error` node, and the rest of the file is still understood.

mod directive;
mod lexer;
mod parser;
pub mod spelling;
mod token;
mod tree;

pub use directive::{Directive, DirectiveKind};
pub use parser::{Dialect, MAX_NESTING, parse};
pub use token::{Token, TokenKind};
pub use tree::*;

/// Whether `text` can be written as a bare name or property key.
pub fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && text.bytes().all(lexer::is_name_byte)
}
