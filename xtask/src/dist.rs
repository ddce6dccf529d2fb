//! Everything that a release holds, built into `target/dist`. Nothing is published.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs;

use anyhow::Result;

use crate::shell::{Run, cargo, command, root, target};
use crate::venv::Venv;

pub(crate) fn build() -> Result<()> {
    let (dist, name) = (target().join("dist"), format!("ryvas-{}-{ARCH}-{OS}", env!("CARGO_PKG_VERSION")));
    let folder = dist.join(&name);
    if dist.exists() {
        fs::remove_dir_all(&dist)?;
    }
    fs::create_dir_all(&folder)?;

    // The manual and the completions come from the program's own definition of its options.
    cargo("run --locked --release --package ryvas-cli --example manual --").arg(&folder).run()?;
    cargo("build --locked --release --package ryvas-cli --bins --examples").run()?;
    let program = format!("ryvas{EXE_SUFFIX}");
    fs::copy(target().join("release").join(&program), folder.join(&program))?;
    for file in ["README.md", "CHANGELOG.md", "LICENSE-APACHE", "LICENSE-MIT"] {
        fs::copy(root().join(file), folder.join(file))?;
    }
    command("tar", "-czf").args([&format!("{name}.tar.gz"), &name]).current_dir(&dist).run()?;
    fs::remove_dir_all(folder)?;

    let maturin = "build --locked --release --strip --out";
    Venv::tools()?.command("maturin", maturin).arg(&dist).run()?;

    cargo("package --locked --workspace --exclude ryvas-python --exclude ryvas-tests --exclude xtask")
        .run()?;
    for entry in fs::read_dir(target().join("package"))? {
        let entry = entry?;
        if entry.path().extension().is_some_and(|extension| extension == "crate") {
            fs::copy(entry.path(), dist.join(entry.file_name()))?;
        }
    }
    eprintln!("The release is in {}", dist.display());
    Ok(())
}
