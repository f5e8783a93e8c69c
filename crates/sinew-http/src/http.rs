//! The one way in which sinew talks to servers.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use ureq::http::{self, Response, Uri};
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};
use ureq::{Agent, AsSendBody, Body, Error};

use crate::retry::{ServerHistory, is_worth_retrying};
use crate::{Answer, Attempts, Request};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const SILENCE_TIMEOUT: Duration = Duration::from_secs(60);
const BODY_TIMEOUT: Duration = Duration::from_secs(30 * 60);
/// Enough that parallel requests need not shake hands again.
const MAX_IDLE_CONNECTIONS: usize = 10;

/// HTTPS with the system's certificate authorities and the usual proxy variables. Plain HTTP is
/// allowed on loopback only, and no credential follows a redirect.
pub struct Http {
    agent: Agent,
    servers: Mutex<HashMap<String, ServerHistory>>,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct NetworkError(pub String);

impl Default for Http {
    fn default() -> Self {
        Self::new(RootCerts::PlatformVerifier)
    }
}

impl Http {
    /// Trusts the authorities in a PEM file instead of the system's; `None` if it has none.
    pub fn trusting(pem: &[u8]) -> Option<Self> {
        let certificates = parse_pem(pem).filter_map(|item| match item {
            Ok(PemItem::Certificate(certificate)) => Some(certificate),
            _ => None,
        });
        let certificates: Vec<_> = certificates.collect();
        (!certificates.is_empty()).then(|| Self::new(RootCerts::new_with_certs(&certificates)))
    }

    #[allow(deprecated, reason = "the other provider needs a long C build")]
    fn new(roots: RootCerts) -> Self {
        let tls = TlsConfig::builder()
            .root_certs(roots)
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .user_agent(concat!("sinew/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            .max_idle_connections_per_host(MAX_IDLE_CONNECTIONS)
            .timeout_resolve(Some(CONNECT_TIMEOUT))
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_per_read(Some(SILENCE_TIMEOUT))
            .timeout_per_write(Some(SILENCE_TIMEOUT))
            .timeout_recv_body(Some(BODY_TIMEOUT));
        Self { agent: config.build().new_agent(), servers: Mutex::default() }
    }

    /// Tries again while the failure may be transient. Any status is an answer.
    pub fn send(&self, request: &Request) -> Result<Answer, NetworkError> {
        let server = server_of(&request.url)?;
        let mut attempts = Attempts::default();
        loop {
            let result = self.attempt(request, &server);
            let known = self.servers().get(&server).copied().unwrap_or(ServerHistory::Untried);
            let is_worth_retrying = match &result {
                Ok(answer) => {
                    answer.status == 429 || request.is_repeatable && answer.is_transient()
                }
                Err(error) => request.is_repeatable && is_worth_retrying(error, known),
            };
            let asked = result.as_ref().ok().and_then(Answer::retry_after);
            if is_worth_retrying && attempts.wait_for_another(asked) {
                continue;
            }
            if is_worth_retrying {
                self.servers().entry(server.clone()).or_insert(ServerHistory::GivenUp);
            }
            return result.map_err(|error| NetworkError::unreachable(&server, &error));
        }
    }

    fn attempt(&self, request: &Request, server: &str) -> Result<Answer, Error> {
        let head = http::Request::builder().method(request.method).uri(&request.url);
        let head = request.headers.iter().fold(head, |it, (name, text)| it.header(*name, text));
        // Azure refuses a POST that does not say that its body is empty.
        let response = match request.method {
            "GET" | "DELETE" => self.run(head.body(())?, request, server),
            _ => self.run(head.body(request.body.as_slice())?, request, server),
        }?;
        self.servers().insert(server.to_owned(), ServerHistory::HasAnswered);
        let (head, mut body) = response.into_parts();
        let body = body.with_config().limit(request.max_answer_bytes).read_to_vec()?;
        Ok(Answer {
            status: head.status.as_u16(),
            body,
            headers: head.headers,
            server: server.into(),
        })
    }

    fn run(
        &self,
        message: http::Request<impl AsSendBody>,
        request: &Request,
        server: &str,
    ) -> Result<Response<Body>, Error> {
        let config = self.agent.configure_request(message);
        let config = if request.follows_redirects { config } else { config.max_redirects(0) };
        let config = if is_loopback(server) { config.proxy(None) } else { config.https_only(true) };
        self.agent.run(config.build())
    }

    fn servers(&self) -> MutexGuard<'_, HashMap<String, ServerHistory>> {
        self.servers.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub fn server_of(url: &str) -> Result<String, NetworkError> {
    let uri = url.parse::<Uri>().ok();
    let host = uri.as_ref().and_then(Uri::host);
    host.map(str::to_owned).ok_or_else(|| NetworkError(format!("'{url}' is not a web address")))
}

pub fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.is_loopback())
}

impl NetworkError {
    fn unreachable(server: &str, error: &Error) -> Self {
        Self(match error {
            Error::RequireHttpsOnly(_) => format!("the way to {server} is not HTTPS"),
            _ => format!("cannot reach {server}: {error}"),
        })
    }
}
