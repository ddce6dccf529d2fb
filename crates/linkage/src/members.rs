//! Clusters as lists of rows, whose values are computed from the rows' distances when they are needed.

use std::ops::Range;

use rayon::prelude::*;
use ryvas_core::{Result, Stage};
use ryvas_graph::merging::Step;
use ryvas_metrics::Space;

use self::columns::{Columns, TILE_ROWS};
use crate::rule::{Linkage, Summary, Union};

mod columns;

/// Clusters, numbered as the nodes of a dendrogram. Those that are merged have no rows.
pub(crate) struct Members<'s> {
    pub space: &'s dyn Space,
    pub linkage: Linkage,
    clusters: Vec<Cluster>,
}

struct Cluster {
    /// Each row, and how much it counts in a mean over the cluster.
    rows: Vec<(u32, f64)>,
    summary: Summary,
}

impl<'s> Members<'s> {
    /// A cluster for each `(row, weight)`.
    pub(crate) fn new(
        space: &'s dyn Space,
        linkage: Linkage,
        rows: impl IntoIterator<Item = (u32, f64)>,
    ) -> Self {
        let single = |(row, weight)| Cluster { rows: vec![(row, 1.0)], summary: Summary::point(weight) };
        Self { space, linkage, clusters: rows.into_iter().map(single).collect() }
    }

    pub(crate) fn len(&self) -> usize {
        self.clusters.len()
    }

    #[inline]
    pub(crate) fn rows(&self, cluster: u32) -> &[(u32, f64)] {
        &self.clusters[cluster as usize].rows
    }

    #[inline]
    pub(crate) fn summary(&self, cluster: u32) -> Summary {
        self.clusters[cluster as usize].summary
    }

    pub(crate) fn summaries(&self) -> Vec<Summary> {
        self.clusters.iter().map(|cluster| cluster.summary).collect()
    }

    /// How many clusters at the start have a single row.
    pub(crate) fn singles(&self) -> usize {
        self.clusters.iter().take_while(|cluster| cluster.rows.len() == 1).count()
    }

    pub(crate) fn least_size(&self) -> f64 {
        self.clusters.iter().fold(f64::INFINITY, |least, cluster| least.min(cluster.summary.size))
    }

    /// Makes the next cluster.
    pub(crate) fn merge(&mut self, step: Step) -> Union {
        let parts = [step.left, step.right];
        let union = Union::new(self.linkage, parts.map(|part| self.summary(part)), -step.score);
        let mut rows = Vec::with_capacity(self.rows(step.left).len() + self.rows(step.right).len());
        for (part, part_share) in parts.into_iter().zip(union.shares) {
            let part = std::mem::take(&mut self.clusters[part as usize].rows);
            // A share that no longer counts must not become subnormal, which is slow to multiply.
            let scaled = |share: f64| if share > 1e-100 { share * part_share } else { 0.0 };
            rows.extend(part.into_iter().map(|(row, share)| (row, scaled(share))));
        }
        self.clusters.push(Cluster { rows, summary: union.whole });
        union
    }

    /// Numbers the unmerged clusters from 0, and gives their former numbers. Those of fewest rows come first,
    /// which keeps the lengths of loops predictable.
    pub(crate) fn renumber(&mut self) -> Vec<u32> {
        let mut clusters: Vec<_> = (0..).zip(self.clusters.drain(..)).collect();
        clusters.retain(|(_, cluster)| !cluster.rows.is_empty());
        clusters.sort_by_key(|(_, cluster)| cluster.rows.len());
        let former;
        (former, self.clusters) = clusters.into_iter().unzip();
        former
    }

    /// The values from one cluster to each of `others`.
    pub(crate) fn values(&self, cluster: u32, others: &[u32]) -> Vec<f64> {
        let rows = self.rows(cluster);
        let columns = Columns::new(self, others.iter().map(|&other| self.rows(other)), rows.len());
        let mut values = columns.means_of_one(rows, others.len());
        for (value, &other) in values.iter_mut().zip(others) {
            *value = self.linkage.value(*value, self.summary(cluster), self.summary(other));
        }
        values
    }

    /// Passes over all pairs of rows, and gives `reduce` each cluster with its values to all clusters, or only to
    /// the earlier ones. No cluster may be merged. `stage` counts rows.
    pub(crate) fn scan<T: Send>(
        &self,
        only_earlier: bool,
        stage: &Stage,
        reduce: impl Fn(usize, Vec<f64>) -> T + Sync,
    ) -> Result<Vec<T>> {
        let rows_of = |range: Range<usize>| self.clusters[range].iter().map(|cluster| &cluster.rows[..]);
        let (columns, summaries) = (Columns::new(self, rows_of(0..self.len()), usize::MAX), self.summaries());
        let scan_band = |band: Range<usize>| {
            stage.advance(rows_of(band.clone()).map(<[_]>::len).sum())?;
            let reach = |cluster| if only_earlier { cluster } else { self.len() };
            let means = match band.len() {
                1 => vec![columns.means_of_one(self.rows(band.start as u32), reach(band.start))],
                _ => columns.means(rows_of(band.clone()), reach(band.end - 1)),
            };
            let reduced = band.zip(means).map(|(cluster, mut values)| {
                values.truncate(reach(cluster));
                self.linkage.to_values(&mut values, summaries[cluster], &summaries);
                reduce(cluster, values)
            });
            Ok(reduced.collect::<Vec<T>>())
        };
        let bands: Result<Vec<_>> = self.bands().into_par_iter().with_max_len(1).map(scan_band).collect();
        Ok(bands?.into_iter().flatten().collect())
    }

    /// Runs of clusters that fit one tile, and larger clusters alone.
    fn bands(&self) -> Vec<Range<usize>> {
        let (mut bands, mut rows) = (Vec::<Range<usize>>::new(), 0);
        for (at, cluster) in self.clusters.iter().enumerate() {
            rows += cluster.rows.len();
            match bands.last_mut() {
                Some(band) if rows <= TILE_ROWS => band.end += 1,
                _ => {
                    bands.push(at..at + 1);
                    rows = cluster.rows.len();
                }
            }
        }
        bands
    }
}
