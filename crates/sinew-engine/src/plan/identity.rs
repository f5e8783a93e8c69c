//! A resource's id, from its type, its name and the properties that place it.

use ecow::{EcoString, eco_format};
use sinew_arm::template::{Declaration, Scope};
use sinew_arm::{
    Budget, DEPLOYMENT_TYPE, EvalError, Evaluator, IdError, Kind, Node, ResourceId, Text, TypeName,
    Unknown, Value, has_holes, lower_case, name_segments,
};
use sinew_catalog::types::MAX_DEPLOYMENT_NAME_CHARS;

#[derive(Clone, Default)]
pub(crate) struct Identity {
    /// In full, for a nested child too. Empty if it could not be evaluated.
    pub(crate) resource_type: TypeName,
    pub(crate) api_version: EcoString,
    /// As it was written.
    pub(crate) name: EcoString,
    /// The extension that deploys it in place of Azure.
    pub(crate) extension: Option<EcoString>,
    /// `None` if Azure does not deploy it, or its type is unknown.
    pub(crate) id: Option<ResourceId>,
    /// The id that expressions know it by, if that was made from a secret.
    pub(crate) secret_id: Option<ResourceId>,
}

/// Evaluates the properties that make up an id, and notes whether any is secret.
struct Parts<'e, 'a> {
    evaluator: &'e mut Evaluator<'a>,
    budget: &'e Budget,
    is_secret: bool,
}

impl Identity {
    /// Fills in as much as can be evaluated.
    pub(super) fn find(
        &mut self,
        declaration: &Declaration,
        parent: Option<&Self>,
        evaluator: &mut Evaluator<'_>,
        scope: &Scope<'_>,
    ) -> Result<(), EvalError> {
        self.extension = declaration.extension.clone().filter(|name| !is_azure(name, scope));
        let mut parts = Parts { evaluator, budget: scope.budget(), is_secret: false };
        let written_type = parts.required(&declaration.resource_type, "type")?;
        let is_relative = !written_type.split('/').next().unwrap_or_default().contains('.');
        let parent = parent.filter(|_| is_relative);
        self.resource_type = match parent {
            Some(parent) => eco_format!("{}/{written_type}", parent.resource_type.as_str()).into(),
            None => written_type.trim_matches('/').into(),
        };
        if self.extension.is_some() || has_holes(&self.resource_type) {
            return Ok(());
        }
        self.api_version = match scope.template().json().get("apiProfile").and_then(Value::as_text)
        {
            // A profile, such as `2018-03-01-hybrid`, names versions from about its own date.
            Some(profile) if declaration.api_version.is_null() => {
                profile.trim_end_matches("-hybrid").trim_end_matches("-profile").into()
            }
            _ => parts.required(&declaration.api_version, "apiVersion")?,
        };
        // Left alone, a date in another form would pass for a version that is not known.
        if self.api_version.contains('/') {
            let message = "an API version is written as '2023-09-01', not with slashes";
            return Err(EvalError::new(message).under_key("apiVersion"));
        }
        self.name = parts.required(&declaration.name, "name")?;
        let id = match parent {
            Some(parent) => {
                let Some(id) = parent.known_id() else { return Ok(()) };
                parts.is_secret |= parent.secret_id.is_some();
                parts.append(id.as_str().into(), &written_type, self)?
            }
            None => {
                let container = parts.container(declaration, &scope.context().target)?;
                let (namespace, kinds) = self.resource_type.split_once('/').ok_or_else(|| {
                    let message = "a type must have a namespace, as 'Microsoft.Web/sites' has";
                    EvalError::new(message).under_key("type")
                })?;
                parts.append(
                    format!("{}/providers/{namespace}", container.as_str()),
                    kinds,
                    self,
                )?
            }
        };
        self.secret_id = parts.is_secret.then(|| id.clone());
        self.id = Some(id);
        Ok(())
    }

    /// The id as the template's expressions spell it.
    pub(crate) fn known_id(&self) -> Option<&ResourceId> {
        self.secret_id.as_ref().or(self.id.as_ref())
    }

    pub(crate) fn is_deployment(&self) -> bool {
        self.resource_type == DEPLOYMENT_TYPE
    }

    /// Azure refuses this before it deploys anything.
    pub(super) fn overlong_name(&self) -> Option<EvalError> {
        let (length, _) = Text::new(&self.name).least_length();
        (self.is_deployment() && length > MAX_DEPLOYMENT_NAME_CHARS).then(|| {
            let message = format!(
                "a deployment's name can have {MAX_DEPLOYMENT_NAME_CHARS} characters, but this has {length}"
            );
            EvalError::new(message).under_key("name")
        })
    }
}

/// After `extension az`, Azure's own resources name an extension too.
fn is_azure(extension: &str, scope: &Scope<'_>) -> bool {
    [("imports", "provider"), ("extensions", "name")].into_iter().any(|(section, key)| {
        let declared = scope.template().json().get(section).and_then(|all| all.get(extension));
        declared.and_then(|it| it.get(key)?.as_str()) == Some("AzureResourceManager")
    })
}

