//! The real binary, as a server.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use crate::Client;

/// Dropping it kills the process without warning, as `kill -9` does.
pub struct Serving {
    process: Option<Child>,
    connection_file: PathBuf,
}

impl Serving {
    /// Adds `--dir` to a command line of `sinew serve`, and returns when the server is ready.
    pub fn spawn(command: &mut Command, folder: &Path) -> Self {
        let mut process = command.arg("--dir").arg(folder).stderr(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
        let serving =
            Self { process: Some(process), connection_file: folder.join("connection.json") };
        assert!(line.starts_with("Serving https://"), "{line}");
        serving
    }

    pub fn client(&self) -> Client {
        Client::new(&self.connection_file)
    }

    pub fn into_process(mut self) -> Child {
        self.process.take().unwrap()
    }
}

impl Drop for Serving {
    fn drop(&mut self) {
        if let Some(mut process) = self.process.take() {
            // It may have ended already.
            let _ = process.kill().and_then(|()| process.wait());
        }
    }
}
