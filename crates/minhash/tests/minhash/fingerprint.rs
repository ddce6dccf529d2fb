use ryvas_core::simd::for_each_level;
use ryvas_core::{Bits, Column, MISSING_CATEGORY, Mixed};
use ryvas_minhash::{Banding, Control, Dense, Fingerprints, Items, MinHash, Rows, Sets, Shingles, Sparse};
use ryvas_minhash::{estimate, fingerprints};

use crate::{families, generator, random_set, with_threads};

fn sketch(sets: &dyn Sets, hashes: usize, seed: u64) -> Fingerprints {
    fingerprints(sets, &MinHash::new(hashes).unwrap().with_seed(seed), &Control::default()).unwrap()
}

fn elements(sets: &dyn Sets, row: usize) -> Vec<u64> {
    let mut out = Vec::new();
    sets.read(row, &mut out).unwrap();
    out
}

/// Over many seeds, an estimate has the mean J and the variance J(1 - J) / hashes, to four standard errors.
#[test]
fn estimates_are_unbiased_with_the_variance_of_theory() {
    let cases = [
        (1, 1, 1),
        (1, 2, 1),
        (3, 3, 2),
        (10, 10, 1),
        (100, 100, 95),
        (1000, 300, 200),
        (100_000, 100_000, 60_000),
    ];
    for (first, second, shared) in cases {
        // Consecutive numbers are the least random elements.
        let sets: Vec<Vec<u64>> =
            vec![(0..first).collect(), (first - shared..first - shared + second).collect()];
        let (truth, seeds) =
            (shared as f64 / (first + second - shared) as f64, if first > 1000 { 150 } else { 2000 });
        let errors = (0..seeds)
            .map(|seed| sketch(&sets, 128, seed))
            .map(|both| estimate(both.row(0), both.row(1)) - truth);
        let (sum, squares) =
            errors.fold((0.0, 0.0), |(sum, squares), error| (sum + error, squares + error * error));
        let (trials, variance) = (seeds as f64, truth * (1.0 - truth) / 128.0);
        assert!(
            (sum / trials).abs() <= 4.0 * (variance / trials).sqrt(),
            "bias {} at size {first}",
            sum / trials
        );
        let excess = squares / trials - variance;
        assert!(
            excess.abs() <= 4.0 * variance * (2.0 / trials).sqrt(),
            "variance off by {excess} at size {first}"
        );
    }
}

#[test]
fn bands_agree_as_often_as_theory_says() {
    let (banding, mut random) = (Banding::new(&MinHash::default(), 0.8).unwrap(), generator(1));
    for (size, shared) in [(4, 3), (100, 75)] {
        let pair = |union: Vec<u64>| [union[..size].to_vec(), union[size - shared..].to_vec()];
        let sets: Vec<Vec<u64>> =
            (0..3000).flat_map(|_| pair(random_set(2 * size - shared, &mut random))).collect();
        let keys = banding.keys(&sketch(&sets, 128, 0)).unwrap();
        let meet = |both: &&[u64]| both.iter().zip(&both[banding.bands()..]).any(|(a, b)| a == b);
        let share = keys.chunks(2 * banding.bands()).filter(meet).count() as f64 / 3000.0;
        assert!((share - banding.chance(0.6)).abs() < 0.035, "{share} for {}", banding.chance(0.6));
    }
    assert!(Banding::new(&MinHash::new(4).unwrap(), 0.1).unwrap_err().to_string().contains("at least 39"));
}

#[test]
fn order_repeats_threads_and_instruction_set_do_not_matter() {
    let sets = families(600, 2);
    let expected = with_threads(1, || sketch(&sets, 70, 3));
    let stirred: Vec<Vec<u64>> =
        sets.iter().map(|set| set.iter().rev().chain(set).copied().collect()).collect();
    for_each_level(|level| assert!(with_threads(7, || sketch(&stirred, 70, 3)) == expected, "{level}"));
}

/// Stored fingerprints stay valid only while this holds; a change needs a new version of the index.
#[test]
fn fingerprints_are_stable() {
    let words = vec![vec![1, 2, 3, 4]];
    assert_eq!(
        sketch(&Shingles::new(&words, 2).unwrap(), 3, 0).values(),
        [241_699_732, 1_958_978_925, 878_106_868]
    );
}

#[test]
fn an_empty_set_matches_nothing() {
    let both = sketch(&vec![vec![], vec![]], 8, 0);
    assert_eq!(estimate(both.row(0), both.row(1)), 0.0);
}

#[test]
fn a_shingle_is_the_hash_of_its_own_words() {
    let text = random_set(9, &mut generator(4));
    let (whole, windows) = (vec![text.clone()], text.windows(3).map(<[u64]>::to_vec).collect::<Vec<_>>());
    let each: Vec<u64> = (0..7).flat_map(|row| elements(&Shingles::new(&windows, 3).unwrap(), row)).collect();
    assert_eq!(elements(&Shingles::new(&whole, 3).unwrap(), 0), each);
    assert!(Shingles::new(&whole, 0).is_err());
}

#[test]
fn every_kind_of_row_is_a_set() {
    let dense =
        Dense::new((0..70).map(|column| f64::from(column % 33 == 0)).collect::<Vec<_>>(), 70).unwrap();
    let bits = Bits::from_fn(1, 70, |_, column| column % 33 == 0).unwrap();
    for rows in [Rows::from(Sparse::from_dense(&dense)), dense.view().into(), bits.into()] {
        assert_eq!(elements(&rows, 0), [0, 33, 66]);
    }
    let columns =
        vec![Column::Category(vec![0, 0].into()), Column::Category(vec![0, MISSING_CATEGORY].into())];
    let mixed = Rows::from(Mixed::new(columns).unwrap());
    assert_eq!(crate::jaccard(&elements(&mixed, 0), &elements(&mixed, 1)), 0.5);
}

#[test]
fn items_are_known_by_name() {
    let rows = |values: Vec<f32>| Rows::from(Dense::new(values, 2).unwrap());
    let (first, second) = (rows(vec![1.0, 0.0]), rows(vec![0.0, 1.0]));
    let (first, second) =
        (Items::new(&first, ["tea", "jam"]).unwrap(), Items::new(&second, ["jam", "tea"]).unwrap());
    assert_eq!(elements(&first, 0), elements(&second, 0));
}
