//! The silhouette, in linear memory and with each distance computed once.
//!
//! Rows are sorted by cluster and cut into blocks. Each block in turn meets itself and all later ones, and a
//! tile of distances is summed both ways. Every row thus meets the clusters in order, and needs only the sum
//! for the cluster in hand.

mod products;

use std::ops::Range;

use rayon::prelude::*;
use ryvas_core::{Control, Labels, Result, vectorized};
use ryvas_metrics::{Panel, Space};

/// The most rows in a block.
const BLOCK: usize = 256;
/// The rows of one tile.
const TILE_ROWS: usize = 16;

/// How much nearer each row is to its own cluster than to the next, from −1 to 1.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Silhouette {
    /// For each row (b − a) / max(a, b), where a is its mean distance to the rest of its cluster and b the
    /// least mean distance to another cluster. It is 0 for a row alone in its cluster, and for noise.
    pub values: Vec<f64>,
    /// The mean over the rows that are not noise.
    pub mean: f64,
    /// The mean in each cluster.
    pub cluster_means: Vec<f64>,
}

/// Either a piece of one cluster, or whole clusters.
struct Block {
    rows: Vec<u32>,
    segments: Vec<Segment>,
}

/// The rows of one cluster in a block.
struct Segment {
    cluster: usize,
    span: Range<usize>,
    /// The cluster's size, if no later block holds more of it.
    closing_size: Option<f64>,
}

/// What one row has learnt so far.
#[derive(Clone, Copy)]
struct Tally {
    cluster: usize,
    /// The sum of distances to the cluster in hand.
    running: f64,
    /// The sum of distances to its own.
    own: f64,
    /// The least mean distance to another.
    nearest: f64,
}

impl Tally {
    #[inline(always)]
    fn add(&mut self, segment: &Segment, sum: f64) {
        self.running += sum;
        if let Some(size) = segment.closing_size {
            let sum = std::mem::take(&mut self.running);
            if segment.cluster == self.cluster {
                self.own = sum;
            } else {
                self.nearest = self.nearest.min(sum / size);
            }
        }
    }
}

/// The silhouette of each row. Noise rows are left out: they get 0 and count in no mean.
pub fn silhouette(space: &dyn Space, labels: &Labels, control: &Control) -> Result<Silhouette> {
    crate::check_len(labels, space.len())?;
    crate::check_two_clusters(labels.clusters(), "the silhouette")?;
    let blocks = blocks(labels);
    let blank = |row: &u32| Tally {
        cluster: labels.as_slice()[*row as usize] as usize,
        running: 0.0,
        own: 0.0,
        nearest: f64::INFINITY,
    };
    let mut tallies: Vec<Vec<Tally>> =
        blocks.iter().map(|block| block.rows.iter().map(blank).collect()).collect();
    let stage = control.stage("measuring the silhouette", blocks.len() * (blocks.len() + 1) / 2);
    for (at, columns) in blocks.iter().enumerate() {
        let panel = products::panel(space, &columns.rows);
        let meetings = blocks[at..]
            .par_iter()
            .zip(&mut tallies[at..])
            .with_max_len(1)
            .map(|(rows, tallies)| control.check().map(|()| meet(&*panel, columns, rows, tallies)));
        for (rows, found) in blocks[at..].iter().zip(meetings.collect::<Result<Vec<_>>>()?).skip(1) {
            for (tally, found) in tallies[at].iter_mut().zip(found) {
                match &rows.segments[..] {
                    [segment] => tally.add(segment, found),
                    _ => tally.nearest = tally.nearest.min(found),
                }
            }
        }
        stage.advance(blocks.len() - at)?;
    }

    let (mut values, mut sums) = (vec![0.0; labels.len()], vec![0.0; labels.clusters()]);
    for (&row, tally) in blocks.iter().flat_map(|block| &block.rows).zip(tallies.iter().flatten()) {
        let others = labels.sizes()[tally.cluster] - 1;
        let own = tally.own / others.max(1) as f64;
        if others > 0 && own != tally.nearest {
            values[row as usize] = (tally.nearest - own) / tally.nearest.max(own);
            sums[tally.cluster] += values[row as usize];
        }
    }
    let mean = sums.iter().sum::<f64>() / (labels.len() - labels.noise()) as f64;
    if !mean.is_finite() {
        return Err(ryvas_core::Error::input("the sums of distances overflow; scale the input first"));
    }
    let cluster_means = sums.iter().zip(labels.sizes()).map(|(sum, &size)| sum / size as f64).collect();
    Ok(Silhouette { values, mean, cluster_means })
}

fn blocks(labels: &Labels) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::new();
    let mut room = 0;
    for (cluster, members) in labels.members().iter().enumerate() {
        let pieces = members.len().div_ceil(BLOCK);
        for (piece, rows) in members.chunks(BLOCK).enumerate() {
            if pieces > 1 || rows.len() > room {
                blocks.push(Block { rows: Vec::new(), segments: Vec::new() });
                room = if pieces > 1 { 0 } else { BLOCK };
            }
            room = room.saturating_sub(rows.len());
            let last = blocks.len() - 1;
            let (block, closing_size) =
                (&mut blocks[last], (piece + 1 == pieces).then_some(members.len() as f64));
            block.segments.push(Segment {
                cluster,
                span: block.rows.len()..block.rows.len() + rows.len(),
                closing_size,
            });
            block.rows.extend_from_slice(rows);
        }
    }
    blocks
}

/// Adds the distances between two blocks to the tallies of `rows`. Gives, for each column, the sum of its
/// distances to `rows` if they are of one cluster, and else its least mean distance to one of their clusters.
fn meet(panel: &dyn Panel, columns: &Block, rows: &Block, tallies: &mut [Tally]) -> Vec<f64> {
    let width = columns.rows.len();
    let (mut tile, mut sums, mut nearest) =
        (vec![0.0; TILE_ROWS * width], vec![0.0; width], vec![f64::INFINITY; width]);
    let mut segments = rows.segments.iter().filter(|_| rows.segments.len() > 1).peekable();
    for (first, chunk) in (0..).step_by(TILE_ROWS).zip(rows.rows.chunks(TILE_ROWS)) {
        let tile = &mut tile[..chunk.len() * width];
        panel.fill(chunk, tile);
        vectorized!(_ => for (at, distances) in (first..).zip(tile.chunks_exact_mut(width)) {
            if std::ptr::eq(rows, columns) {
                distances[at] = 0.0;
            }
            for segment in &columns.segments {
                tallies[at].add(segment, sum(&distances[segment.span.clone()]));
            }
            sums.iter_mut().zip(distances).for_each(|(sum, distance)| *sum += *distance);
            if let Some(segment) = segments.next_if(|segment| segment.span.end == at + 1) {
                let size = segment.span.len() as f64;
                nearest.iter_mut().zip(&mut sums).for_each(|(nearest, sum)| *nearest = nearest.min(std::mem::take(sum) / size));
            }
        });
    }
    if rows.segments.len() > 1 { nearest } else { sums }
}

/// A sum in eight lanes, so that it vectorises and yet has the same bits on every processor.
#[inline(always)]
fn sum(values: &[f64]) -> f64 {
    let (vectors, rest) = values.as_chunks::<8>();
    let mut lanes = [0.0; 8];
    for values in vectors {
        lanes.iter_mut().zip(values).for_each(|(lane, value)| *lane += value);
    }
    if vectors.is_empty() { rest.iter().sum() } else { lanes.iter().chain(rest).sum() }
}
