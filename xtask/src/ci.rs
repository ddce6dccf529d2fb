//! Every check and test. Only the step `outside` needs more than the repository, Rust and Python.

use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, bail};

use crate::shell::{Run, cargo};
use crate::venv::Venv;
use crate::{layers, python};

type Step = fn() -> Result<()>;

/// The quickest first, so that a slip shows early.
const STEPS: &[(&str, Step)] = &[
    ("format", format),
    ("layers", layers::check),
    ("ruff", ruff),
    ("clippy", clippy),
    ("doc", doc),
    ("alone", alone),
    ("test", test),
    ("python", python::check),
    ("outside", outside),
];

/// Runs the `chosen` steps, or all but `outside`.
pub(crate) fn run(chosen: &[String]) -> Result<()> {
    let names: Vec<_> = STEPS.iter().map(|(name, _)| *name).collect();
    if let Some(unknown) = chosen.iter().find(|name| !names.contains(&name.as_str())) {
        bail!("there is no step `{unknown}`; the steps are {}", names.join(", "));
    }
    let mut times = Vec::new();
    for (name, step) in STEPS
        .iter()
        .filter(|(name, _)| chosen.is_empty() && *name != "outside" || chosen.iter().any(|c| c == name))
    {
        let started = Instant::now();
        step().with_context(|| format!("in the step `{name}`"))?;
        times.push(format!("{name} {} s", started.elapsed().as_secs()));
    }
    eprintln!("All is well: {}", times.join(", "));
    Ok(())
}

fn format() -> Result<()> {
    cargo("fmt --all --check").run()
}

fn ruff() -> Result<()> {
    let tools = Venv::tools()?;
    tools.command("ruff", "check").run()?;
    tools.command("ruff", "format --check").run()
}

fn clippy() -> Result<()> {
    whole("clippy --all-targets").args(["--", "-D", "warnings"]).run()
}

fn doc() -> Result<()> {
    whole("doc --no-deps --lib").env("RUSTDOCFLAGS", "-D warnings").run()
}

/// Compiles each library alone and without its optional features, as a user who adds only that crate does.
fn alone() -> Result<()> {
    let mut libraries = layers::members()?.into_iter().filter(layers::Member::is_library);
    libraries
        .try_for_each(|member| cargo("check --locked --no-default-features --package").arg(member.name).run())
}

fn test() -> Result<()> {
    whole("test --no-fail-fast").run()
}

/// The tests that need Chromium, or the public data in the folder that `RYVAS_DATA` names.
fn outside() -> Result<()> {
    whole("test --no-fail-fast").args(["--tests", "--", "--ignored"]).run()
}

/// A cargo command over all crates in one build. Crate by crate, cargo would compile the kernels and the file
/// formats anew for every set of features that their dependencies end up with.
pub(crate) fn whole(words: &str) -> Command {
    let mut command = cargo(words);
    command.args(["--locked", "--workspace", "--all-features"]);
    command
}
