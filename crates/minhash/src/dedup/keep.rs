//! The keep rule: in row order, a row is dropped only if it is similar to a row that was kept.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;
use ryvas_core::{Control, Result};

use super::Keys;
use super::measure::{Judge, Measure, SAMPLE};

/// Whether each row survives, given the first row of each row's group.
pub(super) fn survivors(
    measure: &impl Measure,
    groups: &[u32],
    bands: usize,
    keys: Keys<'_>,
    control: &Control,
) -> Result<Vec<bool>> {
    let mut keep: Vec<bool> = (0..).zip(groups).map(|(row, &first)| row == first).collect();
    let mut later: Vec<u32> = (0..groups.len() as u32).filter(|&row| !keep[row as usize]).collect();
    later.par_sort_by_key(|&row| groups[row as usize]);
    // A group of two is a verified pair.
    let larger =
        later.par_chunk_by(|&a, &b| groups[a as usize] == groups[b as usize]).filter(|rows| rows.len() > 1);
    let thin =
        |rows: &[u32]| thin_group(Judge::new(measure, control), groups[rows[0] as usize], rows, bands, keys);
    for row in larger.map(thin).collect::<Result<Vec<_>>>()?.concat() {
        keep[row as usize] = true;
    }
    Ok(keep)
}

/// The kept rows of one group. Once they are many, a row is tried only against those that share a key with it.
fn thin_group<M: Measure>(
    mut judge: Judge<'_, M>,
    first: u32,
    later: &[u32],
    bands: usize,
    keys: Keys<'_>,
) -> Result<Vec<u32>> {
    let (mut kept, mut filed) = (vec![first], 0);
    let (mut by_key, mut tried) = (HashMap::<u64, Vec<u32>>::new(), HashSet::new());
    judge.allow(M::PATIENCE, later.len());
    'rows: for &row in later {
        let mut buckets = vec![&kept[..]];
        if kept.len() > SAMPLE {
            for &other in &kept[filed..] {
                (0..bands).for_each(|band| by_key.entry(keys(other, band)).or_default().push(other));
            }
            filed = kept.len();
            buckets = (0..bands).filter_map(|band| Some(&by_key.get(&keys(row, band))?[..])).collect();
            // The smaller a bucket, the more it says to share it.
            buckets.sort_by_key(|bucket| bucket.len());
        }
        tried.clear();
        for bucket in buckets {
            for other in judge.tries(bucket) {
                if tried.insert(other) && judge.are_similar(row, other)? {
                    continue 'rows;
                }
            }
        }
        kept.push(row);
    }
    Ok(kept)
}
