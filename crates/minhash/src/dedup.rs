//! Near-duplicate groups: rows that share a band's key are candidates, and their true similarity decides.

mod cosine;
mod jaccard;
mod keep;
mod link;
mod measure;

use petgraph::unionfind::UnionFind;
use rayon::prelude::*;
use ryvas_core::{Control, Result, Rows, require};

use self::cosine::Directions;
use self::jaccard::Jaccard;
use self::link::Linking;
use self::measure::{Judge, Measure};
use crate::fingerprint::{check_threshold, map_fingerprints};
use crate::{Banding, MinHash, Sets};

/// A row's key in a band, or 0 in every band if the row matches nothing.
type Keys<'a> = &'a (dyn Fn(u32, usize) -> u64 + Sync);

/// The parameters of [`dedup`] and [`dedup_dense`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(remote = "Self", deny_unknown_fields))]
pub struct Dedup {
    threshold: f64,
    #[cfg_attr(feature = "serde", serde(default))]
    minhash: MinHash,
}

ryvas_core::checked_serde!(Dedup);

impl Dedup {
    /// Rows are duplicates when their similarity is at least `threshold`, which is above 0 and at most 1.
    pub fn new(threshold: f64) -> Result<Self> {
        Self { threshold, minhash: MinHash::default() }.checked()
    }

    /// The length of the fingerprints of sets, 128 by default. More give fewer false candidates.
    pub fn with_hashes(self, hashes: usize) -> Result<Self> {
        Self { minhash: MinHash::new(hashes)?.with_seed(self.minhash.seed()), ..self }.checked()
    }

    /// Seeds the fingerprints.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { minhash: self.minhash.with_seed(seed), ..self }
    }

    fn checked(self) -> Result<Self> {
        check_threshold(self.threshold)?;
        self.banding().map(|_| self)
    }

    /// The least similarity of duplicates.
    pub fn threshold(&self) -> f64 {
        self.threshold
    }

    /// The fingerprints that [`dedup`] takes.
    pub fn minhash(&self) -> &MinHash {
        &self.minhash
    }

    /// The bands that [`dedup`] cuts them into.
    pub fn banding(&self) -> Result<Banding> {
        Banding::new(&self.minhash, self.threshold)
    }
}

/// The result of [`dedup`] and [`dedup_dense`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Duplicates {
    /// For each row, the first row of its group: of the rows that a chain of verified pairs leads to.
    pub groups: Vec<u32>,
    /// Whether each row survives. Going in row order, a row is dropped only if it is similar to a kept one.
    pub keep: Vec<bool>,
    /// How many rows are empty or all zeros. They match nothing, and are kept.
    pub empty: usize,
}

/// Groups sets whose Jaccard similarity reaches the threshold.
///
/// The sets are streamed once, and only their band keys are held; candidates are read again to be verified.
pub fn dedup(sets: &dyn Sets, parameters: &Dedup, control: &Control) -> Result<Duplicates> {
    let (banding, minhash) = (parameters.banding()?, &parameters.minhash);
    let bands = banding.bands();
    afford(sets.len(), 8 * bands, control)?;
    let keys = map_fingerprints(sets, minhash, bands, control, &|row, keys| banding.fill_keys(row, keys))?;
    let measure = Jaccard::new(sets, parameters.threshold);
    find_duplicates(&measure, sets.len(), bands, &|row, band| keys[row as usize * bands + band], control)
}

/// Groups dense rows, such as embeddings, whose cosine reaches the threshold.
pub fn dedup_dense(rows: &Rows<'_>, parameters: &Dedup, control: &Control) -> Result<Duplicates> {
    afford(rows.len(), 64, control)?;
    let directions = Directions::new(rows, parameters.threshold, parameters.minhash.seed(), control)?;
    find_duplicates(
        &directions,
        rows.len(),
        directions.bands(),
        &|row, band| directions.key(row, band),
        control,
    )
}

