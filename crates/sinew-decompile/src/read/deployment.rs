//! Nested and linked deployments, as modules. One that no module can stand for stays a resource.

use std::path::PathBuf;
use std::rc::Rc;

use sinew_arm::{Object, TargetScope, Value, json, parameters};
use sinew_source::{Pointer, Severity, normalize_path};

use super::escapes::{has_expressions, unescaped};
use super::{Job, Reader};
use crate::link::Ids;
use crate::model::{Evaluation, Module, Resource, Source, lower};
use crate::symbols::Role;
use crate::term::{Op, Term};
use crate::{MAX_DEPTH, MAX_TEMPLATES, names};

/// What a module declaration has a place for, or sets itself.
const KEYS: &str = "apiVersion comments condition copy dependsOn identity location metadata name \
    properties resourceGroup scope subscriptionId type";
const PROPERTIES: &str = "expressionEvaluationOptions mode parameters template templateLink";

impl Reader<'_, '_> {
    /// Makes a module of a deployment, and says whether it did.
    pub(super) fn module(&mut self, resource: &mut Resource, json: &Value) -> bool {
        let at = resource.pointer.clone();
        let (properties, inside) = (json.at("properties"), &at.key("properties"));
        let is_complete =
            properties.at("mode").as_str().is_some_and(|it| lower(it) != "incremental");
        let level = Ids::new(&self.run.symbols, self.template.setting()).level_of(&resource.place);
        let module = match (properties.at("template"), properties.at("templateLink")) {
            _ if resource.is_existing => None,
            _ if self.run.depth >= MAX_DEPTH || self.run.templates >= MAX_TEMPLATES => {
                self.missing(
                    &at,
                    format!(
                        "at most {MAX_TEMPLATES} templates are decompiled, at most {MAX_DEPTH} deep"
                    ),
                );
                Some(Rc::default())
            }
            (template @ Value::Object(_), _) if !is_inert(template) => {
                Some(self.nested(resource, properties, level))
            }
            (Value::Null, Value::Object(_))
                if !is_complete && properties.get("parametersLink").is_none() =>
            {
                self.linked(properties, level, &inside.key("templateLink"))
            }
            _ => None,
        };
        let Some(module) = module else { return false };
        if is_complete {
            self.tell(
                Severity::Warning,
                &inside.key("mode"),
                "a module's mode is always Incremental",
            );
        }
        self.report_unread(json, KEYS, &at);
        self.report_unread(properties, PROPERTIES, inside);
        self.report_location(json, level, &at);
        let given = self.member(properties, "parameters", inside);
        let arguments = self.arguments(given, &module);
        let identity = self.member(json, "identity", &at).map(|it| (Term::text("identity"), it));
        let arguments = (arguments != Term::object([])).then(|| (Term::text("params"), arguments));
        resource.body = Term::object(identity.into_iter().chain(arguments));
        self.template.has_symbolic_names |= module.has_secure_outputs;
        resource.module = Some(module);
        true
    }

    fn report_location(&mut self, json: &Value, level: TargetScope, at: &Pointer) {
        let is_group = self.template.level == TargetScope::ResourceGroup;
        let function = if is_group { "resourceGroup" } else { "deployment" };
        let usual = Term::call(function, []).member("location");
        let written =
            self.member(json, "location", at).filter(|_| level != TargetScope::ResourceGroup);
        if written.is_some_and(|it| self.run.symbols.normal(&it) != usual) {
            let message =
                format!("a module's deployment is always kept in `{function}().location`");
            self.tell(Severity::Note, &at.key("location"), message);
        }
    }

