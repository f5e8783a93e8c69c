//! The language server, in process, from the bytes of its input to those of its answers.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use serde_json::Value;
use sinew_lsp::{Program, serve, wire};

use crate::STACK_BYTES;

const PATIENCE: Duration = Duration::from_secs(60);
const INTERNAL_ERROR: i64 = -32603;

/// Every request is answered once, and no message meets a bug.
///
/// A line that starts with `{` is sent as a message, and any other as it is, which can spoil the
/// framing. Every `file:` address is moved into an empty folder, and the server may not download.
pub fn lsp(bytes: &[u8]) {
    let folder = tempfile::tempdir().expect("a temporary folder is made");
    let root = format!("file:///{}/", folder.path().to_string_lossy().trim_start_matches('/'));
    let (output, answers) = channel();
    let mut editor = Editor { answers, unanswered: BTreeMap::new() };
    // An editor that waits has each request worked on. One that does not outdates and cancels some.
    let waits = !bytes.len().is_multiple_of(4);
    let mut input = io::Cursor::new(framed(bytes));
    let messages = std::iter::from_fn(|| {
        while waits && !editor.unanswered.is_empty() {
            let answer = editor.answers.recv_timeout(PATIENCE);
            editor.take(&answer.unwrap_or_else(|_| panic!("{:?} wait", editor.unanswered)));
        }
        Some(wire::read(&mut input).ok()??.map(|body| editor.send(body, &root)))
    });
    let program =
        Program { draw: |_, _| String::new(), stack_bytes: STACK_BYTES, may_download: false };
    serve(messages, Output(output), program).expect("threads start");
    while let Ok(answer) = editor.answers.try_recv() {
        editor.take(&answer);
    }
    assert!(editor.unanswered.is_empty(), "{:?} are not answered", editor.unanswered);
    assert!(folder.path().read_dir().is_ok_and(|mut it| it.next().is_none()), "it wrote a file");
}

fn framed(bytes: &[u8]) -> Vec<u8> {
    let mut stream = Vec::new();
    for line in bytes.split_inclusive(|byte| *byte == b'\n') {
        if line.starts_with(b"{") {
            stream.extend(format!("Content-Length: {}\r\n\r\n", line.len()).bytes());
        }
        stream.extend(line);
    }
    stream
}

struct Editor {
    answers: Receiver<Vec<u8>>,
    /// How many requests with each id wait.
    unanswered: BTreeMap<String, usize>,
}

impl Editor {
    fn send(&mut self, body: Vec<u8>, root: &str) -> Vec<u8> {
        let Ok(mut message) = serde_json::from_slice::<Value>(&body) else { return body };
        confine(&mut message, root);
        if message.get("method").is_some() && !message["id"].is_null() {
            *self.unanswered.entry(spelling(&message["id"])).or_default() += 1;
        }
        message.to_string().into()
    }

    fn take(&mut self, mut framed: &[u8]) {
        let body = wire::read(&mut framed).ok().flatten().and_then(Result::ok);
        let message: Value =
            serde_json::from_slice(&body.expect("it is framed")).expect("it is JSON");
        assert!(framed.is_empty() && message["jsonrpc"] == "2.0", "{message}");
        if message.get("method").is_some() {
            let shown = message["params"]["message"].as_str().unwrap_or_default();
            return assert!(!shown.contains(&sinew_workspace::Bug.to_string()), "{message}");
        }
        assert_ne!(message["error"]["code"], INTERNAL_ERROR, "{message}");
        assert_ne!(message.get("result").is_some(), message.get("error").is_some(), "{message}");
        let id = spelling(&message["id"]);
        let waiting = self.unanswered.remove(&id).unwrap_or_else(|| panic!("{message} is unasked"));
        self.unanswered.extend((waiting > 1).then(|| (id, waiting - 1)));
    }
}

/// An id with a fraction may lose its last digit on the way.
fn spelling(id: &Value) -> String {
    if id.is_string() || id.is_i64() { id.to_string() } else { "a malformed id".into() }
}

/// Leaves no address or relative path that leads out of the folder.
fn confine(value: &mut Value, root: &str) {
    match value {
        Value::String(text) => {
            if let Some(path) = text.strip_prefix("file:") {
                *text = format!("{root}{}", path.replace("%2", "_").replace("..", "_"));
            }
            *text = text.replace("../", "__/");
        }
        Value::Array(items) => items.iter_mut().for_each(|it| confine(it, root)),
        Value::Object(members) => members.values_mut().for_each(|it| confine(it, root)),
        _ => {}
    }
}

/// The server writes each message whole.
struct Output(Sender<Vec<u8>>);

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.send(bytes.into()).map(|()| bytes.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
