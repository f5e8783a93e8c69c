//! What looks beyond one file: references, renaming and the workspace's symbols.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gen_lsp_types::{self as lsp, TextDocumentPositionParams};
use rayon::prelude::*;
use sinew_arm::json::{self, JsonMap};
use sinew_arm::parameters;
use sinew_compiler::Compilation;
use sinew_editor::{Renaming, Symbol, SymbolKind, occurrence_at, occurrences};
use sinew_source::{Edit, Location, SourceFile, SourceMap, Span};
use sinew_workspace::FileKind;

use super::edits::FileEdits;
use super::symbol_kind;
use crate::client::Failure;
use crate::documents::range;
use crate::project::Project;

const MAX_SYMBOLS: usize = 500;
const BATCH_FILES: usize = 32;

impl Project {
    /// The file that declares a name, and those that may use it.
    fn readers_of(&mut self, name: &Location, is_public: bool) -> Vec<PathBuf> {
        let (home, inventory) = (name.file.path(), self.rehearsals.inventory(&self.documents));
        let mut readers = BTreeSet::from([home]);
        // A type's member can be reached through the outputs and exports of files in between.
        let mut level = vec![home];
        while is_public && !level.is_empty() {
            let users = level.iter().flat_map(|path| inventory.naming(path)).map(PathBuf::as_path);
            level = users.collect::<Vec<_>>().into_iter().filter(|it| readers.insert(it)).collect();
        }
        let has_name = |path: &&Path| {
            self.typed.files().source(path).is_ok_and(|file| file.text().contains(name.text()))
        };
        readers.into_iter().filter(has_name).map(PathBuf::from).collect()
    }

    /// Compiles a few at a time, and keeps none, since there may be thousands.
    fn each_of<T>(
        &self,
        paths: &[PathBuf],
        mut work: impl FnMut(&Arc<Compilation>) -> T,
    ) -> Vec<T> {
        let open = Vec::from_iter(self.documents.0.keys().map(PathBuf::as_path));
        let mut results = Vec::new();
        for batch in paths.chunks(BATCH_FILES).take_while(|_| !self.is_outdated()) {
            let Some(scratch) = self.typed.revised(&[], &open) else { break };
            let files: Vec<_> =
                batch.par_iter().filter_map(|it| scratch.compile(it).ok()).collect();
            results.extend(files.iter().map(&mut work));
        }
        results
    }

    /// The keys by which JSON parameter files set a template's parameter.
    fn keys_for(&mut self, parameter: &Location) -> Vec<Location> {
        let template = parameter.file.path();
        let (stacks, _) = self.rehearsals.stacks_using(template, &self.documents);
        let own = stacks.iter().flat_map(|it| &it.deployments).filter(|it| it.path == template);
        let paths =
            BTreeSet::from_iter(own.flat_map(|it| &it.parameters).filter_map(|it| it.file()));
        let keys = paths
            .into_iter()
            .filter(|it| FileKind::of(it) == Some(FileKind::Json))
            .filter_map(|path| {
                let file = self.typed.files().source(path).ok()?;
                let pointer =
                    parameters::pointer_in_file(&json::parse(file.text()).ok()?, parameter.text());
                let Span { start, end } = JsonMap::new(file.clone()).locate(&pointer).location.span;
                let key = file.at(Span { start: start + 1, end: end.checked_sub(1)? });
                key.text().eq_ignore_ascii_case(parameter.text()).then_some(key)
            });
        keys.collect()
    }
}

