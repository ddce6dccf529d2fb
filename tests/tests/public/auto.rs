//! `cluster` on labelled data.

use ryvas::Labels;
use ryvas::eval::{Confusion, Noise};
use ryvas_tests::Folder;

/// The adjusted Rand index of `cluster` against a column of the table, over the rows that are not noise there.
fn agreement(file: &str, truth: &str, options: &str, tell_k: bool) -> f64 {
    let (folder, path) = (Folder::default(), crate::data(file));
    let run = |k: &str| folder.run(&format!("cluster '{}' {options} {k}", path.display()));
    let classes = run("-k 1").column(truth);
    let mut names: Vec<_> = classes.iter().filter(|class| *class != "-1").collect();
    names.sort();
    names.dedup();
    let found = run(&if tell_k { format!("-k {}", names.len()) } else { String::new() }).labels();
    let pairs = classes
        .iter()
        .zip(found)
        .filter_map(|(class, cluster)| Some((names.binary_search(&class).ok()? as i32, cluster)));
    let [truth, found] = <[Vec<i32>; 2]>::from(pairs.unzip()).map(|labels| Labels::try_from(labels).unwrap());
    Confusion::new(&truth, &found, Noise::Singletons).unwrap().adjusted_rand()
}

#[test]
#[ignore = "needs RYVAS_DATA"]
fn shapes_are_found_with_and_without_k() {
    let files = std::fs::read_dir(crate::data("shapes")).unwrap();
    let names: Vec<_> = files.map(|file| format!("shapes/{}", file.unwrap().file_name().display())).collect();
    for (tell_k, least) in [(true, 0.95), (false, 0.90)] {
        let total: f64 = names.iter().map(|name| agreement(name, "label", "--ignore label", tell_k)).sum();
        assert!(total / names.len() as f64 >= least, "{total} over {} sets", names.len());
    }
}

#[test]
#[ignore = "needs RYVAS_DATA"]
fn columns_in_different_units_need_no_option() {
    assert!(agreement("tables/wine.csv", "column14", "--ignore 14", false) >= 0.75);
    let measurements = "--columns bill_length_mm,bill_depth_mm,flipper_length_mm,body_mass_g";
    assert!(agreement("tables/penguins.csv", "species", measurements, true) >= 0.75);
}
