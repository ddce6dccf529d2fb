//! Cell-by-cell changes to rows, fitted once and applied to any rows with the same columns.

mod cells;
mod statistics;

use ryvas_core::{Control, Error, Result, Rows, require};

use self::cells::{RowEdit, edit_rows};
use self::statistics::Columns;
use crate::numeric::{as_numbers, check_width, unit_for};

/// A way to put rows on a common scale.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "kebab-case"))]
pub enum Scale {
    /// Leaves the rows as they are.
    #[default]
    None,
    /// Each column gets mean 0 and standard deviation 1. Sparse rows are not shifted, so they stay sparse.
    Standard,
    /// Each column runs from 0 to 1. Sparse rows are not shifted, so they stay sparse.
    Range,
    /// Each row gets Euclidean length 1. A row of zeros stays as it is.
    Unit,
    /// Counts times `ln((1 + rows) / (1 + rows with the term)) + 1`, then unit length, as in scikit-learn.
    Tfidf,
    /// TF-IDF of `1 + ln(count)`, so that a repeated term does not swamp the others.
    LogTfidf,
}

/// A fitted change to rows. It keeps their precision, and does not depend on their order.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(remote = "Self"))]
pub struct Transform(Step);

ryvas_core::checked_serde!(Transform);

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
enum Step {
    Keep,
    Unit,
    Affine(Vec<Affine>),
    Weights(Vec<f64>),
    Fill(Vec<f64>),
    Tfidf { idf: Vec<f64>, logarithmic: bool },
}

/// Maps `x` to `(x * unit - shift) / spread`. The unit is a power of two that keeps the difference finite.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Affine {
    unit: f64,
    shift: f64,
    spread: f64,
}

impl Transform {
    /// Fits `scale` to `rows`, whose weights count as copies.
    ///
    /// Standard and range scaling pass over missing (NaN) cells and leave them missing. They turn a constant
    /// column of dense rows into zeros.
    pub fn fit(
        scale: Scale,
        rows: &Rows<'_>,
        row_weights: Option<&[f64]>,
        control: &Control,
    ) -> Result<Self> {
        if scale == Scale::None {
            return Ok(Self(Step::Keep));
        }
        let rows = as_numbers(rows.view(), "scaling")?;
        let columns = || Columns::new(&rows, row_weights, control);
        let step = match scale {
            Scale::None | Scale::Unit => Step::Unit,
            Scale::Standard => Step::Affine(columns()?.standardizers()?),
            Scale::Range => Step::Affine(columns()?.range_scalers()?),
            Scale::Tfidf | Scale::LogTfidf => {
                Step::Tfidf { idf: columns()?.inverse_frequencies()?, logarithmic: scale == Scale::LogTfidf }
            }
        };
        Self(step).checked()
    }

    /// Replaces each missing (NaN) cell with its column's mean in `rows`, or with 0 if all are missing.
    pub fn fill_means(rows: &Rows<'_>, row_weights: Option<&[f64]>, control: &Control) -> Result<Self> {
        let rows = as_numbers(rows.view(), "filling in means")?;
        Self(Step::Fill(Columns::new(&rows, row_weights, control)?.means()?)).checked()
    }

    /// Multiplies each column by its weight. Mixed rows carry the weights to Gower's distance instead.
    pub fn column_weights(weights: Vec<f64>) -> Result<Self> {
        Self(Step::Weights(weights)).checked()
    }

