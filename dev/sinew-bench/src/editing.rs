//! The language server, timed from the editor's side of the protocol.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::json;
use sinew_probe::Editor;

use crate::measure::{Bench, Sample};

/// An edit that a rehearsal alone objects to.
const SOUND: &str = "priority: 100";
const FAULTY: &str = "priority: 99999";

/// Between edits of a large deployment, so that some meet its whole rehearsal and some follow it.
const PAUSES_MS: [u64; 5] = [50, 150, 450, 800, 2000];

/// What is typed before completion is asked for: a value, a member, a key and a type.
const TYPED: [&str; 4] = [
    "var typed = concat(tagsOne, ",
    "var typed = storageOne.properties.",
    "resource typed 'Microsoft.Storage/storageAccounts@2023-01-01' = {\n  properties: {\n    ",
    "resource typed 'net",
];

/// The first rounds fill the caches, so growth would show between the later ones.
const ROUNDS: usize = 5;
const FILES: usize = 100;
const EDITS_PER_FILE: usize = 20;
const OPEN_FILES: usize = 5;

pub(crate) fn latency(bench: &Bench, [small, zone]: [(&Path, Sample); 2]) -> Result<()> {
    let row = |work: &str, mut seconds: Vec<f64>, official: Sample, target: f64| {
        seconds.sort_by(f64::total_cmp);
        let [median, slow] =
            [50, 95].map(|share| seconds[(seconds.len() * share).div_ceil(100) - 1]);
        let ratio = official.seconds / slow;
        let verdict = if ratio >= target { "met" } else { "missed" };
        let times = format!(
            "{:.1} ms | {:.1} ms | {:.0} ms",
            median * 1e3,
            slow * 1e3,
            official.seconds * 1e3
        );
        println!("| {work} | {times} | {ratio:.0} | {target}, {verdict} |");
    };
    println!(
        "\n| In an editor | Median | 95th percentile | Official `build` | Times as fast | Target |"
    );
    println!("|---|---|---|---|---|---|");
    let mut editor = start(bench, &small.0.with_file_name(""));
    let name = "small.bicep";
    row(
        "From an edit to its diagnostics, 100 lines",
        edits(&mut editor, name, 400, &[5])?,
        small.1,
        50.0,
    );
    row(
        "From an edit to its completions, the same file",
        completions(&mut editor, name)?,
        small.1,
        100.0,
    );
    editor.close(name);
    let module = edits(&mut editor, "zone37.bicep", 100, &PAUSES_MS)?;
    row("From an edit to its diagnostics, a module of the 75", module, zone.1, 50.0);

    let start = Instant::now();
    editor.edit("zone37.bicep", 0..0, "\n");
    editor.diagnostics("zone37.bicep");
    println!(
        "\nRehearsing all of {} again takes {} ms.",
        zone.0.file_name().unwrap_or_default().display(),
        start.elapsed().as_millis()
    );
    Ok(())
}

fn start(bench: &Bench, root: &Path) -> Editor {
    let watching =
        json!({ "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": true } } });
    let initialize =
        json!({ "capabilities": watching, "initializationOptions": { "restoreModules": false } });
    Editor::start(bench.sinew().arg("lsp"), root, initialize)
}

/// Each edit brings a finding or takes it away, which shows that the rehearsal is in the time.
fn edits(editor: &mut Editor, name: &str, count: usize, pauses: &[u64]) -> Result<Vec<f64>> {
    editor.open(name);
    let sound = editor.diagnostics(name).len();
    let at = editor.text(name).find(SOUND).context("the template has no rule to edit")?;
    let swaps = [(SOUND, FAULTY), (FAULTY, SOUND)].into_iter().cycle();
    let timed = swaps.zip(pauses.iter().cycle()).take(count).map(|((old, new), pause)| {
        std::thread::sleep(Duration::from_millis(*pause));
        let start = Instant::now();
        editor.edit(name, at..at + old.len(), new);
        let found = editor.await_diagnostics(name);
        let seconds = start.elapsed().as_secs_f64();
        ensure!(
            (found.len() > sound) == (new == FAULTY),
            "the rehearsal missed an edit: {found:?}"
        );
        Ok(seconds)
    });
    timed.collect()
}

fn completions(editor: &mut Editor, name: &str) -> Result<Vec<f64>> {
    let end = editor.text(name).len();
    let timed = TYPED.iter().cycle().take(400).map(|typed| {
        std::thread::sleep(Duration::from_millis(5));
        let (old, start) = (end..editor.text(name).len(), Instant::now());
        editor.edit(name, old, typed);
        let answer = editor.ask("textDocument/completion", editor.place(name, end + typed.len()));
        let seconds = start.elapsed().as_secs_f64();
        ensure!(
            answer["items"][0].is_object(),
            "nothing follows `{typed}`; are schemas installed?"
        );
        Ok(seconds)
    });
    timed.collect()
}

/// Goes through the same files in each round, with a few open at a time, and checks every edit.
pub(crate) fn memory(bench: &Bench, root: &Path, mut modules: Vec<PathBuf>) -> Result<()> {
    modules.sort();
    let chosen = modules.iter().step_by((modules.len() / FILES).max(1)).take(FILES);
    let names = Vec::from_iter(chosen.filter_map(|path| path.strip_prefix(root).ok()?.to_str()));
    let mut editor = start(bench, root);
    println!("\n| With all of AVM as the workspace | Mean | Peak so far |\n|---|---|---|");
    for round in 0..ROUNDS {
        let mut resident = Vec::new();
        for (position, name) in names.iter().enumerate() {
            editor.open(name);
            for edit in 0..EDITS_PER_FILE {
                // Every other text is half typed.
                let (end, text) =
                    (editor.text(name).len(), format!("\nvar round{round}edit{edit} = "));
                editor.edit(name, end..end, if edit % 2 == 0 { &text } else { "1" });
                editor.await_diagnostics(name);
            }
            resident.push(mebibytes(&editor, "VmRSS:")?);
            let oldest = names[(position + names.len() + 1 - OPEN_FILES) % names.len()];
            if editor.is_open(oldest) {
                editor.close(oldest);
            }
        }
        let (mean, edits) =
            (resident.iter().sum::<f64>() / resident.len() as f64, names.len() * EDITS_PER_FILE);
        let peak = mebibytes(&editor, "VmHWM:")?;
        println!(
            "| Edits {} to {} | {mean:.0} MiB | {peak:.0} MiB |",
            round * edits + 1,
            (round + 1) * edits
        );
    }
    Ok(())
}

fn mebibytes(editor: &Editor, field: &str) -> Result<f64> {
    let status = std::fs::read_to_string(format!("/proc/{}/status", editor.server.id()))?;
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix(field))
        .context("Linux reports no memory")?;
    Ok(line.trim_end_matches("kB").trim().parse::<f64>()? / 1024.0)
}
