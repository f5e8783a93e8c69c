//! From a request's body to what the engine deploys.

use std::path::Path;

use jiff::Timestamp;
use sinew_arm::{Object, ResourceId, Value, parameters};
use sinew_catalog::errors::INVALID_TEMPLATE;
use sinew_catalog::regions;
use sinew_catalog::types::{MAX_DEPLOYMENT_NAME_CHARS, may_name_deployment};
use sinew_cloud::body;
use sinew_engine::{Argument, Deployment, Mode, Run, Template, stored_template};

use crate::api::Api;
use crate::call::Call;
use crate::credentials::{random, random_guid};
use crate::reply::Refusal;

pub(super) struct Submission {
    pub id: ResourceId,
    pub api_version: String,
    /// Also names its operation.
    pub correlation_id: String,
    pub started: Timestamp,
    /// Its `location` and `tags`.
    pub envelope: Object,
    /// As it was sent.
    pub template: Object,
    /// The template spec that it came from.
    pub link: Option<Value>,
    pub deployment: Deployment,
    pub run: Run,
    /// Whether a what-if is to give ids alone.
    pub wants_ids_only: bool,
}

impl Submission {
    pub(super) fn read(call: &Call, id: &ResourceId, api: &Api) -> Result<Self, Refusal> {
        Self::of(call.json()?, call, id, api)
    }

    pub(super) fn of(
        sent: Object,
        call: &Call,
        id: &ResourceId,
        api: &Api,
    ) -> Result<Self, Refusal> {
        check_name(id.name())?;
        let scope = id.container().unwrap_or_else(ResourceId::tenant);
        let template = template(&sent, api)?;
        let location =
            body::string(&sent, "location").map(regions::plain).filter(|it| !it.is_empty());
        let mut envelope = Object::new();
        if scope.resource_group_name().is_none() {
            let missing =
                || invalid("A deployment that is not to a resource group needs a location.");
            envelope.insert("location", location.clone().ok_or_else(missing)?);
        }
        if let Some(tags) = body::value(&sent, "tags") {
            envelope.insert("tags", tags.clone());
        }
        let deployment = Deployment {
            arguments: arguments(&sent)?,
            tenant: api.tenant.as_str().into(),
            management_group: scope.name().into(),
            subscription: scope.subscription_id().unwrap_or(&api.subscription).into(),
            resource_group: scope.resource_group_name().unwrap_or_default().into(),
            location: location.unwrap_or_default().into(),
            mode: mode(&sent, &scope)?,
            ..Deployment::new(id.name(), template.clone())
        };
        let deployment = deployment
            .aimed_at(&scope)
            .ok_or_else(|| invalid(format!("'{scope}' is not a scope for deployments.")))?;

        let (started, entropy) = (Timestamp::now(), u64::from_le_bytes(random()));
        let format = body::string(&sent, "properties.whatIfSettings.resultFormat");
        Ok(Self {
            id: id.clone(),
            api_version: call.api_version()?.into_owned(),
            correlation_id: random_guid(),
            started,
            envelope,
            link: body::value(&sent, "properties.templateLink").cloned(),
            template: template.json,
            deployment,
            // A count would start again after a restart, and pass old writes off as this run's.
            run: Run { index: usize::from_le_bytes(random()), now: started.as_second(), entropy },
            wants_ids_only: format.is_some_and(|it| it.eq_ignore_ascii_case("ResourceIdOnly")),
        })
    }
}

fn check_name(name: &str) -> Result<(), Refusal> {
    match may_name_deployment(name) {
        true => Ok(()),
        false => Err(invalid(format!(
            "The name '{name}' must be at most {MAX_DEPLOYMENT_NAME_CHARS} letters, digits and characters of '-_.()'."
        ))),
    }
}

fn template(sent: &Object, api: &Api) -> Result<Template, Refusal> {
    for (link, inline) in [("templateLink.uri", "template"), ("parametersLink", "parameters")] {
        if body::value(sent, &format!("properties.{link}")).is_some() {
            return Err(invalid(format!(
                "sinew serve never fetches what a request names, so it takes no {link}. Send properties.{inline} instead."
            )));
        }
    }
    if let Some(link) = body::value(sent, "properties.templateLink") {
        return stored_template(&api.cloud, link, Path::new("")).map_err(|reason| {
            invalid(format!("sinew serve cannot follow the templateLink: {reason}."))
        });
    }
    let json = body::value(sent, "properties.template").and_then(Value::as_object).cloned();
    let missing = || {
        Refusal::new(
            sinew_catalog::errors::INVALID_CONTENT,
            "properties.template must be an object.",
        )
    };
    // Nothing here asks for lines: an error names its place by a JSON pointer.
    json.map(Template::unplaced).ok_or_else(missing)
}

fn arguments(sent: &Object) -> Result<Vec<Argument>, Refusal> {
    let entries = body::value(sent, "properties.parameters").cloned().unwrap_or_default();
    let values = parameters::from_entries(&entries)
        .map_err(|error| Refusal::new(INVALID_TEMPLATE, error.message.as_str()))?;
    Ok(values.iter().map(|(name, value)| Argument::unplaced(name, value.clone())).collect())
}

fn mode(sent: &Object, scope: &ResourceId) -> Result<Mode, Refusal> {
    match body::string(sent, "properties.mode").map(str::to_lowercase).as_deref() {
        Some("incremental") | None => Ok(Mode::Incremental),
        Some("complete") if scope.resource_group_name().is_some() => Ok(Mode::Complete),
        Some("complete") => Err(invalid("Only a deployment to a resource group can be Complete.")),
        Some(_) => Err(Refusal::new(
            sinew_catalog::errors::INVALID_CONTENT,
            "properties.mode must be Incremental or Complete.",
        )),
    }
}

fn invalid(message: impl Into<Value>) -> Refusal {
    Refusal::new(sinew_catalog::errors::INVALID_DEPLOYMENT, message)
}
