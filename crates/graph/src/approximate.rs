//! Approximate neighbours in any [`Space`], with their recall measured on a sample.
//!
//! ```
//! use ryvas_graph::approximate::{Approximate, approximate_knn};
//! use ryvas_graph::{Control, Dense, Metric, space};
//!
//! let space = space(Dense::new(&[0.0, 1.0, 3.0, 20.0], 1)?, Metric::Euclidean)?;
//! let found = approximate_knn(&*space, 2, &Approximate::default(), &Control::default())?;
//! assert_eq!(found.neighbors.of(3), [2, 1]);
//! assert_eq!(found.recall, 1.0); // so few rows are searched exactly
//! # Ok::<(), ryvas_graph::Error>(())
//! ```

mod cells;
mod descent;
mod leaf;
mod lists;
mod sample;
#[cfg(test)]
mod tests;
mod tiles;

use ryvas_core::{Control, DEFAULT_SEED, Result, condensed_len, require};
use ryvas_metrics::Space;

use crate::{Neighbors, knn};

/// Exact search is quicker on fewer rows than this many for each place in a list.
const LEAST_ROWS_PER_PLACE: usize = 1000;

/// A box tree is quicker on this many coordinates or fewer.
const TREE_WIDTH: usize = 8;

/// The parameters of [`approximate_knn`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(remote = "Self", default, deny_unknown_fields))]
pub struct Approximate {
    recall: f64,
    seed: u64,
}

ryvas_core::checked_serde!(Approximate);

impl Default for Approximate {
    fn default() -> Self {
        Self { recall: 0.95, seed: DEFAULT_SEED }
    }
}

impl Approximate {
    /// The least share of the true neighbours to find, 0.95 by default. At 1 the search is exact.
    pub fn with_recall(self, recall: f64) -> Result<Self> {
        Self { recall, ..self }.checked()
    }

    /// Seeds the cells and the sample.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The length of the lists from which `k` neighbours are picked. The spare places make up for rounding.
    fn places(&self, k: usize) -> usize {
        let spare = if self.recall > 0.97 { 8 } else { 1 };
        (k + k / 16 + spare).next_multiple_of(8).max(16)
    }

    fn checked(self) -> Result<Self> {
        require(self.recall > 0.0 && self.recall <= 1.0, "recall", "must be above 0 and at most 1")?;
        Ok(self)
    }
}

/// The result of [`approximate_knn`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ApproximateNeighbors {
    /// The nearest rows that were found, in order, with their exact distances.
    pub neighbors: Neighbors,
    /// The share of true neighbours among those of a random sample of rows; 1 if the search was exact.
    pub recall: f64,
}

/// Each row's `k` nearest other rows, most of them right.
///
/// The search goes on until a sample shows the wanted recall beyond reasonable doubt. It is exact where that is
/// quicker: on few rows, in few dimensions, and on data such as noise, where neighbours say little about each other.
pub fn approximate_knn(
    space: &dyn Space,
    k: usize,
    parameters: &Approximate,
    control: &Control,
) -> Result<ApproximateNeighbors> {
    let (len, is_flat) =
        (space.len(), space.coordinates().is_some_and(|points| points.width() <= TREE_WIDTH));
    let places = parameters.places(k.min(len));
    if k > 0 && len / LEAST_ROWS_PER_PLACE >= places && !is_flat && parameters.recall < 1.0 {
        let bytes = len as u64 * (8 * places + 12 * k + 64) as u64;
        control.afford(bytes, "an approximate search", "ask for fewer neighbours")?;
        // In pairs: all of them, and the upkeep of the lists.
        let exact_cost = condensed_len(len) as f64 + (len * places * LEAST_ROWS_PER_PLACE / 2) as f64;
        if let Some(found) = descent::descend(space, k, parameters, exact_cost, control)? {
            return Ok(found);
        }
    }
    Ok(ApproximateNeighbors { neighbors: knn(space, k, control)?, recall: 1.0 })
}
