//! The three routes that need no token, and the check that guards all others.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use hyper::Method;
use jiff::Timestamp;
use ring::hmac;
use sinew_arm::{Object, Value, object};
use subtle::ConstantTimeEq;

use crate::Connection;
use crate::credentials::Credentials;
use crate::reply::{Refusal, Reply, codes};

/// The object id of the one principal that there is.
pub(crate) const PRINCIPAL: &str = "00000000-0000-0000-0000-000000000004";
pub(crate) const DATA_PLANE: &str = "data-plane";

pub(crate) struct SignIn {
    connection: Connection,
    key: hmac::Key,
}

pub(crate) enum OpenRoute {
    Metadata,
    OpenId,
    /// Anything beneath the address that Terraform is given for a vault.
    DataPlane,
    Token {
        tenant: String,
    },
}

#[derive(serde::Deserialize)]
struct Claims {
    exp: i64,
}

impl OpenRoute {
    pub(crate) fn of(method: &Method, path: &str) -> Option<Self> {
        let path = path.to_lowercase();
        let segments: Vec<_> = path.split('/').filter(|segment| !segment.is_empty()).collect();
        match (method, segments.as_slice()) {
            (&Method::GET, ["metadata", "endpoints"]) => Some(Self::Metadata),
            (&Method::GET, [_, .., ".well-known", "openid-configuration"])
                if segments.len() <= 4 =>
            {
                Some(Self::OpenId)
            }
            (&Method::POST, [tenant, "oauth2", "token"] | [tenant, "oauth2", "v2.0", "token"]) => {
                Some(Self::Token { tenant: (*tenant).to_owned() })
            }
            (_, [DATA_PLANE, ..]) => Some(Self::DataPlane),
            _ => None,
        }
    }
}

impl SignIn {
    pub(crate) fn new(connection: Connection, credentials: &Credentials) -> Self {
        Self { connection, key: hmac::Key::new(hmac::HMAC_SHA256, &credentials.token_key) }
    }

    pub(crate) fn answer(&self, route: &OpenRoute, form: &[u8], lifetime: Duration) -> Reply {
        match route {
            OpenRoute::Metadata => Reply::ok(self.metadata()),
            OpenRoute::OpenId => Reply::ok(object! {
                "issuer" => self.authority("v2.0"),
                "authorization_endpoint" => self.authority("oauth2/v2.0/authorize"),
                "token_endpoint" => self.authority("oauth2/v2.0/token"),
            }),
            OpenRoute::DataPlane => {
                Refusal::new(codes::NOT_FOUND, "sinew serve has no data plane.").into()
            }
            OpenRoute::Token { tenant } => self.grant(tenant, form, lifetime),
        }
    }

    /// Takes the value of the `Authorization` header.
    pub(crate) fn admit(&self, authorization: Option<&str>) -> Result<(), Refusal> {
        let bearer = authorization.and_then(|header| header.split_once(' '));
        let Some((_, token)) = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("Bearer"))
        else {
            return Err(Refusal::new(codes::NO_TOKEN, "The request has no bearer token."));
        };
        match self.verify(token) {
            Some(claims) if Timestamp::now().as_second() < claims.exp => Ok(()),
            Some(_) => Err(Refusal::new(codes::EXPIRED_TOKEN, "The access token has expired.")),
            None => Err(Refusal::new(codes::INVALID_TOKEN, "This server did not sign the token.")),
        }
    }

    /// Terraform takes any other `tenant` or `identityProvider` for Azure Stack, and refuses it.
    fn metadata(&self) -> Object {
        let root = Value::from(self.audience());
        object! {
            "name" => "sinew",
            "resourceManager" => root.clone(),
            "microsoftGraphResourceId" => root.clone(),
            "authentication" => object! {
                "loginEndpoint" => self.connection.url.as_str(),
                "audiences" => vec![root],
                "tenant" => "common",
                "identityProvider" => "AAD",
            },
            "suffixes" => object! {
                "keyVaultDns" => "vault.localhost",
                "storage" => "storage.localhost",
            },
        }
    }

    fn grant(&self, tenant: &str, form: &[u8], lifetime: Duration) -> Reply {
        let field =
            |name| form_urlencoded::parse(form).find(|(key, _)| key == name).map(|(_, it)| it);
        let refuse = |status, error: &str, description: &str| {
            Reply::json(status, object! { "error" => error, "error_description" => description })
        };
        let Connection { tenant_id, client_id, client_secret, .. } = &self.connection;
        if !tenant.eq_ignore_ascii_case(tenant_id) {
            return refuse(400, "invalid_request", "This server has no such tenant.");
        }
        if field("grant_type").as_deref() != Some("client_credentials") {
            return refuse(400, "unsupported_grant_type", "The grant must be client_credentials.");
        }
        // The secret stands in for a federated token too.
        let secret =
            field("client_secret").or_else(|| field("client_assertion")).unwrap_or_default();
        let has_secret = bool::from(secret.as_bytes().ct_eq(client_secret.as_bytes()));
        if !has_secret || !field("client_id").is_some_and(|id| id.eq_ignore_ascii_case(client_id)) {
            return refuse(401, "invalid_client", "The client id or its secret is wrong.");
        }
        let seconds = i64::try_from(lifetime.as_secs()).unwrap_or(i64::MAX);
        let token = self.token(seconds);
        Reply::ok(
            object! { "token_type" => "Bearer", "expires_in" => seconds, "access_token" => token },
        )
        .with("cache-control", "no-store")
    }

    /// A JSON Web Token, since Terraform reads its claims.
    fn token(&self, seconds: i64) -> String {
        let now = Timestamp::now().as_second();
        let header = object! { "alg" => "HS256", "typ" => "JWT" };
        let claims = object! {
            "aud" => self.audience(),
            "iss" => self.authority("v2.0"),
            "iat" => now,
            "exp" => now.saturating_add(seconds),
            "appid" => self.connection.client_id.as_str(),
            "oid" => PRINCIPAL,
            "tid" => self.connection.tenant_id.as_str(),
        };
        let signed =
            [header, claims].map(|part| BASE64.encode(Value::from(part).to_string())).join(".");
        format!("{signed}.{}", BASE64.encode(hmac::sign(&self.key, signed.as_bytes())))
    }

    fn verify(&self, token: &str) -> Option<Claims> {
        let (signed, signature) = token.rsplit_once('.')?;
        hmac::verify(&self.key, signed.as_bytes(), &BASE64.decode(signature).ok()?).ok()?;
        serde_json::from_slice(&BASE64.decode(signed.split_once('.')?.1).ok()?).ok()
    }

    fn audience(&self) -> String {
        format!("{}/", self.connection.url)
    }

    fn authority(&self, path: &str) -> String {
        format!("{}/{}/{path}", self.connection.url, self.connection.tenant_id)
    }
}
