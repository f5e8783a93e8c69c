//! Turns ARM JSON into Bicep.
//!
//! Each template is read into a model (`read`), gets symbols for its references (`link`), is closed
//! if its caller evaluated it (`capture`), named (`names`) and written (`print`). The compiler then
//! shows where Bicep is stricter than ARM (`loosen`), and the formatter lays the result out.

mod builtins;
mod capture;
mod link;
mod loosen;
mod model;
mod names;
mod parameters;
mod print;
mod read;
mod simplify;
mod symbols;
mod term;
mod tidy;
mod verbatim;

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use ecow::EcoString;
use rustc_hash::{FxHashMap, FxHashSet};
use sinew_arm::{TargetScope, Value, json};
use sinew_compiler::{Compiler, MemoryHost, Options};
use sinew_format::Style;
use sinew_source::{Diagnostic, Files, Location, Pointer, Severity, SourceFile};
use sinew_syntax::Dialect;
use sinew_types::{ResourceSchema, Schemas};

pub use parameters::{Using, decompile_parameters};

use model::{Evaluation, Module, Source, lower};
use read::Job;
use symbols::{Symbol, Symbols};

/// That of every diagnostic about the JSON.
pub const CODE: &str = "decompile";

/// How deep templates lead to each other, and how many become files.
const MAX_DEPTH: usize = 48;
const MAX_TEMPLATES: usize = 1_000;
/// One error can hide another in the same expression.
const MAX_LOOSENINGS: usize = 12;

pub struct Request<'a> {
    pub source: &'a Arc<SourceFile>,
    /// The Bicep file for it, beside which its modules go.
    pub target: &'a Path,
    /// Where its linked templates are.
    pub files: &'a dyn Files,
    pub schemas: Option<&'a Schemas>,
    pub style: Style,
}

pub struct Decompiled {
    /// The target is the first. A module that Bicep cannot express is a JSON file.
    pub files: Vec<Arc<SourceFile>>,
    /// At places in the JSON. Where there is an error, the Bicep says `TODO`.
    pub diagnostics: Vec<Diagnostic>,
    pub renamed: Renamed,
}

/// What Bicep calls the parameters and outputs of the template.
#[derive(Default)]
pub struct Renamed {
    parameters: FxHashMap<EcoString, EcoString>,
    outputs: FxHashMap<EcoString, EcoString>,
}

impl Renamed {
    pub fn parameter<'n>(&'n self, name: &'n str) -> &'n str {
        self.parameters.get(&lower(name)).map_or(name, EcoString::as_str)
    }

    pub fn output<'n>(&'n self, name: &'n str) -> &'n str {
        self.outputs.get(&lower(name)).map_or(name, EcoString::as_str)
    }
}

/// One decompilation, of a template and all that it leads to.
struct Run<'a> {
    request: &'a Request<'a>,
    symbols: Symbols,
    /// Those that the JSON uses anywhere.
    used: FxHashSet<Symbol>,
    /// How many templates have been begun, and how many of them are not finished.
    templates: usize,
    depth: usize,
    /// The templates of inner scope, so that equal ones share a file.
    nested: Vec<(Value, TargetScope, Rc<Module>)>,
    linked: FxHashMap<(PathBuf, TargetScope), Option<Rc<Module>>>,
    /// In lower case, since file systems may not tell cases apart.
    paths: FxHashSet<EcoString>,
    compiler: Compiler,
    files: Vec<Arc<SourceFile>>,
    diagnostics: Vec<Diagnostic>,
}

/// Fails if the file is not an ARM template at all.
pub fn decompile(request: &Request<'_>) -> Result<Decompiled, Box<Diagnostic>> {
    let (json, source) = (json::read(request.source)?, Source::new(request.source));
    if let Err(error) = read::check_structure(&json) {
        let error = Diagnostic::error(CODE, source.locate(&error.pointer), error.message);
        return Err(Box::new(match error.message.contains("parameter file") {
            true => error.with_help("`decompile-params` takes those"),
            false => error,
        }));
    }
    let host = MemoryHost { schemas: request.schemas.cloned(), ..MemoryHost::default() };
    let (symbols, used, nested, linked, paths, files, diagnostics) = Default::default();
    let mut run = Run {
        request,
        symbols,
        used,
        templates: 0,
        depth: 0,
        nested,
        linked,
        paths,
        compiler: Compiler::new(Arc::new(host), Options { lenient: true }),
        files,
        diagnostics,
    };
    let (path, level) =
        (run.claim(request.target.into()), TargetScope::of_schema(json.at("$schema")));
    run.linked.insert((request.source.path().into(), level), None);
    let (pointer, evaluation, frames) = (Pointer::root(), Evaluation::Inner, Vec::new());
    let root = run.translate(Job { json: &json, source, pointer, path, level, evaluation, frames });
    run.files.rotate_right(1);
    run.diagnostics.sort_by_key(|it| (it.location.file.path().to_owned(), it.location.span));
    run.diagnostics.dedup();
    let renamed = Renamed { parameters: root.parameters.clone(), outputs: root.outputs.clone() };
    Ok(Decompiled { files: run.files, diagnostics: run.diagnostics, renamed })
}

