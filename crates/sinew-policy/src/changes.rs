//! What `append` and `modify` do to a request.

use std::sync::Arc;

use sinew_arm::path::{self, Step, Steps};
use sinew_arm::{Kind, Object, Unknown, Value};
use sinew_source::Pointer;

use crate::rule::{Operation, Verb, are_equal, holder_of};
use crate::{Admission, Effect, Policy, Resource, Ruling, Verdict, World};

/// One operation, with its field and value worked out.
pub(crate) struct Edit<'a> {
    policy: &'a Arc<Policy>,
    verb: Verb,
    /// From the body's root.
    path: String,
    value: Value,
    /// If not, what it would set becomes unknown.
    is_sure: bool,
    /// Whether it gives way to another policy's edit of the same field, or else denies.
    yields: bool,
}

struct Editing<'a> {
    edit: &'a Edit<'a>,
    world: &'a dyn World,
    admission: &'a mut Admission,
}

impl<'a> Edit<'a> {
    pub(crate) fn all_of(
        policy: &'a Arc<Policy>,
        effect: Option<Effect>,
        is_sure: bool,
        request: Resource<'_>,
        world: &dyn World,
    ) -> Vec<Self> {
        let functions = policy.functions(request, world);
        let yields = effect == Some(Effect::Modify) && policy.rule.yields(&functions);
        let edit = |operation: &Operation| {
            let applies = operation.applies(&functions);
            let path = operation.path(&functions).filter(|_| applies != Some(false))?;
            let value = operation.value(&functions);
            let is_sure = is_sure && applies.is_some() && value.is_some();
            let value = value.unwrap_or_default();
            Some(Self { policy, verb: operation.verb, path, value, is_sure, yields })
        };
        policy.rule.operations.iter().filter_map(edit).collect()
    }

    fn is_at_odds_with(&self, other: &Self) -> bool {
        let is_modify = |it: &Self| it.verb != Verb::Append && it.is_sure;
        !Arc::ptr_eq(self.policy, other.policy)
            && is_modify(self)
            && is_modify(other)
            && self.path.eq_ignore_ascii_case(&other.path)
            && !self.path.ends_with("[*]")
            && are_equal(&self.value, &other.value) == Some(false)
    }

    fn conflict(&self, at: Pointer, reason: String) -> Verdict {
        let policy = Arc::clone(self.policy);
        Verdict { policy, ruling: Ruling::Conflict, at, reason, reads_region: false }
    }
}

pub(crate) fn apply(
    edits: Vec<Edit<'_>>,
    request: Resource<'_>,
    world: &dyn World,
    admission: &mut Admission,
) {
    let mut body = Value::from(request.body.clone());
    for edit in &edits {
        let mut rivals = edits.iter().filter(|other| edit.is_at_odds_with(other)).peekable();
        if edit.yields && rivals.peek().is_some() {
            continue;
        }
        if let Some(rival) = rivals.find(|it| !it.yields) {
            let (field, other) = (path::spoken(&edit.path), rival.policy.assignment.name());
            let reason = format!("it and '{other}' set `{field}` to different values");
            admission.verdicts.push(edit.conflict(path::pointer(&edit.path), reason));
            break;
        }
        Editing { edit, world, admission }.descend(
            &mut body,
            path::steps(&edit.path),
            Pointer::root(),
        );
    }
    admission.body = body.as_object().cloned().filter(|_| !admission.changed.is_empty());
}

impl Editing<'_> {
    fn descend(&mut self, value: &mut Value, mut rest: Steps<'_>, at: Pointer) {
        match (rest.next(), value) {
            (Some(Step::Key(key)), Value::Object(object)) => {
                let is_nested = at != Pointer::root() && holder_of(object, key, true).is_some();
                match object.get_mut("properties").and_then(Value::as_object_mut) {
                    Some(inner) if is_nested => self.member(inner, key, rest, at.key("properties")),
                    _ => self.member(object, key, rest, at),
                }
            }
            (Some(Step::EachItem), Value::Array(items)) if !rest.rest().is_empty() => {
                for (index, item) in items.make_mut().iter_mut().enumerate() {
                    self.descend(item, rest.clone(), at.index(index));
                }
            }
            _ => {}
        }
    }

    fn member(&mut self, holder: &mut Object, key: &str, rest: Steps<'_>, at: Pointer) {
        let (is_top, at) = (at == Pointer::root(), at.key(key));
        let old = holder.get(key).cloned().unwrap_or_default();
        let new = match rest.rest() {
            "" => self.replacement(&old, &at),
            "[*]" => self.extension(&old),
            further
                if old.is_null()
                    && (self.edit.verb == Verb::Remove || further.contains("[*].")) =>
            {
                None
            }
            // The documentation says that `modify` passes over a property whose parent is missing,
            // but Azure's own definitions count on it to make one.
            _ if old.is_null()
                && !is_top
                && self.edit.verb != Verb::Append
                && !self.world.is_exact() =>
            {
                Some(self.unknown())
            }
            _ => {
                let mut inner = if old.is_null() { Object::new().into() } else { old };
                let changes = self.admission.changed.len();
                self.descend(&mut inner, rest, at);
                if self.admission.changed.len() > changes {
                    holder.insert(key, inner);
                }
                return;
            }
        };
        let new = match new {
            Some(_) if !self.edit.is_sure && self.world.is_exact() => return,
            Some(_) if !self.edit.is_sure => self.unknown(),
            Some(new) if new != old => new,
            _ => return,
        };
        match new {
            Value::Null => drop(holder.remove(key)),
            new => holder.insert(key, new),
        }
        self.admission.changed.push((at, Arc::clone(self.edit.policy)));
    }

    fn replacement(&mut self, old: &Value, at: &Pointer) -> Option<Value> {
        let Edit { verb, value, is_sure, .. } = self.edit;
        match verb {
            Verb::Remove => (!old.is_null()).then_some(Value::Null),
            _ if are_equal(old, value) == Some(true) => None,
            Verb::Replace => Some(value.clone()),
            _ if old.is_null() => Some(value.clone()),
            Verb::Append if *is_sure && are_equal(old, value) == Some(false) => {
                let field = path::spoken(&self.edit.path);
                let reason = format!("it appends {value} as `{field}`, which is {old}");
                self.admission.verdicts.push(self.edit.conflict(at.clone(), reason));
                None
            }
            Verb::Append | Verb::Add => None,
        }
    }

    /// The list with the operation's value as a member.
    fn extension(&self, old: &Value) -> Option<Value> {
        let kept = match (self.edit.verb, old) {
            (Verb::Remove, _) => return None,
            (Verb::Replace, _) | (_, Value::Null) => &[],
            (_, old) => old.as_array()?,
        };
        let is_new = !kept.contains(&self.edit.value);
        is_new.then(|| kept.iter().chain([&self.edit.value]).cloned().collect())
    }

    fn unknown(&self) -> Value {
        let label = format!("set by policy {}", self.edit.policy.assignment.name());
        Unknown::new(Kind::Any, &label, &self.edit.path).into()
    }
}
