use std::fs;
use std::path::Path;

use ryvas_minhash::{Control, Description, Error, Index, Match, MinHash, Result, build_index, fingerprints};

use crate::{families, with_threads};

fn minhash() -> MinHash {
    MinHash::new(21).unwrap().with_seed(5)
}

fn build(path: &Path, sets: &Vec<Vec<u64>>, control: &Control) -> Result<()> {
    let names: Vec<String> = (0..sets.len()).map(|row| format!("näme {}", row / 2)).collect();
    build_index(
        path,
        sets,
        &minhash(),
        &Description { note: "baskets", names: Some(&|row| &names[row]) },
        control,
    )
}

#[test]
fn an_index_ten_times_the_budget_answers_as_a_scan_does() {
    let (folder, mut sets) = (tempfile::tempdir().unwrap(), families(40_000, 1));
    // Copies, and rows with a common element, make lists of many pages.
    (0..40_000).step_by(90).for_each(|row| sets[row] = vec![1, 2, 3]);
    (1..40_000).step_by(70).for_each(|row| sets[row] = vec![1, 2, row as u64]);
    let (tight, roomy) = (folder.path().join("tight"), folder.path().join("roomy"));
    with_threads(7, || build(&tight, &sets, &Control::default().with_max_memory(1 << 20))).unwrap();
    with_threads(2, || build(&roomy, &sets, &Control::default())).unwrap();
    assert!(
        fs::metadata(&tight).unwrap().len() > 10 << 20
            && fs::read(&tight).unwrap() == fs::read(&roomy).unwrap()
    );
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);

    let (index, all) =
        (Index::open(&tight).unwrap(), fingerprints(&sets, &minhash(), &Control::default()).unwrap());
    for row in (0..40).chain((0..40_000).step_by(1999)).chain([39_999]) {
        assert_eq!(index.fingerprint(row).unwrap(), all.row(row));
        for threshold in [0.01, 0.3, 14.0 / 21.0, 1.0] {
            assert_eq!(
                index.similar(all.row(row), threshold).unwrap(),
                all.similar(all.row(row), threshold).unwrap()
            );
        }
    }
    assert_eq!(index.similar(&[0; 21], 0.01).unwrap(), all.similar(&[0; 21], 0.01).unwrap());
    assert_eq!(
        (index.len(), index.minhash(), index.note().unwrap().as_str()),
        (40_000, &minhash(), "baskets")
    );
    assert_eq!(index.name(39_999).unwrap().as_deref(), Some("näme 19999"));
    assert_eq!((index.find("näme 777").unwrap(), index.find("nobody").unwrap()), (Some(1554), None));
    assert!(index.fingerprint(40_000).is_err() && index.similar(&[0; 20], 0.5).is_err());
}

#[test]
fn sizes_at_the_edges_of_pages() {
    let folder = tempfile::tempdir().unwrap();
    for rows in [0, 1, 127, 128, 254] {
        let (path, sets) = (folder.path().join("index"), (0..rows).map(|row| vec![row]).collect::<Vec<_>>());
        build_index(&path, &sets, &minhash(), &Description::default(), &Control::default()).unwrap();
        let index = Index::open(&path).unwrap();
        assert_eq!((index.similar(&[7; 21], 0.01).unwrap(), index.find("0").unwrap()), (vec![], None));
        for row in 0..rows as u32 {
            let query = index.fingerprint(row as usize).unwrap();
            assert_eq!(index.similar(&query, 0.01).unwrap(), [Match { row, similarity: 1.0 }]);
        }
    }
}

#[test]
fn damage_gives_an_error_or_the_right_answer() {
    let (folder, control) = (tempfile::tempdir().unwrap(), Control::default());
    let path = folder.path().join("index");
    let bytes_of =
        |seed| build(&path, &families(200, seed), &control).map(|()| fs::read(&path).unwrap()).unwrap();
    let (other, whole) = (bytes_of(3), bytes_of(2));
    let answer = |bytes: &[u8]| {
        fs::write(&path, bytes).unwrap();
        let index = Index::open(&path)?;
        let ask = |row| Ok((index.name(row)?, index.similar(&index.fingerprint(row)?, 0.01)?));
        Ok::<_, Error>((index.note()?, (0..200).step_by(10).map(ask).collect::<Result<Vec<_>>>()?))
    };
    let (expected, mut errors) = (answer(&whole).unwrap(), 0);
    for at in (0..80).chain((80..whole.len()).step_by(997)) {
        let (mut flipped, mut foreign, page) = (whole.clone(), whole.clone(), at / 1024 * 1024);
        flipped[at] ^= 4;
        foreign[page..page + 1024].copy_from_slice(&other[page..page + 1024]);
        for bytes in [flipped, foreign] {
            answer(&bytes).map_or_else(|_| errors += 1, |found| assert_eq!(found, expected));
        }
        assert!(answer(&whole[..at]).is_err());
    }
    assert!(errors > 280);
    assert!(answer(b"name,value\n").unwrap_err().to_string().contains("not a ryvas index"));
    assert!(answer(&[&whole[..8], &[2], &whole[9..]].concat()).unwrap_err().to_string().contains("format 2"));
}

#[test]
fn a_failed_build_leaves_the_old_file() {
    let (folder, sets) = (tempfile::tempdir().unwrap(), families(300, 4));
    let (path, control) = (folder.path().join("index"), Control::default());
    fs::write(&path, "old").unwrap();
    let handle = control.clone();
    let late = control.with_progress(move |stage, done, _| {
        if stage == "merging runs" && done > 9 {
            handle.cancel()
        }
    });
    assert_eq!(build(&path, &sets, &late), Err(Error::Cancelled));
    assert!(matches!(
        build(&path, &sets, &Control::default().with_max_memory(999)),
        Err(Error::OverBudget { .. })
    ));
    assert!(fs::read(&path).unwrap() == b"old" && fs::read_dir(folder.path()).unwrap().count() == 1);
}
