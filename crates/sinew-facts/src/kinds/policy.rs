//! What Azure Policy needs to know of a type.

use serde::{Deserialize, Serialize};

use crate::{Json, Kind};

/// The aliases of a type that are not the path of their property.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PolicyAliases {
    /// The start of an alias's path, and what stands for it in a body. An alias that does not
    /// start with the type is given whole. Steps named `properties` may be left out.
    pub starts: Json,
}

impl Kind for PolicyAliases {
    const NAME: &'static str = "policy-aliases";
    const JUDGES: bool = false;
    const IS_EXPLAINED: bool = false;

    fn describe(&self) -> String {
        format!("Policy names some of its properties otherwise: {}", *self.starts)
    }
}
