//! The entry point for agglomeration: the checks, and the choice of algorithm.

use ryvas_core::{Control, Dendrogram, Error, Result, Rows, match_numeric};
use ryvas_graph::Distinct;
use ryvas_graph::merging::merge_greedily;
use ryvas_metrics::{Coordinates, Metric, Norm, Space, Subset};

use crate::centers::{Centers, TREE_WIDTH};
use crate::chain::merge_reciprocal;
use crate::history::History;
use crate::members::Members;
use crate::screened::{Means, Screened};
use crate::{Linkage, divisive_mst, farthest, matrix, rounds};

/// Merges the two closest clusters until one is left. The result is exact.
///
/// `weights` count as copies of the rows. A space without a metric of its own, such as a matrix, is taken to be
/// Euclidean where the linkage needs that.
///
/// Memory is linear in the rows, but for a matrix of the last few thousand clusters that is skipped if it is over
/// budget. Group-average linkage needs the matrix of all rows, and so do centroid and median linkage of anything
/// but dense rows.
pub fn linkage(
    space: &dyn Space,
    linkage: Linkage,
    weights: Option<&[f64]>,
    control: &Control,
) -> Result<Dendrogram> {
    check_metric(space, linkage)?;
    check_weights(weights, space.len(), if linkage == Linkage::GroupAverage { 1.0 } else { LEAST_WEIGHT })?;
    if linkage == Linkage::Single {
        return divisive_mst(space, control);
    }
    let (kinds, mut history) = (Distinct::new(space), History::new(space.len()));
    merge_copies(&kinds, &mut history);
    let subset = kinds.has_copies().then(|| Subset::new(space, kinds.firsts()));
    let distinct = subset.as_ref().map_or(space, |subset| subset);
    let job = Job { distinct, sizes: kinds.totals(weights), history, control };
    let tree = match (linkage, space.content(), distinct.coordinates()) {
        _ if kinds.len() < 2 => job.history.in_order(|value| value),
        (Linkage::Centroid | Linkage::Median, Some((all, metric)), None) => {
            job.by_dense_copy(linkage, all.select(kinds.firsts()), metric)
        }
        (_, Some((_, metric)), Some(points)) => job.by_points(linkage, points, metric),
        _ => job.by_distances(linkage),
    };
    space.check().and(tree)
}

/// The distinct rows, which are the first clusters.
struct Job<'j> {
    distinct: &'j dyn Space,
    sizes: Vec<f64>,
    history: History,
    control: &'j Control,
}

impl<'j> Job<'j> {
    fn by_points(mut self, linkage: Linkage, points: Coordinates<'j>, metric: Metric) -> Result<Dendrogram> {
        let is_convex = !matches!(points.norm(), Norm::Unequal | Norm::Powers(..1.0));
        let is_narrow = points.width() <= TREE_WIDTH && is_convex;
        // Clusters on a line never overlap, so the mean of their distances is the distance of their means.
        let is_line = points.width() == 1 && is_minkowski(metric);
        let (len, height) = (self.sizes.len(), |key| points.distance(key));
        let centers = || Centers::new(linkage, points, points.norm(), &self.sizes);
        let steps = match linkage {
            Linkage::Centroid | Linkage::Median => {
                let centers = centers();
                return self.closest_first(centers, height);
            }
            Linkage::GroupAverage => return self.by_distances(linkage),
            _ if !(is_narrow || is_line) => return self.by_distances(linkage),
            Linkage::Average | Linkage::Weighted if !is_line => {
                let mut members = self.members(linkage);
                let mut means = Means { members: &mut members, points, most_rows: len / 256 };
                let stage = self.control.stage("merging small clusters", len - 1);
                let mut screened = Screened::new(centers(), &mut means);
                self.history.extend(&rayon::scope(|_| merge_reciprocal(&mut screened, len, &stage))?);
                self.history.renumber(&members.renumber());
                return self.finish(members);
            }
            Linkage::Complete => {
                let stage = self.control.stage("merging clusters", len - 1);
                merge_reciprocal(
                    &mut Screened::new(centers(), &mut *farthest::measure(points, len)),
                    len,
                    &stage,
                )?
            }
            _ => merge_reciprocal(&mut centers(), len, &self.control.stage("merging clusters", len - 1))?,
        };
        self.history.extend(&steps);
        self.history.sorted(height)
    }

