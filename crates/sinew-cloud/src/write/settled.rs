//! Spares a write the rows that the same write passed before, where its body alone decided that.

use std::cell::Cell;
use std::rc::Rc;
use std::thread::LocalKey;

use ecow::EcoString;
use sinew_arm::{Object, Recent, ResourceId};
use sinew_catalog::{Fact, Kind};

use super::Surroundings;

/// By the resource, the last write of it that this thread judged against rows of one kind.
pub(super) type Judged<K> = Recent<ResourceId, Rc<Judgement<K>>>;

pub(super) struct Judgement<K: 'static> {
    api_version: EcoString,
    sent: Object,
    body: Object,
    /// The rows that it broke, or that looked beyond it.
    unsettled: Vec<&'static Fact<K>>,
}

/// Has `passes` judge each row that may find fault with a write, in order.
pub(super) fn judge_unsettled<K: Kind>(
    judged: &'static LocalKey<Judged<K>>,
    write: &Surroundings<'_>,
    mut passes: impl FnMut(&Surroundings<'_>, &'static Fact<K>) -> bool,
) {
    let (record, sent) = (write.record, write.sent.unwrap_or(&write.record.body));
    let is_same = |it: &Rc<Judgement<K>>| {
        it.api_version == record.api_version
            && it.sent.is_identical(sent)
            && it.body.is_identical(&record.body)
    };
    if let Some(earlier) = judged.with(|it| it.get(&record.id)).filter(is_same) {
        return earlier.unsettled.iter().for_each(|fact| _ = passes(write, fact));
    }
    let looked_around = Cell::new(false);
    let watched = Surroundings { looked_around: Some(&looked_around), ..write.clone() };
    let is_unsettled = |fact: &&'static Fact<K>| {
        looked_around.set(false);
        !passes(&watched, fact) || looked_around.get()
    };
    let unsettled = record.facts_through::<K>(&write.gates()).filter(is_unsettled).collect();
    let (api_version, body) = (record.api_version.clone(), record.body.clone());
    let judgement = Judgement { api_version, sent: sent.clone(), body, unsettled };
    judged.with(|it| it.keep(record.id.clone(), Rc::new(judgement)));
}
