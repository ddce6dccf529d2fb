//! Matrices, graphs, text and bare rows as inputs.

use crate::{GROUP_LABELS, folder, summary};

const MATRIX: &str = "0,1,9,9\n1,0,9,9\n9,9,0,2\n9,9,2,0\n";

#[test]
fn a_matrix_given_as_rows_gets_a_notice() {
    let folder = folder();
    folder.write("d.csv", MATRIX);
    folder.run("linkage d.csv -k 2").says(&["--as distances"]);
    let ran = folder.run("dbscan d.csv --as distances --eps 1.5 --min-points 2");
    assert_eq!(ran.labels(), [0, 0, -1, -1]);
    assert!(!ran.stderr.contains("--as distances"));
}

#[test]
fn a_matrix_can_be_narrowed_by_a_table_beside_it() {
    let folder = folder();
    folder.write("d.csv", MATRIX);
    folder.write("rows.csv", "name,side\nw,l\nx,r\ny,r\nz,r\n");
    let ran = folder.run("dbscan d.csv --as distances --rows rows.csv --within side --eps 2 --min-points 2");
    assert_eq!(ran.stdout.lines().next(), Some("name,side,cluster,role"));
    assert_eq!(ran.labels(), [-1, -1, 0, 0]);
    folder.refuse("kmeans vectors.npy -k 2 --rows rows.csv", 1, &["600", "4"]);
}

#[test]
fn a_saved_graph_gives_the_result_of_its_rows() {
    let folder = folder();
    for file in ["g.mtx", "g.edges", "g.csv"] {
        folder.run(&format!("graph groups.csv --kind radius --eps 2 -o {file}"));
        assert_eq!(
            folder.run(&format!("dbscan {file} --eps 2 --min-points 2")).labels(),
            GROUP_LABELS,
            "{file}"
        );
    }
    folder.run("graph vectors.npy --kind snn --neighbors 20 -o snn.mtx");
    let options = "--min-shared 7 --min-points 10";
    assert_eq!(
        folder.run(&format!("snn snn.mtx {options}")).column("role"),
        folder.run(&format!("snn vectors.npy --neighbors 20 {options}")).column("role")
    );
}

#[test]
fn foreign_weights_are_asked_about_where_they_matter() {
    let folder = folder();
    folder.write("g.edges", "ann bob 1\nbob cy 1\ncy dee 9\n");
    folder.refuse("dbscan g.edges --eps 2 --min-points 2", 1, &["--edges distances"]);
    let ran = folder.run("dbscan g.edges --edges distances --eps 2 --min-points 2");
    assert_eq!((ran.column("row")[3].as_str(), ran.labels()), ("dee", vec![0, 0, 0, -1]));
    folder.run("leiden g.edges").says(&["similarities", "modularity"]);
}

#[test]
fn text_clusters_are_named_by_their_terms() {
    let folder = folder();
    folder.write("t.txt", "red apple pie\nred apple tart\napple jam\nfast blue car\nfast blue bus\n");
    let terms = &summary(&folder, "kmeans t.txt --format text -k 2")["terms"];
    assert_eq!((&terms[0][0], &terms[1][0]), (&"apple".into(), &"blue".into()));
    folder.write("x.csv", "0\n0.1\n0.2\n9\n9.1\n");
    folder.run("svd x.csv --rank 1 -o x.npy");
    folder.write("rows.csv", format!("about\n{}", folder.read("t.txt")));
    folder.run("kmeans x.npy -k 2 --rows rows.csv --text about").says(&["apple", "blue"]);
}

#[test]
fn columns_of_bare_rows_are_chosen_by_number() {
    let folder = folder();
    assert_eq!(summary(&folder, "kmeans vectors.npy -k 2 --ignore 1,32")["features"], 30);
    folder.refuse("kmeans vectors.npy -k 2 --columns 33", 1, &["1 to 32"]);
}

#[test]
fn a_table_of_neighbours_is_a_graph_and_rows_of_numbers_are_not() {
    let folder = folder();
    folder.run("knn groups.csv --neighbors 2 -o near.csv");
    let ran = folder.run("dbscan near.csv --edges distances --eps 2 --min-points 2");
    assert_eq!(ran.labels(), GROUP_LABELS);
    assert_eq!(folder.run("leiden near.csv").says(&["read as a graph"]).labels().len(), 8);
    folder.refuse("partition shapes.csv -k 2", 1, &["ryvas graph"]);
    folder.refuse("partition vectors.npy -k 2", 1, &["ryvas graph"]);
}
