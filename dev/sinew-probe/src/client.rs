//! HTTPS requests, sent once and answered as they are.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use serde_json::Value;
use ureq::Agent;
use ureq::http::{HeaderMap, Request};
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use crate::{GROUP, deployment};

#[derive(Clone)]
pub struct Client {
    agent: Agent,
    /// The contents of `connection.json`.
    connection: Value,
    pub token: String,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Value,
}

impl Client {
    /// Signs in.
    pub fn new(connection_file: &Path) -> Self {
        let connection: Value =
            serde_json::from_slice(&fs::read(connection_file).unwrap()).unwrap();
        let authority = fs::read(connection["caFile"].as_str().unwrap()).unwrap();
        let authority = Certificate::from_pem(&authority).unwrap();
        #[allow(deprecated, reason = "the other provider needs a long C build")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::new_with_certs(&[authority]))
            .unversioned_rustls_crypto_provider(provider);
        let config = Agent::config_builder().tls_config(tls.build()).proxy(None);
        let agent = config.http_status_as_error(false).max_redirects(0).build().new_agent();
        let client = Self { agent, connection, token: String::new() };
        let granted = client.sign_in(client.field("clientSecret")).is(200);
        Self { token: granted["access_token"].as_str().unwrap().into(), ..client }
    }

    /// A field of the connection file.
    pub fn field(&self, name: &str) -> &str {
        self.connection[name].as_str().unwrap()
    }

    pub fn sign_in(&self, secret: &str) -> Answer {
        let (tenant_id, client_id) = (self.field("tenantId"), self.field("clientId"));
        let form =
            format!("grant_type=client_credentials&client_id={client_id}&client_secret={secret}");
        self.send("POST", &format!("/{tenant_id}/oauth2/v2.0/token"), &[], form)
    }

    pub fn get(&self, path: &str) -> Answer {
        self.send("GET", path, &[], "")
    }

    pub fn put(&self, path: &str, body: Value) -> Answer {
        self.send("PUT", path, &[], body)
    }

    pub fn post(&self, path: &str, body: Value) -> Answer {
        self.send("POST", path, &[], body)
    }

    pub fn delete(&self, path: &str) -> Answer {
        self.send("DELETE", path, &[], "")
    }

    pub fn send(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: impl ToString,
    ) -> Answer {
        self.try_send(method, path, headers, body).unwrap()
    }

    /// `path` may be a whole URL. It gets an API version if it has no query.
    pub fn try_send(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: impl ToString,
    ) -> Result<Answer, ureq::Error> {
        let base = self.field("url");
        let query = if path.contains('?') { "" } else { "?api-version=2023-05-01" };
        let url = format!("{base}{}{query}", path.trim_start_matches(base));
        let mut request = Request::builder().method(method).uri(url);
        for (name, value) in headers {
            request = request.header(*name, *value);
        }
        if !self.token.is_empty() {
            request = request.header("authorization", format!("Bearer {}", self.token));
        }
        let (head, mut body) = self.agent.run(request.body(body.to_string())?)?.into_parts();
        let text = body.read_to_string()?;
        let body = if text.is_empty() { Value::Null } else { serde_json::from_str(&text).unwrap() };
        Ok(Answer { status: head.status.as_u16(), headers: head.headers, body })
    }

    /// The names on each page of a list.
    pub fn pages(&self, path: &str) -> Vec<Vec<String>> {
        let next = |page: &Value| Some(self.get(page["nextLink"].as_str()?).is(200));
        let pages = std::iter::successors(Some(self.get(path).is(200)), next);
        pages.map(|page| each(&page["value"], "/name")).collect()
    }

    pub fn names(&self, path: &str) -> Vec<String> {
        self.pages(path).concat()
    }

    /// Deploys to `rg` under the name `d`, and returns the status of the operation.
    pub fn deploy(&self, body: Value) -> Value {
        let answer = self.put(&deployment(GROUP, "d"), body);
        self.get(answer.header("azure-asyncoperation")).is(200)
    }
}

impl Answer {
    #[track_caller]
    pub fn is(self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.body);
        self.body
    }

    /// Returns the message.
    #[track_caller]
    pub fn fails(self, status: u16, code: &str) -> String {
        let error = &self.is(status)["error"];
        assert_eq!(error["code"], code, "{error}");
        error["message"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn header(&self, name: &str) -> &str {
        assert!(self.headers.contains_key(name), "no {name} in {self:?}");
        self.headers[name].to_str().unwrap()
    }
}

/// The text at a pointer in each item, or "" where there is none.
pub fn each(list: &Value, pointer: &str) -> Vec<String> {
    let text =
        |item: &Value| item.pointer(pointer).and_then(Value::as_str).unwrap_or("").to_owned();
    list.as_array().unwrap().iter().map(text).collect()
}
