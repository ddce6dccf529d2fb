//! Connects the similar rows of a bucket with few comparisons: one verified pair joins two whole groups.

use petgraph::unionfind::UnionFind;
use rayon::prelude::*;
use ryvas_core::{Control, Result};

use super::measure::{Judge, Measure, Part};

/// The most unlike groups that a bucket may show before it counts as a crowd, and is split.
const CROWD: usize = 48;

/// A crowd of this many rows comes back in band after band, so all such crowds are split together, once.
const HUGE: usize = 1024;

/// Links bucket after bucket.
pub(super) struct Linking<'a, M> {
    measure: &'a M,
    control: &'a Control,
    /// The rows of the huge crowds so far, in rising order.
    put_off: Vec<u32>,
}

impl<'a, M: Measure> Linking<'a, M> {
    pub(super) fn new(measure: &'a M, control: &'a Control) -> Self {
        Self { measure, control, put_off: Vec::new() }
    }

    /// Verified pairs that join different `groups` within each bucket.
    pub(super) fn link(&mut self, buckets: &[&[u32]], groups: &[u32]) -> Result<Vec<[u32; 2]>> {
        let attempt = |bucket: &&[u32]| {
            let mut linker = Linker::new(self, bucket, groups, M::SPLITS);
            Ok(linker.link(&Part::whole(bucket.len()))?.then_some(linker.pairs))
        };
        let (mut pairs, mut crowds, known) = (Vec::new(), Vec::new(), self.put_off.len());
        for (linked, &bucket) in
            buckets.par_iter().map(attempt).collect::<Result<Vec<_>>>()?.into_iter().zip(buckets)
        {
            match linked {
                Some(found) => pairs.extend(found),
                None if bucket.len() >= HUGE => self.put_off.extend(bucket),
                None => crowds.push(bucket),
            }
        }
        if self.put_off.len() > known {
            self.put_off.sort();
            self.put_off.dedup();
        }
        pairs.extend(self.link_crowds(&crowds, groups)?);
        Ok(pairs)
    }

    /// The pairs of the crowds that were put off.
    pub(super) fn finish(self, groups: &[u32]) -> Result<Vec<[u32; 2]>> {
        self.link_crowds(&[&self.put_off], groups)
    }

    fn link_crowds(&self, crowds: &[&[u32]], groups: &[u32]) -> Result<Vec<[u32; 2]>> {
        // Splitting sharpens the quick test, so all of it comes first, lest timing decide what a linker sees.
        let splits = crowds
            .par_iter()
            .map(|crowd| self.measure.split(crowd, self.control))
            .collect::<Result<Vec<_>>>()?;
        let link_crowd = |(crowd, parts): (&&[u32], Vec<Part>)| {
            let mut linker = Linker::new(self, crowd, groups, false);
            parts.iter().try_for_each(|part| linker.link(part).map(drop)).map(|()| linker.pairs)
        };
        Ok(crowds.par_iter().zip(splits).map(link_crowd).collect::<Result<Vec<_>>>()?.concat())
    }
}

/// Works on one bucket, and speaks of *members*: places in it.
struct Linker<'a, M: Measure> {
    judge: Judge<'a, M>,
    bucket: &'a [u32],
    may_give_up: bool,
    joined: UnionFind<u32>,
    pairs: Vec<[u32; 2]>,
}

impl<'a, M: Measure> Linker<'a, M> {
    fn new(linking: &Linking<'a, M>, bucket: &'a [u32], groups: &[u32], may_give_up: bool) -> Self {
        let mut by_group: Vec<(u32, u32)> = bucket.iter().map(|&row| groups[row as usize]).zip(0..).collect();
        by_group.sort_unstable();
        let mut joined = UnionFind::new(bucket.len());
        for pair in by_group.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
            joined.union(pair[0].1, pair[1].1);
        }
        let mut judge = Judge::new(linking.measure, linking.control);
        judge.allow(if may_give_up { 2 } else { M::PATIENCE }, bucket.len());
        Self { judge, bucket, may_give_up, joined, pairs: Vec::new() }
    }

    fn gives_up(&self) -> bool {
        self.may_give_up && !self.judge.is_patient()
    }

    /// Joins the leaders with each other and with the followers. Returns false if it gave up on a crowd.
    fn link(&mut self, part: &Part) -> Result<bool> {
        let mut leaders = part.leaders.clone();
        leaders.sort_by_cached_key(|&member| self.joined.find_mut(member));
        let runs: Vec<&[u32]> = leaders.chunk_by(|&a, &b| self.joined.equiv(a, b)).collect();
        // The groups so far; those that grew last come last.
        let mut separate = Vec::<Vec<u32>>::new();
        for members in runs {
            self.judge.control.check()?;
            let mut merged = members.to_vec();
            for at in self.judge.latest(separate.len()) {
                if self.join_if_similar(members, &separate[at])? {
                    let mut other = separate.swap_remove(at);
                    if other.len() >= merged.len() {
                        std::mem::swap(&mut other, &mut merged);
                    }
                    merged.append(&mut other);
                }
            }
            // The greatest group stays at the end, where it is always tried.
            let at =
                separate.len() - usize::from(separate.last().is_some_and(|last| last.len() > merged.len()));
            separate.insert(at, merged);
            if self.gives_up() || self.may_give_up && separate.len() > CROWD {
                return Ok(false);
            }
        }
        for &follower in &part.followers {
            self.judge.control.check()?;
            for at in self.judge.latest(separate.len()) {
                if self.joined.find_mut(follower) != self.joined.find_mut(separate[at][0]) {
                    self.join_if_similar(&[follower], &separate[at])?;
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
            if !self.judge.is_patient() {
                break;
            }
        }
        Ok(false)
    }

    #[inline]
    fn join_pair(&mut self, a: u32, b: u32) -> Result<bool> {
        let (first, second) = (self.bucket[a as usize], self.bucket[b as usize]);
        let are_similar = self.judge.are_similar(first, second)?;
        if are_similar {
            self.joined.union(a, b);
            self.pairs.push([first.min(second), first.max(second)]);
        }
        Ok(are_similar)
    }
}
