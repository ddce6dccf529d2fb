//! The rows that are most and least typical.

use rayon::prelude::*;
use ryvas_core::{Graph, Labels, Result};
use ryvas_graph::Search;
use ryvas_metrics::Space;

use super::{View, of_used_rows};
use crate::Values;
use crate::job::Subject;
use crate::prepare::missing_rows;

const TYPICAL: usize = 4;
const OUTLIERS: usize = 10;
/// Typical rows are chosen among so many of a cluster's, each measured against all the others.
const CANDIDATES: usize = 400;
const NEIGHBORS: usize = 5;
/// The most values that the search for outliers compares: about a second's work.
const SEARCH_BUDGET: usize = 1 << 34;

/// The rows that fit worst, with their scores.
#[derive(Default)]
pub(super) struct Outliers {
    pub(super) rows: Vec<(u32, f64)>,
    pub(super) meaning: &'static str,
}

impl View<'_> {
    /// The central rows of each described cluster.
    pub(super) fn typical(&self) -> Result<Vec<Vec<u32>>> {
        let mut members = vec![Vec::new(); self.described()];
        for &row in &self.shown {
            if let Some(members) =
                self.labels.cluster_of(row as usize).and_then(|cluster| members.get_mut(cluster))
            {
                members.push(row);
            }
        }
        // A row with hardly any cells differs in none, and would be the most central.
        let incomplete = self.prepared.rows().map(|(rows, _)| missing_rows(rows)).unwrap_or_default();
        let is_complete = |row: &u32| incomplete.binary_search(row).is_err();
        for members in members.iter_mut().filter(|members| members.iter().any(is_complete)) {
            members.retain(is_complete);
        }
        let space = self.prepared.subject.space()?;
        let (subject, labels) = (&self.prepared.subject, &self.labels);
        let graph = if let Subject::Graph(graph) = subject { Some(graph) } else { None };
        let typical = |mut members: Vec<u32>| {
            match (&space, graph) {
                (Some(space), _) => members = most_central(&**space, &members),
                (_, Some(graph)) => {
                    members.sort_by_cached_key(|&row| std::cmp::Reverse(edges_inside(graph, labels, row)))
                }
                _ => {}
            }
            members.truncate(TYPICAL);
            members
        };
        Ok(members.into_par_iter().map(typical).collect())
    }

    pub(super) fn outliers(&self) -> Result<Outliers> {
        let own = self.outcome.array("outlier_score").map(|array| &array.values);
        let (scores, floor, meaning) = match (own, &self.prepared.subject, self.prepared.subject.space()?) {
            (Some(Values::F64(scores)), ..) => (
                of_used_rows(self.prepared, scores),
                0.0,
                "The rows with the highest outlier scores, from 0 at the densest part of a cluster to 1 far outside it.",
            ),
            (_, Subject::Graph(graph), _) => (
                (0..graph.len() as u32).map(|row| share_outside(graph, &self.labels, row)).collect(),
                0.0,
                "The vertices that belong least. The score is the share of their edges that leave their cluster.",
            ),
            (.., Some(space)) => (
                self.remoteness(&*space)?,
                1.0,
                "The most remote rows. The score is their distance to the nearest clustered rows, where 1 is usual.",
            ),
            _ => return Ok(Outliers::default()),
        };
        let mut rows: Vec<(u32, f64)> =
            (0..).zip(scores).filter(|(_, score)| *score > floor && score.is_finite()).collect();
        rows.par_sort_by(|a, b| b.1.total_cmp(&a.1));
        rows.truncate(OUTLIERS);
        Ok(Outliers { rows, meaning })
    }

    /// Each row's mean distance to its nearest among a sample of the clustered rows, over the mean of all rows.
    fn remoteness(&self, space: &dyn Space) -> Result<Vec<f64>> {
        let width = self.prepared.rows().map_or(1, |(rows, _)| rows.width()).clamp(8, 1024);
        let is_clustered =
            |row: &u32| self.labels.clusters() == 0 || self.labels.cluster_of(*row as usize).is_some();
        let clustered: Vec<u32> = self.shown.iter().copied().filter(is_clustered).collect();
        let targets = spaced(&clustered, (SEARCH_BUDGET / width / space.len().max(1)).max(200));
        if targets.len() < 2 {
            return Ok(Vec::new());
        }
        // A target finds itself too, which does not count.
        let (rows, k): (Vec<u32>, _) = ((0..space.len() as u32).collect(), NEIGHBORS.min(targets.len() - 1));
        let nearest = Search::new(space).knn_among(&rows, &targets, k + 1, self.control)?;
        let mean_distance = |row: usize| {
            let others = nearest
                .of(row)
                .iter()
                .zip(nearest.distances_of(row))
                .filter(|(other, _)| **other as usize != row);
            others.take(k).map(|(_, distance)| distance / k as f64).sum::<f64>()
        };
        let distances: Vec<f64> = (0..rows.len()).map(mean_distance).collect();
        let usual: f64 = distances.iter().map(|distance| distance / rows.len() as f64).sum();
        Ok(distances.into_iter().map(|distance| distance / usual).collect())
    }
}

/// At most `limit` of the rows, evenly spaced.
fn spaced(rows: &[u32], limit: usize) -> Vec<u32> {
    let count = rows.len().min(limit);
    (0..count).map(|at| rows[at * rows.len() / count]).collect()
}

/// Distinct rows, by rising mean distance to the others.
fn most_central(space: &dyn Space, members: &[u32]) -> Vec<u32> {
    let rows = spaced(members, CANDIDATES);
    if rows.is_empty() {
        return rows;
    }
    let mut tile = vec![0.0; rows.len() * rows.len()];
    space.panel(&rows).fill(&rows, &mut tile);
    let means =
        tile.chunks(rows.len()).map(|distances| distances.iter().map(|each| each / rows.len() as f64).sum());
    let mut ranked: Vec<(f64, u32)> = means.zip(rows.iter().copied()).collect();
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0).then_with(|| space.compare(a.1 as usize, b.1 as usize)));
    ranked.dedup_by(|a, b| space.compare(a.1 as usize, b.1 as usize).is_eq());
    ranked.into_iter().map(|(_, row)| row).collect()
}

fn edges_inside(graph: &Graph<'_>, labels: &Labels, vertex: u32) -> usize {
    let Some(cluster) = labels.cluster_of(vertex as usize) else { return 0 };
    graph
        .neighbors(vertex as usize)
        .iter()
        .filter(|&&other| labels.cluster_of(other as usize) == Some(cluster))
        .count()
}

/// 1 for an isolated vertex.
fn share_outside(graph: &Graph<'_>, labels: &Labels, vertex: u32) -> f64 {
    1.0 - edges_inside(graph, labels, vertex) as f64 / graph.span(vertex as usize).len().max(1) as f64
}
