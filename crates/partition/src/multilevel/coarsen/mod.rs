//! Coarsening: which vertices become one on the next level.

use std::hint::select_unpredictable;

use ryvas_core::{Control, Result};

use super::Search;
use crate::net::{Clustering, Movers, Net, Sweep, Weight};

mod leftovers;

/// Labels clusters of bounded weight that stay within `cells`, on the way to about `coarsest` vertices.
pub(super) fn cluster(
    net: &Net<'_>,
    cells: Option<&[u32]>,
    coarsest: usize,
    search: Search,
    seed: u64,
    control: &Control,
) -> Result<Vec<u32>> {
    let total = net.total_weight() as f64;
    // Small steps give refinement more levels to work on.
    let growth = if search.hurries(net) { 24.0 } else { 4.0 };
    let heaviest = (total / net.len() as f64 * growth).min(2.0 * total / coarsest as f64).ceil() as Weight;
    let score = |vertex: u32, cluster: u32, link: Weight, load: Weight| {
        let joined = load + net.weights[vertex as usize];
        // A cluster is labelled by the vertex that it grew from, which tells its cell.
        let is_inside = cells.is_none_or(|cells| cells[cluster as usize] == cells[vertex as usize]);
        // A heavy cluster has more edges to offer, and undiscounted it would swallow its surroundings.
        let pull = link as f32 / ((joined + 1) as f32).sqrt();
        f64::from(select_unpredictable((joined <= heaviest) & is_inside, pull, 0.0))
    };
    let mut clustering = Clustering::singletons(net);
    clustering.sweep(&Sweep { score, movers: Movers::All, max_rounds: 1, seed }, control)?;
    leftovers::group(net, &mut clustering, cells, heaviest);
    Ok(clustering.labels)
}
