//! The lowered form of a value: ARM's own operations, with the Bicep text that each came from.

mod expression;
mod json;

use ecow::EcoString;
use sinew_arm::{Object, Value};
use sinew_source::Span;
use sinew_syntax::DeclId;

pub(crate) use expression::expression;
pub(crate) use json::json;

/// Whether it is written as JSON or as an expression is decided when it is emitted.
#[derive(Clone, Debug)]
pub(crate) struct Term {
    pub(crate) kind: TermKind,
    /// Empty if the term has no text of its own.
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum TermKind {
    /// A string, number, boolean or null, which is escaped where ARM would evaluate it.
    Literal(Value),
    /// ARM JSON, which is written as it is.
    Verbatim(Value),
    Array(Vec<Term>),
    Object(Vec<Entry>),
    /// A `copy` as the value of a property of its name, and a `map()` anywhere else.
    Loop(Box<Loop>),
    /// The position in the loop of this name or, with none, in the resource's or output's own.
    LoopIndex(Option<EcoString>),
    Call(EcoString, Vec<Term>),
    /// `container[key]`, or `container.key`.
    Access(Box<[Term; 2]>),
    /// The nested template of a module.
    Template(DeclId, Object),
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub(crate) key: Term,
    pub(crate) value: Term,
}

#[derive(Clone, Debug)]
pub(crate) struct Loop {
    pub(crate) name: EcoString,
    pub(crate) source: Term,
    pub(crate) body: Term,
    /// Even an object is written as an expression, as the official compiler does in `params`.
    pub(crate) has_expression_input: bool,
}

impl Term {
    /// A string counts as one more term for each of this many bytes.
    pub(crate) const BYTES: usize = 32;

    pub(crate) fn literal(value: impl Into<Value>) -> Self {
        TermKind::Literal(value.into()).into()
    }

    pub(crate) fn verbatim(value: impl Into<Value>) -> Self {
        TermKind::Verbatim(value.into()).into()
    }

    /// Plain data, in which no string is an expression.
    pub(crate) fn data(value: &Value) -> Self {
        match value {
            Value::Array(items) => Self::array(items.iter().map(Self::data)),
            Value::Object(object) => Self::object(object.iter().map(|(key, value)| Entry {
                key: Self::literal(key.clone()),
                value: Self::data(value),
            })),
            _ => Self::literal(value.clone()),
        }
    }

    pub(crate) fn array(items: impl IntoIterator<Item = Self>) -> Self {
        TermKind::Array(items.into_iter().collect()).into()
    }

    pub(crate) fn object(entries: impl IntoIterator<Item = Entry>) -> Self {
        TermKind::Object(entries.into_iter().collect()).into()
    }

    pub(crate) fn call(name: impl Into<EcoString>, args: impl IntoIterator<Item = Self>) -> Self {
        TermKind::Call(name.into(), args.into_iter().collect()).into()
    }

    /// `function('name')`, such as `variables('x')`.
    pub(crate) fn named(function: &str, name: impl Into<EcoString>) -> Self {
        Self::call(function, [Self::literal(name.into())])
    }

    pub(crate) fn format(
        pattern: impl Into<EcoString>,
        args: impl IntoIterator<Item = Self>,
    ) -> Self {
        Self::call("format", std::iter::once(Self::literal(pattern.into())).chain(args))
    }

    pub(crate) fn index(self, key: Self) -> Self {
        TermKind::Access(Box::new([self, key])).into()
    }

    pub(crate) fn member(self, name: &str) -> Self {
        self.index(Self::literal(name))
    }

    pub(crate) fn at(self, span: Span) -> Self {
        Self { span, ..self }
    }

    pub(crate) fn as_str(&self) -> Option<&str> {
        match &self.kind {
            TermKind::Literal(value) | TermKind::Verbatim(value) => value.as_str(),
            _ => None,
        }
    }

    /// The number of terms in it.
    pub(crate) fn size(&self) -> usize {
        1 + match &self.kind {
            TermKind::Array(terms) | TermKind::Call(_, terms) => terms.iter().map(Self::size).sum(),
            TermKind::Access(terms) => terms.iter().map(Self::size).sum(),
            TermKind::Object(entries) => {
                entries.iter().map(|it| it.key.size() + it.value.size()).sum()
            }
            TermKind::Loop(each) => each.source.size() + each.body.size(),
            TermKind::Literal(Value::String(text)) => text.len() / Self::BYTES,
            _ => 0,
        }
    }

    /// Visits this term and all within it, outermost first.
    pub(crate) fn visit_mut(&mut self, visit: &mut impl FnMut(&mut Self)) {
        visit(self);
        match &mut self.kind {
            TermKind::Array(terms) | TermKind::Call(_, terms) => {
                terms.iter_mut().for_each(|it| it.visit_mut(visit))
            }
            TermKind::Access(terms) => terms.iter_mut().for_each(|it| it.visit_mut(visit)),
            TermKind::Object(entries) => {
                entries
                    .iter_mut()
                    .flat_map(|it| [&mut it.key, &mut it.value])
                    .for_each(|it| it.visit_mut(visit));
            }
            TermKind::Loop(each) => {
                [&mut each.source, &mut each.body].into_iter().for_each(|it| it.visit_mut(visit))
            }
            _ => {}
        }
    }
}

impl Loop {
    pub(crate) fn rename(&mut self, name: &str) {
        let old = std::mem::replace(&mut self.name, name.into());
        self.body.visit_mut(&mut |term| match &mut term.kind {
            TermKind::LoopIndex(Some(of)) if *of == old => *of = name.into(),
            _ => {}
        });
    }
}

impl From<TermKind> for Term {
    fn from(kind: TermKind) -> Self {
        Self { kind, span: Span::default() }
    }
}

impl Entry {
    /// A member of the template's own structure, whose key ARM does not evaluate.
    pub(crate) fn new(key: impl Into<EcoString>, value: Term) -> Self {
        Self { key: Term::verbatim(key.into()), value }
    }

    /// Says which key or name in the source it stands for.
    pub(crate) fn at(self, span: Span) -> Self {
        Self { key: self.key.at(span), ..self }
    }

    /// Whether it is written as a member of its object's `copy` array.
    pub(crate) fn is_copy(&self) -> bool {
        match &self.value.kind {
            TermKind::Loop(each) => self.key.as_str() == Some(&each.name),
            TermKind::Verbatim(Value::Object(each)) => {
                self.key.as_str() == Some("copy") && each.contains("input")
            }
            _ => false,
        }
    }
}
