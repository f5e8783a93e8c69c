//! The sections of a template, from the declarations that fill them.

use ecow::{EcoString, eco_format};
use rustc_hash::FxHashMap;
use sinew_arm::Object;
use sinew_syntax::{Decl, DeclId, DeclKind, ExprId, ExprKind, Function};

use super::{Local, Lowerer, Template, unknown_value};
use crate::exports::{ExportKind, FUNCTION_NAMESPACE};
use crate::marks::{EXPORT_MARK, EXPORTED_VARIABLES};
use crate::model::Reference;
use crate::term::{Entry, Term, TermKind};

/// Starts the names of variables that hold what a `load…` function read.
pub(super) const LOADED: &str = "$fxv#";

impl Lowerer<'_, '_> {
    pub(super) fn template(&mut self) -> Template {
        let tree = self.tree;
        let mut template = Template {
            target_scope: self.model.target_scope,
            has_symbolic_names: self.has_symbolic_names,
            metadata: Vec::new(),
            definitions: Vec::new(),
            functions: Vec::new(),
            parameters: Vec::new(),
            variables: self.loaded_variables(),
            extensions: Vec::new(),
            takes_extension_configs: self.model.takes_extension_configs,
            resources: Vec::new(),
            outputs: Vec::new(),
            unknowns: Object::new(),
            external_inputs: Vec::new(),
            deferred: Vec::new(),
            origins: self.imports.origins(),
        };
        self.draft_definitions();
        let mut values = self.values_in_order();
        for &id in &tree.top_level {
            let decl = &tree[id];
            let name = decl.name.text.clone();
            let (section, name, term) = match &decl.kind {
                DeclKind::Metadata { value } => (&mut template.metadata, name, self.expr(*value)),
                DeclKind::Type { .. } => {
                    (&mut template.definitions, name, Term::verbatim(self.definition(decl)))
                }
                DeclKind::Param { default, .. } => {
                    (&mut template.parameters, name, self.parameter(decl, *default))
                }
                DeclKind::Output { value, .. } => {
                    (&mut template.outputs, name, self.output(decl, *value))
                }
                DeclKind::Func(function) => {
                    let name = eco_format!("{FUNCTION_NAMESPACE}.{name}");
                    (&mut template.functions, name, self.function(decl, function))
                }
                DeclKind::Var { .. } if !self.is_inlined[id.index()] => {
                    let entry =
                        values.remove(&id).map(|value| Entry::new(name, value).at(decl.name.span));
                    template.variables.extend(entry);
                    continue;
                }
                DeclKind::Assignment { .. } => {
                    template.deferred.extend(self.is_inlined[id.index()].then(|| name.clone()));
                    let Some(value) = values.remove(&id) else { continue };
                    (&mut template.parameters, name, value)
                }
                DeclKind::ExtensionConfig { value } if self.model.takes_extension_configs => {
                    (&mut template.extensions, name, self.assigned_config(*value))
                }
                _ => continue,
            };
            section.push(Entry::new(name, term.at(decl.span)).at(decl.name.span));
        }
        template.extensions.extend(self.extensions());
        template.resources = self.resources();
        template.metadata.extend(self.exported_variables());
        template.definitions.extend(self.imports.entries(ExportKind::Type));
        template.functions.extend(self.imports.entries(ExportKind::Function));
        template.variables.extend(self.imports.entries(ExportKind::Variable));
        template.unknowns = self.unknowns.clone();
        template
            .external_inputs
            .extend(self.external_inputs.drain(..).map(|(_, (name, term))| Entry::new(name, term)));
        template
    }

    /// Lowers variables and assignments, each after those that it uses, and notes which of them
    /// and of the `existing` resources must be inlined.
    fn values_in_order(&mut self) -> FxHashMap<DeclId, Term> {
        let mut values = FxHashMap::default();
        for &id in &self.model.order {
            let decl = &self.tree[id];
            let ((), is_runtime) = self.watching_runtime(|this| match &decl.kind {
                DeclKind::Var { value, .. } | DeclKind::Assignment { value } => {
                    values.insert(id, this.value_named(*value, &decl.name.text));
                }
                DeclKind::Resource(resource)
                    if resource.existing
                        && this.has_symbolic_names
                        && this.model.resource(id).is_some_and(|it| it.ty.is_some()) =>
                {
                    this.in_own_loop(id, |this| {
                        resource.header.map(|header| this.expr(header.source));
                        this.id(Reference { decl: id, indexed: None });
                        this.condition(id);
                    });
                }
                _ => {}
            });
            self.is_inlined[id.index()] = is_runtime;
        }
        // What is inlined counts only where it is used as a value, and `dependsOn` is no such use.
        self.met_whole_loop = false;
        values
    }

