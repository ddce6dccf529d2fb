//! What Chameleon knows of clusters and of the edges between them, and the scores that follow.

use rayon::prelude::*;
use ryvas_core::{Control, Result};
use ryvas_graph::merging::Scoring;

use super::web::Web;
use super::{Chameleon, Score};
use crate::multilevel::bisect;
use crate::net::{Groups, Weight};

/// How well two clusters fit each other.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Junction {
    /// How much edge weight joins them; under the classic score, RI.
    pub interconnectivity: f64,
    /// How close they are where they meet; under the classic score, RC.
    pub closeness: f64,
}

/// A set of edges.
#[derive(Clone, Copy, Default)]
pub(super) struct Link {
    pub(super) weight: f64,
    count: f64,
    /// The sum of each edge's weight times the mean sparsity of its ends.
    sparsity: f64,
}

impl Link {
    pub(super) fn plus(self, other: Self) -> Self {
        Self {
            weight: self.weight + other.weight,
            count: self.count + other.count,
            sparsity: self.sparsity + other.sparsity,
        }
    }

    fn mean(self) -> f64 {
        self.weight / self.count.max(1.0)
    }
}

#[derive(Default)]
struct Cluster {
    rows: f64,
    /// The weight of its edges, with those inside counted twice.
    volume: f64,
    /// The mean sparsity of its densest part.
    peak: f64,
    /// The weight of its widest cross-section: the heaviest link that was merged into it.
    girth: f64,
    /// Under the classic score, its vertices in rising order, and the edges that bisect it.
    members: Vec<u32>,
    bisector: Link,
}

/// All clusters so far, numbered as the nodes of the tree.
pub(super) struct Clusters<'a> {
    web: &'a Web,
    parameters: &'a Chameleon,
    control: &'a Control,
    clusters: Vec<Cluster>,
    /// For each merge, the measures of its pair.
    pub(super) junctions: Vec<Junction>,
    /// For each merge, the logarithm of how much narrower and sparser the junction is than the clusters.
    pub(super) necks: Vec<f64>,
}

/// For each cluster, the clusters that it has edges to.
pub(super) type Links = Vec<Vec<(u32, Link)>>;

impl<'a> Clusters<'a> {
    /// One cluster for each of `count` parts.
    pub(super) fn new(
        web: &'a Web,
        parts: &[u32],
        count: usize,
        parameters: &'a Chameleon,
        control: &'a Control,
    ) -> Result<(Self, Links)> {
        let mut all =
            Self { web, parameters, control, clusters: Vec::new(), junctions: Vec::new(), necks: Vec::new() };
        let groups = Groups::new(parts, count);
        let survey = |part: usize| all.survey(groups.of(part), part as u32, parts);
        let surveys = (0..count).into_par_iter().map(survey).collect::<Result<Vec<_>>>()?;
        let links;
        (all.clusters, links) = surveys.into_iter().unzip();
        Ok((all, links))
    }

    fn survey(&self, members: &[u32], part: u32, parts: &[u32]) -> Result<(Cluster, Vec<(u32, Link)>)> {
        let web = self.web;
        let members: Vec<u32> =
            members.iter().copied().filter(|&vertex| web.net.weights[vertex as usize] > 0).collect();
        let (mut rows, mut sparsity, mut inside, mut links) = (0.0, 0.0, 0.0, Vec::new());
        for &vertex in &members {
            let (copies, own) = (web.copies[vertex as usize], web.sparsities[vertex as usize]);
            (rows, sparsity, inside) = (rows + copies, sparsity + copies * own, inside + web.loops(vertex));
            web.for_edges(vertex, |other, weight, count| match parts[other as usize] {
                its if its == part => inside += weight / 2.0,
                its => {
                    let sparsity = weight * (own + web.sparsities[other as usize]) / 2.0;
                    links.push((its, Link { weight, count, sparsity }));
                }
            });
        }
        combine_repeats(&mut links);
        let volume = 2.0 * inside + links.iter().map(|(_, link)| link.weight).sum::<f64>();
        // A part has no merges to tell its girth, so it is taken to be a flat patch.
        let cluster = Cluster {
            rows,
            volume,
            peak: sparsity / rows,
            girth: inside / rows.sqrt(),
            ..Cluster::default()
        };
        Ok((self.bisected(cluster, members)?, links))
    }

