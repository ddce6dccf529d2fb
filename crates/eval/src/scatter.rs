//! The scores that come from the clusters' means.

use rayon::prelude::*;
use ryvas_core::{Control, Dense, Error, Labels, Real, Result, Rows, Sparse, match_numeric};
use ryvas_metrics::Metric;

use crate::{check_len, check_two_clusters, entropy};

/// Magnitudes whose squares neither overflow nor vanish.
const MAGNITUDES: std::ops::Range<f64> = 1e-140..1e140;

/// How numeric rows scatter around their clusters' means, in Euclidean distance. Noise rows are left out.
#[derive(Clone, Debug)]
pub struct Scatter {
    clusters: Vec<Cluster>,
    width: usize,
    is_sparse: bool,
}

#[derive(Clone, Debug, Default)]
struct Cluster {
    weight: f64,
    /// The weighted sums of squared and of plain distances to the mean.
    error: f64,
    distance: f64,
    mean: Vec<f64>,
    /// The columns of a sparse mean.
    columns: Vec<u32>,
}

/// A row, its weight, and what its values are multiplied by.
type Member = (usize, f64, f64);

impl Scatter {
    /// Measures each cluster. Weights count as copies.
    pub fn new(rows: &Rows<'_>, labels: &Labels, weights: Option<&[f64]>) -> Result<Self> {
        Self::measure(rows, labels, weights, false)
    }

    /// As [`Scatter::new`], of the rows at length 1: the scatter that goes with cosine distances.
    pub fn of_directions(rows: &Rows<'_>, labels: &Labels, weights: Option<&[f64]>) -> Result<Self> {
        Self::measure(rows, labels, weights, true)
    }

    fn measure(rows: &Rows<'_>, labels: &Labels, weights: Option<&[f64]>, is_unit: bool) -> Result<Self> {
        check_len(labels, rows.len())?;
        ryvas_core::check_weights(weights, rows.len())?;
        let magnitude = match_numeric!(rows, dense => dense.check_finite(), sparse => sparse.check_finite(),
            _ => Err(Error::input("only numeric rows have means; the silhouette takes any rows")))?;
        if magnitude > 0.0 && !MAGNITUDES.contains(&magnitude) {
            return Err(Error::input(format!(
                "values near {magnitude:e} cannot be squared; scale the columns first"
            )));
        }
        let factor = |row| match_numeric!(rows, dense => unit_factor(dense.row(row)), sparse => unit_factor(sparse.row(row).1), _ => 1.0);
        let member = |row: &u32| {
            let row = *row as usize;
            (row, weights.map_or(1.0, |weights| weights[row]), if is_unit { factor(row) } else { 1.0 })
        };
        let clusters =
            labels.members().into_par_iter().with_min_len(if rows.len() < 4096 { usize::MAX } else { 1 });
        let clusters = clusters.map_init(Vec::new, |scratch, members| {
            let members: Vec<Member> = members.iter().map(member).filter(|member| member.1 > 0.0).collect();
            match_numeric!(rows, dense => Cluster::dense(dense, &members), sparse => Cluster::sparse(sparse, &members, scratch), _ => Cluster::default())
        });
        let clusters: Vec<Cluster> = clusters.filter(|cluster| cluster.weight > 0.0).collect();
        let scatter = Self {
            clusters,
            width: rows.width(),
            is_sparse: matches!(rows, Rows::Sparse32(_) | Rows::Sparse64(_)),
        };
        match scatter.squared_error() {
            _ if scatter.clusters.is_empty() => Err(Error::input("no row that has weight is in a cluster")),
            error if !error.is_finite() => {
                Err(Error::input("the squared error overflows; scale the columns or the weights first"))
            }
            _ => Ok(scatter),
        }
    }

    /// The sum of squared distances from rows to their clusters' means.
    pub fn squared_error(&self) -> f64 {
        self.clusters.iter().map(|cluster| cluster.error).sum()
    }

    /// The squared error, or what rounding the means can leave of it if that is more: its logarithm is finite.
    pub(crate) fn positive_error(&self) -> f64 {
        let size =
            |cluster: &Cluster| cluster.weight * cluster.mean.iter().map(|value| value * value).sum::<f64>();
        let rounding = if self.is_sparse { 1e-14 } else { 1e-28 };
        self.squared_error().max(rounding * self.clusters.iter().map(size).sum::<f64>()).max(1e-300)
    }

    fn weight(&self) -> f64 {
        self.clusters.iter().map(|cluster| cluster.weight).sum()
    }

    /// The nats that it takes to state the means, each row's cluster and each row's offset. Lower is better.
    pub fn description_length(&self) -> f64 {
        let (n, m, k) = (self.weight(), self.width as f64, self.clusters.len() as f64);
        let shares = entropy(self.clusters.iter().map(|cluster| cluster.weight));
        n * m / 2.0 * (self.positive_error().ln() - (n * m).ln()) + n * shares + k * (m + 1.0) / 2.0 * n.ln()
    }

    /// The variance between clusters over that within them. Higher is better. As in scikit-learn, it is 1
    /// where there is none within.
    pub fn calinski_harabasz(&self) -> Result<f64> {
        check_two_clusters(self.clusters.len(), "the Calinski-Harabasz index")?;
        let (n, k, within) = (self.weight(), self.clusters.len() as f64, self.squared_error());
        let means = self.clusters.iter().enumerate().map(|(row, cluster)| (row, cluster.weight, 1.0));
        let means: Vec<Member> = means.collect();
        let between = match_numeric!(&self.means()?,
            dense => Cluster::dense(dense, &means).error,
            sparse => Cluster::sparse(sparse, &means, &mut Vec::new()).error,
            _ => 0.0,
        );
        Ok(if within == 0.0 { 1.0 } else { between * (n - k) / (within * (k - 1.0)) })
    }

