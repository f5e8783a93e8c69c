//! Sending to the editor, from any thread.

use std::io::Write;
use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use gen_lsp_types::{MessageType, ShowMessageParams};
use lsp_server::{ErrorCode, Notification, Request, RequestId, Response};
use serde::Serialize;
use serde_json::{Value, json};

use crate::wire;

#[derive(Clone)]
pub(crate) struct Client(Arc<Mutex<dyn Write + Send>>);

/// Why a request has no result.
pub(crate) struct Failure(pub ErrorCode, pub String);

impl From<String> for Failure {
    fn from(reason: String) -> Self {
        Self(ErrorCode::RequestFailed, reason)
    }
}

impl Client {
    pub(crate) fn new(output: impl Write + Send + 'static) -> Self {
        Self(Arc::new(Mutex::new(output)))
    }

    pub(crate) fn respond(&self, id: RequestId, result: Result<Value, Failure>) {
        self.send(match result {
            Ok(value) => Response { id, response_result: Ok(value) },
            Err(Failure(code, message)) => Response::new_err(id, code as i32, message),
        });
    }

    /// For a request that is malformed, perhaps in its very id.
    pub(crate) fn reject(&self, id: &Value) {
        let (code, message) =
            (ErrorCode::InvalidRequest as i32, "the id or the method is malformed");
        self.send(json!({ "id": id, "error": { "code": code, "message": message } }));
    }

    pub(crate) fn notify(&self, method: &str, params: impl Serialize) {
        self.send(Notification::new(method.into(), params));
    }

    pub(crate) fn ask(&self, method: &str, params: impl Serialize) -> RequestId {
        static ASKED: AtomicI32 = AtomicI32::new(0);
        let id = RequestId::from(format!("sinew-{}", ASKED.fetch_add(1, Ordering::Relaxed)));
        self.send(Request::new(id.clone(), method.into(), params));
        id
    }

    pub(crate) fn show(&self, kind: MessageType, message: impl ToString) {
        self.notify("window/showMessage", ShowMessageParams { kind, message: message.to_string() });
    }

    /// An editor that has stopped listening also stops talking, which ends the server.
    fn send(&self, message: impl Serialize) {
        #[derive(Serialize)]
        struct Envelope<T> {
            jsonrpc: &'static str,
            #[serde(flatten)]
            message: T,
        }
        if let Ok(body) = serde_json::to_string(&Envelope { jsonrpc: "2.0", message }) {
            _ = wire::write(
                &mut &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner),
                &body,
            );
        }
    }
}
