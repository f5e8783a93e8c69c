//! `sinew.toml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::{Deserialize, Deserializer};
use sinew_cloud::stacks::{self, DenyMode, Unmanage};
use sinew_policy::Given;
use sinew_source::{
    Diagnostic, Files, Severity, SourceFile, Span, normalize_path, withhold_quoted,
};

use toml::Spanned;

use crate::secrecy::assigned_in_toml;
use crate::{Disk, FileKind, PolicySources, Start};

const VERSION: u32 = 1;

/// A repository's settings, with every path made absolute.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    /// The folder of `sinew.toml`, if there is one.
    #[serde(skip)]
    folder: Option<PathBuf>,
    #[serde(rename = "version")]
    _version: u32,
    pub registered: Option<Vec<String>>,
    pub scope: ScopeNames,
    pub baseline: Option<PathBuf>,
    /// Whether `--safe` is on without being asked for.
    pub safe: bool,
    pub policy: PolicySources,
    /// What every stack is rehearsed under, once it has been loaded.
    #[serde(skip)]
    pub policies: Arc<Given>,
    #[serde(rename = "stack")]
    pub stacks: Vec<Stack>,
    rules: BTreeMap<Spanned<String>, Level>,
    exclude: Vec<Spanned<String>>,
    #[serde(skip)]
    excluded: GlobSet,
}

/// Deployments that share one cloud, in the order in which they are made.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stack {
    pub name: String,
    pub registered: Option<Vec<String>>,
    #[serde(default)]
    pub scope: ScopeNames,
    #[serde(rename = "deployment")]
    pub deployments: Vec<Deployment>,
    /// What was deployed once before them.
    #[serde(skip)]
    pub before: Vec<Deployment>,
    /// What exists before anything is deployed.
    #[serde(skip)]
    pub state: Arc<Start>,
    #[serde(skip)]
    pub policies: Arc<Given>,
}

/// One template, and how it is deployed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Deployment {
    pub path: PathBuf,
    #[serde(default)]
    pub parameters: Vec<ParameterSource>,
    #[serde(default)]
    pub scope: ScopeNames,
    pub mode: Option<Mode>,
    pub deployment_stack: Option<DeploymentStack>,
    /// Whether it is a module that no deployment switches on, taken by itself.
    #[serde(skip)]
    pub is_idle_module: bool,
    /// Whether a search paired it with a parameter file that lies far from it.
    #[serde(skip)]
    pub is_guess: bool,
}

/// One of Azure's deployment stacks, with the values that `az stack` takes.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct DeploymentStack {
    pub name: String,
    #[serde(default, deserialize_with = "parsed")]
    pub action_on_unmanage: Option<Unmanage>,
    #[serde(default, deserialize_with = "parsed")]
    pub deny_settings_mode: Option<DenyMode>,
}

/// Where a deployment goes, as far as that is said.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "a table")]
pub struct ScopeNames {
    pub resource_group: Option<String>,
    pub location: Option<String>,
    pub subscription: Option<String>,
    pub management_group: Option<String>,
    pub tenant: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    #[serde(alias = "Incremental")]
    Incremental,
    #[serde(alias = "Complete")]
    Complete,
}

/// One of the things that `az` takes after `--parameters`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(from = "String")]
pub enum ParameterSource {
    File(PathBuf),
    Json(String),
    Assignment { name: String, value: String },
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Off,
    Note,
    Warning,
    Error,
}

#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    #[error("cannot read {0}: {1}")]
    Unreadable(PathBuf, sinew_source::ReadError),
    #[error("{}", .0.message)]
    Invalid(Box<Diagnostic>),
    #[error("{0}")]
    Policy(String),
}

impl Settings {
    pub const FILE_NAME: &str = "sinew.toml";

    /// The nearest `sinew.toml` in `folder` or above it.
    pub fn find(folder: &Path) -> Option<PathBuf> {
        folder.ancestors().map(|folder| folder.join(Self::FILE_NAME)).find(|path| path.exists())
    }

    pub fn load(path: &Path) -> Result<Self, SettingsError> {
        let rules = Vec::from_iter(sinew_check::rules::of_faults().map(|rule| rule.name));
        let file =
            Disk.source(path).map_err(|error| SettingsError::Unreadable(path.into(), error))?;
        Self::parse(&file, &rules).map_err(SettingsError::Invalid)
    }

