//! Leiden communities.

use rayon::prelude::*;
use ryvas_core::{Control, DEFAULT_SEED, Graph, Labels, Result, require};

use crate::net::{Net, Weight, project};

mod levels;
#[cfg(feature = "rows")]
mod rows;

#[cfg(feature = "rows")]
pub use rows::leiden_rows;

/// What Leiden maximises.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "kebab-case"))]
pub enum Objective {
    /// The share of edge weight inside communities, less the resolution times the share expected by chance.
    #[default]
    Modularity,
    /// The constant Potts model: the edge weight inside communities, less the resolution for each pair of
    /// vertices there. A vertex of weight w counts as w vertices.
    Cpm,
}

/// The parameters of [`leiden`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(remote = "Self", default, deny_unknown_fields)
)]
pub struct Leiden {
    objective: Objective,
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    resolution: Option<f64>,
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    iterations: Option<usize>,
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    neighbors: Option<usize>,
    #[cfg(feature = "rows")]
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    weighting: Option<ryvas_graph::Weighting>,
    seed: u64,
}

ryvas_core::checked_serde!(Leiden);

impl Default for Leiden {
    fn default() -> Self {
        Self {
            objective: Objective::Modularity,
            resolution: None,
            iterations: None,
            neighbors: None,
            #[cfg(feature = "rows")]
            weighting: None,
            seed: DEFAULT_SEED,
        }
    }
}

impl Leiden {
    /// Maximises this objective; modularity by default.
    pub fn with_objective(self, objective: Objective) -> Self {
        Self { objective, ..self }
    }

    /// A higher resolution gives smaller communities. The default is 1 for modularity, and for CPM the graph's
    /// density: its edge weight per pair of vertices.
    pub fn with_resolution(self, resolution: f64) -> Result<Self> {
        Self { resolution: Some(resolution), ..self }.checked()
    }

    /// Runs at most this many times, each from the last one's result. The default is 2, and 1 beyond a million
    /// edges, as the second gains little.
    pub fn with_iterations(self, iterations: usize) -> Result<Self> {
        Self { iterations: Some(iterations), ..self }.checked()
    }

    /// Links each row to this many others where the input is rows; 15 by default.
    pub fn with_neighbors(self, neighbors: usize) -> Result<Self> {
        Self { neighbors: Some(neighbors), ..self }.checked()
    }

    /// Seeds the order in which vertices are visited.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// What is maximised.
    pub fn objective(&self) -> Objective {
        self.objective
    }

    /// The resolution, if one was given.
    pub fn resolution(&self) -> Option<f64> {
        self.resolution
    }

    /// The number of neighbours of a row.
    pub fn neighbors(&self) -> usize {
        self.neighbors.unwrap_or(15)
    }

    fn checked(self) -> Result<Self> {
        let is_usable = self.resolution.is_none_or(|resolution| (0.0..f64::INFINITY).contains(&resolution));
        require(is_usable, "resolution", "must be finite and at least 0")?;
        require(self.iterations != Some(0), "iterations", "must be at least 1")?;
        require(self.neighbors() > 0, "neighbors", "must be at least 1")?;
        Ok(self)
    }
}

/// The result of [`leiden`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Communities {
    /// Each vertex's community. A vertex without edges is noise.
    pub labels: Labels,
    /// The modularity at resolution 1, whatever the objective.
    pub modularity: f64,
    /// The value of the objective at its resolution.
    pub quality: f64,
    /// The resolution that was used.
    pub resolution: f64,
}

/// Finds communities of high modularity or CPM quality. Every community is connected.
///
/// A directed graph is made undirected, and distances become similarities by [`Graph::to_similarities`].
pub fn leiden(graph: &Graph<'_>, parameters: &Leiden, control: &Control) -> Result<Communities> {
    find_communities(graph, None, parameters, control)
}

/// Vertices in one of the `bundles`, given as each vertex's bundle and their number, stay together.
fn find_communities(
    graph: &Graph<'_>,
    bundles: Option<(&[u32], usize)>,
    parameters: &Leiden,
    control: &Control,
) -> Result<Communities> {
    let undirected = graph.to_undirected();
    let graph = undirected.to_similarities();
    let (mut net, scales) = Net::of(&graph, control)?;
    let strengths = |net: &Net<'_>| net.par_vertices().map(|vertex| net.strength(vertex)).collect::<Vec<_>>();
    let volume = net.par_vertices().map(|vertex| net.strength(vertex)).sum::<Weight>() as f64;

    // Both objectives charge `penalty` times the product of their weights for two vertices in one community.
    let (resolution, penalty) = match (parameters.objective, parameters.resolution) {
        (Objective::Modularity, resolution) => {
            net.weights = strengths(&net);
            (resolution.unwrap_or(1.0), resolution.unwrap_or(1.0) / volume.max(1.0))
        }
        (Objective::Cpm, Some(resolution)) => {
            (resolution, scales.vertices.undo(scales.vertices.undo(scales.edges.apply(resolution))))
        }
        (Objective::Cpm, None) => {
            let density = volume / (squares(&[net.total_weight()]) - squares(&net.weights)).max(1.0);
            (scales.edges.undo(scales.vertices.apply(scales.vertices.apply(density))), density)
        }
    };
    let penalty = penalty.min(volume);
    let iterations = parameters.iterations.unwrap_or(if graph.edge_count() > 1_000_000 { 1 } else { 2 });
    let search = |net: &Net<'_>| levels::iterate(net, penalty, iterations, parameters.seed, control);
    let labels = match bundles {
        Some((bundles, count)) => project(bundles, &search(&net.contract(bundles, count))?),
        None => search(&net)?,
    };

    let count = labels.iter().max().map_or(0, |&last| last as usize + 1);
    let inside = volume - 2.0 * net.cut(&labels) as f64;
    let cpm = (inside - penalty * (squares(&net.loads(&labels, count)) - squares(&net.weights))) / 2.0;
    net.weights = strengths(&net);
    let expected = squares(&net.loads(&labels, count)) / volume.max(1.0);
    let modularity = |resolution: f64| (inside - resolution * expected) / volume.max(1.0);
    Ok(Communities {
        labels: Labels::from_groups(
            (0..).zip(labels).map(|(vertex, label)| (net.degree(vertex) > 0).then_some(label)),
        ),
        modularity: modularity(1.0),
        quality: match parameters.objective {
            Objective::Modularity => modularity(resolution),
            Objective::Cpm => scales.edges.undo(cpm),
        },
        resolution,
    })
}

fn squares(weights: &[Weight]) -> f64 {
    weights.iter().map(|&weight| i128::from(weight).pow(2)).sum::<i128>() as f64
}
