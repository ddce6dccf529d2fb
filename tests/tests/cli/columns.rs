//! Which rows and columns are used, and how they come back.

use serde_json::json;

use crate::{GROUP_LABELS, GROUPS, folder, npy, summary};

#[test]
fn a_table_comes_back_with_its_cells_and_a_cluster_column() {
    let folder = folder();
    folder.write("odd.csv", "zip,note,x\n00120,\"a, \"\"b\"\"\",1.50\n00130,=1+1,1.60\n00140,c,9e0\n");
    let ran = folder.run("dbscan odd.csv --columns x --eps 1 --min-points 2");
    let expected = "zip,note,x,cluster,role\n00120,\"a, \"\"b\"\"\",1.50,0,core\n00130,=1+1,1.60,0,core\n00140,c,9e0,-1,noise\n";
    assert_eq!(ran.stdout, expected);
    ran.says(&["3 rows", "1 cluster", "1 noise", "euclidean", "zip, note"]);
}

#[test]
fn other_inputs_give_row_numbers_and_npy_gives_bare_labels() {
    let folder = folder();
    let ran = folder.run("kmeans vectors.npy -k 6");
    assert!(ran.stdout.starts_with("row,cluster\n0,"));
    folder.run("kmeans vectors.npy -k 6 -o labels.npy");
    let (header, labels) = npy(&folder, "labels.npy");
    assert!(header.contains("<i4") && header.contains("(600,)"), "{header}");
    assert_eq!(labels, ran.labels());
}

#[test]
fn names_dates_and_earlier_results_are_carried() {
    let folder = folder();
    folder.write(
        "t.csv",
        "id,day,density,x\n1,2024-01-01,0,0\n2,2024-03-01,0,1\n3,2024-01-02,9,9\n4,2024-03-02,9,8\n",
    );
    folder.run("hdbscan t.csv --min-size 2 -o first.csv");
    let second = summary(&folder, "kmeans first.csv -k 2 -o second.csv");
    assert_eq!(second["columns"], json!(["density", "x"]));
    assert_eq!(second["carried"][0], json!({"column": "id", "reason": "names the rows"}));
    assert_eq!(second["carried"][1], json!({"column": "day", "reason": "dates"}));
    assert!(
        folder.read("second.csv").starts_with("id,day,density,x,cluster,strength,outlier_score,cluster_2\n")
    );
    assert_eq!(folder.run("kmeans t.csv -k 2 --columns day").labels(), [0, 1, 0, 1]);
}

#[test]
fn the_metric_follows_the_columns() {
    let folder = folder();
    for (input, metric) in [
        ("shapes.csv --columns 1,Y", "euclidean"),
        ("survey.csv", "matching"),
        ("customers.csv", "gower"),
        ("reviews.csv", "cosine"),
        ("documents.txt", "cosine"),
        ("baskets.txt --format baskets", "jaccard"),
    ] {
        assert_eq!(summary(&folder, &format!("knn {input} --neighbors 2"))["metric"], metric, "{input}");
    }
    assert_eq!(summary(&folder, "rock survey.csv -k 4")["metric"], "jaccard");
    assert_eq!(summary(&folder, "dbscan places.csv --eps 3km")["metric"], "haversine");
}

#[test]
fn types_override_what_is_inferred() {
    let folder = folder();
    folder.write("t.csv", "zip,tier\n1,low\n2,high\n900,middle\n1,low\n2,high\n");
    let nearest = |options: &str| {
        folder.run(&format!("knn t.csv --neighbors 4 {options}")).column("distance")[..4].to_vec()
    };
    assert_eq!(
        nearest("--columns zip --types zip=category"),
        ["0", "1", "1", "1"].map(|it| format!("{it}.0"))
    );
    assert_eq!(nearest("--columns tier --types tier=ordinal:low/middle/high"), ["0.0", "0.5", "1.0", "1.0"]);
    folder.run("knn t.csv --columns tier --types tier=ordinal").says(&["ordered high, low, middle"]);
    folder.refuse("knn t.csv --types tier=ordinal:low/high", 1, &["line 4", "tier"]);
}

#[test]
fn scaling_weighing_and_reducing_change_the_distances() {
    let folder = folder();
    folder.write("t.csv", "a,b\n0,0\n0,1\n0,0\n0,1\n100,0\n200,1\n300,0\n400,1\n");
    let labels = |options: &str| folder.run(&format!("kmeans t.csv -k 2 {options}")).labels();
    let by_b = [0, 1, 0, 1, 0, 1, 0, 1];
    assert_ne!(labels(""), by_b);
    assert_eq!(labels("--scale range"), by_b);
    assert_eq!(labels("--column-weights b=10000"), by_b);
    assert_eq!(labels("--column-weights 0,1"), by_b);
    assert_eq!(labels("--reduce 1"), labels("--columns a"));
}

