//! The confusion matrix, and every score against reference classes.

mod information;

use rayon::prelude::*;
use ryvas_core::{Error, Labels, Result};

/// How noise rows are counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "kebab-case"))]
pub enum Noise {
    /// Together, as one more class or cluster after the others. This is what scikit-learn does.
    #[default]
    Cluster,
    /// Each as a class or cluster of its own, after the others.
    Singletons,
    /// Not at all: rows that are noise on either side are left out.
    Omit,
}

/// A cell of the confusion matrix that is not 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Cell {
    /// The reference class.
    pub class: usize,
    /// The cluster.
    pub cluster: usize,
    /// The number of rows in both.
    pub count: u64,
}

/// How many rows each class shares with each cluster. Only cells that are not 0 are stored.
#[derive(Clone, Debug, PartialEq)]
pub struct Confusion {
    cells: Vec<Cell>,
    class_sizes: Vec<u64>,
    cluster_sizes: Vec<u64>,
    rows: u64,
    noise: Noise,
}

/// All scores of a [`Confusion`], whose methods define them.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ExternalScores {
    /// The number of rows that were counted.
    pub rows: u64,
    /// How noise was counted.
    pub noise: Noise,
    /// [`Confusion::adjusted_rand`].
    pub adjusted_rand: f64,
    /// [`Confusion::rand`].
    pub rand: f64,
    /// [`Confusion::nmi`].
    pub nmi: f64,
    /// [`Confusion::ami`].
    pub ami: f64,
    /// [`Confusion::purity`].
    pub purity: f64,
    /// [`Confusion::entropy`].
    pub entropy: f64,
    /// [`Confusion::f_measure`].
    pub f_measure: f64,
    /// [`Confusion::f_sum`].
    pub f_sum: f64,
}

impl Confusion {
    /// Compares `found` clusters with the classes of `truth`. Both keep their numbers.
    pub fn new(truth: &Labels, found: &Labels, noise: Noise) -> Result<Self> {
        if truth.len() != found.len() {
            return Err(Error::input(format!(
                "there are {} labels but {} reference classes",
                found.len(),
                truth.len()
            )));
        }
        let (classes, clusters) = (noise.groups(truth), noise.groups(found));
        let mut pairs: Vec<u64> =
            classes.zip(clusters).filter_map(|(class, cluster)| Some(class? << 32 | cluster?)).collect();
        if pairs.is_empty() {
            return Err(Error::input("there are no rows to score, or only noise that is left out"));
        }
        pairs.par_sort_unstable();
        let cell = |run: &[u64]| Cell {
            class: (run[0] >> 32) as usize,
            cluster: run[0] as u32 as usize,
            count: run.len() as u64,
        };
        let cells: Vec<Cell> = pairs.chunk_by(|a, b| a == b).map(cell).collect();
        let (mut class_sizes, mut cluster_sizes) = (vec![0; noise.count(truth)], vec![0; noise.count(found)]);
        for cell in &cells {
            class_sizes[cell.class] += cell.count;
            cluster_sizes[cell.cluster] += cell.count;
        }
        Ok(Self { cells, class_sizes, cluster_sizes, rows: pairs.len() as u64, noise })
    }

    /// The cells that are not 0, by class and then by cluster.
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    /// The number of counted rows in each class.
    pub fn class_sizes(&self) -> &[u64] {
        &self.class_sizes
    }

    /// The number of counted rows in each cluster.
    pub fn cluster_sizes(&self) -> &[u64] {
        &self.cluster_sizes
    }

    /// The number of rows that are in both a class and a cluster.
    pub fn count(&self, class: usize, cluster: usize) -> u64 {
        let found = self.cells.binary_search_by_key(&(class, cluster), |cell| (cell.class, cell.cluster));
        found.map_or(0, |at| self.cells[at].count)
    }

    /// The share of a cluster that is in a class.
    pub fn precision(&self, class: usize, cluster: usize) -> f64 {
        self.share(class, cluster, || self.cluster_sizes[cluster])
    }

    /// The share of a class that is in a cluster.
    pub fn recall(&self, class: usize, cluster: usize) -> f64 {
        self.share(class, cluster, || self.class_sizes[class])
    }

