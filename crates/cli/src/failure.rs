//! Errors as the user sees them, and exit statuses.

use std::io::Write;
use std::path::Path;

use ryvas::Error;

const FAILED: u8 = 1;
pub(crate) const WRONG_USAGE: u8 = 2;
pub(crate) const INTERRUPTED: u8 = 130;

pub(crate) type Result<T> = std::result::Result<T, Failure>;

pub(crate) struct Failure {
    error: Error,
    status: u8,
}

impl Failure {
    /// Arguments that are wrong whatever the input holds.
    pub(crate) fn usage(error: Error) -> Self {
        Self { error, status: WRONG_USAGE }
    }

    pub(crate) fn in_file(path: &Path, problem: impl std::fmt::Display) -> Self {
        Error::input(format!("{}: {problem}", path.display())).into()
    }

    /// Tells the user, and gives the exit status.
    pub(crate) fn report(self) -> u8 {
        let message = match self.error {
            Error::Parameter { name: "k", problem } => format!("-k {problem}"),
            Error::Parameter { name: "output", problem } => format!("-o {problem}"),
            Error::Parameter { name, problem } => format!("--{} {problem}", name.replace('_', "-")),
            error @ Error::OverBudget { .. } => format!("{error} (--max-memory sets the budget)"),
            other => other.to_string(),
        };
        let message = message.replace(|letter: char| letter.is_control() && letter != '\n', " ");
        writeln!(std::io::stderr(), "error: {message}").ok();
        self.status
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { status: if error == Error::Cancelled { INTERRUPTED } else { FAILED }, error }
    }
}

/// Some decoders panic on a damaged file, which the reader turns into an error. Only that error should show.
pub(crate) fn silence_decoder_panics() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| {
        let show = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            let file = panic.location().map_or("", |location| location.file());
            if !["parquet-", "calamine-", "npyz-"].iter().any(|decoder| file.contains(decoder)) {
                show(panic);
            }
        }));
    });
}
