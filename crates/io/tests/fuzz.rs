//! One fuzz target for each parser: damaged copies of sound files must give a result or an error, never a panic
//! or a large allocation.
//!
//! By default each target tries a fixed number of inputs. For a longer run of one:
//! `RYVAS_FUZZ_SECONDS=600 cargo test --release -p ryvas-io --test fuzz metis -- --nocapture`.

use std::alloc::{GlobalAlloc, Layout, System};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use ryvas_io::*;

/// The limits allow 2^24 numbers for a file of any size.
const MAX_ALLOCATION: usize = 300 << 20;

static LARGEST: AtomicUsize = AtomicUsize::new(0);

struct Watched;

#[allow(unsafe_code)]
// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LARGEST.fetch_max(layout.size(), Relaxed);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(memory, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Watched = Watched;

const PIECES: &str = "\n|\r|\"|'|,|;|\t| |  |#|%|(|)|[|]|{|}|:|-|.|0|1|?|\\|é|語|\u{301}|\u{feff}|nan|1e999|\
                      99999|2147483647|4294967296|18446744073709551615|Total";

fn damage(bytes: &mut Vec<u8>, rng: &mut Xoshiro256PlusPlus) {
    let pieces: Vec<&str> = PIECES.split('|').collect();
    for _ in 0..1 << rng.random_range(0..4) {
        let start = rng.random_range(0..=bytes.len());
        let range = start..bytes.len().min(start + (1 << rng.random_range(0..6)));
        match rng.random_range(0..16) {
            0 => bytes.truncate(start),
            1..=3 => drop(bytes.drain(range)),
            4..=5 => {
                let (copy, to) = (bytes[range].to_vec(), rng.random_range(0..=bytes.len()));
                bytes.splice(to..to, copy);
            }
            6..=8 => bytes.get_mut(start).into_iter().for_each(|byte| *byte ^= 1 << rng.random_range(0..8)),
            _ => drop(bytes.splice(start..start, pieces[rng.random_range(0..pieces.len())].bytes())),
        }
    }
}

/// Changes a few bytes in place, since a binary file fails at once if its parts move.
fn scratch(bytes: &mut [u8], rng: &mut Xoshiro256PlusPlus) {
    for _ in 0..rng.random_range(1..4) {
        bytes[rng.random_range(0..bytes.len())] = rng.random();
    }
}

#[allow(clippy::print_stdout)]
fn fuzz(seeds: &[impl AsRef<[u8]>], target: impl Fn(Vec<u8>, usize) -> Result<()> + Sync) {
    let seconds = std::env::var("RYVAS_FUZZ_SECONDS").ok().map(|seconds| seconds.parse::<u64>().unwrap());
    let seeds: Vec<&[u8]> = seeds.iter().map(AsRef::as_ref).collect();
    let (mut rng, start, mut runs, mut accepted) =
        (Xoshiro256PlusPlus::seed_from_u64(seconds.unwrap_or(0)), Instant::now(), 0, 0);
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
        seeds.iter().for_each(|seed| target(seed.to_vec(), 0).unwrap());
        while seconds.map_or(runs < 1500, |seconds| start.elapsed().as_secs() < seconds) {
            let mut bytes = seeds[runs % seeds.len()].to_vec();
            match bytes.contains(&0) && runs % 5 > 0 {
                true => scratch(&mut bytes, &mut rng),
                false => damage(&mut bytes, &mut rng),
            }
            let choice = rng.random_range(0..8);
            let outcome = catch_unwind(AssertUnwindSafe(|| target(bytes.clone(), choice)));
            let largest = LARGEST.swap(0, Relaxed);
            assert!(
                outcome.is_ok() && largest <= MAX_ALLOCATION,
                "{largest} bytes, choice {choice}: b\"{}\"",
                bytes.escape_ascii()
            );
            (runs, accepted) = (runs + 1, accepted + usize::from(matches!(outcome, Ok(Ok(())))));
        }
    });
    println!("{runs} inputs in {} s, {accepted} accepted", start.elapsed().as_secs());
}

/// Reads a file under one of several options, and asks for all that it holds.
fn reader(name: &str) -> impl Fn(Vec<u8>, usize) -> Result<()> + Sync {
    move |bytes, choice| {
        let read_as = [ReadAs::Distances, ReadAs::Graph, ReadAs::Rows].get(choice.wrapping_sub(5)).copied();
        match read_bytes(bytes, name, &ReadOptions { read_as, ..Default::default() })?.data {
            Data::Table(table) => {
                for column in 0..table.width() {
                    let _ = (table.numbers(&[column]), table.names_rows(column), table.classes(column));
                }
                table.head(table.len()).map(drop)
            }
            Data::Documents(documents) => {
                documents.map_batches(|_, texts| {
                    texts.iter().for_each(|text| word_hashes(text, &mut Vec::new()))
                })?;
                Vocabulary::fit(&documents, &Terms::default()).map(drop)
            }
            _ => Ok(()),
        }
    }
}

/// The bytes that `write` puts in a file of this name.
fn written(name: &str, write: impl FnOnce(&Target) -> Result<()>) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    write(&Target::new(folder.path().join(name), &[]).unwrap()).unwrap();
    std::fs::read(folder.path().join(name)).unwrap()
}

