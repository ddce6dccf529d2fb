//! Delimited text, as programs and people write it.

use proptest::prelude::*;
use ryvas_io::{
    DateOrder, DecimalMark, Delimiter, Format, Kind, MISSING_CATEGORY, write_kept_rows, write_table,
};

use super::*;

fn csv(text: &str) -> Table {
    table(input("t.csv", text))
}

fn names(table: &Table) -> Vec<&str> {
    (0..table.width()).map(|column| table.name(column)).collect()
}

fn column(cells: &[&str], options: &ReadOptions) -> Result<Vec<f64>> {
    let text = format!("x\tname\n{}", cells.iter().map(|cell| format!("{cell}\ta\n")).collect::<String>());
    let table = table(with("t.tsv", text, options)?);
    assert!(matches!(table.kind(0), Kind::Number | Kind::Date), "{cells:?} are {}", table.kind(0));
    table.numbers(&[0]).map(|rows| values(&rows))
}

#[test]
fn untidy_files_give_the_clean_result() {
    let clean = "name,x,y\nAnn Lee,1.5,2\nBo,-3.25,4000\nCy,0.5,6\n";
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        clean.into(),
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', ",\n"),
        clean.replace('\n', "\n,,\n  \n"),
        clean.replace(',', "\t"),
        clean.replace(',', " , "),
        clean.replace(',', ";").replace('.', ","),
        format!("sep=|\n{}", clean.replace(',', "|")),
        format!("Sales report\nMade:,today\n\n{clean}"),
        format!("Sales,,\n,,\n{clean}Total,-1.25,4008\n"),
        format!("# made by hand\n{clean}# the end\n"),
        format!("# {clean}"),
        "\"name\", \"x\", \"y\"\n\"Ann Lee\", \"$1.50\", 2\nBo, ($3.25), \"4,000\"\nCy, $.5, 6".into(),
        "name       x     y\n-------  ----  ----\nAnn Lee   1.5     2\nBo      -3.25  4000\nCy        0.5     6\n".into(),
        "name x y\n\"Ann Lee\" 1.5 2\nBo -3.25 4000\nCy 50% 6\n".into(),
    ];
    for bytes in texts.into_iter().map(String::into_bytes).chain([utf16]) {
        let (table, shown) = (table(input("t.csv", &bytes)), String::from_utf8_lossy(&bytes));
        assert_eq!(names(&table), ["name", "x", "y"], "{shown}");
        assert_eq!(values(&table.numbers(&[1, 2]).unwrap()), [1.5, 2.0, -3.25, 4000.0, 0.5, 6.0], "{shown}");
        assert_eq!(table.categories(&[0]).unwrap()[0].names.get(0), "Ann Lee", "{shown}");
    }
}

#[test]
fn headers_are_told_from_data() {
    for (text, expected) in [
        ("1,2\n3,4\n", &["column1", "column2"][..]),
        ("0,1\n0.5,2\n3,4.5\n", &["column1", "column2"]),
        ("5.1,a\n4.9,b\n", &["column1", "column2"]),
        ("y,n\nn,n\ny,y\n", &["column1", "column2"]),
        ("#f00,1\n#0f0,2\n#00f,3\n", &["column1", "column2"]),
        ("colour,size\nred,big\nred,small\n", &["colour", "size"]),
        ("0,1\n0.5,0.25\n3.0,4.5\n", &["0", "1"]),
        (",x\n0,5\n1,7\n", &["", "x"]),
        ("x,y\nfirst,1,2\nsecond,3,4\n", &["", "x", "y"]),
        ("lat,1990,1991\n1.5,2,3\n2.5,3,4\n", &["lat", "1990", "1991"]),
        ("land,1990,1991,1992\na,2,3,1\nb,3,4,1\n", &["land", "1990", "1991", "1992"]),
    ] {
        assert_eq!(names(&csv(text)), expected, "{text}");
    }
    assert_eq!(csv("1,,\n4,5,6\n7,8,9\n").len(), 3, "a sparse first row is no title");
    refused("t.csv", "oops,1.5,0.2\n1,2,3\n4,5,6\n", "--header");
}

