use ryvas_core::{Control, Graph, Meaning, Result, require};
use ryvas_metrics::Space;

use crate::{Neighbors, Search, Symmetry};

/// What a method that works on neighbours takes: a space to search, or a graph that was built before.
///
/// It is made from a `&Box<dyn Space>`, a `&dyn Space`, a [`Search`] or a `&Graph`.
#[derive(Clone, Copy)]
pub enum Proximity<'a> {
    /// Rows under a metric, a full matrix or a closure.
    Space(Search<'a>),
    /// Only its edges count: other pairs are out of reach.
    Graph(&'a Graph<'a>),
}

impl<'a> From<Search<'a>> for Proximity<'a> {
    fn from(search: Search<'a>) -> Self {
        Self::Space(search)
    }
}

impl<'a> From<&'a Graph<'_>> for Proximity<'a> {
    fn from(graph: &'a Graph<'_>) -> Self {
        Self::Graph(graph)
    }
}

impl<'a, 'b: 'a> From<&'a (dyn Space + 'b)> for Proximity<'a> {
    fn from(space: &'a (dyn Space + 'b)) -> Self {
        Search::new(space).into()
    }
}

impl<'a, 'b: 'a> From<&'a Box<dyn Space + 'b>> for Proximity<'a> {
    fn from(space: &'a Box<dyn Space + 'b>) -> Self {
        Search::new(&**space).into()
    }
}

impl Proximity<'_> {
    /// The number of rows or vertices.
    pub fn len(&self) -> usize {
        match self {
            Self::Space(search) => search.space().len(),
            Self::Graph(graph) => graph.len(),
        }
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Each row's `k` nearest. In a graph they are the closest ends of its edges, which may be fewer.
    pub fn knn(&self, k: usize, control: &Control) -> Result<Neighbors> {
        match self {
            Self::Space(search) => search.knn(k, control),
            Self::Graph(graph) => {
                require(k > 0, "neighbors", "must be at least 1")?;
                let bytes = (graph.len() as u64).saturating_mul(k as u64).saturating_mul(12);
                control.afford(bytes, "the lists of neighbours", "ask for fewer neighbours")?;
                control.check().map(|()| Neighbors::from_graph(graph, k))
            }
        }
    }

    /// The graph of each row's `k` nearest. A graph that is sparsified again keeps its own weights.
    pub fn knn_graph(&self, k: usize, symmetry: Symmetry, control: &Control) -> Result<Graph<'static>> {
        let nearest = self.knn(k, control)?.to_graph(symmetry)?;
        let Self::Graph(graph) = self else { return Ok(nearest) };
        let weighed = if nearest.is_directed() { graph.view() } else { graph.to_undirected() };
        keep_edges(&weighed, nearest.is_directed(), |source, target, _| {
            nearest.weight(source, target).is_some()
        })
    }

    /// The graph of the pairs at a distance of at most `radius`.
    pub fn radius_graph(&self, radius: f64, control: &Control) -> Result<Graph<'static>> {
        match self {
            Self::Space(search) => search.radius_graph(radius, control),
            Self::Graph(graph) => {
                require(radius >= 0.0, "eps", "must be at least 0")?;
                keep_edges(&graph.to_distances(), graph.is_directed(), |_, _, distance| distance <= radius)
            }
        }
    }

    /// The graph of the pairs at a similarity of at least `threshold`. A distance d has the similarity 1 − d.
    pub fn threshold_graph(&self, threshold: f64, control: &Control) -> Result<Graph<'static>> {
        match self {
            Self::Space(search) => search.threshold_graph(threshold, control),
            Self::Graph(graph) if graph.meaning() == Meaning::Distance => Graph::from_lists(
                graph.len(),
                Some(Meaning::Similarity),
                graph.is_directed(),
                |vertex, edges| {
                    let near = graph.edges_of(vertex).filter(|edge| edge.1 <= 1.0 - threshold + f64::EPSILON);
                    edges.extend(near.map(|(target, distance)| (target, 1.0 - distance)));
                },
            ),
            Self::Graph(graph) => {
                keep_edges(graph, graph.is_directed(), |_, _, similarity| similarity >= threshold)
            }
        }
    }
}

fn keep_edges(
    graph: &Graph<'_>,
    is_directed: bool,
    keep: impl Fn(usize, usize, f64) -> bool + Sync,
) -> Result<Graph<'static>> {
    Graph::from_lists(graph.len(), graph.weighted_meaning(), is_directed, |source, edges| {
        edges
            .extend(graph.edges_of(source).filter(|&(target, weight)| keep(source, target as usize, weight)));
    })
}
