//! `sinew check --safe`, `--fix` and `--diff`.

use anyhow::{Result, bail};
use sinew_driver::{Form, Selection, shown};
use sinew_repair::{Fixes, SaveError};
use sinew_source::Severity;

use crate::Outcome;
use crate::report::place;
use crate::terminal::{self, Bar, GOOD, count, harmless};

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("fixing").multiple(true)))]
pub(super) struct Repairing {
    /// Check what `build --safe` makes of the source, which stays as it is
    #[arg(long, conflicts_with = "fixing")]
    safe: bool,
    /// Rewrite the source wherever that cannot change what is deployed
    #[arg(long, group = "fixing", conflicts_with = "watch")]
    fix: bool,
    /// Print what --fix would change, and exit with 1 if there is anything
    #[arg(long, group = "fixing", conflicts_with_all = ["watch", "format"])]
    diff: bool,
    /// With --fix or --diff: also raise API versions and turn lists into children
    #[arg(long, requires = "fixing")]
    unsafe_fixes: bool,
}

impl Repairing {
    /// Rewrites the source, if that is asked for. Gives an outcome if nothing more is.
    pub(super) fn fix(&self, selection: &Selection) -> Result<Option<Outcome>> {
        if !self.fix && !self.diff {
            return Ok(None);
        }
        let bar = Bar::default();
        let selected = selection.load(&bar)?;
        if self.diff {
            let draft = selected.draft_fixes(self.unsafe_fixes, &bar);
            let changed = draft.changes().count();
            terminal::emit(terminal::harmless_lines(&draft.diff(shown)))?;
            terminal::remark(
                Severity::Note,
                format_args!("--fix would change {}", count(changed, "file")),
            );
            return Ok(Some(Outcome::failed_if(changed > 0)));
        }
        let fixes = selected.fix(self.unsafe_fixes, &bar)?;
        tell(&fixes);
        // A file that was only found in a folder is left with its findings, which the report shows.
        match fixes.unsaved.iter().find(|it| selection.names(&it.path)) {
            Some(error) => bail!("{} was not fixed", shown(&error.path)),
            None => Ok(None),
        }
    }

    /// After `--fix`, the report is about the source that it has left.
    pub(super) fn form(&self) -> Form {
        match (self.safe, self.fix) {
            (true, _) => Form::Safe,
            (_, true) => Form::AsWritten,
            _ => Form::Configured,
        }
    }
}

fn tell(Fixes { draft, notes, unsaved, is_unfinished }: &Fixes) {
    for note in notes {
        let line = format!("{}: {}", place(&note.location), note.text);
        terminal::tell(&format!("{GOOD}fixed{GOOD:#}: {}\n", harmless(&line)));
    }
    for SaveError { path, cause } in unsaved {
        terminal::remark(Severity::Warning, format_args!("cannot fix {}: {cause}", shown(path)));
    }
    if *is_unfinished {
        terminal::remark(Severity::Warning, "one run cannot make every repair; run --fix again");
    }
    let changed = draft.changes().count();
    if changed > 0 {
        terminal::tell(&format!("Changed {}.\n\n", count(changed, "file")));
    }
}
