//! Properties that Azure takes but never shows again.
//!
//! The specifications mark each one (`x-ms-secret`, `x-ms-mutability`). These rules go by name
//! instead, so that they need no schemas and hold for types that have none.

pub use crate::secret_names::EVIDENCE;
use crate::secret_names::{Mark, ends_with, has_mark};

/// Whether a member of this name is write-only, wherever it lies under `properties`.
pub fn is_write_only(key: &str, is_text: bool) -> bool {
    key.eq_ignore_ascii_case("protectedSettings") || (is_text && has_mark(key, Mark::WriteOnly))
}

/// Whether `properties.value` is write-only, as a key vault secret's is.
pub fn holds_a_secret(resource_type: &str) -> bool {
    ends_with(resource_type, "/secrets") || ends_with(resource_type, "/sharedKey")
}

/// Whether the `value` of each item under this key is write-only, as a container app's are.
pub fn lists_secrets(key: &str) -> bool {
    key.eq_ignore_ascii_case("secrets")
}
