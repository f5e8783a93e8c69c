//! Types as messages show them: in Bicep's syntax, and short.

use std::fmt::{self, Display, Formatter};

use super::{Kinds, Literal, Type};

const MAX_SHOWN_MEMBERS: usize = 8;
const MAX_SHOWN_DEPTH: usize = 2;
const MAX_SHOWN_CHARACTERS: usize = 60;

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.show(f, 0)
    }
}

impl Type {
    /// This type without its literal values, for a message about a value that may be a secret.
    pub(crate) fn outline(&self) -> String {
        match self.kinds() {
            Kinds::NONE => "null".to_owned(),
            kinds => kinds.to_string(),
        }
    }

    fn show(&self, f: &mut Formatter<'_>, depth: usize) -> fmt::Result {
        if let Some(name) = self.alias_name() {
            return f.write_str(name);
        }
        match self.resolved() {
            Self::Literal(Literal::Bool(value)) => write!(f, "{value}"),
            Self::Literal(Literal::Int(value)) => write!(f, "{value}"),
            Self::Literal(Literal::String(text)) => {
                let shown: String = text.chars().take(MAX_SHOWN_CHARACTERS).collect();
                let more = if shown.len() < text.len() { "…" } else { "" };
                write!(f, "'{}{more}'", shown.escape_debug())
            }
            Self::Array { item, .. } if depth < MAX_SHOWN_DEPTH && !item.is_unknown() => {
                let grouped = matches!(item.resolved(), Self::Union(_));
                f.write_str(if grouped { "(" } else { "" })?;
                item.show(f, depth + 1)?;
                f.write_str(if grouped { ")[]" } else { "[]" })
            }
            Self::Tuple(items) if depth < MAX_SHOWN_DEPTH => {
                f.write_str("[")?;
                show_list(f, items, ", ", depth + 1)?;
                f.write_str("]")
            }
            Self::Union(members) => show_list(f, members, " | ", depth),
            Self::Object(object) => f.write_str(&object.name),
            Self::Discriminated(union) => f.write_str(&union.base.name),
            other => f.write_str(&other.outline()),
        }
    }
}

fn show_list(f: &mut Formatter<'_>, types: &[Type], separator: &str, depth: usize) -> fmt::Result {
    for (index, ty) in types.iter().enumerate() {
        f.write_str(if index > 0 { separator } else { "" })?;
        if index == MAX_SHOWN_MEMBERS {
            return f.write_str("…");
        }
        ty.show(f, depth)?;
    }
    Ok(())
}

impl Display for Kinds {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if *self == Self::ANY {
            return f.write_str("any");
        }
        let all = [
            (Self::ARRAY, "array"),
            (Self::BOOL, "bool"),
            (Self::INT, "int"),
            (Self::OBJECT, "object"),
            (Self::STRING, "string"),
        ];
        let names: Vec<_> = all.iter().filter(|it| self.overlaps(it.0)).map(|it| it.1).collect();
        f.write_str(&names.join(" | "))
    }
}
