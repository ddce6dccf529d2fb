//! Small, awkward input files in every plain format.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::Random;

/// A generated file.
pub(super) struct File {
    pub(super) name: &'static str,
    pub(super) content: Vec<u8>,
}

/// The columns that a generated table may have, for options to name.
pub(super) const COLUMNS: [&str; 7] = ["x", "y", "z", "kind", "name", "weight", "text"];

const WORDS: [&str; 12] =
    ["the", "of", "apple", "pear", "engine", "wheel", "ääni", "雨", "=1+1", "<b>", "a-b", "42"];

pub(super) fn pick<T: Copy>(random: &mut Random, choices: &[T]) -> T {
    *choices.choose(random).unwrap()
}

pub(super) fn file(random: &mut Random) -> File {
    let rows = pick(random, &[0, 1, 2, 3, 4, 5, 8, 13, 17, 20, 33, 40, 65, 130, 300]);
    let (name, mut content) = match random.random_range(0..20) {
        0..=5 => ("in.csv", table(random, rows, &COLUMNS[..2]).into()),
        6..=9 => {
            let columns: Vec<_> = COLUMNS.into_iter().filter(|_| random.random_bool(0.5)).collect();
            ("in.csv", table(random, rows, &columns).into())
        }
        10..=12 => ("in.npy", npy(random, rows)),
        13 => ("in.csv", distances(random, rows.min(40)).into()),
        14 => ("in.txt", lines(rows, |_| words(random)).into()),
        15 => ("in.baskets", lines(rows, |_| words(random)).into()),
        16 => ("in.edges", edge_list(random, rows).into()),
        17 => ("in.graph", metis(random, rows).into()),
        18 => ("in.mtx", matrix_market(random, rows).into()),
        _ => ("in.fps", fingerprints(random, rows).into()),
    };
    if random.random_bool(0.05) && !content.is_empty() {
        let at = random.random_range(0..content.len());
        match random.random() {
            true => content.truncate(at),
            false => content[at] = pick(random, b"\0\n\",-9e\xff"),
        }
    }
    File { name, content }
}

fn lines(rows: usize, line: impl FnMut(usize) -> String) -> String {
    (0..rows).map(line).map(|line| line + "\n").collect()
}

fn words(random: &mut Random) -> String {
    (0..random.random_range(0..7)).map(|_| pick(random, &WORDS)).collect::<Vec<_>>().join(" ")
}

/// How the numbers of one file lie.
struct Numbers {
    layout: u8,
    scale: f64,
    offset: f64,
    /// The chance that a value is missing or wild.
    flaws: f64,
}

impl Numbers {
    fn new(random: &mut Random) -> Self {
        let mut rarely =
            |usual: f64, rare: &[f64]| if random.random_bool(0.12) { pick(random, rare) } else { usual };
        let scale = rarely(1.0, &[1e-320, 1e-300, 1e-160, 1e-30, 1e18, 1e37, 1e160, 1e307]);
        Self {
            scale,
            offset: rarely(0.0, &[1e5, -1e9, 80.0]),
            flaws: rarely(0.0, &[0.02, 0.5]),
            layout: random.random_range(0..7),
        }
    }

    fn value(&self, random: &mut Random, row: usize, column: usize) -> f64 {
        if random.random_bool(self.flaws) {
            return pick(random, &[f64::NAN, f64::NAN, f64::NAN, f64::INFINITY, f64::MAX, -0.0, 5e-324]);
        }
        let value = match self.layout {
            0 => 1.0,
            1 => f64::from(random.random_range(0..2)),
            2 => (row >> (2 * (column % 8)) & 3) as f64,
            3 => (row * row) as f64 / 1e4,
            4 => random.random_range(-1.0..1.0),
            5 => (row % 3 * (column % 4)) as f64,
            _ => (row % 3 * (column % 4 + 1)) as f64 + random.random_range(0.0..0.3),
        };
        self.offset + self.scale * value
    }
}

fn table(random: &mut Random, rows: usize, columns: &[&str]) -> String {
    let numbers = Numbers::new(random);
    let mut cell = |row, (at, &column): (usize, &&str)| match column {
        "kind" => pick(random, &["a", "a", "b", "c", "", "\"<i>,\"\"\""]).to_owned(),
        "name" => format!("row (no. {row})"),
        "weight" => pick(random, &["1", "1", "2", "0.5", "0", "1000"]).to_owned(),
        "text" => words(random),
        _ => format!("{:?}", numbers.value(random, row, at)).replace("NaN", ""),
    };
    let line = |row| columns.iter().enumerate().map(|column| cell(row, column)).collect::<Vec<_>>().join(",");
    columns.join(",") + "\n" + &lines(rows, line)
}

