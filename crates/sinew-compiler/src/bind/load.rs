//! The functions that read files while compiling: `loadTextContent` and its kin.

use std::path::PathBuf;

use base64::Engine;
use ecow::EcoString;
use rustc_hash::FxHashMap;
use serde_json_path::JsonPath;
use sinew_arm::{Value, object};
use sinew_source::{Diagnostic, Location};
use sinew_syntax::{ExprId, ExprKind};
use wildmatch::WildMatch;

use crate::context::Context;
use crate::model::Model;
use crate::paths;

// The limits that Bicep documents for these functions.
const MAX_TEXT_CHARS: usize = 131_072;
const MAX_BINARY_BYTES: usize = 96 * 1024;
const MAX_DATA_CHARS: usize = 1_048_576;

/// For all calls in one file together: twice what Azure accepts as a template.
const MAX_TOTAL_BYTES: usize = 8 << 20;

// A JSONPath's work is multiplied by each `..`, filter and list of selectors in it.
const MAX_QUERY_DESCENTS: usize = 1;
const MAX_QUERY_FILTERS: usize = 8;
const MAX_QUERY_BRANCHES: usize = 64;

/// The value of every call that succeeds. Wrong numbers and types of arguments are left to the
/// type checker.
pub(super) fn all(model: &Model, context: &mut Context) -> FxHashMap<ExprId, Value> {
    let mut loaded = FxHashMap::default();
    let mut total = 0;
    for expr in model.tree.expr_ids() {
        let Some((name, args @ [path, ..])) = model.builtin_call(expr) else { continue };
        let mut call = Call { model, context, args, path: *path, total: &mut total };
        let result = match name.text.as_str() {
            "loadTextContent" => call.text(1, MAX_TEXT_CHARS).map(Value::from),
            "loadFileAsBase64" => call.base64(),
            "loadJsonContent" => call.data("BCP186", json),
            "loadYamlContent" => call.data("BCP340", yaml),
            "loadDirectoryFileInfo" => call.directory(),
            _ => continue,
        };
        match result {
            Ok(value) => drop(loaded.insert(expr, value)),
            Err(error) => context.found.diagnostics.extend(error.map(|error| *error)),
        }
    }
    loaded
}

struct Call<'a, 'h> {
    model: &'a Model,
    context: &'a mut Context<'h>,
    args: &'a [ExprId],
    path: ExprId,
    /// The bytes that have been read for this file.
    total: &'a mut usize,
}

/// The error is absent if it is another pass's to report.
type Loaded<T> = Result<T, Option<Box<Diagnostic>>>;

impl Call<'_, '_> {
    fn base64(&mut self) -> Loaded<Value> {
        let bytes = self.bytes()?;
        if bytes.len() > MAX_BINARY_BYTES {
            return self.fail(
                "BCP184",
                self.path,
                format!("the file is larger than {MAX_BINARY_BYTES} bytes"),
            );
        }
        Ok(base64::engine::general_purpose::STANDARD.encode(bytes).into())
    }

    fn text(&mut self, encoding_at: usize, limit: usize) -> Loaded<String> {
        let label = self.argument(encoding_at)?.unwrap_or("utf-8".into());
        let encoding = encoding_rs::Encoding::for_label(label.as_bytes()).ok_or(None)?;
        let bytes = self.bytes()?;
        // The web's label 'iso-8859-1' means Windows-1252; Bicep's means Latin-1 itself.
        let text = match label.as_str() {
            "iso-8859-1" => encoding_rs::mem::decode_latin1(&bytes),
            _ => encoding.decode(&bytes).0,
        };
        if text.len() > limit && text.encode_utf16().count() > limit {
            return self.fail(
                "BCP184",
                self.path,
                format!("the file has more than {limit} characters"),
            );
        }
        Ok(text.into_owned())
    }

    fn data(&mut self, code: &str, parse: fn(&str) -> Result<Value, String>) -> Loaded<Value> {
        let text = self.text(2, MAX_DATA_CHARS)?;
        let value = parse(&text).or_else(|error| {
            self.fail(code, self.path, format!("cannot parse the file: {error}"))
        })?;
        let Some(query) = self.argument(1)? else { return Ok(value) };
        if is_costly(&query) {
            let message = "this JSONPath has too many of `..`, filters or selectors";
            return self.fail("limit-exceeded", self.args[1], message);
        }
        select(&value, &query).map_or_else(
            || {
                self.fail(
                    "BCP235",
                    self.args[1],
                    "this JSONPath is invalid, or matches nothing in the file",
                )
            },
            Ok,
        )
    }

