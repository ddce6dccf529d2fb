//! Connects the similar rows of a bucket with few comparisons: one verified pair joins two whole groups.

use std::collections::HashMap;

use rayon::prelude::*;
use ryvas_core::{Control, Result};

use super::measure::{Judge, Measure};

/// The most unlike groups that a bucket may show before it is split.
const CROWD: usize = 48;

/// Verified pairs that join different `groups` within each bucket.
pub(super) fn link_buckets(
    measure: &impl Measure,
    buckets: &[&[u32]],
    groups: &[u32],
    control: &Control,
) -> Result<Vec<[u32; 2]>> {
    let link_bucket = |bucket: &&[u32]| {
        let judge = Judge::new(measure, control);
        let mut linker = Linker { judge, groups, parents: HashMap::new(), pairs: Vec::new() };
        linker.judge.allow(4, bucket.len());
        if !linker.link(bucket, &[], true)? {
            linker.judge.allow(256, bucket.len());
            for part in measure.split(bucket, control)? {
                linker.link(&part.leaders, &part.followers, false)?;
            }
        }
        Ok(linker.pairs)
    };
    Ok(buckets.par_iter().map(link_bucket).collect::<Result<Vec<_>>>()?.concat())
}

struct Linker<'a, M: Measure> {
    judge: Judge<'a, M>,
    groups: &'a [u32],
    /// The joins of groups that this bucket has made so far.
    parents: HashMap<u32, u32>,
    pairs: Vec<[u32; 2]>,
}

impl<M: Measure> Linker<'_, M> {
    /// Joins the leaders with each other and with the followers. Returns false if it gave up, as it may
    /// when the rows turn out to be unlike each other.
    fn link(&mut self, leaders: &[u32], followers: &[u32], may_give_up: bool) -> Result<bool> {
        let mut by_group: Vec<(u32, u32)> = leaders.iter().map(|&row| (self.group(row), row)).collect();
        by_group.sort_unstable();
        let rows: Vec<u32> = by_group.iter().map(|member| member.1).collect();
        let (mut separate, mut rest) = (Vec::<Vec<u32>>::new(), &rows[..]);
        for run in by_group.chunk_by(|a, b| a.0 == b.0) {
            self.judge.control.check()?;
            let members = rest.split_off(..run.len()).unwrap_or_default();
            let mut merged = members.to_vec();
            for at in (0..separate.len()).rev() {
                if self.join_if_similar(members, &separate[at])? {
                    let mut other = separate.swap_remove(at);
                    if other.len() >= merged.len() {
                        std::mem::swap(&mut other, &mut merged);
                    }
                    merged.append(&mut other);
                }
            }
            separate.push(merged);
            if may_give_up && (separate.len() > CROWD || !self.judge.is_patient()) {
                return Ok(false);
            }
        }
        for &follower in followers {
            for members in &separate {
                if self.group(follower) != self.group(members[0]) {
                    self.join_if_similar(&[follower], members)?;
                }
            }
        }
        Ok(true)
    }

    #[inline]
    fn join_if_similar(&mut self, one: &[u32], other: &[u32]) -> Result<bool> {
        let (few, many) = if one.len() <= other.len() { (one, other) } else { (other, one) };
        if let (&[a], &[b]) = (few, many) {
            return self.join_pair(a, b);
        }
        for &a in few {
            for b in self.judge.tries(many) {
                if self.join_pair(a, b)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    #[inline]
    fn join_pair(&mut self, a: u32, b: u32) -> Result<bool> {
        let are_similar = self.judge.are_similar(a, b)?;
        if are_similar {
            let (first, second) = (self.group(a), self.group(b));
            self.parents.insert(first.max(second), first.min(second));
            self.pairs.push([a.min(b), a.max(b)]);
        }
        Ok(are_similar)
    }

    fn group(&mut self, row: u32) -> u32 {
        let mut group = self.groups[row as usize];
        while let Some(&parent) = self.parents.get(&group) {
            let Some(&grandparent) = self.parents.get(&parent) else { return parent };
            self.parents.insert(group, grandparent);
            group = grandparent;
        }
        group
    }
}
