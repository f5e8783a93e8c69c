//! The model of Azure as a local Resource Manager endpoint.
//!
//! Two threads share the work. One speaks HTTPS, signs clients in and injects faults. The other
//! owns the model: it answers requests one at a time, and commits them to the database in batches
//! before any of their answers leaves.

#![allow(clippy::disallowed_methods, reason = "a server needs the clock and the disk")]

mod api;
mod call;
mod clients;
mod credentials;
mod database;
mod faults;
mod folder;
mod in_process;
mod options;
mod reply;
mod sign_in;
mod transport;
mod worker;

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};

use tokio::sync::oneshot;

pub use clients::Clients;
pub use faults::{Fault, Faults, Polling};
pub use folder::Connection;
pub use in_process::InProcess;
pub use options::{Log, Options, Seed};
pub use transport::{MAX_BODY_BYTES, MAX_CONNECTIONS};

use api::Api;
use credentials::Credentials;
use database::Database;
use folder::Folder;
use sign_in::SignIn;
use transport::Gate;
use worker::Worker;

/// Enough for the deepest template that the engine accepts, even in a debug build.
const STACK_BYTES: usize = 64 << 20;

/// A running endpoint. Dropping it stops it.
pub struct Server {
    connection: Connection,
    connection_file: PathBuf,
    gate: Arc<Gate>,
    stop: Option<oneshot::Sender<()>>,
    threads: Vec<JoinHandle<()>>,
    /// Last, so that a temporary folder outlives the threads.
    folder: Folder,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("another server is using {0}")]
    FolderInUse(PathBuf),
    #[error(
        "{path} has format {found}, and this sinew reads format {known}: use the sinew that wrote it, or another folder"
    )]
    OtherFormat { path: PathBuf, found: u32, known: u32 },
    #[error("refusing to replace {0}, which `sinew serve` did not write: use another folder")]
    NotItsOwn(PathBuf),
    #[error("{0} is damaged: restore it from a copy, or use another folder")]
    Damaged(PathBuf),
    #[error("cannot use {path}: {cause}")]
    Database { path: PathBuf, cause: redb::Error },
    #[error("cannot write {path}: {cause}")]
    File { path: PathBuf, cause: io::Error },
    #[error("cannot listen on {address}: {cause}")]
    Listen { address: SocketAddr, cause: io::Error },
    #[error("cannot make a certificate: {0}")]
    Certificate(#[from] rcgen::Error),
    #[error("cannot set up TLS: {0}")]
    Tls(#[from] rustls::Error),
    #[error("cannot start the server: {0}")]
    Start(#[from] io::Error),
}

impl Server {
    /// Returns once it accepts requests and has written its connection file.
    pub fn start(options: Options) -> Result<Self, Error> {
        let start = spawn("sinew-start", || Self::start_on_a_deep_stack(options))?;
        start.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    fn start_on_a_deep_stack(mut options: Options) -> Result<Self, Error> {
        let folder = Folder::new(options.dir.as_deref())?;
        folder.refuse_foreign_files()?;
        let database = options.dir.as_ref().map(|_| Database::open(&folder)).transpose()?;
        folder.withdraw();
        let credentials = match &database {
            Some(database) => database.credentials()?,
            None => Credentials::generate()?,
        };
        let address = options.address;
        let listener =
            TcpListener::bind(address).map_err(|cause| Error::Listen { address, cause })?;
        let url = options.url(listener.local_addr()?);
        let tls = credentials.tls(options.host_names())?;
        let connection = Connection::new(&options, url, &credentials, &folder);

        let api = Api::new(&options, &connection.url);
        let worker = Worker::new(api, database, options.seed.take())?;
        let (jobs, queue) = mpsc::channel();
        let sign_in = SignIn::new(connection.clone(), &credentials);
        let gate = Arc::new(Gate::new(sign_in, options.faults, options.log));
        let (stop, stopped) = oneshot::channel();
        let serve = transport::prepare(listener, tls, Arc::clone(&gate), jobs, stopped)?;
        let threads =
            vec![spawn("sinew-https", serve)?, spawn("sinew-model", || worker.run(queue))?];
        let connection_file = folder.announce(&connection, &credentials)?;
        Ok(Self { connection, connection_file, gate, stop: Some(stop), threads, folder })
    }

    pub fn connection(&self) -> &Connection {
        &self.connection
    }

    pub fn connection_file(&self) -> &Path {
        &self.connection_file
    }

    /// Applies to every request from now on.
    pub fn set_faults(&self, faults: Faults) {
        self.gate.set_faults(faults);
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.folder.withdraw();
        drop(self.stop.take());
        for thread in self.threads.drain(..) {
            // A panic has been reported where it happened.
            let _ = thread.join();
        }
    }
}

fn spawn<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<JoinHandle<T>> {
    thread::Builder::new().name(name.into()).stack_size(STACK_BYTES).spawn(work)
}
