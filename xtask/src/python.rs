//! The checks and tests of the Python package.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;

use anyhow::{Context, Result};

use crate::ci::whole;
use crate::shell::{Run, root, target};
use crate::venv::Venv;

/// Type-checks the package, and tests it in place with the module that the workspace's own build makes.
pub(crate) fn check() -> Result<()> {
    let (tools, project) = (Venv::tools()?, root().join("crates/python"));
    tools.command("mypy", "").run()?;
    whole("build --lib --tests").run()?;
    let built = target().join(format!("debug/{DLL_PREFIX}_native{DLL_SUFFIX}"));
    let module =
        project.join("python/ryvas").join(if cfg!(windows) { "_native.pyd" } else { "_native.abi3.so" });
    fs::copy(&built, module).with_context(|| format!("cannot copy {}", built.display()))?;
    tools.command("pytest", "--quiet").env("PYTHONPATH", project.join("python")).run()
}
