//! Which rows are used.

use rayon::prelude::*;
use ryvas_core::{Buffer, Column, Error, MISSING_CATEGORY, Real, Result, Rows, match_numeric, require};
use ryvas_io::Categories;

use crate::text::{count, some_of};
use crate::{Condition, Input, Missing, Recipe};

/// Collects the rows that are left out, and the reasons.
pub(crate) struct Sieve<'a> {
    input: &'a Input<'a>,
    /// Empty until a row is left out.
    is_out: Vec<bool>,
    notices: Vec<String>,
}

impl<'a> Sieve<'a> {
    pub(crate) fn new(input: &'a Input<'a>) -> Self {
        Self { input, is_out: Vec::new(), notices: Vec::new() }
    }

    /// Marks `rows`, and gives those that were still in.
    fn mark(&mut self, rows: impl Iterator<Item = u32>) -> Vec<u32> {
        rows.filter(|&row| {
            self.is_out.resize(self.input.len(), false);
            !std::mem::replace(&mut self.is_out[row as usize], true)
        })
        .collect()
    }

    /// Leaves out input rows, with a notice that names them.
    pub(crate) fn leave_out(&mut self, rows: &[u32], reason: &str) {
        let rows = self.mark(rows.iter().copied());
        if !rows.is_empty() {
            let (number, places) = (count(rows.len(), "row"), self.input.locate_some(&rows));
            self.notices.push(format!("{number} left unclustered {reason}: {places}"));
        }
    }

    pub(super) fn apply_conditions(&mut self, conditions: &[Condition]) -> Result<()> {
        for condition in conditions {
            let table = self.input.table_for("where")?;
            let Categories { codes, names } = table.categories(&[table.find(&condition.column)?])?.remove(0);
            let number = condition.value.parse::<f64>().ok();
            let is_value =
                |name: &str| name == condition.value || number.is_some() && name.parse().ok() == number;
            let matches: Vec<bool> = names.iter().map(is_value).collect();
            let wants_missing = condition.value.is_empty();
            if !wants_missing && !matches.contains(&true) {
                let values = some_of((0..names.len()).map(|at| names.get(at)), 8);
                let problem =
                    format!("no row has {}={}; there are {values}", condition.column, condition.value);
                if condition.equals {
                    return Err(self.input.fault(problem));
                }
                self.notices.push(format!("--where leaves out nothing: {problem}"));
            }
            let fails = |code: u32| *matches.get(code as usize).unwrap_or(&wants_missing) != condition.equals;
            self.mark((0..).zip(codes).filter(|&(_, code)| fails(code)).map(|(row, _)| row));
        }
        Ok(())
    }

    /// Reads the column of boundaries. A row that has none is left out.
    pub(crate) fn boundaries(&mut self, column: Option<usize>) -> Result<Option<Categories>> {
        let Some(column) = column else { return Ok(None) };
        let table = self.input.table_for("within")?;
        let groups = table.categories(&[column])?.remove(0);
        let without =
            (0..).zip(&groups.codes).filter(|(_, code)| **code == MISSING_CATEGORY).map(|(row, _)| row);
        self.leave_out(&without.collect::<Vec<_>>(), &format!("for having no {}", table.name(column)));
        Ok(Some(groups))
    }

    /// Reads and checks the weight of each input row.
    pub(super) fn weights(
        &mut self,
        column: Option<usize>,
        recipe: &Recipe,
    ) -> Result<Option<Buffer<'a, f64>>> {
        let input = self.input;
        let weights = match (column, &input.weights) {
            (None, None) => return Ok(None),
            (None, Some(weights)) => weights.view(),
            (Some(column), _) => match input.table_for("weights")?.numbers(&[column])? {
                Rows::Dense64(values) if values.width() == 1 => values.into_values().into(),
                _ => return Err(Error::parameter("weights", "needs a column of plain numbers")),
            },
        };
        let problem = format!("do not apply to {}, which defines no weighting", recipe.method.name());
        require(recipe.method.traits().weights, "weights", &problem)?;
        if recipe.preparation.missing == Some(Missing::Drop) {
            let missing: Vec<_> =
                (0..).zip(weights.iter()).filter(|(_, weight)| weight.is_nan()).map(|(row, _)| row).collect();
            self.leave_out(&missing, "for having no weight");
        }
        let is_bad = |&row: &usize| !(0.0..f64::INFINITY).contains(&weights[row]) && self.keeps(row);
        match (0..weights.len()).find(is_bad) {
            Some(row) if weights[row].is_nan() => Err(input.fault(format!(
                "{}: the weight is missing; --missing drop leaves such rows out",
                input.locate(row)
            ))),
            Some(row) => {
                Err(input.fault(format!("{}: a weight must be finite and at least 0", input.locate(row))))
            }
            None => Ok(Some(weights)),
        }
    }

    pub(crate) fn keeps(&self, row: usize) -> bool {
        self.is_out.get(row) != Some(&true)
    }

    /// The rows that are still in, unless all are.
    pub(crate) fn kept(&self) -> Result<Option<Vec<u32>>> {
        if self.is_out.is_empty() {
            return Ok(None);
        }
        let kept: Vec<u32> =
            (0..).zip(&self.is_out).filter(|(_, is_out)| !**is_out).map(|(row, _)| row).collect();
        if kept.is_empty() {
            let cause = self.notices.last().map_or("--where leaves out all", String::as_str);
            return Err(self.input.fault(format!("no row is left: {cause}")));
        }
        Ok(Some(kept))
    }

    pub(crate) fn into_notices(self) -> Vec<String> {
        self.notices
    }
}

/// The rows that have a missing cell.
pub(crate) fn missing_rows(rows: &Rows<'_>) -> Vec<u32> {
    fn any_nan<T: Real>(values: &[T]) -> bool {
        values.iter().any(|value| value.to_f64().is_nan())
    }
    let has_missing = |row: usize| match rows {
        Rows::Mixed(mixed) => mixed.columns().iter().any(|column| match column {
            Column::Number(values) => values[row].is_nan(),
            Column::Category(codes) => codes[row] == MISSING_CATEGORY,
        }),
        _ => {
            match_numeric!(rows, dense => any_nan(dense.row(row)), sparse => any_nan(sparse.row(row).1), _ => false)
        }
    };
    (0..rows.len() as u32)
        .into_par_iter()
        .with_min_len(4096)
        .filter(|&row| has_missing(row as usize))
        .collect()
}
