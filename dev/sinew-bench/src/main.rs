//! Runs sinew beside the official compiler, and prints ratios and peak memory as Markdown.

#![allow(clippy::disallowed_methods, reason = "a benchmark needs the clock and the disk")]

mod editing;
mod growth;
mod inputs;
mod measure;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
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
    /// A folder that holds the official compiler's samples vm-simple-linux and LargeTemplate_Stress_LF
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,
    /// The `avm` folder of Azure Verified Modules, with their registry modules cached
    #[arg(long, value_name = "DIR")]
    avm: Option<PathBuf>,
    /// Repositories to check, each at OWNER/NAME, with their registry modules cached in home/.bicep
    #[arg(long, value_name = "DIR", requires = "corpus")]
    repos: Option<PathBuf>,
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
    formatting_and_linting(&bench, &small)?;
    whole_repositories(&args, &bench)?;
    at_ten_times_the_size(&bench, folder.path())
}

const SAMPLE: &str = "101/vm-simple-linux/main.bicep";

fn row(work: &str, ours: Sample, official: Sample) {
    println!("| {work} | {ours} | {official} | {:.1} |", official.seconds / ours.seconds);
}

fn building(args: &Args, bench: &Bench, small: &Path, official_small: Sample) -> Result<()> {
    println!("| Work | sinew | Official `build` | Times as fast |\n|---|---|---|---|");
    row("`build`, 100 lines without a fault", bench.build(small)?, official_small);
    row("`check`, the same file", bench.check(small)?, official_small);
    if let Some(corpus) = &args.corpus {
        let sample = find_one(corpus, SAMPLE)?;
        let official = bench.official_build(&sample)?;
        row("`build`, vm-simple-linux", bench.build(&sample)?, official);
        row("`check`, the same file", bench.check_faulty(&sample, None)?, official);
        let stress = find_one(corpus, "LargeTemplate_Stress_LF/main.bicep")?;
        row(
            "`build`, LargeTemplate_Stress_LF",
            bench.build(&stress)?,
            bench.official_build(&stress)?,
        );
    }
    let zone = inputs::landing_zone(&small.with_file_name(""))?;
    let (ours, megabytes) = (bench.build(&zone)?, bench.output_bytes()? as f64 / 1e6);
    let work =
        format!("`build`, {} modules with {megabytes:.1} MB of output", inputs::ZONE_MODULES);
    row(&work, ours, bench.official_build(&zone)?);
    Ok(())
}

fn formatting_and_linting(bench: &Bench, small: &Path) -> Result<()> {
    println!("\n| Work | sinew | The official command | Times as fast |\n|---|---|---|---|");
    row("`format`, 100 lines", bench.format(small)?, bench.official_format(small)?);
    row("`lint`, the same file", bench.lint(small)?, bench.official_lint(small)?);
    Ok(())
}

fn whole_repositories(args: &Args, bench: &Bench) -> Result<()> {
    if let Some(avm) = &args.avm {
        println!("\n| Work on Azure Verified Modules | sinew |\n|---|---|");
        let tests = find(avm, "main.test.bicep")?;
        println!("| `check` of {} tests | {} |", tests.len(), bench.check_avm(&tests)?);
        println!("| `format --check` of every file | {} |", bench.format_check(avm)?);
    }
    let (Some(repos), Some(corpus)) = (&args.repos, &args.corpus) else { return Ok(()) };
    let official = bench.official_build(&find_one(corpus, SAMPLE)?)?;
    println!("\nOne official build of vm-simple-linux takes {official}.");
    println!("\n| `check` at the root of | sinew | Share of that build |\n|---|---|---|");
    let home = std::path::absolute(repos.join("home"))?;
    for owner in folders(repos)?.into_iter().filter(|it| !it.ends_with("home")) {
        for root in folders(&owner)? {
            let (name, ours) =
                (root.strip_prefix(repos)?.display(), bench.check_root(&root, &home)?);
            println!("| {name} | {ours} | {:.2} |", ours.seconds / official.seconds);
        }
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

fn folders(parent: &Path) -> Result<Vec<PathBuf>> {
    let entries = std::fs::read_dir(parent)?.map(|entry| Ok(entry?.path()));
    let mut paths = entries.collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.is_dir());
    paths.sort();
    Ok(paths)
}

fn find_one(folder: &Path, ending: &str) -> Result<PathBuf> {
    find(folder, ending)?.pop().with_context(|| format!("{} has no {ending}", folder.display()))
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