    fn nested(
        &mut self,
        resource: &Resource,
        properties: &Value,
        level: TargetScope,
    ) -> Rc<Module> {
        let json = properties.at("template");
        let is_outer = match properties.at("expressionEvaluationOptions.scope").as_str() {
            Some(scope) => scope.eq_ignore_ascii_case("outer"),
            None => !self.json.at("languageVersion").as_str().is_some_and(|it| it.starts_with('2')),
        };
        // Whatever evaluates this template evaluates the nested one too, even one of inner scope.
        let mut frames = self.frames[..self.frames.len() - usize::from(!is_outer)].to_vec();
        let mut json = json.clone();
        while !frames.is_empty() && !has_expressions(&json) {
            json = unescaped(&json);
            frames.remove(0);
        }
        let ids = Ids::new(&self.run.symbols, self.template.setting());
        let evaluation = match self.template.evaluation {
            _ if frames.is_empty() => Evaluation::Inner,
            elsewhere @ Evaluation::OuterElsewhere(_)
                if frames[0].number != self.template.number =>
            {
                elsewhere
            }
            _ if ids.is_own(&ids.container(&resource.place)) => Evaluation::Outer,
            _ => Evaluation::OuterElsewhere(self.template.level),
        };
        let is_closed = frames.is_empty();
        let is_same = |it: &&(Value, TargetScope, _)| is_closed && it.1 == level && it.0 == json;
        if let Some((_, _, module)) = self.run.nested.iter().find(is_same) {
            return Rc::clone(module);
        }
        let path = self.run.module_path(&names::of_module(resource, &self.run.symbols));
        let source = Rc::clone(&self.template.source);
        let pointer = resource.pointer.key("properties").key("template");
        let job = Job { json: &json, source, pointer, path, level, evaluation, frames };
        let module = self.run.translate_module(job);
        self.run.nested.extend(is_closed.then(|| (json, level, Rc::clone(&module))));
        module
    }

    fn linked(
        &mut self,
        properties: &Value,
        level: TargetScope,
        at: &Pointer,
    ) -> Option<Rc<Module>> {
        let link = properties.at("templateLink");
        let key = ["relativePath", "uri", "id"].into_iter().find(|key| !link.at(key).is_null())?;
        let (target, at) = (self.member(link, key, at)?, &at.key(key));
        let target = self.run.symbols.normal(&target);
        let given = properties.at("parameters");
        let module = match key {
            "id" => target.as_text().and_then(template_spec),
            "uri" => after_base(&target).and_then(|path| self.linked_file(path, level, given)),
            _ => target.as_text().and_then(|path| self.linked_file(path, level, given)),
        };
        let (severity, message) = match (&module, key) {
            (Some(_), "uri") => (
                Severity::Note,
                "this link is taken to mean the file beside the template, which is now a module",
            ),
            (Some(_), _) => return module,
            (None, "id") => (
                Severity::Warning,
                "a module cannot compute its template spec, so this stays a deployment resource",
            ),
            (None, _) => (
                Severity::Warning,
                "no file here is the linked template and takes these parameters, so this stays a \
                 deployment resource",
            ),
        };
        self.tell(severity, at, message);
        module
    }

    fn linked_file(
        &mut self,
        relative: &str,
        level: TargetScope,
        given: &Value,
    ) -> Option<Rc<Module>> {
        let from = self.template.source.file.path();
        let bases = [from, self.run.request.source.path()];
        let paths =
            bases.map(|it| normalize_path(&it.with_file_name(relative.trim_start_matches('/'))));
        let file = paths.iter().find_map(|path| self.run.request.files.source(path).ok())?;
        let json = json::parse(file.text())
            .ok()
            .filter(|it| parameters::is_template(it) && takes(it, given))?;
        let key: (PathBuf, _) = (file.path().into(), level);
        if let Some(module) = self.run.linked.get(&key) {
            // It is absent while the file is being read, so a link to itself stays a link.
            return module.clone();
        }
        self.run.linked.insert(key.clone(), None);
        let (path, source) = (self.run.linked_path(file.path()), Source::new(&file));
        let (pointer, frames) = Default::default();
        let evaluation = Evaluation::Inner;
        let job = Job { json: &json, source, pointer, path, level, evaluation, frames };
        let module = self.run.translate_module(job);
        self.run.linked.insert(key, Some(Rc::clone(&module)));
        Some(module)
    }

