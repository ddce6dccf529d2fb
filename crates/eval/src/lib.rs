//! Scores of a clustering: against reference classes ([`Confusion`]), from distances ([`silhouette`], [`dbcv`]),
//! from means ([`Scatter`]) and on a graph ([`GraphScores`]); and [`choose_k`], which compares numbers of clusters.
//!
//! ```
//! use ryvas_eval::{Confusion, Control, Dense, Labels, Metric, Noise, silhouette, space};
//!
//! let truth = Labels::try_from(vec![0, 0, 1, 1])?;
//! let found = Labels::try_from(vec![5, 5, 2, 2])?;
//! assert_eq!(Confusion::new(&truth, &found, Noise::Cluster)?.adjusted_rand(), 1.0);
//!
//! let space = space(Dense::new(&[0.0, 1.0, 10.0, 11.0], 1)?, Metric::Euclidean)?;
//! assert!(silhouette(&*space, &found, &Control::default())?.mean > 0.89);
//! # Ok::<(), ryvas_eval::Error>(())
//! ```

mod choose;
mod confusion;
mod dbcv;
mod graph;
mod scatter;
mod silhouette;

pub use choose::{Choice, Criterion, CurvePoint, choose_k};
pub use confusion::{Cell, Confusion, ExternalScores, Noise};
pub use dbcv::{Dbcv, dbcv};
pub use graph::GraphScores;
pub use ryvas_core::{Control, Dense, Error, Graph, Labels, Result, Rows, Sparse};
pub use ryvas_metrics::{Metric, Space, space};
pub use scatter::Scatter;
pub use silhouette::{Silhouette, silhouette};

fn check_len(labels: &Labels, rows: usize) -> Result<()> {
    if labels.len() != rows {
        return Err(Error::input(format!("there are {} labels for {rows} rows", labels.len())));
    }
    Ok(())
}

fn check_two_clusters(clusters: usize, score: &str) -> Result<()> {
    if clusters < 2 {
        return Err(Error::input(format!(
            "{score} needs at least 2 clusters, but the labels hold {clusters}"
        )));
    }
    Ok(())
}

/// The entropy, in nats, of the shares that `sizes` make.
fn entropy(sizes: impl Iterator<Item = f64> + Clone) -> f64 {
    let total: f64 = sizes.clone().sum();
    sizes.filter(|&size| size > 0.0).map(|size| size / total * (total / size).ln()).sum()
}
