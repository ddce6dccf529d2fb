//! Files that earlier releases wrote still open, and mean the same. See `tests/fixtures/README.md`.

use std::fs;

use ryvas_tests::{Folder, root};

#[test]
fn files_of_every_release_still_give_their_results() {
    let releases = fs::read_dir(root().join("tests/fixtures")).unwrap().map(|entry| entry.unwrap().path());
    let mut checks = 0;
    for release in releases.filter(|path| path.is_dir()) {
        let folder = Folder::default();
        for file in fs::read_dir(&release).unwrap().map(Result::unwrap) {
            fs::copy(file.path(), folder.path(file.file_name())).unwrap();
        }
        for check in folder.read("checks.txt").lines() {
            let (command, expected) = check.split_once(" => ").unwrap();
            let (column, cells) = expected.split_once(' ').unwrap();
            assert_eq!(
                folder.run(command).column(column).join(" "),
                cells,
                "{}: {command}",
                release.display()
            );
            checks += 1;
        }
    }
    assert!(checks > 0, "there are no fixtures");
}
