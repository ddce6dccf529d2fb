//! Inputs that have broken other clustering tools, from file to file. Those that reach every clusterer are in
//! the contract.

use ryvas_tests::Folder;
use serde_json::Value;

fn lines(count: usize, line: impl FnMut(usize) -> String) -> String {
    (0..count).map(line).map(|line| line + "\n").collect()
}

fn summary(folder: &Folder, line: &str) -> Value {
    folder.run(&format!("{line} --summary summary.json"));
    serde_json::from_str(&folder.read("summary.json")).unwrap()
}

/// Spreads rows evenly over 0 to 1, differently for each `column`.
fn spread(row: usize, column: usize) -> f64 {
    (row as f64 * ((column * column + 2) as f64 + 0.5).sqrt()).fract()
}

#[test]
fn a_matrix_that_cannot_fit_is_refused_before_it_is_made() {
    let folder = Folder::default();
    folder.write("rows.csv", lines(92_683, |row| format!("{},{}", spread(row, 0), spread(row, 1))));
    folder.refuse("knn rows.csv --neighbors 92682 --max-memory 1G", 1, &["GiB", "budget"]);
    folder.refuse("graph rows.csv --kind radius --eps 2 --max-memory 64M", 1, &["budget"]);
}

#[test]
fn a_tree_that_is_one_long_chain_is_built_saved_cut_and_drawn() {
    let folder = Folder::default();
    folder.write("line.csv", format!("x\n{}", lines(200_000, |row| format!("{}.5", row * (row + 1) / 2))));
    let sizes = Value::from([199_998, 1, 1]);
    for tree in ["tree.nwk", "tree.json"] {
        let line =
            format!("linkage line.csv --method single -k 3 -o labels.npy --tree {tree} --plot tree.svg");
        assert_eq!(summary(&folder, &line)["sizes"], sizes);
        assert_eq!(
            summary(&folder, &format!("cut {tree} -k 3 -o labels.npy --report tree.html"))["sizes"],
            sizes
        );
    }
    assert!(folder.read("tree.svg").len() + folder.read("tree.html").len() < 1_000_000);
}

#[test]
fn the_map_of_a_large_graph_shows_a_sample() {
    let folder = Folder::default();
    let edges = |row: usize| format!("{row} {}\n{row} {}", (row + 2) % 30_000, (row + 14) % 30_000);
    folder.write("rings.edges", lines(30_000, edges));
    folder.run("partition rings.edges -k 2 -o labels.npy --plot rings.svg");
    assert!((19_000..20_100).contains(&folder.read("rings.svg").matches("h.01").count()));
}

#[test]
fn a_flawed_matrix_is_refused_with_both_rows_named() {
    let folder = Folder::default();
    for matrix in ["0,1,2\n1,0,NaN\n2,NaN,0\n", "0,1,2\n1,0,3\n2,4,0\n"] {
        folder.write("matrix.csv", matrix);
        for method in ["linkage -k 2", "kmedoids -k 2", "dbscan", "hdbscan", "snn", "leiden"] {
            folder.refuse(&format!("{method} matrix.csv --as distances"), 1, &["1 and ", "2"]);
        }
    }
}

#[test]
fn a_hundred_thousand_copies_beside_two_groups_make_three_clusters() {
    let folder = Folder::default();
    let group =
        |row: usize| format!("{},{}", (50 + row % 2 * 50) as f64 + spread(row / 2, 0), spread(row / 2, 1));
    folder.write("rows.csv", format!("x,y\n{}{}", "0,0\n".repeat(100_000), lines(400, group)));
    for method in
        ["dbscan --eps 1 --min-points 5", "hdbscan --min-size 100", "kmeans -k 3", "linkage -k 3", "cluster"]
    {
        let found = summary(&folder, &format!("{method} rows.csv -o labels.npy --max-memory 200M"));
        assert_eq!(found["sizes"], Value::from([100_000, 200, 200]), "{method}");
    }
}

#[test]
fn two_cliques_and_an_isolated_vertex_are_two_clusters_and_noise() {
    let folder = Folder::default();
    let others = |vertex: usize| (0..10).filter(move |other| other / 5 == vertex / 5 && *other != vertex);
    folder.write(
        "cliques.graph",
        format!("11 20\n{}", lines(11, |at| others(at).map(|other| format!("{} ", other + 1)).collect())),
    );
    for method in [
        "cluster",
        "leiden",
        "chameleon -k 2",
        "dbscan --eps 1 --min-points 3",
        "hdbscan --min-size 3",
        "snn",
        "jarvis-patrick",
    ] {
        assert_eq!(
            folder.run(&format!("{method} cliques.graph")).labels(),
            [0, 0, 0, 0, 0, 1, 1, 1, 1, 1, -1],
            "{method}"
        );
    }
}

#[test]
fn in_a_sparse_matrix_a_stored_zero_is_an_edge_and_an_absent_cell_is_none() {
    let folder = Folder::default();
    folder.write("d.mtx", "%%MatrixMarket matrix coordinate real symmetric\n5 5 2\n3 2 0\n5 4 0.5\n");
    for method in ["dbscan --eps 1 --min-points 2", "hdbscan --min-size 2 --min-points 2", "leiden"] {
        assert_eq!(
            folder.run(&format!("{method} d.mtx --as distances")).labels(),
            [-1, 0, 0, 1, 1],
            "{method}"
        );
    }
}