    fn checked(self) -> Result<Self> {
        let is_positive = |value: f64| value > 0.0 && value.is_finite();
        let is_sound = match &self.0 {
            Step::Keep | Step::Unit => true,
            Step::Affine(maps) => maps
                .iter()
                .all(|map| is_positive(map.unit) && is_positive(map.spread) && map.shift.is_finite()),
            Step::Fill(means) => means.iter().all(|mean| mean.is_finite()),
            Step::Tfidf { idf, .. } => idf.iter().all(|&weight| is_positive(weight)),
            Step::Weights(weights) => {
                let in_range = weights.iter().all(|&weight| weight == 0.0 || is_positive(weight));
                require(in_range, "column_weights", "must be finite and at least 0")?;
                require(weights.iter().any(|&weight| weight > 0.0), "column_weights", "must not all be 0")?;
                true
            }
        };
        require(is_sound, "scale", "holds a value out of range; fit it again")?;
        Ok(self)
    }

    /// Changes `rows`, in place if they are owned. Bits come back as sparse rows.
    pub fn apply<'a>(&self, rows: Rows<'a>) -> Result<Rows<'a>> {
        let rows = match (&self.0, rows) {
            (Step::Keep, rows) => return Ok(rows),
            (Step::Weights(weights), Rows::Mixed(rows)) => {
                return Ok(rows.with_weights(weights.clone())?.into());
            }
            (_, rows) => as_numbers(rows, "scaling")?,
        };
        let width = match &self.0 {
            Step::Keep | Step::Unit => rows.width(),
            Step::Affine(maps) => maps.len(),
            Step::Weights(values) | Step::Fill(values) | Step::Tfidf { idf: values, .. } => values.len(),
        };
        check_width(&rows, width)?;
        let moves_zero = matches!(&self.0, Step::Affine(maps) if maps.iter().any(|map| map.shift != 0.0));
        if moves_zero && matches!(rows, Rows::Sparse32(_) | Rows::Sparse64(_)) {
            return Err(Error::input(
                "this scaling was fitted to dense rows; give the new rows as dense too",
            ));
        }
        edit_rows(rows, width, &self.0)
    }
}

impl RowEdit for Step {
    fn edit(&self, columns: &[u32], values: &mut [f64]) -> Result<(), (usize, &'static str)> {
        let refuse = |values: &[f64], is_bad: fn(f64) -> bool, problem| {
            values.iter().position(|&value| is_bad(value)).map_or(Ok(()), |at| Err((at, problem)))
        };
        if matches!(self, Self::Unit | Self::Tfidf { .. }) {
            refuse(values, |value| !value.is_finite(), "the value is missing or not finite")?;
        }
        match self {
            Self::Keep => {}
            Self::Unit => normalize(values),
            Self::Affine(maps) => {
                map(columns, values, maps, |x, map| (x * map.unit - map.shift) / map.spread)
            }
            Self::Weights(weights) => map(columns, values, weights, |x, weight| x * weight),
            Self::Fill(means) => map(columns, values, means, |x, mean| if x.is_nan() { mean } else { x }),
            Self::Tfidf { idf, logarithmic } => {
                refuse(values, |count| count < 0.0, "TF-IDF needs counts, and this value is negative")?;
                // Under 1 the logarithm would go negative, so a fraction counts as itself.
                for count in values.iter_mut().filter(|count| *logarithmic && **count > 1.0) {
                    *count = 1.0 + count.ln();
                }
                let unit = unit_for(greatest(values));
                map(columns, values, idf, |count, idf| count * unit * idf);
                normalize(values);
            }
        }
        Ok(())
    }
}

fn map<P: Copy>(columns: &[u32], values: &mut [f64], by_column: &[P], change: impl Fn(f64, P) -> f64) {
    for (value, &column) in values.iter_mut().zip(columns) {
        *value = change(*value, by_column[column as usize]);
    }
}

fn greatest(values: &[f64]) -> f64 {
    f64::from_bits(values.iter().map(|value| value.abs().to_bits()).max().unwrap_or(0))
}

fn normalize(values: &mut [f64]) {
    let unit = unit_for(greatest(values));
    let length = values.iter().map(|value| (value * unit).powi(2)).sum::<f64>().sqrt();
    if length > 0.0 {
        values.iter_mut().for_each(|value| *value = *value * unit / length);
    }
}
