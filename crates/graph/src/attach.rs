use std::cmp::Reverse;
use std::collections::BinaryHeap;

use ryvas_core::{Control, Graph, Labels, NOISE, Result, require};

use crate::Proximity;

/// Gives each noise row the cluster of the nearest clustered row.
///
/// In a graph that is the one at the end of the shortest path, and a vertex that reaches none stays noise.
/// Clusters are numbered anew by their new sizes.
pub fn attach_noise<'a>(
    input: impl Into<Proximity<'a>>,
    labels: &Labels,
    control: &Control,
) -> Result<Labels> {
    let input = input.into();
    require(
        labels.len() == input.len(),
        "labels",
        &format!("has {} values for {} rows", labels.len(), input.len()),
    )?;
    let mut attached = labels.as_slice().to_vec();
    match input {
        _ if labels.clusters() == 0 || labels.noise() == 0 => (),
        Proximity::Graph(graph) => spread(&graph.to_distances().to_undirected(), &mut attached),
        Proximity::Space(search) => {
            let (noise, clustered): (Vec<u32>, Vec<u32>) =
                (0..labels.len() as u32).partition(|&row| attached[row as usize] == NOISE);
            let nearest = search.without_distances().knn_among(&noise, &clustered, 1, control)?;
            for (&row, &other) in noise.iter().zip(nearest.rows()) {
                attached[row as usize] = attached[other as usize];
            }
        }
    }
    Ok(Labels::renumber(attached).0)
}

/// Dijkstra's search from all clustered vertices at once. Lengths order as their bits do.
fn spread(graph: &Graph<'_>, labels: &mut [i32]) {
    let mut frontier = BinaryHeap::new();
    let reach = |frontier: &mut BinaryHeap<_>, labels: &[i32], vertex: usize, length: f64| {
        let onward = graph.edges_of(vertex).filter(|edge| labels[edge.0 as usize] == NOISE);
        frontier.extend(
            onward.map(|(target, weight)| Reverse(((length + weight).to_bits(), vertex, target as usize))),
        );
    };
    (0..labels.len())
        .filter(|&vertex| labels[vertex] != NOISE)
        .for_each(|vertex| reach(&mut frontier, labels, vertex, 0.0));
    while let Some(Reverse((length, source, vertex))) = frontier.pop() {
        if labels[vertex] == NOISE {
            labels[vertex] = labels[source];
            reach(&mut frontier, labels, vertex, f64::from_bits(length));
        }
    }
}
