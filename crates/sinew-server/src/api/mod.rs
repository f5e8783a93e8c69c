//! Resource Manager's routes, answered from the model.

mod actions;
mod deployments;
mod filter;
mod lists;
mod nameless;
mod operations;
mod policies;
mod providers;
mod resources;
mod roles;
mod route;
mod shown;
mod subscriptions;
mod tags;

use std::collections::VecDeque;

use hyper::Method;
use jiff::Timestamp;
use sinew_catalog::types::DEPLOYMENT_STACK;
use sinew_cloud::{Cloud, Purpose, Response};

use crate::Options;
use crate::call::Call;
use crate::credentials::random_guid;
use crate::reply::{Answer, Refusal, Reply, codes};
use crate::sign_in::PRINCIPAL;
use deployments::Pending;
use operations::Operations;
use providers::TypesSeen;
use route::Route;

pub(crate) struct Api {
    /// All that is durable, the history of deployments included.
    pub cloud: Cloud,
    url: String,
    tenant: String,
    subscription: String,
    strict_races: bool,
    operations: Operations,
    /// Slow deployments that have yet to run, the one that is due first at the front.
    pending: VecDeque<Pending>,
    types: TypesSeen,
}

impl Api {
    pub(crate) fn new(options: &Options, url: &str) -> Self {
        let mut cloud = Cloud::new(Purpose::Emulation, &options.tenant);
        cloud.registrations = options.registrations.clone();
        cloud.caller = Some(PRINCIPAL.into());
        cloud.govern(&options.policies);
        Self {
            cloud,
            url: url.to_owned(),
            tenant: options.tenant.clone(),
            subscription: options.subscription.clone(),
            strict_races: options.strict_races,
            operations: Operations::default(),
            pending: VecDeque::new(),
            types: TypesSeen::default(),
        }
    }

    pub(crate) fn answer(&mut self, call: &Call) -> Answer {
        let route = Route::of(call)?;
        call.api_version()?;
        authorize(call, &route)?;
        self.cloud.governance.now = Some(Timestamp::now().as_second());
        let method = if call.method() == Method::HEAD { &Method::GET } else { call.method() };
        let reply = match (method, &route) {
            (&Method::GET, Route::Tenants) => Ok(self.tenants()),
            (&Method::GET, Route::Subscriptions) => Ok(self.subscriptions()),
            (&Method::GET, Route::Subscription(id)) => Ok(Reply::ok(self.subscription(id))),
            (&Method::GET, Route::Locations(id)) => Ok(subscriptions::locations(id)),
            (&Method::GET, Route::Providers(id)) => Ok(self.providers(id)),
            (&Method::GET, Route::Provider(id, name)) => Ok(self.get_provider(id, name)),
            (&Method::GET, Route::Features) => Ok(Reply::list([])),
            (&Method::POST, Route::Register(id, name)) => Ok(self.register(call, id, name)),
            (&Method::POST, Route::Unregister(id, name)) => self.unregister(id, name),
            (&Method::POST, Route::NameAvailability) => self.check_name(call),
            (&Method::GET, Route::Operation(poll)) => self.poll(call, poll),
            (&Method::GET, Route::Resources(scope)) => self.list_resources(call, scope),
            (&Method::GET, Route::Collection(collection)) => self.list(call, collection),
            (&Method::GET, Route::Resource(id)) => self.get(call, id),
            (&Method::PUT, Route::Resource(id)) if id.is_type(DEPLOYMENT_STACK) => {
                self.put_stack(call, id)
            }
            (&Method::DELETE, Route::Resource(id)) if id.is_type(DEPLOYMENT_STACK) => {
                self.delete_stack(call, id)
            }
            (&Method::POST, Route::Action(id, name)) if id.is_type(DEPLOYMENT_STACK) => {
                self.act_on_stack(call, id, name)
            }
            (&Method::PUT | &Method::PATCH, Route::Resource(id)) => self.write(call, id),
            (&Method::DELETE, Route::Resource(id)) => self.delete(call, id),
            (&Method::GET | &Method::PUT, Route::Nameless(id)) => self.nameless(call, id),
            (&Method::GET | &Method::PUT | &Method::PATCH | &Method::DELETE, Route::Tags(id)) => {
                self.scope_tags(call, id)
            }
            (&Method::GET, Route::TagNames(subscription)) => Ok(self.tag_names(subscription)),
            (&Method::PUT, Route::TagName(id)) => self.declare_tag(id),
            (&Method::DELETE, Route::TagName(id)) => self.withdraw_tag(id),
            (&Method::POST, Route::Action(id, name)) => self.act(call, id, name),
            (&Method::GET, Route::Deployment(id) | Route::DeploymentOperation(id)) => {
                self.history(id).map(Reply::ok)
            }
            (&Method::PUT, Route::Deployment(id)) => self.create_deployment(call, id),
            (&Method::DELETE, Route::Deployment(id)) => self.delete_deployment(id),
            (&Method::POST, Route::DeploymentAction(id, name)) => {
                self.act_on_deployment(call, id, name)
            }
            _ => Err(Refusal::new(codes::WRONG_METHOD, format!("This path takes no {method}."))),
        }?;
        Ok(if call.method() == Method::HEAD {
            Reply { status: 204, body: None, ..reply }
        } else {
            reply
        })
    }

    /// Changes the model, and gives what changed a new ETag.
    pub(crate) fn change<T>(&mut self, change: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.cloud.checkpoint();
        let result = change(self);
        self.cloud.stamp(&start, &format!("W/\"{}\"", random_guid()));
        result
    }
}

fn authorize(call: &Call, route: &Route) -> Result<(), Refusal> {
    let needed = (!call.faults.forbidden.is_empty()).then(|| route.action(call.method())).flatten();
    match needed {
        Some((action, scope)) if call.faults.forbids(&action) => {
            let message = format!(
                "The client '{PRINCIPAL}' with object id '{PRINCIPAL}' does not have authorization \
                 to perform action '{action}' over scope '{scope}' or the scope is invalid."
            );
            Err(Refusal::new(codes::FORBIDDEN, message))
        }
        _ => Ok(()),
    }
}

fn accepted(response: Response) -> Result<sinew_arm::Value, Refusal> {
    match response.refusal() {
        Some(problem) => Err(problem.into()),
        None => Ok(response.value),
    }
}
