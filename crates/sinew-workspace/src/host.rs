//! What the compiler sees of this machine.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use sinew_compiler::{ExtensionAddress, ExternalModule, Host, ModuleError};
use sinew_http::NetworkError;
use sinew_source::{Diagnostic, Files, normalize_path};
use sinew_types::{ExtensionTypes, Schemas};

use crate::extensions::Archives;
use crate::{
    BicepConfig, BicepConfigs, CachedModule, Content, Disk, ModuleReference, ReferenceError,
};

pub(crate) struct DiskHost {
    pub files: Arc<dyn Files>,
    pub configs: BicepConfigs,
    pub schemas: Option<Schemas>,
    /// These take the place of the process's own environment variables.
    pub variables: Vec<(String, String)>,
    /// Every module that was asked for, and why restoring it failed, if it did.
    modules: Mutex<BTreeMap<CachedModule, Option<NetworkError>>>,
    pub archives: Archives,
}

impl DiskHost {
    pub(crate) fn new(files: Arc<dyn Files>, schemas: Option<Schemas>) -> Self {
        Self {
            configs: BicepConfigs::new(files.clone()),
            files,
            schemas,
            variables: Vec::new(),
            modules: Mutex::default(),
            archives: Archives::default(),
        }
    }

    pub(crate) fn modules(&self) -> MutexGuard<'_, BTreeMap<CachedModule, Option<NetworkError>>> {
        self.modules.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn restored(
        &self,
        written: &str,
        config: &BicepConfig,
        content: Content,
    ) -> Result<ExternalModule, ModuleError> {
        let in_cache = |reference: ModuleReference| CachedModule {
            folder: reference.folder(&config.module_cache()),
            reference,
            content,
        };
        let module = ModuleReference::parse(written, config)
            .map(in_cache)
            .map_err(|ReferenceError { code, message }| invalid(code, message))?;
        let other = ModuleReference::at_mirror_root(written, config).map(in_cache);
        match other.filter(|_| !module.file().is_file()) {
            None => self.cached(module),
            Some(other) if other.file().is_file() => self.cached(other),
            Some(other) => self.cached(module).or_else(|error| match error.code {
                "BCP192" => self.cached(other).map_err(|_| error),
                _ => Err(error),
            }),
        }
    }

    /// Asks for a module, so that it is restored if it is not in the cache.
    fn cached(&self, module: CachedModule) -> Result<ExternalModule, ModuleError> {
        let failure = self.modules().entry(module.clone()).or_default().clone();

        let (path, reference) = (module.file(), module.reference);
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
}

fn invalid(code: &'static str, message: String) -> ModuleError {
    ModuleError { code, message, help: None, is_unavailable: false }
}

fn faulty(fault: &Diagnostic) -> ModuleError {
    invalid("BCP273", format!("{:?} is faulty: {}", fault.location, fault.message))
}

/// The local file that `moduleAliasesMock` puts in place of a module, whatever its version.
pub(crate) fn mock_of(written: &str, config: &BicepConfig) -> Option<Result<PathBuf, Diagnostic>> {
    let (alias, rest) = written.strip_prefix("br/")?.split_once(':')?;
    let module = rest.split([':', '@']).next()?;
    let file = format!("./{}.bicep", module.strip_suffix(".bicep").unwrap_or(module));
    Some(config.mock_folder(alias)?.map(|folder| normalize_path(&folder.join(file))))
}

impl Host for DiskHost {
    fn files(&self) -> &dyn Files {
        &*self.files
    }

    fn locate_module(&self, from: &Path, written: &str) -> Result<ExternalModule, ModuleError> {
        let config = self.configs.for_file(from).map_err(|fault| faulty(&fault))?;
        if let Some(path) = mock_of(written, &config) {
            let path = path.map_err(|fault| faulty(&fault))?;
            return Ok(ExternalModule { reference: written.into(), path, template_spec: None });
        }
        self.restored(written, &config, Content::Template)
    }

    fn extension(&self, file: &Path, name: &str) -> Option<ExtensionAddress> {
        self.configs.for_file(file).ok()?.extension(name)
    }

    fn implicit_extensions(&self, file: &Path) -> Option<Vec<String>> {
        self.configs.for_file(file).ok()?.implicit_extensions()
    }

    fn extension_types(
        &self,
        from: &Path,
        address: &ExtensionAddress,
    ) -> Result<Arc<ExtensionTypes>, ModuleError> {
        match address {
            ExtensionAddress::Archive(path) => self.archives.open(path, &*self.files),
            ExtensionAddress::Registry(written) if !written.starts_with("ts") => {
                let config = self.configs.for_file(from).map_err(|fault| faulty(&fault))?;
                let cached = self.restored(written, &config, Content::ExtensionTypes)?;
                self.archives.open(&cached.path, &Disk).map_err(|error| ModuleError {
                    help: Some("`sinew restore --force` fetches it again".into()),
                    ..error
                })
            }
            _ => Err(invalid("BCP380", "an extension comes from `br:` or a local archive".into())),
        }
    }

    fn environment_variable(&self, name: &str) -> Option<String> {
        let given = self.variables.iter().find(|(it, _)| it == name);
        given.map(|(_, value)| value.clone()).or_else(|| std::env::var(name).ok())
    }

    fn schemas(&self) -> Option<&Schemas> {
        self.schemas.as_ref()
    }

    fn is_feature_enabled(&self, file: &Path, feature: &str) -> bool {
        self.configs.for_file(file).is_ok_and(|config| config.is_feature_enabled(feature))
    }
}
