use rayon::prelude::*;
use ryvas_core::{Control, Dense, Error, Result, Rows, vectorized};

use super::block::{BLOCK, Block, Gaussian, Input};
use super::params::Covariance;

/// Weighted Gaussians, which take new rows.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(remote = "Self"))]
pub struct Mixture {
    covariance: Covariance,
    weights: Vec<f64>,
    means: Dense<'static, f64>,
    covariances: Dense<'static, f64>,
}

ryvas_core::checked_serde!(Mixture);

/// A row's likeliest component.
#[derive(Clone, Copy, Default)]
pub(super) struct Verdict {
    pub(super) component: u32,
    pub(super) probability: f64,
    pub(super) log_density: f64,
}

impl Mixture {
    pub(super) fn new(
        covariance: Covariance,
        weights: Vec<f64>,
        means: Dense<'static, f64>,
        covariances: Dense<'static, f64>,
    ) -> Result<Self> {
        Self { covariance, weights, means, covariances }.checked()
    }

    fn checked(self) -> Result<Self> {
        let (k, cells) = (self.weights.len(), self.covariance.cells(self.means.width()));
        if k == 0 || (self.means.len(), self.covariances.len(), self.covariances.width()) != (k, k, cells) {
            return Err(Error::input("a mixture needs a weight, a mean and a covariance for each component"));
        }
        let are_finite = self.means.check_finite().and(self.covariances.check_finite()).is_ok();
        if !are_finite || !self.weights.iter().all(|weight| (0.0..=1.0).contains(weight)) {
            return Err(Error::input("a mixture's values must be finite, and its weights from 0 to 1"));
        }
        Ok(self)
    }

    /// The shapes that the components may take.
    pub fn covariance(&self) -> Covariance {
        self.covariance
    }

