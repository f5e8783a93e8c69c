//! Carrying out a deployment's plan on the model, and writing its trace.

mod nested;
mod reads;
mod remediation;
mod resource;
mod root;
mod sweep;

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use sinew_arm::template::{Context, Declaration, Moment, Scope};
use sinew_arm::{
    Budget, Cause, DEPLOYMENT_TYPE, EvalError, Evaluator, Node, Object, ResourceId, Value,
};
use sinew_cloud::{Cloud, Purpose};
use sinew_source::{Pointer, Span};

pub use remediation::Remediator;
pub use root::{Modules, deploy, evaluate, rehearse, survey};

use crate::plan::{Guards, Instance, TemplatePlan};
use crate::{
    Deployment, Fault, FaultKind, GapCause, Link, Operation, OperationKind, Outcome, Question, Run,
    Site, Template, Trace, Unchecked,
};
use reads::Reader;

struct Engine<'a> {
    cloud: &'a mut Cloud,
    deployment: &'a Deployment,
    run: Run,
    budget: &'a Budget,
    trace: Trace,
    /// So that what every member of a loop runs into is recorded once.
    reported: FxHashSet<(usize, Pointer)>,
    linked: FxHashMap<(PathBuf, Link), Result<Template, String>>,
    /// How often each nested deployment has been started again.
    started: FxHashMap<ResourceId, u64>,
    manner: Manner,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Manner {
    Deploy,
    Rehearse,
    Survey,
    Evaluate(Modules),
}

/// Where one template stands in the whole deployment.
struct Place {
    site: Site,
    /// The nested deployment that it is the template of.
    parent: Option<usize>,
    guards: Guards,
    depth: usize,
}

/// One template on its way through its plan.
struct Progress<'a> {
    scope: &'a Scope<'a>,
    plan: TemplatePlan<'a>,
    place: &'a Place,
    /// For each instance that has had its turn.
    turns: Vec<Option<Turn>>,
    skipped_reads: RefCell<Vec<SkippedRead>>,
}

#[derive(Clone)]
struct Turn {
    operation: usize,
    /// It failed, or waits for something that did.
    blocks: bool,
}

/// An error has been recorded already, and leaves its operation `Failed` or `Unchecked`.
type Attempt<T> = Result<T, Outcome>;

