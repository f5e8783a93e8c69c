//! A template, parsed once and shared by every deployment of it.

mod context;
mod declaration;
mod environment;
pub mod parameters;
mod precedents;
mod schema;
mod scope;
mod size;
mod target_scope;
mod user_function;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use ecow::EcoString;
use rustc_hash::FxHashMap;
use sinew_source::Pointer;

pub use context::{Context, Moment};
pub use declaration::{Declaration, Loop, NestedTemplate, split_body};
pub use environment::Environment;
pub use schema::Checker;
pub use scope::{Missing, Scope};
pub use target_scope::TargetScope;
use user_function::UserFunction;

use crate::{EvalError, Evaluator, Node, Object, Value};

// Azure's documented limits on one template.
pub const MAX_PARAMETERS: usize = 256;
pub const MAX_VARIABLES: usize = 512;
pub const MAX_OUTPUTS: usize = 64;
/// After loops are expanded, and counting those whose condition is false.
pub const MAX_RESOURCES: usize = 800;

#[derive(Debug)]
pub struct Template {
    json: Object,
    parameters: Object,
    /// In the order of `parameters`.
    defaults: Vec<Option<Node>>,
    /// Its keys are in the order of `variables`.
    variable_names: Object,
    variables: Vec<Variable>,
    functions: FxHashMap<String, UserFunction>,
    resources: Arc<[Declaration]>,
    outputs: Vec<Output>,
    size: OnceLock<usize>,
    precedents: precedents::Precedents,
}

/// How a variable or an output gets its value.
#[derive(Debug)]
enum Definition {
    Value(Node),
    Loop { count: Node, input: Node },
}

#[derive(Debug)]
struct Variable {
    name: EcoString,
    pointer: Pointer,
    definition: Definition,
}

#[derive(Debug)]
struct Output {
    name: EcoString,
    declaration: Value,
    condition: Node,
    definition: Definition,
}

/// Parsed templates, so that a module which many deployments share is parsed once.
///
/// It keeps every template that it has seen, so a long-running program makes a new one at times.
#[derive(Debug, Default)]
pub struct Templates(Mutex<FxHashMap<usize, Arc<Template>>>);

impl Templates {
    /// A new one that knows those of `wanted` that this one has parsed.
    pub fn keeping(&self, wanted: &[Object]) -> Self {
        let parsed = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = wanted.iter().filter_map(|json| parsed.get_key_value(&json.address()));
        Self(Mutex::new(kept.map(|(address, it)| (*address, Arc::clone(it))).collect()))
    }

    /// Spares parsing the resources of `variant` again, if they are those of `original`.
    pub fn add_variant(&self, original: &Object, variant: &Object) {
        let resources = original.get("resources").zip(variant.get("resources"));
        if original.address() == variant.address()
            || resources.is_none_or(|(a, b)| !a.is_identical(b))
        {
            return;
        }
        let Ok(original) = self.get(&original.clone().into()) else { return };
        let resources = |_: &Value| Ok(Arc::clone(&original.resources));
        if let Ok(template) = Template::parse_with(&variant.clone().into(), resources) {
            let mut parsed = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            parsed.insert(variant.address(), Arc::new(template));
        }
    }

    pub fn get(&self, json: &Value) -> Result<Arc<Template>, EvalError> {
        let parsed = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let address = json.as_object().map_or(0, Object::address);
        if let Some(template) = parsed().get(&address) {
            return Ok(Arc::clone(template));
        }
        // The template holds its JSON, so no other object can take this address.
        let template = Arc::new(Template::parse(json)?);
        Ok(Arc::clone(parsed().entry(address).or_insert(template)))
    }
}

impl Template {
    /// Checks the structure. Expressions and nested templates are parsed when first needed.
    pub fn parse(json: &Value) -> Result<Self, EvalError> {
        Self::parse_with(json, |resources| declaration::parse(resources).map(Arc::from))
    }

    fn parse_with(
        json: &Value,
        resources: impl FnOnce(&Value) -> Result<Arc<[Declaration]>, EvalError>,
    ) -> Result<Self, EvalError> {
        let object = json.as_object().filter(|object| object.contains("resources"));
        let object = object.ok_or_else(|| EvalError::new(why_no_template(json)))?;
        let parameters = section(object, "parameters", MAX_PARAMETERS)?;
        let defaults = parameters.iter().map(|(name, declaration)| match declaration {
            Value::Object(_) | Value::Unknown(_) => {
                Ok(member(declaration, "defaultValue").map(Node::new))
            }
            other => Err(not_an_object(other).under_key(name).under_key("parameters")),
        });
        let (variable_names, variables) = variables(&section(object, "variables", MAX_VARIABLES)?)?;
        let outputs = section(object, "outputs", MAX_OUTPUTS)?;
        Ok(Self {
            json: object.clone(),
            size: OnceLock::new(),
            precedents: Default::default(),
            defaults: defaults.collect::<Result<_, _>>()?,
            parameters,
            variable_names,
            variables,
            functions: user_function::parse(json.at("functions")),
            resources: resources(json.at("resources"))?,
            outputs: outputs.iter().map(Output::parse).collect::<Result<_, _>>()?,
        })
    }

