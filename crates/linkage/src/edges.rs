//! Agglomeration over the edges of a sparse graph.
//!
//! A merge changes only the links that both parts have, so it visits just the links of the lesser part. Best-pair
//! merging, which rescores them all, would take quadratic time around a hub.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::collections::{BinaryHeap, HashMap};

use ryvas_core::{Control, Dendrogram, Error, Graph, Result};

use crate::history::History;
use crate::rule::{Summary, Union};
use crate::{Linkage, divisive_mst};

/// Merges the two closest clusters that have an edge between them, until none have. Their distance is the least
/// (single), greatest (complete) or mean (average) length of those edges.
///
/// Similarities become distances as in [`Graph::to_distances`], and directions are ignored. A graph that is not
/// connected gives a forest.
pub fn graph_linkage(graph: &Graph, linkage: Linkage, control: &Control) -> Result<Dendrogram> {
    if !matches!(linkage, Linkage::Single | Linkage::Complete | Linkage::Average) {
        let problem =
            format!("is {linkage}, which needs all distances; a graph takes single, complete or average");
        return Err(Error::parameter("method", problem));
    }
    if linkage == Linkage::Single {
        return divisive_mst(graph, control);
    }
    let undirected = graph.to_undirected();
    let graph = undirected.to_distances();
    let bytes = graph.edge_count() as u64 * 96;
    control.afford(bytes, "linkage of the graph", "keep fewer edges, or use single linkage")?;
    let stage = control.stage("merging clusters", graph.len().saturating_sub(1));
    let (mut links, mut history) = (Links::new(&graph, linkage), History::new(graph.len()));
    let mut clusters: Vec<u32> = (0..graph.len() as u32).collect();
    while let Some((kept, absorbed, length)) = links.merge_closest() {
        clusters[kept] = history.push(clusters[kept], clusters[absorbed], length);
        if clusters[kept].is_multiple_of(1024) {
            stage.advance(1024)?;
        }
    }
    control.check()?;
    history.sorted(|length| length)
}

/// The edges between two clusters.
#[derive(Clone, Copy)]
struct Link {
    /// A cluster goes by the number of one of its vertices.
    ends: [u32; 2],
    length: f64,
    /// 0 once the link is gone.
    edges: f64,
}

struct Links {
    linkage: Linkage,
    links: Vec<Link>,
    /// The links of each cluster, some of them gone.
    at: Vec<Vec<usize>>,
    between: HashMap<[u32; 2], usize>,
    /// Links by the bits of their lengths, with outdated entries.
    queue: BinaryHeap<Reverse<(u64, usize)>>,
}

impl Links {
    fn new(graph: &Graph, linkage: Linkage) -> Self {
        let link = |edge: ryvas_core::Edge| Link {
            ends: [edge.source, edge.target],
            length: edge.weight + 0.0,
            edges: 1.0,
        };
        let links: Vec<_> = graph.edges().map(link).collect();
        let mut at: Vec<_> =
            (0..graph.len()).map(|vertex| Vec::with_capacity(graph.span(vertex).len())).collect();
        for (number, link) in links.iter().enumerate() {
            link.ends.into_iter().for_each(|end| at[end as usize].push(number));
        }
        let between = links.iter().map(|link| link.ends).zip(0..).collect();
        let queue = links.iter().map(|link| link.length.to_bits()).zip(0..).map(Reverse).collect();
        Self { linkage, links, at, between, queue }
    }

    /// Gives the cluster that remains, the one that it absorbed, and their distance.
    fn merge_closest(&mut self) -> Option<(usize, usize, f64)> {
        let closest = loop {
            let Reverse((length, number)) = self.queue.pop().filter(|_| !self.between.is_empty())?;
            let link = &mut self.links[number];
            if link.edges > 0.0 && link.length.to_bits() == length {
                link.edges = 0.0;
                break *link;
            }
        };
        self.between.remove(&closest.ends);
        let mut ends = closest.ends;
        ends.sort_by_key(|&end| self.at[end as usize].len());
        let [absorbed, kept] = ends;
        for number in std::mem::take(&mut self.at[absorbed as usize]) {
            if self.links[number].edges > 0.0 {
                self.move_link(number, absorbed, kept);
            }
        }
        Some((kept as usize, absorbed as usize, closest.length))
    }

    fn move_link(&mut self, number: usize, from: u32, to: u32) {
        let moved = self.links[number];
        self.between.remove(&moved.ends);
        let other = moved.ends[usize::from(moved.ends[0] == from)];
        match self.between.entry([other.min(to), other.max(to)]) {
            Entry::Vacant(entry) => {
                self.links[number].ends = *entry.key();
                self.at[to as usize].push(*entry.insert(number));
            }
            Entry::Occupied(entry) => {
                self.links[number].edges = 0.0;
                let link = &mut self.links[*entry.get()];
                // The update rule holds with counts of edges in place of sizes.
                let union = Union::new(self.linkage, [link.edges, moved.edges].map(Summary::point), 0.0);
                let length = union.value_to(union.whole, [link.length, moved.length]);
                link.edges = union.whole.size;
                if std::mem::replace(&mut link.length, length) != length {
                    self.queue.push(Reverse((length.to_bits(), *entry.get())));
                }
            }
        }
    }
}
