//! Dense and sparse rows of either precision behind one set of operations.

use std::sync::OnceLock;

use rayon::prelude::*;
use ryvas_core::simd::{Level, level, prefetch};
use ryvas_core::{Buffer, Dense, Error, Real, Result, Rows, match_numeric};
use ryvas_metrics::screen::CodedRow;

use super::kernel::{add_scaled, squared_distance, squared_length};
use super::means::Means;
use crate::weights::check_weights;

/// Beyond this, sums of squares overflow.
const MAX_MAGNITUDE: f64 = 1e140;
/// Magnitudes whose squares single precision holds with room on both sides. Other rows are rescaled.
const PLAIN_MAGNITUDES: std::ops::Range<f64> = 1e-4..1e12;

/// The most memory for keeping the rows' 8-bit codes from round to round.
const KEPT_CODE_BYTES: usize = 16 << 20;

/// Rows as k-means sees them: each has a weight, and a factor that is applied as it is read.
pub(crate) struct Points<'a> {
    rows: Rows<'a>,
    len: usize,
    weights: Option<Buffer<'a, f64>>,
    /// One over each row's length if spherical, and 0 for an all-zero row. Else `scale`, unless that is 1.
    factors: Option<Vec<f64>>,
    /// Each row's squared length, for sparse rows only.
    norms: Vec<f64>,
    /// A point amid dense rows. Arithmetic that could cancel is done relative to it.
    origin: Vec<f64>,
    /// The power of two that takes the caller's units to ours.
    scale: f64,
    is_spherical: bool,
    /// Each row's code once it is made, where rows are visited again and again.
    codes: Option<OnceLock<Vec<OnceLock<CodedRow>>>>,
    /// The level for which rows and centres are coded.
    pub(super) level: Level,
}

/// Matches the rows of [`Points`], which are numeric.
macro_rules! match_rows {
    ($points:expr, $dense:pat => $if_dense:expr, $sparse:pat => $if_sparse:expr $(,)?) => {
        ryvas_core::match_numeric!($points.rows(), $dense => $if_dense, $sparse => $if_sparse,
            _ => unreachable!("`Points::new` accepts numeric rows only"))
    };
}
pub(super) use match_rows;

impl<'a> Points<'a> {
    /// Checks the input, and any `centers` of the caller's that it will be measured against.
    pub(crate) fn new(
        rows: Rows<'a>,
        weights: Option<&'a [f64]>,
        is_spherical: bool,
        centers: Option<&Dense<'_, f64>>,
    ) -> Result<Self> {
        let mut magnitude = match_numeric!(&rows, dense => dense.check_finite(), sparse => sparse.check_finite(),
            _ => Err(Error::input("k-means needs numeric rows; kmedoids takes categories, mixed columns and bits")))?;
        check_weights(weights, rows.len())?;
        if rows.width() == 0 {
            return Err(Error::input("the rows have no columns"));
        }
        if let Some(centers) = centers {
            if centers.width() != rows.width() {
                let (theirs, ours) = (centers.width(), rows.width());
                return Err(Error::input(format!(
                    "the centres have {theirs} columns, but the rows have {ours}"
                )));
            }
            magnitude = magnitude.max(centers.check_finite()?);
        }
        let mut weights = weights.map(Buffer::from);
        let (scale, factors) = if is_spherical {
            let factors = unit_factors(&rows)?;
            if factors.contains(&0.0) {
                let weight = |row: usize| weights.as_ref().map_or(1.0, |weights| weights[row]);
                let kept = (0..rows.len()).map(|row| if factors[row] == 0.0 { 0.0 } else { weight(row) });
                weights = Some(kept.collect::<Vec<_>>().into());
            }
            (1.0, Some(factors))
        } else {
            let scale = scale_for(magnitude)?;
            (scale, (scale != 1.0).then(|| vec![scale; rows.len()]))
        };
        let (len, norms, origin) = (rows.len(), Vec::new(), Vec::new());
        Ok(Self {
            rows,
            len,
            weights,
            factors,
            norms,
            origin,
            scale,
            is_spherical,
            codes: None,
            level: level(),
        }
        .measured())
    }

