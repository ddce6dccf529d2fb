//! From real weights to whole ones.

use super::Weight;

/// Multiplies by a power of two, which keeps whole weights exact, so that their sum is near 2^56.
pub(crate) struct Scale {
    /// Divided out first, as the whole factor may overflow.
    unit: f64,
    factor: f64,
}

impl Scale {
    /// The scale for these weights, or for weights that are all 1 and stay so.
    pub(crate) fn of(weights: Option<&[f64]>) -> Self {
        const TOTAL: f64 = (1u64 << 56) as f64;
        let Some(weights) = weights else { return Self { unit: 1.0, factor: 1.0 } };
        let unit = power_of_two_below(weights.iter().fold(f64::MIN_POSITIVE, |top, &weight| top.max(weight)));
        let total: f64 = weights.iter().map(|weight| weight / unit).sum();
        Self { unit, factor: power_of_two_below(TOTAL / total.max(f64::EPSILON)) }
    }

    pub(crate) fn apply(&self, weight: f64) -> f64 {
        weight / self.unit * self.factor
    }

    pub(crate) fn round(&self, weight: f64) -> Weight {
        (self.apply(weight) + 0.5) as Weight
    }

    pub(crate) fn undo(&self, weight: f64) -> f64 {
        weight / self.factor * self.unit
    }
}

fn power_of_two_below(value: f64) -> f64 {
    const MANTISSA: u64 = (1 << 52) - 1;
    f64::from_bits(value.to_bits() & !MANTISSA)
}
