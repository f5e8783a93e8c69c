//! Terms as JSON: structure where it is known, and an expression in brackets where it is not.

use ecow::{EcoString, eco_format};
use sinew_arm::{Object, Value, object};

use super::expression::bracketed;
use super::{Entry, Loop, Term, TermKind};

pub(crate) fn json(term: &Term) -> Value {
    match &term.kind {
        TermKind::Literal(Value::String(text)) => Value::String(escaped(text)),
        TermKind::Literal(Value::Float(_)) => bracketed(term).into(),
        TermKind::Literal(value) | TermKind::Verbatim(value) => value.clone(),
        TermKind::Template(_, template) => template.clone().into(),
        TermKind::Array(items) => items.iter().map(json).collect(),
        TermKind::Object(entries) => object(entries).into(),
        TermKind::Loop(_) | TermKind::LoopIndex(_) | TermKind::Call(..) | TermKind::Access(_) => {
            bracketed(term).into()
        }
    }
}

/// Loops are gathered in a `copy` array, which comes first.
fn object(entries: &[Entry]) -> Object {
    let loops: Vec<Value> =
        entries.iter().filter(|entry| entry.is_copy()).map(|it| copy(&it.value)).collect();
    let loops = (!loops.is_empty()).then(|| ("copy".into(), loops.into()));
    let others = entries.iter().filter(|entry| !entry.is_copy());
    loops.into_iter().chain(others.map(|entry| (key(&entry.key), json(&entry.value)))).collect()
}

fn copy(term: &Term) -> Value {
    let TermKind::Loop(each) = &term.kind else { return json(term) };
    let Loop { name, source, body, has_expression_input } = &**each;
    // ARM takes only an object or a string as a loop's input.
    let input = match &body.kind {
        TermKind::Object(_) if !has_expression_input => json(body),
        TermKind::Literal(Value::String(_)) => json(body),
        TermKind::Literal(Value::Int(_)) => bracketed(&Term::call("int", [body.clone()])).into(),
        _ => bracketed(body).into(),
    };
    let count = eco_format!("[length({})]", super::expression(source));
    object! { "name" => name.clone(), "count" => count, "input" => input }.into()
}

fn key(key: &Term) -> EcoString {
    match &key.kind {
        TermKind::Verbatim(Value::String(text)) => text.clone(),
        // ARM would take it for a loop.
        TermKind::Literal(Value::String(text)) if text.eq_ignore_ascii_case("copy") => {
            eco_format!("[string('{text}')]")
        }
        TermKind::Literal(Value::String(text)) => escaped(text),
        _ => bracketed(key),
    }
}

fn escaped(text: &EcoString) -> EcoString {
    if text.starts_with('[') && text.ends_with(']') { eco_format!("[{text}") } else { text.clone() }
}
