//! Reads the editor's messages, and hands each to whoever deals with it. It never waits for work.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::Sender;

use gen_lsp_types::{self as lsp, MessageType};
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use sinew_source::MAX_FILE_BYTES;
use sinew_workspace::{FileKind, isolated};

use crate::Program;
use crate::capabilities::{self, Abilities, INSTALL_SCHEMAS, Options};
use crate::client::{Client, Failure};
use crate::documents::{Document, Documents, TooLarge, path_of};
use crate::errands::{self, Errand};
use crate::lane::Lanes;
use crate::project::Change;

pub(crate) fn run(
    messages: impl Iterator<Item = Result<Vec<u8>, String>>,
    client: Client,
    program: Program,
) -> io::Result<bool> {
    let (mut dispatcher, mut is_shut_down) = (None::<Dispatcher>, false);
    for body in messages {
        match (body.and_then(|it| understood(&it, &client)), &mut dispatcher) {
            (Err(reason), _) => client.show(MessageType::Error, lost(&reason)),
            (Ok(Message::Notification(it)), _) if it.method == "exit" => break,
            (Ok(Message::Request(it)), None) if it.method == "initialize" => {
                dispatcher = Some(Dispatcher::start(it, client.clone(), program)?);
            }
            (Ok(Message::Request(it)), None) => {
                client.respond(
                    it.id,
                    refusal(ErrorCode::ServerNotInitialized, "`initialize` comes first"),
                );
            }
            (Ok(Message::Request(it)), _) if is_shut_down => {
                client
                    .respond(it.id, refusal(ErrorCode::InvalidRequest, "the server has shut down"));
            }
            (Ok(Message::Request(it)), _) if it.method == "shutdown" => {
                is_shut_down = true;
                client.respond(it.id, Ok(Value::Null));
            }
            (Ok(message), Some(dispatcher)) => {
                if let Err(bug) = isolated(|| dispatcher.take(message)) {
                    client.show(MessageType::Error, lost(&bug.to_string()));
                }
            }
            (Ok(_), None) => {}
        }
    }
    dispatcher.into_iter().for_each(|it| it.lanes.finish());
    Ok(is_shut_down)
}

/// A request that is not understood is still answered, so that the editor does not wait for it.
fn understood(body: &[u8], client: &Client) -> Result<Message, String> {
    // The parser's own message could quote a secret.
    let json: Map<String, Value> = serde_json::from_slice(body)
        .map_err(|_| "it is not a JSON object of fewer than 128 levels")?;
    let id = json.get("id").filter(|id| !id.is_null() && json.contains_key("method")).cloned();
    match (serde_json::from_value(json.into()), id) {
        (Ok(message @ Message::Request(_)), _) | (Ok(message), None) => Ok(message),
        (_, id) => {
            id.into_iter().for_each(|id| client.reject(&id));
            Err("it is not a message of the protocol".into())
        }
    }
}

fn refusal(code: ErrorCode, message: &str) -> Result<Value, Failure> {
    Err(Failure(code, message.into()))
}

fn lost(reason: &str) -> String {
    format!("sinew dropped a message from the editor: {reason}. Close the file and open it again.")
}

struct Dispatcher {
    client: Client,
    lanes: Lanes,
    /// Absent if the server may not download.
    errands: Option<Sender<Errand>>,
    documents: Documents,
    roots: Vec<PathBuf>,
    options: Options,
    abilities: Abilities,
    has_seen_bicep: bool,
    /// The request that offers to install the schemas.
    offer: Option<RequestId>,
}

impl Dispatcher {
    fn start(
        Request { id, params, .. }: Request,
        client: Client,
        program: Program,
    ) -> io::Result<Self> {
        let abilities = Abilities::of(&params["capabilities"]);
        let lanes = Lanes::start(&client, abilities, program)?;
        let folders = params["workspaceFolders"].as_array().into_iter().flatten();
        let uris = folders.map(|it| &it["uri"]).chain([&params["rootUri"]]);
        let mut roots = Vec::from_iter(uris.filter_map(|it| path_of(&it.as_str()?.into())));
        roots.sort();
        roots.dedup();
        let errands = || errands::start(client.clone(), lanes.changes(), program);
        let mut dispatcher = Self {
            errands: program.may_download.then(errands).transpose()?,
            client,
            lanes,
            documents: Documents::default(),
            roots,
            options: Options::default(),
            abilities,
            has_seen_bicep: false,
            offer: None,
        };
        dispatcher.configure(&params["initializationOptions"]);
        dispatcher.lanes.tell(&Change::Roots(dispatcher.roots.clone()));
        dispatcher.client.respond(id, Ok(capabilities::introduction(&dispatcher.options)));
        Ok(dispatcher)
    }

    fn take(&mut self, message: Message) {
        match message {
            Message::Request(it) if it.params["command"] == INSTALL_SCHEMAS => {
                self.install_schemas();
                self.client.respond(it.id, Ok(Value::Null));
            }
            Message::Request(request) => self.lanes.ask(request, &self.client),
            Message::Response(Response { id, response_result })
                if Some(&id) == self.offer.as_ref() =>
            {
                match response_result {
                    Ok(choice) if choice["title"] == errands::ACCEPT_OFFER => {
                        self.install_schemas()
                    }
                    Ok(_) => {}
                    // Helix cannot put a question.
                    Err(_) => self.client.show(MessageType::Info, errands::OFFER),
                }
            }
            Message::Response(_) => {}
            Message::Notification(Notification { method, params }) => {
                if self.note(&method, params).is_none() {
                    let reason =
                        format!("its `{method}` is malformed, or is for a file that is not open");
                    self.client.show(MessageType::Error, lost(&reason));
                }
            }
        }
    }

