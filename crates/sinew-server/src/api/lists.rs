//! Lists, and their pages.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use sinew_arm::{Object, ResourceId, Value, object};
use sinew_catalog::types::{DEPLOYMENT, RESOURCE_GROUP, ROLE_DEFINITION};
use sinew_cloud::body;

use super::Api;
use super::deployments::OPERATION_TYPE;
use super::filter::Filter;
use crate::call::Call;
use crate::reply::{Answer, Refusal, Reply, codes, objects};

/// No name has it, and it sorts before every character that one has, but after the separator.
const LEAST: char = '\u{1}';
const SKIP_TOKEN: &str = "$skiptoken";
const AUTHORIZATION: &str = "Microsoft.Authorization";
/// What the list of all types shows of a resource, beside its name.
const SUMMARY: [&str; 10] =
    ["id", "type", "location", "tags", "sku", "kind", "plan", "identity", "managedBy", "zones"];

/// The resources of one type in one place.
pub(super) struct Collection {
    pub container: ResourceId,
    /// An id that sorts just before its first member.
    start: ResourceId,
}

impl Collection {
    pub(super) fn at(path: &str) -> Option<Self> {
        let start = ResourceId::parse(&format!("{path}/{LEAST}")).ok()?;
        Some(Self { container: start.container()?, start })
    }

    pub(super) fn resource_type(&self) -> &str {
        self.start.resource_type()
    }

    /// A subscription lists what its groups hold, and locks and assignments are listed from above.
    fn reaches_down(&self) -> bool {
        let is_subscription = self.container.subscription_id().is_some()
            && self.container.container() == Some(ResourceId::tenant());
        let is_own = self.start.is_type(RESOURCE_GROUP) || self.start.is_type(DEPLOYMENT);
        (is_subscription && !is_own) || self.start.namespace().eq_ignore_ascii_case(AUTHORIZATION)
    }
}

/// Where a page starts.
struct Cursor {
    first: ResourceId,
    is_empty_page: bool,
}

impl Api {
    pub(super) fn list(&self, call: &Call, collection: &Collection) -> Answer {
        let Collection { container, start } = collection;
        let is_history = start.is_type(DEPLOYMENT) || start.is_type(OPERATION_TYPE);
        if container.is_type(DEPLOYMENT) {
            self.history(container)?;
        } else if container.group().is_some() && !self.has_room_beneath(container) {
            self.require(container)?;
        }
        if start.is_type(ROLE_DEFINITION) {
            return self.list_roles(call, container);
        }
        if let Some(kind) = sinew_policy::Kind::of_type(start.resource_type()) {
            return Ok(self.list_policies(call, container, kind));
        }
        let filter = match start.is_type(RESOURCE_GROUP) || start.is_type(DEPLOYMENT) {
            true => Filter::of(call)?,
            false => Filter::default(),
        };
        let show = |id: &ResourceId| {
            Some(id).filter(|id| id.is_type(collection.resource_type()))?;
            let view = if is_history { self.history(id).ok() } else { self.show(id) };
            view.filter(|view| filter.admits(id, view))
        };
        if collection.reaches_down() {
            return self.page(call, container, |first| self.cloud.ids_from(container, first), show);
        }
        let prefix = start.as_str().trim_end_matches(LEAST).to_lowercase();
        let members = |first: &ResourceId| {
            let from = |first: &ResourceId| self.cloud.ids_from(container, first).next();
            // Stepping over what lies beneath each member keeps the cost to that of the page.
            std::iter::successors(from(first), move |id| from(&past(id)?))
                .take_while(|id| id.as_str().to_lowercase().starts_with(&prefix))
        };
        self.page(call, start, members, show)
    }

    /// As in Azure, it leaves out untracked children that have no location, and what the caller may not read.
    pub(super) fn list_resources(&self, call: &Call, scope: &ResourceId) -> Answer {
        if scope.is_type(RESOURCE_GROUP) {
            self.require(scope)?;
        }
        let filter = Filter::of(call)?;
        let show = |id: &ResourceId| {
            let is_listed = !id.is_type(DEPLOYMENT)
                && !id.namespace().eq_ignore_ascii_case(AUTHORIZATION)
                && !id.is_type(RESOURCE_GROUP)
                && filter.admits_id(id)
                && !call.faults.forbids(&format!("{}/read", id.resource_type()));
            let group = id.group().filter(|_| is_listed)?;
            let view = self.show(id).filter(|view| filter.admits(id, view))?;
            (sinew_cloud::is_sweepable(id, &group) || view.contains("location"))
                .then(|| summary(id, &view))
        };
        self.page(call, scope, |first| self.cloud.ids_from(scope, first), show)
    }

    fn page<'a, Ids: Iterator<Item = &'a ResourceId>>(
        &self,
        call: &Call,
        start: &ResourceId,
        ids_from: impl FnOnce(&ResourceId) -> Ids,
        show: impl Fn(&ResourceId) -> Option<Object>,
    ) -> Answer {
        let cursor = Cursor::of(call)?.unwrap_or_else(|| Cursor::at(start, false));
        let top =
            call.query("$top").and_then(|top| top.parse().ok()).unwrap_or(call.faults.page_size);
        let size = if cursor.is_empty_page { 0 } else { top.min(call.faults.page_size).get() };
        let mut items = ids_from(start.max(&cursor.first)).filter_map(|id| Some((id, show(id)?)));
        let mut page =
            object! { "value" => objects(items.by_ref().take(size).map(|(_, item)| item)) };
        if let Some((next, _)) = items.next() {
            let next = Cursor::at(next, call.faults.empty_pages && !cursor.is_empty_page);
            let mut query = form_urlencoded::Serializer::new(String::new());
            query.extend_pairs(
                call.query_pairs().filter(|(key, _)| !key.eq_ignore_ascii_case(SKIP_TOKEN)),
            );
            let query = query.append_pair(SKIP_TOKEN, &next.token()).finish();
            page.insert("nextLink", format!("{}{}?{query}", self.url, call.head.uri.path()));
        }
        Ok(Reply::ok(page))
    }
}

/// An id that sorts after this one and all beneath it, and before any other.
pub(super) fn past(id: &ResourceId) -> Option<ResourceId> {
    ResourceId::parse(&format!("{}{LEAST}", id.as_str())).ok()
}

fn summary(id: &ResourceId, view: &Object) -> Object {
    let members = SUMMARY.into_iter().filter_map(|key| Some((key, view.get(key)?.clone())));
    let state = body::value(view, "properties.provisioningState").cloned().unwrap_or_default();
    members
        .collect::<Object>()
        .with("name", Value::text(id.full_name()))
        .with("provisioningState", state)
}

impl Cursor {
    fn at(first: &ResourceId, is_empty_page: bool) -> Self {
        Self { first: first.clone(), is_empty_page }
    }

    fn token(&self) -> String {
        BASE64.encode(format!("{} {}", self.is_empty_page, self.first.as_str()))
    }

    fn of(call: &Call) -> Result<Option<Self>, Refusal> {
        let decode = |token: &str| {
            let text = String::from_utf8(BASE64.decode(token).ok()?).ok()?;
            let (is_empty_page, first) = text.split_once(' ')?;
            Some(Self {
                first: ResourceId::parse(first).ok()?,
                is_empty_page: is_empty_page.parse().ok()?,
            })
        };
        let invalid =
            || Refusal::new(codes::BAD_REQUEST, "This server gave out no such $skiptoken.");
        call.query(SKIP_TOKEN).map(|token| decode(&token).ok_or_else(invalid)).transpose()
    }
}
