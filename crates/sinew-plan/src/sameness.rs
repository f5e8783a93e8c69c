//! Whether a value that Azure shows is one that a request states, in Azure's own spelling.

use sinew_arm::{ResourceId, Value, json};
use sinew_catalog::{condition, regions};

use crate::members::{self, id_spelt};

/// Azure respells ids, regions, times, documents and the names of choices, and gives numbers and
/// flags their type. It leaves tags alone.
pub(crate) fn is_same(path: &str, shown: &Value, sent: &Value) -> bool {
    let plain = |value: &Value| match value {
        Value::Bool(_) | Value::Int(_) | Value::Float(_) => members::spelt(value),
        _ => value.as_str().map(str::to_owned),
    };
    match (shown, sent) {
        (Value::Array(shown), Value::Array(sent)) => {
            shown.len() == sent.len() && shown.iter().zip(sent).all(|(a, b)| is_same(path, a, b))
        }
        _ if shown == sent => true,
        _ => plain(shown).zip(plain(sent)).is_some_and(|(shown, sent)| {
            shown == sent
                || !is_tag(path)
                    && (spelt(path, &shown) == spelt(path, &sent)
                        || is_spelt_out(path, &shown, &sent))
        }),
    }
}

pub(crate) fn is_tag(path: &str) -> bool {
    path.split('.').next().is_some_and(|first| first.eq_ignore_ascii_case("tags"))
}

/// Azure shows some secrets as stars, in whole or in part.
pub(crate) fn is_mask(shown: &Value) -> bool {
    shown.reveal().as_str().is_some_and(|text| text.contains("****"))
}

fn spelt(path: &str, text: &str) -> String {
    let is_word = |word: &str| word.trim().chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let is_region = ["location", "locations", "locationName"].iter().any(|it| path.ends_with(it));
    if let Ok(id) = ResourceId::parse(text) {
        id_spelt(&id)
    } else if let Some(amount) = text.strip_suffix("Gi").and_then(|it| it.parse::<f64>().ok()) {
        format!("{amount}Gi")
    } else if let Some(seconds) = condition::seconds(text) {
        format!("PT{seconds}S")
    } else if is_region || regions::spelt_out(text).is_some() || text.split(',').all(is_word) {
        regions::plain(text)
    } else if let Ok(time) = text.parse::<jiff::Timestamp>().or_else(|_| format!("{text}Z").parse())
    {
        time.to_string()
    } else if text.trim_start().starts_with('<') {
        Vec::from_iter(text.split('>').map(|it| it.trim().trim_end_matches('/').trim_end()))
            .join(">")
    } else if text.trim_start().starts_with(['{', '[']) {
        json::parse(text).map_or_else(|_| text.to_owned(), |it| it.to_string())
    } else if text.contains("://") {
        text.trim_end_matches('/').to_owned()
    } else {
        text.to_owned()
    }
}

/// A name or the end of an id stands for the whole id, and a version for its latest patch.
fn is_spelt_out(path: &str, shown: &str, sent: &str) -> bool {
    let (path, shown, sent) = (path.to_lowercase(), shown.to_lowercase(), sent.to_lowercase());
    let ends = |id: &str, end: &str| {
        ResourceId::parse(id).is_ok() && id.ends_with(&format!("/{}", end.trim_start_matches('/')))
    };
    let is_version = path.ends_with("version") && sent.contains('.');
    let patch = || shown.trim_start_matches('v').strip_prefix(sent.trim_start_matches('v'));
    ends(&shown, &sent)
        || ends(&sent, &shown)
        || is_version && patch().is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        || path.ends_with("path") && sent.strip_prefix('/') == Some(&shown)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_another_spelling_is_the_same() {
        let plan = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Web/serverfarms/plan";
        for (path, shown, same, other) in [
            ("a", "Central US", "centralus", "centralus2"),
            ("a", "SystemAssigned, UserAssigned", "systemAssigned,userAssigned", "SystemAssigned"),
            ("a", "2025-05-30T18:30:00Z", "2025-05-30T20:30:00.000+02:00", "2025-05-30T18:31:00Z"),
            ("a", "PT1H", "PT60M", "PT1M"),
            ("a", "<a>\r\n\t<b />\r\n</a>", "<a><b/></a>", "<a><c/></a>"),
            ("a", r#"{"a":1}"#, r#"{ "a": 1 }"#, r#"{"a":2}"#),
            ("a", "https://a.example/", "https://a.example", "https://a.example/A"),
            ("serverFarmId", plan, "plan", "lan"),
            ("kubernetesVersion", "1.29.7", "1.29", "1.2"),
            ("tags.a", "Prod", "Prod", "prod"),
        ] {
            assert!(is_same(path, &shown.into(), &same.into()), "{shown} {same}");
            assert!(!is_same(path, &shown.into(), &other.into()), "{shown} {other}");
        }
    }
}
