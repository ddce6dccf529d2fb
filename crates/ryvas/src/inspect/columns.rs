use rayon::prelude::*;
use ryvas_core::{Error, MISSING_CATEGORY, Real, Result, Rows, match_numeric};
use ryvas_io::{Categories, Kind, Table};
use serde::Serialize;

use crate::input::Data;
use crate::text::{number, rounded};
use crate::{Input, Prepared};

/// One column of an [`Inspection`](crate::Inspection).
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ColumnFacts {
    /// Its name, or its number from 1.
    pub name: String,
    /// Its type.
    #[serde(rename = "type")]
    pub kind: Kind,
    /// Whether the methods would use it.
    pub is_feature: bool,
    /// Why not, unless the recipe said so.
    pub reason: Option<&'static str>,
    /// The number of missing cells.
    pub missing: usize,
    /// The number of different values, unless they are numbers.
    pub distinct: Option<usize>,
    /// The commonest few of them.
    pub commonest: Vec<String>,
    /// The least number.
    pub least: Option<f64>,
    /// The greatest.
    pub greatest: Option<f64>,
    /// Their mean.
    pub mean: Option<f64>,
    /// Their standard deviation.
    pub deviation: Option<f64>,
}

pub(super) fn describe(
    input: &Input<'_>,
    prepared: Option<&Prepared<'_>>,
    notices: &mut Vec<String>,
) -> Result<Vec<ColumnFacts>> {
    match (&input.data, input.table()) {
        (Data::Table, Some(table)) => describe_table(table, prepared, notices),
        (Data::Rows(rows @ (Rows::Dense32(_) | Rows::Dense64(_))), _) => {
            let column = |at: usize| {
                ColumnFacts { is_feature: true, ..ColumnFacts::new((at + 1).to_string(), Kind::Number) }
                    .with_numbers(rows, at)
            };
            Ok((0..rows.width()).into_par_iter().map(column).collect())
        }
        _ => Ok(Vec::new()),
    }
}

fn describe_table(
    table: &Table,
    prepared: Option<&Prepared<'_>>,
    notices: &mut Vec<String>,
) -> Result<Vec<ColumnFacts>> {
    let kind = |column: usize| prepared.map_or(table.kind(column), |prepared| prepared.columns.kinds[column]);
    let mut all: Vec<_> =
        (0..table.width()).map(|column| ColumnFacts::new(table.name(column).into(), kind(column))).collect();
    if let Some(columns) = prepared.map(|prepared| &prepared.columns) {
        columns
            .features
            .iter()
            .chain(&columns.text_as_features())
            .for_each(|&column| all[column].is_feature = true);
        for facts in all.iter_mut().filter(|facts| !facts.is_feature) {
            facts.reason = columns
                .carried
                .iter()
                .find(|carried| carried.column == facts.name)
                .and_then(|carried| carried.reason);
        }
    }
    let plain = (0..table.width()).filter(|&column| kind(column) != Kind::Vector);
    let (numeric, other): (Vec<_>, Vec<_>) = plain.partition(|&column| kind(column) == Kind::Number);
    // One pass reads them all; only if it meets a stray word is each column read alone, to name every such cell.
    let together = table.numbers(&numeric).ok();
    for (at, &column) in numeric.iter().enumerate() {
        match together
            .as_ref()
            .map_or_else(|| table.numbers(&[column]).map(|rows| (rows, 0)), |rows| Ok((rows.view(), at)))
        {
            Ok((rows, at)) => all[column] = all[column].clone().with_numbers(&rows, at),
            Err(Error::Input(problem)) => notices.push(problem),
            Err(other) => return Err(other),
        }
    }
    for (&column, cells) in other.iter().zip(table.categories(&other)?) {
        all[column] = all[column].clone().with_categories(&cells);
    }
    Ok(all)
}

impl ColumnFacts {
    fn new(name: String, kind: Kind) -> Self {
        let (least, greatest, mean, deviation) = (None, None, None, None);
        Self {
            name,
            kind,
            is_feature: false,
            reason: None,
            missing: 0,
            distinct: None,
            commonest: Vec::new(),
            least,
            greatest,
            mean,
            deviation,
        }
    }

    fn with_numbers(self, rows: &Rows<'_>, column: usize) -> Self {
        let mut values: Vec<f64> = match_numeric!(rows, dense => dense.iter().map(|row| row[column].to_f64()).collect(), _ => Vec::new(), _ => Vec::new());
        values.retain(|value| !value.is_nan());
        let count = values.len() as f64;
        let mean = (count > 0.0).then(|| values.iter().map(|value| value / count).sum::<f64>());
        Self {
            missing: rows.len() - values.len(),
            least: values.iter().copied().reduce(f64::min),
            greatest: values.iter().copied().reduce(f64::max),
            mean,
            deviation: mean
                .map(|mean| values.iter().map(|value| (value - mean).powi(2) / count).sum::<f64>().sqrt()),
            ..self
        }
    }

    fn with_categories(self, cells: &Categories) -> Self {
        let mut counts: Vec<_> = cells.names.iter().map(|name| (0, name)).collect();
        cells
            .codes
            .iter()
            .filter(|&&code| code != MISSING_CATEGORY)
            .for_each(|&code| counts[code as usize].0 += 1);
        counts.sort_by_key(|&(count, _)| std::cmp::Reverse(count));
        let repeated = counts.iter().take(4).filter(|(count, _)| *count > 1 && self.kind != Kind::Text);
        Self {
            missing: cells.codes.len() - counts.iter().map(|(count, _)| count).sum::<usize>(),
            distinct: Some(counts.len()),
            commonest: repeated.map(|(_, name)| name.chars().take(24).collect()).collect(),
            ..self
        }
    }

    /// Its line of the displayed table.
    pub(super) fn cells(&self) -> Vec<String> {
        let short = |value: Option<f64>| value.map(|value| number(rounded(value, 4))).unwrap_or_default();
        let values = match (self.distinct, self.least.zip(self.greatest)) {
            (Some(distinct), _) if self.commonest.is_empty() => format!("{distinct} distinct"),
            (Some(distinct), _) => format!("{distinct} distinct: {}", self.commonest.join(", ")),
            (None, Some((least, greatest))) => {
                format!(
                    "{} to {}, mean {}, deviation {}",
                    number(least),
                    number(greatest),
                    short(self.mean),
                    short(self.deviation)
                )
            }
            (None, None) => String::new(),
        };
        let carried = self.reason.map_or("carried".into(), |reason| format!("carried ({reason})"));
        let usage = if self.is_feature { "feature".into() } else { carried };
        vec![self.name.clone(), self.kind.to_string(), self.missing.to_string(), usage, values]
    }
}
