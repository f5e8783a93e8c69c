//! Writes the model as Bicep, which is valid but not yet laid out.

mod term;
mod text;
mod types;

use std::path::Path;

use ecow::EcoString;
use rustc_hash::FxHashSet;
use sinew_arm::{Object, TargetScope, Value, object};
use sinew_compiler::relative_path;

pub(crate) use text::{comments, quoted, section};

use crate::model::{Function, Resource, Table, Template, Typed};
use crate::names::{self, Names};
use crate::symbols::{Role, Symbol, Symbols};
use crate::term::{Op, Term};
use term::Loops;

struct Printer<'p> {
    symbols: &'p Symbols,
    names: &'p Names,
    resources: &'p [Resource],
    definitions: Option<&'p Table<Symbol>>,
    /// The names of the file's declarations, which hide built-in ones.
    globals: FxHashSet<&'p str>,
    locals: Vec<(Symbol, EcoString)>,
    /// Within a string, nothing may take a new line.
    is_flat: bool,
}

pub(crate) fn template(template: &Template, symbols: &Symbols, names: &Names) -> String {
    let mut printer = Printer::new(symbols, names);
    (printer.resources, printer.definitions) = (&template.resources, Some(&template.definitions));
    let mut blocks = vec![comments(&template.comments)];
    if template.level != TargetScope::ResourceGroup {
        blocks.push(format!("targetScope = '{}'\n", template.level.function()));
    }
    let metadata = template.metadata.iter();
    blocks.push(
        metadata
            .map(|(name, it)| format!("metadata {name} = {}\n", printer.value(&Term::data(it))))
            .collect(),
    );
    blocks.push(section(template.parameters.iter().map(|it| printer.parameter(it))));
    blocks.extend(template.types.iter().map(|it| printer.declaration("type", it)));
    blocks.extend(template.functions.iter().map(|it| printer.function(it)));
    blocks.push(section(template.variables.iter().map(|it| printer.declaration("var", it))));
    let mut resources = Vec::from_iter(&template.resources);
    resources.sort_by_key(|it| !it.pointer.as_str().is_empty());
    blocks.extend(resources.into_iter().map(|it| printer.resource(it, &template.path)));
    blocks.push(section(template.outputs.iter().map(|it| printer.declaration("output", it))));
    blocks.retain(|it| !it.is_empty());
    blocks.join("\n")
}

/// A value that uses no symbol.
pub(crate) fn constant(term: &Term) -> String {
    Printer::new(&Symbols::default(), &Names::default()).value(term)
}

impl<'p> Printer<'p> {
    fn new(symbols: &'p Symbols, names: &'p Names) -> Self {
        let globals = names.iter().filter(|(symbol, _)| symbols[**symbol].role != Role::Local);
        let globals = globals.map(|(_, name)| name.as_str()).collect();
        Self {
            symbols,
            names,
            resources: &[],
            definitions: None,
            globals,
            locals: Vec::new(),
            is_flat: false,
        }
    }

    fn parameter(&mut self, parameter: &Typed) -> String {
        let mut schema = parameter.schema.clone();
        let has_structure = ["$ref", "items", "properties"].iter().any(|it| schema.contains(it));
        let allowed = schema.remove("allowedValues");
        let Some(allowed) = allowed
            .as_ref()
            .and_then(Value::as_array)
            .filter(|it| !it.is_empty() && !has_structure)
        else {
            return self.declaration("param", parameter);
        };
        let allowed = Vec::from_iter(allowed.iter().map(|it| self.value(&Term::data(it))));
        let allowed = format!(
            "@{}({})\nparam",
            self.builtin("sys", "allowed"),
            self.list(('[', ']'), &allowed, false)
        );
        self.with_schema(&allowed, parameter, &schema)
    }

    fn declaration(&mut self, keyword: &str, declared: &Typed) -> String {
        self.with_schema(keyword, declared, &declared.schema)
    }

    fn with_schema(&mut self, start: &str, declared: &Typed, schema: &Object) -> String {
        let (head, name) =
            (comments(&declared.comments) + &self.decorators(schema), self.name(declared.symbol));
        let role = self.symbols[declared.symbol].role;
        let annotation = match role {
            Role::Variable => String::new(),
            Role::Type => format!(" = {}", self.type_of(schema)),
            _ => format!(" {}", self.type_of(schema)),
        };
        let loops = if role == Role::Parameter { Loops::Nowhere } else { Loops::Here };
        let value = declared.value.as_ref().map(|it| format!(" = {}", self.term(it, loops)));
        format!("{head}{start} {name}{annotation}{}\n", value.unwrap_or_default())
    }

