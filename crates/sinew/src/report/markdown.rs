//! The report of `check` as a comment on a pull request. Everything that users wrote stands inside a
//! code fence, where it cannot become a link, a mention or markup.

use sinew_workspace::Summary;

use super::{changes, gaps, plain, summary, tallies};
use crate::terminal::without_commands;

/// The blocks' sizes add up to less than the 65,536 characters of a comment on GitHub.
pub(crate) fn report(report: &Summary) -> String {
    let mut text = "### sinew check\n".to_owned();
    text.extend(
        plain(&summary::verdict(report)).lines().rev().map(|line| format!("\n**{line}**\n")),
    );
    text += &fenced("text", &summary::findings(report, false), 32_000, "check");
    if let Some(headline) = changes::headline(report) {
        text += &format!(
            "\n{headline}\n{}",
            fenced("diff", &changes::lines(report, false), 16_000, "check")
        );
    }
    let folded =
        [("Left unchecked", gaps::text(report, false)), ("Counts", tallies::text(report, false))];
    for (heading, lines) in folded.into_iter().filter(|(_, lines)| !lines.is_empty()) {
        let block = fenced("text", &lines, 6_000, "check");
        text += &format!("\n<details><summary>{heading}</summary>\n{block}\n</details>\n");
    }
    without_commands(&text)
}

/// A block with no more than `room` bytes of the text, all of which `sinew COMMAND` shows.
pub(super) fn fenced(language: &str, styled: &str, room: usize, command: &str) -> String {
    let text = plain(styled);
    let text = text.trim_end();
    if text.is_empty() {
        return String::new();
    }
    let (kept, rest) = text.split_at(text.floor_char_boundary(room));
    let longest = kept.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest.max(2) + 1);
    let cut = match rest.lines().count() {
        0 => String::new(),
        lines => format!("\n… and {lines} more lines, which `sinew {command}` shows.\n"),
    };
    format!("\n{fence}{language}\n{kept}\n{fence}\n{cut}")
}
