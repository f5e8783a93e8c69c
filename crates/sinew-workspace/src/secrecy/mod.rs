//! The parts of a file that a report must not echo.
//!
//! This goes by the file's own text, since a file that fails to compile cannot say which of its
//! values are secure. So every value in a parameter file is withheld.

mod bicep;
mod messages;

use std::sync::Arc;

use sinew_arm::json::{self, JsonMap};
use sinew_arm::{Value, parameters};
use sinew_source::{Pointer, SourceFile, SourceMap, Span};
use sinew_syntax::Dialect;

pub(crate) use messages::Censor;

use crate::FileKind;

/// Sorted, and not overlapping.
pub fn secret_spans(file: &Arc<SourceFile>) -> Vec<Span> {
    if let Some(spans) = sinew_terraform::secret_spans(file) {
        return spans;
    }
    let parse = |dialect| sinew_syntax::parse(file.clone(), dialect);
    Span::merged(match FileKind::of(file.path()) {
        Some(FileKind::Bicep) if !bicep::may_have_secrets(file.text()) => Vec::new(),
        Some(FileKind::Bicep) => bicep::secret_spans(&parse(Dialect::Bicep)),
        Some(FileKind::BicepParameters) => bicep::secret_spans(&parse(Dialect::Parameters)),
        _ if file.path().extension().is_some_and(|ending| ending == "toml") => {
            assigned_in_toml(file)
        }
        _ => match json::parse(file.text()) {
            // A state file has `resources` too.
            Ok(json) if parameters::is_template(&json) && json.get("version").is_none() => {
                secure_defaults(file, &json)
            }
            _ => json::value_spans(file.text()),
        },
    })
}

fn secure_defaults(file: &Arc<SourceFile>, template: &Value) -> Vec<Span> {
    let map = JsonMap::new(file.clone());
    let parameters = template.at("parameters").as_object().into_iter().flat_map(|all| all.iter());
    let secure = parameters.filter(|(_, parameter)| {
        let kind = parameter.at("type").as_str().unwrap_or_default();
        kind.to_ascii_lowercase().starts_with("secure") && parameter.get("defaultValue").is_some()
    });
    let defaults = secure.map(|(name, _)| {
        map.locate(&Pointer::root().key("parameters").key(name).key("defaultValue"))
    });
    defaults
        .map(|member| Span { start: member.location.span.end + 1, end: member.extent.end })
        .collect()
}

/// The rest of each line from the value of a `"NAME=VALUE"` on.
pub(crate) fn assigned_in_toml(file: &SourceFile) -> Vec<Span> {
    let value = |line: Span| {
        let mut after_quotes = file.text()[line.range()].match_indices(['"', '\'']);
        after_quotes.find_map(|(at, _)| {
            let start = line.start as usize + at + 1;
            let (name, _) = file.text()[start..line.end as usize].split_once('=')?;
            sinew_syntax::is_identifier(name)
                .then(|| Span::new(start + name.len() + 1, line.end as usize))
        })
    };
    (1..).map_while(|number| file.line(number)).filter_map(value).collect()
}
