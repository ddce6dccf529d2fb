//! Outputs appear whole or not at all, and compressed inputs are bounded.

use std::io::Write;

use ryvas_io::{read, read_labels, write_labels};

use super::*;

#[test]
fn a_failed_write_leaves_the_old_file_and_no_other() {
    let folder = Folder::new();
    folder.put("out.csv", "old");
    let failing = |out: &mut (dyn Write + Send)| {
        out.write_all(&[b'x'; 1 << 20]).and(Err(std::io::Error::other("full")))
    };
    fails(folder.target("out.csv").write(failing), "out.csv: cannot write it: full");
    assert_eq!((folder.text("out.csv"), folder.path("").read_dir().unwrap().count()), ("old".into(), 1));
}

#[test]
fn an_input_is_never_replaced() {
    let folder = Folder::new();
    let input = folder.put("in.csv", "x");
    std::fs::hard_link(&input, folder.path("link.csv")).unwrap();
    for name in ["in.csv", "./in.csv", "link.csv"] {
        fails(Target::new(folder.path(name), &[&input]), "never replaced");
    }
    fails(Target::new(&input, &[&folder.path("")]), "never replaced");
    fails(Target::new(folder.path("no/out.csv"), &[]), "folder does not exist");
}

#[test]
fn labels_round_trip() {
    let (folder, labels) = (Folder::new(), Vec::from_iter((-1..12).rev()));
    for name in ["l.npy", "l.part", "l.csv", "l.tsv.gz", "l.jsonl.zst"] {
        write_labels(&folder.target(name), &labels).unwrap();
        assert_eq!(
            read_labels(folder.path(name), None, &ReadOptions::default()).unwrap().labels,
            labels,
            "{name}"
        );
    }
    assert!(
        folder.text("l.part").starts_with("11\n10\n")
            && folder.text("l.csv").starts_with("row,cluster\n0,11\n")
    );
    let named = read_labels(folder.put("l.txt", "T cell\nB cell\nT cell\n\n"), None, &ReadOptions::default())
        .unwrap();
    assert_eq!((named.labels, named.names.get(0)), (vec![1, 0, 1], "B cell"));
    fails(write_labels(&folder.target("l.png"), &labels), "cannot be written as .png");
}

#[test]
fn compressed_files_that_are_cut_or_too_large() {
    let folder = Folder::new();
    for name in ["l.csv.gz", "l.csv.zst"] {
        write_labels(&folder.target(name), &Vec::from_iter(0..1000)).unwrap();
        let bytes = std::fs::read(folder.path(name)).unwrap();
        fails(read(folder.put(name, &bytes[..bytes.len() - 2]), &ReadOptions::default()), "cut short");
    }
    let frame = zstd::encode_all(&vec![b'\n'; 1 << 22][..], 1).unwrap();
    fails(
        read(folder.put("large.csv.zst", frame.repeat(1000)), &ReadOptions::default()),
        "expand past the limit",
    );
}