    /// Adds what only the classic score needs.
    fn bisected(&self, cluster: Cluster, members: Vec<u32>) -> Result<Cluster> {
        if self.parameters.score() != Score::Classic {
            return Ok(cluster);
        }
        let mut bisector = Link::default();
        if members.len() == 1 {
            let count = (cluster.rows * cluster.rows / 4.0).floor();
            (bisector.weight, bisector.count) = (count, count);
        } else {
            let place = |vertex: u32| members.binary_search(&vertex).ok();
            let net = self.web.net.subgraph(&members, |vertex| place(vertex).map(|place| place as u32));
            let limit = (1.03 * (cluster.rows / 2.0).ceil()) as Weight;
            let sides = bisect(&net, limit, self.parameters.seed(), self.control)?;
            for vertex in (0..net.len()).filter(|&vertex| sides[vertex] == 0) {
                net.for_edges(vertex as u32, |other, weight| {
                    if sides[other as usize] == 1 {
                        bisector.weight += weight as f64 / self.web.unit;
                        bisector.count += net.weights[vertex] as f64 * net.weights[other as usize] as f64;
                    }
                });
            }
        }
        Ok(Cluster { members, bisector, ..cluster })
    }

    pub(super) fn junction(&self, left: u32, right: u32, link: Link) -> Junction {
        let (a, b) = (&self.clusters[left as usize], &self.clusters[right as usize]);
        match self.parameters.score() {
            Score::Adaptive => Junction {
                interconnectivity: link.weight * (1.0 / a.volume + 1.0 / b.volume) * link.mean().sqrt(),
                closeness: (-valley(a, b, link)).exp(),
            },
            Score::Classic => Junction {
                interconnectivity: 2.0 * link.weight / (a.bisector.weight + b.bisector.weight),
                closeness: link.mean() * (a.rows + b.rows)
                    / (a.rows * a.bisector.mean() + b.rows * b.bisector.mean()),
            },
        }
        .finite()
    }
}

impl Junction {
    /// Two single vertices have no bisectors to divide by.
    fn finite(self) -> Self {
        Self {
            interconnectivity: self.interconnectivity.min(f64::MAX),
            closeness: self.closeness.min(f64::MAX),
        }
    }
}

/// The logarithm of how much sparser the rows are where two clusters meet than at the lower of their peaks.
fn valley(a: &Cluster, b: &Cluster, link: Link) -> f64 {
    link.sparsity / link.weight - a.peak.max(b.peak)
}

/// Leaves one link to each cluster.
pub(super) fn combine_repeats(links: &mut Vec<(u32, Link)>) {
    links.sort_by_key(|&(cluster, _)| cluster);
    *links = (links.chunk_by(|a, b| a.0 == b.0))
        .map(|run| (run[0].0, run.iter().fold(Link::default(), |sum, &(_, link)| sum.plus(link))))
        .collect();
}

impl Scoring for Clusters<'_> {
    type Link = Link;

    fn combine(&self, first: Link, second: Link) -> Link {
        first.plus(second)
    }

    fn score(&self, left: u32, right: u32, link: Link) -> Option<f64> {
        let Junction { interconnectivity, closeness } = self.junction(left, right, link);
        let score = interconnectivity * closeness.powf(self.parameters.alpha());
        Some(if score > 0.0 { score.min(f64::MAX) } else { f64::MIN_POSITIVE })
    }

    fn merge(&mut self, left: u32, right: u32, link: Link) -> Result<()> {
        self.junctions.push(self.junction(left, right, link));
        let [a, b] = [left, right].map(|cluster| std::mem::take(&mut self.clusters[cluster as usize]));
        self.necks.push((a.girth.min(b.girth) / link.weight).ln() + 2.0 * valley(&a, &b, link));
        let merged = Cluster {
            rows: a.rows + b.rows,
            volume: a.volume + b.volume,
            peak: a.peak.min(b.peak),
            girth: a.girth.max(b.girth).max(link.weight),
            ..Cluster::default()
        };
        let mut members = [a.members, b.members].concat();
        members.sort();
        self.clusters.push(self.bisected(merged, members)?);
        Ok(())
    }
}
