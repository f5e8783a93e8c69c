//! Providers are meant to keep secrets out of a GET, but not all do, and people put them into
//! plain properties. This errs on the side of withholding.

use sinew_arm::{Object, ResourceId, Value};
use sinew_catalog::secret_names::looks_secret;
use sinew_catalog::write_only;

/// Lists of names and values that configure a program. Both tables are in lower case.
const SETTINGS: &[&str] =
    &["appsettings", "connectionstrings", "env", "environmentvariables", "secrets"];
const TELLTALES: &[&str] = &[
    "accountkey=",
    "accesskey=",
    "instrumentationkey=",
    "password=",
    "pwd=",
    "private key-----",
    "secret=",
    "&sig=",
    "?sig=",
    "?code=",
];

/// Marks what looks like a secret in a resource that Azure showed.
pub fn mark_secrets(id: &ResourceId, shown: &Object) -> Object {
    let holds_one = write_only::holds_a_secret(id.resource_type())
        || id.is_type("Microsoft.ApiManagement/service/namedValues")
        || id.is_type("Microsoft.Automation/automationAccounts/variables");
    let marked = shown.iter().map(|(key, it)| (key.clone(), mark(key, it, holds_one)));
    marked.collect()
}

/// `in_setting` says that what is named `value` here is a secret.
fn mark(key: &str, value: &Value, in_setting: bool) -> Value {
    let is_text = value.as_str().is_some_and(|text| !text.is_empty());
    let is_secret = is_secret_name(key, is_text)
        || in_setting && key.eq_ignore_ascii_case("value")
        || value.as_str().is_some_and(is_secret_text);
    if is_secret {
        return value.clone().into_secret();
    }
    let names_a_secret = |name: &str| is_secret_name(name, true);
    let is_setting = in_setting
        || SETTINGS.contains(&key.to_lowercase().as_str())
        || value.as_object().is_some() && names_a_secret(key)
        || value.at("name").as_str().is_some_and(names_a_secret);
    value.map_inside(|inner_key, inner| mark(inner_key.unwrap_or(key), inner, is_setting))
}

pub(crate) fn is_secret_name(key: &str, is_text: bool) -> bool {
    write_only::is_write_only(&key.replace(['_', '-'], ""), is_text) || is_text && looks_secret(key)
}

pub(crate) fn is_secret_text(text: &str) -> bool {
    let text = text.to_lowercase();
    let authority = text.split_once("://").and_then(|(_, rest)| rest.split('/').next());
    let has_password =
        authority.and_then(|it| it.split_once('@')).is_some_and(|(user, _)| user.contains(':'));
    has_password || TELLTALES.iter().any(|telltale| text.contains(telltale))
}

#[cfg(test)]
mod tests {
    use sinew_arm::json;

    use super::*;

    #[test]
    fn secrets_are_known_by_their_name_place_or_form() {
        let shown = json::parse(
            "{tags: {API_KEY: 'hidden', team: 'shown'}, properties: {
                InstrumentationKey: 'hidden', sharedKey: 'hidden',
                env: [{name: 'shown', value: 'hidden'}], parameters: {adminPassword: {value: 'hidden'}},
                pairs: [{name: 'DB_PASSWORD', value: 'hidden'}, {name: 'size', value: 'shown'}],
                urls: ['amqp://user:hidden@host', 'https://a/b?sv=1&sig=hidden', 'https://shown/a@b:c']}}",
        );
        let marked = mark_secrets(&ResourceId::tenant(), shown.unwrap().as_object().unwrap());
        let text = Value::from(marked).to_string();
        assert_eq!(
            (text.matches("hidden").count(), text.matches("shown").count()),
            (0, 4),
            "{text}"
        );
    }
}
