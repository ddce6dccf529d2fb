//! Comparing the rows with noise that resembles them. Any method cuts noise into something, and only the
//! difference between the two is evidence of clusters.

use std::fmt;

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use ryvas_centroid::{KMedoids, kmedoids};
use ryvas_core::{Column, Dense, Mixed, Real, Result, Rows, Sparse, match_numeric};
use ryvas_eval::silhouette;
use ryvas_metrics::{Metric, Space, space, undefined_rows};
use ryvas_partition::manifold::{Content, Manifold, manifold};

use crate::job::Job;

/// In more columns a filled box is as hard to cut as a Gaussian.
const MOST_BOX_COLUMNS: usize = 12;
const MOST_MEDOIDS: usize = 12;

type Random = Xoshiro256PlusPlus;

/// One score, for the rows and for noise.
#[derive(Default)]
pub(super) struct Contrast {
    rows: f64,
    noise: f64,
    /// The number of rows.
    count: usize,
}

impl Contrast {
    fn lead(&self) -> f64 {
        self.rows - self.noise
    }

    /// Whether the lead is more than luck gives, which is more among few rows.
    pub(super) fn is_clear(&self) -> bool {
        self.lead() > 0.025 + 0.4 / (self.count as f64).sqrt()
    }
}

impl fmt::Display for Contrast {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:.2} against {:.2}", self.rows, self.noise)
    }
}

/// The number of medoids whose silhouette leads that of noise most.
pub(super) fn best_medoids(job: &Job<'_>) -> Result<(usize, Contrast)> {
    let (mut best, control) = ((1, Contrast::default()), job.control.silent());
    let Some(noise) = noise(job)? else { return Ok(best) };
    for k in 2..=MOST_MEDOIDS.min(noise.len() / 3) {
        let score = |space: &dyn Space| {
            let labels =
                kmedoids(space, None, &KMedoids::new(k)?.with_restarts(1)?.with_seed(job.seed), &control)?
                    .labels;
            if labels.clusters() > 1 {
                silhouette(space, &labels, &control).map(|found| found.mean)
            } else {
                Ok(0.0)
            }
        };
        let contrast = Contrast { rows: score(job.space()?)?, noise: score(&*noise)?, count: job.len() };
        if k == 2 || contrast.lead() > best.1.lead() {
            best = (k, contrast);
        }
    }
    Ok(best)
}

/// The score of a layout's partition where it leads that of noise most. A matrix of distances has no noise.
pub(super) fn best_layout(job: &Job<'_>) -> Result<Option<Contrast>> {
    let Some(noise) = noise(job)? else { return Ok(None) };
    let parameters = Manifold::default().with_seed(job.seed);
    let scores = |space: &dyn Space| {
        manifold(space, Content::Unknown, &parameters, &job.control.silent()).map(|found| found.scores)
    };
    let mut to_beat = scores(&*noise)?;
    let (rows, metric) = job.rows()?;
    let random = &mut Random::seed_from_u64(job.seed);
    if rows.width() <= MOST_BOX_COLUMNS
        && let Some(filled) =
            match_numeric!(rows, dense => Some(uniform(dense, random)?), _ => None, _ => None)
        && let Some(filled) = measurable(filled.into(), metric)?
    {
        to_beat
            .iter_mut()
            .zip(scores(&*filled)?)
            .for_each(|(gaussian, filled)| gaussian.1 = gaussian.1.max(filled.1));
    }
    let contrast = |((_, rows), (_, noise))| Contrast { rows, noise, count: job.len() };
    let contrasts = scores(job.space()?)?.into_iter().zip(to_beat).map(contrast);
    Ok(Some(contrasts.max_by(|a, b| a.lead().total_cmp(&b.lead())).unwrap_or_default()))
}

