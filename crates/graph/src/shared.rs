//! Shared nearest neighbours.

use rayon::prelude::*;
use ryvas_core::{Control, Graph, Meaning, Result};

use crate::Neighbors;
use crate::neighbors::Incoming;

/// How a shared-nearest-neighbour graph weighs a pair with s neighbours in common.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "kebab-case"))]
pub enum Weighting {
    /// s + 1, between mutual neighbours only.
    #[default]
    Shared,
    /// s / (2k − s), with each row counted among its own k. Pairs under 1/15 are dropped.
    Jaccard,
    /// k − r/2, where r is the least sum of a shared neighbour's two ranks, each row being its own at rank 0.
    Rank,
}

/// The weight of a pair that shares only its last neighbours under [`Weighting::Rank`]: it is still an edge.
const FAINTEST: f64 = 1e-6;

const ROWS_IN_TASK: usize = 2048;

impl Neighbors {
    /// For each entry of [`Neighbors::rows`], the number of neighbours that the two rows share, plus 1, if
    /// they are mutual neighbours; otherwise 0.
    pub fn shared_counts(&self, control: &Control) -> Result<Vec<u32>> {
        self.check_closed()?;
        let (k, stage) = (self.k, control.stage("counting shared neighbours", self.len()));
        let mut counts = vec![0; self.rows.len()];
        let tasks = counts.par_chunks_mut(k * ROWS_IN_TASK).enumerate();
        // A row's neighbours are marked 1 and the row itself far higher, so one sum over a list shows both.
        const ITSELF: u32 = 1 << 31;
        tasks.try_for_each_init(
            || vec![0u32; self.len()],
            |marks, (task, counts)| {
                for (row, counts) in (task * ROWS_IN_TASK..).zip(counts.chunks_exact_mut(k)) {
                    self.of(row).iter().for_each(|&other| marks[other as usize] = 1);
                    marks[row] = ITSELF;
                    for (count, &other) in counts.iter_mut().zip(self.of(row)) {
                        let sum = self
                            .of(other as usize)
                            .iter()
                            .fold(0u32, |sum, &third| sum.wrapping_add(marks[third as usize]));
                        *count = sum.saturating_sub(ITSELF - 1);
                    }
                    self.of(row).iter().for_each(|&other| marks[other as usize] = 0);
                    marks[row] = 0;
                }
                stage.advance(counts.len() / k)
            },
        )?;
        Ok(counts)
    }

    /// The shared-nearest-neighbour graph of the lists.
    pub fn to_shared_graph(&self, weighting: Weighting, control: &Control) -> Result<Graph<'static>> {
        if weighting == Weighting::Shared {
            let counts = self.shared_counts(control)?;
            return Graph::from_lists(self.len(), Some(Meaning::SharedNeighbors), false, |row, edges| {
                let counted = self.of(row).iter().zip(&counts[row * self.k..]).filter(|edge| *edge.1 > 0);
                edges.extend(counted.map(|(&other, &count)| (other, f64::from(count))));
            });
        }
        self.check_closed()?;
        let (k, incoming) = (self.k as f64, Incoming::new(self));
        let used = self.k - usize::from(weighting == Weighting::Jaccard);
        if weighting == Weighting::Rank {
            let pairs = (0..self.len()).map(|row| (incoming.to(row).len() as u64 + 1).pow(2)).sum::<u64>();
            control.afford(
                pairs.min((self.len() as u64).pow(2)) * 12,
                "this graph",
                "ask for fewer neighbours",
            )?;
        }
        let graph = Graph::from_lists(self.len(), Some(Meaning::Similarity), false, |row, edges| {
            if control.check().is_err() {
                return;
            }
            // One entry for each shared neighbour, with the sum of its ranks.
            let own = std::iter::once(row as u32).chain(self.of(row).iter().copied().take(used));
            for (rank, shared) in own.enumerate() {
                let listing = incoming.to(shared as usize).iter().filter(|entry| (entry.1 as usize) < used);
                edges.push((shared, rank as f64));
                edges.extend(
                    listing.map(|&(other, other_rank)| (other, (rank + other_rank as usize + 1) as f64)),
                );
            }
            if weighting == Weighting::Rank {
                return edges.iter_mut().for_each(|edge| edge.1 = (k - edge.1 / 2.0).max(FAINTEST));
            }
            edges.sort_unstable_by_key(|edge| edge.0);
            let runs = edges.chunk_by(|a, b| a.0 == b.0).map(|run| (run[0].0, run.len() as f64));
            *edges = runs
                .filter(|(_, s)| 15.0 * s >= 2.0 * k - s)
                .map(|(other, s)| (other, s / (2.0 * k - s)))
                .collect();
        });
        control.check().and(graph)
    }
}
