//! Binding assignments to their definitions, parameters and exemptions.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, PoisonError, RwLock};

use rustc_hash::FxHashMap;
use sinew_arm::{Kind as ValueKind, Object, ResourceId, TypeName, Unknown, Value, evaluate_json};
use sinew_catalog::kinds::Mark;
use sinew_catalog::types;

use crate::assignment::Hierarchy;
use crate::document::as_id;
use crate::library::{Library, is_of_version};
use crate::rule::{Functions, policy_type};
use crate::{Assignment, Document, Effect, Given, Kind, Policy, World};

/// A definition counts once for each assignment that leads to it.
const MAX_ASSIGNED: usize = 100_000;

/// All that is in force.
#[derive(Default)]
pub struct Rulebook {
    policies: Vec<Arc<Policy>>,
    pub lacks: Vec<Lack>,
    inherited: BTreeMap<String, BTreeSet<ResourceId>>,
    /// Most rules name their types, so a request meets only a few.
    by_type: RwLock<FxHashMap<TypeName, Arc<[Arc<Policy>]>>>,
}

/// An assignment that cannot be applied in full.
pub struct Lack {
    pub assignment: Arc<Assignment>,
    /// Why, for each definition.
    reasons: Vec<String>,
}

struct Binding<'a> {
    libraries: [&'a Library; 2],
    assignment: Arc<Assignment>,
    exemptions: Vec<&'a Arc<Assignment>>,
    policies: &'a mut Vec<Arc<Policy>>,
    lacks: Vec<String>,
    /// How many more definitions the rulebook takes.
    room: &'a mut usize,
}

impl Rulebook {
    /// What is `deployed` takes the place of what is given under its id.
    pub fn new(given: &Given, deployed: &[Arc<Document>]) -> Self {
        let is_replaced =
            |it: &Document| it.id.is_some() && deployed.iter().any(|new| new.id == it.id);
        let kept = given.applied.iter().filter(|it| !is_replaced(it)).map(|it| (it, true));
        let applied = kept.chain(deployed.iter().map(|it| (it, false)));
        let (assignments, exemptions): (Vec<_>, Vec<_>) = applied
            .filter(|(it, _)| !it.kind.is_assignable() && it.is_enforced())
            .filter(|(it, is_given)| !is_given || !it.has_expired(given.now))
            .map(|(it, is_given)| Arc::new(Assignment::new(it, is_given)))
            .partition(|it| it.document.kind == Kind::Assignment);

        let mut rulebook = Self { inherited: given.inherited.clone(), ..Self::default() };
        let libraries = [&Library::of(deployed), &given.library];
        let mut room = MAX_ASSIGNED;
        for assignment in assignments {
            let lifts_it = |exemption: &&Arc<Assignment>| {
                let id = as_id(exemption.document.get("policyAssignmentId"));
                id.is_some_and(|id| assignment.document.answers_to(&id))
            };
            let mut binding = Binding {
                libraries,
                exemptions: exemptions.iter().filter(lifts_it).collect(),
                assignment: Arc::clone(&assignment),
                policies: &mut rulebook.policies,
                lacks: Vec::new(),
                room: &mut room,
            };
            binding.bind(&assignment.document.properties.clone().into(), None);
            let reasons = binding.lacks;
            rulebook.lacks.extend((!reasons.is_empty()).then_some(Lack { assignment, reasons }));
        }
        rulebook
    }

    pub fn is_empty(&self) -> bool {
        self.policies.is_empty() && self.lacks.is_empty()
    }

    /// Those whose rule can match a resource of this type.
    pub(crate) fn concerning(&self, id: &ResourceId) -> Arc<[Arc<Policy>]> {
        let known = self.by_type.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(policies) = known.get(id.resource_type()).filter(|_| is_governed(id)) {
            return Arc::clone(policies);
        }
        drop(known);
        if self.policies.is_empty() || !is_governed(id) {
            return Arc::default();
        }
        let may_match = |it: &&Arc<Policy>| it.rule.may_match(policy_type(id), &it.parameters);
        let policies: Arc<[_]> = self.policies.iter().filter(may_match).cloned().collect();
        let mut known = self.by_type.write().unwrap_or_else(PoisonError::into_inner);
        known.insert(id.resource_type().clone(), Arc::clone(&policies));
        policies
    }

