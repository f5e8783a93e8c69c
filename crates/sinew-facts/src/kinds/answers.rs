//! How Azure's answer about a resource differs from what was written. No row here judges a write.

use serde::{Deserialize, Serialize};
use sinew_arm::Path;

use super::bodies::Values;
use super::{provided, spoken};
use crate::{Condition, Json, Kind, Packed};

/// What a read shows where the write had nothing. Each value goes only into an object that is
/// there, and its text may have marks such as `${name}`.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shown {
    /// The paths then lead into each item here.
    pub each: Option<Path>,
    #[serde(default)]
    pub when: Packed<Condition>,
    /// Objects that are there if any row has a value for them.
    #[serde(default)]
    pub opens: Vec<Path>,
    #[serde(default)]
    pub values: Packed<Values>,
    /// Whether the values take the place of what the model has.
    #[serde(default)]
    pub overrides: bool,
}

/// The form in which a read shows a value that was written.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Respelt {
    pub path: Path,
    pub to: Spelling,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Spelling {
    /// `West Europe`, for `westeurope`.
    Region,
    /// The number or the boolean that a text spells.
    Typed,
    /// Not at all, if it is an object without members.
    NothingIfEmpty,
    /// That of the one among these which it equals in another case.
    Words(Vec<String>),
}

/// What a write states and a read leaves out.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Unechoed {
    /// Whatever their values, so that they cannot be compared.
    #[serde(default)]
    pub paths: Vec<Path>,
    /// Only with this value, which is as good as none.
    #[serde(default)]
    pub values: Vec<(Path, Json)>,
    /// Azure picks a value of its own for empty text, zero or an empty list.
    #[serde(default)]
    pub blanks: Vec<Path>,
    /// A read has a value of its own here, such as the time of the write.
    #[serde(default)]
    pub replaced: Vec<Path>,
    /// The names of tags that a read has although no write had them.
    #[serde(default)]
    pub tags: Vec<String>,
}

/// What an update was seen to do to settings that it leaves out.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Unstated {
    pub paths: Vec<Path>,
    pub effect: Silence,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Silence {
    Keeps,
    /// They become what a creation without them gives.
    Resets,
    /// They can be set and have a default, but no update was seen to leave them out.
    MayReset,
}

impl Kind for Shown {
    const NAME: &'static str = "shown";
    const JUDGES: bool = false;

    fn describe(&self) -> String {
        let values =
            self.values.0.iter().map(|(path, it)| format!("`{}` as `{}`", path.spoken(), **it));
        let all =
            Vec::from_iter(values.chain(self.opens.iter().map(|it| format!("`{}`", it.spoken()))));
        let each = self.each.as_ref().map(|it| format!(" in each of `{}`", it.spoken()));
        format!(
            "A read shows {}{}{}",
            all.join(", "),
            each.unwrap_or_default(),
            provided(&self.when)
        )
    }
}

impl Kind for Respelt {
    const NAME: &'static str = "respelt";
    const JUDGES: bool = false;

    fn describe(&self) -> String {
        let form = match &self.to {
            Spelling::Region => "as a region's full name".to_owned(),
            Spelling::Typed => "as a number or a boolean, even if it was sent as text".to_owned(),
            Spelling::NothingIfEmpty => "only if it has members".to_owned(),
            Spelling::Words(words) => format!("spelt as in {}", words.join(", ")),
        };
        format!("A read shows `{}` {form}", self.path.spoken())
    }
}

impl Kind for Unechoed {
    const NAME: &'static str = "unechoed";
    const JUDGES: bool = false;

    fn describe(&self) -> String {
        let values =
            self.values.iter().map(|(path, it)| format!("`{}` if it is `{}`", path.spoken(), **it));
        let parts = [
            ("leaves out", spoken(&self.paths)),
            ("leaves out", Vec::from_iter(values).join(", ")),
            ("has Azure's choice for a blank in", spoken(&self.blanks)),
            ("has a value of its own in", spoken(&self.replaced)),
            ("can have tags that no write had:", self.tags.join(", ")),
        ];
        let stated = parts.iter().filter(|(_, list)| !list.is_empty());
        format!(
            "A read {}",
            Vec::from_iter(stated.map(|(verb, list)| format!("{verb} {list}"))).join("; it ")
        )
    }
}

impl Kind for Unstated {
    const NAME: &'static str = "unstated";
    const JUDGES: bool = false;

    fn describe(&self) -> String {
        let effect = match self.effect {
            Silence::Keeps => "keeps what is there",
            Silence::Resets => "brings back the default",
            Silence::MayReset => "may bring back the default",
        };
        format!("An update that omits {} {effect}", spoken(&self.paths))
    }
}