impl Engine<'_> {
    /// Deploys one template. It has outputs only if nothing in it failed.
    fn deploy_template(&mut self, scope: &Scope<'_>, place: &Place) -> Attempt<Object> {
        self.trace.used_entropy |= scope.used_entropy();
        let plan =
            TemplatePlan::new(scope, &place.guards, self.cloud, &|it| self.is_left_out(place, it));
        let plan = plan.map_err(|error| self.invalid_template(&error, place))?;
        let turns = vec![None; plan.instances.len()];
        let mut progress =
            Progress { scope, plan, place, turns, skipped_reads: RefCell::default() };
        // Azure validates a whole template before it writes anything. A rehearsal goes on.
        let is_refused = self.cloud.purpose() == Purpose::Emulation
            && progress.plan.instances.iter().any(|instance| instance.flaw.is_some());
        for position in 0..progress.plan.order.len() {
            let at = progress.plan.order[position];
            progress.turns[at] = Some(self.take_turn(&progress, at, is_refused));
            if self.trace.is_cut_short {
                return Err(Outcome::Failed);
            }
        }
        let answer = self.answer(&progress);
        self.trace.answers.extend(answer);
        let outputs = self.outputs(&progress);
        for SkippedRead { operation, read, instance } in progress.skipped_reads.take() {
            let skipped = progress.turns[instance].as_ref().map(|turn| turn.operation);
            self.trace.operations[operation].reads[read].skipped = skipped;
        }
        outputs
    }

    fn is_left_out(&self, place: &Place, declaration: &Declaration) -> bool {
        let left_out = &self.deployment.observer.left_out;
        // The pointers of a linked template start again.
        !left_out.is_empty()
            && Arc::ptr_eq(&place.site.map, &self.deployment.template.map)
            && left_out.contains(&place.site.pointer.join(&declaration.pointer))
    }

    fn answer(&self, progress: &Progress<'_>) -> Option<Value> {
        let Question { file, expression } = self.deployment.observer.question.as_ref()?;
        // Nobody wrote this member, so it leads to the start of the file whose template has it.
        let unwritten = progress.place.site.join(&Pointer::root().key("contentVersion"));
        if unwritten.locate().location != file.at(Span::default()) {
            return None;
        }
        let reader = Reader::new(self.cloud, progress, &self.trace);
        Evaluator::new(&reader, self.budget).value(&Node::new(expression)).ok()
    }

    fn outputs(&mut self, progress: &Progress<'_>) -> Attempt<Object> {
        let Progress { scope, place, .. } = progress;
        let turns = || progress.turns.iter().flatten();
        let is_blocked = turns().any(|turn| turn.blocks);
        if !scope.template().has_outputs() {
            return if is_blocked { Err(Outcome::Failed) } else { Ok(Object::new()) };
        }
        let site = place.site.join(&Pointer::root().key("outputs"));
        let mut operation =
            place.operation(OperationKind::Outputs, deployment_id(scope.context()), site);
        operation.after = turns().map(|turn| turn.operation).collect();
        let at = self.push(operation);
        if is_blocked {
            return Err(Outcome::Failed);
        }
        let reader = Reader::new(self.cloud, progress, &self.trace);
        let outputs = scope.outputs(&reader);
        let outputs = self.settle(progress, at, reader.finish(), outputs, &place.site);
        self.trace.operations[at].outcome = *outputs.as_ref().err().unwrap_or(&Outcome::Done);
        outputs
    }

    fn push(&mut self, operation: Operation) -> usize {
        self.trace.operations.push(operation);
        self.trace.operations.len() - 1
    }

    /// Records an error in a template as a whole, whose pointer starts at its root.
    fn invalid_template(&mut self, error: &EvalError, place: &Place) -> Outcome {
        let mut fault = self.fault_of(error, &place.site);
        (fault.operation, fault.guards) = (place.parent, place.guards.holes.clone());
        self.report(fault)
    }

    /// A fault for an error whose pointer continues from `site`.
    fn fault_of(&mut self, error: &EvalError, site: &Site) -> Fault {
        let is_own_limit = error.cause == Cause::Exhausted;
        self.trace.is_cut_short |= is_own_limit;
        let fault =
            Fault::new(FaultKind::Invalid, site.join(&error.pointer), error.message.clone());
        Fault { is_own_limit, ..fault }
    }

    fn fail(&mut self, at: usize, mut fault: Fault) -> Outcome {
        let operation = &self.trace.operations[at];
        fault.resource = Some(operation.id.clone()).filter(|id| *id != ResourceId::tenant());
        (fault.operation, fault.guards) = (Some(at), operation.guards.clone());
        self.report(fault)
    }

    fn report(&mut self, fault: Fault) -> Outcome {
        // Whoever makes an unknown condition true may well give the values that it needs, too.
        if matches!(fault.kind, FaultKind::Invalid)
            && !fault.guards.is_empty()
            && !self.trace.is_cut_short
        {
            let reason =
                format!("an unknown decides whether this is deployed; if it is, {}", fault.message);
            self.leave_unchecked(fault.site, GapCause::UnknownValue, reason);
            return Outcome::Unchecked;
        }
        // Two declarations under unknown conditions are most likely alternatives.
        let is_in_doubt = matches!(fault.kind, FaultKind::Duplicate(_)) && !fault.is_certain();
        let outcome = if is_in_doubt { Outcome::Unchecked } else { Outcome::Failed };
        // Each argument that a template does not declare is a fault at the same site.
        if self.is_first_at(&fault.site) || fault.argument.is_some() || self.trace.is_cut_short {
            self.trace.faults.push(fault);
        }
        outcome
    }

    fn leave_unchecked(&mut self, site: Site, cause: GapCause, reason: String) {
        if self.is_first_at(&site) {
            self.trace.unchecked.push(Unchecked { site, cause, reason });
        }
    }

    /// A rehearsal reports a bad parameter or variable, and goes on with it unknown.
    fn recovers_from(&self, error: &EvalError) -> bool {
        matches!(self.manner, Manner::Rehearse | Manner::Survey) && error.cause == Cause::Invalid
    }

    fn is_first_at(&mut self, site: &Site) -> bool {
        self.reported.insert((Arc::as_ptr(&site.map).addr(), site.pointer.clone()))
    }

    /// The context of a deployment to `target`. `location` is the deployment's own.
    fn context(&self, target: ResourceId, name: &str, location: Value) -> Context {
        let (mut location, mut tags) = (location, None);
        if target.resource_group_name().is_some() {
            let stored = self.cloud.view(&target);
            tags = stored.as_ref().and_then(|group| group.get("tags")).cloned();
            location = match stored.as_ref().and_then(|group| group.get("location")) {
                Some(stored) => stored.clone(),
                None if target == self.deployment.group() => {
                    Value::text(self.deployment.location.clone())
                }
                None => {
                    sinew_arm::Unknown::new(sinew_arm::Kind::String, "location", &target).into()
                }
            };
        }
        let moment = Moment { now: self.run.now, entropy: self.run.entropy };
        let (tenant, environment) = (self.deployment.tenant.clone(), self.deployment.environment);
        Context {
            target,
            tenant,
            environment,
            name: name.into(),
            location,
            tags,
            link: None,
            moment,
        }
    }
}

/// A read of a skipped instance, whose operation may not be numbered yet.
struct SkippedRead {
    operation: usize,
    read: usize,
    instance: usize,
}

impl Place {
    /// An operation of this template, blocked until it is carried out.
    fn operation(&self, kind: OperationKind, id: ResourceId, site: Site) -> Operation {
        Operation {
            kind,
            resource_type: id.resource_type().clone(),
            id,
            secret_id: None,
            api_version: Default::default(),
            site,
            copy_index: None,
            stands_for_many: false,
            parent: self.parent,
            after: Vec::new(),
            guards: self.guards.holes.clone(),
            condition: self.guards.condition.clone(),
            false_condition: Default::default(),
            outcome: Outcome::Blocked,
            body: Object::new(),
            effects: Default::default(),
            reads: Vec::new(),
            parameters: Object::new(),
            outputs: None,
        }
    }
}

impl Progress<'_> {
    fn site(&self, instance: &Instance<'_>) -> Site {
        self.place.site.join(&instance.declaration.pointer)
    }
}

fn deployment_id(context: &Context) -> ResourceId {
    context.target.resource(DEPLOYMENT_TYPE, &context.name).unwrap_or_else(|_| ResourceId::tenant())
}
