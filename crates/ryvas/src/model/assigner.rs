//! The rule that labels new rows, for one group of fitted rows.

use ryvas_centroid::{Centers, Mixture};
use ryvas_core::{Control, Labels, NOISE, Result, Rows};
use ryvas_graph::{Anchors, Search};
use ryvas_metrics::{Bounded, Space, space};
use serde::{Deserialize, Serialize};

use super::stack::stack;
use super::{Model, renumber_rows};
use crate::Outcome;
use crate::job::{Job, approximate_neighbors};

/// How a method labels new rows, if not by the nearest fitted row.
pub(crate) enum Rule {
    Centers(Centers),
    Mixture(Mixture),
    Anchors(Anchors),
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Assigner {
    references: References,
    /// The final number of each of the group's clusters. While fitting, an input row that is in it.
    clusters: Vec<i32>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum References {
    Centers(Centers),
    Mixture(Mixture),
    Rows { anchors: Anchors, rows: Rows<'static> },
}

impl Assigner {
    /// Takes the rule out of a job's outcome.
    pub(crate) fn new(job: &Job<'_>, outcome: &mut Outcome) -> Result<Option<Self>> {
        let Some(labels) = &outcome.labels else { return Ok(None) };
        let references =
            match outcome.rule.take().unwrap_or_else(|| Rule::Anchors(Anchors::unbounded(labels))) {
                Rule::Centers(centers) => References::Centers(centers),
                Rule::Mixture(mixture) => References::Mixture(mixture),
                Rule::Anchors(anchors) => {
                    References::Rows { rows: job.rows()?.0.select(anchors.rows()), anchors }
                }
            };
        let example =
            |members: &Vec<u32>| job.input_rows.map_or(members[0], |rows| rows[members[0] as usize]) as i32;
        Ok(Some(Self { references, clusters: labels.members().iter().map(example).collect() }))
    }

    /// Looks up the final numbers of the clusters, which depend on the other groups.
    pub(super) fn take_numbers_from(&mut self, labels: &Labels) {
        self.clusters.iter_mut().for_each(|row| *row = labels.as_slice()[*row as usize]);
    }

    pub(super) fn clusters(&self) -> usize {
        self.clusters.len()
    }

    pub(super) fn is_sound(&self) -> bool {
        !matches!(&self.references, References::Rows { anchors, rows } if anchors.rows().len() != rows.len())
    }

    pub(super) fn fitted_rows(&self) -> usize {
        if let References::Rows { rows, .. } = &self.references { rows.len() } else { 0 }
    }

    /// Labels prepared rows.
    pub(super) fn assign(
        &self,
        new: &Rows<'_>,
        model: &Model,
        approximate: bool,
        control: &Control,
    ) -> Result<Vec<i32>> {
        let found = match &self.references {
            References::Centers(centers) => centers.assign(new, control)?,
            References::Mixture(mixture) => mixture.assign(new, control)?,
            References::Rows { anchors, rows } => {
                let mut both = space(stack(rows, new)?, model.metric)
                    .map_err(|error| renumber_rows(error, |row| row.saturating_sub(rows.len())))?;
                if let Some(bound) = model.recipe.bound {
                    both = Box::new(Bounded::new(both, bound)?);
                }
                match approximate && rows.len() >= APPROXIMATE_FROM {
                    true => assign_approximately(anchors, &*both, model.recipe.seed, control)?,
                    false => anchors.assign(Search::new(&*both), control)?,
                }
            }
        };
        Ok(found.into_iter().map(|cluster| *self.clusters.get(cluster as usize).unwrap_or(&NOISE)).collect())
    }
}

/// Among fewer fitted rows the exact search is as fast.
const APPROXIMATE_FROM: usize = 50_000;

/// As [`Anchors::assign`], by the first anchor among a new row's approximate neighbours in all of `both`. A row
/// that has only new rows around it is searched for exactly.
fn assign_approximately(
    anchors: &Anchors,
    both: &dyn Space,
    seed: u64,
    control: &Control,
) -> Result<Vec<i32>> {
    let (fitted, all) = (anchors.rows().len() as u32, both.len() as u32);
    let (lists, _) = approximate_neighbors(both, 12, seed, control)?;
    let listed = |row: u32| lists.of(row as usize).iter().copied().find(|&other| other < fitted);
    let open: Vec<u32> = (fitted..all).filter(|&row| listed(row).is_none()).collect();
    let exact = Search::new(both).without_distances().knn_among(
        &open,
        &(0..fitted).collect::<Vec<_>>(),
        1,
        control,
    )?;
    let mut exact = exact.rows().iter().copied();
    let label = |row: u32| {
        let nearest = listed(row).or_else(|| exact.next());
        nearest.map_or(NOISE, |anchor| {
            anchors.label(anchor as usize, both.distance(row as usize, anchor as usize))
        })
    };
    Ok((fitted..all).map(label).collect())
}
