//! Formats of bare numbers.

use std::io::Write;

use proptest::prelude::*;
use ryvas_core::{Bits, Dense, Sparse};
use ryvas_io::{ReadAs, write_matrix};

use super::*;

fn npy(kind: &str, is_column_major: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if is_column_major { "True" } else { "False" };
    let header = format!("{{'descr': '{kind}', 'fortran_order': {order}, 'shape': ({shape}), }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

fn npz(layout: &str, shape: [usize; 2], arrays: [(&str, Vec<i64>); 2], data: &[f64]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let mut add = |name: &str, kind: &str, count: usize, bytes: &[u8]| {
        archive.start_file(format!("{name}.npy"), zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(&npy(kind, false, &format!("{count},"), bytes)).unwrap();
    };
    add("format", "|S3", 1, layout.as_bytes());
    for (name, values) in arrays.into_iter().chain([("shape", shape.map(|extent| extent as i64).into())]) {
        add(name, "<i8", values.len(), bytemuck::cast_slice(&values));
    }
    add("data", "<f8", data.len(), bytemuck::cast_slice(data));
    archive.finish().unwrap().into_inner()
}

#[test]
fn arrays_of_any_type_order_and_layout() {
    let read =
        |kind, is_column_major, shape, data: &[u8]| rows(input("a", npy(kind, is_column_major, shape, data)));
    assert_eq!(values(&read(">i2", true, "2, 2", &[0, 1, 0, 2, 1, 0, 255, 255])), [1.0, 256.0, 2.0, -1.0]);
    assert_eq!(
        read("<f2", false, "2,", &[0, 0x3c, 0, 0xc0]),
        Dense::new(vec![1f32, -2.0], 1).unwrap().into()
    );
    assert_eq!(read("|b1", false, "2, 2", &[1, 0, 1, 1]), Bits::new(vec![1, 3], 2).unwrap().into());
    refused("a.npy", npy("<c8", false, "1,", &[0; 8]), "complex");
    refused("a.npy", npy("|u1", false, "2, 2, 2", &[0; 8]), "3 dimensions");
    refused("a.npy", npy("<f8", false, "1000000000000, 2", &[0; 8]), "cut short");
    refused("a.npy", npy("|O", false, "1,", &[0; 8]), "objects");
}

#[test]
fn shards_are_stacked_in_numeric_order() {
    let folder = Folder::new();
    write_matrix(&folder.target("s10.npy"), &[3.0, 4.0], 2, None).unwrap();
    write_matrix(&folder.target("s9.npy"), &[1f32, 2.0], 2, None).unwrap();
    assert_eq!(values(&rows(folder.read(""))), [1.0, 2.0, 3.0, 4.0]);
    write_matrix(&folder.target("s11.npy"), &[5], 1, None).unwrap();
    fails(ryvas_io::read(folder.path(""), &ReadOptions::default()), "s11.npy: it has 1 columns");
}

#[test]
fn symmetric_market_files_are_mirrored() {
    let read = |rest: &str| values(&rows(input("m.mtx", format!("%%MatrixMarket matrix {rest}"))));
    assert_eq!(read("array real symmetric\n2 2\n1\n2\n3\n"), [1.0, 2.0, 2.0, 3.0]);
    assert_eq!(read("array real skew-symmetric\n2 2\n5\n"), [0.0, -5.0, 5.0, 0.0]);
    assert_eq!(read("coordinate pattern symmetric\n% c\n2 2 2\n1 1\n2 1\n"), [1.0, 1.0, 1.0, 0.0]);
    assert_eq!(read("coordinate integer skew-symmetric\n2 2 1\n2 1 4\n"), [0.0, -4.0, 4.0, 0.0]);
}

#[test]
fn false_claims_are_refused_at_once() {
    let market = |rest: &str| format!("%%MatrixMarket matrix coordinate real general\n{rest}");
    refused("m.mtx", market("1000000000000 2 1\n1 1 1\n"), "claims 1000000000000 rows");
    refused("m.mtx", market("2 2 1000000000000\n1 1 1\n"), "cut short");
    refused("m.mtx", market("2 2 1\n3 1 1\n"), "line 3: there is no row 3");
    refused("m.mat", "1000000 1000000\n1 2\n", "cut short");
    refused("m.graph", "2000000000 1\n2\n1\n", "limit");
    refused("m.npz", npz("coo", [1 << 40, 1], [("row", vec![]), ("col", vec![])], &[]), "limit");
    refused("m.npz", npz("csr", [1, 2], [("indptr", vec![0, 1]), ("indices", vec![-1])], &[1.0]), "below 2");
}

#[test]
fn named_distance_matrices() {
    let options = ReadOptions { read_as: Some(ReadAs::Distances), ..Default::default() };
    for text in [
        ",a,b,c\na,0,1,2\nb,1,0,3\nc,2,3,0\n",
        "a,b,c\n0,1,2\n1,0,3\n2,3,0\n",
        "a,0,1,2\nb,1,0,3\nc,2,3,0\n",
        ",c,a,b\na,2,0,1\nb,3,1,0\nc,0,2,3\n",
        ",a,b,c\na,0,,\nb,1,0,\nc,2,3,0\n",
    ] {
        let input = with("d.csv", text, &options).unwrap();
        let Data::Pairwise(matrix) = &input.data else { panic!("{text}") };
        assert_eq!([matrix.get(0, 1), matrix.get(0, 2), matrix.get(1, 2)], [1.0, 2.0, 3.0], "{text}");
        assert!(input.row_names.unwrap().iter().eq(["a", "b", "c"]), "{text}");
    }
    assert_eq!(with("d.csv", "0,1\n0,5\n5,0\n", &options).unwrap().data.len(), 2);
    fails(
        with("d.csv", ",a,b\na,0,1\nb,2,0\n", &options),
        "rows \"a\" and \"b\": the matrix is not symmetric",
    );
    let sparse = "%%MatrixMarket matrix coordinate real symmetric\n3 3 1\n3 2 0\n";
    let graph = graph(with("d.mtx", sparse, &options).unwrap());
    assert_eq!((graph.neighbors(0).len(), graph.weight(1, 2), graph.is_directed()), (0, Some(0.0), false));
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn dense_matrices_round_trip(all in prop::collection::vec([prop::num::f64::NORMAL; 3], 1..6)) {
        let (folder, all) = (Folder::new(), all.concat());
        for name in ["m.npy", "m.npy.zst", "m.mtx.gz"] {
            write_matrix(&folder.target(name), &all, 3, None).unwrap();
            prop_assert_eq!(&values(&rows(folder.read(name))), &all);
        }
        write_matrix(&folder.target("m.csv"), &all, 3, None).unwrap();
        prop_assert_eq!(&values(&table(folder.read("m.csv")).numbers(&[0, 1, 2]).unwrap()), &all);
        let lines: String = all.chunks(3).map(|row| format!("{:e} {:e} {:e}\n", row[0], row[1], row[2])).collect();
        prop_assert_eq!(values(&rows(input("m.mat", format!("{} 3\n{lines}", all.len() / 3)))), all);
    }

    #[test]
    fn sparse_matrices_round_trip(mut all in prop::collection::vec(prop_oneof![Just(0.0), -9.0..9.0], 20)) {
        all[4] = 1.0; // svmlight knows the width only from the last column in use.
        let matrix = Sparse::from_dense(&Dense::new(&all, 5).unwrap());
        let lines = |cell: &dyn Fn(usize, u32, f64) -> String, (start, end): (&str, &str)| -> String {
            let line = |row: usize| {
                let (columns, values) = matrix.row(row);
                let cells: String = columns.iter().zip(values).map(|(&column, &value)| cell(row, column, value)).collect();
                format!("{start}{cells}{end}\n")
            };
            (0..4).map(line).collect()
        };
        let (count, wide) = (matrix.values().len(), |values: &[u32]| values.iter().map(|&it| i64::from(it)).collect());
        let offsets: Vec<i64> = matrix.offsets().iter().map(|&offset| offset as i64).collect();
        let cell_rows = (0..4).flat_map(|row| vec![row as i64; matrix.row(row).0.len()]).collect();
        let texts = [
            ("m.mat", format!("4 5 {count}\n"), lines(&|_, at, x| format!(" {} {x}", at + 1), ("", ""))),
            ("m.svm", "# c\n".into(), lines(&|_, at, x| format!(" {}:{x}", at + 1), ("+1 qid:2", " # c"))),
            ("m.arff", format!("@relation r\n{}@data\n", "@attribute a real\n".repeat(5)), lines(&|_, at, x| format!("{at} {x},"), ("{", "}"))),
            ("m.mtx", format!("%%MatrixMarket matrix coordinate real general\n4 5 {count}\n"), lines(&|row, at, x| format!("{} {} {x}\n", row + 1, at + 1), ("", ""))),
        ];
        let archives = [
            ("csr.npz", npz("csr", [4, 5], [("indptr", offsets.clone()), ("indices", wide(matrix.columns()))], matrix.values())),
            ("coo.npz", npz("coo", [4, 5], [("row", cell_rows), ("col", wide(matrix.columns()))], matrix.values())),
        ];
        for (name, bytes) in texts.map(|(name, head, body)| (name, (head + &body).into_bytes())).into_iter().chain(archives) {
            prop_assert_eq!(rows(input(name, bytes)), matrix.view().into(), "{}", name);
        }
        let transposed = npz("csc", [5, 4], [("indptr", offsets), ("indices", wide(matrix.columns()))], matrix.values());
        prop_assert_eq!(values(&rows(input("csc.npz", transposed))), (0..20).map(|at| all[at % 4 * 5 + at / 4]).collect::<Vec<_>>());
    }

    #[test]
    fn fingerprints_round_trip(bytes in prop::collection::vec(any::<[u8; 11]>(), 1..5)) {
        let line = |row: &[u8; 11]| format!("{}\tmol {}\textra\n", row.map(|byte| format!("{byte:02x}")).concat(), row[0]);
        let input = input("f.fps", format!("#FPS1\n#num_bits=88\n{}", bytes.iter().map(line).collect::<String>()));
        prop_assert_eq!(input.row_names.as_ref().unwrap().get(0), format!("mol {}", bytes[0][0]));
        let expected = Bits::from_fn(bytes.len(), 88, |row, bit| bytes[row][bit / 8] >> (bit % 8) & 1 == 1).unwrap();
        prop_assert_eq!(rows(input), expected.into());
    }
}
