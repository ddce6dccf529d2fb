//! Each method's own options and outputs.

use serde_json::json;

use crate::{CLUSTERERS, folder, npy, summary};

#[test]
fn each_method_finds_the_planted_groups() {
    let folder = folder();
    for method in ["dbscan", "hdbscan", "chameleon -k 6"] {
        folder.run(&format!("{method} shapes.csv --ignore shape -o found.csv"));
        let agreement =
            summary(&folder, "score found.csv --truth shape --noise omit")["adjusted_rand"].as_f64();
        assert!(agreement > Some(0.8), "{method}: {agreement:?}");
    }
    let truth = folder.run("kmeans vectors.npy -k 6").labels();
    for method in
        ["kmedoids -k 6", "linkage", "linkage --method bisecting -k 6", "leiden", "hdbscan --attach-noise"]
    {
        assert_eq!(folder.run(&format!("{method} vectors.npy")).labels(), truth, "{method}");
    }
    assert_eq!(summary(&folder, "leiden friends.edges")["clusters"], 5);
    assert_eq!(summary(&folder, "rock baskets.txt -k 4 --theta 0.2")["clusters"], 4);
}

#[test]
fn approximate_changes_nothing_but_the_search() {
    let folder = folder();
    // On so few rows the search is exact.
    for method in [
        "leiden",
        "leiden --weighting rank",
        "snn",
        "jarvis-patrick",
        "chameleon",
        "opossum -k 6",
        "manifold",
        "knn",
    ] {
        let output = |option| folder.run(&format!("{method} shapes.csv --ignore shape {option}")).stdout;
        assert!(output("") == output("--approximate"), "{method}");
    }
}

#[test]
fn threads_do_not_change_a_byte() {
    let folder = folder();
    for line in CLUSTERERS {
        let output = |threads| folder.run(&format!("{line} --threads {threads}")).stdout;
        assert!(output(1) == output(3), "{line}");
    }
}

#[test]
fn derived_parameters_are_named() {
    let folder = folder();
    let found = summary(&folder, "dbscan shapes.csv --ignore shape --min-points 8");
    assert_eq!((&found["derived"], &found["parameters"]["min_points"]), (&json!(["eps"]), &json!(8)));
    assert_eq!(found["curve"]["chosen"][1], found["parameters"]["eps"]);
    folder.run("snn vectors.npy").says(&["neighbors", "min-shared", "min-points", "(derived)"]);
}

#[test]
fn k_is_chosen_from_a_range_and_the_curve_is_kept() {
    let folder = folder();
    for line in [
        "kmeans -k 2..12",
        "kmeans -k 2..12 --choose silhouette",
        "kmedoids -k 2..12",
        "linkage -k 2..12 --choose elbow",
    ] {
        let found = summary(&folder, &format!("{line} vectors.npy"));
        assert_eq!((&found["clusters"], &found["chosen_k"]), (&json!(6), &json!(6)), "{line}");
        assert_eq!(found["curve"]["points"].as_array().map(Vec::len), Some(11), "{line}");
    }
}

#[test]
fn centres_are_written_and_read_in_the_inputs_units() {
    let folder = folder();
    folder.write("t.csv", "x,y\n0,100\n2,300\n4,200\n50,9000\n52,9200\n");
    let labels = folder.run("kmeans t.csv -k 2 --scale standard --centers c.csv").labels();
    assert_eq!(folder.read("c.csv"), "x,y\n2.0,200.0\n51.0,9100.0\n");
    assert_eq!(folder.run("kmeans t.csv --scale standard --init c.csv --max-rounds 0").labels(), labels);
    folder.refuse("kmeans vectors.npy --init c.csv", 1, &["--init"]);
    folder.write("years.csv", "2023,2024\n0,1\n1,0\n50,50\n");
    for input in ["vectors.npy", "years.csv --header yes"] {
        let labels = folder.run(&format!("kmeans {input} -k 2 --centers c.csv")).labels();
        assert_eq!(folder.run(&format!("kmeans {input} --init c.csv")).labels(), labels, "{input}");
    }
}

#[test]
fn medoids_are_named() {
    let found = summary(&folder(), "kmedoids groups.csv -k 3 --id name --where name!=e");
    assert_eq!((&found["medoids"], &found["medoid_rows"]), (&json!(["a", "f", "h"]), &json!([0, 5, 7])));
}

