//! Files of facts, from their text to the rows of a pack.

use sinew_facts::condition::View;
use sinew_facts::kinds::{self, Allowed, Constraint, ForKind};
use sinew_facts::source::{compile, parse};
use sinew_facts::{Kind, OpenGates, Pack, TypeFacts};

use crate::samples::{Knowledge, storage_account};

/// Rows give faults, or a pack from which each is read back and can be tried on a body. Text that
/// starts with `{` is JSON lines, and any other is TOML.
pub fn facts(bytes: &[u8]) {
    let file = if bytes.starts_with(b"{") { "rows.jsonl" } else { "rows.toml" };
    let rows = match parse(file, &String::from_utf8_lossy(bytes)) {
        Ok(rows) => rows,
        Err(fault) => return assert!(fault.starts_with(file), "{fault}"),
    };
    let pack: &'static Pack = match compile(&rows) {
        // A pack is made to last as long as its process.
        Ok(bytes) => Box::leak(Box::new(Pack::open(bytes.leak()))),
        Err(faults) => return assert!(!faults.is_empty()),
    };
    for of_type in pack.types() {
        let found = pack.get(&of_type.name.to_ascii_uppercase());
        assert!(found.is_some_and(|it| std::ptr::eq(it, of_type)), "{of_type:?} is not found");
        kinds::for_each(&mut ReadBack(of_type));
        try_conditions(of_type);
    }
}

struct ReadBack(&'static TypeFacts);

impl ForKind for ReadBack {
    fn run<K: Kind>(&mut self) {
        let rows = self.0.rows::<K>();
        assert_eq!(rows.is_empty(), !self.0.has::<K>());
        for fact in rows {
            assert!(fact.filed_under(&fact.resource_type).contains(&self.0.name), "{}", fact.id);
            _ = (fact.describe(), fact.paths(&fact.resource_type));
        }
    }
}

/// What is sure of a body with unknown values is so of the whole body, and no gate hides a breach.
fn try_conditions(of_type: &'static TypeFacts) {
    let [whole, vague] = [Knowledge::Whole, Knowledge::Partial].map(storage_account);
    let gates = OpenGates::of([&whole]);
    for fact in of_type.rows::<Constraint>() {
        for condition in [&fact.when].into_iter().chain(fact.require.as_deref()) {
            let (answer, guess) = (condition.holds_for(&whole), condition.holds_for(&vague));
            assert!(answer.zip(guess).is_none_or(|(a, b)| a == b), "{condition}");
        }
        let is_broken = fact.each.is_none()
            && fact.via.is_none()
            && fact.when.holds_for(&whole) == Some(true)
            && fact.require.as_ref().is_none_or(|it| it.holds_for(&whole) == Some(false));
        let is_tried = of_type.through::<Constraint>(&gates).any(|it| it == fact);
        assert!(is_tried || !is_broken, "the gate of {} hides a breach", fact.id);
    }
    for fact in of_type.rows::<Allowed>() {
        for body in [&whole, &vague] {
            sinew_arm::path::walk(body, &fact.path, &mut |_, found| {
                fact.require.pass(found, View::of(body));
            });
        }
    }
}
