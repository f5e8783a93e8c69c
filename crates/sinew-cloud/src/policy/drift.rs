//! What policies have written, and the requests that run into it.

use std::sync::Arc;

use sinew_arm::{Object, ResourceId, Value, path};
use sinew_catalog::sources::DEPLOYMENT_MODES;
use sinew_catalog::types::POLICY_ASSIGNMENT;
use sinew_policy::Policy;
use sinew_source::Pointer;

use crate::body::{self, Field};
use crate::store::Record;
use crate::{Author, Cloud, Effects, Problem, ProblemKind, Purpose, describe};

/// A value that a policy's deployment has set in a resource that someone else wrote.
#[derive(Clone)]
pub(super) struct Edit {
    assignment: ResourceId,
    path: String,
    value: Value,
}

pub(crate) fn is_policy(id: &ResourceId) -> bool {
    id.is_type(POLICY_ASSIGNMENT)
}

impl Cloud {
    /// What a policy creates is the policy's. In a rehearsal, what it only changes keeps its author.
    pub(crate) fn attribute(&self, record: &mut Record, assignment: &ResourceId) {
        match self.store.get(&record.id).filter(|_| self.purpose == Purpose::Rehearsal) {
            Some(old) => (record.author, record.inline) = (old.author.clone(), old.inline.clone()),
            None => record.author = Author::Service(assignment.clone()),
        }
    }

    /// Remembers where a policy's `sent` body departs from the `old` one.
    pub(crate) fn note_edits(
        &mut self,
        id: &ResourceId,
        assignment: &ResourceId,
        old: &Object,
        sent: &Object,
    ) {
        let mut edits = Vec::new();
        for key in ["tags", "properties"] {
            let [old, new] = [old, sent].map(|it| it.get(key).cloned().unwrap_or_default());
            differences(key.to_owned(), &old, &new, &mut edits);
        }
        let edit = |(path, value)| Edit { assignment: assignment.clone(), path, value };
        self.governance.edits.entry(id.clone()).or_default().extend(edits.into_iter().map(edit));
    }

    /// Adds what a write undoes of a policy's edits, and marks the problems that are a policy's
    /// doing. `changed` are the places at which policies have changed this very request.
    pub(crate) fn note_drift(
        &mut self,
        id: &ResourceId,
        sent: &Object,
        changed: &[(Pointer, Arc<Policy>)],
        effects: &mut Effects,
    ) {
        let edits = self.governance.edits.remove(id).unwrap_or_default();
        for problem in
            effects.problems.iter_mut().filter(|it| !matches!(it.kind, ProblemKind::Policy(_)))
        {
            let is_here = |at: &Pointer| problem.at.as_str().eq_ignore_ascii_case(at.as_str());
            let edited = edits.iter().find(|it| is_here(&path::pointer(&it.path)));
            let modified = changed.iter().find(|(at, _)| is_here(at));
            problem.policy = author_in(problem)
                .or(edited.map(|it| it.assignment.clone()))
                .or(modified.map(|(_, policy)| policy.assignment.id()));
        }
        for Edit { assignment, path, value } in edits {
            let at = path::pointer(&path);
            let is_sure = match body::field(sent, &path) {
                _ if effects.problems.iter().any(|it| it.at == at && it.policy.is_some()) => {
                    continue;
                }
                Field::Present(stated) if body::surely_differ(stated, &value) => true,
                Field::Absent => path.starts_with("tags"),
                Field::Present(_) | Field::Unknown => continue,
            };
            let summary = format!("`{}` of {}", path::spoken(&path), describe(id));
            let mut problem = Problem::new(ProblemKind::Undone, id, at, DEPLOYMENT_MODES, summary);
            (problem.policy, problem.hangs_on_unknown) = (Some(assignment), !is_sure);
            effects.problems.push(problem);
        }
    }
}

/// The assignment that wrote what a problem is about.
fn author_in(problem: &Problem) -> Option<ResourceId> {
    let harmed = match &problem.kind {
        ProblemKind::Removed(removal) => Some(&removal.removed),
        ProblemKind::Reset(reset) => Some(&reset.set_by),
        _ => None,
    };
    harmed.or(problem.other.as_ref()).and_then(|party| match &party.author {
        Author::Service(service) if is_policy(service) => Some(service.clone()),
        _ => None,
    })
}

fn differences(path: String, old: &Value, new: &Value, found: &mut Vec<(String, Value)>) {
    match new {
        Value::Object(members) => {
            for (key, member) in members.iter() {
                let step = if key.contains(['.', '[', '*']) {
                    format!("['{key}']")
                } else {
                    format!(".{key}")
                };
                differences(
                    path.clone() + &step,
                    old.get(key).unwrap_or(&Value::Null),
                    member,
                    found,
                );
            }
        }
        Value::Null => {}
        _ if old.is_null() || body::surely_differ(old, new) => found.push((path, new.clone())),
        _ => {}
    }
}
