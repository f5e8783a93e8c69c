//! Answers, and Azure's error envelope.

use hyper::StatusCode;
use sinew_arm::{Object, ResourceId, Value, object};
use sinew_catalog::AzureError;
use sinew_catalog::errors::NOT_REGISTERED;
use sinew_cloud::{Problem, ProblemKind};
use sinew_policy::Verdict;

pub(crate) type Answer = Result<Reply, Refusal>;

#[derive(Clone)]
pub(crate) struct Reply {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: Option<Object>,
}

impl Reply {
    pub(crate) fn ok(body: Object) -> Self {
        Self::json(200, body)
    }

    pub(crate) fn json(status: u16, body: Object) -> Self {
        Self { body: Some(body), ..Self::empty(status) }
    }

    pub(crate) fn empty(status: u16) -> Self {
        Self { status, headers: Vec::new(), body: None }
    }

    /// A whole list, on one page.
    pub(crate) fn list(items: impl IntoIterator<Item = Object>) -> Self {
        Self::ok(object! { "value" => objects(items) })
    }

    pub(crate) fn with(mut self, header: &'static str, value: impl ToString) -> Self {
        self.headers.push((header, value.to_string()));
        self
    }
}

pub(crate) fn objects(items: impl IntoIterator<Item = Object>) -> Value {
    items.into_iter().map(Value::from).collect()
}

/// An HTTP status and the code that comes with it.
#[derive(Clone, Copy)]
pub(crate) struct Code(u16, &'static str);

impl From<AzureError> for Code {
    fn from(error: AzureError) -> Self {
        Self(error.details().status, error.code)
    }
}

#[derive(Clone)]
pub(crate) struct Refusal {
    pub status: u16,
    /// `{code, message, target, details}`.
    pub error: Object,
}

impl Refusal {
    pub(crate) fn new(code: impl Into<Code>, message: impl Into<Value>) -> Self {
        let Code(status, code) = code.into();
        Self { status, error: object! { "code" => code, "message" => message } }
    }

    pub(crate) fn about(self, target: &ResourceId) -> Self {
        Self { error: self.error.with("target", target.to_value()), ..self }
    }

    pub(crate) fn with_details(self, details: impl IntoIterator<Item = Self>) -> Self {
        let details = objects(details.into_iter().map(|detail| detail.error));
        Self { error: self.error.with("details", details), ..self }
    }

    /// It starts as Azure's does, since scripts look for these words and identifiers.
    fn by_policy(code: Code, id: &ResourceId, Verdict { policy, reason, .. }: &Verdict) -> Self {
        let identify = |name: &str, id: Option<ResourceId>| {
            object! { "name" => name, "id" => id.map(|it| it.to_value()).unwrap_or_default() }
        };
        let identifiers = objects([object! {
            "policyAssignment" => identify(policy.assignment.document.title(), Some(policy.assignment.id())),
            "policyDefinition" => identify(policy.definition.title(), policy.definition.id.clone()),
        }]);
        let own = policy.message().map(|it| format!(" Reasons: '{it}'.")).unwrap_or_default();
        let message = format!(
            "Resource '{}' was disallowed by policy.{own} Policy identifiers: '{identifiers}'. The cause: {reason}.",
            id.name()
        );
        let refusal = Self::new(code, Value::text(message));
        Self { error: refusal.error.with("target", id.name()), ..refusal }
    }

    /// `Code: message`.
    pub(crate) fn summary(&self) -> String {
        let text = |key| self.error.get(key).and_then(Value::as_str).unwrap_or_default();
        format!("{}: {}", text("code"), text("message"))
    }
}

impl From<&Problem> for Refusal {
    fn from(problem: &Problem) -> Self {
        let code = problem.error.map_or(codes::BAD_REQUEST, Code::from);
        if let ProblemKind::Policy(verdict) = &problem.kind {
            return Self::by_policy(code, &problem.resource, verdict);
        }
        let refusal = Self::new(code, problem.azure_message());
        // Azure repeats this one as its own detail, and names the namespace there.
        let repeated = (problem.error == Some(NOT_REGISTERED)).then(|| Self {
            error: refusal.error.clone().with("target", problem.value()),
            ..refusal
        });
        refusal.with_details(repeated)
    }
}

impl From<Refusal> for Reply {
    fn from(refusal: Refusal) -> Self {
        Self::json(refusal.status, object! { "error" => refusal.error })
    }
}

/// A status as deployment operations spell it: `BadRequest`.
pub(crate) fn status_name(status: u16) -> String {
    let reason = StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason());
    reason.unwrap_or_default().replace(' ', "")
}

/// The codes that only the server answers with; all others are in the catalog. Where Azure's
/// code is not known, the name of the HTTP status stands in for it.
pub(crate) mod codes {
    use super::Code;

    pub(crate) const BAD_REQUEST: Code = Code(400, "BadRequest");
    pub(crate) const DEPLOYMENT_FAILED: Code = Code(400, "DeploymentFailed");
    /// What validation wraps a refusal in (Azure/bicep-types-az#1403).
    pub(crate) const INVALID_TEMPLATE_DEPLOYMENT: Code = Code(400, "InvalidTemplateDeployment");
    pub(crate) const NO_API_VERSION: Code = Code(400, "MissingApiVersionParameter");
    pub(crate) const NO_LOCATION: Code = Code(400, "LocationRequired");
    pub(crate) const EXPIRED_TOKEN: Code = Code(401, "ExpiredAuthenticationToken");
    pub(crate) const INVALID_TOKEN: Code = Code(401, "InvalidAuthenticationToken");
    pub(crate) const NO_TOKEN: Code = Code(401, "AuthenticationFailed");
    pub(crate) const FORBIDDEN: Code = Code(403, "AuthorizationFailed");
    pub(crate) const NOT_FOUND: Code = Code(404, "NotFound");
    pub(crate) const WRONG_METHOD: Code = Code(405, "MethodNotAllowed");
    pub(crate) const REQUEST_TIMEOUT: Code = Code(408, "RequestTimeout");
    pub(crate) const CANNOT_CANCEL: Code = Code(409, "DeploymentCannotBeCancelled");
    pub(crate) const CONFLICT: Code = Code(409, "Conflict");
    pub(crate) const MODULE_FAILED: Code = Code(409, "ResourceDeploymentFailure");
    pub(crate) const ETAG_MISMATCH: Code = Code(412, "PreconditionFailedEtagMismatch");
    pub(crate) const PRECONDITION: Code = Code(412, "PreconditionFailed");
    pub(crate) const TOO_LARGE: Code = Code(413, "RequestEntityTooLarge");
    pub(crate) const THROTTLED: Code = Code(429, "SubscriptionRequestsThrottled");
    pub(crate) const INTERNAL: Code = Code(500, "InternalServerError");
    pub(crate) const UNAVAILABLE: Code = Code(503, "ServiceUnavailable");
    pub(crate) const GATEWAY_TIMEOUT: Code = Code(504, "GatewayTimeout");
}
