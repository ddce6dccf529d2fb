//! What each cluster is like, in the input's own units.

use rayon::prelude::*;
use ryvas_core::{
    Column, Control, Dense, Error, Labels, MISSING_CATEGORY, Real, Result, Rows, match_numeric,
};
use ryvas_io::{Cell, Strings, Table};
use ryvas_metrics::Metric;

use crate::prepare::{Feature, Source};
use crate::{Outcome, Prepared};

/// A profile lists the means of no more columns than this, which a workbook can hold.
const MOST_COLUMNS: usize = 4096;

impl Prepared<'_> {
    /// A table with a row for each cluster, and a last one for noise if there is any: its size, its mean in each
    /// numeric column, its commonest value and that value's share in each other column, and its telling terms.
    pub fn profile(&self, outcome: &Outcome, control: &Control) -> Result<Table> {
        let labels = outcome
            .labels
            .as_ref()
            .ok_or(Error::parameter("profile", "needs a method that makes clusters"))?;
        let mut members = labels.members();
        let used = (0..self.subject.len()).map(|row| self.input_row(row));
        let noise: Vec<u32> =
            used.filter(|&row| labels.cluster_of(row).is_none()).map(|row| row as u32).collect();
        members.extend((!noise.is_empty()).then_some(noise));
        let mut table = Table::new(members.len());
        table.push_column(
            "cluster",
            (0..members.len()).map(|at| if at < labels.clusters() { at as i32 } else { -1 }),
        )?;
        table.push_column("size", members.iter().map(Vec::len))?;
        if let Some(weights) = &self.weights {
            let total = |members: &Vec<u32>| members.iter().map(|&row| weights[row as usize]).sum::<f64>();
            table.push_column("weight", members.iter().map(total))?;
        }
        let terms = &outcome.summary.terms;
        match (self.original_rows()?, &self.source) {
            (Some(Rows::Mixed(rows)), Some(Source::Mixed { features, .. })) => {
                for (at, (column, feature)) in rows.columns().iter().zip(features).enumerate() {
                    self.profile_column(&mut table, &self.feature_name(at), column, feature, &members)?;
                }
            }
            (Some(rows @ (Rows::Dense32(_) | Rows::Dense64(_))), _) if rows.width() <= MOST_COLUMNS => {
                let means = self.means(&rows, &members, control)?;
                for column in 0..rows.width() {
                    table.push_column(
                        &self.feature_name(column),
                        means.iter().map(|mean| finite(mean[column])),
                    )?;
                }
            }
            _ => {}
        }
        if !terms.is_empty() {
            let joined: Vec<String> = (0..members.len())
                .map(|at| terms.get(at).map(|terms| terms.join(", ")).unwrap_or_default())
                .collect();
            table.push_column("terms", joined.iter().map(String::as_str))?;
        }
        Ok(table)
    }

    /// Each cluster's centre in the input's columns and units, and the names of those columns.
    pub fn centers(
        &self,
        outcome: &Outcome,
        control: &Control,
    ) -> Result<(Dense<'static, f64>, Vec<String>)> {
        let (Some(centers), Some(labels), Some(source)) = (&outcome.centers, &outcome.labels, &self.source)
        else {
            return Err(Error::parameter("centers", "needs a method that has centres"));
        };
        let names = source.header();
        if self.steps.is_empty() {
            return Ok((centers.clone(), names));
        }
        let rows = crate::prepare::flattened(source.encode(self.input)?)?;
        Ok((self.means(&rows, &Labels::members(labels), control)?, names))
    }

    fn weight(&self, row: u32) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row as usize])
    }

    /// The weighted mean of each group of numeric rows, passing over missing cells.
    fn means(&self, rows: &Rows<'_>, groups: &[Vec<u32>], control: &Control) -> Result<Dense<'static, f64>> {
        let width = rows.width();
        control.afford(
            (8 * groups.len() * width) as u64,
            "the mean of each cluster",
            "use fewer clusters or columns",
        )?;
        let are_places = self.recipe.metric == Some(Metric::Haversine) && width == 2;
        let (weights, mut means) = (self.weights.as_deref(), vec![0.0; groups.len() * width]);
        means.par_chunks_mut(width).zip(groups).for_each(|(sums, members)| {
            let (mut total, mut absent, mut meridian) = (0.0, vec![0.0; width], None);
            for &row in members {
                let weight = weights.map_or(1.0, |weights| weights[row as usize]);
                total += weight;
                for_each_cell(rows, row as usize, |column, value| match value {
                    _ if value.is_nan() => absent[column] += weight,
                    // Longitudes are averaged on the side of the first, so that 179 and -179 give 180.
                    _ if are_places && column == 1 => {
                        let turns = ((value - *meridian.get_or_insert(value)) / 360.0).round();
                        sums[column] += weight * (value - 360.0 * turns);
                    }
                    _ => sums[column] += weight * value,
                });
            }
            sums.iter_mut().zip(absent).for_each(|(sum, absent)| *sum /= total - absent);
        });
        Dense::new(means, width)
    }

    fn profile_column(
        &self,
        table: &mut Table,
        name: &str,
        column: &Column<'_>,
        feature: &Feature,
        groups: &[Vec<u32>],
    ) -> Result<()> {
        let (levels, code): (&Strings, &dyn Fn(usize) -> u32) = match (column, feature.levels()) {
            (Column::Category(codes), Some(levels)) => (levels, &|row| codes[row]),
            (Column::Number(ranks), Some(levels)) => {
                (levels, &|row| finite(ranks[row]).map_or(MISSING_CATEGORY, |rank| rank as u32))
            }
            (Column::Number(values), None) => {
                let means = self.means(&Dense::new(values.view(), 1)?.into(), groups, &Control::default())?;
                return table.push_column(name, means.values().iter().map(|&mean| finite(mean)));
            }
            (Column::Category(_), None) => return Ok(()),
        };
        let commonest = |members: &Vec<u32>| {
            let mut cells: Vec<_> =
                members.iter().map(|&row| (code(row as usize), self.weight(row))).collect();
            cells.sort_by_key(|cell| cell.0);
            let totals: Vec<(u32, f64)> = cells
                .chunk_by(|a, b| a.0 == b.0)
                .map(|run| (run[0].0, run.iter().map(|cell| cell.1).sum()))
                .collect();
            let all: f64 = totals.iter().map(|total| total.1).sum();
            let top = totals
                .into_iter()
                .filter(|total| total.0 != MISSING_CATEGORY)
                .min_by(|a, b| b.1.total_cmp(&a.1))?;
            Some((levels.get(top.0 as usize), top.1 / all))
        };
        let commonest: Vec<_> = groups.iter().map(commonest).collect();
        table.push_column(name, commonest.iter().map(|top| Cell::from(top.map(|top| top.0))))?;
        table.push_column(
            &format!("{name}_share"),
            commonest.iter().map(|top| top.and_then(|top| finite(top.1))),
        )
    }
}

fn finite(value: f64) -> Option<f64> {
    value.is_finite().then_some(value)
}

/// Visits the stored cells of a numeric or bit row.
fn for_each_cell(rows: &Rows<'_>, row: usize, mut visit: impl FnMut(usize, f64)) {
    match_numeric!(
        rows,
        dense => dense.row(row).iter().enumerate().for_each(|(column, value)| visit(column, value.to_f64())),
        sparse => sparse.row(row).0.iter().zip(sparse.row(row).1).for_each(|(&column, value)| visit(column as usize, value.to_f64())),
        other => if let Rows::Bits(bits) = other {
            (0..bits.width()).filter(|&column| bits.get(row, column)).for_each(|column| visit(column, 1.0));
        },
    );
}
