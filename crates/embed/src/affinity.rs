//! How strongly neighbours belong together, whatever the local density.

use rayon::prelude::*;
use ryvas_core::{Control, Graph, Meaning, Result, require};
use ryvas_graph::{Neighbors, Proximity, Symmetry};

/// The undirected graph of each row's `neighbors` nearest, with similarities from 0 to 1.
///
/// Nearness is judged against the distances that are usual around both rows, so that a row in a crowded place
/// is not everybody's neighbour. A row gives 1 to its nearest neighbour and exponentially less to the others, at the rate that makes log₂ of
/// their number in all. An edge is the chance that either end chooses the other. A graph of similarities is
/// its own affinities.
pub fn affinities<'a>(
    input: impl Into<Proximity<'a>>,
    neighbors: usize,
    control: &Control,
) -> Result<Graph<'static>> {
    require(neighbors > 0, "neighbors", "must be at least 1")?;
    let candidates = neighbors.saturating_mul(5) / 2;
    let nearest = match input.into() {
        Proximity::Graph(graph) if graph.meaning() != Meaning::Distance => {
            return Ok(graph.to_undirected().into_owned());
        }
        input if input.len() < 2 => return Graph::from_lists(input.len(), None, false, |_, _| ()),
        Proximity::Space(search) => {
            search.with_distances().knn(candidates.min(search.space().len() - 1), control)?
        }
        graph => graph.knn(candidates.min(graph.len() - 1), control)?,
    };
    unite(&rescaled(&nearest, neighbors.min(nearest.k()))?)
}

/// The `k` nearest of each list, once every distance is divided by the geometric mean of its ends' mean distances.
fn rescaled(candidates: &Neighbors, k: usize) -> Result<Neighbors> {
    let root_of_mean = |row| {
        let distances = candidates.distances_of(row).iter().take(k);
        let mean: f64 = distances.clone().map(|distance| distance / distances.len() as f64).sum();
        mean.sqrt()
    };
    let roots: Vec<f64> = (0..candidates.len()).map(root_of_mean).collect();
    let (mut rows, mut distances) = (vec![u32::MAX; roots.len() * k], vec![f64::MAX; roots.len() * k]);
    let lists = rows.par_chunks_mut(k).zip(distances.par_chunks_mut(k)).enumerate();
    lists.for_each_init(Vec::new, |list, (row, (rows, distances))| {
        // A row among copies of itself has no scale, and borrows that of the other end.
        let rescale = |(&other, &distance): (&u32, &f64)| match [roots[row], roots[other as usize]] {
            [0.0, 0.0] => (other, distance.min(1.0)),
            [0.0, root] | [root, 0.0] => (other, distance / root / root),
            [here, there] => (other, distance / here / there),
        };
        list.clear();
        list.extend(candidates.of(row).iter().zip(candidates.distances_of(row)).map(rescale));
        list.sort_by(|a, b| a.1.total_cmp(&b.1));
        rows.iter_mut()
            .zip(distances)
            .zip(&*list)
            .for_each(|((row, distance), entry)| (*row, *distance) = (entry.0, entry.1.min(1e9)));
    });
    Neighbors::new(k, rows, distances)
}

fn unite(nearest: &Neighbors) -> Result<Graph<'static>> {
    let mut shares = vec![0.0; nearest.rows().len()];
    shares
        .par_chunks_mut(nearest.k())
        .enumerate()
        .for_each(|(row, shares)| share_out(nearest.distances_of(row), shares));
    let share = |from: usize, to: u32| {
        let rank = nearest.of(from).iter().position(|&other| other == to);
        rank.map_or(0.0, |rank| shares[from * nearest.k() + rank])
    };
    let linked = nearest.to_graph(Symmetry::Union)?;
    Graph::from_lists(nearest.len(), Some(Meaning::Similarity), false, |row, edges| {
        edges.extend(linked.neighbors(row).iter().map(|&other| {
            let (there, back) = (share(row, other), share(other as usize, row as u32));
            (other, there + back - there * back)
        }));
    })
}

/// Solves Σ exp(−rate · excess) = log₂(neighbours + 1) by Newton's method, which nears the root from below.
fn share_out(distances: &[f64], shares: &mut [f64]) {
    // Copies of a row say nothing of the scale around it.
    let nearest = distances.iter().copied().find(|&distance| distance > 0.0).unwrap_or(0.0);
    let span = distances.last().map_or(0.0, |farthest| farthest - nearest).max(f64::MIN_POSITIVE);
    let excess = |distance: f64| (distance - nearest).max(0.0) / span;
    let (wanted, mut rate) = ((distances.len() as f64 + 1.0).log2(), 0.0);
    for _ in 0..16 {
        let (mut total, mut slope) = (0.0, 0.0);
        for (share, &distance) in shares.iter_mut().zip(distances) {
            *share = (-rate * excess(distance)).exp();
            total += *share;
            slope += *share * excess(distance);
        }
        if total < 1.01 * wanted || rate == STEEPEST {
            break;
        }
        rate = (rate + total * (total / wanted).ln() / slope).min(STEEPEST);
    }
}

/// Where tied neighbours alone exceed the wanted total, the others still keep a share.
const STEEPEST: f64 = 8.0;
