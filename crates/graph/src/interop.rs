//! Conversion to and from petgraph.

use petgraph::EdgeType;
use petgraph::graph::NodeIndex;
use petgraph::visit::{EdgeRef, GraphProp, IntoEdgeReferences, NodeIndexable};
use ryvas_core::{Edge, Graph, Meaning, Result};

/// The graph as a petgraph graph, `Directed` or `Undirected`, whose node i is vertex i.
pub fn to_petgraph<Kind: EdgeType>(graph: &Graph<'_>) -> petgraph::Graph<(), f64, Kind> {
    let graph = if Kind::is_directed() { graph.view() } else { graph.to_undirected() };
    let mut converted = petgraph::Graph::with_capacity(graph.len(), graph.edge_count());
    let nodes: Vec<NodeIndex> = (0..graph.len()).map(|_| converted.add_node(())).collect();
    for source in 0..graph.len() {
        for (target, weight) in
            graph.edges_of(source).filter(|edge| Kind::is_directed() || source < edge.0 as usize)
        {
            converted.add_edge(nodes[source], nodes[target as usize], weight);
        }
    }
    converted
}

/// Any petgraph graph as a [`Graph`] whose vertices are its node indices. `weigh` gives each edge's weight.
pub fn from_petgraph<G>(
    graph: G,
    meaning: Meaning,
    weigh: impl Fn(G::EdgeRef) -> f64,
) -> Result<Graph<'static>>
where
    G: IntoEdgeReferences + NodeIndexable + GraphProp,
{
    let edges = graph.edge_references().map(|edge| Edge {
        source: graph.to_index(edge.source()) as u32,
        target: graph.to_index(edge.target()) as u32,
        weight: weigh(edge),
    });
    Graph::from_edges(graph.node_bound(), &edges.collect::<Vec<_>>(), Some(meaning), graph.is_directed())
}
