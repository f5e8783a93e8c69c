//! `sinew check --watch`.

use std::collections::HashSet;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result};
use notify::event::ModifyKind;
use notify::{Event, EventKind, RecursiveMode, Watcher};
use sinew_driver::{Check, Checked, settings_file};
use sinew_workspace::{FileKind, is_read_by_all};

use super::Args;
use crate::terminal::{self, Bar};
use crate::{Outcome, report};

/// Editors save in several steps. A check starts once they have been quiet for this long.
const SETTLING_TIME: Duration = Duration::from_millis(50);
const CLEAR_SCREEN: &str = "\x1b[2J\x1b[H";

/// Ends only once nobody reads the reports.
pub(super) fn run(args: &Args, check: &Check) -> Result<Outcome> {
    let (sender, events) = mpsc::channel();
    let mut watcher = notify::recommended_watcher(sender).context("cannot watch files")?;
    let folders: Vec<PathBuf> =
        check.selection.searched().into_iter().filter(|path| path.is_dir()).collect();
    for folder in &folders {
        watcher.watch(folder, RecursiveMode::Recursive).context("cannot watch files")?;
    }
    let settings = settings_file(check.selection.config.as_deref());
    let mut inputs: HashSet<PathBuf> =
        check.selection.searched().into_iter().chain(settings).collect();
    let mut watched = HashSet::new();
    loop {
        let checked = args.selection.refuse_strays().and_then(|()| check.run(&Bar::default()));
        inputs.extend(checked.iter().flat_map(Checked::inputs));
        // Folders are watched rather than files, since an editor may replace a file to save it.
        for folder in inputs.iter().filter_map(|input| input.parent()) {
            let is_covered =
                watched.contains(folder) || folders.iter().any(|it| folder.starts_with(it));
            if !is_covered && watcher.watch(folder, RecursiveMode::NonRecursive).is_ok() {
                watched.insert(folder.to_owned());
            }
        }
        if std::io::stdout().is_terminal() {
            terminal::show(CLEAR_SCREEN)?;
        }
        match checked {
            Ok(checked) => {
                let outcome = args.publish(&checked)?;
                if terminal::has_reader_left() {
                    return Ok(outcome);
                }
            }
            Err(error) => report::fatal(&error),
        }
        terminal::tell("Watching for changes. Ctrl+C stops.\n");
        while !events.recv()?.is_ok_and(|event| matters(&event, &inputs)) {}
        while events.recv_timeout(SETTLING_TIME).is_ok() {}
    }
}

/// A change to an input, or a new file that could become one.
fn matters(event: &Event, inputs: &HashSet<PathBuf>) -> bool {
    let is_input = |path: &PathBuf| inputs.contains(path) || is_read_by_all(path);
    match event.kind {
        EventKind::Access(_) => false,
        EventKind::Create(_) | EventKind::Modify(ModifyKind::Name(_)) => {
            event.paths.iter().any(|path| is_input(path) || FileKind::of(path).is_some())
        }
        _ => event.paths.iter().any(is_input),
    }
}
