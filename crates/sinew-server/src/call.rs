//! A request, as the model's thread gets it.

use std::borrow::Cow;
use std::sync::Arc;

use hyper::body::Bytes;
use hyper::http::request::Parts;
use hyper::{Method, Uri};
use percent_encoding::percent_decode_str;
use sinew_arm::{Object, Value, has_holes, json};
use sinew_source::SourceFile;

use crate::Faults;
use crate::reply::{Refusal, codes};

pub(crate) struct Call {
    pub head: Parts,
    pub body: Bytes,
    /// As they were when it arrived.
    pub faults: Arc<Faults>,
}

impl Call {
    pub(crate) fn method(&self) -> &Method {
        &self.head.method
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.head.headers.get(name)?.to_str().ok()
    }

    pub(crate) fn query_pairs(&self) -> form_urlencoded::Parse<'_> {
        form_urlencoded::parse(self.head.uri.query().unwrap_or_default().as_bytes())
    }

    pub(crate) fn query(&self, name: &str) -> Option<Cow<'_, str>> {
        let mut pairs = self.query_pairs();
        Some(pairs.find(|(key, value)| key.eq_ignore_ascii_case(name) && !value.is_empty())?.1)
    }

    pub(crate) fn api_version(&self) -> Result<Cow<'_, str>, Refusal> {
        let missing = "Every request needs the query parameter api-version.";
        self.query("api-version").ok_or_else(|| Refusal::new(codes::NO_API_VERSION, missing))
    }

    /// Read as leniently as Azure reads it: `az` pastes templates in, comments and all.
    pub(crate) fn json(&self) -> Result<Object, Refusal> {
        let invalid = |cause: &str| {
            Refusal::new(
                sinew_catalog::errors::INVALID_CONTENT,
                format!("The request's body is invalid: {cause}."),
            )
        };
        let file = SourceFile::decode("", &self.body);
        match json::parse(file.text()) {
            Ok(Value::Object(object)) => Ok(object),
            Ok(_) => Err(invalid("it is not a JSON object")),
            Err(error) => {
                let place = file.at(error.span).start();
                Err(invalid(&format!("{error}, at line {}, column {}", place.line, place.column)))
            }
        }
    }
}

/// The decoded segments of a path. Clients send empty ones, which Azure ignores, and some encode
/// a whole scope or the way to a child as one.
pub(crate) fn segments(uri: &Uri) -> Result<Vec<String>, Refusal> {
    let mut all = Vec::new();
    for segment in uri.path().split('/').filter(|segment| !segment.is_empty()) {
        let invalid = || {
            Refusal::new(
                codes::BAD_REQUEST,
                format!("'{segment}' is not a valid segment of a path."),
            )
        };
        let text = percent_decode_str(segment).decode_utf8().map_err(|_| invalid())?;
        let parts = Vec::from_iter(text.split('/').filter(|part| !part.is_empty()));
        // Types and names alternate in a path, and an escaped slash must not shift that order.
        let keeps_step = all.is_empty()
            || parts.len() % 2 == 1 && !text.starts_with('/') && !text.ends_with('/');
        if has_holes(&text) || text.contains(char::is_control) || !keeps_step {
            return Err(invalid());
        }
        all.extend(parts.into_iter().map(str::to_owned));
    }
    Ok(all)
}
