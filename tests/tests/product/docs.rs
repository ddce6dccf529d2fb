//! Every `sh` block of the docs that calls `ryvas` runs as it is written.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use rayon::prelude::*;
use ryvas_tests::{binary, root};

/// The pages in the root, and all under `docs`.
fn pages() -> Vec<PathBuf> {
    let (mut folders, mut pages) = (vec![root().to_owned()], Vec::new());
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() && path.starts_with(root().join("docs")) {
                folders.push(path);
            } else if path.extension().is_some_and(|extension| extension == "md") {
                pages.push(path);
            }
        }
    }
    pages
}

/// The page's commands in their order. Those that build or install are left out, and `cargo run` is `ryvas`.
fn blocks(page: &str) -> Vec<String> {
    let blocks = page.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap_or_default());
    let is_set_up = |line: &&str| ["cargo ", "pip ", "git "].iter().any(|program| line.starts_with(program));
    let runnable = |block: &str| {
        let block = block.replace("cargo run --release -- ", "ryvas ");
        block.lines().filter(|line| !is_set_up(line)).collect::<Vec<_>>().join("\n")
    };
    let calls_ryvas =
        |block: &String| block.lines().any(|line| line.starts_with("ryvas ") || line.contains("| ryvas "));
    blocks.map(runnable).filter(calls_ryvas).collect()
}

/// Runs the blocks of one page in a fresh copy of the samples, and gives what went wrong.
fn faults(page: &Path, blocks: &[String]) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let (samples, programs) = (folder.path().join("docs/samples"), folder.path().join(".bin"));
    [&samples, &programs].into_iter().for_each(|path| fs::create_dir_all(path).unwrap());
    for sample in fs::read_dir(root().join("docs/samples")).unwrap().flatten() {
        fs::copy(sample.path(), samples.join(sample.file_name())).unwrap();
    }
    symlink(binary(), programs.join("ryvas")).unwrap();
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let fault = |block: &String| {
        let mut shell = Command::new("bash");
        shell.args(["-exo", "pipefail", "-c", block]).env("PATH", &path).current_dir(&folder);
        let output = shell.output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        let last_command = said.rsplit("\n+ ").next().unwrap_or_default();
        (!output.status.success()).then(|| format!("{}: {last_command}", page.display()))
    };
    blocks.iter().filter_map(fault).collect()
}

#[test]
fn every_example_runs() {
    let pages: Vec<_> =
        pages().into_iter().map(|page| (blocks(&fs::read_to_string(&page).unwrap()), page)).collect();
    assert!(
        pages.iter().filter(|(blocks, _)| !blocks.is_empty()).count() >= 10,
        "the examples were not found"
    );
    let faults: Vec<_> = pages.par_iter().flat_map(|(blocks, page)| faults(page, blocks)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_link_between_pages_leads_somewhere() {
    let mut broken = Vec::new();
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let prose: String = text.split('`').step_by(2).collect();
        let targets = prose.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        let is_broken = |target: &&str| !target.contains("://") && !page.with_file_name(target).exists();
        broken.extend(targets.filter(is_broken).map(|target| format!("{}: {target}", page.display())));
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}
