use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;

use ecow::EcoString;
use serde::{Deserialize, Serialize};

/// A resource type, such as `Microsoft.Network/virtualNetworks/subnets`. It keeps its spelling,
/// and equals any other text without regard to case.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TypeName(EcoString);

impl TypeName {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn namespace(&self) -> &str {
        self.0.split('/').next().unwrap_or_default()
    }

    /// The last segment, such as `subnets`.
    pub fn kind(&self) -> &str {
        self.0.rsplit('/').next().unwrap_or_default()
    }

    /// The type that this one is a child of.
    pub fn parent(&self) -> Option<Self> {
        let (parent, _) = self.0.rsplit_once('/')?;
        parent.contains('/').then(|| parent.into())
    }

    pub fn child(&self, kind: &str) -> Self {
        [&self.0, "/", kind].concat().into()
    }
}

impl<T: Into<EcoString>> From<T> for TypeName {
    fn from(text: T) -> Self {
        Self(text.into())
    }
}

impl Deref for TypeName {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl AsRef<str> for TypeName {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl<T: AsRef<str> + ?Sized> PartialEq<T> for TypeName {
    fn eq(&self, other: &T) -> bool {
        let other = other.as_ref();
        // Most are spelt alike, which is quicker to see.
        self.0.len() == other.len() && (self.0 == other || self.0.eq_ignore_ascii_case(other))
    }
}

impl Eq for TypeName {}

impl Hash for TypeName {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.bytes().for_each(|byte| state.write_u8(byte.to_ascii_lowercase()));
    }
}

impl fmt::Display for TypeName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        crate::Text::new(&self.0).fmt(f)
    }
}
