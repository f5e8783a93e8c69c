//! Colours by meaning. Keywords and literals are among them, for editors without a Bicep grammar.

use gen_lsp_types as lsp;
use sinew_editor::{SymbolKind, occurrences};
use sinew_source::{SourceFile, Span};
use sinew_syntax::{TokenKind, Tree};

use super::WholeFile;
use crate::project::Project;

pub(crate) const TOKEN_TYPES: [&str; 11] = [
    "parameter",
    "variable",
    "type",
    "function",
    "decorator",
    "namespace",
    "property",
    "keyword",
    "string",
    "number",
    "comment",
];
pub(crate) const TOKEN_MODIFIERS: [&str; 1] = ["declaration"];

const KEYWORDS: [&str; 11] =
    ["as", "existing", "false", "for", "from", "if", "in", "none", "null", "true", "with"];

struct Coloured {
    span: Span,
    /// One of [`TOKEN_TYPES`].
    kind: &'static str,
    is_declaration: bool,
}

pub(super) fn all(project: &Project, params: WholeFile) -> Option<lsp::SemanticTokens> {
    let file = project.bicep(&params.text_document.uri)?;
    let tree = file.tree()?;
    let names = occurrences(file.semantics()?).into_iter().map(|name| {
        let kind = match name.kind {
            SymbolKind::Parameter => "parameter",
            SymbolKind::Type => "type",
            SymbolKind::Function => "function",
            SymbolKind::Decorator => "decorator",
            SymbolKind::Namespace => "namespace",
            SymbolKind::Property => "property",
            _ => "variable",
        };
        let is_declaration = name.kind != SymbolKind::Property && name.is_declaration_in(tree);
        Coloured { span: name.span, kind, is_declaration }
    });
    let lexical = lexical(tree).map(|(span, kind)| Coloured { span, kind, is_declaration: false });
    let mut coloured = Vec::from_iter(names.chain(lexical));
    coloured.sort_by_key(|it| it.span.start);
    coloured.dedup_by(|later, earlier| later.span.start < earlier.span.end);
    Some(lsp::SemanticTokens { result_id: None, data: encoded(&tree.file, &coloured) })
}

fn lexical(tree: &Tree) -> impl Iterator<Item = (Span, &'static str)> {
    use TokenKind::{Identifier, Integer, String, StringEnd, StringMiddle, StringStart};
    let tokens = tree.tokens.iter().filter_map(|token| match token.kind {
        String | StringStart | StringMiddle | StringEnd => Some((token.span, "string")),
        Integer => Some((token.span, "number")),
        Identifier if KEYWORDS.contains(&tree.text(token.span)) => Some((token.span, "keyword")),
        _ => None,
    });
    let keywords = tree.decl_ids().map(|id| (tree[id].keyword, "keyword"));
    let comments = tree.comments.iter().chain(tree.directives.iter().map(|it| &it.span));
    tokens.chain(keywords).chain(comments.map(|span| (*span, "comment")))
}

/// Each token is on one line, and is placed from the one before it.
fn encoded(file: &SourceFile, coloured: &[Coloured]) -> Vec<lsp::SemanticToken> {
    let (mut tokens, mut previous) = (Vec::new(), (0, 0));
    for Coloured { span, kind, is_declaration } in coloured {
        let mut start = span.start;
        for piece in file.text()[span.range()].split(['\r', '\n']) {
            let (line, column) = file.editor_position(start);
            start += piece.len() as u32 + 1;
            if !piece.is_empty() {
                tokens.push(lsp::SemanticToken {
                    delta_line: line - previous.0,
                    delta_start: if line == previous.0 { column - previous.1 } else { column },
                    length: piece.encode_utf16().count() as u32,
                    token_type: TOKEN_TYPES.iter().take_while(|it| *it != kind).count() as u32,
                    token_modifiers_bitset: u32::from(*is_declaration),
                });
                previous = (line, column);
            }
        }
    }
    tokens
}
