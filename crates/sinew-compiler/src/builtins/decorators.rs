//! Where each decorator may stand, and the arguments that it takes.

use crate::types::Kinds;

/// What a decorator stands on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Param,
    Output,
    Type,
    /// A property of an object type, or an item of a tuple type.
    Member,
    Var,
    Func,
    Resource {
        is_loop: bool,
    },
    Module {
        is_loop: bool,
    },
    Metadata,
    Other,
}

pub(crate) struct Rule {
    pub(crate) name: &'static str,
    pub(crate) stands_on: fn(Target) -> bool,
    /// `None` for one whose arguments are not checked.
    pub(crate) args: Option<&'static [Kinds]>,
    /// The types that it can be attached to.
    pub(crate) fits: Kinds,
}

const fn rule(
    name: &'static str,
    stands_on: fn(Target) -> bool,
    args: &'static [Kinds],
    fits: Kinds,
) -> Rule {
    Rule { name, stands_on, args: Some(args), fits }
}

const HAS_LENGTH: Kinds = Kinds::STRING.or(Kinds::ARRAY);

pub(crate) const RULES: &[Rule] = &[
    rule("description", |_| true, &[Kinds::STRING], Kinds::ANY),
    rule("metadata", |it| it.is_typed() || it.is_exportable(), &[Kinds::OBJECT], Kinds::ANY),
    rule("export", Target::is_exportable, &[], Kinds::ANY),
    rule("allowed", |it| it == Target::Param, &[Kinds::ARRAY], Kinds::ANY),
    rule("secure", Target::is_typed, &[], Kinds::STRING.or(Kinds::OBJECT)),
    rule("sealed", Target::is_typed, &[], Kinds::OBJECT),
    rule("discriminator", Target::is_typed, &[Kinds::STRING], Kinds::ANY),
    rule("minValue", Target::is_typed, &[Kinds::INT], Kinds::INT),
    rule("maxValue", Target::is_typed, &[Kinds::INT], Kinds::INT),
    rule("minLength", Target::is_typed, &[Kinds::INT], HAS_LENGTH),
    rule("maxLength", Target::is_typed, &[Kinds::INT], HAS_LENGTH),
    rule(
        "batchSize",
        |it| it.is_resource() || matches!(it, Target::Module { .. }),
        &[Kinds::INT],
        Kinds::ANY,
    ),
    rule("onlyIfNotExists", Target::is_resource, &[], Kinds::ANY),
    rule("nullIfNotFound", Target::is_resource, &[], Kinds::ANY),
    Rule { name: "retryOn", stands_on: Target::is_resource, args: None, fits: Kinds::ANY },
    Rule { name: "waitUntil", stands_on: Target::is_resource, args: None, fits: Kinds::ANY },
    Rule { name: "validate", stands_on: Target::is_typed, args: None, fits: Kinds::ANY },
];

/// The decorators that may stand on something, or on anything.
pub fn decorators_of(target: Option<Target>) -> impl Iterator<Item = &'static str> {
    RULES.iter().filter(move |rule| target.is_none_or(rule.stands_on)).map(|rule| rule.name)
}

impl Target {
    fn is_typed(self) -> bool {
        matches!(self, Self::Param | Self::Output | Self::Type | Self::Member)
    }

    fn is_exportable(self) -> bool {
        matches!(self, Self::Type | Self::Var | Self::Func)
    }

    fn is_resource(self) -> bool {
        matches!(self, Self::Resource { .. })
    }

    /// The code for a decorator that cannot stand here, and what to call the place.
    pub(crate) fn refusal(self) -> (&'static str, &'static str) {
        match self {
            Self::Param => ("BCP125", "a parameter"),
            Self::Var => ("BCP126", "a variable"),
            Self::Resource { .. } => ("BCP127", "a resource"),
            Self::Module { .. } => ("BCP128", "a module"),
            Self::Output => ("BCP129", "an output"),
            Self::Type | Self::Member => ("BCP297", "a type"),
            Self::Metadata => ("BCP269", "metadata"),
            Self::Func | Self::Other => ("BCP130", "this statement"),
        }
    }
}