#[test]
fn a_nearly_empty_row_is_no_medoid() {
    let folder = folder();
    folder.write("t.csv", "kind,x,y\na,0,0\na,1,1\na,2,2\na,,\nb,9,9\nb,8,8\nb,7,7\n");
    let found = summary(&folder, "kmedoids t.csv -k 2");
    assert_eq!((&found["medoid_rows"], &found["sizes"]), (&json!([1, 5]), &json!([4, 3])));
}

#[test]
fn a_saved_tree_is_cut_again() {
    let folder = folder();
    for file in ["tree.json", "tree.npy", "tree.csv"] {
        let built = folder.run(&format!("linkage groups.csv --method single -k 3 --tree {file}"));
        built.says(&["cut height from", "inversions"]);
        for way in ["-k 3", "--height 5", "--choose silhouette --data groups.csv"] {
            assert_eq!(folder.run(&format!("cut {file} {way}")).labels(), built.labels(), "{file} {way}");
        }
    }
    assert_eq!(folder.run("cut tree.json --nodes 7,13").labels(), [0, 0, 0, 0, 0, 0, 0, 1]);
    assert_eq!(folder.run("cut tree.json -k 2").column("row")[7], "h");
    folder.refuse("cut tree.json --choose elbow", 1, &["--data"]);
    folder.run("linkage groups.csv --tree tree.nwk");
    assert!(folder.read("tree.nwk").contains("h:"));
}

#[test]
fn a_tree_over_parts_or_over_some_rows_is_cut_into_rows() {
    let folder = folder();
    for line in ["chameleon shapes.csv --ignore shape", "linkage shapes.csv --where shape!=noise"] {
        let built = folder.run(&format!("{line} -k 6 --tree tree.json"));
        assert_eq!(folder.run("cut tree.json -k 6").labels(), built.labels(), "{line}");
    }
}

#[test]
fn an_inversion_is_reported() {
    let folder = folder();
    folder.write("t.csv", "x,y\n1.01,1\n5,1\n3,4.4641\n");
    let ran = folder.run("linkage t.csv --method centroid -k 2");
    assert_eq!(ran.says(&["1 inversion"]).labels(), [0, 0, 1]);
}

#[test]
fn a_partition_is_written_as_gpmetis_does() {
    let folder = folder();
    let found = summary(&folder, "partition network.graph -k 4 -o network.part");
    assert!(found["balance"].as_f64() <= Some(1.03));
    assert_eq!(folder.read("network.part").lines().count(), 400);
    assert_eq!(summary(&folder, "score network.part --data network.graph")["cut"], found["cut"]);
    folder.write("two.graph", "2 1 10\n1 2\n9 1\n");
    assert_eq!(folder.run("partition two.graph -k 2").says(&["balance is impossible"]).labels(), [0, 1]);
}

#[test]
fn neighbours_come_as_a_matrix_or_as_edges() {
    let folder = folder();
    folder.write("t.csv", "x\n0\n1\n3\n");
    folder.run("knn t.csv --neighbors 2 -o n.npy");
    let (header, rows) = npy(&folder, "n.npy");
    assert!(header.contains("(3, 2)"), "{header}");
    assert_eq!(rows, [1, 2, 0, 2, 1, 0]);
    assert_eq!(
        folder.run("knn t.csv --neighbors 1").stdout,
        "source,target,distance\n0,1,1.0\n1,0,1.0\n2,1,2.0\n"
    );
    for (kind, edges) in [
        ("knn --neighbors 1", 2),
        ("directed --neighbors 1", 3),
        ("mutual --neighbors 1", 1),
        ("mst", 2),
        ("radius --eps 1", 1),
    ] {
        assert_eq!(summary(&folder, &format!("graph t.csv --kind {kind}"))["edges"], edges, "{kind}");
    }
}

#[test]
fn svd_gives_rows_values_and_components() {
    let folder = folder();
    folder.write("t.csv", "x,y\n3,0\n0,4\n0,0\n");
    let ran = folder.run("svd t.csv --rank 1 --values v.csv --components c.csv");
    let numbers = |text: &str| -> Vec<i64> {
        text.lines()
            .skip(1)
            .flat_map(|line| line.split(','))
            .map(|cell| cell.parse::<f64>().unwrap().round() as i64)
            .collect()
    };
    assert_eq!(
        [&ran.stdout, &folder.read("v.csv"), &folder.read("c.csv")].map(|text| numbers(text)),
        [vec![0, 4, 0], vec![4], vec![0, 1]]
    );
    assert_eq!(summary(&folder, "svd t.csv --rank 1")["frobenius_error"].as_f64().map(f64::round), Some(3.0));
}
