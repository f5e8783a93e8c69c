//! Messages framed by a `Content-Length` header, which `sinew jsonrpc` uses too.

use std::io::{self, BufRead, ErrorKind, Read, Write};

const MAX_MESSAGE_BYTES: u64 = 16 << 20;
const MAX_HEADER_BYTES: u64 = 8 << 10;

/// The next message's body or why it has none, until the input ends. After a faulty message it
/// picks up at the next `Content-Length`.
pub fn read(input: &mut impl BufRead) -> io::Result<Option<Result<Vec<u8>, String>>> {
    let (mut length, mut has_header) = (None, false);
    loop {
        let mut line = Vec::new();
        if input.take(MAX_HEADER_BYTES).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        match (line.trim(), line.rsplit_once("content-length:")) {
            ("", _) if has_header => break,
            ("", _) => {}
            (_, Some((_, number))) => (length, has_header) = (number.trim().parse().ok(), true),
            (_, None) => has_header = true,
        }
    }
    let Some(length) = length else {
        return Ok(Some(Err("the message has no valid Content-Length".into())));
    };
    if length > MAX_MESSAGE_BYTES {
        io::copy(&mut input.take(length), &mut io::sink())?;
        return Ok(Some(Err(format!("the message is over {} MiB", MAX_MESSAGE_BYTES >> 20))));
    }
    let mut body = vec![0; length as usize];
    input.read_exact(&mut body)?;
    Ok(Some(Ok(body)))
}

pub fn write(output: &mut impl Write, body: &str) -> io::Result<()> {
    output.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())?;
    output.flush()
}

pub fn is_hang_up(error: &io::Error) -> bool {
    use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    matches!(error.kind(), BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof)
}
