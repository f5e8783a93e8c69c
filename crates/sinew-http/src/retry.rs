//! The one policy for trying again: which failures may be transient, how often, and after what pause.

use std::hash::{BuildHasher, RandomState};
use std::io::ErrorKind;
use std::time::Duration;

use ureq::{Error, Timeout};

/// With the pauses between them, these take about half a minute.
const MAX_ATTEMPTS: u32 = 8;
const FIRST_PAUSE: Duration = Duration::from_millis(250);

/// Counts the attempts at one thing that have failed.
#[derive(Default)]
pub struct Attempts(u32);

impl Attempts {
    /// Notes a failure, and says whether to try again. If so, it has waited as long as the server
    /// `asked`, or else for a pause that grows, and varies so that parallel requests drift apart.
    pub fn wait_for_another(&mut self, asked: Option<Duration>) -> bool {
        self.0 += 1;
        if self.0 >= MAX_ATTEMPTS {
            return false;
        }
        let percent = 75 + (RandomState::new().hash_one(self.0) % 50) as u32;
        std::thread::sleep(asked.unwrap_or(FIRST_PAUSE * (1 << (self.0 - 1)) * percent / 100));
        true
    }

    pub fn have_failed(&self) -> bool {
        self.0 > 0
    }
}

/// What earlier requests showed of a server.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ServerHistory {
    Untried,
    HasAnswered,
    /// A request used up its attempts, and none has been answered. Otherwise each of a hundred
    /// modules would wait as long again behind a firewall.
    GivenUp,
}

/// A server that has never answered is more likely misnamed than down.
pub(crate) fn is_worth_retrying(error: &Error, server: ServerHistory) -> bool {
    let has_answered = server == ServerHistory::HasAnswered;
    match error {
        _ if server == ServerHistory::GivenUp => false,
        Error::Io(error) => match error.kind() {
            // This is how a certificate is refused.
            ErrorKind::InvalidData => false,
            ErrorKind::UnexpectedEof | ErrorKind::ConnectionReset | ErrorKind::BrokenPipe => true,
            _ => has_answered,
        },
        Error::Timeout(Timeout::Resolve | Timeout::Connect)
        | Error::HostNotFound
        | Error::ConnectionFailed
        | Error::ConnectProxyFailed(_) => has_answered,
        Error::Timeout(_) | Error::Protocol(_) | Error::BodyStalled => true,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_server_did_before_decides_whether_a_failure_may_pass() {
        use ServerHistory::{GivenUp, HasAnswered, Untried};
        let verdicts =
            |error| [Untried, HasAnswered, GivenUp].map(|it| is_worth_retrying(&error, it));
        assert_eq!(verdicts(Error::HostNotFound), [false, true, false]);
        assert_eq!(verdicts(Error::Io(ErrorKind::ConnectionReset.into())), [true, true, false]);
        assert_eq!(verdicts(Error::Io(ErrorKind::InvalidData.into())), [false; 3]);
    }
}
