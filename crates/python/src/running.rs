//! Running a job without the GIL, until it ends or Python is interrupted.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use ryvas::{Control, Error};
use serde::{Serialize, de::DeserializeOwned};

thread_local! {
    /// Each Python thread's pools, by process and size. A forked child inherits no threads, so it must use neither
    /// its parent's pools nor rayon's global one.
    static POOLS: RefCell<BTreeMap<(u32, usize), Arc<ThreadPool>>> = RefCell::default();
}

static MAX_MEMORY: LazyLock<Option<u64>> = LazyLock::new(ryvas_cli::memory_limit);

fn pool(threads: usize) -> PyResult<Arc<ThreadPool>> {
    let key = (std::process::id(), threads);
    if let Some(pool) = POOLS.with_borrow(|pools| pools.get(&key).cloned()) {
        return Ok(pool);
    }
    let pool = ThreadPoolBuilder::new().num_threads(threads).stack_size(8 << 20).build();
    let pool = pool.map_err(|error| PyRuntimeError::new_err(format!("cannot start threads: {error}")))?;
    Ok(POOLS.with_borrow_mut(|pools| pools.entry(key).or_insert(Arc::new(pool)).clone()))
}

/// Where a job runs.
#[derive(Clone, Copy)]
pub(crate) enum Threads {
    /// On this many threads of our own, or on all if that is 0.
    Own(usize),
    /// On the calling thread, for a job that is over before another could wake.
    Caller,
}

impl Threads {
    /// The `wanted` number, unless the rows are so few that none is quicker.
    pub(crate) fn for_rows(rows: usize, width: usize, wanted: usize) -> Self {
        if rows <= 400 && rows * width <= 1 << 15 { Self::Caller } else { Self::Own(wanted) }
    }
}

impl From<usize> for Threads {
    fn from(count: usize) -> Self {
        Self::Own(count)
    }
}

/// How often Python is asked whether it was interrupted.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

type Job<'j> = &'j mut (dyn FnMut(&Control) + Send);

pub(crate) fn execute<T: Send>(
    py: Python<'_>,
    threads: impl Into<Threads>,
    job: impl FnOnce(&Control) -> ryvas::Result<T> + Send,
) -> PyResult<T> {
    let (mut job, mut result) = (Some(job), None);
    let job: Job<'_> = &mut |control| result = job.take().map(|job| job(control));
    let control = MAX_MEMORY.iter().copied().fold(Control::default(), Control::with_max_memory);
    match threads.into() {
        Threads::Caller if is_own_pool() => run_here(py, job, control),
        Threads::Caller => supervise(py, 1, job, &control),
        Threads::Own(count) => supervise(py, count, job, &control),
    }?;
    result.unwrap_or(Err(Error::Cancelled)).map_err(exception)
}

/// Whether the calling thread is a pool of one. rayon never frees such a pool, so only the first to ask is.
fn is_own_pool() -> bool {
    static OWNER: OnceLock<Option<(ThreadId, ThreadPool)>> = OnceLock::new();
    let (caller, alone) = (thread::current().id(), ThreadPoolBuilder::new().num_threads(1));
    let owner = OWNER.get_or_init(|| Some((caller, alone.use_current_thread().build().ok()?)));
    owner.as_ref().is_some_and(|(owner, _)| *owner == caller)
}

fn run_here(py: Python<'_>, job: Job<'_>, control: Control) -> PyResult<()> {
    let (interruption, asked) = (Arc::new(OnceLock::new()), Mutex::new(Instant::now()));
    let (raised, running) = (interruption.clone(), control.clone());
    let control = control.with_progress(move |_, _, _| {
        let mut asked = asked.lock().unwrap_or_else(PoisonError::into_inner);
        if asked.elapsed() > SIGNAL_INTERVAL {
            *asked = Instant::now();
            if let Err(error) = Python::attach(|py| py.check_signals()) {
                raised.get_or_init(|| error);
                running.cancel();
            }
        }
    });
    py.detach(|| job(&control));
    interruption.get().map_or(Ok(()), |error| Err(error.clone_ref(py)))
}

fn supervise(py: Python<'_>, threads: usize, job: Job<'_>, control: &Control) -> PyResult<()> {
    let pool = pool(threads)?;
    py.detach(|| {
        let (running, ended) = channel::<()>();
        pool.in_place_scope(|scope| {
            scope.spawn(move |_| {
                job(control);
                drop(running);
            });
            while ended.recv_timeout(SIGNAL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                Python::attach(|py| py.check_signals()).inspect_err(|_| control.cancel())?;
            }
            Ok(())
        })
    })
}

pub(crate) fn exception(error: Error) -> PyErr {
    match error {
        Error::OverBudget { .. } => PyMemoryError::new_err(error.to_string()),
        _ => PyValueError::new_err(error.to_string()),
    }
}

/// A value as bytes that Python can pickle.
pub(crate) fn pack(value: &impl Serialize) -> ryvas::Result<Vec<u8>> {
    rmp_serde::to_vec(value).map_err(|error| Error::input(error.to_string()))
}

pub(crate) fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> ryvas::Result<T> {
    rmp_serde::from_slice(bytes).map_err(|error| Error::input(format!("the bytes are damaged: {error}")))
}
