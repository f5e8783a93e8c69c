//! What a repository deploys, kept up to date without compiling it. A compiled repository can take
//! gigabytes, and an editor needs only the few deployments that use an open file.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use sinew_compiler::Options;
use sinew_source::Files;

use super::sketch::Sketch;
use super::{Listing, Role, is_read_by_all};
use crate::check::{TerraformFolder, survey_terraform};
use crate::{FileKind, Settings, Stack, Workspace};

pub struct Inventory {
    files: Arc<dyn Files>,
    sketches: BTreeMap<PathBuf, Sketch>,
    terraform: Vec<TerraformFolder>,
    /// For each file, those that deploy it or read it.
    users: HashMap<PathBuf, Vec<PathBuf>>,
}

impl Inventory {
    pub fn new(files: Arc<dyn Files>) -> Self {
        let (sketches, terraform, users) = Default::default();
        Self { files, sketches, terraform, users }
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.sketches.keys()
    }

    /// Takes these for all the files that there are. Says whether they are other ones than before.
    pub fn list(&mut self, listed: &BTreeSet<PathBuf>) -> bool {
        if self.paths().eq(listed) {
            return false;
        }
        let mut known = std::mem::take(&mut self.sketches);
        // What a JSON file is depends on the files around it.
        known.retain(|path, _| FileKind::of(path) != Some(FileKind::Json));
        let unknown = Vec::from_iter(listed.iter().filter(|it| !known.contains_key(*it)).cloned());
        let sketch = |path: &PathBuf| (path.clone(), known.remove(path).unwrap_or_default());
        self.sketches = listed.iter().map(sketch).collect();
        self.sketch(&unknown);
        self.terraform = survey_terraform(&*self.files, listed);
        self.link();
        true
    }

    /// Says whether the change can bear on what is deployed with what.
    pub fn revise(&mut self, changed: &[PathBuf]) -> bool {
        let affected = match changed.iter().any(|path| is_read_by_all(path)) {
            true => Vec::from_iter(self.paths().cloned()),
            false => changed.iter().filter(|it| self.sketches.contains_key(*it)).cloned().collect(),
        };
        let mut matters = self.sketch(&affected);
        for folder in self.terraform.iter_mut().filter(|it| changed.iter().any(|at| it.reads(at))) {
            *folder = TerraformFolder::survey(&*self.files, std::mem::take(&mut folder.sources));
            matters = true;
        }
        matters |= affected.iter().any(|path| FileKind::of(path) == Some(FileKind::Json));
        if matters {
            self.link();
        }
        matters
    }

    /// Says whether any came out otherwise than before.
    fn sketch(&mut self, paths: &[PathBuf]) -> bool {
        let has_json = paths.iter().any(|path| FileKind::of(path) == Some(FileKind::Json));
        let listed = HashSet::from_iter(self.paths().filter(|_| has_json).map(PathBuf::as_path));
        let scratch = || Workspace::over(Arc::clone(&self.files), Options { lenient: true }, None);
        let configs = scratch();
        let sketch = |path: &PathBuf| match FileKind::of(path) {
            Some(FileKind::Json) => Sketch::of_json(&scratch(), path, &listed),
            Some(FileKind::Bicep | FileKind::BicepParameters) => Sketch::of_bicep(&configs, path),
            Some(FileKind::Terraform) | None => Sketch::default(),
        };
        let sketches: Vec<_> = paths.par_iter().map(sketch).collect();
        let differs = paths.iter().zip(&sketches).any(|(path, new)| self.sketches[path] != *new);
        self.sketches.extend(paths.iter().cloned().zip(sketches));
        differs
    }

    fn link(&mut self) {
        self.users.clear();
        let of_templates = self.sketches.iter().map(|(path, sketch)| (path, &sketch.deployed));
        let of_terraform = (self.terraform.iter())
            .flat_map(|it| [&it.sources, &it.read].map(|used| (&it.sources[0], used)));
        for (user, used) in of_templates.chain(of_terraform) {
            used.iter().for_each(|it| self.users.entry(it.clone()).or_default().push(user.clone()));
        }
    }

    /// The stacks that a check under these settings would find.
    pub fn stacks(&self, settings: &Settings) -> Vec<Stack> {
        let role = |sketch: &Sketch| match sketch.role.clone()? {
            // A file with resources is a deployment, even if another imports its types.
            Role::Deployable(_) => {
                let is_library =
                    |it: &&PathBuf| self.sketches.get(*it).is_none_or(|it| !it.declares_resources);
                let used = sketch.deployed.iter().chain(sketch.imported.iter().filter(is_library));
                Some(Role::Deployable(used.cloned().collect()))
            }
            parameters => Some(parameters),
        };
        let included = self.sketches.iter().filter(|(path, _)| !settings.excludes(path));
        let terraform = self.terraform.iter().filter(|it| !settings.excludes(&it.sources[0]));
        let listing = Listing {
            files: &*self.files,
            roles: included.filter_map(|(path, sketch)| Some((path, role(sketch)?))).collect(),
            terraform: terraform.collect(),
            parameters_of: &|path| self.sketches[path].parameters.clone(),
        };
        let placed = settings.stacks.iter().flat_map(Stack::files).cloned().collect();
        let found = listing.pair(&placed).deployments.into_iter().map(|it| Stack::of(vec![it]));
        settings.stacks.iter().cloned().chain(found).map(|it| settings.complete(it)).collect()
    }

    /// A file and all that deploy it, each with the number of steps between them.
    pub fn leading_to<'a>(&'a self, path: &'a Path) -> HashMap<&'a Path, usize> {
        let (mut distances, mut level) = (HashMap::new(), vec![path]);
        while !level.is_empty() {
            let distance = distances.values().max().map_or(0, |farthest| farthest + 1);
            level.retain(|it| {
                !distances.contains_key(it) && distances.insert(*it, distance).is_none()
            });
            let users = level.iter().filter_map(|it| self.users.get(*it)).flatten();
            level = users.map(PathBuf::as_path).collect();
        }
        distances
    }

    /// The files that name one in a `module`, an `import`, a `using` or an `extends`.
    pub fn naming<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = &'a PathBuf> {
        let names = move |it: &Sketch| it.deployed.iter().chain(&it.imported).any(|it| it == path);
        self.sketches.iter().filter(move |(_, sketch)| names(sketch)).map(|(user, _)| user)
    }

    pub fn declares_resources(&self, path: &Path) -> bool {
        self.sketches.get(path).is_some_and(|sketch| sketch.declares_resources)
    }
}
