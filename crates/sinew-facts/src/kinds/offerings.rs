//! What Azure has before anything is written, for `serve` to list.

use serde::{Deserialize, Serialize};

use crate::{Json, Kind};

/// Types that the row's namespace offers on the same terms. What is not here may exist too.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Offer {
    /// Without the namespace.
    pub names: Vec<String>,
    /// The newest first, with commas between them.
    pub api_versions: String,
    /// With commas between them.
    pub regions: String,
}

/// A built-in role.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Role {
    pub guid: String,
    pub name: String,
    pub permissions: Json,
}

impl Kind for Offer {
    const NAME: &'static str = "offer";
    const JUDGES: bool = false;
    const IS_EXPLAINED: bool = false;

    fn describe(&self) -> String {
        format!("It offers {} at {}", self.names.join(", "), self.api_versions)
    }
}

impl Kind for Role {
    const NAME: &'static str = "role";
    const JUDGES: bool = false;
    const IS_EXPLAINED: bool = false;

    fn describe(&self) -> String {
        format!("The role {} has the id {}", self.name, self.guid)
    }
}
