//! The command line, through its executable.

mod cluster;
mod columns;
mod errors;
mod inputs;
mod methods;
mod models;
mod process;
mod recipes;
mod tools;

use ryvas_tests::Folder;
use serde_json::Value;

/// Two tight groups of three and four rows, and a stray row.
const GROUPS: &str = "name,x,y\na,0,0\nb,0,1\nc,1,0\nd,50,50\ne,50,51\nf,51,50\ng,51,51\nh,200,0\n";
const GROUP_LABELS: [i32; 8] = [1, 1, 1, 0, 0, 0, 0, -1];

/// The samples, and `groups.csv`.
fn folder() -> Folder {
    let folder = Folder::default();
    folder.write("groups.csv", GROUPS);
    folder
}

/// The JSON summary of a command.
#[track_caller]
fn summary(folder: &Folder, line: &str) -> Value {
    folder.run(&format!("{line} --summary summary.json"));
    serde_json::from_str(&folder.read("summary.json")).expect("JSON")
}

/// The header and the four-byte values of a `.npy` file.
fn npy(folder: &Folder, name: &str) -> (String, Vec<i32>) {
    let bytes = std::fs::read(folder.path(name)).expect("the file");
    let (header, values) = bytes.split_at(10 + usize::from(u16::from_le_bytes([bytes[8], bytes[9]])));
    (
        String::from_utf8_lossy(header).into(),
        values.as_chunks().0.iter().copied().map(i32::from_le_bytes).collect(),
    )
}

/// A command for each clusterer that takes rows, on `shapes.csv`.
const CLUSTERERS: [&str; 12] = [
    "kmeans shapes.csv --ignore shape -k 6",
    "kmedoids shapes.csv --ignore shape -k 6",
    "gmm shapes.csv --ignore shape -k 6",
    "linkage shapes.csv --ignore shape -k 6",
    "rock survey.csv -k 4 --theta 0.4",
    "dbscan shapes.csv --ignore shape",
    "hdbscan shapes.csv --ignore shape",
    "jarvis-patrick shapes.csv --ignore shape",
    "snn shapes.csv --ignore shape",
    "chameleon shapes.csv --ignore shape",
    "opossum vectors.npy -k 6",
    "leiden shapes.csv --ignore shape",
];
