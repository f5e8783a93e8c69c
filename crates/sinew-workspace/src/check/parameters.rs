//! Parameter values, from files and from the command line, as `az` takes them. For a rehearsal, a
//! value or a file that is at fault is reported and taken as unknown.

use std::path::Path;
use std::sync::Arc;

use ecow::EcoString;
use sinew_arm::json::{self, JsonMap};
use sinew_arm::{Object, Unknown, Value, parameters};
use sinew_check::{GapCause, has_bare_placeholder, is_unchosen, without_substitutions};
use sinew_compiler::Compilation;
use sinew_engine::{Argument, Template};
use sinew_source::{Diagnostic, Files, Location, Severity, SourceFile, SourceMap, Span};
use sinew_syntax::{DeclId, DeclKind, Tree};

use super::faults::invalid;
use super::load::Loader;
use super::terraform::is_variable_file;
use crate::discovery::is_deployed_by_azd;
use crate::{Deployment, Disk, FileKind, ParameterSource};

/// The compiler's error for a `.bicepparam` file that leaves a required parameter out.
const LACKS_VALUES: &str = "BCP258";

impl Loader<'_> {
    /// `arguments`, and then those of the deployment's own sources and of the shared ones.
    pub(super) fn all_arguments(
        &mut self,
        mut arguments: Vec<Argument>,
        deployment: &Deployment,
        path: &Path,
        template: &Template,
    ) -> Option<Vec<Argument>> {
        let is_undeclared = |it: &Argument| !template.declares(&it.name);
        for source in &deployment.parameters {
            let mut given = self.arguments(source, template)?;
            if source.file().is_some()
                && given.iter().any(is_undeclared)
                && self.workspace.is_lenient()
                && is_deployed_by_azd(self.workspace.files(), path)
            {
                given.retain(|it| !is_undeclared(it));
            }
            arguments.extend(given);
        }
        let recipe = self.recipe;
        for source in &*recipe.shared {
            let offered = self.arguments(source, template)?.into_iter();
            arguments.extend(offered.filter(|it| {
                !is_undeclared(it) || !recipe.declared.contains(&str::to_lowercase(&it.name))
            }));
        }
        Some(arguments)
    }

    fn arguments(
        &mut self,
        source: &ParameterSource,
        template: &Template,
    ) -> Option<Vec<Argument>> {
        let file = match source {
            ParameterSource::Assignment { name, value } => return Some(vec![typed(name, value)]),
            ParameterSource::File(path) if is_variable_file(path) => return Some(Vec::new()),
            ParameterSource::File(path)
                if FileKind::of(path) == Some(FileKind::BicepParameters) =>
            {
                let (file, errors) = self.compile(path)?;
                return self.assigned(&file, errors, template);
            }
            ParameterSource::File(path) => {
                let file = self.workspace.files().source(path);
                file.map_err(|error| self.cannot_read(path, &error)).ok()?
            }
            ParameterSource::Json(text) => SourceFile::new(Argument::TYPED, text),
        };
        let error = match listed(&file, &mut self.stack.given) {
            Ok(arguments) => return Some(arguments),
            Err(error) => error,
        };
        if !self.skips_text_template(std::slice::from_ref(&error), '"') {
            self.fail(&error);
        }
        self.workspace.is_lenient().then(|| unknown_arguments(template, Some(&file)))
    }

    /// What a `.bicepparam` file assigns; nothing, for a template. It reports the file's `errors`.
    pub(super) fn assigned(
        &mut self,
        file: &Compilation,
        mut errors: Vec<Diagnostic>,
        template: &Template,
    ) -> Option<Vec<Argument>> {
        let mut arguments =
            evaluated(file, &mut self.stack.given).map_err(|it| self.fail(&it)).ok()?;
        let Some(tree) = file.tree().filter(|_| !errors.is_empty()) else { return Some(arguments) };
        if !self.workspace.is_lenient() {
            self.report(file, &errors);
            return None;
        }
        if file.parameters().is_some() {
            set_aside(tree, template, &mut arguments, &mut errors);
        } else {
            let extends = |id: &DeclId| matches!(tree[*id].kind, DeclKind::Extends { .. });
            let is_whole = !tree.top_level.iter().any(extends);
            arguments = unknown_arguments(template, is_whole.then_some(file.file()));
            self.drop_errors_of_text_template(file, &mut errors);
        }
        self.report(file, &errors);
        Some(arguments)
    }

    /// Leaves those of the template that a `.bicepparam` file is for. In Bicep itself, too much
    /// looks like a field.
    pub(super) fn drop_errors_of_text_template(
        &mut self,
        file: &Compilation,
        errors: &mut Vec<Diagnostic>,
    ) {
        let path = file.file().path();
        let quote = match FileKind::of(path) {
            Some(FileKind::Json) => '"',
            Some(FileKind::BicepParameters) => '\'',
            _ => return,
        };
        let declarations =
            file.tree().into_iter().flat_map(|tree| tree.top_level.iter().map(|id| &tree[*id]));
        let using =
            Vec::from_iter(declarations.filter(|it| matches!(it.kind, DeclKind::Using { .. })));
        let is_own = |Diagnostic { location, .. }: &Diagnostic| {
            location.file.path() == path && !using.iter().any(|it| it.span.contains(location.span))
        };
        if self.skips_text_template(
            &Vec::from_iter(errors.iter().filter(|it| is_own(it)).cloned()),
            quote,
        ) {
            errors.retain(|it| !is_own(it));
        }
    }

    /// Notes one gap, if an error is at a field that something fills in before Azure sees it.
    fn skips_text_template(&mut self, errors: &[Diagnostic], quote: char) -> bool {
        let is_at_field = |at: &&Location| {
            let line = at.file.line(at.start().line).map(|line| at.file.at(line));
            line.is_some_and(|line| has_bare_placeholder(line.text(), quote))
        };
        let first = errors.iter().map(|it| &it.location).find(is_at_field);
        let Some(at) =
            first.filter(|it| self.workspace.is_lenient() && it.file.path() != Argument::TYPED)
        else {
            return false;
        };
        let reason = "this file is a text template, so what it says is not known";
        self.skip(GapCause::TextTemplate, at.clone(), reason);
        true
    }
}

