//! From a template deployment resource to what the engine deploys.

use std::sync::Arc;

use ecow::EcoString;
use rustc_hash::FxHashMap;
use sinew_arm::{Kind, Object, Unknown, Value, has_holes};
use sinew_catalog::errors::INVALID_CONTENT;
use sinew_catalog::sources::recorded;
use sinew_check::{Finding, Unchecked, rules};
use sinew_engine::{Argument, Assumed, Deployment, Mode, Template};
use sinew_source::{Diagnostic, Location, Mapped, Pointer, Severity, SourceMap};

use crate::Configuration;
use crate::configuration::Declared;
use crate::json::{self, Document};
use crate::syntax::SyntaxError;

pub(crate) const KINDS: [&str; 5] = [
    "azurerm_resource_group_template_deployment",
    "azurerm_subscription_template_deployment",
    "azurerm_management_group_template_deployment",
    "azurerm_tenant_template_deployment",
    "azurerm_template_deployment",
];

pub(crate) const FIELDS: [&str; 11] = [
    "name",
    "resource_group_name",
    "management_group_id",
    "location",
    "deployment_mode",
    "template_spec_version_id",
    TEMPLATE[0],
    TEMPLATE[1],
    PARAMETERS[0],
    PARAMETERS[1],
    TEXT_PARAMETERS,
];

// The second of each pair, and the last, belong to `azurerm_template_deployment`.
const TEMPLATE: [&str; 2] = ["template_content", "template_body"];
const PARAMETERS: [&str; 2] = ["parameters_content", "parameters_body"];
const TEXT_PARAMETERS: &str = "parameters";

pub(crate) fn extract_all(configuration: &mut Configuration) {
    let (mut faults, mut unchecked, mut deployments) = (Vec::new(), Vec::new(), Vec::new());
    for (index, resource) in configuration.resources.iter().enumerate() {
        if KINDS.contains(&resource.kind.as_str()) {
            let (faults, unchecked) = (&mut faults, &mut unchecked);
            let mut extractor = Extractor { configuration, resource, faults, unchecked };
            deployments.extend(extractor.deployment().map(|deployment| (index, deployment)));
        }
    }
    let node = |(at, _): &(usize, Deployment)| configuration.resources[*at].node.as_str();
    let order = configuration.graph.in_order(&Vec::from_iter(deployments.iter().map(node)));
    let places: FxHashMap<&str, usize> = order.into_iter().zip(0..).collect();
    deployments.sort_by_cached_key(|it| places.get(node(it)).copied());
    configuration.deployments = deployments;
    configuration.faults.extend(faults);
    configuration.unchecked.extend(unchecked);
}

struct Extractor<'a> {
    configuration: &'a Configuration,
    resource: &'a Declared,
    faults: &'a mut Vec<Finding>,
    unchecked: &'a mut Vec<Unchecked>,
}

