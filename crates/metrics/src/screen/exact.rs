use std::ops::Range;

use fearless_simd::{f64x8, prelude::*};
use rayon::prelude::*;
use ryvas_core::vectorized;

use super::{Candidate, Columns, Gate, Layout, Screen, set_bits};
use crate::{Panel, Space};

/// The distances in one tile, which stays in cache while it is read.
const TILE: usize = 4096;

/// A screen for any space, which reads its exact tiles.
pub struct ExactScreen<'a> {
    space: &'a dyn Space,
    layout: Layout,
}

impl<'a> ExactScreen<'a> {
    /// A screen over these sets of rows.
    pub fn new(space: &'a dyn Space, sets: &[&[u32]]) -> Self {
        let layout = Layout::new(sets, |rows| {
            rows.par_sort_unstable_by(|&a, &b| space.compare(a as usize, b as usize).then(a.cmp(&b)));
            let enough_for_all_threads = (rows.len() / (4 * rayon::current_num_threads())).max(64);
            rows.chunks(space.panel_width().min(enough_for_all_threads)).map(<[u32]>::len).collect()
        });
        Self { space, layout }
    }
}

impl Screen for ExactScreen<'_> {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn is_exact(&self) -> bool {
        true
    }

    fn bracket(&self, distance: f64) -> (f64, f64) {
        (distance, distance)
    }

    fn apart(&self, _: usize, _: usize) -> f64 {
        0.0
    }

    fn radius(&self, _: usize) -> f64 {
        f64::INFINITY
    }

    fn rows_at_once(&self) -> usize {
        128
    }

    fn columns(&self, block: usize) -> Box<dyn Columns + '_> {
        let span = self.layout.blocks[block].clone();
        let panel = self.space.panel(&self.layout.order[span.clone()]);
        Box::new(ExactColumns {
            order: &self.layout.order,
            tile: vec![0.0; TILE.max(span.len())],
            span,
            panel,
        })
    }
}

struct ExactColumns<'s> {
    order: &'s [u32],
    span: Range<usize>,
    panel: Box<dyn Panel + 's>,
    tile: Vec<f64>,
}

impl Columns for ExactColumns<'_> {
    fn screen(&mut self, gate: &Gate<'_>, passed: &mut Vec<Candidate>) {
        let height = self.tile.len() / self.span.len();
        for (first, rows) in
            gate.rows.clone().step_by(height).zip(self.order[gate.rows.clone()].chunks(height))
        {
            self.panel.fill(rows, &mut self.tile);
            for (row, distances) in (first..first + rows.len()).zip(self.tile.chunks_exact(self.span.len())) {
                vectorized!(simd => self.sift(simd, gate, row, distances, passed));
            }
        }
    }
}

impl ExactColumns<'_> {
    #[inline(always)]
    fn sift<S: Simd>(
        &self,
        simd: S,
        gate: &Gate<'_>,
        row: usize,
        distances: &[f64],
        passed: &mut Vec<Candidate>,
    ) {
        let nth = row - gate.rows.start;
        let limit = gate.row_limits[nth];
        let first_column = if self.span.contains(&row) { row + 1 - self.span.start } else { 0 };
        let mut pass = |at: usize| {
            if at >= first_column && gate.tags.is_none_or(|(rows, columns)| rows[nth] != columns[at]) {
                let (column, distance) = ((self.span.start + at) as u32, distances[at]);
                passed.push(Candidate { row: row as u32, column, low: distance, high: distance });
            }
        };
        let (whole, rest) = distances.as_chunks::<8>();
        for (chunk, (distances, limits)) in
            whole.iter().zip(gate.column_limits.as_chunks::<8>().0).enumerate()
        {
            let limits = f64x8::load_array_ref(simd, limits).max(limit);
            for lane in set_bits(f64x8::load_array_ref(simd, distances).simd_le(limits).to_bitmask()) {
                pass(8 * chunk + lane);
            }
        }
        for (at, &distance) in (8 * whole.len()..).zip(rest) {
            if distance <= limit.max(gate.column_limits[at]) {
                pass(at);
            }
        }
    }
}
