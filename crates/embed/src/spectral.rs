//! The slowest modes of a random walk.

use ryvas_core::{Control, Dense, Graph, Result, Rows, Sparse, match_numeric, require};
use ryvas_linalg::{Svd, svd};

/// The result of [`spectral`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Spectrum {
    /// The least eigenvalues of the normalised Laplacian, rising. There is a 0 for each connected component.
    pub values: Vec<f64>,
    /// A row for each vertex and a column for each value: the eigenvectors of the random walk, with a mean
    /// square of 1 by degree. A vertex without edges is at the origin.
    pub vectors: Dense<'static, f32>,
}

/// The first `dimensions` eigenvectors of a graph's random walk. In a connected graph the first is constant.
///
/// A directed graph is made undirected, and distances become similarities by [`Graph::to_similarities`].
pub fn spectral(graph: &Graph<'_>, dimensions: usize, seed: u64, control: &Control) -> Result<Spectrum> {
    spectral_within(graph, dimensions, 2e-4, seed, control)
}

pub(crate) fn spectral_within(
    graph: &Graph<'_>,
    dimensions: usize,
    tolerance: f64,
    seed: u64,
    control: &Control,
) -> Result<Spectrum> {
    let problem = format!("must be from 1 to the number of vertices, {}", graph.len());
    require((1..=graph.len()).contains(&dimensions), "dimensions", &problem)?;
    let undirected = graph.to_undirected();
    let graph = undirected.to_similarities();
    let greatest = graph.edges().fold(f64::MIN_POSITIVE, |greatest, edge| greatest.max(edge.weight));
    let edges = |vertex| {
        graph.edges_of(vertex).filter(|edge| edge.1 > 0.0).map(|(target, weight)| (target, weight / greatest))
    };
    let degrees: Vec<f64> = (0..graph.len()).map(|vertex| edges(vertex).map(|edge| edge.1).sum()).collect();

    // I + D^-½ W D^-½ has no negative eigenvalue, so its singular vectors are the wanted ones, in order.
    let (mut offsets, mut columns, mut cells) = (vec![0], Vec::new(), Vec::new());
    for (vertex, degree) in degrees.iter().enumerate() {
        let normalized = edges(vertex)
            .map(|(target, weight)| (target, weight / degree.sqrt() / degrees[target as usize].sqrt()));
        for (column, cell) in normalized.chain([(vertex as u32, 1.0)]) {
            columns.push(column);
            cells.push(cell as f32);
        }
        offsets.push(columns.len());
    }
    let lazy_walk = Rows::from(Sparse::from_unsorted(offsets, columns, cells, graph.len())?);
    let found = svd(&lazy_walk, &Svd::new(dimensions)?.with_tolerance(tolerance)?.with_seed(seed), control)?;

    let (components, volume) = (found.projection.components(), degrees.iter().sum::<f64>());
    let coordinate = |at: usize| {
        let (vertex, axis) = (at / dimensions, at % dimensions);
        let value = match_numeric!(&components, dense => ryvas_core::Real::to_f64(dense.row(axis)[vertex]), _ => 0.0, _ => 0.0);
        if degrees[vertex] > 0.0 { (value * (volume / degrees[vertex]).sqrt()) as f32 } else { 0.0 }
    };
    Ok(Spectrum {
        values: found.projection.values().iter().map(|value| (2.0 - value).max(0.0)).collect(),
        vectors: Dense::new((0..graph.len() * dimensions).map(coordinate).collect::<Vec<_>>(), dimensions)?,
    })
}
