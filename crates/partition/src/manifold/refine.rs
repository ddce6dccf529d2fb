//! Redrawing borders by what the rows hold. A few neighbours are a noisy witness; a whole cluster is a better one.

use rayon::prelude::*;
use ryvas_centroid::{Init, KMeans, Variant, kmeans};
use ryvas_core::{Control, Dense, Graph, Labels, Real, Result, Sparse, match_numeric, require};

use super::Content;

/// The share of a row's own direction in its smoothed one; the rest is its neighbours'.
const OWN_SHARE: f32 = 0.3;
/// Every cluster starts with this share of a mean cluster's counts, so that no term is impossible in it.
const PRIOR: f64 = 0.1;
const MAX_ROUNDS: usize = 15;

impl Content<'_> {
    pub(super) fn check(self, count: usize) -> Result<()> {
        let (rows, suits, problem) = match self {
            Self::Unknown => return Ok(()),
            Self::Embeddings(rows) => {
                let suits =
                    match_numeric!(rows, dense => dense.check_finite().is_ok(), _ => false, _ => false);
                (rows, suits, "embeddings needs dense rows of finite numbers")
            }
            Self::Terms(rows) => {
                let suits = match_numeric!(rows, _ => false, sparse => sparse.values().iter().all(|value| (0.0..f64::INFINITY).contains(&value.to_f64())), _ => false);
                (rows, suits, "terms needs text, or sparse counts of at least 0")
            }
        };
        require(suits, "content", problem)?;
        require(
            rows.len() == count,
            "content",
            &format!("has {} rows, but there are {count} to cluster", rows.len()),
        )
    }

    /// `graph` and `labels` are of the `kept` rows. No cluster is lost.
    pub(super) fn refine(
        self,
        kept: &[u32],
        graph: &Graph<'_>,
        labels: Labels,
        control: &Control,
    ) -> Result<Labels> {
        let refined = match self {
            Self::Unknown => None,
            Self::Embeddings(rows) => {
                match_numeric!(rows, dense => Some(by_direction(directions(dense, kept)?, graph, &labels, control)?), _ => None, _ => None)
            }
            Self::Terms(rows) => {
                match_numeric!(rows, _ => None, sparse => Some(by_terms(&damped(sparse, kept)?, &labels, control)?), _ => None)
            }
        };
        Ok(refined
            .filter(|refined| refined.clusters() == labels.clusters() && refined.noise() == 0)
            .unwrap_or(labels))
    }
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

fn add(sum: &mut [f32], row: &[f32], factor: f32) {
    sum.iter_mut().zip(row).for_each(|(sum, value)| *sum += factor * value);
}

fn normalize(row: &mut [f32]) {
    let length = row.iter().map(|value| value * value).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
    row.iter_mut().for_each(|value| *value /= length);
}

/// Spherical k-means from the given clusters, on directions that are averaged with their neighbours'.
fn by_direction(
    rows: Dense<'_, f32>,
    graph: &Graph<'_>,
    labels: &Labels,
    control: &Control,
) -> Result<Labels> {
    let width = rows.width();
    let mut smooth = vec![0.0; rows.values().len()];
    smooth.par_chunks_mut(width).enumerate().for_each(|(row, smooth)| {
        let degree = graph.edges_of(row).map(|edge| edge.1).sum::<f64>().max(f64::MIN_POSITIVE);
        add(smooth, rows.row(row), OWN_SHARE);
        graph.edges_of(row).for_each(|(other, weight)| {
            add(smooth, rows.row(other as usize), (1.0 - OWN_SHARE) * (weight / degree) as f32)
        });
        normalize(smooth);
    });
    let mut centers = vec![0.0; labels.clusters() * width];
    for (row, &cluster) in smooth.chunks(width).zip(labels.as_slice()) {
        add(&mut centers[cluster as usize * width..], row, 1.0);
    }
    let centers = Dense::new(centers.into_iter().map(f64::from).collect::<Vec<_>>(), width)?;
    let descent = KMeans::new(labels.clusters())?
        .with_spherical(true)
        .with_variant(Variant::Hartigan)
        .with_max_rounds(MAX_ROUNDS);
    Ok(kmeans(
        Dense::new(smooth, width)?,
        None,
        &descent.with_init(Init::Centers(centers))?,
        &control.silent(),
    )?
    .labels)
}

