//! `cluster`: what it chooses, and that the command that it prints gives the same labels.

use std::f64::consts::TAU;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use ryvas_tests::Folder;
use serde_json::Value;

use crate::{folder, summary};

/// Writes `rows.csv`. A cell is made from its row and column, a uniform number and a normal one.
fn generate(folder: &Folder, rows: usize, width: usize, cell: impl Fn(usize, usize, f64, f64) -> String) {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    let mut text = (0..width).map(|column| format!("c{column}")).collect::<Vec<_>>().join(",");
    for at in 0..rows * width {
        let [uniform, a, b]: [f64; 3] = rng.random();
        let normal = (-2.0 * (1.0 - a).ln()).sqrt() * (TAU * b).cos();
        text.push(if at % width == 0 { '\n' } else { ',' });
        text += &cell(at / width, at % width, uniform, normal);
    }
    folder.write("rows.csv", text);
}

/// Runs `cluster`, then the command that it names. Gives the labels that both gave, and the summary.
#[track_caller]
fn cluster(folder: &Folder, arguments: &str) -> (Vec<i32>, Value) {
    let labels = folder.run(&format!("cluster {arguments} --summary summary.json")).labels();
    let found: Value = serde_json::from_str(&folder.read("summary.json")).unwrap();
    let command = found["command"].as_str().unwrap().strip_prefix("ryvas ").unwrap();
    assert!(!command.starts_with("cluster") && !found["reasons"][0].is_null(), "{command}");
    assert_eq!(folder.run(command).labels(), labels, "{command}");
    (labels, found)
}

/// The share of rows that are in the cluster of most of their group, where row i is in group i % `groups`.
fn purity(labels: &[i32], groups: usize) -> f64 {
    let together = |group: usize| {
        let count =
            |cluster| labels[group..].iter().step_by(groups).filter(|&&label| label == cluster).count();
        (0..groups as i32).map(count).max().unwrap()
    };
    (0..groups).map(together).sum::<usize>() as f64 / labels.len() as f64
}

#[test]
fn each_kind_of_input_gets_its_method_and_its_planted_groups() {
    let folder = folder();
    for (input, k, words) in [
        ("shapes.csv --ignore shape", 6, "valleys"),
        ("places.csv", 6, "--metric haversine"),
        ("customers.csv", 4, "--metric gower"),
        ("survey.csv", 4, "--metric matching"),
        ("vectors.npy", 6, "manifold"),
        ("documents.txt", 5, "--content terms --scale log-tfidf"),
        ("reviews.csv", 4, "--content terms"),
        ("baskets.txt --format baskets", 4, "--metric jaccard"),
    ] {
        let (labels, found) = cluster(&folder, input);
        assert_eq!(found["clusters"], k, "{input}");
        assert!(found["command"].as_str().unwrap().contains(words), "{found}");
        assert_eq!(folder.run(&format!("cluster {input} -k {k} --threads 3")).labels(), labels, "{input}");
    }
    assert_eq!(cluster(&folder, "friends.edges").1["clusters"], 5);
    assert_eq!(cluster(&folder, "friends.edges -k 3").1["clusters"], 3);
}

#[test]
fn noise_and_one_gaussian_have_no_clusters() {
    let folder = folder();
    let cells: [&dyn Fn(f64, f64) -> String; 3] =
        [&|uniform, _| uniform.to_string(), &|_, normal| normal.to_string(), &|uniform, _| {
            ["a", "b", "c"][(3.0 * uniform) as usize].into()
        }];
    for (kind, width) in [(0, 1), (0, 2), (0, 5), (0, 30), (1, 2), (1, 5), (1, 120), (2, 8)] {
        generate(&folder, 400, width, |_, _, uniform, normal| cells[kind](uniform, normal));
        let ran = folder.run("cluster rows.csv");
        assert_eq!(ran.says(&["no clusters"]).labels(), [0; 400], "kind {kind} in {width} columns");
    }
}

#[test]
fn heavy_tails_are_not_a_cluster() {
    let folder = folder();
    generate(&folder, 500, 60, |_, _, uniform, normal| (normal / (1.0 - uniform).powf(0.25)).to_string());
    assert_eq!(folder.run("cluster rows.csv").says(&["no clusters"]).labels(), [0; 500]);
}

