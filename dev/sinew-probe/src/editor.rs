//! An editor, as far as `sinew lsp` can tell. Files are named from the workspace's root.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

pub struct Editor {
    pub server: Child,
    pub capabilities: Value,
    /// The server's requests and notifications, other than diagnostics.
    pub heard: Vec<Value>,
    output: BufReader<ChildStdout>,
    root: PathBuf,
    asked: i64,
    /// Each open file's text and version.
    open: HashMap<String, (String, i64)>,
    /// By URI.
    published: HashMap<String, Value>,
}

/// Counted apart from the server's own code, which it thus checks.
pub fn position_of(text: &str, offset: usize) -> Value {
    let (above, line) = text[..offset].rsplit_once('\n').unwrap_or(("", &text[..offset]));
    let number = above.matches('\n').count() + usize::from(line.len() < offset);
    json!({ "line": number, "character": line.encode_utf16().count() })
}

pub fn offset_of(text: &str, position: &Value) -> usize {
    let [line, column] = ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    let units = Vec::from_iter(text[start..].encode_utf16().take(column));
    start + String::from_utf16(&units).unwrap().len()
}

impl Editor {
    /// `initialize` holds further members of that request.
    pub fn start(command: &mut Command, root: &Path, mut initialize: Value) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let (capabilities, heard, open, published) = Default::default();
        let root = root.to_owned();
        let mut editor =
            Self { server, capabilities, heard, output, root, asked: 0, open, published };
        initialize["rootUri"] = editor.uri("").into();
        editor.capabilities = editor.ask("initialize", initialize)["capabilities"].clone();
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uri(&self, name: &str) -> String {
        let path = self.root.join(name).to_string_lossy().replace('\\', "/").replace(' ', "%20");
        if name.contains(':') { name.into() } else { format!("file:///{}", path.trim_matches('/')) }
    }

    pub fn name_of(&self, uri: &Value) -> String {
        uri.as_str().unwrap().replace(&format!("{}/", self.uri("")), "").replace("%20", " ")
    }

    /// As it is in the editor, or else on the disk.
    pub fn text(&self, name: &str) -> String {
        let open = self.open.get(name).map(|(text, _)| text.clone());
        open.unwrap_or_else(|| std::fs::read_to_string(self.root.join(name)).unwrap())
    }

    pub fn send_bytes(&mut self, body: &[u8]) {
        let header = format!("Content-Length: {}\r\n\r\n", body.len());
        self.server.stdin.as_mut().unwrap().write_all(&[header.as_bytes(), body].concat()).unwrap();
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.send_bytes(message.to_string().as_bytes());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({ "method": method, "params": params }));
    }

    /// The next message, which it also takes note of.
    pub fn receive(&mut self) -> Value {
        let mut header = String::new();
        while !header.ends_with("\r\n\r\n") {
            assert!(self.output.read_line(&mut header).unwrap() > 0, "the server has gone");
        }
        let mut body = vec![0; header.trim().rsplit(' ').next().unwrap().parse().unwrap()];
        self.output.read_exact(&mut body).unwrap();
        let message: Value = serde_json::from_slice(&body).unwrap();
        if message["method"] == "textDocument/publishDiagnostics" {
            let params = message["params"].clone();
            self.published.insert(params["uri"].as_str().unwrap().into(), params);
        } else if message["method"].is_string() {
            self.heard.push(message.clone());
        }
        message
    }

    /// The whole response.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.asked += 1;
        let id = self.asked;
        self.send(json!({ "id": id, "method": method, "params": params }));
        std::iter::repeat_with(|| self.receive()).find(|it| it["id"] == id).unwrap()
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        let mut response = self.request(method, params);
        assert!(response.get("error").is_none(), "{method}: {response}");
        response["result"].take()
    }

    /// The parameters of a request about a place.
    pub fn place(&self, name: &str, offset: usize) -> Value {
        let position = position_of(&self.text(name), offset);
        json!({ "textDocument": { "uri": self.uri(name) }, "position": position })
    }

    pub fn open(&mut self, name: &str) {
        self.open_with(name, &self.text(name));
    }

    pub fn open_with(&mut self, name: &str, text: &str) {
        self.open.insert(name.into(), (text.into(), 1));
        self.published.remove(&self.uri(name));
        let document =
            json!({ "uri": self.uri(name), "languageId": "bicep", "version": 1, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    pub fn close(&mut self, name: &str) {
        self.open.remove(name);
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(name) } }));
    }

    pub fn save(&mut self, name: &str) {
        std::fs::write(self.root.join(name), self.text(name)).unwrap();
        self.notify("textDocument/didSave", json!({ "textDocument": { "uri": self.uri(name) } }));
    }

    pub fn is_open(&self, name: &str) -> bool {
        self.open.contains_key(name)
    }

    pub fn edit(&mut self, name: &str, range: Range<usize>, new: &str) {
        let uri = self.uri(name);
        let (text, version) = self.open.get_mut(name).unwrap();
        let place =
            json!({ "start": position_of(text, range.start), "end": position_of(text, range.end) });
        text.replace_range(range, new);
        *version += 1;
        let params = json!({
            "textDocument": { "uri": uri, "version": version },
            "contentChanges": [{ "range": place, "text": new }],
        });
        self.notify("textDocument/didChange", params);
    }

    /// Waits for those of the file's present version, and no longer.
    pub fn await_diagnostics(&mut self, name: &str) -> Vec<Value> {
        let (uri, version) = (self.uri(name), self.open[name].1);
        while self.published.get(&uri).is_none_or(|it| it["version"] != version) {
            self.receive();
        }
        self.published[&uri]["diagnostics"].as_array().unwrap().clone()
    }

    /// Those after all that has been sent. The server publishes before it answers such a request.
    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        self.ask("sinew/graph", json!({ "textDocument": { "uri": "none:" } }));
        let published = self.published.get(&self.uri(name));
        published.map(|it| it["diagnostics"].as_array().unwrap().clone()).unwrap_or_default()
    }

    /// Says goodbye as the protocol asks, and gives the exit status.
    pub fn finish(&mut self) -> Option<i32> {
        self.ask("shutdown", Value::Null);
        self.notify("exit", Value::Null);
        self.server.wait().unwrap().code()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill().and_then(|()| self.server.wait());
    }
}
