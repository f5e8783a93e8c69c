//! Which member of a live list each item of a request stands for.

use rustc_hash::FxHashMap;
use sinew_arm::{ResourceId, Value, texts_may_agree};
use sinew_catalog::lists::MEMBER_KEYS;
use sinew_catalog::types::ROLE_DEFINITION;
use sinew_catalog::write_only;

use crate::secrets::holds_secret;

/// Why an item of a request cannot be matched with a live member: its key is secret or unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Opacity {
    Secret,
    Unknown,
}

pub(crate) struct Pairing<'a> {
    /// For each live member, the index of the item that states it.
    pub items: Vec<Option<usize>>,
    /// What identifies each of the other items, where that is secret or not known.
    opaque: Vec<&'a Value>,
}

impl<'a> Pairing<'a> {
    /// An item is known by its key, or else by all that it says.
    pub(crate) fn of(live: &[Value], sent: &'a [Value]) -> Self {
        let mut by_key = FxHashMap::<_, Vec<usize>>::default();
        for (index, member) in live.iter().enumerate() {
            for (key, value) in keys(member) {
                by_key.entry((key, spelt(value))).or_default().push(index);
            }
        }
        // Azure does not show every key that it takes.
        let shown = Vec::from_iter(by_key.keys().map(|(key, _)| *key));
        let (mut items, mut opaque) = (vec![None; live.len()], Vec::new());
        let own_key = |item| keys(item).find(|(key, _)| shown.contains(key));
        // Items with keys choose first, so that one without cannot take another's counterpart.
        let mut order = Vec::from_iter(sent.iter().map(|item| (item, own_key(item))).enumerate());
        order.sort_by_key(|(_, (_, key))| key.is_none());
        for (index, (item, key)) in order {
            let is_free = |at: &usize| items[*at].is_none();
            let agrees_at = |at: &usize| is_free(at) && agrees(&live[*at], item);
            let found = match key {
                Some((key, value)) => {
                    let alike = by_key.get(&(key, spelt(value))).into_iter().flatten().copied();
                    alike.clone().find(agrees_at).or_else(|| alike.clone().find(is_free))
                }
                None => (index..live.len()).chain(0..index.min(live.len())).find(agrees_at),
            };
            let identity = key.filter(|_| !item.is_secret()).map_or(item, |(_, value)| value);
            match found {
                Some(at) => items[at] = Some(index),
                None if !identity.is_known() || holds_secret(identity) => opaque.push(identity),
                None => {}
            }
        }
        // A plain value that stands twice in the live list is there as long as it is stated once.
        for twins in by_key.iter().filter(|((key, _), _)| key.is_empty()).map(|(_, twins)| twins) {
            let stated = twins.iter().find_map(|at| items[*at]);
            twins.iter().for_each(|at| items[*at] = stated);
        }
        Self { items, opaque }
    }

    pub(crate) fn by_position(live: &[Value], sent: &[Value]) -> Self {
        let items = (0..live.len()).map(|at| (at < sent.len()).then_some(at)).collect();
        Self { items, opaque: Vec::new() }
    }

    /// Why a member that no item states may yet be stated, or must not be named.
    pub(crate) fn opacity(&self, member: &Value) -> Option<Opacity> {
        let opacity = |identity: &&Value| match identity {
            Value::Partial(text) => keys(member)
                .filter_map(|(_, key)| key.reveal().as_str())
                .any(|key| texts_may_agree(&text.to_lowercase(), &key.to_lowercase()))
                .then_some(Opacity::Unknown),
            _ if identity.is_known() => Some(Opacity::Secret),
            _ => Some(Opacity::Unknown),
        };
        self.opaque.iter().filter_map(opacity).max()
    }
}

/// Each key that it has, the best first. A plain value is its own key, under the empty path.
pub(crate) fn keys(member: &Value) -> impl Iterator<Item = (&'static str, &Value)> + Clone {
    let object = member.reveal().as_object();
    let named = MEMBER_KEYS.iter().filter_map(move |key| {
        Some((*key, sinew_cloud::body::value(object?, key).filter(|it| !is_empty(it))?))
    });
    named.chain(spelt(member).map(|_| ("", member)))
}

/// Whether Azure could show `live` after being sent `sent`, or a little less than it.
fn agrees(live: &Value, sent: &Value) -> bool {
    match (live.reveal(), sent.reveal()) {
        (Value::Object(shown), Value::Object(members)) => {
            members.iter().all(|(key, value)| match shown.get(key).filter(|it| !it.is_null()) {
                _ if is_empty(value) || write_only::is_write_only(key, true) => true,
                Some(before) => before.is_secret() || agrees(before, value),
                None => value.is_secret() || *value == Value::Bool(false),
            })
        }
        (Value::Array(members), Value::Array(items)) => {
            members.is_empty() || members.iter().any(|it| items.iter().any(|item| agrees(it, item)))
        }
        _ => spelt(live).is_some() && spelt(live) == spelt(sent),
    }
}

/// A known plain value, secret or not, without the differences that Azure's respelling makes.
pub(crate) fn spelt(value: &Value) -> Option<String> {
    let text = match value.reveal() {
        Value::String(text) => text.as_str().to_lowercase(),
        Value::Float(number) => number.to_string(),
        plain @ (Value::Bool(_) | Value::Int(_)) => plain.to_string(),
        _ => return None,
    };
    if let Ok(id) = ResourceId::parse(&text) {
        return Some(id_spelt(&id));
    }
    // A region loses its spaces, one address gains a prefix length, and a time loses its zeros.
    let text = text.replace(' ', "");
    let ends = ["/32", ".000z", "+00:00", "z"].into_iter().filter(|_| text.contains(['.', ':']));
    let bare = ends.into_iter().find_map(|end| text.strip_suffix(end));
    Some(bare.filter(|it| it.ends_with(|c: char| c.is_ascii_digit())).unwrap_or(&text).to_owned())
}

/// A role is the same at every scope, and Azure shows it at one of its own choosing
/// (Azure/arm-template-whatif#229).
pub(crate) fn id_spelt(id: &ResourceId) -> String {
    id.relative().filter(|_| id.is_type(ROLE_DEFINITION)).unwrap_or(id.as_str()).to_lowercase()
}

/// What people know a member by: its key, or the last segment of that.
pub(crate) fn label(member: &Value) -> Option<String> {
    let (_, key) = keys(member).min_by_key(|(_, key)| key.as_int().is_some())?;
    let text = key.as_str().map(str::to_owned).or_else(|| Some(key.as_int()?.to_string()))?;
    Some(reference(key).map_or(text, |id| id.name().to_owned()))
}

/// The resource that a value names, if it names one.
pub(crate) fn reference(value: &Value) -> Option<ResourceId> {
    sinew_cloud::body::as_id(value).filter(|id| id.relative().is_some())
}

pub(crate) fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.iter().all(|it| it.as_str() == Some("")),
        Value::Object(object) => !object.is_vague() && object.values().all(is_empty),
        _ => false,
    }
}
