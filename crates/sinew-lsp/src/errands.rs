//! All that goes online: restoring modules, and installing the schemas when the user asks.

use std::fs::{self, File};
use std::io;
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};

use gen_lsp_types::MessageType;
use lsp_server::RequestId;
use serde_json::json;
use sinew_compiler::Options;
use sinew_source::SourceFile;
use sinew_workspace::{Buffers, Restore, SCHEMA_ARCHIVE_URL, SchemaStore, Workspace, isolated};

use crate::Program;
use crate::client::Client;
use crate::lane::{Changes, spawn};
use crate::project::Change;

pub(crate) const OFFER: &str = "With Azure's resource schemas, sinew can complete, describe and check \
    the properties of resources. The command 'sinew types update' downloads and installs them.";
pub(crate) const ACCEPT_OFFER: &str = "Install";

pub(crate) enum Errand {
    Restore(Arc<SourceFile>),
    /// From this address, unless it is empty.
    InstallSchemas(String),
}

pub(crate) fn start(
    client: Client,
    changes: Changes,
    program: Program,
) -> io::Result<Sender<Errand>> {
    let (sender, errands) = channel();
    spawn(program, 1, move || {
        for errand in errands {
            let change = isolated(|| match errand {
                Errand::Restore(file) => restore(&file),
                Errand::InstallSchemas(url) => install_schemas(&url, &client),
            });
            change.into_iter().flatten().for_each(|change| changes.tell(&change));
        }
    })?;
    Ok(sender)
}

fn restore(file: &Arc<SourceFile>) -> Option<Change> {
    let buffers = Arc::new(Buffers::default());
    buffers.open(file);
    let mut workspace = Workspace::over(buffers, Options { lenient: true }, None);
    workspace.compile(file.path()).ok()?;
    workspace.module_files().iter().any(|module| !module.is_file()).then(|| {
        workspace.prepare(&[file.path().into()], Restore::Missing, &());
        Change::Downloaded(workspace.unrestored())
    })
}

fn install_schemas(url: &str, client: &Client) -> Option<Change> {
    client.show(MessageType::Info, "sinew is downloading Azure's resource schemas.");
    let url = if url.is_empty() { SCHEMA_ARCHIVE_URL } else { url };
    let outcome = SchemaStore::from_environment().download(url, &());
    match &outcome {
        Ok(installed) => {
            let message = format!("sinew has installed the schemas of {} types.", installed.types);
            client.show(MessageType::Info, message);
        }
        Err(error) => client.show(MessageType::Error, format!("sinew {error}")),
    }
    outcome.ok().map(|_| Change::Downloaded(Default::default()))
}

/// Asks once for each cache. An empty file beside the place of the schemas remembers that.
pub(crate) fn offer_schemas(client: &Client) -> Option<RequestId> {
    let store = SchemaStore::from_environment();
    if let Err(error) = store.open() {
        client.show(MessageType::Warning, format!("sinew {error}"));
    }
    let note = store.path().with_file_name("offered");
    if store.path().exists() || note.exists() {
        return None;
    }
    _ = fs::create_dir_all(note.with_file_name("")).and_then(|()| File::create(note));
    let actions = [ACCEPT_OFFER, "Not now"].map(|title| json!({ "title": title }));
    let params = json!({ "type": MessageType::Info, "message": OFFER, "actions": actions });
    Some(client.ask("window/showMessageRequest", params))
}
