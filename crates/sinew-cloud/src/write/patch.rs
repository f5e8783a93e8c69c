//! Changing part of a resource.

use sinew_arm::{Object, ResourceId, Value};
use sinew_catalog::collections;
use sinew_catalog::kinds::Action;

use super::Verb;
use crate::locks::Access;
use crate::store::Record;
use crate::{Cloud, Effects, Request, Response};

impl Cloud {
    /// A JSON merge patch (RFC 7396), except that `tags` are replaced whole. The result is judged
    /// like any write; but a patch of tags alone is Resource Manager's, and no provider sees it.
    pub fn patch(&mut self, request: Request<'_>, patch: &Object) -> Response {
        let current = self.get(request);
        if current.refusal().is_some() && !self.may_be_azures_own(request.id) {
            return current;
        }
        let is_about_tags = patch.keys().all(|key| key.eq_ignore_ascii_case("tags"));
        let Some(record) = self.store.get(request.id).filter(|_| is_about_tags) else {
            let stored = self.view(request.id).unwrap_or_default();
            // Only a PUT is known to be refused for naming another region.
            let location = stored.get("location").cloned();
            let body = location
                .into_iter()
                .fold(patched(stored, patch), |it, own| it.with("location", own));
            return self.write(request, &body, Verb::Patch);
        };
        let (record, mut effects) = (Record::clone(record), Effects::default());
        let mut body = patched(record.body.clone(), patch);
        // Only the policies that look at tags have a say.
        self.refresh_policies();
        self.apply_policies(request, &body, &mut effects);
        effects
            .problems
            .retain(|it| it.at.steps().next().is_some_and(|key| key.eq_ignore_ascii_case("tags")));
        if let Some(tags) = effects.admitted.take().and_then(|it| it.get("tags").cloned()) {
            body.insert("tags", tags);
        }
        self.amend(request, Record { body, ..record }, effects)
    }

    /// Providers make many children themselves, such as a task's runs, and facts name only some.
    /// No recording shows the patch of such a child refused.
    pub fn may_be_azures_own(&self, id: &ResourceId) -> bool {
        id.parent().is_some_and(|parent| !self.lacks(&parent))
            && !crate::is_tracked(id)
            && collections::of_child(id.resource_type()).is_none()
    }

    /// `None` unless the resource is stored, and a fact says what the action does.
    pub fn perform(&mut self, request: Request<'_>, name: &str) -> Option<Response> {
        let mut record = Record::clone(self.store.get(request.id)?);
        let action = record.facts::<Action>().find(|it| it.name.eq_ignore_ascii_case(name))?;
        for (path, value) in &action.sets.0 {
            crate::body::set(&mut record.body, path, Value::clone(value));
        }
        Some(self.amend(request, record, Effects::default()))
    }

    /// Stores it without the judgement of a write.
    fn amend(&mut self, request: Request<'_>, record: Record, effects: Effects) -> Response {
        self.store.insert(record);
        let mut response = self.get(request);
        response.effects.problems.extend(self.check_locks(request.id, Access::Change));
        response.effects.extend(effects);
        self.conclude(&mut response.effects);
        response
    }
}

fn patched(mut body: Object, patch: &Object) -> Object {
    if patch.contains("tags") {
        body.remove("tags");
    }
    // A new kind of identity takes the place of the old one, with whatever that listed.
    let kind = crate::body::string(patch, "identity.type");
    if kind.is_some_and(|kind| !kind.to_ascii_lowercase().contains("userassigned"))
        && let Some(mut identity) = body.get("identity").and_then(Value::as_object).cloned()
    {
        identity.remove("userAssignedIdentities");
        body.insert("identity", identity);
    }
    merged(body, patch)
}

pub(crate) fn merged(mut target: Object, patch: &Object) -> Object {
    for (key, value) in patch.iter() {
        match value {
            Value::Null => drop(target.remove(key)),
            Value::Object(inner) => {
                let before = target.get(key).and_then(Value::as_object).cloned();
                target.insert(key.clone(), merged(before.unwrap_or_default(), inner));
            }
            _ => target.insert(key.clone(), value.clone()),
        }
    }
    target
}
