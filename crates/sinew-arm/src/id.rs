use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use ecow::{EcoString, eco_format};

use crate::{Recent, TypeName, Value, has_holes, lower_case, show_holes};

/// The id of a resource, resource group, subscription, management group or the tenant (`/`).
///
/// It keeps its spelling, compares without case, and may have holes in its names. Ids sort
/// with everything beneath an id directly after it.
#[derive(Clone)]
pub struct ResourceId(Arc<Parsed>);

struct Parsed {
    text: EcoString,
    /// Lower case, with a separator that sorts before every character of a name.
    key: Vec<u8>,
    resource_type: TypeName,
    /// Where the last `/providers/` starts.
    provider_at: Option<usize>,
    container: OnceLock<Option<ResourceId>>,
}

/// A longer text is no real id, and not worth its memory.
const MAX_REMEMBERED_BYTES: usize = 1024;

thread_local! {
    static PARSED: Recent<EcoString, ResourceId> = Recent::default();
    static TENANT: ResourceId = ResourceId::new(EcoString::new(), TENANT_TYPE.into(), None);
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum IdError {
    #[error("'{0}' is not a resource id")]
    Malformed(String),
    #[error(
        "type '{resource_type}' needs a name of {expected} segment(s), but '{name}' has {found}"
    )]
    Segments { resource_type: String, name: String, expected: usize, found: usize },
    #[error("a resource id has more than {MAX_SEGMENTS} segments")]
    TooDeep,
}

pub const DEPLOYMENT_TYPE: &str = "Microsoft.Resources/deployments";
const MANAGEMENT_GROUP_TYPE: &str = "Microsoft.Management/managementGroups";
const GROUP_TYPE: &str = "Microsoft.Resources/resourceGroups";
const SUBSCRIPTION_TYPE: &str = "Microsoft.Resources/subscriptions";
/// Work on an id grows with the square of its depth. Real ones have a dozen segments or so.
const MAX_SEGMENTS: usize = 128;

const TENANT_TYPE: &str = "Microsoft.Resources/tenants";

impl ResourceId {
    /// Repeated and trailing slashes are ignored, as Azure ignores them.
    pub fn parse(text: &str) -> Result<Self, IdError> {
        if let Some(id) = PARSED.with(|recent| recent.get(text)) {
            return Ok(id);
        }
        let id = Self::read(text)?;
        if id.0.text == text && text.len() <= MAX_REMEMBERED_BYTES {
            PARSED.with(|recent| recent.keep(id.0.text.clone(), id.clone()));
        }
        Ok(id)
    }

    fn read(text: &str) -> Result<Self, IdError> {
        let malformed = || IdError::Malformed(show_holes(text).into_owned());
        if text.len() > 2 * MAX_SEGMENTS && segments(text).nth(MAX_SEGMENTS).is_some() {
            return Err(IdError::TooDeep);
        }
        let mut segments = segments(text.strip_prefix('/').ok_or_else(malformed)?);
        let mut next = || segments.next();
        let mut clean = String::with_capacity(text.len());
        let mut resource_type = Cow::from(TENANT_TYPE);
        let mut provider_at = None;
        let mut subscription_end = None;
        let mut lacks_type = false;
        while let Some(kind) = next() {
            let name = next().ok_or_else(malformed)?;
            let is = |word: &str| kind.eq_ignore_ascii_case(word);
            if is("providers") && !lacks_type {
                provider_at = Some(clean.len());
                resource_type = name.into();
                lacks_type = true;
            } else if let Some(end) =
                subscription_end.filter(|_| lacks_type && is("resourceGroups"))
                && resource_type.eq_ignore_ascii_case("Microsoft.Resources")
            {
                // The id that `subscriptionResourceId` makes for a group is another name for it.
                clean.truncate(end);
                resource_type = GROUP_TYPE.into();
                (provider_at, lacks_type) = (None, false);
            } else if provider_at.is_some() {
                resource_type = [&resource_type, kind].join("/").into();
                lacks_type = false;
            } else if is("subscriptions") && resource_type == TENANT_TYPE {
                resource_type = SUBSCRIPTION_TYPE.into();
                subscription_end = Some(kind.len() + name.len() + "//".len());
            } else if is("resourceGroups") && resource_type == SUBSCRIPTION_TYPE {
                resource_type = GROUP_TYPE.into();
            } else {
                return Err(malformed());
            }
            clean.extend(["/", kind, "/", name]);
        }
        if lacks_type {
            return Err(malformed());
        }
        Ok(Self::new(clean.into(), (*resource_type).into(), provider_at))
    }

    fn new(text: EcoString, resource_type: TypeName, provider_at: Option<usize>) -> Self {
        let mut key = lower_case(&text).into_bytes();
        key.iter_mut().for_each(|byte| *byte = if *byte == b'/' { 0 } else { *byte });
        Self(Arc::new(Parsed { text, key, resource_type, provider_at, container: OnceLock::new() }))
    }

