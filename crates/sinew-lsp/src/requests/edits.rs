//! Changes to files, as the protocol sends them.

use std::sync::Arc;

use gen_lsp_types::{self as lsp, WorkspaceEdit};
use similar::{DiffTag, TextDiff};
use sinew_source::{Edit, SourceFile, Span};

use crate::documents::text_edit;
use crate::project::Project;

pub(super) type FileEdits = (Arc<SourceFile>, Vec<Edit>);

impl Project {
    pub(super) fn workspace_edit(
        &self,
        files: impl IntoIterator<Item = FileEdits>,
    ) -> WorkspaceEdit {
        let files =
            files.into_iter().filter(|(_, edits)| !edits.is_empty()).map(|(file, edits)| {
                let version = self.documents.0.get(file.path()).map(|it| it.version);
                let edits = Vec::from_iter(edits.iter().map(|edit| text_edit(&file, edit)));
                (self.documents.uri(file.path()), version, edits)
            });
        if !self.abilities.versioned_edits {
            let changes = Some(files.map(|(uri, _, edits)| (uri, edits)).collect());
            return WorkspaceEdit { changes, ..Default::default() };
        }
        let changes = files.map(|(uri, version, edits)| {
            let text_document_identifier = lsp::TextDocumentIdentifier { uri };
            lsp::DocumentChange::TextDocumentEdit(lsp::TextDocumentEdit {
                text_document: lsp::OptionalVersionedTextDocumentIdentifier {
                    version,
                    text_document_identifier,
                },
                edits: edits.into_iter().map(lsp::Edit::TextEdit).collect(),
            })
        });
        WorkspaceEdit { document_changes: Some(changes.collect()), ..Default::default() }
    }
}

/// Only the lines that differ, so that the caret and the folds stay where they are.
pub(super) fn between(old: &str, new: &str) -> Vec<Edit> {
    let lines =
        TextDiff::configure().timeout(std::time::Duration::from_secs(1)).diff_lines(old, new);
    let starts = |side: &mut dyn Iterator<Item = &str>| {
        let ends = side.scan(0, |end, line| {
            *end += line.len();
            Some(*end)
        });
        Vec::from_iter([0].into_iter().chain(ends))
    };
    let (olds, news) = (starts(&mut lines.iter_old_slices()), starts(&mut lines.iter_new_slices()));
    let changes = lines.ops().iter().filter(|op| op.tag() != DiffTag::Equal).map(|op| Edit {
        span: Span::new(olds[op.old_range().start], olds[op.old_range().end]),
        text: new[news[op.new_range().start]..news[op.new_range().end]].into(),
    });
    changes.collect()
}
