use std::{fmt, str::FromStr};

use ryvas_core::{Error, Result};
use ryvas_io::Kind;
use ryvas_linalg::Scale;
use serde::{Deserialize, Serialize};

use crate::text::serde_as_text;

/// Which rows and columns a method gets, and how they are scaled. A column is given by its name, in any letter
/// case, or by its number from 1.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Preparation {
    /// The features. By default all columns that have no other use and do not merely name or date the rows.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<String>,
    /// Columns that are not features.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ignore: Vec<String>,
    /// The column of row names.
    pub id: Option<String>,
    /// The column of row weights, which count as copies.
    pub weights: Option<String>,
    /// The column of boundaries that clusters may not cross.
    pub within: Option<String>,
    /// The column of text. Beside other features it only supplies each cluster's telling terms.
    pub text: Option<String>,
    /// Only the rows that meet all of these are used.
    #[serde(rename = "where", skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
    /// Types in place of the inferred ones.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub types: Vec<ColumnType>,
    /// What to do about missing cells.
    pub missing: Option<Missing>,
    /// How to scale. By default text becomes TF-IDF, and anything else stays as it is.
    pub scale: Option<Scale>,
    /// Factors for the scaled columns, or their weights in Gower's distance.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub column_weights: Vec<ColumnWeight>,
    /// Projects the rows onto this many singular vectors.
    pub reduce: Option<usize>,
}

/// What to do about missing cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Missing {
    /// Leaves their rows unclustered.
    Drop,
    /// Fills in the column's mean.
    Mean,
}

/// A test of one cell, written `COLUMN=VALUE` or `COLUMN!=VALUE`. An empty value stands for a missing cell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Condition {
    /// The column.
    pub column: String,
    /// Whether the cell must equal the value, or differ from it.
    pub equals: bool,
    /// The value.
    pub value: String,
}

impl FromStr for Condition {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let fault = || Error::parameter("where", "must look like COLUMN=VALUE or COLUMN!=VALUE");
        let (column, value) = text.split_once('=').ok_or_else(fault)?;
        let (column, equals) = column.strip_suffix('!').map_or((column, true), |column| (column, false));
        let value = value.strip_prefix('=').unwrap_or(value);
        Ok(Self { column: column.trim().into(), equals, value: value.trim().into() })
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}={}", self.column, if self.equals { "" } else { "!" }, self.value)
    }
}

/// A column's type, written `zip=category`, `tier=ordinal` or `tier=ordinal:low/middle/high`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ColumnType {
    /// The column.
    pub column: String,
    /// Its type.
    pub kind: Kind,
    /// An ordinal column's values from lowest to highest. If there are none, its values are sorted.
    pub levels: Vec<String>,
}

impl FromStr for ColumnType {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let fault = || Error::parameter("types", "must look like zip=category,tier=ordinal:low/middle/high");
        let (column, kind) = text.split_once('=').ok_or_else(fault)?;
        let (kind, levels) = kind.split_once(':').unwrap_or((kind, ""));
        let levels: Vec<String> = levels.split_terminator('/').map(|level| level.trim().into()).collect();
        match kind.trim().parse()? {
            kind if kind != Kind::Ordinal && !levels.is_empty() => Err(fault()),
            kind => Ok(Self { column: column.trim().into(), kind, levels }),
        }
    }
}

impl fmt::Display for ColumnType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let colon = if self.levels.is_empty() { "" } else { ":" };
        write!(formatter, "{}={}{colon}{}", self.column, self.kind, self.levels.join("/"))
    }
}

/// A column's weight, written `income=2`, or `2` in a list with one weight for each feature.
#[derive(Clone, Debug, PartialEq)]
pub struct ColumnWeight {
    /// The column, unless the weight's place in the list tells.
    pub column: Option<String>,
    /// At least 0. Columns that are not named weigh 1.
    pub weight: f64,
}

impl FromStr for ColumnWeight {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (column, weight) =
            text.rsplit_once('=').map_or((None, text), |(name, weight)| (Some(name), weight));
        match weight.trim().parse() {
            Ok(weight @ 0.0..f64::INFINITY) => {
                Ok(Self { column: column.map(|name| name.trim().into()), weight })
            }
            _ => {
                Err(Error::parameter("column_weights", "must be at least 0, as in income=2,age=0.5 or 2,0.5"))
            }
        }
    }
}

impl fmt::Display for ColumnWeight {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.column {
            Some(column) => write!(formatter, "{column}={}", self.weight),
            None => write!(formatter, "{}", self.weight),
        }
    }
}

serde_as_text!(Condition);
serde_as_text!(ColumnType);
serde_as_text!(ColumnWeight);
