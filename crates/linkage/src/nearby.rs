//! Agglomeration on a few values for each cluster, for as long as they prove which cluster is its nearest.
//!
//! Each cluster lists some others with their exact values, and has a *floor* below which no unlisted cluster
//! lies. A merged cluster lists what its parts did, and the update rule gives it a floor too. So no pair of
//! rows is measured twice in one round.

use rayon::prelude::*;
use ryvas_core::{Control, Result};
use ryvas_graph::merging::{Partners, Step, Successors};

use crate::chain::merge_reciprocal;
use crate::members::Members;
use crate::outer_join::outer_join;

/// Some clusters near one cluster.
pub(crate) struct Shortlist {
    /// Clusters and the values to them.
    pub near: Vec<(u32, f64)>,
    /// No other cluster has a lower value.
    pub floor: f64,
}

impl Shortlist {
    /// The `count` least of the values from cluster `own` to all clusters.
    pub(crate) fn least(values: &[f64], own: usize, count: usize) -> Self {
        const BLOCK: usize = 16;
        let mut list = Self { near: Vec::with_capacity(2 * count + BLOCK), floor: f64::INFINITY };
        for (first, block) in (0..).step_by(BLOCK).zip(values.chunks(BLOCK)) {
            let floor = list.floor;
            if block.iter().fold(false, |any, &value| any | (value < floor)) {
                let near = (first..).zip(block.iter().copied());
                list.near.extend(near.filter(|&(other, value)| value < floor && other as usize != own));
                if list.near.len() >= 2 * count {
                    list.truncate(count);
                }
            }
        }
        list.truncate(count);
        // An exact copy lets the next cluster reuse the buffer.
        Self { near: list.near.clone(), ..list }
    }

    fn truncate(&mut self, count: usize) {
        if self.near.len() > count {
            self.floor = self.near.select_nth_unstable_by(count, |a, b| a.1.total_cmp(&b.1)).1.1;
            self.near.truncate(count);
        }
    }
}

/// Makes every merge that the lists prove.
pub(crate) fn merge_proven(
    members: &mut Members,
    shortlists: Vec<Shortlist>,
    control: &Control,
) -> Result<Vec<Step>> {
    let count = shortlists.len();
    let floors = shortlists.iter().map(|list| list.floor).collect();
    let least_size = members.least_size();
    let lists = symmetric(shortlists);
    let successors = Successors::new(count);
    let mut nearby = Nearby { members, lists, floors, successors, least_size, moved: Vec::new() };
    merge_reciprocal(&mut nearby, count, control)
}

/// Lists every pair at both ends, with one value, in rising order of cluster.
fn symmetric(shortlists: Vec<Shortlist>) -> Vec<Vec<(u32, f64)>> {
    let mut lengths: Vec<usize> = shortlists.iter().map(|list| list.near.len()).collect();
    shortlists.iter().flat_map(|list| &list.near).for_each(|&(other, _)| lengths[other as usize] += 1);
    let mut lists: Vec<_> = lengths.into_iter().map(Vec::with_capacity).collect();
    for (cluster, shortlist) in (0..).zip(shortlists) {
        shortlist.near.iter().for_each(|&(other, value)| lists[other as usize].push((cluster, value)));
        lists[cluster as usize].extend(shortlist.near);
    }
    lists.par_iter_mut().for_each(|list| {
        list.sort_unstable_by_key(|&(other, value)| (other, value.to_bits()));
        list.dedup_by_key(|(other, _)| *other);
    });
    lists
}

struct Nearby<'m, 's> {
    members: &'m mut Members<'s>,
    /// In rising order of cluster. The value of a pair is always in the list of its newer cluster.
    lists: Vec<Vec<(u32, f64)>>,
    floors: Vec<f64>,
    successors: Successors,
    least_size: f64,
    moved: Vec<u32>,
}

impl Nearby<'_, '_> {
    /// Replaces the merged clusters in a list by what they have become.
    fn refresh(&mut self, cluster: u32) {
        self.lists[cluster as usize].retain(|&(other, _)| {
            let successor = self.successors.find(other);
            if successor != other {
                self.moved.push(successor);
            }
            successor == other
        });
        self.moved.sort_unstable();
        self.moved.dedup();
        for newer in self.moved.drain(..) {
            let list = &self.lists[newer as usize];
            let value = list[list.partition_point(|&(other, _)| other < cluster)].1;
            self.lists[cluster as usize].push((newer, value));
        }
    }
}

impl Partners for Nearby<'_, '_> {
    fn best(&mut self, cluster: u32) -> Option<(u32, f64)> {
        const ROUNDING: f64 = 1.0 + 64.0 * f64::EPSILON;
        self.refresh(cluster);
        let list = &self.lists[cluster as usize];
        let &(other, value) = list.iter().reduce(|best, next| if next.1 <= best.1 { next } else { best })?;
        (value.is_finite() && value <= self.floors[cluster as usize] * ROUNDING).then_some((other, -value))
    }

    fn merge(&mut self, step: Step) -> Result<()> {
        let parts = [step.left, step.right];
        parts.into_iter().for_each(|part| self.refresh(part));
        let [left, right] = parts.map(|part| std::mem::take(&mut self.lists[part as usize]));
        let mut joined = outer_join(&left, &right, f64::NAN);
        joined.retain(|(other, _)| !parts.contains(other));
        for (side, part) in parts.into_iter().enumerate() {
            let unknown = joined.iter().filter(|(_, values)| values[side].is_nan());
            let measured = self.members.values(part, &unknown.map(|&(other, _)| other).collect::<Vec<_>>());
            let unknown =
                joined.iter_mut().map(|(_, values)| &mut values[side]).filter(|value| value.is_nan());
            unknown.zip(measured).for_each(|(value, measured)| *value = measured);
        }
        let union = self.members.merge(step);
        let updated = joined
            .iter()
            .map(|&(other, values)| (other, union.value_to(self.members.summary(other), values)));
        self.lists.push(updated.collect());
        self.floors.push(union.floor(parts.map(|part| self.floors[part as usize]), self.least_size));
        self.successors.merge(step.left, step.right);
        Ok(())
    }
}
