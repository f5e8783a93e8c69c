//! Deployment stacks. A stack's own record lists what it manages, as Azure shows it, so that
//! ownership outlasts a run, a state file and a server's restart alike.

mod deny;
mod settings;

use std::collections::BTreeSet;
use std::sync::Arc;

use sinew_arm::{Object, ResourceId, Value, object};
use sinew_catalog::errors::STACK_CANNOT_DELETE;
use sinew_catalog::kinds::{Mark, Outcome};
use sinew_catalog::sources::DEPLOYMENT_STACKS;
use sinew_catalog::types::{self, DEPLOYMENT};
use sinew_source::Pointer;

use crate::delete::swept;
use crate::store::Record;
use crate::write::merged;
use crate::{
    Author, Cloud, Departure, Effects, Problem, ProblemKind, body, describe, is_tracked, read,
};
pub(crate) use deny::claims;
pub use settings::{DenyMode, Settings, Unmanage};

/// The API version whose shape the model has.
pub const VERSION: &str = "2024-03-01";

/// What a stack's document lists as managed, in the order of their ids.
pub fn managed(stack: &Object) -> BTreeSet<ResourceId> {
    body::select(stack, "properties.resources[*].id").ids().map(|(_, id)| id).collect()
}

impl Cloud {
    pub fn managed_by(&self, stack: &ResourceId) -> BTreeSet<ResourceId> {
        self.store.get(stack).map(|it| managed(&it.body)).unwrap_or_default()
    }

    /// Has a stack manage what it has `declared`, and let go of what is `leaving`. What it cannot
    /// delete, it goes on managing.
    pub fn update_stack(
        &mut self,
        id: &ResourceId,
        settings: &Settings,
        declared: BTreeSet<ResourceId>,
        leaving: BTreeSet<ResourceId>,
    ) -> Effects {
        let mut managed = self.managed_by(id);
        let (effects, fates) = self.release(id, settings.on_unmanage, &leaving, &declared);
        let [deleted, detached, failed] = fates;
        managed.retain(|it| !leaving.contains(it) || failed.contains(it));
        managed.extend(declared);

        let old = self.view(id).unwrap_or_else(|| read::identity(id));
        let mut document = merged(old, &object! { "properties" => settings.properties() });
        let status = DenyMode::of(&document).name();
        let entry = |id: &ResourceId| object! { "id" => id.to_value() };
        let held =
            managed.iter().map(|id| entry(id).with("status", "managed").with("denyStatus", status));
        body::set(&mut document, "properties.resources", held.map(Value::from).collect());
        for (key, ids) in [("deleted", deleted), ("detached", detached), ("failed", failed)] {
            let list = ids.iter().map(|id| Value::from(entry(id))).collect();
            body::set(&mut document, &format!("properties.{key}Resources"), list);
        }
        self.keep_stack(id, document);
        effects
    }

    /// Stores a stack's document, and puts its deny settings in force.
    pub fn keep_stack(&mut self, id: &ResourceId, document: Object) {
        let mut record = Record::new(id.clone(), document, Author::Outside);
        (record.api_version, record.claims) = (VERSION.into(), Vec::from_iter(claims(&record)));
        self.store.insert(record);
        self.store.commit();
    }

    /// Also gives those that were deleted, detached, and that could not be deleted.
    fn release(
        &mut self,
        stack: &ResourceId,
        action: Unmanage,
        leaving: &BTreeSet<ResourceId>,
        declared: &BTreeSet<ResourceId>,
    ) -> (Effects, [Vec<ResourceId>; 3]) {
        let name = format!("deployment stack '{}'", stack.name());
        let unread =
            |id: &ResourceId| Arc::new(Record::new(id.clone(), Object::new(), Author::Outside));
        let present = leaving.iter().filter(|id| !self.lacks(id));
        let present = present.map(|id| self.store.get(id).cloned().unwrap_or_else(|| unread(id)));
        let goes_with_another = |id: &ResourceId| {
            let mut around = std::iter::successors(id.container(), ResourceId::container);
            around.any(|it| leaving.contains(&it) && action.deletes(&it))
        };
        let (mut to_delete, detached): (Vec<_>, Vec<_>) = present.partition(|it| {
            goes_with_another(&it.id) || action.deletes(&it.id) && !is_permanent(&it.id)
        });

        let deletion = |record: &Record, why| {
            swept(
                record,
                Some(why),
                DEPLOYMENT_STACKS,
                format!("{name} deletes {}", describe(&record.id)),
            )
        };
        let inside = to_delete.iter().flat_map(|it| self.store.within(&it.id));
        let is_bystander = |id: &ResourceId| {
            let stands_alone = is_tracked(id) && id.top_level().container() == id.group();
            !leaving.contains(id)
                && !id.is_type(DEPLOYMENT)
                && (stands_alone || declared.contains(id))
        };
        let mut bystanders = Vec::from_iter(inside.filter(|it| is_bystander(&it.id)).cloned());
        bystanders.sort_by(|a, b| a.id.cmp(&b.id));
        bystanders.dedup_by(|inner, outer| outer.id.contains(&inner.id));

        let ids = Vec::from_iter(to_delete.iter().map(|it| it.id.clone()));
        let outlasting = |id: &ResourceId| {
            types::marked(id.resource_type(), &Mark::OutlastsStack)
                .filter(|_| !goes_with_another(id))
        };
        let mut refusals = Vec::new();
        to_delete.retain(|record| {
            let Some(fact) = outlasting(&record.id) else { return true };
            let summary = format!("a deployment stack cannot delete {}", describe(&record.id));
            let refusal =
                Problem::of_fact(fact, Outcome::Refused, &record.id, Pointer::root(), summary);
            refusals.push(
                refusal
                    .refusing(Some(STACK_CANNOT_DELETE))
                    .of_kind(deletion(record, Departure::LeftTemplate).kind),
            );
            false
        });
        let mut effects = self.remove_all(to_delete, &|it| deletion(it, Departure::LeftTemplate));
        effects.problems.extend(refusals);

        let gone = bystanders.iter().filter(|it| self.store.get(&it.id).is_none());
        effects.problems.extend(gone.map(|it| deletion(it, Departure::Bystander)));
        effects.problems.extend(detached.iter().map(|record| {
            let summary = format!("{name} detaches {}", describe(&record.id));
            Problem::new(
                ProblemKind::Detached,
                &record.id,
                Pointer::root(),
                DEPLOYMENT_STACKS,
                summary,
            )
            .with_other(Some(record.party()))
        }));
        let (failed, deleted) = ids.into_iter().partition(|id| self.store.get(id).is_some());
        (effects, [deleted, detached.iter().map(|it| it.id.clone()).collect(), failed])
    }
}

/// It only ever goes with its parent.
fn is_permanent(id: &ResourceId) -> bool {
    types::is_undeletable(id.resource_type(), id.name())
        || types::needs_no_write(id.resource_type(), id.name())
}
