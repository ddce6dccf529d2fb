//! From an outcome to its pictures and its report.

mod cells;
mod examples;
mod map;
mod traits;

use std::path::Path;

use ryvas_core::{Control, Error, Labels, Result, Rows};
use ryvas_plot::{ClusterProfile, Example, Figure, Report, Scatter, Tree};
use serde::{Deserialize, Serialize};

use self::cells::Cells;
use crate::text::{count, number, rounded};
use crate::{Curve, Outcome, Prepared};

/// A picture shows no more rows than this, and the clusters are described from the same rows.
const MOST_SHOWN: usize = 20_000;

/// What a picture shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PlotKind {
    /// The rows in the colours of their clusters.
    Scatter,
    /// The tree and its cut.
    Dendrogram,
    /// The k-distance, elbow or other curve behind a parameter.
    Curve,
}

impl Prepared<'_> {
    /// A picture of an outcome of [`Prepared::run`]. By default it is the dendrogram from `linkage` and `cut`,
    /// and otherwise the scatter plot. Some curves are there only with [`Extras::diagnostics`](crate::Extras).
    pub fn figure(&self, outcome: &Outcome, kind: Option<PlotKind>, control: &Control) -> Result<Figure> {
        let (method, title) = (outcome.summary.method, self.title(outcome));
        let lacks = |what: &str| {
            Error::parameter("plot", format!("has nothing to draw: this run of {method} {what}"))
        };
        let usual = match (&outcome.labels, &outcome.tree, method) {
            (None, ..) if outcome.summary.curve.is_some() => PlotKind::Curve,
            (_, Some(_), "linkage" | "cut") => PlotKind::Dendrogram,
            _ => PlotKind::Scatter,
        };
        match kind.unwrap_or(usual) {
            PlotKind::Curve => {
                let curve =
                    outcome.summary.curve.as_ref().ok_or_else(|| lacks("chose nothing from a curve"))?;
                Ok(drawable(curve).figure())
            }
            PlotKind::Dendrogram => {
                let tree = View::new(self, outcome, "plot", control)?.tree()?;
                Ok(tree.ok_or_else(|| lacks("made no single tree"))?.figure(&title))
            }
            PlotKind::Scatter => {
                let map = View::new(self, outcome, "plot", control)?.map()?;
                Ok(map.ok_or_else(|| lacks("has no distances between its rows"))?.figure(&title))
            }
        }
    }

    /// The HTML report of an outcome of [`Prepared::run`].
    pub fn report(&self, outcome: &Outcome, control: &Control) -> Result<Report> {
        let (view, summary) = (View::new(self, outcome, "report", control)?, &outcome.summary);
        let (typical, outliers) = (view.typical()?, view.outliers()?);
        let mut wanted = view.shown.clone();
        wanted.extend(typical.iter().flatten().chain(outliers.rows.iter().map(|(row, _)| row)));
        let cells = Cells::read(&view, wanted)?;
        let example = |row: u32, score| Example {
            cells: cells.of(row).to_vec(),
            cluster: view.labels.cluster_of(row as usize),
            score,
        };

        let mut report = Report::new(self.title(outcome), &view.labels);
        let profile = |(traits, rows): (_, Vec<u32>)| ClusterProfile {
            traits,
            typical: rows.into_iter().map(|row| example(row, None)).collect(),
        };
        report.profiles = view.traits()?.into_iter().zip(typical).map(profile).collect();
        report.outliers = outliers.rows.iter().map(|&(row, score)| example(row, Some(score))).collect();
        report.outlier_note = outliers.meaning.into();
        report.map = view.map()?;
        report.captions = report.map.iter().flat_map(Scatter::rows).map(|row| cells.caption(row)).collect();
        report.columns = cells.names;
        report.tree = view.tree()?;
        report.curves.extend(summary.curve.iter().map(drawable));
        report.notices = summary.notices.clone();
        report.facts = view.facts();
        report.command = Some(summary.command.clone());
        Ok(report)
    }

    fn title(&self, outcome: &Outcome) -> String {
        let file = self
            .input
            .source()
            .filter(|&source| source != "-")
            .and_then(|source| Path::new(source).file_name());
        let what = file.map_or_else(|| count(self.input.len(), "row"), |name| name.display().to_string());
        format!("Clusters of {what}, by {}", outcome.summary.method)
    }
}

