//! Agglomeration on the matrix of all values between clusters.
//!
//! A cluster's row holds its values to the clusters before it, and a merged cluster goes last. So a search reads
//! one row, a merge writes one row, and columns are never written. Clusters of a single row come first, and their
//! values to each other need not be stored.

use rayon::prelude::*;
use ryvas_core::{Control, Result, condensed_len, vectorized};
use ryvas_graph::merging::{Partners, Step, merge_greedily};
use ryvas_metrics::{Panel, Space};

use crate::members::Members;
use crate::rule::{Linkage, Summary, Union};

/// The fewest chunks that are worth handing to another thread.
const CHUNKS_A_TASK: usize = 2;

/// The most memory that a matrix of `clusters` takes, as merged rows can add half as much again.
pub(crate) fn bytes(clusters: usize) -> u64 {
    condensed_len(clusters).saturating_mul(12)
}

/// Merges the closest clusters until one is left or the matrix has outgrown `most_bytes`. The values among the
/// first `unstored` clusters, which must be single rows, are computed when needed.
pub(crate) fn merge_closest(
    members: &Members,
    unstored: usize,
    most_bytes: u64,
    control: &Control,
) -> Result<Vec<Step>> {
    let (count, masks) = (members.len(), vec![0.0; members.len()]);
    let scanned =
        members.scan(true, &control.stage("measuring distances", members.space.len()), |place, row| {
            let nearest = vectorized!(_ => least(&row, &masks)).map(|(other, value)| (other as u32, -value));
            (nearest, if place < unstored { Vec::new() } else { row })
        })?;
    let (first_best, rows): (_, Vec<_>) = scanned.into_iter().unzip();
    let mut matrix = Matrix {
        linkage: members.linkage,
        space: members.space,
        singles: (0..unstored as u32).map(|place| members.rows(place)[0].0).collect(),
        panels: Vec::new(),
        chunk: members.space.panel_width().max(512),
        stored: rows.iter().map(Vec::len).sum(),
        most_stored: most_bytes / 8,
        rows,
        summaries: members.summaries(),
        masks,
        clusters: (0..count as u32).collect(),
        places: (0..count as u32).collect(),
        first_best,
        room: room(count),
    };
    matrix.lay_out_singles();
    merge_greedily(&mut matrix, count, 1, control)
}

/// The places that may be used before the gaps are closed.
fn room(clusters: usize) -> usize {
    clusters + clusters / 8 + 1
}

struct Matrix<'s> {
    linkage: Linkage,
    space: &'s dyn Space,
    /// The rows of the space at the first places, whose values to each other are not stored.
    singles: Vec<u32>,
    /// A panel for each chunk of the singles.
    panels: Vec<Box<dyn Panel + 's>>,
    chunk: usize,
    /// Empty for singles, and at a place whose cluster is merged.
    rows: Vec<Vec<f64>>,
    /// How many values the rows hold.
    stored: usize,
    most_stored: u64,
    summaries: Vec<Summary>,
    /// 0, or infinity at a place whose cluster is merged.
    masks: Vec<f64>,
    /// The cluster at each place.
    clusters: Vec<u32>,
    /// The place of each unmerged cluster.
    places: Vec<u32>,
    first_best: Vec<Option<(u32, f64)>>,
    room: usize,
}

