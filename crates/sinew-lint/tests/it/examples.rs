//! Each rule against its own page of the manual.

use expect_test::expect_file;
use sinew_lint::{LINTS, Lint};
use sinew_source::Severity;

use crate::support::{findings, fixed_once};

const INTRODUCTION: &str = "\
<!-- Generated: UPDATE_EXPECT=1 cargo test -p sinew-lint examples -->
# The linter's rules

These are the rules of the official linter, under its names and at its default levels. \
[Linting](../guides/lint.md) says how to run and configure them, and `sinew explain RULE` prints any section \
of this page.

| Rule | Default | Finds |
|---|---|---|
";

#[test]
fn each_rule_reports_its_bad_example_and_not_its_good_one() {
    for lint in LINTS {
        let Some([bad, good]) = lint.example else { continue };
        assert!(!findings(lint.name, bad).is_empty(), "{}", lint.name);
        assert_eq!(findings(lint.name, good), [], "{}", lint.name);
    }
}

#[test]
fn fixes_of_the_examples_compile_and_settle() {
    for lint in LINTS {
        let Some([bad, _]) = lint.example else { continue };
        let next = |text: &String| Some(fixed_once(lint.name, text)?.0);
        let steps = Vec::from_iter(std::iter::successors(Some(bad.to_owned()), next).take(4));
        if let [_, .., last] = &steps[..] {
            assert_eq!(findings(lint.name, last), [], "{last}");
        }
    }
}

fn section(lint: &&Lint) -> String {
    let Lint { name, summary, explanation, remedy, .. } = lint;
    let mut text = format!("\n## {name}\n\n{summary}. {explanation}\n\n**Remedy.** {remedy}");
    if let Some([bad, good]) = lint.example {
        text += match fixed_once(name, bad) {
            Some((_, true)) => " `sinew lint --fix` does that.",
            Some((_, false)) => " `sinew lint --fix --unsafe-fixes` does that.",
            None => "",
        };
        text +=
            &format!("\n\nReported:\n\n```bicep\n{bad}\n```\n\nClean:\n\n```bicep\n{good}\n```");
    }
    text + "\n"
}

#[test]
fn the_manual_lists_every_rule() {
    assert!(LINTS.is_sorted_by_key(|lint| lint.name));
    let row = |Lint { name, level, summary, .. }: &&Lint| {
        let level = level.map_or("off", |it| if it == Severity::Note { "info" } else { it.name() });
        format!("| [`{name}`](#{name}) | {level} | {summary} |\n")
    };
    let parts = LINTS.iter().map(row).chain(LINTS.iter().map(section));
    expect_file!["../../../../docs/generated/lint-rules.md"]
        .assert_eq(&(INTRODUCTION.to_owned() + &String::from_iter(parts)));
}
