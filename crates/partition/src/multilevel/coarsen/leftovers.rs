//! Clusters for the vertices that label moving leaves alone: the leaves of a full hub, and isolated vertices.
//! Without these a power-law graph would stop shrinking.

use std::collections::HashMap;

use crate::net::{Clustering, NONE, Net, Weight};

/// Puts lone vertices together where their heaviest edges lead to the same cluster, or they have no edge.
pub(super) fn group(net: &Net<'_>, clustering: &mut Clustering<'_>, cells: Option<&[u32]>, heaviest: Weight) {
    if 2 * clustering.loads.iter().filter(|&&load| load > 0).count() <= net.len() && net.total_weight() > 0 {
        return;
    }
    let mut filling = HashMap::new();
    for vertex in 0..net.len() as u32 {
        let weight = net.weights[vertex as usize];
        if !clustering.is_alone(vertex) || 2 * weight > heaviest {
            continue;
        }
        let mut favourite = (0, NONE);
        net.for_edges(vertex, |other, link| {
            favourite = favourite.max((link, clustering.labels[other as usize]))
        });
        let own = clustering.labels[vertex as usize];
        let cluster = filling.entry((favourite.1, cells.map(|cells| cells[vertex as usize]))).or_insert(own);
        if clustering.loads[*cluster as usize] + weight <= heaviest {
            clustering.join(vertex, *cluster);
        } else {
            *cluster = own;
        }
    }
}
