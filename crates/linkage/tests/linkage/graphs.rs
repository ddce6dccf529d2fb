//! Linkage of sparse graphs.

use rand::RngExt;
use ryvas_core::{Edge, Meaning};
use ryvas_linkage::{Control, Graph, Linkage, graph_linkage};

use crate::samples::{heights, random};

const METHODS: [Linkage; 3] = [Linkage::Single, Linkage::Complete, Linkage::Average];

fn graph(
    vertices: usize,
    meaning: Meaning,
    edges: impl IntoIterator<Item = (u32, u32, f64)>,
) -> Graph<'static> {
    let edges: Vec<_> =
        edges.into_iter().map(|(source, target, weight)| Edge { source, target, weight }).collect();
    Graph::from_edges(vertices, &edges, Some(meaning), false).unwrap()
}

/// The distance of two clusters over the edges between them, if there are any.
fn distance(graph: &Graph, owners: &[u32], pair: [u32; 2], method: Linkage) -> Option<f64> {
    let ends = |edge: &Edge| [owners[edge.source as usize], owners[edge.target as usize]];
    let between = graph.edges().filter(|edge| ends(edge) == pair || ends(edge) == [pair[1], pair[0]]);
    let lengths: Vec<f64> = between.map(|edge| edge.weight).collect();
    match method {
        Linkage::Single => lengths.into_iter().reduce(f64::min),
        Linkage::Complete => lengths.into_iter().reduce(f64::max),
        _ => (!lengths.is_empty()).then(|| lengths.iter().sum::<f64>() / lengths.len() as f64),
    }
}

#[test]
fn each_merge_joins_a_closest_pair_over_the_edges_present() {
    for (seed, method) in (0..12).flat_map(|seed| METHODS.map(|method| (seed, method))) {
        let mut random = random(seed);
        let mut edge =
            |_| (random.random_range(0..30), random.random_range(0..30), random.random_range(0..6).into());
        let graph = graph(30, Meaning::Distance, (0..8 * seed).map(&mut edge));
        let tree = graph_linkage(&graph, method, &Control::default()).unwrap();
        let least = |owners: &[u32]| {
            let pairs =
                graph.edges().map(|edge| [owners[edge.source as usize], owners[edge.target as usize]]);
            pairs
                .filter(|[a, b]| a != b)
                .filter_map(|pair| distance(&graph, owners, pair, method))
                .reduce(f64::min)
        };
        let mut owners: Vec<u32> = (0..30).collect();
        for (node, merge) in (30..).zip(tree.real_merges()) {
            let pair = [merge.left, merge.right];
            for expected in [least(&owners), distance(&graph, &owners, pair, method)] {
                assert!((merge.height - expected.unwrap()).abs() < 1e-12, "{method}, seed {seed}");
            }
            owners.iter_mut().filter(|owner| pair.contains(owner)).for_each(|owner| *owner = node);
        }
        assert_eq!(least(&owners), None);
    }
}

#[test]
fn two_cliques_and_an_isolated_vertex_make_a_forest() {
    let edges = [(0, 1, 0.75), (1, 2, 0.5), (0, 2, 0.25), (3, 4, 1.0), (4, 5, 1.0), (3, 5, 1.0)];
    let graph = graph(7, Meaning::Similarity, edges);
    for (method, top) in METHODS.into_iter().zip([0.5, 0.75, 0.625]) {
        let forest = graph_linkage(&graph, method, &Control::default()).unwrap();
        assert_eq!(heights(&forest), [0.0, 0.0, 0.25, top, 2.0 * top, 2.0 * top]);
        assert_eq!(forest.cut(3).unwrap().as_slice(), [0, 0, 0, 1, 1, 1, 2]);
    }
    assert!(graph_linkage(&graph, Linkage::Ward, &Control::default()).is_err());
}

#[test]
fn a_hub_absorbs_its_spokes_in_order() {
    let star = graph(100_001, Meaning::Distance, (1..=100_000).map(|spoke| (0, spoke, spoke.into())));
    let tree = graph_linkage(&star, Linkage::Average, &Control::default()).unwrap();
    assert!(heights(&tree).into_iter().eq((1..=100_000).map(f64::from)));
}