#[test]
fn border_rows_never_bridge_two_clusters() {
    let folder = Folder::default();
    folder.write("rows.csv", "x\n0\n0.1\n0.2\n0.3\n1.2\n2.15\n2.25\n2.35\n2.45\n");
    let ran = folder.run("dbscan rows.csv --eps 0.96 --min-points 4");
    assert_eq!((ran.labels(), ran.column("role")[4].as_str()), (vec![0, 0, 0, 0, 0, 1, 1, 1, 1], "border"));
}

#[test]
fn coincident_rows_are_each_others_neighbours_but_never_their_own() {
    let folder = Folder::default();
    folder.write("rows.csv", "x,y\n1,1\n1,1\n1,1\n");
    assert_eq!(folder.run("knn rows.csv --neighbors 2").column("target"), ["1", "2", "0", "2", "0", "1"]);
}

#[test]
fn a_radius_that_covers_everything_needs_little_memory() {
    let folder = Folder::default();
    folder.write("rows.csv", lines(1_000_000, |row| format!("{:.6},{:.6}", spread(row, 0), spread(row, 1))));
    let found = summary(&folder, "dbscan rows.csv --eps 0.9 --min-points 20 -o labels.npy --max-memory 200M");
    assert_eq!(found["sizes"], Value::from([1_000_000]));
}

#[test]
fn gower_ignores_shifts_constant_columns_and_empty_ones() {
    let folder = Folder::default();
    let distances = |shift: i32| {
        let row = |row: usize| format!("{},7,,{}", shift - [1, 3, 9, 17][row], ["a", "b"][row % 2]);
        folder.write("rows.csv", format!("debt,constant,empty,kind\n{}", lines(4, row)));
        folder.run("knn rows.csv --metric gower --neighbors 3").column("distance")
    };
    assert_eq!(distances(0), distances(1000));
    assert!(distances(0).iter().all(|cell| (0.0..=1.0).contains(&cell.parse::<f64>().unwrap())));
}

#[test]
fn an_impossible_balance_still_gives_every_part_a_vertex() {
    let folder = Folder::default();
    folder.write("pair.graph", "2 1 10\n1 2\n9 1\n");
    assert_eq!(folder.run("partition pair.graph -k 2").says(&["note: ", "balance"]).labels(), [0, 1]);
}

#[test]
fn independent_labels_of_a_million_rows_score_near_zero() {
    let folder = Folder::default();
    folder.write("found.txt", lines(1_000_000, |row| (row % 2).to_string()));
    folder.write("truth.txt", lines(1_000_000, |row| (row % 3).to_string()));
    assert!(
        summary(&folder, "score found.txt --truth truth.txt")["adjusted_rand"].as_f64().unwrap().abs() < 1e-4
    );
}

#[test]
fn density_validity_is_finite_in_two_thousand_dimensions() {
    let folder = Folder::default();
    let cell = |row: usize, column: usize| format!("{:.3}", (row % 2) as f64 + spread(row, column));
    folder.write(
        "rows.csv",
        lines(40, |row| (0..2000).map(|column| cell(row, column)).collect::<Vec<_>>().join(",")),
    );
    folder.write("labels.txt", lines(40, |row| (row % 2).to_string()));
    assert!(
        (0.0..=1.0).contains(&summary(&folder, "score labels.txt --data rows.csv")["dbcv"].as_f64().unwrap())
    );
}

#[test]
fn of_a_chain_of_texts_only_those_like_a_kept_one_are_dropped() {
    let folder = Folder::default();
    let text = |row: usize| (row..row + 10).map(|word| format!("word{word}")).collect::<Vec<_>>().join(" ");
    folder.write("chain.txt", lines(7, text));
    let ran = folder.run("dedup chain.txt --shingle 1 --threshold 0.8 --keep kept.txt");
    assert_eq!(
        (ran.column("group"), folder.read("kept.txt")),
        (vec!["0".to_owned(); 7], lines(4, |row| text(2 * row)))
    );
}

#[test]
fn a_header_that_claims_a_trillion_rows_is_refused() {
    let folder = Folder::default();
    let header = "{'descr': '<f8', 'fortran_order': False, 'shape': (1000000000000, 2), }";
    folder.write(
        "huge.npy",
        [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes(), &[0; 16]].concat(),
    );
    folder.write("huge.mtx", "%%MatrixMarket matrix coordinate real general\n1000000000000 2 1\n1 1 1\n");
    folder.write("huge.graph", "1000000000000 1\n2\n1\n");
    folder.write("huge.mat", "1000000000000 2 1\n1 1\n");
    for file in ["huge.npy", "huge.mtx", "huge.graph", "huge.mat"] {
        folder.refuse(&format!("cluster {file}"), 1, &[file]);
    }
}

#[test]
fn formulas_markup_and_punctuation_stay_text() {
    let (folder, names) = (Folder::default(), ["=1+1", "<script>", "a,b", "it's \"c\"", "(d):[e];"]);
    let row = |row: usize| format!("\"{}\",{}", names[row].replace('"', "\"\""), row * row);
    folder.write("rows.csv", format!("name,x\n{}", lines(5, row)));
    folder.run("linkage rows.csv --id name -k 2 --tree tree.nwk --plot tree.svg -o rows.xlsx");
    let mut leaves = folder.run("cut tree.nwk -k 2").column("row");
    leaves.sort_by_key(|leaf| names.iter().position(|name| name == leaf));
    assert_eq!(leaves, names);
    assert_eq!(folder.run("kmeans rows.xlsx --id name -k 2").column("name"), names);
    assert!(
        folder.read("tree.svg").contains("&lt;script&gt;") && !folder.read("tree.svg").contains("<script")
    );
}
