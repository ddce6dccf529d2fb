//! MinHash fingerprints.
//!
//! Each element is scrambled once into two 32-bit halves. Its place in the `l`-th ordering is
//! `low * factor[l] + high`, which is uniform, and independent between any two orderings in its leading bits.
//! That costs one multiplication, addition and minimum for 16 positions.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;
use rayon::prelude::*;
use ryvas_core::{Control, DEFAULT_SEED, Result, require, vectorized};

use crate::sets::{GOLDEN, Sets, batches, mix};

/// Every position of an empty set's fingerprint, and none of any other.
pub const EMPTY: u32 = u32::MAX;

/// Positions whose minima stay in registers.
const GROUP: usize = 64;

/// A family of random orderings. Only fingerprints from equal families can be compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(remote = "Self", default, deny_unknown_fields))]
pub struct MinHash {
    hashes: usize,
    seed: u64,
}

ryvas_core::checked_serde!(MinHash);

impl Default for MinHash {
    fn default() -> Self {
        Self { hashes: 128, seed: DEFAULT_SEED }
    }
}

impl MinHash {
    /// Fingerprints of `hashes` positions, from 1 to 65,536. An estimate's standard error is at most 1 / (2√hashes).
    pub fn new(hashes: usize) -> Result<Self> {
        Self { hashes, ..Self::default() }.checked()
    }

    /// Picks other orderings.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    fn checked(self) -> Result<Self> {
        require((1..=1 << 16).contains(&self.hashes), "hashes", "must be from 1 to 65536")?;
        Ok(self)
    }

    /// The number of positions.
    pub fn hashes(&self) -> usize {
        self.hashes
    }

    /// The seed of the orderings.
    pub fn seed(&self) -> u64 {
        self.seed
    }
}

/// Fingerprints one set after another.
pub(crate) struct Sketcher {
    hashes: usize,
    key: u64,
    factors: Vec<u32>,
    least: Vec<u32>,
}

impl Sketcher {
    pub(crate) fn new(minhash: &MinHash) -> Self {
        let (key, padded) = (mix(minhash.seed.wrapping_add(GOLDEN)), minhash.hashes.next_multiple_of(GROUP));
        let factor = |position: u64| mix(key.wrapping_add(position.wrapping_mul(GOLDEN))) as u32;
        Self {
            hashes: minhash.hashes,
            key,
            factors: (1..=padded as u64).map(factor).collect(),
            least: vec![0; padded],
        }
    }

    pub(crate) fn sketch(&mut self, elements: &[u64]) -> &[u32] {
        self.least.fill(if elements.is_empty() { EMPTY } else { EMPTY - 1 });
        let mut scrambled = [0; 256];
        vectorized!(simd => for elements in elements.chunks(scrambled.len()) {
            for (scrambled, element) in scrambled.iter_mut().zip(elements) {
                *scrambled = mix(element ^ self.key);
            }
            for (least, factors) in self.least.chunks_exact_mut(GROUP).zip(self.factors.chunks_exact(GROUP)) {
                lower(simd, &scrambled[..elements.len()], factors, least);
            }
        });
        &self.least[..self.hashes]
    }
}

#[inline(always)]
fn lower<S: Simd>(simd: S, scrambled: &[u64], factors: &[u32], least: &mut [u32]) {
    let (mut minima, mut multipliers) =
        ([u32x16::splat(simd, 0); GROUP / 16], [u32x16::splat(simd, 0); GROUP / 16]);
    for at in 0..GROUP / 16 {
        minima[at] = u32x16::from_slice(simd, &least[16 * at..][..16]);
        multipliers[at] = u32x16::from_slice(simd, &factors[16 * at..][..16]);
    }
    for &element in scrambled {
        let (low, high) = (u32x16::splat(simd, element as u32), u32x16::splat(simd, (element >> 32) as u32));
        for at in 0..GROUP / 16 {
            minima[at] = minima[at].min(low * multipliers[at] + high);
        }
    }
    for at in 0..GROUP / 16 {
        minima[at].store_slice(&mut least[16 * at..][..16]);
    }
}

