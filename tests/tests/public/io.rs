//! Files that other programs wrote.

use std::collections::BTreeMap;

use ryvas::io::{Data, Input, ReadOptions, Result, Table, read};

use crate::data;

fn open(name: &str) -> Result<Input> {
    read(data(name), &ReadOptions::default())
}

fn table(name: &str) -> Table {
    let Data::Table(table) = open(name).unwrap().data else { panic!("{name} is no table") };
    table
}

fn files(folder: &str) -> impl Iterator<Item = String> {
    let entries = data(folder).read_dir().unwrap();
    entries.map(move |entry| format!("{folder}/{}", entry.unwrap().file_name().display()))
}

#[test]
#[ignore = "needs RYVAS_DATA"]
fn csv_cases_give_their_expected_cells() {
    let cases: Vec<String> = files("formats/csv").filter(|name| name.ends_with(".csv")).collect();
    assert_eq!(cases.len(), 11);
    for name in cases {
        let expected = std::fs::read(data(&name).with_extension("json")).unwrap();
        let expected: Vec<BTreeMap<String, String>> = serde_json::from_slice(&expected).unwrap();
        let table = table(&name);
        let record = |row: Vec<String>| {
            (0..).map(|column| table.name(column).into()).take(row.len()).zip(row).collect()
        };
        assert_eq!(
            table.head(99).unwrap().into_iter().map(record).collect::<Vec<BTreeMap<_, _>>>(),
            expected,
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs RYVAS_DATA"]
fn data_sets_have_their_published_sizes() {
    for (name, expected) in [
        ("tables/agaricus-lepiota.data.gz", (8124, 23)),
        ("tables/house-votes-84.data", (435, 17)),
        ("tables/iris.csv", (150, 5)),
        ("tables/wine.csv", (178, 14)),
        ("tables/zoo.arff", (101, 18)),
        ("tables/penguins_raw.csv", (344, 17)),
        ("vectors/sst_ndjfm_anom.csv", (450, 52)),
        ("texts/news.csv.gz", (2500, 2)),
        ("texts/news.npy", (2500, 384)),
        ("documents/la1.mat.gz", (3204, 31472)),
        ("documents/re0.mat.gz", (1504, 2886)),
        ("documents/wap.wc.arff.gz", (1560, 8460)),
        ("formats/svmlight/heart_scale", (270, 13)),
        ("graphs/4elt.graph.gz", (15606, 45878)),
        ("graphs/polblogs.graph", (1490, 16715)),
        ("graphs/lesmis.graph", (77, 254)),
    ] {
        let size = match open(name).unwrap().data {
            Data::Table(table) => (table.len(), table.width()),
            Data::Rows(rows) => (rows.len(), rows.width()),
            Data::Graph(graph) => (graph.len(), graph.edge_count()),
            other => panic!("{name} is {other:?}"),
        };
        assert_eq!(size, expected, "{name}");
    }
}

#[test]
#[ignore = "needs RYVAS_DATA"]
fn format_samples_are_read_or_refused_for_a_reason() {
    for name in ["formats/arff", "formats/mtx", "formats/npy", "formats/parquet"].into_iter().flat_map(files)
    {
        let is_cube = name.contains("order.npy") || name.contains("example_f64");
        let reason =
            name.contains("complex").then_some("complex numbers").or(is_cube.then_some("3 dimensions"));
        match (open(&name), reason) {
            (Ok(_), None) => {}
            (Err(error), Some(reason)) if error.to_string().contains(reason) => {}
            (other, _) => panic!("{name}: {other:?}"),
        }
    }
    let lists = table("formats/parquet/list_columns.parquet").head(2).unwrap();
    assert_eq!(lists, [["[1,2,3]", r#"["abc","efg","hij"]"#], ["[null,1]", ""]]);
}
