//! The scores that come from entropies.

use rayon::prelude::*;

use super::{Cell, Confusion};

/// Counts less likely than this, beside the likeliest, add nothing that a double could hold.
const NEGLIGIBLE: f64 = 1e-22;

impl Confusion {
    /// The entropy of the classes within a cluster, in bits, weighted by the clusters' sizes. 0 is best.
    pub fn entropy(&self) -> f64 {
        self.mean_over_rows(|cell| (self.cluster_sizes[cell.cluster] as f64 / cell.count as f64).log2())
    }

    /// The mutual information of classes and clusters, in nats.
    pub fn mutual_information(&self) -> f64 {
        let by_chance =
            |cell: &Cell| (self.class_sizes[cell.class] * self.cluster_sizes[cell.cluster]) as f64;
        self.mean_over_rows(|cell| ((self.rows * cell.count) as f64 / by_chance(cell)).ln()).max(0.0)
    }

    /// Normalised mutual information: its share of the mean of the two sides' entropies.
    pub fn nmi(&self) -> f64 {
        if self.is_perfect() { 1.0 } else { self.mutual_information() / self.mean_entropy() }
    }

    /// Adjusted mutual information: as [`Confusion::nmi`], scaled so that chance gives 0.
    pub fn ami(&self) -> f64 {
        if self.is_perfect() {
            return 1.0;
        }
        // Groups of equal size contribute equally, and n rows make at most √(2n) different sizes.
        let (classes, clusters) = (tally(&self.class_sizes), tally(&self.cluster_sizes));
        let terms = classes.par_iter().with_min_len(16).map(|&(class, classes)| {
            let term = |&(cluster, clusters): &(u64, f64)| {
                clusters * expected_information(class, cluster, self.rows)
            };
            classes * clusters.iter().map(term).sum::<f64>()
        });
        let expected: f64 = terms.collect::<Vec<_>>().iter().sum();
        (self.mutual_information() - expected) / (self.mean_entropy() - expected)
    }

    fn is_perfect(&self) -> bool {
        self.cells.iter().all(|cell| {
            cell.count == self.class_sizes[cell.class] && cell.count == self.cluster_sizes[cell.cluster]
        })
    }

    fn mean_entropy(&self) -> f64 {
        let entropy = |sizes: &[u64]| crate::entropy(sizes.iter().map(|&size| size as f64));
        entropy(&self.class_sizes).midpoint(entropy(&self.cluster_sizes))
    }

    fn mean_over_rows(&self, value: impl Fn(&Cell) -> f64) -> f64 {
        self.cells.iter().map(|cell| cell.count as f64 * value(cell)).sum::<f64>() / self.rows as f64
    }
}

/// Each size other than 0, and how often it occurs.
fn tally(sizes: &[u64]) -> Vec<(u64, f64)> {
    let mut sizes: Vec<u64> = sizes.iter().copied().filter(|&size| size > 0).collect();
    sizes.sort_unstable();
    sizes.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as f64)).collect()
}

/// What the cell of a class and a cluster of these sizes adds to the mutual information, on average over all
/// shuffles of the rows.
///
/// Its count is hypergeometric. The odds of each count follow from its neighbour's, outward from the
/// likeliest, so no factorial is needed and the tails are never visited.
fn expected_information(class: u64, cluster: u64, rows: u64) -> f64 {
    let likeliest = ((class + 1) * (cluster + 1) / (rows + 2)) as f64;
    let (class, cluster, rows) = (class as f64, cluster as f64, rows as f64);
    let information =
        |count: f64| if count > 0.0 { count / rows * (rows * count / (class * cluster)).ln() } else { 0.0 };
    // P(count + 1) / P(count) is `rise(count) / fall(count + 1)`. Each is 0 at its end of the range.
    let rise = |count: f64| (class - count) * (cluster - count);
    let fall = |count: f64| count * (rows - class - cluster + count);
    let (mut total_odds, mut sum) = (1.0, information(likeliest));
    for step in [1.0, -1.0] {
        let (mut count, mut odds) = (likeliest, 1.0);
        while odds > NEGLIGIBLE {
            odds *=
                if step > 0.0 { rise(count) / fall(count + 1.0) } else { fall(count) / rise(count - 1.0) };
            count += step;
            total_odds += odds;
            sum += odds * information(count);
        }
    }
    sum / total_odds
}
