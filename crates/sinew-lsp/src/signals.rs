//! What a lane must learn without waiting for its turn.

use std::collections::HashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, MutexGuard, PoisonError};

use lsp_server::RequestId;

#[derive(Default)]
pub(crate) struct Signals {
    /// Those that wait in the lane's queue.
    edits: AtomicUsize,
    is_work_cancelled: AtomicBool,
    requests: Mutex<HashMap<RequestId, Progress>>,
}

#[derive(PartialEq)]
enum Progress {
    Waiting,
    Cancelled,
    Begun,
}

impl Signals {
    pub(crate) fn expect_edit(&self) {
        self.edits.fetch_add(1, Relaxed);
    }

    pub(crate) fn take_edit(&self) {
        self.edits.fetch_sub(1, Relaxed);
    }

    pub(crate) fn expect_request(&self, id: RequestId) {
        self.requests().insert(id, Progress::Waiting);
    }

    pub(crate) fn cancel(&self, id: &RequestId) {
        if let Some(progress) = self.requests().get_mut(id) {
            self.is_work_cancelled.fetch_or(*progress == Progress::Begun, Relaxed);
            *progress = Progress::Cancelled;
        }
    }

    pub(crate) fn begin(&self, id: &RequestId) {
        let mut requests = self.requests();
        let earlier = requests.insert(id.clone(), Progress::Begun);
        self.is_work_cancelled.store(earlier == Some(Progress::Cancelled), Relaxed);
    }

    /// Says whether the request was cancelled.
    pub(crate) fn end(&self, id: &RequestId) -> bool {
        let mut requests = self.requests();
        requests.remove(id);
        self.is_work_cancelled.swap(false, Relaxed)
    }

    /// Whether the work in hand is no longer wanted. It stays so until that work has ended.
    pub(crate) fn is_outdated(&self) -> bool {
        self.edits.load(Relaxed) > 0 || self.is_work_cancelled.load(Relaxed)
    }

    fn requests(&self) -> MutexGuard<'_, HashMap<RequestId, Progress>> {
        self.requests.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
