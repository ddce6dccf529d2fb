//! The thinly spread points around clusters. They have no peak, so no valley parts them.

use std::f64::consts::LN_2;

use ryvas_core::Labels;

use super::relief::Relief;

/// The scale of 16 neighbours.
const SCALE: usize = 3;

/// The points that are much sparser than their clusters, if they are on average at least twice as far from
/// their neighbours as the rest. The line is drawn where it leaves the least variance, as Otsu's is.
pub(super) fn halo(relief: &Relief, clusters: &Labels) -> Option<Vec<u32>> {
    let mut excesses = Vec::with_capacity(clusters.len());
    for members in clusters.members() {
        let summit = relief.summit_radius(&members, SCALE);
        excesses
            .extend(members.into_iter().map(|point| (relief.radii[point as usize][SCALE] - summit, point)));
    }
    excesses.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (count, total) = (excesses.len(), excesses.iter().map(|excess| excess.0).sum::<f64>());
    let mut sum = 0.0;
    let splits = (1..count).map(|dense| {
        sum += excesses[dense - 1].0;
        let contrast = (total - sum) / (count - dense) as f64 - sum / dense as f64;
        (contrast * contrast * dense as f64 * (count - dense) as f64, contrast, dense)
    });
    let (_, contrast, dense) = splits.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (contrast >= LN_2).then(|| excesses[dense..].iter().map(|excess| excess.1).collect())
}