    pub fn tenant() -> Self {
        TENANT.with(Self::clone)
    }

    pub fn subscription(id: &str) -> Self {
        Self::new(eco_format!("/subscriptions/{id}"), SUBSCRIPTION_TYPE.into(), None)
    }

    pub fn resource_group(subscription: &str, name: &str) -> Self {
        let text = eco_format!("/subscriptions/{subscription}/resourceGroups/{name}");
        Self::new(text, GROUP_TYPE.into(), None)
    }

    pub fn management_group(name: &str) -> Self {
        let text = eco_format!("/providers/Microsoft.Management/managementGroups/{name}");
        Self::new(text, MANAGEMENT_GROUP_TYPE.into(), Some(0))
    }

    /// The resource of a full type (`NS/a/b`) and slashed name (`x/y`) at this scope.
    pub fn resource(&self, resource_type: &str, name: &str) -> Result<Self, IdError> {
        let resource_type = resource_type.trim_matches('/');
        let (namespace, kinds) = resource_type
            .split_once('/')
            .ok_or_else(|| IdError::Malformed(show_holes(resource_type).into_owned()))?;
        let names = name.split('/').filter(|segment| !segment.is_empty());
        let (expected, found) = (kinds.split('/').count(), names.clone().count());
        if expected != found {
            let (resource_type, name) = (resource_type.into(), show_holes(name).into_owned());
            return Err(IdError::Segments { resource_type, name, expected, found });
        }
        if let (true, Some(subscription)) =
            (resource_type.eq_ignore_ascii_case(GROUP_TYPE), self.subscription_id())
        {
            return Ok(Self::resource_group(subscription, name));
        }
        let room = self.0.text.len() + "/providers//".len() + resource_type.len() + name.len();
        let mut text = String::with_capacity(room);
        text.extend([&self.0.text, "/providers/", namespace]);
        for (kind, name) in kinds.split('/').zip(names) {
            text.extend(["/", kind, "/", name]);
        }
        Ok(Self::new(text.into(), resource_type.into(), Some(self.0.text.len())))
    }

    /// A child of this resource; `kind` is the last segment of the child's type.
    pub fn child(&self, kind: &str, name: &str) -> Self {
        let text = [&self.0.text, "/", kind, "/", name].concat().into();
        Self::new(text, self.0.resource_type.child(kind), self.0.provider_at)
    }

    /// The same id with another last segment.
    pub fn renamed(&self, name: &str) -> Self {
        let start = &self.0.text[..self.0.text.len() - self.name().len()];
        Self::new([start, name].concat().into(), self.0.resource_type.clone(), self.0.provider_at)
    }

    /// The id with its holes. [`fmt::Display`] gives the form for people.
    pub fn as_str(&self) -> &str {
        if self.0.text.is_empty() { "/" } else { &self.0.text }
    }

    pub fn to_value(&self) -> Value {
        Value::text(self.as_str())
    }

    pub fn has_holes(&self) -> bool {
        has_holes(&self.0.text)
    }

    /// Such as `Microsoft.Network/virtualNetworks/subnets`.
    pub fn resource_type(&self) -> &TypeName {
        &self.0.resource_type
    }

    pub fn is_type(&self, resource_type: &str) -> bool {
        self.0.resource_type == resource_type
    }

    /// What follows the last `/providers/`, such as `Microsoft.Network/virtualNetworks/hub`.
    pub fn relative(&self) -> Option<&str> {
        Some(&self.0.text[self.0.provider_at? + "/providers/".len()..])
    }

    pub fn is_management_group(&self) -> bool {
        self.is_type(MANAGEMENT_GROUP_TYPE)
    }

    pub fn is_network(&self) -> bool {
        self.namespace().eq_ignore_ascii_case("Microsoft.Network")
    }

    pub fn namespace(&self) -> &str {
        self.0.resource_type.namespace()
    }

    /// The last segment.
    pub fn name(&self) -> &str {
        self.0.text.rsplit('/').next().unwrap_or_default()
    }

    /// The name as a template spells it, such as `hub/app`.
    pub fn full_name(&self) -> String {
        match self.0.provider_at {
            Some(at) => {
                self.0.text[at..].split('/').skip(4).step_by(2).collect::<Vec<_>>().join("/")
            }
            None => self.name().to_owned(),
        }
    }

    pub fn subscription_id(&self) -> Option<&str> {
        self.0.key.starts_with(b"\0subscriptions\0").then(|| self.0.text.split('/').nth(2))?
    }

    pub fn resource_group_name(&self) -> Option<&str> {
        self.subscription_id()?;
        let mut segments = self.0.text.split('/').skip(3);
        segments.next()?.eq_ignore_ascii_case("resourceGroups").then(|| segments.next())?
    }

