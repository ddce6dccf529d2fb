//! The number of clusters, where none is given.

use ryvas_graph::merging::Step;

/// The neck, as a logarithm, beyond which a merge speaks for two clusters: about 12 times narrower than they are.
/// Chance alone makes necks of a few times in even data.
const TELLING_NECK: f64 = 2.5;
/// The most that a fall in score counts, as a logarithm.
const GREATEST_FALL: f64 = 3.0;
/// The fall that stopping at the connected components is credited with, as no merge follows to measure one by.
const FALL_TO_COMPONENTS: f64 = 1.5;
/// Likewise for a single cluster. Scores fall by about this much merely because the last clusters are the largest.
const FALL_TO_ONE: f64 = 0.5;

/// How many of the merges to keep.
///
/// Each merge that a cut undoes casts a vote of up to 1 for the cut or against it, by its neck, so no single
/// odd merge decides. The fall in score at the cut counts twice, which settles the exact place.
pub(super) fn natural_merges(steps: &[Step], necks: &[f64], components: usize) -> usize {
    let mut lowest = steps.first().map_or(0.0, |step| step.score);
    let falls: Vec<f64> = (steps.iter())
        .map(|step| {
            let next = lowest.min(step.score);
            (std::mem::replace(&mut lowest, next) / next).ln().min(GREATEST_FALL)
        })
        .collect();
    let (mut kept, mut votes) = (steps.len(), 0.0);
    let mut best = 2.0 * if components > 1 { FALL_TO_COMPONENTS } else { FALL_TO_ONE };
    for step in (0..steps.len()).rev() {
        votes += (necks[step] - TELLING_NECK).clamp(-1.0, 1.0);
        let support = votes + 2.0 * falls[step];
        if support > best {
            (kept, best) = (step, support);
        }
    }
    kept
}
