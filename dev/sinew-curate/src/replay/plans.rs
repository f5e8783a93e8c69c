//! A write that is planned against what Azure then showed must change nothing, and the same write
//! with one value altered must change that.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use sinew_arm::{Object, ResourceId, Value};
use sinew_catalog::kinds::Constraint;
use sinew_engine::Outcome;
use sinew_plan::{OnUnlisted, Plan, Proposal};
use sinew_source::Pointer;
use sinew_state::State;
use sinew_types::Schemas;

use super::{RUN, Share, deployment, is_a_deployment};
use crate::recordings::{self, Line};

const MIN_UNCHANGED: f64 = 0.94;
const MIN_SHOWN: f64 = 0.97;
/// Altering these would make it another resource, or no client means them.
const NOT_ALTERED: [&str; 7] =
    ["id", "name", "type", "location", "etag", "provisioningState", "resourceGuid"];

struct Write<'a> {
    id: ResourceId,
    version: &'a str,
    state: State,
    schemas: Option<&'a Schemas>,
}

/// Prints the figures, and returns those that are too low.
pub(crate) fn run(folder: &Path, schemas: Option<&Schemas>, lists: bool) -> Result<Vec<String>> {
    let (mut unchanged, mut shown) = (Share::default(), Share::default());
    let mut partial = 0;
    for file in recordings::files(folder)? {
        let lines = recordings::lines(&file)?;
        for (index, line) in lines.iter().enumerate() {
            let Some((sent, write)) =
                line.request.as_object().zip(Write::at(&lines, index, schemas))
            else {
                continue;
            };
            let list = |what: &str, detail: String| {
                let (name, of) =
                    (file.file_name().unwrap_or_default().display(), write.id.resource_type());
                lists.then(|| println!("{what}\t{name}:{}\t{of}\t{detail}", index + 1))
            };
            let plan = write.plan(sent);
            if is_written_only_once(&plan) {
                continue;
            }
            let noise = noise(&plan);
            partial += usize::from(noise.is_empty() && plan.is_partial);
            if !unchanged.note(noise.is_empty()) {
                list("noise", noise.join("\t"));
            } else if let Some((key, altered)) =
                altered(sent, &write.state.resources[&write.id], index)
                && !shown.note(shows(&write.plan(&altered), &key))
            {
                list("unseen", key);
            }
        }
    }
    let faults = [
        unchanged.held_to("writes that plan as unchanged", MIN_UNCHANGED),
        shown.held_to("altered values that the plan shows", MIN_SHOWN),
    ];
    println!("unchanged, but with a secret or a hidden list that cannot be compared: {partial}");
    Ok(faults.into_iter().flatten().collect())
}

impl<'a> Write<'a> {
    /// The state has the first read of the resource and of each child, before any is written again,
    /// and the last answer about each parent.
    /// Where the test reads nothing, the answer to the write stands in.
    fn at(lines: &'a [Line], index: usize, schemas: Option<&'a Schemas>) -> Option<Self> {
        let line = &lines[index];
        let is_finished = line.refused.is_none() && !line.is_made_up && !line.is_pending;
        let id =
            line.id().filter(|id| line.method == "PUT" && is_finished && !is_a_deployment(id))?;
        let root = id.top_level().as_str().to_lowercase();
        let is_aside =
            |it: &&Line| it.method == "GET" || !it.path.to_lowercase().starts_with(&root);
        let mut resources = BTreeMap::new();
        let after = lines[index + 1..].iter().take_while(is_aside).filter(|it| it.method == "GET");
        for read in after.chain([line]).filter(|it| it.refused.is_none()) {
            if let Some((other, shown)) =
                read.id().filter(|it| id.contains(it)).zip(read.response.as_object())
            {
                resources.entry(other).or_insert(shown.clone().with("apiVersion", read.version()));
            }
        }
        resources.get(&id)?;
        let earlier = lines[..index].iter().rev().filter(|it| it.refused.is_none());
        for parent in id.and_parents().skip(1) {
            let mut answers = earlier.clone().filter(|it| it.id().as_ref() == Some(&parent));
            let last = answers.find_map(|it| {
                Some((it, if it.is_made_up { &it.request } else { &it.response }.as_object()?))
            });
            resources.extend(
                last.map(|(read, shown)| {
                    (parent, shown.clone().with("apiVersion", read.version()))
                }),
            );
        }
        Some(Self {
            id,
            version: line.version(),
            state: State { resources, ..State::default() },
            schemas,
        })
    }

