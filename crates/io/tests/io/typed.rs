//! Tables in the formats that have types.

use proptest::prelude::*;
use ryvas_io::{Kind, write_table};

use super::*;

const FORMATS: &[&str] = &[
    "t.jsonl",
    "t.json",
    #[cfg(feature = "parquet")]
    "t.parquet",
    #[cfg(feature = "workbook")]
    "t.xlsx",
];

#[test]
fn carried_cells_keep_their_values() {
    let text = "zip,long,day,x,text\n007,12345678901234567,2024-02-29,1.5,=1+1\n010,2,1999-12-31,,<script>\n";
    let (folder, original) = (Folder::new(), table(input("t.csv", text)));
    for name in FORMATS {
        write_table(&folder.target(name), &original).unwrap();
        assert_eq!(table(folder.read(name)).head(9), original.head(9), "{name}");
    }
    let first = r#"{"zip":"007","long":12345678901234567,"day":"2024-02-29","x":1.5,"text":"=1+1"}"#;
    assert_eq!(folder.text("t.jsonl").lines().next(), Some(first));
}

#[test]
fn json_keys_come_in_any_order_and_nested_values_stay() {
    let text = "{\"a\":1,\"v\":[1,2],\"n\":{\"k\": [true]}}\n\n{\"v\":[3,4.5],\"a\":NaN,\"b\":123456789012345678901234}\n";
    let (folder, table) = (Folder::new(), table(input("t.jsonl", text)));
    assert_eq!(values(&table.numbers(&[1]).unwrap()), [1.0, 2.0, 3.0, 4.5]);
    write_table(&folder.target("t.jsonl"), &table).unwrap();
    let expected = "{\"a\":1,\"v\":[1,2],\"n\":{\"k\": [true]},\"b\":null}\n\
                    {\"a\":null,\"v\":[3,4.5],\"n\":null,\"b\":123456789012345678901234}\n";
    assert_eq!(folder.text("t.jsonl"), expected);
    refused("t.jsonl", "{\"a\":1}\n{\"a\":\n", "line 2");
    refused("t.jsonl", "{\"a\":1,\"a\":2}\n", "twice");
    refused("t.jsonl", (0..20_000).map(|key| format!("{{\"{key}\":1}}\n")).collect::<String>(), "limit");
    assert_eq!(
        input("t.jsonl", format!("{{\"a\":{}{}}}", "[".repeat(100_000), "]".repeat(100_000))).data.len(),
        1
    );
}

#[cfg(feature = "parquet")]
#[test]
fn parquet_lists_are_rows_across_pages_and_shards() {
    use ryvas_io::Cell;

    let (folder, width, count) = (Folder::new(), 300, 2000);
    let all: Vec<f32> = (0..width * count).map(|at| at as f32).collect();
    let mut shard = Table::new(count);
    shard.push_column("n", 0..count).unwrap();
    let lists: Vec<String> = all.chunks(width).map(|row| Cell::Vector32(row).to_string()).collect();
    shard
        .push_column("v", lists.iter().enumerate().map(|(row, list)| (row != 5).then_some(Cell::Json(list))))
        .unwrap();
    for name in ["part-0.parquet", "part-1.parquet"] {
        write_table(&folder.target(name), &shard).unwrap();
    }
    folder.put("_SUCCESS", "");
    let mut both = table(folder.read(""));
    both.push_column("cluster", 0..2 * count).unwrap();
    let copy = Folder::new();
    write_table(&copy.target("t.parquet"), &both).unwrap();
    let back = table(copy.read("t.parquet"));
    assert_eq!((back.len(), back.kind(1), back.name(2)), (2 * count, Kind::Vector, "cluster"));
    let is_right = |(at, value): (usize, f64)| {
        if at / width % count == 5 { value.is_nan() } else { value == (at % all.len()) as f64 }
    };
    assert!(values(&back.numbers(&[1]).unwrap()).into_iter().enumerate().all(is_right));

    write_table(&folder.target("part-2.parquet"), &both).unwrap();
    fails(ryvas_io::read(folder.path(""), &ReadOptions::default()), "part-2.parquet: its columns");
    refused("t.parquet", &std::fs::read(copy.path("t.parquet")).unwrap()[..5000], "damaged");
}

