//! Finds the resources that a body names.

use rustc_hash::FxHashSet;
use sinew_arm::{Object, Path, ResourceId, Value, path};
use sinew_catalog::condition::{Format, is_id_of};
use sinew_catalog::errors::{INVALID_ID, WRONG_TYPE};
use sinew_catalog::kinds::{Link, Mark, Survival, Survivor};
use sinew_catalog::network::HOLLOW_REFERENCE;
use sinew_catalog::types::{self, DEPLOYMENT};
use sinew_catalog::{AzureError, Evidence, Fact, Footing, collections};
use sinew_source::Pointer;

use super::{Surroundings, Written, names};
use crate::body::{self, may_be_same};
use crate::store::Record;
use crate::{Cloud, Effects, Need, NeedKind, Presence, Problem, ProblemKind, describe};

/// Members that hold free text or settings for something else to read, not references.
const FREE_TEXT: &[&str] =
    &["tags", "metadata", "appSettings", "environmentVariables", "policyRule"];

/// Returns the body's [`mentions`].
pub(super) fn resolve(
    cloud: &Cloud,
    record: &mut Record,
    sent: &Object,
    effects: &mut Effects,
) -> Vec<(Pointer, ResourceId)> {
    let mut linked = FxHashSet::default();
    for link in Vec::from_iter(record.facts::<Link>()) {
        let write =
            Surroundings { sent: Some(sent), ..Surroundings::of_stored(&cloud.store, record) };
        for (at, target) in targets(&write, link) {
            effects.needs.push(cloud.need(target.clone(), NeedKind::Link(link), record.place(&at)));
            record.links.push((target, link));
            linked.insert(at);
        }
    }
    if record.id.is_type(DEPLOYMENT) {
        return Vec::new();
    }
    let top =
        record.id.parent().filter(|_| record.inline.is_some()).unwrap_or_else(|| record.id.clone());
    let mentions = mentions(&record.body);
    for (at, id) in &mentions {
        if !linked.contains(at) && !top.contains(id) {
            effects.needs.push(cloud.need(id.clone(), NeedKind::Mention, record.place(at)));
        }
    }
    mentions
}

/// References that name nothing, or the wrong kind of thing.
pub(super) fn check_ids(write: &Surroundings<'_>) -> Vec<Problem> {
    let record = write.record;
    let of_link = |link: &'static Fact<Link>| {
        let found = body::select(&record.body, &link.path).found.into_iter();
        found.filter_map(move |(at, id)| misshapen(write, link, record.place(&at), id.as_text()?))
    };
    let links = || {
        record
            .facts::<Link>()
            .filter(|link| link.by_name.is_none() && !link.leads_up() && write.surely(&link.when))
    };
    links().flat_map(of_link).chain(links().filter_map(|link| hollow(record, link))).collect()
}

/// A reference in a network resource that is there, but has no id.
fn hollow(record: &Record, link: &Link) -> Option<Problem> {
    let holder = link.path.strip_suffix(".id").filter(|_| record.id.is_network())?;
    let is_hollow = |it: &Object| !it.is_vague() && it.values().all(Value::is_null);
    let mut found = body::select(&record.body, holder).found.into_iter();
    let (at, _) = found.find(|(_, it)| it.as_object().is_some_and(is_hollow))?;
    let summary =
        format!("{} has a `{}` without an id", describe(&record.id), path::spoken(holder));
    let problem = Problem::new(
        ProblemKind::Refused,
        &record.id,
        record.place(&at),
        HOLLOW_REFERENCE,
        summary,
    );
    Some(
        problem
            .refusing(Some(WRONG_TYPE))
            .with_help("leave the whole reference out, or make it null"),
    )
}

