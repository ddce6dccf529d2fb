//! Cuts rows into small cells of near rows: each row joins the nearest of some random leaders, recursively.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use ryvas_core::{Control, Result};
use ryvas_metrics::Space;

const LEADERS: usize = 32;

/// Cells that cover the rows, near ones close together. Each has at least half of `size` rows, and less than thrice.
pub(super) fn cut(space: &dyn Space, size: usize, seed: u64, control: &Control) -> Result<Vec<Vec<u32>>> {
    let mut cells: Vec<Vec<u32>> = Vec::new();
    for piece in carve(space, (0..space.len() as u32).collect(), size, seed, control)? {
        match cells.last_mut() {
            Some(last) if last.len() < size / 2 || piece.len() < size / 2 && last.len() < size => {
                last.extend(piece)
            }
            _ => cells.push(piece),
        }
    }
    if let [.., last, leftover] = &mut cells[..]
        && leftover.len() < size / 2
    {
        last.append(leftover);
        cells.pop();
    }
    Ok(cells)
}

fn carve(
    space: &dyn Space,
    rows: Vec<u32>,
    size: usize,
    seed: u64,
    control: &Control,
) -> Result<Vec<Vec<u32>>> {
    if rows.len() <= 2 * size {
        return Ok(vec![rows]);
    }
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let count = rows.len().div_ceil(size).min(LEADERS);
    let leaders: Vec<u32> = (0..count).map(|_| rows[random.random_range(0..rows.len())]).collect();
    let (panel, mut choices) = (space.panel(&leaders), vec![0u8; rows.len()]);
    choices.par_chunks_mut(128).zip(rows.par_chunks(128)).try_for_each(|(choices, rows)| {
        let mut tile = vec![0.0; rows.len() * count];
        panel.fill(rows, &mut tile);
        for ((choice, distances), &row) in choices.iter_mut().zip(tile.chunks(count)).zip(rows) {
            // Distances order as their bits do. Rows that tie spread over the leaders.
            let key = |leader: usize| {
                distances[leader].to_bits() & !0xffff | (tie_order(row, leader, seed) << 8 | leader as u64)
            };
            *choice = (0..count).map(key).min().unwrap_or(0) as u8;
        }
        control.check()
    })?;
    let mut parts: Vec<(Vec<u32>, u64)> = (0..count).map(|_| (Vec::new(), random.random())).collect();
    rows.iter().zip(choices).for_each(|(&row, choice)| parts[usize::from(choice)].0.push(row));
    let most = rows.len() - rows.len() / 16;
    drop(rows);
    let carve_part = |(mut part, seed): (Vec<u32>, u64)| {
        // A leader that draws nearly all rows would make the recursion deep.
        let excess = part.split_off(if part.len() > most { part.len() / 2 } else { part.len() });
        Ok([carve(space, part, size, seed, control)?, carve(space, excess, size, !seed, control)?])
    };
    let pieces = parts.into_par_iter().map(carve_part).collect::<Result<Vec<_>>>()?;
    Ok(pieces.into_iter().flatten().flatten().filter(|piece| !piece.is_empty()).collect())
}

/// A byte that looks random.
fn tie_order(row: u32, leader: usize, seed: u64) -> u64 {
    let mixed = (seed ^ u64::from(row) << 8 ^ leader as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56
}
