//! Bisecting k-means: a tree from the top down.

use rayon::prelude::*;
use ryvas_centroid::two_means;
use ryvas_core::{Control, DEFAULT_SEED, Dendrogram, Dense, Error, Real, Result, Rows, Sparse};
use ryvas_core::{match_numeric, require, vectorized};
use ryvas_metrics::{Metric, Space};

use crate::agglomerate::{LEAST_WEIGHT, check_weights};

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
    Ok(bisecting_top(space, usize::MAX, weights, params, control)?.0)
}

/// The top of the tree of [`bisecting`], down to at most `leaves` groups of rows, and each row's leaf.
pub fn bisecting_top(
    space: &dyn Space,
    leaves: usize,
    weights: Option<&[f64]>,
    params: &Bisecting,
    control: &Control,
) -> Result<(Dendrogram, Vec<u32>)> {
    let Some((rows, metric @ (Metric::Euclidean | Metric::Cosine))) = space.content() else {
        let problem =
            "must be euclidean or cosine, of rows, for bisecting; average linkage takes any distances";
        return Err(Error::parameter("metric", problem));
    };
    require(leaves > 0, "k", "must be at least 1")?;
    check_weights(weights, rows.len(), LEAST_WEIGHT)?;
    if rows.is_empty() {
        return Err(Error::input("a tree needs at least one row"));
    }
    let splitter = Splitter { rows, weights, is_spherical: metric == Metric::Cosine, seed: params.seed };
    let splits = leaves.min(rows.len()) - 1;
    assemble(&splitter.grow(splits, control)?, splits, rows.len())
}

struct Node {
    error: f64,
    /// Its rows, until it is split.
    members: Vec<u32>,
    /// The first of its two children, which are consecutive.
    child: Option<usize>,
}

struct Splitter<'a> {
    rows: &'a Rows<'a>,
    weights: Option<&'a [f64]>,
    is_spherical: bool,
    seed: u64,
}

