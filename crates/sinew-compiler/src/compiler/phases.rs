//! Takes one file through the phases, once those that it names are compiled.

use std::cmp::Reverse;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use sinew_arm::json::JsonMap;
use sinew_arm::{Object, Value};
use sinew_source::{Diagnostic, SourceFile, Span};
use sinew_syntax::{DeclId, Tree};

use crate::bind::bind;
use crate::context::{Context, Found};
use crate::lower::lower;
use crate::model::{Compilation, Link, Model, Output, Places};
use crate::types::Interface;
use crate::{emit, exports, parameters, typing};

/// Sixteen times what Azure accepts. Modules that each use the next twice would pass any size.
const MAX_TEMPLATE_BYTES: u64 = 64 << 20;

/// The limit for one file. Nobody would read more, and they would make every report slow.
const MAX_DIAGNOSTICS: usize = 1000;

pub(super) fn compile(
    tree: Arc<Tree>,
    links: FxHashMap<DeclId, Link>,
    mut context: Context,
) -> Compilation {
    context.found.diagnostics.extend(tree.diagnostics.iter().cloned());
    let model = bind(Arc::clone(&tree), links, &mut context);
    // One bad value need not keep a rehearsal from the others.
    let keeps_values =
        context.options.lenient && model.is_parameters_file() && !context.found.has_errors();
    let typed = typing::check(&model, context.host.schemas());
    context.found.diagnostics.extend(typed.diagnostics);

    if context.options.lenient {
        // A rehearsal finds resources that are declared twice too, and can say which they are.
        context.found.diagnostics.retain(|it| !matches!(it.code.as_str(), "BCP121" | "BCP122"));
    }

    let mut output = Output::default();
    if !context.found.has_errors() {
        output = produce(&model, &mut context);
    } else if keeps_values {
        output = produce(&model, &mut Context::new(context.host, context.options));
    }
    if context.found.has_errors() && !keeps_values {
        output = Output::default();
    }
    let Context { host, options, mut found } = context;
    found
        .diagnostics
        .retain(|it| it.is_error() || !tree.is_disabled(&it.code, it.location.start().line));
    found.diagnostics.sort_by_key(|it| it.location.span.start);
    found.diagnostics.dedup();
    keep_most_severe(&mut found.diagnostics);
    found.unavailable.dedup();
    Compilation {
        file: Arc::clone(&tree.file),
        interface: typed.interface,
        analysis: if options.lenient { OnceLock::new() } else { typed.analysis.into() },
        exports: model.exports(),
        found,
        depth: model.linked_files().map(|file| file.depth + 1).max().unwrap_or(0),
        output,
        places: Places::Bicep { host: Arc::clone(host), options, outline: OnceLock::new() },
        model: Some(model),
    }
}

/// Replaces the diagnostics past the limit with one that counts them and has their worst severity.
fn keep_most_severe(diagnostics: &mut Vec<Diagnostic>) {
    if diagnostics.len() <= MAX_DIAGNOSTICS {
        return;
    }
    diagnostics.sort_by_key(|it| Reverse(it.severity));
    let rest = diagnostics.split_off(MAX_DIAGNOSTICS);
    let message = format!(
        "the file has more than {MAX_DIAGNOSTICS} problems, and {} are not listed",
        rest.len()
    );
    let Diagnostic { severity, location, .. } = &rest[0];
    diagnostics.push(Diagnostic::new(*severity, "limit-exceeded", location.clone(), message));
    diagnostics.sort_by_key(|it| it.location.span.start);
}

fn produce(model: &Model, context: &mut Context) -> Output {
    let mut lowered = lower(model, context);
    if context.found.has_errors() {
        return Output::default();
    }
    if model.is_parameters_file() {
        let parameters = Some(parameters::evaluate(model, &lowered, context));
        return Output { parameters, ..Output::default() };
    }
    let origins = std::mem::take(&mut lowered.origins);
    let (template, digest) = emit::template(model, &emit::document(lowered, &model.tree));
    if digest.bytes > MAX_TEMPLATE_BYTES {
        let message = format!(
            "with its modules, the template is larger than {} MiB",
            MAX_TEMPLATE_BYTES >> 20
        );
        context.report(model.error("limit-exceeded", Span::default(), message));
    }
    Output { template: Some(template), digest, origins, parameters: None }
}

pub(super) fn read_template(file: &Arc<SourceFile>) -> Compilation {
    let read = sinew_arm::json::read(file).and_then(|json| {
        template_in(&json).cloned().ok_or_else(|| {
            let message = "this is not an ARM template: it has no `resources`";
            Diagnostic::error("invalid-template", file.at(Span::default()), message)
        })
    });
    let template = read.clone().unwrap_or_default();
    Compilation {
        file: Arc::clone(file),
        model: None,
        analysis: OnceLock::new(),
        exports: exports::of_template(&template),
        interface: Arc::new(Interface::from_template(&template.into())),
        found: Found { diagnostics: Vec::from_iter(read.clone().err()), ..Found::default() },
        depth: 0,
        output: Output {
            template: read.ok(),
            digest: emit::digest_of_text(file.text()),
            ..Output::default()
        },
        places: Places::Json(JsonMap::new(Arc::clone(file))),
    }
}

/// The JSON itself or, if it is a template spec's version, its main template.
fn template_in(json: &Value) -> Option<&Object> {
    let template = json.at("properties.mainTemplate").as_object().or(json.as_object())?;
    template.contains("resources").then_some(template)
}
