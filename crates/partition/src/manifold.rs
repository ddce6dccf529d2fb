//! Clusters of rows with many dimensions, found in a neighbour-preserving layout.

mod candidates;
mod directions;
mod refine;

use ryvas_core::{Control, DEFAULT_SEED, Error, Graph, Labels, Result, Rows, require};
use ryvas_embed::{Layout, affinities, layout};
use ryvas_graph::{Distinct, Proximity};
use ryvas_metrics::Subset;

use candidates::{Map, best_k};

/// More than a picture has, so that many clusters can all lie side by side.
const DIMENSIONS: usize = 8;

/// The parameters of [`manifold`]. The default finds the number of clusters too.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(remote = "Self", default, deny_unknown_fields)
)]
pub struct Manifold {
    k: Option<usize>,
    neighbors: usize,
    seed: u64,
}

ryvas_core::checked_serde!(Manifold);

impl Default for Manifold {
    fn default() -> Self {
        Self { k: None, neighbors: 20, seed: DEFAULT_SEED }
    }
}

impl Manifold {
    /// Makes `k` clusters.
    pub fn with_k(self, k: usize) -> Result<Self> {
        Self { k: Some(k), ..self }.checked()
    }

    /// Links each row to this many others; 20 by default.
    pub fn with_neighbors(self, neighbors: usize) -> Result<Self> {
        Self { neighbors, ..self }.checked()
    }

    /// Seeds the layout and the candidates.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    fn checked(self) -> Result<Self> {
        require(self.k != Some(0), "k", "must be at least 1")?;
        require(self.neighbors > 0, "neighbors", "must be at least 1").map(|()| self)
    }
}

/// What the rows hold, by which the clusters' borders are redrawn at the end.
#[derive(Clone, Copy)]
pub enum Content<'a> {
    /// Nothing is known but the neighbours.
    Unknown,
    /// Dense rows whose directions carry meaning.
    Embeddings(&'a Rows<'a>),
    /// Sparse counts of terms, before any weighting.
    Terms(&'a Rows<'a>),
}

/// What [`manifold`] found.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ManifoldClusters {
    /// Each row's cluster. Only a vertex without edges is noise.
    pub labels: Labels,
    /// Each number of clusters that was tried and its score, at most 1. Empty if k was given.
    pub scores: Vec<(usize, f64)>,
}

/// Lays out the neighbour graph in a few dimensions, and keeps the best of several partitions by modularity.
///
/// Identical rows count once and share a cluster. Without k there are at least two clusters, if there are as
/// many distinct rows: a layout has lumps even where the rows have none.
pub fn manifold<'a>(
    input: impl Into<Proximity<'a>>,
    content: Content<'_>,
    parameters: &Manifold,
    control: &Control,
) -> Result<ManifoldClusters> {
    let (input, least) = (input.into(), parameters.k.unwrap_or(2));
    if input.is_empty() {
        return Err(Error::input("there are no rows to cluster"));
    }
    require(
        parameters.k.is_none_or(|k| k <= input.len()),
        "k",
        &format!("is {least}, but there are only {} rows", input.len()),
    )?;
    content.check(input.len())?;
    let (kept, places) = vertices(&input);
    let spread =
        |cluster: &dyn Fn(u32) -> u32| Labels::from_groups(places.iter().map(|place| place.map(cluster)));
    if least == 1 || kept.len() <= least {
        return Ok(ManifoldClusters {
            labels: spread(&|place| if least == 1 { 0 } else { place }),
            scores: Vec::new(),
        });
    }
    // Among few rows, a full list of neighbours would reach across clusters.
    let neighbors = parameters.neighbors.min(kept.len().div_ceil(6).max(3));
    let graph: Graph<'_> = match input {
        Proximity::Space(search) => {
            affinities(search.of(&Subset::new(search.space(), &kept[..])), neighbors, control)?
        }
        Proximity::Graph(graph) => affinities(&graph.select(&kept), neighbors, control)?,
    };
    let tight = Layout::new(DIMENSIONS)?.with_repulsion(1.0)?.with_seed(parameters.seed);
    let map = Map { points: layout(&graph, &tight, control)?, graph: &graph, seed: parameters.seed };
    let scores = if parameters.k.is_none() {
        map.scores(!matches!(content, Content::Embeddings(_)), control)?
    } else {
        Vec::new()
    };
    let k = best_k(&scores).unwrap_or(least);
    let found = content.refine(&kept, &graph, &map.partitions(k, &control.silent())?, control)?;
    Ok(ManifoldClusters { labels: spread(&|place| found.as_slice()[place as usize] as u32), scores })
}

/// The rows to lay out, and each row's place among them.
fn vertices(input: &Proximity<'_>) -> (Vec<u32>, Vec<Option<u32>>) {
    match input {
        Proximity::Space(search) => {
            let distinct = Distinct::new(search.space());
            (distinct.firsts().to_vec(), distinct.groups().iter().copied().map(Some).collect())
        }
        Proximity::Graph(graph) => {
            let graph = graph.to_undirected();
            let kept: Vec<u32> = (0..graph.len() as u32)
                .filter(|&vertex| !graph.neighbors(vertex as usize).is_empty())
                .collect();
            let places = (0..graph.len() as u32)
                .map(|vertex| kept.binary_search(&vertex).ok().map(|place| place as u32))
                .collect();
            (kept, places)
        }
    }
}
