//! Each column's range, mean, deviation and document frequency.
//!
//! Sums are taken in fixed point, on values that are brought within -1 to 1 first. They neither overflow nor
//! depend on the order of the rows or the number of threads.

use rayon::prelude::*;
use ryvas_core::{Control, Error, Result, Rows, check_weights};

use super::Affine;
use crate::numeric::{for_each_cell, unit_for};

const ONE: f64 = (1u64 << 62) as f64;

fn fixed(value: f64) -> i128 {
    ((value * ONE) as i64).into()
}

/// The columns of numeric rows with weights.
pub(super) struct Columns<'a> {
    rows: &'a Rows<'a>,
    weights: Option<&'a [f64]>,
    /// Brings the weights under 1.
    weight_unit: f64,
    total_weight: i128,
    control: &'a Control,
}

/// Where a column's values lie, once multiplied by `unit`.
#[derive(Clone, Copy)]
struct Extent {
    unit: f64,
    least: f64,
    /// The greatest value less the least; for a constant column, what was 1 before multiplying.
    range: f64,
    is_constant: bool,
    /// The weight of the cells that are not missing, and of those among them that are not stored.
    weight: f64,
    unstored_weight: f64,
}

impl Extent {
    /// Where `value` lies in the range, from 0 to 1.
    fn place(&self, value: f64) -> f64 {
        (value * self.unit - self.least) / self.range
    }
}

impl<'a> Columns<'a> {
    pub(super) fn new(rows: &'a Rows<'a>, weights: Option<&'a [f64]>, control: &'a Control) -> Result<Self> {
        let bytes = (rows.width() as u64).saturating_mul(64 * (rayon::current_num_threads() as u64 + 1));
        control.afford(bytes, "scaling so many columns", "drop the empty columns")?;
        check_weights(weights, rows.len())?;
        let given = weights.unwrap_or_default();
        let weight_unit = unit_for(given.iter().copied().fold(0.0, f64::max)) / 4.0;
        let mut columns = Self { rows, weights, weight_unit, total_weight: 0, control };
        columns.total_weight = (0..rows.len()).map(|row| fixed(columns.weight(row))).sum();
        Ok(columns)
    }

    pub(super) fn range_scalers(&self) -> Result<Vec<Affine>> {
        Ok(self.extents()?.iter().map(|extent| self.affine(extent, 0.0, 1.0)).collect())
    }

    pub(super) fn standardizers(&self) -> Result<Vec<Affine>> {
        let extents = self.extents()?;
        let means = self.averages(&extents, |_, place| place)?;
        let variances = self.averages(&extents, |column, place| (place - means[column]).powi(2))?;
        let deviation = |column: usize| if variances[column] > 0.0 { variances[column].sqrt() } else { 1.0 };
        Ok((0..means.len())
            .map(|column| self.affine(&extents[column], means[column], deviation(column)))
            .collect())
    }

    pub(super) fn means(&self) -> Result<Vec<f64>> {
        let extents = self.extents()?;
        let places = self.averages(&extents, |_, place| place)?;
        Ok(extents
            .iter()
            .zip(places)
            .map(|(extent, place)| (extent.least + place * extent.range) / extent.unit)
            .collect())
    }

    pub(super) fn inverse_frequencies(&self) -> Result<Vec<f64>> {
        let add =
            |sum: &mut i128, _, value: f64, weight| *sum += if value != 0.0 { fixed(weight) } else { 0 };
        let smoothed = |weight: i128| self.weight_unit + weight as f64 / ONE;
        let idf = |weight| (smoothed(self.total_weight) / smoothed(weight)).ln() + 1.0;
        Ok(self.fold(0, add, |a, b| a + b)?.into_iter().map(idf).collect())
    }

    fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row]) * self.weight_unit
    }

    /// The map that takes the place `center` to 0, and a stretch of `spread` ranges to 1.
    fn affine(&self, extent: &Extent, center: f64, spread: f64) -> Affine {
        let is_dense = matches!(self.rows, Rows::Dense32(_) | Rows::Dense64(_));
        let shift = if is_dense { extent.least + center * extent.range } else { 0.0 };
        let spread = if extent.is_constant { extent.range } else { spread * extent.range };
        Affine { unit: extent.unit, shift, spread }
    }

    fn extents(&self) -> Result<Vec<Extent>> {
        #[derive(Clone, Copy)]
        struct Seen {
            least: f64,
            greatest: f64,
            stored: i128,
            missing: i128,
        }
        let join = |a: Seen, b: Seen| Seen {
            least: a.least.min(b.least),
            greatest: a.greatest.max(b.greatest),
            stored: a.stored + b.stored,
            missing: a.missing + b.missing,
        };
        let add = |seen: &mut Seen, _, value: f64, weight| {
            let (stored, missing) = (fixed(weight), if value.is_nan() { fixed(weight) } else { 0 });
            *seen = join(*seen, Seen { least: value, greatest: value, stored, missing });
        };
        let seen =
            self.fold(Seen { least: f64::NAN, greatest: f64::NAN, stored: 0, missing: 0 }, add, join)?;
        let extent = |(column, mut seen): (usize, Seen)| {
            if seen.least.is_infinite() || seen.greatest.is_infinite() {
                return Err(self.infinite_cell(column));
            }
            if seen.stored < self.total_weight || seen.least.is_nan() {
                (seen.least, seen.greatest) = (seen.least.min(0.0), seen.greatest.max(0.0));
            }
            let (unit, is_constant) =
                (unit_for(seen.least.abs().max(seen.greatest.abs())), seen.least == seen.greatest);
            Ok(Extent {
                unit,
                least: seen.least * unit + 0.0,
                range: if is_constant { unit } else { seen.greatest * unit - seen.least * unit },
                is_constant,
                weight: (self.total_weight - seen.missing) as f64 / ONE,
                unstored_weight: (self.total_weight - seen.stored) as f64 / ONE,
            })
        };
        seen.into_iter().enumerate().map(extent).collect()
    }

    fn infinite_cell(&self, column: usize) -> Error {
        let mut row = usize::MAX;
        for_each_cell(self.rows, 0..self.rows.len(), |at_row, at_column, value| {
            if at_column == column && value.is_infinite() {
                row = row.min(at_row);
            }
        });
        Error::Cell { row, column, problem: "the value is infinite".into() }
    }

    /// Each column's weighted mean of `term(column, place of the cell)`, a value within -1 to 1.
    fn averages(&self, extents: &[Extent], term: impl Fn(usize, f64) -> f64 + Sync) -> Result<Vec<f64>> {
        // A missing cell gives NaN, which is 0 in fixed point.
        let add = |sum: &mut i128, column: usize, value, weight: f64| {
            *sum += fixed(weight * term(column, extents[column].place(value)));
        };
        let average = |(column, sum): (usize, i128)| {
            let extent = &extents[column];
            if extent.is_constant {
                return 0.0;
            }
            (sum as f64 / ONE + extent.unstored_weight * term(column, extent.place(0.0))) / extent.weight
        };
        Ok(self.fold(0, add, |a, b| a + b)?.into_iter().enumerate().map(average).collect())
    }

    /// Folds each column's stored cells with `add(state, column, value, weight)`, leaving out weightless rows.
    fn fold<S: Copy + Send + Sync>(
        &self,
        empty: S,
        add: impl Fn(&mut S, usize, f64, f64) + Sync,
        join: impl Fn(S, S) -> S + Sync,
    ) -> Result<Vec<S>> {
        let (count, width) = (self.rows.len(), self.rows.width());
        let share = count.div_ceil(rayon::current_num_threads()).max(1024);
        let shares = (0..count).into_par_iter().step_by(share).map(|first| {
            let mut states = vec![empty; width];
            for_each_cell(self.rows, first..count.min(first + share), |row, column, value| {
                let weight = self.weight(row);
                if weight * ONE >= 1.0 {
                    add(&mut states[column], column, value, weight);
                }
            });
            states
        });
        let joined = shares.reduce_with(|a, b| a.into_iter().zip(b).map(|(a, b)| join(a, b)).collect());
        self.control.check()?;
        Ok(joined.unwrap_or_else(|| vec![empty; width]))
    }
}
