//! Runs sinew beside the official compiler, and prints ratios and peak memory as Markdown.

#![allow(clippy::disallowed_methods, reason = "a benchmark needs the clock and the disk")]

mod editing;
mod growth;
mod inputs;
mod measure;

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Parser;

use measure::{Bench, Sample};

#[derive(Parser)]
#[command(about)]
struct Args {
    /// The official compiler
    #[arg(long, value_name = "PROGRAM")]
    bicep: PathBuf,
    #[arg(long, value_name = "PROGRAM", default_value = "target/release/sinew")]
    sinew: PathBuf,
    /// A `generated` folder of Azure/bicep-types-az, to build with schemas installed
    #[arg(long, value_name = "DIR")]
    schemas: Option<PathBuf>,
    /// A folder that holds the official compiler's sample LargeTemplate_Stress_LF
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,
    /// The `avm` folder of Azure Verified Modules, with their registry modules cached
    #[arg(long, value_name = "DIR")]
    avm: Option<PathBuf>,
    /// How often each command is timed, after one run to warm up; the median counts
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u8).range(1..))]
    runs: u8,
    /// Measure the language server instead; it needs --schemas, and --avm adds its memory
    #[arg(long, requires = "schemas")]
    editor: bool,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let folder = tempfile::tempdir()?;
    let bench = Bench::new(&args.sinew, &args.bicep, folder.path(), args.runs.into());
    if let Some(schemas) = &args.schemas {
        bench.install_schemas(schemas)?;
    }
    let schemas = if args.schemas.is_some() { "with" } else { "without" };
    println!("Median of {} runs, {schemas} schemas installed.\n", args.runs);
    let small = inputs::small_template(folder.path())?;
    let official_small = bench.official_build(&small)?;
    if args.editor {
        let zone = inputs::landing_zone(folder.path())?;
        editing::latency(
            &bench,
            [(&small, official_small), (&zone, bench.official_build(&zone)?)],
        )?;
        let memory = |avm: &PathBuf| editing::memory(&bench, avm, find(avm, "main.bicep")?);
        return args.avm.as_ref().map_or(Ok(()), memory);
    }
    building(&args, &bench, &small, official_small)?;
    formatting_and_linting(&args, &bench, &small, official_small)?;
    at_ten_times_the_size(&bench, folder.path())
}

fn building(args: &Args, bench: &Bench, small: &Path, official_small: Sample) -> Result<()> {
    let row = |work: &str, ours: Sample, official: Sample| {
        let ratio = official.seconds / ours.seconds;
        println!("| {work} | {ours} | {official} | {ratio:.1} |");
    };
    println!("| Work | sinew | Official `build` | Times as fast |\n|---|---|---|---|");
    row("`build`, 100 lines", bench.build(small)?, official_small);
    row("`check`, the same file", bench.check(small)?, official_small);

    let zone = inputs::landing_zone(&small.with_file_name(""))?;
    let (ours, megabytes) = (bench.build(&zone)?, bench.output_bytes()? as f64 / 1e6);
    let work =
        format!("`build`, {} modules with {megabytes:.1} MB of output", inputs::ZONE_MODULES);
    row(&work, ours, bench.official_build(&zone)?);

    if let Some(corpus) = &args.corpus {
        for stress in find(corpus, "LargeTemplate_Stress_LF/main.bicep")? {
            row(
                "`build`, LargeTemplate_Stress_LF",
                bench.build(&stress)?,
                bench.official_build(&stress)?,
            );
        }
    }
    if let Some(avm) = &args.avm {
        let tests = find(avm, "main.test.bicep")?;
        let ours = bench.check_avm(&tests)?;
        let work = format!(
            "`check`, {} AVM tests on {:.1} cores, beside 20 builds of 100 lines",
            tests.len(),
            ours.cores
        );
        row(&work, ours, Sample { seconds: 20.0 * official_small.seconds, ..official_small });
    }
    Ok(())
}

fn formatting_and_linting(
    args: &Args,
    bench: &Bench,
    small: &Path,
    official_build: Sample,
) -> Result<()> {
    let row = |work: &str, ours: Sample, official: Sample, target: f64| {
        let ratio = official.seconds / ours.seconds;
        let verdict = if ratio >= target { "met" } else { "missed" };
        println!("| {work} | {ours} | {official} | {ratio:.1} | {target}, {verdict} |");
    };
    println!("\n| Work | sinew | Official | Times as fast | Target |\n|---|---|---|---|---|");
    row("`format`, 100 lines", bench.format(small)?, bench.official_format(small)?, 80.0);
    row("`lint`, the same file", bench.lint(small)?, bench.official_lint(small)?, 150.0);
    if let Some(avm) = &args.avm {
        let ours = bench.format_check(avm)?;
        let work = format!(
            "`format --check`, all of AVM on {:.1} cores, beside one build of 100 lines",
            ours.cores
        );
        row(&work, ours, official_build, 1.0);
    }
    Ok(())
}

fn at_ten_times_the_size(bench: &Bench, folder: &Path) -> Result<()> {
    println!(
        "\n| `check` | Smaller | Larger | Times the time | Times the memory |\n|---|---|---|---|---|"
    );
    let row = |work: &str, size: usize, check: &dyn Fn(usize) -> Result<Sample>| {
        let (small, large) = (check(size)?, check(size * 10)?);
        let (time, memory) = (large.seconds / small.seconds, large.mebibytes / small.mebibytes);
        println!(
            "| {size} {work}, then {} | {small} | {large} | {time:.1} | {memory:.1} |",
            size * 10
        );
        anyhow::Ok(())
    };
    type Input = fn(&Path, usize) -> Result<PathBuf>;
    let clean = |input: Input| move |size| bench.check(&input(folder, size)?);
    let faulty = |input: Input| move |size| bench.check_faulty(&input(folder, size)?, None);
    row("resources in modules", 800, &clean(inputs::resources_in_modules))?;
    row("subnets of one network", 100, &clean(inputs::network_with_subnets))?;
    row("faulty files", 200, &faulty(growth::faulty_files))?;
    row("faulty modules of one template", 30, &faulty(growth::faulty_modules))?;
    row("parameter files of a faulty template", 100, &faulty(growth::parameter_files))?;
    row("chained Terraform modules", 200, &clean(growth::chained_terraform_modules))?;
    let state = growth::state(folder)?;
    let work = format!("entry points on a state of {} networks", growth::STATE_NETWORKS);
    row(&work, 5, &|size| bench.check_faulty(&growth::faulty_files(folder, size)?, Some(&state)))
}

/// The files under `folder` whose paths end with `ending`.
fn find(folder: &Path, ending: &str) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in std::fs::read_dir(folder)? {
        match entry?.path() {
            path if path.is_dir() => found.extend(find(&path, ending)?),
            path if path.ends_with(ending) => found.push(path),
            _ => {}
        }
    }
    Ok(found)
}
