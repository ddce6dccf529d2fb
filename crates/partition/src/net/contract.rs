//! Smaller graphs made from a larger one.

use rayon::prelude::*;

use super::{Groups, Net, Tally, Weight};

/// Consecutive adjacency lists.
#[derive(Default)]
struct Lists {
    ends: Vec<usize>,
    targets: Vec<u32>,
    weights: Vec<Weight>,
}

impl Net<'_> {
    /// The graph with one vertex for each of `count` clusters. Edges within a cluster vanish.
    pub(crate) fn contract(&self, clusters: &[u32], count: usize) -> Net<'static> {
        const ENTRIES_A_TASK: usize = 1 << 15;
        let groups = Groups::new(clusters, count);
        let step = count.div_ceil(self.entries() / ENTRIES_A_TASK + 1).max(1);
        let make_lists = |(tally, lists): &mut (Tally, Lists), first: usize| {
            let range = first..count.min(first + step);
            self.warm(groups.of_all(range.clone()));
            for cluster in range {
                tally.sum(self, groups.of(cluster), clusters, |other, weight| {
                    if other as usize != cluster {
                        lists.targets.push(other);
                        lists.weights.push(weight);
                    }
                });
                lists.ends.push(lists.targets.len());
            }
            // Copies of the exact size, so that the buffers serve again.
            Lists {
                ends: lists.ends.split_off(0),
                targets: lists.targets.split_off(0),
                weights: lists.weights.split_off(0),
            }
        };
        let pieces: Vec<Lists> =
            (0..count).into_par_iter().step_by(step).map_init(Default::default, make_lists).collect();
        let entries = pieces.iter().map(|piece| piece.targets.len()).sum();
        let (mut offsets, mut targets) = (Vec::with_capacity(count + 1), Vec::with_capacity(entries));
        let mut edge_weights = Vec::with_capacity(entries);
        offsets.push(0);
        for piece in pieces {
            offsets.extend(piece.ends.iter().map(|end| targets.len() + end));
            targets.extend(piece.targets);
            edge_weights.extend(piece.weights);
        }
        Net {
            offsets: offsets.into(),
            targets: targets.into(),
            edge_weights: Some(edge_weights),
            weights: self.loads(clusters, count),
        }
    }

    /// The subgraphs on sides 0 and 1, whose vertices keep their order.
    pub(crate) fn halves(&self, sides: &[u32]) -> [Net<'static>; 2] {
        let groups = Groups::new(sides, 2);
        // A vertex's number in its half, with its side as the lowest bit, for one look-up.
        let mut places = sides.to_vec();
        for side in 0..2 {
            (0..).zip(groups.of(side)).for_each(|(number, &vertex)| places[vertex as usize] |= number << 1);
        }
        let half = |side: u32| {
            self.subgraph(groups.of(side as usize), |vertex| {
                (places[vertex as usize] & 1 == side).then_some(places[vertex as usize] >> 1)
            })
        };
        rayon::join(|| half(0), || half(1)).into()
    }

    /// The subgraph on `members`, where `number` gives a vertex's place among them, if it has one.
    pub(crate) fn subgraph(&self, members: &[u32], number: impl Fn(u32) -> Option<u32>) -> Net<'static> {
        let most = members.iter().map(|&vertex| self.degree(vertex)).sum();
        let (mut offsets, mut targets) = (vec![0], Vec::with_capacity(most));
        let mut edge_weights = self.edge_weights.as_ref().map(|_| Vec::with_capacity(most));
        for &vertex in members {
            self.for_edges(vertex, |other, weight| {
                if let Some(number) = number(other) {
                    targets.push(number);
                    edge_weights.iter_mut().for_each(|weights| weights.push(weight));
                }
            });
            offsets.push(targets.len());
        }
        let weights = members.iter().map(|&vertex| self.weights[vertex as usize]).collect();
        Net { offsets: offsets.into(), targets: targets.into(), edge_weights, weights }
    }
}