#[test]
fn written_numbers_and_dates() {
    let read = |cells: &[&str]| column(cells, &ReadOptions::default());
    for (cells, expected) in [
        (&["1,234.5", "1 000", "1'000'000", "12,34,567"][..], &[1234.5, 1e3, 1e6, 1_234_567.0][..]),
        (&["1.234,5", "2.000", "0,5e1"], &[1234.5, 2000.0, 5.0]),
        (&["−1", "2-", "(3)", "+4", "３．５"], &[-1.0, -2.0, -3.0, 4.0, 3.5]),
        (&["5 €", "-€2", "39.1%"], &[5.0, -2.0, 0.391]),
        (&["5 kg", "6kg"], &[5.0, 6.0]),
        (&["1970-01-02", "2 Feb 1970", "Jan 3, 1970", "1970-01-01T14:00:00+02:00"], &[1.0, 32.0, 2.0, 0.5]),
        (&["13/01/1970", "01/02/1970"], &[12.0, 31.0]),
    ] {
        assert_eq!(read(cells).unwrap(), expected, "{cells:?}");
    }
    assert!(read(&["1", "NA", "?", "", "-", "n/a", "#N/A"]).unwrap()[1..].iter().all(|value| value.is_nan()));
    fails(read(&["1,234", "5,678"]), "--decimal");
    fails(read(&["01/02/1970", "03/02/1970"]), "--dates");
    fails(read(&["$1", "$2", "€3"]), "line 4");
    let mostly_unknown = format!("1 2 3 4 5 6 7 8 9 10{}", " unknown".repeat(30));
    fails(read(&Vec::from_iter(mostly_unknown.split(' '))), "line 12");
    fails(read(&["1", "inf"]), "\"inf\" is not a finite number");
    let options = ReadOptions {
        decimal: Some(DecimalMark::Comma),
        dates: Some(DateOrder::MonthFirst),
        ..Default::default()
    };
    assert_eq!(column(&["1,234"], &options).unwrap(), [1.234]);
    assert_eq!(column(&["01/02/1970"], &options).unwrap(), [1.0]);
}

#[test]
fn kinds_and_names_of_rows() {
    let table = csv("id,who,zip,sex,note,v,none,n\n\
         7,Ann,00120,m,one two three four five,\"[1, 2]\",,1\n\
         9,Bo,00120,NA,six seven eight nine ten,\"[3, 4]\",NA,5\n\
         8,Cy,33100,m,and so on and on,\"[5, 6]\",,3\n");
    use Kind::{Category, Empty, Number, Text, Vector};
    let kinds: Vec<Kind> = (0..8).map(|column| table.kind(column)).collect();
    assert_eq!(kinds, [Number, Category, Category, Category, Text, Vector, Empty, Number]);
    assert_eq!(
        [0, 1, 2, 3, 7].map(|column| table.names_rows(column).unwrap()),
        [true, true, false, false, false]
    );
    assert_eq!(table.categories(&[3]).unwrap()[0].codes, [0, MISSING_CATEGORY, 0]);
    assert_eq!(values(&table.numbers(&[5, 7]).unwrap())[..3], [1.0, 2.0, 1.0]);
    assert_eq!(table.feature_names(&[5, 7]), ["v[0]", "v[1]", "n"]);
    assert_eq!(["WHO", "3"].map(|name| table.find(name).unwrap()), [1, 2]);
    fails(table.find("age"), "the columns are id, who");
}

#[test]
fn spellings_of_one_category() {
    let input = input("t.csv", "x,c\n1,caf\u{e9}\n2,cafe\u{301}\n3,Tea\n4,tea.\n");
    assert!(input.notices[0].contains("\"Tea\" and \"tea.\""));
    assert_eq!(table(input).categories(&[1]).unwrap()[0].codes, [1, 1, 0, 2]);
}

