//! What Azure refuses, and the harm that it does without a word.

use sinew_arm::{ResourceId, show_holes};
use sinew_catalog::errors::{INVALID_CONTENT, INVALID_TEMPLATE};
use sinew_catalog::kinds::{Addition, Collection, Outcome, Race};
use sinew_catalog::{AzureError, Evidence, Fact, types};
use sinew_policy::Verdict;
use sinew_source::Pointer;

use crate::Party;

#[derive(Clone, Debug)]
pub struct Problem {
    pub kind: ProblemKind,
    /// The one harmed or refused.
    pub resource: ResourceId,
    /// The cause, in the request's body.
    pub at: Pointer,
    /// In sinew's words.
    pub summary: String,
    pub help: Option<String>,
    /// Whether the request fails for it.
    pub refuses: bool,
    /// Whether Azure would refuse it, but a rehearsal goes on to find what else is wrong.
    pub is_passed_over: bool,
    /// Whether an emulation takes the write all the same.
    pub is_served: bool,
    pub error: Option<AzureError>,
    pub evidence: Evidence,
    /// Whether a value that is not known could make it go away.
    pub hangs_on_unknown: bool,
    /// Whether it lies in two regions that differ, one of which may only be assumed.
    pub compares_regions: bool,
    /// The resource that is in the way, such as a subnet's holder.
    pub other: Option<Party>,
    /// The policy assignment whose work it undoes, or collides with.
    pub policy: Option<ResourceId>,
    value: String,
    /// How Azure's message names [`Self::other`], where that is not by its id.
    other_as: Option<ResourceId>,
}

#[derive(Clone, Debug)]
pub enum ProblemKind {
    Removed(Removal),
    Reset(Reset),
    InUse,
    Locked,
    Immutable,
    Network,
    /// A static address that was handed out dynamically, which depends on who came first.
    AddressHandedOut,
    /// The same thing exists under another id.
    Duplicate,
    /// A principal that may not have reached the directory yet.
    FreshPrincipal,
    /// A principal that its resource does not have.
    NoPrincipal,
    Refused,
    Misnamed,
    /// Its name, or its place among its siblings, is taken.
    Crowded,
    /// A change of which nothing is known.
    Unverified,
    Ignored,
    Unregistered {
        namespace: String,
    },
    Missing,
    /// A reference to something that cannot serve, whether or not it exists.
    Misdirected,
    Policy(Verdict),
    /// A write takes back what a policy has set. The summary names the property.
    Undone,
    /// It leaves its deployment stack, and stays in Azure.
    Detached,
}

/// A parent's write, a deployment in Complete mode or a deployment stack takes something away.
#[derive(Clone, Debug)]
pub struct Removal {
    pub removed: Party,
    /// How to speak of it: `subnet 'app'`.
    pub name: String,
    /// `None` in Complete mode, and for a stack.
    pub collection: Option<&'static Collection>,
    /// Whether the request had the list at all.
    pub is_listed: bool,
    pub added_by: Option<&'static Fact<Addition>>,
    pub by_stack: Option<Departure>,
}

/// Why a deployment stack deletes something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Departure {
    LeftTemplate,
    /// It lies in something that has left the template.
    Bystander,
}

/// A write drops or replaces what an earlier one set.
#[derive(Clone, Debug)]
pub struct Reset {
    /// Its path under `properties`.
    pub property: &'static str,
    pub set_by: Party,
    /// How to speak of it: `route table 'egress'`.
    pub name: String,
    /// Whether the write that undoes it is a member of its parent's list.
    pub is_inline: bool,
    /// Whether the property holds one value, and the write states another.
    pub is_replaced: bool,
}

impl Problem {
    /// Harm that the request does, or may do, without failing.
    pub(crate) fn new(
        kind: ProblemKind,
        resource: &ResourceId,
        at: Pointer,
        evidence: Evidence,
        summary: String,
    ) -> Self {
        Self {
            kind,
            resource: resource.clone(),
            at,
            summary: show_holes(&summary).into_owned(),
            help: None,
            refuses: false,
            is_passed_over: false,
            is_served: false,
            error: None,
            evidence,
            hangs_on_unknown: false,
            compares_regions: false,
            other: None,
            policy: None,
            value: String::new(),
            other_as: None,
        }
    }

    /// A refusal on the evidence of its error.
    pub(crate) fn coded(
        kind: ProblemKind,
        resource: &ResourceId,
        at: Pointer,
        error: AzureError,
        summary: String,
    ) -> Self {
        Self::new(kind, resource, at, error.evidence(), summary).refusing(Some(error))
    }

