//! Tiles of distances between rows, reduced to one mean for each pair of clusters.
//!
//! "Mean" is the weighted mean of the distances or of their squares, or for complete linkage the greatest.

use std::ops::Range;

use rayon::prelude::*;
use ryvas_core::vectorized;
use ryvas_metrics::Panel;

use super::Members;
use crate::rule::{Linkage, greater};

/// The most rows in a tile.
pub(super) const TILE_ROWS: usize = 32;

/// Laying out columns for vector instructions repays from this many rows on.
const ROWS_WORTH_A_PANEL: usize = 5;

/// The rows of some clusters, one cluster after another.
struct Layout {
    rows: Vec<u32>,
    shares: Vec<f64>,
    ends: Vec<usize>,
}

impl Layout {
    fn new<'c>(clusters: impl Iterator<Item = &'c [(u32, f64)]> + Clone) -> Self {
        let mut ends = Vec::with_capacity(clusters.size_hint().0);
        clusters.clone().for_each(|rows| ends.push(ends.last().unwrap_or(&0) + rows.len()));
        let total = *ends.last().unwrap_or(&0);
        let mut layout = Self { rows: Vec::with_capacity(total), shares: Vec::with_capacity(total), ends };
        for rows in clusters {
            layout.rows.extend(rows.iter().map(|row| row.0));
            layout.shares.extend(rows.iter().map(|row| row.1));
        }
        layout
    }
}

/// Clusters as the columns of tiles.
pub(super) struct Columns<'s> {
    members: &'s Members<'s>,
    layout: Layout,
    width: usize,
    /// Empty if too few rows will use them.
    panels: Vec<Box<dyn Panel + 's>>,
}

impl<'s> Columns<'s> {
    /// Lays out clusters, to be measured against about `rows` rows.
    pub(super) fn new<'c>(
        members: &'s Members<'s>,
        clusters: impl Iterator<Item = &'c [(u32, f64)]> + Clone,
        rows: usize,
    ) -> Self {
        let (layout, space) = (Layout::new(clusters), members.space);
        let width = space.panel_width().min(layout.rows.len()).max(1);
        let panels = match rows >= ROWS_WORTH_A_PANEL {
            true => {
                layout.rows.par_chunks(width).with_min_len(8).map(|columns| space.panel(columns)).collect()
            }
            false => Vec::new(),
        };
        Self { members, layout, width, panels }
    }

    /// The means from one cluster of any size to the first `reach` clusters.
    pub(super) fn means_of_one(&self, rows: &[(u32, f64)], reach: usize) -> Vec<f64> {
        const LEAST_PAIRS: usize = 1 << 16;
        let piece = (rows.len() / 16).max(LEAST_PAIRS / self.layout.rows.len().max(1)).max(TILE_ROWS);
        let means = |rows| self.means(std::iter::once(rows), reach).swap_remove(0);
        if rows.len() <= piece {
            return means(rows);
        }
        let mut pieces: Vec<_> = rows.par_chunks(piece).map(means).collect();
        let mut whole = pieces.swap_remove(0);
        pieces.iter().for_each(|piece| add_all(self.members.linkage, &mut whole, piece));
        whole
    }

    /// The means from each of `clusters` to the first `reach` clusters.
    pub(super) fn means<'c>(
        &self,
        clusters: impl Iterator<Item = &'c [(u32, f64)]> + Clone,
        reach: usize,
    ) -> Vec<Vec<f64>> {
        let own = Layout::new(clusters);
        let mut means: Vec<_> = own.ends.iter().map(|_| vec![0.0; reach]).collect();
        let mut buffer = vec![0.0; (own.rows.len().min(TILE_ROWS) + 1) * self.width];
        let (sums, tile) = buffer.split_at_mut(self.width);
        let end = self.layout.ends[..reach].last().copied().unwrap_or(0);
        for start in (0..end).step_by(self.width) {
            let columns = start..self.layout.rows.len().min(start + self.width);
            let (sums, mut cluster) = (&mut sums[..columns.len()], 0);
            let owners = self.owner(start)..reach.min(self.owner(columns.end - 1) + 1);
            for (first, rows) in (0..).step_by(TILE_ROWS).zip(own.rows.chunks(TILE_ROWS)) {
                let tile = &mut tile[..rows.len() * columns.len()];
                self.fill(rows, columns.clone(), tile);
                vectorized!(_ => for (at, distances) in (first..).zip(tile.chunks_exact(columns.len())) {
                    add_row(self.members.linkage, sums, distances, own.shares[at]);
                    if at + 1 == own.ends[cluster] {
                        self.add_columns(sums, start, owners.clone(), &mut means[cluster]);
                        sums.fill(0.0);
                        cluster += 1;
                    }
                });
            }
        }
        means
    }

    fn owner(&self, column: usize) -> usize {
        self.layout.ends.partition_point(|&end| end <= column)
    }

    fn fill(&self, rows: &[u32], columns: Range<usize>, tile: &mut [f64]) {
        if let Some(panel) = self.panels.get(columns.start / self.width) {
            return panel.fill(rows, tile);
        }
        for (&row, distances) in rows.iter().zip(tile.chunks_exact_mut(columns.len())) {
            self.members.space.distances(row as usize, &self.layout.rows[columns.clone()], distances);
        }
    }

    /// Adds the `sums` of the columns from `start` on to the means of their `owners`.
    #[inline(always)]
    fn add_columns(&self, sums: &mut [f64], start: usize, owners: Range<usize>, means: &mut [f64]) {
        let linkage = self.members.linkage;
        if linkage != Linkage::Complete {
            sums.iter_mut().zip(&self.layout.shares[start..]).for_each(|(sum, share)| *sum *= share);
        }
        if owners.len() == sums.len() {
            return add_all(linkage, &mut means[owners], sums);
        }
        let mut from = 0;
        for (mean, &end) in means[owners.clone()].iter_mut().zip(&self.layout.ends[owners]) {
            let to = sums.len().min(end - start);
            *mean = match linkage {
                Linkage::Complete => total(*mean, &sums[from..to], greater),
                _ => total(*mean, &sums[from..to], |a, b| a + b),
            };
            from = to;
        }
    }
}

#[inline(always)]
fn add_row(linkage: Linkage, sums: &mut [f64], distances: &[f64], share: f64) {
    if linkage == Linkage::Complete {
        return add_all(linkage, sums, distances);
    }
    for (sum, &distance) in sums.iter_mut().zip(distances) {
        *sum += share * if linkage.is_squared() { distance * distance } else { distance };
    }
}

#[inline(always)]
fn add_all(linkage: Linkage, totals: &mut [f64], parts: &[f64]) {
    for (total, &part) in totals.iter_mut().zip(parts) {
        *total = if linkage == Linkage::Complete { greater(*total, part) } else { *total + part };
    }
}

/// Folds values of at least 0, long runs in eight lanes.
#[inline(always)]
fn total(mut total: f64, values: &[f64], add: impl Fn(f64, f64) -> f64) -> f64 {
    let (whole, rest) = values.as_chunks::<8>();
    if let Some((&(mut lanes), whole)) = whole.split_first() {
        for values in whole {
            lanes.iter_mut().zip(values).for_each(|(lane, &value)| *lane = add(*lane, value));
        }
        total = lanes.into_iter().fold(total, &add);
    }
    rest.iter().copied().fold(total, add)
}
