//! Graphs to test on.

use std::ops::Range;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use ryvas_partition::{Edge, Graph, Meaning};

pub(crate) type Edges = Vec<(u32, u32, f64)>;

pub(crate) fn rng(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

pub(crate) fn graph(vertices: u32, edges: &[(u32, u32, f64)]) -> Graph<'static> {
    let meaning = edges.iter().any(|edge| edge.2 != 1.0).then_some(Meaning::Similarity);
    let edges: Vec<_> =
        edges.iter().map(|&(source, target, weight)| Edge { source, target, weight }).collect();
    Graph::from_edges(vertices as usize, &edges, meaning, false).unwrap()
}

pub(crate) fn clique(vertices: Range<u32>, weight: f64) -> Edges {
    vertices.clone().flat_map(|a| (a + 1..vertices.end).map(move |b| (a, b, weight))).collect()
}

/// Vertex 0 is isolated.
pub(crate) fn two_cliques_and_a_stray() -> Graph<'static> {
    graph(10, &[clique(1..6, 1.0), clique(6..10, 1.0)].concat())
}

/// Each clique has one edge to the next.
pub(crate) fn ring_of_cliques(cliques: u32, size: u32) -> Graph<'static> {
    let one =
        |first| [clique(first..first + size, 1.0), vec![(first, (first + size + 1) % (cliques * size), 1.0)]];
    graph(cliques * size, &(0..cliques).flat_map(|nth| one(nth * size).concat()).collect::<Edges>())
}

pub(crate) fn grid(width: u32, height: u32) -> Graph<'static> {
    let cells = 0..width * height;
    let across = cells.clone().filter(|cell| cell % width > 0).map(|cell| (cell - 1, cell, 1.0));
    let down = cells.skip(width as usize).map(|cell| (cell - width, cell, 1.0));
    graph(width * height, &across.chain(down).collect::<Edges>())
}

/// Weights are 0, 0.5, 1 or 1.5, so they tie often.
pub(crate) fn random(vertices: u32, edges: u32, seed: u64) -> Graph<'static> {
    let mut rng = rng(seed);
    let edge = |_| {
        (
            rng.random_range(0..vertices),
            rng.random_range(0..vertices),
            f64::from(rng.random_range(0..4)) / 2.0,
        )
    };
    graph(vertices, &(0..edges).map(edge).collect::<Edges>())
}

/// A tree with hubs, grown by preferential attachment.
pub(crate) fn power_law(vertices: u32) -> Graph<'static> {
    let (mut rng, mut edges) = (rng(1), vec![(0, 1, 1.0)]);
    for vertex in 2..vertices {
        let (a, b, _) = edges[rng.random_range(0..edges.len())];
        edges.push((if rng.random_bool(0.8) { a } else { b }, vertex, 1.0));
    }
    graph(vertices, &edges)
}