pub(super) fn references(
    project: &mut Project,
    params: lsp::ReferenceParams,
) -> Option<Vec<lsp::Location>> {
    let (file, offset) = project.place(&params.text_document_position_params)?;
    let names = file.semantics()?;
    let target = occurrence_at(&occurrences(names), offset)?.target.clone()?;
    let renaming = Renaming::at(names, offset).ok().map(|(_, it)| it);
    let mut readers = project.readers_of(&target, renaming.as_ref().is_none_or(|it| it.is_public));
    readers.extend(Some(file.file().path().to_owned()).filter(|own| !readers.contains(own)));
    let in_bicep = project.each_of(&readers, |reader| {
        let all = reader.semantics().map(occurrences).unwrap_or_default().into_iter();
        let own = all
            .filter(|it| it.target.as_ref() == Some(&target))
            .map(|it| reader.file().at(it.span));
        Vec::from_iter(own.filter(|it| params.context.include_declaration || *it != target))
    });
    let is_parameter = renaming.is_some_and(|it| it.kind == SymbolKind::Parameter);
    let in_json = if is_parameter { project.keys_for(&target) } else { Vec::new() };
    Some(
        in_bicep
            .iter()
            .flatten()
            .chain(&in_json)
            .map(|it| project.documents.location(it))
            .collect(),
    )
}

pub(super) fn prepare_rename(
    project: &Project,
    at: TextDocumentPositionParams,
) -> Result<Option<lsp::Range>, Failure> {
    let Some((file, offset)) = project.place(&at) else { return Ok(None) };
    let Some(names) = file.semantics() else { return Ok(None) };
    Ok(Some(range(file.file(), Renaming::at(names, offset)?.0.span)))
}

pub(super) fn rename(
    project: &mut Project,
    params: lsp::RenameParams,
) -> Result<Option<lsp::WorkspaceEdit>, Failure> {
    let Some((file, offset)) = project.place(&params.text_document_position_params) else {
        return Ok(None);
    };
    let Some(names) = file.semantics() else { return Ok(None) };
    let ((_, renaming), name) = (Renaming::at(names, offset)?, params.new_name.trim());
    let mut readers = project.readers_of(&renaming.target, renaming.is_public);
    readers.extend(Some(file.file().path().to_owned()).filter(|own| !readers.contains(own)));
    let edits =
        project.each_of(&readers, |it| Ok((Arc::clone(it.file()), renaming.edits(it, name)?)));
    let mut edits = edits.into_iter().collect::<Result<Vec<FileEdits>, String>>()?;
    if renaming.kind == SymbolKind::Parameter {
        let keys = project.keys_for(&renaming.target).into_iter();
        edits.extend(keys.map(|key| (key.file, vec![Edit { span: key.span, text: name.into() }])));
    }
    Ok(Some(project.workspace_edit(edits)))
}

/// Those whose names hold the query in any case, the shortest first.
#[expect(deprecated, reason = "the protocol's structure has no default")]
pub(super) fn symbols(
    project: &mut Project,
    params: lsp::WorkspaceSymbolParams,
) -> Vec<lsp::SymbolInformation> {
    let query = params.query.trim().to_ascii_lowercase();
    let paths = project.rehearsals.inventory(&project.documents).paths();
    let paths = Vec::from_iter(paths.filter(|it| FileKind::is_bicep(it)));
    let (files, documents) = (project.typed.files(), &project.documents);
    let of_file = |file: Arc<SourceFile>| {
        let tree = sinew_syntax::parse(Arc::clone(&file), FileKind::dialect_of(file.path()));
        let (mut pending, mut found) = (sinew_editor::symbols(&tree), Vec::new());
        while let Some(Symbol { name, kind, name_span, children, .. }) = pending.pop() {
            pending.extend(children);
            if name.to_ascii_lowercase().contains(&query) {
                let kind = symbol_kind(kind);
                found.push(lsp::SymbolInformation {
                    deprecated: None,
                    location: documents.location(&file.at(name_span)),
                    base_symbol_information: lsp::BaseSymbolInformation {
                        name,
                        kind,
                        tags: None,
                        container_name: None,
                    },
                });
            }
        }
        found.into_iter().rev()
    };
    let sources = paths.par_iter().filter_map(|path| files.source(path).ok());
    let sources = sources.filter(|file| file.text().to_ascii_lowercase().contains(&query));
    let mut found: Vec<_> = sources.flat_map_iter(of_file).collect();
    found.sort_by_key(|it| it.base_symbol_information.name.len());
    found.truncate(MAX_SYMBOLS);
    found
}
