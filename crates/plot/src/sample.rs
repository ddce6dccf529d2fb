//! Which rows of a large input a picture shows.

use crate::Labels;

/// At most `limit` rows, in rising order. Each cluster, and the noise, keeps its share of them, but a small
/// cluster keeps a few rows at least, so that it does not vanish.
pub fn sample(labels: &Labels, limit: usize) -> Vec<u32> {
    const FEW: usize = 20;
    if labels.len() <= limit {
        return (0..labels.len() as u32).collect();
    }
    let sizes: Vec<usize> = labels.sizes().iter().copied().chain([labels.noise()]).collect();
    // A quarter of the limit is set aside for the least quotas; with very many clusters that leaves none.
    let least = FEW.min(limit / 4 / sizes.len());
    let rate = (limit - least * sizes.len()) as f64 / labels.len() as f64;
    let mut owed = 0.0;
    let mut groups: Vec<Group> = sizes
        .iter()
        .map(|&size| {
            owed += rate * size as f64;
            let share = owed as usize;
            owed -= share as f64;
            Group { wanted: share.max(least).min(size), left: size }
        })
        .collect();
    let is_taken = |&row: &u32| groups[labels.cluster_of(row as usize).unwrap_or(sizes.len() - 1)].takes(row);
    (0..labels.len() as u32).filter(is_taken).collect()
}

struct Group {
    wanted: usize,
    left: usize,
}

impl Group {
    /// Selection sampling, with a hash of the row for chance: every nth row would follow a period in the data.
    fn takes(&mut self, row: u32) -> bool {
        let mix = |bits: u64| (bits ^ (bits >> 31)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let chance = mix(mix(mix(u64::from(row) + 1))) >> 32;
        let is_taken = (chance * self.left as u64) >> 32 < self.wanted as u64;
        self.wanted -= usize::from(is_taken);
        self.left -= 1;
        is_taken
    }
}
