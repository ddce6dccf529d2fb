use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rand::RngExt;
use rand_distr::StandardNormal;
use ryvas_core::simd::for_each_level;
use ryvas_minhash::{Control, Dedup, Dense, Duplicates, Error, Result, Rows, Sets, Shingles};
use ryvas_minhash::{dedup, dedup_dense, fingerprints, verify_buckets, verify_pairs};

use crate::{edited, families, generator, jaccard, random_set, with_threads};

fn find(sets: &dyn Sets, threshold: f64) -> Duplicates {
    dedup(sets, &Dedup::new(threshold).unwrap(), &Control::default()).unwrap()
}

/// The first row of each row's connected component.
fn components(rows: usize, pairs: impl IntoIterator<Item = [usize; 2]>) -> Vec<u32> {
    let mut groups: Vec<u32> = (0..rows as u32).collect();
    for [a, b] in pairs {
        let (low, high) = (groups[a].min(groups[b]), groups[a].max(groups[b]));
        groups.iter_mut().filter(|group| **group == high).for_each(|group| *group = low);
    }
    groups
}

fn all_pairs(rows: usize, similarity: impl Fn(usize, usize) -> f64) -> Vec<([usize; 2], f64)> {
    (0..rows).flat_map(|b| (0..b).map(move |a| [a, b])).map(|[a, b]| ([a, b], similarity(a, b))).collect()
}

/// Holds a result to the promises of `dedup`.
#[track_caller]
fn check(found: &Duplicates, pairs: &[([usize; 2], f64)], threshold: f64) {
    let from = |least: f64| pairs.iter().filter(move |pair| pair.1 >= least).map(|pair| pair.0);
    let together = |&[a, b]: &[usize; 2]| found.groups[a] == found.groups[b];
    let assured = || from((threshold + 0.05).min(1.0));
    let (caught, all) = (assured().filter(together).count(), assured().count());
    assert!(all > 20 && caught * 100 >= all * 99, "{caught} of {all} pairs at {threshold}");
    assert_eq!(components(found.groups.len(), from(threshold).filter(together)), found.groups);
    for row in (0..found.keep.len()).filter(|&row| !found.keep[row]) {
        assert!(
            from(threshold).any(|[a, b]| b == row && found.keep[a]),
            "row {row} was dropped for no kept row"
        );
    }
    assert!(assured().filter(|&[a, b]| found.keep[a] && found.keep[b]).count() * 100 <= assured().count());
}

#[test]
fn groups_are_components_of_truly_similar_pairs() {
    let sets = families(400, 1);
    let pairs = all_pairs(sets.len(), |a, b| jaccard(&sets[a], &sets[b]));
    for threshold in [0.1, 0.5, 0.8, 0.9, 1.0] {
        check(&find(&sets, threshold), &pairs, threshold);
    }
}

#[test]
fn pairs_just_above_the_margin_are_found_and_those_just_below_the_threshold_never() {
    let mut random = generator(2);
    for percent in [30, 50, 70, 80, 90] {
        let mut joined = |shared: usize| {
            let pair = |union: Vec<u64>| {
                [union[..50 + shared / 2].to_vec(), union[50 + shared / 2 - shared..].to_vec()]
            };
            let sets: Vec<Vec<u64>> = (0..2000).flat_map(|_| pair(random_set(100, &mut random))).collect();
            find(&sets, percent as f64 / 100.0).keep.iter().filter(|&&kept| !kept).count()
        };
        assert!(
            joined(percent + 5) >= 1980 && joined(percent) >= 1800 && joined(percent - 1) == 0,
            "at {percent}%"
        );
    }
}

