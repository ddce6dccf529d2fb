//! Prices for wide Euclidean or cosine rows. A row matters only to candidates that are nearer than its second
//! medoid, and the filter of k-means finds those pairs without measuring the others.

use rayon::prelude::*;
use ryvas_core::{Control, Result, Rows};
use ryvas_metrics::{Metric, Space};

use super::medoids::{Medoids, Price};
use crate::kmeans::{Points, rows_brought_nearer};

/// With fewer columns a distance is cheap, and with fewer medoids too many pairs matter.
const MIN_WIDTH: usize = 48;
const MIN_MEDOIDS: usize = 8;

/// The space's rows and metric, if they are of a kind that can be filtered.
pub(super) fn wide_rows(space: &dyn Space) -> Option<(&Rows<'_>, Metric)> {
    space.content().filter(|(rows, metric)| {
        matches!(rows, Rows::Dense32(_) | Rows::Dense64(_))
            && matches!(metric, Metric::Euclidean | Metric::SquaredEuclidean | Metric::Cosine)
            && rows.width() >= MIN_WIDTH
    })
}

pub(super) struct Filtered<'a> {
    points: Points<'a>,
    metric: Metric,
    rows: Vec<u32>,
}

impl<'a> Filtered<'a> {
    /// If it suits the space.
    pub(super) fn new(medoids: &Medoids<'a>) -> Option<Self> {
        let (rows, metric) =
            wide_rows(medoids.problem.space).filter(|_| medoids.rows().len() >= MIN_MEDOIDS)?;
        let points = Points::new(rows.view(), None, metric == Metric::Cosine, None).ok()?.revisited();
        (points.scale() == 1.0).then(|| Self { points, metric, rows: (0..rows.len() as u32).collect() })
    }

    /// The candidates to price at once: enough to repay coding the rows, while their lists stay small.
    pub(super) fn batch(&self) -> usize {
        ((1 << 23) / self.rows.len()).clamp(64, 256)
    }

    fn distance(&self, squared: f64) -> f64 {
        match self.metric {
            Metric::Euclidean => squared.sqrt(),
            Metric::Cosine => squared / 2.0,
            _ => squared,
        }
    }

    fn squared(&self, distance: f64) -> f64 {
        match self.metric {
            Metric::Euclidean => distance * distance,
            Metric::Cosine => distance * 2.0,
            _ => distance,
        }
    }

    pub(super) fn price(
        &self,
        medoids: &Medoids<'_>,
        candidates: &[u32],
        control: &Control,
    ) -> Result<Vec<Price>> {
        let (problem, nearest) = (medoids.problem, medoids.nearest());
        let ceilings: Vec<f64> =
            nearest.iter().map(|near| self.squared(problem.distance(near.second))).collect();
        let reach = rows_brought_nearer(&self.points, &self.rows, &ceilings, candidates, control)?;
        let mut removals = vec![0.0; medoids.rows().len()];
        for (row, near) in nearest.iter().enumerate() {
            removals[near.medoid as usize] += (near.second - near.first) * problem.weight(row);
        }
        let price = |candidate: usize| {
            let (mut shared, mut changes) = (0.0, removals.clone());
            for &(row, squared) in reach.iter().flat_map(|lists| &lists[candidate]) {
                let (near, weight) = (nearest[row as usize], problem.weight(row as usize));
                let (joining, orphaned) = near.changes(problem.cost(self.distance(squared)));
                shared += joining * weight;
                changes[near.medoid as usize] += (orphaned - (near.second - near.first)) * weight;
            }
            Price::best(shared, changes.into_iter())
        };
        Ok((0..candidates.len()).into_par_iter().with_min_len(16).map(price).collect())
    }
}
