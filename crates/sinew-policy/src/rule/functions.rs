//! The functions that only rules have, and what a rule sees while it is evaluated.

use std::cell::RefCell;
use std::net::IpAddr;

use ecow::EcoString;
use ipnet::IpNet;
use jiff::{SignedDuration, Timestamp};
use sinew_arm::{
    Budget, EvalError, Host, Kind, Object, ResourceId, Unknown, Value, derive, is_pure_function,
    object, path,
};
use sinew_catalog::regions;

use super::field::{Field, Selected, Selection};
use super::operators::moment;
use crate::{Policy, Resource, World};

const OWN: [&str; 10] = [
    "addDays",
    "current",
    "field",
    "ipRangeContains",
    "parameters",
    "policy",
    "requestContext",
    "resourceGroup",
    "subscription",
    "utcNow",
];

pub(crate) struct Functions<'a> {
    parameters: &'a Object,
    /// `None` while only the parameters are known.
    request: Option<(&'a Policy, Resource<'a>, &'a dyn World)>,
    /// The members that the counts around the condition at hand have come to, outermost first.
    pub(super) counted: RefCell<Vec<Counted>>,
    budget: Budget,
}

pub(super) struct Counted {
    /// A value count's name, or the path of a field count's list.
    pub name: EcoString,
    /// For a field count, the resource that has the list.
    pub owner: Option<ResourceId>,
    pub member: Selected,
}

pub(super) fn exists(name: &str) -> bool {
    OWN.iter().any(|own| own.eq_ignore_ascii_case(name)) || is_pure_function(name)
}

impl<'a> Functions<'a> {
    pub(crate) fn new(parameters: &'a Object) -> Self {
        Self { parameters, request: None, counted: RefCell::default(), budget: Budget::default() }
    }

    pub(crate) fn during(
        self,
        policy: &'a Policy,
        resource: Resource<'a>,
        world: &'a dyn World,
    ) -> Self {
        Self { request: Some((policy, resource, world)), ..self }
    }

