//! The tool behind `facts/`, which `facts/README.md` describes.

#![allow(clippy::disallowed_methods, reason = "it reads and writes the facts' files")]

mod contradictions;
mod examples;
mod import;
mod policies;
mod recordings;
mod replay;
mod schemas;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, anyhow, ensure};
use clap::{Parser, Subcommand};
use sinew_facts::source::{self, Row};

#[derive(Parser)]
struct Arguments {
    /// The folder that holds `curated` and `generated`
    #[arg(long, global = true, default_value = "facts")]
    facts: PathBuf,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Runs the rows' examples, and holds the rows against whatever else is given
    Verify {
        /// The pack that `sinew types import` writes
        #[arg(long)]
        schemas: Option<PathBuf>,
        /// A folder of recorded traffic
        #[arg(long)]
        recordings: Option<PathBuf>,
        /// Only the rows of files whose paths have one of these texts
        only: Vec<String>,
    },
    /// Writes the generated rows anew
    Import {
        /// The pack that `sinew types import` writes
        #[arg(long)]
        schemas: PathBuf,
        /// A folder of recorded traffic
        #[arg(long)]
        recordings: PathBuf,
        /// The folder of the tables, unpacked
        #[arg(long)]
        tables: PathBuf,
    },
    /// Plans each recorded write against what Azure then showed, as it is and with a value altered
    Plan {
        /// A folder of recorded traffic
        recordings: PathBuf,
        /// The pack that `sinew types import` writes
        #[arg(long)]
        schemas: Option<PathBuf>,
        /// Print each write that plans wrongly
        #[arg(long)]
        list: bool,
    },
    /// Loads policy definitions, and tries each that can deny a write
    Policies {
        /// Files with a definition or an initiative on each line
        files: Vec<PathBuf>,
    },
    /// Rehearses each recorded write that the server refuses
    Agree {
        /// A folder of recorded traffic
        recordings: PathBuf,
    },
}

fn main() -> Result<ExitCode> {
    let Arguments { facts, command } = Arguments::parse();
    let faults = match command {
        Command::Verify { schemas, recordings, only } => {
            let mut rows = install(read(&facts)?)?;
            rows.retain(|row| only.is_empty() || only.iter().any(|it| row.file.contains(it)));
            let mut faults = Vec::from_iter(rows.iter().flat_map(examples::faults));
            if let Some(pack) = schemas {
                faults.extend(schemas::Known::open(&pack)?.faults(&rows));
            }
            if let Some(folder) = recordings {
                let contradictions = contradictions::find(&folder, &rows)?;
                faults.extend(contradictions.iter().map(|(row, what)| row.fault(what)));
            }
            println!("{} rows, {} faults", rows.len(), faults.len());
            faults
        }
        Command::Import { schemas, recordings, tables } => {
            import::run(&facts, &schemas::Known::open(&schemas)?, &recordings, &tables)?;
            Vec::new()
        }
        Command::Plan { recordings, schemas, list } => {
            let known = schemas.map(|pack| schemas::Known::open(&pack)).transpose()?;
            replay::plans::run(&recordings, known.as_ref().map(|it| &it.0), list)?
        }
        Command::Policies { files } => policies::run(&files)?,
        Command::Agree { recordings } => replay::agreement::run(&recordings)?,
    };
    faults.iter().for_each(|fault| println!("{fault}"));
    Ok(if faults.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn read(folder: &Path) -> Result<Vec<Row>> {
    source::read_folder(folder).map_err(|fault| anyhow!(fault))
}

/// Has the model use these rows, in place of those that it was built with.
fn install(rows: Vec<Row>) -> Result<Vec<Row>> {
    let pack = source::compile(&rows).map_err(|faults| anyhow!(faults.join("\n")))?;
    ensure!(sinew_catalog::install(pack), "the model has already read its own facts");
    Ok(rows)
}

#[test]
fn every_row_does_what_its_examples_say() {
    let rows = read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../facts")).unwrap();
    let faults = Vec::from_iter(rows.iter().flat_map(examples::faults));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
