//! Messages that are too large or too deep are dropped. The binary's tests hold the rest.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::io::{self, Read};

use serde_json::{Value, json};
use sinew_lsp::{Program, serve, wire};

/// All that the server says, which includes its answer to a last request.
fn said_to(bodies: &[String]) -> String {
    let [first, last] =
        ["initialize", "shutdown"].map(|it| json!({ "id": it, "method": it }).to_string());
    let mut input = Vec::new();
    for body in [&first].into_iter().chain(bodies).chain([&last]) {
        wire::write(&mut input, body).unwrap();
    }
    let (mut reader, writer) = io::pipe().unwrap();
    let program = Program { draw: |_, _| String::new(), stack_bytes: 8 << 20, may_download: false };
    let mut input = &input[..];
    let messages = std::iter::from_fn(|| wire::read(&mut input).unwrap());
    assert!(serve(messages, writer, program).unwrap());
    let mut said = String::new();
    reader.read_to_string(&mut said).unwrap();
    said
}

fn notification(method: &str, params: Value) -> String {
    json!({ "method": format!("textDocument/{method}"), "params": params }).to_string()
}

#[test]
fn a_large_or_deep_message_is_dropped() {
    assert!(said_to(&[" ".repeat(17 << 20)]).contains("over 16 MiB"));
    let deep = format!("{{\"params\": {}{}}}", "[".repeat(127), "]".repeat(127));
    assert!(said_to(&[deep]).contains("fewer than 128 levels"));
}

#[test]
fn edits_cannot_grow_a_file_without_end() {
    let file =
        json!({ "uri": "file:///absent/a.txt", "languageId": "text", "version": 1, "text": "" });
    let start = json!({ "line": 0, "character": 0 });
    let change = json!({ "range": { "start": start, "end": start }, "text": "TEXT" });
    let open = notification("didOpen", json!({ "textDocument": file }));
    let edit =
        notification("didChange", json!({ "textDocument": file, "contentChanges": [change] }));
    let edit = edit.replace("TEXT", &" ".repeat(11 << 20));
    assert!(said_to(&[open, edit.clone(), edit.clone(), edit]).contains("limit of 32 MiB"));
}
