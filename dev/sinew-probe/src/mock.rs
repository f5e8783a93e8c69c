//! A small HTTP server on loopback that remembers what it was asked.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

pub struct Mock {
    /// `127.0.0.1:PORT`.
    pub address: String,
    seen: Arc<Mutex<Vec<String>>>,
}

pub struct Request {
    pub path: String,
    /// The whole request as it was sent.
    pub text: String,
    pub body: Vec<u8>,
    pub own_address: String,
}

pub struct Answer {
    status: u16,
    headers: String,
    body: Vec<u8>,
    /// How many more bytes it announces than it has.
    missing: usize,
}

pub fn answer(status: u16, body: impl Into<Vec<u8>>) -> Answer {
    Answer { status, headers: String::new(), body: body.into(), missing: 0 }
}

/// Like `respond`, but first an answer breaks off, then the server is busy, and then it throttles.
pub fn unsteady(respond: impl Fn(&Request) -> Answer) -> impl Fn(&Request) -> Answer {
    let requests = AtomicUsize::new(0);
    move |request| match requests.fetch_add(1, Ordering::Relaxed) {
        0 => Answer { missing: 1, ..respond(request) },
        1 => answer(503, "").header("Retry-After", "0"),
        2 => answer(429, "").header("Retry-After", "0"),
        _ => respond(request),
    }
}

impl Answer {
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }
}

impl Mock {
    pub fn start(respond: impl Fn(&Request) -> Answer + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock =
            Self { address: listener.local_addr().unwrap().to_string(), seen: Arc::default() };
        let seen = mock.seen.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let request = read_request(&stream);
                seen.lock().unwrap().push(request.text.clone());
                let Answer { status, headers, body, missing } = respond(&request);
                let head = format!(
                    "HTTP/1.1 {status} \r\n{headers}Content-Length: {}\r\nConnection: close\r\n\r\n",
                    body.len() + missing
                );
                let _ = stream.write_all(&[head.into_bytes(), body].concat());
            }
        });
        mock
    }

    /// Every request so far, as one text.
    pub fn seen(&self) -> String {
        self.seen.lock().unwrap().join("\n")
    }
}

fn read_request(stream: &TcpStream) -> Request {
    let mut reader = BufReader::new(stream);
    let mut text = String::new();
    while reader.read_line(&mut text).unwrap() > "\r\n".len() {}
    let length = text.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = Vec::new();
    reader.take(length.unwrap_or(0)).read_to_end(&mut body).unwrap();
    text += &String::from_utf8_lossy(&body);
    let path = text.split([' ', '?']).nth(1).unwrap().to_owned();
    Request { path, text, body, own_address: stream.local_addr().unwrap().to_string() }
}