const TABLE: &str = "Title\n\nid,name,x,day,v\n1,\"a \"\"b\"\"\",\"$1,204.5\",2024-01-02 10:30+02:00,[1 2]\r\n2,é,5%,3 Jan 2024,[3 4]\nTotal,,3,,\n";
const RECORDS: &str =
    "{\"a\":1,\"s\":\"x\\n\",\"v\":[1,2.5],\"n\":{\"k\":null}}\n{\"a\":NaN,\"b\":true,\"v\":[3,4]}\n";
const STAMP: &str = "ryvas-graph version=1 vertices=2 directed=no weights=distances\n";

#[cfg(any(feature = "parquet", feature = "workbook"))]
fn table_as(name: &str) -> Vec<u8> {
    let Data::Table(table) = read_bytes(RECORDS.into(), "t.jsonl", &ReadOptions::default()).unwrap().data
    else {
        panic!()
    };
    written(name, |target| write_table(target, &table))
}

fn sparse_archive() -> Vec<u8> {
    use std::io::Write;

    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let vector = |values: &[i32]| written("v.npy", |target| write_vector(target, values, ""));
    let arrays = [
        ("format", &[0x72_73_63][..]),
        ("shape", &[2, 2]),
        ("indptr", &[0, 1, 2]),
        ("indices", &[1, 0]),
        ("data", &[5, 5]),
    ];
    for (name, values) in arrays {
        let stored =
            zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        archive.start_file(format!("{name}.npy"), stored).unwrap();
        archive.write_all(&vector(values)).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

macro_rules! targets {
    ($($(#[$condition:meta])* $name:ident: $target:expr, $seeds:expr;)+) => {
        $($(#[$condition])* #[test] fn $name() { fuzz(&$seeds, $target); })+
    };
}

targets! {
    delimited: reader("f.csv"), [TABLE, "x;y\n1,5;2.000,25 kg\n3;01/02/2020\n", "a  b\n\"c d\"  1\ne  2\n", ",a,b\na,0,1\nb,1,0\n", "# x y\n1 2\n3 4\n"];
    unnamed: reader("f"), [TABLE, RECORDS, "1 2:3\n", "sep=;\n1;2\n", "Some words\n"];
    jsonl: reader("f.jsonl"), [RECORDS, "[{\"a\":1},\n{\"a\":\"2\"}]"];
    arff: reader("f.arff"), [
        "@relation r\n@attribute 'a b' real\n@attribute c {x,y}\n@attribute s string\n@data\n1,x,'i\\'s'\n?,y,t % c\n",
        "@relation r\n@attribute a real\n@attribute c {x,y}\n@attribute b real\n@data\n{0 1,1 y}\n{2 3}\n",
    ];
    market: reader("f.mtx"), [
        "%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 1 0.5\n3 3 1\n".into(),
        "%%MatrixMarket matrix array real skew-symmetric\n3 3\n1\n2\n3\n".into(),
        format!("%%MatrixMarket matrix coordinate real general\n% {STAMP}2 2 1\n2 1 3\n"),
    ];
    cluto: reader("f.mat"), ["3 3 3\n1 2 3 1.5\n\n2 1\n", "2 2\n0 1\n1 0\n"];
    svmlight: reader("f.svm"), ["+1 qid:1 1:0.5 3:2 # c\n-1 2:1\n"];
    fps: reader("f.fps"), ["#FPS1\n#num_bits=12\nff0a\tone\n0100\ttwo\n"];
    metis: reader("f.graph"), ["% c\n4 2\n2 3\n1\n1\n\n".into(), format!("% {STAMP}% vertex \"a\"\n% vertex \"b\"\n2 1 111\n1 2 2 5\n1 3 1 5\n")];
    edges: reader("f.edges"), ["# c\n0 1 0.5\n1 2 2\n".into(), "from,to\n\"a b\",c\nc,d\n".into(), format!("# {STAMP}# vertex \"a\"\n# vertex \"b\"\na\tb\t1\n")];
    baskets: reader("f.baskets"), ["milk, \"a,b\"\n\ntea\n", "1 2 3\n2\n"];
    words: reader("f.text"), ["Some long-winded WORDS, Ｘ é e\u{301} 東京都 กินข้าว and then enough to pass a block\nİx\n"];
    trees: |bytes, _| read_tree_bytes(bytes).map(drop), [
        "(c:3.0,('a,''b':1.0,x_y:1[c]):2.0,(0,1)z);",
        "0,1,1.5,2\n2,3,2,3\n",
        r#"{"format":"ryvas-tree","version":1,"dendrogram":{"merges":[{"left":0,"right":1,"height":1,"size":2}],"trees":1},"leaf_of_row":[1,-1]}"#,
    ];
    npy: reader("f.npy"), [written("f.npy", |target| write_matrix(target, &[0.0, 1.0, 1.0, 0.0], 2, None))];
    npz: reader("f.npz"), [sparse_archive()];
    #[cfg(feature = "parquet")]
    parquet: reader("f.parquet"), [table_as("f.parquet")];
    #[cfg(feature = "workbook")]
    workbook: reader("f.xlsx"), [table_as("f.xlsx")];
}
