//! Labelling new rows.

mod assigner;
mod file;
mod stack;

use ryvas_core::{Control, Error, MISSING_CATEGORY, NOISE, Result, Rows};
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
        let features = self.source.encode(input)?;
        if self.recipe.preparation.missing == Some(Missing::Drop) {
            sieve.leave_out(&missing_rows(&features), "for missing cells");
        }
        let mut members = vec![Vec::new(); self.assigners.len()];
        for row in (0..input.len()).filter(|&row| sieve.keeps(row)) {
            members[groups.as_ref().map_or(0, |groups| groups[row] as usize)].push(row as u32);
        }
        let (mut labels, mut undefined) = (vec![NOISE; input.len()], Vec::new());
        let (stage, quiet) = (control.stage("assigning rows", input.len()), control.silent());
        for (assigner, members) in
            self.assigners.iter().zip(&members).filter(|(_, members)| !members.is_empty())
        {
            let Some(assigner) = assigner else { continue };
            // Batches bound the copies that scaling and search make.
            for batch in members.chunks(assigner.batch_rows(&features)) {
                let fault = |error, rows: &[u32]| {
                    explain(error, input, Some(&self.source), Some(rows), MISSING_REMEDY)
                };
                let mut rows =
                    self.steps.apply(features.select(batch), &quiet).map_err(|error| fault(error, batch))?;
                let (skipped, mut batch) = (self.undefined_rows(&rows), batch.to_vec());
                if !skipped.is_empty() {
                    undefined.extend(skipped.iter().map(|&row| batch[row as usize]));
                    let defined: Vec<u32> =
                        (0..batch.len() as u32).filter(|row| skipped.binary_search(row).is_err()).collect();
                    (rows, batch) =
                        (rows.select(&defined), defined.iter().map(|&row| batch[row as usize]).collect());
                }
                if !batch.is_empty() {
                    let found = assigner
                        .assign(&rows, self, approximate, &quiet)
                        .map_err(|error| fault(error, &batch))?;
                    batch.iter().zip(found).for_each(|(&row, label)| labels[row as usize] = label);
                }
                stage.advance(batch.len())?;
            }
        }
        undefined.sort_unstable();
        sieve.leave_out(&undefined, crate::prepare::why_undefined(self.metric, self.source.is_text()));
        Ok(Assignment { summary: self.summary(input, &labels, sieve), labels })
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

    fn undefined_rows(&self, rows: &Rows<'_>) -> Vec<u32> {
        if self.recipe.method.traits().needs_metric { undefined_rows(rows, self.metric) } else { Vec::new() }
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

const MISSING_REMEDY: &str = "fit the model with --missing drop or --missing mean to label such rows";
