use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rayon::prelude::*;

use crate::{Error, Meaning, Real, Result, Rows, match_numeric};

/// The number of pairs among `rows` rows.
pub fn condensed_len(rows: usize) -> u64 {
    rows as u64 * (rows as u64).saturating_sub(1) / 2
}

/// Where SciPy's condensed matrix of `rows` rows holds the pair `low < high`.
#[inline]
pub fn condensed_position(rows: usize, low: usize, high: usize) -> u64 {
    let (rows, low, high) = (rows as u64, low as u64, high as u64);
    low * (2 * rows - low - 1) / 2 + (high - low - 1)
}

/// A full matrix of distances or similarities, square or condensed. A sparse one is a [`Graph`](crate::Graph).
#[derive(Clone, Debug, PartialEq)]
pub struct Pairwise<'a> {
    values: Rows<'a>,
    rows: usize,
    is_square: bool,
    /// Whether the matrix is square and symmetric to the bit, so that a row can be read in one piece.
    is_mirrored: bool,
    meaning: Meaning,
}

impl<'a> Pairwise<'a> {
    /// A matrix from dense values: n rows of n, or one row or column in SciPy's condensed order.
    ///
    /// The values must be finite and symmetric to rounding, and distances at least 0. Only the upper
    /// triangle is used.
    pub fn new(values: impl Into<Rows<'a>>, meaning: Meaning) -> Result<Self> {
        let values = values.into();
        let (height, width) = (values.len(), values.width());
        let rows = if height == width && height > 1 { height } else { (2 * height * width).isqrt() + 1 };
        let is_condensed = height.min(width) == 1 && condensed_len(rows) == (height * width) as u64;
        let matrix = Self { values, rows, is_square: !is_condensed, is_mirrored: false, meaning };
        let is_mirrored = match &matrix.values {
            _ if height != width && !is_condensed => Err(Error::input(format!(
                "a matrix of {height} x {width} values is neither square nor a condensed list of all pairs"
            ))),
            Rows::Dense32(values) => matrix.check(values.values()),
            Rows::Dense64(values) => matrix.check(values.values()),
            _ => Err(Error::input("a full matrix needs dense numbers")),
        }?;
        Ok(Self { is_mirrored, ..matrix })
    }

    /// Tells whether the matrix is mirrored.
    fn check<T: Real>(&self, values: &[T]) -> Result<bool> {
        const BLOCK: usize = 64;
        let scale =
            values.iter().take(self.rows).fold(0.0, |scale: f64, value| scale.max(value.to_f64().abs()));
        // Matrices computed through dot products are asymmetric in their last digits.
        let tolerance = |value: f64| 1e-5 * value.abs().max(scale);
        let is_mirrored = AtomicBool::new(self.is_square);
        let fault = |first: usize, second: usize| {
            let value = values[self.position(first, second)].to_f64();
            let mirror = if self.is_square { values[second * self.rows + first].to_f64() } else { value };
            if value == mirror && (0.0..f64::INFINITY).contains(&value) {
                return None;
            }
            if value != mirror && is_mirrored.load(Relaxed) {
                is_mirrored.store(false, Relaxed);
            }
            let problem = if !(value.is_finite() && mirror.is_finite()) {
                "their value in the matrix is missing or not finite".into()
            } else if (value - mirror).abs() > tolerance(value) {
                format!("the matrix is not symmetric: it holds {value} one way and {mirror} the other")
            } else if self.meaning == Meaning::Distance && value < -tolerance(value) {
                format!("their distance {value} is negative")
            } else {
                return None;
            };
            Some(Error::Pair { first, second, problem })
        };
        let fault = (0..self.rows.div_ceil(BLOCK)).into_par_iter().find_map_first(|block| {
            (block * BLOCK..self.rows).find_map(|second| {
                (block * BLOCK..second.min((block + 1) * BLOCK)).find_map(|first| fault(first, second))
            })
        });
        fault.map_or(Ok(is_mirrored.into_inner()), Err)
    }

    #[inline]
    fn position(&self, low: usize, high: usize) -> usize {
        if self.is_square {
            low * self.rows + high
        } else {
            condensed_position(self.rows, low, high) as usize
        }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.rows
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.rows == 0
    }

    /// What the values are.
    pub fn meaning(&self) -> Meaning {
        self.meaning
    }

    /// Borrows the matrix.
    pub fn view(&self) -> Pairwise<'_> {
        Pairwise { values: self.values.view(), ..*self }
    }

    /// The stored value for two different rows.
    #[inline]
    pub fn get(&self, first: usize, second: usize) -> f64 {
        let mut value = [0.0];
        self.gather(first, &[second as u32], &mut value);
        value[0]
    }

    /// The stored values for `row` and each of `others`. That of a row and itself is arbitrary.
    #[inline]
    pub fn gather(&self, row: usize, others: &[u32], out: &mut [f64]) {
        match_numeric!(&self.values, dense => {
            let values = dense.values();
            // The loop has no branch on the data, so its cache misses overlap.
            for (value, &other) in out.iter_mut().zip(others) {
                let (low, high) = (row.min(other as usize), row.max(other as usize));
                let at = if self.is_mirrored { row * self.rows + other as usize } else { self.position(low, high.max(low + 1)) };
                *value = values[at.min(values.len() - 1)].to_f64();
            }
        }, _ => (), _ => ());
    }
}
