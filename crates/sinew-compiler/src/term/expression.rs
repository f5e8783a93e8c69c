//! Terms in the syntax of ARM's expressions.

use std::fmt::Write;

use ecow::EcoString;
use sinew_arm::Value;

use super::{Loop, Term, TermKind};

pub(crate) fn expression(term: &Term) -> String {
    let mut writer = Writer::default();
    writer.term(term);
    writer.text
}

pub(super) fn bracketed(term: &Term) -> EcoString {
    let mut writer = Writer { text: String::with_capacity(256), mapped: Vec::new() };
    writer.text.push('[');
    writer.term(term);
    writer.text.push(']');
    writer.text.into()
}

#[derive(Default)]
struct Writer<'t> {
    text: String,
    /// The loops around this place that are being written as `map()`.
    mapped: Vec<&'t str>,
}

impl<'t> Writer<'t> {
    fn term(&mut self, term: &'t Term) {
        match &term.kind {
            TermKind::Literal(value) | TermKind::Verbatim(value) => self.literal(value),
            TermKind::Template(_, template) => self.literal(&template.clone().into()),
            TermKind::Array(items) => self.call("createArray", items),
            TermKind::Object(entries) => {
                self.call("createObject", entries.iter().flat_map(|it| [&it.key, &it.value]))
            }
            TermKind::Call(name, args) => self.call(name, args),
            TermKind::Access(parts) => self.access(&parts[0], &parts[1]),
            TermKind::Loop(each) => self.map(each),
            TermKind::LoopIndex(None) => self.text.push_str("copyIndex()"),
            TermKind::LoopIndex(Some(name)) => {
                let is_mapped = self.mapped.contains(&name.as_str());
                self.quoted_call(if is_mapped { "lambdaVariables" } else { "copyIndex" }, name);
            }
        }
    }

    fn literal(&mut self, value: &Value) {
        match value {
            Value::String(text) => self.quoted(text),
            Value::Null | Value::Bool(_) => _ = write!(self.text, "{value}()"),
            // ARM's expressions have only 32-bit integers as literals.
            Value::Int(number) if i32::try_from(*number).is_ok() => {
                _ = write!(self.text, "{number}")
            }
            _ => self.quoted_call("json", &value.to_string()),
        }
    }

    fn call(&mut self, name: &str, args: impl IntoIterator<Item = &'t Term>) {
        self.text.extend([name, "("]);
        for (position, arg) in args.into_iter().enumerate() {
            self.text.push_str(if position == 0 { "" } else { ", " });
            self.term(arg);
        }
        self.text.push(')');
    }

    fn access(&mut self, container: &'t Term, key: &'t Term) {
        // Only a call can be indexed.
        match container.kind {
            TermKind::Literal(Value::String(_)) => self.call("string", [container]),
            TermKind::Literal(Value::Int(_)) => self.call("int", [container]),
            _ => self.term(container),
        }
        match key.as_str().filter(|name| sinew_syntax::is_identifier(name)) {
            Some(name) => self.text.extend([".", name]),
            None => {
                self.text.push('[');
                self.term(key);
                self.text.push(']');
            }
        }
    }

    fn map(&mut self, each: &'t Loop) {
        self.text.push_str("map(range(0, ");
        self.call("length", [&each.source]);
        self.text.push_str("), lambda(");
        self.quoted(&each.name);
        self.text.push_str(", ");
        self.mapped.push(&each.name);
        self.term(&each.body);
        self.mapped.pop();
        self.text.push_str("))");
    }

    fn quoted_call(&mut self, name: &str, argument: &str) {
        self.text.extend([name, "("]);
        self.quoted(argument);
        self.text.push(')');
    }

    fn quoted(&mut self, text: &str) {
        self.text.push('\'');
        for piece in text.split_inclusive('\'') {
            self.text.extend([piece, if piece.ends_with('\'') { "'" } else { "" }]);
        }
        self.text.push('\'');
    }
}