    pub fn json(&self) -> &Object {
        &self.json
    }

    /// In the order written, each nested child after its parent.
    pub fn resources(&self) -> &[Declaration] {
        &self.resources
    }

    pub fn has_outputs(&self) -> bool {
        !self.outputs.is_empty()
    }

    /// Whether this template evaluates the expressions of one that is nested in it.
    pub fn evaluates(&self, nested: &NestedTemplate) -> bool {
        let version = self.json.get("languageVersion").and_then(Value::as_str);
        nested.is_outer.unwrap_or_else(|| !version.is_some_and(|version| version.starts_with('2')))
    }
}

impl Output {
    fn parse((name, declaration): (&EcoString, &Value)) -> Result<Self, EvalError> {
        let place = |key| Pointer::root().key(name).key(key);
        let definition = match (member(declaration, "value"), declaration.get("copy")) {
            (_, Some(copy)) => {
                Definition::of_loop(copy, &place("copy")).map_err(|error| error.under_key("copy"))
            }
            (Some(value), None) => Ok(Definition::Value(Node::placed(value, &|| place("value")))),
            (None, None) => Err(EvalError::new("an output needs a 'value' or a 'copy'")),
        };
        Ok(Self {
            name: name.clone(),
            declaration: declaration.clone(),
            condition: condition(declaration),
            definition: definition.map_err(|error| error.under_key(name).under_key("outputs"))?,
        })
    }
}

impl Definition {
    fn of_loop(copy: &Value, place: &Pointer) -> Result<Self, EvalError> {
        let input = Node::placed(member(copy, "input").ok_or_else(|| lacks("input"))?, &|| {
            place.key("input")
        });
        Ok(Self::Loop { count: required(copy, "count")?, input })
    }

    fn evaluate(&self, name: &str, evaluator: &mut Evaluator<'_>) -> Result<Value, EvalError> {
        match self {
            Self::Value(node) => evaluator.value(node),
            Self::Loop { count, input } => evaluator.looped(name, count, input),
        }
    }
}

fn variables(section: &Object) -> Result<(Object, Vec<Variable>), EvalError> {
    let (mut names, mut variables) = (Object::new(), Vec::new());
    let mut declare = |name: &str, pointer, definition| {
        if !names.contains(name) {
            names.insert(name, Value::Null);
            variables.push(Variable { name: name.into(), pointer, definition });
        }
    };
    for (name, value) in section.iter() {
        let place = Pointer::root().key("variables").key(name);
        let Some(loops) = value.as_array().filter(|_| name.eq_ignore_ascii_case("copy")) else {
            declare(name, place, Definition::Value(Node::new(value)));
            continue;
        };
        for (position, copy) in loops.iter().enumerate() {
            let place = place.index(position);
            let name = copy.at("name").as_str().ok_or_else(|| lacks("name").at(&place))?;
            let definition = Definition::of_loop(copy, &place).map_err(|error| error.at(&place))?;
            declare(name, place, definition);
        }
    }
    Ok((names.open_like(section), variables))
}

fn section(template: &Object, name: &str, limit: usize) -> Result<Object, EvalError> {
    let section = match template.get(name) {
        None | Some(Value::Null) => Ok(Object::new()),
        Some(Value::Object(section)) if section.len() <= limit => Ok(section.clone()),
        Some(Value::Object(section)) => Err(EvalError::new(format!(
            "the template has {} {name}, but Azure allows {limit}",
            section.len()
        ))),
        Some(Value::Unknown(section)) => Ok(Object::new().with_rest(section.clone())),
        Some(other) => Err(not_an_object(other)),
    };
    section.map_err(|error| error.under_key(name))
}

fn condition(owner: &Value) -> Node {
    Node::new(member(owner, "condition").unwrap_or(&Value::Bool(true)))
}

fn required(owner: &Value, key: &str) -> Result<Node, EvalError> {
    member(owner, key).map(Node::new).ok_or_else(|| lacks(key))
}

/// A template that Terraform builds may have an unknown in place of any part.
fn member<'a>(owner: &'a Value, key: &str) -> Option<&'a Value> {
    if matches!(owner, Value::Unknown(_)) { Some(owner) } else { owner.get(key) }
}

fn lacks(key: &str) -> EvalError {
    EvalError::new(format!("the property '{key}' is missing"))
}

fn not_an_object(found: &Value) -> EvalError {
    EvalError::new(format!("this must be an object, but is {}", found.kind().described()))
}

fn why_no_template(json: &Value) -> String {
    let schema = json.at("$schema").as_str().unwrap_or_default().to_ascii_lowercase();
    match json {
        _ if schema.contains("deploymentparameters") => {
            "this is a parameter file, not a template".into()
        }
        Value::Object(_) => "this is not an ARM template: it has no 'resources'".into(),
        other => format!("this is not an ARM template: it is {}", other.kind().described()),
    }
}
