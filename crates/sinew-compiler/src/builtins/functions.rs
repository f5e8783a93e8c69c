//! The signatures of the `sys` and `az` namespaces, from the reference at
//! <https://learn.microsoft.com/azure/azure-resource-manager/bicep/bicep-functions>.

use sinew_arm::TargetScope;

use std::ops::RangeInclusive;

use crate::types::Kinds;

pub(crate) const PARAMETERS_FILE_FUNCTIONS: [&str; 3] =
    ["externalInput", "getSecret", "readEnvironmentVariable"];

/// One form of a built-in function, as an editor offers it.
pub struct Builtin {
    pub name: &'static str,
    pub namespace: &'static str,
    pub arity: RangeInclusive<usize>,
    pub needs_parameters_file: bool,
}

pub fn builtins() -> impl Iterator<Item = Builtin> {
    ["sys", "az"].into_iter().flat_map(|namespace| {
        tables(Some(namespace)).flatten().map(move |Overload { name, arity, .. }| Builtin {
            name,
            namespace,
            arity: arity.clone(),
            needs_parameters_file: PARAMETERS_FILE_FUNCTIONS.contains(name),
        })
    })
}

/// One form of a function. Arguments beyond the listed parameters take the last one.
pub(crate) struct Overload {
    pub(crate) name: &'static str,
    pub(crate) arity: RangeInclusive<usize>,
    params: &'static [Param],
    pub(crate) returns: Returns,
}

#[derive(Clone, Copy)]
pub(crate) enum Param {
    Value(Kinds),
    /// Takes at least `least` of `takes`.
    Lambda {
        takes: &'static [Takes],
        least: usize,
        gives: Kinds,
    },
}

/// What a lambda's parameter is bound to.
#[derive(Clone, Copy)]
pub(crate) enum Takes {
    /// An item of the call's first argument.
    Item,
    Index,
    Anything,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Returns {
    Any,
    Bool,
    Int,
    String,
    Secret,
    Array,
    Ints,
    Strings,
    Object,
    /// Some of the items of the first argument.
    Items,
    /// One of the items of the first argument.
    Item,
    /// What the lambda gives, for each item.
    Mapped,
    /// The `key` and `value` pairs of an object.
    Entries,
    /// What a file held, as the binder loaded it.
    Loaded,
    Scope(TargetScope),
    Deployment,
    Environment,
}

impl Overload {
    pub(crate) fn param(&self, position: usize) -> Param {
        self.params.get(position).or(self.params.last()).copied().unwrap_or(ANY)
    }
}

/// The overloads of a function, in one namespace or in either. None if there is no such function.
pub(crate) fn overloads(namespace: Option<&str>, name: &str) -> &'static [Overload] {
    let name = if is_list_function(name) { "list" } else { name };
    let found = tables(namespace).map(|table| {
        let rest = &table[table.partition_point(|overload| overload.name < name)..];
        &rest[..rest.iter().take_while(|overload| overload.name == name).count()]
    });
    found.into_iter().find(|overloads| !overloads.is_empty()).unwrap_or_default()
}

pub(crate) fn exists(name: &str) -> bool {
    names(None).any(|known| known == name)
}

pub(crate) fn names(namespace: Option<&str>) -> impl Iterator<Item = &'static str> {
    tables(namespace).flatten().map(|overload| overload.name)
}

fn tables(namespace: Option<&str>) -> impl Iterator<Item = &'static [Overload]> {
    let wanted = move |(name, table)| namespace.is_none_or(|it| it == name).then_some(table);
    [("sys", SYS), ("az", AZ)].into_iter().filter_map(wanted)
}

pub fn is_list_function(name: &str) -> bool {
    name.get(..4).is_some_and(|prefix| prefix.eq_ignore_ascii_case("list"))
}