impl Splitter<'_> {
    /// Level after level, splits each cluster whose error may be among the `splits` greatest.
    ///
    /// How a cluster splits does not depend on the others, so a whole level is split at once.
    fn grow(&self, splits: usize, control: &Control) -> Result<Vec<Node>> {
        let stage = control.stage("splitting clusters", splits);
        let mut nodes = vec![self.node((0..self.rows.len() as u32).collect(), f64::INFINITY)];
        let (mut level, mut greatest, mut made) = (0..usize::from(splits > 0), Vec::new(), 0);
        while !level.is_empty() {
            let mut open: Vec<usize> = level.filter(|&at| nodes[at].members.len() > 1).collect();
            greatest.extend(open.iter().map(|&at| nodes[at].error));
            if greatest.len() > splits {
                let least = *greatest.select_nth_unstable_by(splits - 1, |a, b| b.total_cmp(a)).1;
                greatest.truncate(splits);
                // Of equal errors the earlier node goes first, so a level needs no more than `splits` of them.
                let mut ties = 0..splits;
                open.retain(|&at| {
                    nodes[at].error > least || nodes[at].error == least && ties.next().is_some()
                });
            }
            let halves = open.par_iter().with_max_len(16).map(|&at| self.split(&nodes[at], control));
            let (halves, first) = (halves.collect::<Result<Vec<_>>>()?, nodes.len());
            for (&at, halves) in open.iter().zip(halves) {
                nodes[at] = Node { members: Vec::new(), child: Some(nodes.len()), ..nodes[at] };
                nodes.extend(halves);
            }
            stage.advance(open.len().min(splits.saturating_sub(made)))?;
            (level, made) = (first..nodes.len(), made + open.len());
        }
        Ok(nodes)
    }

    fn split(&self, Node { members, error, .. }: &Node, control: &Control) -> Result<[Node; 2]> {
        let found = match members.len() > 2 && *error > 0.0 {
            true => two_means(self.rows, members, self.weights, self.is_spherical, self.seed, control)?,
            false => None,
        };
        let (first, second) = members.split_at(members.len() / 2);
        let [first, second] = found.unwrap_or_else(|| [first.into(), second.into()]);
        Ok(rayon::join(|| self.node(first, *error), || self.node(second, *error)).into())
    }

    /// Rounding may not put a node above its parent, whose error is `most`.
    fn node(&self, members: Vec<u32>, most: f64) -> Node {
        let error = match_numeric!(
            self.rows,
            dense => self.dense_error(dense, &members),
            sparse => self.sparse_error(sparse, &members),
            _ => 0.0,
        );
        Node { error: error.min(most), members, child: None }
    }

    /// A row's weight, and what takes its values to their place.
    fn weight_and_factor<T: Real>(&self, row: u32, values: &[T]) -> (f64, f64) {
        let length = || values.iter().map(|value| value.to_f64().powi(2)).sum::<f64>().sqrt();
        let factor = if self.is_spherical { length().max(f64::MIN_POSITIVE).recip() } else { 1.0 };
        (self.weights.map_or(1.0, |weights| weights[row as usize]), factor)
    }

    fn dense_error<T: Real>(&self, rows: &Dense<'_, T>, members: &[u32]) -> f64 {
        let (mut total, mut means, mut squares) = (0.0, vec![0.0; rows.width()], vec![0.0; rows.width()]);
        vectorized!(_ => for (&row, values) in members.iter().map(|row| (row, rows.row(*row as usize))) {
            let (weight, factor) = self.weight_and_factor(row, values);
            total += weight;
            let share = weight / total;
            for ((mean, squares), value) in means.iter_mut().zip(&mut squares).zip(values) {
                *squares += move_mean(mean, value.to_f64() * factor, weight, share);
            }
        });
        squares.iter().sum()
    }

    fn sparse_error<T: Real>(&self, rows: &Sparse<'_, T>, members: &[u32]) -> f64 {
        // For each column in use, the weight and the mean of its stored values.
        let (mut total, mut squares, mut used) = (0.0, 0.0, foldhash::HashMap::<u32, (f64, f64)>::default());
        for (&row, (columns, values)) in members.iter().map(|row| (row, rows.row(*row as usize))) {
            let (weight, factor) = self.weight_and_factor(row, values);
            total += weight;
            for (&column, value) in columns.iter().zip(values) {
                let (stored, mean) = used.entry(column).or_default();
                *stored += weight;
                squares += move_mean(mean, value.to_f64() * factor, weight, weight / *stored);
            }
        }
        let mut used: Vec<_> = used.into_iter().collect();
        used.sort_unstable_by_key(|entry| entry.0);
        let of_zeros =
            |(_, (stored, mut mean))| move_mean(&mut mean, 0.0, total - stored, (total - stored) / total);
        squares + used.into_iter().map(of_zeros).sum::<f64>()
    }
}

/// Adds a value to a running mean, and gives what that adds to the weighted squares around it. `share` is
/// `weight` over all the weight so far.
#[inline(always)]
fn move_mean(mean: &mut f64, value: f64, weight: f64, share: f64) -> f64 {
    let offset = value - *mean;
    *mean += share * offset;
    weight * (1.0 - share) * offset * offset
}

/// The tree of the `splits` greatest errors. Its leaves are numbered by their first rows.
fn assemble(nodes: &[Node], splits: usize, rows: usize) -> Result<(Dendrogram, Vec<u32>)> {
    let mut made: Vec<(usize, usize)> =
        nodes.iter().enumerate().filter_map(|(at, node)| Some((at, node.child?))).collect();
    made.par_sort_by(|a, b| nodes[b.0].error.total_cmp(&nodes[a.0].error));
    // Each node stands for itself, unless a split above it is undone.
    let mut owners: Vec<usize> = (0..nodes.len()).collect();
    for (at, child) in made.drain(splits..) {
        (owners[child], owners[child + 1]) = (owners[at], owners[at]);
    }
    let mut owner_of_row = vec![0; rows];
    for (node, &owner) in nodes.iter().zip(&owners) {
        node.members.iter().for_each(|&row| owner_of_row[row as usize] = owner);
    }
    let (mut numbers, mut unused) = (vec![None; nodes.len()], 0..);
    let mut number = |node: usize| *numbers[node].get_or_insert_with(|| unused.next().unwrap_or(0));
    let leaf_of_row = owner_of_row.into_iter().map(&mut number).collect();
    let merges = made.iter().rev().map(|&(at, child)| {
        number(at);
        (number(child), number(child + 1), (2.0 * nodes[at].error).sqrt())
    });
    Ok((Dendrogram::from_merges(splits + 1, merges)?, leaf_of_row))
}
