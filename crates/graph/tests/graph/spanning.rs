use ryvas_graph::*;

use crate::inputs::{Shape, for_each_search, points, rankings, spaces};

/// The weights of a minimum spanning tree, by Prim's method, in rising order.
fn prim(len: usize, weight: impl Fn(usize, usize) -> f64) -> Vec<f64> {
    let (mut outside, mut weights): (Vec<_>, _) =
        ((1..len).map(|row| (weight(0, row), row)).collect(), Vec::new());
    while let Some(at) = (0..outside.len()).min_by(|&a, &b| outside[a].0.total_cmp(&outside[b].0)) {
        let (least, joined) = outside.swap_remove(at);
        weights.push(least);
        outside.iter_mut().for_each(|(least, row)| *least = weight(joined, *row).min(*least));
    }
    weights.sort_by(f64::total_cmp);
    weights
}

#[test]
fn every_strategy_gives_the_same_minimal_tree() {
    for (name, space) in spaces() {
        let rankings = rankings(&*space);
        for min_points in [1, 4, 20].into_iter().filter(|&min_points| min_points <= space.len()) {
            let cores: Vec<f64> = rankings
                .iter()
                .map(|ranking| ranking[..min_points - 1].last().map_or(0.0, |last| last.1))
                .collect();
            let weight = |a: usize, b: usize| space.distance(a, b).max(cores[a]).max(cores[b]);
            let (expected, mut first) = (prim(space.len(), weight), None);
            for_each_search(&*space, |strategy, search| {
                let tree = reachability_tree(search, min_points, None, &Control::default()).unwrap();
                let what = format!("{name}, {strategy:?}, {min_points} points");
                assert_eq!(tree.core_distances(), cores, "{what}");
                assert_eq!(
                    tree.edges().iter().map(|edge| edge.weight).collect::<Vec<_>>(),
                    expected,
                    "{what}"
                );
                assert!(
                    tree.edges()
                        .iter()
                        .all(|edge| edge.weight == weight(edge.source as usize, edge.target as usize)),
                    "{what}"
                );
                assert_eq!(tree.to_dendrogram().unwrap().trees(), 1, "{what}");
                assert_eq!(first.get_or_insert(tree.clone()), &tree, "{what}");
            });
        }
    }
}

#[test]
fn a_graph_gives_the_tree_of_its_rows_or_a_forest() {
    let (space, control) =
        (space(points(Shape::Groups, 120, 3), Metric::Euclidean).unwrap(), Control::default());
    let graph = |radius| Search::new(&*space).radius_graph(radius, &control).unwrap();
    assert_eq!(spanning_tree(&graph(100.0), &control), spanning_tree(&space, &control));
    let (sparse, forest) =
        (graph(0.7), spanning_tree(&graph(0.7), &control).unwrap().to_dendrogram().unwrap());
    assert!(forest.trees() > 1);
    assert_eq!(forest.cut(forest.trees()).unwrap(), components(&sparse));
}

#[test]
fn given_neighbours_make_a_whole_tree_even_if_their_graph_is_not_connected() {
    let (space, control) =
        (space(points(Shape::Groups, 300, 6), Metric::Euclidean).unwrap(), Control::default());
    let tree = spanning_tree(Search::new(&*space).with_finder(&knn), &control).unwrap();
    assert!(
        components(&knn(&*space, 15, &control).unwrap().to_graph(Symmetry::Union).unwrap()).clusters() > 1
    );
    let cut = |tree: SpanningTree| tree.to_dendrogram().unwrap().cut(3).unwrap();
    assert_eq!(cut(tree), cut(spanning_tree(&space, &control).unwrap()));
}
