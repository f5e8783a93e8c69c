use ecow::EcoString;
use sinew_source::Span;

use crate::Tree;

/// A line such as `#disable-next-line BCP036 child-deleted`.
#[derive(Clone, Debug)]
pub struct Directive {
    pub kind: DirectiveKind,
    pub codes: Vec<EcoString>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DirectiveKind {
    DisableNextLine,
    /// Holds until a `Restore` of the same code, or the end of the file.
    Disable,
    Restore,
}

impl DirectiveKind {
    pub const NAMES: [(&str, Self); 3] = [
        ("disable-next-line", Self::DisableNextLine),
        ("disable-diagnostics", Self::Disable),
        ("restore-diagnostics", Self::Restore),
    ];

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::NAMES.into_iter().find(|it| it.0 == name).map(|(_, kind)| kind)
    }
}

impl Tree {
    /// Whether a directive turns off a code or rule on a line, counted from 1.
    pub fn is_disabled(&self, code: &str, line: u32) -> bool {
        let mut disabled = false;
        for directive in &self.directives {
            if !directive.codes.iter().any(|named| named.eq_ignore_ascii_case(code)) {
                continue;
            }
            let at = self.file.position(directive.span.start).line;
            match directive.kind {
                _ if at >= line => break,
                DirectiveKind::DisableNextLine => disabled |= at + 1 == line,
                DirectiveKind::Disable => disabled = true,
                DirectiveKind::Restore => disabled = false,
            }
        }
        disabled
    }
}
