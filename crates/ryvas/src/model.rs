//! Labelling new rows.

mod assigner;
mod file;
mod stack;

use ryvas_core::{Control, Dense, Error, MISSING_CATEGORY, NOISE, Result, Rows, match_numeric};
use ryvas_io::Strings;
use ryvas_metrics::{Metric, undefined_rows};
use serde::{Deserialize, Serialize};

pub(crate) use self::assigner::{Assigner, Rule};
pub(crate) use self::stack::dense_values;
use crate::prepare::{Sieve, Source, Steps, explain, missing_rows};
use crate::{Input, Missing, Outcome, Prepared, Recipe, Summary};

/// A clustering that labels new rows, with the preparation that its own rows had.
///
/// A row goes to the nearest centre or medoid; in DBSCAN to the nearest core row within `eps`; and otherwise to
/// the nearest fitted row's cluster, in density methods only within that row's core distance.
#[derive(Clone, Serialize, Deserialize)]
pub struct Model {
    #[serde(with = "file::as_toml")]
    recipe: Recipe,
    source: Source,
    steps: Steps,
    metric: Metric,
    /// The column of boundaries, and its values.
    within: Option<(String, Strings)>,
    /// One for each of those values, or one in all.
    assigners: Vec<Option<Assigner>>,
}

/// The labels of new rows.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Assignment {
    /// Each row's cluster under the number that the fit gave it, or [`NOISE`].
    pub labels: Vec<i32>,
    /// How many rows each cluster got, and which rows could not be compared.
    pub summary: Summary,
}

impl Model {
    pub(crate) fn new(
        prepared: &Prepared<'_>,
        outcome: &Outcome,
        mut assigners: Vec<Option<Assigner>>,
    ) -> Result<Self> {
        let (Some(source), Some((_, metric)), Some(labels)) =
            (&prepared.source, prepared.rows(), &outcome.labels)
        else {
            return Err(Error::parameter("save", "needs a method that clusters rows"));
        };
        assigners.iter_mut().flatten().for_each(|assigner| assigner.take_numbers_from(labels));
        let column = prepared
            .input
            .table()
            .zip(prepared.columns.within)
            .map(|(table, column)| table.name(column).into());
        let within = column.zip(prepared.boundaries.as_ref().map(|groups| groups.names.clone()));
        Ok(Self {
            recipe: outcome.recipe.clone(),
            source: source.clone(),
            steps: prepared.steps.clone(),
            metric,
            within,
            assigners,
        })
    }

    /// The recipe that it was fitted by.
    pub fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    /// The columns of a table that it uses.
    pub fn columns(&self) -> &[String] {
        self.source.columns()
    }

    /// Labels the rows of `input`, whose columns are matched by name.
    ///
    /// With `approximate`, the nearest of many fitted rows may be missed for one that is nearly as near.
    pub fn predict(&self, input: &Input<'_>, approximate: bool, control: &Control) -> Result<Assignment> {
        let mut sieve = Sieve::new(input);
        let groups = self.groups_of(input, &mut sieve)?;
        let (mut labels, mut incomplete, mut undefined) = (vec![NOISE; input.len()], Vec::new(), Vec::new());
        let (stage, quiet) = (control.stage("assigning rows", input.len()), control.silent());
        let batch_rows = self.batch_rows();
        input.for_each_batch(batch_rows, |first, batch| {
            let features = self.source.encode(batch)?;
            let drops = self.recipe.preparation.missing == Some(Missing::Drop);
            let dropped = if drops { missing_rows(&features) } else { Vec::new() };
            incomplete.extend(dropped.iter().map(|row| first as u32 + row));
            let mut members = vec![Vec::new(); self.assigners.len()];
            for row in (0..batch.len())
                .filter(|&row| sieve.keeps(first + row) && dropped.binary_search(&(row as u32)).is_err())
            {
                members[groups.as_ref().map_or(0, |groups| groups[first + row] as usize)].push(row as u32);
            }
            for (assigner, members) in self.assigners.iter().zip(&members) {
                for (assigner, rows) in
                    members.chunks(batch_rows).filter_map(|rows| Some((assigner.as_ref()?, rows)))
                {
                    let found = self.label(assigner, borrowed(&features, rows), approximate, &quiet);
                    let found = found.map_err(|error| {
                        explain(error, batch, Some(&self.source), Some(rows), MISSING_REMEDY)
                    })?;
                    for (row, label) in rows.iter().map(|&row| first + row as usize).zip(found) {
                        labels[row] = label.unwrap_or(NOISE);
                        undefined.extend(label.is_none().then_some(row as u32));
                    }
                    stage.advance(rows.len())?;
                }
            }
            Ok(())
        })?;
        undefined.sort_unstable();
        sieve.leave_out(&incomplete, "for missing cells");
        sieve.leave_out(&undefined, crate::prepare::why_undefined(self.metric, self.source.is_text()));
        Ok(Assignment { summary: self.summary(input, &labels, sieve), labels })
    }