    fn directory(&mut self) -> Loaded<Value> {
        let pattern = WildMatch::new(&self.argument(1)?.unwrap_or("*".into()));
        let (written, folder) = self.resolve()?;
        let mut files = self.context.host.files().list(&folder).or_else(|error| {
            self.fail("BCP428", self.path, format!("cannot list '{written}': {error}"))
        })?;
        files.sort_by_cached_key(|file| file.as_os_str().to_ascii_lowercase());
        let described = files.iter().filter_map(|file| {
            let name = file.file_name()?.to_str().filter(|name| pattern.matches(name))?;
            Some(Value::from(object! {
                "relativePath" => paths::relative(self.model.tree.file.path(), file),
                "baseName" => name,
                "extension" => name.rfind('.').map_or("", |dot| &name[dot..]),
            }))
        });
        Ok(described.collect())
    }

    fn bytes(&mut self) -> Loaded<Vec<u8>> {
        let (written, path) = self.resolve()?;
        if *self.total > MAX_TOTAL_BYTES {
            return self.fail(
                "limit-exceeded",
                self.path,
                format!("this file loads more than {} MiB in all", MAX_TOTAL_BYTES >> 20),
            );
        }
        let bytes = self
            .context
            .host
            .files()
            .read(&path)
            .map_err(|error| Box::new(paths::unreadable(&written, &error, self.location())))?;
        *self.total += bytes.len();
        Ok(bytes)
    }

    fn location(&self) -> Location {
        self.model.tree.at(self.model.tree[self.path].span)
    }

    fn resolve(&mut self) -> Loaded<(EcoString, PathBuf)> {
        let written = self.argument(0)?.unwrap_or_default();
        let path = paths::resolve(&written, &self.location()).map_err(Box::new)?;
        self.context.found.loaded.push(path.clone());
        Ok((written, path))
    }

    fn argument(&self, position: usize) -> Loaded<Option<EcoString>> {
        let Some(&arg) = self.args.get(position) else { return Ok(None) };
        match self.model.constant_string(arg) {
            None if matches!(self.model.tree[arg].kind, ExprKind::Error) => Err(None),
            None => self.fail("BCP032", arg, "this must be a string that is known when compiling"),
            text => Ok(text),
        }
    }

    fn fail<T>(&self, code: &str, at: ExprId, message: impl Into<String>) -> Loaded<T> {
        Err(Some(self.model.error(code, self.model.tree[at].span, message).into()))
    }
}

fn json(text: &str) -> Result<Value, String> {
    sinew_arm::json::parse(text).map_err(|error| {
        let line =
            text.get(..error.span.start as usize).unwrap_or_default().matches('\n').count() + 1;
        format!("{error}, on line {line}")
    })
}

fn yaml(text: &str) -> Result<Value, String> {
    let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
    let value: serde_json::Value =
        serde_saphyr::from_str_with_options(text, options).map_err(|error| error.to_string())?;
    json(&value.to_string())
}

fn is_costly(query: &str) -> bool {
    let selectors = query.split('[').map(|step| step.matches(',').count() + 1);
    query.matches("..").count() > MAX_QUERY_DESCENTS
        || query.matches(['?', '(']).count() > MAX_QUERY_FILTERS
        || selectors.fold(1, usize::saturating_mul) > MAX_QUERY_BRANCHES
}

/// The one match of a JSONPath, or an array of several. The leading `$` is optional.
fn select(value: &Value, query: &str) -> Option<Value> {
    let steps = query.strip_prefix('$').unwrap_or(query);
    let is_plain = !steps.contains(['[', '*', '\'']) && !steps.contains("..");
    let query = match steps {
        "" => "$".into(),
        // In brackets, a name may have characters such as `-`, which the standard refuses.
        _ if is_plain => {
            format!("$['{}']", steps.strip_prefix('.').unwrap_or(steps).replace('.', "']['"))
        }
        _ if steps.starts_with(['.', '[']) => format!("${steps}"),
        _ => format!("$.{steps}"),
    };
    let document = serde_json::to_value(value).ok()?;
    let text = match &JsonPath::parse(&query).ok()?.query(&document).all()[..] {
        [] => return None,
        [only] => only.to_string(),
        several => serde_json::to_string(several).ok()?,
    };
    json(&text).ok()
}
