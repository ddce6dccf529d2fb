//! Every check and test that needs nothing outside the repository.

use std::time::Instant;

use anyhow::{Context, Result, bail};

use crate::layers;
use crate::shell::{Run, cargo};
use crate::venv::Venv;

type Step = fn() -> Result<()>;

/// The quickest first, so that a slip shows early.
const STEPS: &[(&str, Step)] = &[
    ("format", format),
    ("layers", layers::check),
    ("ruff", ruff),
    ("clippy", clippy),
    ("doc", doc),
    ("test", test),
];

/// Runs the `chosen` steps, or all of them.
pub(crate) fn run(chosen: &[String]) -> Result<()> {
    let names: Vec<_> = STEPS.iter().map(|(name, _)| *name).collect();
    if let Some(unknown) = chosen.iter().find(|name| !names.contains(&name.as_str())) {
        bail!("there is no step `{unknown}`; the steps are {}", names.join(", "));
    }
    let mut times = Vec::new();
    for (name, step) in STEPS.iter().filter(|(name, _)| chosen.is_empty() || chosen.iter().any(|c| c == name))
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
    cargo("clippy --locked --workspace --all-features --all-targets -- -D warnings").run()
}

fn doc() -> Result<()> {
    cargo("doc --locked --workspace --all-features --no-deps --lib").env("RUSTDOCFLAGS", "-D warnings").run()
}

/// Tests each crate alone, where no other crate turns on a feature for it.
fn test() -> Result<()> {
    layers::members()?.iter().try_for_each(|member| cargo("test --locked --package").arg(&member.name).run())
}
