//! Inputs that have broken other tools.

use rand::seq::SliceRandom;
use ryvas_linkage::{Control, Dense, Error, Labels, Linkage, Metric, Rock, linkage, rock, space};
use ryvas_metrics::Custom;

use crate::samples::{assert_close, groups, heights, lattice, line, random, tree};

#[test]
fn a_matrix_that_cannot_fit_is_refused_with_its_true_size() {
    let control = Control::default().with_max_memory(4 << 30);
    for rows in [46_342, 65_537, 92_683] {
        let space = Custom::new(rows, |a, b| (b - a) as f64).unwrap();
        for method in [Linkage::GroupAverage, Linkage::Centroid, Linkage::Median] {
            let Err(Error::OverBudget { needed, .. }) = linkage(&space, method, None, &control) else {
                panic!("{method} of {rows} rows was not refused");
            };
            assert_eq!(needed, 6 * rows as u64 * (rows as u64 - 1));
        }
    }
}

#[test]
fn a_line_with_widening_gaps_needs_neither_quadratic_time_nor_a_deep_stack() {
    let points = line(&(0..200_000).map(|at| f64::from(at).powi(2)).collect::<Vec<_>>());
    let run = move || {
        let chain = tree(&points, Linkage::Single);
        assert!(chain.merges().iter().map(|merge| merge.size).eq(2..=200_000));
        assert_eq!(chain.cut(3).unwrap().sizes(), [199_998, 1, 1]);
        assert_eq!(chain.leaf_order().len(), 200_000);
        for method in [Linkage::Complete, Linkage::Average, Linkage::Ward, Linkage::Centroid] {
            let labels = tree(&points, method).cut(5).unwrap();
            assert_eq!(
                labels.as_slice().chunk_by(|a, b| a == b).count(),
                5,
                "{method} breaks up an interval"
            );
        }
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(run).unwrap().join().unwrap();
}

#[test]
fn single_linkage_of_tied_rows_ignores_their_order() {
    let points = lattice(300, 12, 2, 1);
    let mut order: Vec<u32> = (0..300).collect();
    order.shuffle(&mut random(2));
    let [plain, shuffled] = [points.clone(), points.select(&order)].map(|rows| {
        linkage(&*space(rows, Metric::Hamming).unwrap(), Linkage::Single, None, &Control::default()).unwrap()
    });
    for k in [2, 10, 100] {
        let labels = plain.cut(k).unwrap();
        let expected =
            Labels::try_from(order.iter().map(|&row| labels.as_slice()[row as usize]).collect::<Vec<_>>());
        assert_eq!(shuffled.cut(k), expected);
    }
}

#[test]
fn copies_of_one_point_merge_at_height_zero() {
    let points = Dense::new([1.5, -2.0].repeat(300), 2).unwrap();
    for method in Linkage::ALL {
        let tree = tree(&points, method);
        assert_eq!(heights(&tree), [0.0; 299]);
        assert_eq!(tree.largest_gap(), 1);
    }
}

#[test]
fn a_mass_of_copies_beside_two_groups_makes_three_clusters() {
    for width in [2, 20] {
        let group =
            |offset: f64| groups(200, width, 3).into_values().into_iter().map(move |value| value + offset);
        let values: Vec<_> = group(1e7).chain(vec![-1e7; 100_000 * width]).chain(group(3e7)).collect();
        let points = Dense::new(values, width).unwrap();
        for method in Linkage::ALL {
            assert_eq!(tree(&points, method).cut(3).unwrap().sizes(), [100_000, 200, 200], "{method}");
        }
    }
}

#[test]
fn rock_takes_a_mass_of_copies_as_one_cluster() {
    let basket = |items: std::ops::Range<usize>, but| {
        (0..30).map(move |item| f64::from(items.contains(&item) && item != but))
    };
    let group = |first: usize| (first..first + 10).flat_map(move |but| basket(first..first + 10, but));
    let values: Vec<_> =
        group(0).chain(group(10)).chain((0..100_000).flat_map(|_| basket(20..30, 0))).collect();
    let space = space(Dense::new(values, 30).unwrap(), Metric::Jaccard).unwrap();
    let found = rock(&*space, &Rock::new(0.5, 3).unwrap(), &Control::default().with_max_memory(64 << 20));
    assert_eq!(found.unwrap().labels.sizes(), [100_000, 10, 10]);
}

#[test]
fn extreme_distances_give_the_rescaled_tree_or_an_error() {
    let points = groups(10, 1, 4);
    for (factor, method) in
        [1e306, 1e-300].into_iter().flat_map(|factor| Linkage::ALL.map(|method| (factor, method)))
    {
        let space = Custom::new(10, |a, b| (points.row(a)[0] - points.row(b)[0]).abs() * factor).unwrap();
        match linkage(&space, method, None, &Control::default()) {
            Ok(found) => {
                let expected: Vec<_> =
                    heights(&tree(&points, method)).iter().map(|height| height * factor).collect();
                assert_close(&heights(&found), &expected);
            }
            Err(error) => assert!(error.to_string().contains("scale them"), "{error}"),
        }
    }
}

#[test]
fn bad_input_is_named() {
    let (points, control) = (groups(5, 2, 5), Control::default());
    let message = |metric, method, weights: Option<&[f64]>| {
        linkage(&*space(points.view(), metric).unwrap(), method, weights, &control).unwrap_err().to_string()
    };
    assert!(message(Metric::Manhattan, Linkage::Ward, None).contains("ward linkage needs euclidean"));
    assert!(message(Metric::Cosine, Linkage::Centroid, None).contains("unit length"));
    assert!(message(Metric::Euclidean, Linkage::Ward, Some(&[1.0])).contains("5 rows"));
    assert!(
        message(Metric::Euclidean, Linkage::Average, Some(&[1.0, 1.0, f64::NAN, 1.0, 1.0]))
            .starts_with("row 2")
    );
    assert!(message(Metric::Euclidean, Linkage::GroupAverage, Some(&[0.5; 5])).starts_with("row 0"));
    for method in Linkage::ALL {
        assert!(linkage(&*space(line(&[]), Metric::Euclidean).unwrap(), method, None, &control).is_err());
        assert_eq!(tree(&line(&[4.0]), method).leaves(), 1);
        let faulty = Custom::new(5, |a, b| if (a, b) == (1, 3) { f64::NAN } else { 1.0 }).unwrap();
        assert!(matches!(
            linkage(&faulty, method, None, &control),
            Err(Error::Pair { first: 1, second: 3, .. })
        ));
    }
}

#[test]
fn every_linkage_can_be_cancelled() {
    let control = Control::default();
    control.cancel();
    for (width, method) in [2, 20].into_iter().flat_map(|width| Linkage::ALL.map(|method| (width, method))) {
        let space = space(groups(40, width, 6), Metric::Euclidean).unwrap();
        assert_eq!(linkage(&*space, method, None, &control), Err(Error::Cancelled), "{method}");
    }
}
