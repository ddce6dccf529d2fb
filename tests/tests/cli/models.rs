//! `--save` and `assign`.

use crate::{CLUSTERERS, folder};

#[test]
fn fitted_rows_get_their_labels_back() {
    let folder = folder();
    let prepared = [
        "kmeans customers.csv --ignore plan,channel --missing mean --scale standard --reduce 3 -k 4",
        "kmeans reviews.csv -k 4",
        "hdbscan customers.csv --column-weights age=2",
        "kmedoids customers.csv -k 2 --within plan --missing drop",
        "dbscan places.csv --eps 3km --attach-noise",
        "dbscan places.csv --metric haversine --bound 3000 --eps 0.5",
        "linkage baskets.txt --format baskets -k 4",
    ];
    for line in CLUSTERERS.iter().chain(&prepared) {
        let fitted = folder.run(&format!("{line} --save model")).labels();
        let input = line.split(' ').nth(1).unwrap();
        let assigned = folder.run(&format!("assign {input} --model model")).labels();
        let same = fitted.iter().zip(&assigned).filter(|(a, b)| a == b).count();
        assert!(same * 100 >= fitted.len() * 99, "{line}: {same} of {}", fitted.len());
    }
}

#[test]
fn new_rows_are_matched_by_column_name_and_keep_the_fitted_numbers() {
    let folder = folder();
    folder.write("new.csv", "Y,extra,x\n0.5,p,0.2\n0.4,q,0.1\n50.2,r,50.1\n-900,s,900\n");
    for method in [
        "dbscan --eps 2 --min-points 2",
        "hdbscan --min-size 3 --where name!=h",
        "snn --neighbors 2 --min-shared 1 --min-points 2",
    ] {
        folder.run(&format!("{method} groups.csv --save model"));
        assert_eq!(folder.run("assign new.csv --model model").labels(), [1, 1, 0, -1], "{method}");
    }
    folder.write("short.csv", "x,z\n1,2\n");
    folder.refuse("assign short.csv --model model", 1, &["short.csv", "y"]);
    folder.write("holes.csv", "x,y\n1,2\n3,\n");
    folder.refuse("assign holes.csv --model model", 1, &["line 3", "column y"]);
}

#[test]
fn an_unseen_category_matches_nothing() {
    let folder = folder();
    folder.write("t.csv", "a,b\nu,p\nu,p\nu,p\nv,q\nv,q\n");
    folder.write("new.csv", "a,b\nv,q\nw,r\nt,p\nu,\n");
    folder.run("dbscan t.csv --eps 0.1 --min-points 2 --save model");
    assert_eq!(folder.run("assign new.csv --model model").labels(), [1, -1, -1, -1]);
}

#[test]
fn a_damaged_or_later_model_is_refused() {
    let folder = folder();
    folder.run("kmeans groups.csv -k 2 --save model");
    let bytes = std::fs::read(folder.path("model")).unwrap();
    let changed = |at: usize| {
        let mut bytes = bytes.clone();
        bytes[at] ^= 2;
        bytes
    };
    let cases = [
        (bytes[..bytes.len() - 1].to_vec(), "damaged"),
        (changed(bytes.len() - 9), "damaged"),
        (changed(12), "version 3"),
        (changed(0), "not a model"),
    ];
    for (bytes, phrase) in cases {
        folder.write("bad", bytes);
        folder.refuse("assign groups.csv --model bad", 1, &["bad: ", phrase]);
    }
    folder.refuse("leiden network.graph --save model", 1, &["--save"]);
}

#[test]
fn an_input_of_many_batches_is_labelled_and_located_as_a_whole() {
    let folder = folder();
    folder.run("dbscan groups.csv --eps 2 --min-points 2 --missing drop --save model");
    folder.write("new.csv", format!("x,y\n{}3,\n", "0,0\n50,50\n9,9\n".repeat(200_000)));
    let ran = folder.run("assign new.csv --model model");
    assert!(ran.says(&["line 600002"]).labels() == [[1, 0, -1].repeat(200_000), vec![-1]].concat());

    folder.write("t.txt", "red apple\nred apple\nblue car\n");
    folder.run("kmeans t.txt --format text -k 2 --save model");
    folder.write(
        "new.txt",
        "one of the apples is red\na big old car in the street\nnothing known\n".repeat(40_000),
    );
    assert!(folder.run("assign new.txt --model model").labels() == [0, 1, -1].repeat(40_000));
}
