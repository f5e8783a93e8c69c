//! Timing whole processes, from their start to their exit.

use std::fmt;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

pub(crate) struct Bench {
    sinew: PathBuf,
    bicep: PathBuf,
    scratch: PathBuf,
    runs: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Sample {
    pub seconds: f64,
    /// Peak resident memory.
    pub mebibytes: f64,
}

impl Bench {
    pub(crate) fn new(sinew: &Path, bicep: &Path, scratch: &Path, runs: usize) -> Self {
        Self { sinew: sinew.into(), bicep: bicep.into(), scratch: scratch.into(), runs }
    }

    pub(crate) fn install_schemas(&self, folder: &Path) -> Result<()> {
        self.run(&[0], self.sinew().args(["types", "import"]).arg(folder)).map(drop)
    }

    pub(crate) fn build(&self, file: &Path) -> Result<Sample> {
        self.median(self.sinew().args(["build", "--no-restore", "--stdout"]).arg(file))
    }

    pub(crate) fn official_build(&self, file: &Path) -> Result<Sample> {
        self.median(Command::new(&self.bicep).args(["build", "--no-restore", "--stdout"]).arg(file))
    }

    pub(crate) fn format(&self, file: &Path) -> Result<Sample> {
        self.median(self.sinew().args(["format", "--stdout"]).arg(file))
    }

    /// It has no `--no-restore`, so it is given no network instead.
    pub(crate) fn official_format(&self, file: &Path) -> Result<Sample> {
        let mut offline = Command::new("unshare");
        offline.args(["--net", "--map-root-user"]).arg(&self.bicep);
        self.median(offline.args(["format", "--stdout"]).arg(file))
    }

    /// Files that are not formatted fail nothing.
    pub(crate) fn format_check(&self, folder: &Path) -> Result<Sample> {
        self.median_with(&[0, 1], self.sinew().args(["format", "--check"]).arg(folder))
    }

    pub(crate) fn lint(&self, file: &Path) -> Result<Sample> {
        self.median(self.sinew().args(["lint", "--no-restore"]).arg(file))
    }

    pub(crate) fn official_lint(&self, file: &Path) -> Result<Sample> {
        self.median(Command::new(&self.bicep).args(["lint", "--no-restore"]).arg(file))
    }

    /// Fails on an error finding, which would mean that the file was not rehearsed to its end.
    pub(crate) fn check(&self, file: &Path) -> Result<Sample> {
        self.median(self.sinew().args(["check", "--no-restore"]).arg(file))
    }

    /// With findings, which fail nothing.
    pub(crate) fn check_faulty(&self, folder: &Path, state: Option<&Path>) -> Result<Sample> {
        let state = state.into_iter().flat_map(|file| [Path::new("--state"), file]);
        self.median(
            self.sinew().args(["check", "--no-restore", "--exit-zero"]).args(state).arg(folder),
        )
    }

    /// `home` has the cache of registry modules.
    pub(crate) fn check_root(&self, repository: &Path, home: &Path) -> Result<Sample> {
        let flags = ["check", "--no-restore", "--exit-zero"];
        self.median(self.sinew().args(flags).arg(repository).env("HOME", home))
    }

    /// The tests' own default for `namePrefix` is a token that their pipeline replaces.
    pub(crate) fn check_avm(&self, tests: &[PathBuf]) -> Result<Sample> {
        let flags = ["check", "--no-restore", "--exit-zero", "--parameters", "namePrefix=snw"];
        self.median(self.sinew().args(flags).args(tests))
    }

    /// The size of what the last command printed.
    pub(crate) fn output_bytes(&self) -> Result<u64> {
        Ok(fs::metadata(self.scratch.join("stdout"))?.len())
    }

    pub(crate) fn sinew(&self) -> Command {
        let mut command = Command::new(&self.sinew);
        command.env("SINEW_CACHE_DIR", self.scratch.join("cache"));
        command
    }

    fn median(&self, command: &mut Command) -> Result<Sample> {
        self.median_with(&[0], command)
    }

    fn median_with(&self, statuses: &[i32], command: &mut Command) -> Result<Sample> {
        self.run(statuses, command)?;
        let mut samples =
            (0..self.runs).map(|_| self.run(statuses, command)).collect::<Result<Vec<_>>>()?;
        samples.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        Ok(samples[samples.len() / 2])
    }

    /// Fails unless the command exits with one of `statuses`.
    fn run(&self, statuses: &[i32], command: &mut Command) -> Result<Sample> {
        let [stdout, stderr] = ["stdout", "stderr"].map(|name| self.scratch.join(name));
        command.stdin(Stdio::null()).stdout(File::create(&stdout)?).stderr(File::create(&stderr)?);
        let program = command.get_program().display().to_string();
        let start = Instant::now();
        let end = command.spawn().with_context(|| format!("cannot run {program}"))?.wait4()?;
        let seconds = start.elapsed().as_secs_f64();
        ensure!(
            end.status.code().is_some_and(|status| statuses.contains(&status)),
            "{program} failed:\n{:.2000}{:.2000}",
            fs::read_to_string(stderr)?,
            fs::read_to_string(stdout)?
        );
        Ok(Sample { seconds, mebibytes: end.rusage.maxrss as f64 / f64::from(1 << 20) })
    }
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1} ms, {:.0} MiB", self.seconds * 1e3, self.mebibytes)
    }
}
