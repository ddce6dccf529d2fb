//! The linkages, and the one rule by which each updates a distance after a merge.
//!
//! The rule works on *values*: distances, or their squares where [`Linkage::is_squared`].

use std::fmt;
use std::str::FromStr;

use ryvas_core::{Error, Result, vectorized};

/// Runs `$body` with `$fixed` a constant, so that a loop in it holds no branch and vectorises.
macro_rules! with_fixed {
    ($linkage:expr, $fixed:ident => $body:expr) => {
        with_fixed!($linkage, $fixed => $body, Single Complete Average GroupAverage Centroid Ward Weighted Median)
    };
    ($linkage:expr, $fixed:ident => $body:expr, $($name:ident)*) => {
        match $linkage {
            $(Linkage::$name => {
                let $fixed = Linkage::$name;
                $body
            })*
        }
    };
}

/// What the distance between two clusters is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "kebab-case"))]
pub enum Linkage {
    /// The least distance from a row of one to a row of the other.
    Single,
    /// The greatest such distance.
    Complete,
    /// The mean of those distances.
    Average,
    /// The mean distance over all pairs of rows within the two clusters together.
    GroupAverage,
    /// The distance between the means, under any Minkowski metric. It can invert.
    Centroid,
    /// The root of twice the growth in squared error. It needs Euclidean distances.
    Ward,
    /// As `Average`, but the two parts of a cluster count equally whatever their sizes.
    Weighted,
    /// As `Centroid`, but a cluster lies midway between its two parts. It needs Euclidean distances.
    Median,
}

impl Linkage {
    /// Every linkage.
    pub const ALL: [Self; 8] = [
        Self::Single,
        Self::Complete,
        Self::Average,
        Self::GroupAverage,
        Self::Centroid,
        Self::Ward,
        Self::Weighted,
        Self::Median,
    ];

    /// Its name on the command line and in a recipe.
    pub fn name(self) -> &'static str {
        match self {
            Self::Single => "single",
            Self::Complete => "complete",
            Self::Average => "average",
            Self::GroupAverage => "group-average",
            Self::Centroid => "centroid",
            Self::Ward => "ward",
            Self::Weighted => "weighted",
            Self::Median => "median",
        }
    }

    /// Whether a merge can be lower than the one before.
    pub fn can_invert(self) -> bool {
        matches!(self, Self::Centroid | Self::Median)
    }

    /// Whether a merged cluster is never nearer to a third than both of its parts were. Any two clusters that
    /// are each other's nearest may then merge at once.
    pub(crate) fn is_reducible(self) -> bool {
        !matches!(self, Self::Centroid | Self::Median | Self::GroupAverage)
    }

    pub(crate) fn is_squared(self) -> bool {
        matches!(self, Self::Centroid | Self::Median | Self::Ward)
    }

    /// The value of two clusters, from the mean (for complete linkage, the greatest) value of their rows' pairs.
    /// Only a reducible linkage may be given clusters whose own rows differ.
    #[inline(always)]
    pub(crate) fn value(self, mean: f64, a: Summary, b: Summary) -> f64 {
        match self {
            Self::Ward => {
                let between_means = mean - (a.within / a.size + b.within / b.size);
                ward_factor(a.size, b.size) * between_means.max(0.0)
            }
            Self::GroupAverage => mean * (a.size * b.size / pairs(a.size + b.size)),
            _ => mean,
        }
    }

    /// Replaces the means from one cluster to `others` by [`Linkage::value`].
    pub(crate) fn to_values(self, means: &mut [f64], own: Summary, others: &[Summary]) {
        if matches!(self, Self::Ward | Self::GroupAverage) {
            vectorized!(_ => with_fixed!(self, linkage => for (mean, &other) in means.iter_mut().zip(others) {
                *mean = linkage.value(*mean, own, other);
            }));
        }
    }
}

