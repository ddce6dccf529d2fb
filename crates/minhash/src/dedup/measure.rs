//! The true similarity of two rows, with their contents cached.

use std::collections::HashMap;
use std::rc::Rc;

use ryvas_core::{Control, Result, vectorized};

/// The bits on which a quick test runs.
pub(super) type Signature = [u64; 8];

#[inline]
pub(super) fn differing(a: &Signature, b: &Signature) -> u32 {
    vectorized!(_ => a.iter().zip(b).map(|(a, b)| (a ^ b).count_ones()).sum())
}

/// The rows that stand for a larger group.
pub(super) const SAMPLE: usize = 64;

/// What comparing two loaded rows costs, in quick tests.
pub(super) const COMPARISON: u64 = 128;

/// At most `most` of `rows`, spread evenly over them, the last one first.
fn spread(rows: &[u32], most: usize) -> impl Iterator<Item = u32> + use<'_> {
    rows.iter().rev().copied().step_by(rows.len().div_ceil(most).max(1))
}

/// A part of a bucket, by places in it. Two followers need not be compared.
pub(super) struct Part {
    pub(super) leaders: Vec<u32>,
    pub(super) followers: Vec<u32>,
}

impl Part {
    pub(super) fn whole(len: usize) -> Self {
        Self { leaders: (0..len as u32).collect(), followers: Vec::new() }
    }
}

pub(super) trait Measure: Sync {
    /// Whether [`Measure::split`] makes a crowd any easier.
    const SPLITS: bool = false;
    /// The comparisons that a row is allowed in a crowd.
    const PATIENCE: u64 = if Self::SPLITS { 64 } else { 2048 };

    /// One number of a loaded row.
    type Value;

    fn load(&self, row: u32) -> Result<Vec<Self::Value>>;
    fn are_similar(&self, a: &[Self::Value], b: &[Self::Value]) -> bool;

    /// A quick test, without loading, that similar rows pass.
    fn may_be_similar(&self, a: u32, b: u32) -> bool;

    /// Splits a bucket of many unlike rows into overlapping parts, with every similar pair in some part.
    fn split(&self, bucket: &[u32], _control: &Control) -> Result<Vec<Part>> {
        Ok(vec![Part::whole(bucket.len())])
    }
}

/// One thread's verdicts on pairs.
pub(super) struct Judge<'a, M: Measure> {
    pub(super) measure: &'a M,
    pub(super) control: &'a Control,
    loaded: HashMap<u32, Rc<Vec<M::Value>>>,
    bytes: usize,
    /// The work that is left before groups are only sampled.
    patience: u64,
}

impl<'a, M: Measure> Judge<'a, M> {
    pub(super) fn new(measure: &'a M, control: &'a Control) -> Self {
        Self { measure, control, loaded: HashMap::new(), bytes: 0, patience: 0 }
    }

    /// Allows so many comparisons for each of `rows` rows, and for some hundred more.
    pub(super) fn allow(&mut self, comparisons: u64, rows: usize) {
        self.patience = COMPARISON * comparisons * (rows as u64 + 512);
    }

    pub(super) fn is_patient(&self) -> bool {
        self.patience > 0
    }

    /// The members of a group to try a row against: all of them, until the allowance is spent. That keeps two
    /// huge groups that narrowly miss each other from taking quadratic time.
    pub(super) fn tries<'r>(&self, members: &'r [u32]) -> impl Iterator<Item = u32> + use<'r, M> {
        spread(members, if self.is_patient() { usize::MAX } else { SAMPLE })
    }

    /// Which of `count` groups to try a row against, the last first: all, until the allowance is spent.
    pub(super) fn latest(&self, count: usize) -> impl Iterator<Item = usize> + use<M> {
        (0..count).rev().take(if self.is_patient() { count } else { SAMPLE })
    }

    #[inline]
    pub(super) fn are_similar(&mut self, a: u32, b: u32) -> Result<bool> {
        let is_plausible = self.measure.may_be_similar(a, b);
        self.patience = self.patience.saturating_sub(if is_plausible { COMPARISON } else { 1 });
        if !is_plausible {
            return Ok(false);
        }
        self.control.check()?;
        Ok(self.measure.are_similar(&self.load(a)?, &self.load(b)?))
    }

    fn load(&mut self, row: u32) -> Result<Rc<Vec<M::Value>>> {
        if let Some(values) = self.loaded.get(&row) {
            return Ok(values.clone());
        }
        let share = self.control.max_memory() / (4 * rayon::current_num_threads() as u64);
        if self.bytes as u64 > share.min(32 << 20) {
            self.loaded.clear();
            self.bytes = 0;
        }
        let values = Rc::new(self.measure.load(row)?);
        self.bytes += 64 + size_of_val(&values[..]);
        self.loaded.insert(row, values.clone());
        Ok(values)
    }
}
