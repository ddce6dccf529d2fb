//! A range of values, and round numbers along it.

use crate::text::rounded;

/// A range that is never empty. It is kept by its middle, as the length of one of all floats would overflow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Axis {
    pub(crate) middle: f64,
    pub(crate) half: f64,
}

impl Axis {
    /// The least range that holds the finite `values`.
    pub(crate) fn over(values: impl IntoIterator<Item = f64>) -> Self {
        let finite = values.into_iter().filter(|value| value.is_finite());
        let ends = finite.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (low, high) = ends.unwrap_or_default();
        let (middle, half) = (low / 2.0 + high / 2.0, high / 2.0 - low / 2.0);
        let half = if half > 0.0 { half.max(middle.abs() * 1e-14) } else { (middle.abs() / 10.0).max(1.0) };
        Self { middle, half: half.max(1e-320) }
    }

    /// From 0 to a little over the greatest of `values`.
    pub(crate) fn from_zero(values: impl IntoIterator<Item = f64>) -> Self {
        let top = values.into_iter().filter(|value| value.is_finite()).fold(0.0, f64::max);
        Self::over([0.0, if top > 0.0 { (1.05 * top).min(f64::MAX) } else { 1.0 }])
    }

    /// The same middle, and `factor` times the length.
    pub(crate) fn widened(self, factor: f64) -> Self {
        Self { half: (self.half * factor).min(f64::MAX), ..self }
    }

    /// 0 at the low end, 1 at the high end.
    pub(crate) fn share(&self, value: f64) -> f64 {
        0.5 + (value / 2.0 - self.middle / 2.0) / self.half
    }

    /// At most about `most` round values, each with its label. Steps are at least `least_step`.
    pub(crate) fn ticks(&self, most: usize, least_step: f64) -> Vec<(f64, String)> {
        let rough = (self.half / most as f64 * 2.0).max(least_step);
        // Parsed, because powers of ten near the ends of the range do not survive `powi`.
        let power = rough.log10().floor();
        let mut steps =
            [1, 2, 5, 10].iter().filter_map(|digit| format!("{digit}e{power}").parse::<f64>().ok());
        let step = steps.find(|&step| step >= rough).unwrap_or(rough);
        let first = (self.middle / step - self.half / step - 1e-9).ceil();
        let values = (0..=most + 1).map(|at| (first + at as f64) * step);
        values
            .filter(|&value| (-1e-9..1.0 + 1e-9).contains(&self.share(value)))
            .map(|value| (value, rounded(value, step)))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(low: f64, high: f64) -> Vec<String> {
        Axis::over([low, high]).ticks(5, 0.0).into_iter().map(|tick| tick.1).collect()
    }

    #[test]
    fn ticks_are_round_and_distinct_at_any_magnitude() {
        assert_eq!(labels(-0.25, 0.7), ["−0.2", "0", "0.2", "0.4", "0.6"]);
        assert_eq!(labels(100_000.0, 100_001.0)[..2], ["100,000.0", "100,000.2"]);
        assert_eq!(labels(-1.7e308, 1.7e308), ["−1e308", "0", "1e308"]);
        assert_eq!(labels(0.5e-308, 4.5e-308), ["1e-308", "2e-308", "3e-308", "4e-308"]);
        assert_eq!(labels(3.0, 3.0), ["2.0", "2.5", "3.0", "3.5", "4.0"]);
    }
}
