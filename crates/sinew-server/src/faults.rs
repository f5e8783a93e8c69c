//! Ways to misbehave on request, for testing clients and pipelines.

use std::num::{NonZeroU32, NonZeroUsize};
use std::time::Duration;

use ring::digest::{SHA256, digest};
use wildmatch::WildMatch;

use crate::reply::{Refusal, Reply, codes};

/// How the server misbehaves on request. By default it does not.
#[derive(Clone, Debug)]
pub struct Faults {
    /// On average, one management request in this many meets one of `kinds`.
    pub one_in: Option<NonZeroU32>,
    pub kinds: Vec<Fault>,
    /// With one seed, the same requests fail, counted in the order of their arrival.
    pub seed: u64,
    /// The seconds that `Retry-After` asks for, when throttling and while an operation runs.
    pub retry_after: u32,
    /// How long deployments, registrations and long-running writes take.
    pub slow: Duration,
    pub polling: Polling,
    pub page_size: NonZeroUsize,
    /// Whether an empty page comes between each two of a list.
    pub empty_pages: bool,
    pub token_lifetime: Duration,
    /// Actions that requests may not take, as a role spells them: `*/register/action`.
    pub forbidden: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// 429.
    Throttle,
    /// 500, 503 or 504.
    Error,
    /// The connection closes with no answer; half of the time, after the request took effect.
    Drop,
}

/// The header by which a client follows a long-running operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Polling {
    AsyncOperation,
    Location,
}

/// What becomes of one request.
pub(crate) enum Treatment {
    Answered,
    Refused(Reply),
    Dropped { takes_effect: bool },
}

impl Default for Faults {
    fn default() -> Self {
        Self {
            one_in: None,
            kinds: vec![Fault::Throttle, Fault::Error, Fault::Drop],
            seed: 0,
            retry_after: 1,
            slow: Duration::ZERO,
            polling: Polling::AsyncOperation,
            page_size: const { NonZeroUsize::new(1000).unwrap() },
            empty_pages: false,
            token_lifetime: Duration::from_secs(3600),
            forbidden: Vec::new(),
        }
    }
}

impl Faults {
    pub(crate) fn treatment(&self, request_number: u64) -> Treatment {
        let Some(one_in) = self.one_in.filter(|_| !self.kinds.is_empty()) else {
            return Treatment::Answered;
        };
        let hash =
            digest(&SHA256, [self.seed, request_number].map(u64::to_le_bytes).as_flattened());
        let (words, _) = hash.as_ref().as_chunks();
        let [chance, kind, variant] = [0, 1, 2].map(|n| u32::from_le_bytes(words[n]) as usize);
        if !chance.is_multiple_of(one_in.get() as usize) {
            return Treatment::Answered;
        }
        let refusal = |code| Reply::from(Refusal::new(code, "sinew serve injected this fault."));
        match self.kinds[kind % self.kinds.len()] {
            Fault::Throttle => {
                Treatment::Refused(refusal(codes::THROTTLED).with("retry-after", self.retry_after))
            }
            Fault::Error => {
                let errors = [codes::INTERNAL, codes::UNAVAILABLE, codes::GATEWAY_TIMEOUT];
                Treatment::Refused(refusal(errors[variant % errors.len()]))
            }
            Fault::Drop => Treatment::Dropped { takes_effect: variant.is_multiple_of(2) },
        }
    }

    pub(crate) fn forbids(&self, action: &str) -> bool {
        let matches = |pattern: &String| WildMatch::new_case_insensitive(pattern).matches(action);
        self.forbidden.iter().any(matches)
    }
}
