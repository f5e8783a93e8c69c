//! The two threads that answer requests, each in the order asked.

use std::io;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use gen_lsp_types::MessageType;
use lsp_server::{ErrorCode, Request, RequestId};
use serde_json::Value;
use sinew_workspace::{Bug, isolated};

use crate::Program;
use crate::capabilities::Abilities;
use crate::client::{Client, Failure};
use crate::documents::Document;
use crate::project::{Change, Depth, Project};
use crate::requests::{self, Handler};
use crate::signals::Signals;

/// How long typing must have stopped before all of a large deployment is rehearsed.
const PAUSE: Duration = Duration::from_millis(300);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lane {
    /// Needs only the file in question and its modules.
    Quick,
    /// Searches and rehearses, and publishes the diagnostics.
    Thorough,
}

enum Job {
    Change(Change),
    Edit(Document),
    Request(Request, Handler),
    Finish,
}

/// Reaches both lanes.
#[derive(Clone)]
pub(crate) struct Changes([Sender<Job>; 2]);

impl Changes {
    pub(crate) fn tell(&self, change: &Change) {
        self.send(|| Job::Change(change.clone()));
    }

    fn send(&self, job: impl Fn() -> Job) {
        self.0.iter().for_each(|lane| _ = lane.send(job()));
    }
}

pub(crate) struct Lanes {
    jobs: Changes,
    threads: Vec<JoinHandle<()>>,
    signals: [Arc<Signals>; 2],
}

impl Lanes {
    pub(crate) fn start(
        client: &Client,
        abilities: Abilities,
        program: Program,
    ) -> io::Result<Self> {
        let (signals, mut threads) = (<[Arc<Signals>; 2]>::default(), Vec::new());
        let mut start = |lane: Lane, cores| {
            let (sender, jobs) = channel();
            let (client, signals) = (client.clone(), Arc::clone(&signals[lane as usize]));
            let work = move || {
                let project = Project::new(abilities, program, Arc::clone(&signals));
                Worker { lane, project, client, signals }.run(&jobs);
            };
            threads.push(spawn(program, cores, work)?);
            io::Result::Ok(sender)
        };
        let jobs = Changes([start(Lane::Quick, 1)?, start(Lane::Thorough, 0)?]);
        Ok(Self { jobs, threads, signals })
    }

    pub(crate) fn changes(&self) -> Changes {
        self.jobs.clone()
    }

    pub(crate) fn tell(&self, change: &Change) {
        self.jobs.tell(change);
    }

    pub(crate) fn tell_of_edit(&self, document: &Document) {
        // What the other lane does is over too soon to be worth giving up.
        self.signals[Lane::Thorough as usize].expect_edit();
        self.jobs.send(|| Job::Edit(document.clone()));
    }

    pub(crate) fn ask(&self, request: Request, client: &Client) {
        let Some((lane, handler)) = requests::handler(&request.method) else {
            let message = format!("sinew does not answer `{}`", request.method);
            return client.respond(request.id, Err(Failure(ErrorCode::MethodNotFound, message)));
        };
        self.signals[lane as usize].expect_request(request.id.clone());
        _ = self.jobs.0[lane as usize].send(Job::Request(request, handler));
    }

    pub(crate) fn cancel(&self, id: &RequestId) {
        self.signals.iter().for_each(|signals| signals.cancel(id));
    }

    /// Waits until what has been asked is answered.
    pub(crate) fn finish(self) {
        self.jobs.send(|| Job::Finish);
        self.threads.into_iter().for_each(|thread| _ = thread.join());
    }
}

/// Runs in a pool of its own, of this many threads or, for 0, of one for each core.
pub(crate) fn spawn(
    program: Program,
    threads: usize,
    work: impl FnOnce() + Send + 'static,
) -> io::Result<JoinHandle<()>> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(program.stack_bytes);
    let pool = pool.build().map_err(io::Error::other)?;
    thread::Builder::new().spawn(move || pool.install(work))
}