/// For a function of ARM that Bicep has syntax for: the code of its refusal, and what to write.
pub(crate) fn replaced(name: &str) -> Option<(&'static str, &'static str)> {
    let operator = |advice| Some(("BCP069", advice));
    match name {
        "variables" => Some(("BCP060", "the variable's name")),
        "parameters" => Some(("BCP061", "the parameter's name")),
        "if" => Some(("BCP100", "`condition ? a : b`")),
        "createArray" => Some(("BCP101", "`[ ]`")),
        "createObject" => Some(("BCP102", "`{ }`")),
        "add" => operator("`+`"),
        "sub" => operator("`-`"),
        "mul" => operator("`*`"),
        "div" => operator("`/`"),
        "mod" => operator("`%`"),
        "less" => operator("`<`"),
        "lessOrEquals" => operator("`<=`"),
        "greater" => operator("`>`"),
        "greaterOrEquals" => operator("`>=`"),
        "equals" => operator("`==`"),
        "not" => operator("`!`"),
        "and" => operator("`&&`"),
        "or" => operator("`||`"),
        "coalesce" => operator("`??`"),
        _ => None,
    }
}

const ANY: Param = Param::Value(Kinds::ANY);
const INT: Param = Param::Value(Kinds::INT);
const STRING: Param = Param::Value(Kinds::STRING);
const ARRAY: Param = Param::Value(Kinds::ARRAY);
const OBJECT: Param = Param::Value(Kinds::OBJECT);
const STRING_OR_INT: Param = Param::Value(Kinds::STRING.or(Kinds::INT));
const STRING_OR_ARRAY: Param = Param::Value(Kinds::STRING.or(Kinds::ARRAY));
const STRING_OR_OBJECT: Param = Param::Value(Kinds::STRING.or(Kinds::OBJECT));
const SCALAR: Param = Param::Value(Kinds::STRING.or(Kinds::INT).or(Kinds::BOOL));
const COLLECTION: Param = Param::Value(Kinds::STRING.or(Kinds::ARRAY).or(Kinds::OBJECT));

const MAPPER: Param = lambda(&[Takes::Item, Takes::Index], 1, Kinds::ANY);
const PREDICATE: Param = lambda(&[Takes::Item, Takes::Index], 1, Kinds::BOOL);
const ORDER: Param = lambda(&[Takes::Item, Takes::Item], 2, Kinds::BOOL);
const REDUCER: Param = lambda(&[Takes::Anything, Takes::Item, Takes::Index], 2, Kinds::ANY);
const TO_KEY: Param = lambda(&[Takes::Item], 1, Kinds::STRING);
const TO_VALUE: Param = lambda(&[Takes::Item], 1, Kinds::ANY);
const VALUE_MAPPER: Param = lambda(&[Takes::Anything], 1, Kinds::ANY);

const MANY: usize = usize::MAX;

const fn lambda(takes: &'static [Takes], least: usize, gives: Kinds) -> Param {
    Param::Lambda { takes, least, gives }
}

const fn form(
    name: &'static str,
    arity: RangeInclusive<usize>,
    params: &'static [Param],
    returns: Returns,
) -> Overload {
    Overload { name, arity, params, returns }
}

