//! The threads on which every command runs.

use std::mem::ManuallyDrop;
use std::num::NonZero;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use memmap2::MmapMut;
use rayon::ThreadPoolBuilder;

/// Enough for the deepest input that the parsers and evaluators accept, even in a debug build.
/// Only what is used is ever backed by memory.
pub(crate) const STACK_BYTES: usize = 64 << 20;

/// A thread reserves its stack, and the allocator as much again for it. The rest is for its work.
const ADDRESS_SPACE_PER_THREAD: u64 = 8 * STACK_BYTES as u64;

/// More than the guard pages around a stack.
const GUARD_BYTES: usize = 1 << 20;

/// A small command is over by then, and idle threads would only have slowed it.
const TIME_ALONE: Duration = Duration::from_millis(6);

/// Runs a command on this thread, with one more for each other core, as far as `ulimit -v` has
/// room. They end with the process, since ending them sooner takes time.
pub(crate) fn run<T>(command: impl FnOnce() -> Result<T>) -> Result<T> {
    let mut others = Vec::new();
    let mut pool = ThreadPoolBuilder::new().use_current_thread().spawn_handler(|worker| {
        others.push(worker);
        Ok(())
    });
    if let Some(limit) = address_space_limit() {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        pool = pool.num_threads((limit / ADDRESS_SPACE_PER_THREAD).clamp(1, cores as u64) as usize);
    }
    let _pool = ManuallyDrop::new(pool.build().context("cannot start threads")?);
    // `stacker` panics if there is no room.
    MmapMut::map_anon(STACK_BYTES + GUARD_BYTES).context("cannot start threads")?;
    stacker::grow(STACK_BYTES, || {
        // Those that start do the work of any that cannot.
        _ = thread::Builder::new().spawn(|| {
            thread::sleep(TIME_ALONE);
            for worker in others {
                _ = thread::Builder::new().stack_size(STACK_BYTES).spawn(|| worker.run());
            }
        });
        command()
    })
}

#[cfg(target_os = "linux")]
fn address_space_limit() -> Option<u64> {
    rlimit::Resource::AS.get_soft().ok().filter(|limit| *limit != rlimit::INFINITY)
}

/// Other systems do not count memory that is only reserved.
#[cfg(not(target_os = "linux"))]
fn address_space_limit() -> Option<u64> {
    None
}
