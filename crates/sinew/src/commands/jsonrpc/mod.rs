//! `sinew jsonrpc`: the official compiler's interface for programs.

mod describing;
mod methods;

use std::io::{self, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use sinew_lsp::wire;
use sinew_workspace::isolated;

use crate::Outcome;

// The error codes of JSON-RPC 2.0.
const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const METHOD_NOT_FOUND: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;
const INTERNAL_ERROR: i32 = -32603;
const METHOD_FAILED: i32 = -32000;

#[derive(clap::Args)]
#[group(multiple = false)]
#[command(after_help = "Examples:
  sinew jsonrpc --stdio
  sinew jsonrpc --pipe /tmp/bicep.sock")]
pub(crate) struct Args {
    /// Talk over standard input and output, as it does by default
    #[arg(long)]
    stdio: bool,
    /// Connect to a named pipe, or a Unix socket, on which the caller listens
    #[arg(long, value_name = "NAME")]
    pipe: Option<PathBuf>,
    /// Connect to a port of this machine on which the caller listens
    #[arg(long, value_name = "PORT")]
    socket: Option<u16>,
}

/// Why a request has no result.
struct Failure {
    code: i32,
    message: String,
}

pub(crate) fn run(args: &Args) -> Result<Outcome> {
    match (&args.pipe, args.socket) {
        (Some(name), _) => {
            let pipe =
                open_pipe(name).with_context(|| format!("cannot open {}", name.display()))?;
            serve(&pipe, &pipe)
        }
        (_, Some(port)) => {
            let socket = TcpStream::connect((Ipv4Addr::LOCALHOST, port))
                .with_context(|| format!("cannot connect to port {port}"))?;
            serve(&socket, &socket)
        }
        (None, None) => serve(io::stdin(), io::stdout()),
    }
}

/// .NET's clients give a bare name, and listen on this path for it.
#[cfg(unix)]
fn open_pipe(name: &Path) -> io::Result<std::os::unix::net::UnixStream> {
    let of_dotnet = || std::env::temp_dir().join(format!("CoreFxPipe_{}", name.display()));
    let path = if name.is_absolute() || name.exists() { name.to_owned() } else { of_dotnet() };
    std::os::unix::net::UnixStream::connect(path)
}

#[cfg(not(unix))]
fn open_pipe(name: &Path) -> io::Result<std::fs::File> {
    let name = name.to_string_lossy();
    let name = name.strip_prefix(r"\\.\pipe\").unwrap_or(&name);
    std::fs::File::options().read(true).write(true).open(format!(r"\\.\pipe\{name}"))
}

/// Answers in the order asked, until the caller hangs up.
fn serve(input: impl Read, mut output: impl Write) -> Result<Outcome> {
    let mut input = BufReader::new(input);
    let mut converse = || {
        while let Some(message) = wire::read(&mut input)? {
            answer(message).map_or(Ok(()), |it| wire::write(&mut output, &it.to_string()))?;
        }
        io::Result::Ok(())
    };
    match converse() {
        Err(error) if !wire::is_hang_up(&error) => Err(error).context("cannot talk to the caller"),
        _ => Ok(Outcome::Passed),
    }
}

/// A notification gets none.
fn answer(message: Result<Vec<u8>, String>) -> Option<Value> {
    let parse = |body: Vec<u8>| serde_json::from_slice::<Value>(&body).map_err(|it| it.to_string());
    let (id, result) = match message.and_then(parse) {
        Err(reason) => (Value::Null, Err(Failure::new(PARSE_ERROR, reason))),
        Ok(request) => match request["method"].as_str() {
            Some(method) => (request.get("id")?.clone(), call(method, &request["params"])),
            None => {
                let failure =
                    Failure::new(INVALID_REQUEST, "a request is an object with a `method`");
                (request["id"].clone(), Err(failure))
            }
        },
    };
    Some(match result {
        Ok(result) => json!({ "jsonrpc": "2.0", "id": id, "result": result }),
        Err(Failure { code, message }) => {
            json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": message } })
        }
    })
}

fn call(method: &str, params: &Value) -> Result<Value, Failure> {
    // Some libraries send the one argument in a list.
    let params = params.get(0).unwrap_or(params);
    isolated(|| methods::call(method, params)).map_err(|bug| Failure::new(INTERNAL_ERROR, bug))?
}

impl Failure {
    fn new(code: i32, message: impl ToString) -> Self {
        Self { code, message: message.to_string() }
    }
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        Self::new(METHOD_FAILED, format!("{error:#}"))
    }
}
