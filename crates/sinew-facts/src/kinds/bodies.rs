//! What one write must look like.

use serde::{Deserialize, Serialize};
use sinew_arm::{Path, TypeName};

use super::{own_paths, provided, typed};
use crate::condition::{Field, Subject, Tests};
use crate::written::{read, written_as};
use crate::{Condition, Gate, Json, Kind, List, Naming, Packed};

/// What each value at a path must be, unless it is null or empty text. A name is one too.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Allowed {
    pub path: Path,
    #[serde(default)]
    pub when: Condition,
    pub require: Packed<Tests>,
    /// Completes "must be …", in place of a pattern.
    pub form: Option<String>,
    #[serde(default)]
    pub on: Writes,
    #[serde(default)]
    pub outcome: Outcome,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Constraint {
    /// It is judged for each item here.
    pub each: Option<Path>,
    /// It is judged for each id here that is of one of the `target` types.
    pub via: Option<Field>,
    #[serde(default)]
    pub target: List<TypeName>,
    /// As for a link.
    pub by_name: Option<Naming>,
    #[serde(default)]
    pub when: Condition,
    pub require: Option<Packed<Condition>>,
    /// Where to point.
    pub at: Option<Field>,
    /// It judges calls of these functions, such as `listKeys`, and no write.
    #[serde(default)]
    pub call: List<String>,
    #[serde(default)]
    pub on: Writes,
    #[serde(default)]
    pub outcome: Outcome,
    /// Completes "NOUN 'NAME' …".
    pub says: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Writes {
    #[default]
    All,
    Create,
    Update,
    /// As a member of its parent's list.
    Inline,
    /// No write, but a request to delete it by itself.
    Delete,
}

/// What comes of a write that breaks a row. The last three are refusals, under other rules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    #[default]
    Refused,
    Ignored,
    /// It is taken, but cannot work.
    Harmful,
    Fixed,
    InUse,
    Network,
}

/// What Azure fills in where a write has nothing.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Defaults {
    pub values: Values,
    #[serde(default)]
    pub when: Condition,
    /// Whether an update that omits one gets it again. Otherwise the old value stays.
    #[serde(default)]
    pub resets: bool,
}

/// A table from paths to values. One inside it continues its path, as dotted keys do.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Values(pub Vec<(Path, Json)>);

written_as!(Values, |written| flattened("", written).map(Values));

fn flattened(path: &str, written: serde_json::Value) -> Result<Vec<(Path, Json)>, String> {
    match written {
        serde_json::Value::Object(keys) if !keys.is_empty() => {
            let inner = keys.into_iter().map(|(key, it)| flattened(&format!("{path}.{key}"), it));
            Ok(inner.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
        }
        value => Ok(vec![(read(path.trim_start_matches('.').into())?, read(value)?)]),
    }
}

impl Writes {
    fn described(self) -> &'static str {
        match self {
            Self::All => "",
            Self::Create => ", on creation",
            Self::Update => ", on an update",
            Self::Inline => ", in its parent's list",
            Self::Delete => ", on deletion",
        }
    }
}

impl Allowed {
    pub fn is_name(&self) -> bool {
        &*self.path == "name"
    }
}

impl Kind for Allowed {
    const NAME: &'static str = "value";

    fn describe(&self) -> String {
        let form = self.form.as_ref().map(|form| format!(" ({form})")).unwrap_or_default();
        let (path, on, when) = (self.path.spoken(), self.on.described(), provided(&self.when));
        format!("`{path}` must be {}{form}{on}{when}", *self.require)
    }

    fn gate(&self) -> Option<Gate> {
        Gate::of_path(&self.path)
    }

    fn place(&self) -> Option<&Path> {
        Some(&self.path)
    }

    fn paths(&self, own: &TypeName) -> Vec<(TypeName, String)> {
        [own_paths(own, [&self.path]), typed(own, &[], self.when.fields())].concat()
    }
}

impl Constraint {
    /// What it reads: first in `require`, and then in `when`.
    pub fn fields(&self) -> Vec<(Subject, String)> {
        self.conditions().flat_map(Condition::fields).collect()
    }

    /// Whether it refuses a second write, whatever that has.
    pub fn forbids_repeating(&self) -> bool {
        self.on == Writes::Update && self.fields().is_empty()
    }

    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        self.require.as_deref().into_iter().chain([&self.when])
    }
}

impl Kind for Constraint {
    const NAME: &'static str = "constraint";

    fn describe(&self) -> String {
        let verb = match self.outcome {
            Outcome::Ignored => "Ignored",
            Outcome::Harmful => "Harmful",
            _ => "Refused",
        };
        if !self.call.is_empty() {
            return format!("`{}` fails if it {}", self.call.join("` or `"), self.says);
        }
        format!("{verb} if it {}{}", self.says, self.on.described())
    }

    fn gate(&self) -> Option<Gate> {
        match (&self.each, &self.via) {
            (Some(each), _) => Gate::of_path(each),
            // Whatever else the body has, a change to the target must find it.
            (_, Some(via)) => Gate::of_field(via),
            _ => Gate::of_condition(&self.when, true)
                .or_else(|| Gate::of_condition(self.require.as_ref()?, false)),
        }
    }

    fn paths(&self, own: &TypeName) -> Vec<(TypeName, String)> {
        let list = self.each.clone().map(|path| Field { subject: Subject::Own, path });
        let named = [&list, &self.via, &self.at].into_iter().flatten();
        let fields = named.map(|it| (it.subject, it.path.to_string())).chain(self.fields());
        typed(own, &self.target, fields.map(|it| list.iter().fold(it, |it, list| list.resolve(it))))
    }
}

impl Kind for Defaults {
    const NAME: &'static str = "default";
    const JUDGES: bool = false;

    fn describe(&self) -> String {
        let values =
            self.values.0.iter().map(|(path, it)| format!("`{}` is `{}`", path.spoken(), **it));
        format!("By default {}{}", Vec::from_iter(values).join(", "), provided(&self.when))
    }

    fn paths(&self, own: &TypeName) -> Vec<(TypeName, String)> {
        let paths = self.values.0.iter().map(|(path, _)| path);
        [own_paths(own, paths), typed(own, &[], self.when.fields())].concat()
    }
}
