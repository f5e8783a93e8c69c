//! What came back.

use std::time::Duration;

use serde::de::DeserializeOwned;
use ureq::http::{HeaderMap, StatusCode};

use crate::NetworkError;

/// The longest `Retry-After` that Azure's contract for providers allows.
const MAX_RETRY_AFTER_SECONDS: u64 = 600;

/// A response that has been read to its end.
pub struct Answer {
    pub status: u16,
    pub body: Vec<u8>,
    pub(crate) headers: HeaderMap,
    /// The server's name, for messages: a whole address can hold a secret.
    pub(crate) server: String,
}

impl Answer {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn retry_after(&self) -> Option<Duration> {
        let seconds: u64 = self.header("retry-after")?.trim().parse().ok()?;
        Some(Duration::from_secs(seconds.min(MAX_RETRY_AFTER_SECONDS)))
    }

    /// Whether it is a failure of the server, which the same request may not meet again.
    pub fn is_transient(&self) -> bool {
        matches!(self.status, 408 | 500 | 502..=504)
    }

    pub fn is_refusal(&self) -> bool {
        matches!(self.status, 401 | 403)
    }

    /// Itself, if its status is one of success.
    pub fn successful(self) -> Result<Self, NetworkError> {
        match StatusCode::from_u16(self.status).unwrap_or_default() {
            status if status.is_success() => Ok(self),
            status => Err(NetworkError(format!("{} answered {status}", self.server))),
        }
    }

    pub fn json<T: DeserializeOwned>(&self) -> Result<T, NetworkError> {
        // The parser's own message would quote the answer, which may be a token.
        serde_json::from_slice(&self.body).map_err(|_| {
            NetworkError(format!("{} answered {} in the wrong form", self.server, self.status))
        })
    }
}
