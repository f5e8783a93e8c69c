//! Definitions, initiatives, assignments and exemptions, in the forms in which people have them.

use std::sync::{Arc, OnceLock};

use ecow::EcoString;
use sinew_arm::expr::Meaning;
use sinew_arm::{Object, ResourceId, Value, object};
use sinew_catalog::types::{
    POLICY_ASSIGNMENT, POLICY_DEFINITION, POLICY_EXEMPTION, POLICY_INITIATIVE,
};
use sinew_source::{Diagnostic, Location, Pointer, SourceMap};

use crate::Rule;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Definition,
    Initiative,
    Assignment,
    Exemption,
}

#[derive(Clone)]
pub struct Document {
    pub kind: Kind,
    pub id: Option<ResourceId>,
    pub name: EcoString,
    pub properties: Object,
    /// The file that has it, and the place of `properties` there.
    origin: Option<(Arc<dyn SourceMap>, Pointer)>,
    /// The place of the rule within `properties`.
    rule_at: &'static str,
    rule: OnceLock<Result<Arc<Rule>, Malformed>>,
}

/// Why a document cannot be used. The pointer starts at its properties.
#[derive(Clone, Debug)]
pub struct Malformed {
    pub at: Pointer,
    pub message: String,
}

impl Kind {
    /// Each with its type, and the property that only it has.
    const ALL: [(Self, &str, &str); 4] = [
        (Self::Definition, POLICY_DEFINITION, "policyRule"),
        (Self::Initiative, POLICY_INITIATIVE, "policyDefinitions"),
        (Self::Assignment, POLICY_ASSIGNMENT, "policyDefinitionId"),
        (Self::Exemption, POLICY_EXEMPTION, "policyAssignmentId"),
    ];

    pub fn of_type(resource_type: &str) -> Option<Self> {
        let found = Self::ALL.iter().find(|(_, name, _)| name.eq_ignore_ascii_case(resource_type));
        found.map(|(kind, ..)| *kind)
    }

    pub fn resource_type(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    fn key(self) -> &'static str {
        Self::ALL[self as usize].2
    }

    pub fn is_assignable(self) -> bool {
        matches!(self, Self::Definition | Self::Initiative)
    }
}

impl Document {
    /// One document, a list of them or a page of the REST API. Other JSON holds none.
    /// What has no name takes `file_name`.
    pub fn all_in(
        json: &Value,
        map: &Arc<dyn SourceMap>,
        at: Pointer,
        file_name: &str,
    ) -> Vec<Self> {
        let (items, at) = match (json, json.get("value")) {
            (Value::Array(items), _) => (items, at),
            (_, Some(Value::Array(items))) => (items, at.key("value")),
            _ => return Vec::from_iter(Self::in_file(json, map, at, file_name)),
        };
        let read = |(index, item)| Self::in_file(item, map, at.index(index), file_name);
        items.iter().enumerate().filter_map(read).collect()
    }

    /// The `if` and `then` alone, as `az policy definition create --rules` takes them.
    pub fn of_bare_rule(json: &Value, map: &Arc<dyn SourceMap>, name: &str) -> Option<Self> {
        json.get("if").and(json.get("then"))?;
        let properties = object! { "mode" => "All", "policyRule" => json.clone() };
        let origin = Some((Arc::clone(map), Pointer::root()));
        Some(Self { origin, rule_at: "", ..Self::new(Kind::Definition, None, name, properties) })
    }

    /// A resource as Azure stores or shows it.
    pub fn of_resource(id: &ResourceId, body: &Object) -> Option<Self> {
        let properties = body.get("properties").and_then(Value::as_object).cloned();
        let kind = Kind::of_type(id.resource_type())?;
        Some(Self::new(kind, Some(id.clone()), id.name(), properties.unwrap_or_default()))
    }

    pub(crate) fn new(kind: Kind, id: Option<ResourceId>, name: &str, properties: Object) -> Self {
        let (name, rule) = (name.into(), OnceLock::new());
        Self { kind, id, name, properties, origin: None, rule_at: "/policyRule", rule }
    }

    fn in_file(json: &Value, map: &Arc<dyn SourceMap>, at: Pointer, name: &str) -> Option<Self> {
        // `az` prints the properties beside the id.
        let (properties, at) = match json.get("properties").and_then(Value::as_object) {
            Some(properties) => (properties, at.key("properties")),
            None => (json.as_object()?, at),
        };
        let by_shape = || Kind::ALL.iter().map(|it| it.0).find(|it| properties.contains(it.key()));
        let kind = json.at("type").as_str().and_then(Kind::of_type).or_else(by_shape)?;
        let id = json.at("id").as_str().and_then(|id| ResourceId::parse(id).ok());
        let id = id.filter(|id| id.is_type(kind.resource_type()));
        let own = json.at("name").as_str().filter(|it| !it.is_empty() && !it.contains('/'));
        let name = id.as_ref().map(ResourceId::name).or(own).unwrap_or(name);
        let document = Self::new(kind, id.clone(), name, unescaped(kind, properties));
        Some(Self { origin: Some((Arc::clone(map), at)), ..document })
    }

    /// The same document in the same place, with other properties.
    pub fn with_properties(&self, properties: Object) -> Self {
        Self { properties, rule: OnceLock::new(), ..self.clone() }
    }

