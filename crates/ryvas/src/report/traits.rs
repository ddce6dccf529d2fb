//! The columns, categories and terms that set each cluster apart.
//!
//! A trait's strength is the share of the cluster's rows that have it, less the share of the other rows. For a
//! number, having it is lying within the middle 80% of the cluster's values.

use rayon::prelude::*;
use ryvas_core::{Column, Labels, MISSING_CATEGORY, NOISE, Real, Result, Rows, Sparse, match_numeric};
use ryvas_io::{Categories, Kind, Strings, Terms, Vocabulary};
use ryvas_linalg::{Scale, Transform};
use ryvas_metrics::Metric;
use ryvas_plot::{Spread, Trait};

use super::View;
use crate::prepare::Source;
use crate::terms::telling_columns;

const MOST_TRAITS: usize = 6;
const MOST_CARRIED: usize = 2;
const LEAST_STRENGTH: f64 = 0.15;

/// A trait of one cluster, with its strength.
type Found = (usize, f64, Trait);

/// The clusters of the shown rows.
struct Sample {
    /// Each row's cluster, or `described` for all that are not described.
    groups: Vec<usize>,
    described: usize,
}

impl View<'_> {
    /// The traits of each described cluster, the most telling first.
    pub(super) fn traits(&self) -> Result<Vec<Vec<Trait>>> {
        let (prepared, described) = (self.prepared, self.described());
        let group =
            |&row: &u32| self.labels.cluster_of(row as usize).map_or(described, |at| at.min(described));
        let sample = Sample { groups: self.shown.iter().map(group).collect(), described };
        let name = |column| self.feature_name(column);
        let is_text = prepared.source.as_ref().is_some_and(Source::is_text);

        // Terms come first: beside embeddings, they are all that a reader can make sense of.
        let mut traits = vec![Vec::new(); described];
        if let (Some(table), Some(column), false) = (prepared.input.table(), prepared.columns.text, is_text) {
            let texts = table.strings(column)?;
            let texts: Strings =
                self.input_rows(&self.shown).iter().map(|&row| texts.get(row as usize)).collect();
            let (vocabulary, counts) = Vocabulary::fit(&texts.into(), &Terms::default())?;
            sample.add_terms(&counts, &|term| vocabulary.terms().get(term).into(), &mut traits);
        }
        let rows = match self.original_of(&self.shown) {
            // Any scaling makes sparse rows of bits, and only which columns they have matters here.
            Some(bits @ Rows::Bits(_)) => {
                Some(Transform::fit(Scale::Unit, &bits, None, self.control)?.apply(bits)?)
            }
            rows => rows,
        };
        let found: Vec<Found> = match rows {
            None => Vec::new(),
            Some(Rows::Mixed(rows)) => {
                let Some(Source::Mixed { features, .. }) = &prepared.source else { return Ok(traits) };
                let columns = rows.columns().iter().zip(features).enumerate();
                columns
                    .flat_map(|(at, (column, feature))| sample.of_column(&name(at), column, feature.levels()))
                    .collect()
            }
            Some(rows) => match_numeric!(
                &rows,
                dense => {
                    let names: Vec<_> = (0..dense.width()).map(name).collect();
                    let values = |column: usize| dense.iter().map(|row| row[column].to_f64()).collect::<Vec<_>>();
                    names.par_iter().enumerate().flat_map_iter(|(at, name)| sample.of_numbers(name, &values(at))).collect()
                },
                sparse => {
                    sample.add_terms(sparse, &name, &mut traits);
                    Vec::new()
                },
                _ => Vec::new(),
            ),
        };
        add_strongest(found, MOST_TRAITS, &mut traits);
        for (traits, carried) in traits.iter_mut().zip(self.carried_traits(&sample)?) {
            // A region or a town says more about places than their coordinates do.
            let at = if prepared.recipe.metric == Some(Metric::Haversine) { 0 } else { traits.len() };
            traits.splice(at..at, carried);
        }
        Ok(traits)
    }

    /// Traits in categorical columns that the method did not see.
    fn carried_traits(&self, sample: &Sample) -> Result<Vec<Vec<Trait>>> {
        let Some(table) = self.prepared.input.table() else { return Ok(Vec::new()) };
        let roles = &self.prepared.columns;
        let is_carried = |column: &usize| {
            !roles.features.contains(column) && ![roles.id, roles.text].contains(&Some(*column))
        };
        let columns: Vec<_> = (0..table.width())
            .filter(|&at| table.kind(at) == Kind::Category)
            .filter(is_carried)
            .take(12)
            .collect();
        let (rows, mut found) = (self.input_rows(&self.shown), Vec::new());
        for (&column, Categories { codes, names }) in columns.iter().zip(table.categories(&columns)?) {
            let codes: Vec<u32> = rows.iter().map(|&row| codes[row as usize]).collect();
            found.extend(sample.of_column(table.name(column), &Column::Category(codes.into()), Some(&names)));
        }
        let mut traits = vec![Vec::new(); sample.described];
        found.retain(|found| found.1 >= 2.0 * LEAST_STRENGTH);
        add_strongest(found, MOST_CARRIED, &mut traits);
        Ok(traits)
    }

    /// A feature's name, which for bare rows is a number that needs a word.
    pub(super) fn feature_name(&self, column: usize) -> String {
        let name = self.prepared.feature_name(column);
        if matches!(self.prepared.source, Some(Source::Rows { names: None, .. })) {
            format!("column {name}")
        } else {
            name
        }
    }
}