    /// The harmonic mean of precision and recall.
    pub fn f(&self, class: usize, cluster: usize) -> f64 {
        2.0 * self.share(class, cluster, || self.class_sizes[class] + self.cluster_sizes[cluster])
    }

    fn share(&self, class: usize, cluster: usize, whole: impl Fn() -> u64) -> f64 {
        match self.count(class, cluster) {
            0 => 0.0,
            count => count as f64 / whole() as f64,
        }
    }

    /// The sum of F over all pairs of a class and a cluster.
    pub fn f_sum(&self) -> f64 {
        self.cells.iter().map(|cell| self.f(cell.class, cell.cluster)).sum()
    }

    /// Each class's best F, weighted by its size.
    pub fn f_measure(&self) -> f64 {
        let weighted_best = |cells: &[Cell]| {
            let best = cells.iter().map(|cell| self.f(cell.class, cell.cluster)).fold(0.0, f64::max);
            best * self.class_sizes[cells[0].class] as f64
        };
        self.cells.chunk_by(|a, b| a.class == b.class).map(weighted_best).sum::<f64>() / self.rows as f64
    }

    /// The share of rows that are in the commonest class of their cluster.
    pub fn purity(&self) -> f64 {
        let mut commonest = vec![0; self.cluster_sizes.len()];
        self.cells.iter().for_each(|cell| commonest[cell.cluster] = cell.count.max(commonest[cell.cluster]));
        commonest.iter().sum::<u64>() as f64 / self.rows as f64
    }

    /// The share of pairs of rows that both sides put together, or both apart.
    pub fn rand(&self) -> f64 {
        match self.pairs() {
            Pairs { all: 0, .. } => 1.0,
            Pairs { all, in_class, in_cluster, in_both } => {
                (all + 2 * in_both - in_class - in_cluster) as f64 / all as f64
            }
        }
    }

    /// The Rand index, scaled so that chance gives 0 and equal partitions 1.
    pub fn adjusted_rand(&self) -> f64 {
        let Pairs { all, in_class, in_cluster, in_both } = self.pairs();
        if in_both == in_class && in_both == in_cluster {
            return 1.0;
        }
        let by_chance = in_class * in_cluster;
        (2 * (all * in_both - by_chance)) as f64 / (all * (in_class + in_cluster) - 2 * by_chance) as f64
    }

    fn pairs(&self) -> Pairs {
        let among = |size: u64| i128::from(size * size.saturating_sub(1) / 2);
        Pairs {
            all: among(self.rows),
            in_class: self.class_sizes.iter().copied().map(among).sum(),
            in_cluster: self.cluster_sizes.iter().copied().map(among).sum(),
            in_both: self.cells.iter().map(|cell| among(cell.count)).sum(),
        }
    }

    /// Every score.
    pub fn scores(&self) -> ExternalScores {
        ExternalScores {
            rows: self.rows,
            noise: self.noise,
            adjusted_rand: self.adjusted_rand(),
            rand: self.rand(),
            nmi: self.nmi(),
            ami: self.ami(),
            purity: self.purity(),
            entropy: self.entropy(),
            f_measure: self.f_measure(),
            f_sum: self.f_sum(),
        }
    }
}

/// Numbers of pairs of rows. Products of two fit, for any number of rows that labels can have.
struct Pairs {
    all: i128,
    in_class: i128,
    in_cluster: i128,
    in_both: i128,
}

impl Noise {
    fn groups(self, labels: &Labels) -> impl Iterator<Item = Option<u64>> {
        let mut next = labels.clusters() as u64;
        labels.as_slice().iter().map(move |&label| match (u64::try_from(label), self) {
            (Ok(group), _) => Some(group),
            (_, Self::Cluster) => Some(next),
            (_, Self::Singletons) => {
                next += 1;
                Some(next - 1)
            }
            (_, Self::Omit) => None,
        })
    }

    fn count(self, labels: &Labels) -> usize {
        labels.clusters()
            + match self {
                Self::Cluster => labels.noise().min(1),
                Self::Singletons => labels.noise(),
                Self::Omit => 0,
            }
    }
}
