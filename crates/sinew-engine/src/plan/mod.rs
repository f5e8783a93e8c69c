//! What one template will do, worked out before any of it is done: its resources with their
//! loops expanded, and the order among them.

mod dependencies;
mod identity;
mod names;
mod schedule;
mod secrets;

use std::ops::Range;

use ecow::EcoString;
use rustc_hash::FxHashMap;
use sinew_arm::template::{Declaration, Loop, MAX_RESOURCES, Scope};
use sinew_arm::{
    Budget, Cause, Condition, EvalError, Evaluator, Host, Kind, ResourceId, Value, derive,
};
use sinew_cloud::{Cloud, Purpose};

pub(crate) use dependencies::extension_method;
pub(crate) use identity::{Identity, absolute};
pub(crate) use names::{Found, Names};
pub(crate) use secrets::mask;

/// What a resource costs of the budget, for the work of the model on it.
const STEPS_PER_INSTANCE: usize = 700;

/// What it costs to compare two unknown conditions, or two names with holes.
const STEPS_PER_COMPARISON: usize = 16;

pub(crate) struct TemplatePlan<'a> {
    pub(crate) instances: Vec<Instance<'a>>,
    pub(crate) names: Names,
    /// Each instance comes after all that it waits for.
    pub(crate) order: Vec<usize>,
}

/// A resource of the template: a declaration, or one member of its loop.
pub(crate) struct Instance<'a> {
    pub(crate) declaration: &'a Declaration,
    pub(crate) member: Option<Member>,
    pub(crate) identity: Identity,
    pub(crate) is_skipped: bool,
    pub(crate) guards: Guards,
    pub(crate) waits_for: Vec<Edge>,
    /// Why it cannot be deployed.
    pub(crate) flaw: Option<Flaw>,
}

#[derive(Clone)]
pub(crate) struct Member {
    pub(crate) loop_name: EcoString,
    /// Unknown for the one member that stands for a loop of unknown length.
    pub(crate) index: Value,
    pub(crate) is_serial: bool,
}

/// The unknowns that decide whether something is deployed.
#[derive(Clone, Default)]
pub(crate) struct Guards {
    pub(crate) holes: Vec<EcoString>,
    pub(crate) condition: Condition,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Edge {
    pub(crate) to: usize,
    /// An edge that may not exist in the real deployment orders, but proves no cycle.
    pub(crate) is_doubtful: bool,
}

pub(crate) enum Flaw {
    /// The error's pointer continues from the declaration.
    Invalid(EvalError),
    Misnamed(EvalError),
    /// Each instance waits for the next, and the last for the first.
    Cycle(Vec<usize>),
    /// It is in a cycle that another instance reports.
    InCycle,
    DuplicateOf(usize),
}

impl<'a> TemplatePlan<'a> {
    /// Fails only if nothing of the template can be deployed.
    pub(crate) fn new(
        scope: &'a Scope<'a>,
        guards: &Guards,
        cloud: &Cloud,
        is_left_out: &dyn Fn(&Declaration) -> bool,
    ) -> Result<Self, EvalError> {
        let mut expansion = Expansion {
            scope,
            guards,
            instances: Vec::new(),
            names: Names::default(),
            ranges: Vec::new(),
        };
        for declaration in scope.template().resources() {
            expansion.declare(declaration)?;
        }
        let Expansion { mut instances, names, .. } = expansion;
        if cloud.purpose() == Purpose::Rehearsal {
            secrets::mask_ids(&mut instances, &scope.context().target, cloud);
        }
        mark_duplicates(&mut instances, scope.budget())?;
        dependencies::link(&mut instances, &names, scope, is_left_out)?;
        let order = schedule::sort(&mut instances, scope.budget())?;
        Ok(Self { instances, names, order })
    }
}

impl Instance<'_> {
    pub(crate) fn evaluator<'e>(&self, host: &'e dyn Host, scope: &Scope<'e>) -> Evaluator<'e> {
        let evaluator = Evaluator::new(host, scope.budget());
        match &self.member {
            Some(member) => evaluator.in_loop(&member.loop_name, member.index.clone()),
            None => evaluator,
        }
    }

    /// Whether it writes its resource, if it runs at all.
    pub(crate) fn writes(&self) -> bool {
        !self.is_skipped && !self.declaration.existing
    }

    /// Whether it stands for all the members of its own loop, whose count is unknown.
    pub(crate) fn is_representative(&self) -> bool {
        self.declaration.copy.is_some()
            && self.member.as_ref().is_some_and(|member| !member.index.is_known())
    }

    /// Keeps the first flaw. An exhausted budget is no flaw of one resource, and is handed back.
    fn fail(&mut self, error: EvalError) -> Result<(), EvalError> {
        if error.cause == Cause::Exhausted {
            return Err(error.at(&self.declaration.pointer));
        }
        if !self.is_skipped {
            self.flaw.get_or_insert(Flaw::Invalid(error));
        }
        Ok(())
    }
}

struct Expansion<'a, 'g> {
    scope: &'a Scope<'a>,
    guards: &'g Guards,
    instances: Vec<Instance<'a>>,
    names: Names,
    /// The instances of each declaration so far.
    ranges: Vec<Range<usize>>,
}

