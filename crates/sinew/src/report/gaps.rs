//! What was left unchecked, by cause.

use std::collections::BTreeMap;

use sinew_check::{GapCause, Unchecked};
use sinew_workspace::Summary;

use super::place;
use crate::terminal::{BOLD, harmless};

/// More of one cause would push the findings off the screen.
const MAX_LISTED: usize = 4;

pub(super) fn by_cause(summary: &Summary) -> BTreeMap<GapCause, Vec<&Unchecked>> {
    let mut causes = BTreeMap::<_, Vec<_>>::new();
    summary.unchecked.iter().for_each(|gap| causes.entry(gap.cause).or_default().push(gap));
    causes
}

pub(super) fn text(summary: &Summary, verbose: bool) -> String {
    let listed = if verbose { usize::MAX } else { MAX_LISTED };
    let mut text = String::new();
    for (cause, gaps) in by_cause(summary) {
        for gap in gaps.iter().take(listed) {
            let line = format!("{}: {}", place(&gap.location), gap.reason);
            text += &format!("{BOLD}unchecked{BOLD:#}: {}\n", harmless(&line));
        }
        if gaps.len() > listed {
            let (more, cause) = (gaps.len() - listed, cause.summary());
            text += &format!("  = and {more} more where {cause}, which --verbose lists\n");
        }
        text += &format!("  = help: {}\n\n", cause.remedy());
    }
    text
}
