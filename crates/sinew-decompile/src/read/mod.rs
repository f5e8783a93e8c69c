//! Reads a template's JSON into the model.

mod comments;
mod deployment;
mod escapes;
mod expression;
mod resource;
mod schema;

use std::path::PathBuf;
use std::rc::Rc;

use ecow::{EcoString, eco_format};
use sinew_arm::template::MAX_RESOURCES;
use sinew_arm::{EvalError, Kind, Object, TargetScope, Value};
use sinew_compiler::marks::{EXPORT_MARK, EXPORTED_VARIABLES};
use sinew_source::{Pointer, Severity};

pub(crate) use comments::Comments;
pub(crate) use schema::is_secure;

use crate::Run;
use crate::model::{Evaluation, Function, Source, Table, Template, Typed, lower};
use crate::simplify::simplified;
use crate::symbols::{Role, Symbol};
use crate::term::{Op, Term};

const SECTIONS: &str = "$schema apiProfile contentVersion definitions extensions functions imports \
    languageVersion metadata outputs parameters resources variables";

/// A template to be read, and what its caller has decided about it.
pub(crate) struct Job<'j> {
    pub json: &'j Value,
    pub source: Rc<Source>,
    pub pointer: Pointer,
    pub path: PathBuf,
    pub level: TargetScope,
    pub evaluation: Evaluation,
    /// The templates that evaluate its expressions before it does, outermost first.
    pub frames: Vec<Frame>,
}

/// What names mean in one template.
#[derive(Clone)]
pub(crate) struct Frame {
    number: usize,
    names: Rc<Names>,
    resource_loop: Option<(EcoString, Symbol)>,
}

#[derive(Clone, Default)]
struct Names {
    parameters: Table<Symbol>,
    variables: Table<Symbol>,
    functions: Table<Symbol>,
}

struct Reader<'r, 'a> {
    run: &'r mut Run<'a>,
    template: Template,
    json: &'r Value,
    /// The template's own is the last.
    frames: Vec<Frame>,
    /// The loops of properties, and the lambdas' variables, that are open.
    loops: Vec<(EcoString, Symbol)>,
    locals: Vec<(EcoString, Symbol)>,
}

pub(crate) fn read(run: &mut Run<'_>, job: Job<'_>) -> Template {
    let Job { json, source, pointer, path, level, evaluation, mut frames } = job;
    run.templates += 1;
    let number = run.templates;
    frames.push(Frame { number, names: Rc::default(), resource_loop: None });
    let (comments, metadata, types, definitions, functions) = Default::default();
    let (parameters, variables, resources, outputs) = Default::default();
    let template = Template {
        number,
        source,
        path,
        level,
        evaluation,
        has_symbolic_names: json.get("languageVersion").is_some(),
        comments,
        metadata,
        types,
        definitions,
        functions,
        parameters,
        variables,
        resources,
        outputs,
    };
    let mut reader = Reader { run, template, json, frames, loops: Vec::new(), locals: Vec::new() };
    reader.sections(&pointer);
    reader.template
}

/// Within Azure's limits, which also bound the work. One with a `$schema` may lack `resources`.
pub(crate) fn check_structure(json: &Value) -> Result<(), EvalError> {
    let is_template =
        lower(json.at("$schema").as_str().unwrap_or_default()).contains("template.json");
    let whole = json
        .as_object()
        .filter(|_| is_template)
        .map(|it| it.clone().with("resources", json.at("resources").clone()));
    let count =
        sinew_arm::Template::parse(&whole.map_or(json.clone(), Value::from))?.resources().len();
    let message = format!("the template has {count} resources, but Azure allows {MAX_RESOURCES}");
    if count > MAX_RESOURCES { Err(EvalError::new(message).under_key("resources")) } else { Ok(()) }
}

/// The members of a section, each with its place.
fn members<'j>(
    owner: &'j Value,
    section: &str,
    at: &Pointer,
) -> Vec<(&'j EcoString, &'j Value, Pointer)> {
    let all = owner.get(section).and_then(Value::as_object).into_iter().flat_map(Object::iter);
    all.map(|(name, it)| (name, it, at.key(section).key(name))).collect()
}

