//! Projects of the Azure Developer CLI, as their `azure.yaml` describes them
//! (learn.microsoft.com/azure/developer/azure-developer-cli/azd-schema).

use std::path::Path;

use serde::Deserialize;
use sinew_source::{Files, normalize_path};

pub(super) const PROJECT_FILES: [&str; 2] = ["azure.yaml", "azure.yml"];

#[derive(Default, Deserialize)]
struct Project {
    infra: Option<Infrastructure>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Infrastructure {
    path: Option<String>,
    layers: Vec<Infrastructure>,
}

/// Whether a template lies among a project's infrastructure. azd sends only the parameters that
/// the template declares (`ensureParameters` in Azure/azure-dev's bicep_provider.go).
pub(crate) fn is_deployed_by_azd(files: &dyn Files, template: &Path) -> bool {
    template.ancestors().skip(1).any(|folder| {
        let mut names = PROJECT_FILES.into_iter();
        let Some(file) = names.find_map(|name| files.source(&folder.join(name)).ok()) else {
            return false;
        };
        let project: Project = serde_saphyr::from_str(file.text()).unwrap_or_default();
        let infra = project.infra.unwrap_or_default();
        infra.layers.iter().chain([&infra]).any(|layer| {
            let path = layer.path.as_deref().unwrap_or("infra").replace('\\', "/");
            template.starts_with(normalize_path(&folder.join(path)))
        })
    })
}
