//! Cuts fingerprints into bands, so that similar rows are likely to agree on a whole one.

use rayon::prelude::*;
use ryvas_core::{Error, Result, require};

use crate::fingerprint::check_threshold;
use crate::sets::{GOLDEN, mix};
use crate::{EMPTY, Fingerprints, MinHash};

/// The greatest chance of missing a pair of the [`assured`] similarity.
pub(crate) const MISS: f64 = 0.002;

/// The similarity from which pairs are all but sure to be found: 0.05 above the threshold, or halfway to 1.
pub(crate) fn assured(threshold: f64) -> f64 {
    (threshold + 0.05).min((threshold + 1.0) / 2.0)
}

/// A cut of fingerprints into bands. Rows that have the same key in some band are candidates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Banding {
    hashes: usize,
    length: usize,
}

impl Banding {
    /// The longest bands that still catch 99.8% of the pairs that are 0.05 above `threshold`.
    pub fn new(minhash: &MinHash, threshold: f64) -> Result<Self> {
        check_threshold(threshold)?;
        let (hashes, similarity) = (minhash.hashes(), assured(threshold));
        let mut longest_first = (1..=hashes).rev().map(|length| Self { hashes, length });
        longest_first.find(|banding| banding.chance(similarity) >= 1.0 - MISS).ok_or_else(|| {
            let needed = (MISS.ln() / (1.0 - similarity).ln()).ceil();
            Error::parameter(
                "hashes",
                format!("must be at least {needed} to find pairs at a threshold of {threshold}"),
            )
        })
    }

    /// The number of keys of a row. The first covers the whole fingerprint, so copies meet before anything else.
    pub fn bands(&self) -> usize {
        1 + self.hashes / self.length
    }

    /// The chance that two sets of this Jaccard similarity become candidates.
    pub fn chance(&self, similarity: f64) -> f64 {
        1.0 - (1.0 - similarity.powi(self.length as i32)).powi(self.bands() as i32 - 1)
    }

    /// Each row's keys, row after row. All keys of an empty set are 0, and no others are.
    pub fn keys(&self, fingerprints: &Fingerprints) -> Result<Vec<u64>> {
        require(
            fingerprints.hashes() == self.hashes,
            "hashes",
            "must be the same for fingerprints and bands",
        )?;
        let mut keys = vec![0; fingerprints.len() * self.bands()];
        let rows = keys.par_chunks_mut(self.bands()).enumerate().with_min_len(256);
        rows.for_each(|(row, keys)| self.fill_keys(fingerprints.row(row), keys));
        Ok(keys)
    }

    pub(crate) fn fill_keys(&self, fingerprint: &[u32], keys: &mut [u64]) {
        if fingerprint[0] == EMPTY {
            return keys.fill(0);
        }
        let absorb = |hash: u64, value: u64| (hash.rotate_left(29) ^ value).wrapping_mul(GOLDEN);
        let mut whole = 0;
        for ((band, key), values) in (1..).zip(&mut keys[1..]).zip(fingerprint.chunks_exact(self.length)) {
            *key = mix(values.iter().fold(band, |hash, &value| absorb(hash, value.into()))) | 1;
            whole = absorb(whole, *key);
        }
        keys[0] = mix(whole) | 1;
    }
}
