//! The unit of the SVD's arithmetic, one cache line of numbers, and the three products on it.
//!
//! A *panel* is a slice of lines: a tall matrix of 16 single or 8 double precision columns. Each lane is summed
//! in row order with fused multiply-adds, so the bits do not depend on the instruction set.

use std::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, f64x8};
use ryvas_core::{Real, Rows, Sparse, vectorized};

/// One row of a panel.
pub(super) trait Line: Copy + Default + Send + Sync + 'static {
    type Real: Real + fearless_simd::SimdFloatElement;
    type Vector<S: Simd>: SimdFloat<S, Element = Self::Real>;
    const LANES: usize;

    fn lanes(&self) -> &[Self::Real];
    fn lanes_mut(&mut self) -> &mut [Self::Real];
    /// The rows, if they are sparse and of this precision.
    fn sparse<'a>(rows: &'a Rows<'_>) -> Option<Sparse<'a, Self::Real>>;

    #[inline(always)]
    fn from_fn(mut lane_value: impl FnMut(usize) -> f64) -> Self {
        let mut line = Self::default();
        for (lane, value) in line.lanes_mut().iter_mut().enumerate() {
            *value = Real::from_f64(lane_value(lane));
        }
        line
    }

    #[inline(always)]
    fn get(&self, lane: usize) -> f64 {
        self.lanes()[lane].to_f64()
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> Self::Vector<S> {
        SimdBase::from_slice(simd, self.lanes())
    }
}

macro_rules! line {
    ($name:ident, $real:ty, $vector:ident, $lanes:literal, $sparse:ident) => {
        #[derive(Clone, Copy, Default)]
        #[repr(align(64))]
        pub(super) struct $name([$real; $lanes]);

        impl Line for $name {
            type Real = $real;
            type Vector<S: Simd> = $vector<S>;
            const LANES: usize = $lanes;

            #[inline(always)]
            fn lanes(&self) -> &[$real] {
                &self.0
            }

            #[inline(always)]
            fn lanes_mut(&mut self) -> &mut [$real] {
                &mut self.0
            }

            fn sparse<'a>(rows: &'a Rows<'_>) -> Option<Sparse<'a, $real>> {
                if let Rows::$sparse(rows) = rows { Some(rows.view()) } else { None }
            }
        }
    };
}

line!(Single, f32, f32x16, 16, Sparse32);
line!(Double, f64, f64x8, 8, Sparse64);

/// Whether a line fits one register, so that twice as many sums stay in registers.
#[inline(always)]
fn is_wide<S: Simd>(_: S) -> bool {
    S::f32s::LEN == 16
}

#[inline(always)]
fn add_product<S: Simd, L: Line>(simd: S, sum: &mut L::Vector<S>, factor: L::Real, line: L::Vector<S>) {
    *sum = line.mul_add_precise(<L::Vector<S> as SimdBase<S>>::splat(simd, factor), *sum);
}

/// Adds the dot product of `left`'s column `i` and column `j` of `right[p]` to `sums[(p * LANES + i) * LANES + j]`.
pub(super) fn add_dots<L: Line>(left: &[L], right: &[&[L]], sums: &mut [f64]) {
    let square = L::LANES * L::LANES;
    vectorized!(simd => {
        for (pair, sums) in right.chunks(2).zip(sums.chunks_mut(2 * square)) {
            match *pair {
                [first, second] if is_wide(simd) => dots::<_, L, 8, 2>(simd, left, [first, second], sums),
                _ => {
                    for (&panel, sums) in pair.iter().zip(sums.chunks_mut(square)) {
                        if is_wide(simd) {
                            dots::<_, L, 8, 1>(simd, left, [panel], sums);
                        } else {
                            dots::<_, L, 4, 1>(simd, left, [panel], sums);
                        }
                    }
                }
            }
        }
    });
}

