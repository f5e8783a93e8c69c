//! JSON text with unknown parts, and the way from a place in it back to the HCL.

use std::ops::Range;
use std::sync::Arc;

use ecow::EcoString;
use rustc_hash::FxHashMap;
use sinew_arm::json::{self, JsonMap};
use sinew_arm::{Kind, Unknown, Value, has_holes, hole_ranges};
use sinew_source::{Location, Mapped, Pointer, SourceFile, SourceMap, Span};

use crate::syntax::SyntaxError;
use crate::term::{Data, Term};
use crate::text::Text;

/// What `jsonencode` gives. An unknown becomes a bare hole.
pub(crate) fn encode(term: &Term) -> Text {
    let mut text = Text::default();
    write(term, &mut text);
    text
}

fn write(term: &Term, out: &mut Text) {
    let begin_part = |out: &mut Text, index: usize, part: &Term| {
        out.push_str(if index == 0 { "" } else { "," });
        part.origin.iter().for_each(|origin| out.mark(origin.clone()));
    };
    match term.data() {
        Data::Null => out.push_str("null"),
        Data::Bool(flag) => out.push_str(&flag.to_string()),
        Data::Number(number) => out.push_str(&number.to_string()),
        Data::Text(text) => out.push_str(&quoted(text.as_str())),
        Data::Unknown(unknown) | Data::Instance(_, unknown) => match unknown.kind() {
            Kind::String => out.push_str(&quoted(unknown.hole())),
            _ => out.push_str(unknown.hole()),
        },
        Data::List(items) | Data::Set(items) => {
            out.push_str("[");
            for (index, item) in items.iter().enumerate() {
                begin_part(out, index, item);
                write(item, out);
            }
            out.push_str("]");
        }
        Data::Map(map) => {
            out.push_str("{");
            for (index, (key, value)) in map.iter().enumerate() {
                begin_part(out, index, value);
                out.push_str(&(quoted(key) + ":"));
                write(value, out);
            }
            out.push_str("}");
        }
    }
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// A JSON document that Terraform has put together.
pub(crate) struct Document {
    /// With each hole that stood in place of a value put in quotes.
    text: Text,
    /// The unknowns that those quoted holes stand for.
    bare: FxHashMap<EcoString, Unknown>,
    places: JsonMap,
    /// Where to point when the text has no origin of its own.
    fallback: Location,
}

impl Document {
    pub(crate) fn new(source: &Text, fallback: Location) -> Arc<Self> {
        let (mut text, mut bare) = (Text::default(), FxHashMap::default());
        let mut copied = 0;
        for place in bare_holes(source.as_str(), b'"') {
            text.push_part(source, copied..place.start);
            copied = place.end;
            let hole = &source.as_str()[place];
            let Value::Unknown(inner) = Value::text(hole) else { continue };
            // The same unknown can also stand inside a string, where it is surely text.
            let unknown = Unknown::new(Kind::Any, inner.label(), hole);
            text.push_str(&quoted(unknown.hole()));
            bare.insert(unknown.hole().into(), inner.with_kind(Kind::Any));
        }
        text.push_part(source, copied..source.as_str().len());
        let places = JsonMap::new(SourceFile::new("", text.as_str()));
        Arc::new(Self { text, bare, places, fallback })
    }

    /// Reads as leniently as ARM does.
    pub(crate) fn value(&self) -> Result<Value, SyntaxError> {
        let value = json::parse(self.text.as_str()).map_err(|error| SyntaxError {
            location: self.at(error.span),
            message: error.message,
        })?;
        Ok(if has_holes(self.text.as_str()) { self.with_unknowns(&value) } else { value })
    }

    pub(crate) fn term(self: &Arc<Self>) -> Result<Term, SyntaxError> {
        let map: Arc<dyn SourceMap> = self.clone();
        Ok(Term::decoded(&self.value()?, &map, Pointer::root()))
    }

    /// Why Terraform's own reader, which takes only strict JSON, refuses the text.
    pub(crate) fn strict_error(&self) -> Option<SyntaxError> {
        let text = self.text.as_str();
        let error = serde_json::from_str::<serde::de::IgnoredAny>(text).err()?;
        let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
        let offset = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        let offset = text.floor_char_boundary(offset);
        let message = error.to_string().split(" at line").next().unwrap_or_default().to_owned();
        Some(SyntaxError { location: self.at(Span::new(offset, offset + 1)), message })
    }

    /// Whether an unknown stands outside all strings, where it may be any piece of JSON.
    pub(crate) fn has_bare_holes(&self) -> bool {
        !self.bare.is_empty()
    }

    fn with_unknowns(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => match self.bare.get(text) {
                Some(unknown) => unknown.clone().into(),
                None => Value::text(text.clone()),
            },
            Value::Array(items) => items.iter().map(|item| self.with_unknowns(item)).collect(),
            Value::Object(object) => Value::Object(
                object
                    .iter()
                    .map(|(key, value)| (key.clone(), self.with_unknowns(value)))
                    .collect(),
            ),
            _ => value.clone(),
        }
    }

    fn at(&self, span: Span) -> Location {
        self.text.locate(span).unwrap_or_else(|| self.fallback.clone())
    }
}

impl SourceMap for Document {
    fn locate(&self, pointer: &Pointer) -> Mapped {
        let inside = self.places.locate(pointer);
        let callers = inside.callers.iter().map(|caller| self.at(caller.span)).collect();
        Mapped { callers, ..Mapped::at(self.at(inside.location.span)) }
    }
}

/// The holes outside all strings: JSON's in double quotes, or ARM's, without escapes, in single.
pub(crate) fn bare_holes(text: &str, quote: u8) -> Vec<Range<usize>> {
    let (mut is_inside, mut is_escaped, mut read) = (false, false, 0);
    let mut holes = hole_ranges(text);
    holes.retain(|hole| {
        for &byte in &text.as_bytes()[read..hole.start] {
            is_inside ^= byte == quote && !is_escaped;
            is_escaped = byte == b'\\' && quote == b'"' && !is_escaped;
        }
        (read, is_escaped) = (hole.end, false);
        !is_inside
    });
    holes
}
