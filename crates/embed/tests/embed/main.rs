//! Affinities and spectra against their definitions, and layouts on inputs whose shape is known.

use std::f64::consts::TAU;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use ryvas_core::simd::for_each_level;
use ryvas_embed::*;
use ryvas_graph::knn;

/// Row i is in group i % `groups`, which lies along its own axis of 20.
fn groups(rows: usize, groups: usize) -> Box<dyn Space> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let cell = |at: usize| rng.random::<f64>() + if at % 20 == at / 20 % groups { 2.0 } else { 0.0 };
    space(Dense::new((0..rows * 20).map(cell).collect::<Vec<_>>(), 20).unwrap(), Metric::Euclidean).unwrap()
}

/// Separate cycles of `length` vertices each.
fn cycles(count: usize, length: usize) -> Graph<'static> {
    let beside = |vertex: usize| {
        [1, length - 1].map(|step| ((vertex / length * length + (vertex + step) % length) as u32, 1.0))
    };
    Graph::from_lists(count * length, None, false, |vertex, edges| edges.extend(beside(vertex))).unwrap()
}

#[test]
fn affinities_are_chances_that_ignore_the_unit() {
    let values: Vec<f64> = (0..60).map(|row| f64::from(row).powf(1.5)).collect();
    let in_unit = |unit: f64| {
        let rows = Dense::new(values.iter().map(|value| value * unit).collect::<Vec<_>>(), 1).unwrap();
        affinities(&space(rows, Metric::Euclidean).unwrap(), 7, &Control::default()).unwrap()
    };
    let (graph, scaled) = (in_unit(1.0), in_unit(1e12));
    assert_eq!(graph.targets(), scaled.targets());
    assert!(graph.edges().zip(scaled.edges()).all(|(a, b)| (a.weight - b.weight).abs() < 1e-6));
    for row in 0..graph.len() {
        assert!(graph.edges_of(row).all(|edge| edge.1 > 0.0 && edge.1 <= 1.0));
        assert!(graph.edges_of(row).any(|edge| edge.1 > 1.0 - 1e-12), "the nearest is sure");
        assert!(graph.edges_of(row).map(|edge| edge.1).sum::<f64>() >= 8f64.log2() - 1e-9);
    }
}

#[test]
fn the_spectrum_of_cycles_is_the_known_one() {
    let (graph, length) = (cycles(3, 90), 90.0);
    let Spectrum { values, vectors } = spectral(&graph, 9, 0, &Control::default()).unwrap();
    for (axis, value) in values.iter().enumerate() {
        let expected = if axis < 3 { 0.0 } else { 1.0 - (TAU / length).cos() };
        assert!((value - expected).abs() < 2e-4, "{values:?}");
        let at = |vertex: usize| f64::from(vectors.row(vertex)[axis]);
        let walked = |vertex: usize| {
            graph.neighbors(vertex).iter().map(|&other| at(other as usize) / 2.0).sum::<f64>()
        };
        assert!((0..graph.len()).all(|vertex| (walked(vertex) - (1.0 - value) * at(vertex)).abs() < 5e-3));
        assert!(((0..graph.len()).map(|vertex| at(vertex).powi(2)).sum::<f64>() / 270.0 - 1.0).abs() < 1e-3);
    }
    assert!(spectral(&graph, 271, 0, &Control::default()).is_err());
}

#[test]
fn a_layout_keeps_rows_among_their_own() {
    let control = Control::default();
    for dimensions in [2, 8] {
        let points = layout(&groups(600, 12), &Layout::new(dimensions).unwrap(), &control).unwrap();
        let nearest = knn(&*space(points, Metric::Euclidean).unwrap(), 10, &control).unwrap();
        assert!((0..600).all(|row| nearest.of(row).iter().all(|&other| other as usize % 12 == row % 12)));
    }
}

#[test]
fn a_layout_keeps_components_apart() {
    let control = Control::default();
    let points = layout(&cycles(30, 6), &Layout::default(), &control).unwrap();
    let nearest = knn(&*space(points, Metric::Euclidean).unwrap(), 1, &control).unwrap();
    assert!((0..180).all(|vertex| nearest.of(vertex)[0] as usize / 6 == vertex / 6));
}

#[test]
fn threads_and_vector_width_change_nothing() {
    let (rows, parameters) = (groups(700, 4), Layout::default().with_rounds(30).unwrap());
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| layout(&rows, &parameters, &Control::default()).unwrap())
    };
    let alone = on(1);
    assert!(on(7) == alone);
    for_each_level(|level| assert!(on(2) == alone, "{level}"));
}

#[test]
fn few_rows_copies_and_lone_vertices_get_finite_points() {
    let control = Control::default();
    let is_sound = |points: Dense<'_, f32>, rows| points.len() == rows && points.check_finite().is_ok();
    for values in
        [vec![1.0], vec![1.0, 2.0], vec![5.0; 100], [vec![0.0; 50], vec![1e-300, 3.0, 1e100]].concat()]
    {
        let rows = space(Dense::new(&values[..], 1).unwrap(), Metric::Manhattan).unwrap();
        assert!(is_sound(layout(&rows, &Layout::default(), &control).unwrap(), values.len()));
    }
    let lone = Graph::from_lists(400, None, false, |_, _| ()).unwrap();
    assert!(is_sound(layout(&lone, &Layout::default(), &control).unwrap(), 400));
}

#[test]
fn wrong_parameters_and_cancelling_are_errors() {
    assert!(Layout::new(0).is_err() && Layout::new(17).is_err());
    assert!(Layout::default().with_repulsion(f64::NAN).is_err());
    let control = Control::default();
    control.cancel();
    assert_eq!(layout(&cycles(1, 9), &Layout::default(), &control), Err(Error::Cancelled));
}