    /// Gives a variable to each loaded value that can have one, so that it is written only once.
    fn loaded_variables(&mut self) -> Vec<Entry> {
        let tree = self.tree;
        let mut calls: Vec<ExprId> = self.model.loaded.keys().copied().collect();
        calls.sort();
        calls.retain(|call| {
            let span = tree[*call].span;
            let owner = tree.top_level.partition_point(|decl| tree[*decl].span.end < span.end);
            let Some(decl) = tree.top_level.get(owner).map(|decl| &tree[*decl]) else {
                return false;
            };
            let is_text = matches!(&tree[*call].kind, ExprKind::Call { name, .. }
                if matches!(name.text.as_str(), "loadTextContent" | "loadFileAsBase64"));
            match decl.kind {
                _ if span.start < decl.keyword.start || self.model.is_parameters_file() => false,
                DeclKind::Var { value, .. } => {
                    tree[value].span.contains(span) && !(is_text && value == *call)
                }
                DeclKind::Output { value, .. } => tree[value].span.contains(span),
                DeclKind::Resource(_) | DeclKind::Module(_) => true,
                _ => false,
            }
        });
        let mut entries = Vec::new();
        for (number, call) in calls.into_iter().enumerate() {
            let name = eco_format!("{LOADED}{number}");
            self.loaded_names.insert(call, name.clone());
            entries
                .push(Entry::new(name, Term::data(&self.model.loaded[&call]).at(tree[call].span)));
        }
        entries.sort_by(|left, right| left.key.as_str().cmp(&right.key.as_str()));
        entries
    }

    fn parameter(&mut self, decl: &Decl, default: Option<ExprId>) -> Term {
        let schema = self.declared_schema(decl);
        let is_unknown = self.is_unknown_type(decl) && !schema.contains("nullable");
        let mut entries = schema_entries(&schema);
        let default = default.map(|value| self.value_named(value, "defaultValue")).or_else(|| {
            is_unknown.then(|| Term::verbatim(unknown_value(self.tree, &decl.name.text)))
        });
        if let Some(default) = default {
            let is_of_type = |entry: &Entry| match entry.key.as_str().unwrap_or_default() {
                "allowedValues" => self.model.decorator(&decl.decorators, "allowed").is_none(),
                "additionalProperties" => {
                    self.model.decorator(&decl.decorators, "sealed").is_none()
                }
                "metadata" => super::types::is_derived(&schema),
                key => !key.starts_with("min") && !key.starts_with("max"),
            };
            let place = entries.iter().take_while(|entry| is_of_type(entry)).count();
            entries.insert(place, Entry::new("defaultValue", default));
        }
        Term::object(entries)
    }

    fn output(&mut self, decl: &Decl, value: ExprId) -> Term {
        let mut entries = schema_entries(&self.declared_schema(decl));
        let span = self.tree[value].span;
        entries.push(match self.tree[self.tree.unwrap(value)].kind {
            ExprKind::For { header, body } => {
                let count = Term::call("length", [self.expr(header.source)])
                    .at(self.tree[header.source].span);
                let input =
                    self.in_loop(header, TermKind::LoopIndex(None).into(), |this| this.expr(body));
                Entry::new(
                    "copy",
                    Term::object([Entry::new("count", count), Entry::new("input", input)]).at(span),
                )
            }
            _ => Entry::new("value", self.expr(value)),
        });
        Term::object(entries)
    }

    fn function(&mut self, decl: &Decl, function: &Function) -> Term {
        let tree = self.tree;
        let parameters = function.params.iter().map(|(local, ty)| {
            Term::verbatim(self.schema(*ty, &[]).with("name", tree[*local].text.clone()))
        });
        let parameters = Term::array(parameters);
        let locals = function.params.iter().map(|(local, _)| {
            (*local, Local::Value(Term::named("parameters", tree[*local].text.clone())))
        });
        let mut output = schema_entries(&self.schema(function.returns, &[]));
        output.push(Entry::new("value", self.with_locals(locals, |this| this.expr(function.body))));
        let mut entries =
            vec![Entry::new("parameters", parameters), Entry::new("output", Term::object(output))];

        let mut metadata = self
            .decorator_value(&decl.decorators, "metadata")
            .and_then(|it| it.as_object().cloned())
            .unwrap_or_default();
        if let Some(description) = self.decorator_value(&decl.decorators, "description") {
            metadata.insert("description", description);
        }
        if self.model.decorator(&decl.decorators, "export").is_some() {
            metadata.insert(EXPORT_MARK, true);
        }
        entries.extend(
            (!metadata.is_empty()).then(|| Entry::new("metadata", Term::verbatim(metadata))),
        );
        Term::object(entries)
    }

    fn exported_variables(&mut self) -> Option<Entry> {
        let tree = self.tree;
        let mut exported: Vec<(EcoString, Object)> = Vec::new();
        for decl in tree.top_level.iter().map(|id| &tree[*id]) {
            let (DeclKind::Var { ty, .. }, Some(_)) =
                (&decl.kind, self.model.decorator(&decl.decorators, "export"))
            else {
                continue;
            };
            let mut described = Object::new().with("name", decl.name.text.clone());
            if let Some(description) = self.decorator_value(&decl.decorators, "description") {
                described.insert("description", description);
            }
            if let Some(ty) = ty {
                described.insert("type", self.schema(*ty, &[]));
            }
            exported.push((decl.name.text.clone(), described));
        }
        exported.sort_by(|left, right| left.0.cmp(&right.0));
        let list =
            Term::array(exported.iter().map(|(_, described)| Term::verbatim(described.clone())));
        (!exported.is_empty()).then(|| Entry::new(EXPORTED_VARIABLES, list))
    }
}

fn schema_entries(schema: &Object) -> Vec<Entry> {
    schema
        .iter()
        .map(|(key, value)| Entry::new(key.clone(), Term::verbatim(value.clone())))
        .collect()
}