    /// As the REST API shows it.
    pub fn to_resource(&self) -> Object {
        let id = self.id.iter().map(|id| ("id", id.to_value())).collect::<Object>();
        id.with("name", self.name.clone())
            .with("type", self.kind.resource_type())
            .with("properties", self.properties.clone())
    }

    pub(crate) fn get(&self, key: &str) -> &Value {
        static NULL: Value = Value::Null;
        self.properties.get(key).unwrap_or(&NULL)
    }

    pub(crate) fn list(&self, key: &str) -> &[Value] {
        self.get(key).as_array().unwrap_or_default()
    }

    /// What people call it.
    pub fn title(&self) -> &str {
        self.get("displayName").as_str().filter(|it| !it.is_empty()).unwrap_or(&self.name)
    }

    pub fn version(&self) -> Option<&str> {
        self.get("version").as_str().or(self.get("metadata").at("version").as_str())
    }

    /// Whether it is what a reference names: by its id, or without one by its name.
    pub(crate) fn answers_to(&self, id: &ResourceId) -> bool {
        let has_its_name =
            || id.is_type(self.kind.resource_type()) && self.name.eq_ignore_ascii_case(id.name());
        self.id.as_ref().map_or_else(has_its_name, |own| own == id)
    }

    /// What an assignment assigns, or the members of an initiative.
    pub fn references(&self) -> Vec<ResourceId> {
        let members = self.list("policyDefinitions").iter().map(|it| it.at("policyDefinitionId"));
        members.chain([self.get("policyDefinitionId")]).filter_map(as_id).collect()
    }

    /// False for an assignment whose `enforcementMode` is not the default.
    pub fn is_enforced(&self) -> bool {
        self.get("enforcementMode").as_str().is_none_or(|it| it.eq_ignore_ascii_case("Default"))
    }

    /// False for a definition whose mode is a provider's own, such as `Microsoft.Kubernetes.Data`.
    pub fn judges_requests(&self) -> bool {
        self.get("mode").as_str().is_none_or(|mode| !mode.contains('.'))
    }

    pub fn has_expired(&self, now: Option<i64>) -> bool {
        let end = self.get("expiresOn").as_str().and_then(crate::rule::moment);
        end.zip(now).is_some_and(|(end, now)| end.as_second() <= now)
    }

    /// A definition's rule, which is read once.
    pub fn rule(&self) -> Result<&Arc<Rule>, &Malformed> {
        let at = || Pointer::parse(self.rule_at);
        self.rule.get_or_init(|| Rule::read(self.get("policyRule"), at()).map(Arc::new)).as_ref()
    }

    pub fn check(&self) -> Result<(), Malformed> {
        let (key, at) = (self.kind.key(), Pointer::root().key(self.kind.key()));
        let require_id = |value: &Value, at| match as_id(value) {
            None if value.is_known() => Err(Malformed::new(at, "expected a resource id here")),
            _ => Ok(()),
        };
        match (self.kind, self.get(key)) {
            (_, Value::Null) => Err(Malformed::new(Pointer::root(), format!("it has no `{key}`"))),
            (Kind::Definition, _) => self.rule().map(drop).map_err(Clone::clone),
            (Kind::Initiative, Value::Array(members)) => {
                members.iter().enumerate().try_for_each(|(index, member)| {
                    let key = "policyDefinitionId";
                    require_id(member.at(key), at.index(index).key(key))
                })
            }
            (Kind::Initiative, _) => Err(Malformed::new(at, "expected a list here")),
            (Kind::Assignment | Kind::Exemption, id) => require_id(id, at),
        }
    }

    pub fn locate(&self, at: &Pointer) -> Option<Location> {
        let (map, start) = self.origin.as_ref()?;
        Some(map.locate(&start.join(at)).location)
    }

    /// The error for a document that a file has.
    pub(crate) fn diagnose(&self) -> Option<Diagnostic> {
        let Malformed { at, message } = self.check().err()?;
        let message = format!("'{}' is malformed: {message}", self.name);
        Some(Diagnostic::error("invalid-policy", self.locate(&at)?, message))
    }
}

impl Malformed {
    pub(crate) fn new(at: Pointer, message: impl Into<String>) -> Self {
        Self { at, message: message.into() }
    }
}

pub(crate) fn as_id(value: &Value) -> Option<ResourceId> {
    ResourceId::parse(value.as_text()?).ok()
}

/// A definition that is kept for a template to deploy has a second bracket before each expression.
fn unescaped(kind: Kind, properties: &Object) -> Object {
    fn has_text(value: &Value, is_it: &impl Fn(&str) -> bool) -> bool {
        match value {
            Value::Array(items) => items.iter().any(|item| has_text(item, is_it)),
            Value::Object(members) => members.values().any(|member| has_text(member, is_it)),
            _ => value.as_str().is_some_and(is_it),
        }
    }
    fn unescape(value: &Value) -> Value {
        match value.as_str().map(Meaning::of) {
            Some(Meaning::Literal(meant)) => meant.into(),
            _ => value.map_inside(|_, inner| unescape(inner)),
        }
    }
    let is_expression = |text: &str| matches!(Meaning::of(text), Meaning::Expression(_));
    let is_escaped = |text: &str| text.starts_with("[[") && text.ends_with(")]");
    match properties.get(kind.key()) {
        Some(it) if !has_text(it, &is_expression) && has_text(it, &is_escaped) => {
            properties.clone().with(kind.key(), unescape(it))
        }
        _ => properties.clone(),
    }
}
