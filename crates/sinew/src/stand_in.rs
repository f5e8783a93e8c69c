//! Behaving as the official compiler does when run through a link named `bicep`.

use std::ffi::OsString;
use std::path::Path;

use sinew_source::Severity;

/// The version of the language that is compiled. `az` takes the first version in the answer to
/// `--version` and refuses features by it, so sinew's own must come second.
pub(crate) const BICEP_VERSION: &str = "0.46.1";

const ABSENT_COMMANDS: [&str; 6] =
    ["console", "docs", "local-deploy", "publish-extension", "teardown", "test"];

pub(crate) fn is_active() -> bool {
    let program = std::env::args_os().next().unwrap_or_default();
    Path::new(&program).file_stem().is_some_and(|name| name.eq_ignore_ascii_case("bicep"))
}

/// Only under the official compiler's name can a rule of the linter fail a build.
pub(crate) fn gravest_lint() -> Severity {
    if is_active() { Severity::Error } else { Severity::Warning }
}

/// The answer to `bicep --version`, if that is what was asked.
pub(crate) fn version(first_argument: &OsString) -> Option<String> {
    let asked = is_active() && (first_argument == "--version" || first_argument == "-v");
    let own = env!("CARGO_PKG_VERSION");
    asked.then(|| format!("Bicep CLI version {BICEP_VERSION} (sinew {own})\n"))
}

/// The official command of this name, if sinew lacks it.
pub(crate) fn absent_command(first_argument: &OsString) -> Option<&'static str> {
    ABSENT_COMMANDS.into_iter().find(|name| first_argument == name)
}
