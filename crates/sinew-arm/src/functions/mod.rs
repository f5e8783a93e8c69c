//! The template functions that depend on nothing but their arguments.
//!
//! Where Azure's documentation is silent, they follow what the official compiler's
//! `build-params` gives, which evaluates with ARM's own library.

mod arguments;
mod cidr;
mod collections;
mod compare;
mod date_format;
pub(crate) mod dates;
mod encoding;
mod format;
pub(crate) mod hash;
pub(crate) mod ids;
mod merge;
mod numbers;
mod search;
mod text;

use std::ops::RangeInclusive;

pub(crate) use arguments::{Answer, Arguments, Stop};
pub(crate) use compare::equal;
pub(crate) use text::units;

use crate::eval::function_key;
use crate::{Budget, EvalError, Kind, Value, derive};

pub(crate) struct Function<Body = fn(&Arguments<'_>) -> Answer> {
    pub(crate) arity: RangeInclusive<usize>,
    pub(crate) returns: Returns,
    pub(crate) body: Body,
}

/// What is known of a function's result before it is computed.
#[derive(Clone, Copy)]
pub(crate) enum Returns {
    A(Kind),
    /// A length or a position, which gives no secret away.
    Measure,
    /// A value of the same kind as the first argument.
    Alike,
    /// A container, in which each secret argument stays a secret of its own.
    Container(Kind),
}

pub(crate) const MANY: usize = usize::MAX;

