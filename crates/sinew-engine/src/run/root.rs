//! The root template: its scope and its arguments.

use std::rc::Rc;
use std::sync::Arc;

use sinew_arm::template::{Missing, Scope};
use sinew_arm::{Budget, EvalError, Object, ResourceId, Suppositions, Unknown, Value, parameters};
use sinew_catalog::errors::TOO_LARGE;
use sinew_cloud::{Cloud, Purpose};
use sinew_source::Pointer;

use super::{Engine, Manner, Place};
use crate::plan::Guards;
use crate::{Deployment, Fault, Mode, Run, Site, Trace};

/// Runs a deployment once. Whatever goes wrong is in the trace.
pub fn deploy(cloud: &mut Cloud, deployment: &Deployment, run: Run) -> Trace {
    start(cloud, deployment, run, Manner::Deploy, Budget::default())
}

/// Like [`deploy`], but a parameter or variable that is at fault is reported and taken as unknown.
pub fn rehearse(cloud: &mut Cloud, deployment: &Deployment, run: Run) -> Trace {
    start(cloud, deployment, run, Manner::Rehearse, Budget::default())
}

/// Like [`rehearse`], but a failure blocks nothing, so that every nested template is expanded.
pub fn survey(cloud: &mut Cloud, deployment: &Deployment, run: Run) -> Trace {
    start(cloud, deployment, run, Manner::Survey, Budget::default())
}

/// Whether [`evaluate`] goes into nested deployments. The outputs of a closed one are unknown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Modules {
    Opened,
    Closed,
}

/// Like [`survey`], but nothing is written: each operation has the body that it would send, given
/// what `cloud` holds now. A nested deployment's body has its parameters.
pub fn evaluate(
    cloud: &mut Cloud,
    deployment: &Deployment,
    run: Run,
    modules: Modules,
    suppositions: Rc<Suppositions>,
) -> Trace {
    let deployment = Deployment { mode: Mode::Incremental, stack: None, ..deployment.clone() };
    start(cloud, &deployment, run, Manner::Evaluate(modules), Budget::supposing(suppositions))
}

fn start(
    cloud: &mut Cloud,
    deployment: &Deployment,
    run: Run,
    manner: Manner,
    budget: Budget,
) -> Trace {
    cloud.begin_deployment(deployment.arrival());
    on_behalf_of(deployment.stack_id(), cloud, deployment, run, manner, budget)
}

/// `agent` is a deployment stack or a policy assignment.
pub(super) fn on_behalf_of(
    agent: Option<ResourceId>,
    cloud: &mut Cloud,
    deployment: &Deployment,
    run: Run,
    manner: Manner,
    budget: Budget,
) -> Trace {
    cloud.agent = agent;
    let (trace, reported, linked, started) = Default::default();
    let mut engine = Engine {
        cloud,
        deployment,
        run,
        budget: &budget,
        trace,
        reported,
        linked,
        started,
        manner,
    };
    let site = Site { map: Arc::clone(&deployment.template.map), pointer: Pointer::root() };
    let place = Place { site, parent: None, guards: Guards::default(), depth: 0 };
    if let Err(error) = engine.deploy_root(&place) {
        engine.invalid_root(&error, &place);
    }
    engine.cloud.agent = None;
    engine.trace
}

impl Engine<'_> {
    fn invalid_root(&mut self, error: &EvalError, place: &Place) {
        let mut fault = self.fault_of(error, &place.site);
        let name = error.argument.as_deref().unwrap_or_default();
        let mut arguments = self.deployment.arguments.iter();
        let argument = arguments.rfind(|argument| argument.name.eq_ignore_ascii_case(name));
        fault.argument = argument.and_then(|argument| argument.location.clone());
        self.report(fault);
    }

    fn recover_root(&mut self, error: EvalError, place: &Place) -> Result<(), EvalError> {
        if !self.recovers_from(&error) {
            return Err(error);
        }
        self.invalid_root(&error, place);
        Ok(())
    }

    fn deploy_root(&mut self, place: &Place) -> Result<(), EvalError> {
        let deployment = self.deployment;
        let template = deployment.templates.get(&deployment.template.json.clone().into())?;
        if let Err(error) = template.check_size(&deployment.templates) {
            let fault = self.fault_of(&error, &place.site);
            self.report(Fault { error: TOO_LARGE, ..fault });
            return Ok(());
        }
        let mut given = Object::new();
        for argument in &deployment.arguments {
            let value = match argument.value.reveal().as_str().filter(|_| argument.is_text) {
                Some(text) => match parameters::from_text(&template, &argument.name, text) {
                    Ok(value) => value.secret_if(argument.value.is_secret()),
                    Err(error) => {
                        self.recover_root(error, place)?;
                        if !deployment.template.declares(&argument.name) {
                            continue;
                        }
                        Unknown::parameter(&argument.name).into()
                    }
                },
                None => argument.value.clone(),
            };
            given.insert(argument.name.clone(), value);
        }
        let missing = match self.cloud.purpose() {
            Purpose::Rehearsal => Missing::Unknown,
            Purpose::Emulation => Missing::Refused,
        };
        let context = self.context(
            deployment.target(),
            &deployment.name,
            Value::text(deployment.location.clone()),
        );
        let budget = self.budget;
        let mut recover = |error| self.recover_root(error, place);
        let scope = Scope::new(template, context, given, missing, budget, &mut recover)?;
        self.trace.parameters = scope.parameters()?;
        let outputs = self.deploy_template(&scope, place);
        let target = &scope.context().target;
        if deployment.stack.is_some() {
            self.update_stack(&scope, place, outputs.is_ok());
        } else if outputs.is_ok() && deployment.mode == Mode::Complete && target.group().is_some() {
            self.sweep(&scope, place);
        }
        self.trace.outputs = outputs.unwrap_or_default();
        Ok(())
    }
}
