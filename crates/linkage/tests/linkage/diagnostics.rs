//! Cophenetic correlation and merge distance.

use ryvas_linkage::{Control, Labels, Linkage, Metric, cophenetic_correlation, merge_distance, space};

use crate::samples::{assert_close, groups, line, tree};

#[test]
fn cophenetic_correlation_is_pearsons_over_all_pairs() {
    let points = groups(300, 3, 1);
    let space = space(points.view(), Metric::Euclidean).unwrap();
    for method in [Linkage::Single, Linkage::Ward, Linkage::Median] {
        let tree = tree(&points, method);
        let (mut rows, mut pairs): (Vec<Vec<usize>>, Vec<[f64; 2]>) =
            ((0..300).map(|row| vec![row]).collect(), vec![]);
        for merge in tree.merges() {
            let (left, right) = (&rows[merge.left as usize], &rows[merge.right as usize]);
            for &a in left {
                pairs.extend(right.iter().map(|&b| [space.distance(a, b), merge.height]));
            }
            rows.push([&left[..], right].concat());
        }
        let means = [0, 1].map(|side| pairs.iter().map(|pair| pair[side]).sum::<f64>() / pairs.len() as f64);
        let product = |a: usize, b: usize| {
            pairs.iter().map(|pair| (pair[a] - means[a]) * (pair[b] - means[b])).sum::<f64>()
        };
        let found = cophenetic_correlation(&*space, &tree, &Control::default()).unwrap().unwrap();
        assert_close(&[found], &[product(0, 1) / (product(0, 0) * product(1, 1)).sqrt()]);
    }
}

#[test]
fn cophenetic_correlation_needs_variation_and_the_trees_own_rows() {
    let (points, control) = (line(&[0.0, 1.0, 2.0]), Control::default());
    let (space, level) = (space(points.view(), Metric::Euclidean).unwrap(), tree(&points, Linkage::Single));
    assert_eq!(cophenetic_correlation(&*space, &level, &control), Ok(None));
    assert!(cophenetic_correlation(&*space, &tree(&line(&[0.0]), Linkage::Single), &control).is_err());
}

#[test]
fn the_merge_distance_of_a_cut_is_the_height_of_its_last_merge() {
    let points = groups(400, 4, 2);
    let space = space(points.view(), Metric::Euclidean).unwrap();
    for method in [Linkage::Single, Linkage::Complete, Linkage::GroupAverage] {
        let tree = tree(&points, method);
        let found = merge_distance(&*space, &tree.cut(5).unwrap(), method, &Control::default()).unwrap();
        assert_close(&[found], &[tree.heights_for(5).unwrap().start]);
    }
}

#[test]
fn merge_distance_leaves_out_noise() {
    let space = space(line(&[0.0, 1.0, 3.0, 50.0, 90.0]), Metric::Euclidean).unwrap();
    let labels = Labels::try_from(vec![0, 0, 0, -1, -1]).unwrap();
    let measure = |method| merge_distance(&*space, &labels, method, &Control::default());
    assert_eq!(measure(Linkage::Complete), Ok(3.0));
    assert!(measure(Linkage::Ward).is_err());
}
