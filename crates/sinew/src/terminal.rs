//! Standard output and standard error. Nothing here panics on a closed pipe or a full disk.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anstream::ColorChoice;
use anstream::adapter::strip_str;
use anyhow::{Context, Result};
use clap::builder::styling::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use sinew_source::Severity;
use sinew_workspace::Progress;

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const GOOD: Style = AnsiColor::BrightGreen.on_default().bold();

/// Most work ends sooner than this, and then no bar flickers.
const BAR_DELAY: Duration = Duration::from_millis(120);

static HAS_READER_LEFT: AtomicBool = AtomicBool::new(false);

/// Writes data for programs, exactly as it is.
pub(crate) fn emit(data: impl AsRef<[u8]>) -> Result<()> {
    write(io::stdout().lock(), data.as_ref())
}

/// Writes text for people, with its colours if the terminal and `NO_COLOR` allow them.
pub(crate) fn show(text: &str) -> Result<()> {
    let out = anstream::stdout().lock();
    let text = in_one_piece(text, out.current_choice());
    write(out, text.as_bytes())
}

/// A reader that has seen enough, as `head` has, is no error: the command goes on unread.
fn write(mut out: impl Write, bytes: &[u8]) -> Result<()> {
    match out.write_all(bytes).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
            HAS_READER_LEFT.store(true, Ordering::Relaxed);
            Ok(())
        }
        result => result.context("cannot write to standard output"),
    }
}

/// Whether a write has found standard output closed.
pub(crate) fn has_reader_left() -> bool {
    HAS_READER_LEFT.load(Ordering::Relaxed)
}

/// Like [`show`], on standard error, where there is nowhere left to report a failure.
pub(crate) fn tell(text: &str) {
    let mut out = anstream::stderr();
    let _ = out.write_all(in_one_piece(text, out.current_choice()).as_bytes());
}

/// A stream that takes out colours itself makes a system call for each stretch between them.
fn in_one_piece(text: &str, colours: ColorChoice) -> String {
    let text = without_commands(text);
    if colours == ColorChoice::Never { strip_str(&text).to_string() } else { text }
}

/// Azure Pipelines and GitHub Actions obey these wherever they stand in a line of a log.
pub(crate) fn without_commands(text: &str) -> String {
    text.replace("##vso[", "#♯vso[").replace("##[", "#♯[")
}

/// One line on standard error about something that has no place in a file.
pub(crate) fn remark(severity: Severity, message: impl Display) {
    let style = severity_style(severity);
    tell(&format!("{style}{}{style:#}: {}\n", severity.name(), harmless(&message.to_string())));
}

pub(crate) fn severity_style(severity: Severity) -> Style {
    let colour = match severity {
        Severity::Error => AnsiColor::BrightRed,
        Severity::Warning => AnsiColor::Yellow,
        Severity::Note => AnsiColor::BrightCyan,
    };
    colour.on_default().bold()
}

/// Users' text as one line that cannot steer a terminal, or pose as a line of a log.
pub(crate) fn harmless(text: &str) -> Cow<'_, str> {
    match text.chars().all(|c| visible(c) == c) {
        true => Cow::Borrowed(text),
        false => text.chars().map(visible).collect(),
    }
}

/// Users' lines as they are for a program, and made harmless for a terminal.
pub(crate) fn harmless_lines(text: &str) -> String {
    match io::stdout().is_terminal() {
        true => text.lines().map(|line| harmless(line).into_owned() + "\n").collect(),
        false => text.to_owned(),
    }
}

/// The character itself, or a stand-in for one that would move the cursor or reorder the line.
pub(crate) fn visible(character: char) -> char {
    match character {
        '\t' => '\t',
        '\n' => '␤',
        '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ if character.is_control() => char::REPLACEMENT_CHARACTER,
        _ => character,
    }
}

/// `1 error`, `2 errors`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A progress bar on standard error, drawn only on a terminal.
#[derive(Default)]
pub(crate) struct Bar(Mutex<Option<ProgressBar>>);

impl Bar {
    fn replace(&self, bar: Option<ProgressBar>) {
        if let Ok(mut current) = self.0.lock() {
            *current = bar;
        }
    }
}

impl Progress for Bar {
    fn begin(&self, title: &'static str, total: Option<u64>) {
        let layout = match total {
            _ if !io::stderr().is_terminal() => return,
            Some(_) => "{spinner} {msg} [{bar:30}] {pos}/{len}",
            None => "{spinner} {msg}: {decimal_bytes} unpacked",
        };
        let Ok(style) = ProgressStyle::with_template(layout) else { return };
        let bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden())
            .with_style(style.progress_chars("=> "))
            .with_message(title)
            .with_finish(ProgressFinish::AndClear);
        let unless_ended = bar.downgrade();
        std::thread::spawn(move || {
            std::thread::sleep(BAR_DELAY);
            if let Some(bar) = unless_ended.upgrade() {
                bar.set_draw_target(ProgressDrawTarget::stderr());
                bar.enable_steady_tick(BAR_DELAY);
            }
        });
        self.replace(Some(bar));
    }

    fn advance(&self, steps: u64) {
        if let Ok(Some(bar)) = self.0.lock().as_deref() {
            bar.inc(steps);
        }
    }

    fn end(&self) {
        self.replace(None);
    }

    fn warn(&self, message: &str) {
        remark(Severity::Warning, message);
    }
}

/// Shows a spinner on a terminal for as long as `work` takes.
pub(crate) fn waiting<T>(title: &'static str, work: impl FnOnce() -> T) -> T {
    let spinner = ProgressBar::new_spinner().with_message(title);
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(Duration::from_millis(100));
    }
    let result = work();
    spinner.finish_and_clear();
    result
}
