//! The rule language: its tree, and what can be asked of a rule.

mod evaluate;
mod field;
mod functions;
mod grounds;
mod operators;
mod read;

use ecow::EcoString;
use sinew_arm::{EvalError, Evaluator, Node, Object, Value, evaluate_json};
use sinew_catalog::condition::{all, any};

use crate::Resource;
use evaluate::Evaluation;
use field::Field;
pub use field::rewritten;
pub(crate) use field::{holder_of, policy_type};
pub(crate) use functions::Functions;
pub(crate) use grounds::{Doubt, Grounds};
use operators::Operator;
pub(crate) use operators::{are_equal, moment};

pub struct Rule {
    condition: Condition,
    effect: Term,
    existence: Option<Condition>,
    /// Those of `append` or `modify`.
    pub(crate) operations: Vec<Operation>,
    pub(crate) details: Value,
    /// What its `if` uses that is not modelled.
    pub unsupported: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Append,
    Modify,
    Deny,
    Audit,
    DenyAction,
    AuditIfNotExists,
    DeployIfNotExists,
    /// It does nothing to a request, as `disabled` and `manual` do not.
    Inert,
}

enum Condition {
    All(Vec<Condition>),
    Any(Vec<Condition>),
    Not(Box<Condition>),
    Test(Box<Test>),
    Unsupported(String),
}

struct Test {
    subject: Subject,
    operator: Operator,
    operand: Term,
}

enum Subject {
    Field(Name),
    Value(Term),
    FieldCount(Name, Option<Condition>),
    /// With the name by which `current()` knows each member.
    ValueCount(Term, EcoString, Option<Condition>),
}

/// A field, which an expression may name.
enum Name {
    Fixed(Field),
    Computed(Term),
}

/// JSON that may hold expressions.
struct Term {
    json: Value,
    /// `None` if it holds none.
    node: Option<Node>,
}

pub(crate) struct Operation {
    pub verb: Verb,
    field: Name,
    value: Term,
    condition: Option<Term>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verb {
    Append,
    Add,
    Replace,
    Remove,
}

impl Effect {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name.to_ascii_lowercase().as_str() {
            "append" => Self::Append,
            "modify" => Self::Modify,
            "deny" => Self::Deny,
            "audit" => Self::Audit,
            "denyaction" => Self::DenyAction,
            "auditifnotexists" => Self::AuditIfNotExists,
            "deployifnotexists" => Self::DeployIfNotExists,
            "disabled"
            | "manual"
            | "mutate"
            | "addtonetworkgroup"
            | "auditaction"
            | "enforceopaconstraint"
            | "enforceregopolicy"
            | "enforcesetting" => Self::Inert,
            _ => return None,
        })
    }

    pub(crate) fn changes_request(self) -> bool {
        matches!(self, Self::Append | Self::Modify)
    }
}

impl Rule {
    /// `None` if the parameters do not settle it.
    pub fn effect(&self, parameters: &Object) -> Option<Effect> {
        Effect::named(self.effect.value(&Functions::new(parameters)).ok()?.as_str()?)
    }

    /// `None` if that is not known.
    pub(crate) fn holds(&self, functions: &Functions<'_>) -> Option<bool> {
        Evaluation::new(functions, None).holds(&self.condition)
    }

    /// Why it holds, or why that is not known.
    pub(crate) fn grounds(&self, functions: &Functions<'_>) -> Grounds {
        Evaluation::new(functions, None).grounds(&self.condition)
    }

    /// Whether a related resource meets the `existenceCondition`.
    pub(crate) fn exists(&self, functions: &Functions<'_>, related: Resource<'_>) -> Option<bool> {
        let holds = |condition| Evaluation::new(functions, Some(related)).holds(condition);
        self.existence.as_ref().map_or(Some(true), holds)
    }

    /// False if the conditions on `type` rule it out.
    pub(crate) fn may_match(&self, resource_type: &str, parameters: &Object) -> bool {
        self.condition.for_type(&resource_type.into(), &Functions::new(parameters)) != Some(false)
    }

    /// Whether its `conflictEffect` is other than the default, which denies.
    pub(crate) fn yields(&self, functions: &Functions<'_>) -> bool {
        !self.says_deny("conflictEffect", functions)
    }

    /// Whether its `denyAction` also stops the deletion of a resource's group.
    pub(crate) fn guards_group(&self, functions: &Functions<'_>) -> bool {
        self.says_deny("cascadeBehaviors.resourceGroup", functions)
    }

    fn says_deny(&self, detail: &str, functions: &Functions<'_>) -> bool {
        evaluate_json(self.details.at(detail), functions).is_ok_and(|it| {
            it.is_null() || it.as_str().and_then(Effect::named) == Some(Effect::Deny)
        })
    }
}

impl Condition {
    fn for_type(&self, resource_type: &Value, functions: &Functions<'_>) -> Option<bool> {
        let of = |part: &Self| part.for_type(resource_type, functions);
        match self {
            Self::All(parts) => all(parts.iter().map(of)),
            Self::Any(parts) => any(parts.iter().map(of)),
            Self::Not(inner) => of(inner).map(|holds| !holds),
            Self::Test(test)
                if matches!(test.subject, Subject::Field(Name::Fixed(Field::Type))) =>
            {
                test.operator.holds(resource_type, &test.operand.value(functions).ok()?)
            }
            Self::Test(_) | Self::Unsupported(_) => None,
        }
    }
}

impl Term {
    fn value(&self, functions: &Functions<'_>) -> Result<Value, EvalError> {
        match &self.node {
            Some(node) => Evaluator::new(functions, functions.budget()).value(node),
            None => Ok(self.json.clone()),
        }
    }
}

impl Name {
    /// `None` if it is not known, or is no field.
    fn field(&self, functions: &Functions<'_>) -> Option<Field> {
        match self {
            Self::Fixed(field) => Some(field.clone()),
            Self::Computed(term) => Field::parse(term.value(functions).ok()?.as_str()?),
        }
    }
}

impl Operation {
    pub(crate) fn applies(&self, functions: &Functions<'_>) -> Option<bool> {
        self.condition.as_ref().map_or(Some(true), |it| it.value(functions).ok()?.as_bool())
    }

    /// From the root of the request's body. `None` if the field is not one of its type.
    pub(crate) fn path(&self, functions: &Functions<'_>) -> Option<String> {
        self.field.field(functions)?.path(functions.resource()?)
    }

    pub(crate) fn value(&self, functions: &Functions<'_>) -> Option<Value> {
        self.value.value(functions).ok()
    }
}
