//! The condensed tree: as the height falls, a cluster sheds pieces under `min_size` and splits into larger ones.

use ryvas_core::Dendrogram;

use super::{Hdbscan, Select};

pub(super) struct Condensed {
    /// The root is 0, and a parent comes before its children.
    pub(super) clusters: Vec<Cluster>,
    /// Where each row leaves the tree.
    pub(super) exits: Vec<Exit>,
}

pub(super) struct Cluster {
    parent: u32,
    /// The height at which it splits off.
    start: f64,
    /// The height at which it splits or vanishes.
    pub(super) end: f64,
    /// The sum, over its rows, of the rise in density (1 / height) for which they stay.
    stability: f64,
    size: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Exit {
    pub(super) cluster: u32,
    pub(super) height: f64,
}

/// A node of the dendrogram on the way down.
#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    /// It is a cluster, and its own height decides what happens.
    #[default]
    Alive,
    /// It ties with its parent, whose merge sheds pieces or splits.
    Tied { splits: bool },
    /// Its rows have left.
    Shed,
}

impl Condensed {
    pub(super) fn new(
        tree: &Dendrogram,
        core_distances: &[f64],
        weights: Option<&[f64]>,
        min_size: usize,
    ) -> Self {
        let (leaves, merges) = (tree.leaves(), tree.merges());
        let nodes = Nodes::new(tree, core_distances, weights, min_size);
        let (start, size) = (f64::INFINITY, nodes.size(tree.root() as usize));
        let root = Cluster { parent: 0, start, end: start, stability: 0.0, size };
        let mut condensed =
            Self { clusters: vec![root], exits: vec![Exit { cluster: 0, height: 0.0 }; leaves] };
        let mut places = vec![(State::Alive, condensed.exits[0]); merges.len()];
        for (at, merge) in merges.iter().enumerate().rev() {
            let (state, above) = places[at];
            let here = Exit { cluster: above.cluster, height: nodes.height(leaves + at) };
            let splits = match state {
                State::Tied { splits } => splits,
                // The parts of a graph that is not connected are clusters, even if only one is large.
                _ => nodes.large_parts[at] >= 2 || here.height.is_infinite(),
            };
            for child in [merge.left as usize, merge.right as usize] {
                let mut place = match state {
                    State::Shed => (state, above),
                    _ if !nodes.is_large(child) => (State::Shed, condensed.leave(here, nodes.size(child))),
                    _ if nodes.height(child) == here.height => (State::Tied { splits }, here),
                    _ if splits => (State::Alive, condensed.split_off(here, nodes.size(child))),
                    _ => (State::Alive, here),
                };
                if child >= leaves {
                    places[child - leaves] = place;
                    continue;
                }
                if place.0 != State::Shed {
                    // A heavy row stands for copies, which part at its core distance.
                    place.1 =
                        condensed.leave(Exit { height: nodes.height(child), ..place.1 }, nodes.size(child));
                }
                condensed.exits[child] = place.1;
            }
        }
        condensed
    }

    fn leave(&mut self, exit: Exit, size: f64) -> Exit {
        let cluster = &mut self.clusters[exit.cluster as usize];
        cluster.end = cluster.end.min(exit.height);
        if size > 0.0 {
            cluster.stability += size * (1.0 / exit.height - 1.0 / cluster.start);
        }
        exit
    }

    fn split_off(&mut self, exit: Exit, size: f64) -> Exit {
        self.leave(exit, size);
        self.clusters.push(Cluster {
            parent: exit.cluster,
            start: exit.height,
            end: exit.height,
            stability: 0.0,
            size,
        });
        Exit { cluster: self.clusters.len() as u32 - 1, ..exit }
    }

    /// For each cluster, the selected one that holds it.
    pub(super) fn select(&self, parameters: &Hdbscan) -> Vec<Option<u32>> {
        let (count, by_mass) = (self.clusters.len(), parameters.select == Select::Mass);
        let first = usize::from(!parameters.allow_single);
        let most = parameters.max_size.filter(|_| by_mass).map_or(f64::INFINITY, |size| size as f64);
        // The stability of what is chosen below each cluster, if it splits.
        let (mut below, mut is_chosen) = (vec![None::<f64>; count], vec![false; count]);
        for (at, cluster) in self.clusters.iter().enumerate().skip(first).rev() {
            let is_beaten = below[at].is_some_and(|children| !by_mass || children > cluster.stability);
            is_chosen[at] = !is_beaten && cluster.size <= most;
            let best = if is_chosen[at] { cluster.stability } else { below[at].unwrap_or(0.0) };
            *below[cluster.parent as usize].get_or_insert(0.0) += best;
        }
        for (at, cluster) in self.clusters.iter().enumerate().skip(1).rev() {
            let parent = cluster.parent as usize;
            is_chosen[parent] |= is_chosen[at] && cluster.start < parameters.eps && parent >= first;
        }
        let mut owners = vec![None; count];
        for (at, cluster) in self.clusters.iter().enumerate() {
            owners[at] = owners[cluster.parent as usize].or(is_chosen[at].then_some(at as u32));
        }
        owners
    }

    /// For each cluster, the least height at which a row leaves it or a descendant.
    pub(super) fn deepest_heights(&self) -> Vec<f64> {
        let mut deepest: Vec<f64> = self.clusters.iter().map(|cluster| cluster.end).collect();
        for (at, cluster) in self.clusters.iter().enumerate().rev() {
            deepest[cluster.parent as usize] = deepest[cluster.parent as usize].min(deepest[at]);
        }
        deepest
    }
}

/// The heights and weighted sizes of a dendrogram's nodes.
struct Nodes<'a> {
    tree: &'a Dendrogram,
    core_distances: &'a [f64],
    weights: Option<&'a [f64]>,
    min_size: f64,
    sizes: Vec<f64>,
    /// For each merge, with the merges under it that tie with it: how many large parts they join, up to 255.
    large_parts: Vec<u8>,
}

impl<'a> Nodes<'a> {
    fn new(
        tree: &'a Dendrogram,
        core_distances: &'a [f64],
        weights: Option<&'a [f64]>,
        min_size: usize,
    ) -> Self {
        let (leaves, min_size) = (tree.leaves(), min_size as f64 - 1e-9);
        let mut nodes =
            Self { tree, core_distances, weights, min_size, sizes: Vec::new(), large_parts: Vec::new() };
        for (node, merge) in (leaves..).zip(tree.merges()) {
            let [left, right] = [merge.left as usize, merge.right as usize];
            let parts = |child: usize| match nodes.is_large(child) {
                true if nodes.height(child) != nodes.height(node) => 1,
                true if child >= leaves => nodes.large_parts[child - leaves],
                _ => 0,
            };
            let (parts, size) =
                (parts(left).saturating_add(parts(right)), nodes.size(left) + nodes.size(right));
            nodes.large_parts.push(parts);
            nodes.sizes.push(size);
        }
        nodes
    }

    fn height(&self, node: usize) -> f64 {
        match node.checked_sub(self.tree.leaves()) {
            Some(at) => self.tree.real_merges().get(at).map_or(f64::INFINITY, |merge| merge.height),
            None => self.core_distances[node],
        }
    }

    fn size(&self, node: usize) -> f64 {
        match node.checked_sub(self.tree.leaves()) {
            Some(at) => self.sizes[at],
            None => self.weights.map_or(1.0, |weights| weights[node]),
        }
    }

    fn is_large(&self, node: usize) -> bool {
        self.size(node) >= self.min_size
    }
}
