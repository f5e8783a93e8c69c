//! Recordings of real traffic: one file for each test, and one line for each request.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use percent_encoding::percent_decode_str;
use sinew_arm::{Kind, Object, ResourceId, Unknown, Value, json};
use sinew_server::{InProcess, Options};

/// The recordings give the subscription and the tenant this id.
pub(crate) const ACCOUNT: &str = "00000000-0000-0000-0000-000000000000";

/// Where the files of each folder came from.
const ORIGINS: [(&str, &str); 4] = [
    ("azd", "https://github.com/Azure/azure-dev/blob/ae35809f49"),
    ("azure-cli", "https://github.com/Azure/azure-cli/blob/azure-cli-2.77.0"),
    ("azure-cli-extensions", "https://github.com/Azure/azure-cli-extensions/blob/main"),
    ("service-operator", "https://github.com/Azure/azure-service-operator/blob/main"),
];

pub(crate) struct Line {
    pub method: String,
    /// With its query.
    pub path: String,
    pub request: Value,
    pub response: Value,
    /// Azure's code, if it refused.
    pub refused: Option<String>,
    /// Whether the refusal does not follow from the requests.
    pub is_accident: bool,
    /// Whether it stands for something that the test's fixtures wrote off the record.
    pub is_made_up: bool,
    /// Whether the test never saw it end.
    pub is_pending: bool,
}

/// A line about one resource that Azure did not refuse, with what was redacted unknown.
pub(crate) struct Call {
    pub method: String,
    pub id: ResourceId,
    pub version: String,
    pub request: Object,
    pub response: Option<Object>,
    /// Whether Azure was seen to carry it out. Otherwise it was only made up, or never seen to end.
    pub is_witnessed: bool,
    pub is_made_up: bool,
}

/// The recordings beneath a folder, in order.
pub(crate) fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut all = Vec::new();
    for entry in
        fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?
    {
        match entry?.path() {
            path if path.is_dir() => all.extend(files(&path)?),
            path => all.extend(path.extension().is_some_and(|it| it == "jsonl").then_some(path)),
        }
    }
    all.sort();
    Ok(all)
}

/// Where each recording was published.
pub(crate) fn addresses(folder: &Path) -> Result<HashMap<PathBuf, String>> {
    let index = folder.join("index.tsv");
    let text =
        fs::read_to_string(&index).with_context(|| format!("cannot read {}", index.display()))?;
    let address = |line: &str| {
        let [file, _, _, source, ..] = Vec::from_iter(line.split('\t'))[..] else { return None };
        let (_, origin) =
            ORIGINS.iter().find(|(suite, _)| file.split('/').next() == Some(suite))?;
        Some((folder.join(file), format!("{origin}/{}", source.replace(' ', "%20"))))
    };
    Ok(text.lines().filter_map(address).collect())
}

pub(crate) fn lines(file: &Path) -> Result<Vec<Line>> {
    let line = |text: &str| {
        let line = json::parse(text).ok()?;
        let has = |key| line.get(key).is_some();
        Some(Line {
            method: line.at("method").as_str()?.to_owned(),
            path: line.at("path").as_str()?.to_owned(),
            request: line.at("request").clone(),
            response: line.at("response").clone(),
            refused: line
                .get("refused")
                .map(|it| it.as_str().map_or(it.to_string(), str::to_owned)),
            is_accident: has("cause"),
            is_made_up: has("given"),
            is_pending: has("pending"),
        })
    };
    let all: Option<_> = fs::read_to_string(file)?.lines().map(line).collect();
    all.with_context(|| format!("{} is no recording", file.display()))
}

/// Each with the number of its line.
pub(crate) fn calls(file: &Path) -> Result<impl Iterator<Item = (usize, Call)> + use<>> {
    let call = |line: Line| {
        Some(Call {
            id: line.id().filter(|_| line.refused.is_none() && !line.path.contains('%'))?,
            version: line.version().to_owned(),
            request: veiled(&line.request).as_object().cloned().unwrap_or_default(),
            response: veiled(&line.response).as_object().cloned(),
            is_made_up: line.is_made_up,
            is_witnessed: !line.is_made_up && !line.is_pending,
            method: line.method,
        })
    };
    Ok((1..).zip(lines(file)?).filter_map(move |(number, line)| Some((number, call(line)?))))
}

/// What was redacted could have been anything, as could a name that a suite has numbered.
fn veiled(value: &Value) -> Value {
    match value.as_str() {
        Some(text)
            if text.contains("redacted") || (text.contains("00000") && !text.contains('/')) =>
        {
            Unknown::new(Kind::String, "redacted", text).into()
        }
        _ => value.map_inside(|_, inner| veiled(inner)),
    }
}

/// An empty one, for the recordings' account.
pub(crate) fn server() -> InProcess {
    InProcess::new(&Options { subscription: ACCOUNT.into(), ..Options::default() })
}

impl Line {
    /// The resource that it is about, unless it is about a list or an action.
    pub(crate) fn id(&self) -> Option<ResourceId> {
        let path = percent_decode_str(self.path.split_once('?')?.0).decode_utf8().ok()?;
        ResourceId::parse(&path).ok().filter(|_| self.method != "POST")
    }

    pub(crate) fn version(&self) -> &str {
        let mut pairs = self.path.split(['?', '&']);
        pairs.find_map(|pair| pair.strip_prefix("api-version=")).unwrap_or_default()
    }

    /// The status of the answer.
    pub(crate) fn send_to(&self, server: &mut InProcess) -> Option<u16> {
        let body = if self.request.is_null() { String::new() } else { self.request.to_string() };
        server.send(&self.method, &self.path, body.as_bytes())
    }
}
