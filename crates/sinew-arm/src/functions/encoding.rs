//! Base 64, JSON and URIs.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use fluent_uri::{Uri, UriRef};
use percent_encoding::{
    AsciiSet, CONTROLS, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode,
};

use super::{Answer, Arguments, Stop};
use crate::{Kind, Value, derive, known_parts};

const IN_COMPONENT: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
const IN_URI: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'\\')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

pub(super) fn base64(call: &Arguments<'_>) -> Answer {
    Ok(encode(call)?.into())
}

pub(super) fn base64_to_string(call: &Arguments<'_>) -> Answer {
    Ok(decode(call.string(0)?)?.into())
}

pub(super) fn base64_to_json(call: &Arguments<'_>) -> Answer {
    parse_json(call, &decode(call.string(0)?)?)
}

pub(super) fn json(call: &Arguments<'_>) -> Answer {
    parse_json(call, call.string(0)?)
}

pub(super) fn data_uri(call: &Arguments<'_>) -> Answer {
    Ok(format!("data:text/plain;charset=utf-8;base64,{}", encode(call)?).into())
}

pub(super) fn data_uri_to_string(call: &Arguments<'_>) -> Answer {
    match call.string(0)?.strip_prefix("data:").and_then(|uri| uri.split_once(',')) {
        Some((media_type, data)) if media_type.ends_with(";base64") => Ok(decode(data)?.into()),
        Some((_, data)) => Ok(percent_decode_str(data).decode_utf8_lossy().as_ref().into()),
        None => Err(Stop::Mistyped("needs a URI that starts with 'data:'".into())),
    }
}

pub(super) fn uri_component(call: &Arguments<'_>) -> Answer {
    let text = call.string(0)?;
    call.budget.reserve(text.len())?;
    Ok(utf8_percent_encode(text, IN_COMPONENT).to_string().into())
}

pub(super) fn uri_component_to_string(call: &Arguments<'_>) -> Answer {
    let text = call.string(0)?.replace('+', " ");
    Ok(percent_decode_str(&text).decode_utf8_lossy().as_ref().into())
}

pub(super) fn uri(call: &Arguments<'_>) -> Answer {
    if call.values.iter().any(|value| !value.is_known()) {
        return beside_unknown(call);
    }
    let (base, relative) = (call.string(0)?, call.string(1)?);
    if !base.contains(':') {
        return Err(Stop::Refused(format!("needs an absolute URI, but is given '{base}'")));
    }
    let escaped = |text: &str| utf8_percent_encode(text.trim(), IN_URI).to_string();
    let base = escaped(base.split('#').next().unwrap_or_default());
    // .NET repairs more than RFC 3986 allows, so what cannot be read here is not called an error.
    let base = Uri::parse(base).map_err(|_| Stop::Unknown)?;
    let relative = UriRef::parse(escaped(relative)).map_err(|_| Stop::Unknown)?;
    let mut whole =
        relative.resolve_against(&base).map_err(|_| Stop::Unknown)?.normalize().into_string();
    if let Some((scheme, rest)) = whole.split_once("://") {
        let path = scheme.len() + "://".len() + rest.find(['/', '?', '#']).unwrap_or(rest.len());
        if !whole[path..].starts_with('/') {
            whole.insert(path, '/');
        }
    }
    Ok(whole.into())
}

/// A path stays at the end of whatever it is joined to, and says which file a link leads to.
fn beside_unknown(call: &Arguments<'_>) -> Answer {
    let relative = call.text(1)?;
    let start = known_parts(relative).next().unwrap_or_default();
    if start.is_empty() || start.contains(':') {
        return Err(Stop::Unknown);
    }
    let folder = derive("uri", Kind::String, &call.values[..1], call.budget)?;
    let Value::Unknown(folder) = folder.reveal() else { return Err(Stop::Unknown) };
    Ok(Value::text(format!("{}/{}", folder.hole(), relative.trim_start_matches('/'))))
}

fn encode(call: &Arguments<'_>) -> Answer<String> {
    let text = call.string(0)?;
    call.budget.reserve(text.len() / 3 * 4)?;
    Ok(BASE64_STANDARD.encode(text))
}

fn decode(text: &str) -> Answer<String> {
    let bytes = BASE64_STANDARD.decode(text.split_whitespace().collect::<String>());
    let bytes = bytes.map_err(|_| Stop::Mistyped("is given text that is not base 64".into()))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn parse_json(call: &Arguments<'_>, text: &str) -> Answer {
    call.budget.spend(text.len())?;
    crate::json::parse(text)
        .map_err(|error| Stop::Refused(format!("is given invalid JSON: {error}")))
}