    fn note(&mut self, method: &str, params: Value) -> Option<()> {
        fn read<T: DeserializeOwned>(params: Value) -> Option<T> {
            serde_json::from_value(params).ok()
        }
        match method {
            "initialized" if self.abilities.watches_files => {
                self.client.ask("client/registerCapability", capabilities::file_watchers());
            }
            "textDocument/didOpen" => {
                self.open(Document::opened(
                    read::<lsp::DidOpenTextDocumentParams>(params)?.text_document,
                ));
            }
            "textDocument/didChange" => {
                let lsp::DidChangeTextDocumentParams { text_document, content_changes } =
                    read(params)?;
                let path = self.documents.path(&text_document.text_document_identifier.uri)?;
                let document = self.documents.0.get_mut(&path)?;
                match document.change(text_document.version, content_changes) {
                    Ok(()) => self.lanes.tell_of_edit(document),
                    Err(TooLarge) => {
                        let limit = MAX_FILE_BYTES >> 20;
                        let reason = format!("it takes a file over the limit of {limit} MiB");
                        self.client.show(MessageType::Error, lost(&reason));
                        self.close(path);
                    }
                }
            }
            "textDocument/didSave" => {
                let uri = read::<lsp::DidSaveTextDocumentParams>(params)?.text_document.uri;
                self.look_around(&self.documents.0.get(&self.documents.path(&uri)?)?.clone());
            }
            "textDocument/didClose" => {
                let uri = read::<lsp::DidCloseTextDocumentParams>(params)?.text_document.uri;
                self.close(self.documents.path(&uri)?)?;
            }
            "workspace/didChangeWatchedFiles" => {
                let events = read::<lsp::DidChangeWatchedFilesParams>(params)?.changes;
                self.lanes.tell(&Change::Disk {
                    reported: events.iter().filter_map(|it| path_of(&it.uri)).collect(),
                    may_list_others: events
                        .iter()
                        .any(|it| it.kind != lsp::FileChangeType::Changed),
                });
            }
            "workspace/didChangeWorkspaceFolders" => {
                let event = read::<lsp::DidChangeWorkspaceFoldersParams>(params)?.event;
                let [added, removed] = [event.added, event.removed].map(|folders| {
                    Vec::from_iter(folders.iter().filter_map(|it| path_of(&it.uri)))
                });
                self.roots.retain(|root| !removed.contains(root));
                self.roots.extend(added);
                self.lanes.tell(&Change::Roots(self.roots.clone()));
            }
            "workspace/didChangeConfiguration" => self.configure(&params["settings"]["sinew"]),
            "$/cancelRequest" => self.lanes.cancel(&read::<RequestId>(params["id"].clone())?),
            _ => {}
        }
        Some(())
    }

    /// What `settings` leaves out stays as it is.
    fn configure(&mut self, settings: &Value) {
        for (name, value) in settings.as_object().into_iter().flatten() {
            let options = &mut self.options;
            match (name.as_str(), value) {
                ("onlyFindings", Value::Bool(on)) => options.only_findings = *on,
                ("restoreModules", Value::Bool(on)) => options.restore_modules = *on,
                ("schemasUrl", Value::String(url)) => options.schemas_url.clone_from(url),
                ("onlyFindings" | "restoreModules" | "schemasUrl", _) if !value.is_null() => {
                    let message =
                        format!("sinew's setting `{name}` has the wrong type, and is ignored.");
                    self.client.show(MessageType::Warning, message);
                }
                _ => {}
            }
        }
        self.lanes.tell(&Change::OnlyFindings(self.options.only_findings));
    }

    fn open(&mut self, document: Document) {
        let path = document.file.path();
        self.lanes.tell(&Change::Text(document.clone()));
        self.look_around(&document);
        if FileKind::is_bicep(path) && !self.options.only_findings && !self.has_seen_bicep {
            self.has_seen_bicep = true;
            self.offer = self.errands.as_ref().and_then(|_| errands::offer_schemas(&self.client));
        }
        self.documents.0.insert(path.into(), document);
    }

    fn close(&mut self, path: PathBuf) -> Option<()> {
        self.documents.0.remove(&path)?;
        self.lanes.tell(&Change::Closed(path));
        Some(())
    }

    /// Only when a file is opened or saved, since a half-typed address must never be asked.
    fn look_around(&self, document: &Document) {
        let may_list_others = !self.abilities.watches_files;
        self.lanes.tell(&Change::Disk { reported: Vec::new(), may_list_others });
        if self.options.restore_modules && FileKind::is_bicep(document.file.path()) {
            self.send(Errand::Restore(Arc::clone(&document.file)));
        }
    }

    fn install_schemas(&self) {
        self.send(Errand::InstallSchemas(self.options.schemas_url.clone()));
    }

    fn send(&self, errand: Errand) {
        _ = self.errands.as_ref().map(|errands| errands.send(errand));
    }
}
