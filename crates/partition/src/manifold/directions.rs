//! Redrawing the borders among embeddings.

use rayon::prelude::*;
use ryvas_centroid::{Init, KMeans, KMeansFit, Variant, kmeans};
use ryvas_core::{Control, Dense, Graph, Labels, Real, Result, Rows, vectorized};
use ryvas_linalg::{Svd, svd};

/// The share of a row's own direction in its smoothed one; the rest is its neighbours'.
const OWN_SHARE: f32 = 0.3;
/// The most axes that are damped, and the most by which one is.
const DAMPED_AXES: usize = 48;
const MOST_DAMPING: f64 = 10.0;
/// How often the axes are found anew.
const TURNS: usize = 3;
/// The rounds of k-means before any damping, which would hold a poor start in place, and in each turn.
const FIRST_ROUNDS: usize = 20;
const LATER_ROUNDS: usize = 4;

/// Spherical k-means from the best of `starts`, on rows that are averaged with their neighbours. Axes along which rows differ
/// within clusters, such as style or length, say little about their clusters, and are damped.
pub(super) fn by_direction<T: Real>(
    rows: &Dense<'_, T>,
    kept: &[u32],
    graph: &Graph<'_>,
    starts: &[Labels],
    control: &Control,
) -> Result<Labels> {
    let (rows, control) = (directions(rows, kept)?, control.silent());
    let smooth = smoothed(&rows, graph)?;
    let fits = starts.par_iter().map(|start| descend(&smooth, start, FIRST_ROUNDS, &control));
    let fits = fits.collect::<Result<Vec<_>>>()?.into_iter().filter(|fit| fit.labels.noise() == 0);
    let Some(best) = fits.min_by(|a, b| a.squared_error.total_cmp(&b.squared_error)) else {
        return Ok(starts[0].clone());
    };
    let mut labels = best.labels;
    drop(smooth);
    for _ in 0..TURNS {
        let smooth = smoothed(&damped(&rows, &labels, &control)?, graph)?;
        match descend(&smooth, &labels, LATER_ROUNDS, &control)?.labels {
            next if next.noise() == 0 && next != labels => labels = next,
            _ => break,
        }
    }
    Ok(labels)
}

fn descend(rows: &Dense<'_, f32>, start: &Labels, rounds: usize, control: &Control) -> Result<KMeansFit> {
    let centers: Vec<f64> = means(rows, start).into_iter().map(f64::from).collect();
    let descent = KMeans::new(start.clusters())?
        .with_spherical(true)
        .with_variant(Variant::Hartigan)
        .with_max_rounds(rounds)
        .with_init(Init::Centers(Dense::new(centers, rows.width())?))?;
    kmeans(rows.view(), None, &descent, control)
}

/// The rows at unit length, as seen from their mean.
fn directions<T: Real>(rows: &Dense<'_, T>, kept: &[u32]) -> Result<Dense<'static, f32>> {
    let (mut values, mut mean) = (Vec::with_capacity(kept.len() * rows.width()), vec![0.0; rows.width()]);
    for row in kept.iter().map(|&row| rows.row(row as usize)) {
        let greatest =
            row.iter().fold(f64::MIN_POSITIVE, |greatest, value| greatest.max(value.to_f64().abs()));
        values.extend(row.iter().map(|value| (value.to_f64() / greatest) as f32));
    }
    for row in values.chunks_mut(rows.width()) {
        normalize(row);
        add(&mut mean, row, 1.0 / kept.len() as f32);
    }
    for row in values.chunks_mut(rows.width()) {
        add(row, &mean, -1.0);
        normalize(row);
    }
    Dense::new(values, rows.width())
}

#[inline(always)]
fn add(sum: &mut [f32], row: &[f32], factor: f32) {
    sum.iter_mut().zip(row).for_each(|(sum, value)| *sum += factor * value);
}

fn normalize(row: &mut [f32]) {
    let length = row.iter().map(|value| value * value).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
    row.iter_mut().for_each(|value| *value /= length);
}

fn means(rows: &Dense<'_, f32>, labels: &Labels) -> Vec<f32> {
    let mut means = vec![0.0; labels.clusters() * rows.width()];
    for (row, &cluster) in rows.iter().zip(labels.as_slice()) {
        add(
            &mut means[cluster as usize * rows.width()..],
            row,
            1.0 / labels.sizes()[cluster as usize] as f32,
        );
    }
    means
}

/// The rows, with the spread within clusters along its main axes brought down to that along the last of them.
fn damped(rows: &Dense<'_, f32>, labels: &Labels, control: &Control) -> Result<Dense<'static, f32>> {
    let (width, means, mut values) = (rows.width(), means(rows, labels), rows.values().to_vec());
    let rank = DAMPED_AXES.min(width / 4).min((rows.len() - labels.clusters()) / 8);
    if rank < 2 {
        return Dense::new(values, width);
    }
    for (row, &cluster) in values.chunks_mut(width).zip(labels.as_slice()) {
        add(row, &means[cluster as usize * width..], -1.0);
    }
    let within = svd(&Dense::new(&values[..], width)?.into(), &Svd::new(rank)?, control)?.projection;
    let (spreads, along) = (within.values(), within.apply(&rows.view().into(), control)?);
    let kept = spreads[rank - 1].max(spreads[0] / MOST_DAMPING).max(f64::MIN_POSITIVE);
    let removed: Vec<f32> = spreads.iter().map(|spread| (1.0 - kept / spread.max(kept)) as f32).collect();
    values.copy_from_slice(rows.values());
    if let (Rows::Dense32(axes), Rows::Dense32(along)) = (within.components(), along) {
        values.par_chunks_mut(width).enumerate().for_each(|(at, row)| {
            vectorized!(_ => for ((axis, along), removed) in axes.iter().zip(along.row(at)).zip(&removed) {
                add(row, axis, -along * removed);
            });
            normalize(row);
        });
    }
    Dense::new(values, width)
}

fn smoothed(rows: &Dense<'_, f32>, graph: &Graph<'_>) -> Result<Dense<'static, f32>> {
    let mut smooth = vec![0.0; rows.values().len()];
    smooth.par_chunks_mut(rows.width()).enumerate().for_each(|(row, smooth)| {
        let degree = graph.edges_of(row).map(|edge| edge.1).sum::<f64>().max(f64::MIN_POSITIVE);
        add(smooth, rows.row(row), OWN_SHARE);
        vectorized!(_ => for (other, weight) in graph.edges_of(row) {
            add(smooth, rows.row(other as usize), (1.0 - OWN_SHARE) * (weight / degree) as f32);
        });
        normalize(smooth);
    });
    Dense::new(smooth, rows.width())
}
