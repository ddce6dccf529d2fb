//! Each row's neighbours as bare numbers. Most rows of a cluster may be neighbours, so a graph with distances
//! would take more memory than all the rest.

use rayon::prelude::*;
use ryvas_core::{Result, Stage, vectorized};
use ryvas_metrics::Space;

/// Gives `reduce` the places in `columns` of the rows within `radius` of each row of the space.
pub(super) fn map_neighbors<T: Send>(
    space: &dyn Space,
    columns: &[u32],
    radius: f64,
    stage: &Stage,
    reduce: impl Fn(&[u32]) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    const BLOCK: usize = 16;
    let width = space.panel_width();
    let panels: Vec<_> = columns.par_chunks(width).map(|columns| space.panel(columns)).collect();
    let of_block = |(tile, near): &mut (Vec<f64>, [Vec<u32>; BLOCK]), rows: &[u32]| {
        stage.advance(rows.len())?;
        near.iter_mut().for_each(Vec::clear);
        for (first, panel) in (0..).step_by(width).zip(&panels) {
            let width = width.min(columns.len() - first);
            tile.resize(rows.len() * width, 0.0);
            panel.fill(rows, tile);
            vectorized!(_ => for (near, distances) in near.iter_mut().zip(tile.chunks(width)) {
                push_within(distances, radius, first as u32, near);
            });
        }
        near[..rows.len()].iter().map(|near| reduce(near)).collect::<Result<Vec<T>>>()
    };
    let rows: Vec<u32> = (0..space.len() as u32).collect();
    let blocks: Result<Vec<_>> = rows.par_chunks(BLOCK).map_init(Default::default, of_block).collect();
    Ok(blocks?.into_iter().flatten().collect())
}

#[inline(always)]
fn push_within(distances: &[f64], radius: f64, first: u32, near: &mut Vec<u32>) {
    for (first, distances) in (first..).step_by(64).zip(distances.chunks(64)) {
        let mut within = 0u64;
        for (at, &distance) in distances.iter().enumerate() {
            within |= u64::from(distance <= radius) << at;
        }
        while within != 0 {
            near.push(first + within.trailing_zeros());
            within &= within - 1;
        }
    }
}
