//! Other values than the given ones, under which a rewrite must hold too.

use sinew_arm::{Answer, Kind, Object, Supposition, Unknown, Value, known_parts};
use sinew_engine::Argument;

use super::deployed::Deployed;

/// Values for some parameters, and the words for them.
#[derive(Clone)]
pub(crate) struct Variation {
    pub when: String,
    pub arguments: Vec<Argument>,
}

pub(super) fn unknown_arguments(template: &Object) -> Vec<Argument> {
    let declared = template.get("parameters").and_then(Value::as_object);
    let names = declared.into_iter().flat_map(Object::keys);
    names.map(|name| Argument::unplaced(name, Unknown::new(Kind::Any, name, name).into())).collect()
}

/// Each boolean flipped and each array empty, single and longer; but first, all of them at once.
/// `parameters` has the given values, as `{name: {type, value}}`.
pub(super) fn of_parameters(parameters: &Object) -> Vec<Variation> {
    let (mut variations, mut all) = (Vec::new(), Vec::new());
    for (name, given) in parameters.iter() {
        let mut others = other_values(name, given.at("value"));
        others.retain(|(_, value)| value != given.at("value"));
        all.extend(others.first().map(|(_, value)| Argument::unplaced(name, value.clone())));
        variations.extend(others.into_iter().map(|(words, value)| Variation {
            when: format!("when `{name}` {words}"),
            arguments: vec![Argument::unplaced(name, value)],
        }));
    }
    let when = "when the booleans are flipped and the arrays longer".to_owned();
    (all.len() > 1)
        .then_some(Variation { when, arguments: all })
        .into_iter()
        .chain(variations)
        .collect()
}

fn other_values(name: &str, given: &Value) -> Vec<(&'static str, Value)> {
    let unseen = |at: usize| Value::from(Unknown::new(Kind::Any, &format!("{name}[{at}]"), "item"));
    let items = given.as_array().unwrap_or_default();
    let padded = |length: usize| {
        Value::from_iter((0..length).map(|at| items.get(at).cloned().unwrap_or_else(|| unseen(at))))
    };
    match given.kind() {
        Kind::Bool => vec![("is true", true.into()), ("is false", false.into())],
        Kind::Array => vec![
            ("has more items", padded(items.len().max(1) + 1)),
            ("is empty", padded(0)),
            ("has one item", padded(1)),
            ("has an item twice", items.iter().chain(items.last()).cloned().collect()),
        ],
        _ => Vec::new(),
    }
}

/// The other ways in which a supposition could have gone, each with the words for it.
pub(super) fn alternatives(made: &Supposition) -> Vec<(String, Supposition)> {
    let answers = match made.answer {
        Answer::Truth(true) => vec![("is false", Answer::Truth(false))],
        Answer::Truth(false) => vec![("is true", Answer::Truth(true))],
        Answer::List(_) => vec![("is empty", Answer::List(0)), ("has one item", Answer::List(1))],
        Answer::Count(_) => vec![("is 0", Answer::Count(0)), ("is 1", Answer::Count(1))],
        Answer::NotNull => vec![("is null", Answer::Exactly(Value::Null))],
        Answer::Exactly(_) => Vec::new(),
    };
    let described = |(words, answer)| {
        (format!("when `{}` {words}", made.unknown.label()), Supposition { answer, ..made.clone() })
    };
    answers.into_iter().map(described).collect()
}

/// The values for which a member of a list and a child beside it would have one name.
pub(super) fn collisions(deployed: &Deployed) -> Vec<(String, Supposition)> {
    let resources = || deployed.resources.iter();
    let mut found = Vec::new();
    for (listed, _) in resources().filter(|(_, it)| it.own.is_none()) {
        let is_sibling = |id: &&sinew_arm::ResourceId| {
            id.is_type(listed.resource_type()) && id.parent() == listed.parent()
        };
        let children = resources().filter(|(_, it)| it.listed.is_none()).map(|(id, _)| id);
        for child in children.filter(is_sibling) {
            let (one, other) = (child.name(), listed.name());
            found.extend(solved(one, other).or_else(|| solved(other, one)));
        }
    }
    let when = "when a child has the name of a member of the list";
    found.into_iter().map(|it| (when.to_owned(), it)).collect()
}

/// What the one hole in `name` must be for it to be `other`.
fn solved(name: &str, other: &str) -> Option<Supposition> {
    let [start, end] = Vec::from_iter(known_parts(name))[..] else { return None };
    let Value::Unknown(unknown) = Value::text(&name[start.len()..name.len() - end.len()]) else {
        return None;
    };
    let filling = other.strip_prefix(start)?.strip_suffix(end)?;
    (!filling.is_empty() && !filling.contains(unknown.hole()))
        .then(|| Supposition { unknown, answer: Answer::Exactly(Value::text(filling)) })
}
