//! Merging the best pair of clusters again and again, under the caller's score.
//!
//! Clusters are numbered as the nodes of a [`Dendrogram`](ryvas_core::Dendrogram): the first n are given, and
//! merge `i` makes cluster `n + i`. The score may be anything that depends only on the two clusters, and need
//! not fall from one merge to the next.
//!
//! ```
//! use ryvas_graph::merging::{Scoring, merge_best_pairs};
//! use ryvas_graph::{Control, Result};
//!
//! /// Scores clusters by the weight of the edges between them.
//! struct Heaviest;
//!
//! impl Scoring for Heaviest {
//!     type Link = f64;
//!     fn combine(&self, first: f64, second: f64) -> f64 { first + second }
//!     fn score(&self, _: u32, _: u32, weight: f64) -> Option<f64> { Some(weight) }
//!     fn merge(&mut self, _: u32, _: u32, _: f64) -> Result<()> { Ok(()) }
//! }
//!
//! let triangle = vec![vec![(1, 4.0), (2, 3.0)], vec![(0, 4.0), (2, 2.0)], vec![(0, 3.0), (1, 2.0)]];
//! let steps = merge_best_pairs(triangle, &mut Heaviest, 1, &Control::default())?;
//! let steps: Vec<_> = steps.iter().map(|step| (step.left, step.right, step.score)).collect();
//! assert_eq!(steps, [(0, 1, 4.0), (2, 3, 5.0)]);
//! # Ok::<(), ryvas_graph::Error>(())
//! ```

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use ryvas_core::{Control, Result};

/// One merge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    /// The cluster with the lower number.
    pub left: u32,
    /// The other cluster.
    pub right: u32,
    /// Their score.
    pub score: f64,
}

/// Clusters that can name their best partners.
pub trait Partners {
    /// The unmerged cluster that scores highest with `cluster`, and that score. Clusters with higher numbers
    /// than its own may be left out.
    fn best(&mut self, cluster: u32) -> Option<(u32, f64)>;

    /// [`Partners::best`] of each of the given clusters, before any merge.
    fn first_best(&mut self, clusters: u32) -> Vec<Option<(u32, f64)>> {
        (0..clusters).map(|cluster| self.best(cluster)).collect()
    }

    /// Makes the next cluster out of two.
    fn merge(&mut self, step: Step) -> Result<()>;

    /// Whether merging is to stop here.
    fn is_exhausted(&self) -> bool {
        false
    }
}

/// Merges the pair with the highest score until `stop_at` of the `clusters` remain or none has a partner.
pub fn merge_greedily(
    partners: &mut dyn Partners,
    clusters: usize,
    stop_at: usize,
    control: &Control,
) -> Result<Vec<Step>> {
    const REPORT_EVERY: usize = 64;
    let wanted = clusters.saturating_sub(stop_at.max(1));
    let stage = control.stage("merging clusters", wanted);
    let offer =
        |(cluster, best): (u32, Option<_>)| best.map(|(partner, score)| Offer { score, cluster, partner });
    control.check()?;
    // A pair is the business of its newer cluster. An offer therefore stays an upper bound when its partner
    // is taken, and is renewed only if it reaches the top.
    let mut offers: BinaryHeap<_> =
        (0..).zip(partners.first_best(clusters as u32)).filter_map(offer).collect();
    let (mut is_merged, mut steps) = (vec![false; clusters + wanted], Vec::with_capacity(wanted));
    while steps.len() < wanted && !partners.is_exhausted() {
        let Some(Offer { score, mut cluster, partner }) = offers.pop() else { break };
        if is_merged[cluster as usize] {
            continue;
        }
        if !is_merged[partner as usize] {
            let step = Step { left: cluster.min(partner), right: cluster.max(partner), score };
            partners.merge(step)?;
            (is_merged[cluster as usize], is_merged[partner as usize]) = (true, true);
            cluster = (clusters + steps.len()) as u32;
            steps.push(step);
            if steps.len() % REPORT_EVERY == 0 {
                stage.advance(REPORT_EVERY)?;
            }
        }
        offers.extend(offer((cluster, partners.best(cluster))));
    }
    Ok(steps)
}

struct Offer {
    score: f64,
    cluster: u32,
    partner: u32,
}

impl Ord for Offer {
    fn cmp(&self, other: &Self) -> Ordering {
        self.score.total_cmp(&other.score).then(other.cluster.cmp(&self.cluster))
    }
}

