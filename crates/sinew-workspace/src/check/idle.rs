//! Making sure that a search rehearses every template that it found, and each only where it belongs.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use sinew_compiler::Compilation;

use super::risk::declared_in;
use super::{LoadedStack, Rehearsed, rehearse};
use crate::{Deployment, FileKind, Found, Progress, Settings, Stack, Workspace};

impl Workspace {
    /// Rehearses the stacks, less the templates that turn out to be linked from another. It then
    /// adds a stack for each module among `found` that none of them switches on.
    pub fn rehearse_found(
        &self,
        stacks: &mut Vec<LoadedStack>,
        found: &Found,
        settings: &Settings,
        progress: &dyn Progress,
    ) -> Vec<Rehearsed> {
        let mut rehearsed = rehearse(stacks, settings, progress);
        let by_address = found
            .templates
            .keys()
            .filter_map(|path| Some((self.compile(path).ok()?.template()?.address(), path)));
        let by_address: HashMap<usize, &PathBuf> = by_address.collect();
        let inside = |stack: &Rehearsed| {
            let addresses = stack.report.templates.iter().map(|it| it.address());
            Vec::from_iter(addresses.filter_map(|it| by_address.get(&it).copied()))
        };
        drop_linked(stacks, &mut rehearsed, found, inside);

        let used =
            found.templates.values().flatten().filter(|it| found.templates.contains_key(*it));
        let mut idle = BTreeSet::from_iter(used.filter(|path| self.is_worth_a_rehearsal(path)));
        let mut seen = 0;
        loop {
            for stack in &rehearsed[seen..] {
                stack.entries.iter().for_each(|entry| _ = idle.remove(&entry.template));
                inside(stack).into_iter().for_each(|path| _ = idle.remove(path));
            }
            seen = rehearsed.len();
            // The outermost come first, since they may switch the others on.
            let called: HashSet<_> = idle.iter().flat_map(|path| &found.templates[*path]).collect();
            let mut next = Vec::from_iter(idle.iter().filter(|path| !called.contains(*path)));
            next.extend(idle.first().filter(|_| next.is_empty()));
            if next.is_empty() {
                return rehearsed;
            }
            let alone = |path: &&PathBuf| {
                settings.complete(Stack::of(vec![Deployment {
                    is_idle_module: true,
                    ..Deployment::of(path)
                }]))
            };
            let loaded = self.load(&Vec::from_iter(next.into_iter().map(alone)), &[]);
            rehearsed.extend(rehearse(&loaded, settings, progress));
            stacks.extend(loaded);
        }
    }

    /// The errors of a Bicep module are told with its caller's, but not those of a linked file.
    fn is_worth_a_rehearsal(&self, path: &Path) -> bool {
        self.compile(path).is_ok_and(|file| {
            declares_resources(&file) || !file.is_ok() && FileKind::of(path) == Some(FileKind::Json)
        })
    }
}

pub(crate) fn declares_resources(file: &Compilation) -> bool {
    let mut declared = file.template().into_iter().flat_map(declared_in);
    declared.any(|resource| resource.at("existing").as_bool() != Some(true))
}

/// A search cannot see a link whose path is computed, and so takes its file for a deployment.
fn drop_linked<'a>(
    stacks: &mut Vec<LoadedStack>,
    rehearsed: &mut Vec<Rehearsed>,
    found: &Found,
    inside: impl Fn(&Rehearsed) -> Vec<&'a PathBuf>,
) {
    let alone = found.deployments.iter().filter(|it| it.parameters.is_empty());
    let alone: HashSet<_> = alone.map(|it| &it.path).collect();
    let is_among = |stack: &Rehearsed, paths: &HashSet<&PathBuf>| matches!(&stack.entries[..], [only] if alone.contains(&only.path) && paths.contains(&only.path));
    let linked = rehearsed.iter().flat_map(&inside).collect();
    // Files that link to each other must not all go.
    let linked = rehearsed.iter().filter(|it| !is_among(it, &linked)).flat_map(&inside).collect();
    let pairs = std::mem::take(stacks).into_iter().zip(std::mem::take(rehearsed));
    (*stacks, *rehearsed) = pairs.filter(|(_, it)| !is_among(it, &linked)).unzip();
}