#[inline(always)]
fn dots<S: Simd, L: Line, const COLUMNS: usize, const PANELS: usize>(
    simd: S,
    left: &[L],
    right: [&[L]; PANELS],
    sums: &mut [f64],
) {
    let zero = L::default().load(simd);
    let right: [&[L]; PANELS] = from_fn(|panel| &right[panel][..left.len()]);
    for first in (0..L::LANES / COLUMNS).map(|group| group * COLUMNS) {
        let mut tile = [[zero; COLUMNS]; PANELS];
        for (row, line) in left.iter().enumerate() {
            let factors = &line.lanes()[first..first + COLUMNS];
            for panel in 0..PANELS {
                let loaded = right[panel][row].load(simd);
                for column in 0..COLUMNS {
                    add_product::<S, L>(simd, &mut tile[panel][column], factors[column], loaded);
                }
            }
        }
        for (panel, tile) in tile.into_iter().enumerate() {
            let mut lines = [L::default(); COLUMNS];
            for column in 0..COLUMNS {
                tile[column].store_slice(lines[column].lanes_mut());
            }
            let sums = &mut sums[(panel * L::LANES + first) * L::LANES..];
            for (sums, line) in sums.chunks_exact_mut(L::LANES).zip(&lines) {
                for (sum, value) in sums.iter_mut().zip(line.lanes()) {
                    *sum += value.to_f64();
                }
            }
        }
    }
}

/// Adds `panels` times `factors`, which hold a line for each of the panels' columns, to `out`.
pub(super) fn add_combination<L: Line>(panels: &[&[L]], factors: &[L], out: &mut [L]) {
    vectorized!(simd => {
        let done = if is_wide(simd) {
            combine::<_, L, 8>(simd, panels, factors, out, 0)
        } else {
            combine::<_, L, 4>(simd, panels, factors, out, 0)
        };
        combine::<_, L, 1>(simd, panels, factors, out, done);
    });
}

/// Works on whole groups of `ROWS` rows from `first` on, and returns the first row that is left.
#[inline(always)]
fn combine<S: Simd, L: Line, const ROWS: usize>(
    simd: S,
    panels: &[&[L]],
    factors: &[L],
    out: &mut [L],
    mut first: usize,
) -> usize {
    for out in out[first..].chunks_exact_mut(ROWS) {
        let mut tile = [L::default().load(simd); ROWS];
        for (panel, factors) in panels.iter().zip(factors.chunks_exact(L::LANES)) {
            let lines = &panel[first..first + ROWS];
            for (lane, factor) in factors.iter().enumerate() {
                let loaded = factor.load(simd);
                for row in 0..ROWS {
                    add_product::<S, L>(simd, &mut tile[row], lines[row].lanes()[lane], loaded);
                }
            }
        }
        for row in 0..ROWS {
            (out[row].load(simd) + tile[row]).store_slice(out[row].lanes_mut());
        }
        first += ROWS;
    }
    first
}

/// Adds the sparse rows from `first` on, times `panel`, to `out`.
pub(super) fn add_sparse_product<L: Line>(
    rows: &Sparse<'_, L::Real>,
    first: usize,
    panel: &[L],
    out: &mut [L],
) {
    let (offsets, columns, values) = (&rows.offsets()[first..], rows.columns(), rows.values());
    vectorized!(simd => {
        for (out, ends) in out.iter_mut().zip(offsets.windows(2)) {
            let (columns, last_columns) = columns[ends[0]..ends[1]].as_chunks::<4>();
            let (values, last_values) = values[ends[0]..ends[1]].as_chunks::<4>();
            // Four sums hide the latency of the multiply-add.
            let mut sums = [L::default().load(simd); 4];
            for (columns, values) in columns.iter().zip(values) {
                for at in 0..4 {
                    add_product::<_, L>(simd, &mut sums[at], values[at], panel[columns[at] as usize].load(simd));
                }
            }
            for (&column, &value) in last_columns.iter().zip(last_values) {
                add_product::<_, L>(simd, &mut sums[0], value, panel[column as usize].load(simd));
            }
            (out.load(simd) + ((sums[0] + sums[1]) + (sums[2] + sums[3]))).store_slice(out.lanes_mut());
        }
    });
}
