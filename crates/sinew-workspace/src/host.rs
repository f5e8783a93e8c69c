//! What the compiler sees of this machine.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use sinew_compiler::{ExternalModule, Host, ModuleError};
use sinew_http::NetworkError;
use sinew_source::Files;
use sinew_types::Schemas;

use crate::{BicepConfigs, CachedModule, ModuleReference, ReferenceError};

pub(crate) struct DiskHost {
    pub files: Arc<dyn Files>,
    pub configs: BicepConfigs,
    pub schemas: Option<Schemas>,
    /// Every module that was asked for, and why restoring it failed, if it did.
    modules: Mutex<BTreeMap<CachedModule, Option<NetworkError>>>,
}

impl DiskHost {
    pub(crate) fn new(files: Arc<dyn Files>, schemas: Option<Schemas>) -> Self {
        Self {
            configs: BicepConfigs::new(files.clone()),
            files,
            schemas,
            modules: Mutex::default(),
        }
    }

    pub(crate) fn modules(&self) -> MutexGuard<'_, BTreeMap<CachedModule, Option<NetworkError>>> {
        self.modules.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Host for DiskHost {
    fn files(&self) -> &dyn Files {
        &*self.files
    }

    fn locate_module(&self, from: &Path, written: &str) -> Result<ExternalModule, ModuleError> {
        let invalid =
            |code, message| ModuleError { code, message, help: None, is_unavailable: false };
        let config = self.configs.for_file(from).map_err(|fault| {
            invalid("BCP273", format!("{:?} is faulty: {}", fault.location, fault.message))
        })?;
        let reference = ModuleReference::parse(written, &config)
            .map_err(|ReferenceError { code, message }| invalid(code, message))?;
        let module = CachedModule { folder: reference.folder(&config.module_cache()), reference };
        let failure = self.modules().entry(module.clone()).or_default().clone();

        let (path, reference) = (module.template(), module.reference);
        let (code, message, help) = match failure {
            Some(cause) => ("BCP192", format!("cannot restore '{reference}': {cause}"), None),
            None if path.is_file() => {
                let template_spec = match &reference {
                    ModuleReference::TemplateSpec(spec) => Some(spec.resource_id()),
                    ModuleReference::Artifact(_) => None,
                };
                return Ok(ExternalModule {
                    reference: reference.to_string(),
                    path,
                    template_spec,
                });
            }
            None => {
                let help = "`sinew restore` fetches it".into();
                ("BCP190", format!("'{reference}' is not in the module cache"), Some(help))
            }
        };
        Err(ModuleError { code, message, help, is_unavailable: true })
    }

    fn environment_variable(&self, name: &str) -> Option<String> {
        std::env::var(name).ok()
    }

    fn schemas(&self) -> Option<&Schemas> {
        self.schemas.as_ref()
    }

    fn is_feature_enabled(&self, file: &Path, feature: &str) -> bool {
        self.configs.for_file(file).is_ok_and(|config| config.is_feature_enabled(feature))
    }
}
