//! A first look at an input.

mod columns;

use std::fmt;

use ryvas_core::{Control, Error, Result, Rows};
use ryvas_density::KDistances;
use ryvas_graph::{Distinct, components};
use ryvas_linalg::Scale;
use serde::Serialize;

pub use self::columns::ColumnFacts;
use crate::input::Data;
use crate::job::Subject;
use crate::methods::{Cluster, Dbscan, Dedup, Hdbscan, KMedoids, Leiden, Rock};
use crate::prepare::missing_rows;
use crate::text::{aligned, count, printable, rounded};
use crate::{Input, Method, Metric, Missing, Prepared, Recipe};

/// What [`inspect`] found. It displays as the text that the command line shows.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Inspection {
    /// The number of rows.
    pub rows: usize,
    /// What the input is, in a few words.
    pub kind: String,
    /// The columns of a table or of dense rows.
    pub columns: Vec<ColumnFacts>,
    /// The metric that the methods would use.
    pub metric: Option<Metric>,
    /// The number of rows in which a feature is missing.
    pub incomplete_rows: usize,
    /// The number of rows whose features repeat an earlier row's.
    pub duplicate_rows: usize,
    /// The numeric feature that would all but decide the distances alone, if there is one.
    pub dominating_column: Option<String>,
    /// What the user should know.
    pub notices: Vec<String>,
    /// Commands to try, with parameters that suit the data.
    pub suggestions: Vec<String>,
}

/// Describes `input` as `recipe` would prepare it, whatever its method. What would make a method fail becomes
/// a notice.
pub fn inspect(input: &Input<'_>, recipe: &Recipe, control: &Control) -> Result<Inspection> {
    let mut found = Inspection { rows: input.len(), kind: kind_of(input), ..Inspection::default() };
    let mut recipe = Recipe { method: Dbscan::default().into(), approximate: false, ..recipe.clone() };
    let prepared = recipe.prepare(input, control);
    found.columns = columns::describe(input, prepared.as_ref().ok(), &mut found.notices)?;
    let looked = prepared.and_then(|prepared| {
        found.notices.extend(prepared.notices.iter().cloned());
        found.judge_features(&prepared, &mut recipe);
        found.suggest(&recipe.prepare(input, control)?, &recipe, control)
    });
    match looked {
        Err(Error::Input(problem)) if found.notices.contains(&problem) => {}
        Err(Error::Input(problem)) => found.notices.push(problem),
        other => other?,
    }
    Ok(found)
}

fn kind_of(input: &Input<'_>) -> String {
    match &input.data {
        Data::Table => {
            format!("a table of {}", count(input.table().map_or(0, |table| table.width()), "column"))
        }
        Data::Rows(Rows::Sparse32(rows)) => {
            format!("{} sparse columns with {} cells", rows.width(), rows.values().len())
        }
        Data::Rows(Rows::Sparse64(rows)) => {
            format!("{} sparse columns with {} cells", rows.width(), rows.values().len())
        }
        Data::Rows(Rows::Bits(rows)) => count(rows.width(), "bit"),
        Data::Rows(rows) => count(rows.width(), "dense column"),
        Data::Pairwise(_) => "a matrix of all pairs".into(),
        Data::Graph(graph) => {
            let isolated = (0..graph.len()).filter(|&vertex| graph.neighbors(vertex).is_empty()).count();
            let parts = components(graph);
            let (edges, parts) =
                (count(graph.edge_count(), "edge"), count(parts.clusters() + parts.noise(), "component"));
            format!("a graph of {edges} in {parts}, {isolated} of them lone vertices")
        }
        Data::Documents(_) => "one text each".into(),
        Data::Count(_) => "no data".into(),
    }
}