    fn parse(file: &Arc<SourceFile>, rules: &[&str]) -> Result<Self, Box<Diagnostic>> {
        #[derive(Deserialize)]
        struct Versioned {
            version: Option<Spanned<u32>>,
        }
        let fault = |at: std::ops::Range<usize>, message: &str| {
            Diagnostic::error(
                "invalid-configuration",
                file.at(Span::new(at.start, at.end)),
                message,
            )
        };
        let syntax = |error: toml::de::Error| {
            let at = error.span().unwrap_or(0..0);
            let is_there = |it: &Span| (it.start as usize) < at.end && at.start < it.end as usize;
            match assigned_in_toml(file).iter().any(is_there) {
                true => fault(at, &withhold_quoted(error.message())),
                false => fault(at, error.message()).or_damage(),
            }
        };

        // Read first, since a newer file is likely to hold keys that are unknown here.
        let Versioned { version } = toml::from_str(file.text()).map_err(syntax)?;
        if let Some(version) = version.filter(|version| *version.get_ref() != VERSION) {
            let message = format!("this sinew reads only version {VERSION} of {}", Self::FILE_NAME);
            return Err(fault(version.span(), &message).with_help("upgrade sinew").into());
        }
        let mut settings: Self = toml::from_str(file.text()).map_err(syntax)?;
        if let Some(rule) = settings.rules.keys().find(|rule| !rules.contains(&&**rule.get_ref())) {
            let unknown = fault(rule.span(), &format!("there is no rule '{}'", rule.get_ref()));
            return Err(unknown.with_help(format!("the rules are {}", rules.join(", "))).into());
        }
        let mut excluded = GlobSetBuilder::new();
        for pattern in &settings.exclude {
            let text = pattern.get_ref().trim_start_matches("./").trim_end_matches('/');
            let glob = GlobBuilder::new(text).literal_separator(true).build();
            excluded.add(glob.map_err(|error| fault(pattern.span(), &error.to_string()))?);
        }
        settings.excluded = excluded.build().map_err(|error| fault(0..0, &error.to_string()))?;
        settings.anchor(file.path().parent().unwrap_or(Path::new("")));
        Ok(settings)
    }

    fn anchor(&mut self, folder: &Path) {
        self.folder = Some(folder.to_owned());
        self.baseline = self.baseline.take().map(|path| normalize_path(&folder.join(path)));
        for path in self.policy.paths.iter_mut().chain(&mut self.policy.library) {
            *path = normalize_path(&folder.join(&path));
        }
        for deployment in self.stacks.iter_mut().flat_map(|stack| &mut stack.deployments) {
            deployment.path = normalize_path(&folder.join(&deployment.path));
            deployment.parameters.iter_mut().for_each(|source| source.anchor(folder));
        }
    }

    /// `az` hands the compiler no flags, so `--safe` can also come from `SINEW_SAFE` or from here.
    pub fn is_safe_by_default(&self) -> bool {
        match std::env::var("SINEW_SAFE").unwrap_or_default().to_lowercase().as_str() {
            "" => self.safe,
            value => !matches!(value, "0" | "false"),
        }
    }

    /// The stack, with what it and its deployments leave open filled in from here.
    pub fn complete(&self, mut stack: Stack) -> Stack {
        let scope = stack.scope.or(&self.scope);
        for deployment in stack.before.iter_mut().chain(&mut stack.deployments) {
            deployment.scope = deployment.scope.or(&scope);
        }
        stack.policies = Arc::clone(&self.policies);
        stack.registered = stack.registered.or_else(|| self.registered.clone());
        stack
    }

    /// The severity that a rule's finding has here, or `None` where the rule is off.
    pub fn severity(&self, rule: &str, found: Severity) -> Option<Severity> {
        match self.rules.get(rule) {
            None => Some(found),
            Some(Level::Off) => None,
            Some(Level::Note) => Some(Severity::Note),
            Some(Level::Warning) => Some(Severity::Warning),
            Some(Level::Error) => Some(Severity::Error),
        }
    }

