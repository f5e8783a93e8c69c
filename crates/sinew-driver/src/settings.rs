//! Finding `sinew.toml`.

use std::path::{Path, PathBuf};

use sinew_workspace::{Settings, SettingsError, absolute};

/// The defaults, if there is no file.
pub fn load_settings(given: Option<&Path>) -> Result<Settings, SettingsError> {
    Ok(settings_file(given).map(|file| Settings::load(&file)).transpose()?.unwrap_or_default())
}

/// The given file, or else the `sinew.toml` nearest to the working folder.
pub fn settings_file(given: Option<&Path>) -> Option<PathBuf> {
    given.map(absolute).or_else(|| Settings::find(&absolute(Path::new("."))))
}
