//! Strings and names, as Bicep writes them.

use crate::is_identifier;
use crate::parser::MAX_NAME_LENGTH;

pub fn quoted(text: &str) -> String {
    format!("'{}'", escaped(text))
}

pub fn escaped(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\\' | '\'' => escaped.extend(['\\', c]),
            '\n' => escaped += "\\n",
            '\r' => escaped += "\\r",
            '\t' => escaped += "\\t",
            _ if is_invisible(c) => escaped += &format!("\\u{{{:X}}}", u32::from(c)),
            _ => escaped.push(c),
        }
    }
    escaped.replace("${", "\\${")
}

pub fn is_invisible(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{FEFF}' | '\u{FFFD}')
}

pub fn is_plain_name(name: &str) -> bool {
    is_identifier(name)
        && name.len() <= MAX_NAME_LENGTH
        && !["true", "false", "null"].contains(&name)
}

pub fn property(key: &str) -> String {
    if is_plain_name(key) { key.into() } else { quoted(key) }
}
