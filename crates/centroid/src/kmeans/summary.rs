use ryvas_core::{Error, Result};

use super::finder::Best;
use super::means::Means;
use super::points::Points;
use super::sums::{Farthest, Sums};

/// What one round of k-means learns from some rows. Its size does not depend on their number.
///
/// Merging the summaries of all parts of an input and passing the result to
/// [`Centers::updated`](super::Centers::updated) is one of Lloyd's rounds. Merging the summary of each new
/// batch into one running summary, and updating after each, is mini-batch k-means on a stream.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(remote = "Self"))]
pub struct Summary {
    sums: Sums,
    squared_error: f64,
    /// Each cluster's farthest row, which may re-seed an empty cluster, and its squared distance.
    farthest_rows: Vec<f64>,
    farthest: Vec<f64>,
}

ryvas_core::checked_serde!(Summary);

impl Summary {
    pub(super) fn new(points: &Points<'_>, k: usize, best: &[Best]) -> Result<Self> {
        let (labels, squared): (Vec<u32>, Vec<f64>) =
            best.iter().map(|best| (best.center, best.squared)).unzip();
        let mut sums = Sums::of(points, &labels, k);
        sums.values.iter_mut().for_each(|sum| *sum /= points.scale());
        let farthest =
            Farthest::new(points, k, (0..).zip(best).map(|(row, best)| (row, best.center, best.squared)));
        let farthest_rows = match best {
            [] => vec![0.0; sums.values.len()],
            _ => points.means_at(&farthest.rows).into_values(1.0 / points.scale()),
        };
        let farthest = farthest.squared.iter().map(|&squared| points.unscale_squared(squared)).collect();
        Self {
            sums,
            squared_error: points.unscale_squared(points.weighted_sum(&squared)),
            farthest_rows,
            farthest,
        }
        .checked()
    }

    fn checked(self) -> Result<Self> {
        let (k, values) = (self.farthest.len(), self.farthest_rows.len());
        let is_whole = k > 0 && values > 0 && values.is_multiple_of(k);
        if !is_whole
            || (self.sums.counts.len(), self.sums.weights.len(), self.sums.values.len()) != (k, k, values)
        {
            return Err(Error::input("the parts of a k-means summary differ in length"));
        }
        Ok(self)
    }

    fn check_shape(&self, k: usize, values: usize) -> Result<()> {
        if (k, values) != (self.farthest.len(), self.farthest_rows.len()) {
            return Err(Error::input("the summary was made with another number of centres or columns"));
        }
        Ok(())
    }

    /// Adds the summary of further rows.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        other.check_shape(self.farthest.len(), self.farthest_rows.len())?;
        self.sums.merge(&other.sums);
        self.squared_error += other.squared_error;
        let width = self.farthest_rows.len() / self.farthest.len();
        let rows = self.farthest_rows.chunks_exact_mut(width).zip(other.farthest_rows.chunks_exact(width));
        for ((ours, theirs), (farthest, &rival)) in rows.zip(self.farthest.iter_mut().zip(&other.farthest)) {
            if rival > *farthest {
                *farthest = rival;
                ours.copy_from_slice(theirs);
            }
        }
        Ok(())
    }

    /// The weighted sum of squared distances from the rows to the centres that they were assigned to.
    pub fn squared_error(&self) -> f64 {
        self.squared_error
    }

    /// The weight of each cluster's rows.
    pub fn weights(&self) -> &[f64] {
        &self.sums.weights
    }

    pub(super) fn means(&self, earlier: &Means, is_spherical: bool) -> Result<Means> {
        let width = earlier.width();
        self.check_shape(earlier.len(), earlier.len() * width)?;
        let mut means = self.sums.means(earlier, is_spherical);
        for (empty, donor) in self.sums.donors(&means, &self.farthest) {
            means.set(empty, &self.farthest_rows[donor * width..][..width]);
        }
        Ok(means)
    }
}
