//! Writing a parameter file for a template. A file that exists is only ever added to.

use std::io;
use std::path::Path;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstRootNode};
use sinew_arm::{Object, Value, json, object, parameters};
use sinew_compiler::{Compilation, Semantics};
use sinew_source::{Files, Pointer, ReadError, SourceFile};
use sinew_syntax::spelling::quoted;
use sinew_syntax::{DeclId, DeclKind, Dialect, ExprId, ExprKind, Tree};

use crate::output::is_stream;
use crate::{
    Disk, FileKind, Format, Workspace, is_writable, relative, write_atomically, write_output,
};

const SCHEMA: &str =
    "https://schema.management.azure.com/schemas/2015-01-01/deploymentParameters.json#";

/// A longer chain of `$ref` is a cycle.
const MAX_REFERENCES: usize = 64;

/// A parameter file with a value to fill in for each parameter.
pub struct ParameterFile<'a> {
    template: &'a Compilation,
    /// [`FileKind::Json`] or [`FileKind::BicepParameters`].
    kind: FileKind,
    entries: Vec<Entry<'a>>,
}

struct Entry<'a> {
    name: &'a str,
    blank: Value,
    /// What a `.bicepparam` file says of it.
    statement: String,
}

impl<'a> ParameterFile<'a> {
    /// `template` is a Bicep file that has compiled.
    pub fn of(template: &'a Compilation, kind: FileKind, with_optional: bool) -> Self {
        let json = Value::from(template.template().cloned().unwrap_or_default());
        let entries = template.semantics().into_iter().flat_map(|semantics| {
            let (all, json) = (semantics.tree().top_level.iter(), &json);
            all.filter_map(move |id| Entry::of(semantics, *id, json, with_optional))
        });
        Self { template, kind, entries: entries.collect() }
    }

    /// The text of a new file at `path`.
    pub fn text(&self, path: &Path) -> String {
        if self.kind == FileKind::Json {
            let entries = self.entries.iter().map(|it| (it.name, it.as_json()));
            let file = object! {
                "$schema" => SCHEMA,
                "contentVersion" => "1.0.0.0",
                "parameters" => entries.collect::<Object>(),
            };
            return serde_json::to_string_pretty(&file).unwrap_or_default();
        }
        let way = relative(self.template.file().path(), &path.with_file_name(""));
        let way = if way.starts_with("../") { way } else { format!("./{way}") };
        let statements = String::from_iter(self.entries.iter().map(|it| it.statement.as_str()));
        let gap = if statements.is_empty() { "" } else { "\n" };
        format!("using {}\n{gap}{statements}", quoted(&way))
    }

    /// Writes a new file, or adds what the one at `path` lacks. Gives the names in that file which
    /// the template does not declare; they are kept too.
    pub fn save(&self, path: &Path, workspace: &Workspace) -> io::Result<Vec<String>> {
        if is_stream(path) || path == Path::new("/dev/null") {
            return write_output(path, Format::Parameters, self.text(path).as_bytes())
                .map(|()| vec![]);
        }
        if FileKind::of(path).is_some_and(|kind| kind != self.kind) {
            return Err(refusal(format!("its name is not that of a {} file", self.kind.ending())));
        }
        let saved = match Disk.read(path) {
            Err(ReadError::NotFound) => Vec::new(),
            read => read.map_err(io::Error::other)?,
        };
        let old = SourceFile::decode_whole(path, &saved)
            .ok_or_else(|| refusal("it is neither UTF-8 nor UTF-16"))?;
        let (text, mut names) = match self.kind {
            _ if old.text().trim().is_empty() => (self.text(path), Vec::new()),
            FileKind::Json => self.added_to_json(old.text())?,
            _ => self.added_to_bicep(
                &sinew_syntax::parse(old.clone(), Dialect::Parameters),
                workspace,
            )?,
        };
        if text != old.text() {
            if path.exists() && !is_writable(path) {
                return Err(refusal("it is read-only"));
            }
            std::fs::create_dir_all(path.with_file_name(""))?;
            write_atomically(path, text.as_bytes())?;
        }
        let declared = self.template.template().and_then(|it| it.get("parameters"));
        names.retain(|name| declared.is_none_or(|it| it.get(name).is_none()));
        Ok(names)
    }

