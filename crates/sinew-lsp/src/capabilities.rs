//! What the editor and the server tell each other of themselves.

use serde_json::{Value, json};

use crate::requests::{TOKEN_MODIFIERS, TOKEN_TYPES};

pub(crate) const INSTALL_SCHEMAS: &str = "sinew.installSchemas";

/// The user's settings.
pub(crate) struct Options {
    /// Another server does the rest, so only what comes of a rehearsal is offered.
    pub only_findings: bool,
    pub restore_modules: bool,
    pub schemas_url: String,
}

impl Default for Options {
    fn default() -> Self {
        Self { only_findings: false, restore_modules: true, schemas_url: String::new() }
    }
}

/// What the editor can do.
#[derive(Clone, Copy, Default)]
pub(crate) struct Abilities {
    pub snippets: bool,
    pub watches_files: bool,
    pub versioned_edits: bool,
    pub refreshes_hints: bool,
}

impl Abilities {
    pub(crate) fn of(capabilities: &Value) -> Self {
        let has = |pointer| capabilities.pointer(pointer) == Some(&Value::Bool(true));
        Self {
            snippets: has("/textDocument/completion/completionItem/snippetSupport"),
            watches_files: has("/workspace/didChangeWatchedFiles/dynamicRegistration"),
            versioned_edits: has("/workspace/workspaceEdit/documentChanges"),
            refreshes_hints: has("/workspace/inlayHint/refreshSupport"),
        }
    }
}

pub(crate) fn introduction(options: &Options) -> Value {
    let mut capabilities = json!({
        "positionEncoding": "utf-16",
        "textDocumentSync": { "openClose": true, "change": 2, "save": true },
        "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
        "executeCommandProvider": { "commands": [INSTALL_SCHEMAS] },
        "codeActionProvider": { "codeActionKinds": ["quickfix"] },
        "hoverProvider": true,
        "inlayHintProvider": true,
    });
    let of_the_language = json!({
        "completionProvider": { "triggerCharacters": [".", ":", "@", "'", "/", "#"] },
        "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
        "definitionProvider": true,
        "referencesProvider": true,
        "renameProvider": { "prepareProvider": true },
        "documentSymbolProvider": true,
        "workspaceSymbolProvider": true,
        "documentHighlightProvider": true,
        "foldingRangeProvider": true,
        "documentFormattingProvider": true,
        "semanticTokensProvider": {
            "legend": { "tokenTypes": TOKEN_TYPES, "tokenModifiers": TOKEN_MODIFIERS },
            "full": true,
        },
    });
    for (name, value) in
        of_the_language.as_object().into_iter().flatten().filter(|_| !options.only_findings)
    {
        capabilities[name] = value.clone();
    }
    json!({
        "capabilities": capabilities,
        "serverInfo": { "name": "sinew", "version": env!("CARGO_PKG_VERSION") },
    })
}

pub(crate) fn file_watchers() -> Value {
    let watchers =
        [json!({ "globPattern": "**/*.{bicep,bicepparam,json,jsonc,tf,tfvars,toml,yaml,yml}" })];
    json!({ "registrations": [{
        "id": "files",
        "method": "workspace/didChangeWatchedFiles",
        "registerOptions": { "watchers": watchers },
    }] })
}
