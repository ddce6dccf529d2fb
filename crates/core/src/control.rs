use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use crate::{Error, Result};

/// Receives a job's progress, from any of its threads.
pub trait Progress: Send + Sync {
    /// `done` of the `total` steps of `stage` are finished. A stage first reports 0.
    fn report(&self, stage: &'static str, done: u64, total: u64);
}

impl<F: Fn(&'static str, u64, u64) + Send + Sync> Progress for F {
    fn report(&self, stage: &'static str, done: u64, total: u64) {
        self(stage, done, total);
    }
}

/// A caller's hold on a running job: cancellation, progress and the memory budget.
///
/// The default is silent and has no budget. Clones share one cancellation flag.
#[derive(Clone, Default)]
pub struct Control {
    cancelled: Arc<AtomicBool>,
    progress: Option<Arc<dyn Progress>>,
    max_memory: Option<u64>,
}

impl Control {
    /// Reports progress to `progress`.
    pub fn with_progress(mut self, progress: impl Progress + 'static) -> Self {
        self.progress = Some(Arc::new(progress));
        self
    }

    /// Refuses work that needs more than `bytes`.
    pub fn with_max_memory(mut self, bytes: u64) -> Self {
        self.max_memory = Some(bytes);
        self
    }

    /// The same cancellation and budget with no progress, for the inner jobs of a stage.
    pub fn silent(&self) -> Self {
        Self { progress: None, ..self.clone() }
    }

    /// Makes every job under this control end soon with [`Error::Cancelled`].
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// Fails once the job is cancelled.
    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// The memory budget in bytes; without one, the most that a process can address.
    pub fn max_memory(&self) -> u64 {
        self.max_memory.unwrap_or(1 << 47)
    }

    /// Call before a large allocation: fails if `bytes` for `job` exceed the budget.
    pub fn afford(&self, bytes: u64, job: &str, remedy: &str) -> Result<()> {
        let budget = self.max_memory();
        if bytes > budget {
            return Err(Error::OverBudget { job: job.into(), needed: bytes, budget, remedy: remedy.into() });
        }
        Ok(())
    }

    /// Starts a stage of `total` steps, named like "finding neighbours".
    pub fn stage(&self, name: &'static str, total: usize) -> Stage<'_> {
        if let Some(progress) = &self.progress {
            progress.report(name, 0, total as u64);
        }
        Stage { control: self, name, total: total as u64, done: AtomicU64::new(0) }
    }
}

/// One stage of a job, shared by the threads that work on it.
pub struct Stage<'a> {
    control: &'a Control,
    name: &'static str,
    total: u64,
    done: AtomicU64,
}

impl Stage<'_> {
    /// Counts finished steps, and fails once the job is cancelled. Call it once a block, not once a row.
    pub fn advance(&self, steps: usize) -> Result<()> {
        if let Some(progress) = &self.control.progress {
            let done = self.done.fetch_add(steps as u64, Relaxed) + steps as u64;
            progress.report(self.name, done.min(self.total), self.total);
        }
        self.control.check()
    }
}
