use rand::RngExt;
use ryvas_core::{Error, Result};

use crate::Random;

/// Weights beyond these would make sums of squares overflow or vanish.
const USABLE: std::ops::RangeInclusive<f64> = 1e-100..=1e100;

pub(crate) fn check_weights(weights: Option<&[f64]>, rows: usize) -> Result<()> {
    ryvas_core::check_weights(weights, rows)?;
    let weights = weights.unwrap_or_default();
    match weights.iter().position(|weight| *weight != 0.0 && !USABLE.contains(weight)) {
        Some(row) => Err(Error::Row {
            row,
            problem: format!("its weight is {:?}, but must be 0 or from 1e-100 to 1e100", weights[row]),
        }),
        None => Ok(()),
    }
}

/// Up to `size` of the `rows` rows that have weight, each as likely as another, in rising order.
pub(crate) fn uniform_sample(
    weights: Option<&[f64]>,
    rows: usize,
    size: usize,
    random: &mut Random,
) -> Vec<u32> {
    let weighty: Vec<u32> =
        (0..rows as u32).filter(|&row| weights.is_none_or(|weights| weights[row as usize] > 0.0)).collect();
    let drawn = rand::seq::index::sample(random, weighty.len(), size.min(weighty.len()));
    let mut sample: Vec<u32> = drawn.iter().map(|at| weighty[at]).collect();
    sample.sort_unstable();
    sample
}

/// Draws rows in proportion to their shares.
pub(crate) struct Lottery {
    running_totals: Vec<f64>,
}

impl Lottery {
    pub(crate) fn new(shares: impl Iterator<Item = f64>) -> Self {
        let mut total = 0.0;
        let add = |share| {
            total += share;
            total
        };
        Self { running_totals: shares.map(add).collect() }
    }

    fn total(&self) -> f64 {
        self.running_totals.last().copied().unwrap_or(0.0)
    }

    /// Whether no row has a share.
    pub(crate) fn is_empty(&self) -> bool {
        self.total() == 0.0
    }

    pub(crate) fn draw(&self, random: &mut Random) -> u32 {
        let ticket = (random.random::<f64>() * self.total()).min(self.total().next_down());
        self.running_totals.partition_point(|&total| total <= ticket) as u32
    }
}
