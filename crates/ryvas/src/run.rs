//! Running a method on prepared rows: once, or once for each group, and then describing the result.

use ryvas_core::{Control, Error, Meaning, Result};
use ryvas_graph::attach_noise;
use ryvas_linalg::Scale;

use crate::job::{Job, Subject};
use crate::model::{Assigner, Rule};
use crate::outcome::{Part, gather};
use crate::text::{count, name_of, some_of};
use crate::{Extras, Group, Missing, Model, Outcome, Prepared};

impl Prepared<'_> {
    /// Runs the recipe's method.
    pub fn run(&self, extras: Extras, control: &Control) -> Result<Outcome> {
        if extras.model && !(self.recipe.method.traits().clusters && self.rows().is_some()) {
            return Err(Error::parameter(
                "save",
                "needs a method that clusters rows; a matrix or graph has no new rows to label",
            ));
        }
        let (mut outcome, assigners) = match &self.boundaries {
            None => self.run_once(extras, control)?,
            Some(_) => self.run_groups(extras, control)?,
        };
        self.describe(&mut outcome, control)?;
        if extras.model {
            outcome.model = Some(Model::new(self, &outcome, assigners)?);
        }
        Ok(outcome)
    }

    fn run_job(&self, mut job: Job<'_>, extras: Extras) -> Result<(Outcome, Option<Assigner>)> {
        job.extras = extras;
        let run = || {
            let (mut method, mut outcome) = (self.recipe.method.clone(), Outcome::new(self.recipe.clone()));
            method.run(&job, &mut outcome)?;
            outcome.recipe.method = method;
            // Where noise is attached, a new row too takes the nearest cluster, however far that is.
            let is_bounded = |rule: &mut Rule| matches!(rule, Rule::Anchors(_)) && outcome.medoids.is_none();
            outcome.rule.take_if(|rule| self.recipe.attach_noise && is_bounded(rule));
            if let Some(labels) =
                outcome.labels.take_if(|labels| self.recipe.attach_noise && labels.noise() > 0)
            {
                let attached = attach_noise(job.proximity_of_ties()?, &labels, job.control)?;
                outcome.fact("noise_attached", labels.noise() - attached.noise());
                outcome.labels = Some(attached);
            }
            if let Some(recall) = job.recall() {
                outcome.fact("approximate", true);
                outcome.fact("recall", recall);
            }
            let assigner = if extras.model { Assigner::new(&job, &mut outcome)? } else { None };
            Ok((outcome, assigner))
        };
        run().map_err(|error| self.explain(error, job.input_rows))
    }

    fn run_once(&self, extras: Extras, control: &Control) -> Result<(Outcome, Vec<Option<Assigner>>)> {
        let (outcome, assigner) = self.run_job(self.job(control), extras)?;
        let Some(kept) = &self.kept else { return Ok((outcome, vec![assigner])) };
        let mut parts = [Part { rows: kept.clone(), outcome }];
        let whole = gather(parts[0].outcome.recipe.clone(), &mut parts, self.input.len())?;
        let [Part { outcome: Outcome { summary, .. }, .. }] = parts;
        Ok((Outcome { summary, ..whole }, vec![assigner]))
    }

    fn run_groups(&self, extras: Extras, control: &Control) -> Result<(Outcome, Vec<Option<Assigner>>)> {
        let Some(boundaries) = &self.boundaries else { return self.run_once(extras, control) };
        let mut members = vec![Vec::new(); boundaries.names.len()];
        for row in 0..self.subject.len() {
            members[boundaries.codes[self.input_row(row)] as usize].push(row as u32);
        }
        let (stage, quiet) = (control.stage("clustering each group", self.subject.len()), control.silent());
        let (mut parts, mut assigners, mut groups, mut notices) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (members, name) in members.iter().zip(boundaries.names.iter()) {
            assigners.push(None);
            if members.is_empty() {
                continue;
            }
            let subject = self.subject.view().narrowed(Some(members));
            let rows: Vec<u32> = members.iter().map(|&row| self.input_row(row as usize) as u32).collect();
            let in_group = |error| match error {
                Error::Input(problem) => Error::input(format!("{problem} (in the group {name})")),
                Error::Parameter { name: option, problem } => {
                    Error::parameter(option, format!("{problem} (in the group {name})"))
                }
                other => other,
            };
            let (mut outcome, assigner) =
                self.run_job(Job::new(self, &subject, Some(&rows), &quiet), extras).map_err(in_group)?;
            assigners.splice(assigners.len() - 1.., [assigner]);
            let summary = std::mem::take(&mut outcome.summary);
            notices.extend(summary.notices.iter().map(|notice| format!("in the group {name}, {notice}")));
            groups.push(Group {
                name: name.into(),
                rows: rows.len(),
                clusters: outcome.labels.as_ref().map(|labels| labels.clusters()),
                parameters: outcome.recipe.method.parameters(),
                facts: summary.facts,
            });
            parts.push(Part { rows, outcome });
            stage.advance(members.len())?;
        }
        let mut whole = gather(self.recipe.clone(), &mut parts, self.input.len())?;
        if notices.len() > 5 {
            let more = count(notices.len() - 4, "more notice");
            notices.splice(4.., [format!("and {more} on other groups")]);
        }
        whole.summary.facts = Group::totals(&groups);
        (whole.summary.groups, whole.summary.notices) = (groups, notices);
        Ok((whole, assigners))
    }

    /// Fills in the parts of the summary that every method shares.
    pub(crate) fn describe(&self, outcome: &mut Outcome, control: &Control) -> Result<()> {
        let (recipe, summary) = (&outcome.recipe, &mut outcome.summary);
        summary.method = recipe.method.name();
        summary.rows = self.input.len();
        summary.left_out = self.input.len() - self.subject.len();
        summary.columns = self.source.as_ref().map(|source| source.columns().to_vec()).unwrap_or_default();
        if let (None, Some(table), Some(text)) =
            (&self.source, self.input.table(), self.columns.text_as_features())
        {
            summary.columns.push(table.name(text).into());
        }
        summary.features = self.source.as_ref().map(|source| source.width());
        summary.carried = self.columns.carried.clone();
        summary.metric = self.describe_metric();
        summary.preparation = self.describe_steps();
        summary.parameters = recipe.method.parameters();
        let given = self.recipe.method.parameters();
        let used = summary.groups.first().map_or(&summary.parameters, |group| &group.parameters);
        summary.derived = used.keys().filter(|name| !given.contains_key(*name)).cloned().collect();
        summary.command = recipe.command(self.input.source().unwrap_or("INPUT"));
        summary.notices.splice(0..0, self.notices.iter().cloned());
        summary.reasons = self.reasons.clone();
        let Some(labels) = &outcome.labels else { return Ok(()) };
        summary.clusters = Some(labels.clusters());
        summary.sizes = labels.sizes().to_vec();
        summary.noise = labels.noise() - summary.left_out;
        summary.terms = self.telling_terms(labels, control)?;
        match (labels.clusters(), recipe.method.traits().advice) {
            (0, Some(advice)) => {
                summary.notices.push(format!("every row is noise; {}", advice.for_more_rows))
            }
            (0, None) => summary.notices.push("every row is noise".into()),
            (1, Some(advice)) => {
                summary.notices.push(format!("there is only one cluster; {}", advice.for_more_clusters))
            }
            _ => {}
        }
        let needs_names = outcome.medoids.is_some() || outcome.tree.is_some();
        let names = if needs_names { self.row_names()? } else { None };
        if let Some(medoids) = &outcome.medoids {
            summary.facts.insert("medoid_rows".into(), medoids.clone().into());
            if let Some(names) = &names {
                summary
                    .facts
                    .insert("medoids".into(), medoids.iter().map(|&row| names.get(row as usize)).collect());
            }
        }
        if let Some(tree) = &mut outcome.tree {
            tree.names = names;
        }
        Ok(())
    }

    fn describe_metric(&self) -> Option<String> {
        let meaning = |meaning| match meaning {
            Meaning::Distance => "distances",
            Meaning::Similarity => "similarities",
            Meaning::SharedNeighbors => "shared neighbours",
        };
        let metric = match &self.subject {
            Subject::Rows(_, metric) if self.recipe.method.traits().needs_metric => metric.to_string(),
            Subject::Matrix(matrix, _) => format!("precomputed {}", meaning(matrix.meaning())),
            Subject::Graph(graph) => {
                format!(
                    "{} with {}",
                    count(graph.edge_count(), "edge"),
                    graph.weighted_meaning().map_or("no weights", meaning)
                )
            }
            _ => return None,
        };
        Some(self.recipe.bound.map_or(metric.clone(), |bound| format!("{metric}, bounded at {bound}")))
    }

    fn describe_steps(&self) -> Vec<String> {
        let preparation = &self.recipe.preparation;
        let weights = &preparation.column_weights;
        let steps = [
            (preparation.missing == Some(Missing::Mean)).then(|| "missing cells filled with means".into()),
            preparation
                .scale
                .filter(|&scale| scale != Scale::None)
                .map(|scale| format!("scale {}", name_of(&scale))),
            (!weights.is_empty()).then(|| format!("column weights {}", some_of(weights.iter(), 8))),
            self.steps.projection().map(|projection| {
                let (rank, share) = (count(projection.rank(), "dimension"), 100.0 * projection.explained());
                format!("reduced to {rank}, which keep {share:.1}% of the energy")
            }),
        ];
        steps.into_iter().flatten().collect()
    }
}
