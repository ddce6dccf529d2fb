//! The entry point for agglomeration: the checks, and the choice of algorithm.

use ryvas_core::{Control, Dendrogram, Error, Result, Rows, match_numeric};
use ryvas_graph::merging::merge_greedily;
use ryvas_graph::{Distinct, knn};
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
/// Memory is linear in the rows, but for a matrix of the last clusters that stays within 640 MiB and the budget.
/// Group-average linkage can need a matrix of all rows, and so can centroid and median linkage of anything but
/// dense rows.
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
    // The merges hand out many small tasks, which costs far less from inside the pool.
    let tree = rayon::scope(|_| match (linkage, space.content(), distinct.coordinates()) {
        _ if kinds.len() < 2 => job.history.in_order(|value| value),
        (Linkage::Centroid | Linkage::Median, Some((all, metric)), None) => {
            job.by_dense_copy(linkage, all.select(kinds.firsts()), metric)
        }
        (_, Some((_, metric)), Some(points)) => job.by_points(linkage, points, metric),
        _ => job.by_distances(linkage),
    });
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
        // The looser that centres bound a linkage, the fewer the dimensions in which they rule out enough.
        let widest = match linkage {
            Linkage::Ward => TREE_WIDTH,
            Linkage::Complete => farthest::WIDEST,
            _ => 6,
        };
        let is_narrow = points.width() <= widest && is_convex;
        // Clusters on a line never overlap, so the mean of their distances is the distance of their means.
        let is_line = points.width() == 1 && is_minkowski(metric);
        let (len, control, height) = (self.sizes.len(), self.control, |key| points.distance(key));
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
                let mut means = Means { members: &mut members, points, most_rows: (len / 256).max(8) };
                let steps = merge_reciprocal(&mut Screened::new(centers(), &mut means), len, control)?;
                self.history.extend(&steps);
                self.history.renumber(&members.renumber());
                return self.finish(members);
            }
            Linkage::Complete => {
                let mut measure = farthest::measure(points, len);
                merge_reciprocal(&mut Screened::new(centers(), &mut *measure), len, control)?
            }
            _ => merge_reciprocal(&mut centers(), len, control)?,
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
        if centers.is_scanned() {
            centers.start_from(knn(self.distinct, 1, control)?.rows());
        }
        self.history.extend(&merge_greedily(&mut centers, len, 1, control)?);
        self.history.in_order(height)
    }

    fn by_distances(self, linkage: Linkage) -> Result<Dendrogram> {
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
    ryvas_core::check_weights(weights, rows)?;
    let Some(weights) = weights else { return Ok(()) };
    let most = 1e15;
    let Some(row) = weights.iter().position(|weight| !(least..=most).contains(weight)) else { return Ok(()) };
    let problem =
        format!("its weight is {}, but this linkage needs weights from {least:e} to {most:e}", weights[row]);
    Err(Error::Row { row, problem })
}