#[test]
fn short_and_blank_texts() {
    let words = vec![vec![11, 22], vec![22, 11], vec![], vec![11, 22], vec![]];
    let expected =
        Duplicates { groups: vec![0, 1, 2, 0, 4], keep: vec![true, true, true, false, true], empty: 2 };
    assert_eq!(find(&Shingles::new(&words, 5).unwrap(), 0.8), expected);
    assert_eq!(find(&Vec::new(), 0.8).groups, []);
    assert_eq!(find(&vec![vec![1]], 0.8).keep, [true]);
}

#[test]
fn a_chain_keeps_every_other_row() {
    // Neighbours share 95 of 105 elements, and next neighbours 90 of 110.
    let sets: Vec<Vec<u64>> = (0..400).map(|row| (5 * row..5 * row + 100).collect()).collect();
    let found = find(&sets, 0.83);
    assert!(found.groups.iter().all(|&group| group == 0));
    assert!(found.keep.iter().enumerate().all(|(row, &kept)| kept == (row % 2 == 0)));
}

struct Counted(Vec<Vec<u64>>, AtomicUsize);

impl Sets for Counted {
    fn len(&self) -> usize {
        self.0.len()
    }

    fn read(&self, row: usize, out: &mut Vec<u64>) -> Result<()> {
        self.1.fetch_add(1, Relaxed);
        self.0.read(row, out)
    }
}

#[test]
fn a_hundred_thousand_copies_are_each_read_a_few_times() {
    let mut random = generator(3);
    let text = random_set(30, &mut random);
    let sets =
        Counted((0..100_000).map(|row| edited(&text, row % 2, &mut random)).collect(), AtomicUsize::new(0));
    let found = find(&sets, 0.8);
    assert!(found.groups.iter().all(|&group| group == 0) && found.keep[1..].iter().all(|&kept| !kept));
    assert!(sets.1.into_inner() < 500_000);
}

#[test]
fn shared_boilerplate_hides_no_pair() {
    let mut random = generator(4);
    let boilerplate = random_set(40, &mut random);
    let mut sets = Vec::new();
    for row in 0..150 {
        let set = [boilerplate.clone(), random_set(2 + row % 13, &mut random)].concat();
        sets.extend([edited(&set, row % 7, &mut random), set]);
    }
    let pairs = all_pairs(sets.len(), |a, b| jaccard(&sets[a], &sets[b]));
    check(&find(&sets, 0.85), &pairs, 0.85);
    let linked = verify_buckets(&sets, &[&(0..300).collect::<Vec<_>>()], 0.9, &Control::default()).unwrap();
    let expected = components(300, pairs.iter().filter(|pair| pair.1 >= 0.9).map(|pair| pair.0));
    assert_eq!(components(300, linked.iter().map(|pair| pair.map(|row| row as usize))), expected);
}

#[test]
fn huge_crowds_hide_no_pair() {
    let mut random = generator(9);
    let boilerplate = random_set(60, &mut random);
    let mut twins = |_| {
        let set = [boilerplate.clone(), random_set(9, &mut random)].concat();
        [edited(&set, 1, &mut random), set]
    };
    let found = find(&(0..3000).flat_map(&mut twins).collect::<Vec<_>>(), 0.8);
    assert!((0..).zip(&found.groups).all(|(row, &group)| group == row & !1));
}

#[test]
fn the_building_blocks_give_the_same_groups() {
    let (sets, parameters, control) = (families(500, 5), Dedup::new(0.7).unwrap(), Control::default());
    let (banding, mut buckets) = (parameters.banding().unwrap(), BTreeMap::<u64, Vec<u32>>::new());
    let sketches =
        sets.chunks(99).map(|batch| fingerprints(&batch.to_vec(), parameters.minhash(), &control).unwrap());
    for (at, key) in
        sketches.flat_map(|batch| banding.keys(&batch).unwrap()).enumerate().filter(|entry| entry.1 != 0)
    {
        buckets.entry(key).or_default().push((at / banding.bands()) as u32);
    }
    let buckets: Vec<&[u32]> = buckets.values().map(Vec::as_slice).collect();
    let pairs = verify_buckets(&sets, &buckets, 0.7, &control).unwrap();
    assert_eq!(
        components(500, pairs.iter().map(|pair| pair.map(|row| row as usize))),
        find(&sets, 0.7).groups
    );
    let tried: Vec<[u32; 2]> = (1..500).map(|row| [row / 9, row]).chain(pairs).collect();
    let is_similar = |&[a, b]: &[u32; 2]| jaccard(&sets[a as usize], &sets[b as usize]) >= 0.7;
    assert_eq!(
        verify_pairs(&sets, &tried, 0.7, &control).unwrap(),
        tried.into_iter().filter(is_similar).collect::<Vec<_>>()
    );
    assert!(verify_pairs(&sets, &[[0, 500]], 0.7, &control).is_err());
}