    /// Copies some rows, with new weights.
    pub(super) fn select(&self, chosen: &[u32], weights: Vec<f64>) -> Points<'static> {
        let factors = self.factors.as_ref().map(|all| chosen.iter().map(|&row| all[row as usize]).collect());
        self.stand_in(self.rows.select(chosen), weights, factors)
    }

    /// Other numeric rows in the same units.
    pub(super) fn stand_in(
        &self,
        rows: Rows<'static>,
        weights: Vec<f64>,
        factors: Option<Vec<f64>>,
    ) -> Points<'static> {
        let (len, weights, norms, origin) = (rows.len(), Some(weights.into()), Vec::new(), Vec::new());
        Points {
            rows,
            len,
            weights,
            factors,
            norms,
            origin,
            scale: self.scale,
            is_spherical: self.is_spherical,
            codes: None,
            level: self.level,
        }
        .measured()
        .revisited()
    }

    /// Says that there will be many passes over the rows.
    pub(crate) fn revisited(self) -> Self {
        Self {
            codes: (self.len.saturating_mul(self.width() + 80) <= KEPT_CODE_BYTES).then(OnceLock::new),
            ..self
        }
    }

    pub(super) fn kept_codes(&self) -> Option<&[OnceLock<CodedRow>]> {
        Some(self.codes.as_ref()?.get_or_init(|| vec![OnceLock::new(); self.len]))
    }

    fn measured(mut self) -> Self {
        let rows = (0..self.len).into_par_iter().with_min_len(4096);
        match_rows!(self,
            dense => self.origin = self.median_of_few(dense),
            sparse => self.norms = rows.map(|row| squared_length(sparse.row(row).1, self.factor(row))).collect(),
        );
        self
    }

    /// A median, since one wild row would drag a mean away from all the others.
    fn median_of_few<T: Real>(&self, dense: &Dense<'_, T>) -> Vec<f64> {
        const FEW: usize = 15;
        let mut values = Vec::with_capacity(FEW);
        let median = |column: usize| {
            let rows = (0..self.len).step_by(self.len.div_ceil(FEW).max(1));
            values.clear();
            values.extend(rows.map(|row| dense.row(row)[column].to_f64() * self.factor(row)));
            values.sort_unstable_by(f64::total_cmp);
            values.get(values.len() / 2).copied().unwrap_or(0.0)
        };
        (0..dense.width()).map(median).collect()
    }

    #[inline(always)]
    pub(super) fn rows(&self) -> &Rows<'a> {
        &self.rows
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(super) fn width(&self) -> usize {
        self.rows.width()
    }

    /// The mean number of stored values in a row, rounded up.
    pub(super) fn cells_per_row(&self) -> usize {
        match_rows!(self, dense => dense.width(), sparse => sparse.values().len().div_ceil(self.len.max(1)).max(1))
    }

    pub(super) fn is_sparse(&self) -> bool {
        match_rows!(self, _ => false, _ => true)
    }

    pub(super) fn is_spherical(&self) -> bool {
        self.is_spherical
    }

    pub(crate) fn scale(&self) -> f64 {
        self.scale
    }

    /// A squared distance in the caller's units.
    pub(super) fn unscale_squared(&self, squared: f64) -> f64 {
        squared / self.scale / self.scale
    }

    pub(super) fn origin(&self) -> &[f64] {
        &self.origin
    }

    #[inline(always)]
    pub(super) fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    pub(super) fn total_weight(&self) -> f64 {
        self.weights.as_ref().map_or(self.len as f64, |weights| weights.iter().sum())
    }

    #[inline(always)]
    pub(super) fn factor(&self, row: usize) -> f64 {
        self.factors.as_ref().map_or(1.0, |factors| factors[row])
    }

    /// Each row's factor, unless all are 1.
    #[inline(always)]
    pub(super) fn factors(&self) -> Option<&[f64]> {
        self.factors.as_deref()
    }

    /// A sparse row's squared length.
    #[inline(always)]
    pub(super) fn norm(&self, row: usize) -> f64 {
        self.norms[row]
    }

    /// The squared distance from a row to a centre: the one verdict on which every assignment rests.
    #[inline(always)]
    pub(super) fn squared(&self, row: usize, means: &Means, center: usize) -> f64 {
        let (factor, values) = (self.factor(row), means.center(center));
        match_rows!(self,
            dense => squared_distance(&dense.values()[row * values.len()..][..values.len()], factor, values),
            sparse => sparse_squared(sparse.row(row), factor, values, self.norms[row] + means.norm(center)),
        )
    }

    /// Each row's squared distance to its centre.
    pub(super) fn squared_to_own(&self, means: &Means, labels: &[u32]) -> Vec<f64> {
        let (mut squared, size) = (vec![0.0; labels.len()], (1 << 18) / (self.cells_per_row() + 8) + 1);
        squared.par_chunks_mut(size).zip(labels.par_chunks(size)).enumerate().for_each(
            |(chunk, (squared, labels))| {
                self.squared_each(means, (chunk * size..).zip(labels.iter().copied()), squared);
            },
        );
        squared
    }

    /// [`Points::squared`] for many pairs of a row and a centre.
    #[inline]
    pub(super) fn squared_each(
        &self,
        means: &Means,
        pairs: impl Iterator<Item = (usize, u32)>,
        squared: &mut [f64],
    ) {
        let pairs = squared.iter_mut().zip(pairs);
        match_rows!(self,
            dense => {
                let (values, width) = (dense.values(), dense.width());
                for (squared, (row, center)) in pairs {
                    *squared = squared_distance(&values[row * width..][..width], self.factor(row), means.center(center as usize));
                }
            },
            _ => pairs.for_each(|(squared, (row, center))| *squared = self.squared(row, means, center as usize)),
        );
    }

    /// The sum of one value for each row, by weight.
    pub(super) fn weighted_sum(&self, values: &[f64]) -> f64 {
        values.iter().enumerate().map(|(row, value)| value * self.weight(row)).sum()
    }

    /// Adds `times` a row to `sum`.
    #[inline(always)]
    pub(super) fn add_to(&self, sum: &mut [f64], row: usize, times: f64) {
        let factor = self.factor(row) * times;
        match_rows!(self,
            dense => add_scaled(sum, &dense.values()[row * sum.len()..][..sum.len()], factor),
            sparse => {
                let (columns, values) = sparse.row(row);
                for (&column, value) in columns.iter().zip(values) {
                    sum[column as usize] += value.to_f64() * factor;
                }
            },
        );
    }

    /// Says that a row will be read soon.
    #[inline(always)]
    pub(super) fn prefetch(&self, row: usize) {
        match_rows!(self, dense => prefetch(&dense.values()[row * dense.width()..][..dense.width()]), _ => ());
    }

    /// A row with every cell stored.
    pub(super) fn point(&self, row: usize) -> Vec<f64> {
        let mut point = vec![0.0; self.width()];
        self.add_to(&mut point, row, 1.0);
        point
    }

    /// Centres at these rows.
    pub(super) fn means_at(&self, rows: &[u32]) -> Means {
        let mut values = vec![0.0; rows.len() * self.width()];
        for (center, &row) in values.chunks_exact_mut(self.width()).zip(rows) {
            self.add_to(center, row as usize, 1.0);
        }
        Means::new(values, self.width())
    }

    /// The caller's centres in our units.
    pub(super) fn means_from(&self, centers: &Dense<'_, f64>) -> Means {
        Means::new(centers.values().iter().map(|value| value * self.scale).collect(), centers.width())
    }
}

