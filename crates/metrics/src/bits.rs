//! Sets held as bits: fingerprints, and whatever else reduces to counting shared members.

use fearless_simd::{f64x8, prelude::*, u64x8};
use ryvas_core::{Bits, Rows, vectorized};

use crate::content::content_methods;
use crate::strips::{Cells, Lanes, StripKernel, Strips};
use crate::{Metric, Panel, Space};

pub(crate) struct BitSpace<'a> {
    rows: Rows<'a>,
    metric: Metric,
    /// The sets, unless the rows are bits themselves.
    encoded: Option<Bits<'static>>,
    /// The number of differing bits that makes a distance of 1. Jaccard has the size of the union instead.
    whole: Option<f64>,
}

impl<'a> BitSpace<'a> {
    pub(crate) fn new(rows: Rows<'a>, metric: Metric, encoded: Option<Bits<'static>>) -> Self {
        // A category that differs clears one bit and sets another.
        let bits_per_column = if matches!(rows, Rows::Mixed(_)) { 2 } else { 1 };
        let whole = (metric != Metric::Jaccard).then(|| (bits_per_column * rows.width()) as f64);
        Self { rows, metric, encoded, whole }
    }

    #[inline(always)]
    fn bits(&self) -> &Bits<'_> {
        match (&self.encoded, &self.rows) {
            (Some(bits), _) | (_, Rows::Bits(bits)) => bits,
            _ => unreachable!("rows that are not bits are encoded"),
        }
    }
}

impl Space for BitSpace<'_> {
    content_methods!();

    fn distance(&self, a: usize, b: usize) -> f64 {
        let (mut differing, mut union) = (0, 0);
        vectorized!(_ => for (x, y) in self.bits().row(a).iter().zip(self.bits().row(b)) {
            differing += u64::from((x ^ y).count_ones());
            union += u64::from((x | y).count_ones());
        });
        differing as f64 / self.whole.unwrap_or(union.max(1) as f64)
    }

    fn panel<'s>(&'s self, columns: &[u32]) -> Box<dyn Panel + 's> {
        Box::new(Strips::new(self, columns))
    }
}

/// A row's cells are its words, then its number of set bits.
impl StripKernel for BitSpace<'_> {
    type Cell = u64;

    #[inline(always)]
    fn cells_per_row(&self) -> usize {
        self.bits().words_per_row() + 1
    }

    #[inline(always)]
    fn write_cells(&self, row: usize, cells: &mut [u64]) {
        let words = self.bits().row(row);
        cells[..words.len()].copy_from_slice(words);
        cells[words.len()] = words.iter().map(|word| u64::from(word.count_ones())).sum();
    }

    #[inline(always)]
    fn strip_distances<S: Simd>(&self, simd: S, row: &[u64], strip: &[Cells<u64>]) -> Lanes<S> {
        let words = row.len() - 1;
        let mut shared = [u64x8::splat(simd, 0); 4];
        for (&word, cells) in row[..words].iter().zip(strip) {
            for (shared, cells) in shared.iter_mut().zip(&cells.0) {
                *shared += (u64x8::load_array_ref(simd, cells) & word).count_ones();
            }
        }
        let mut distances: Lanes<S> = [f64x8::splat(simd, 0.0); _];
        for ((distances, shared), sizes) in distances.iter_mut().zip(shared).zip(&strip[words].0) {
            let union = u64x8::load_array_ref(simd, sizes) + row[words] - shared;
            *distances = match self.whole {
                Some(whole) => to_float(union - shared) / whole,
                None => to_float(union - shared) / to_float(union).max(1.0),
            };
        }
        distances
    }
}

/// Converts counts below 2⁵² by placing them in a mantissa: AVX2 has no instruction for it.
#[inline(always)]
fn to_float<S: Simd>(counts: u64x8<S>) -> f64x8<S> {
    const BASE: f64 = (1u64 << 52) as f64;
    (counts | BASE.to_bits()).bitcast::<f64x8<S>>() - BASE
}