#[cfg(feature = "workbook")]
#[test]
fn a_table_is_found_among_sheets_and_titles() {
    let mut book = rust_xlsxwriter::Workbook::new();
    book.add_worksheet().set_name("Notes").unwrap().write(0, 0, "Read me").unwrap();
    let sheet = book.add_worksheet().set_name("Data").unwrap();
    sheet.write(0, 1, "Sales").unwrap().write_row(2, 1, ["x", "y"]).unwrap();
    sheet.write_row_matrix(3, 1, [[1, 2], [3, 4], [5, 6]]).unwrap().write_row(7, 1, ["7", "many"]).unwrap();
    let bytes = book.save_to_buffer().unwrap();
    let table = table(input("t.xlsx", &bytes));
    assert_eq!(values(&table.numbers(&[table.find("x").unwrap()]).unwrap()), [1.0, 3.0, 5.0, 7.0]);
    fails(table.numbers(&[1]), "row 8 of the sheet, column \"y\"");
    let sheet =
        |name: &str| with("t.xlsx", &bytes, &ReadOptions { sheet: Some(name.into()), ..Default::default() });
    assert_eq!(sheet("2").unwrap().data.len(), 4);
    fails(sheet("Other"), "the sheets are Notes, Data");
}

#[test]
fn sparse_arff_is_rows_with_classes() {
    let head = "@relation r\n@attribute a real\n@attribute c {no,yes}\n@attribute b integer\n@data\n";
    let input = input("t.arff", format!("{head}{{0 1.5, 1 yes}}\n{{2 3}}\n"));
    assert!(input.classes.as_ref().unwrap().iter().eq(["yes", "no"]));
    assert_eq!(values(&rows(input)), [1.5, 0.0, 0.0, 3.0]);
    refused("t.arff", format!("{head}1,no\n"), "line 6: it has 2 values for 3");
    refused("t.arff", format!("{head}1,no,x\n"), "\"x\" in \"b\" is not a number");
}

fn finite() -> impl Strategy<Value = f64> {
    prop::num::f64::NORMAL | prop::num::f64::ZERO
}

proptest! {
    #![proptest_config(cases(30))]

    #[test]
    fn typed_tables_round_trip(cells in prop::collection::vec((any::<i32>(), finite(), "z[a-z\"'\\\\,é{} ]{0,9}"), 1..9)) {
        let (folder, mut original) = (Folder::new(), Table::new(cells.len()));
        original.push_column("i", cells.iter().map(|row| row.0)).unwrap();
        original.push_column("x", cells.iter().map(|row| row.1)).unwrap();
        original.push_column("s", cells.iter().map(|row| &*row.2)).unwrap();
        FORMATS.iter().for_each(|name| write_table(&folder.target(name), &original).unwrap());
        let line = |(i, x, s): &(i32, f64, String)| format!("{i}, {x:e},'{}'\n", s.replace('\\', "\\\\").replace('\'', "\\'"));
        let head = "% c\n@RELATION r\n@attribute i integer\n@attribute 'x' REAL\n@attribute s string\n@data\n";
        folder.put("t.arff", format!("{head}{}", cells.iter().map(line).collect::<String>()));
        for name in FORMATS.iter().chain(&["t.arff"]) {
            let back = table(folder.read(name));
            prop_assert_eq!((back.kind(1), back.numbers(&[0, 1])), (Kind::Number, original.numbers(&[0, 1])), "{}", name);
            prop_assert_eq!(back.strings(2), original.strings(2), "{}", name);
        }
    }
}