impl Extractor<'_> {
    fn deployment(&mut self) -> Option<Deployment> {
        let (resource, target) = (self.resource, &self.configuration.target);
        let Some(field) = self.first_of(TEMPLATE) else {
            let reason = "its template is not in the configuration, so it is not rehearsed";
            self.unchecked.push(resource.gap("template_spec_version_id", reason));
            return None;
        };
        let Some((json, document)) = self.object(field) else {
            let reason = format!(
                "the template of {} is not known, so it is not rehearsed",
                resource.address
            );
            self.unchecked.push(resource.gap(field, reason));
            return None;
        };
        let text =
            |field, default: &EcoString| resource.text(field).unwrap_or_else(|| default.clone());
        let group = text("management_group_id", &target.management_group);
        let is_complete = resource.text("deployment_mode").is_some_and(|mode| mode == "Complete");
        let callers = [resource.callers(), vec![resource.head.clone()]].concat();
        Some(Deployment {
            name: text("name", &resource.address.as_str().into()),
            arguments: self.arguments(&json),
            template: Template {
                json: settle(&json),
                map: Arc::new(Embedded { document, callers }),
            },
            tenant: target.tenant.clone(),
            management_group: group.rsplit('/').next().unwrap_or_default().into(),
            subscription: self.configuration.subscription_of(resource),
            resource_group: text("resource_group_name", &target.resource_group),
            location: text("location", &target.location),
            mode: if is_complete { Mode::Complete } else { Mode::Incremental },
            assumed: Assumed { management_group: true, ..Assumed::default() },
            environment: Default::default(),
            stack: None,
            linked: None,
            templates: Arc::default(),
            observer: Default::default(),
        })
    }

    fn first_of(&self, fields: [&'static str; 2]) -> Option<&'static str> {
        fields.into_iter().find(|field| self.resource.get(field).is_some())
    }

    /// The JSON object in a field; `None` if it is unknown, or is at fault.
    fn object(&mut self, field: &str) -> Option<(Object, Arc<Document>)> {
        let text = self.resource.get(field)?.to_text();
        let place = self.resource.place(field).location;
        let document = Document::new(&text.unwrap_or_default(), place.clone());
        let value = match document.value() {
            Err(_) if document.has_bare_holes() => return None,
            Err(error) => return self.refuse(field, error, None),
            Ok(Value::Unknown(_)) => return None,
            Ok(Value::Object(object)) => object,
            Ok(_) => {
                let message = "it is not an object".to_owned();
                return self.refuse(field, SyntaxError { location: place, message }, None);
            }
        };
        if let Some(error) = document.strict_error() {
            let help =
                "azurerm takes strict JSON: no comments, trailing commas or line ends in strings";
            self.refuse::<()>(field, error, Some(help));
        }
        Some((value, document))
    }

    fn refuse<T>(&mut self, field: &str, error: SyntaxError, help: Option<&str>) -> Option<T> {
        let message = format!("`{field}` is not valid JSON: {}", error.message);
        let diagnostic = Diagnostic::error("invalid-json", error.location, message);
        let mut finding = Finding::from_diagnostic(&diagnostic, false);
        finding.callers = [self.resource.callers(), vec![self.resource.head.clone()]].concat();
        finding.help = help.map(str::to_owned);
        self.faults.push(finding);
        None
    }

    fn arguments(&mut self, template: &Object) -> Vec<Argument> {
        let given = match (self.first_of(PARAMETERS), self.resource.get(TEXT_PARAMETERS)) {
            (Some(field), _) => {
                self.object(field).map(|(all, map)| self.typed_arguments(field, &all, &*map))
            }
            (None, Some(_)) => self.text_arguments(),
            (None, None) => Some(Vec::new()),
        };
        // Any parameter may be among those that are not known, so no default can be relied on.
        given.unwrap_or_else(|| {
            let field = self.first_of(PARAMETERS).unwrap_or(TEXT_PARAMETERS);
            let reason = "these parameters are not known, so all of the template's are unknown";
            self.unchecked.push(self.resource.gap(field, reason));
            let declared = template.get("parameters").and_then(Value::as_object);
            let names = declared.into_iter().flat_map(Object::keys);
            let unknown = |name: &EcoString| argument(name, self.unknown(name), None);
            names.map(unknown).collect()
        })
    }

    fn typed_arguments(&mut self, field: &str, all: &Object, map: &dyn SourceMap) -> Vec<Argument> {
        let is_whole_file = all.contains("$schema") || all.contains("contentVersion");
        let (all, pointer) = match all.get("parameters").and_then(Value::as_object) {
            Some(inner) if is_whole_file => (inner, Pointer::root().key("parameters")),
            _ => (all, Pointer::root()),
        };
        if is_whole_file {
            self.faults.push(self.whole_file(field));
        }
        let known = all.iter().filter(|(name, _)| !has_holes(name));
        let arguments = known.filter_map(|(name, entry)| {
            let value = entry.get("value").cloned().unwrap_or_else(|| self.unknown(name));
            let location = map.locate(&pointer.key(name)).location;
            (!value.is_null()).then(|| argument(name, value, Some(location)))
        });
        arguments.collect()
    }

    /// `az` takes the parameters out of such a file, but azurerm sends what it is given.
    fn whole_file(&self, field: &str) -> Finding {
        let message =
            format!("`{field}` is a whole parameter file, but must be only its `parameters`");
        let mut finding = Finding::new(
            &rules::INVALID_TEMPLATE,
            Severity::Error,
            self.resource.place(field),
            message,
        );
        finding.error = Some(INVALID_CONTENT);
        finding.evidence =
            Some(recorded("https://github.com/hashicorp/terraform-provider-azurerm/issues/8756"));
        finding.help = Some("write `jsonencode(jsondecode(file(…)).parameters)`".to_owned());
        finding.predict_refusal(true, None);
        finding
    }

    fn text_arguments(&self) -> Option<Vec<Argument>> {
        let given = self.resource.get(TEXT_PARAMETERS)?.as_map()?.iter();
        let arguments = given.filter_map(|(name, term)| {
            let text = term.to_text()?;
            let value =
                term.as_unknown().map_or(Value::text(text.as_str()), |_| self.unknown(name));
            let location = term.origin.as_ref().map(|origin| origin.location());
            Some(Argument { is_text: term.is_known(), ..argument(name, value, location) })
        });
        Some(arguments.collect())
    }

    fn unknown(&self, parameter: &str) -> Value {
        Unknown::new(Kind::Any, parameter, &self.resource.address).into()
    }
}

fn argument(name: &EcoString, value: Value, location: Option<Location>) -> Argument {
    Argument { name: name.clone(), value, is_text: false, location }
}

/// Makes each ARM expression with holes either text that can be parsed or, where a hole stands
/// for a piece of its syntax, an unknown.
fn settle(object: &Object) -> Object {
    fn value(original: &Value) -> Value {
        match original {
            Value::Partial(text) if text.starts_with('[') && text.ends_with(']') => {
                match json::bare_holes(text, b'\'').is_empty() {
                    true => Value::String(text.clone()),
                    false => Unknown::new(Kind::Any, "expression", text).into(),
                }
            }
            Value::Array(items) => items.iter().map(value).collect(),
            Value::Object(inner) => settle(inner).into(),
            _ => original.clone(),
        }
    }
    object.iter().map(|(key, member)| (key.clone(), value(member))).collect()
}

/// The source map of a template, which is reached through the resource that deploys it.
struct Embedded {
    document: Arc<Document>,
    callers: Vec<Location>,
}

impl SourceMap for Embedded {
    fn locate(&self, pointer: &Pointer) -> Mapped {
        let inside = self.document.locate(pointer);
        Mapped { callers: [self.callers.clone(), inside.callers].concat(), ..inside }
    }
}
