//! Running a job without the GIL, on threads of our own, until it ends or Python is interrupted.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use ryvas::{Control, Error};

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

/// Runs `job` on `threads` threads, or on all if that is 0.
pub(crate) fn execute<T: Send>(
    py: Python<'_>,
    threads: usize,
    job: impl FnOnce(&Control) -> ryvas::Result<T> + Send,
) -> PyResult<T> {
    let (mut job, mut result) = (Some(job), None);
    supervise(py, threads, &mut |control| result = job.take().map(|job| job(control)))?;
    result.unwrap_or(Err(Error::Cancelled)).map_err(exception)
}

fn supervise(py: Python<'_>, threads: usize, job: &mut (dyn FnMut(&Control) + Send)) -> PyResult<()> {
    let (pool, control) =
        (pool(threads)?, &MAX_MEMORY.iter().copied().fold(Control::default(), Control::with_max_memory));
    py.detach(|| {
        let (running, ended) = channel::<()>();
        pool.in_place_scope(|scope| {
            scope.spawn(move |_| {
                job(control);
                drop(running);
            });
            while ended.recv_timeout(Duration::from_millis(50)) == Err(RecvTimeoutError::Timeout) {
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