impl<'a> Expansion<'a, '_> {
    fn declare(&mut self, declaration: &'a Declaration) -> Result<(), EvalError> {
        let start = self.instances.len();
        let mut loop_name = None;
        match (&declaration.copy, declaration.parent) {
            (_, Some(parent)) => {
                for parent in self.ranges[parent].clone() {
                    let member = self.instances[parent].member.clone();
                    self.add(declaration, member, Some(parent))?;
                }
            }
            (Some(copy), None) => match self.read_loop(copy) {
                Ok((name, count, batch)) => {
                    self.add_members(declaration, &name, &count, batch)?;
                    loop_name = Some(name);
                }
                Err(error) => self.blank(declaration, None)?.fail(error.under_key("copy"))?,
            },
            (None, None) => self.add(declaration, None, None)?,
        }
        let range = start..self.instances.len();
        for name in declaration.symbol.iter().chain(&loop_name) {
            self.names.declare(name, range.clone());
        }
        self.ranges.push(range);
        Ok(())
    }

    /// The loop's name and count, and the size of its batches if it is serial.
    fn read_loop(&self, copy: &Loop) -> Result<(EcoString, Value, Option<usize>), EvalError> {
        let mut evaluator = Evaluator::new(self.scope, self.scope.budget());
        let count = evaluator.count(&copy.count).map_err(|error| error.under_key("count"))?;
        let mut read = |node, key| evaluator.value(node).map_err(|error| error.under_key(key));
        let name = read(&copy.name, "name")?.as_text().unwrap_or_default().into();
        let mode = read(&copy.mode, "mode")?;
        let is_serial =
            mode.as_str().map_or(!mode.is_null(), |mode| mode.eq_ignore_ascii_case("serial"));
        let size = read(&copy.batch_size, "batchSize")?.as_int().unwrap_or(1).max(1);
        Ok((name, count, is_serial.then_some(size as usize)))
    }

    fn add_members(
        &mut self,
        declaration: &'a Declaration,
        name: &EcoString,
        count: &Value,
        batch: Option<usize>,
    ) -> Result<(), EvalError> {
        let member =
            |index| Some(Member { loop_name: name.clone(), index, is_serial: batch == Some(1) });
        let Some(count) = count.as_int() else {
            let index =
                derive("copyIndex", Kind::Int, std::slice::from_ref(count), self.scope.budget())?;
            return self.add(declaration, member(index), None);
        };
        let start = self.instances.len();
        for index in 0..count as usize {
            self.add(declaration, member(Value::Int(index as i64)), None)?;
            if let Some(size) = batch.filter(|size| index >= *size) {
                let end = start + index / size * size;
                let earlier = (end - size..end).map(|to| Edge { to, is_doubtful: false });
                self.instances[start + index].waits_for.extend(earlier);
            }
        }
        Ok(())
    }

    fn add(
        &mut self,
        declaration: &'a Declaration,
        member: Option<Member>,
        parent: Option<usize>,
    ) -> Result<(), EvalError> {
        let scope = self.scope;
        let parent = parent.map(|parent| self.instances[parent].identity.clone());
        let instance = self.blank(declaration, member)?;
        if let Some(Member { index: Value::Unknown(index), .. }) = &instance.member {
            instance.guards.holes.push(index.hole().into());
            instance.guards.condition = instance.guards.condition.and(&index.condition());
        }
        let mut evaluator = instance.evaluator(scope, scope);
        match evaluator.condition(&declaration.condition) {
            Ok(Value::Unknown(truth)) => {
                let condition = truth.condition();
                instance.is_skipped = instance.guards.condition.excludes(&condition);
                instance.guards.holes.push(truth.hole().into());
                instance.guards.condition = instance.guards.condition.and(&condition);
            }
            Ok(truth) => instance.is_skipped = truth == Value::Bool(false),
            Err(error) => instance.fail(error.under_key("condition"))?,
        }
        let found = instance.identity.find(declaration, parent.as_ref(), &mut evaluator, scope);
        found.or_else(|error| instance.fail(error))?;
        if instance.flaw.is_none() && !instance.is_skipped {
            instance.flaw = instance.identity.overlong_name().map(Flaw::Misnamed);
        }
        Ok(())
    }

    fn blank(
        &mut self,
        declaration: &'a Declaration,
        member: Option<Member>,
    ) -> Result<&mut Instance<'a>, EvalError> {
        self.scope
            .budget()
            .spend(STEPS_PER_INSTANCE)
            .map_err(|error| error.at(&declaration.pointer))?;
        if self.instances.len() == MAX_RESOURCES {
            let message = format!(
                "the template has more than {MAX_RESOURCES} resources, which is Azure's limit; skipped ones count too"
            );
            return Err(EvalError::new(message).at(&declaration.pointer));
        }
        Ok(self.instances.push_mut(Instance {
            declaration,
            member,
            identity: Identity::default(),
            is_skipped: false,
            guards: self.guards.clone(),
            waits_for: Vec::new(),
            flaw: None,
        }))
    }
}

fn mark_duplicates(instances: &mut [Instance<'_>], budget: &Budget) -> Result<(), EvalError> {
    let mut writers = FxHashMap::<ResourceId, Vec<usize>>::default();
    for at in 0..instances.len() {
        let instance = &instances[at];
        let Some(id) = instance.identity.id.clone().filter(|_| instance.writes()) else { continue };
        let earlier = writers.entry(id).or_default();
        budget.spend(STEPS_PER_COMPARISON * earlier.len())?;
        let can_meet = |other: &&usize| {
            !instances[**other].guards.condition.excludes(&instance.guards.condition)
        };
        match earlier.iter().find(can_meet) {
            Some(&first) => drop(instances[at].flaw.get_or_insert(Flaw::DuplicateOf(first))),
            None => earlier.push(at),
        }
    }
    Ok(())
}
