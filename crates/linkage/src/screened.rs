//! Complete, average and weighted linkage in few dimensions.
//!
//! Two clusters are never closer than their centres, since a norm is convex. So a tree of centres names the few
//! clusters that could be nearest, and only those are measured.

use ryvas_core::Result;
use ryvas_graph::merging::{Partners, Step};
use ryvas_metrics::Coordinates;

use crate::centers::Centers;
use crate::members::Members;

/// The exact values between clusters.
pub(crate) trait Measure {
    /// The value of two clusters whose centres are `key` apart, or anything from `limit` up if it is that high.
    fn value(&mut self, a: u32, b: u32, key: f64, limit: f64) -> f64;

    /// The least value that clusters can have whose centres are `key` apart.
    fn least_value(&self, key: f64) -> f64;

    /// Whether a cluster is to go on merging.
    fn is_wanted(&self, cluster: u32) -> bool;

    /// Makes the next cluster.
    fn merge(&mut self, step: Step);
}

pub(crate) struct Screened<'m> {
    centers: Centers,
    measure: &'m mut dyn Measure,
    candidates: Vec<(u32, f64)>,
}

impl<'m> Screened<'m> {
    pub(crate) fn new(centers: Centers, measure: &'m mut dyn Measure) -> Self {
        Self { centers, measure, candidates: Vec::new() }
    }
}

impl Partners for Screened<'_> {
    fn best(&mut self, cluster: u32) -> Option<(u32, f64)> {
        if !self.measure.is_wanted(cluster) {
            return None;
        }
        let (first, key) = self.centers.nearest(cluster)?;
        let mut best = (first, self.measure.value(cluster, first, key, f64::INFINITY));
        let mut reach = key;
        while self.measure.least_value(reach) < best.1 && reach < f64::INFINITY {
            reach = (1.25 * reach).max(f64::MIN_POSITIVE);
        }
        if reach > key {
            self.centers.search(cluster, reach, |other, key, _| self.candidates.push((other, key)));
            self.candidates.sort_unstable_by_key(|&(other, key)| (key.to_bits(), other));
            self.candidates.dedup();
        }
        for (other, key) in self.candidates.drain(..).filter(|&(other, _)| other != first) {
            if self.measure.least_value(key) >= best.1 {
                break;
            }
            let value = self.measure.value(cluster, other, key, best.1);
            if value < best.1 {
                best = (other, value);
            }
        }
        Some((best.0, -best.1))
    }

    fn merge(&mut self, step: Step) -> Result<()> {
        self.measure.merge(step);
        self.centers.merge(step)
    }
}

/// Mean distances, up to a size from which one pass over all pairs costs less than measuring some many times.
pub(crate) struct Means<'m, 's> {
    pub members: &'m mut Members<'s>,
    pub points: Coordinates<'s>,
    pub most_rows: usize,
}

impl Measure for Means<'_, '_> {
    fn value(&mut self, a: u32, b: u32, key: f64, _limit: f64) -> f64 {
        match [a, b].map(|cluster| self.members.rows(cluster).len()) {
            [1, 1] => self.least_value(key),
            // The same order both ways gives the same rounding.
            _ => self.members.values(a.min(b), &[a.max(b)])[0],
        }
    }

    fn least_value(&self, key: f64) -> f64 {
        self.points.distance(key)
    }

    fn is_wanted(&self, cluster: u32) -> bool {
        self.members.rows(cluster).len() <= self.most_rows
    }

    fn merge(&mut self, step: Step) {
        self.members.merge(step);
    }
}