/// ln(1 + count), as a term that is used once tends to be used again. Only the terms in use keep a column.
fn damped<T: Real>(counts: &Sparse<'_, T>, kept: &[u32]) -> Result<Sparse<'static, f64>> {
    let (offsets, mut columns, values) = counts.select(kept).into_parts();
    let mut used = columns.clone();
    used.par_sort_unstable();
    used.dedup();
    columns.par_iter_mut().for_each(|column| *column = used.partition_point(|other| other < column) as u32);
    Sparse::new(
        offsets,
        columns,
        values.iter().map(|count| count.to_f64().ln_1p()).collect::<Vec<_>>(),
        used.len().max(1),
    )
}

/// How often each cluster uses each term.
struct Usage {
    clusters: usize,
    /// By term, then cluster.
    counts: Vec<f64>,
    logs: Vec<f64>,
    totals: Vec<f64>,
}

impl Usage {
    fn add(&mut self, (terms, counts): (&[u32], &[f64]), cluster: usize, sign: f64) {
        for (&term, count) in terms.iter().zip(counts) {
            let cell = term as usize * self.clusters + cluster;
            self.counts[cell] += sign * count;
            self.logs[cell] = self.counts[cell].max(f64::MIN_POSITIVE).ln();
            self.totals[cluster] += sign * count;
        }
    }

    /// The cluster under whose frequencies the text is likeliest; `home` on a tie.
    fn likeliest(&self, (terms, counts): (&[u32], &[f64]), home: usize) -> usize {
        let length: f64 = counts.iter().sum();
        let mut scores: Vec<f64> = self.totals.iter().map(|total| -length * total.ln()).collect();
        for (&term, count) in terms.iter().zip(counts) {
            scores
                .iter_mut()
                .zip(&self.logs[term as usize * self.clusters..])
                .for_each(|(score, log)| *score += count * log);
        }
        (0..self.clusters)
            .fold(home, |best, cluster| if scores[cluster] > scores[best] { cluster } else { best })
    }
}

/// Each text in turn leaves its cluster and joins the one that predicts its terms best.
fn by_terms(texts: &Sparse<'_, f64>, labels: &Labels, control: &Control) -> Result<Labels> {
    let clusters = labels.clusters();
    control.afford(
        16 * texts.width() as u64 * clusters as u64,
        "the clusters' counts of terms",
        "ask for fewer clusters",
    )?;
    let mut priors = vec![1e-9; texts.width()];
    texts
        .columns()
        .iter()
        .zip(texts.values())
        .for_each(|(&term, count)| priors[term as usize] += count * PRIOR / clusters as f64);
    let counts: Vec<f64> = priors.iter().flat_map(|&prior| std::iter::repeat_n(prior, clusters)).collect();
    let logs = priors.iter().flat_map(|prior| std::iter::repeat_n(prior.ln(), clusters)).collect();
    let mut usage = Usage { clusters, counts, logs, totals: vec![priors.iter().sum(); clusters] };
    let (mut homes, mut sizes) = (labels.as_slice().to_vec(), labels.sizes().to_vec());
    homes.iter().enumerate().for_each(|(row, &home)| usage.add(texts.row(row), home as usize, 1.0));
    let stage = control.stage("refining by terms", MAX_ROUNDS);
    for _ in 0..MAX_ROUNDS {
        let mut moved = 0;
        for (row, home) in homes.iter_mut().enumerate() {
            let (text, from) = (texts.row(row), *home as usize);
            usage.add(text, from, -1.0);
            let to = if sizes[from] > 1 { usage.likeliest(text, from) } else { from };
            usage.add(text, to, 1.0);
            sizes[from] -= 1;
            sizes[to] += 1;
            moved += usize::from(to != from);
            *home = to as i32;
        }
        stage.advance(1)?;
        if moved * 1000 < homes.len() {
            break;
        }
    }
    Ok(Labels::renumber(homes).0)
}