    /// The resource group that this is, or lies in.
    pub fn group(&self) -> Option<Self> {
        Some(Self::resource_group(self.subscription_id()?, self.resource_group_name()?))
    }

    /// The resource that this one is a child of.
    pub fn parent(&self) -> Option<Self> {
        let is_child = self.0.resource_type.bytes().filter(|byte| *byte == b'/').count() > 1;
        is_child.then(|| self.container())?
    }

    /// Itself, and then its parents from the nearest.
    pub fn and_parents(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(Some(self.clone()), Self::parent)
    }

    /// Its outermost parent, or itself if it is no child.
    pub fn top_level(&self) -> Self {
        std::iter::successors(self.parent(), Self::parent).last().unwrap_or_else(|| self.clone())
    }

    /// What this id lies directly within: its parent, the resource that it extends, its group,
    /// its subscription or the tenant.
    pub fn container(&self) -> Option<Self> {
        let Parsed { text, resource_type, provider_at, container, .. } = &*self.0;
        let find = || {
            let without_last = || text.rsplitn(3, '/').nth(2);
            let text = match (resource_type.parent(), provider_at) {
                (Some(parent), _) => {
                    return Some(Self::new(without_last()?.into(), parent, *provider_at));
                }
                (None, Some(at)) => &text[..*at],
                (None, None) => without_last()?,
            };
            if text.is_empty() { Some(Self::tenant()) } else { Self::parse(text).ok() }
        };
        container.get_or_init(find).clone()
    }

    /// Whether `other` is this id or lies anywhere beneath it.
    pub fn contains(&self, other: &Self) -> bool {
        let rest = other.0.key.strip_prefix(&self.0.key[..]);
        rest.is_some_and(|rest| rest.is_empty() || rest[0] == 0)
    }
}

/// Those that are not empty. They are too short for `str::split` to pay off.
fn segments(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    text.as_bytes().split(|byte| *byte == b'/').filter_map(move |bytes| {
        let segment = &text[start..start + bytes.len()];
        start += bytes.len() + 1;
        (!segment.is_empty()).then_some(segment)
    })
}

impl PartialEq for ResourceId {
    fn eq(&self, other: &Self) -> bool {
        self.0.key == other.0.key
    }
}

impl Eq for ResourceId {}

impl Hash for ResourceId {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.key.hash(state);
    }
}

impl Ord for ResourceId {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.key.cmp(&other.0.key)
    }
}

impl PartialOrd for ResourceId {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for ResourceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&show_holes(self.as_str()))
    }
}

impl fmt::Debug for ResourceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn subnet() -> ResourceId {
        let group = ResourceId::resource_group("s", "g");
        group.resource("Microsoft.Network/virtualNetworks/subnets", "hub/app").unwrap()
    }

    #[test]
    fn parsing_ignores_case_and_spare_slashes() {
        let text = "//SUBSCRIPTIONS/s/resourcegroups/G/providers/microsoft.network//virtualNetworks/hub/subnets/app/";
        let id = ResourceId::parse(text).unwrap();
        assert_eq!(id, subnet());
        assert!(id.is_type("Microsoft.Network/virtualNetworks/subnets"));
        assert_eq!((id.full_name().as_str(), id.resource_group_name()), ("hub/app", Some("G")));
    }

    #[test]
    fn a_group_has_one_id_however_it_is_spelt() {
        let from = |scope: &str| {
            let text = format!("{scope}/providers/Microsoft.Resources/resourceGroups/g");
            ResourceId::parse(&text).unwrap().to_string()
        };
        for scope in
            ["/subscriptions/s", "/subscriptions/s/resourceGroups/other", subnet().as_str()]
        {
            assert_eq!(from(scope), "/subscriptions/s/resourceGroups/g");
        }
        assert_eq!(from(""), "/providers/Microsoft.Resources/resourceGroups/g");
    }

    #[test]
    fn containers_lead_up_to_the_tenant() {
        let lock = subnet().resource("Microsoft.Authorization/locks", "keep").unwrap();
        let chain = std::iter::successors(Some(lock), ResourceId::container);
        let names: Vec<_> = chain.map(|id| id.name().to_owned()).collect();
        assert_eq!(names, ["keep", "app", "hub", "g", "s", ""]);
    }

    #[test]
    fn children_sort_before_a_sibling_with_a_longer_name() {
        let hub = subnet().parent().unwrap();
        let sibling = ResourceId::parse(&format!("{hub}-2")).unwrap();
        assert!(hub < subnet() && subnet() < sibling);
        assert!(hub.contains(&subnet()) && !hub.contains(&sibling));
    }

    #[test]
    fn malformed_ids_are_refused() {
        for text in ["", "hub", "/subscriptions", "/a/b", "/subscriptions/s/providers/N"] {
            assert!(ResourceId::parse(text).is_err(), "{text}");
        }
        assert!(ResourceId::tenant().resource("N/a/b", "x").is_err());
    }
}
