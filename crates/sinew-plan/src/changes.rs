//! What a rehearsal wrote, set against what is there.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use sinew_arm::{Object, ResourceId, Value};
use sinew_catalog::collections::{self, Collection};
use sinew_catalog::types;
use sinew_cloud::{ChangeKind, Cloud, ProblemKind, body, is_tracked};
use sinew_engine::{Deployment, OperationKind, Run, Site, Trace};
use sinew_source::Pointer;

use crate::diff::{self, Difference, PropertyChange};
use crate::live::{Live, Seen};
use crate::losses::Loss;
use crate::secrets::{Caution, Secrets};
use crate::varying::{self, blurred, blurred_id, not_yet_known};

#[derive(Clone, Debug)]
pub struct Change {
    pub id: ResourceId,
    pub action: Action,
    pub properties: Vec<PropertyChange>,
    pub site: Site,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Create,
    Update,
    /// Deleted by one write and made again by a later one.
    Replace,
    Delete,
    /// It leaves its deployment stack, and stays in Azure.
    Detach,
    /// It is written, and whether that changes it cannot be told.
    Unknown,
}

pub(crate) struct Changes {
    pub changes: Vec<Change>,
    /// How many resources stay as they are, as far as Azure shows them.
    pub unchanged: usize,
    pub caveats: Vec<String>,
    /// Whether a resource that counts as unchanged may change in a way that Azure does not show.
    pub is_partial: bool,
}

/// The last thing that a deployment does to each resource.
#[derive(Default)]
pub(crate) struct Writes {
    pub sent: IndexMap<ResourceId, Sent>,
    deleted: BTreeMap<ResourceId, Site>,
    detached: BTreeMap<ResourceId, Site>,
    /// Children that Azure is not known to delete, nor to keep.
    endangered: BTreeMap<ResourceId, Site>,
    /// Those of `endangered` that Complete mode may delete.
    pub endangered_by_mode: BTreeSet<ResourceId>,
}

pub(crate) struct Sent {
    /// Without the lists whose members are written in their own right.
    pub body: Object,
    /// False if only a list of entries is written, through a child.
    pub is_whole: bool,
    pub api_version: String,
    /// Worked out from the whole request, of which `body` may be a part.
    pub caution: Caution,
    /// The id that it had in the rehearsal, and was looked for under, even if that was made up.
    pub rehearsed_as: ResourceId,
    site: Site,
}

impl Writes {
    pub(crate) fn rehearse(deployment: &Deployment, start: &Cloud, run: Run) -> (Trace, Self) {
        let rehearse = |(mut cloud, run)| {
            let trace = sinew_engine::deploy(&mut cloud, deployment, run).admitted();
            let writes = Self::of(&trace, &cloud);
            (trace, writes)
        };
        let (trace, mut writes) = rehearse((start.clone(), run));
        let (_, other) = rehearse(varying::shifted(start, run));
        if writes.sent.len() == other.sent.len() {
            let blur =
                |((id, sent), (other_id, other)): ((ResourceId, Sent), (ResourceId, Sent))| {
                    let body = blurred(&sent.body.clone().into(), &other.body.into());
                    let body = body.as_object().cloned().unwrap_or_default();
                    (blurred_id(id, &other_id), Sent { body, ..sent })
                };
            writes.sent = writes.sent.into_iter().zip(other.sent).map(blur).collect();
        }
        (trace, writes)
    }

    fn of(trace: &Trace, end: &Cloud) -> Self {
        let (mut writes, mut lists) = (Self::default(), Vec::new());
        for operation in trace.operations.iter().filter(|it| it.kind != OperationKind::Deployment) {
            let caution = Caution::of(&operation.body);
            let detached = operation
                .effects
                .problems
                .iter()
                .filter(|it| matches!(it.kind, ProblemKind::Detached));
            writes
                .detached
                .extend(detached.map(|it| (it.resource.clone(), operation.site.clone())));
            for change in &operation.effects.changes {
                let site = operation.site.join(&change.inline.clone().unwrap_or_default());
                let id = change.id.clone();
                match change.kind {
                    ChangeKind::Created | ChangeKind::Updated | ChangeKind::Unchanged => {
                        let sent = body::part(&operation.body, change.inline.as_ref());
                        let body = without_lists(&id, sent.unwrap_or_default());
                        writes.sent.insert(
                            id.clone(),
                            Sent {
                                body,
                                is_whole: true,
                                api_version: operation.api_version.to_string(),
                                caution,
                                rehearsed_as: id,
                                site,
                            },
                        );
                    }
                    ChangeKind::Deleted => {
                        writes.sent.shift_remove(&id);
                        writes.deleted.insert(id, site);
                    }
                    ChangeKind::Replaced(list) | ChangeKind::Amended(list) => {
                        lists.push((id, list, site))
                    }
                    ChangeKind::ByService => {}
                }
            }
        }
        for (parent, collection, site) in lists {
            writes.set_entries(end, parent, collection, site);
        }
        writes
    }

