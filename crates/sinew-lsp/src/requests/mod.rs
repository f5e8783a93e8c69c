//! Each request: which lane answers it, and how the editor's answer is put in the protocol's terms.

mod actions;
mod edits;
mod reading;
mod rehearsing;
mod searching;
mod tokens;
mod typing;

use std::sync::Arc;

use gen_lsp_types::{self as lsp, TextDocumentPositionParams};
use lsp_server::ErrorCode;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use sinew_compiler::Compilation;
use sinew_editor::{Page, SymbolKind};

pub(crate) use tokens::{TOKEN_MODIFIERS, TOKEN_TYPES};

use crate::client::Failure;
use crate::documents::offset;
use crate::lane::Lane::{self, Quick, Thorough};
use crate::project::Project;

pub(crate) const GRAPH: &str = "sinew/graph";

pub(crate) type Handler = fn(&mut Project, Value) -> Result<Value, Failure>;

pub(crate) fn handler(method: &str) -> Option<(Lane, Handler)> {
    Some(match method.strip_prefix("textDocument/").unwrap_or(method) {
        "completion" => (Quick, |it, params| answer(typing::completion(it, read(params)?))),
        "signatureHelp" => (Quick, |it, params| answer(typing::signature_help(it, read(params)?))),
        "formatting" => (Quick, |it, params| answer(typing::formatting(it, read(params)?)?)),
        "definition" => (Quick, |it, params| answer(reading::definition(it, read(params)?))),
        "documentSymbol" => (Quick, |it, params| answer(reading::symbols(it, read(params)?))),
        "documentHighlight" => (Quick, |it, params| answer(reading::highlights(it, read(params)?))),
        "foldingRange" => (Quick, |it, params| answer(reading::folds(it, read(params)?))),
        "semanticTokens/full" => (Quick, |it, params| answer(tokens::all(it, read(params)?))),
        "prepareRename" => {
            (Quick, |it, params| answer(searching::prepare_rename(it, read(params)?)?))
        }
        "rename" => (Thorough, |it, params| answer(searching::rename(it, read(params)?)?)),
        "references" => (Thorough, |it, params| answer(searching::references(it, read(params)?))),
        "workspace/symbol" => {
            (Thorough, |it, params| answer(searching::symbols(it, read(params)?)))
        }
        "codeAction" => (Thorough, |it, params| answer(actions::at(it, read(params)?))),
        "hover" => (Thorough, |it, params| answer(rehearsing::hover(it, read(params)?))),
        "inlayHint" => (Thorough, |it, params| answer(rehearsing::hints(it, read(params)?))),
        GRAPH => (Thorough, |it, params| answer(rehearsing::graph(it, read(params)?))),
        _ => return None,
    })
}

fn read<T: DeserializeOwned>(params: Value) -> Result<T, Failure> {
    serde_json::from_value(params).map_err(|it| Failure(ErrorCode::InvalidParams, it.to_string()))
}

fn answer(result: impl Serialize) -> Result<Value, Failure> {
    serde_json::to_value(result).map_err(|it| Failure(ErrorCode::InternalError, it.to_string()))
}

/// The parameters of every request about a whole file.
#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
struct WholeFile {
    text_document: lsp::TextDocumentIdentifier,
}

impl Project {
    fn place(&self, params: &TextDocumentPositionParams) -> Option<(Arc<Compilation>, u32)> {
        let file = self.bicep(&params.text_document.uri)?;
        let offset = offset(file.file(), params.position);
        Some((file, offset))
    }
}

fn markdown(page: Page) -> Option<lsp::MarkupContent> {
    Some(lsp::MarkupContent { kind: lsp::MarkupKind::Markdown, value: page.finish()? })
}

fn symbol_kind(kind: SymbolKind) -> lsp::SymbolKind {
    match kind {
        SymbolKind::Parameter => lsp::SymbolKind::Field,
        SymbolKind::Resource => lsp::SymbolKind::Object,
        SymbolKind::Module => lsp::SymbolKind::Module,
        SymbolKind::Output => lsp::SymbolKind::Interface,
        SymbolKind::Metadata => lsp::SymbolKind::Constant,
        SymbolKind::Type => lsp::SymbolKind::Struct,
        SymbolKind::Function => lsp::SymbolKind::Function,
        _ => lsp::SymbolKind::Variable,
    }
}
