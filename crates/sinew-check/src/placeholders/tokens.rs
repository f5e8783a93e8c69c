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

/// These cannot be part of an expression's own syntax.
const IN_EXPRESSIONS: [(&str, &str); 3] = [("<<", ">>"), ("##", "##"), ("#_", "_#")];

// In these three, letters are in lower case and `-` is whatever stands between words.
const WHOLES: [&str; 8] = ["tbd", "tbc", "todo", "to-do", "fixme", "dummy", "n/a", "..."];

/// The last two are those of Azure's quickstart templates.
const STARTS: [&str; 13] = [
    "enter-",
    "fill-",
    "insert-",
    "please-",
    "provide-",
    "replace",
    "set-by-",
    "specify-",
    "to-be-",
    "todo-",
    "will-be-",
    "gen-",
    "get-prereq-",
];

const PARTS: [&str; 10] = [
    "your",
    "xxx",
    "***",
    "change-me",
    "changeme",
    "placeholder",
    "overrid",
    "redacted",
    "goes-here",
    "00000000-0000-0000-0000-000000000000",
];

/// How a name in capitals ends, where it stands for its value, as `SUBNET_ID` does.
const NAME_ENDINGS: [&str; 7] = ["_ID", "_NAME", "_KEY", "_PASSWORD", "_PREFIX", "_URL", "_HERE"];

/// The placeholder that `text` is or holds.
pub(super) fn token(text: &str) -> Option<&str> {
    let is_markup = text.contains("</") || text.contains("/>");
    marked(text).filter(|_| !is_markup).or_else(|| is_worded(text).then_some(text))
}

/// The placeholder in the quoted text of an expression.
pub(super) fn token_in_expression(text: &str) -> Option<&str> {
    let inside = text.strip_prefix('[')?.strip_suffix(")]")?;
    IN_EXPRESSIONS
        .iter()
        .find_map(|marks| between(inside, *marks))
        .filter(|it| !it.contains(['\'', ' ']))
}

/// A parameter for a name that holds `API_KEY` names a setting, and does not stand for a key.
pub(super) fn names_a_setting(parameter: &str, value: &Value) -> bool {
    let is_of_a_secret = |text: &str| ["_KEY", "_PASSWORD"].iter().any(|it| text.ends_with(it));
    parameter.to_ascii_lowercase().ends_with("name") && value.as_str().is_some_and(is_of_a_secret)
}

fn marked(text: &str) -> Option<&str> {
    SUBSTITUTED.iter().chain(&MARKED).find_map(|marks| between(text, *marks))
}

fn between<'a>(text: &'a str, (open, close): (&str, &str)) -> Option<&'a str> {
    // Most text lacks even the first byte, which is far quicker to see than a search is to set up.
    if !text.as_bytes().contains(open.as_bytes().first()?) {
        return None;
    }
    let start = text.find(open)?;
    let (inside, _) = text[start + open.len()..].split_once(close)?;
    let is_name = inside.contains(char::is_alphabetic) && !inside.contains('\n');
    is_name.then(|| &text[start..start + open.len() + inside.len() + close.len()])
}

fn is_worded(text: &str) -> bool {
    let words = text.to_ascii_lowercase().replace(['_', ' '], "-");
    let is_name =
        !text.contains(char::is_lowercase) && NAME_ENDINGS.iter().any(|it| text.ends_with(it));
    is_name
        || is_variable(text)
        || is_bracketed(text)
        || is_masked_address(text)
        || WHOLES.contains(&words.as_str())
        || STARTS.iter().any(|start| words.starts_with(start))
        || PARTS.iter().any(|part| words.contains(part))
}

fn is_variable(word: &str) -> bool {
    word.strip_prefix('$').is_some_and(|name| name.starts_with(char::is_alphabetic))
}

/// Words in brackets or braces, which are neither an expression nor JSON.
fn is_bracketed(text: &str) -> bool {
    let inside = [('{', '}'), ('[', ']')].into_iter().find_map(|(open, close)| {
        Some(text.strip_prefix(open)?.strip_suffix(close)?.trim_start_matches(open))
    });
    inside.is_some_and(|inside| {
        let after_name =
            inside.trim_start_matches(|c: char| c.is_alphanumeric() || c == '.' || c == '_');
        inside.starts_with(char::is_alphabetic) && !after_name.trim_start().starts_with(['(', ':'])
    })
}

/// Such as `10.x.0.0/16` or `a.b.c.d`.
fn is_masked_address(text: &str) -> bool {
    let is_mask = |part: &str| {
        let is_one_letter = part.chars().all(|c| c.is_ascii_alphabetic() && part.starts_with(c));
        (1..=3).contains(&part.len()) && is_one_letter
    };
    let parts = || text.split(['.', '/']);
    text.matches('.').count() == 3
        && parts().any(is_mask)
        && parts().all(|part| is_mask(part) || part.parse::<u8>().is_ok())
}

/// Whether a placeholder stands outside the quotes of a line, which makes its file a text template.
pub fn has_bare_placeholder(line: &str, quote: char) -> bool {
    let outside = Vec::from_iter(line.split(quote).step_by(2)).join("\n");
    let code = outside.split("//").next().unwrap_or_default();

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
        for described in ["x.y.z.0/24", "10.0.0.0/nn", "[ranges, like (a)]", "VNET_ID", "yourVault"]
        {
            assert_eq!(token(described), Some(described));
        }
        for spelt_alike in ["[concat ('a')]", "[my.name()]", "[1, 2]", "a.bc.de.f", "STANDARD_LRS"]
        {
            assert_eq!(token(spelt_alike), None, "{spelt_alike}");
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