    /// How many new rows to take at once: few enough to stay small, and enough to pay for indexing the fitted ones.
    fn batch_rows(&self) -> usize {
        let width = if self.source.is_text() { 64 } else { self.source.width().clamp(8, 2048) };
        self.assigners.iter().flatten().map(Assigner::fitted_rows).fold((1 << 21) / width, usize::max)
    }

    /// The cluster of each row of `features`, unless it has no distance to any other.
    fn label(
        &self,
        assigner: &Assigner,
        features: Rows<'_>,
        approximate: bool,
        control: &Control,
    ) -> Result<Vec<Option<i32>>> {
        let rows = self.steps.apply(features, control)?;
        let skipped = if self.recipe.method.traits().needs_metric {
            undefined_rows(&rows, self.metric)
        } else {
            Vec::new()
        };
        let defined: Vec<u32> =
            (0..rows.len() as u32).filter(|row| skipped.binary_search(row).is_err()).collect();
        let mut labels = vec![None; rows.len()];
        if !defined.is_empty() {
            let rows = if skipped.is_empty() { rows } else { rows.select(&defined) };
            let found = assigner.assign(&rows, self, approximate, control);
            let found = found
                .map_err(|error| renumber_rows(error, |row| *defined.get(row).unwrap_or(&0) as usize))?;
            defined.iter().zip(found).for_each(|(&row, label)| labels[row as usize] = Some(label));
        }
        Ok(labels)
    }

    fn summary(&self, input: &Input<'_>, labels: &[i32], sieve: Sieve<'_>) -> Summary {
        let mut sizes = vec![0; self.assigners.iter().flatten().map(Assigner::clusters).sum()];
        labels
            .iter()
            .for_each(|&label| sizes.get_mut(label as usize).into_iter().for_each(|size| *size += 1));
        let left_out = (0..labels.len()).filter(|&row| !sieve.keeps(row)).count();
        let mut summary = Summary {
            method: "assign",
            rows: labels.len(),
            left_out,
            columns: self.columns().to_vec(),
            features: Some(self.source.width()),
            metric: Some(self.metric.to_string()),
            clusters: Some(sizes.len()),
            noise: labels.len() - left_out - sizes.iter().sum::<usize>(),
            sizes,
            notices: [input.notices.clone(), sieve.into_notices()].concat(),
            ..Summary::default()
        };
        summary.facts.insert("model".into(), self.recipe.method.name().into());
        summary
    }

    /// Each row's assigner, if there are boundaries.
    fn groups_of(&self, input: &Input<'_>, sieve: &mut Sieve<'_>) -> Result<Option<Vec<u32>>> {
        let Some((column, fitted)) = &self.within else { return Ok(None) };
        let Some(groups) = sieve.boundaries(Some(input.table_for("within")?.find(column)?))? else {
            return Ok(None);
        };
        let positions = crate::prepare::positions(&groups.names, fitted);
        let groups: Vec<u32> = groups
            .codes
            .iter()
            .map(|&code| *positions.get(code as usize).unwrap_or(&MISSING_CATEGORY))
            .collect();
        let is_unknown = |group: u32| self.assigners.get(group as usize).is_none_or(Option::is_none);
        let unknown: Vec<u32> =
            (0..).zip(&groups).filter(|(_, group)| is_unknown(**group)).map(|(row, _)| row).collect();
        sieve.leave_out(&unknown, &format!("for a value of {column} that the model has not seen"));
        Ok(Some(groups))
    }
}

/// The rows of these rising numbers, with no copy if they are dense and consecutive.
fn borrowed<'r>(all: &'r Rows<'_>, rows: &[u32]) -> Rows<'r> {
    let span = rows[0] as usize..rows[rows.len() - 1] as usize + 1;
    let run = match_numeric!(all, dense => {
        let values = &dense.values()[span.start * dense.width()..span.end * dense.width()];
        Dense::new(values, dense.width()).ok().map(Rows::from)
    }, _ => None, _ => None);
    run.filter(|_| span.len() == rows.len()).unwrap_or_else(|| all.select(rows))
}

const MISSING_REMEDY: &str = "fit the model with --missing drop or --missing mean to label such rows";

/// The error with another number for the row that it names.
fn renumber_rows(error: Error, number: impl Fn(usize) -> usize) -> Error {
    match error {
        Error::Cell { row, column, problem } => Error::Cell { row: number(row), column, problem },
        Error::Row { row, problem } => Error::Row { row: number(row), problem },
        other => other,
    }
}
