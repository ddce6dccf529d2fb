use ryvas_core::{DEFAULT_SEED, Result, require};

/// The parameters of [`kmedoids`](super::kmedoids).
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(remote = "Self", deny_unknown_fields))]
pub struct KMedoids {
    pub(super) k: usize,
    #[cfg_attr(feature = "serde", serde(default))]
    pub(super) squared: bool,
    #[cfg_attr(feature = "serde", serde(default))]
    pub(super) seed: u64,
    pub(super) sample: Option<usize>,
    pub(super) restarts: Option<usize>,
}

ryvas_core::checked_serde!(KMedoids);

impl KMedoids {
    /// `k` clusters, with defaults for all else.
    pub fn new(k: usize) -> Result<Self> {
        Self { k, squared: false, seed: DEFAULT_SEED, sample: None, restarts: None }.checked()
    }

    fn checked(self) -> Result<Self> {
        require(self.k > 0, "k", "must be at least 1")?;
        require(self.restarts != Some(0), "restarts", "must be at least 1")?;
        require(self.sample.is_none_or(|sample| sample >= self.k), "sample", "must be at least k")?;
        Ok(self)
    }

    /// The number of clusters.
    pub fn k(&self) -> usize {
        self.k
    }

    /// Another number of clusters.
    pub fn with_k(self, k: usize) -> Result<Self> {
        Self { k, ..self }.checked()
    }

    /// Whether the loss sums the squares of the distances.
    pub fn with_squared(self, squared: bool) -> Self {
        Self { squared, ..self }
    }

    /// Finds the medoids of random samples of this many rows, and keeps those that suit all rows best.
    /// Time is then linear in the rows.
    pub fn with_sample(self, sample: usize) -> Result<Self> {
        Self { sample: Some(sample), ..self }.checked()
    }

    /// Keeps the best of this many starts, or samples. By default small inputs get up to 10 starts and large
    /// ones one; there are 5 samples.
    pub fn with_restarts(self, restarts: usize) -> Result<Self> {
        Self { restarts: Some(restarts), ..self }.checked()
    }

    /// The seed of all random choices.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }
}