/// Sorted by name, as is [`AZ`].
const SYS: &[Overload] = &[
    form("any", 1..=1, &[ANY], Returns::Any),
    form("array", 1..=1, &[ANY], Returns::Array),
    form("base64", 1..=1, &[STRING], Returns::String),
    form("base64ToJson", 1..=1, &[STRING], Returns::Any),
    form("base64ToString", 1..=1, &[STRING], Returns::String),
    form("bool", 1..=1, &[ANY], Returns::Bool),
    form("buildUri", 1..=1, &[OBJECT], Returns::String),
    form("cidrHost", 2..=2, &[STRING, INT], Returns::String),
    form("cidrSubnet", 3..=3, &[STRING, INT], Returns::String),
    form("concat", 1..=MANY, &[ARRAY], Returns::Array),
    form("concat", 1..=MANY, &[SCALAR], Returns::String),
    form("contains", 2..=2, &[OBJECT, STRING], Returns::Bool),
    form("contains", 2..=2, &[ARRAY, ANY], Returns::Bool),
    form("contains", 2..=2, &[STRING, STRING], Returns::Bool),
    form("dataUri", 1..=1, &[ANY], Returns::String),
    form("dataUriToString", 1..=1, &[STRING], Returns::String),
    form("dateTimeAdd", 2..=3, &[STRING], Returns::String),
    form("dateTimeFromEpoch", 1..=1, &[INT], Returns::String),
    form("dateTimeToEpoch", 1..=1, &[STRING], Returns::Int),
    form("distinct", 1..=1, &[ARRAY], Returns::Items),
    form("empty", 1..=1, &[COLLECTION], Returns::Bool),
    form("endsWith", 2..=2, &[STRING], Returns::Bool),
    form("externalInput", 1..=2, &[STRING, ANY], Returns::Any),
    form("fail", 1..=1, &[STRING], Returns::Any),
    form("filter", 2..=2, &[ARRAY, PREDICATE], Returns::Items),
    form("first", 1..=1, &[ARRAY], Returns::Item),
    form("first", 1..=1, &[STRING], Returns::String),
    form("flatten", 1..=1, &[ARRAY], Returns::Array),
    form("format", 1..=MANY, &[STRING, ANY], Returns::String),
    form("groupBy", 2..=3, &[ARRAY, TO_KEY, TO_VALUE], Returns::Object),
    form("guid", 1..=MANY, &[STRING], Returns::String),
    form("indexOf", 2..=2, &[STRING, STRING], Returns::Int),
    form("indexOf", 2..=2, &[ARRAY, ANY], Returns::Int),
    form("int", 1..=1, &[STRING_OR_INT], Returns::Int),
    form("intersection", 2..=MANY, &[OBJECT], Returns::Object),
    form("intersection", 2..=MANY, &[ARRAY], Returns::Array),
    form("items", 1..=1, &[OBJECT], Returns::Entries),
    form("join", 2..=2, &[ARRAY, STRING], Returns::String),
    form("json", 1..=1, &[STRING], Returns::Any),
    form("last", 1..=1, &[ARRAY], Returns::Item),
    form("last", 1..=1, &[STRING], Returns::String),
    form("lastIndexOf", 2..=2, &[STRING, STRING], Returns::Int),
    form("lastIndexOf", 2..=2, &[ARRAY, ANY], Returns::Int),
    form("length", 1..=1, &[STRING_OR_OBJECT], Returns::Int),
    form("length", 1..=1, &[ARRAY], Returns::Int),
    form("like", 2..=2, &[STRING], Returns::Bool),
    form("loadDirectoryFileInfo", 1..=2, &[STRING], Returns::Loaded),
    form("loadFileAsBase64", 1..=1, &[STRING], Returns::Loaded),
    form("loadJsonContent", 1..=3, &[STRING], Returns::Loaded),
    form("loadTextContent", 1..=2, &[STRING], Returns::Loaded),
    form("loadYamlContent", 1..=3, &[STRING], Returns::Loaded),
    form("map", 2..=2, &[ARRAY, MAPPER], Returns::Mapped),
    form("mapValues", 2..=2, &[OBJECT, VALUE_MAPPER], Returns::Object),
    form("max", 1..=MANY, &[INT], Returns::Int),
    form("max", 1..=1, &[ARRAY], Returns::Int),
    form("min", 1..=MANY, &[INT], Returns::Int),
    form("min", 1..=1, &[ARRAY], Returns::Int),
    form("nameof", 1..=1, &[ANY], Returns::String),
    form("newGuid", 0..=0, &[], Returns::String),
    form("objectKeys", 1..=1, &[OBJECT], Returns::Strings),
    form("padLeft", 2..=3, &[STRING_OR_INT, INT, STRING], Returns::String),
    form("parseCidr", 1..=1, &[STRING], Returns::Object),
    form("parseUri", 1..=1, &[STRING], Returns::Object),
    form("range", 2..=2, &[INT], Returns::Ints),
    form("readEnvironmentVariable", 1..=2, &[STRING], Returns::String),
    form("reduce", 3..=3, &[ARRAY, ANY, REDUCER], Returns::Any),
    form("replace", 3..=3, &[STRING], Returns::String),
    form("shallowMerge", 1..=1, &[ARRAY], Returns::Object),
    form("skip", 2..=2, &[ARRAY, INT], Returns::Items),
    form("skip", 2..=2, &[STRING, INT], Returns::String),
    form("sort", 2..=2, &[ARRAY, ORDER], Returns::Items),
    form("split", 2..=2, &[STRING, STRING_OR_ARRAY], Returns::Strings),
    form("startsWith", 2..=2, &[STRING], Returns::Bool),
    form("string", 1..=1, &[ANY], Returns::String),
    form("substring", 2..=3, &[STRING, INT], Returns::String),
    form("take", 2..=2, &[ARRAY, INT], Returns::Items),
    form("take", 2..=2, &[STRING, INT], Returns::String),
    form("toLower", 1..=1, &[STRING], Returns::String),
    form("toObject", 2..=3, &[ARRAY, TO_KEY, TO_VALUE], Returns::Object),
    form("toUpper", 1..=1, &[STRING], Returns::String),
    form("trim", 1..=1, &[STRING], Returns::String),
    form("union", 2..=MANY, &[OBJECT], Returns::Object),
    form("union", 2..=MANY, &[ARRAY], Returns::Array),
    form("uniqueString", 1..=MANY, &[STRING], Returns::String),
    form("uri", 2..=2, &[STRING], Returns::String),
    form("uriComponent", 1..=1, &[STRING], Returns::String),
    form("uriComponentToString", 1..=1, &[STRING], Returns::String),
    form("utcNow", 0..=1, &[STRING], Returns::String),
];