    fn function(&mut self, Function { declared, metadata, parameters }: &Function) -> String {
        let head = comments(&declared.comments)
            + &self.decorators(&object! { "metadata" => metadata.clone() });
        let body = declared.value.clone().unwrap_or(Op::Null.into());
        let types = Vec::from_iter(parameters.iter().map(|it| self.type_of(&it.1)));
        let (name, returns) = (self.name(declared.symbol), self.type_of(&declared.schema));
        let names = self.declare(&Vec::from_iter(parameters.iter().map(|it| it.0)), &[&body]);
        let parameters =
            Vec::from_iter(names.iter().zip(types).map(|(name, it)| format!("{name} {it}")));
        let body = self.value(&body);
        self.locals.clear();
        format!("{head}func {name}({}) {returns} => {body}\n", parameters.join(", "))
    }

    fn resource(&mut self, resource: &Resource, file: &Path) -> String {
        let mut head = comments(&resource.comments);
        let batch_size = resource.each.as_ref().and_then(|it| it.batch_size).map(Value::Int);
        for (name, value) in [
            ("description", resource.description.clone().map(Value::from)),
            ("batchSize", batch_size),
        ] {
            head.extend(value.map(|it| self.decorator(name, Some(&it))));
        }
        for (name, arguments) in &resource.options {
            head +=
                &format!("@{}({})\n", self.builtin("sys", name), self.arguments(&arguments.args));
        }
        let (keyword, target) = match resource.module.as_deref() {
            Some(module) => (
                "module",
                module
                    .path
                    .as_ref()
                    .map_or(module.template_spec.clone(), |it| relative_path(file, it)),
            ),
            None if resource.api_version.is_empty() => {
                ("resource", format!("{}@TODO", resource.resource_type))
            }
            None => ("resource", format!("{}@{}", resource.resource_type, resource.api_version)),
        };
        let existing = if resource.is_existing { " existing" } else { "" };
        head +=
            &format!("{keyword} {} {}{existing} = ", self.name(resource.symbol), quoted(&target));

        let terms = Vec::from_iter(resource.terms().chain(&resource.depends_on));
        let header = resource.each.as_ref().map(|it| self.header(it.variables, &it.over, &terms));
        let condition = resource.condition.as_ref().map(|it| format!("if ({}) ", self.value(it)));
        let own = [
            ("parent", &resource.parent),
            ("name", &Some(resource.name.clone())),
            ("scope", &resource.scope),
        ];
        let own = Term::object(
            own.into_iter().filter_map(|(key, it)| Some((Term::text(key), it.clone()?))),
        );
        let mut members = [self.members(&own, false), self.members(&resource.body, true)].concat();
        if !resource.depends_on.is_empty() {
            let awaited = Vec::from_iter(resource.depends_on.iter().map(|it| self.value(it)));
            members.push(format!("dependsOn: {}", self.list(('[', ']'), &awaited, false)));
        }
        self.locals.clear();
        let body = condition.unwrap_or_default() + &self.list(('{', '}'), &members, false);
        match header {
            Some(header) => format!("{head}[{header}: {body}]\n"),
            None => format!("{head}{body}\n"),
        }
    }

    fn name(&self, symbol: Symbol) -> EcoString {
        let local = self.locals.iter().rfind(|it| it.0 == symbol).map(|it| &it.1);
        local.or(self.names.get(&symbol)).cloned().unwrap_or("TODO".into())
    }

    /// Brings variables into scope, under names that hide nothing which their body uses.
    fn declare(&mut self, declared: &[Symbol], body: &[&Term]) -> Vec<EcoString> {
        let mut used: FxHashSet<&EcoString> = FxHashSet::default();
        for term in body {
            term.walk(&mut |it| match it.op {
                Op::Name(symbol) | Op::Apply(symbol) => used.extend(self.names.get(&symbol)),
                Op::Resource(at) => used.extend(self.names.get(&self.resources[at].symbol)),
                _ => {}
            });
        }
        Vec::from_iter(declared.iter().map(|symbol| {
            let is_taken = |name: &str| {
                used.iter().any(|it| *it == name) || self.locals.iter().any(|it| it.1 == name)
            };
            let name = names::of_local(*symbol, self.symbols, is_taken);
            self.locals.push((*symbol, name.clone()));
            name
        }))
    }

    fn builtin(&self, namespace: &str, name: &str) -> String {
        let is_hidden = self.globals.contains(name) || self.locals.iter().any(|it| it.1 == name);
        if is_hidden { format!("{namespace}.{name}") } else { name.into() }
    }
}
