//! The plan as a comment on a pull request. Everything that users or Azure wrote stands inside a
//! code fence, where it cannot become a link, a mention or markup.

use sinew_deploy::Review;

use super::text::{self, Line};
use crate::report::markdown::fenced;
use crate::terminal::{harmless, without_commands};

/// Two blocks of this size fit into GitHub's 65,536 characters.
const MAX_BLOCK_BYTES: usize = 30_000;

pub(crate) fn report(review: &Review) -> String {
    let diff = text::diff(review).into_iter().map(|Line { sign, depth, text }| {
        // These are the signs that a diff is coloured by.
        let sign = match sign {
            None => "@@",
            Some("~") => "!",
            Some(sign) => sign,
        };
        format!("{sign:<3} {}{}\n", "    ".repeat(depth), harmless(&text))
    });
    let block = |language, text: String| fenced(language, &text, MAX_BLOCK_BYTES, "plan");
    let blocks = block("text", text::remarks(review, false)) + &block("diff", diff.collect());
    without_commands(&format!("### sinew plan\n\n**{}**\n{blocks}", text::verdict(review)))
}
