//! The farthest pair of two clusters in few dimensions, in about linear time.

use ryvas_graph::merging::Step;
use ryvas_metrics::{Coordinates, Norm, with_fixed_norm};

use crate::rule::greater;
use crate::screened::Measure;

/// The most coordinates that a point may have.
pub(crate) const WIDEST: usize = 3;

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
        let [short, mut long] = parts;
        long.extend(short);
        self.clusters.push(long);
    }
}

/// The greatest key between `a` and `b`, or any from `limit` up.
#[inline(always)]
fn greatest_key<const W: usize>(norm: Norm, a: &[[f64; W]], b: &[[f64; W]], limit: f64) -> f64 {
    let mut kept: [Vec<_>; 2];
    let (mut a, mut b) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    let mut greatest = 0.0;
    if a.len() > 8 {
        // Going back and forth finds a pair that is nearly farthest.
        let mut from = b[0];
        for points in [a, b, a] {
            (from, greatest) = farthest(norm, from, points);
            if greatest >= limit {
                return greatest;
            }
        }
        // Only a point that is farther still from some corner of the other side's box can do better.
        loop {
            let outer_a = beyond(norm, a, b, greatest);
            let outer_b = beyond(norm, b, &outer_a, greatest);
            let has_shrunk = 2 * outer_a.len() * outer_b.len() < a.len() * b.len();
            kept = [outer_a, outer_b];
            (a, b) = (&kept[0], &kept[1]);
            if !has_shrunk || a.len() <= 8 {
                break;
            }
        }
    }
    for &from in a {
        greatest = greater(greatest, farthest(norm, from, b).1);
        if greatest >= limit {
            break;
        }
    }
    greatest
}

#[inline(always)]
fn farthest<const W: usize>(norm: Norm, from: [f64; W], points: &[[f64; W]]) -> ([f64; W], f64) {
    let mut farthest = (&from, 0.0);
    for point in points {
        let key = (0..W).fold(0.0, |key, axis| norm.fold(key, point[axis] - from[axis]));
        if key > farthest.1 {
            farthest = (point, key);
        }
    }
    (*farthest.0, farthest.1)
}

/// Those of `points` whose key to the farthest corner of the box of `others` exceeds `least`.
#[inline(always)]
fn beyond<const W: usize>(norm: Norm, points: &[[f64; W]], others: &[[f64; W]], least: f64) -> Vec<[f64; W]> {
    let Some(&first) = others.first() else { return Vec::new() };
    let (mut low, mut high) = (first, first);
    for other in others {
        low = std::array::from_fn(|axis| -greater(-low[axis], -other[axis]));
        high = std::array::from_fn(|axis| greater(high[axis], other[axis]));
    }
    let reach = |point: &[f64; W]| {
        (0..W)
            .fold(0.0, |key, axis| norm.fold(key, greater(point[axis] - low[axis], high[axis] - point[axis])))
    };
    points.iter().filter(|point| reach(point) > least).copied().collect()
}
