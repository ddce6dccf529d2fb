//! Queries for single points, on kiddo.

use std::num::NonZero;

use kiddo::{ImmutableKdTree, SquaredEuclidean};
use ryvas_core::{Dense, Error, Real, Result, require};
use ryvas_metrics::{Metric, Norm, Space, space};

use crate::Distinct;
use crate::index::keep_nearest;

/// Dense rows that answer one point at a time. For many queries at once, [`Search`](crate::Search) is faster.
///
/// In up to eight dimensions a k-d tree proposes candidates, and the exact kernel decides among them. In more,
/// each query reads all rows.
pub struct PointIndex<'a, T> {
    rows: Dense<'a, T>,
    metric: Metric,
    /// All rows by group of copies, and where each group starts. The tree holds one point for each group.
    members: (Vec<u32>, Vec<usize>),
    tree: Option<Box<dyn Proposer>>,
}

/// A k-d tree of any width, under the squared Euclidean distance.
trait Proposer: Send + Sync {
    fn nearest(&self, point: &[f64], k: NonZero<usize>) -> Vec<u32>;
    fn within(&self, point: &[f64], square: f64) -> Vec<u32>;
}

impl<const WIDTH: usize> Proposer for ImmutableKdTree<f64, WIDTH> {
    fn nearest(&self, point: &[f64], k: NonZero<usize>) -> Vec<u32> {
        self.query(&padded(point))
            .nearest_n::<SquaredEuclidean<f64>>(k)
            .execute()
            .iter()
            .map(|found| found.item)
            .collect()
    }

    fn within(&self, point: &[f64], square: f64) -> Vec<u32> {
        self.query(&padded(point))
            .within::<SquaredEuclidean<f64>>(square)
            .unsorted()
            .execute()
            .iter()
            .map(|found| found.item)
            .collect()
    }
}

fn padded<const WIDTH: usize>(point: &[f64]) -> [f64; WIDTH] {
    std::array::from_fn(|axis| point.get(axis).copied().unwrap_or(0.0))
}

fn coordinates_of(space: &dyn Space, row: u32) -> Vec<f64> {
    let Some(points) = space.coordinates() else { return Vec::new() };
    let mut point = vec![0.0; points.width()];
    points.write(row as usize, &mut point);
    point
}

fn grow<const WIDTH: usize>(space: &dyn Space, rows: &[u32]) -> Result<Option<Box<dyn Proposer>>> {
    let points: Vec<[f64; WIDTH]> = rows.iter().map(|&row| padded(&coordinates_of(space, row))).collect();
    let tree = ImmutableKdTree::new_from_slice(&points)
        .map_err(|error| Error::input(format!("no k-d tree can be built: {error}")))?;
    Ok(Some(Box::new(tree)))
}

impl<'a, T: Real> PointIndex<'a, T> {
    /// Indexes `rows`. Gower's distance depends on all rows at once, so it is refused.
    pub fn new(rows: Dense<'a, T>, metric: Metric) -> Result<Self> {
        require(
            metric != Metric::Gower,
            "metric",
            "gower cannot measure single points; use a search over all rows",
        )?;
        let space = space(rows.view(), metric)?;
        let distinct = Distinct::new(&*space);
        let has_ball = |norm| matches!(norm, Norm::Squares | Norm::Magnitudes | Norm::Greatest);
        let tree = match space
            .coordinates()
            .filter(|points| has_ball(points.norm()) && !rows.is_empty())
            .map(|points| points.width())
        {
            Some(..=2) => grow::<2>(&*space, distinct.firsts())?,
            Some(3) => grow::<3>(&*space, distinct.firsts())?,
            Some(4..=8) => grow::<8>(&*space, distinct.firsts())?,
            _ => None,
        };
        drop(space);
        Ok(Self { rows, metric, members: distinct.members(), tree })
    }

    /// The `k` rows nearest to `point`, or all if there are fewer, as (row, distance), nearest first.
    pub fn nearest(&self, point: &[T], k: usize) -> Result<Vec<(u32, f64)>> {
        let count = NonZero::new(k).ok_or_else(|| Error::parameter("neighbors", "must be at least 1"))?;
        let query = self.bind(point)?;
        let radius = match &self.tree {
            Some(tree) if k < self.members.1.len() => {
                let proposed = self.measure(point, &tree.nearest(&coordinates_of(&*query, 0), count), k)?;
                proposed.last().map_or(0.0, |last| last.1)
            }
            _ => f64::INFINITY,
        };
        self.measure(point, &self.candidates(&*query, radius), k)
    }

    /// The rows at a distance of at most `radius` from `point`, nearest first.
    pub fn within(&self, point: &[T], radius: f64) -> Result<Vec<(u32, f64)>> {
        require(radius >= 0.0, "eps", "must be at least 0")?;
        let mut found =
            self.measure(point, &self.candidates(&*self.bind(point)?, radius), self.rows.len())?;
        found.retain(|found| found.1 <= radius);
        Ok(found)
    }

    fn bind<'p>(&self, point: &'p [T]) -> Result<Box<dyn Space + 'p>> {
        require(
            point.len() == self.rows.width(),
            "point",
            &format!("must have {} values", self.rows.width()),
        )?;
        space(Dense::new(point, point.len())?, self.metric)
    }

    /// The groups that may lie within `radius`: those in a Euclidean ball that holds the metric's own.
    fn candidates(&self, query: &dyn Space, radius: f64) -> Vec<u32> {
        let Some((tree, points)) = self.tree.as_ref().zip(query.coordinates()).filter(|_| radius.is_finite())
        else {
            return (0..self.members.1.len() as u32 - 1).collect();
        };
        let key = points.keys_around(radius).1;
        let square = match points.norm() {
            Norm::Squares => key,
            Norm::Magnitudes => key * key,
            _ => key * key * points.width() as f64,
        };
        tree.within(&coordinates_of(query, 0), square)
    }

    /// The `k` nearest rows of these groups.
    fn measure(&self, point: &[T], groups: &[u32], k: usize) -> Result<Vec<(u32, f64)>> {
        let (members, starts) = &self.members;
        let copies =
            |&group: &u32| members[starts[group as usize]..starts[group as usize + 1]].iter().take(k);
        let mut rows: Vec<u32> = groups.iter().flat_map(copies).copied().collect();
        rows.sort_unstable();
        let values: Vec<T> =
            rows.iter().flat_map(|&row| self.rows.row(row as usize)).chain(point).copied().collect();
        let (space, order) = (
            space(Dense::new(values, point.len())?, self.metric)?,
            (0..rows.len() as u32).collect::<Vec<_>>(),
        );
        let mut distances = vec![0.0; rows.len()];
        space.distances(rows.len(), &order, &mut distances);
        let mut found = distances.into_iter().zip(0..).collect();
        keep_nearest(&*space, &order, &mut found, k.min(rows.len()));
        Ok(found.into_iter().map(|(distance, nth)| (rows[nth as usize], distance)).collect())
    }
}
