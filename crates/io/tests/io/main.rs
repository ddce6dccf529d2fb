//! Every reader and writer, through the public interface.

mod graphs;
mod matrices;
mod outputs;
mod tables;
mod text;
mod trees;
mod typed;

use std::path::PathBuf;

use ryvas_core::{Real, match_numeric};
use ryvas_io::{Data, Graph, Input, ReadOptions, Result, Rows, Table, Target, read_bytes};

fn with(name: &str, bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Input> {
    read_bytes(bytes.as_ref().to_vec(), name, options)
}

fn input(name: &str, bytes: impl AsRef<[u8]>) -> Input {
    with(name, bytes, &ReadOptions::default()).unwrap()
}

/// Checks that reading fails with a message that holds `expected`.
#[track_caller]
fn refused(name: &str, bytes: impl AsRef<[u8]>, expected: &str) {
    fails(with(name, bytes, &ReadOptions::default()), expected);
}

#[track_caller]
fn fails<T: std::fmt::Debug>(result: Result<T>, expected: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(expected), "{message:?} lacks {expected:?}");
}

fn table(input: Input) -> Table {
    let Data::Table(table) = input.data else { panic!("{input:?} is no table") };
    table
}

fn rows(input: Input) -> Rows<'static> {
    let Data::Rows(rows) = input.data else { panic!("{input:?} is not rows") };
    rows
}

fn graph(input: Input) -> Graph<'static> {
    let Data::Graph(graph) = input.data else { panic!("{input:?} is no graph") };
    graph
}

/// Every value, row after row.
fn values(rows: &Rows<'_>) -> Vec<f64> {
    match_numeric!(rows,
        dense => dense.values().iter().map(|value| value.to_f64()).collect(),
        sparse => sparse.to_dense().unwrap().values().iter().map(|value| value.to_f64()).collect(),
        other => panic!("{other:?} are not numbers"),
    )
}

/// A folder that goes when it is dropped.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn target(&self, name: &str) -> Target {
        Target::new(self.path(name), &[]).unwrap()
    }

    fn put(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }

    fn read(&self, name: &str) -> Input {
        ryvas_io::read(self.path(name), &ReadOptions::default()).unwrap()
    }

    fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }
}

fn cases(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(0);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
