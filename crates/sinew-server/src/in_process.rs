//! The routes without the network, for fuzzing and for replaying recordings.

use std::sync::Arc;

use hyper::Request;
use sinew_cloud::Cloud;

use crate::Options;
use crate::api::Api;
use crate::call::Call;
use crate::reply::Reply;
use crate::transport::encode;

/// Answers as a server does once a client has signed in, but lets a panic through.
pub struct InProcess(Api);

impl InProcess {
    pub fn new(options: &Options) -> Self {
        Self(Api::new(options, &options.url(options.address)))
    }

    pub fn cloud(&self) -> &Cloud {
        &self.0.cloud
    }

    /// The status of the answer, or `None` if HTTP could not carry the request.
    pub fn send(&mut self, method: &str, target: &str, body: &[u8]) -> Option<u16> {
        let (head, ()) = Request::builder().method(method).uri(target).body(()).ok()?.into_parts();
        let call = Call { head, body: body.to_vec().into(), faults: Arc::default() };
        let start = self.0.cloud.checkpoint();
        let reply = self.0.answer(&call).unwrap_or_else(|refusal| {
            self.0.cloud.rewind(start);
            Reply::from(refusal)
        });
        self.0.cloud.settle();
        Some(encode(reply).expect("every answer can be sent").status().as_u16())
    }
}
