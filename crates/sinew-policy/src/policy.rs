//! One definition as one assignment applies it.

use std::fmt;
use std::sync::Arc;

use ecow::EcoString;
use sinew_arm::{Object, ResourceId, Value, object};
use sinew_catalog::condition::any;
use sinew_catalog::kinds::Mark;
use sinew_catalog::types;

use crate::assignment::{Hierarchy, selects};
use crate::rule::Functions;
use crate::{Assignment, Document, Effect, Resource, Rule, World};

pub struct Policy {
    pub assignment: Arc<Assignment>,
    pub definition: Arc<Document>,
    pub(crate) initiative: Option<ResourceId>,
    /// What its initiative calls it.
    pub(crate) reference: EcoString,
    pub(crate) rule: Arc<Rule>,
    pub(crate) parameters: Object,
    /// Before any override. `None` if it is not known.
    pub(crate) effect: Option<Effect>,
    /// Whether the assignment asks for another version than the one at hand.
    pub(crate) is_other_version: bool,
    pub(crate) exemptions: Vec<Arc<Assignment>>,
}

impl Policy {
    /// What the assignment has to say to those whom it stops.
    pub fn message(&self) -> Option<String> {
        let messages = self.assignment.document.list("nonComplianceMessages");
        let for_member = |reference: &str| {
            messages.iter().find(|it| {
                let own = it.at("policyDefinitionReferenceId").as_str().unwrap_or_default();
                own.eq_ignore_ascii_case(reference)
            })
        };
        let message = for_member(&self.reference).or_else(|| for_member(""))?;
        // The landing-zone library leaves this word to whoever deploys it.
        Some(message.at("message").as_str()?.replace("{enforcementMode}", "must"))
    }

    /// With its overrides applied. `None` if that is not known, as it may not be without a resource.
    pub(crate) fn effect_on(&self, resource: Option<Resource<'_>>) -> Option<Effect> {
        let overrides = match self.assignment.document.get("overrides") {
            Value::Null => return self.effect,
            overrides => overrides.as_array()?,
        };
        let is_of_effect = |it: &&Value| {
            it.at("kind").as_str().is_none_or(|it| it.eq_ignore_ascii_case("policyEffect"))
        };
        let mut chosen = None;
        for candidate in overrides.iter().filter(is_of_effect) {
            if selects(candidate, resource, &self.reference)? {
                let effect = Effect::named(candidate.at("value").as_str()?)?;
                // The documentation does not say which of two wins.
                if chosen.replace(effect).is_some_and(|earlier| earlier != effect) {
                    return None;
                }
            }
        }
        chosen.or(self.effect)
    }

    pub(crate) fn covers(&self, resource: Resource<'_>, above: Hierarchy<'_>) -> Option<bool> {
        if self.is_indexed() && !is_indexed(resource) {
            return Some(false);
        }
        let is_covered = self.assignment.covers(resource, above);
        let is_exempt = any(self.exemptions.iter().map(|it| it.covers(resource, above)));
        any([is_covered.map(|it| !it), is_exempt]).map(|is_spared| !is_spared)
    }

    /// A definition without a mode is indexed.
    pub(crate) fn is_indexed(&self) -> bool {
        self.definition.get("mode").as_str().is_none_or(|it| !it.eq_ignore_ascii_case("All"))
    }

    pub(crate) fn functions<'a>(
        &'a self,
        resource: Resource<'a>,
        world: &'a dyn World,
    ) -> Functions<'a> {
        Functions::new(&self.parameters).during(self, resource, world)
    }

    /// What `policy()` gives.
    pub(crate) fn identifiers(&self) -> Object {
        let id = |id: &Option<ResourceId>| id.as_ref().map_or("".into(), ResourceId::to_value);
        object! {
            "assignmentId" => self.assignment.id().to_value(),
            "definitionId" => id(&self.definition.id),
            "setDefinitionId" => id(&self.initiative),
            "definitionReferenceId" => self.reference.clone(),
        }
    }
}

impl fmt::Debug for Policy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}", self.definition.name, self.assignment.name())
    }
}

/// Whether its type has tags and a location. A template may give a location to any type, so that
/// alone does not tell.
fn is_indexed(Resource { id, body, .. }: Resource<'_>) -> bool {
    let lies_in_a_group =
        id.top_level().container().is_some_and(|it| it.is_type(types::RESOURCE_GROUP));
    body.get("location").is_some_and(|it| !it.is_null())
        && lies_in_a_group
        && types::marked(id.namespace(), &Mark::Unlisted).is_none()
        && (id.parent().is_none() || types::marked(id.resource_type(), &Mark::Tracked).is_some())
}
