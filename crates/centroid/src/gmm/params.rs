use ryvas_core::{DEFAULT_SEED, Result, require};

/// The shapes that the components of a mixture may take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "kebab-case"))]
pub enum Covariance {
    /// Each its own ellipsoid.
    #[default]
    Full,
    /// One ellipsoid for all.
    Tied,
    /// Each its own ellipsoid along the axes.
    Diagonal,
    /// Each its own ball.
    Spherical,
}

impl Covariance {
    pub(super) fn is_matrix(self) -> bool {
        matches!(self, Self::Full | Self::Tied)
    }

    /// The values that are stored for one component.
    pub(super) fn cells(self, width: usize) -> usize {
        if self.is_matrix() { width.saturating_mul(width) } else { width }
    }
}

/// The parameters of [`gmm`](super::gmm).
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(remote = "Self", deny_unknown_fields))]
pub struct Gmm {
    pub(super) k: usize,
    pub(super) covariance: Covariance,
    pub(super) restarts: usize,
    pub(super) max_rounds: usize,
    pub(super) tolerance: f64,
    pub(super) ridge: f64,
    pub(super) sample: Option<usize>,
    pub(super) seed: u64,
}

ryvas_core::checked_serde!(Gmm);

impl Gmm {
    /// `k` components with full covariances.
    pub fn new(k: usize) -> Result<Self> {
        let (covariance, seed) = (Covariance::Full, DEFAULT_SEED);
        Self { k, covariance, restarts: 1, max_rounds: 100, tolerance: 1e-4, ridge: 1e-6, sample: None, seed }
            .checked()
    }

    fn checked(self) -> Result<Self> {
        require(self.k > 0, "k", "must be at least 1")?;
        require(self.restarts > 0, "restarts", "must be at least 1")?;
        require(
            (0.0..f64::INFINITY).contains(&self.tolerance),
            "tolerance",
            "must be a number of at least 0",
        )?;
        require(self.ridge > 0.0 && self.ridge <= 1.0, "ridge", "must be above 0 and at most 1")?;
        require(self.sample.is_none_or(|sample| sample >= self.k), "sample", "must be at least k")?;
        Ok(self)
    }

    /// The number of components.
    pub fn k(&self) -> usize {
        self.k
    }

    /// Another number of components.
    pub fn with_k(self, k: usize) -> Result<Self> {
        Self { k, ..self }.checked()
    }

    /// The shapes that components may take.
    pub fn with_covariance(self, covariance: Covariance) -> Self {
        Self { covariance, ..self }
    }

    /// Keeps the likeliest of this many starts, 1 by default.
    pub fn with_restarts(self, restarts: usize) -> Result<Self> {
        Self { restarts, ..self }.checked()
    }

    /// The most rounds, 100 by default.
    pub fn with_max_rounds(self, max_rounds: usize) -> Self {
        Self { max_rounds, ..self }
    }

    /// Ends once a round raises a row's mean log density by no more than this, 0.0001 by default.
    pub fn with_tolerance(self, tolerance: f64) -> Result<Self> {
        Self { tolerance, ..self }.checked()
    }

    /// The share of each column's variance that every component gets on top of its own, so that none
    /// collapses on copies of a row. It is a millionth by default.
    pub fn with_ridge(self, ridge: f64) -> Result<Self> {
        Self { ridge, ..self }.checked()
    }

    /// Fits this many random rows, then labels all.
    pub fn with_sample(self, sample: usize) -> Result<Self> {
        Self { sample: Some(sample), ..self }.checked()
    }

    /// The seed of all random choices.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }
}