impl Matrix<'_> {
    /// Writes the values from `place` to the places of chunk `number`. Those to merged clusters mean nothing.
    fn read(&self, place: usize, number: usize, values: &mut [f64]) {
        let start = number * self.chunk;
        let in_row = if place < self.singles.len() { self.singles.len() } else { place };
        let (before, after) = values.split_at_mut(in_row.saturating_sub(start).min(values.len()));
        match self.singles.get(place) {
            _ if before.is_empty() => (),
            Some(&row) => {
                self.panels[number].fill(&[row], before);
                if self.linkage.is_squared() {
                    vectorized!(_ => before.iter_mut().for_each(|distance| *distance *= *distance));
                }
                self.linkage.to_values(before, self.summaries[place], &self.summaries[start..]);
            }
            None => before.copy_from_slice(&self.rows[place][start..][..before.len()]),
        }
        for (value, row) in after.iter_mut().zip(&self.rows[start + before.len()..]) {
            *value = *row.get(place).unwrap_or(&0.0);
        }
    }

    /// The values from the single at `place` to the places before it.
    fn row_of_single(&self, place: usize) -> Vec<f64> {
        let mut row = vec![0.0; place.next_multiple_of(self.chunk).min(self.singles.len())];
        let chunks = row.par_chunks_mut(self.chunk).enumerate().with_min_len(CHUNKS_A_TASK);
        chunks.for_each(|(number, values)| self.read(place, number, values));
        row.truncate(place);
        row
    }

    fn lay_out_singles(&mut self) {
        self.panels = self.singles.par_chunks(self.chunk).map(|rows| self.space.panel(rows)).collect();
    }

    /// Closes the gaps that merged clusters have left.
    fn compact(&mut self) {
        let kept: Vec<usize> = (0..self.rows.len()).filter(|&place| self.masks[place] == 0.0).collect();
        self.singles = kept.iter().filter_map(|&place| self.singles.get(place).copied()).collect();
        self.lay_out_singles();
        let rows: Vec<_> = kept.iter().map(|&place| std::mem::take(&mut self.rows[place])).collect();
        let narrowed = |(place, row): (usize, Vec<f64>)| {
            kept[..place.min(row.len())].iter().map(|&from| row[from]).collect()
        };
        self.rows = rows.into_par_iter().enumerate().with_max_len(64).map(narrowed).collect();
        self.stored = self.rows.iter().map(Vec::len).sum();
        self.summaries = kept.iter().map(|&place| self.summaries[place]).collect();
        self.clusters = kept.iter().map(|&place| self.clusters[place]).collect();
        (self.masks, self.room) = (vec![0.0; kept.len()], room(kept.len()));
        (0..).zip(&self.clusters).for_each(|(place, &cluster)| self.places[cluster as usize] = place);
    }
}

impl Partners for Matrix<'_> {
    fn best(&mut self, cluster: u32) -> Option<(u32, f64)> {
        let place = self.places[cluster as usize] as usize;
        let row = if place < self.singles.len() { &self.row_of_single(place) } else { &self.rows[place] };
        let (place, value) = vectorized!(_ => least(row, &self.masks))?;
        Some((self.clusters[place], -value))
    }

    fn first_best(&mut self, _clusters: u32) -> Vec<Option<(u32, f64)>> {
        std::mem::take(&mut self.first_best)
    }

    fn merge(&mut self, step: Step) -> Result<()> {
        let parts = [step.left, step.right].map(|part| self.places[part as usize] as usize);
        let union = Union::new(self.linkage, parts.map(|place| self.summaries[place]), -step.score);
        let mut row = vec![0.0; self.rows.len()];
        row.par_chunks_mut(self.chunk).enumerate().with_min_len(CHUNKS_A_TASK).for_each_init(
            || vec![0.0; self.chunk],
            |to_left, (number, values)| {
                self.read(parts[0], number, &mut to_left[..values.len()]);
                self.read(parts[1], number, values);
                union.update(&self.summaries[number * self.chunk..], to_left, values);
            },
        );
        for place in parts {
            self.masks[place] = f64::INFINITY;
            self.stored -= std::mem::take(&mut self.rows[place]).len();
        }
        self.clusters.push(self.places.len() as u32);
        self.places.push(self.rows.len() as u32);
        self.stored += row.len();
        self.rows.push(row);
        self.summaries.push(union.whole);
        self.masks.push(0.0);
        if self.rows.len() == self.room {
            self.compact();
        }
        Ok(())
    }

    fn is_exhausted(&self) -> bool {
        self.stored as u64 > self.most_stored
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
