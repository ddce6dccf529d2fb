//! Python environments of our own, in the build folder.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell::{Run, command, root, target};

/// A virtual environment that holds what a requirements file lists.
pub(crate) struct Venv {
    folder: PathBuf,
}

impl Venv {
    /// The environment of the checks, from `xtask/requirements.txt`.
    pub(crate) fn tools() -> Result<Self> {
        Self::prepare("tools", "xtask/requirements.txt")
    }

    /// Makes the environment `name`, unless it was already made from the same requirements.
    pub(crate) fn prepare(name: &str, requirements: &str) -> Result<Self> {
        let venv = Self { folder: target().join("venv").join(name) };
        let wanted =
            fs::read(root().join(requirements)).with_context(|| format!("cannot read {requirements}"))?;
        let receipt = venv.folder.join("installed.txt");
        if fs::read(&receipt).ok().as_ref() != Some(&wanted) {
            let python = if cfg!(windows) { "python" } else { "python3" };
            command(python, "-m venv --clear").arg(&venv.folder).run()?;
            venv.command("python", "-m pip install --quiet --disable-pip-version-check -r")
                .arg(requirements)
                .run()?;
            fs::write(receipt, wanted)?;
        }
        Ok(venv)
    }

    /// One of the environment's programs, as [`command`] starts it.
    pub(crate) fn command(&self, program: &str, words: &str) -> Command {
        let programs = self.folder.join(if cfg!(windows) { "Scripts" } else { "bin" });
        let mut command = command(programs.join(program), words);
        command.env("VIRTUAL_ENV", &self.folder);
        command
    }
}
