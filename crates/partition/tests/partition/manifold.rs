use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use ryvas_partition::manifold::{Content, Manifold, manifold};
use ryvas_partition::{Control, Dense, Graph, Labels, Metric, Proximity, Rows, Sparse, space};

const SIZES: [usize; 4] = [160, 110, 70, 40];
const WIDTH: usize = 40;

fn truth() -> Labels {
    Labels::from_groups((0..).zip(SIZES).flat_map(|(group, size)| vec![Some(group); size]))
}

/// Each group has ten columns of its own, which `cell` is told of along with a uniform number.
fn rows(cell: impl Fn(bool, f64) -> f64) -> Dense<'static, f64> {
    let (mut rng, truth) = (Xoshiro256PlusPlus::seed_from_u64(0), truth());
    let cells = (0..truth.len() * WIDTH)
        .map(|at| cell(truth.cluster_of(at / WIDTH) == Some(at % WIDTH / 10), rng.random()));
    Dense::new(cells.collect::<Vec<_>>(), WIDTH).unwrap()
}

fn run<'a>(input: impl Into<Proximity<'a>>, content: Content<'_>, k: Option<usize>) -> Labels {
    let parameters = k.map_or(Manifold::default(), |k| Manifold::default().with_k(k).unwrap());
    manifold(input, content, &parameters, &Control::default()).unwrap().labels
}

#[test]
fn groups_of_unequal_size_are_found_with_and_without_k() {
    let rows = Rows::from(rows(|is_own, chance| f64::from(is_own) + chance - 0.5));
    let space = space(&rows, Metric::Cosine).unwrap();
    for content in [Content::Unknown, Content::Embeddings(&rows)] {
        assert_eq!(run(&space, content, None), truth());
        assert_eq!(run(&space, content, Some(4)), truth());
    }
    crate::assert_same_on_any_threads(|| run(&space, Content::Embeddings(&rows), Some(9)));
}

#[test]
fn terms_mend_borders_that_the_neighbours_blur() {
    let counts = Rows::from(Sparse::from_dense(&rows(|is_own, chance| {
        f64::from(chance < if is_own { 0.7 } else { 0.05 })
    })));
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let shifts: Vec<f64> = (0..truth().len() * WIDTH).map(|_| 2.6 * rng.random::<f64>()).collect();
    let blurred: Vec<f64> = rows(|is_own, _| f64::from(is_own))
        .values()
        .iter()
        .zip(shifts)
        .map(|(cell, shift)| cell + shift)
        .collect();
    let space = space(Dense::new(blurred, WIDTH).unwrap(), Metric::Euclidean).unwrap();
    let errors = |content| {
        run(&space, content, Some(4))
            .as_slice()
            .iter()
            .zip(truth().as_slice())
            .filter(|(a, b)| a != b)
            .count()
    };
    assert!(errors(Content::Terms(&counts)) * 3 < errors(Content::Unknown));
}

#[test]
fn cliques_are_clusters_and_a_lone_vertex_is_noise() {
    let clique = |vertex: usize| (vertex < 30).then_some(vertex as u32 / 10);
    let graph = Graph::from_lists(31, None, false, |vertex, edges| {
        edges.extend(
            clique(vertex)
                .into_iter()
                .flat_map(|clique| 10 * clique..10 * clique + 10)
                .map(|other| (other, 1.0)),
        );
    });
    let graph = graph.unwrap();
    assert_eq!(run(&graph, Content::Unknown, Some(3)), Labels::from_groups((0..31).map(clique)));
    assert_eq!(run(&graph, Content::Unknown, Some(2)).sizes(), [20, 10]);
}

#[test]
fn every_k_is_met_and_copies_stay_together() {
    let values: Vec<f64> = (0..24).map(|row| f64::from(row % 12).powi(2)).collect();
    let space = space(Dense::new(values, 1).unwrap(), Metric::Euclidean).unwrap();
    for k in 1..=14 {
        let labels = run(&space, Content::Unknown, Some(k));
        assert_eq!(labels.clusters(), k.min(12));
        assert_eq!(labels.as_slice()[..12], labels.as_slice()[12..]);
    }
}

#[test]
fn content_must_suit_the_rows() {
    let rows = Rows::from(rows(|_, chance| chance));
    let (space, few) = (space(&rows, Metric::Euclidean).unwrap(), rows.select(&[0, 1]));
    for content in [Content::Terms(&rows), Content::Embeddings(&few)] {
        assert!(manifold(&space, content, &Manifold::default(), &Control::default()).is_err());
    }
}
