//! ROCK against its definition.

use std::collections::BTreeSet;

use rand::RngExt;
use ryvas_core::{Bits, simd};
use ryvas_linkage::{Control, Error, Labels, Metric, Rock, RockClusters, rock, space};

use crate::samples::random;

/// Sets of 64 items around `kinds` patterns, each with `changes` items toggled.
fn baskets(rows: usize, kinds: usize, changes: usize, seed: u64) -> Vec<u64> {
    let mut random = random(seed);
    let patterns: Vec<u64> = (0..kinds).map(|_| random.random::<u64>() & random.random::<u64>()).collect();
    let basket =
        |row: usize| (0..changes).fold(patterns[row % kinds], |set, _| set ^ 1 << random.random_range(0..64));
    (0..rows).map(basket).collect()
}

fn run(sets: &[u64], params: &Rock) -> RockClusters {
    rock(&*space(Bits::new(sets, 64).unwrap(), Metric::Jaccard).unwrap(), params, &Control::default())
        .unwrap()
}

/// The links of each pair of rows, with theta in tenths so that the boundary is exact.
fn links(sets: &[u64], tenths: u32, count_self: bool) -> Vec<Vec<f64>> {
    let is_near = |a: usize, b: usize| {
        10 * (sets[a] & sets[b]).count_ones() >= tenths * (sets[a] | sets[b]).count_ones()
    };
    let around = |a| (0..sets.len()).filter(|&b| is_near(a, b) && (count_self || a != b)).collect();
    let neighbors: Vec<BTreeSet<_>> = (0..sets.len()).map(around).collect();
    let link = |a: usize, b: usize| {
        if a == b { 0.0 } else { neighbors[a].intersection(&neighbors[b]).count() as f64 }
    };
    (0..sets.len()).map(|a| (0..sets.len()).map(|b| link(a, b)).collect()).collect()
}

/// Asserts that each k comes from k + 1 by merging a best pair.
fn replay(sets: &[u64], tenths: u32, count_self: bool) {
    let (theta, links) = (f64::from(tenths) / 10.0, links(sets, tenths, count_self));
    let power = |rows: usize| (rows as f64).powf(1.0 + 2.0 * (1.0 - theta) / (1.0 + theta));
    let goodness = |a: &[u32], b: &[u32]| {
        let total: f64 = a
            .iter()
            .flat_map(|&a| b.iter().map(move |&b| (a, b)))
            .map(|(a, b)| links[a as usize][b as usize])
            .sum();
        total / (power(a.len() + b.len()) - power(a.len()) - power(b.len()))
    };
    let mut before = Labels::from_groups(
        (0..).zip(&links).map(|(row, links)| links.iter().any(|&link| link > 0.0).then_some(row)),
    );
    assert!(before.clusters() > 10, "the input has too few links to test");
    for k in (1..before.clusters()).rev() {
        let found = run(sets, &Rock::new(theta, k).unwrap().with_count_self(count_self));
        let (old, new) = (before.members(), found.labels.members());
        let best = (0..old.len())
            .flat_map(|a| (0..a).map(move |b| (a, b)))
            .map(|(a, b)| goodness(&old[a], &old[b]))
            .fold(0.0, f64::max);
        assert_eq!(found.ran_out_of_links, best == 0.0);
        if found.ran_out_of_links {
            return assert_eq!(found.labels, before);
        }
        let merged: Vec<_> = old.iter().filter(|cluster| !new.contains(cluster)).collect();
        assert_eq!((merged.len(), new.len(), found.labels.noise()), (2, k, before.noise()));
        assert!(goodness(merged[0], merged[1]) >= best * (1.0 - 1e-9), "k = {k}");
        before = found.labels;
    }
}

#[test]
fn each_merge_joins_a_best_pair() {
    for count_self in [false, true] {
        replay(&baskets(60, 3, 4, 1), 6, count_self);
        replay(&baskets(60, 2, 1, 2), 9, count_self);
        replay(&baskets(60, 10, 8, 3), 3, count_self);
        // A sliding window of items, in which each row has few neighbours.
        replay(&(0..55).map(|start| 0x1ff << start).collect::<Vec<_>>(), 8, count_self);
    }
}

#[test]
fn a_similarity_of_exactly_theta_makes_neighbours() {
    for tenths in 1..10 {
        let sets = [(1 << 10) - 1, (1 << tenths) - 1];
        let clusters =
            |theta| run(&sets, &Rock::new(theta, 1).unwrap().with_count_self(true)).labels.clusters();
        assert_eq!([0.0, 1e-12].map(|more| clusters(f64::from(tenths) / 10.0 + more)), [1, 0]);
    }
}

#[test]
fn theta_of_one_groups_identical_rows_and_small_groups_can_be_weeded() {
    let (sets, params) = ([1, 1, 1, 1, 3, 3, 3, 7], Rock::new(1.0, 1).unwrap());
    assert_eq!(run(&sets, &params).labels.as_slice(), [0, 0, 0, 0, 1, 1, 1, -1]);
    assert_eq!(run(&sets, &params.with_min_size(4).unwrap()).labels.noise(), 4);
}

#[test]
fn many_copies_link_their_neighbours() {
    // The last two rows are neighbours of the copies, but not of each other.
    let sets = [vec![0b1111; 300], vec![0b0111, 0b1110]].concat();
    assert_eq!(run(&sets, &Rock::new(0.75, 1).unwrap()).labels.sizes(), [302]);
}

#[test]
fn a_sample_labels_the_other_rows() {
    let sets = [baskets(2000, 5, 2, 4), vec![u64::MAX]].concat();
    let params = Rock::new(0.5, 5).unwrap().with_sample(150).unwrap();
    let expected = Labels::from_groups((0..=2000).map(|row| (row < 2000).then_some(row % 5)));
    simd::for_each_level(|_| {
        let found = run(&sets, &params);
        assert_eq!((&found.labels, found.sampled), (&expected, Some(150)));
    });
}

#[test]
fn bad_parameters_and_too_many_links_are_refused() {
    for (theta, k) in [(-0.1, 2), (1.1, 2), (f64::NAN, 2), (0.5, 0)] {
        assert!(Rock::new(theta, k).is_err());
    }
    let space = space(Bits::new(baskets(1000, 1, 3, 5), 64).unwrap(), Metric::Jaccard).unwrap();
    let run = |k, control| rock(&*space, &Rock::new(0.3, k).unwrap(), &control);
    assert!(matches!(run(2, Control::default().with_max_memory(1 << 20)), Err(Error::OverBudget { .. })));
    assert!(matches!(run(1001, Control::default()), Err(Error::Parameter { name: "k", .. })));
}

#[cfg(feature = "serde")]
#[test]
fn parameters_are_checked_on_load() {
    let params = Rock::new(0.5, 3).unwrap();
    let text = serde_json::to_string(&params).unwrap();
    assert_eq!(serde_json::from_str::<Rock>(&text).unwrap(), params);
    assert!(serde_json::from_str::<Rock>(&text.replace("0.5", "1.5")).is_err());
}
