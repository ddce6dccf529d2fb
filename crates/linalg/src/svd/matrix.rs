//! The rows as a matrix that multiplies panels: brought near 1 and centred, without being copied whole.

use std::ops::Range;

use ryvas_core::{Control, Real, Result, Rows, match_numeric, vectorized};

use super::line::Line;
use super::tall::{CHUNK, Panel, ordered_sum, weighted_sums};
use super::{dense, sparse};
use crate::numeric::{for_each_cell, unit_for};

/// Adds some rows of a matrix, times each of some panels, to as many outputs.
pub(super) type Product<'a, L> = Box<dyn Fn(Range<usize>, &mut [&mut [L]]) + Sync + 'a>;

pub(super) trait Matrix<L: Line>: Sync {
    fn times<'a>(&'a self, panels: &'a [Panel<L>]) -> Product<'a, L>;
    fn transposed_times(&self, panel: &[L], control: &Control) -> Result<Panel<L>>;
}

/// Dense or sparse `rows`, each cell read as `cell * unit - means[column]`.
pub(super) struct Shifted<'a> {
    pub(super) rows: &'a Rows<'a>,
    /// A power of two.
    pub(super) unit: f64,
    /// Zeros unless the rows are centred.
    pub(super) means: Vec<f64>,
}

impl<'a> Shifted<'a> {
    /// Subtracts the given `means`, which may be more than the rows' columns. Fails on a cell that is not finite.
    pub(super) fn new(rows: &'a Rows<'a>, mut means: Vec<f64>) -> Result<Self> {
        let greatest =
            match_numeric!(rows, dense => dense.check_finite()?, sparse => sparse.check_finite()?, _ => 0.0);
        let unit = unit_for(means.iter().fold(greatest, |greatest, mean| mean.abs().max(greatest)));
        // Ordinary sparse values are borrowed, not scaled in a copy.
        let unit = if (1e-3..1e3).contains(&unit) { 1.0 } else { unit };
        means.iter_mut().for_each(|mean| *mean *= unit);
        Ok(Self { rows, unit, means })
    }

    /// Subtracts the rows' own means.
    pub(super) fn center(&mut self, control: &Control) -> Result<()> {
        // The second pass takes out the rounding of the first, so that a constant column becomes zeros.
        for _ in 0..2 {
            let sums = self.column_sums(|value| value, control)?;
            self.means.iter_mut().zip(sums).for_each(|(mean, sum)| *mean += sum / self.rows.len() as f64);
        }
        Ok(())
    }

    /// The sum of the squares of all cells.
    pub(super) fn energy(&self, control: &Control) -> Result<f64> {
        Ok(self.column_sums(|value| value * value, control)?.iter().sum())
    }

    /// The sum of squares that is left once each row loses its part along the orthonormal `vectors`.
    pub(super) fn energy_beside<L: Line>(&self, vectors: &[Panel<L>], control: &Control) -> Result<f64> {
        let sums = ordered_sum(self.rows.len(), CHUNK, 1, control, &|share, sum| {
            for row in share {
                let mut rest: Vec<f64> = self.means.iter().map(|mean| -mean).collect();
                for_each_cell(self.rows, row..row + 1, |_, column, value| rest[column] += value * self.unit);
                for panel in vectors {
                    let scores = weighted_sums(panel, rest.iter().copied());
                    for (cell, line) in rest.iter_mut().zip(panel) {
                        *cell -= (0..L::LANES).map(|lane| line.get(lane) * scores[lane]).sum::<f64>();
                    }
                }
                sum[0] += rest.iter().map(|cell| cell * cell).sum::<f64>();
            }
            Ok(())
        })?;
        Ok(sums[0])
    }

    pub(super) fn is_sparse(&self) -> bool {
        matches!(self.rows, Rows::Sparse32(_) | Rows::Sparse64(_))
    }

    pub(super) fn matrix<L: Line>(&self) -> Result<Box<dyn Matrix<L> + '_>> {
        Ok(if self.is_sparse() {
            Box::new(sparse::Centered::new(self)?)
        } else {
            Box::new(dense::Tiles(self))
        })
    }

    fn column_sums(&self, term: impl Fn(f64) -> f64 + Sync, control: &Control) -> Result<Vec<f64>> {
        let (count, width, unit, means) = (self.rows.len(), self.rows.width(), self.unit, &self.means);
        // The first half holds the sums over stored cells, the second how many sparse cells are stored.
        let sums = ordered_sum(count, count.div_ceil(16).max(1024), 2 * width, control, &|share, sums| {
            let (sums, stored) = sums.split_at_mut(width);
            match_numeric!(
                self.rows,
                dense => vectorized!(_ => for row in share {
                    for ((sum, value), mean) in sums.iter_mut().zip(dense.row(row)).zip(means) {
                        *sum += term(value.to_f64() * unit - mean);
                    }
                }),
                _ => for_each_cell(self.rows, share, |_, column, value| {
                    sums[column] += term(value * unit - means[column]);
                    stored[column] += 1.0;
                }),
                _ => {},
            );
            Ok(())
        })?;
        let unstored =
            |column: usize| if self.is_sparse() { count as f64 - sums[width + column] } else { 0.0 };
        Ok((0..width).map(|column| sums[column] + unstored(column) * term(-means[column])).collect())
    }
}
