//! Strings, keys and comments, as Bicep writes them.

use sinew_syntax::spelling::is_invisible;
pub(crate) use sinew_syntax::spelling::{escaped, is_plain_name, property, quoted};

/// For a script or a query, if it can be written with its lines as they are.
pub(super) fn multiline(text: &str) -> Option<String> {
    let is_odd = |c| c != '\n' && c != '\t' && is_invisible(c);
    let is_plain = !text.contains("'''") && !text.ends_with('\'') && !text.contains(is_odd);
    (is_plain && text.trim().matches('\n').count() > 1).then(|| format!("'''\n{text}'''"))
}

pub(crate) fn comments(lines: &[String]) -> String {
    let lines = lines.iter().flat_map(|it| it.split(['\r', '\n']));
    lines.map(|line| format!("// {line}").trim_end().to_owned() + "\n").collect()
}

/// Declarations of one line stand together, and any other stands apart.
pub(crate) fn section(declarations: impl Iterator<Item = String>) -> String {
    let (mut text, mut last_is_long) = (String::new(), false);
    for declaration in declarations {
        let is_long = declaration.trim_end().contains('\n');
        text.extend((!text.is_empty() && (is_long || last_is_long)).then_some('\n'));
        text += &declaration;
        last_is_long = is_long;
    }
    text
}
