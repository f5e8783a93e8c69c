//! Follows docs/guides/tutorial.md as a reader would.
//!
//! A `console` block holds commands after `$ `, each with its output, in which a line of `...`
//! stands for any lines. A command must succeed, unless `echo $?` follows it. Any other block is
//! a file, whose path is the last piece of code in the text before it.

use std::path::Path;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TextMergeStream};

use crate::project::{Project, Run, SINEW};

const PAGE: &str = include_str!("../../../../docs/guides/tutorial.md");

#[test]
fn the_tutorial_shows_what_happens() {
    let project = Project::with(&[]);
    let mut events = TextMergeStream::new(Parser::new(PAGE));
    let mut last_code = String::new();
    while let Some(event) = events.next() {
        match event {
            Event::Code(code) => last_code = code.into_string(),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => {
                let Some(Event::Text(text)) = events.next() else { panic!("a block is empty") };
                match &*language {
                    "console" => follow(&project, &text),
                    _ => project.write(&last_code, &*text),
                }
            }
            _ => {}
        }
    }
    let committed = shell(&project, "git ls-tree -r --name-only HEAD").exits(0);
    committed.says("sinew.toml").says(".github/workflows/sinew.yml");
}

fn follow(project: &Project, transcript: &str) {
    let transcript = format!("\n{transcript}");
    let steps = transcript.split("\n$ ").skip(1);
    let mut steps = steps.map(|step| step.split_once('\n').unwrap_or((step, ""))).peekable();
    while let Some((command, shown)) = steps.next() {
        let status = steps.next_if(|(next, _)| *next == "echo $?");
        let status = status.map_or(0, |(_, status)| status.trim().parse().unwrap());
        let printed = shell(project, command).exits(status).stdout;
        assert!(fits(&lines(shown), &lines(&printed)), "`{command}` prints:\n{printed}");
    }
}

/// As in a terminal, standard error is mixed into the output.
fn shell(project: &Project, command: &str) -> Run {
    let programs = Path::new(SINEW).parent().unwrap().display();
    let mut shell = project.command("sh", "-c");
    shell.arg(format!("exec 2>&1; {command}"));
    shell.env("PATH", format!("{programs}:{}", std::env::var("PATH").unwrap()));
    for role in ["AUTHOR", "COMMITTER"] {
        shell.env(format!("GIT_{role}_NAME"), "test");
        shell.env(format!("GIT_{role}_EMAIL"), "test@example.com");
    }
    Run::of(&mut shell)
}

fn lines(text: &str) -> Vec<&str> {
    text.lines().map(str::trim_end).collect()
}

fn fits(shown: &[&str], printed: &[&str]) -> bool {
    match shown {
        [] => printed.is_empty(),
        ["...", rest @ ..] => (0..=printed.len()).any(|skipped| fits(rest, &printed[skipped..])),
        [line, rest @ ..] => printed.first() == Some(line) && fits(rest, &printed[1..]),
    }
}
