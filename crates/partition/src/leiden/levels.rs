//! The iterations of Leiden: move, refine and aggregate, level by level.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};
use ryvas_core::{Control, Result};

use crate::net::{Clustering, Movers, Net, Sweep, Weight, compact, project, restrict};

/// Moves are cheaper on the next level, so those on the way up need not settle.
const ROUNDS_UP: usize = 6;
const ROUNDS_DOWN: usize = 16;

/// Connected communities, numbered from 0, where two vertices in one cost `penalty` times their weights.
pub(super) fn iterate(
    net: &Net<'_>,
    penalty: f64,
    iterations: usize,
    seed: u64,
    control: &Control,
) -> Result<Vec<u32>> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let stage = control.stage("finding communities", iterations);
    let mut labels: Vec<u32> = (0..net.len() as u32).collect();
    for _ in 0..iterations {
        let mut next = improve(net, labels.clone(), penalty, &mut rng, control)?;
        // This never lowers the quality, and mends what the moves on the way down may have broken.
        net.split_disconnected(&mut next);
        stage.advance(1)?;
        if std::mem::replace(&mut labels, next) == labels {
            break;
        }
    }
    Ok(labels)
}

/// One iteration, from the communities `start`.
fn improve(
    net: &Net<'_>,
    start: Vec<u32>,
    penalty: f64,
    rng: &mut Xoshiro256PlusPlus,
    control: &Control,
) -> Result<Vec<u32>> {
    let gain = |vertex: u32, _, link: Weight, load: Weight| {
        link as f64 - penalty * net.weights[vertex as usize] as f64 * load as f64
    };
    let move_vertices = |labels: Vec<u32>, max_rounds: usize, seed: u64| -> Result<Vec<u32>> {
        let mut clustering = Clustering::new(net, labels);
        clustering.sweep(&Sweep { score: gain, movers: Movers::All, max_rounds, seed }, control)?;
        Ok(clustering.labels)
    };
    let mut communities = move_vertices(start, ROUNDS_UP, rng.next_u64())?;
    let count = compact(&mut communities);
    if count == net.len() {
        return Ok(communities);
    }

    // A piece is labelled by the vertex that it grew from, which tells its community.
    let score = |vertex: u32, piece: u32, link, load| {
        let is_inside = communities[piece as usize] == communities[vertex as usize];
        if is_inside { gain(vertex, piece, link, load) } else { -1.0 }
    };
    let mut refined = Clustering::singletons(net);
    refined.sweep(&Sweep { score, movers: Movers::Lone, max_rounds: 1, seed: rng.next_u64() }, control)?;
    let mut pieces = refined.labels;
    let mut piece_count = compact(&mut pieces);
    if 10 * piece_count > 9 * net.len() {
        // Pieces that hardly grow would make for very many levels.
        (pieces, piece_count) = (communities.clone(), count);
    }

    let start = restrict(&pieces, piece_count, &communities);
    let coarse = improve(&net.contract(&pieces, piece_count), start, penalty, rng, control)?;
    move_vertices(project(&pieces, &coarse), ROUNDS_DOWN, rng.next_u64())
}
