//! Results that follow from the definitions.

use ryvas_core::{Meaning, Pairwise};
use ryvas_linkage::{Control, Dendrogram, Dense, Labels, Linkage, Metric, linkage, merge_distance, space};
use ryvas_metrics::{Custom, Precomputed};

use crate::samples::{assert_close, groups, heights, lattice, line, tree};

#[test]
fn centroid_linkage_of_a_triangle_inverts_and_still_cuts_at_every_k() {
    let triangle = Dense::new(vec![1.01, 1.0, 5.0, 1.0, 3.0, 1.0 + 2.0 * 3f64.sqrt()], 2).unwrap();
    let tree = tree(&triangle, Linkage::Centroid);
    assert_close(&heights(&tree), &[3.99, 12.000025f64.sqrt()]);
    assert_eq!(tree.inversions(), [1]);
    (1..=3).for_each(|k| assert_eq!(tree.cut(k).unwrap().clusters(), k));
}

#[test]
fn complete_linkage_can_miss_the_least_merge_distance() {
    let points = line(&[0.0, 3.0, 4.0, 7.0]);
    let space = space(points.view(), Metric::Euclidean).unwrap();
    let diameter = |labels| merge_distance(&*space, &labels, Linkage::Complete, &Control::default()).unwrap();
    assert_eq!(diameter(tree(&points, Linkage::Complete).cut(2).unwrap()), 4.0);
    assert_eq!(diameter(Labels::try_from(vec![0, 0, 1, 1]).unwrap()), 3.0);
}

#[test]
fn no_partition_has_a_lower_merge_distance_than_single_linkage() {
    for points in [groups(6, 2, 1), groups(6, 3, 2), lattice(6, 2, 4, 3)] {
        let space = space(points.view(), Metric::Euclidean).unwrap();
        let measure =
            |labels: Labels| merge_distance(&*space, &labels, Linkage::Single, &Control::default()).unwrap();
        for k in 2..=3u32 {
            let partition = |code: u32| Labels::from_groups((0..6).map(|row| Some(code / k.pow(row) % k)));
            let least = (0..k.pow(6)).map(partition).map(measure).fold(f64::INFINITY, f64::min);
            assert_eq!(measure(tree(&points, Linkage::Single).cut(k as usize).unwrap()), least);
        }
    }
}

#[test]
fn the_unit_of_distance_does_not_change_a_partition() {
    let points = groups(200, 3, 4);
    for factor in [1e-90, 0.37, 1e90] {
        let scaled =
            Dense::new(points.values().iter().map(|value| value * factor).collect::<Vec<_>>(), 3).unwrap();
        for method in Linkage::ALL {
            assert_eq!(
                tree(&scaled, method).cut(9).unwrap(),
                tree(&points, method).cut(9).unwrap(),
                "{method}"
            );
        }
    }
}

#[test]
fn a_rising_map_of_the_distances_keeps_single_and_complete_merges() {
    let points = groups(200, 3, 5);
    let space = space(points.view(), Metric::Euclidean).unwrap();
    let mapped = Custom::new(200, |a, b| 3.0 + space.distance(a, b).powi(3).ln_1p()).unwrap();
    let pairs =
        |tree: Dendrogram| tree.merges().iter().map(|merge| (merge.left, merge.right)).collect::<Vec<_>>();
    for method in [Linkage::Single, Linkage::Complete] {
        assert_eq!(
            pairs(linkage(&mapped, method, None, &Control::default()).unwrap()),
            pairs(tree(&points, method))
        );
    }
}

#[test]
fn a_condensed_matrix_gives_the_heights_worked_out_from_its_points() {
    // The points 0, 1, 3 and 9.
    let matrix = Pairwise::new(line(&[1.0, 3.0, 9.0, 2.0, 8.0, 6.0]), Meaning::Distance).unwrap();
    let expected = [
        (Linkage::Single, [2.0, 6.0]),
        (Linkage::Complete, [3.0, 9.0]),
        (Linkage::Average, [2.5, 23.0 / 3.0]),
        (Linkage::GroupAverage, [2.0, 29.0 / 6.0]),
        (Linkage::Centroid, [2.5, 23.0 / 3.0]),
        (Linkage::Ward, [2.5 * (4.0f64 / 3.0).sqrt(), 23.0 / 3.0 * 1.5f64.sqrt()]),
        (Linkage::Weighted, [2.5, 7.25]),
        (Linkage::Median, [2.5, 7.25]),
    ];
    for (method, [second, third]) in expected {
        let tree = linkage(&Precomputed::new(matrix.view()), method, None, &Control::default()).unwrap();
        assert_close(&heights(&tree), &[1.0, second, third]);
        assert_eq!(method.to_string().parse(), Ok(method));
    }
}
