use ryvas_core::{DEFAULT_SEED, Dense, Error, Result, require};
use ryvas_metrics::Metric;

/// How centres and rows move once the first centres are chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "kebab-case"))]
pub enum Variant {
    /// Lloyd's rounds, with Hartigan's moves where they pay. From given centres, Lloyd's rounds alone.
    #[default]
    Auto,
    /// Every row goes to its nearest centre, then every centre to the mean of its rows.
    Lloyd,
    /// One row at a time goes to its nearest centre, and both means follow at once.
    Online,
    /// One row at a time goes where the error falls most, and both means follow at once.
    Hartigan,
    /// Each centre is the running mean of the rows that random batches have given it.
    MiniBatch,
}

/// Where the first centres come from.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "kebab-case"))]
pub enum Init {
    /// Greedy k-means++: each is the best of a few rows drawn by squared distance from the centres so far.
    #[default]
    #[cfg_attr(feature = "serde", serde(rename = "kmeans++"))]
    PlusPlus,
    /// Rows drawn by weight, none twice.
    Random,
    /// These k centres.
    Centers(Dense<'static, f64>),
}

/// The order in which the online and Hartigan variants visit rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "kebab-case"))]
pub enum Order {
    /// By row number.
    #[default]
    Fixed,
    /// Shuffled anew for each round.
    Random,
}

/// The parameters of [`kmeans`](super::kmeans).
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(remote = "Self", deny_unknown_fields))]
pub struct KMeans {
    pub(super) k: usize,
    #[cfg_attr(feature = "serde", serde(default))]
    pub(super) variant: Variant,
    #[cfg_attr(feature = "serde", serde(default))]
    pub(super) spherical: bool,
    #[cfg_attr(feature = "serde", serde(default))]
    pub(super) init: Init,
    #[cfg_attr(feature = "serde", serde(default))]
    pub(super) order: Order,
    #[cfg_attr(feature = "serde", serde(default))]
    pub(super) seed: u64,
    pub(super) restarts: Option<usize>,
    pub(super) search: Option<bool>,
    pub(super) max_rounds: Option<usize>,
    pub(super) tolerance: Option<f64>,
    pub(super) batch_size: Option<usize>,
    pub(super) patience: Option<usize>,
}

ryvas_core::checked_serde!(KMeans);

impl KMeans {
    /// `k` clusters, with defaults for all else.
    pub fn new(k: usize) -> Result<Self> {
        Self {
            k,
            variant: Variant::Auto,
            spherical: false,
            init: Init::PlusPlus,
            order: Order::Fixed,
            seed: DEFAULT_SEED,
            restarts: None,
            search: None,
            max_rounds: None,
            tolerance: None,
            batch_size: None,
            patience: None,
        }
        .checked()
    }

    fn checked(self) -> Result<Self> {
        require(self.k > 0, "k", "must be at least 1")?;
        require(self.restarts != Some(0), "restarts", "must be at least 1")?;
        require(self.batch_size != Some(0), "batch_size", "must be at least 1")?;
        let is_sound = self.tolerance.is_none_or(|tolerance| (0.0..f64::INFINITY).contains(&tolerance));
        require(is_sound, "tolerance", "must be a number of at least 0")?;
        if let Init::Centers(centers) = &self.init {
            let (count, k) = (centers.len(), self.k);
            require(count == k, "init", &format!("holds {count} centres, but k is {k}"))?;
            centers
                .check_finite()
                .map_err(|error| Error::parameter("init", format!("is faulty at {error}")))?;
        }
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

    /// How centres and rows move.
    pub fn with_variant(self, variant: Variant) -> Self {
        Self { variant, ..self }
    }

    /// Clusters by cosine: rows and centres count as if they had length 1. All-zero rows are noise.
    pub fn with_spherical(self, spherical: bool) -> Self {
        Self { spherical, ..self }
    }

    /// Plain k-means for Euclidean distances and spherical for cosine. Other metrics are refused.
    pub fn with_metric(self, metric: Metric) -> Result<Self> {
        match metric {
            Metric::Euclidean | Metric::SquaredEuclidean => Ok(self.with_spherical(false)),
            Metric::Cosine => Ok(self.with_spherical(true)),
            _ => Err(Error::parameter(
                "metric",
                format!("is {metric}, but k-means takes only euclidean or cosine; kmedoids takes any metric"),
            )),
        }
    }

    /// Where the first centres come from.
    pub fn with_init(self, init: Init) -> Result<Self> {
        Self { init, ..self }.checked()
    }

    /// Keeps the best of this many starts. By default small inputs get several and large ones one.
    /// Given centres are one start.
    pub fn with_restarts(self, restarts: usize) -> Result<Self> {
        Self { restarts: Some(restarts), ..self }.checked()
    }

    /// Whether to go on by moving the least useful centres to where the error is greatest. By default it
    /// does, except from given centres and for mini-batches.
    pub fn with_search(self, search: bool) -> Self {
        Self { search: Some(search), ..self }
    }

    /// The most passes over the rows in one descent, 300 by default. With 0, the first centres stay.
    pub fn with_max_rounds(self, max_rounds: usize) -> Self {
        Self { max_rounds: Some(max_rounds), ..self }
    }

    /// Ends Lloyd's rounds or the mini-batches once the squared moves of all centres sum to no more than
    /// `tolerance` times the mean variance of the columns, as in scikit-learn.
    ///
    /// Without it, rounds go on until no row moves; on large inputs, unless the centres are given, only
    /// until the centres' moves lower the error by less than a hundred-thousandth.
    pub fn with_tolerance(self, tolerance: f64) -> Result<Self> {
        Self { tolerance: Some(tolerance), ..self }.checked()
    }

    /// The order in which the online and Hartigan variants visit rows.
    pub fn with_order(self, order: Order) -> Self {
        Self { order, ..self }
    }

    /// The number of rows in a mini-batch. By default 1,024, or 4 for each centre if that is more.
    pub fn with_batch_size(self, batch_size: usize) -> Result<Self> {
        Self { batch_size: Some(batch_size), ..self }.checked()
    }

    /// Ends the mini-batches once this many in a row, 10 by default, have not lowered the smoothed error.
    pub fn with_patience(self, patience: usize) -> Self {
        Self { patience: Some(patience), ..self }
    }

    /// The seed of all random choices.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }
}
