//! Bisecting k-means.

use ryvas_core::{Labels, Sparse};
use ryvas_linkage::{Bisecting, Control, Dendrogram, Dense, Metric, Rows, bisecting, bisecting_top, space};

use crate::samples::{Points, assert_close, groups, heights, lattice, line};

fn split<'a>(rows: impl Into<Rows<'a>>, metric: Metric, weights: Option<&[f64]>) -> Dendrogram {
    bisecting(&*space(rows, metric).unwrap(), weights, &Bisecting::default(), &Control::default()).unwrap()
}

fn squared_error(points: &Points, rows: &[u32]) -> f64 {
    let of_axis = |axis: usize| {
        let values = || rows.iter().map(|&row| points.row(row as usize)[axis]);
        let mean = values().sum::<f64>() / rows.len() as f64;
        values().map(|value| (value - mean).powi(2)).sum::<f64>()
    };
    (0..points.width()).map(of_axis).sum()
}

#[test]
fn each_split_takes_the_cluster_of_greatest_error() {
    for points in [groups(200, 3, 1), lattice(200, 3, 4, 2)] {
        for tree in [
            split(points.view(), Metric::Euclidean, None),
            split(Sparse::from_dense(&points), Metric::Euclidean, None),
        ] {
            for k in 1..40 {
                let errors =
                    tree.cut(k).unwrap().members().into_iter().map(|rows| squared_error(&points, &rows));
                assert_close(&[tree.merges()[199 - k].height], &[(2.0 * errors.fold(0.0, f64::max)).sqrt()]);
            }
        }
    }
}

#[test]
fn the_top_of_the_tree_cuts_as_the_whole_does() {
    for points in [groups(200, 3, 1), lattice(200, 2, 3, 2), line(&[7.0; 50])] {
        let (whole, space) =
            (split(points.view(), Metric::Euclidean, None), space(points, Metric::Euclidean));
        for leaves in [1, 2, 3, 8, 13, 50] {
            let (space, control) = (space.as_deref().unwrap(), Control::default());
            let (top, leaf_of_row) =
                bisecting_top(space, leaves, None, &Bisecting::default(), &control).unwrap();
            assert_eq!(Labels::from_groups(leaf_of_row.into_iter().map(Some)), whole.cut(leaves).unwrap());
            assert_eq!(heights(&top), heights(&whole)[whole.leaves() - leaves..]);
        }
    }
}

#[test]
fn separate_groups_come_apart_first() {
    let points = line(&[0.0, 1.0, 2.0, 100.0, 101.0, 1000.0, 1000.0, 1000.0, 1000.0]);
    assert_eq!(
        split(points, Metric::Euclidean, None).cut(3).unwrap().as_slice(),
        [1, 1, 1, 2, 2, 0, 0, 0, 0]
    );
}

#[test]
fn cosine_splits_by_direction() {
    let points = Dense::new(vec![1.0, 0.0, 50.0, 0.0, 0.0, 2.0, 0.0, 70.0], 2).unwrap();
    let tree = split(points, Metric::Cosine, None);
    assert_eq!(tree.cut(2).unwrap().as_slice(), [0, 0, 1, 1]);
    assert_close(&heights(&tree), &[0.0, 0.0, 2.0]);
}

#[test]
fn weights_count_as_copies() {
    assert_close(&heights(&split(line(&[0.0, 4.0]), Metric::Euclidean, Some(&[1.0, 3.0]))), &[24f64.sqrt()]);
}

#[test]
fn other_metrics_and_no_rows_are_refused() {
    for (points, metric) in [(line(&[0.0, 1.0]), Metric::Manhattan), (line(&[]), Metric::Euclidean)] {
        assert!(
            bisecting(&*space(points, metric).unwrap(), None, &Bisecting::default(), &Control::default())
                .is_err()
        );
    }
}
