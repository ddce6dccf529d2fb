//! What surrounds a command: threads, the memory budget, progress and interrupts.

use std::io::{IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use ryvas::{Control, Error};
use sysinfo::{MemoryRefreshKind, Process, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::arguments::Running;
use crate::failure::{INTERRUPTED, Result};

/// Held while a temporary file exists, so that an interrupt waits until it is renamed or removed.
static WRITING: Mutex<()> = Mutex::new(());
/// The job that an interrupt cancels.
static RUNNING: Mutex<Option<Control>> = Mutex::new(None);

/// Work that ends sooner shows no progress.
const PATIENCE: Duration = Duration::from_millis(400);

pub(crate) struct Session {
    pub(crate) control: Control,
    started: Instant,
    is_quiet: bool,
    bar: Option<ProgressBar>,
}

impl Session {
    pub(crate) fn run(options: &Running, work: impl FnOnce(&Self) -> Result<()> + Send) -> Result<()> {
        let started = Instant::now();
        let mut control = options
            .max_memory
            .or_else(memory_limit)
            .into_iter()
            .fold(Control::default(), Control::with_max_memory);
        let bar = (!options.quiet && std::io::stderr().is_terminal()).then(progress_bar);
        if let Some(bar) = bar.clone() {
            let shown = Mutex::new("");
            control = control.with_progress(move |stage, done, total| {
                // A thread that finds another drawing skips its turn.
                let Some(mut shown) = shown.try_lock().ok().filter(|_| started.elapsed() > PATIENCE) else {
                    return;
                };
                if std::mem::replace(&mut *shown, stage) != stage || done == 0 {
                    bar.reset();
                    bar.set_message(stage);
                }
                bar.update(|state| (state.set_len(total), state.set_pos(done)).0);
            });
        }
        *lock(&RUNNING) = Some(control.clone());
        // This fails where the signals are handled or ignored already, as under nohup, and they should stay so.
        ctrlc::try_set_handler(interrupt).ok();
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(options.threads.map_or(0, usize::from))
            .stack_size(8 << 20);
        let pool = pool
            .build()
            .map_err(|error| Error::parameter("threads", format!("cannot be started: {error}")))?;
        let session = Self { control, started, is_quiet: options.quiet, bar };
        let result = pool.install(|| work(&session));
        session.clear_progress();
        result
    }

    pub(crate) fn seconds(&self) -> f64 {
        self.started.elapsed().as_secs_f64()
    }

    /// Shows a summary on standard error.
    pub(crate) fn tell(&self, text: impl std::fmt::Display) {
        self.clear_progress();
        if !self.is_quiet {
            std::io::stderr().write_all(text.to_string().as_bytes()).ok();
        }
    }

    pub(crate) fn clear_progress(&self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }

    /// Runs `write`, during which an interrupt only cancels, so that no temporary file stays behind.
    pub(crate) fn uninterrupted<T>(&self, write: impl FnOnce() -> ryvas::Result<T>) -> Result<T> {
        let _writing = lock(&WRITING);
        self.control.check()?;
        Ok(write()?)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn interrupt() {
    lock(&RUNNING).iter().for_each(Control::cancel);
    let _writing = lock(&WRITING);
    std::process::exit(INTERRUPTED.into());
}

fn progress_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%, {eta} left");
    ProgressBar::new(1).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

/// Four fifths of the machine's memory, or of what the container or batch job may use if that is less.
pub fn memory_limit() -> Option<u64> {
    let (mut system, pid) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, ProcessRefreshKind::nothing());
    let limits = system.process(pid).and_then(Process::cgroup_limits);
    Some(limits.map_or(system.total_memory(), |limits| limits.total_memory) / 5 * 4)
        .filter(|&bytes| bytes > 0)
}
