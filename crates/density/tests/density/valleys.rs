use std::f64::consts::TAU;

use super::*;

type Shape<'a> = (usize, &'a dyn Fn(f64, f64) -> [f64; 2]);

/// For each shape, so many points made from two uniform numbers; and each point's shape.
fn draw(shapes: &[Shape<'_>], seed: u64) -> (Vec<f64>, Labels) {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let owners: Vec<usize> = (0..shapes.len()).flat_map(|shape| vec![shape; shapes[shape].0]).collect();
    let values = owners.iter().flat_map(|&shape| shapes[shape].1(rng.random(), rng.random())).collect();
    (values, Labels::from_groups(owners.into_iter().map(|shape| Some(shape as u32))))
}

fn polar(radius: f64, turn: f64) -> [f64; 2] {
    [radius * (TAU * turn).cos(), radius * (TAU * turn).sin()]
}

fn run(values: &[f64], weights: Option<&[f64]>, k: Option<usize>) -> Labels {
    let parameters = k.map_or(Valleys::default(), |k| Valleys::new(k).unwrap());
    valleys(Search::new(&*euclidean(values, 2)), weights, &parameters, &Control::default()).unwrap().labels
}

fn agreement(a: &Labels, b: &Labels) -> f64 {
    a.as_slice().iter().zip(b.as_slice()).filter(|(a, b)| a == b).count() as f64 / a.len() as f64
}

#[test]
fn shapes_of_unequal_density_are_found_with_and_without_k() {
    let shapes: [Shape<'_>; 3] = [
        (900, &|a, b| polar(3.0 + 0.5 * a, b)),
        (500, &|a, b| polar(a.sqrt(), b)),
        (200, &|a, b| [5.0 + 3.0 * a, 6.0 * b - 3.0]),
    ];
    for seed in 0..4 {
        let (values, truth) = draw(&shapes, seed);
        assert_eq!(run(&values, None, None), truth);
        assert_eq!(run(&values, None, Some(3)), truth);
    }
}

#[test]
fn a_bridge_does_not_join_two_bodies() {
    let (values, _) = draw(
        &[(700, &|a, b| [a, b]), (500, &|a, b| [a + 1.5, b]), (20, &|a, b| [1.0 + a / 2.0, 0.5 + b / 30.0])],
        0,
    );
    let labels = run(&values, None, None);
    assert_eq!(labels.clusters(), 2);
    assert_eq!(labels.as_slice()[..1200], [vec![0; 700], vec![1; 500]].concat());
}

#[test]
fn noise_a_gaussian_and_a_curve_are_one_cluster() {
    let gaussian = |a: f64, b| polar((-2.0 * (1.0 - a).ln()).sqrt(), b);
    let shapes: [Shape<'_>; 4] = [
        (2000, &|a, b| [a, b]),
        (100, &|a, b| [a, b]),
        (2000, &gaussian),
        (500, &|a, b| polar(1.0 + a / 100.0, b)),
    ];
    for (seed, shape) in (0..).zip(shapes) {
        assert_eq!(run(&draw(&[shape], seed).0, None, None).clusters(), 1, "shape {seed}");
    }
}

#[test]
fn a_spare_cluster_goes_to_the_halo() {
    let (values, truth) =
        draw(&[(400, &|a, b| polar(a.sqrt(), b)), (60, &|a, b| polar((1.0 + 24.0 * a).sqrt(), b))], 0);
    assert!(agreement(&run(&values, None, Some(2)), &truth) > 0.95);
}

#[test]
fn every_k_is_met_and_copies_stay_together() {
    let values = plane(150, 0.25, 3);
    let distinct = ryvas_graph::Distinct::new(&*euclidean(&values, 2));
    for k in [1, 2, 3, 5, 20, distinct.len() - 1, distinct.len(), 150] {
        let labels = run(&values, None, Some(k));
        assert_eq!((labels.clusters(), labels.noise()), (k.min(distinct.len()), 0));
        let of_firsts: Vec<i32> =
            distinct.firsts().iter().map(|&row| labels.as_slice()[row as usize]).collect();
        assert_eq!(distinct.spread(&of_firsts), labels.as_slice());
    }
    let too_many = Valleys::new(151).unwrap();
    assert!(valleys(Search::new(&*euclidean(&values, 2)), None, &too_many, &Control::default()).is_err());
}

#[test]
fn weights_count_as_copies() {
    let values = plane(300, 1e-6, 5);
    let weights: Vec<f64> = (0..300).map(|row| if row < 100 { 2.0 } else { 1.0 }).collect();
    let copied = run(&[&values[..], &values[..200]].concat(), None, Some(4));
    assert_eq!(run(&values, Some(&weights), Some(4)), Labels::renumber(copied.as_slice()[..300].to_vec()).0);
}

#[test]
fn a_pile_of_copies_beside_two_groups_is_a_third() {
    let (values, truth) =
        draw(&[(5000, &|_, _| [9.0, 9.0]), (300, &|a, b| [a, b]), (200, &|a, b| [a + 3.0, b])], 0);
    assert_eq!(run(&values, None, None), truth);
}

#[test]
fn the_unit_does_not_matter() {
    let values = plane(400, 1e-6, 7);
    for unit in [2f64.powi(-300), 2f64.powi(300)] {
        assert_eq!(
            run(&values.iter().map(|value| value * unit).collect::<Vec<_>>(), None, None),
            run(&values, None, None)
        );
    }
}