    /// Each component's share of the rows.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// One row for each component.
    pub fn means(&self) -> &Dense<'static, f64> {
        &self.means
    }

    /// One row for each component: its matrix if full or tied, and else the matrix's diagonal.
    pub fn covariances(&self) -> &Dense<'static, f64> {
        &self.covariances
    }

    /// The number of free parameters.
    pub fn parameters(&self) -> usize {
        let (k, width) = (self.weights.len(), self.means.width());
        let shapes = match self.covariance {
            Covariance::Full => k * width * (width + 1) / 2,
            Covariance::Tied => width * (width + 1) / 2,
            Covariance::Diagonal => k * width,
            Covariance::Spherical => k,
        };
        k - 1 + k * width + shapes
    }

    /// The cluster of each new row: its likeliest component.
    pub fn assign<'a>(&self, rows: impl Into<Rows<'a>>, control: &Control) -> Result<Vec<i32>> {
        Ok(self
            .verdicts(Input::new(&rows.into(), None)?, control)?
            .iter()
            .map(|verdict| verdict.component as i32)
            .collect())
    }

    /// The logarithm of the mixture's density at each row.
    pub fn log_densities<'a>(&self, rows: impl Into<Rows<'a>>, control: &Control) -> Result<Vec<f64>> {
        Ok(self
            .verdicts(Input::new(&rows.into(), None)?, control)?
            .iter()
            .map(|verdict| verdict.log_density)
            .collect())
    }

    /// For each row, the probability that it is of each component.
    pub fn probabilities<'a>(
        &self,
        rows: impl Into<Rows<'a>>,
        control: &Control,
    ) -> Result<Dense<'static, f64>> {
        let (rows, k) = (rows.into(), self.weights.len());
        let bytes = (rows.len() as u64 * 8).saturating_mul(k as u64);
        control.afford(bytes, "a probability for each row and component", "take fewer rows at a time")?;
        let write = |block: &Block, lane: usize, out: &mut [f64]| {
            out.iter_mut().zip(&block.shares).for_each(|(out, shares)| *out = shares.0[lane])
        };
        Dense::new(self.for_each_row(Input::new(&rows, None)?, k, control, write)?, k)
    }

    pub(super) fn verdicts(&self, input: Input<'_>, control: &Control) -> Result<Vec<Verdict>> {
        self.for_each_row(input, 1, control, |block, lane, out: &mut [Verdict]| {
            let shares = (0..).zip(&block.shares).map(|(component, shares)| (component, shares.0[lane]));
            let (component, probability) =
                shares.fold((0, 0.0), |best, next| if next.1 > best.1 { next } else { best });
            out[0] = Verdict { component, probability, log_density: block.log_densities.0[lane] };
        })
    }

    /// Lets `write` fill `count` values for each row from its block and lane.
    fn for_each_row<T: Copy + Default + Send>(
        &self,
        input: Input<'_>,
        count: usize,
        control: &Control,
        write: impl Fn(&Block, usize, &mut [T]) + Sync,
    ) -> Result<Vec<T>> {
        let (width, given) = (self.means.width(), input.rows.width());
        if width != given {
            return Err(Error::input(format!("the mixture has {width} columns, but the rows have {given}")));
        }
        let (gaussians, mut values) = (self.gaussians()?, vec![T::default(); input.rows.len() * count]);
        let blocks = values.par_chunks_mut(BLOCK * count).enumerate().with_min_len(16);
        blocks.try_for_each_init(
            || Block::new(width, gaussians.len()),
            |block, (at, values)| {
                block.load(input, at * BLOCK..at * BLOCK + values.len() / count);
                vectorized!(simd => block.expect(simd, &gaussians));
                values.chunks_exact_mut(count).enumerate().for_each(|(lane, out)| write(block, lane, out));
                control.check()
            },
        )?;
        Ok(values)
    }

    /// These components first, then the others.
    pub(super) fn starting_with(self, first: &[i32]) -> Self {
        let others = (0..self.weights.len() as i32).filter(|component| !first.contains(component));
        let order: Vec<u32> = first.iter().copied().chain(others).map(|component| component as u32).collect();
        let weights = order.iter().map(|&component| self.weights[component as usize]).collect();
        Self {
            weights,
            means: self.means.select(&order),
            covariances: self.covariances.select(&order),
            ..self
        }
    }

    pub(super) fn gaussians(&self) -> Result<Vec<Gaussian<'_>>> {
        let width = self.means.width();
        let components =
            (0..self.weights.len()).into_par_iter().with_min_len((1 << 16) / width.saturating_pow(3) + 1);
        let gaussians = components.map(|component| {
            let covariance = self.covariances.row(component);
            let (whitening, log_determinant) = if self.covariance.is_matrix() {
                inverse_cholesky(covariance, width)
            } else {
                (
                    covariance.iter().map(|variance| variance.sqrt().recip()).collect(),
                    covariance.iter().map(|variance| variance.ln()).sum(),
                )
            };
            let log_weight = self.weights[component].max(f64::MIN_POSITIVE).ln();
            let log_peak = log_weight - (width as f64 * std::f64::consts::TAU.ln() + log_determinant) / 2.0;
            ryvas_core::require(log_peak.is_finite(), "ridge", "is too small: a component has no volume")?;
            Ok(Gaussian { mean: self.means.row(component), whitening, log_peak })
        });
        gaussians.collect()
    }
}

/// For `matrix` = L Lᵀ, the lower triangle of L⁻¹, and the matrix's log determinant. That is not finite
/// unless the matrix is positive definite.
fn inverse_cholesky(matrix: &[f64], width: usize) -> (Vec<f64>, f64) {
    let (mut inverse, mut log_determinant): (Vec<f64>, f64) = (Vec::new(), 0.0);
    let span = |row: usize| row * (row + 1) / 2..(row + 1) * (row + 2) / 2;
    for (row, values) in matrix.chunks_exact(width).enumerate() {
        // Row by row: the next column less its regression on the earlier ones, at variance 1.
        let (mut residual, mut variance) = (vec![0.0; row + 1], values[row]);
        for earlier in (0..row).map(|earlier| &inverse[span(earlier)]) {
            let along: f64 = earlier.iter().zip(values).map(|(factor, value)| factor * value).sum();
            residual.iter_mut().zip(earlier).for_each(|(residual, factor)| *residual -= along * factor);
            variance -= along * along;
        }
        residual[row] = 1.0;
        inverse.extend(residual.iter().map(|residual| residual / variance.sqrt()));
        log_determinant += variance.ln();
    }
    (inverse, log_determinant)
}