/// Makes each value with an error unknown. The error of a value that nobody chose is dropped, since
/// the rehearsal meets it again and judges it like any other.
fn set_aside(
    tree: &Tree,
    template: &Template,
    arguments: &mut Vec<Argument>,
    errors: &mut Vec<Diagnostic>,
) {
    let declarations = tree.top_level.iter().map(|id| &tree[*id]);
    for assignment in declarations.filter(|it| matches!(it.kind, DeclKind::Assignment { .. })) {
        let name = &assignment.name.text;
        let is_its = |it: &Diagnostic| {
            it.location.file.path() == tree.file.path()
                && assignment.span.contains(it.location.span)
        };
        match arguments.iter().find(|it| it.name == *name) {
            Some(given) if is_unchosen(&given.value, tree.file.path()) => {
                errors.retain(|it| !is_its(it))
            }
            Some(_) if !errors.iter().any(is_its) => {}
            _ => {
                arguments.retain(|it| it.name != *name);
                arguments.extend(template.declares(name).then(|| unknown(name)));
            }
        }
    }
    // `az` lets a pipeline add values to a file's, as it often does with secrets.
    for error in errors.iter_mut().filter(|it| it.code == LACKS_VALUES) {
        error.severity = Severity::Warning;
    }
}

/// Unknown values for the parameters that a file which cannot be read may set.
fn unknown_arguments(template: &Template, file: Option<&Arc<SourceFile>>) -> Vec<Argument> {
    let text = file.map(|file| file.text().to_lowercase());
    let is_mentioned =
        |name: &&EcoString| text.as_ref().is_none_or(|it| it.contains(&*name.to_lowercase()));
    template.parameters().map(|(name, _)| name).filter(is_mentioned).map(|it| unknown(it)).collect()
}

fn unknown(name: &str) -> Argument {
    Argument::unplaced(name, Unknown::parameter(name).into())
}

/// `NAME=VALUE`, or `NAME=@FILE` for the text of a file.
fn typed(name: &str, text: &str) -> Argument {
    let file = text.strip_prefix('@').and_then(|path| Disk.source(Path::new(path)).ok());
    let value = file.as_ref().map_or(text, |file| file.text()).into();
    Argument { name: name.into(), value, is_text: true, location: None }
}

fn evaluated(file: &Compilation, given: &mut Object) -> Result<Vec<Argument>, Box<Diagnostic>> {
    let Some(assigned) = file.parameters() else { return Ok(Vec::new()) };
    let document = Value::from(assigned.document.clone());
    let values = parameters::from_file(&document)
        .map_err(|error| invalid(file.file().at(Span::default()), error.message))?;
    note_entries(&document, &values, given);
    let arguments = assigned.assignments.iter().filter_map(|(name, location)| {
        Some(located(name, values.get(name)?.clone(), location.clone()))
    });
    Ok(arguments.collect())
}

fn listed(file: &Arc<SourceFile>, given: &mut Object) -> Result<Vec<Argument>, Box<Diagnostic>> {
    let (document, map) = (json::read(file)?, JsonMap::new(file.clone()));
    let values = parameters::from_file(&document)
        .map_err(|error| invalid(map.locate(&error.pointer).location, error.message))?;
    note_entries(&document, &values, given);
    let is_typed = file.path() == Argument::TYPED;
    let arguments = values.iter().map(|(name, value)| {
        let location = map.locate(&parameters::pointer_in_file(&document, name)).location;
        located(name, if is_typed { value.clone() } else { without_substitutions(value) }, location)
    });
    Ok(arguments.collect())
}

fn note_entries(document: &Value, values: &Object, given: &mut Object) {
    for name in values.keys() {
        let entry = document.pointed_at(&parameters::pointer_in_file(document, name));
        given.insert(name.clone(), entry.cloned().unwrap_or_default());
    }
}

fn located(name: &str, value: Value, location: Location) -> Argument {
    Argument { name: name.into(), value, is_text: false, location: Some(location) }
}
