//! Leiden on the neighbour graph of rows.

use ryvas_core::{Control, Graph, Result};
use ryvas_graph::{Distinct, Proximity, Symmetry, Weighting};

use super::{Communities, Leiden, find_communities};

impl Leiden {
    /// Makes [`leiden_rows`] use the shared-nearest-neighbour graph under this weighting.
    pub fn with_weighting(self, weighting: Weighting) -> Self {
        Self { weighting: Some(weighting), ..self }
    }
}

/// Finds [`leiden`](super::leiden) communities among rows. Identical rows share a community.
///
/// Each row has an edge of weight 1 to its nearest neighbours, unless a [weighting](Leiden::with_weighting) asks
/// for shared neighbours. A graph is first reduced to each vertex's nearest, and keeps its weights.
pub fn leiden_rows<'a>(
    input: impl Into<Proximity<'a>>,
    parameters: &Leiden,
    control: &Control,
) -> Result<Communities> {
    run(input.into(), parameters, control)
}

fn run(input: Proximity<'_>, parameters: &Leiden, control: &Control) -> Result<Communities> {
    let (input, distinct) = match input {
        Proximity::Space(search) => (search.without_distances().into(), Some(Distinct::new(search.space()))),
        Proximity::Graph(_) => (input, None),
    };
    let neighbors = parameters.neighbors.unwrap_or(parameters.neighbors().min(input.len().saturating_sub(1)));
    let graph = match parameters.weighting {
        _ if neighbors == 0 => Graph::from_edges(input.len(), &[], None, false)?,
        Some(weighting) => input.knn(neighbors, control)?.to_shared_graph(weighting, control)?,
        None => input.knn_graph(neighbors, Symmetry::Union, control)?,
    };
    let copies = distinct.as_ref().filter(|distinct| distinct.has_copies());
    find_communities(&graph, copies.map(|copies| (copies.groups(), copies.len())), parameters, control)
}
