//! One resource's turn.

use sinew_arm::{EvalError, Node, Object, ResourceId, Value};
use sinew_catalog::errors;
use sinew_cloud::{Presence, Request, Writer};
use sinew_source::Pointer;

use super::reads::{Reader, Readings, Refusal};
use super::{Attempt, Engine, Manner, Modules, Progress, SkippedRead, Turn};
use crate::plan::{Flaw, Instance};
use crate::{Fault, FaultKind, GapCause, OperationKind, Outcome, Site};

const MAX_CYCLE_SHOWN: usize = 6;

impl Engine<'_> {
    pub(super) fn take_turn(
        &mut self,
        progress: &Progress<'_>,
        position: usize,
        is_refused: bool,
    ) -> Turn {
        self.deployment.observer.unwind_if_gone();
        let instance = &progress.plan.instances[position];
        let earlier =
            || instance.waits_for.iter().filter_map(|edge| progress.turns[edge.to].as_ref());
        let is_blocked = is_refused
            || matches!(self.manner, Manner::Deploy | Manner::Rehearse)
                && earlier().any(|turn| turn.blocks);
        let at = self.begin(progress, instance);
        self.trace.operations[at].after = earlier().map(|turn| turn.operation).collect();
        let is_azures = instance.identity.extension.is_none();
        if is_azures && instance.writes() && instance.is_representative() {
            let count = progress.site(instance).join(&Pointer::parse("/copy/count"));
            let reason = "the loop's count is unknown, so one member stands for all of them";
            self.leave_unchecked(count, GapCause::UnknownValue, reason.into());
        }
        self.trace.operations[at].outcome = match &instance.flaw {
            _ if instance.is_skipped => {
                self.read_regardless(progress, instance, at);
                Outcome::Skipped
            }
            Some(flaw) => self.report_flaw(progress, at, flaw),
            None if is_blocked => Outcome::Blocked,
            None if self.is_left_out(progress.place, instance.declaration) => Outcome::Unchecked,
            None if is_azures && instance.declaration.existing => Outcome::Done,
            None => self.carry_out(progress, instance, at).unwrap_or_else(|outcome| outcome),
        };
        Turn {
            operation: at,
            blocks: is_blocked || self.trace.operations[at].outcome == Outcome::Failed,
        }
    }

    fn begin(&mut self, progress: &Progress<'_>, instance: &Instance<'_>) -> usize {
        let identity = &instance.identity;
        let kind = match instance.declaration.existing {
            true => OperationKind::Existing,
            false if identity.is_deployment() => OperationKind::Deployment,
            false => OperationKind::Write,
        };
        let mut operation =
            progress.place.operation(kind, id_of(instance), progress.site(instance));
        operation.secret_id = identity.secret_id.clone();
        operation.resource_type = identity.resource_type.clone();
        operation.api_version = identity.api_version.clone();
        operation.copy_index = instance
            .member
            .as_ref()
            .and_then(|member| member.index.as_int())
            .map(|index| index as usize);
        operation.stands_for_many = instance
            .member
            .as_ref()
            .is_some_and(|member| !member.is_serial && member.index.as_int().is_none());
        operation.guards = instance.guards.holes.clone();
        operation.condition = instance.guards.condition.clone();
        if instance.is_skipped {
            let template = Value::from(progress.scope.template().json().clone());
            let written = template.pointed_at(&instance.declaration.pointer.key("condition"));
            operation.false_condition = written.and_then(Value::as_text).unwrap_or_default().into();
        }
        self.push(operation)
    }

    fn report_flaw(&mut self, progress: &Progress<'_>, at: usize, flaw: &Flaw) -> Outcome {
        let instances = &progress.plan.instances;
        let operation = &self.trace.operations[at];
        let (site, name) = (operation.site.clone(), sinew_cloud::describe(&operation.id));
        let fault = match flaw {
            Flaw::InCycle => return Outcome::Failed,
            Flaw::Invalid(error) => self.fault_of(error, &site),
            Flaw::Misnamed(error) => {
                Fault { error: errors::INVALID_DEPLOYMENT, ..self.fault_of(error, &site) }
            }
            Flaw::DuplicateOf(first) => {
                let kind = FaultKind::Duplicate(progress.site(&instances[*first]));
                Fault::new(kind, site, format!("{name} is declared twice in one template"))
            }
            Flaw::Cycle(members) => {
                let members: Vec<_> = members
                    .iter()
                    .map(|at| (id_of(&instances[*at]), progress.site(&instances[*at])))
                    .collect();
                let others = members[1..]
                    .iter()
                    .take(MAX_CYCLE_SHOWN)
                    .map(|(id, _)| sinew_cloud::describe(id));
                let more = (members.len() - 1 > MAX_CYCLE_SHOWN).then(|| "others".to_owned());
                let message = match others.chain(more).collect::<Vec<_>>().join(", then ") {
                    path if path.is_empty() => format!("{name} depends on itself"),
                    path => format!("{name} depends on itself, through {path}"),
                };
                Fault::new(FaultKind::Cycle(members), site, message)
            }
        };
        self.fail(at, fault)
    }

    fn carry_out(
        &mut self,
        progress: &Progress<'_>,
        instance: &Instance<'_>,
        at: usize,
    ) -> Attempt<Outcome> {
        let (declaration, identity) = (instance.declaration, &instance.identity);
        let Some(id) = &identity.id else {
            let (cause, reason) = match &identity.extension {
                Some(name) => (
                    GapCause::Extension,
                    format!("the extension '{name}' deploys it, not Azure Resource Manager"),
                ),
                None => (GapCause::UnknownValue, "its type is unknown".to_owned()),
            };
            self.leave_unchecked(progress.site(instance), cause, reason);
            return Ok(Outcome::Unchecked);
        };
        let evaluates = matches!(self.manner, Manner::Evaluate(_));
        if declaration.only_if_not_exists
            && !evaluates
            && self.cloud.presence(id) == Presence::Stored
        {
            return Ok(Outcome::LeftAlone);
        }
        let body = self.evaluate(progress, instance, at, &declaration.body, "")?;
        let sent = body.as_object().cloned().unwrap_or_default();
        if evaluates {
            self.trace.operations[at].body = sent;
            if !identity.is_deployment() || self.manner == Manner::Evaluate(Modules::Closed) {
                return Ok(Outcome::Done);
            }
        } else if identity.is_deployment() {
            let location = sent.get("location").filter(|location| !location.is_null());
            self.put(at, location.iter().map(|it| ("location", (*it).clone())).collect())?;
        } else {
            return self.put(at, sent);
        }
        let template = match &declaration.template {
            Some(nested) if progress.scope.template().evaluates(nested) => {
                self.evaluate(progress, instance, at, nested.node(), "/properties/template")?
            }
            Some(nested) => nested.json.clone(),
            None => body.at("properties.template").clone(),
        };
        self.deploy_nested(progress, instance, at, &body, &template)
    }

    /// Without symbolic names, Azure reads what a module's parameters name even if it is skipped.
    fn read_regardless(&mut self, progress: &Progress<'_>, instance: &Instance<'_>, at: usize) {
        let is_skipped_module = |it: &Instance<'_>| it.is_skipped && it.identity.is_deployment();
        let mut awaited = instance.waits_for.iter().map(|edge| &progress.plan.instances[edge.to]);
        if self.manner != Manner::Rehearse
            || instance.declaration.symbol.is_some()
            || !is_skipped_module(instance)
            || !awaited.any(is_skipped_module)
            || self.is_left_out(progress.place, instance.declaration)
        {
            return;
        }
        let reader = Reader::new(self.cloud, progress, &self.trace);
        let value = instance.evaluator(&reader, progress.scope).value(&instance.declaration.body);
        if let (Err(error), Some(Refusal::SkippedOutputs(module))) =
            (value, reader.finish().refusal)
        {
            let (kind, fault) = (
                FaultKind::SkippedOutputs(module),
                self.fault_of(&error, &progress.site(instance)),
            );
            self.fail(at, Fault { kind, error: errors::DEPLOYMENT_NOT_FOUND, ..fault });
        }
    }

    /// `place` is that of `node` in the declaration.
    fn evaluate(
        &mut self,
        progress: &Progress<'_>,
        instance: &Instance<'_>,
        at: usize,
        node: &Node,
        place: &str,
    ) -> Attempt<Value> {
        let reader = Reader::new(self.cloud, progress, &self.trace);
        let value = instance.evaluator(&reader, progress.scope).value(node);
        let value = value.and_then(|value| self.budget.spend_on(&value).map(|()| value));
        let value = value.map_err(|error| error.at(&Pointer::parse(place)));
        self.settle(progress, at, reader.finish(), value, &progress.site(instance))
    }

    /// Records what an evaluation read, and its error, whose pointer continues from `site`.
    pub(super) fn settle<T>(
        &mut self,
        progress: &Progress<'_>,
        at: usize,
        readings: Readings,
        result: Result<T, EvalError>,
        site: &Site,
    ) -> Attempt<T> {
        let operation = &mut self.trace.operations[at];
        for (read, skipped) in readings.reads {
            let place =
                |instance| SkippedRead { operation: at, read: operation.reads.len(), instance };
            progress.skipped_reads.borrow_mut().extend(skipped.map(place));
            operation.reads.push(read);
        }
        operation.effects.problems.extend(readings.problems);
        let error = match result {
            Ok(value) => return Ok(value),
            Err(error) => error,
        };
        let mut fault = self.fault_of(&error, site);
        match readings.refusal {
            Some(Refusal::ByAzure) => return Err(Outcome::Failed),
            Some(Refusal::SkippedOutputs(module)) => {
                (fault.kind, fault.error) =
                    (FaultKind::SkippedOutputs(module), errors::DEPLOYMENT_NOT_FOUND);
            }
            None if self.trace.operations[at].kind == OperationKind::Outputs => {
                fault.error = errors::OUTPUTS_FAILED
            }
            None => {}
        }
        Err(self.fail(at, fault))
    }

    fn put(&mut self, at: usize, body: Object) -> Attempt<Outcome> {
        let operation = &mut self.trace.operations[at];
        let writer = Some(Writer { deployment: self.run.index, operation: at });
        let request = Request { id: &operation.id, api_version: &operation.api_version, writer };
        let effects = self.cloud.put(request, &body).effects;
        let is_done = effects.refusal().is_none();
        operation.effects.extend(effects);
        operation.body = body;
        if is_done { Ok(Outcome::Done) } else { Err(Outcome::Failed) }
    }
}

fn id_of(instance: &Instance<'_>) -> ResourceId {
    instance.identity.id.clone().unwrap_or_else(ResourceId::tenant)
}
