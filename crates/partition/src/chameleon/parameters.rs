//! Chameleon's parameters and their defaults.

use ryvas_core::{DEFAULT_SEED, Result, require};

/// How a pair of clusters is scored: interconnectivity times closeness to the power `alpha`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "kebab-case"))]
pub enum Score {
    /// Interconnectivity is the pair's normalised cut, discounted where its edges are weak. Closeness is the
    /// density where the two meet over the lower of their peaks. Edges are weighed against the local density.
    #[default]
    Adaptive,
    /// The relative interconnectivity and closeness of Karypis, Han and Kumar (1999), which compare the edges
    /// between two clusters with those that bisect each.
    Classic,
}

/// The parameters of [`chameleon`](super::chameleon).
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(remote = "Self", default, deny_unknown_fields)
)]
pub struct Chameleon {
    k: Option<usize>,
    neighbors: Option<usize>,
    part_size: Option<usize>,
    alpha: f64,
    score: Option<Score>,
    min_interconnectivity: Option<f64>,
    min_closeness: Option<f64>,
    seed: u64,
}

ryvas_core::checked_serde!(Chameleon);

impl Default for Chameleon {
    fn default() -> Self {
        Self {
            k: None,
            neighbors: None,
            part_size: None,
            alpha: 2.0,
            score: None,
            min_interconnectivity: None,
            min_closeness: None,
            seed: DEFAULT_SEED,
        }
    }
}

impl Chameleon {
    /// Asks for `k` clusters. By default their number is found.
    pub fn with_k(self, k: usize) -> Result<Self> {
        Self { k: Some(k), ..self }.checked()
    }

    /// Links each row to this many others. The default for n distinct rows is 2 ln n, at most 18, and under the
    /// classic score 10.
    pub fn with_neighbors(self, neighbors: usize) -> Result<Self> {
        Self { neighbors: Some(neighbors), ..self }.checked()
    }

    /// Bisects until no part has more rows than this. The default is n / 200 within 8 and √n, and under the
    /// classic score n / 40; less where that would leave a cluster fewer than four parts.
    pub fn with_part_size(self, part_size: usize) -> Result<Self> {
        Self { part_size: Some(part_size), ..self }.checked()
    }

    /// The power of closeness in the score; 2 by default.
    pub fn with_alpha(self, alpha: f64) -> Result<Self> {
        Self { alpha, ..self }.checked()
    }

    /// Chooses the score. The default is adaptive, or classic where there is a threshold.
    pub fn with_score(self, score: Score) -> Result<Self> {
        Self { score: Some(score), ..self }.checked()
    }

    /// Merges in rounds the pairs whose classic relative interconnectivity is at least this.
    pub fn with_min_interconnectivity(self, least: f64) -> Result<Self> {
        Self { min_interconnectivity: Some(least), ..self }.checked()
    }

    /// Merges in rounds the pairs whose classic relative closeness is at least this.
    pub fn with_min_closeness(self, least: f64) -> Result<Self> {
        Self { min_closeness: Some(least), ..self }.checked()
    }

    /// Seeds the bisections.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The number of clusters, if it was given.
    pub fn k(&self) -> Option<usize> {
        self.k
    }

    /// The power of closeness in the score.
    pub fn alpha(&self) -> f64 {
        self.alpha
    }

    /// The score in use.
    pub fn score(&self) -> Score {
        self.score.unwrap_or(if self.thresholds().is_some() { Score::Classic } else { Score::Adaptive })
    }

    pub(super) fn seed(&self) -> u64 {
        self.seed
    }

    /// The least interconnectivity and closeness, if either was given.
    pub(super) fn thresholds(&self) -> Option<(f64, f64)> {
        let (interconnectivity, closeness) = (self.min_interconnectivity, self.min_closeness);
        interconnectivity.or(closeness).map(|_| (interconnectivity.unwrap_or(0.0), closeness.unwrap_or(0.0)))
    }

    pub(super) fn given_neighbors(&self) -> Option<usize> {
        self.neighbors
    }

    pub(super) fn neighbors_for(&self, vertices: usize) -> usize {
        self.neighbors.unwrap_or(match self.score() {
            // A neighbour graph needs a multiple of ln n to hold its clusters together.
            Score::Adaptive => ((2.0 * (vertices as f64).ln()).round() as usize).clamp(1, 18),
            Score::Classic => 10,
        })
    }

    /// The part size for vertices that stand for so many rows each.
    pub(super) fn part_size_for(&self, copies: &[f64]) -> usize {
        self.part_size.unwrap_or_else(|| {
            let vertices = copies.len();
            let size = match self.score() {
                Score::Adaptive => (vertices / 200).min(vertices.isqrt()),
                Score::Classic => vertices / 40,
            };
            let typical = *copies.to_vec().select_nth_unstable_by(vertices / 2, f64::total_cmp).1;
            size.max(8).min(vertices / self.k.unwrap_or(2) / 4).max(1) * typical as usize
        })
    }

    fn checked(self) -> Result<Self> {
        for (name, count) in [("k", self.k), ("neighbors", self.neighbors), ("part_size", self.part_size)] {
            require(count != Some(0), name, "must be at least 1")?;
        }
        for (name, value) in [
            ("alpha", Some(self.alpha)),
            ("min_interconnectivity", self.min_interconnectivity),
            ("min_closeness", self.min_closeness),
        ] {
            let is_usable = value.is_none_or(|value| (0.0..f64::INFINITY).contains(&value));
            require(is_usable, name, "must be finite and at least 0")?;
        }
        let is_consistent = self.thresholds().is_none() || self.score() == Score::Classic;
        require(
            is_consistent,
            "score",
            "must be classic where interconnectivity or closeness has a threshold",
        )?;
        Ok(self)
    }
}
