//! The density around each point at several scales, its basins, and the passes between them.

use std::collections::BTreeMap;

use rayon::prelude::*;
use ryvas_core::{Control, Edge, Labels, Result};
use ryvas_graph::{Neighbors, Search, spanning_tree};

/// The numbers of neighbours by which density is measured. Few see a narrow gap, and many a shallow dip.
pub(super) const SCALES: [usize; 6] = [2, 4, 8, 16, 32, 64];
/// The neighbours of a point that set its altitude, and that it is in contact with.
pub(super) const AROUND: usize = 16;
/// The neighbours that a point may climb to, or cross to.
const STEPS: usize = 5;

/// For each of the [`SCALES`], the logarithm of a radius that holds so many rows.
pub(super) type Radii = [f64; SCALES.len()];

pub(super) struct Relief {
    pub(super) neighbors: Neighbors,
    pub(super) weights: Vec<f64>,
    pub(super) radii: Vec<Radii>,
    /// How many times less the counts of rows vary than among random points in the plane.
    pub(super) evenness: f64,
    /// The mean distance to the neighbours, which is least at a density peak.
    sparsity: Vec<f64>,
    tree: Vec<Edge>,
    /// The usual distance to the nearest neighbour.
    spacing: f64,
}

/// The densest crossing between two regions.
#[derive(Clone, Copy)]
pub(super) struct Pass {
    pub(super) sparsity: f64,
    pub(super) radii: Radii,
}

impl Pass {
    pub(super) fn best(self, other: Self) -> Self {
        Self {
            sparsity: self.sparsity.min(other.sparsity),
            radii: std::array::from_fn(|scale| self.radii[scale].min(other.radii[scale])),
        }
    }
}

impl Relief {
    /// There are at least two points, all distinct, and each stands for its weight in rows.
    pub(super) fn new(search: Search<'_>, weights: Vec<f64>, control: &Control) -> Result<Self> {
        let (count, widest) = (weights.len(), SCALES[SCALES.len() - 1]);
        let neighbors = search.with_distances().knn(widest.min(count - 1), control)?;
        let mut nearest: Vec<f64> = (0..count).map(|point| neighbors.distances_of(point)[0]).collect();
        let spacing =
            nearest.select_nth_unstable_by((count - 1) / 2, f64::total_cmp).1.max(f64::MIN_POSITIVE);
        let tree = spanning_tree(search, control)?.edges().to_vec();
        let mut relief = Self {
            neighbors,
            weights,
            radii: Vec::new(),
            evenness: 1.0,
            sparsity: Vec::new(),
            tree,
            spacing,
        };
        (relief.sparsity, relief.radii) =
            (0..count).into_par_iter().map(|point| relief.measure(point)).unzip();
        let has_few_copies = relief.weights.iter().filter(|&&weight| weight == 1.0).count() * 10 >= count * 9;
        if let Some(points) = search.space().coordinates().filter(|_| has_few_copies && count > AROUND) {
            // On a line there is no way round any chance gap, so gaps must be far wider to count.
            relief.evenness =
                relief.measure_evenness(points.width()) / if points.width() == 1 { 4.0 } else { 1.0 };
        }
        Ok(relief)
    }

    pub(super) fn log(&self, distance: f64) -> f64 {
        distance.max(1e-9 * self.spacing).ln()
    }

    /// The radius that a tenth of these points stay within.
    pub(super) fn summit_radius(&self, members: &[u32], scale: usize) -> f64 {
        let mut radii: Vec<f64> = members.iter().map(|&point| self.radii[point as usize][scale]).collect();
        *radii.select_nth_unstable_by(members.len() / 10, f64::total_cmp).1
    }

    /// A point's sparsity and radii. Its copies count as spread over the usual spacing.
    fn measure(&self, point: usize) -> (f64, Radii) {
        let (others, distances) = (self.neighbors.of(point), self.neighbors.distances_of(point));
        let (mut radius, mut held, mut passed) =
            (distances[0].min(self.spacing), self.weights[point] - 1.0, 0);
        let holding: [f64; SCALES[SCALES.len() - 1]] = std::array::from_fn(|rank| {
            while held < (rank + 1) as f64 && passed < others.len() {
                (radius, held, passed) =
                    (distances[passed], held + self.weights[others[passed] as usize], passed + 1);
            }
            radius
        });
        (
            holding[..AROUND].iter().map(|radius| radius / AROUND as f64).sum(),
            SCALES.map(|scale| self.log(holding[scale - 1])),
        )
    }

    /// Among random points in `width` dimensions the fourth neighbour is farther than the first by a mean
    /// logarithm of (1 + 1/2 + 1/3) / width. Points that keep their distance, as on a grid, give less.
    fn measure_evenness(&self, width: usize) -> f64 {
        let spread = |point| {
            let distances = self.neighbors.distances_of(point);
            (self.log(distances[3]) - self.log(distances[0])).min(3.0)
        };
        let mean = (0..self.weights.len()).map(spread).sum::<f64>() / self.weights.len() as f64;
        (11.0 / 6.0 / width as f64 / mean).clamp(1.0, 4.0).powi(2)
    }

    /// Each point climbs to its nearest denser neighbour, unless it is a stranger there.
    pub(super) fn basins(&self) -> Labels {
        let mut peaks: Vec<u32> = (0..self.weights.len() as u32).collect();
        let mut densest_first = peaks.clone();
        densest_first.sort_by(|&a, &b| self.sparsity[a as usize].total_cmp(&self.sparsity[b as usize]));
        let reach =
            |point: u32| self.neighbors.distances_of(point as usize)[AROUND.min(self.neighbors.k()) - 1];
        for point in densest_first.into_iter().map(|point| point as usize) {
            let mut steps =
                self.neighbors.of(point).iter().zip(self.neighbors.distances_of(point)).take(STEPS);
            let leads_up = |&(&other, &distance): &(&u32, &f64)| {
                self.sparsity[other as usize] < self.sparsity[point] && distance <= reach(other)
            };
            if let Some((&up, _)) = steps.find(leads_up) {
                peaks[point] = peaks[up as usize];
            }
        }
        Labels::from_groups(peaks.into_iter().map(Some))
    }

    /// Each basin's passes to the basins beside it. The spanning tree adds those that connect them all.
    pub(super) fn passes(&self, basins: &Labels) -> Vec<BTreeMap<u32, Pass>> {
        let steps = (0..self.weights.len()).flat_map(|point| {
            let near = self.neighbors.of(point).iter().zip(self.neighbors.distances_of(point)).take(STEPS);
            near.map(move |(&target, &weight)| Edge { source: point as u32, target, weight })
        });
        let mut passes = vec![BTreeMap::new(); basins.clusters()];
        for edge in steps.chain(self.tree.iter().copied()) {
            let (a, b) = (edge.source as usize, edge.target as usize);
            let (from, to) = (basins.as_slice()[a], basins.as_slice()[b]);
            if from != to {
                let length = self.log(edge.weight);
                let radii = std::array::from_fn(|scale| {
                    self.radii[a][scale].midpoint(self.radii[b][scale]).max(length)
                });
                let pass = Pass { sparsity: self.sparsity[a].max(self.sparsity[b]).max(edge.weight), radii };
                add_pass(&mut passes, from as u32, to as u32, pass);
            }
        }
        passes
    }
}

pub(super) fn add_pass(passes: &mut [BTreeMap<u32, Pass>], a: u32, b: u32, pass: Pass) {
    for (from, to) in [(a, b), (b, a)] {
        passes[from as usize].entry(to).and_modify(|known| *known = known.best(pass)).or_insert(pass);
    }
}
