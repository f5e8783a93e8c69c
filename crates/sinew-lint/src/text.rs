//! Strings as runs of text and holes, to be compared and put together again.

use sinew_syntax::spelling::escaped;
use sinew_syntax::{ExprId, ExprKind};

use crate::File;

#[derive(Clone, Copy)]
pub(crate) enum Piece {
    Character(char),
    Hole(ExprId),
}

impl Piece {
    pub(crate) fn is_slash(self) -> bool {
        matches!(self, Self::Character('/'))
    }
}

impl File<'_> {
    /// Any other value than a string is one hole.
    pub(crate) fn pieces(&self, value: ExprId) -> Vec<Piece> {
        let characters = |text: &str| Vec::from_iter(text.chars().map(Piece::Character));
        match &self.tree[value].kind {
            ExprKind::String(text) => characters(text),
            ExprKind::Interpolation { texts, holes } => {
                let holes = holes.iter().map(|hole| Some(Piece::Hole(*hole))).chain([None]);
                let runs = texts.iter().zip(holes);
                runs.flat_map(|(text, hole)| characters(text).into_iter().chain(hole)).collect()
            }
            _ => vec![Piece::Hole(value)],
        }
    }

    /// `None` if a hole takes several lines, which a string's cannot.
    pub(crate) fn interpolation(&self, pieces: &[Piece]) -> Option<String> {
        let (mut text, mut run) = (String::from("'"), String::new());
        for piece in pieces {
            match *piece {
                Piece::Hole(hole) if self.source(hole).contains(['\n', '\r']) => return None,
                Piece::Hole(hole) => {
                    text.extend([&escaped(&run), "${", self.source(hole), "}"]);
                    run.clear();
                }
                Piece::Character(c) => run.push(c),
            }
        }
        Some(text + &escaped(&run) + "'")
    }
}
