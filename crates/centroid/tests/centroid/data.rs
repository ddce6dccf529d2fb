//! Seeded inputs.

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use rand_distr::StandardNormal;
use ryvas_centroid::{Control, Dense, Init, KMeans, KMeansFit, Rows, kmeans};

pub(crate) type Table = Dense<'static, f64>;

pub(crate) fn random(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

/// Row `i` lies in group `i % groups`; the groups' centres are `spread` times as scattered as their rows.
pub(crate) fn blobs(rows: usize, width: usize, groups: usize, spread: f64, seed: u64) -> Table {
    let mut random = random(seed);
    let mut normal = || random.sample::<f64, _>(StandardNormal);
    let centers: Vec<f64> = (0..groups * width).map(|_| normal() * spread).collect();
    Dense::new((0..rows * width).map(|at| centers[at % centers.len()] + normal()).collect::<Vec<_>>(), width)
        .unwrap()
}

/// Small whole numbers, half of them 0: many ties and copies.
pub(crate) fn lattice(rows: usize, width: usize, seed: u64) -> Table {
    let mut random = random(seed);
    Dense::new(
        (0..rows * width).map(|_| f64::from(random.random_range(-3..5).max(0))).collect::<Vec<_>>(),
        width,
    )
    .unwrap()
}

pub(crate) fn mapped(rows: &Table, map: impl Fn(f64) -> f64) -> Table {
    Dense::new(rows.values().iter().copied().map(map).collect::<Vec<_>>(), rows.width()).unwrap()
}

pub(crate) fn single(rows: &Table) -> Dense<'static, f32> {
    Dense::new(rows.values().iter().map(|&value| value as f32).collect::<Vec<_>>(), rows.width()).unwrap()
}

pub(crate) fn first_rows(rows: &Table, count: usize) -> Table {
    rows.select(&(0..count as u32).collect::<Vec<_>>())
}

pub(crate) fn starting_at(centers: &Table) -> KMeans {
    KMeans::new(centers.len()).unwrap().with_init(Init::Centers(centers.clone())).unwrap()
}

pub(crate) fn fit<'a>(rows: impl Into<Rows<'a>>, params: &KMeans) -> KMeansFit {
    kmeans(rows, None, params, &Control::default()).unwrap()
}

/// Each row's cluster, numbered as the first centres were.
pub(crate) fn by_start(fit: &KMeansFit) -> Vec<usize> {
    fit.labels.as_slice().iter().map(|&label| fit.starts[label as usize] as usize).collect()
}

pub(crate) fn with_threads<T: Send>(threads: usize, job: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(job)
}

#[track_caller]
pub(crate) fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-9 * expected.abs().max(1e-3), "{found} is not {expected}");
}