    /// What comes of breaking a fact.
    pub(crate) fn of_fact<K>(
        fact: &'static Fact<K>,
        outcome: Outcome,
        resource: &ResourceId,
        at: Pointer,
        summary: String,
    ) -> Self {
        let kind = match outcome {
            Outcome::Refused | Outcome::Harmful => ProblemKind::Refused,
            Outcome::Ignored => ProblemKind::Ignored,
            Outcome::Fixed => ProblemKind::Immutable,
            Outcome::InUse => ProblemKind::InUse,
            Outcome::Network => ProblemKind::Network,
        };
        let problem = Self {
            help: fact.help.map(str::to_owned),
            is_served: fact.is_served,
            ..Self::new(kind, resource, at, fact.evidence(), summary)
        };
        match outcome {
            Outcome::Ignored | Outcome::Harmful => problem,
            _ if fact.only_warns => {
                Self { error: AzureError::of(fact), hangs_on_unknown: true, ..problem }
            }
            _ => problem.refusing(AzureError::of(fact)),
        }
    }

    /// What the loser of a race over `contested` is told.
    pub fn of_race(loser: &ResourceId, contested: &ResourceId, clash: &'static Fact<Race>) -> Self {
        let summary = format!("{} is busy with another write", describe(contested));
        // The wordings that name one resource mean the busy one.
        let names_both =
            AzureError::of(clash).and_then(wording).is_some_and(|m| m.contains("{other}"));
        let resource = if names_both { loser } else { contested };
        Self::new(ProblemKind::Refused, resource, Pointer::root(), clash.evidence(), summary)
            .refusing(AzureError::of(clash))
            .naming_other(contested.clone())
    }

    /// Makes it a refusal, if its evidence is firm.
    pub(crate) fn refusing(self, error: Option<AzureError>) -> Self {
        Self { refuses: self.evidence.is_firm(), error, ..self }
    }

    /// A wrong name or value, or one that a policy objects to, is put right without
    /// changing what else the deployment does.
    pub(crate) fn pass_over(&mut self) {
        let is_of_a_value = matches!(self.kind, ProblemKind::Refused | ProblemKind::Misnamed);
        let is_of_policy = matches!(self.kind, ProblemKind::Policy(_)) || self.policy.is_some();
        if is_of_a_value && self.evidence.fact.is_some() || is_of_policy {
            self.is_passed_over = std::mem::take(&mut self.refuses);
        }
    }

    /// What Resource Manager cannot read in a template, it cannot read in a request either.
    pub(crate) fn outside_a_template(&mut self) {
        if self.error == Some(INVALID_TEMPLATE) {
            self.error = Some(INVALID_CONTENT);
        }
    }

    pub(crate) fn of_kind(self, kind: ProblemKind) -> Self {
        Self { kind, ..self }
    }

    pub(crate) fn comparing_regions(self) -> Self {
        Self { compares_regions: true, ..self }
    }

    pub(crate) fn with_help(self, help: impl AsRef<str>) -> Self {
        Self { help: Some(show_holes(help.as_ref()).into_owned()), ..self }
    }

    pub(crate) fn with_other(self, other: Option<Party>) -> Self {
        Self { other, ..self }
    }

    pub(crate) fn naming_other(self, other_as: ResourceId) -> Self {
        Self { other_as: Some(other_as), ..self }
    }

    pub(crate) fn with_value(self, value: impl ToString) -> Self {
        Self { value: value.to_string(), ..self }
    }

    /// The value at fault, such as the namespace that is not registered.
    pub fn value(&self) -> &str {
        &self.value
    }

    /// Azure's own words where they are on record, and otherwise the summary.
    pub fn azure_message(&self) -> String {
        let other = self.other_as.as_ref().or(self.other.as_ref().map(|other| &other.id));
        let can_fill = |wording: &&str| {
            !(wording.contains("{value}") && self.value.is_empty()
                || wording.contains("{other}") && other.is_none())
        };
        let Some(wording) = self.error.and_then(wording).filter(can_fill) else {
            return self.summary.clone();
        };
        let filled = wording
            .replace("{id}", self.resource.as_str())
            .replace("{name}", self.resource.name())
            .replace("{other}", other.map_or("", ResourceId::as_str))
            .replace("{value}", &self.value);
        show_holes(&filled).into_owned()
    }
}

fn wording(error: AzureError) -> Option<&'static str> {
    error.details().message.as_deref()
}

/// How a sentence names a resource: `subnet 'app'`.
pub fn describe(id: &ResourceId) -> String {
    format!("{} '{}'", types::noun(id.resource_type()), show_holes(id.name()))
}

/// Names the resource that a part belongs to, since that is what people declare.
pub fn describe_owner(id: &ResourceId) -> String {
    describe(&crate::presence::owner(id))
}