fn npy(random: &mut Random, rows: usize) -> Vec<u8> {
    let (numbers, width, bytes) =
        (Numbers::new(random), pick(random, &[1, 2, 3, 5, 9, 17, 70]), pick(random, &[4, 8]));
    let values = (0..rows * width).map(|at| numbers.value(random, at / width, at % width));
    let values: Vec<u8> = match bytes {
        4 => values.flat_map(|value| (value as f32).to_le_bytes()).collect(),
        _ => values.flat_map(f64::to_le_bytes).collect(),
    };
    let header = format!("{{'descr': '<f{bytes}', 'fortran_order': False, 'shape': ({rows}, {width}), }}");
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes(), &values].concat()
}

fn distances(random: &mut Random, rows: usize) -> String {
    let numbers = Numbers::new(random);
    let places: Vec<_> = (0..rows).map(|row| numbers.value(random, row, 1)).collect();
    lines(rows, |row| {
        places.iter().map(|other| format!("{:?}", (other - places[row]).abs())).collect::<Vec<_>>().join(",")
    })
}

/// A star, a path, a clique, separate cliques, or random pairs with loops and repeats.
fn edges(random: &mut Random, vertices: usize) -> Vec<(usize, usize)> {
    let pairs = |most: usize| (0..vertices.min(most)).flat_map(|b| (0..b).map(move |a| (a, b)));
    match random.random_range(0..6) {
        0 => (1..vertices).map(|b| (0, b)).collect(),
        1 => (1..vertices).map(|b| (b - 1, b)).collect(),
        2 => pairs(20).collect(),
        3 => pairs(60).filter(|(a, b)| a % 4 == b % 4).collect(),
        kind => {
            let mut end = || random.random_range(0..vertices);
            (0..if kind == 4 { vertices / 2 } else { 3 * vertices }).map(|_| (end(), end())).collect()
        }
    }
}

fn edge_list(random: &mut Random, vertices: usize) -> String {
    let (edges, weights) = (edges(random, vertices), random.random::<bool>().then(|| Numbers::new(random)));
    lines(edges.len(), |at| {
        let weight = weights.as_ref().map(|weights| format!(" {:?}", weights.value(random, at, 1).abs()));
        format!("{} {}{}", edges[at].0, edges[at].1, weight.unwrap_or_default())
    })
}

fn metis(random: &mut Random, vertices: usize) -> String {
    let mut lists = vec![std::collections::BTreeSet::new(); vertices];
    for (a, b) in edges(random, vertices).into_iter().filter(|(a, b)| a != b) {
        lists[a].insert(b + 1);
        lists[b].insert(a + 1);
    }
    let (count, is_weighted) =
        (lists.iter().map(|list| list.len()).sum::<usize>() / 2, random.random_bool(0.3));
    let line = |vertex: usize| {
        let weight = is_weighted.then(|| pick(random, &[0, 1, 1, 9, 1_000_000]));
        weight.iter().chain(&lists[vertex]).map(usize::to_string).collect::<Vec<_>>().join(" ")
    };
    format!("{vertices} {count}{}\n{}", if is_weighted { " 10" } else { "" }, lines(vertices, line))
}

fn matrix_market(random: &mut Random, rows: usize) -> String {
    let (numbers, width) = (Numbers::new(random), pick(random, &[1, 4, 30, rows]));
    let cells: Vec<_> = (0..rows * width).filter(|_| random.random_range(0..width) < 3).collect();
    let entry = |at: usize| {
        let (row, column) = (cells[at] / width, cells[at] % width);
        format!("{} {} {:?}", row + 1, column + 1, numbers.value(random, row, column))
    };
    format!(
        "%%MatrixMarket matrix coordinate real general\n{rows} {width} {}\n{}",
        cells.len(),
        lines(cells.len(), entry)
    )
}

fn fingerprints(random: &mut Random, rows: usize) -> String {
    let mask = pick(random, &[0, 0x0301, u16::MAX]);
    format!(
        "#FPS1\n#num_bits=16\n{}",
        lines(rows, |row| format!("{:04x}\tm{row}", random.random::<u16>() & mask))
    )
}
