//! Parameters that are more than a number.

use std::{fmt, ops::RangeInclusive, str::FromStr};

use ryvas_core::{Error, Result};
use ryvas_metrics::Metric;
use serde::{Deserialize, Serialize};

/// A distance in the metric's own unit, or one on the Earth such as `50m` or `2km`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Written<f64>", into = "Written<f64>")]
pub struct Distance {
    /// The distance; on the Earth, in metres.
    pub value: f64,
    /// Whether it was given with a unit of length, which implies the haversine metric.
    pub is_on_earth: bool,
}

impl Distance {
    pub(crate) fn implied_metric(distance: Option<Self>) -> Option<Metric> {
        distance.filter(|distance| distance.is_on_earth).map(|_| Metric::Haversine)
    }
}

impl From<f64> for Distance {
    fn from(value: f64) -> Self {
        Self { value, is_on_earth: false }
    }
}

impl FromStr for Distance {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        const METRES: [(&str, f64); 4] = [("km", 1000.0), ("mi", 1609.344), ("ft", 0.3048), ("m", 1.0)];
        let text = text.trim().to_lowercase();
        let unit = METRES.iter().find_map(|&(unit, metres)| Some((text.strip_suffix(unit)?, metres)));
        let (number, factor) = unit.unwrap_or((&text, 1.0));
        match number.trim().parse::<f64>() {
            Ok(number) => Ok(Self { value: number * factor, is_on_earth: unit.is_some() }),
            Err(_) => Err(Error::input("a distance is a number, for places with m, km, mi or ft after it")),
        }
    }
}

impl fmt::Display for Distance {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kilometres = self.value / 1000.0;
        match self.is_on_earth {
            true if kilometres >= 1.0 && kilometres * 1000.0 == self.value => {
                write!(formatter, "{kilometres}km")
            }
            true => write!(formatter, "{}m", self.value),
            false => write!(formatter, "{}", self.value),
        }
    }
}

/// A number of clusters, or a range such as `2..20`, both ends included, from which to choose it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Written<usize>", into = "Written<usize>")]
pub struct Clusters {
    /// The fewest.
    pub least: usize,
    /// The most.
    pub most: usize,
}

impl Clusters {
    /// The number, unless it is a range.
    pub fn exactly(self) -> Option<usize> {
        (self.least == self.most).then_some(self.least)
    }

    /// The part of the range that so many rows allow.
    pub(crate) fn up_to(self, rows: usize) -> RangeInclusive<usize> {
        self.least..=self.most.min(rows).max(self.least)
    }

    pub(crate) fn check(self) -> Result<()> {
        ryvas_core::require(self.least > 0, "k", "must be at least 1")?;
        ryvas_core::require(self.least <= self.most, "k", "must be a rising range, such as 2..20")
    }
}

impl From<usize> for Clusters {
    fn from(k: usize) -> Self {
        Self { least: k, most: k }
    }
}

impl FromStr for Clusters {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (least, most) = text.split_once("..").unwrap_or((text, text));
        match (least.trim().parse(), most.trim_start_matches('=').trim().parse()) {
            (Ok(least), Ok(most)) => Ok(Self { least, most }),
            _ => Err(Error::parameter("k", "must be a whole number, or a range such as 2..20")),
        }
    }
}

/// A plain number is saved as a number, and anything else as the command line's text.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Written<T> {
    Number(T),
    Text(String),
}

impl<T> Written<T> {
    fn read<U: From<T> + FromStr<Err = Error>>(self) -> Result<U> {
        match self {
            Self::Number(number) => Ok(number.into()),
            Self::Text(text) => text.parse(),
        }
    }
}

impl TryFrom<Written<f64>> for Distance {
    type Error = Error;

    fn try_from(written: Written<f64>) -> Result<Self> {
        written.read()
    }
}

impl From<Distance> for Written<f64> {
    fn from(distance: Distance) -> Self {
        if distance.is_on_earth { Self::Text(distance.to_string()) } else { Self::Number(distance.value) }
    }
}

impl TryFrom<Written<usize>> for Clusters {
    type Error = Error;

    fn try_from(written: Written<usize>) -> Result<Self> {
        written.read()
    }
}

impl From<Clusters> for Written<usize> {
    fn from(k: Clusters) -> Self {
        k.exactly().map_or_else(|| Self::Text(format!("{}..{}", k.least, k.most)), Self::Number)
    }
}

/// TOML's whole numbers are signed, so the upper half of the seeds is saved as text.
pub(super) mod seed {
    use serde::{Deserialize, Deserializer, Serializer, de};

    use super::Written;

    pub(crate) fn serialize<S: Serializer>(seed: &u64, serializer: S) -> Result<S::Ok, S::Error> {
        if i64::try_from(*seed).is_ok() {
            serializer.serialize_u64(*seed)
        } else {
            serializer.collect_str(seed)
        }
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
        match Written::deserialize(deserializer)? {
            Written::Number(seed) => Ok(seed),
            Written::Text(text) => text.parse().map_err(de::Error::custom),
        }
    }
}