const AZ: &[Overload] = &[
    form("deployer", 0..=0, &[], Returns::Object),
    form("deployment", 0..=0, &[], Returns::Deployment),
    form("environment", 0..=0, &[], Returns::Environment),
    form("extensionResourceId", 3..=MANY, &[STRING], Returns::String),
    form("getSecret", 4..=5, &[STRING], Returns::Secret),
    form("list", 2..=3, &[STRING, STRING, OBJECT], Returns::Any),
    form("managementGroup", 0..=1, &[STRING], Returns::Scope(TargetScope::ManagementGroup)),
    form("managementGroupResourceId", 2..=MANY, &[STRING], Returns::String),
    form("pickZones", 3..=5, &[STRING, STRING, STRING, INT], Returns::Array),
    form("providers", 1..=2, &[STRING], Returns::Object),
    form("reference", 1..=3, &[STRING], Returns::Object),
    form("resourceGroup", 0..=2, &[STRING], Returns::Scope(TargetScope::ResourceGroup)),
    form("resourceId", 2..=MANY, &[STRING], Returns::String),
    form("roleDefinitions", 1..=1, &[STRING], Returns::Object),
    form("subscription", 0..=1, &[STRING], Returns::Scope(TargetScope::Subscription)),
    form("subscriptionResourceId", 2..=MANY, &[STRING], Returns::String),
    form("tenant", 0..=0, &[], Returns::Scope(TargetScope::Tenant)),
    form("tenantResourceId", 2..=MANY, &[STRING], Returns::String),
    form("toLogicalZone", 3..=3, &[STRING], Returns::String),
    form("toLogicalZones", 3..=3, &[STRING, STRING, ARRAY], Returns::Array),
    form("toPhysicalZone", 3..=3, &[STRING], Returns::String),
    form("toPhysicalZones", 3..=3, &[STRING, STRING, ARRAY], Returns::Array),
];

/// `getSecret` on a key vault.
pub(crate) const VAULT_SECRET: &[Overload] =
    &[form("getSecret", 1..=2, &[STRING], Returns::Secret)];
/// A `list*` function or another action on a resource: an API version, then a request body.
pub(crate) const ACTION: &[Overload] = &[form("list", 0..=2, &[STRING, ANY], Returns::Any)];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tables_are_sorted_for_binary_search() {
        assert!(SYS.is_sorted_by_key(|it| it.name) && AZ.is_sorted_by_key(|it| it.name));
    }
}
