//! How surely a valley parts two regions.

use super::relief::{AROUND, Pass, Radii, Relief, SCALES};

/// The standard errors by which a region's densest points owe their density to luck.
const LUCK: f64 = 0.7;
/// The neck below which a narrower one is no further evidence.
const NARROWEST: f64 = 0.3;

/// What a region is like where it is densest.
pub(super) struct Summit {
    /// The number of points that were surveyed.
    pub(super) points: usize,
    weight: f64,
    /// The radii that a tenth of the points stay within.
    radii: Radii,
    /// The power of the radius by which the number of neighbours grows: 1 on a curve, 2 on a surface.
    dimension: f64,
}

impl Summit {
    pub(super) fn survey(relief: &Relief, members: &[u32]) -> Self {
        let points = members.len();
        let radii = std::array::from_fn(|scale| relief.summit_radius(members, scale));
        // Three doublings, or as many as stay well inside the region.
        let outer = (1 << (points / 2).max(4).ilog2()).min(relief.neighbors.k());
        let inner = (outer / 8).max(2).min(outer);
        let growth = |&point: &u32| {
            let distances = relief.neighbors.distances_of(point as usize);
            relief.log(distances[outer - 1]) - relief.log(distances[inner - 1])
        };
        let growth = members.iter().map(growth).sum::<f64>() / points as f64;
        let dimension = ((outer as f64 / inner as f64).ln() / growth.max(1e-9)).clamp(1.0, 5.0);
        Self {
            points,
            weight: members.iter().map(|&point| relief.weights[point as usize]).sum(),
            radii,
            dimension,
        }
    }

    /// The log-likelihood ratio for the pass being sparser than the region's denser half, if both hold Poisson
    /// counts.
    fn dip(&self, pass: &Pass, scale: usize, evenness: f64) -> f64 {
        let (inside, at_pass) = (self.weight / 2.0, SCALES[scale] as f64);
        let log_ratio =
            self.dimension * (pass.radii[scale] - self.radii[scale]) - LUCK / (at_pass * evenness).sqrt();
        let log_ratio = log_ratio.clamp(0.0, 100.0);
        let pooled = (inside + at_pass * log_ratio.exp()) / (inside + at_pass);
        let deviance = (inside + at_pass) * pooled.ln() - at_pass * log_ratio;
        // A surface has a way round a chance gap, but a curve breaks at its worst, which deepens with its length.
        let thinness = ((1.7 - self.dimension) / 0.7).max(0.0);
        deviance * evenness / (1.0 + 0.1 * thinness * (self.points as f64).ln())
    }
}

/// The dip at the scale where it is surest from both sides, over the width of the neck.
///
/// `contacts` counts the neighbours that the points of the smaller region have in the larger.
pub(super) fn depth(small: &Summit, large: &Summit, pass: &Pass, contacts: usize, evenness: f64) -> f64 {
    // The finest scale is too noisy for any region that the next one fits in.
    let scales = usize::from(small.points > SCALES[1])..SCALES.len();
    let dip = scales
        .map(|scale| small.dip(pass, scale, evenness).min(large.dip(pass, scale, evenness)))
        .fold(0.0, f64::max);
    let section = (AROUND as f64).powf(1.5) * (small.points as f64).powf(1.0 - 1.0 / small.dimension);
    dip / (NARROWEST + contacts as f64 / section)
}