impl Parts<'_, '_> {
    /// `None` if it is absent or empty.
    fn text(&mut self, node: &Node, key: &str) -> Result<Option<EcoString>, EvalError> {
        let value = self.evaluator.value(node).map_err(|error| error.under_key(key))?;
        self.is_secret |= value.is_secret();
        match value.reveal() {
            Value::Null => Ok(None),
            Value::String(text) | Value::Partial(text) => {
                Ok(Some(text.clone()).filter(|text| !text.is_empty()))
            }
            Value::Unknown(unknown) => Ok(Some(unknown.hole().into())),
            other => {
                let found = other.kind().described();
                Err(EvalError::new(format!("'{key}' must be a string, but is {found}"))
                    .under_key(key))
            }
        }
    }

    fn required(&mut self, node: &Node, key: &str) -> Result<EcoString, EvalError> {
        let missing =
            || EvalError::new(format!("the resource's '{key}' is missing or empty")).under_key(key);
        self.text(node, key)?.ok_or_else(missing)
    }

    /// The group, subscription or resource that a top-level declaration lies in.
    fn container(
        &mut self,
        declaration: &Declaration,
        target: &ResourceId,
    ) -> Result<ResourceId, EvalError> {
        let subscription = self.text(&declaration.subscription_id, "subscriptionId")?;
        let group = self.text(&declaration.resource_group, "resourceGroup")?;
        let base = match (subscription.as_deref().or(target.subscription_id()), &group) {
            (Some(subscription), Some(group)) => ResourceId::resource_group(subscription, group),
            (None, Some(_)) => {
                let message = "at this scope, 'resourceGroup' needs a 'subscriptionId' beside it";
                return Err(EvalError::new(message).under_key("resourceGroup"));
            }
            (_, None) => subscription.map_or(target.clone(), |id| ResourceId::subscription(&id)),
        };
        let Some(scope) = self.text(&declaration.scope, "scope")? else { return Ok(base) };
        match absolute(&scope, &base) {
            Ok(id) => Ok(id),
            Err(_) if has_holes(&scope) => Ok(unknown_container(&scope, &base)),
            Err(error) => Err(self.refusal(&error).under_key("scope")),
        }
    }

    /// Pairs each of the slashed `kinds` with a segment of the name, after `start`.
    fn append(
        &self,
        mut start: String,
        kinds: &str,
        identity: &Identity,
    ) -> Result<ResourceId, EvalError> {
        let name = identity.name.as_str();
        let kinds: Vec<_> = kinds.split('/').filter(|kind| !kind.is_empty()).collect();
        let mut segments: Vec<_> =
            name.split('/').filter(|part| !part.is_empty()).map(Value::text).collect();
        if segments.len() < kinds.len() && has_holes(name) {
            segments =
                name_segments(&Value::text(name), kinds.len(), self.budget)?.unwrap_or(segments);
        }
        if segments.len() != kinds.len() {
            let (resource_type, name) =
                (identity.resource_type.to_string(), sinew_arm::show_holes(name).into_owned());
            let error = IdError::Segments {
                resource_type,
                name,
                expected: kinds.len(),
                found: segments.len(),
            };
            return Err(self.refusal(&error).under_key("name"));
        }
        for (kind, segment) in kinds.into_iter().zip(&segments) {
            start.extend(["/", kind, "/", segment.as_text().unwrap_or_default()]);
        }
        ResourceId::parse(&start).map_err(|error| self.refusal(&error).under_key("name"))
    }

    fn refusal(&self, error: &IdError) -> EvalError {
        match self.is_secret {
            true => EvalError::new("this secret does not make a valid resource id"),
            false => EvalError::new(error.to_string()),
        }
    }
}

/// A full id, or one such as `Microsoft.Web/sites/app` that is relative to `base`.
pub(crate) fn absolute(text: &str, base: &ResourceId) -> Result<ResourceId, IdError> {
    let starts =
        |start: &str| text.get(..start.len()).is_some_and(|s| s.eq_ignore_ascii_case(start));
    if starts("/") {
        ResourceId::parse(text)
    } else if starts("subscriptions/") || starts("providers/") {
        ResourceId::parse(&format!("/{text}"))
    } else if starts("Microsoft.Management/managementGroups/") {
        ResourceId::parse(&format!("/providers/{text}"))
    } else if text.split('/').next().is_some_and(|first| first.contains('.') && !has_holes(first)) {
        ResourceId::parse(&format!("{}/providers/{text}", base.as_str()))
    } else {
        Err(IdError::Malformed(sinew_arm::show_holes(text).into_owned()))
    }
}

/// A scope of unknown shape stands in an id as a group of unknown name.
fn unknown_container(scope: &str, base: &ResourceId) -> ResourceId {
    let unknown = Unknown::new(Kind::String, "scope", lower_case(scope));
    ResourceId::resource_group(base.subscription_id().unwrap_or(unknown.hole()), unknown.hole())
}