fn misshapen(
    write: &Surroundings<'_>,
    link: &'static Fact<Link>,
    at: Pointer,
    id: &str,
) -> Option<Problem> {
    let record = write.record;
    let problem = |kind, evidence, complaint: String| {
        let summary = format!("{} has {complaint}", describe(&record.id));
        Problem::new(kind, &record.id, at, evidence, summary)
    };
    // Resource Manager refuses these itself, wherever it knows that an id belongs.
    let is_known_to_it = link.blocks_deletion() || link.evidence().is_firm();
    let evidence = if is_known_to_it { INVALID_ID.evidence() } else { link.evidence() };
    let (evidence, property) = (Evidence { fact: Some(link.id), ..evidence }, link.path.spoken());
    if id.is_empty() {
        // Elsewhere, many providers take empty text for an omission.
        let is_refused =
            link.refuses_empty || link.path.last_key() == "id" || link.path.ends_with("[*]");
        let help = match link.path.last_key() {
            "id" => "leave the whole reference out: `empty(id) ? null : { id: id }`",
            _ => "leave it out where there is none",
        };
        let problem =
            problem(ProblemKind::Refused, evidence, "a reference whose id is empty".into());
        return is_refused.then(|| problem.refusing(Some(INVALID_ID)).with_help(help));
    }
    if names::is_address(write.store, id) || !Format::Id.fits(id)? {
        let problem =
            problem(ProblemKind::Refused, evidence, format!("no full resource id in `{property}`"));
        let help = "give the resource's `.id`, which starts with `/subscriptions/`";
        // A specification does not say where an id may be relative.
        let may_be_relative = link.is_generated() && id.starts_with('/');
        return (!link.takes_names && !may_be_relative)
            .then(|| problem.refusing(Some(INVALID_ID)).with_help(help));
    }
    let wanted = link.target.first().filter(|_| is_id_of(id, &link.target) == Some(false))?;
    let found = types::one(ResourceId::parse(id).ok()?.resource_type());
    let complaint =
        format!("the id of {found} in `{property}`, where that of {} belongs", types::one(wanted));
    // Azure may have come to take another type too.
    Some(problem(
        ProblemKind::Misdirected,
        Evidence { footing: Footing::Inferred, ..link.evidence() },
        complaint,
    ))
}

fn targets(write: &Surroundings<'_>, link: &Link) -> Vec<(Pointer, ResourceId)> {
    let Surroundings { store, record, .. } = write;
    let selection = body::select(&record.body, &link.path);
    if selection.found.is_empty() || !write.surely(&link.when) {
        return Vec::new();
    }
    if link.leads_up() {
        let mut around = std::iter::successors(record.id.container(), ResourceId::container);
        let target = around.find(|it| link.target.contains(it.resource_type()));
        return Vec::from_iter(target.map(|it| (path::pointer("name"), it)));
    }
    if link.in_keys {
        let objects = selection.found.iter().filter_map(|(at, it)| Some((at, it.as_object()?)));
        let keys = objects.flat_map(|(at, it)| it.keys().map(move |key| (at, key)));
        return keys
            .filter_map(|(at, key)| Some((at.clone(), ResourceId::parse(key).ok()?)))
            .collect();
    }
    if let Some(naming) = &link.by_name {
        let texts = selection.found.iter().filter_map(|(at, it)| Some((at, it.as_text()?)));
        let given = texts.flat_map(|(at, it)| naming.names(it).into_iter().map(move |it| (at, it)));
        let target = |(at, name): (&Pointer, _)| {
            Some((at.clone(), names::target(store, record, link, name)?))
        };
        return given.filter_map(target).collect();
    }
    let ids = selection.ids().map(|(at, id)| (at.clone(), id));
    let Some(members) = &link.members else { return ids.collect() };
    let names = Vec::from_iter(
        members.names.iter().filter_map(|it| body::value(&record.body, it)?.as_text()),
    );
    let children = |(at, parent): (Pointer, ResourceId)| {
        names.iter().map(move |name| (at.clone(), parent.child(&members.kind, name)))
    };
    ids.flat_map(children).collect()
}