/// As many rows without clusters, under the same metric.
fn noise(job: &Job<'_>) -> Result<Option<Box<dyn Space>>> {
    let Ok((rows, metric)) = job.rows() else { return Ok(None) };
    let random = &mut Random::seed_from_u64(job.seed);
    let noise: Rows<'static> = match rows {
        Rows::Mixed(mixed) => shuffled(mixed, random)?.into(),
        Rows::Bits(bits) => {
            let set_in = |row| {
                (0..bits.width())
                    .filter(|&column| bits.get(row, column))
                    .map(|column| (column as u32, 1.0))
                    .collect()
            };
            redrawn((0..bits.len()).map(set_in).collect(), bits.width(), random)?.into()
        }
        _ => match_numeric!(
            rows,
            dense => gaussian(dense, random)?.into(),
            sparse => {
                let cells = |(columns, values): (&[u32], &[_])| columns.iter().copied().zip(values.iter().copied().map(Real::to_f64)).collect();
                redrawn((0..sparse.len()).map(|row| cells(sparse.row(row))).collect(), sparse.width(), random)?.into()
            },
            _ => return Ok(None),
        ),
    };
    measurable(noise, metric)
}

fn measurable(noise: Rows<'_>, metric: Metric) -> Result<Option<Box<dyn Space>>> {
    let undefined = undefined_rows(&noise, metric);
    let defined: Vec<u32> =
        (0..noise.len() as u32).filter(|row| undefined.binary_search(row).is_err()).collect();
    if defined.is_empty() { Ok(None) } else { space(noise.select(&defined), metric).map(Some) }
}

/// One Gaussian with the rows' mean and covariance, nearly: each row sums many others' deviations, under random signs.
fn gaussian<T: Real>(rows: &Dense<'_, T>, random: &mut Random) -> Result<Dense<'static, f64>> {
    const TERMS: usize = 36;
    let mut mean = vec![0.0; rows.width()];
    rows.iter().for_each(|row| {
        mean.iter_mut().zip(row).for_each(|(mean, value)| *mean += value.to_f64() / rows.len() as f64)
    });
    let mut values = mean.repeat(rows.len());
    for sum in values.chunks_mut(rows.width()) {
        for _ in 0..TERMS {
            let factor = random.random_range(-1.0..1.0) * (3.0 / TERMS as f64).sqrt();
            let row = rows.row(random.random_range(0..rows.len()));
            sum.iter_mut()
                .zip(row)
                .zip(&mean)
                .for_each(|((sum, value), mean)| *sum += factor * (value.to_f64() - mean));
        }
    }
    Dense::new(values, rows.width())
}

/// Rows that fill the box around these evenly.
fn uniform<T: Real>(rows: &Dense<'_, T>, random: &mut Random) -> Result<Dense<'static, f64>> {
    let bounds = |column: usize| {
        rows.iter()
            .map(|row| row[column].to_f64())
            .fold((f64::MAX, f64::MIN), |(least, most), value| (least.min(value), most.max(value)))
    };
    let bounds: Vec<_> = (0..rows.width()).map(bounds).collect();
    let cells = bounds
        .iter()
        .cycle()
        .take(rows.values().len())
        .map(|(least, most)| least + random.random::<f64>() * (most - least));
    Dense::new(cells.collect::<Vec<_>>(), rows.width())
}

/// The cells of all rows, dealt out again to rows of the same lengths.
fn redrawn(rows: Vec<Vec<(u32, f64)>>, width: usize, random: &mut Random) -> Result<Sparse<'static, f64>> {
    let mut pool = rows.concat();
    pool.shuffle(random);
    let (mut offsets, mut cells) = (vec![0], Vec::new());
    for row in rows {
        let mut hand = pool.split_off(pool.len() - row.len());
        hand.sort_by_key(|cell| cell.0);
        hand.dedup_by_key(|cell| cell.0);
        cells.extend(hand);
        offsets.push(cells.len());
    }
    let (columns, values): (Vec<u32>, Vec<f64>) = cells.into_iter().unzip();
    Sparse::new(offsets, columns, values, width)
}

/// Each column in an order of its own.
fn shuffled(rows: &Mixed<'_>, random: &mut Random) -> Result<Mixed<'static>> {
    fn reordered<T: Clone>(cells: &[T], random: &mut Random) -> Vec<T> {
        let mut cells = cells.to_vec();
        cells.shuffle(random);
        cells
    }
    let shuffle = |column: &Column<'_>| match column {
        Column::Number(values) => Column::Number(reordered(values, random).into()),
        Column::Category(codes) => Column::Category(reordered(codes, random).into()),
    };
    Mixed::new(rows.columns().iter().map(shuffle).collect())?
        .with_weights(rows.weights().to_vec())?
        .with_ranges(rows.ranges().to_vec())
}