impl Inspection {
    /// Finds what needs a remedy, and puts the remedy in `recipe`.
    fn judge_features(&mut self, prepared: &Prepared<'_>, recipe: &mut Recipe) {
        let Some((rows, metric)) = prepared.rows() else { return };
        self.metric = Some(metric);
        self.incomplete_rows = missing_rows(rows).len();
        if matches!(rows, Rows::Mixed(_)) {
            return;
        }
        if self.incomplete_rows > 0 {
            self.notices.push("missing cells need --missing drop, --missing mean or --metric gower".into());
            recipe.preparation.missing = Some(Missing::Drop);
        }
        if recipe.metric.is_none() && prepared.columns.has_places(prepared.input) {
            self.notices
                .push("there are latitudes and longitudes, which --metric haversine takes as places".into());
            recipe.metric = Some(Metric::Haversine);
        }
        let features = self.columns.iter().filter(|column| column.is_feature);
        let variances: Vec<_> =
            features.filter_map(|column| Some((column.deviation?.powi(2), &column.name))).collect();
        let Some(&(greatest, name)) = variances.iter().max_by(|a, b| a.0.total_cmp(&b.0)) else { return };
        let share = greatest / variances.iter().map(|(variance, _)| variance).sum::<f64>();
        let is_unscaled = recipe.preparation.scale.is_none() && recipe.metric != Some(Metric::Haversine);
        if is_unscaled && variances.len() > 1 && share > DOMINATING_SHARE {
            self.notices.push(format!(
                "{name} has {:.1}% of the variance, so it would dominate the distances; --scale standard evens the columns out",
                100.0 * share
            ));
            self.dominating_column = Some(name.clone());
            recipe.preparation.scale = Some(Scale::Standard);
        }
    }

    fn suggest(&mut self, prepared: &Prepared<'_>, recipe: &Recipe, control: &Control) -> Result<()> {
        let job = prepared.job(control);
        let mut methods: Vec<Method> = vec![Cluster::default().into()];
        if !matches!(prepared.subject, Subject::Graph(_)) {
            let space = job.space().map_err(|error| prepared.explain(error, prepared.kept()))?;
            self.duplicate_rows = job.len() - Distinct::new(space).len();
        }
        match &prepared.subject {
            Subject::Graph(_) => methods.push(Leiden::default().into()),
            _ if prepared.source.as_ref().is_some_and(|source| source.is_text()) => {
                methods.extend([Leiden::default().into(), Dedup::default().into()]);
            }
            Subject::Rows(_, Metric::Matching | Metric::Jaccard) => methods.push(Rock::default().into()),
            Subject::Rows(_, Metric::Gower) => {
                methods
                    .push(KMedoids { k: crate::Clusters { least: 2, most: 10 }, ..KMedoids::new(2) }.into());
            }
            _ => {
                let min_points = ryvas_density::suggested_min_points(&job.proximity()?);
                let eps =
                    job.distance(rounded(KDistances::new(job.proximity()?, min_points, control)?.eps(), 3));
                methods.extend([
                    Dbscan { eps: Some(eps), min_points: Some(min_points) }.into(),
                    Hdbscan::default().into(),
                ]);
            }
        }
        let command =
            |method| Recipe { method, ..recipe.clone() }.command(prepared.input.source().unwrap_or("INPUT"));
        self.suggestions = methods.into_iter().map(command).collect();
        Ok(())
    }
}

/// A column with more of the variance than this dominates.
const DOMINATING_SHARE: f64 = 0.85;
/// The most columns that the text lists.
const SHOWN: usize = 60;

impl fmt::Display for Inspection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "{}: {}", count(self.rows, "row"), self.kind)?;
        if !self.columns.is_empty() {
            let header = ["column", "type", "missing", "use", "values"].map(String::from).to_vec();
            let lines: Vec<_> =
                [header].into_iter().chain(self.columns.iter().take(SHOWN).map(ColumnFacts::cells)).collect();
            write!(formatter, "\n{}", aligned(&lines))?;
        }
        if self.columns.len() > SHOWN {
            writeln!(
                formatter,
                "and {} more columns, which --summary FILE.json lists",
                self.columns.len() - SHOWN
            )?;
        }
        if let Some(metric) = self.metric {
            let (incomplete, duplicates) =
                (count(self.incomplete_rows, "row"), count(self.duplicate_rows, "duplicate row"));
            writeln!(formatter, "\nmetric {metric}; {incomplete} with missing features; {duplicates}")?;
        }
        self.notices.iter().try_for_each(|notice| writeln!(formatter, "note: {}", printable(notice)))?;
        if !self.suggestions.is_empty() {
            writeln!(formatter, "\nTo try:\n  {}", self.suggestions.join("\n  "))?;
        }
        Ok(())
    }
}