impl PartialOrd for Offer {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Offer {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Offer {}

/// How linked clusters are scored.
pub trait Scoring {
    /// What is known of the edges between two clusters, such as their number and total weight.
    type Link: Copy;

    /// One link that stands for two between the same clusters.
    fn combine(&self, first: Self::Link, second: Self::Link) -> Self::Link;

    /// The score of two clusters, `left < right`. `None` keeps them apart until one of them changes.
    fn score(&self, left: u32, right: u32, link: Self::Link) -> Option<f64>;

    /// Records the next cluster, which is made of `left` and `right`.
    fn merge(&mut self, left: u32, right: u32, link: Self::Link) -> Result<()>;
}

/// Merges the linked pair with the highest score until `stop_at` clusters remain or no pair has a score.
///
/// `links[c]` lists the clusters that `c` is linked to. Each link is listed at both ends, in any order, and
/// repeats are combined. A merge takes time in proportion to the links of its two clusters.
pub fn merge_best_pairs<S: Scoring>(
    links: Vec<Vec<(u32, S::Link)>>,
    scoring: &mut S,
    stop_at: usize,
    control: &Control,
) -> Result<Vec<Step>> {
    let clusters = links.len();
    let mut linked =
        Linked { links, scoring, successors: Successors::new(clusters), places: vec![0; 2 * clusters] };
    merge_greedily(&mut linked, clusters, stop_at, control)
}

/// For each cluster, the unmerged cluster that it has become part of.
#[derive(Clone, Debug)]
pub struct Successors(Vec<u32>);

impl Successors {
    /// Starts with this many unmerged clusters.
    pub fn new(clusters: usize) -> Self {
        Self((0..clusters as u32).collect())
    }

    /// Records a merge of two unmerged clusters, and gives the new cluster's number.
    pub fn merge(&mut self, left: u32, right: u32) -> u32 {
        let merged = self.0.len() as u32;
        self.0.push(merged);
        (self.0[left as usize], self.0[right as usize]) = (merged, merged);
        merged
    }

    /// The unmerged cluster that is or contains `cluster`.
    #[inline]
    pub fn find(&mut self, mut cluster: u32) -> u32 {
        loop {
            let parent = self.0[cluster as usize];
            if parent == cluster {
                return cluster;
            }
            let grandparent = self.0[parent as usize];
            self.0[cluster as usize] = grandparent;
            cluster = grandparent;
        }
    }
}

/// A list is brought up to date only when it is read, so a merge never visits the neighbours' lists.
struct Linked<'s, S: Scoring> {
    links: Vec<Vec<(u32, S::Link)>>,
    scoring: &'s mut S,
    successors: Successors,
    /// Where each cluster last stood in a list that was being tidied.
    places: Vec<u32>,
}

impl<S: Scoring> Linked<'_, S> {
    /// Leaves one link to each unmerged neighbour.
    fn tidy(&mut self, cluster: u32) {
        let (list, mut kept) = (&mut self.links[cluster as usize], 0);
        for at in 0..list.len() {
            let (other, link) = (self.successors.find(list[at].0), list[at].1);
            let place = &mut self.places[other as usize];
            if (*place as usize) < kept && list[*place as usize].0 == other {
                list[*place as usize].1 = self.scoring.combine(list[*place as usize].1, link);
            } else if other != cluster {
                (list[kept], *place) = ((other, link), kept as u32);
                kept += 1;
            }
        }
        list.truncate(kept);
    }
}

impl<S: Scoring> Partners for Linked<'_, S> {
    fn best(&mut self, cluster: u32) -> Option<(u32, f64)> {
        self.tidy(cluster);
        let older = self.links[cluster as usize].iter().filter(|(other, _)| *other < cluster);
        let scored =
            older.filter_map(|&(other, link)| Some((other, self.scoring.score(other, cluster, link)?)));
        // Ties go to the newest, or else all would pick one partner and lose it together.
        scored.reduce(|best, next| if (next.1, next.0) > (best.1, best.0) { next } else { best })
    }

    fn merge(&mut self, Step { left, right, .. }: Step) -> Result<()> {
        let [mut long, mut short] = [right, left].map(|part| std::mem::take(&mut self.links[part as usize]));
        let link = long.iter().find(|(other, _)| *other == left);
        self.scoring.merge(left, right, link.expect("an offer comes from a listed link").1)?;
        if long.capacity() < short.capacity() {
            std::mem::swap(&mut long, &mut short);
        }
        long.append(&mut short);
        self.links.push(long);
        self.successors.merge(left, right);
        Ok(())
    }
}
