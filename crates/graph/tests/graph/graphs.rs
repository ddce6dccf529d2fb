use ryvas_graph::*;

use crate::inputs::{Shape, points};

const K: usize = 6;

fn lists() -> Neighbors {
    knn(&*space(points(Shape::Groups, 90, 2), Metric::Euclidean).unwrap(), K, &Control::default()).unwrap()
}

fn assert_weights(graph: &Graph<'_>, expected: impl Fn(usize, usize) -> Option<f64>) {
    for (a, b) in (0..graph.len()).flat_map(|a| (0..graph.len()).map(move |b| (a, b))).filter(|(a, b)| a != b)
    {
        assert_eq!(graph.weight(a, b), expected(a, b), "rows {a} and {b}");
    }
}

#[test]
fn directed_union_and_mutual_graphs_follow_the_lists() {
    let lists = lists();
    let edge = |a: usize, b: usize| {
        Some(lists.distances_of(a)[lists.of(a).iter().position(|&other| other as usize == b)?])
    };
    assert_weights(&lists.to_graph(Symmetry::Directed).unwrap(), edge);
    assert_weights(&lists.to_graph(Symmetry::Union).unwrap(), |a, b| edge(a, b).or(edge(b, a)));
    assert_weights(&lists.to_graph(Symmetry::Mutual).unwrap(), |a, b| edge(a, b).and(edge(b, a)));
}

#[test]
fn shared_neighbour_graphs_follow_their_definitions() {
    let lists = lists();
    let graph = |weighting| lists.to_shared_graph(weighting, &Control::default()).unwrap();
    let with_self = |row: usize, len: usize| [&[row as u32], &lists.of(row)[..len - 1]].concat();
    let common = |a: &[u32], b: &[u32]| a.iter().filter(|row| b.contains(row)).count() as f64;
    assert_weights(&graph(Weighting::Shared), |a, b| {
        let is_mutual = lists.of(a).contains(&(b as u32)) && lists.of(b).contains(&(a as u32));
        is_mutual.then(|| common(lists.of(a), lists.of(b)) + 1.0)
    });
    assert_weights(&graph(Weighting::Jaccard), |a, b| {
        let shared = common(&with_self(a, K), &with_self(b, K));
        Some(shared / (2.0 * K as f64 - shared)).filter(|&weight| weight >= 1.0 / 15.0)
    });
    assert_weights(&graph(Weighting::Rank), |a, b| {
        let (a, b) = (with_self(a, K + 1), with_self(b, K + 1));
        let least = a
            .iter()
            .enumerate()
            .filter_map(|(rank, row)| Some(rank + b.iter().position(|other| other == row)?))
            .min()?;
        Some((K as f64 - least as f64 / 2.0).max(1e-6))
    });
}

#[test]
fn a_graph_sparsified_again_equals_the_sparser_graph_of_the_rows() {
    let (space, control) = (space(points(Shape::Groups, 90, 4), Metric::Cosine).unwrap(), Control::default());
    let (rows, complete) =
        (Proximity::from(&space), Search::new(&*space).radius_graph(2.0, &control).unwrap());
    let again = Proximity::from(&complete);
    for symmetry in [Symmetry::Directed, Symmetry::Union, Symmetry::Mutual] {
        assert_eq!(again.knn_graph(3, symmetry, &control), rows.knn_graph(3, symmetry, &control));
    }
    assert_eq!(again.radius_graph(0.01, &control), rows.radius_graph(0.01, &control));
    let similar = rows.threshold_graph(0.99, &control).unwrap();
    assert_eq!(again.threshold_graph(0.99, &control).as_ref(), Ok(&similar));
    assert_weights(&similar, |a, b| {
        Some(1.0 - space.distance(a, b)).filter(|&similarity| similarity >= 0.99)
    });
    assert_eq!(
        Proximity::from(&similar).threshold_graph(0.999, &control),
        rows.threshold_graph(0.999, &control)
    );
}

#[test]
fn petgraph_round_trips_and_agrees_on_components() {
    let graph = lists().truncated(2).to_graph(Symmetry::Mutual).unwrap();
    let converted = to_petgraph::<petgraph::Undirected>(&graph);
    assert_eq!(components(&graph).clusters(), petgraph::algo::connected_components(&converted));
    assert_eq!(from_petgraph(&converted, Meaning::Distance, |edge| *edge.weight()), Ok(graph));
}

#[test]
fn noise_joins_the_nearest_cluster_and_an_isolated_vertex_stays_noise() {
    let (space, control) = (
        space(Dense::new(&[0.0, 1.0, 3.0, 7.0, 9.0, 30.0], 1).unwrap(), Metric::Euclidean).unwrap(),
        Control::default(),
    );
    let labels = Labels::try_from(vec![0, -1, -1, -1, 1, -1]).unwrap();
    assert_eq!(attach_noise(&space, &labels, &control).unwrap().as_slice(), [0, 0, 0, 1, 1, 1]);
    let graph = Search::new(&*space).radius_graph(4.0, &control).unwrap();
    assert_eq!(attach_noise(&graph, &labels, &control).unwrap().as_slice(), [0, 0, 0, 1, 1, -1]);
}