/// Streams the sets once, and gives `width` values a row, which `keep` derives from the row's fingerprint.
pub(crate) fn map_fingerprints<T: Copy + Default + Send>(
    sets: &dyn Sets,
    minhash: &MinHash,
    width: usize,
    control: &Control,
    keep: &(dyn Fn(&[u32], &mut [T]) + Sync),
) -> Result<Vec<T>> {
    let (batches, bytes) = (batches(sets)?, (sets.len() * width * size_of::<T>()) as u64);
    control.afford(bytes, "fingerprinting", "use fewer hashes, or build an index on disk")?;
    let mut values = vec![T::default(); sets.len() * width];
    let mut free = &mut values[..];
    let outs: Vec<_> = batches.iter().filter_map(|rows| free.split_off_mut(..rows.len() * width)).collect();
    let stage = control.stage("fingerprinting", sets.len());
    let fault = batches.into_par_iter().zip(outs).enumerate().find_map_first(|(batch, (rows, out))| {
        let (mut sketcher, mut outs) = (Sketcher::new(minhash), out.chunks_exact_mut(width));
        let scanned = sets.scan(batch, rows.clone(), &mut |elements| {
            outs.next().into_iter().for_each(|out| keep(sketcher.sketch(elements), out));
            Ok(())
        });
        scanned.and_then(|()| stage.advance(rows.len())).err()
    });
    fault.map_or(Ok(values), Err)
}

/// Each set's fingerprint: at each position, the least place of its elements under one random ordering.
pub fn fingerprints(sets: &dyn Sets, minhash: &MinHash, control: &Control) -> Result<Fingerprints> {
    let values =
        map_fingerprints(sets, minhash, minhash.hashes, control, &|row, out| out.copy_from_slice(row))?;
    Fingerprints::new(values, minhash.hashes)
}

/// The share of positions at which two fingerprints agree, which estimates the sets' Jaccard similarity
/// without bias. An empty set matches nothing.
pub fn estimate(a: &[u32], b: &[u32]) -> f64 {
    let agreeing: u32 =
        vectorized!(_ => a.iter().zip(b).map(|(&a, &b)| u32::from((a == b) & (a != EMPTY))).sum());
    f64::from(agreeing) / a.len().max(b.len()).max(1) as f64
}

/// A row that is similar to a query.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Match {
    /// Its number.
    pub row: u32,
    /// The [`estimate`] of its Jaccard similarity to the query.
    pub similarity: f64,
}

/// Sorts by falling similarity, then by row.
pub(crate) fn best_first(mut matches: Vec<Match>) -> Vec<Match> {
    matches.sort_unstable_by(|a, b| b.similarity.total_cmp(&a.similarity).then(a.row.cmp(&b.row)));
    matches
}

pub(crate) fn check_threshold(threshold: f64) -> Result<()> {
    require(threshold > 0.0 && threshold <= 1.0, "threshold", "must be above 0 and at most 1")
}

pub(crate) fn check_query(query: &[u32], hashes: usize, threshold: f64) -> Result<()> {
    require(query.len() == hashes, "query", &format!("must be a fingerprint of {hashes} hashes"))?;
    check_threshold(threshold)
}

/// The fingerprints of some rows.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(remote = "Self"))]
pub struct Fingerprints {
    values: Vec<u32>,
    hashes: usize,
}

ryvas_core::checked_serde!(Fingerprints);

impl Fingerprints {
    /// Stored fingerprints, row after row.
    pub fn new(values: Vec<u32>, hashes: usize) -> Result<Self> {
        Self { values, hashes }.checked()
    }

    fn checked(self) -> Result<Self> {
        MinHash::new(self.hashes)?;
        require(self.values.len().is_multiple_of(self.hashes), "hashes", "must divide the number of values")?;
        Ok(self)
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.values.len() / self.hashes
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The number of positions.
    pub fn hashes(&self) -> usize {
        self.hashes
    }

    /// All values, row after row.
    pub fn values(&self) -> &[u32] {
        &self.values
    }

    /// All values, row after row, as a vector.
    pub fn into_values(self) -> Vec<u32> {
        self.values
    }

    /// One row's fingerprint.
    pub fn row(&self, row: usize) -> &[u32] {
        &self.values[row * self.hashes..][..self.hashes]
    }

    /// The rows whose estimated similarity to `query` is at least `threshold`, best first, by a scan of all.
    pub fn similar(&self, query: &[u32], threshold: f64) -> Result<Vec<Match>> {
        check_query(query, self.hashes, threshold)?;
        let rows = self.values.par_chunks(self.hashes).enumerate().with_min_len(1024);
        let all = rows.map(|(row, values)| Match { row: row as u32, similarity: estimate(values, query) });
        Ok(best_first(all.filter(|found| found.similarity >= threshold).collect()))
    }
}
