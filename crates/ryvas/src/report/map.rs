//! A place in the plane for each shown row.

use std::collections::{BTreeMap, VecDeque};

use ryvas_core::{Edge, Graph, Meaning, Real, Result, Rows, match_numeric};
use ryvas_embed::{Layout, layout};
use ryvas_linalg::{Scale, Svd, Transform, svd};
use ryvas_metrics::Metric;
use ryvas_plot::{Aspect, Scatter};

use super::View;
use crate::job::Subject;

/// More than a layout for clustering takes, so that a cluster falls into fewer islands.
const NEIGHBORS: usize = 30;
const TOPICS: usize = 30;

impl View<'_> {
    /// The rows in their own one or two columns, or else laid out so that neighbours stay together.
    pub(super) fn map(&self) -> Result<Option<Scatter>> {
        let is_flat = self.original.as_ref().is_some_and(|rows| rows.width() <= 2);
        let own = if is_flat { self.original_of(&self.shown).as_ref().and_then(points) } else { None };
        let Some(mut points) = own else { return self.laid_out() };
        let (name, is_unscaled) = (|column| self.feature_name(column), self.prepared.steps.is_empty());
        let ([x, y], aspect) = match (self.original.as_ref().map(Rows::width), self.prepared.recipe.metric) {
            (Some(1), _) => {
                points
                    .iter_mut()
                    .zip(self.input_rows(&self.shown))
                    .for_each(|(point, row)| point[1] = row.into());
                ([name(0), "row".into()], Aspect::Free)
            }
            (_, Some(Metric::Haversine)) => {
                points.iter_mut().for_each(|point| point.reverse());
                avoid_the_date_line(&mut points);
                ([name(1), name(0)], Aspect::Geographic)
            }
            _ => ([name(0), name(1)], if is_unscaled { Aspect::Equal } else { Aspect::Free }),
        };
        Ok(Some(self.placed(points)?.with_axes(x, y, aspect)))
    }

    fn laid_out(&self) -> Result<Option<Scatter>> {
        let flat = Layout::default().with_neighbors(NEIGHBORS)?.with_seed(self.prepared.recipe.seed);
        let places = match &self.prepared.subject {
            Subject::Graph(graph) if graph.len() == self.shown.len() => layout(graph, &flat, self.control)?,
            Subject::Graph(graph) => layout(&contracted(graph, &self.shown)?, &flat, self.control)?,
            subject => match self.by_topic(subject.view().narrowed(Some(&self.shown)))?.space()? {
                Some(space) => layout(&space, &flat, self.control)?,
                None => return Ok(None),
            },
        };
        let note = "Similar rows lie close together; gaps have no scale";
        Ok(Some(
            self.placed(points(&places.into()).unwrap_or_default())?
                .with_axes("", "", Aspect::Equal)
                .with_note(note),
        ))
    }

    /// Reduces documents to their main topics. Short texts share so few words that their neighbours are erratic.
    fn by_topic<'s>(&self, subject: Subject<'s>) -> Result<Subject<'s>> {
        let Subject::Rows(rows @ (Rows::Sparse32(_) | Rows::Sparse64(_)), Metric::Cosine) = &subject else {
            return Ok(subject);
        };
        if rows.len().min(rows.width()) < 10 * TOPICS {
            return Ok(subject);
        }
        let unit = |rows: Rows<'_>| {
            Ok(Transform::fit(Scale::Unit, &rows, None, self.control)?.apply(rows)?.into_owned())
        };
        let topics = svd(&unit(rows.view())?, &Svd::new(TOPICS)?, self.control)?.scores;
        Ok(Subject::Rows(unit(topics)?, Metric::Euclidean))
    }

    fn placed(&self, points: Vec<[f64; 2]>) -> Result<Scatter> {
        Scatter::new(&self.labels, self.shown.iter().copied().zip(points))
    }
}

/// The graph of the `shown` vertices, each standing for those that are the fewest edges from it. Their own edges
/// would join hardly any of them. A weight counts the edges between two such regions.
fn contracted(graph: &Graph<'_>, shown: &[u32]) -> Result<Graph<'static>> {
    let (graph, mut regions) = (graph.to_undirected(), vec![None; graph.len()]);
    (0..).zip(shown).for_each(|(region, &vertex)| regions[vertex as usize] = Some(region));
    let (mut pending, mut borders) = (VecDeque::from(shown.to_vec()), BTreeMap::new());
    while let Some(vertex) = pending.pop_front() {
        let Some(region) = regions[vertex as usize] else { continue };
        for &other in graph.neighbors(vertex as usize) {
            let beyond: u32 = *regions[other as usize].get_or_insert_with(|| {
                pending.push_back(other);
                region
            });
            if region < beyond {
                *borders.entry((region, beyond)).or_insert(0.0) += 1.0;
            }
        }
    }
    let edges: Vec<_> =
        borders.into_iter().map(|((source, target), weight)| Edge { source, target, weight }).collect();
    Graph::from_edges(shown.len(), &edges, Some(Meaning::Similarity), false)
}

/// The first and last column of dense rows.
fn points(rows: &Rows<'_>) -> Option<Vec<[f64; 2]>> {
    let last = rows.width() - 1;
    match_numeric!(rows, dense => Some(dense.iter().map(|row| [row[0].to_f64(), row[last].to_f64()]).collect()), _ => None, _ => None)
}

/// Counts longitudes from 0 to 360 where that keeps the places much closer together.
fn avoid_the_date_line(points: &mut [[f64; 2]]) {
    let span = |longitude: fn(f64) -> f64| {
        let longitudes = || points.iter().map(|point| longitude(point[0]));
        longitudes().fold(f64::MIN, f64::max) - longitudes().fold(f64::MAX, f64::min)
    };
    if span(|east| east.rem_euclid(360.0)) < 0.5 * span(|east| east) {
        points.iter_mut().for_each(|point| point[0] = point[0].rem_euclid(360.0));
    }
}