    fn lacking(&self, names: &[String]) -> impl Iterator<Item = &Entry<'a>> {
        let given: Object = names.iter().map(|name| (name.as_str(), Value::Null)).collect();
        self.entries.iter().filter(move |entry| !given.contains(entry.name))
    }

    /// The new text, with its comments and layout as they were, and the names that it had.
    fn added_to_json(&self, text: &str) -> io::Result<(String, Vec<String>)> {
        let file = json::parse(text).map_err(|_| refusal("it is not valid JSON"))?;
        let root = CstRootNode::parse(text, &ParseOptions::default()).ok();
        let key = file.as_object().and_then(|it| it.get_entry("parameters"));
        let section = key.zip(root.as_ref().and_then(CstRootNode::object_value));
        let section = section.and_then(|((key, _), top)| top.object_value(key));
        let (Some(root), Some(section), false) = (root, section, parameters::is_template(&file))
        else {
            return Err(refusal("it is not a parameter file with a `parameters` object"));
        };
        let given = file.at("parameters").as_object().into_iter().flat_map(Object::keys);
        let names = Vec::from_iter(given.map(|name| name.to_string()));
        for entry in self.lacking(&names) {
            section.append(entry.name, as_input(&entry.as_json()));
        }
        Ok((root.to_string(), names))
    }

    fn added_to_bicep(
        &self,
        old: &Tree,
        workspace: &Workspace,
    ) -> io::Result<(String, Vec<String>)> {
        if old.diagnostics.iter().any(|it| it.is_error()) {
            return Err(refusal("it has syntax errors"));
        }
        let compiled = workspace.compile(old.file.path()).map_err(io::Error::other)?;
        if compiled.using().is_none_or(|it| it.file().path() != self.template.file().path()) {
            return Err(refusal("its `using` does not name this template"));
        }
        // A blank would override what the file inherits.
        let chain = compiled.reached().into_iter().filter_map(Compilation::tree);
        let all = Vec::from_iter(chain.flat_map(assigned));
        let mut text = old.file.text().to_owned();
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        for entry in self.lacking(&all) {
            if text.contains(&format!("// param {} =", entry.name))
                && entry.statement.starts_with("//")
            {
                continue;
            }
            text += if text.ends_with('\n') { "" } else { newline };
            text += &entry.statement.replace('\n', newline);
        }
        Ok((text, assigned(old).collect()))
    }
}

impl<'a> Entry<'a> {
    fn of(
        semantics: Semantics<'a>,
        id: DeclId,
        template: &Value,
        with_optional: bool,
    ) -> Option<Self> {
        let (tree, declared) = (semantics.tree(), semantics.declared_type(id));
        let DeclKind::Param { default, .. } = tree[id].kind else { return None };
        let name = tree[id].name.text.as_str();
        if !with_optional && (default.is_some() || declared.is_nullable()) {
            return None;
        }
        let blank = match declared.is_nullable() {
            true => Value::Null,
            false => blank(template.at("parameters").get(name)?, template),
        };
        let written = |value: ExprId| tree.text(tree[value].span).replace("\r\n", "\n");
        // A default that a parameter file cannot hold, or should not, is left in force.
        let statement = match default {
            None => format!("param {name} = {}\n", as_bicep(&blank)),
            Some(_) if declared.holds_secret() => {
                format!("// param {name} = {}\n", as_bicep(&blank))
            }
            Some(value) if is_literal(tree, value) => {
                format!("param {name} = {}\n", written(value))
            }
            Some(value) => format!("// param {name} = {}\n", written(value).replace('\n', "\n// ")),
        };
        Some(Self { name, blank, statement })
    }

    fn as_json(&self) -> Value {
        object! { "value" => self.blank.clone() }.into()
    }
}

/// The first value that a type allows, or else the empty one of its kind.
fn blank(declared: &Value, template: &Value) -> Value {
    let referred = |it: &&Value| {
        template.pointed_at(&Pointer::parse(it.at("$ref").as_str()?.strip_prefix('#')?))
    };
    let layers = || std::iter::successors(Some(declared), referred).take(MAX_REFERENCES);
    let kind = layers().find_map(|it| it.at("type").as_str()).unwrap_or_default();
    let choice = layers().find_map(|it| it.at("allowedValues").as_array()?.first());
    match (kind.to_ascii_lowercase().trim_start_matches("secure"), choice) {
        ("array", _) => Vec::new().into(),
        (_, Some(choice)) => choice.clone(),
        ("int", _) => Value::Int(0),
        ("bool", _) => false.into(),
        ("object", _) => Object::new().into(),
        _ => "".into(),
    }
}

fn is_literal(tree: &Tree, value: ExprId) -> bool {
    use ExprKind::{Array, Bool, Int, Null, Object, String};
    let mut is_literal = true;
    tree.walk(value, &mut |id| {
        is_literal &=
            matches!(tree[id].kind, Null | Bool(_) | Int(_) | String(_) | Array(_) | Object(_));
        is_literal
    });
    is_literal
}

fn assigned(tree: &Tree) -> impl Iterator<Item = String> {
    let all = tree.top_level.iter().map(|id| &tree[*id]);
    all.filter(|it| matches!(it.kind, DeclKind::Assignment { .. }))
        .map(|it| it.name.text.to_string())
}

fn as_bicep(value: &Value) -> String {
    match value {
        Value::String(text) => quoted(text),
        Value::Array(items) => {
            format!("[{}]", Vec::from_iter(items.iter().map(as_bicep)).join(", "))
        }
        Value::Object(object) if !object.is_empty() => {
            let members =
                object.iter().map(|(key, it)| format!("{}: {}", quoted(key), as_bicep(it)));
            format!("{{ {} }}", Vec::from_iter(members).join(", "))
        }
        other => other.to_string(),
    }
}

fn as_input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(truth) => CstInputValue::Bool(*truth),
        Value::String(text) => CstInputValue::String(text.into()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(as_input).collect()),
        Value::Object(object) => CstInputValue::Object(
            object.iter().map(|(key, it)| (key.into(), as_input(it))).collect(),
        ),
        number => CstInputValue::Number(number.to_string()),
    }
}

fn refusal(reason: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("{reason}, so it is left as it is"))
}
