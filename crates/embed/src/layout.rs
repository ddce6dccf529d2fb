//! Points in few dimensions that keep each row among its neighbours.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use ryvas_core::{Control, DEFAULT_SEED, Dense, Error, Graph, Result, require};
use ryvas_graph::Proximity;

use crate::affinities;
use crate::forces::{MAX_DIMENSIONS, relax};
use crate::spectral::spectral_within;

/// The parameters of [`layout`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(remote = "Self", default, deny_unknown_fields)
)]
pub struct Layout {
    dimensions: usize,
    neighbors: usize,
    rounds: usize,
    repulsion: f64,
    seed: u64,
}

ryvas_core::checked_serde!(Layout);

/// A map in the plane.
impl Default for Layout {
    fn default() -> Self {
        Self { dimensions: 2, neighbors: 15, rounds: 200, repulsion: 2.5, seed: DEFAULT_SEED }
    }
}

impl Layout {
    /// A layout in 1 to 16 dimensions.
    pub fn new(dimensions: usize) -> Result<Self> {
        Self { dimensions, ..Self::default() }.checked()
    }

    /// Links each row to this many others; 15 by default. More keep more of the large structure.
    pub fn with_neighbors(self, neighbors: usize) -> Result<Self> {
        Self { neighbors, ..self }.checked()
    }

    /// Moves every point this many times; 200 by default.
    pub fn with_rounds(self, rounds: usize) -> Result<Self> {
        Self { rounds, ..self }.checked()
    }

    /// How much a point's push on all others weighs against the pull of its neighbours; 2.5 by default. Less
    /// gives tighter groups.
    pub fn with_repulsion(self, repulsion: f64) -> Result<Self> {
        Self { repulsion, ..self }.checked()
    }

    /// Seeds the start and the sampling of forces.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    fn checked(self) -> Result<Self> {
        require((1..=MAX_DIMENSIONS).contains(&self.dimensions), "dimensions", "must be from 1 to 16")?;
        require(self.neighbors > 0, "neighbors", "must be at least 1")?;
        require(self.rounds > 0, "rounds", "must be at least 1")?;
        require(
            self.repulsion > 0.0 && self.repulsion <= 1000.0,
            "repulsion",
            "must be above 0 and at most 1000",
        )?;
        Ok(self)
    }
}

/// Lays out the [`affinities`] of rows or of a graph: neighbours attract, and all points repel.
///
/// Closeness in the result means closeness in the input. Long distances and the sizes of groups mean little.
pub fn layout<'a>(
    input: impl Into<Proximity<'a>>,
    parameters: &Layout,
    control: &Control,
) -> Result<Dense<'static, f32>> {
    let Layout { dimensions, neighbors, rounds, repulsion, seed } = *parameters;
    let graph = affinities(input, neighbors, control)?;
    if graph.is_empty() {
        return Err(Error::input("there are no rows to lay out"));
    }
    control.afford(graph.len() as u64 * (16 * dimensions as u64 + 260), "the layout", "lay out a sample")?;
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let start = start(&graph, dimensions, &mut rng, control)?;
    Dense::new(relax(&graph, start, dimensions, rounds, repulsion as f32, &mut rng, control)?, dimensions)
}

/// A rough spectral layout, blurred so that no two points coincide.
fn start(
    graph: &Graph<'_>,
    dimensions: usize,
    rng: &mut Xoshiro256PlusPlus,
    control: &Control,
) -> Result<Vec<f32>> {
    let spectrum =
        spectral_within(graph, graph.len().min(dimensions + 1), 1e-2, rng.random(), &control.silent())?;
    let mut points = Vec::with_capacity(graph.len() * dimensions);
    for modes in spectrum.vectors.iter() {
        // A small component is far out along its own mode, and is drawn in.
        let coordinate =
            |axis: usize| modes.get(axis + 1).map_or(0.0, |&value| 3.0 * value / (1.0 + value.abs() / 3.0));
        points.extend((0..dimensions).map(|axis| coordinate(axis) + rng.random_range(-0.1..0.1)));
    }
    Ok(points)
}
