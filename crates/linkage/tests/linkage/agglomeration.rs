//! Every path of every linkage.

use proptest::prelude::*;
use ryvas_core::{Sparse, simd};
use ryvas_linkage::{Control, Dendrogram, Dense, Linkage, Metric, Space, linkage, space};
use ryvas_metrics::{Bounded, Custom};

use crate::naive::replay;
use crate::samples::{Points, assert_close, groups, heights, lattice, tree};

const REDUCIBLE: [Linkage; 4] = [Linkage::Complete, Linkage::Average, Linkage::Weighted, Linkage::Ward];

/// Too little for any matrix but the smallest.
fn tight() -> Control {
    Control::default().with_max_memory(100)
}

/// The tree from the distances alone.
fn from_distances(space: &dyn Space, method: Linkage, control: &Control) -> Dendrogram {
    linkage(&Custom::new(space.len(), |a, b| space.distance(a, b)).unwrap(), method, None, control).unwrap()
}

/// The same points with more columns, all 0.
fn padded(points: &Points, width: usize) -> Points {
    let rows = points.iter().flat_map(|row| row.iter().copied().chain(std::iter::repeat(0.0)).take(width));
    Dense::new(rows.collect::<Vec<_>>(), width).unwrap()
}

fn replay_every_path(points: &Points, metric: Metric, methods: &[Linkage]) {
    let (dense, roomy) = (space(points.view(), metric).unwrap(), Control::default());
    let sparse = space(Sparse::from_dense(points), metric).unwrap();
    for &method in methods {
        let mut trees = vec![linkage(&*dense, method, None, &roomy), linkage(&*sparse, method, None, &roomy)];
        if metric == Metric::Euclidean || !method.can_invert() {
            trees.push(Ok(from_distances(&*dense, method, &roomy)));
        }
        if REDUCIBLE.contains(&method) {
            trees.extend([
                linkage(&*dense, method, None, &tight()),
                Ok(from_distances(&*dense, method, &tight())),
            ]);
        }
        trees.into_iter().for_each(|tree| replay(&tree.unwrap(), points, metric, method));
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        failure_persistence: None,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn each_merge_joins_a_closest_pair_despite_ties(
        rows in 1..60usize,
        width in prop::sample::select(&[1usize, 2, 3, 6, 11, 20]),
        side in 2..7u32,
        seed: u64,
    ) {
        replay_every_path(&lattice(rows, width, side, seed), Metric::Euclidean, &Linkage::ALL);
    }
}

#[test]
fn each_merge_joins_a_closest_pair_under_other_metrics() {
    let any_metric =
        [Linkage::Single, Linkage::Complete, Linkage::Average, Linkage::GroupAverage, Linkage::Weighted];
    for (seed, width) in (0..).zip([1, 3, 12]) {
        for points in [groups(50, width, seed), lattice(50, width, 4, seed)] {
            let powers = [1.5, 3.0, 20.0].map(Metric::Minkowski);
            for metric in [Metric::Manhattan, Metric::Chebyshev].into_iter().chain(powers) {
                replay_every_path(&points, metric, &[&any_metric[..], &[Linkage::Centroid]].concat());
            }
            for metric in [Metric::Minkowski(0.5), Metric::SquaredEuclidean, Metric::Hamming, Metric::Jaccard]
            {
                replay_every_path(&points, metric, &any_metric);
            }
        }
        replay_every_path(&groups(50, width, seed), Metric::Minkowski(0.5), &[Linkage::Centroid]);
        replay_every_path(&groups(50, width + 1, seed), Metric::Cosine, &any_metric);
    }
}

#[test]
fn ties_survive_rebuilt_trees_and_several_rounds() {
    for points in [lattice(300, 2, 30, 1), lattice(250, 12, 2, 2)] {
        replay_every_path(&points, Metric::Euclidean, &REDUCIBLE);
        for method in [Linkage::Centroid, Linkage::Median] {
            replay(&tree(&points, method), &points, Metric::Euclidean, method);
        }
    }
}

#[test]
fn all_paths_agree_on_larger_inputs() {
    for (rows, width) in [(1400, 1), (1400, 2), (1400, 5), (1100, 20)] {
        let points = groups(rows, width, 3);
        let space = space(points.view(), Metric::Euclidean).unwrap();
        for method in Linkage::ALL {
            let by_matrix = from_distances(&*space, method, &Control::default());
            let control = if REDUCIBLE.contains(&method) { tight() } else { Control::default() };
            let by_rows = linkage(&*space, method, None, &control).unwrap();
            assert_close(&heights(&by_rows), &heights(&by_matrix));
            assert_eq!(by_rows.cut(40).unwrap(), by_matrix.cut(40).unwrap(), "{method} in {width} columns");
        }
    }
}

#[test]
fn a_first_round_from_nearest_neighbours_agrees_with_the_tree_of_centres() {
    let narrow = groups(4000, 3, 7);
    let (wide, weights) = (padded(&narrow, 20), [1.0, 0.5, 7.0, 1.0].repeat(1000));
    for method in REDUCIBLE.into_iter().chain([Linkage::Centroid]) {
        let [found, expected] = [&wide, &narrow].map(|points| {
            linkage(
                &*space(points.view(), Metric::Euclidean).unwrap(),
                method,
                Some(&weights),
                &Control::default(),
            )
            .unwrap()
        });
        assert_close(&heights(&found), &heights(&expected));
    }
}

#[test]
fn a_hub_that_stalls_the_shortlists_gives_the_same_tree() {
    // In many dimensions every row is nearest to those of least length.
    let noise = lattice(1600, 30, 1 << 20, 8);
    let scaled = (0..).zip(noise.iter()).flat_map(|(row, cells)| {
        cells.iter().map(move |cell| (cell / f64::from(1 << 19) - 1.0) * 1.003f64.powi(row))
    });
    let space = space(Dense::new(scaled.collect::<Vec<_>>(), 30).unwrap(), Metric::Euclidean).unwrap();
    let ward = linkage(&*space, Linkage::Ward, None, &Control::default()).unwrap();
    assert_close(&heights(&ward), &heights(&from_distances(&*space, Linkage::Ward, &Control::default())));
}

#[test]
fn a_matrix_that_outgrows_the_budget_hands_back_to_the_shortlists() {
    let points = groups(150, 12, 9);
    let space = space(points.view(), Metric::Euclidean).unwrap();
    for (budget, method) in
        [2_000, 20_000].into_iter().flat_map(|budget| REDUCIBLE.map(|method| (budget, method)))
    {
        let tree = from_distances(&*space, method, &Control::default().with_max_memory(budget));
        replay(&tree, &points, Metric::Euclidean, method);
    }
}

#[test]
fn a_matrix_that_stores_no_single_rows_agrees_with_a_full_one() {
    let narrow = groups(1600, 2, 10);
    let (wide, weights) = (padded(&narrow, 101), [1.0, 2.0].repeat(800));
    let spaces = [&narrow, &wide].map(|points| space(points.view(), Metric::Euclidean).unwrap());
    let [found, expected] = spaces
        .each_ref()
        .map(|space| linkage(&**space, Linkage::GroupAverage, Some(&weights), &Control::default()).unwrap());
    assert_close(&heights(&found), &heights(&expected));
    let median = from_distances(&*spaces[0], Linkage::Median, &Control::default());
    assert_close(&heights(&median), &heights(&tree(&narrow, Linkage::Median)));
}

#[test]
fn places_and_bounded_distances_give_the_tree_of_their_matrix() {
    // Spread over the globe, so that the farthest pairs of large clusters nearly tie.
    let degrees =
        lattice(900, 2, 1 << 30, 4).into_values().into_iter().zip([90.0, 180.0].into_iter().cycle());
    let degrees: Vec<_> = degrees.map(|(cell, range)| (cell / f64::from(1 << 29) - 1.0) * range).collect();
    let points = Dense::new(degrees, 2).unwrap();
    let bounded = Bounded::new(space(points.view(), Metric::Euclidean).unwrap(), 5.0).unwrap();
    for space in [&*space(points.view(), Metric::Haversine).unwrap(), &bounded] {
        for method in [Linkage::Complete, Linkage::Average] {
            let by_rows = linkage(space, method, None, &Control::default()).unwrap();
            assert_close(&heights(&by_rows), &heights(&from_distances(space, method, &Control::default())));
        }
    }
}

#[test]
fn weights_count_as_copies() {
    for width in [2, 12] {
        let (points, weights) = (groups(30, width, 5), [1.0, 3.0, 2.0].repeat(10));
        let repeated: Vec<u32> = (0..30).flat_map(|row| vec![row; weights[row as usize] as usize]).collect();
        let (copies, space) = (points.select(&repeated), space(points.view(), Metric::Euclidean).unwrap());
        for method in Linkage::ALL {
            let expected = tree(&copies, method);
            replay(&expected, &copies, Metric::Euclidean, method);
            let weighted = linkage(&*space, method, Some(&weights), &Control::default()).unwrap();
            assert_close(&heights(&weighted), &heights(&expected)[30..]);
        }
    }
}

#[test]
fn threads_and_instruction_sets_do_not_change_a_bit() {
    let grid: Vec<f64> = (0..1600).flat_map(|at| [f64::from(at / 40), f64::from(at % 40)]).collect();
    for points in [Dense::new(grid, 2).unwrap(), lattice(1600, 20, 3, 6)] {
        let trees = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| Linkage::ALL.map(|method| tree(&points, method)))
        };
        let (expected, mut threads) = (trees(1), [7, 2].into_iter().cycle());
        simd::for_each_level(|level| assert!(trees(threads.next().unwrap()) == expected, "{level}"));
    }
}