fn drawable(Curve { title, axes, points, chosen }: &Curve) -> ryvas_plot::Curve {
    let is_of_k = axes[0] == "k";
    let label = if is_of_k {
        format!("k = {}", chosen[0])
    } else {
        format!("{} = {}", axes[1], number(rounded(chosen[1], 4)))
    };
    ryvas_plot::Curve {
        title: title.clone(),
        explanation: format!(
            "The mark is at the {} that this run used.",
            if is_of_k { "number of clusters" } else { "value" }
        ),
        axes: axes.clone(),
        points: points.clone(),
        chosen: Some((*chosen, label)),
    }
}

/// A clustering of the rows that were used, numbered as the method knew them.
struct View<'a> {
    prepared: &'a Prepared<'a>,
    outcome: &'a Outcome,
    control: &'a Control,
    labels: Labels,
    /// The sample that stands for all rows, in rising order.
    shown: Vec<u32>,
    /// The features of all input rows, in their own units.
    original: Option<Rows<'a>>,
}

impl<'a> View<'a> {
    fn new(
        prepared: &'a Prepared<'a>,
        outcome: &'a Outcome,
        option: &'static str,
        control: &'a Control,
    ) -> Result<Self> {
        let labels = outcome
            .labels
            .as_ref()
            .ok_or_else(|| Error::parameter(option, "needs a method that makes clusters"))?;
        if labels.len() != prepared.input.len() {
            return Err(Error::input("the outcome is of another input"));
        }
        // Rows that were left out are noise, so without them the clusters keep their numbers.
        let labels = Labels::try_from(of_used_rows(prepared, labels.as_slice()))?;
        let shown = ryvas_plot::sample(&labels, MOST_SHOWN);
        Ok(Self { prepared, outcome, control, labels, shown, original: prepared.original_rows()? })
    }

    /// The number of clusters that are described one by one.
    fn described(&self) -> usize {
        self.labels.clusters().min(Report::MOST_PROFILES)
    }

    fn input_rows(&self, rows: &[u32]) -> Vec<u32> {
        rows.iter().map(|&row| self.prepared.input_row(row as usize) as u32).collect()
    }

    /// The features of some rows, in their own units.
    fn original_of(&self, rows: &[u32]) -> Option<Rows<'static>> {
        self.original.as_ref().map(|original| original.select(&self.input_rows(rows)))
    }

    fn tree(&self) -> Result<Option<Tree>> {
        let Some(saved) = &self.outcome.tree else { return Ok(None) };
        let tree = match &saved.leaf_of_row {
            Some(leaves) => {
                Tree::of_parts(&saved.dendrogram, &of_used_rows(self.prepared, leaves), &self.labels)?
            }
            None => Tree::new(&saved.dendrogram, &self.labels)?,
        };
        Ok(Some(tree.with_names(|row| {
            let row = self.prepared.input_row(row);
            saved.names.as_ref().map_or_else(|| row.to_string(), |names| names.get(row).into())
        })))
    }

    /// The lines of the summary that the page does not show in a better way.
    fn facts(&self) -> Vec<(String, String)> {
        let summary = &self.outcome.summary;
        let mut facts = vec![("method".to_owned(), summary.method.to_owned())];
        facts.extend(summary.reasons.iter().map(|reason| ("why".into(), reason.clone())));
        let is_shown_elsewhere = |name: &str| {
            name == "sizes"
                || name.ends_with(" by k")
                || name.strip_prefix("cluster ").is_some_and(|at| at.parse::<u32>().is_ok())
        };
        facts.extend(summary.lines().into_iter().filter(|(name, _)| !is_shown_elsewhere(name)));
        facts.extend((summary.left_out > 0).then(|| ("left out".into(), count(summary.left_out, "row"))));
        if self.shown.len() < self.labels.len() {
            let sample = format!(
                "the map and the descriptions of the clusters rest on {}",
                count(self.shown.len(), "row")
            );
            facts.push(("sample".into(), sample));
        }
        facts
    }
}

/// Of one value for each input row, those of the rows that were used.
fn of_used_rows<T: Copy>(prepared: &Prepared<'_>, values: &[T]) -> Vec<T> {
    prepared
        .kept()
        .map_or_else(|| values.to_vec(), |kept| kept.iter().map(|&row| values[row as usize]).collect())
}
