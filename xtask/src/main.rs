//! The project's own tasks: `cargo xtask TASK`.
#![allow(clippy::print_stdout, clippy::print_stderr, reason = "a command-line tool")]

mod ci;
mod dist;
mod layers;
mod python;
mod race;
mod samples;
mod shell;
mod venv;

use std::process::ExitCode;

use anyhow::{Result, bail};

const USAGE: &str = "\
cargo xtask ci [STEP...]       every check and test, or only these steps
cargo xtask ci outside         the tests that need Chromium, or the public data in RYVAS_DATA
cargo xtask race [RACE...]     speed beside the fastest peers; see xtask/race/README.md
cargo xtask sweep [PATTERN]    speed through Python on inputs of many other kinds
cargo xtask quality KIND       quality beside the best peers, on the data in RYVAS_DATA
cargo xtask dist               the archive, the wheel and the crates of a release, in target/dist
cargo xtask samples            write the generated files in docs/samples";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match dispatch(&arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn dispatch(arguments: &[String]) -> Result<()> {
    let (task, options) = arguments.split_first().map_or(("help", &[][..]), |(task, rest)| (task, rest));
    match task {
        "ci" => ci::run(options),
        "dist" => dist::build(),
        "race" => race::speed(options),
        "sweep" => race::sweep(options),
        "quality" => race::quality(options),
        "samples" => samples::write(),
        "help" | "--help" | "-h" => {
            println!("{USAGE}");
            Ok(())
        }
        _ => bail!("there is no task `{task}`; the tasks are\n{USAGE}"),
    }
}
