use ryvas_core::{Error, Labels, Result, Rows};
use ryvas_eval::{Confusion, GraphScores, Noise, Scatter, dbcv, silhouette};
use ryvas_io::Classes;
use ryvas_linkage::{Linkage, merge_distance};
use ryvas_metrics::Metric;
use serde::{Deserialize, Serialize};

use super::{Procedure, Traits};
use crate::job::{Job, Subject};
use crate::text::fields;
use crate::{NamedConfusion, Outcome};

/// Scores the labels that the [`Input`](crate::Input) holds: against reference classes if there are any, and
/// by its data if it has any. Gives the summary's figures and [`Outcome::confusion`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Score {
    /// The column or file of the labels, unless the input holds them.
    pub labels: Option<String>,
    /// The column or file of the reference classes, unless the input holds them.
    pub truth: Option<String>,
    /// How the scores against the reference count noise.
    pub noise: Noise,
}

impl Procedure for Score {
    fn traits(&self) -> Traits {
        Traits::TOOL
    }

    fn check(&self, _: Option<Metric>) -> Result<()> {
        Ok(())
    }

    fn run(&mut self, job: &Job<'_>, outcome: &mut Outcome) -> Result<()> {
        let input = job.prepared.input;
        let found = input.labels_or(self.labels.as_deref())?;
        let (labels, former) = job.share_of(&found)?;
        outcome.fact("clusters_scored", labels.clusters());
        outcome.fact("noise_rows", labels.noise());
        let named = self
            .truth
            .as_deref()
            .filter(|_| input.truth.is_none())
            .map(|name| input.find_labels(name))
            .transpose()?;
        match (named.as_ref().or(input.truth.as_ref()), job.subject) {
            (Some(truth), _) => {
                let (classes, former_classes) = job.share_of(truth)?;
                let matrix = Confusion::new(&classes, &labels, self.noise)?;
                let mut scores = fields(&matrix.scores());
                scores.retain(|name, _| name != "rows" && name != "noise");
                outcome.fact("noise_counted_as", self.noise);
                outcome.summary.facts.extend(scores);
                let classes = names(truth, &former_classes, matrix.class_sizes().len());
                let confusion = NamedConfusion {
                    classes,
                    clusters: names(&found, &former, matrix.cluster_sizes().len()),
                    matrix,
                };
                outcome.fact("confusion", confusion.to_json());
                outcome.confusion = Some(confusion);
            }
            (None, Subject::Count(_)) => {
                return Err(Error::parameter("truth", "or --data is needed: there is nothing to score by"));
            }
            (None, _) => {}
        }
        score_by_data(job, &labels, outcome)
    }

    fn label_columns(&self) -> Vec<&str> {
        [&self.labels, &self.truth].into_iter().filter_map(Option::as_deref).collect()
    }
}

/// The names of a confusion matrix's `count` classes, of which those past the named ones are noise.
fn names(classes: &Classes, former: &[i32], count: usize) -> Vec<String> {
    let name = |at: usize| former.get(at).map_or("noise", |&class| classes.names.get(class as usize)).into();
    (0..count).map(name).collect()
}

fn score_by_data(job: &Job<'_>, labels: &Labels, outcome: &mut Outcome) -> Result<()> {
    let control = job.control;
    // A score that these labels leave undefined, such as the silhouette of one cluster, does not stop the others.
    let mut record = |name: &str, score: Result<f64>| match score {
        Err(Error::Input(cause)) => {
            outcome.notice(format!("no {}: {cause}", name.replace('_', " ")));
            Ok(())
        }
        score => score.map(|score| outcome.fact(name, score)),
    };
    match job.subject {
        Subject::Count(_) | Subject::Texts(..) => return Ok(()),
        Subject::Graph(graph) => {
            let scores = GraphScores::new(graph, labels)?;
            outcome.summary.facts.extend(fields(&scores));
            return Ok(());
        }
        Subject::Rows(Rows::Mixed(_) | Rows::Bits(_), _) | Subject::Matrix(..) => {}
        Subject::Rows(rows, metric) => {
            let measure = if *metric == Metric::Cosine { Scatter::of_directions } else { Scatter::new };
            let scatter = measure(rows, labels, None)?;
            record("squared_error", Ok(scatter.squared_error()))?;
            record("calinski_harabasz", scatter.calinski_harabasz())?;
            record("davies_bouldin", scatter.davies_bouldin(control))?;
        }
    }
    let space = job.space()?;
    record("silhouette", silhouette(space, labels, control).map(|found| found.mean))?;
    if matches!(job.subject, Subject::Rows(..)) && job.prepared.recipe.bound.is_none() {
        record("dbcv", dbcv(space, labels, control).map(|found| found.score))?;
    }
    record("merge_distance_single", merge_distance(space, labels, Linkage::Single, control))?;
    record("merge_distance_complete", merge_distance(space, labels, Linkage::Complete, control))?;
    record("merge_distance_group_average", merge_distance(space, labels, Linkage::GroupAverage, control))
}
