//! Bisecting k-means: a tree from the top down.

use rayon::prelude::*;
use ryvas_centroid::two_means;
use ryvas_core::{Control, DEFAULT_SEED, Dendrogram, Error, Real, Result, Rows, match_numeric};
use ryvas_metrics::{Metric, Space};

use crate::agglomerate::{LEAST_WEIGHT, check_weights};
use crate::history::History;
use crate::outer_join::outer_join;
use crate::rule::{Linkage, Summary, Union, ward_factor};

/// The parameters of [`bisecting`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
pub struct Bisecting {
    seed: u64,
}

impl Default for Bisecting {
    fn default() -> Self {
        Self { seed: DEFAULT_SEED }
    }
}

impl Bisecting {
    /// Seeds the starts of 2-means.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed }
    }
}

/// Splits the cluster of greatest squared error by 2-means, until every row is alone.
///
/// A node's height is the root of twice its squared error, which for two rows is their distance. The space must
/// be of numeric rows under the Euclidean or the cosine metric; under cosine, errors are those of the rows at
/// unit length. `weights` count as copies of the rows.
pub fn bisecting(
    space: &dyn Space,
    weights: Option<&[f64]>,
    params: &Bisecting,
    control: &Control,
) -> Result<Dendrogram> {
    let (rows, is_spherical) = match space.content() {
        Some((rows, metric @ (Metric::Euclidean | Metric::Cosine))) => (rows, metric == Metric::Cosine),
        _ => {
            return Err(Error::parameter(
                "metric",
                "must be euclidean or cosine, of rows, for bisecting; average linkage takes any distances",
            ));
        }
    };
    check_weights(weights, rows.len(), LEAST_WEIGHT)?;
    let stage = control.stage("splitting clusters", rows.len());
    let (mut nodes, mut level) = (Vec::new(), vec![(0..rows.len() as u32).collect::<Vec<_>>()]);
    // How a cluster splits does not depend on the others, so a whole level is split at once.
    while !level.is_empty() {
        let split = |members: &Vec<u32>| match members.len() {
            ..=2 => Ok(None),
            _ => two_means(rows, members, weights, is_spherical, params.seed, control),
        };
        let halves: Vec<_> = level.par_iter().with_max_len(16).map(split).collect::<Result<_>>()?;
        let next_level = nodes.len() + level.len();
        for (members, halves) in std::mem::take(&mut level).into_iter().zip(halves) {
            stage.advance(if halves.is_none() { members.len() } else { 0 })?;
            nodes.push(if halves.is_none() {
                Node::Whole(members)
            } else {
                Node::Split(next_level + level.len())
            });
            level.extend(halves.into_iter().flatten());
        }
    }
    let mut history = History::new(rows.len());
    let single = |row: u32| {
        Part::of_row(rows, row, weights.map_or(1.0, |weights| weights[row as usize]), is_spherical)
    };
    let mut parts: Vec<Part> = Vec::new();
    for node in children_first(&nodes) {
        let join = |a: Part, b| a.join(b, &mut history);
        let whole = match node {
            Node::Whole(members) => members.iter().map(|&row| single(row)).reduce(join),
            Node::Split(_) => parts.drain(parts.len() - 2..).reduce(join),
        };
        parts.extend(whole);
    }
    history.sorted(|error| (2.0 * error).sqrt())
}

enum Node {
    /// Rows that leave no choice: at most two, or all alike.
    Whole(Vec<u32>),
    /// The first of its two children, which are consecutive.
    Split(usize),
}

fn children_first(nodes: &[Node]) -> impl Iterator<Item = &Node> {
    let (mut order, mut pending) = (Vec::with_capacity(nodes.len()), vec![0]);
    while let Some(node) = pending.pop() {
        order.push(&nodes[node]);
        if let Node::Split(child) = nodes[node] {
            pending.extend([child, child + 1]);
        }
    }
    order.into_iter().rev()
}

/// A subtree whose squared error is known.
struct Part {
    cluster: u32,
    summary: Summary,
    /// The cells of its mean, by rising column.
    mean: Vec<(u32, f64)>,
}

impl Part {
    fn of_row(rows: &Rows, row: u32, weight: f64, is_spherical: bool) -> Self {
        let mut mean: Vec<(u32, f64)> = match_numeric!(
            rows,
            dense => (0..).zip(dense.row(row as usize).iter().map(|value| value.to_f64())).collect(),
            sparse => {
                let (columns, values) = sparse.row(row as usize);
                columns.iter().copied().zip(values.iter().map(|value| value.to_f64())).collect()
            },
            _ => Vec::new(),
        );
        if is_spherical {
            let length = mean.iter().map(|(_, value)| value * value).sum::<f64>().sqrt();
            mean.iter_mut().for_each(|(_, value)| *value /= length.max(f64::MIN_POSITIVE));
        }
        Self { cluster: row, summary: Summary::point(weight), mean }
    }

    fn join(self, other: Self, history: &mut History) -> Self {
        let cells = outer_join(&self.mean, &other.mean, 0.0);
        let squares: f64 = cells.iter().map(|(_, [a, b])| (a - b) * (a - b)).sum();
        let parts = [self.summary, other.summary];
        let union = Union::new(Linkage::Ward, parts, ward_factor(parts[0].size, parts[1].size) * squares);
        let mean = cells.iter().map(|&(column, [a, b])| (column, a + union.shares[1] * (b - a))).collect();
        Self {
            cluster: history.push(self.cluster, other.cluster, union.whole.within),
            summary: union.whole,
            mean,
        }
    }
}