impl fmt::Display for Linkage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Linkage {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|linkage| linkage.name() == name).ok_or_else(|| {
            let names = Self::ALL.map(Self::name).join(", ");
            Error::parameter("method", format!("is {name:?}, but must be one of {names}"))
        })
    }
}

/// What the rule must know of a cluster.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Summary {
    /// The total weight of its rows.
    pub size: f64,
    /// For Ward its squared error; for group-average the sum of its pairs' distances.
    pub within: f64,
}

impl Summary {
    /// `size` copies of one row.
    pub(crate) fn point(size: f64) -> Self {
        Self { size, within: 0.0 }
    }
}

/// A merge of two clusters whose value is `between`.
#[derive(Clone, Copy)]
pub(crate) struct Union {
    linkage: Linkage,
    parts: [Summary; 2],
    between: f64,
    /// How much each part counts in a mean over the whole.
    pub shares: [f64; 2],
    pub whole: Summary,
}

impl Union {
    pub(crate) fn new(linkage: Linkage, parts @ [a, b]: [Summary; 2], between: f64) -> Self {
        let size = a.size + b.size;
        let shares = match linkage {
            Linkage::Weighted | Linkage::Median => [0.5; 2],
            _ => [a.size / size, b.size / size],
        };
        let within = match linkage {
            Linkage::Ward => a.within + b.within + between / 2.0,
            Linkage::GroupAverage => between * pairs(size),
            _ => 0.0,
        };
        Self { linkage, parts, between, shares, whole: Summary { size, within } }
    }

    /// The value from the whole to `other`, given the values from each part: Lance and Williams' update.
    #[inline(always)]
    pub(crate) fn value_to(&self, other: Summary, [to_a, to_b]: [f64; 2]) -> f64 {
        let ([a, b], [share_a, share_b]) = (self.parts, self.shares);
        let (with_a, with_b, with_both) =
            (a.size + other.size, b.size + other.size, self.whole.size + other.size);
        let value = match self.linkage {
            Linkage::Single => to_a.min(to_b),
            Linkage::Complete => to_a.max(to_b),
            Linkage::Average | Linkage::Weighted => share_a * to_a + share_b * to_b,
            Linkage::Centroid | Linkage::Median => {
                share_a * to_a + share_b * to_b - share_a * share_b * self.between
            }
            Linkage::Ward => (with_a * to_a + with_b * to_b - other.size * self.between) / with_both,
            Linkage::GroupAverage => {
                let counted_twice = a.within + b.within + other.within;
                (pairs(with_a) * to_a + pairs(with_b) * to_b + self.whole.within - counted_twice)
                    / pairs(with_both)
            }
        };
        value.max(0.0)
    }

    /// Replaces the values from the second part to `others` by those from the whole.
    pub(crate) fn update(&self, others: &[Summary], to_first: &[f64], to_second: &mut [f64]) {
        vectorized!(_ => with_fixed!(self.linkage, linkage => {
            for ((value, &to_first), &other) in to_second.iter_mut().zip(to_first).zip(others) {
                *value = Self { linkage, ..*self }.value_to(other, [to_first, *value]);
            }
        }));
    }

    /// A lower bound on [`Union::value_to`] any cluster of at least `least_size`, from lower bounds for the parts.
    pub(crate) fn floor(&self, floors: [f64; 2], least_size: f64) -> f64 {
        let to_smallest = self.value_to(Summary::point(least_size), floors);
        match self.linkage {
            // The value moves steadily to this limit as the other cluster grows.
            Linkage::Ward => to_smallest.min(floors[0] + floors[1] - self.between),
            _ => to_smallest,
        }
    }
}

/// Ward's value over the squared distance between the means.
#[inline(always)]
pub(crate) fn ward_factor(a: f64, b: f64) -> f64 {
    2.0 * a * b / (a + b)
}

#[inline(always)]
fn pairs(size: f64) -> f64 {
    0.5 * size * (size - 1.0)
}

/// One instruction, unlike `f64::max`, which looks out for NaN.
#[inline(always)]
pub(crate) fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline(always)]
pub(crate) fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}