struct Worker {
    lane: Lane,
    project: Project,
    client: Client,
    signals: Arc<Signals>,
}

impl Worker {
    fn run(mut self, jobs: &Receiver<Job>) {
        loop {
            // Diagnostics wait for an empty queue, so that a burst of edits is checked once.
            let job = jobs.try_recv().or_else(|_| {
                self.publish(Depth::Focused);
                jobs.recv_timeout(PAUSE).or_else(|_| {
                    self.publish(Depth::Whole);
                    jobs.recv()
                })
            });
            match job {
                Ok(Job::Change(change)) => self.project.note(change),
                Ok(Job::Edit(document)) => {
                    if self.lane == Lane::Thorough {
                        self.signals.take_edit();
                    }
                    self.project.note(Change::Text(document));
                }
                Ok(Job::Request(Request { id, params, method }, handler)) => {
                    self.publish(if method == requests::GRAPH {
                        Depth::Whole
                    } else {
                        Depth::Focused
                    });
                    let result = self.answer(&id, params, handler);
                    self.client.respond(id, result);
                }
                Ok(Job::Finish) | Err(_) => return self.publish(Depth::Focused),
            }
        }
    }

    fn publish(&mut self, depth: Depth) {
        let publish = |project: &mut Project| project.publish(&self.client, depth);
        if self.lane == Lane::Thorough
            && let Err(bug) = guarded(&mut self.project, publish)
        {
            self.client.show(MessageType::Error, format!("sinew cannot check a file: {bug}"));
        }
    }

    fn answer(
        &mut self,
        id: &RequestId,
        params: Value,
        handler: Handler,
    ) -> Result<Value, Failure> {
        self.signals.begin(id);
        let work = || guarded(&mut self.project, |project| handler(project, params));
        let outcome =
            (!self.signals.is_outdated()).then(work).filter(|_| !self.signals.is_outdated());
        match (self.signals.end(id), outcome) {
            (true, _) => {
                Err(Failure(ErrorCode::RequestCanceled, "the request was cancelled".into()))
            }
            (_, None) => {
                Err(Failure(ErrorCode::ContentModified, "the text has changed since".into()))
            }
            (_, Some(Err(bug))) => Err(Failure(ErrorCode::InternalError, bug.to_string())),
            (_, Some(Ok(result))) => result,
        }
    }
}

/// A panic costs this work, and whatever the project had worked out.
fn guarded<T>(project: &mut Project, work: impl FnOnce(&mut Project) -> T) -> Result<T, Bug> {
    let outcome = isolated(|| {
        project.settle();
        work(project)
    });
    outcome.inspect_err(|_| project.distrust())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn worker(lane: Lane) -> Worker {
        let (signals, program) = (
            Arc::default(),
            Program { draw: |_, _| String::new(), stack_bytes: 0, may_download: false },
        );
        let project = Project::new(Abilities::default(), program, Arc::clone(&signals));
        Worker { lane, project, client: Client::new(io::sink()), signals }
    }

    fn code_of(worker: &mut Worker, handler: Handler) -> Option<i32> {
        worker.answer(&1.into(), Value::Null, handler).err().map(|Failure(code, _)| code as i32)
    }

    #[test]
    fn a_panic_costs_one_request() {
        let mut worker = worker(Lane::Quick);
        assert_eq!(
            code_of(&mut worker, |_, _| panic!("a bug")),
            Some(ErrorCode::InternalError as i32)
        );
        assert_eq!(code_of(&mut worker, |_, _| Ok(Value::Null)), None);
    }

    #[test]
    fn a_request_that_is_cancelled_or_outdated_is_not_worked_on() {
        let mut worker = worker(Lane::Thorough);
        worker.signals.expect_request(1.into());
        worker.signals.cancel(&1.into());
        assert_eq!(code_of(&mut worker, |_, _| panic!()), Some(ErrorCode::RequestCanceled as i32));
        worker.signals.expect_edit();
        assert_eq!(code_of(&mut worker, |_, _| panic!()), Some(ErrorCode::ContentModified as i32));
    }
}