impl Sample {
    fn of_column(&self, name: &str, column: &Column<'_>, levels: Option<&Strings>) -> Vec<Found> {
        let codes: Vec<u32> = match (column, levels) {
            (Column::Number(values), None) => return self.of_numbers(name, values),
            (Column::Number(ranks), _) => {
                ranks.iter().map(|&rank| if rank.is_nan() { MISSING_CATEGORY } else { rank as u32 }).collect()
            }
            (Column::Category(codes), _) => codes.to_vec(),
        };
        let known = self.groups.iter().copied().zip(codes).filter(|(_, code)| *code != MISSING_CATEGORY);
        let mut cells: Vec<(usize, u32)> = known.collect();
        cells.sort_unstable();
        let strongest = |members: &[(usize, u32)]| {
            // The strongest category is nearly always among the commonest.
            let mut runs: Vec<_> = members.chunk_by(|a, b| a == b).collect();
            runs.sort_by_key(|run| std::cmp::Reverse(run.len()));
            let found = runs.iter().take(8).filter_map(|run| {
                let (cluster, code) = run[0];
                let everywhere = cells.iter().filter(|cell| cell.1 == code).count();
                let [inside, outside] = shares(run.len(), members.len(), everywhere, cells.len())?;
                let name = format!("{name}: {}", levels?.get(code as usize));
                Some((cluster, inside - outside, Trait::Share { name, inside, outside }))
            });
            found.min_by(|a, b| b.1.total_cmp(&a.1))
        };
        cells
            .chunk_by(|a, b| a.0 == b.0)
            .filter(|members| members[0].0 < self.described)
            .filter_map(strongest)
            .collect()
    }

    fn of_numbers(&self, name: &str, values: &[f64]) -> Vec<Found> {
        let mut cells: Vec<(f64, usize)> = values
            .iter()
            .copied()
            .zip(self.groups.iter().copied())
            .filter(|cell| cell.0.is_finite())
            .collect();
        if cells.iter().all(|cell| cell.0 == 0.0 || cell.0 == 1.0) {
            return self.of_column(
                name,
                &Column::Number(values.into()),
                Some(&["0", "1"].into_iter().collect()),
            );
        }
        cells.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let all: Vec<f64> = cells.iter().map(|cell| cell.0).collect();
        // Each group's positions among all values.
        let mut ranks = vec![Vec::new(); self.described + 1];
        cells.iter().enumerate().for_each(|(rank, cell)| ranks[cell.1].push(rank));
        let found = |(cluster, ranks): (usize, &Vec<usize>)| {
            let inside = spread(ranks.len(), |at| all[ranks[at]])?;
            let outside = spread(all.len() - ranks.len(), |at| all[nth_other(ranks, at)])?;
            let span = all.partition_point(|&value| value < inside.low)
                ..all.partition_point(|&value| value <= inside.high);
            let members = ranks.iter().filter(|rank| span.contains(rank)).count();
            let [here, elsewhere] = shares(members, ranks.len(), span.len(), all.len())?;
            Some((cluster, here - elsewhere, Trait::Number { column: name.into(), inside, outside }))
        };
        ranks[..self.described].iter().enumerate().filter_map(found).collect()
    }

    /// Adds the terms that the summary would name, with their shares.
    fn add_terms<T: Real>(
        &self,
        rows: &Sparse<'_, T>,
        name: &dyn Fn(usize) -> String,
        traits: &mut [Vec<Trait>],
    ) {
        let cluster = |&group: &usize| if group < self.described { group as i32 } else { NOISE };
        let (labels, clusters) = Labels::renumber(self.groups.iter().map(cluster).collect());
        let mut everywhere = vec![0; rows.width()];
        rows.columns().iter().for_each(|&term| everywhere[term as usize] += 1);
        let terms = telling_columns(&rows.view().into(), &labels);
        for ((terms, members), cluster) in terms.into_iter().zip(labels.members()).zip(clusters) {
            traits[cluster as usize].extend(terms.into_iter().take(MOST_TRAITS).filter_map(|term| {
                let has_term = |row: &&u32| rows.row(**row as usize).0.binary_search(&term).is_ok();
                let having = members.iter().filter(has_term).count();
                let [inside, outside] = shares(having, members.len(), everywhere[term as usize], rows.len())?;
                Some(Trait::Share { name: name(term as usize), inside, outside })
            }));
        }
    }
}

/// Fills up each cluster's traits to `most`.
fn add_strongest(mut found: Vec<Found>, most: usize, traits: &mut [Vec<Trait>]) {
    found.sort_by(|a, b| b.1.total_cmp(&a.1));
    for (cluster, _, found) in found.into_iter().filter(|found| found.1 >= LEAST_STRENGTH) {
        if traits[cluster].len() < most {
            traits[cluster].push(found);
        }
    }
}

/// The shares of a cluster's rows and of the other rows that have something, if there are other rows.
fn shares(having: usize, members: usize, having_in_all: usize, all: usize) -> Option<[f64; 2]> {
    (all > members)
        .then(|| [having as f64 / members as f64, (having_in_all - having) as f64 / (all - members) as f64])
}

/// The spread of `count` values that `value` gives in rising order.
fn spread(count: usize, value: impl Fn(usize) -> f64) -> Option<Spread> {
    let last = count.checked_sub(1)?;
    let middle = value(last / 2).midpoint(value(count / 2));
    Some(Spread { low: value(count / 10), middle, high: value(last - count / 10) })
}

/// The `nth` number from 0 that is not among the rising `taken`.
fn nth_other(taken: &[usize], nth: usize) -> usize {
    nth + taken.iter().enumerate().take_while(|&(before, &rank)| rank - before <= nth).count()
}
