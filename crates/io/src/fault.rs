//! The wording of errors.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use ryvas_core::{Error, Result};

/// Puts the file's name before a problem.
pub(crate) fn in_file(path: &Path, problem: impl Display) -> Error {
    match path.to_str() {
        Some("") => plain(problem),
        Some("-") => Error::input(format!("standard input: {problem}")),
        _ => Error::input(format!("{}: {problem}", path.display())),
    }
}

pub(crate) fn plain(problem: impl Display) -> Error {
    Error::input(problem.to_string())
}

pub(crate) fn damaged(problem: impl Display) -> Error {
    Error::input(format!("the file is damaged or cut short ({problem})"))
}

/// The start of some text in quotes, with control characters escaped.
pub(crate) fn quoted(text: impl AsRef<[u8]>) -> String {
    const SHOWN: usize = 60;
    let text = text.as_ref();
    let ellipsis = if text.len() > SHOWN { "..." } else { "" };
    format!("{:?}{ellipsis}", String::from_utf8_lossy(&text[..text.len().min(SHOWN)]))
}

/// Runs a decoder of another crate, which may panic on a damaged file.
pub(crate) fn catching<T>(decode: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str);
        Err(damaged(message.or(panic.downcast_ref::<&str>().copied()).unwrap_or("its decoder failed")))
    })
}