impl Run<'_> {
    /// Adds the file for one template, after those of its modules.
    fn translate(&mut self, job: Job<'_>) -> Rc<Module> {
        self.depth += 1;
        let mut template = read::read(self, job);
        self.depth -= 1;
        tidy::break_look_up_cycles(&mut template, &self.symbols);
        link::link(self, &mut template);
        let captured = capture::close(&mut template, &mut self.symbols);
        tidy::loop_over_lists(&mut template, &mut self.symbols);
        tidy::drop_spent_variables(&mut template, &self.used);
        let (names, [parameters, outputs]) = names::assign(self, &template);
        tidy::hide_shared_names(&mut template);
        let text = print::template(&template, &self.symbols, &names);
        self.finish(SourceFile::new(&template.path, text));
        Rc::new(Module {
            has_secure_outputs: template.outputs.iter().any(|it| self.symbols[it.symbol].is_secret),
            path: Some(template.path),
            template_spec: String::new(),
            parameters,
            outputs,
            captured: captured.into_iter().map(|(it, term)| (names[&it].clone(), term)).collect(),
        })
    }

    fn finish(&mut self, mut file: Arc<SourceFile>) {
        self.compiler = self.compiler.with_source(&file);
        for _ in 0..MAX_LOOSENINGS {
            let Ok(compiled) = self.compiler.compile(file.path()) else { break };
            let mut errors = compiled.diagnostics();
            errors.retain(|it| it.is_error() && it.location.file.path() == file.path());
            let Some(text) = compiled.tree().and_then(|tree| loosen::loosened(tree, &errors))
            else {
                break;
            };
            file = SourceFile::new(file.path(), text);
            self.compiler = self.compiler.with_source(&file);
        }
        self.files.push(laid_out(file, Dialect::Bicep, &self.request.style));
    }

    /// For a module that has no file of its own to go beside. Other templates in the folder have
    /// modules too, so only the usual one gets the usual name.
    fn module_path(&mut self, name: &str) -> PathBuf {
        let stem = self.request.target.file_stem().unwrap_or_default().to_string_lossy();
        let folder = if stem == "main" { "modules".into() } else { format!("{stem}.modules") };
        self.claim(self.request.target.with_file_name(folder).join(format!("{name}.bicep")))
    }

    /// A linked template keeps its place, unless that is outside the folder of the result.
    fn linked_path(&mut self, file: &Path) -> PathBuf {
        let is_writable =
            |it: &&Path| !it.to_string_lossy().contains(['"', '*', ':', '<', '>', '?', '|']);
        match file
            .strip_prefix(self.request.source.path().with_file_name(""))
            .ok()
            .filter(is_writable)
        {
            Some(below) => {
                self.claim(self.request.target.with_file_name(below).with_extension("bicep"))
            }
            None => self.module_path(&names::identifier(
                &file.file_stem().unwrap_or_default().to_string_lossy(),
            )),
        }
    }

    fn claim(&mut self, wanted: PathBuf) -> PathBuf {
        let stem = wanted.file_stem().unwrap_or_default().to_string_lossy();
        let numbered = (2..).map(|n| wanted.with_file_name(format!("{stem}{n}.bicep")));
        let mut all = [wanted.clone()].into_iter().chain(numbered);
        all.find(|it| self.paths.insert(lower(&it.to_string_lossy()))).unwrap_or_default()
    }

    fn schema(&self, resource_type: &str, version: &str) -> Option<Arc<ResourceSchema>> {
        self.request.schemas?.resource(resource_type, version).ok()?
    }

    fn tell(&mut self, severity: Severity, at: Location, message: impl Into<String>) {
        self.diagnostics.push(Diagnostic::new(severity, CODE, at, message));
    }
}

/// A file that cannot be laid out stays as it is, and compiling it says why.
fn laid_out(file: Arc<SourceFile>, dialect: Dialect, style: &Style) -> Arc<SourceFile> {
    let tree = sinew_syntax::parse(Arc::clone(&file), dialect);
    sinew_format::format(&tree, style).map_or(file, |text| SourceFile::new(tree.file.path(), text))
}
