//! What a compiler still knows after files have changed.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Unit, Units};

pub(super) fn reached_from(units: &Units, entries: &[&Path]) -> Units {
    let (mut reached, mut pending) = (Units::default(), entries.to_vec());
    while let Some(path) = pending.pop() {
        if let Some(unit) = units.get(path).filter(|_| !reached.contains_key(path)) {
            reached.insert(path.into(), Arc::clone(unit));
            pending.extend(unit.named());
        }
    }
    reached
}

/// Drops the `changed` files. Those that lead to one keep only their syntax.
pub(super) fn forget(units: &mut Units, changed: &[&Path]) {
    let mut users = FxHashMap::<&Path, Vec<&Arc<Unit>>>::default();
    for unit in units.values() {
        let loaded = unit.compiled.get().into_iter().flat_map(|file| &file.found.loaded);
        for input in unit.named().chain(loaded.map(|path| &**path)) {
            users.entry(input).or_default().push(unit);
        }
    }
    // What is not compiled yet must not be shared, since each compiler may see other files.
    let unfinished = units.values().filter(|unit| unit.compiled.get().is_none());
    let mut stale = FxHashSet::from_iter(unfinished.map(|unit| &*unit.path));
    // `loadDirectoryFileInfo` depends on a folder.
    let mut pending = Vec::from_iter(changed.iter().flat_map(|path| path.ancestors().take(2)));
    while let Some(path) = pending.pop() {
        for user in users.remove(path).unwrap_or_default() {
            pending.push(&user.path);
            stale.insert(&user.path);
        }
    }
    let renewed = Vec::from_iter(stale.into_iter().map(|path| units[path].uncompiled()));
    units.extend(renewed.into_iter().map(|unit| (unit.path.clone(), unit)));
    changed.iter().for_each(|path| _ = units.remove(*path));
}

impl Unit {
    fn named(&self) -> impl Iterator<Item = &Path> {
        let mentions = self.read.get().into_iter().flatten().flat_map(|parsed| &parsed.mentions);
        mentions.filter_map(|mention| Some(&*mention.target.as_ref().ok()?.0))
    }

    fn uncompiled(&self) -> Arc<Self> {
        let Self { path, source, read, .. } = self;
        let (path, source, read) = (path.clone(), source.clone(), read.clone());
        Arc::new(Self { path, source, read, compiled: OnceLock::new() })
    }
}
