//! The `ryvas` command line as a function. It turns arguments into a [`ryvas::Recipe`], and shows the outcome.
//!
//! ```
//! assert_eq!(ryvas_cli::main(["ryvas", "--version"]), 0);
//! assert!(ryvas_cli::command().find_subcommand("dbscan").is_some());
//! ```

mod arguments;
mod failure;
mod job;
mod outputs;
mod results;
mod session;
mod tools;

use std::ffi::OsString;

use clap::{CommandFactory, Parser};

use crate::arguments::Cli;
use crate::session::Session;
pub use crate::session::memory_limit;

/// Runs a command line, whose first word is the program's name, and gives its exit status: 0, 1 for a failed
/// job, or 2 for wrong usage.
///
/// Unless the process handles or ignores them already, an interrupt or termination ends it with the status 130,
/// once no file is half written.
pub fn main<T: Into<OsString> + Clone>(arguments: impl IntoIterator<Item = T>) -> u8 {
    let Cli { command, running } = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(error) => {
            // Help that cannot be shown has nowhere else to go.
            error.print().ok();
            return if error.use_stderr() { failure::WRONG_USAGE } else { 0 };
        }
    };
    failure::silence_decoder_panics();
    match Session::run(&running, |session| command.run(session)) {
        Ok(()) => 0,
        Err(failure) => failure.report(),
    }
}

/// The definition of every command and option, from which completions and manual pages are made.
pub fn command() -> clap::Command {
    Cli::command()
}
