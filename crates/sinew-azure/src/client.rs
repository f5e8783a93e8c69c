//! Authorised requests to one endpoint.

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use percent_encoding::{AsciiSet, utf8_percent_encode};
use sinew_arm::{Object, ResourceId, Value, json};
use sinew_http::{Answer, Credential, Http, Request};
use sinew_source::SourceFile;

use crate::{Complaint, Error, Result};

/// The API version that `az` uses for groups, providers and lists of resources.
pub(crate) const RESOURCES_VERSION: &str = "2024-11-01";
pub(crate) const PARALLEL_READS: usize = 8;
/// ARM gives a caller 25 more reads each second. Once few are left, parallel readers slow to 20.
const FEW_READS_LEFT: u32 = 50;
const READ_PAUSE: Duration = Duration::from_millis(50 * PARALLEL_READS as u64);
const MAX_PAGES: usize = 10_000;
const RENEWAL_MARGIN: Duration = Duration::from_secs(5 * 60);

/// These come with a 404, but say that the request was wrong, not that the resource is absent.
const MISDIRECTED: [&str; 5] = [
    "InvalidApiVersionParameter",
    "InvalidResourceNamespace",
    "InvalidResourceType",
    "NoRegisteredProviderFound",
    "SubscriptionNotFound",
];

const ESCAPED: &AsciiSet = &sinew_http::ESCAPED.remove(b'/');

pub struct Client {
    http: Http,
    /// Scheme, host and port, in lower case. Every request goes here.
    endpoint: String,
    credential: Credential,
    scope: String,
    /// With the time from which it should be renewed.
    token: Mutex<Option<(String, Instant)>>,
}

/// A path and a query at the endpoint.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Address(String);

pub(crate) struct Response {
    pub answer: Answer,
    /// Null if it is not JSON.
    pub json: Value,
    request: String,
}

impl Address {
    /// `rest` is empty, or starts with a slash.
    pub(crate) fn new(id: &ResourceId, rest: &str, api_version: &str) -> Self {
        let path = format!("{}{rest}", id.as_str().trim_end_matches('/'));
        let [path, version] =
            [path.as_str(), api_version].map(|it| utf8_percent_encode(it, ESCAPED));
        Self(format!("{path}?api-version={version}"))
    }

    pub(crate) fn path(&self) -> &str {
        self.0.split('?').next().unwrap_or_default()
    }
}

impl Client {
    /// `audience` is the resource that tokens are asked for.
    pub fn new(http: Http, endpoint: &str, credential: Credential, audience: &str) -> Self {
        let (endpoint, scope) = (origin(endpoint), format!("{audience}/.default"));
        Self { http, endpoint, credential, scope, token: Mutex::default() }
    }

    /// `None` only if Azure says that it does not exist.
    pub fn read(&self, id: &ResourceId, api_version: &str) -> Result<Option<Object>> {
        let response = self.send("GET", &Address::new(id, "", api_version), None)?;
        if response.says_absent() {
            return Ok(None);
        }
        response.object().map(Some)
    }

    /// A page may be empty without being the last.
    pub(crate) fn list(&self, first: Address) -> Result<Vec<Object>> {
        let (mut items, mut seen, mut next) = (Vec::new(), HashSet::new(), Some(first));
        while let Some(address) = next {
            let page = Value::from(self.send("GET", &address, None)?.object()?);
            let unexpected = |what| Error::Unexpected(format!("{} {what}", address.path()));
            let listed = page.at("value").as_array().ok_or_else(|| unexpected("is not a list"))?;
            items.extend(listed.iter().filter_map(Value::as_object).cloned());
            if seen.len() == MAX_PAGES || !seen.insert(address.clone()) {
                return Err(unexpected("is a list without end"));
            }
            let link = page.at("nextLink").as_str().filter(|link| !link.is_empty());
            next = link.map(|link| self.follow(link)).transpose()?;
        }
        Ok(items)
    }

    /// The address in a link that a response gave. The token must reach no other host.
    pub(crate) fn follow(&self, link: &str) -> Result<Address> {
        let (server, rest) = link.split_at(path_start(link));
        if origin(server) == self.endpoint && rest.starts_with('/') {
            return Ok(Address(rest.replace(' ', "%20")));
        }
        let endpoint = &self.endpoint;
        Err(Error::Unexpected(format!("{endpoint} points to '{server}', where no token is sent")))
    }

    /// Only a PUT is taken to be unsafe to repeat, since here it starts a deployment.
    pub(crate) fn send(
        &self,
        method: &'static str,
        to: &Address,
        body: Option<&str>,
    ) -> Result<Response> {
        let url = format!("{}{}", self.endpoint, to.0);
        let with = |token: &str| {
            let request =
                Request::new(method, &url).bearer(token).header("accept", "application/json");
            let request = body.into_iter().fold(request, Request::json);
            self.http.send(&if method == "PUT" { request.at_most_once() } else { request })
        };
        let token = self.token(None)?;
        let mut answer = with(&token)?;
        if answer.status == 401 {
            answer = with(&self.token(Some(&token))?)?;
        }
        let left = answer.header("x-ms-ratelimit-remaining-subscription-reads");
        if left.and_then(|left| left.parse::<u32>().ok()).is_some_and(|left| left < FEW_READS_LEFT)
        {
            std::thread::sleep(READ_PAUSE);
        }
        let json = json::parse(SourceFile::decode("", &answer.body).text()).unwrap_or_default();
        Ok(Response { answer, json, request: format!("{method} {}", to.path()) })
    }

    pub(crate) fn token(&self, refused: Option<&str>) -> Result<String> {
        let mut current = self.token.lock().unwrap_or_else(PoisonError::into_inner);
        let is_good = |(secret, until): &&(String, Instant)| {
            Instant::now() < *until && refused != Some(secret)
        };
        if let Some((secret, _)) = current.as_ref().filter(is_good) {
            return Ok(secret.clone());
        }
        let token = self.credential.token(&self.http, &self.scope)?;
        let good_for = token.lifetime - RENEWAL_MARGIN.min(token.lifetime / 2);
        let until = Instant::now().checked_add(good_for).unwrap_or_else(Instant::now);
        Ok(current.insert((token.secret, until)).0.clone())
    }
}

impl Response {
    pub(crate) fn successful(self) -> Result<Self> {
        match self.answer.status {
            200..300 => Ok(self),
            status => {
                let complaint = Box::new(Complaint::of(&self.json));
                Err(Error::Refused { request: self.request, status, complaint })
            }
        }
    }

    pub(crate) fn object(self) -> Result<Object> {
        let Self { json, request, .. } = self.successful()?;
        let malformed = || Error::Unexpected(format!("the answer to {request} is not an object"));
        json.as_object().cloned().ok_or_else(malformed)
    }

    /// A proxy's 404 has neither an error code nor a request id.
    fn says_absent(&self) -> bool {
        let code = Complaint::of(&self.json).code;
        let is_from_azure = !code.is_empty() || self.answer.header("x-ms-request-id").is_some();
        self.answer.status == 404 && is_from_azure && !MISDIRECTED.contains(&code.as_str())
    }
}

fn path_start(url: &str) -> usize {
    let host = url.find("://").map_or(0, |at| at + "://".len());
    url[host..].find(['/', '?']).map_or(url.len(), |at| host + at)
}

/// Azure's links sometimes spell out the default port.
fn origin(url: &str) -> String {
    url[..path_start(url)].trim_end_matches(":443").to_ascii_lowercase()
}