/// Noise around a common direction; every other row is a blurred copy, and row 8 is all zeros.
fn embeddings(rows: usize, width: usize) -> Dense<'static, f64> {
    let (mut random, mut values) = (generator(6), Vec::new());
    for at in 0..rows * width {
        let (row, noise) = (at / width, random.sample::<f64, _>(StandardNormal));
        let value =
            if row % 2 == 1 { values[at - width] + noise * (row % 20) as f64 / 20.0 } else { 0.4 + noise };
        values.push(if row == 8 { 0.0 } else { value });
    }
    Dense::new(values, width).unwrap()
}

#[test]
fn embeddings_are_compared_by_cosine() {
    let rows = embeddings(1200, 37);
    let dot = |a: usize, b: usize| rows.row(a).iter().zip(rows.row(b)).map(|(a, b)| a * b).sum::<f64>();
    let mut pairs = all_pairs(rows.len(), |a, b| dot(a, b) / (dot(a, a) * dot(b, b)).sqrt());
    pairs.retain(|pair| pair.1 >= 0.6);
    for (threshold, factor) in [(0.6, 1.0), (0.8, 1e300), (0.93, 1e-300)] {
        let scaled =
            Dense::new(rows.values().iter().map(|value| value * factor).collect::<Vec<_>>(), 37).unwrap();
        let found =
            dedup_dense(&scaled.into(), &Dedup::new(threshold).unwrap(), &Control::default()).unwrap();
        check(&found, &pairs, threshold);
        assert_eq!(found.empty, 1);
    }
    let multiples = Rows::from(Dense::new(vec![0.1, 0.7, 0.3, 2.1, -0.1, -0.7], 2).unwrap());
    assert_eq!(
        dedup_dense(&multiples, &Dedup::new(1.0).unwrap(), &Control::default()).unwrap().groups,
        [0, 0, 2]
    );
}

#[test]
fn results_depend_on_neither_threads_nor_instruction_set() {
    let (sets, rows, parameters) =
        (families(3000, 7), Rows::from(embeddings(500, 20)), Dedup::new(0.8).unwrap());
    let both = || (find(&sets, 0.8), dedup_dense(&rows, &parameters, &Control::default()).unwrap());
    let expected = with_threads(1, both);
    for_each_level(|level| assert!(with_threads(7, both) == expected, "{level}"));
}

#[test]
fn bad_jobs_are_refused() {
    assert!([0.0, 1.1, f64::NAN].iter().all(|&threshold| Dedup::new(threshold).is_err()));
    let (sets, parameters, control) = (families(50, 8), Dedup::new(0.8).unwrap(), Control::default());
    let missing = Rows::from(Dense::new(vec![1.0, f64::NAN], 1).unwrap());
    assert!(matches!(dedup_dense(&missing, &parameters, &control), Err(Error::Cell { row: 1, .. })));
    assert!(matches!(
        dedup(&sets, &parameters, &control.clone().with_max_memory(99)),
        Err(Error::OverBudget { .. })
    ));
    control.cancel();
    assert_eq!(dedup(&sets, &parameters, &control), Err(Error::Cancelled));
}
