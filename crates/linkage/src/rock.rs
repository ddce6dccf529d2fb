//! ROCK: clusters of categories or baskets, by their common neighbours.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use ryvas_core::{Control, DEFAULT_SEED, Error, Labels, Result, require};
use ryvas_graph::Distinct;
use ryvas_graph::merging::{Scoring, Successors, merge_best_pairs};
use ryvas_metrics::{Space, Subset};

use self::links::Neighborhoods;
use self::neighbors::map_neighbors;

mod links;
mod neighbors;

/// The most copies of a row that start as clusters of their own, each linked to all the others.
const MOST_COPIES: u32 = 256;

/// The parameters of [`rock`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(remote = "Self", deny_unknown_fields)
)]
pub struct Rock {
    theta: f64,
    k: usize,
    min_size: usize,
    count_self: bool,
    sample: Option<usize>,
    seed: u64,
}

ryvas_core::checked_serde!(Rock);

impl Rock {
    /// Rows are neighbours when their similarity is at least `theta`, and merging stops at `k` clusters.
    pub fn new(theta: f64, k: usize) -> Result<Self> {
        Self { theta, k, min_size: 1, count_self: false, sample: None, seed: DEFAULT_SEED }.checked()
    }

    /// Makes noise of the clusters that end with fewer rows.
    pub fn with_min_size(self, min_size: usize) -> Result<Self> {
        Self { min_size, ..self }.checked()
    }

    /// Whether a row is its own neighbour, which links any two neighbours. By default it is not.
    pub fn with_count_self(self, count_self: bool) -> Self {
        Self { count_self, ..self }
    }

    /// Clusters only this many random rows. Each other row joins the cluster in which it has the most
    /// neighbours for the cluster's size.
    pub fn with_sample(self, rows: usize) -> Result<Self> {
        Self { sample: Some(rows), ..self }.checked()
    }

    /// Seeds the choice of the sample.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    fn checked(self) -> Result<Self> {
        require((0.0..=1.0).contains(&self.theta), "theta", "must be from 0 to 1")?;
        require(self.k > 0, "k", "must be at least 1")?;
        require(self.min_size > 0, "min_size", "must be at least 1")?;
        require(self.sample.is_none_or(|rows| rows >= self.k), "sample", "must be at least k")?;
        Ok(self)
    }

    /// The greatest distance of neighbours. The margin is above rounding and below any gap between two shares.
    fn radius(&self) -> f64 {
        1.0 - self.theta + 4.0 * f64::EPSILON
    }

    /// A row of a cluster of n rows is expected to have n to this power neighbours there.
    fn growth(&self) -> f64 {
        (1.0 - self.theta) / (1.0 + self.theta)
    }
}

/// The result of [`rock`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct RockClusters {
    /// Each row's cluster.
    pub labels: Labels,
    /// Whether merging stopped above k clusters, as no two of them had a link.
    pub ran_out_of_links: bool,
    /// How many rows were clustered, if they were a sample.
    pub sampled: Option<usize>,
}

/// Merges the clusters that have the most links for their sizes, a link being a common neighbour of two rows.
///
/// Similarity is 1 less the space's distance, which is usually [`Metric::Jaccard`](crate::Metric::Jaccard). Rows
/// without links are noise. More than 256 copies of a row start as one cluster.
pub fn rock(space: &dyn Space, params: &Rock, control: &Control) -> Result<RockClusters> {
    if space.is_empty() {
        return Err(Error::input("there are no rows"));
    }
    require(
        params.k <= space.len(),
        "k",
        &format!("is {}, but there are only {} rows", params.k, space.len()),
    )?;
    let sampled = params.sample.filter(|&rows| rows < space.len());
    let (labels, ran_out_of_links) = match sampled {
        None => cluster(space, params, control)?,
        Some(rows) => {
            let chosen = rand::seq::index::sample(
                &mut Xoshiro256PlusPlus::seed_from_u64(params.seed),
                space.len(),
                rows,
            );
            let mut sample: Vec<u32> = chosen.iter().map(|row| row as u32).collect();
            sample.sort_unstable();
            let (labels, ran_out_of_links) = cluster(&Subset::new(space, &sample), params, control)?;
            (extend(space, &sample, &labels, params, control)?, ran_out_of_links)
        }
    };
    space.check()?;
    Ok(RockClusters { labels: labels.without_small_clusters(params.min_size), ran_out_of_links, sampled })
}

