//! Help with writing: completion, signatures and formatting.

use std::path::Path;

use gen_lsp_types::{self as lsp, CompletionItemKind as Kind, TextDocumentPositionParams};
use sinew_editor::{Completion, Completions, Folders, SymbolKind};
use sinew_format::FormatError;
use sinew_workspace::{Workspace, cached_references, style_of};

use super::{WholeFile, edits, markdown};
use crate::client::Failure;
use crate::documents::{range, text_edit};
use crate::project::Project;

struct OnDisk<'a>(&'a Workspace);

impl Folders for OnDisk<'_> {
    fn entries(&self, folder: &Path) -> Vec<(String, bool)> {
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        entries
            .filter_map(|it| Some((it.file_name().into_string().ok()?, it.path().is_dir())))
            .collect()
    }

    fn cached_modules(&self, from: &Path) -> Vec<String> {
        self.0.config_for(from).map(|config| cached_references(&config)).unwrap_or_default()
    }
}

pub(super) fn completion(
    project: &Project,
    at: TextDocumentPositionParams,
) -> Option<lsp::CompletionList> {
    let (file, offset) = project.place(&at)?;
    let Completions { span, items, is_partial } =
        sinew_editor::complete(file.semantics()?, offset, &OnDisk(&project.typed))?;
    let range = range(file.file(), span);
    let item = |(position, offer): (usize, Completion)| {
        let Completion { label, kind, detail, documentation, text: [before, after] } = offer;
        let is_snippet = project.abilities.snippets && (!after.is_empty() || before.contains('\n'));
        let escaped =
            |text: &str| text.replace('\\', "\\\\").replace('$', "\\$").replace('}', "\\}");
        let new_text = match is_snippet {
            true => format!("{}$0{}", escaped(&before), escaped(&after)),
            false => before + &after,
        };
        lsp::CompletionItem {
            label,
            kind: Some(completion_kind(kind)),
            detail: Some(detail).filter(|it| !it.is_empty()),
            documentation: markdown(documentation).map(lsp::Documentation::MarkupContent),
            sort_text: Some(format!("{position:04}")),
            insert_text_format: is_snippet.then_some(lsp::InsertTextFormat::Snippet),
            insert_text_mode: new_text
                .contains('\n')
                .then_some(lsp::InsertTextMode::AdjustIndentation),
            text_edit: Some(lsp::CompletionItemTextEdit::TextEdit(lsp::TextEdit {
                range,
                new_text,
            })),
            ..Default::default()
        }
    };
    let items = items.into_iter().enumerate().map(item).collect();
    Some(lsp::CompletionList { is_incomplete: is_partial, items, ..Default::default() })
}

fn completion_kind(kind: SymbolKind) -> Kind {
    match kind {
        SymbolKind::Parameter | SymbolKind::Output | SymbolKind::Metadata => Kind::Field,
        SymbolKind::Variable => Kind::Variable,
        SymbolKind::Resource => Kind::Class,
        SymbolKind::Module | SymbolKind::Namespace => Kind::Module,
        SymbolKind::Type => Kind::Struct,
        SymbolKind::Function | SymbolKind::Decorator => Kind::Function,
        SymbolKind::Property => Kind::Property,
        SymbolKind::Keyword => Kind::Keyword,
        SymbolKind::Value => Kind::EnumMember,
        SymbolKind::File => Kind::File,
        SymbolKind::Folder => Kind::Folder,
    }
}

pub(super) fn signature_help(
    project: &Project,
    at: TextDocumentPositionParams,
) -> Option<lsp::SignatureHelp> {
    let (file, offset) = project.place(&at)?;
    let help = sinew_editor::signature_help(file.semantics()?, offset)?;
    let active = |signature: &sinew_editor::Signature| {
        let position = signature.parameter_for(help.argument).unwrap_or(signature.parameters.len());
        Some(lsp::ActiveParameter::Int(position as u32))
    };
    let signatures = help.signatures.iter().map(|signature| {
        let units = |text: &str| text.encode_utf16().count() as u32;
        let mut start = units(&signature.name) + 1;
        let parameters = signature.parameters.iter().map(|parameter| {
            let label = lsp::ParameterInformationLabel::Tuple((start, start + units(parameter)));
            start += units(parameter) + units(", ");
            lsp::ParameterInformation { label, documentation: None }
        });
        lsp::SignatureInformation {
            parameters: Some(parameters.collect()),
            label: signature.label(),
            documentation: markdown(signature.documentation.clone())
                .map(lsp::Documentation::MarkupContent),
            active_parameter: active(signature),
        }
    });
    Some(lsp::SignatureHelp {
        signatures: signatures.collect(),
        active_signature: Some(help.likeliest as u32),
        active_parameter: active(&help.signatures[help.likeliest]),
    })
}

/// In the style of `bicepconfig.json`, as `sinew format` does. A syntax error leaves the file alone.
pub(super) fn formatting(
    project: &Project,
    params: WholeFile,
) -> Result<Option<Vec<lsp::TextEdit>>, Failure> {
    let file = project.bicep(&params.text_document.uri);
    let Some(tree) = file.as_ref().and_then(|it| it.tree()) else { return Ok(None) };
    let config =
        project.typed.config_for(tree.file.path()).map_err(|fault| fault.message.clone())?;
    match sinew_format::format(tree, &style_of(&config).map_err(|fault| fault.message)?) {
        Ok(text) => {
            let edits = edits::between(tree.file.text(), &text);
            Ok(Some(edits.iter().map(|edit| text_edit(&tree.file, edit)).collect()))
        }
        Err(FormatError::Syntax(_)) => Ok(None),
        Err(other) => Err(other.to_string().into()),
    }
}
