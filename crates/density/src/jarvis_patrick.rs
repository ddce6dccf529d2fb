use ryvas_core::{Control, Labels, NOISE, Result, require};
use ryvas_graph::{Anchors, Neighborhoods, Proximity};

use crate::shared::{self, SharedGraph};

/// The parameters of [`jarvis_patrick`]. The default derives `neighbors` and `min_shared` from the data.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(remote = "Self", default, deny_unknown_fields)
)]
pub struct JarvisPatrick {
    neighbors: Option<usize>,
    min_shared: Option<usize>,
    min_size: usize,
}

ryvas_core::checked_serde!(JarvisPatrick);

impl Default for JarvisPatrick {
    fn default() -> Self {
        Self { neighbors: None, min_shared: None, min_size: 2 }
    }
}

impl JarvisPatrick {
    /// Mutual neighbours are linked when their lists of `neighbors` have `min_shared` − 1 rows in common.
    pub fn new(neighbors: usize, min_shared: usize) -> Result<Self> {
        Self::default().with_neighbors(neighbors)?.with_min_shared(min_shared)
    }

    /// Sets the length of each row's list.
    pub fn with_neighbors(self, neighbors: usize) -> Result<Self> {
        Self { neighbors: Some(neighbors), ..self }.checked()
    }

    /// Sets the least SNN similarity of a link.
    pub fn with_min_shared(self, min_shared: usize) -> Result<Self> {
        Self { min_shared: Some(min_shared), ..self }.checked()
    }

    /// Makes noise of smaller clusters. The default is 2.
    pub fn with_min_size(self, min_size: usize) -> Result<Self> {
        Self { min_size, ..self }.checked()
    }

    fn checked(self) -> Result<Self> {
        shared::check_parameters(self.neighbors, self.min_shared)?;
        require(self.min_size > 0, "min_size", "must be at least 1")?;
        Ok(self)
    }
}

/// What [`jarvis_patrick`] found.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct JarvisPatrickClusters {
    /// Each row's cluster.
    pub labels: Labels,
    /// Each row's distance to its last neighbour.
    pub core_distances: Vec<f64>,
    /// The length of the lists that was used.
    pub neighbors: usize,
    /// The least SNN similarity that was used.
    pub min_shared: usize,
    /// The least size of a cluster.
    pub min_size: usize,
}

impl JarvisPatrickClusters {
    /// The rule for new rows: the nearest fitted row's cluster, within that row's core distance.
    pub fn anchors(&self) -> Anchors {
        shared::anchors(&self.labels, &self.core_distances)
    }
}

/// Jarvis-Patrick clustering: the components of the shared-nearest-neighbour graph without its weak edges.
///
/// The graph is built over distinct rows. Copies and weights count toward `min_size`.
pub fn jarvis_patrick<'a>(
    input: impl Into<Proximity<'a>>,
    weights: Option<&[f64]>,
    parameters: &JarvisPatrick,
    control: &Control,
) -> Result<JarvisPatrickClusters> {
    let JarvisPatrick { neighbors, min_shared, min_size } = *parameters;
    let graph = SharedGraph::new(input.into(), weights, neighbors, min_shared, control)?;
    // One edge is enough to join two clusters here, so the bar is higher than for SNN clustering.
    let min_shared =
        min_shared.unwrap_or_else(|| graph.median_count().max(*graph.suggested_min_shared().end()));
    let mut groups = graph.strong_edges(min_shared).link(&vec![true; graph.vertices()], control)?;
    let mut sizes = vec![0.0; groups.len()];
    for (vertex, &group) in groups.iter().enumerate() {
        sizes[group as usize] += graph.weights.as_ref().map_or(1.0, |weights| weights[vertex]);
    }
    groups
        .iter_mut()
        .filter(|group| sizes[**group as usize] < min_size as f64 - 1e-9)
        .for_each(|group| *group = NOISE);
    let (labels, core_distances) = (graph.spread_labels(groups), graph.core_distances());
    Ok(JarvisPatrickClusters { labels, core_distances, neighbors: graph.neighbors, min_shared, min_size })
}