    pub(crate) fn hierarchy<'a>(&'a self, world: &'a dyn World) -> Hierarchy<'a> {
        Hierarchy { world, inherited: &self.inherited }
    }
}

/// Policy evaluates nothing above a subscription.
pub(crate) fn is_governed(id: &ResourceId) -> bool {
    let is_exempt = |name| types::marked(name, &Mark::Ungoverned).is_some();
    id.subscription_id().is_some()
        && (id.is_type(types::RESOURCE_GROUP)
            || !is_exempt(id.namespace()) && !is_exempt(id.resource_type()))
}

impl Binding<'_> {
    /// `reference` is the assignment's properties, or a member of the initiative with these values.
    fn bind(&mut self, reference: &Value, initiative: Option<(&ResourceId, &Object)>) {
        let Some(id) = as_id(reference.at("policyDefinitionId")) else {
            return self.lacks.push("it is not known what it assigns".to_owned());
        };
        let version = reference.at("definitionVersion").as_str();
        let Some(document) = self.libraries.iter().find_map(|it| it.find(&id, version)) else {
            return self.lacks.push(format!("{id} was not found"));
        };
        if initiative.is_none() {
            let count = document.list("policyDefinitions").len().max(1);
            let Some(left) = self.room.checked_sub(count) else {
                let reason =
                    format!("the assigned definitions are over the limit of {MAX_ASSIGNED}");
                return self.lacks.push(reason);
            };
            *self.room = left;
        }
        let parameters = arguments(document, reference, initiative.map(|(_, values)| values));
        if let Err(malformed) = document.check() {
            return self.lacks.push(format!("{id} is malformed: {}", malformed.message));
        }
        let Ok(rule) = document.rule() else {
            let members =
                document.list("policyDefinitions").iter().filter(|_| initiative.is_none());
            return members.for_each(|member| self.bind(member, Some((&id, &parameters))));
        };
        let name = reference.at("policyDefinitionReferenceId").as_str().unwrap_or_default();
        let lifts_it = |exemption: &&&Arc<Assignment>| {
            let members = exemption.document.list("policyDefinitionReferenceIds");
            let is_it = |it: &Value| it.as_str().is_none_or(|it| it.eq_ignore_ascii_case(name));
            members.is_empty() || members.iter().any(is_it)
        };
        let policy = Policy {
            assignment: Arc::clone(&self.assignment),
            definition: Arc::clone(document),
            initiative: initiative.map(|(id, _)| id.clone()),
            reference: name.into(),
            effect: rule.effect(&parameters),
            rule: Arc::clone(rule),
            parameters,
            is_other_version: !is_of_version(document, version),
            exemptions: self.exemptions.iter().filter(lifts_it).map(|it| Arc::clone(it)).collect(),
        };
        if document.judges_requests() && policy.effect_on(None) != Some(Effect::Inert) {
            self.policies.push(Arc::new(policy));
        }
    }
}

/// The value of each parameter of `document`. What has none is unknown.
fn arguments(document: &Document, reference: &Value, initiative: Option<&Object>) -> Object {
    let declared = document.get("parameters").as_object().cloned().unwrap_or_default();
    let argument = |name: &str, declaration: &Value| {
        let entry = match reference.at("parameters") {
            Value::Object(entries) => entries.get(name),
            Value::Null => None,
            _ => return None,
        };
        match (entry.map(|it| it.at("value")).filter(|it| !it.is_null()), initiative) {
            (Some(value), Some(values)) => evaluate_json(value, &Functions::new(values)).ok(),
            (Some(value), None) => Some(value.clone()),
            (None, _) => declaration.get("defaultValue").filter(|it| !it.is_null()).cloned(),
        }
    };
    let values = declared.iter().map(|(name, declaration)| {
        let unknown = || Unknown::new(ValueKind::Any, name, &document.name).into();
        (name.clone(), argument(name, declaration).unwrap_or_else(unknown))
    });
    values.collect()
}

impl Lack {
    pub fn reason(&self) -> String {
        let more = match self.reasons.len() - 1 {
            0 => String::new(),
            more => format!(", and {more} more of its definitions cannot be used"),
        };
        let (name, first) = (self.assignment.name(), &self.reasons[0]);
        format!(
            "policy assignment '{}' is not applied in full: {first}{more}",
            sinew_arm::show_holes(name)
        )
    }
}