#[test]
fn large_files_keep_their_rows_across_blocks() {
    // Cells full of line ends and commas make most blocks start inside one.
    let row = |row: usize| {
        format!("{row},\"a\n1,2,3\n\"\"{row}\"\"\n\",{}\n", if row == 90_000 { "7.5" } else { "" })
    };
    let text: String = (0..100_000).map(row).collect();
    let table = csv(&format!("n,text,late\n{text}"));
    assert!(values(&table.numbers(&[0]).unwrap()).into_iter().eq((0..100_000).map(f64::from)));
    assert_eq!(table.strings(1).unwrap().get(99_999), "a\n1,2,3\n\"99999\"\n");
    assert_eq!(table.kind(2), Kind::Number);
    let stray = csv(&format!("n,text,late\n{text}many,x,\nmore,x,\n"));
    assert_eq!(stray.kind(0), Kind::Number);
    fails(stray.numbers(&[0]), "t.csv: line 400002, column \"n\": \"many\"");
}

#[test]
fn bad_tables_are_refused() {
    refused("t.csv", "", "empty");
    refused("t.csv", "x,y\n", "no rows");
    refused("t.csv", "x,y\n1,2\n3\n4,5\n", "line 3: the table has 2 columns, but this row has 1");
    refused("t.csv", "x,y\n1,2\n3,4,5\n4,5\n", "line 3");
    refused("t.csv", "x,y\n1,\"two\n3,4\n", "line 2: a quote is never closed");
    refused("t.csv", b"x,y\n1,caf\xe9\n", "--encoding");
    refused("t.csv", format!("a{}", ",a".repeat(1 << 20)), "limit");
    let options = ReadOptions { encoding: Some("latin-1".into()), ..Default::default() };
    assert_eq!(
        table(with("t.csv", b"x,y\n1,caf\xe9\n", &options).unwrap()).strings(1).unwrap().get(0),
        "café"
    );
}

#[test]
fn plain_text_shows_its_format() {
    for (name, text, format) in [
        ("a.txt", "1.5 2\n3 4\n", Format::Csv),
        ("a.txt", "Well, that is all\nNo, there is more\n", Format::Text),
        ("a.data", "p,x\ne,y\n", Format::Csv),
        ("-", "+1 1:0.5 3:1\n", Format::Svmlight),
        ("-", "{\"a\":1}\n", Format::Jsonl),
    ] {
        assert_eq!(input(name, text).format, format, "{text}");
    }
}

#[test]
fn cells_come_back_as_they_were() {
    let (folder, text) = (Folder::new(), "Title here\r\nzip,cluster\r\n\"007\", 1.50\r\n8,2\r\n9,3");
    let mut table = csv(text);
    write_kept_rows(&folder.target("kept.csv"), &table, &[true, false, true]).unwrap();
    assert_eq!(folder.text("kept.csv"), text.replace("8,2\r\n", ""));
    table.push_column("cluster", [Some(0), Some(-1), None]).unwrap();
    write_table(&folder.target("out.csv"), &table).unwrap();
    assert_eq!(folder.text("out.csv"), "zip,cluster,cluster_2\n007, 1.50,0\n8,2,-1\n9,3,\n");
}

proptest! {
    #![proptest_config(cases(200))]

    #[test]
    fn delimited_text_agrees_with_the_csv_crate(
        cells in prop::collection::vec(["[#a\" ,\n]{0,2}z", "[a1é,;\t\"\r\n ]{0,80}", "[a\",]{0,3}"], 1..8),
        is_tsv: bool,
    ) {
        let (byte, delimiter, name) = if is_tsv { (b'\t', Delimiter::Tab, "t.tsv") } else { (b',', Delimiter::Comma, "t.csv") };
        let mut writer = ::csv::WriterBuilder::new().delimiter(byte).from_writer(Vec::new());
        writer.write_record(["a", "b", "c"]).unwrap();
        cells.iter().for_each(|row| writer.write_record(row).unwrap());
        let options = ReadOptions { header: Some(true), delimiter: Some(delimiter), ..Default::default() };
        let table = table(with(name, writer.into_inner().unwrap(), &options).unwrap());
        prop_assert_eq!(&table.head(9).unwrap(), &cells);

        let folder = Folder::new();
        write_table(&folder.target(name), &table).unwrap();
        let reader = ::csv::ReaderBuilder::new().delimiter(byte).from_path(folder.path(name)).unwrap();
        let back: Vec<[String; 3]> = reader.into_deserialize().map(|row| row.unwrap()).collect();
        prop_assert_eq!(back, cells);
    }
}
