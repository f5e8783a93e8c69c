//! Names from lists that Azure keeps. Ours may be incomplete, so each finding is only a warning.

use sinew_arm::{Object, ResourceId, TypeName};
use sinew_catalog::errors::{BAD_REQUEST, NO_SUCH_ROLE};
use sinew_catalog::kinds::{Choices, KeptList};
use sinew_catalog::types::{
    DIAGNOSTIC_SETTING, PRIVATE_ENDPOINT, ROLE_ASSIGNMENT, ROLE_DEFINITION, one,
};
use sinew_catalog::{AzureError, Evidence, Fact, Footing};
use sinew_source::Pointer;
use sinew_source::spelling::typos;

use crate::store::{Record, Store};
use crate::{Problem, ProblemKind, body, describe};

pub(super) fn check(store: &Store, record: &Record) -> Vec<Problem> {
    if record.id.is_type(ROLE_ASSIGNMENT) {
        Vec::from_iter(mistaken_role(store, record))
    } else if record.id.is_type(PRIVATE_ENDPOINT) {
        unknown_groups(record)
    } else if record.id.is_type(DIAGNOSTIC_SETTING) {
        unknown_categories(record)
    } else {
        Vec::new()
    }
}

fn rows(of: &str, list: KeptList) -> impl Iterator<Item = &'static Fact<Choices>> + Clone + use<> {
    sinew_catalog::of(of).rows::<Choices>().iter().filter(move |fact| fact.list == list)
}

fn unknown_groups(endpoint: &Record) -> Vec<Problem> {
    let lists = ["privateLinkServiceConnections", "manualPrivateLinkServiceConnections"];
    let path = |list| format!("properties.{list}[*].properties");
    let connections = lists.iter().flat_map(|list| body::select(&endpoint.body, &path(list)).found);
    let of_one = |(at, connection): (Pointer, &sinew_arm::Value)| {
        let connection = connection.as_object()?;
        let target = body::id(connection, "privateLinkServiceId")?;
        let names = Names { within: connection, at, path: "groupIds[*]" };
        names.unknown(endpoint, target.resource_type(), KeptList::PrivateLinkGroups, None)
    };
    connections.filter_map(of_one).collect()
}

fn unknown_categories(setting: &Record) -> Vec<Problem> {
    let lists = [
        ("properties.logs[*].category", KeptList::LogCategories),
        ("properties.metrics[*].category", KeptList::MetricCategories),
    ];
    let of_one = |(path, list)| {
        let names = Names { within: &setting.body, at: Pointer::root(), path };
        names.unknown(setting, setting.id.container()?.resource_type(), list, Some(BAD_REQUEST))
    };
    lists.into_iter().filter_map(of_one).collect()
}

/// The names at a path of one part of a body.
struct Names<'a> {
    within: &'a Object,
    at: Pointer,
    path: &'a str,
}

impl Names<'_> {
    fn unknown(
        &self,
        record: &Record,
        of: &TypeName,
        list: KeptList,
        error: Option<AzureError>,
    ) -> Option<Problem> {
        let fact = rows(of, list).next()?;
        let known = || rows(of, list).flat_map(|fact| &fact.values).map(String::as_str);
        // The generated categories are only those that some policy happens to name.
        let is_nearly_whole = list == KeptList::PrivateLinkGroups || !fact.is_generated();
        let (at, name) =
            body::select(self.within, self.path).found.into_iter().find_map(|(at, name)| {
                let name = name.as_str().filter(|name| !name.is_empty())?;
                let nearest = known().map(|known| typos(known, name)).min()?;
                (nearest == 1 || (nearest > 0 && is_nearly_whole)).then_some((at, name))
            })?;
        let summary = format!(
            "{} names '{name}', which is no {} that {} is known to have",
            describe(&record.id),
            list.noun(),
            one(of)
        );
        let mut known = Vec::from_iter(known());
        known.sort_unstable();
        known.dedup();
        let problem = doubt(fact, record, self.at.join(&at), summary).refusing(error);
        Some(problem.with_help(format!("these are known: {}", known.join(", "))))
    }
}

/// A custom role can have any GUID, but no chance makes one agree with a built-in one this far.
fn mistaken_role(store: &Store, grant: &Record) -> Option<Problem> {
    const PATH: &str = "properties.roleDefinitionId";
    const GUID_BYTES: usize = 36;
    const FIRST_GROUP: usize = 8;
    const MAX_SLIPS: usize = 12;
    let named = body::value(&grant.body, PATH)?.as_text()?;
    let guid = named.rsplit('/').next().filter(|it| it.is_ascii())?.to_ascii_lowercase();
    let fact = rows(ROLE_DEFINITION, KeptList::Roles).next()?;
    let roles = rows(ROLE_DEFINITION, KeptList::Roles).flat_map(|fact| &fact.values);
    let roles =
        roles.filter_map(|role| Some((role.get(..GUID_BYTES)?, role.get(GUID_BYTES + 1..)?)));
    let is_declared = || ResourceId::parse(named).is_ok_and(|id| store.get(&id).is_some());
    let is_it = |id: &str| id == guid || id.bytes().filter(|it| *it != b'-').eq(guid.bytes());
    if roles.clone().any(|(id, _)| is_it(id)) || is_declared() {
        return None;
    }
    let is_near = |(id, _): &(&str, &str)| {
        let slips = id.bytes().zip(guid.bytes()).filter(|(a, b)| a != b).count();
        guid.starts_with(&id[..FIRST_GROUP]) || (id.len() == guid.len() && slips <= MAX_SLIPS)
    };
    let (id, name) = roles.clone().find(is_near)?;
    let summary = format!("no built-in role has the id {guid}, which is nearly that of {name}");
    let problem = doubt(fact, grant, body::pointer(PATH), summary).refusing(Some(NO_SUCH_ROLE));
    Some(problem.with_help(format!("the id of {name} is {id}")))
}

fn doubt(fact: &'static Fact<Choices>, record: &Record, at: Pointer, summary: String) -> Problem {
    let evidence = Evidence { footing: Footing::Inferred, ..fact.evidence() };
    Problem::new(ProblemKind::Refused, &record.id, record.place(&at), evidence, summary)
}
