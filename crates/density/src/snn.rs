use ryvas_core::{Control, Labels, Result, require};
use ryvas_graph::{Anchors, Proximity};

use crate::Role;
use crate::role::cluster_by_density;
use crate::shared::{self, SharedGraph, quantile};

/// The parameters of [`snn`]. The default derives all three from the data.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(remote = "Self", default, deny_unknown_fields)
)]
pub struct Snn {
    neighbors: Option<usize>,
    min_shared: Option<usize>,
    min_points: Option<usize>,
}

ryvas_core::checked_serde!(Snn);

impl Snn {
    /// A row is core when `min_points` − 1 of its `neighbors` have an SNN similarity of at least `min_shared`.
    pub fn new(neighbors: usize, min_shared: usize, min_points: usize) -> Result<Self> {
        Self { neighbors: Some(neighbors), min_shared: Some(min_shared), min_points: Some(min_points) }
            .checked()
    }

    /// Sets the length of each row's list.
    pub fn with_neighbors(self, neighbors: usize) -> Result<Self> {
        Self { neighbors: Some(neighbors), ..self }.checked()
    }

    /// Sets the least SNN similarity of an edge.
    pub fn with_min_shared(self, min_shared: usize) -> Result<Self> {
        Self { min_shared: Some(min_shared), ..self }.checked()
    }

    /// Sets the least density of a core row.
    pub fn with_min_points(self, min_points: usize) -> Result<Self> {
        Self { min_points: Some(min_points), ..self }.checked()
    }

    fn checked(self) -> Result<Self> {
        shared::check_parameters(self.neighbors, self.min_shared)?;
        require(self.min_points != Some(0), "min_points", "must be at least 1")?;
        Ok(self)
    }
}

/// What [`snn`] found.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SnnClusters {
    /// Each row's cluster.
    pub labels: Labels,
    /// Each row's role.
    pub roles: Vec<Role>,
    /// Each row's SNN density: itself and the rows at its edges of at least `min_shared`, copies included.
    pub density: Vec<f64>,
    /// Each row's distance to its last neighbour.
    pub core_distances: Vec<f64>,
    /// The length of the lists that was used.
    pub neighbors: usize,
    /// The least SNN similarity that was used.
    pub min_shared: usize,
    /// The least density of a core row that was used.
    pub min_points: usize,
}

impl SnnClusters {
    /// Each row's density as a share of the greatest.
    pub fn scaled_density(&self) -> Vec<f64> {
        let greatest =
            self.density.iter().fold(f64::MIN_POSITIVE, |greatest, &density| greatest.max(density));
        self.density.iter().map(|density| density / greatest).collect()
    }

    /// The rule for new rows: the nearest fitted row's cluster, within that row's core distance.
    pub fn anchors(&self) -> Anchors {
        shared::anchors(&self.labels, &self.core_distances)
    }
}

/// Shared-nearest-neighbour clustering: DBSCAN on the SNN graph. A border row joins its most similar core row.
///
/// The graph is built over distinct rows. Copies and weights count toward `min_points`.
pub fn snn<'a>(
    input: impl Into<Proximity<'a>>,
    weights: Option<&[f64]>,
    parameters: &Snn,
    control: &Control,
) -> Result<SnnClusters> {
    let Snn { neighbors, min_shared, min_points } = *parameters;
    let graph = SharedGraph::new(input.into(), weights, neighbors, min_shared, control)?;
    let bars = min_shared.map_or_else(|| graph.suggested_min_shared(), |given| given..=given);
    let is_one_lump = |labels: &Labels| {
        labels.sizes().first().is_some_and(|&largest| 10 * largest > 9 * labels.sizes().iter().sum::<usize>())
    };
    let mut found = cluster_vertices(&graph, *bars.start(), min_points, control)?;
    for min_shared in bars.skip(1) {
        if !is_one_lump(&found.labels) {
            break;
        }
        found = Some(cluster_vertices(&graph, min_shared, min_points, control)?)
            .filter(|split| !is_one_lump(&split.labels))
            .unwrap_or(found);
    }
    Ok(SnnClusters {
        labels: graph.spread_labels(found.labels.into()),
        roles: graph.spread(found.roles),
        density: graph.spread(found.density),
        core_distances: graph.core_distances(),
        ..found
    })
}

/// The clustering of the graph's vertices, without core distances.
fn cluster_vertices(
    graph: &SharedGraph<'_>,
    min_shared: usize,
    min_points: Option<usize>,
    control: &Control,
) -> Result<SnnClusters> {
    let (edges, weights) = (graph.strong_edges(min_shared), graph.weights.as_deref());
    let weight = |vertex: usize| weights.map_or(1.0, |weights| weights[vertex]);
    let density = edges.map(control, |vertex, edges| {
        edges.iter().fold(weight(vertex), |sum, edge| sum + weight(edge.0 as usize))
    })?;
    let min_points = min_points.unwrap_or_else(|| {
        let least = (graph.neighbors / 5).max(2);
        quantile(density.iter().map(|&density| density as usize).collect(), 0.25).max(least)
    });
    let (labels, roles) = cluster_by_density(&edges, min_points, weights, control)?;
    Ok(SnnClusters {
        labels,
        roles,
        density,
        core_distances: Vec::new(),
        neighbors: graph.neighbors,
        min_shared,
        min_points,
    })
}
