//! Sets up the peers, and runs the scripts in `xtask/race` against a release build.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell::{Run, cargo, command, root, target};
use crate::venv::Venv;

/// Races for speed and memory.
pub(crate) fn speed(options: &[String]) -> Result<()> {
    let mut race = script("race.py", options)?;
    if race_needs_r(options)? {
        let path = env::var_os("PATH").unwrap_or_default();
        race.env("PATH", env::join_paths(prepare_r()?.into_iter().chain(env::split_paths(&path)))?);
    }
    race.run()
}

/// Times the package of this checkout on many kinds of input.
pub(crate) fn sweep(options: &[String]) -> Result<()> {
    peers()?.command("python", "-m pip install --quiet --no-deps --force-reinstall .").run()?;
    script("sweep.py", options)?.run()
}

/// Compares the quality of the clusters.
pub(crate) fn quality(options: &[String]) -> Result<()> {
    env::var_os("RYVAS_DATA")
        .context("set RYVAS_DATA to the folder of labelled data; see xtask/race/README.md")?;
    script("quality.py", options)?.run()
}

fn peers() -> Result<Venv> {
    Venv::prepare("peers", "xtask/race/requirements.txt")
}

fn peers_python(script: &str) -> Result<Command> {
    let mut python = peers()?.command("python", "");
    python.arg(root().join("xtask/race").join(script)).current_dir(env::current_dir()?);
    Ok(python)
}

fn script(name: &str, options: &[String]) -> Result<Command> {
    let mut python = peers_python(name)?;
    cargo("build --locked --release --package ryvas-cli").run()?;
    python.arg("--ryvas").arg(target().join("release/ryvas")).args(options);
    Ok(python)
}

fn race_needs_r(options: &[String]) -> Result<bool> {
    let peers = peers_python("race.py")?.args(options).arg("--list").read()?;
    Ok(peers.contains("\tR "))
}

/// Installs R with the peers' packages and gives the folder of its programs, unless the system has them.
fn prepare_r() -> Result<Option<PathBuf>> {
    let folder = target().join("venv/r");
    let has_peers = |rscript: &Path| {
        command(rscript, "-e library(dbscan);library(cba)")
            .output()
            .is_ok_and(|output| output.status.success())
    };
    if has_peers(Path::new("Rscript")) {
        return Ok(None);
    }
    if !has_peers(&folder.join("bin/Rscript")) {
        command("micromamba", "create --yes --channel conda-forge r-dbscan r-cba --prefix")
            .arg(&folder)
            .run()
            .context(
                "these races need R's dbscan and cba packages: install them, or micromamba to fetch them",
            )?;
    }
    Ok(Some(folder.join("bin")))
}
