//! The top of a dendrogram, which is all that a picture can show.

mod draw;

pub(crate) use draw::Drawn;

use crate::frame::Census;
use crate::{Dendrogram, Error, Labels, Result};

/// A dendrogram condensed to its last merges. Each branch below them is one tip, as wide as it has rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Tree {
    /// The tips from left to right, then the merges in their order.
    pub(crate) nodes: Vec<Node>,
    /// The tip of each row, or [`NO_TIP`].
    pub(crate) tip_of_row: Vec<u32>,
    /// The number of separate trees, whose joining merges are not real.
    pub(crate) trees: usize,
    census: Census,
    /// Whether some tip stands for several rows.
    is_condensed: bool,
    /// Of the tips, where they are few enough to be named.
    names: Vec<String>,
}

pub(crate) const NO_TIP: u32 = u32::MAX;

/// The most tips: about two for each pixel of width.
const MOST_TIPS: usize = 1500;
/// The most rows whose names fit side by side.
const MOST_NAMES: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Node {
    pub(crate) children: Option<[usize; 2]>,
    pub(crate) height: f64,
    pub(crate) rows: usize,
    pub(crate) first_row: usize,
    /// The cluster that all its clustered rows are in.
    pub(crate) owner: Owner,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Owner {
    Noise,
    Cluster(usize),
    Several,
}

impl Owner {
    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Noise, owner) | (owner, Self::Noise) => owner,
            _ if self == other => self,
            _ => Self::Several,
        }
    }
}

impl Tree {
    /// A dendrogram whose leaves are the rows of `labels`.
    pub fn new(dendrogram: &Dendrogram, labels: &Labels) -> Result<Self> {
        Self::of_parts(dendrogram, &(0..dendrogram.leaves() as i32).collect::<Vec<_>>(), labels)
    }

    /// A dendrogram whose leaves are groups of rows. `leaf_of_row` is −1 for a row that is in none.
    pub fn of_parts(dendrogram: &Dendrogram, leaf_of_row: &[i32], labels: &Labels) -> Result<Self> {
        let leaves = dendrogram.leaves();
        if leaf_of_row.len() != labels.len()
            || leaf_of_row.iter().any(|&leaf| !(-1..leaves as i32).contains(&leaf))
        {
            return Err(Error::input(format!(
                "a tree of {leaves} leaves does not fit {} labels",
                labels.len()
            )));
        }
        let (mut nodes, shown_as) = condense(dendrogram);
        let tip = |&leaf: &i32| usize::try_from(leaf).map_or(NO_TIP, |leaf| shown_as[leaf]);
        let tip_of_row: Vec<u32> = leaf_of_row.iter().map(tip).collect();
        for (row, &tip) in tip_of_row.iter().enumerate().filter(|(_, tip)| **tip != NO_TIP) {
            let owner = labels.cluster_of(row).map_or(Owner::Noise, Owner::Cluster);
            nodes[tip as usize].absorb(1, row, owner);
        }
        for at in 0..nodes.len() {
            for child in nodes[at].children.into_iter().flatten() {
                let Node { rows, first_row, owner, .. } = nodes[child];
                nodes[at].absorb(rows, first_row, owner);
            }
        }
        let is_condensed = nodes.iter().any(|node| node.children.is_none() && node.rows != 1);
        let (trees, census) = (dendrogram.trees(), Census::of(labels));
        Ok(Self { nodes, tip_of_row, trees, census, is_condensed, names: Vec::new() })
    }

    /// Writes each row's name under its leaf, in a tree that is small enough.
    pub fn with_names(mut self, name: impl Fn(usize) -> String) -> Self {
        if !self.is_condensed && self.tips() <= MOST_NAMES {
            self.names = self.nodes[..self.tips()].iter().map(|tip| name(tip.first_row)).collect();
        }
        self
    }

    pub(crate) fn tips(&self) -> usize {
        self.nodes.len().div_ceil(2)
    }

    /// The number of branches that the labels cut the tree into, if they are a cut of the merges shown.
    pub(crate) fn cut(&self) -> Option<usize> {
        let (k, tips) = (self.census.sizes.len(), self.tips());
        let kept = self.nodes.get(..(2 * tips).checked_sub(k)?).filter(|_| k <= tips)?;
        let undone = &self.nodes[kept.len()..];
        let is_cut = kept.iter().all(|node| matches!(node.owner, Owner::Cluster(_)))
            && undone.iter().all(|node| node.owner == Owner::Several);
        is_cut.then_some(k)
    }
}

impl Node {
    fn new(children: Option<[usize; 2]>, height: f64) -> Self {
        Self { children, height, rows: 0, first_row: usize::MAX, owner: Owner::Noise }
    }

    fn absorb(&mut self, rows: usize, first_row: usize, owner: Owner) {
        self.rows += rows;
        self.first_row = self.first_row.min(first_row);
        self.owner = self.owner.join(owner);
    }
}

/// The nodes that are shown, still without rows, and for each node of the dendrogram the one that holds it.
fn condense(dendrogram: &Dendrogram) -> (Vec<Node>, Vec<u32>) {
    let (merges, leaves) = (dendrogram.merges(), dendrogram.leaves());
    let hidden = leaves.saturating_sub(MOST_TIPS);
    let (mut nodes, mut shown_as) = (Vec::new(), vec![NO_TIP; dendrogram.root() as usize + 1]);
    let mut pending = vec![dendrogram.root()];
    while let Some(node) = pending.pop() {
        match dendrogram.merge_of(node) {
            Some(merge) if node as usize >= leaves + hidden => pending.extend([merge.right, merge.left]),
            merge => {
                shown_as[node as usize] = nodes.len() as u32;
                nodes.push(Node::new(None, merge.map_or(0.0, |merge| merge.height)));
            }
        }
    }
    for (at, merge) in merges.iter().enumerate().skip(hidden) {
        shown_as[leaves + at] = nodes.len() as u32;
        let children = [merge.left, merge.right].map(|child| shown_as[child as usize] as usize);
        nodes.push(Node::new(Some(children), merge.height));
    }
    for (at, merge) in merges[..hidden].iter().enumerate().rev() {
        shown_as[merge.left as usize] = shown_as[leaves + at];
        shown_as[merge.right as usize] = shown_as[leaves + at];
    }
    (nodes, shown_as)
}
