//! `sinew.toml`, with the policies and the baseline that it names. These are read from the disk
//! alone, so a change counts once it is saved.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sinew_source::Location;
use sinew_workspace::{Baseline, Buffers, Settings, SettingsError, files_in};

pub(crate) struct Governance {
    /// The place of `sinew.toml`, if there is one.
    pub file: Option<PathBuf>,
    pub settings: Settings,
    pub baseline: Option<Baseline>,
}

/// Why a governance cannot be used.
#[derive(Clone)]
pub(crate) struct Unusable {
    pub reason: String,
    pub place: Option<Location>,
}

#[derive(Default)]
pub(super) struct Governances {
    known: HashMap<Option<PathBuf>, Result<Arc<Governance>, Unusable>>,
    /// The policies and baselines.
    pub read: HashSet<PathBuf>,
}

impl From<SettingsError> for Unusable {
    fn from(error: SettingsError) -> Self {
        let place =
            if let SettingsError::Invalid(it) = &error { Some(it.location.clone()) } else { None };
        Self { reason: error.to_string(), place }
    }
}

impl Governances {
    /// That of the nearest `sinew.toml`.
    pub(super) fn over(
        &mut self,
        path: &Path,
        buffers: &Buffers,
    ) -> Result<Arc<Governance>, Unusable> {
        path.ancestors()
            .skip(1)
            .for_each(|folder| buffers.watch(&folder.join(Settings::FILE_NAME)));
        let file = path.parent().and_then(Settings::find);
        let load = |file: &Option<PathBuf>| {
            let mut settings = file.as_deref().map(Settings::load).transpose()?.unwrap_or_default();
            let policies = settings.policy.paths.iter().chain(&settings.policy.library);
            let inside =
                policies.clone().filter(|it| it.is_dir()).flat_map(|folder| files_in(folder).0);
            for path in inside.chain(policies.chain(&settings.baseline).cloned()) {
                buffers.watch(&path);
                self.read.insert(path);
            }
            settings.policies = Arc::new(settings.policy.load(&Default::default())?);
            let baseline = settings.baseline.as_deref().map(Baseline::load).transpose();
            let baseline =
                baseline.map_err(|it| Unusable { reason: it.to_string(), place: None })?;
            Ok(Arc::new(Governance { file: file.clone(), settings, baseline }))
        };
        self.known.entry(file).or_insert_with_key(load).clone()
    }
}