    /// Centroid or median linkage of rows that have no coordinates: sparse, or under a very high power.
    fn by_dense_copy(self, linkage: Linkage, rows: Rows, metric: Metric) -> Result<Dendrogram> {
        // The copy, the centres, and the centres again while they are compacted.
        let bytes = (rows.len() as u64).saturating_mul(rows.width() as u64 * 24);
        if metric == Metric::Euclidean && bytes > matrix::bytes(rows.len()) {
            return self.by_distances(linkage);
        }
        self.control.afford(
            bytes,
            "a dense centre for each row",
            "reduce the columns first, or use average linkage",
        )?;
        let rows =
            match_numeric!(&rows, _ => rows.view(), sparse => sparse.to_dense()?.into(), _ => rows.view());
        let (dense, plain) =
            (ryvas_metrics::space(&rows, metric)?, ryvas_metrics::space(&rows, Metric::Chebyshev)?);
        let (points, norm) = match (dense.coordinates(), plain.coordinates(), metric) {
            (Some(points), ..) => (points, points.norm()),
            (_, Some(points), Metric::Minkowski(power)) => (points, Norm::Steep(power)),
            _ => return Err(Error::input("the rows have no columns")),
        };
        let centers = Centers::new(linkage, points, norm, &self.sizes);
        self.closest_first(centers, |key| points.distance(key))
    }

    fn closest_first(mut self, mut centers: Centers, height: impl Fn(f64) -> f64) -> Result<Dendrogram> {
        let (len, control) = (self.sizes.len(), self.control);
        self.history.extend(&rayon::scope(|_| merge_greedily(&mut centers, len, 1, control))?);
        self.history.in_order(height)
    }

    fn by_distances(self, linkage: Linkage) -> Result<Dendrogram> {
        if linkage.is_squared() || linkage == Linkage::GroupAverage {
            check_scale(self.distinct, linkage)?;
        }
        let members = self.members(linkage);
        self.finish(members)
    }

    fn members(&self, linkage: Linkage) -> Members<'j> {
        Members::new(self.distinct, linkage, (0..).zip(self.sizes.iter().copied()))
    }

    fn finish(mut self, members: Members) -> Result<Dendrogram> {
        let linkage = members.linkage;
        rounds::merge_all(members, &mut self.history, self.control)?;
        let height = |value: f64| if linkage.is_squared() { value.sqrt() } else { value };
        if linkage.can_invert() { self.history.in_order(height) } else { self.history.sorted(height) }
    }
}

/// Joins identical rows at height 0, so that each kind of row is one cluster.
fn merge_copies(kinds: &Distinct, history: &mut History) {
    let mut clusters = kinds.firsts().to_vec();
    for (row, &kind) in (0..).zip(kinds.groups()).filter(|&(row, &kind)| row != kinds.firsts()[kind as usize])
    {
        clusters[kind as usize] = history.push(clusters[kind as usize], row, 0.0);
    }
    history.renumber(&clusters);
}

fn is_minkowski(metric: Metric) -> bool {
    matches!(metric, Metric::Euclidean | Metric::Manhattan | Metric::Chebyshev | Metric::Minkowski(_))
}

fn check_metric(space: &dyn Space, linkage: Linkage) -> Result<()> {
    let Some((_, metric)) = space.content() else { return Ok(()) };
    let needed = match linkage {
        Linkage::Ward | Linkage::Median if metric != Metric::Euclidean => "euclidean",
        Linkage::Centroid if !is_minkowski(metric) => "euclidean, manhattan, chebyshev or minkowski",
        _ => return Ok(()),
    };
    let remedy = match metric {
        Metric::Cosine => "scale the rows to unit length, or use average linkage",
        _ => "average linkage takes any metric",
    };
    Err(Error::parameter("metric", format!("is {metric}, but {linkage} linkage needs {needed}; {remedy}")))
}

/// Weights stay within this and its inverse, so that no product with a squared distance overflows.
pub(crate) const LEAST_WEIGHT: f64 = 1e-15;

pub(crate) fn check_weights(weights: Option<&[f64]>, rows: usize, least: f64) -> Result<()> {
    let Some(weights) = weights else { return Ok(()) };
    if weights.len() != rows {
        return Err(Error::input(format!("there are {} weights for {rows} rows", weights.len())));
    }
    let most = 1e15;
    let Some(row) = weights.iter().position(|weight| !(least..=most).contains(weight)) else { return Ok(()) };
    let problem =
        format!("its weight is {}, but this linkage needs weights from {least:e} to {most:e}", weights[row]);
    Err(Error::Row { row, problem })
}

/// Refuses distances whose squares or sums would leave the range of `f64`.
fn check_scale(space: &dyn Space, linkage: Linkage) -> Result<()> {
    let greatest = (1..space.len()).fold(0.0, |greatest: f64, row| greatest.max(space.distance(0, row)));
    if greatest != 0.0 && !(1e-135..1e135).contains(&greatest) {
        let problem = format!(
            "distances that reach {greatest:e} are out of range for {linkage} linkage; scale them first"
        );
        return Err(Error::input(problem));
    }
    Ok(())
}
