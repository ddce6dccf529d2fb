//! Redrawing borders by what the rows hold. A few neighbours are a noisy witness; a whole cluster is a better one.

use rayon::prelude::*;
use ryvas_core::{Control, Graph, Labels, Real, Result, Sparse, match_numeric, require};

use super::Content;
use super::directions::by_direction;

/// Every cluster starts with this share of a mean cluster's counts, so that no term is impossible in it.
const PRIOR: f64 = 0.1;
const MAX_ROUNDS: usize = 15;
/// The steps of a walk, of which half are rests, and the most pairs of a vertex and a cluster that are followed.
const STEPS: usize = 10;
const MOST_CHANCES: usize = 1 << 24;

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

    /// `graph` and the `candidates`, of which the first is the best so far, are of the `kept` rows.
    /// No cluster is lost.
    pub(super) fn refine(
        self,
        kept: &[u32],
        graph: &Graph<'_>,
        candidates: &[Labels],
        control: &Control,
    ) -> Result<Labels> {
        let labels = &candidates[0];
        let refined = match self {
            Self::Unknown => by_walks(graph, labels, control)?,
            Self::Embeddings(rows) => {
                match_numeric!(rows, dense => Some(by_direction(dense, kept, graph, candidates, control)?), _ => None, _ => None)
            }
            Self::Terms(rows) => {
                match_numeric!(rows, _ => None, sparse => Some(by_terms(&damped(sparse, kept)?, labels, control)?), _ => None)
            }
        };
        Ok(refined
            .filter(|refined| refined.clusters() == labels.clusters() && refined.noise() == 0)
            .unwrap_or_else(|| labels.clone()))
    }
}

/// Each vertex joins the cluster in which a short random walk from it most likely ends.
fn by_walks(graph: &Graph<'_>, labels: &Labels, control: &Control) -> Result<Option<Labels>> {
    let k = labels.clusters();
    if k * graph.len() > MOST_CHANCES {
        return Ok(None);
    }
    let (mut chances, mut next) = (vec![0f32; k * graph.len()], vec![0.0; k * graph.len()]);
    chances.chunks_mut(k).zip(labels.as_slice()).for_each(|(chances, &own)| chances[own as usize] = 1.0);
    for _ in 0..STEPS {
        control.check()?;
        next.par_chunks_mut(k).enumerate().with_min_len(256).for_each(|(vertex, next)| {
            // A walk may rest, or it would swing between the two sides of a bipartite graph.
            let degree = graph.edges_of(vertex).map(|edge| edge.1).sum::<f64>().max(f64::MIN_POSITIVE);
            let moves =
                graph.edges_of(vertex).map(|(other, weight)| (other as usize, (weight / degree) as f32));
            next.copy_from_slice(&chances[vertex * k..][..k]);
            for (other, share) in moves {
                next.iter_mut().zip(&chances[other * k..]).for_each(|(next, chance)| *next += share * chance);
            }
        });
        std::mem::swap(&mut chances, &mut next);
    }
    let likeliest =
        |chances: &[f32]| (0..k as u32).max_by(|&a, &b| chances[a as usize].total_cmp(&chances[b as usize]));
    Ok(Some(Labels::from_groups(chances.chunks(k).map(likeliest))))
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