impl<'r> Reader<'r, '_> {
    fn sections(&mut self, at: &Pointer) {
        if let Err(error) = check_structure(self.json) {
            self.missing(&at.join(&error.pointer), error.message);
            return;
        }
        self.definitions(at);
        let functions = self.declare_functions(at);
        let variables = self.declare_variables(at);
        self.parameters(at);
        self.functions(functions);
        self.variables(variables);
        self.resources_in(self.json, None, at);
        self.outputs(at);
        self.header(at);
    }

    fn header(&mut self, at: &Pointer) {
        let json = self.json;
        self.template.comments = self.template.source.take_comments(at);
        for (name, value, _) in members(json, "metadata", at) {
            if !sinew_syntax::is_identifier(name) && name != EXPORTED_VARIABLES
                || name.starts_with('_') && !["_generator", EXPORTED_VARIABLES].contains(&&**name)
            {
                self.template.comments.push(format!("{name}: {value}"));
            } else if !name.starts_with('_') {
                let value = self.constant(value, &at.key("metadata").key(name));
                self.template.metadata.push((name.clone(), value));
            }
        }
        if json.at("contentVersion").as_str().is_some_and(|it| it != "1.0.0.0") {
            let message = "Bicep always writes the `contentVersion` 1.0.0.0";
            self.tell(Severity::Note, &at.key("contentVersion"), message);
        }
        for (name, _, at) in
            ["imports", "extensions"].into_iter().flat_map(|it| members(json, it, at))
        {
            let message = format!(
                "the template does not say where the extension '{name}' comes from; write its \
                 `extension` statement by hand"
            );
            self.missing(&at, message);
        }
        self.report_unread(json, SECTIONS, at);
    }

    fn parameters(&mut self, at: &Pointer) {
        let declared = members(self.json, "parameters", at);
        for (name, json, at) in &declared {
            let typed = self.typed(Role::Parameter, name, json, "defaultValue", at);
            self.names().parameters.entry(lower(name)).or_insert(typed.symbol);
            self.template.parameters.push(typed);
        }
        for (position, (_, json, at)) in declared.iter().enumerate() {
            let Some(default) = json.get("defaultValue") else { continue };
            let default = self.value(default, &at.key("defaultValue"));
            let is_above_groups =
                self.template.level != TargetScope::ResourceGroup && self.frames.len() == 1;
            if is_above_groups && default == Term::call("resourceGroup", []).member("location") {
                let message =
                    "there is no resource group at this scope, so this default is left out";
                self.tell(Severity::Warning, &at.key("defaultValue"), message);
                continue;
            }
            let parameter = &mut self.template.parameters[position];
            let meaning = &mut self.run.symbols[parameter.symbol];
            if default.op == Op::Null {
                parameter.schema.insert("nullable", true);
                self.template.has_symbolic_names = true;
                continue;
            }
            // Old templates quote such defaults.
            let unquoted = default.as_text().and_then(|text| match meaning.kind {
                Kind::Int => text.trim().parse().ok().map(Op::Int),
                Kind::Bool => lower(text.trim()).parse().ok().map(Op::Bool),
                _ => None,
            });
            meaning.value = Some(unquoted.map_or(default, Term::from));
            parameter.value = meaning.value.clone();
        }
    }

    /// Gives each variable's JSON, and whether that is a loop.
    fn declare_variables(&mut self, at: &Pointer) -> Vec<(&'r Value, bool)> {
        let mut found = Vec::new();
        let exported = self.json.at("metadata").get(EXPORTED_VARIABLES).and_then(Value::as_array);
        for (name, json, at) in members(self.json, "variables", at) {
            let loops = json.as_array().filter(|_| name.eq_ignore_ascii_case("copy"));
            let named = |(n, it): (_, &'r Value)| (it.at("name").as_str(), it, at.index(n));
            let all = match loops {
                Some(loops) => loops.iter().enumerate().map(named).collect(),
                None => vec![(Some(name.as_str()), json, at.clone())],
            };
            for (name, json, pointer) in all {
                let symbol = self.declare(Role::Variable, name.unwrap_or_default());
                self.names().variables.entry(lower(name.unwrap_or_default())).or_insert(symbol);
                let export =
                    exported.into_iter().flatten().find(|it| it.at("name").as_str() == name);
                let schema = Object::from_iter(export.map(|it| {
                    let description = it.get("description").map(|it| ("description", it.clone()));
                    ("metadata", Object::from_iter(description).with(EXPORT_MARK, true).into())
                }));
                let comments = self.template.source.take_comments(&pointer);
                self.template.variables.push(Typed {
                    symbol,
                    pointer,
                    comments,
                    schema,
                    value: None,
                });
                found.push((json, loops.is_some()));
            }
        }
        found
    }

    fn variables(&mut self, declared: Vec<(&Value, bool)>) {
        for (position, (json, is_loop)) in declared.into_iter().enumerate() {
            let Typed { symbol, pointer, .. } = &self.template.variables[position];
            let (symbol, at) = (*symbol, pointer.clone());
            let value = if is_loop { self.looped(json, &at) } else { self.raw(json, &at) };
            self.run.symbols[symbol].value = Some(value);
        }
        let symbols = &mut self.run.symbols;
        for variable in &mut self.template.variables {
            variable.value =
                symbols[variable.symbol].value.clone().map(|it| simplified(it, symbols));
            symbols[variable.symbol].value.clone_from(&variable.value);
        }
    }

    fn declare_functions(&mut self, at: &Pointer) -> Vec<&'r Value> {
        let mut found = Vec::new();
        for (n, group) in self.json.at("functions").as_array().into_iter().flatten().enumerate() {
            let namespace = group.at("namespace").as_str().unwrap_or_default();
            for (name, json, at) in members(group, "members", &at.key("functions").index(n)) {
                let mut declared =
                    self.typed(Role::Function, name, json.at("output"), "value", &at);
                declared.schema =
                    self.without_decorators(declared.schema, &format!("{name}Result"));
                self.names()
                    .functions
                    .insert(lower(&format!("{namespace}.{name}")), declared.symbol);
                let metadata = self.metadata(json, &at);
                self.template.functions.push(Function {
                    declared,
                    metadata,
                    parameters: Vec::new(),
                });
                self.template.has_symbolic_names = true;
                found.push(json);
            }
        }
        found
    }

    fn functions(&mut self, declared: Vec<&Value>) {
        for (position, json) in declared.into_iter().enumerate() {
            let at = self.template.functions[position].declared.pointer.clone();
            let outer = std::mem::take(&mut self.names().parameters);
            for (n, it) in json.at("parameters").as_array().into_iter().flatten().enumerate() {
                let name = it.at("name").as_str().unwrap_or_default();
                let Typed { symbol, schema, .. } =
                    self.typed(Role::Local, name, it, "name", &at.key("parameters").index(n));
                self.names().parameters.insert(lower(name), symbol);
                let schema = self.without_decorators(schema, &eco_format!("{name}Type"));
                self.template.functions[position].parameters.push((symbol, schema));
            }
            let body = self.value(json.at("output.value"), &at.key("output").key("value"));
            self.template.functions[position].declared.value = Some(body);
            self.names().parameters = outer;
        }
    }

    fn outputs(&mut self, at: &Pointer) {
        for (name, json, at) in members(self.json, "outputs", at) {
            let mut output = self.typed(Role::Local, name, json, "value copy condition", &at);
            let mut value = match json.get("copy") {
                Some(copy) => simplified(self.looped(copy, &at.key("copy")), &self.run.symbols),
                None => self.value(json.at("value"), &at.key("value")),
            };
            let condition = self.member(json, "condition", &at);
            if let Some(condition) = condition.filter(|it| it.op != Op::Bool(true)) {
                let message = "an output of Bicep has no condition, so this one is null where it \
                               was absent";
                self.tell(Severity::Note, &at.key("condition"), message);
                value = Term::call("if", [condition, value, Op::Null.into()]);
                output.schema.insert("nullable", true);
            }
            self.template.has_symbolic_names |=
                output.schema.contains("nullable") || is_secure(&output.schema);
            self.template.outputs.push(Typed { value: Some(value), ..output });
        }
    }

    fn names(&mut self) -> &mut Names {
        let own = self.frames.len() - 1;
        Rc::make_mut(&mut self.frames[own].names)
    }

    fn declare(&mut self, role: Role, name: &str) -> Symbol {
        self.run.symbols.declare(role, name, self.template.number)
    }

    fn report_unread(&mut self, json: &Value, known: &str, at: &Pointer) {
        let is_known = |key: &&EcoString| known.split(' ').any(|it| it.eq_ignore_ascii_case(key));
        for key in json.as_object().into_iter().flat_map(Object::keys).filter(|it| !is_known(it)) {
            let message = format!("Bicep has no place for `{key}` here, so it is left out");
            self.tell(Severity::Warning, &at.key(key), message);
        }
    }

    fn tell(&mut self, severity: Severity, at: &Pointer, message: impl Into<String>) {
        self.run.tell(severity, self.template.source.locate(at), message);
    }

    /// Reports what cannot be expressed, and gives what stands in its place.
    fn missing(&mut self, at: &Pointer, message: impl Into<String>) -> Term {
        self.tell(Severity::Error, at, message);
        Op::Missing.into()
    }
}