    /// A module's `params`, from a deployment's `parameters`.
    fn arguments(&mut self, given: Option<Term>, module: &Module) -> Term {
        let given = given.unwrap_or(Term::object([]));
        let captured = module.captured.iter().map(|(name, it)| (Term::text(name), it.clone()));
        let entries = self.run.symbols.resolved(&given).clone();
        if entries.op == Op::Object {
            let named = entries.members().map(|(key, entry)| {
                let name = key.as_text().and_then(|it| module.parameters.get(&lower(it)));
                (name.map_or(key.clone(), Term::text), argument(entry))
            });
            return Term::object(named.chain(captured));
        }
        let values = match given.as_call() {
            Some(("mapValues", [values, wrap])) if is_wrapping(wrap) => values.clone(),
            _ => {
                let entry = self.declare(Role::Local, "entry");
                let value = Term::from(Op::Name(entry)).member("value");
                Term::call("mapValues", [given, Term::new(Op::Lambda(vec![entry]), [value])])
            }
        };
        match module.captured.is_empty() {
            true => values,
            false => Term::call("union", [values, Term::object(captured)]),
        }
    }
}

/// The value in `{"value": …}`. A Key Vault reference is a call until its vault is declared.
fn argument(entry: &Term) -> Term {
    let secret = entry.get("reference").and_then(|it| {
        let (vault, name) = (it.get("keyVault")?.get("id")?, it.get("secretName")?);
        Some([vault, name].into_iter().chain(it.get("secretVersion")).cloned())
    });
    match (entry.get("value"), secret, entry.as_call()) {
        (Some(value), ..) => value.clone(),
        (_, Some(arguments), _) => Term::call("getSecret", arguments),
        (_, _, Some(("if", [condition, yes, no]))) => {
            Term::call("if", [condition.clone(), argument(yes), argument(no)])
        }
        _ if matches!(entry.op, Op::Null | Op::Object) => Op::Null.into(),
        _ => entry.clone().member("value"),
    }
}

/// Whether it is `it => { value: it }`.
fn is_wrapping(lambda: &Term) -> bool {
    let Op::Lambda(parameters) = &lambda.op else { return false };
    parameters.first().is_some_and(|it| argument(&lambda.args[0]).op == Op::Name(*it))
}

/// Such a template only leaves a record, as those that attribute usage do, and needs no file.
fn is_inert(template: &Value) -> bool {
    let lacks = |key| match template.at(key) {
        Value::Array(items) => items.is_empty(),
        other => other.as_object().is_none_or(Object::is_empty),
    };
    lacks("resources")
        && lacks("parameters")
        && !has_expressions(template)
        && unescaped(template) == *template
}

/// Whether it declares all that is given, and is given all that it needs.
fn takes(template: &Value, given: &Value) -> bool {
    let [declared, named] =
        [template.at("parameters"), given].map(|it| it.as_object().cloned().unwrap_or_default());
    let is_optional =
        |it: &Value| ["defaultValue", "nullable", "$ref"].iter().any(|key| it.get(key).is_some());
    given.as_str().is_some()
        || named.keys().all(|name| declared.contains(name))
            && declared.iter().all(|(name, it)| named.contains(name) || is_optional(it))
}

/// The path in `uri(BASE, 'PATH')` or `'${BASE}/PATH'`, before any token.
fn after_base(uri: &Term) -> Option<&str> {
    let rest = match (uri.as_call(), &uri.args[..]) {
        (Some(("uri", [base, rest])), _) if base.as_text().is_none() => rest,
        (None, [base, rest, ..]) if uri.op == Op::Interpolation && base.as_text().is_none() => rest,
        _ => return None,
    };
    let start = rest.args.first().filter(|_| rest.op == Op::Interpolation).unwrap_or(rest);
    start.as_text()?.split('?').next()
}

fn template_spec(id: &str) -> Option<Rc<Module>> {
    let segments = Vec::from_iter(id.split('/'));
    let ["", _, subscription, _, group, _, _, kind, name, _, version] = segments[..] else {
        return None;
    };
    let template_spec = format!("ts:{subscription}/{group}/{name}:{version}");
    kind.eq_ignore_ascii_case("templateSpecs")
        .then(|| Rc::new(Module { template_spec, ..Module::default() }))
}
