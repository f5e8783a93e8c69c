//! Archetypes, as Azure/Azure-Landing-Zones-Library defines them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use sinew_arm::{Kind as ValueKind, Unknown, Value};

use crate::{Document, Kind};

/// The files of one or more libraries, each with the folder of its library.
#[derive(Default)]
pub struct LandingZones {
    archetypes: Vec<(PathBuf, Value)>,
    architectures: Vec<(PathBuf, Value)>,
    /// Each lists the parameters that whoever deploys the library must fill in.
    defaults: Vec<Value>,
}

impl LandingZones {
    /// Keeps a file if it is one of the library's own kinds.
    pub fn add(&mut self, path: &Path, json: &Value) {
        let library = path.ancestors().nth(2).unwrap_or(path).to_owned();
        let has = |key| json.get(key).is_some_and(|it| it.as_array().is_some());
        if has("policy_assignments") {
            self.archetypes.push((library, json.clone()));
        } else if has("management_groups") {
            self.architectures.push((library, json.clone()));
        } else if has("defaults") {
            self.defaults.extend_from_slice(list(json, "defaults"));
        }
    }

    pub fn archetypes(&self) -> Vec<&str> {
        self.archetypes.iter().filter_map(|(_, it)| it.at("name").as_str()).collect()
    }

    /// Those of an archetype, and of the archetypes above it. They hold in every subscription.
    pub fn assignments(
        &self,
        archetype: &str,
        documents: &[Arc<Document>],
    ) -> Result<Vec<Arc<Document>>, String> {
        let (library, _) =
            self.archetype(archetype).ok_or_else(|| match self.archetypes()[..] {
                [] => {
                    format!("archetype '{archetype}' needs a checkout of the landing-zone library")
                }
                ref all => format!(
                    "there is no archetype '{archetype}'; the library has {}",
                    all.join(", ")
                ),
            })?;
        let archetypes =
            self.lineage(library, archetype).into_iter().filter_map(|it| self.archetype(it));
        let names = archetypes.flat_map(|(_, it)| list(it, "policy_assignments"));
        let assignment = |name: &str| {
            let found = documents.iter().find(|it| it.kind == Kind::Assignment && it.name == name);
            let found =
                found.ok_or_else(|| format!("the library lacks the assignment '{name}'"))?;
            Ok(Arc::new(self.as_deployed(found)))
        };
        names.filter_map(Value::as_str).map(assignment).collect()
    }

    fn archetype(&self, name: &str) -> Option<&(PathBuf, Value)> {
        self.archetypes.iter().find(|(_, it)| is(it.at("name"), name))
    }

    /// The archetypes of its management group and of those above, from the top.
    fn lineage<'a>(&'a self, library: &Path, archetype: &'a str) -> Vec<&'a str> {
        let has_it = |group: &&Value| list(group, "archetypes").iter().any(|it| is(it, archetype));
        let own = self.architectures.iter().filter(|(folder, _)| folder == library);
        let mut architectures = own.map(|(_, it)| list(it, "management_groups"));
        let Some((groups, first)) =
            architectures.find_map(|all| Some((all, all.iter().find(has_it)?)))
        else {
            return vec![archetype];
        };
        let parent = |group: &&Value| groups.iter().find(|it| it.at("id") == group.at("parent_id"));
        let chain = Vec::from_iter(std::iter::successors(Some(first), parent).take(groups.len()));
        chain
            .into_iter()
            .rev()
            .flat_map(|it| list(it, "archetypes"))
            .filter_map(Value::as_str)
            .collect()
    }

    /// Its scope and some parameters are placeholders in the library.
    fn as_deployed(&self, assignment: &Document) -> Document {
        let mut parameters = assignment.get("parameters").as_object().cloned().unwrap_or_default();
        let uses = self.defaults.iter().flat_map(|it| list(it, "policy_assignments"));
        let own = uses.filter(|it| is(it.at("policy_assignment_name"), &assignment.name));
        for name in own.flat_map(|it| list(it, "parameter_names")).filter_map(Value::as_str) {
            let unknown = Unknown::new(ValueKind::String, name, &assignment.name);
            parameters.insert(name, sinew_arm::object! { "value" => unknown });
        }
        let properties = assignment.properties.clone().with("scope", "/");
        assignment.with_properties(properties.with("parameters", parameters))
    }
}

fn list<'a>(holder: &'a Value, key: &str) -> &'a [Value] {
    holder.at(key).as_array().unwrap_or_default()
}

fn is(value: &Value, name: &str) -> bool {
    value.as_str().is_some_and(|it| it.eq_ignore_ascii_case(name))
}
