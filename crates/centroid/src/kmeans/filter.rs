//! Lower bounds on the squared distances from rows to centres, at a fraction of their cost.
//!
//! The bounds differ between SIMD levels, so they only ever rule centres out.

mod coded;
mod single;

use std::ops::Range;

use ryvas_core::Real;
use ryvas_metrics::screen::Codes;

use self::coded::{CodedBlock, CodedCenters};
use self::single::{SingleBlock, SingleCenters};
use super::groups::Groups;
use super::means::Means;
use super::points::{Points, match_rows};

/// The number of centres in one vector.
pub(super) const LANES: usize = 16;
/// Rows whose sums stay in registers while a vector of centres goes by.
const ROWS_AT_ONCE: usize = 8;

/// Centres in low precision, each in its slot. Slots past the last centre are infinitely far from all rows.
pub(super) struct Filter<'a> {
    points: &'a Points<'a>,
    centers: Centers,
}

enum Centers {
    Single(SingleCenters),
    Coded(CodedCenters),
}

/// Rows that are ready to be filtered.
#[derive(Default)]
pub(super) struct Block {
    single: SingleBlock,
    coded: CodedBlock,
}

impl<'a> Filter<'a> {
    pub(super) fn new(points: &'a Points<'a>, means: &Means, groups: &Groups) -> Self {
        // Coding a row pays only against enough values of centres.
        let (width, vectors) = (means.width(), means.len().div_ceil(LANES));
        let centers = if !points.is_sparse()
            && (24..=Codes::MAX_WIDTH).contains(&width)
            && vectors > 1
            && width * vectors >= 192
        {
            Centers::Coded(CodedCenters::new(points, means, groups.centers(), groups.slots(0).len()))
        } else {
            Centers::Single(SingleCenters::new(points, means, groups.centers()))
        };
        Self { points, centers }
    }

    /// Makes `rows` the content of `block`.
    pub(super) fn load(&self, rows: &[u32], block: &mut Block) {
        match &self.centers {
            Centers::Single(_) => SingleCenters::load(self.points, rows, &mut block.single),
            Centers::Coded(centers) => centers.load(self.points, rows, &mut block.coded),
        }
    }

    /// Fills `tile`, row after row, with bounds from the block's rows at `positions` to one group's `slots`.
    pub(super) fn fill(&self, block: &mut Block, positions: &[u32], slots: Range<usize>, tile: &mut [f32]) {
        match &self.centers {
            Centers::Single(centers) => centers.fill(self.points, &block.single, positions, slots, tile),
            Centers::Coded(centers) => centers.fill(self.points, &mut block.coded, positions, slots, tile),
        }
    }
}

/// Writes a dense row, less the origin, in single precision.
#[inline(always)]
fn narrow_row(points: &Points<'_>, row: usize, copy: &mut [f32]) {
    match_rows!(points, dense => narrow(dense.row(row), points.factor(row), points.origin(), copy), _ => ());
}

#[inline(always)]
fn narrow<T: Real>(row: &[T], factor: f64, origin: &[f64], copy: &mut [f32]) {
    for ((copy, value), origin) in copy.iter_mut().zip(row).zip(origin) {
        *copy = (value.to_f64() * factor - origin) as f32;
    }
}