/// Those of `pairs` whose true Jaccard similarity is at least `threshold`.
pub fn verify_pairs(
    sets: &dyn Sets,
    pairs: &[[u32; 2]],
    threshold: f64,
    control: &Control,
) -> Result<Vec<[u32; 2]>> {
    let measure = checked_measure(sets, pairs.as_flattened().iter(), threshold)?;
    let verdicts =
        pairs.par_iter().map_init(|| Judge::new(&measure, control), |judge, &[a, b]| judge.are_similar(a, b));
    let verdicts: Vec<bool> = verdicts.collect::<Result<_>>()?;
    Ok(pairs.iter().zip(verdicts).filter_map(|(&pair, is_similar)| is_similar.then_some(pair)).collect())
}

/// Verified pairs that connect the similar rows of each bucket, a bucket being rows that share a key.
///
/// This is the step that [`dedup`] takes for each band. It gives fewer pairs than the buckets have rows, and
/// takes near-linear time on a bucket of many copies, or of many texts that only share boilerplate.
pub fn verify_buckets(
    sets: &dyn Sets,
    buckets: &[&[u32]],
    threshold: f64,
    control: &Control,
) -> Result<Vec<[u32; 2]>> {
    let measure = checked_measure(sets, buckets.iter().copied().flatten(), threshold)?;
    let (mut linking, alone) = (Linking::new(&measure, control), (0..sets.len() as u32).collect::<Vec<_>>());
    Ok([linking.link(buckets, &alone)?, linking.finish(&alone)?].concat())
}

fn checked_measure<'a, 'r>(
    sets: &'a dyn Sets,
    mut rows: impl Iterator<Item = &'r u32>,
    threshold: f64,
) -> Result<Jaccard<'a>> {
    check_threshold(threshold)?;
    require(rows.all(|&row| (row as usize) < sets.len()), "candidates", "must be numbers of rows")?;
    Ok(Jaccard::new(sets, threshold))
}

fn afford(rows: usize, key_bytes: usize, control: &Control) -> Result<()> {
    let bytes = (rows as u64).saturating_mul(key_bytes as u64 + 32);
    control.afford(bytes, "finding duplicates", "raise the threshold, use fewer hashes, or split the input")
}

fn find_duplicates(
    measure: &impl Measure,
    rows: usize,
    bands: usize,
    keys: Keys<'_>,
    control: &Control,
) -> Result<Duplicates> {
    let (mut joined, mut groups) = (UnionFind::<u32>::new(rows), (0..rows as u32).collect::<Vec<_>>());
    let present: Vec<u32> = (0..rows as u32).into_par_iter().filter(|&row| keys(row, 0) != 0).collect();
    // An entry is the leading bits of a key, then a row.
    let row_mask = rows.next_power_of_two() as u64 - 1;
    let (stage, mut entries) = (control.stage("verifying candidates", bands), Vec::new());
    let mut linking = Linking::new(measure, control);
    let mut join = |pairs: Vec<[u32; 2]>, groups: &mut [u32]| {
        if pairs.into_iter().filter(|&[a, b]| joined.union(a, b)).count() > 0 {
            groups.iter_mut().for_each(|group| *group = joined.find_mut(*group));
        }
    };
    for band in 0..bands {
        present
            .par_iter()
            .map(|&row| keys(row, band) & !row_mask | u64::from(row))
            .collect_into_vec(&mut entries);
        entries.par_sort_unstable();
        let row_of = |entry: &u64| (entry & row_mask) as u32;
        let spans_groups = |bucket: &&[u64]| {
            bucket[1..]
                .iter()
                .any(|entry| groups[row_of(entry) as usize] != groups[row_of(&bucket[0]) as usize])
        };
        let buckets = entries.par_chunk_by(|a, b| a ^ b <= row_mask).filter(spans_groups);
        let buckets: Vec<Vec<u32>> = buckets.map(|bucket| bucket.iter().map(row_of).collect()).collect();
        join(linking.link(&buckets.iter().map(Vec::as_slice).collect::<Vec<_>>(), &groups)?, &mut groups);
        stage.advance(1)?;
    }
    join(linking.finish(&groups)?, &mut groups);
    let mut first_rows = vec![u32::MAX; rows];
    for (row, group) in (0..).zip(&mut groups) {
        let first = &mut first_rows[*group as usize];
        *first = row.min(*first);
        *group = *first;
    }
    let keep = keep::survivors(measure, &groups, bands, keys, control)?;
    Ok(Duplicates { groups, keep, empty: rows - present.len() })
}