    /// Several writes can add to one list, so it is taken as they leave it.
    fn set_entries(
        &mut self,
        end: &Cloud,
        parent: ResourceId,
        collection: &Collection,
        site: Site,
    ) {
        let path = &collection.path;
        let list = end.view(&parent).and_then(|view| body::value(&view, path).cloned());
        let sent = self.sent.entry(parent.clone()).or_insert(Sent {
            body: Object::new(),
            is_whole: false,
            api_version: String::new(),
            caution: Caution::None,
            rehearsed_as: parent,
            site,
        });
        body::set(&mut sent.body, path, list.unwrap_or_else(not_yet_known));
        sent.caution = sent.caution.max(Caution::of(&sent.body));
    }

    /// Adds a loss that the rehearsal avoided, so that the plan shows it among the changes.
    pub(crate) fn record_loss(&mut self, loss: &Loss) {
        if loss.is_child() {
            self.sent.shift_remove(&loss.resource);
            let fate = if loss.is_certain() { &mut self.deleted } else { &mut self.endangered };
            fate.insert(loss.resource.clone(), loss.site());
            return;
        }
        let Some(sent) = self.sent.get_mut(&loss.resource) else { return };
        let within =
            loss.place.steps().skip(loss.depth).fold(Pointer::root(), |at, it| at.key(&it));
        let mut body = Value::from(sent.body.clone());
        match (body.pointed_at_mut(&within), &loss.missing) {
            (Some(Value::Array(items)), Value::Array(lost)) => {
                let own = loss.stated();
                let is_own = |it: &Value| own.as_array().is_some_and(|own| own.contains(it));
                items.retain(|item| !lost.contains(item) || is_own(item));
            }
            (Some(value), kept) if value == kept => *value = loss.stated(),
            _ => {}
        }
        sent.body = body.as_object().cloned().unwrap_or_default();
    }

    /// Azure's list of a group has what it tracks, and the catalog's table of that is not whole.
    pub(crate) fn doubt_sweep(&mut self, listed: &BTreeSet<ResourceId>, site: &Site) {
        let unsettled = listed.iter().filter(|id| {
            !is_tracked(id)
                && !types::is_undeletable(id.resource_type(), id.name())
                && !self.deleted.contains_key(id)
                && !self.sent.keys().any(|written| id.contains(written))
        });
        self.endangered_by_mode = unsettled.cloned().collect();
        self.endangered.extend(self.endangered_by_mode.iter().map(|id| (id.clone(), site.clone())));
    }

    pub(crate) fn changes(&self, live: &Live<'_>, secrets: &Secrets) -> Changes {
        let (mut caveats, mut is_partial) = (Vec::new(), false);
        let written = self.sent.iter().filter_map(|(id, sent)| {
            let seen = live.see(&sent.rehearsed_as);
            let Difference { changes: properties, caveats: more, is_partial: is_blind } =
                diff::of(id, sent, live, secrets);
            caveats.extend(more);
            is_partial |= is_blind;
            let action = match seen {
                Seen::Absent => Action::Create,
                Seen::Unknown => Action::Unknown,
                Seen::Present(_) if self.deleted.contains_key(id) => Action::Replace,
                Seen::Present(_) if properties.is_empty() => return None,
                Seen::Present(_) if properties.iter().any(|it| it.is_certain) => Action::Update,
                Seen::Present(_) => Action::Unknown,
            };
            Some(Change { id: id.clone(), action, properties, site: sent.site.clone() })
        });
        let mut changes: Vec<_> = written.collect();
        let unchanged = self.sent.len() - changes.len();
        let is_gone = |id: &ResourceId| {
            !self.sent.contains_key(id) && matches!(live.see(id), Seen::Present(_))
        };
        let deleted = self.deleted.iter().map(|it| (it, Action::Delete));
        let endangered = self.endangered.iter().filter(|(id, _)| !self.deleted.contains_key(id));
        let detached = self.detached.iter().map(|it| (it, Action::Detach));
        let gone = deleted.chain(detached).chain(endangered.map(|it| (it, Action::Unknown)));
        changes.extend(gone.filter(|((id, _), _)| is_gone(id)).map(|((id, site), action)| {
            Change { id: id.clone(), action, properties: Vec::new(), site: site.clone() }
        }));
        changes.sort_by(|a, b| a.id.cmp(&b.id));
        Changes { changes, unchanged, caveats, is_partial }
    }
}

/// A list stays if it has an item that the model cannot name, since nothing else compares that.
fn without_lists(id: &ResourceId, mut body: Object) -> Object {
    for collection in collections::of_parent(id.resource_type()) {
        let is_named = |item: &Value| {
            [&collection.key, "id"].iter().any(|key| item.at(key).as_text().is_some())
                && item.as_object().is_some()
        };
        let path = &collection.path;
        let items = body::value(&body, path).and_then(Value::as_array);
        if items.is_some_and(|items| items.iter().all(is_named)) {
            body::remove(&mut body, path);
        }
    }
    body
}