pub(crate) fn find(lower_name: &[u8]) -> Option<Function> {
    use Returns::{A, Alike, Container, Measure};
    const ANY: Returns = A(Kind::Any);
    const ARRAY: Returns = A(Kind::Array);
    const BOOL: Returns = A(Kind::Bool);
    const INT: Returns = A(Kind::Int);
    const OBJECT: Returns = A(Kind::Object);
    const STRING: Returns = A(Kind::String);

    let (arity, returns, body): (_, _, fn(&Arguments<'_>) -> Answer) = match lower_name {
        b"add" => (2..=2, INT, |call| numbers::arithmetic(call, i64::checked_add)),
        b"array" => (1..=1, ARRAY, collections::array),
        b"base64" => (1..=1, STRING, encoding::base64),
        b"base64tojson" => (1..=1, ANY, encoding::base64_to_json),
        b"base64tostring" => (1..=1, STRING, encoding::base64_to_string),
        b"bool" => (1..=1, BOOL, compare::to_bool),
        b"cidrhost" => (2..=2, STRING, cidr::host),
        b"cidrsubnet" => (3..=3, STRING, cidr::subnet),
        b"concat" => (0..=MANY, Container(Kind::Any), collections::concat),
        b"contains" => (2..=2, BOOL, search::contains),
        b"createarray" => (0..=MANY, Container(Kind::Array), collections::create_array),
        b"createobject" => (0..=MANY, Container(Kind::Object), collections::create_object),
        b"datauri" => (1..=1, STRING, encoding::data_uri),
        b"datauritostring" => (1..=1, STRING, encoding::data_uri_to_string),
        b"datetimeadd" => (2..=3, STRING, dates::add),
        b"datetimefromepoch" => (1..=1, STRING, dates::from_epoch),
        b"datetimetoepoch" => (1..=1, INT, dates::to_epoch),
        b"distinct" => (1..=1, ARRAY, merge::union),
        b"div" => (2..=2, INT, |call| numbers::arithmetic(call, i64::checked_div)),
        b"empty" => (1..=1, BOOL, collections::empty),
        b"endswith" => (2..=2, BOOL, search::ends_with),
        b"equals" => (2..=2, BOOL, compare::equals),
        b"extensionresourceid" => (3..=MANY, STRING, ids::extension_resource_id),
        b"fail" => (1..=1, ANY, text::fail),
        b"false" => (0..=0, BOOL, |_| Ok(false.into())),
        b"first" => (1..=1, ANY, collections::first),
        b"flatten" => (1..=1, ARRAY, collections::flatten),
        b"float" => (1..=1, A(Kind::Float), numbers::float),
        b"format" => (1..=MANY, STRING, format::format),
        b"greater" => (2..=2, BOOL, |call| Ok(compare::order(call)?.is_gt().into())),
        b"greaterorequals" => (2..=2, BOOL, |call| Ok(compare::order(call)?.is_ge().into())),
        b"guid" => (1..=MANY, STRING, hash::guid),
        b"indexfromend" => (2..=2, ANY, collections::index_from_end),
        b"indexof" => (2..=2, Measure, search::index_of),
        b"int" => (1..=1, INT, numbers::int),
        b"intersection" => (1..=MANY, Alike, merge::intersection),
        b"items" => (1..=1, ARRAY, collections::items),
        b"join" => (2..=2, STRING, text::join),
        b"json" => (1..=1, ANY, encoding::json),
        b"last" => (1..=1, ANY, collections::last),
        b"lastindexof" => (2..=2, Measure, search::last_index_of),
        b"length" => (1..=1, Measure, collections::length),
        b"less" => (2..=2, BOOL, |call| Ok(compare::order(call)?.is_lt().into())),
        b"lessorequals" => (2..=2, BOOL, |call| Ok(compare::order(call)?.is_le().into())),
        b"like" => (2..=2, BOOL, search::like),
        b"max" => (1..=MANY, INT, numbers::max),
        b"min" => (1..=MANY, INT, numbers::min),
        b"mod" => (2..=2, INT, |call| numbers::arithmetic(call, i64::checked_rem)),
        b"mul" => (2..=2, INT, |call| numbers::arithmetic(call, i64::checked_mul)),
        b"not" => (1..=1, BOOL, compare::not),
        b"null" => (0..=0, ANY, |_| Ok(Value::Null)),
        b"objectkeys" => (1..=1, ARRAY, collections::object_keys),
        b"padleft" => (2..=3, STRING, text::pad_left),
        b"parsecidr" => (1..=1, OBJECT, cidr::parse),
        b"range" => (2..=2, ARRAY, numbers::range),
        b"replace" => (3..=3, STRING, text::replace),
        b"shallowmerge" => (1..=1, OBJECT, merge::shallow_merge),
        b"skip" => (2..=2, Alike, collections::skip),
        b"split" => (2..=2, ARRAY, text::split),
        b"startswith" => (2..=2, BOOL, search::starts_with),
        b"string" => (1..=1, STRING, text::string),
        b"sub" => (2..=2, INT, |call| numbers::arithmetic(call, i64::checked_sub)),
        b"substring" => (1..=3, STRING, text::substring),
        b"take" => (2..=2, Alike, collections::take),
        b"tenantresourceid" => (2..=MANY, STRING, ids::tenant_resource_id),
        b"tolower" => (1..=1, STRING, text::to_lower),
        b"toupper" => (1..=1, STRING, text::to_upper),
        b"trim" => (1..=1, STRING, text::trim),
        b"true" => (0..=0, BOOL, |_| Ok(true.into())),
        b"tryget" => (2..=MANY, ANY, collections::try_get),
        b"tryindexfromend" => (2..=MANY, ANY, collections::try_index_from_end),
        b"union" => (1..=MANY, Alike, merge::union),
        b"uniquestring" => (1..=MANY, STRING, hash::unique_string),
        b"uri" => (2..=2, STRING, encoding::uri),
        b"uricomponent" => (1..=1, STRING, encoding::uri_component),
        b"uricomponenttostring" => (1..=1, STRING, encoding::uri_component_to_string),
        _ => return None,
    };
    Some(Function { arity, returns, body })
}

/// Calls one of these functions by name.
pub fn call(name: &str, values: &[Value], budget: &Budget) -> Result<Value, EvalError> {
    let function = find(function_key(name, &mut [0; 32]))
        .ok_or_else(|| EvalError::new(format!("there is no function '{name}'")))?;
    function.apply(name, values, budget)
}

impl<Body: FnOnce(&Arguments<'_>) -> Answer> Function<Body> {
    /// Takes care of what all functions share: unknown results, secrecy and the budget.
    pub(crate) fn apply(
        self,
        name: &str,
        values: &[Value],
        budget: &Budget,
    ) -> Result<Value, EvalError> {
        check_arity(name, &self.arity, values.len())?;
        let arguments = Arguments::new(values, budget);
        let has_secret = values.iter().any(Value::is_secret);
        let value = match (self.body)(&arguments) {
            Ok(value) => value,
            Err(Stop::Unknown) => {
                let name = spelling(name);
                derive(&name, self.returns.kind(values), values, budget)?
            }
            Err(Stop::Refused(_)) if has_secret || arguments.met_secret() => {
                return Err(EvalError::new(format!("'{name}' cannot take the secret it is given")));
            }
            Err(Stop::Refused(why) | Stop::Mistyped(why)) => {
                return Err(EvalError::new(format!("'{name}' {why}")));
            }
            Err(Stop::Failed(error)) => return Err(error),
        };
        Ok(match self.returns {
            Returns::A(Kind::Bool) | Returns::Measure => value.reveal().clone(),
            Returns::Container(_) => value.secret_if(arguments.met_secret()),
            Returns::A(_) | Returns::Alike => value.secret_if(has_secret || arguments.met_secret()),
        })
    }
}

impl Returns {
    fn kind(self, values: &[Value]) -> Kind {
        match self {
            Self::Measure => Kind::Int,
            Self::Alike | Self::Container(Kind::Any) => {
                values.iter().map(Value::kind).find(|kind| *kind != Kind::Any).unwrap_or(Kind::Any)
            }
            Self::A(kind) | Self::Container(kind) => kind,
        }
    }
}

/// One spelling for a name in any case, since it is part of an unknown's identity.
fn spelling(name: &str) -> String {
    const COMMON_IN_NAMES: [&str; 3] = ["uniqueString", "padLeft", "cidrSubnet"];
    let common = COMMON_IN_NAMES.into_iter().find(|common| common.eq_ignore_ascii_case(name));
    common.map_or_else(|| name.to_ascii_lowercase(), str::to_owned)
}

pub(crate) fn check_arity(
    name: &str,
    arity: &RangeInclusive<usize>,
    given: usize,
) -> Result<(), EvalError> {
    let wanted = match (*arity.start(), *arity.end()) {
        _ if arity.contains(&given) => return Ok(()),
        (least, MANY) => format!("at least {least}"),
        (least, most) if least == most => least.to_string(),
        (least, most) => format!("{least} to {most}"),
    };
    Err(EvalError::new(format!("'{name}' takes {wanted} argument(s), but is given {given}")))
}
