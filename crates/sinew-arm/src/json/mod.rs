//! JSON as ARM reads it: with comments, trailing commas, single quotes, unquoted keys, and raw
//! line ends in strings.

mod map;
mod strict;
mod values;

use std::sync::Arc;

use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::{Range, Ranged};
use jsonc_parser::errors::ParseErrorKind;
use jsonc_parser::{CollectOptions, ParseOptions, Scanner, ScannerOptions};
use sinew_source::{Diagnostic, SourceFile, Span};

pub use map::JsonMap;
pub use values::value_spans;

use crate::Value;

/// Bounds every later walk over the value. Each nested deployment takes four levels.
pub const MAX_DEPTH: usize = 200;
/// Bounds the parser's memory. The largest template that Azure accepts has about a third as many.
const MAX_TOKENS: usize = 3_000_000;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    pub message: String,
    pub span: Span,
    /// Whether it is only too large or too deep to be read.
    pub is_past_limit: bool,
}

pub fn read(file: &Arc<SourceFile>) -> Result<Value, Diagnostic> {
    parse(file.text()).map_err(|error| {
        let code = if error.is_past_limit { "limit-exceeded" } else { "invalid-json" };
        Diagnostic::error(code, file.at(error.span), format!("invalid JSON: {error}")).or_damage()
    })
}

/// Of two members with the same key, the last one stays.
pub fn parse(text: &str) -> Result<Value, SyntaxError> {
    // A longer text may have too many tokens, which only the tolerant reader counts.
    let quickly = (text.len() <= MAX_TOKENS).then(|| strict::parse(text)).flatten();
    quickly.map_or_else(|| to_value(parse_tree(text)?, 0), Ok)
}

fn parse_tree(text: &str) -> Result<Node<'_>, SyntaxError> {
    if let Some(excess) = token_past_limit(text) {
        return Err(past_limit(&format!("it has more than {MAX_TOKENS} tokens"), excess));
    }
    let options = ParseOptions {
        allow_missing_commas: false,
        allow_hexadecimal_numbers: false,
        allow_non_finite_numbers: false,
        ..ParseOptions::default()
    };
    let parsed = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &options).map_err(
        |error| match error.kind() {
            ParseErrorKind::NestingDepthExceeded => too_deep(error.range()),
            kind => syntax_error(&kind.to_string(), error.range()),
        },
    )?;
    parsed.value.ok_or_else(|| syntax_error("there is no value in it", Range::new(0, 0)))
}

fn too_deep(range: Range) -> SyntaxError {
    past_limit(&format!("it is nested more than {MAX_DEPTH} levels deep"), range)
}

fn token_past_limit(text: &str) -> Option<Range> {
    if text.len() <= MAX_TOKENS {
        return None;
    }
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    std::iter::from_fn(|| scanner.scan().ok()?.map(drop)).nth(MAX_TOKENS)?;
    Some(Range::new(scanner.token_start(), scanner.token_end()))
}

fn to_value(node: Node<'_>, depth: usize) -> Result<Value, SyntaxError> {
    if depth > MAX_DEPTH {
        return Err(too_deep(node.range()));
    }
    Ok(match node {
        Node::NullKeyword(_) => Value::Null,
        Node::BooleanLit(literal) => Value::Bool(literal.value),
        Node::StringLit(literal) => Value::from(literal.value.as_ref()),
        Node::NumberLit(literal) => number(literal.value)
            .ok_or_else(|| syntax_error("the number is out of range", literal.range))?,
        Node::Array(array) => {
            let items = array.elements.into_iter().map(|item| to_value(item, depth + 1));
            items.collect::<Result<_, _>>()?
        }
        Node::Object(object) => {
            let mut members = Vec::with_capacity(object.properties.len());
            for member in object.properties {
                members.push((member.name.as_str().into(), to_value(member.value, depth + 1)?));
            }
            Value::Object(members.into())
        }
    })
}

fn number(text: &str) -> Option<Value> {
    let float = || text.parse().ok().filter(|number: &f64| number.is_finite()).map(Value::Float);
    text.parse().ok().map(Value::Int).or_else(float)
}

fn syntax_error(message: &str, range: Range) -> SyntaxError {
    let (first, rest) = message.split_at_checked(1).unwrap_or_default();
    SyntaxError {
        message: first.to_ascii_lowercase() + rest,
        span: span(range),
        is_past_limit: false,
    }
}

fn past_limit(message: &str, range: Range) -> SyntaxError {
    SyntaxError { is_past_limit: true, ..syntax_error(message, range) }
}

fn span(range: Range) -> Span {
    Span::new(range.start, range.end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_arm_tolerates_is_read() {
        let text = "{ // note\n a: [1, 2.5,], /* note */ 'b': \"x\ny\\'\", }";
        assert_eq!(parse(text).unwrap().to_string(), r#"{"a":[1,2.5],"b":"x\ny'"}"#);
    }

    #[test]
    fn a_comment_changes_nothing_that_is_read() {
        let texts = [
            r#"{"b": [1, -2, true, null, {}], "a": "\u00e9\ud83d\ude00\n", "B": 1, "b": []}"#,
            "[-0, 0.1, 1e2, 9223372036854775807, 9223372036854775808]",
        ];
        for text in texts {
            let commented = parse(&format!("{text} // note")).unwrap();
            assert!(parse(text).unwrap().is_identical(&commented), "{text}");
        }
    }

    #[test]
    fn an_error_names_its_line() {
        let error = read(&SourceFile::new("t.json", "{\n\"a\": 1,\n\"b\" 2}")).unwrap_err();
        assert_eq!(error.location.start().line, 3);
        assert!(error.message.starts_with("invalid JSON: expected colon"), "{}", error.message);
    }

    #[test]
    fn deep_empty_and_endless_input_is_refused() {
        let deep = |levels| "[".repeat(levels) + &"]".repeat(levels);
        for text in [deep(MAX_DEPTH + 2), deep(100_000), String::new(), "1e999".into()] {
            assert!(parse(&text).is_err());
        }
    }
}
