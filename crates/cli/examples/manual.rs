//! Writes the manual pages and shell completions into a folder: `manual FOLDER`.

use std::path::PathBuf;
use std::{env, fs, io};

use clap::ValueEnum;
use clap_complete::Shell;

fn main() -> io::Result<()> {
    let folder =
        PathBuf::from(env::args_os().nth(1).ok_or_else(|| io::Error::other("name the folder to write to"))?);
    let (pages, completions) = (folder.join("man"), folder.join("completions"));
    fs::create_dir_all(&pages)?;
    fs::create_dir_all(&completions)?;
    clap_mangen::generate_to(ryvas_cli::command(), &pages)?;
    for &shell in Shell::value_variants() {
        clap_complete::generate_to(shell, &mut ryvas_cli::command(), "ryvas", &completions)?;
    }
    Ok(())
}