    fn plan(&self, body: &Object) -> Plan {
        let proposal = Proposal {
            deployment: deployment(&self.id, self.version, body),
            as_written: None,
            unlisted: OnUnlisted::Undecided,
            run: RUN,
            schemas: self.schemas.cloned(),
        };
        Plan::new(&proposal, &self.state)
    }
}

/// Azure refuses every second PUT of some types, and their plan rightly says so.
fn is_written_only_once(plan: &Plan) -> bool {
    let mut refusals = plan.trace.operations.iter().filter_map(|it| it.effects.refusal());
    refusals.any(|problem| {
        let mut rows =
            sinew_catalog::of(problem.resource.resource_type()).rows::<Constraint>().iter();
        rows.any(|row| Some(row.id) == problem.evidence.fact && row.forbids_repeating())
    })
}

/// All that the plan shows, be it sure of it or not.
fn noise(plan: &Plan) -> Vec<String> {
    let brief = |value: &Option<Value>| {
        String::from_iter(
            value.iter().flat_map(|it| Vec::from_iter(it.to_string().chars().take(90))),
        )
    };
    let mut all = Vec::new();
    for change in &plan.changes {
        all.extend(
            change
                .properties
                .iter()
                .map(|it| format!("{} {} -> {}", it.path, brief(&it.before), brief(&it.after))),
        );
        all.extend(
            change
                .properties
                .is_empty()
                .then(|| format!("{:?} {}", change.action, change.id.resource_type())),
        );
    }
    all.extend(plan.losses.iter().map(|loss| format!("loses {}", loss.name)));
    if all.is_empty() && plan.unchanged == 0 {
        let refusal = plan.trace.operations.iter().find_map(|it| it.effects.refusal());
        all.push(format!("fails {}", refusal.map_or("before it is sent", |it| &it.summary)));
    }
    all
}

/// A change that Azure would refuse is shown as that refusal.
fn shows(plan: &Plan, key: &str) -> bool {
    let mut changes = plan.changes.iter().flat_map(|it| &it.properties);
    plan.trace.operations.iter().any(|it| it.outcome == Outcome::Failed)
        || changes.any(|it| {
            it.path.contains(key)
                || it.before.as_ref().is_some_and(|it| it.to_string().contains(key))
        })
}

/// The body with one of the values that Azure gave back altered, and that value's key.
fn altered(sent: &Object, shown: &Object, choice: usize) -> Option<(String, Object)> {
    let (mut body, mut echoed) = (Value::from(sent.clone()), Vec::new());
    echoes(&body, &shown.clone().into(), &Pointer::root(), "", &mut echoed);
    let (at, key) = echoed.get(choice % echoed.len().max(1))?;
    let slot = body.pointed_at_mut(at)?;
    *slot = match &*slot {
        Value::Bool(flag) => Value::from(!flag),
        Value::Int(number) => Value::from(number ^ 1),
        other => format!("{}x", other.as_str()?).into(),
    };
    Some((key.clone(), body.as_object()?.clone()))
}

fn echoes(
    sent: &Value,
    shown: &Value,
    at: &Pointer,
    key: &str,
    found: &mut Vec<(Pointer, String)>,
) {
    match (sent, shown) {
        (Value::Object(members), _) => {
            for (key, member) in
                members.iter().filter(|(key, _)| !NOT_ALTERED.contains(&key.as_str()))
            {
                echoes(member, shown.get(key).unwrap_or(&Value::Null), &at.key(key), key, found);
            }
        }
        (Value::Array(sent), Value::Array(shown)) => {
            for (index, (sent, shown)) in sent.iter().zip(shown).enumerate() {
                echoes(sent, shown, &at.index(index), key, found);
            }
        }
        (Value::Bool(_) | Value::Int(_) | Value::String(_), _) if sent == shown => {
            found.push((at.clone(), key.to_owned()))
        }
        _ => {}
    }
}
