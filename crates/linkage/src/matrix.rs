//! Agglomeration on the matrix of all values between clusters.
//!
//! A cluster's row holds its values to the clusters before it, and a merged cluster goes last. So a search reads
//! one row, a merge writes one row, and columns are never written.

use rayon::prelude::*;
use ryvas_core::{Control, Result, condensed_len, vectorized};
use ryvas_graph::merging::{Partners, Step, merge_greedily};

use crate::rule::{Linkage, Summary, Union};

/// The most memory that the matrix of `clusters` takes: merged rows add up to half as much again.
pub(crate) fn bytes(clusters: usize) -> u64 {
    condensed_len(clusters).saturating_mul(12)
}

/// Merges all clusters. `rows[c]` holds the values from `c` to each cluster before it.
pub(crate) fn merge_all(
    linkage: Linkage,
    rows: Vec<Vec<f64>>,
    summaries: Vec<Summary>,
    control: &Control,
) -> Result<Vec<Step>> {
    let count = rows.len();
    let numbers: Vec<u32> = (0..count as u32).collect();
    let mut matrix = Matrix {
        linkage,
        rows,
        summaries,
        masks: vec![0.0; count],
        clusters: numbers.clone(),
        places: numbers,
        unmerged: count,
    };
    // Inside the pool, handing half of a column to another thread costs far less.
    rayon::scope(|_| merge_greedily(&mut matrix, count, 1, control))
}

struct Matrix {
    linkage: Linkage,
    rows: Vec<Vec<f64>>,
    summaries: Vec<Summary>,
    /// 0, or infinity at a place whose cluster is merged.
    masks: Vec<f64>,
    /// The cluster at each place.
    clusters: Vec<u32>,
    /// The place of each unmerged cluster.
    places: Vec<u32>,
    unmerged: usize,
}

impl Matrix {
    fn nearest(&self, cluster: u32) -> Option<(u32, f64)> {
        let row = &self.rows[self.places[cluster as usize] as usize];
        let (place, value) = vectorized!(_ => least(row, &self.masks))?;
        Some((self.clusters[place], -value))
    }

    /// Removes a row, and lengthens it by its column to reach all places.
    fn take_row_and_column(&mut self, place: usize) -> Vec<f64> {
        const CHUNK: usize = 1024;
        let mut values = std::mem::take(&mut self.rows[place]);
        values.resize(self.rows.len(), 0.0);
        let read = |(values, rows): (&mut [f64], &[Vec<f64>])| {
            for (value, row) in values.iter_mut().zip(rows) {
                *value = *row.get(place).unwrap_or(&0.0);
            }
        };
        values[place..].par_chunks_mut(CHUNK).zip(self.rows[place..].par_chunks(CHUNK)).for_each(read);
        values
    }

    /// Closes the gaps that merged clusters have left.
    fn compact(&mut self) {
        let kept: Vec<usize> = (0..self.rows.len()).filter(|&place| self.masks[place] == 0.0).collect();
        self.rows = kept.iter().map(|&place| std::mem::take(&mut self.rows[place])).collect();
        self.rows.par_iter_mut().enumerate().with_max_len(64).for_each(|(place, row)| {
            kept[..place].iter().enumerate().for_each(|(to, &from)| row[to] = row[from]);
            row.truncate(place);
        });
        self.summaries = kept.iter().map(|&place| self.summaries[place]).collect();
        self.clusters = kept.iter().map(|&place| self.clusters[place]).collect();
        self.masks = vec![0.0; kept.len()];
        (0..).zip(&self.clusters).for_each(|(place, &cluster)| self.places[cluster as usize] = place);
    }
}

impl Partners for Matrix {
    fn best(&mut self, cluster: u32) -> Option<(u32, f64)> {
        self.nearest(cluster)
    }

    fn first_best(&mut self, clusters: u32) -> Vec<Option<(u32, f64)>> {
        (0..clusters).into_par_iter().with_max_len(64).map(|cluster| self.nearest(cluster)).collect()
    }

    fn merge(&mut self, step: Step) -> Result<()> {
        let parts = [step.left, step.right].map(|part| self.places[part as usize] as usize);
        let union = Union::new(self.linkage, parts.map(|place| self.summaries[place]), -step.score);
        let [to_left, mut row] = parts.map(|place| self.take_row_and_column(place));
        vectorized!(_ => {
            for ((value, &to_left), &other) in row.iter_mut().zip(&to_left).zip(&self.summaries) {
                *value = union.value_to(other, [to_left, *value]);
            }
        });
        parts.into_iter().for_each(|place| self.masks[place] = f64::INFINITY);
        self.clusters.push(self.places.len() as u32);
        self.places.push(self.rows.len() as u32);
        self.rows.push(row);
        self.summaries.push(union.whole);
        self.masks.push(0.0);
        self.unmerged -= 1;
        if 3 * self.rows.len() > 5 * self.unmerged {
            self.compact();
        }
        Ok(())
    }
}

/// The last place of the least value that is not masked.
#[inline(always)]
fn least(values: &[f64], masks: &[f64]) -> Option<(usize, f64)> {
    const BLOCK: usize = 256;
    let (mut least, mut least_block) = (f64::INFINITY.to_bits() as i64, 0);
    for (block, (values, masks)) in values.chunks(BLOCK).zip(masks.chunks(BLOCK)).enumerate() {
        // Values of at least 0 order as their bits do, and an integer minimum vectorises.
        let mut bits = i64::MAX;
        for (value, mask) in values.iter().zip(masks) {
            bits = bits.min((value + mask).to_bits() as i64);
        }
        if bits <= least {
            (least, least_block) = (bits, block);
        }
    }
    let least = f64::from_bits(least as u64);
    let mut places = least_block * BLOCK..values.len().min((least_block + 1) * BLOCK);
    places.rfind(|&place| masks[place] == 0.0 && values[place] == least).map(|place| (place, least))
}
