use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use ryvas_eval::{Confusion, Noise};

use crate::{assert_close, labels};

fn confusion(truth: &[i32], found: &[i32], noise: Noise) -> Confusion {
    Confusion::new(&labels(truth.to_vec()), &labels(found.to_vec()), noise).unwrap()
}

#[test]
fn scores_equal_those_of_scikit_learn() {
    let cases = [
        ((60, 3, 4), [0.768361581920904, 0.4872979606370307, 0.3903555387792882, 0.3580398039255981]),
        ((5000, 7, 40), [0.9104736947389478, 0.5494627862085596, 0.47336731099861556, 0.4681096445781242]),
        ((300, 100, 150), [0.9917056856187291, 0.5024964633361524, 0.890844645673268, 0.5598559609258765]),
    ];
    for ((rows, classes, clusters), expected) in cases {
        let truth: Vec<i32> = (0..rows).map(|row| row * row % 1009 % classes).collect();
        let found: Vec<i32> = (0..rows)
            .map(|row| if row % 3 == 0 { row * 7 % 1013 % clusters } else { truth[row as usize] })
            .collect();
        let scores = confusion(&truth, &found, Noise::Cluster).scores();
        [scores.rand, scores.adjusted_rand, scores.nmi, scores.ami]
            .into_iter()
            .zip(expected)
            .for_each(|(a, b)| assert_close(a, b));
    }
}

#[test]
fn a_worked_example() {
    // Class 0 has 3 rows in cluster 1 and 2 in cluster 0; class 1 has all 3 in cluster 0.
    let table = confusion(&[0, 0, 0, 0, 0, 1, 1, 1], &[1, 1, 1, 0, 0, 0, 0, 0], Noise::Cluster);
    assert_eq!(
        [(0, 0), (0, 1), (1, 0), (1, 1), (9, 9)].map(|(class, cluster)| table.count(class, cluster)),
        [2, 3, 3, 0, 0]
    );
    assert_eq!((table.precision(0, 1), table.recall(0, 1), table.f(0, 1)), (1.0, 0.6, 0.75));
    assert_close(table.f_sum(), 0.4 + 0.75 + 0.75);
    assert_close(table.f_measure(), 0.75);
    assert_close(table.purity(), 0.75);
    assert_close(table.entropy(), -5.0 / 8.0 * (0.4 * 0.4f64.log2() + 0.6 * 0.6f64.log2()));
    assert_close(table.rand(), 16.0 / 28.0);
}

#[test]
fn noise_is_counted_as_asked() {
    let (truth, found) = ([0, 0, 0, 1, 1, -1], [0, 0, 1, -1, -1, 1]);
    let rand = |truth: &[i32], found: &[i32], noise| confusion(truth, found, noise).adjusted_rand();
    assert_eq!(
        rand(&truth, &found, Noise::Cluster),
        rand(&[0, 0, 0, 1, 1, 2], &[0, 0, 1, 2, 2, 1], Noise::Omit)
    );
    assert_eq!(
        rand(&truth, &found, Noise::Singletons),
        rand(&[0, 0, 0, 1, 1, 2], &[0, 0, 1, 2, 3, 1], Noise::Omit)
    );
    let omitted = confusion(&truth, &found, Noise::Omit).scores();
    assert_eq!((omitted.rows, omitted.purity, omitted.ami), (3, 1.0, 0.0));
    assert!(Confusion::new(&labels([0]), &labels([-1]), Noise::Omit).is_err());
    assert!(Confusion::new(&labels([0]), &labels([0, 0]), Noise::Cluster).is_err());
}

#[test]
fn trivial_partitions_have_finite_scores() {
    let (one, each) = (&[0, 0, 0][..], &[0, 1, 2][..]);
    for (truth, found, expected) in
        [(one, one, 1.0), (each, each, 1.0), (&[0], &[0], 1.0), (one, each, 0.0), (each, one, 0.0)]
    {
        let scores = confusion(truth, found, Noise::Cluster).scores();
        [scores.rand, scores.adjusted_rand, scores.nmi, scores.ami]
            .into_iter()
            .for_each(|score| assert_close(score, expected));
    }
}

#[test]
fn independent_labelings_of_a_million_rows_score_near_zero() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    for groups in [2, 3000] {
        let [truth, found] = [(); 2].map(|()| labels((0..1_000_000).map(|_| random.random_range(0..groups))));
        let scores = Confusion::new(&truth, &found, Noise::Cluster).unwrap().scores();
        assert!(scores.adjusted_rand.abs() < 1e-4 && scores.ami.abs() < 1e-3, "{scores:?}");
    }
}