#[test]
fn a_small_group_far_from_a_large_one_is_found() {
    let folder = folder();
    for width in [4, 30] {
        generate(&folder, 200, width, |row, _, _, normal| {
            (normal + if row % 10 == 9 { 6.0 } else { 0.0 }).to_string()
        });
        assert_eq!(
            cluster(&folder, "rows.csv").0,
            [0, 0, 0, 0, 0, 0, 0, 0, 0, 1].repeat(20),
            "{width} columns"
        );
    }
}

#[test]
fn a_small_group_that_touches_a_large_one_is_found_in_many_columns() {
    let folder = folder();
    for width in [30, 120] {
        let shift = |row| if row % 20 == 19 { 7.0 / (width as f64).sqrt() } else { 0.0 };
        generate(&folder, 1500, width, |row, _, _, normal| (normal + shift(row)).to_string());
        let labels = cluster(&folder, "rows.csv").0;
        let astray = (0..1500).filter(|&row| labels[row] != i32::from(row % 20 == 19)).count();
        assert!(astray <= 10, "{astray} rows astray in {width} columns");
    }
}

#[test]
fn overlapping_gaussians_get_a_mixture() {
    let folder = folder();
    generate(&folder, 1000, 2, |row, column, _, normal| {
        (if row % 2 == column { 4.0 * normal } else { 0.2 * normal }).to_string()
    });
    let (labels, found) = cluster(&folder, "rows.csv");
    assert_eq!((&found["method"], &found["clusters"]), (&"gmm".into(), &2.into()));
    assert!(purity(&labels, 2) > 0.9);
}

#[test]
fn units_and_missing_cells_are_seen_to_unless_the_user_has() {
    let folder = folder();
    generate(&folder, 300, 5, |row, column, uniform, normal| match column {
        0 => (1000.0 * normal).to_string(),
        _ if uniform < 0.01 => String::new(),
        _ => (normal + if row % 3 == column % 3 { 6.0 } else { 0.0 }).to_string(),
    });
    let (labels, found) = cluster(&folder, "rows.csv -k 3");
    assert!(found["command"].as_str().unwrap().contains("--missing mean --scale standard"), "{found}");
    assert!(purity(&labels, 3) > 0.95);
    let (labels, found) = cluster(&folder, "rows.csv -k 3 --scale none --missing drop");
    assert!(labels.contains(&-1) && !found["command"].as_str().unwrap().contains("standard"));
}

#[test]
fn rows_outside_a_sample_follow_it() {
    let folder = folder();
    for (width, method) in
        [(3, "valleys"), (30, "manifold"), (30, "manifold --metric cosine --content embeddings")]
    {
        generate(&folder, 1500, width, |row, column, uniform, _| {
            (uniform + if row % 3 == column { 5.0 } else { 0.0 }).to_string()
        });
        let ran = folder.run(&format!("{method} rows.csv --sample 300"));
        assert_eq!(ran.says(&["a sample of 300 rows"]).labels(), [0, 1, 2].repeat(500), "{method}");
    }
    folder.refuse("valleys rows.csv -k 5 --sample 4", 2, &["--sample"]);
}

#[test]
fn the_smallest_inputs_get_the_obvious_answer() {
    let folder = folder();
    for (text, options, labels) in [
        ("x,y\n1,2\n", "", vec![0]),
        ("x,y\n1,2\n5,7\n", "-k 2", vec![0, 1]),
        ("a,b,c,d\n1,2,3,4\n1,2,3,4\n1,2,3,4\n", "", vec![0; 3]),
        ("x\n0\n0.1\n0.25\n0.3\n9\n9.1\n9.3\n", "", vec![0, 0, 0, 0, 1, 1, 1]),
        ("x\n1\n4\n1\n4\n1\n4\n1\n", "", vec![0, 1, 0, 1, 0, 1, 0]),
    ] {
        folder.write("few.csv", text);
        assert_eq!(cluster(&folder, &format!("few.csv {options}")).0, labels, "{text}");
    }
    assert_eq!(summary(&folder, "cluster few.csv -k 5")["clusters"], 2);
}

#[test]
fn weights_boundaries_and_models_carry_over() {
    let folder = folder();
    cluster(&folder, "customers.csv --columns age,spend --weights visits");
    cluster(&folder, "customers.csv --columns age,spend,visits,income --within plan");
    let fitted = folder.run("cluster vectors.npy --save model.ryvas").labels();
    assert_eq!(folder.run("assign vectors.npy --model model.ryvas").labels(), fitted);
}
