//! Finding the way around one file.

use gen_lsp_types::{self as lsp, TextDocumentPositionParams};
use sinew_editor::{FoldKind, Symbol, occurrence_at, occurrences};
use sinew_source::SourceFile;

use super::{WholeFile, symbol_kind};
use crate::documents::range;
use crate::project::Project;

pub(super) fn definition(
    project: &Project,
    at: TextDocumentPositionParams,
) -> Option<lsp::Location> {
    let (file, offset) = project.place(&at)?;
    Some(project.documents.location(&sinew_editor::definition(file.semantics()?, offset)?))
}

pub(super) fn highlights(
    project: &Project,
    at: TextDocumentPositionParams,
) -> Option<Vec<lsp::DocumentHighlight>> {
    let (file, offset) = project.place(&at)?;
    let (all, tree) = (occurrences(file.semantics()?), file.tree()?);
    let target = occurrence_at(&all, offset)?.target.as_ref()?;
    let highlights = all.iter().filter(|it| it.target.as_ref() == Some(target)).map(|it| {
        use lsp::DocumentHighlightKind::{Read, Write};
        let kind = if it.is_declaration_in(tree) { Write } else { Read };
        lsp::DocumentHighlight { range: range(&tree.file, it.span), kind: Some(kind) }
    });
    Some(highlights.collect())
}

pub(super) fn symbols(project: &Project, params: WholeFile) -> Option<Vec<lsp::DocumentSymbol>> {
    let file = project.bicep(&params.text_document.uri)?;
    Some(outline(file.file(), sinew_editor::symbols(file.tree()?)))
}

#[expect(deprecated, reason = "the protocol's structure has no default")]
fn outline(file: &SourceFile, symbols: Vec<Symbol>) -> Vec<lsp::DocumentSymbol> {
    let shown = symbols.into_iter().map(|symbol| lsp::DocumentSymbol {
        name: symbol.name,
        detail: Some(symbol.detail).filter(|it| !it.is_empty()),
        kind: symbol_kind(symbol.kind),
        tags: None,
        deprecated: None,
        range: range(file, symbol.span),
        selection_range: range(file, symbol.name_span),
        children: Some(outline(file, symbol.children)).filter(|it| !it.is_empty()),
    });
    shown.collect()
}

pub(super) fn folds(project: &Project, params: WholeFile) -> Option<Vec<lsp::FoldingRange>> {
    let file = project.bicep(&params.text_document.uri)?;
    let folds = sinew_editor::folds(file.tree()?).into_iter().map(|fold| lsp::FoldingRange {
        start_line: fold.first_line,
        end_line: fold.last_line,
        kind: match fold.kind {
            FoldKind::Code => None,
            FoldKind::Comment => Some(lsp::FoldingRangeKind::Comment),
            FoldKind::Imports => Some(lsp::FoldingRangeKind::Imports),
        },
        ..Default::default()
    });
    Some(folds.collect())
}
