//! Partitions of a layout and of its graph, and the choice among them.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use ryvas_centroid::{KMeans, kmeans};
use ryvas_core::{Control, Dense, Graph, Labels, Result};
use ryvas_eval::{GraphScores, silhouette};
use ryvas_graph::merging::{Scoring, Successors, merge_best_pairs};
use ryvas_metrics::{Metric, space};

use crate::{Leiden, leiden};

/// The most clusters that are chosen unasked, and the least mean size that they have.
const MOST_CLUSTERS: usize = 250;
const LEAST_MEAN_SIZE: usize = 12;
/// As many random points give the mean silhouette.
const WITNESSES: usize = 2000;
/// Shares of the best score.
const ABOUT_ALIKE: f64 = 0.95;
const VALLEY: f64 = 0.85;

pub(super) struct Map<'a> {
    pub(super) graph: &'a Graph<'a>,
    pub(super) points: Dense<'static, f32>,
    pub(super) seed: u64,
}

impl Map<'_> {
    /// For rising k, the silhouette in the layout times the modularity in the graph, and if `broad` also times
    /// the share of edge weight that stays inside clusters.
    pub(super) fn scores(&self, broad: bool, control: &Control) -> Result<Vec<(usize, f64)>> {
        let count = self.points.len();
        let drawn = rand::seq::index::sample(
            &mut Xoshiro256PlusPlus::seed_from_u64(self.seed),
            count,
            count.min(WITNESSES),
        );
        let witnesses: Vec<u32> = drawn.into_iter().map(|point| point as u32).collect();
        let among_witnesses = space(self.points.select(&witnesses), Metric::Euclidean)?;
        let total: f64 = self.graph.edges().map(|edge| edge.weight).sum();
        let most = (count / LEAST_MEAN_SIZE).clamp((count / 2).clamp(2, 5), MOST_CLUSTERS);
        let ks: Vec<usize> =
            std::iter::successors(Some(2), |k| Some(k + (k / 6).max(1))).take_while(|&k| k <= most).collect();
        let (stage, quiet) = (control.stage("choosing the number of clusters", ks.len()), control.silent());
        let (mut scores, mut best) = (Vec::new(), (2, f64::MIN));
        for k in ks {
            let labels = kmeans(
                self.points.view(),
                None,
                &KMeans::new(k)?.with_restarts(1)?.with_seed(self.seed),
                &quiet,
            )?
            .labels;
            let seen = Labels::from_groups(
                witnesses
                    .iter()
                    .map(|&point| labels.cluster_of(point as usize).map(|cluster| cluster as u32)),
            );
            let apart =
                if seen.clusters() > 1 { silhouette(&*among_witnesses, &seen, &quiet)?.mean } else { 0.0 };
            let GraphScores { cut, modularity, .. } = GraphScores::new(self.graph, &labels)?;
            let score =
                apart.max(0.0) * modularity * if broad && cut > 0.0 { 1.0 - cut / total } else { 1.0 };
            scores.push((k, score));
            best = if score > best.1 { (k, score) } else { best };
            stage.advance(1)?;
            if k > 4 * best.0.max(10) {
                break;
            }
        }
        Ok(scores)
    }

    /// Partitions into `k`, the highest modularity first. k-means likes clusters of one size. Smaller parts that
    /// merge along the graph's edges need not be.
    pub(super) fn partitions(&self, k: usize, control: &Control) -> Result<Vec<Labels>> {
        let centered = |k: usize| {
            Ok(kmeans(self.points.view(), None, &KMeans::new(k)?.with_seed(self.seed), control)?.labels)
        };
        let scored = |labels: Labels| Ok((GraphScores::new(self.graph, &labels)?.modularity, labels));
        let mut found = vec![scored(centered(k)?)?];
        for parts in [centered((2 * k).min(self.points.len()))?, self.communities(k, control)?] {
            let merged = merge(self.graph, &parts, k, control)?;
            if merged.clusters() == k && merged.noise() == 0 {
                found.push(scored(merged)?);
            }
        }
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        Ok(found.into_iter().map(|found| found.1).collect())
    }

    /// Leiden's communities at about the least resolution that gives `k` or more.
    fn communities(&self, k: usize, control: &Control) -> Result<Labels> {
        let mut resolution = 0.5;
        loop {
            let found = leiden(
                self.graph,
                &Leiden::default().with_resolution(resolution)?.with_seed(self.seed),
                control,
            )?
            .labels;
            if found.clusters() >= k || resolution > 4.0 * k as f64 {
                return Ok(found);
            }
            resolution *= (k as f64 / found.clusters().max(1) as f64).clamp(1.3, 3.0);
        }
    }
}

/// The k of the best score. Where a valley parts two levels of structure that score about alike, chance would decide
/// which is higher, so the coarser is taken.
pub(super) fn best_k(scores: &[(usize, f64)]) -> Option<usize> {
    let best = scores.iter().fold(0.0, |best: f64, score| best.max(score.1));
    let from_first_peak = scores.iter().skip_while(|score| score.1 < ABOUT_ALIKE * best);
    let level = from_first_peak.take_while(|score| score.1 >= VALLEY * best);
    level.min_by(|a, b| b.1.total_cmp(&a.1)).or(scores.first()).map(|score| score.0)
}

/// Each cluster's edge weight. Two merge by the weight between them over what chance would give.
struct Volumes(Vec<f64>);

impl Scoring for Volumes {
    type Link = f64;

    fn combine(&self, a: f64, b: f64) -> f64 {
        a + b
    }

    fn score(&self, left: u32, right: u32, link: f64) -> Option<f64> {
        Some(link / self.0[left as usize] / self.0[right as usize]).filter(|score| score.is_finite())
    }

    fn merge(&mut self, left: u32, right: u32, _: f64) -> Result<()> {
        self.0.push(self.0[left as usize] + self.0[right as usize]);
        Ok(())
    }
}

/// Merges parts until `k` remain, or no two share an edge.
fn merge(graph: &Graph<'_>, parts: &Labels, k: usize, control: &Control) -> Result<Labels> {
    let (mut links, mut volumes) = (vec![Vec::new(); parts.clusters()], vec![0.0; parts.clusters()]);
    for edge in graph.edges() {
        let (Some(a), Some(b)) =
            (parts.cluster_of(edge.source as usize), parts.cluster_of(edge.target as usize))
        else {
            continue;
        };
        for (from, to) in [(a, b), (b, a)] {
            volumes[from] += edge.weight;
            links[from].extend((from != to).then_some((to as u32, edge.weight)));
        }
    }
    let mut successors = Successors::new(parts.clusters());
    for step in merge_best_pairs(links, &mut Volumes(volumes), k, control)? {
        successors.merge(step.left, step.right);
    }
    Ok(Labels::from_groups(
        (0..parts.len()).map(|vertex| Some(successors.find(parts.cluster_of(vertex)? as u32))),
    ))
}