fn cluster(space: &dyn Space, params: &Rock, control: &Control) -> Result<(Labels, bool)> {
    let Starts { rows, copies, of_row } = Starts::new(space);
    let links = Neighborhoods::find(space, &rows, &copies, params, control)?.links(control)?;
    let is_noise: Vec<bool> =
        links.iter().zip(&copies).map(|(links, &copies)| links.is_empty() && copies == 1).collect();
    let stop_at = params.k + is_noise.iter().filter(|&&is_noise| is_noise).count();
    let steps = merge_best_pairs(links, &mut Goodness::new(copies, params), stop_at, control)?;
    let mut successors = Successors::new(rows.len());
    for step in &steps {
        successors.merge(step.left, step.right);
    }
    let groups = of_row.iter().map(|&start| (!is_noise[start as usize]).then(|| successors.find(start)));
    Ok((Labels::from_groups(groups), rows.len() - steps.len() > stop_at))
}

/// The first clusters.
struct Starts {
    /// A row of each.
    rows: Vec<u32>,
    /// The number of rows in each.
    copies: Vec<u32>,
    of_row: Vec<u32>,
}

impl Starts {
    fn new(space: &dyn Space) -> Self {
        let distinct = Distinct::new(space);
        let mut counts = vec![0; distinct.len()];
        distinct.groups().iter().for_each(|&kind| counts[kind as usize] += 1);
        let (mut starts, mut shared) =
            (Self { rows: vec![], copies: vec![], of_row: vec![] }, vec![None; counts.len()]);
        for (row, &kind) in (0..).zip(distinct.groups()) {
            let count = counts[kind as usize];
            let mut start = |copies| {
                starts.rows.push(row);
                starts.copies.push(copies);
                starts.rows.len() as u32 - 1
            };
            let start = if count > MOST_COPIES {
                *shared[kind as usize].get_or_insert_with(|| start(count))
            } else {
                start(1)
            };
            starts.of_row.push(start);
        }
        starts
    }
}

/// Scores two clusters by their links over the number that their sizes would lead one to expect.
struct Goodness {
    sizes: Vec<u32>,
    /// The links expected within a cluster of each size, but for a common factor and a part that is linear.
    expected: Vec<f64>,
}

impl Goodness {
    fn new(sizes: Vec<u32>, params: &Rock) -> Self {
        let power = 2.0 * params.growth();
        // (n^(1 + p) - n) / p, in a form that keeps its precision up to its limit at theta = 1.
        let expected = |n: f64| if power > 0.0 { n * (power * n.ln()).exp_m1() / power } else { n * n.ln() };
        Self { expected: (0..=sizes.iter().sum()).map(|size: u32| expected(size.into())).collect(), sizes }
    }
}

impl Scoring for Goodness {
    type Link = f64;

    fn combine(&self, first: f64, second: f64) -> f64 {
        first + second
    }

    fn score(&self, left: u32, right: u32, links: f64) -> Option<f64> {
        let (a, b) = (self.sizes[left as usize] as usize, self.sizes[right as usize] as usize);
        Some(links / (self.expected[a + b] - (self.expected[a] + self.expected[b])))
    }

    fn merge(&mut self, left: u32, right: u32, _links: f64) -> Result<()> {
        self.sizes.push(self.sizes[left as usize] + self.sizes[right as usize]);
        Ok(())
    }
}

/// Labels all rows from the `labels` of a sorted `sample`.
fn extend(
    space: &dyn Space,
    sample: &[u32],
    labels: &Labels,
    params: &Rock,
    control: &Control,
) -> Result<Labels> {
    let clustered = (0..sample.len()).filter_map(|at| Some((sample[at], labels.cluster_of(at)? as u32)));
    let mut clustered: Vec<_> = clustered.collect();
    clustered.sort_by_key(|&(_, cluster)| cluster);
    let (columns, clusters): (Vec<_>, Vec<_>) = clustered.into_iter().unzip();
    let expected: Vec<f64> =
        labels.sizes().iter().map(|&size| (size as f64 + 1.0).powf(params.growth())).collect();
    let stage = control.stage("labelling the other rows", space.len());
    let mut groups = map_neighbors(space, &columns, params.radius(), &stage, |near| {
        let scores = near.chunk_by(|&a, &b| clusters[a as usize] == clusters[b as usize]).map(|run| {
            let cluster = clusters[run[0] as usize];
            (cluster, run.len() as f64 / expected[cluster as usize])
        });
        Ok(scores.reduce(|best, next| if next.1 > best.1 { next } else { best }).map(|best| best.0))
    })?;
    for (at, &row) in sample.iter().enumerate() {
        groups[row as usize] = labels.cluster_of(at).map(|cluster| cluster as u32);
    }
    Ok(Labels::from_groups(groups))
}
