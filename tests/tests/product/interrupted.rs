//! A write that cannot finish harms nothing, and leaves nothing that looks complete.

use std::process::{Command, ExitStatus};

use ryvas_tests::{Folder, binary};

/// Each kind of output, with a command for which it takes several kilobytes.
const OUTPUTS: [(&str, &str); 11] = [
    ("kmeans shapes.csv --ignore shape -k 6 -o", "out.csv"),
    ("kmeans shapes.csv --ignore shape -k 6 -o", "out.csv.gz"),
    ("kmeans shapes.csv --ignore shape -k 6 -o", "out.npy"),
    ("kmeans shapes.csv --ignore shape -k 6 -o", "out.parquet"),
    ("kmeans shapes.csv --ignore shape -k 6 -o", "out.xlsx"),
    ("kmeans shapes.csv --ignore shape -k 6 --report", "out.html"),
    ("hdbscan shapes.csv --ignore shape --save", "out.model"),
    ("linkage vectors.npy -k 6 --tree", "out.json"),
    ("graph vectors.npy --kind knn -o", "out.mtx"),
    ("dedup documents.txt --keep", "out.txt"),
    ("index documents.txt -o", "out.index"),
];

/// Runs a command that may write only 2 blocks to a file. Past them its writes fail, as on a full disk, if the
/// shell's `preamble` ignores the signal; otherwise it is killed there and then.
fn run_with_little_room(folder: &Folder, preamble: &str, line: &str) -> (ExitStatus, String) {
    let script = format!("{preamble} ulimit -c 0; ulimit -f 2; exec \"$0\" {line} >/dev/null");
    let output =
        Command::new("sh").args(["-c", &script]).arg(binary()).current_dir(folder.path("")).output().unwrap();
    (output.status, String::from_utf8_lossy(&output.stderr).into_owned())
}

fn files(folder: &Folder) -> Vec<String> {
    let entries = std::fs::read_dir(folder.path("")).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().display().to_string()).collect();
    names.sort();
    names
}

#[test]
fn a_full_disk_is_an_error_that_leaves_the_earlier_output_and_nothing_else() {
    let folder = Folder::default();
    for (command, file) in OUTPUTS {
        folder.write(file, "earlier");
        let before = files(&folder);
        let (status, said) = run_with_little_room(&folder, "trap '' XFSZ;", &format!("{command} {file}"));
        assert!(status.code() == Some(1) && said.starts_with("error: "), "{file}: {status}, {said}");
        assert_eq!((folder.read(file), files(&folder)), ("earlier".into(), before), "{file}");
    }
}

#[test]
fn a_kill_in_mid_write_leaves_the_earlier_output_and_no_visible_file() {
    let folder = Folder::default();
    let visible = || files(&folder).into_iter().filter(|name| !name.starts_with('.')).collect::<Vec<_>>();
    for (command, file) in OUTPUTS {
        folder.write(file, "earlier");
        let before = visible();
        let (status, said) = run_with_little_room(&folder, "", &format!("{command} {file}"));
        assert_eq!(status.code(), None, "{file}: {said}");
        assert_eq!((folder.read(file), visible()), ("earlier".into(), before), "{file}");
    }
}
