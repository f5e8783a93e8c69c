//! The syntax tree. Nodes live in arenas and name each other by dense ids, so that later passes
//! keep their facts in plain vectors and need no lifetimes.

mod declaration;
mod expression;
mod place;
mod types;

use std::ops::Index;
use std::sync::Arc;

use ecow::EcoString;
use sinew_source::{Diagnostic, Location, SourceFile, Span};

use crate::{Dialect, Directive, Token};
pub use declaration::*;
pub use expression::*;
pub use place::Node;
pub use types::*;

/// One parsed file. Index it with any id: `tree[id]`.
pub struct Tree {
    pub file: Arc<SourceFile>,
    pub dialect: Dialect,
    /// The top-level declarations, in order.
    pub top_level: Vec<DeclId>,
    pub tokens: Vec<Token>,
    pub comments: Vec<Span>,
    pub directives: Vec<Directive>,
    pub diagnostics: Vec<Diagnostic>,
    pub(crate) decls: Vec<Decl>,
    pub(crate) exprs: Vec<Expr>,
    pub(crate) types: Vec<TypeExpr>,
    pub(crate) locals: Vec<Name>,
    pub(crate) experimental_values: Vec<(DeclId, ExprId)>,
}

/// An identifier. Its text is empty where it is missing, which has been reported.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Name {
    pub text: EcoString,
    pub span: Span,
}

impl Tree {
    pub fn at(&self, span: Span) -> Location {
        self.file.at(span)
    }

    pub fn text(&self, span: Span) -> &str {
        &self.file.text()[span.range()]
    }

    /// The value of a [`DeclKind::Experimental`] statement, which only the formatter reads.
    pub fn experimental_value(&self, id: DeclId) -> Option<ExprId> {
        let found = self.experimental_values.binary_search_by_key(&id, |(decl, _)| *decl);
        Some(self.experimental_values[found.ok()?].1)
    }
}

macro_rules! arena {
    ($(#[$doc:meta])* $id:ident => $node:ident in $field:ident, $all:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(pub(crate) u32);

        impl $id {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Index<$id> for Tree {
            type Output = $node;

            #[inline]
            fn index(&self, id: $id) -> &$node {
                &self.$field[id.index()]
            }
        }

        impl Tree {
            /// Every id, inner nodes first. After a syntax error, some belong to no declaration.
            pub fn $all(&self) -> impl ExactSizeIterator<Item = $id> + DoubleEndedIterator + use<> {
                (0..self.$field.len() as u32).map($id)
            }
        }
    };
}

arena! {
    /// A top-level declaration or a nested resource.
    DeclId => Decl in decls, decl_ids
}
arena! { ExprId => Expr in exprs, expr_ids }
arena! { TypeId => TypeExpr in types, type_ids }
arena! {
    /// A loop's item or index, or a parameter of a lambda or function.
    LocalId => Name in locals, local_ids
}
