//! Running other programs from the root of the repository.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// The root of the repository.
pub(crate) fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies inside the repository")
}

/// Cargo's build folder, which also holds the virtual environments.
pub(crate) fn target() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// A program that starts in the root, with `words` split at spaces as its first arguments.
pub(crate) fn command(program: impl AsRef<OsStr>, words: &str) -> Command {
    let mut command = Command::new(program);
    command.current_dir(root()).args(words.split_whitespace());
    // `cargo run` describes xtask in these. Build scripts that watch them would run again, and rebuild all
    // above them, whenever a call through xtask followed a direct one.
    for (name, _) in env::vars_os() {
        let name_text = name.to_string_lossy();
        if name_text.starts_with("CARGO_PKG_") || name_text.starts_with("CARGO_MANIFEST_") {
            command.env_remove(&name);
        }
    }
    command
}

/// The cargo that runs xtask.
pub(crate) fn cargo(words: &str) -> Command {
    command(env!("CARGO"), words)
}

/// Ways to run a command that fail when it does.
pub(crate) trait Run {
    /// Shows the command and runs it.
    fn run(&mut self) -> Result<()>;

    /// Runs the command and gives its standard output.
    fn read(&mut self) -> Result<String>;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        eprintln!("$ {}", show(self));
        self.stdout(Stdio::inherit()).read().map(drop)
    }

    fn read(&mut self) -> Result<String> {
        let output = self.stdin(Stdio::inherit()).stderr(Stdio::inherit()).output();
        let output = output.with_context(|| format!("cannot start {}", self.get_program().display()))?;
        ensure!(output.status.success(), "`{}` failed ({})", show(self), output.status);
        Ok(String::from_utf8(output.stdout)?)
    }
}

fn show(command: &Command) -> String {
    let program = Path::new(command.get_program()).file_name().unwrap_or_default();
    let words: Vec<_> = [program].into_iter().chain(command.get_args()).map(OsStr::to_string_lossy).collect();
    words.join(" ")
}
