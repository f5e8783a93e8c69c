//! HTTPS: connections and their limits, and the way of a request to the model and back.

use std::io;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::header::{AUTHORIZATION, CONTENT_TYPE};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response};
use hyper_util::rt::{TokioIo, TokioTimer};
use rustls::ServerConfig;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, oneshot};
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;

use crate::call::Call;
use crate::faults::Treatment;
use crate::reply::{Refusal, Reply, codes};
use crate::sign_in::{OpenRoute, SignIn};
use crate::worker::Job;
use crate::{Faults, Log};

/// Azure allows 4 MB of template and 4 MB of parameters.
pub const MAX_BODY_BYTES: usize = 8 << 20;
/// Further clients wait until a connection closes.
pub const MAX_CONNECTIONS: usize = 512;
/// For a request's head, and for the body of one that has no token.
const MAX_UNTRUSTED_BYTES: usize = 64 << 10;
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
const BODY_TIMEOUT: Duration = Duration::from_secs(30);
/// Longer than clients keep an idle connection, so that they are the ones to close it.
const IDLE_TIMEOUT: Duration = Duration::from_secs(120);
/// For file descriptors to come free.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

/// Binds everything to a runtime, and returns what runs it until `stopped`.
pub(crate) fn prepare(
    listener: std::net::TcpListener,
    tls: ServerConfig,
    gate: Arc<Gate>,
    jobs: Sender<Job>,
    stopped: oneshot::Receiver<()>,
) -> io::Result<impl FnOnce() + Send + 'static> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    listener.set_nonblocking(true)?;
    let listener = runtime.block_on(async { TcpListener::from_std(listener) })?;
    runtime.spawn(accept(listener, Arc::new(tls).into(), gate, jobs));
    Ok(move || drop(runtime.block_on(stopped)))
}

async fn accept(listener: TcpListener, tls: TlsAcceptor, gate: Arc<Gate>, jobs: Sender<Job>) {
    let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    while let Ok(place) = Arc::clone(&places).acquire_owned().await {
        let Ok((stream, _)) = listener.accept().await else {
            sleep(ACCEPT_PAUSE).await;
            continue;
        };
        let conversation = converse(stream, tls.clone(), Arc::clone(&gate), jobs.clone());
        tokio::spawn(async move {
            // A connection that fails concerns only its client, so the error is dropped.
            let _ = conversation.await;
            drop(place);
        });
    }
}

async fn converse(
    stream: TcpStream,
    tls: TlsAcceptor,
    gate: Arc<Gate>,
    jobs: Sender<Job>,
) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let stream = timeout(HANDSHAKE_TIMEOUT, tls.accept(stream)).await??;
    http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(IDLE_TIMEOUT)
        .max_buf_size(MAX_UNTRUSTED_BYTES)
        .serve_connection(TokioIo::new(stream), service_fn(|request| gate.respond(request, &jobs)))
        .await
        .map_err(io::Error::other)
}

/// What every request passes on its way to the model.
pub(crate) struct Gate {
    sign_in: SignIn,
    faults: Mutex<Arc<Faults>>,
    admitted: AtomicU64,
    log: Option<Log>,
}

impl Gate {
    pub(crate) fn new(sign_in: SignIn, faults: Faults, log: Option<Log>) -> Self {
        Self { sign_in, faults: Mutex::new(Arc::new(faults)), admitted: AtomicU64::new(0), log }
    }

    pub(crate) fn set_faults(&self, faults: Faults) {
        *self.faults.lock().unwrap_or_else(PoisonError::into_inner) = Arc::new(faults);
        self.admitted.store(0, Ordering::Relaxed);
    }

    /// An error makes hyper close the connection.
    async fn respond(
        &self,
        request: Request<Incoming>,
        jobs: &Sender<Job>,
    ) -> io::Result<Response<Full<Bytes>>> {
        let (method, uri) = (request.method().clone(), request.uri().clone());
        let reply = self.reply(request, jobs).await.unwrap_or_else(|refusal| Some(refusal.into()));
        if let Some(log) = &self.log {
            let status = reply.as_ref().map_or("dropped".into(), |reply| reply.status.to_string());
            log(&format!("{method} {} {status}", uri.path()));
        }
        encode(reply.ok_or(io::ErrorKind::ConnectionAborted)?)
    }

    async fn reply(
        &self,
        request: Request<Incoming>,
        jobs: &Sender<Job>,
    ) -> Result<Option<Reply>, Refusal> {
        let faults = Arc::clone(&self.faults.lock().unwrap_or_else(PoisonError::into_inner));
        let (head, body) = request.into_parts();
        if let Some(route) = OpenRoute::of(&head.method, head.uri.path()) {
            let form = read(body, MAX_UNTRUSTED_BYTES).await?;
            return Ok(Some(self.sign_in.answer(&route, &form, faults.token_lifetime)));
        }
        let authorization = head.headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok());
        if let Err(refusal) = self.sign_in.admit(authorization) {
            discard(body).await;
            return Ok(Some(Reply::from(refusal).with("www-authenticate", "Bearer")));
        }
        let call = Call { head, body: read(body, MAX_BODY_BYTES).await?, faults };
        Ok(match call.faults.treatment(self.admitted.fetch_add(1, Ordering::Relaxed)) {
            Treatment::Answered => ask(jobs, call).await,
            Treatment::Refused(reply) => Some(reply),
            Treatment::Dropped { takes_effect: true } => ask(jobs, call).await.and(None),
            Treatment::Dropped { takes_effect: false } => None,
        })
    }
}

async fn ask(jobs: &Sender<Job>, call: Call) -> Option<Reply> {
    let (answer, answered) = oneshot::channel();
    jobs.send(Job { call, answer }).ok()?;
    answered.await.ok()
}

async fn read(mut body: Incoming, limit: usize) -> Result<Bytes, Refusal> {
    match timeout(BODY_TIMEOUT, Limited::new(&mut body, limit).collect()).await {
        Ok(Ok(whole)) => Ok(whole.to_bytes()),
        Ok(Err(error)) if error.is::<LengthLimitError>() => {
            discard(body).await;
            Err(Refusal::new(
                codes::TOO_LARGE,
                format!("The body is over the limit of {limit} bytes."),
            ))
        }
        _ => Err(Refusal::new(codes::REQUEST_TIMEOUT, "The body did not arrive in full.")),
    }
}

/// Most clients read no answer until they have sent the whole of their request.
async fn discard(mut body: Incoming) {
    let to_the_end = async { while let Some(Ok(_)) = body.frame().await {} };
    let _ = timeout(BODY_TIMEOUT, to_the_end).await;
}

pub(crate) fn encode(reply: Reply) -> io::Result<Response<Full<Bytes>>> {
    let mut response = Response::builder().status(reply.status);
    for (name, value) in reply.headers {
        response = response.header(name, value);
    }
    let mut bytes = Vec::new();
    if let Some(body) = &reply.body {
        response = response.header(CONTENT_TYPE, "application/json; charset=utf-8");
        serde_json::to_writer(&mut bytes, body)?;
    }
    response.body(Full::from(bytes)).map_err(io::Error::other)
}