/// Every id that stands where the name of its key says that it is a reference.
fn mentions(body: &Object) -> Vec<(Pointer, ResourceId)> {
    let mut found = Vec::new();
    if let Some(properties) = body.get("properties") {
        collect_mentions(properties, false, &mut vec![Step::Key("properties")], &mut found);
    }
    let path = "identity.userAssignedIdentities";
    if let Some(identities) = body::value(body, path).and_then(Value::as_object) {
        let ids = identities.keys().filter_map(|key| ResourceId::parse(key).ok());
        found.extend(ids.map(|id| (body::pointer(path), id)));
    }
    found
}

enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

fn collect_mentions<'a>(
    value: &'a Value,
    is_reference: bool,
    path: &mut Vec<Step<'a>>,
    found: &mut Vec<(Pointer, ResourceId)>,
) {
    let mut visit = |step, value, is_reference| {
        path.push(step);
        collect_mentions(value, is_reference, path, found);
        path.pop();
    };
    match value {
        Value::Object(object) => {
            let members = object
                .iter()
                .filter(|(key, _)| !FREE_TEXT.iter().any(|free| key.eq_ignore_ascii_case(free)));
            members.for_each(|(key, value)| visit(Step::Key(key), value, names_a_reference(key)));
        }
        Value::Array(items) => {
            items
                .iter()
                .enumerate()
                .for_each(|(index, item)| visit(Step::Index(index), item, is_reference));
        }
        _ if is_reference => found.extend(body::as_id(value).map(|id| {
            let at = path.iter().fold(Pointer::root(), |at, step| match step {
                Step::Key(key) => at.key(key),
                Step::Index(index) => at.index(*index),
            });
            (at, id)
        })),
        _ => {}
    }
}

fn names_a_reference(key: &str) -> bool {
    // Keys in capitals are settings, such as `WORKSPACE_ID`.
    !key.contains('_')
        && (["Id", "ID", "Ids", "IDs"].iter().any(|end| key.ends_with(end))
            || ["id", "scopes", "source"].iter().any(|word| key.eq_ignore_ascii_case(word)))
}

/// Checks the ids by which parts name each other against the resource as it now stands.
pub(super) fn check_own_parts(cloud: &Cloud, written: &[Written], effects: &mut Effects) {
    let Some(main) = written.first().map(|main| &main.new.id) else { return };
    let owner = main.parent().unwrap_or_else(|| main.clone());
    let Some(referring) = types::marked(owner.resource_type(), &Mark::SelfReferring) else {
        return;
    };
    for Written { new: record, mentions, .. } in written {
        for (at, id) in mentions {
            let Some(collection) = collections::of_child(id.resource_type()) else { continue };
            let Some(named) = id.parent().filter(|named| named.is_type(owner.resource_type()))
            else {
                continue;
            };
            let is_derived = record.facts::<Survivor>().any(|row| {
                let is_within = |it: &Path| at.as_str().starts_with(path::pointer(it).as_str());
                matches!(row.survival, Survival::Derived) && row.paths.iter().any(is_within)
            });
            let at = record.place(at);
            effects.needs.retain(|need| need.at != at);
            // A client that reads, edits and writes sends back lists that Azure works out anew.
            if is_derived {
                continue;
            }
            let mut need = cloud.need(id.clone(), NeedKind::OwnPart(AzureError::of(referring)), at);
            if named == owner {
                // A first deployment starts from nothing, whatever may be left from before.
                if need.presence == Presence::Unlikely {
                    need.presence = Presence::Absent;
                }
            } else if is_likely_misnamed(&need, &named, &owner) && collection.is_established() {
                need.presence = Presence::Unlikely;
            }
            if need.presence != Presence::Stored {
                effects.needs.push(need);
            }
        }
    }
}

/// A part can only use parts of its own resource, so another name is most likely a slip.
fn is_likely_misnamed(need: &Need, named: &ResourceId, owner: &ResourceId) -> bool {
    let is_remote_member = need.at.as_str().contains("loadBalancerFrontendIPConfiguration")
        || need.at.as_str().contains("gatewayLoadBalancer");
    need.presence == Presence::Assumed
        && !is_remote_member
        && !may_be_same(named.as_str(), owner.as_str())
}