    /// Whether a pattern of `exclude` matches the file or a folder that holds it.
    pub fn excludes(&self, path: &Path) -> bool {
        let inside = self.folder.as_ref().and_then(|folder| path.strip_prefix(folder).ok());
        inside.is_some_and(|path| path.ancestors().any(|path| self.excluded.is_match(path)))
    }
}

impl Deployment {
    pub fn of(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), ..Self::default() }
    }

    /// Its template or `.bicepparam` file, and its files of parameters.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        std::iter::once(&self.path).chain(self.parameters.iter().filter_map(ParameterSource::file))
    }
}

impl DeploymentStack {
    /// Nothing is deleted unless that is asked for.
    pub(crate) fn settings(&self) -> stacks::Settings {
        stacks::Settings {
            name: self.name.as_str().into(),
            scope: None,
            on_unmanage: self.action_on_unmanage.unwrap_or_default(),
            deny: self.deny_settings_mode,
        }
    }
}

fn parsed<'de, D: Deserializer<'de>, T: FromStr<Err = &'static str>>(
    from: D,
) -> Result<Option<T>, D::Error> {
    String::deserialize(from)?.parse().map(Some).map_err(serde::de::Error::custom)
}

impl Stack {
    /// Why its deployment stacks cannot be meant as they are given.
    pub fn misuse_of_deployment_stacks(&self) -> Option<String> {
        let mut seen = Vec::new();
        self.deployments.iter().find_map(|it| {
            let name = &it.deployment_stack.as_ref()?.name;
            let is_repeated = seen.contains(&(name, &it.scope));
            seen.push((name, &it.scope));
            let is_terraform = FileKind::of(&it.path) == Some(FileKind::Terraform);
            let misuses = [
                (name.is_empty() || name.contains('/'), "is not a name"),
                (
                    it.mode == Some(Mode::Complete),
                    "takes the place of Complete mode: give only one",
                ),
                (is_terraform, "cannot hold a Terraform configuration"),
                (is_repeated, "can hold only one template: give each its own in sinew.toml"),
            ];
            let (_, misuse) = misuses.into_iter().find(|(applies, _)| *applies)?;
            Some(format!("deployment stack '{name}' {misuse}"))
        })
    }

    pub fn of(deployments: Vec<Deployment>) -> Self {
        Self { deployments, ..Self::default() }
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.before.iter().chain(&self.deployments).flat_map(Deployment::files)
    }
}

impl ParameterSource {
    pub fn file(&self) -> Option<&PathBuf> {
        match self {
            Self::File(path) => Some(path),
            Self::Json(_) | Self::Assignment { .. } => None,
        }
    }

    /// Makes its path absolute, taking it as relative to `folder`.
    pub fn anchor(&mut self, folder: &Path) {
        if let Self::File(path) = self {
            *path = normalize_path(&folder.join(&path));
        }
    }
}

impl ScopeNames {
    /// A name that cannot be a step of a resource id, such as an unset variable leaves.
    pub fn malformed_name(&self) -> Option<&str> {
        let names =
            [&self.resource_group, &self.subscription, &self.management_group, &self.tenant];
        names
            .into_iter()
            .flatten()
            .map(String::as_str)
            .find(|name| name.is_empty() || name.contains('/'))
    }

    /// Itself, with what it leaves open taken from `outer`.
    pub fn or(&self, outer: &Self) -> Self {
        let pick =
            |own: &Option<String>, outer: &Option<String>| own.as_ref().or(outer.as_ref()).cloned();
        Self {
            resource_group: pick(&self.resource_group, &outer.resource_group),
            location: pick(&self.location, &outer.location),
            subscription: pick(&self.subscription, &outer.subscription),
            management_group: pick(&self.management_group, &outer.management_group),
            tenant: pick(&self.tenant, &outer.tenant),
        }
    }
}

impl From<String> for ParameterSource {
    fn from(text: String) -> Self {
        if let Some(path) = text.strip_prefix('@') {
            return Self::File(path.into());
        }
        if text.trim_start().starts_with('{') {
            return Self::Json(text);
        }
        match text.split_once('=').filter(|(name, _)| !name.contains(['/', '\\'])) {
            Some((name, value)) => Self::Assignment { name: name.into(), value: value.into() },
            None => Self::File(text.into()),
        }
    }
}
