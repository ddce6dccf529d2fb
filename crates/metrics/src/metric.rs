use std::{fmt, str::FromStr};

use ryvas_core::{Error, Result, require};

/// A measure of distance between rows. It parses from, and displays as, its name on the command line.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "String", into = "String")
)]
pub enum Metric {
    /// The straight line.
    #[default]
    Euclidean,
    /// Its square.
    SquaredEuclidean,
    /// The sum of the columns' differences.
    Manhattan,
    /// The greatest of the columns' differences.
    Chebyshev,
    /// The p-th root of the sum of the differences' p-th powers, for any p > 0.
    Minkowski(f64),
    /// 1 less the cosine of the angle between the rows.
    Cosine,
    /// 1 less Pearson's correlation.
    Correlation,
    /// 1 − x·y / (‖x‖² + ‖y‖² − x·y).
    ExtendedJaccard,
    /// Metres along the Earth between rows of latitude and longitude in degrees.
    Haversine,
    /// The share of the union of two sets that only one holds. A row's set is its non-zero columns, or its
    /// attribute-value pairs.
    Jaccard,
    /// The share of columns that differ.
    Hamming,
    /// The share of attributes that differ, where "missing" is a value of its own.
    Matching,
    /// The mean difference over the columns that both rows have: 0 or 1 for a category, and a share of the
    /// column's range for a number. Rows with no column in common are at distance 1.
    Gower,
}

/// Each metric's own name comes before its other spellings.
const NAMES: [(&str, Metric); 17] = [
    ("euclidean", Metric::Euclidean),
    ("squared-euclidean", Metric::SquaredEuclidean),
    ("manhattan", Metric::Manhattan),
    ("chebyshev", Metric::Chebyshev),
    ("cosine", Metric::Cosine),
    ("correlation", Metric::Correlation),
    ("extended-jaccard", Metric::ExtendedJaccard),
    ("haversine", Metric::Haversine),
    ("jaccard", Metric::Jaccard),
    ("hamming", Metric::Hamming),
    ("matching", Metric::Matching),
    ("gower", Metric::Gower),
    ("l2", Metric::Euclidean),
    ("sqeuclidean", Metric::SquaredEuclidean),
    ("l1", Metric::Manhattan),
    ("cityblock", Metric::Manhattan),
    ("tanimoto", Metric::Jaccard),
];

impl Metric {
    /// The same measure under its plainest name: Minkowski with p = 2 is Euclidean, and so on.
    pub fn checked(self) -> Result<Self> {
        let Self::Minkowski(p) = self else { return Ok(self) };
        require(p > 0.0, "metric", "minkowski needs a power above 0, as in minkowski:3")?;
        Ok(match p {
            1.0 => Self::Manhattan,
            2.0 => Self::Euclidean,
            f64::INFINITY => Self::Chebyshev,
            _ => self,
        })
    }

    pub(crate) fn obeys_triangle_inequality(self) -> bool {
        match self {
            Self::Minkowski(p) => p >= 1.0,
            Self::SquaredEuclidean
            | Self::Cosine
            | Self::Correlation
            | Self::ExtendedJaccard
            | Self::Gower => false,
            _ => true,
        }
    }
}

impl FromStr for Metric {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = text.trim().to_lowercase().replace('_', "-");
        if let Some(power) = name.strip_prefix("minkowski") {
            return Self::Minkowski(power.trim_start_matches(':').parse().unwrap_or(0.0)).checked();
        }
        NAMES.iter().find(|known| known.0 == name).map(|known| known.1).ok_or_else(|| {
            let names: Vec<_> = NAMES
                .iter()
                .filter(|(name, metric)| metric.to_string() == *name)
                .map(|known| known.0)
                .collect();
            Error::parameter(
                "metric",
                format!("'{text}' is unknown; there are {} and minkowski:P", names.join(", ")),
            )
        })
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Minkowski(p) => write!(formatter, "minkowski:{p}"),
            _ => formatter.write_str(NAMES.iter().find(|known| known.1 == *self).ok_or(fmt::Error)?.0),
        }
    }
}

impl TryFrom<String> for Metric {
    type Error = Error;

    fn try_from(name: String) -> Result<Self> {
        name.parse()
    }
}

impl From<Metric> for String {
    fn from(metric: Metric) -> Self {
        metric.to_string()
    }
}

/// d = 1 − s.
pub fn distance_from_similarity(similarity: f64) -> f64 {
    1.0 - similarity
}

/// s = 1 / (1 + d).
pub fn similarity_from_distance(distance: f64) -> f64 {
    1.0 / (1.0 + distance)
}

/// d / (d + t), which is below 1 and is a metric if d is.
#[inline]
pub fn bounded_distance(distance: f64, bound: f64) -> f64 {
    // In this form no rounding can put a greater distance before a smaller one.
    1.0 / (1.0 + bound / distance)
}
