//! Bicep takes an ARM template as a module, so one that it cannot express can stay JSON.

use std::rc::Rc;
use std::sync::Arc;

use sinew_arm::{Object, TargetScope, Value};
use sinew_source::{Diagnostic, Severity, SourceFile};

use crate::Run;
use crate::model::{Evaluation, Module, Table, lower};
use crate::read::{Job, is_secure};

impl Run<'_> {
    /// Like [`Self::translate`], but a template whose Bicep has errors is kept as it is.
    pub(crate) fn translate_module(&mut self, job: Job<'_>) -> Rc<Module> {
        let (json, source, pointer) = (job.json, Rc::clone(&job.source), job.pointer.clone());
        let (path, level) = (job.path.clone(), job.level);
        let is_linked = pointer.as_str().is_empty();
        let stands_alone = job.evaluation == Evaluation::Inner
            && (!is_linked || TargetScope::of_schema(json.at("$schema")) == level);
        let (files, nested, diagnostics) =
            (self.files.len(), self.nested.len(), self.diagnostics.len());
        let module = self.translate(job);

        let reported = self.diagnostics[diagnostics..].iter().find(|it| it.is_error());
        let reason = reported.map(|it| (it.location.clone(), it.message.clone())).or_else(|| {
            let compiled = self.compiler.compile(&path).ok()?;
            let error = compiled.diagnostics().into_iter().find(|it| it.is_error())?;
            Some((
                source.locate(&pointer),
                format!("the compiler refuses its Bicep with {}", error.code),
            ))
        });
        // Links are relative to the file that was deployed.
        let Some((at, reason)) = reason.filter(|_| stands_alone && !has_links(json)) else {
            return module;
        };
        self.files.truncate(files);
        self.nested.truncate(nested);
        self.diagnostics.truncate(diagnostics);
        let warning = Diagnostic::new(
            Severity::Warning,
            crate::CODE,
            at,
            format!("this template stays a JSON module: {reason}"),
        );
        self.diagnostics.push(warning);

        let file = match is_linked {
            true => Arc::clone(&source.file),
            false => SourceFile::new(path.with_extension("template.json"), text(json, level)),
        };
        self.compiler = self.compiler.with_source(&file);
        self.files.extend((!is_linked).then(|| Arc::clone(&file)));
        let section =
            |name| json.get(name).and_then(Value::as_object).into_iter().flat_map(Object::iter);
        let names =
            |name| Table::from_iter(section(name).map(|(name, _)| (lower(name), name.clone())));
        Rc::new(Module {
            path: Some(file.path().into()),
            parameters: names("parameters"),
            outputs: names("outputs"),
            has_secure_outputs: section("outputs")
                .any(|(_, it)| it.as_object().is_some_and(is_secure)),
            ..Module::default()
        })
    }
}

fn has_links(template: &Value) -> bool {
    let resources = template.at("resources");
    let listed = resources.as_array().into_iter().flatten();
    listed.chain(resources.as_object().into_iter().flat_map(Object::values)).any(|it| {
        !it.at("properties.templateLink").is_null()
            || has_links(it.at("properties.template"))
            || has_links(it)
    })
}

/// ARM ignores the `$schema` of a nested template, and Bicep takes it for the `targetScope`.
fn text(template: &Value, level: TargetScope) -> String {
    let template =
        template.as_object().cloned().unwrap_or_default().with("$schema", level.schema());
    serde_json::to_string_pretty(&template).unwrap_or_default() + "\n"
}