fn sparse_squared<T: Real>(
    (columns, values): (&[u32], &[T]),
    factor: f64,
    center: &[f64],
    norms: f64,
) -> f64 {
    let products =
        columns.iter().zip(values).map(|(&column, value)| value.to_f64() * factor * center[column as usize]);
    let squared = norms - 2.0 * products.sum::<f64>();
    // What is left of a row's distance to its own copy is rounding.
    if squared > norms * f64::EPSILON * (columns.len() + 8) as f64 { squared } else { 0.0 }
}

fn scale_for(magnitude: f64) -> Result<f64> {
    if magnitude > MAX_MAGNITUDE {
        return Err(Error::input(format!(
            "values as large as {magnitude:e} overflow when squared; scale the columns first"
        )));
    }
    if magnitude == 0.0 || PLAIN_MAGNITUDES.contains(&magnitude) {
        return Ok(1.0);
    }
    Ok(2f64.powi((30 - magnitude.log2() as i32).min(1000)))
}

/// One over each row's length, or 0 if it has none.
pub(super) fn unit_factors(rows: &Rows<'_>) -> Result<Vec<f64>> {
    fn factor<T: Real>(values: &[T]) -> f64 {
        let scale = match squared_length(values, 1.0) {
            1e-200..1e200 => 1.0,
            ..1.0 => 2f64.powi(700),
            _ => 2f64.powi(-700),
        };
        let length = squared_length(values, scale).sqrt();
        if length > 0.0 { scale / length } else { 0.0 }
    }
    let factor = |row| match_numeric!(rows, dense => factor(dense.row(row)), sparse => factor(sparse.row(row).1), _ => 0.0);
    let factors: Vec<f64> = (0..rows.len()).into_par_iter().with_min_len(4096).map(factor).collect();
    match factors.iter().position(|&factor| factor > 1e290) {
        Some(row) => Err(Error::Row {
            row,
            problem: "it is too short to have a direction; scale the rows first".into(),
        }),
        None => Ok(factors),
    }
}
