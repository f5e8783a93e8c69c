//! The outline of a file.

use sinew_compiler::ExportKind;
use sinew_source::Span;
use sinew_syntax::{DeclId, DeclKind, Tree};

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Parameter,
    Variable,
    Resource,
    Module,
    Output,
    Metadata,
    Type,
    Function,
    Decorator,
    Namespace,
    Property,
    Keyword,
    Value,
    File,
    Folder,
}

pub struct Symbol {
    pub name: String,
    pub kind: SymbolKind,
    /// Its type or path, as it is written.
    pub detail: String,
    pub name_span: Span,
    pub span: Span,
    pub children: Vec<Symbol>,
}

impl SymbolKind {
    /// `None` for a statement without a name.
    pub(crate) fn of(decl: &DeclKind) -> Option<Self> {
        Some(match decl {
            DeclKind::Param { .. } | DeclKind::Assignment { .. } => Self::Parameter,
            DeclKind::Var { .. } => Self::Variable,
            DeclKind::Resource(_) => Self::Resource,
            DeclKind::Module(_) => Self::Module,
            DeclKind::Output { .. } => Self::Output,
            DeclKind::Metadata { .. } => Self::Metadata,
            DeclKind::Type { .. } => Self::Type,
            DeclKind::Func(_) => Self::Function,
            _ => return None,
        })
    }
}

impl From<ExportKind> for SymbolKind {
    fn from(kind: ExportKind) -> Self {
        match kind {
            ExportKind::Type => Self::Type,
            ExportKind::Variable => Self::Variable,
            ExportKind::Function => Self::Function,
        }
    }
}

pub fn symbols(tree: &Tree) -> Vec<Symbol> {
    tree.top_level.iter().filter_map(|id| symbol(tree, *id)).collect()
}

fn symbol(tree: &Tree, id: DeclId) -> Option<Symbol> {
    let decl = Some(&tree[id]).filter(|decl| !decl.name.text.is_empty())?;
    Some(Symbol {
        name: decl.name.text.to_string(),
        kind: SymbolKind::of(&decl.kind)?,
        detail: detail(tree, id).into(),
        name_span: decl.name.span,
        span: decl.span,
        children: tree.nested_resources(id).filter_map(|child| symbol(tree, child)).collect(),
    })
}

pub(crate) fn detail(tree: &Tree, id: DeclId) -> &str {
    let target = tree[id].deployable().and_then(|it| tree.string(it.target));
    let written = tree[id].declared_type().map(|ty| tree.text(tree[ty].span));
    target.map(|it| it.as_str()).or(written.filter(|it| !it.contains('\n'))).unwrap_or_default()
}
