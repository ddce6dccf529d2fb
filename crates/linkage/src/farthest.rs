//! The farthest pair of two clusters in few dimensions, in about linear time.

use ryvas_graph::merging::Step;
use ryvas_metrics::{Coordinates, Norm, with_fixed_norm};

use crate::rule::{greater, lesser};
use crate::screened::Measure;

/// The most coordinates that a point may have.
pub(crate) const WIDEST: usize = 3;

/// The first points of a cluster, which include its extremes on each axis. They settle most comparisons.
const FRONT: usize = 2 * WIDEST;

/// So few pairs are measured without an attempt to rule any out.
const FEW_PAIRS: usize = 256;

/// Complete linkage, with keys for values. Points are padded with zeros to `W` coordinates.
struct Farthest<const W: usize> {
    norm: Norm,
    clusters: Vec<Vec<[f64; W]>>,
}

/// Measures clusters that start as the first `len` points.
pub(crate) fn measure(points: Coordinates, len: usize) -> Box<dyn Measure> {
    fn padded<const W: usize>(points: Coordinates, len: usize) -> Box<dyn Measure> {
        let single = |row| {
            let mut point = [0.0; W];
            points.write(row, &mut point);
            vec![point]
        };
        Box::new(Farthest { norm: points.norm(), clusters: (0..len).map(single).collect() })
    }
    match points.width() {
        ..=2 => padded::<2>(points, len),
        _ => padded::<WIDEST>(points, len),
    }
}

impl<const W: usize> Measure for Farthest<W> {
    fn value(&mut self, a: u32, b: u32, _key: f64, limit: f64) -> f64 {
        let (a, b) = (&self.clusters[a as usize], &self.clusters[b as usize]);
        with_fixed_norm!(self.norm, norm => greatest_key(norm, a, b, limit))
    }

    fn least_value(&self, key: f64) -> f64 {
        key
    }

    fn is_wanted(&self, _cluster: u32) -> bool {
        true
    }

    fn merge(&mut self, step: Step) {
        let mut parts = [step.left, step.right].map(|part| std::mem::take(&mut self.clusters[part as usize]));
        parts.sort_by_key(Vec::len);
        let [short, mut points] = parts;
        let added = points.len();
        points.extend(short);
        if points.len() > FRONT {
            // Only the parts' own fronts can hold the extremes of the whole.
            let fronts = (0..added.min(FRONT)).chain(added..points.len().min(added + FRONT));
            for side in 0..2 * W {
                let extent = |&at: &usize| if side < W { points[at][side] } else { -points[at][side - W] };
                let extreme = fronts.clone().skip(side).max_by(|a, b| extent(a).total_cmp(&extent(b)));
                points.swap(side, extreme.unwrap_or(side));
            }
        }
        self.clusters.push(points);
    }
}

/// The greatest key between `a` and `b`, or any from `limit` up.
#[inline(always)]
fn greatest_key<const W: usize>(norm: Norm, a: &[[f64; W]], b: &[[f64; W]], limit: f64) -> f64 {
    let mut greatest = of_all_pairs(norm, &a[..a.len().min(FRONT)], &b[..b.len().min(FRONT)]);
    if greatest >= limit || a.len().max(b.len()) <= FRONT {
        return greatest;
    }
    if a.len() * b.len() <= FEW_PAIRS {
        return of_all_pairs(norm, a, b);
    }
    // Going back and forth finds a pair that is nearly farthest.
    let mut from = b[0];
    for points in [a, b, a] {
        let key;
        (from, key) = farthest(norm, from, points);
        greatest = greater(greatest, key);
        if greatest >= limit {
            return greatest;
        }
    }
    raise(norm, &mut a.to_vec(), &mut b.to_vec(), greatest, limit)
}

/// Raises `greatest` to the greatest key between `a` and `b`, or to at least `limit`.
fn raise<const W: usize>(
    norm: Norm,
    a: &mut [[f64; W]],
    b: &mut [[f64; W]],
    greatest: f64,
    limit: f64,
) -> f64 {
    if greatest >= limit {
        return greatest;
    }
    let (a, b) = with_fixed_norm!(norm, norm => {
        let a = beyond(norm, a, bounds(b), greatest);
        if a.is_empty() {
            return greatest;
        }
        let b = beyond(norm, b, bounds(a), greatest);
        if a.len() * b.len() <= FEW_PAIRS {
            return greater(greatest, of_all_pairs(norm, a, b));
        }
        (a, b)
    });
    let (long, short) = if a.len() > b.len() { (a, b) } else { (b, a) };
    let ([low, high], middle) = (bounds(long), long.len() / 2);
    let axis = (0..W).max_by(|&x, &y| (high[x] - low[x]).total_cmp(&(high[y] - low[y]))).unwrap_or(0);
    long.select_nth_unstable_by(middle, |x, y| x[axis].total_cmp(&y[axis]));
    let (first, second) = long.split_at_mut(middle);
    let greatest = raise(norm, short, first, greatest, limit);
    raise(norm, short, second, greatest, limit)
}

#[inline(always)]
fn of_all_pairs<const W: usize>(norm: Norm, a: &[[f64; W]], b: &[[f64; W]]) -> f64 {
    let mut greatest = 0.0;
    for from in a {
        greatest =
            greater(greatest, b.iter().fold(0.0, |greatest, to| greater(greatest, key(norm, from, to))));
    }
    greatest
}

#[inline(always)]
fn key<const W: usize>(norm: Norm, a: &[f64; W], b: &[f64; W]) -> f64 {
    (0..W).fold(0.0, |key, axis| norm.fold(key, a[axis] - b[axis]))
}

#[inline(always)]
fn farthest<const W: usize>(norm: Norm, from: [f64; W], points: &[[f64; W]]) -> ([f64; W], f64) {
    let mut farthest = (&from, 0.0);
    for point in points {
        let key = key(norm, point, &from);
        if key > farthest.1 {
            farthest = (point, key);
        }
    }
    (*farthest.0, farthest.1)
}

/// The least and the greatest coordinates.
#[inline(always)]
fn bounds<const W: usize>(points: &[[f64; W]]) -> [[f64; W]; 2] {
    let (mut low, mut high) = ([f64::INFINITY; W], [f64::NEG_INFINITY; W]);
    for point in points {
        for axis in 0..W {
            (low[axis], high[axis]) = (lesser(low[axis], point[axis]), greater(high[axis], point[axis]));
        }
    }
    [low, high]
}

/// Moves to the front, and gives, the points whose key to the farthest corner of a box exceeds `least`.
#[inline(always)]
fn beyond<const W: usize>(
    norm: Norm,
    points: &mut [[f64; W]],
    [low, high]: [[f64; W]; 2],
    least: f64,
) -> &mut [[f64; W]] {
    let mut kept = 0;
    for at in 0..points.len() {
        let reach = |axis: usize| greater(points[at][axis] - low[axis], high[axis] - points[at][axis]);
        if (0..W).fold(0.0, |key, axis| norm.fold(key, reach(axis))) > least {
            points.swap(kept, at);
            kept += 1;
        }
    }
    &mut points[..kept]
}
