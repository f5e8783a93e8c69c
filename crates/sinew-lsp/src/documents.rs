//! Open files, and how the protocol names files and places in them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gen_lsp_types::{self as lsp, TextDocumentContentChangeEvent as Change, TextDocumentItem, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use sinew_source::{Edit, Location, MAX_FILE_BYTES, SourceFile, Span, normalize_path};

const NOT_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

#[derive(Clone)]
pub(crate) struct Document {
    pub uri: Uri,
    pub version: i32,
    pub file: Arc<SourceFile>,
}

/// Edits have made a file larger than any that is read from the disk.
pub(crate) struct TooLarge;

/// By path.
#[derive(Default)]
pub(crate) struct Documents(pub BTreeMap<PathBuf, Document>);

impl Document {
    pub(crate) fn opened(
        TextDocumentItem { uri, language_id, version, text }: TextDocumentItem,
    ) -> Self {
        // A file that has never been saved gets a folder of its own, which does not exist.
        let path = path_of(&uri).unwrap_or_else(|| {
            let language = serde_json::to_string(&language_id).unwrap_or_default();
            let name =
                if language.contains("param") { "untitled.bicepparam" } else { "untitled.bicep" };
            let folder = utf8_percent_encode(&uri.0, NON_ALPHANUMERIC).to_string();
            std::env::temp_dir().join("sinew-unsaved").join(folder).join(name)
        });
        Self { uri, version, file: source(&path, text) }
    }

    pub(crate) fn change(&mut self, version: i32, changes: Vec<Change>) -> Result<(), TooLarge> {
        for change in changes {
            let text = match change {
                Change::TextDocumentContentChangeWholeDocument(whole) => whole.text,
                Change::TextDocumentContentChangePartial(part) => {
                    let mut text = self.file.text().to_owned();
                    text.replace_range(span(&self.file, part.range).range(), &part.text);
                    text
                }
            };
            if text.len() as u64 > MAX_FILE_BYTES {
                return Err(TooLarge);
            }
            self.file = source(self.file.path(), text);
        }
        self.version = version;
        Ok(())
    }
}

/// An editor that sends a byte-order mark also counts it, so a blank takes its place.
fn source(path: &Path, text: String) -> Arc<SourceFile> {
    SourceFile::new(
        path,
        text.strip_prefix('\u{feff}').map(|rest| format!(" {rest}")).unwrap_or(text),
    )
}

impl Documents {
    pub(crate) fn path(&self, uri: &Uri) -> Option<PathBuf> {
        let open = || self.0.iter().find(|(_, it)| it.uri == *uri).map(|(path, _)| path.clone());
        path_of(uri).or_else(open)
    }

    /// As the editor spells it, if it has the file open.
    pub(crate) fn uri(&self, path: &Path) -> Uri {
        self.0.get(path).map_or_else(|| uri_of(path), |it| it.uri.clone())
    }

    pub(crate) fn location(&self, at: &Location) -> lsp::Location {
        lsp::Location { uri: self.uri(at.file.path()), range: range(&at.file, at.span) }
    }
}

pub(crate) fn path_of(uri: &Uri) -> Option<PathBuf> {
    let rest = percent_decode_str(uri.0.strip_prefix("file:")?).decode_utf8_lossy();
    let (host, path) = match rest.strip_prefix("//") {
        Some(rest) => rest.split_at(rest.find('/')?),
        None => ("", &*rest),
    };
    let path = match (host, path.as_bytes()) {
        ("" | "localhost", [b'/', drive, b':', ..]) if cfg!(windows) => {
            format!("{}{}", drive.to_ascii_uppercase() as char, &path[2..])
        }
        ("" | "localhost", _) => path.to_owned(),
        _ => format!("//{host}{path}"),
    };
    Some(normalize_path(Path::new(&path)))
}

fn uri_of(path: &Path) -> Uri {
    let text = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let start = match text.as_bytes() {
        [b'/', b'/', ..] => "file:",
        [b'/', ..] => "file://",
        _ => "file:///",
    };
    Uri(format!("{start}{}", utf8_percent_encode(&text, NOT_IN_PATHS)))
}

pub(crate) fn offset(file: &SourceFile, position: lsp::Position) -> u32 {
    file.editor_offset(position.line, position.character)
}

pub(crate) fn position(file: &SourceFile, offset: u32) -> lsp::Position {
    let (line, character) = file.editor_position(offset);
    lsp::Position { line, character }
}

pub(crate) fn span(file: &SourceFile, range: lsp::Range) -> Span {
    Span::at(offset(file, range.start)).to(Span::at(offset(file, range.end)))
}

pub(crate) fn range(file: &SourceFile, span: Span) -> lsp::Range {
    lsp::Range { start: position(file, span.start), end: position(file, span.end) }
}

pub(crate) fn text_edit(file: &SourceFile, edit: &Edit) -> lsp::TextEdit {
    lsp::TextEdit { range: range(file, edit.span), new_text: edit.text.clone() }
}
