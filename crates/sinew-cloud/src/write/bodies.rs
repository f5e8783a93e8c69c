//! Names and single values that Azure refuses.

use sinew_arm::path::{self, Found};
use sinew_arm::{Text, Value};
use sinew_catalog::Fact;
use sinew_catalog::condition::{Bodies, Subject, Test, View};
use sinew_catalog::kinds::Allowed;
use sinew_catalog::secret_names::looks_secret;

use super::Surroundings;
use super::settled::{Judged, judge_unsettled};
use crate::{Author, Effects, Problem, ProblemKind, body, describe};

/// A longer value says less than the line that it comes from.
const MAX_SHOWN_BYTES: usize = 64;

pub(super) fn check(write: &Surroundings<'_>, effects: &mut Effects) {
    thread_local!(static JUDGED: Judged<Allowed> = Judged::default());
    judge_unsettled(&JUDGED, write, |write, fact| passes(write, fact, effects));
}

fn passes(write: &Surroundings<'_>, fact: &'static Fact<Allowed>, effects: &mut Effects) -> bool {
    let (record, view, mut passes) = (write.record, View::of(write), true);
    if write.is_among(fact.on)
        && let Some(written) = write.body(Subject::Own, &fact.path)
    {
        path::walk(&written, &fact.path, &mut |trail, found| {
            let Found::Value(value) = found else { return };
            if value.as_str() == Some("") {
                return;
            }
            let failed = fact.require.0.iter().find(|test| test.passes(found, view) == Some(false));
            let Some(test) = failed.filter(|_| write.surely(&fact.when)) else { return };
            passes = false;
            if was_taken(write, fact, value) {
                return;
            }
            let (property, at) = (fact.path.spoken(), record.place(&trail.pointer()));
            let subject =
                if fact.is_name() { "the name".to_owned() } else { format!("`{property}`") };
            let summary =
                format!("{subject} of {} {}", describe(&record.id), complaint(fact, test, value));
            let mut problem = Problem::of_fact(fact, fact.outcome, &record.id, at, summary);
            if fact.is_name() {
                problem.kind = ProblemKind::Misnamed;
            }
            effects.problems.push(problem);
        });
    }
    passes
}

/// Whether Azure has shown that it takes the value, whatever the fact says.
fn was_taken(write: &Surroundings<'_>, fact: &Allowed, value: &Value) -> bool {
    write.old.filter(|old| old.author == Author::Outside).is_some_and(|old| {
        fact.when.is_always()
            && body::select(&old.body, &fact.path).found.iter().any(|it| it.1 == value)
    })
}

fn complaint(fact: &Fact<Allowed>, test: &Test, value: &Value) -> String {
    let size = || match (value.as_text(), value) {
        (Some(text), _) => match Text::new(text).least_length() {
            (length, true) => format!("{length} character(s)"),
            (length, false) => format!("{length} characters or more"),
        },
        (_, Value::Object(object)) => format!("{} member(s)", object.len()),
        _ => format!("{} item(s)", value.as_array().unwrap_or_default().len()),
    };
    let demand = match (test, &fact.form) {
        (Test::MinLength(limit), _) => return format!("has {}, and needs {limit}", size()),
        (Test::MaxLength(limit), _) => return format!("has {}, and may have {limit}", size()),
        (Test::Min(_) | Test::Max(_), _) | (_, None) => test.to_string(),
        (_, Some(form)) => form.clone(),
    };
    let key = fact.path.last_key();
    let may_show = !fact.is_name() && !looks_secret(key) && key != "value";
    match body::spelling(value).filter(|text| may_show && text.len() <= MAX_SHOWN_BYTES) {
        Some(text) if value.as_text().is_some() => format!("is '{text}', and must be {demand}"),
        Some(number) => format!("is {number}, and must be {demand}"),
        None => format!("must be {demand}"),
    }
}
