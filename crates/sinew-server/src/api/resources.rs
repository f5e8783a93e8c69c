//! Reading, writing and deleting one resource, of any type.

use hyper::Method;
use sinew_arm::{Object, ResourceId, Value};
use sinew_catalog::errors::{GROUP_NOT_FOUND, PARENT_NOT_FOUND, RESOURCE_NOT_FOUND};
use sinew_catalog::kinds::Mark;
use sinew_catalog::types::{self, RESOURCE_GROUP, VAULT};
use sinew_catalog::{collections, regions};
use sinew_cloud::{Presence, Request, body};

use super::{Api, accepted, roles, shown};
use crate::Polling;
use crate::call::Call;
use crate::reply::{Answer, Refusal, Reply, codes};
use crate::sign_in::DATA_PLANE;

/// In these namespaces, the Azure SDK for Python refuses 201 for some types, and 200 for none.
const CREATED_WITH_200: &str = "App AppConfiguration Batch CognitiveServices DBforMySQL \
    DBforPostgreSQL DocumentDB EventHub HDInsight Insights KeyVault Management \
    OperationalInsights RecoveryServices Search ServiceBus ServiceFabric Sql Storage Synapse Web";

impl Api {
    pub(super) fn get(&self, call: &Call, id: &ResourceId) -> Answer {
        let unstored = roles::built_in(id).or_else(|| self.given_policy(id));
        if let Some(document) = unstored.filter(|_| !self.is_stored(id)) {
            return Ok(Reply::ok(document));
        }
        self.require(id)?;
        if let Some(mut view) = self.show(id) {
            // Each time it reads a vault, Terraform calls this address, and tries for minutes.
            let is_terraform = call
                .header("user-agent")
                .is_some_and(|it| it.contains("terraform-provider-azurerm"));
            if is_terraform && id.is_type(VAULT) {
                let address = format!("{}/{DATA_PLANE}/{}/", self.url, id.name());
                body::set(&mut view, "properties.vaultUri", address.into());
            }
            return Ok(self.with_etag(Reply::ok(view), id));
        }
        // It was born with its parent, and has not been written since.
        let api_version = call.api_version()?;
        let request = Request::direct(id, &api_version);
        let bare = accepted(self.cloud.get(request))?;
        Ok(Reply::ok(bare.as_object().map(shown::object).unwrap_or_default()))
    }

    /// PUT and PATCH.
    pub(super) fn write(&mut self, call: &Call, id: &ResourceId) -> Answer {
        let is_patch = call.method() == Method::PATCH;
        // Clients send no body for a type that has no properties, such as a Front Door's rule set.
        let sent =
            if call.body.is_empty() { Object::new() } else { with_plain_location(call.json()?) };
        if is_patch && !self.cloud.may_be_azures_own(id) {
            self.require(id)?;
        } else if !is_patch
            && id.is_type(RESOURCE_GROUP)
            && body::string(&sent, "location").is_none()
        {
            return Err(Refusal::new(codes::NO_LOCATION, "A resource group needs a location."));
        }
        self.check_preconditions(call, id)?;
        let was_stored = self.is_stored(id);
        let api_version = call.api_version()?;
        let request = Request::direct(id, &api_version);
        let value = accepted(self.change(|api| {
            let mut response = match is_patch {
                true => api.cloud.patch(request, &sent),
                false => api.cloud.put(request, &sent),
            };
            api.follow_up(&mut response.effects);
            response
        }))?;

        let is_new = !is_patch && !was_stored && self.is_stored(id) && !is_born_with_parent(id);
        let view =
            shown::resource(&self.cloud, id).or_else(|| value.as_object().map(shown::object));
        let done = self.with_etag(Reply::ok(view.unwrap_or_default()), id);
        let first =
            Reply { status: if is_new { creation_status(id) } else { 200 }, ..done.clone() };
        if is_marked(id, &Mark::Deferred, request.api_version) {
            let operation = self.operations.begin(call.faults.slow, Some(id), done);
            return Ok(self.followed_by(
                Reply::empty(202),
                call,
                id,
                &operation,
                call.faults.polling,
            ));
        }
        if is_patch || !is_long_running(id) {
            return Ok(first);
        }
        // Only `Location` ever serves the result, and it can be large.
        let result =
            if call.faults.polling == Polling::Location { done } else { Reply::empty(200) };
        let operation = self.operations.begin(call.faults.slow, Some(id), result);
        let first = Reply { body: first.body.map(|view| self.with_progress(id, view)), ..first };
        Ok(self.followed_by(first, call, id, &operation, call.faults.polling))
    }

