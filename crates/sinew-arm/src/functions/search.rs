//! Looking for one value inside another.

use super::text::{fold, units};
use super::{Answer, Arguments, Stop, equal};
use crate::{Condition, Kind, Value, derive, has_holes, known_parts};

pub(super) fn contains(call: &Arguments<'_>) -> Answer {
    let (found, complete) = match call.get(0) {
        Value::Array(items) => {
            let answers = items.iter().map(|item| equal(item, call.get(1), call.budget));
            let answers = answers.collect::<Result<Vec<_>, _>>()?;
            (answers.contains(&Some(true)), !answers.contains(&None))
        }
        Value::Object(object) => {
            let key = call.text(1)?;
            call.budget.spend(object.len() / 8)?;
            // Azure often leaves an empty list out of what it shows of a resource.
            let may_be_dropped =
                |member: &Value| object.rest().is_some() && member.as_array() == Some(&[]);
            (
                object.get(key).is_some_and(|member| !may_be_dropped(member)),
                !object.is_vague() && (object.is_empty() || !has_holes(key)),
            )
        }
        Value::String(_) | Value::Partial(_) => {
            let (text, sought) = (call.text(0)?, call.string(1)?);
            (known_parts(text).any(|part| part.contains(sought)), !has_holes(text))
        }
        other => return Err(Stop::needs("an array, an object or a string", other)),
    };
    if found || complete {
        return Ok(found.into());
    }
    let meaning = membership(call).ok_or(Stop::Unknown)?;
    Ok(derive("contains", Kind::Bool, call.values, call.budget)?.meaning(meaning))
}

/// What it means that a list of constants holds an unknown, so that `equals` can contradict it.
fn membership(call: &Arguments<'_>) -> Option<Condition> {
    let is_constant = |item: &Value| matches!(item, Value::String(_) | Value::Int(_));
    let items = call.values[0].as_array().filter(|items| items.iter().all(is_constant))?;
    let subject = match &call.values[1] {
        Value::Unknown(unknown) => unknown.hole(),
        other => other.as_text()?,
    };
    Some(Condition::among(subject, items.to_vec()))
}

pub(super) fn starts_with(call: &Arguments<'_>) -> Answer {
    let start = known_parts(call.text(0)?).next();
    matches_edge(call, start, |text, edge| text.starts_with(edge))
}

pub(super) fn ends_with(call: &Arguments<'_>) -> Answer {
    let end = known_parts(call.text(0)?).next_back();
    matches_edge(call, end, |text, edge| text.ends_with(edge))
}

fn matches_edge(call: &Arguments<'_>, known: Option<&str>, has: fn(&str, &str) -> bool) -> Answer {
    let (known, sought) = (fold(known.unwrap_or_default()), fold(call.string(1)?));
    match has(&known, &sought) {
        false if has_holes(call.text(0)?) && has(&sought, &known) => Err(Stop::Unknown),
        found => Ok(found.into()),
    }
}

pub(super) fn index_of(call: &Arguments<'_>) -> Answer {
    match call.get(0) {
        Value::Array(items) => position(call, items.iter().enumerate()),
        _ => text_position(call, |text, sought| text.find(sought)),
    }
}

pub(super) fn last_index_of(call: &Arguments<'_>) -> Answer {
    match call.get(0) {
        Value::Array(items) => position(call, items.iter().enumerate().rev()),
        _ => text_position(call, |text, sought| match sought {
            "" => Some(text.char_indices().next_back().map_or(0, |(last, _)| last)),
            _ => text.rfind(sought),
        }),
    }
}

fn position<'v>(call: &Arguments<'_>, items: impl Iterator<Item = (usize, &'v Value)>) -> Answer {
    for (index, item) in items {
        if equal(item, call.get(1), call.budget)?.ok_or(Stop::Unknown)? {
            return Ok(Value::Int(index as i64));
        }
    }
    Ok(Value::Int(-1))
}

fn text_position(call: &Arguments<'_>, find: fn(&str, &str) -> Option<usize>) -> Answer {
    let (text, sought) = (fold(call.string(0)?), fold(call.string(1)?));
    Ok(Value::Int(find(&text, &sought).map_or(-1, |at| units(&text[..at]) as i64)))
}

/// Matches in any case, with `*` standing for any text.
pub(super) fn like(call: &Arguments<'_>) -> Answer {
    let (text, pattern) = (fold(call.string(0)?), fold(call.string(1)?));
    let mut parts = pattern.split('*');
    let after_start = text.strip_prefix(parts.next().unwrap_or_default());
    let Some(end) = parts.next_back() else { return Ok((text == pattern).into()) };
    let middle = after_start.and_then(|rest| rest.strip_suffix(end));
    let rest =
        middle.and_then(|all| parts.try_fold(all, |rest, part| Some(rest.split_once(part)?.1)));
    Ok(rest.is_some().into())
}