#[test]
fn missing_cells_are_named_dropped_or_filled() {
    let folder = folder();
    folder.write("t.csv", "x,y\n0,0\n0,1\n9,NA\n9,9\n,9\n9,8\n");
    folder.refuse("kmeans t.csv -k 2", 1, &["t.csv", "line 4", "column y", "2 rows", "--missing drop"]);
    folder.refuse("dbscan t.csv --scale standard", 1, &["line 4", "gower"]);
    let dropped = folder.run("kmeans t.csv -k 2 --missing drop");
    assert_eq!(dropped.says(&["2 left out", "line 4, line 6"]).labels(), [0, 0, -1, 1, -1, 1]);
    assert_eq!(folder.run("kmeans t.csv -k 2 --missing mean").labels(), [1, 1, 0, 0, 0, 0]);
    assert_eq!(folder.run("kmedoids t.csv -k 2 --metric gower").labels(), [1, 1, 0, 0, 0, 0]);
}

#[test]
fn where_leaves_the_other_rows_in_the_output() {
    let folder = folder();
    folder.run("dbscan groups.csv --eps 2 --min-points 2 -o first.csv");
    let ran = folder.run("kmeans first.csv -k 2 --where cluster!=-1");
    assert_eq!(ran.column("cluster_2"), GROUP_LABELS.map(|label| label.to_string()));
    let neighbors = folder.run("knn first.csv --neighbors 1 --id name --where cluster=0 --where name!=e");
    assert_eq!(
        (neighbors.column("source"), neighbors.column("distance").len()),
        (["d", "f", "g"].map(String::from).to_vec(), 3)
    );
    folder.refuse("kmeans first.csv -k 2 --where role=edge", 1, &["role=edge", "core, noise"]);
}

#[test]
fn within_refines_the_given_groups_however_small() {
    let folder = folder();
    folder.write("t.csv", "g,x\na,0\nb,0\na,1\nb,1\na,9\nb,9\nb,9.5\nc,0\n,3\n");
    assert_eq!(
        folder.run("kmeans t.csv -k 2 --within g").says(&["line 10"]).labels(),
        [0, 1, 0, 1, 3, 2, 2, 4, -1]
    );
    let groups = ["a", "b", "a", "b", "a", "b", "b", "c", ""];
    for method in [
        "kmedoids -k 3",
        "linkage -k 3",
        "linkage",
        "dbscan",
        "hdbscan",
        "jarvis-patrick --neighbors 3 --min-shared 2",
        "snn --neighbors 5",
        "snn",
        "chameleon -k 2",
        "chameleon --neighbors 4",
        "opossum -k 2 --metric euclidean",
        "leiden",
    ] {
        let labels = folder.run(&format!("{method} t.csv --within g")).labels();
        for (a, b) in (0..9).flat_map(|a| (0..a).map(move |b| (a, b))) {
            assert!(
                labels[a] < 0 || labels[a] != labels[b] || groups[a] == groups[b],
                "{method}: {labels:?}"
            );
        }
    }
    let neighbors = folder.run("knn t.csv --within g --neighbors 3");
    assert_eq!(neighbors.column("target")[..5], ["2", "4", "3", "5", "6"]);
    assert_eq!(summary(&folder, "graph t.csv --within g --neighbors 3")["edges"], 3 + 6);
}

#[test]
fn weights_count_as_copies_or_are_refused() {
    let folder = folder();
    folder.write("t.csv", "x,w\n0,5\n10,1\n");
    assert_eq!(folder.run("dbscan t.csv --weights w --eps 1 --min-points 5").labels(), [0, -1]);
    folder.refuse("leiden t.csv --weights w", 2, &["--weights", "leiden"]);
    folder.write("t.csv", "x,w\n0,5\n10,-1\n");
    folder.refuse("dbscan t.csv --weights w", 1, &["line 3", "at least 0"]);
}

#[test]
fn noise_can_be_attached_and_keeps_its_role() {
    let ran = folder().pipe("dbscan - --eps 2 --min-points 2 --attach-noise", GROUPS);
    assert_eq!((ran.labels()[7], ran.column("role")[7].as_str()), (0, "noise"));
}

#[test]
fn a_bound_squeezes_the_distances() {
    let folder = folder();
    assert_eq!(folder.run("knn groups.csv --neighbors 1 --bound 1").column("distance")[0], "0.5");
    assert_eq!(folder.run("dbscan groups.csv --bound 2 --eps 0.5 --min-points 2").labels(), GROUP_LABELS);
}
