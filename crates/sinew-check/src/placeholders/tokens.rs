//! Telling the text that a person or a pipeline replaces from an ordinary value.

use sinew_arm::{Kind, Unknown, Value};

/// The Azure Developer CLI and pipelines replace these, and nothing else is spelt like them.
const SUBSTITUTED: [(&str, &str); 2] = [("${", "}"), ("#{", "}#")];

/// These can also be part of an ordinary value.
const MARKED: [(&str, &str); 10] = [
    ("{{", "}}"),
    ("{%", "%}"),
    ("#_", "_#"),
    ("#{", "}"),
    ("$(", ")"),
    ("__", "__"),
    ("##", "##"),
    ("@@", "@@"),
    ("%", "%"),
    ("<", ">"),
];

/// Whole values, in lower case and without what stands between their words.
const WORDS: [&str; 6] = ["tbd", "todo", "fixme", "dummy", "tobedefined", "fillin"];

/// How a value starts, with `-` for whatever stands between its words. The last two are those of
/// Azure's quickstart templates.
const STARTS: [&str; 12] = [
    "change-me",
    "changeme",
    "replace-",
    "replaceme",
    "your-",
    "enter-",
    "insert-",
    "placeholder",
    "overridden-",
    "xxx",
    "gen-",
    "get-prereq-",
];

const NIL_GUID: &str = "00000000-0000-0000-0000-000000000000";

/// The placeholder that `text` is or holds.
pub(super) fn token(text: &str) -> Option<&str> {
    let is_markup = text.contains("</") || text.contains("/>");
    marked(text).filter(|_| !is_markup).or_else(|| is_worded(text).then_some(text))
}

fn marked(text: &str) -> Option<&str> {
    SUBSTITUTED.iter().chain(&MARKED).find_map(|marks| between(text, *marks))
}

fn between<'a>(text: &'a str, (open, close): (&str, &str)) -> Option<&'a str> {
    let start = text.find(open)?;
    let (inside, _) = text[start + open.len()..].split_once(close)?;
    let is_name = inside.contains(char::is_alphabetic) && !inside.contains('\n');
    is_name.then(|| &text[start..start + open.len() + inside.len() + close.len()])
}

fn is_worded(text: &str) -> bool {
    let words = text.to_ascii_lowercase().replace(['_', ' '], "-");
    let is_variable = text.strip_prefix('$').is_some_and(|it| it.starts_with(char::is_alphabetic));
    let is_bracketed = [('{', '}'), ('[', ']')].iter().any(|&(open, close)| {
        let inside = words.strip_prefix(open).and_then(|it| it.strip_suffix(close));
        inside
            .is_some_and(|it| !it.is_empty() && it.chars().all(|c| c.is_alphanumeric() || c == '-'))
    });
    is_variable
        || is_bracketed
        || WORDS.contains(&words.replace('-', "").as_str())
        || STARTS.iter().any(|start| words.starts_with(start))
        || words.ends_with("-here")
        || words.contains(NIL_GUID)
}

/// Whether a placeholder stands outside the quotes of a line, which makes its file a text template.
pub fn has_bare_placeholder(line: &str, quote: char) -> bool {
    let outside = Vec::from_iter(line.split(quote).step_by(2)).join("\n");
    let code = outside.split("//").next().unwrap_or_default();
    let is_variable = |word: &str| word.starts_with('$') && is_worded(word);
    // A field of a text template can have quotes of its own.
    code.contains("{{") || marked(code).is_some() || code.split_whitespace().any(is_variable)
}

/// A value of a JSON parameter file, in which a string that is sure to be replaced is unknown.
pub fn without_substitutions(value: &Value) -> Value {
    match value {
        Value::String(text) if SUBSTITUTED.iter().any(|it| between(text, *it).is_some()) => {
            unknown_for(text)
        }
        _ => value.map_inside(|_, inner| without_substitutions(inner)),
    }
}

/// The same placeholder stands for the same value.
pub(super) fn unknown_for(text: &str) -> Value {
    Unknown::new(Kind::Any, "placeholder", text).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn placeholders_are_told_from_ordinary_values() {
        for whole in ["<ID>", "__x__", "{{ .a }}", "#_x_#", "$(x)", "## TO DO ##", "GEN-UNIQUE-8"] {
            assert_eq!(token(whole), Some(whole));
        }
        assert_eq!(token("/subscriptions/<id>/x"), Some("<id>"));
        for ordinary in ["10.0.0.0/8", "a<1", "Logging__Level", "<a>b</a>", "50%", "{}", "general"]
        {
            assert_eq!(token(ordinary), None, "{ordinary}");
        }
    }

    #[test]
    fn only_a_placeholder_outside_quotes_is_bare() {
        assert!(has_bare_placeholder("param a = {{ .b }}", '\''));
        assert!(has_bare_placeholder(r#""value": $COUNT,"#, '"'));
        assert!(!has_bare_placeholder("param a = '{{ .b }}' oops // <why>", '\''));
    }
}
