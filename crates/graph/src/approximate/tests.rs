//! Most tests call the descent itself, which the entry point would pass over on so few rows.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use ryvas_core::simd::for_each_level;
use ryvas_core::{Bits, Dense, Error, Rows, Sparse};
use ryvas_metrics::{Custom, Metric, space};

use super::descent::descend;
use super::*;

/// Rows of `width` values that vary along `rank` directions.
fn cloud(rows: usize, width: usize, rank: usize) -> Vec<f64> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut draw = |count: usize| (0..count).map(|_| random.random_range(-1.0..1.0)).collect::<Vec<f64>>();
    let (axes, places) = (draw(width * rank), draw(rows * rank));
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum();
    places.chunks(rank).flat_map(|place| axes.chunks(rank).map(|axis| dot(place, axis))).collect()
}

fn euclidean(values: Vec<f64>, width: usize) -> Box<dyn Space> {
    space(Dense::new(values, width).unwrap(), Metric::Euclidean).unwrap()
}

fn descended(space: &dyn Space, k: usize, recall: f64) -> ApproximateNeighbors {
    let parameters = Approximate::default().with_recall(recall).unwrap();
    descend(space, k, &parameters, 1e10, &Control::default()).unwrap().unwrap()
}

/// Checks the lists, and their recall over all rows.
#[track_caller]
fn check(space: &dyn Space, found: &ApproximateNeighbors, least_recall: f64) {
    let (lists, k) = (&found.neighbors, found.neighbors.k());
    let (exact, mut hits) = (knn(space, k, &Control::default()).unwrap(), 0);
    for row in 0..space.len() {
        let (others, distances) = (lists.of(row), lists.distances_of(row));
        assert!(others.len() == k && distances.is_sorted() && !others.contains(&(row as u32)));
        assert!((0..k).all(|nth| !others[..nth].contains(&others[nth])));
        assert!(
            others
                .iter()
                .zip(distances)
                .all(|(&other, &distance)| space.distance(row, other as usize) == distance)
        );
        hits += distances.partition_point(|&distance| distance <= exact.distances_of(row)[k - 1]);
    }
    let recall = hits as f64 / (space.len() * k) as f64;
    assert!(
        recall >= least_recall && (recall - found.recall).abs() < 0.025,
        "{recall}, reported as {}",
        found.recall
    );
}

#[test]
fn reaches_the_recall_for_any_k() {
    let space = euclidean(cloud(3000, 21, 10), 21);
    for (k, recall) in [(1, 0.95), (15, 0.6), (15, 0.99), (70, 0.95)] {
        check(&*space, &descended(&*space, k, recall), recall);
    }
}

#[test]
fn reaches_the_recall_in_any_space() {
    let values = cloud(2000, 40, 6);
    let positive =
        Dense::new(values.iter().map(|value| value.max(0.0) as f32).collect::<Vec<_>>(), 40).unwrap();
    let cases: [(Rows<'_>, _); 4] = [
        (positive.view().into(), Metric::Cosine),
        (positive.view().into(), Metric::Manhattan),
        (Sparse::from_dense(&positive).into(), Metric::Cosine),
        (
            Bits::from_fn(2000, 40, |row, column| values[row * 40 + column] > 0.0).unwrap().into(),
            Metric::Hamming,
        ),
    ];
    for (rows, metric) in cases {
        let space = space(rows, metric).unwrap();
        check(&*space, &descended(&*space, 10, 0.95), 0.95);
    }
    let custom = Custom::new(2000, |a: usize, b: usize| (values[a] - values[b]).abs()).unwrap();
    check(&custom, &descended(&custom, 10, 0.95), 0.95);
}

#[test]
fn copes_with_copies_far_tight_groups_and_extreme_magnitudes() {
    let values = cloud(2400, 12, 5);
    let changes: [&dyn Fn(usize, f64) -> f64; 5] = [
        &|at, value| if at / 12 % 3 == 0 { value } else { 1.0 },
        &|at, value| value + 1e5 * (at / 12 % 2) as f64,
        &|at, value| value + 1e5 * (at / 12 % 100) as f64,
        &|_, value| value * 1e100,
        &|_, value| value * 1e-100,
    ];
    for change in changes {
        let space = euclidean(values.iter().enumerate().map(|(at, &value)| change(at, value)).collect(), 12);
        check(&*space, &descended(&*space, 8, 0.95), 0.95);
    }
}

#[test]
fn the_graph_depends_on_neither_threads_nor_instruction_set() {
    let space = euclidean(cloud(3000, 24, 16).iter().map(|value| value.round()).collect(), 24);
    let with_threads = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| descended(&*space, 10, 0.8))
    };
    let expected = with_threads(1);
    assert!(expected.recall < 1.0);
    for_each_level(|level| assert!(with_threads(7) == expected, "{level}"));
}

#[test]
fn many_rows_are_searched_approximately_and_few_exactly() {
    let (parameters, control) = (Approximate::default(), Control::default());
    let (many, few) = (euclidean(cloud(16_000, 12, 7), 12), euclidean(cloud(300, 12, 7), 12));
    let found = approximate_knn(&*many, 5, &parameters, &control).unwrap();
    assert!(found.recall < 1.0);
    check(&*many, &found, 0.95);
    let exact = ApproximateNeighbors { neighbors: knn(&*few, 5, &control).unwrap(), recall: 1.0 };
    assert_eq!(approximate_knn(&*few, 5, &parameters, &control).unwrap(), exact);

    assert!(
        [0, 16_000, usize::MAX].iter().all(|&k| approximate_knn(&*many, k, &parameters, &control).is_err())
    );
    let tight = control.clone().with_max_memory(1 << 20);
    assert!(matches!(approximate_knn(&*many, 5, &parameters, &tight), Err(Error::OverBudget { .. })));
    control.cancel();
    assert_eq!(approximate_knn(&*many, 5, &parameters, &control).err(), Some(Error::Cancelled));
}

#[test]
fn descent_gives_way_to_exact_search_on_noise() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(2);
    let space = euclidean((0..8000 * 100).map(|_| random.random()).collect(), 100);
    let budget = condensed_len(space.len()) as f64;
    assert!(descend(&*space, 10, &Approximate::default(), budget, &Control::default()).unwrap().is_none());
}
