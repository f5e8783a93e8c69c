//! Which template a JSON parameter file is for: by its name, or else by what it sets.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use sinew_arm::{Object, Value, json, parameters};
use sinew_compiler::Compilation;
use sinew_source::SourceFile;

use super::FileKind;
use crate::{Deployment, ParameterSource};

/// The longest first.
const WORDS: [&str; 4] = ["parameters", "parameter", "params", "param"];

/// How many folders a file may lie from its template. Any further, the pair is only a guess, and
/// needs more than parameters that agree.
const NEAR: usize = 3;

/// So many parameters, with all the required ones among them, do not agree by chance.
const TELLING: usize = 3;

#[derive(Clone, PartialEq)]
pub(super) struct ParameterFile {
    pub path: PathBuf,
    /// In lower case; none if it cannot be parsed.
    names: Vec<String>,
    /// False if only its name suggests a parameter file, which counts beside a template of that name.
    pub is_evident: bool,
}

impl ParameterFile {
    /// It says so in its `$schema` or its name, or it has the form of one and a hint of it.
    pub(super) fn of(file: &SourceFile) -> Option<Self> {
        let (path, text) = (file.path(), file.text().to_ascii_lowercase());
        let mut near =
            path.iter().rev().take(3).map(|it| it.to_string_lossy().to_ascii_lowercase());
        let names_schema =
            |text: &str| text.to_ascii_lowercase().contains("deploymentparameters.json");
        if !names_schema(&text)
            && !text.contains("contentversion")
            && !near.any(|it| it.contains("param"))
        {
            return None;
        }
        // An empty file has not been begun, and nobody deploys with it.
        if text.trim().is_empty() {
            return None;
        }
        let json = json::parse(file.text());
        let values = json.as_ref().ok().and_then(|json| parameters::from_file(json).ok());
        let names =
            Vec::from_iter(values.iter().flat_map(Object::keys).map(|it| it.to_lowercase().into()));
        let has_schema = match &json {
            Ok(json) => json.at("$schema").as_str().is_some_and(names_schema),
            Err(_) => names_schema(&text),
        };
        let is_evident = has_schema || !names.is_empty();
        (is_evident || lower_stem(path).contains(".parameters")).then(|| Self {
            path: path.into(),
            names,
            is_evident,
        })
    }

    pub(super) fn sets_anything(&self) -> bool {
        !self.names.is_empty()
    }
}

/// `main.parameters.json`, `main.params.dev.json`, `main.dev.parameters.json`, `mainParameters.json`
/// and `parameters.main.json` all go with `main.bicep` beside them, or else with `main.json`.
pub fn paired_by_name(path: &Path, is_template: impl Fn(&Path) -> bool) -> Option<Deployment> {
    let stem = path.file_stem()?.to_str().filter(|_| FileKind::of(path) == Some(FileKind::Json))?;
    let lower = stem.to_ascii_lowercase();
    let (at, word) = WORDS.iter().find_map(|word| Some((lower.rfind(word)?, word)))?;
    let named = if at == 0 { &stem[word.len()..] } else { &stem[..at] };
    let named = named.trim_matches(['.', '-', '_']);
    let template = std::iter::successors(Some(named), |stem| Some(stem.rsplit_once('.')?.0))
        .flat_map(|stem| {
            ["bicep", "json"].map(|ending| path.with_file_name(format!("{stem}.{ending}")))
        })
        .find(|template| template != path && is_template(template))?;
    Some(Deployment {
        parameters: vec![ParameterSource::File(path.into())],
        ..Deployment::of(template)
    })
}

#[derive(Clone, PartialEq)]
pub(super) struct Parameter {
    /// In lower case.
    pub name: String,
    pub is_required: bool,
}

pub(super) type ParametersOf<'a> = &'a (dyn Fn(&Path) -> Vec<Parameter> + Sync);

pub(super) fn parameters_of(file: &Compilation) -> Vec<Parameter> {
    let declared = file.template().and_then(|it| it.get("parameters")?.as_object());
    let parameters = declared.into_iter().flat_map(Object::iter).map(|(name, declaration)| {
        let is_optional = declaration.get("defaultValue").is_some()
            || declaration.at("nullable") == &Value::Bool(true);
        Parameter { name: str::to_lowercase(name), is_required: !is_optional }
    });
    parameters.collect()
}

pub(super) struct Templates<'a> {
    parameters_of: ParametersOf<'a>,
    graph: &'a BTreeMap<PathBuf, Vec<PathBuf>>,
    /// Most files are paired by name, and never need it.
    index: OnceLock<Index<'a>>,
}