    pub(super) fn delete(&mut self, call: &Call, id: &ResourceId) -> Answer {
        let is_group = id.is_type(RESOURCE_GROUP);
        if let Some(group) = id.group() {
            self.require(&group)?;
        }
        let version = call.api_version()?;
        if !self.is_stored(id) {
            accepted(self.cloud.delete(Request::direct(id, &version)))?;
            return Ok(Reply::empty(204));
        }
        self.check_preconditions(call, id)?;
        accepted(self.change(|api| api.cloud.delete(Request::direct(id, &version))))?;
        let is_slow = !call.faults.slow.is_zero() && (is_group || is_long_running(id));
        let is_deferred =
            [Mark::Deferred, Mark::DeferredDeletion].iter().any(|it| is_marked(id, it, &version));
        if !is_slow && !is_deferred {
            return Ok(Reply::empty(200));
        }
        Ok(self.answer_later(call, id, Reply::empty(200)))
    }

    pub(super) fn show(&self, id: &ResourceId) -> Option<Object> {
        Some(self.with_progress(id, shown::resource(&self.cloud, id)?))
    }

    fn with_progress(&self, id: &ResourceId, mut view: Object) -> Object {
        if self.operations.is_busy(id) {
            body::set(&mut view, "properties.provisioningState", "Updating".into());
        }
        view
    }

    pub(super) fn is_stored(&self, id: &ResourceId) -> bool {
        self.cloud.presence(id) == Presence::Stored
    }

    /// Refuses with the code for the outermost thing that is missing.
    pub(super) fn require(&self, id: &ResourceId) -> Result<(), Refusal> {
        if self.is_stored(id) {
            return Ok(());
        }
        if let Some(group) = id.group().filter(|group| !self.is_stored(group)) {
            let message = format!("Resource group '{}' could not be found.", group.name());
            return Err(Refusal::new(GROUP_NOT_FOUND, message));
        }
        let missing = |error, id| Err(Refusal::new(error, format!("'{id}' was not found.")));
        match id.parent() {
            Some(parent) if !self.has_room_beneath(&parent) => missing(PARENT_NOT_FOUND, parent),
            Some(_) if is_born_with_parent(id) => Ok(()),
            _ => missing(RESOURCE_NOT_FOUND, id.clone()),
        }
    }

    pub(super) fn has_room_beneath(&self, id: &ResourceId) -> bool {
        self.is_stored(id)
            || types::needs_no_write(id.resource_type(), id.name())
                && id.parent().is_some_and(|parent| self.has_room_beneath(&parent))
    }

    fn check_preconditions(&self, call: &Call, id: &ResourceId) -> Result<(), Refusal> {
        let exists = self.is_stored(id);
        let etag = self.cloud.etag(id).unwrap_or_default();
        let matches =
            |header: &str| exists && header.split(',').any(|tag| ["*", etag].contains(&tag.trim()));
        // Terraform sends an empty header for none.
        if let Some(header) = call.header("if-match").filter(|it| !it.is_empty() && !matches(it)) {
            let message = format!(
                "Etag provided in if-match header {header} does not match etag {etag} of resource {id}."
            );
            let detail = Refusal::new(codes::ETAG_MISMATCH, message);
            return Err(
                Refusal::new(codes::PRECONDITION, "Precondition failed.").with_details([detail])
            );
        }
        match call.header("if-none-match").is_some_and(matches) {
            true => Err(Refusal::new(codes::PRECONDITION, format!("'{id}' exists already."))),
            false => Ok(()),
        }
    }

    fn with_etag(&self, reply: Reply, id: &ResourceId) -> Reply {
        match self.cloud.etag(id) {
            Some(etag) => reply.with("etag", etag),
            None => reply,
        }
    }
}

fn creation_status(id: &ResourceId) -> u16 {
    let namespace = id.namespace().to_lowercase();
    let is_named = |name: &str| namespace.strip_prefix("microsoft.") == Some(&name.to_lowercase());
    if CREATED_WITH_200.split(' ').any(is_named) { 200 } else { 201 }
}

fn is_born_with_parent(id: &ResourceId) -> bool {
    types::is_born_with_parent(id.resource_type(), id.name())
}

fn is_marked(id: &ResourceId, mark: &Mark, api_version: &str) -> bool {
    types::marked(id.resource_type(), mark).is_some_and(|it| it.versions.contain(api_version))
}

/// A client takes 202 only where its specification has it, which is known for these alone.
fn is_long_running(id: &ResourceId) -> bool {
    id.is_network()
        && (id.parent().is_none() || collections::of_child(id.resource_type()).is_some())
}

/// `West Europe` comes back as `westeurope`.
fn with_plain_location(sent: Object) -> Object {
    match sent.get("location").and_then(Value::as_str).map(regions::plain) {
        Some(location) => sent.with("location", location),
        None => sent,
    }
}