    /// For each cluster, the greatest sum of its and another's mean radius over the distance between their
    /// means; averaged. Lower is better. As in scikit-learn, two clusters with one mean are not compared.
    pub fn davies_bouldin(&self, control: &Control) -> Result<f64> {
        let k = self.clusters.len();
        check_two_clusters(k, "the Davies-Bouldin index")?;
        let space = ryvas_metrics::space(self.means()?, Metric::Euclidean)?;
        let radii: Vec<f64> = self.clusters.iter().map(|cluster| cluster.distance / cluster.weight).collect();
        let all: Vec<u32> = (0..k as u32).collect();
        let panel = space.panel(&all);
        let worst = all.par_chunks(8).with_min_len(8).map(|clusters| {
            let mut tile = vec![0.0; clusters.len() * k];
            panel.fill(clusters, &mut tile);
            let worst = clusters.iter().zip(tile.chunks_exact(k)).map(|(&cluster, distances)| {
                let others = distances
                    .iter()
                    .zip(&radii)
                    .enumerate()
                    .filter(|(other, pair)| *other != cluster as usize && *pair.0 > 0.0);
                others
                    .map(|(_, (distance, radius))| (radii[cluster as usize] + radius) / distance)
                    .fold(0.0, f64::max)
            });
            control.check().map(|()| worst.sum::<f64>())
        });
        Ok(worst.collect::<Result<Vec<_>>>()?.iter().sum::<f64>() / k as f64)
    }

    fn means(&self) -> Result<Rows<'static>> {
        let values: Vec<f64> = self.clusters.iter().flat_map(|cluster| &cluster.mean).copied().collect();
        if !self.is_sparse {
            return Ok(Dense::new(values, self.width)?.into());
        }
        let (mut offsets, mut columns) = (vec![0], Vec::new());
        for cluster in &self.clusters {
            columns.extend_from_slice(&cluster.columns);
            offsets.push(columns.len());
        }
        Ok(Sparse::new(offsets, columns, values, self.width)?.into())
    }
}

impl Cluster {
    fn dense<T: Real>(rows: &Dense<'_, T>, members: &[Member]) -> Self {
        let Some(&(first, _, factor)) = members.first() else { return Self::default() };
        // Offsets from a member keep their digits when the rows are far from 0, and make copies' mean exact.
        let anchor: Vec<f64> = rows.row(first).iter().map(|value| value.to_f64() * factor).collect();
        let (mut mean, weight) =
            (vec![0.0; rows.width()], members.iter().map(|member| member.1).sum::<f64>());
        for &(row, weight, factor) in members {
            for ((sum, value), anchor) in mean.iter_mut().zip(rows.row(row)).zip(&anchor) {
                *sum += (value.to_f64() * factor - anchor) * weight;
            }
        }
        mean.iter_mut().zip(&anchor).for_each(|(sum, anchor)| *sum = anchor + *sum / weight);
        let squared = |row: usize, factor: f64| {
            rows.row(row)
                .iter()
                .zip(&mean)
                .map(|(value, mean)| (value.to_f64() * factor - mean).powi(2))
                .sum()
        };
        let (error, distance) = sum_distances(members, squared);
        Self { weight, error, distance, mean, columns: Vec::new() }
    }

    /// `scratch` is all zeros before and after.
    fn sparse<T: Real>(rows: &Sparse<'_, T>, members: &[Member], scratch: &mut Vec<f64>) -> Self {
        scratch.resize(rows.width(), 0.0);
        let (mut columns, total) = (Vec::new(), members.iter().map(|member| member.1).sum::<f64>());
        let cells = |row: usize| rows.row(row).0.iter().zip(rows.row(row).1);
        for &(row, weight, factor) in members {
            for (&column, value) in cells(row) {
                if scratch[column as usize] == 0.0 {
                    columns.push(column);
                }
                scratch[column as usize] += value.to_f64() * factor * (weight / total);
            }
        }
        columns.sort_unstable();
        columns.dedup();
        let length: f64 = columns.iter().map(|&column| scratch[column as usize].powi(2)).sum();
        let squared = |row: usize, factor: f64| {
            let (mut on_cells, mut covered) = (0.0, 0.0);
            for (&column, value) in cells(row) {
                on_cells += (value.to_f64() * factor - scratch[column as usize]).powi(2);
                covered += scratch[column as usize].powi(2);
            }
            on_cells + (length - covered).max(0.0)
        };
        let (error, distance) = sum_distances(members, squared);
        let mean = columns.iter().map(|&column| std::mem::take(&mut scratch[column as usize])).collect();
        Self { weight: total, error, distance, mean, columns }
    }
}

/// The weighted sums of the squared distances and of their roots.
fn sum_distances(members: &[Member], squared: impl Fn(usize, f64) -> f64) -> (f64, f64) {
    members.iter().fold((0.0, 0.0), |(error, distance), &(row, weight, factor)| {
        let squared = squared(row, factor);
        (error + squared * weight, distance + squared.sqrt() * weight)
    })
}

fn unit_factor<T: Real>(values: &[T]) -> f64 {
    let length = values.iter().map(|value| value.to_f64().powi(2)).sum::<f64>().sqrt();
    if length > 0.0 { 1.0 / length } else { 0.0 }
}