    pub(super) fn resource(&self) -> Option<Resource<'a>> {
        self.request.map(|(_, resource, _)| resource)
    }

    pub(super) fn budget(&self) -> &Budget {
        &self.budget
    }

    /// Inside a count, a list has only the member that is being counted. `None` for an alias of
    /// another type.
    pub(super) fn select(
        &self,
        field: &Field,
        of: Resource<'_>,
        with_places: bool,
    ) -> Option<Selection> {
        if let Some(value) = field.of_id(of.id) {
            let key = if matches!(field, Field::Type) { "type" } else { "name" };
            let members = vec![Selected { value, at: with_places.then(|| path::pointer(key)) }];
            return Some(Selection { members, is_partial: false });
        }
        let path = field.path(of)?;
        let counted = self.counted.borrow();
        let mut around = counted.iter().rev().filter(|it| it.owner.as_ref() == Some(of.id));
        let mut selection = match around.find_map(|it| Some((it, path::after(&path, &it.name)?))) {
            Some((counted, rest)) => counted.member.select(rest, false),
            None => {
                let at = with_places.then(Default::default);
                Selected { value: of.body.clone().into(), at }.select(&path, true)
            }
        };
        if matches!(field, Field::Location) {
            selection.members.iter_mut().for_each(|it| it.value = plain_regions(&it.value));
        }
        Some(selection)
    }

    /// As functions give it: what is absent is empty text.
    fn values(&self, name: &str, related: Option<Resource<'_>>) -> Option<(Vec<Value>, bool)> {
        let resource = related.or(self.resource())?;
        let selection = self.select(&Field::parse(name)?, resource, false);
        let Selection { members, is_partial } = selection.unwrap_or_default();
        let values =
            members.into_iter().map(|it| if it.value.is_null() { "".into() } else { it.value });
        Some((values.collect(), is_partial))
    }

    fn field(&self, name: &str) -> Option<Value> {
        match self.values(name, None)? {
            (_, true) => None,
            (values, _) if name.contains("[*]") => Some(values.into()),
            (values, _) => Some(values.into_iter().next().unwrap_or("".into())),
        }
    }

    fn current(&self, name: Option<&str>) -> Option<Value> {
        let counted = self.counted.borrow();
        let is_named = |it: &&Counted| name.is_none_or(|name| it.name.eq_ignore_ascii_case(name));
        if let Some(it) = counted.iter().rev().find(is_named) {
            return Some(it.member.value.clone());
        }
        // The list may be a related resource's, of which only its type is needed here.
        let (name, body) = (name?, self.resource()?.body);
        counted.iter().rev().find_map(|it| {
            let owner = Resource { id: it.owner.as_ref()?, body, api_version: "" };
            let path = Field::parse(name)?.path(owner)?;
            let is_list = path::after(&path, &it.name)?.contains("[*]");
            match self.values(name, Some(owner))? {
                (_, true) => None,
                (values, _) if is_list => Some(values.into()),
                (values, _) => values.into_iter().next(),
            }
        })
    }

    /// `None` if the answer is not known.
    fn answer(&self, name: &str, arguments: &[Value]) -> Option<Result<Value, EvalError>> {
        let text = |index: usize| arguments.get(index)?.as_str();
        let refused = || EvalError::new(format!("'{name}' cannot take these arguments"));
        Some(Ok(match name.to_ascii_lowercase().as_str() {
            "parameters" => self.parameters.get(text(0)?)?.clone(),
            "field" => self.field(text(0)?)?,
            "current" if arguments.is_empty() => self.current(None)?,
            "current" => self.current(Some(text(0)?))?,
            "adddays" => {
                return Some(add_days(text(0)?, arguments.get(1)?.as_int()?).ok_or_else(refused));
            }
            "iprangecontains" => {
                return Some(
                    range_contains(text(0)?, text(1)?).map(Value::from).ok_or_else(refused),
                );
            }
            "policy" => self.request?.0.identifiers().into(),
            "requestcontext" => {
                let known = object! { "apiVersion" => self.resource()?.api_version };
                known.with_rest(Unknown::new(Kind::Object, "requestContext()", ())).into()
            }
            "resourcegroup" => self.request?.2.scope(&self.resource()?.id.group()?),
            "subscription" => self
                .request?
                .2
                .scope(&ResourceId::subscription(self.resource()?.id.subscription_id()?)),
            "utcnow" => universal(Timestamp::from_second(self.request?.2.now()?).ok()?),
            _ => return None,
        }))
    }
}

impl Host for Functions<'_> {
    fn call(&self, name: &str, arguments: &[Value]) -> Option<Result<Value, EvalError>> {
        let unknown = || derive(name, Kind::Any, arguments, &self.budget);
        Some(self.answer(name, arguments).unwrap_or_else(unknown))
    }
}

/// `East US 2` is `eastus2`, by itself or in a list.
pub(super) fn plain_regions(value: &Value) -> Value {
    match value {
        Value::String(region) => regions::plain(region).into(),
        _ => value.map_inside(|_, inner| plain_regions(inner)),
    }
}

fn add_days(start: &str, days: i64) -> Option<Value> {
    let days = SignedDuration::from_secs(days.checked_mul(86_400)?);
    moment(start)?.checked_add(days).ok().map(universal)
}

fn universal(moment: Timestamp) -> Value {
    format!("{moment:.7}").into()
}

/// `None` if either is no address, prefix or range, or if their families differ.
fn range_contains(outer: &str, inner: &str) -> Option<bool> {
    let bounds = |text: &str| -> Option<(IpAddr, IpAddr)> {
        if let Ok(prefix) = text.parse::<IpNet>() {
            return Some((prefix.network(), prefix.broadcast()));
        }
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        Some((first.trim().parse().ok()?, last.trim().parse().ok()?))
    };
    let ((first, last), (from, to)) = (bounds(outer)?, bounds(inner)?);
    (first.is_ipv4() == from.is_ipv4()).then_some(first <= from && to <= last)
}