#[derive(Default)]
struct Index<'a> {
    templates: Vec<Template<'a>>,
    /// The templates that declare each parameter.
    declaring: HashMap<String, Vec<usize>>,
}

struct Template<'a> {
    path: &'a Path,
    required: Vec<String>,
    is_module: bool,
}

impl<'a> Templates<'a> {
    pub(super) fn new(
        parameters_of: ParametersOf<'a>,
        graph: &'a BTreeMap<PathBuf, Vec<PathBuf>>,
    ) -> Self {
        Self { parameters_of, graph, index: OnceLock::new() }
    }

    /// `None` where two templates suit it equally well.
    pub(super) fn for_file(&self, file: &ParameterFile) -> Option<Deployment> {
        let named = paired_by_name(&file.path, |path| self.graph.contains_key(path));
        if named.is_some() {
            return named;
        }
        let index = self.index.get_or_init(|| self.index());
        let mut declared = HashMap::<usize, usize>::new();
        for at in file.names.iter().filter_map(|name| index.declaring.get(name)).flatten() {
            *declared.entry(*at).or_default() += 1;
        }
        let suited = declared.into_iter().filter_map(|(at, declared)| {
            let template = &index.templates[at];
            Some((template.suitability(file, declared)?, template.path))
        });
        let mut suited = Vec::from_iter(suited);
        suited.sort_by_key(|(suitability, _)| Reverse(*suitability));
        match suited[..] {
            [(best, _), (next, _), ..] if best == next => None,
            _ => suited.first().map(|(suitability, path)| Deployment {
                parameters: vec![ParameterSource::File(file.path.clone())],
                is_guess: suitability.nearness.0 > NEAR,
                ..Deployment::of(path)
            }),
        }
    }

    /// It starts no parallel work, since every file has been read.
    fn index(&self) -> Index<'a> {
        let is_template = |path: &&PathBuf| FileKind::of(path) != Some(FileKind::BicepParameters);
        let callers = self.graph.iter().filter(|(path, _)| is_template(path));
        let modules: HashSet<_> = callers.flat_map(|(_, uses)| uses).collect();
        let mut index = Index::default();
        for path in self.graph.keys().filter(is_template) {
            let mut required = Vec::new();
            for Parameter { name, is_required } in (self.parameters_of)(path) {
                required.extend(is_required.then(|| name.clone()));
                index.declaring.entry(name).or_default().push(index.templates.len());
            }
            index.templates.push(Template { path, required, is_module: modules.contains(path) });
        }
        index
    }
}

/// The greater, the likelier a pair. Each member counts only where those above it are equal.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Suitability {
    declares_all: bool,
    shared_folders: usize,
    is_named: bool,
    is_entry: bool,
    is_served: bool,
    nearness: Reverse<usize>,
}

impl Template<'_> {
    /// `declared` is how many of the file's parameters it declares.
    fn suitability(&self, file: &ParameterFile, declared: usize) -> Option<Suitability> {
        let shared_folders = self.path.iter().zip(&file.path).take_while(|(a, b)| a == b).count();
        let distance = self.path.iter().count() + file.path.iter().count() - 2 * shared_folders - 2;
        let is_named = self.is_named_by(&file.path, shared_folders);
        let is_served = self.required.iter().all(|name| file.names.contains(name));
        let declares_all = declared == file.names.len();
        // A file may keep a value that its template has dropped, which is then worth reporting.
        let fits = declares_all || is_named && distance <= NEAR && 2 * declared > file.names.len();
        let is_likely = distance <= NEAR || is_named || is_served && declared >= TELLING;
        (fits && is_likely).then_some(Suitability {
            declares_all,
            shared_folders,
            is_named,
            is_entry: !self.is_module,
            is_served,
            nearness: Reverse(distance),
        })
    }

    /// Whether its name, or that of its folder, is in the path of the file below what they share.
    fn is_named_by(&self, file: &Path, shared_folders: usize) -> bool {
        let words = |text: &str| {
            format!("-{}-", text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "-"))
        };
        let own = words(&PathBuf::from_iter(file.iter().skip(shared_folders)).to_string_lossy());
        let folder =
            self.path.iter().skip(shared_folders).collect::<Vec<_>>().into_iter().nth_back(1);
        let names =
            [Some(lower_stem(self.path)), folder.map(|it| it.to_string_lossy().into_owned())];
        names.iter().flatten().any(|name| own.contains(&words(name)))
    }
}

fn lower_stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}
