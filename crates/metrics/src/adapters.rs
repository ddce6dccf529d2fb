//! Spaces that are made of a matrix, a closure or another space.

use std::cmp::Ordering;
use std::sync::OnceLock;

use rayon::prelude::*;
use ryvas_core::{Buffer, Error, Meaning, Pairwise, Result, require};

use crate::{Coordinates, Panel, Space, bounded_distance, distance_from_similarity};

/// A full matrix as a space. Similarities become 1 − s, after dividing by the greatest if that exceeds 1.
pub struct Precomputed<'a> {
    matrix: Pairwise<'a>,
    greatest_similarity: Option<f64>,
}

impl<'a> Precomputed<'a> {
    /// The space of `matrix`.
    pub fn new(matrix: Pairwise<'a>) -> Self {
        let greatest_of = |row| {
            (row + 1..matrix.len()).fold(1.0, |greatest: f64, other| greatest.max(matrix.get(row, other)))
        };
        let greatest = || (0..matrix.len()).into_par_iter().map(greatest_of).reduce(|| 1.0, f64::max);
        Self { greatest_similarity: (matrix.meaning() != Meaning::Distance).then(greatest), matrix }
    }
}

impl Space for Precomputed<'_> {
    fn len(&self) -> usize {
        self.matrix.len()
    }

    fn distance(&self, a: usize, b: usize) -> f64 {
        let mut distance = [0.0];
        self.distances(a, &[b as u32], &mut distance);
        distance[0]
    }

    fn distances(&self, row: usize, others: &[u32], out: &mut [f64]) {
        self.matrix.gather(row, others, out);
        for (value, &other) in out.iter_mut().zip(others) {
            let distance = self
                .greatest_similarity
                .map_or(*value, |greatest| distance_from_similarity(*value / greatest));
            *value = if other as usize != row && distance > 0.0 { distance } else { 0.0 };
        }
    }

    fn panel_width(&self) -> usize {
        1024
    }
}

/// A caller's own distance between row numbers.
///
/// The closure gets the lower number first, and never a row and itself. If it gives a value that is negative
/// or not finite, the job fails and names the rows.
pub struct Custom<F> {
    rows: usize,
    distance: F,
    fault: OnceLock<Error>,
}

impl<F: Fn(usize, usize) -> f64 + Send + Sync> Custom<F> {
    /// A space of `rows` rows.
    pub fn new(rows: usize, distance: F) -> Result<Self> {
        require(rows <= ryvas_core::MAX_ROWS, "rows", "exceeds the limit on rows")?;
        Ok(Self { rows, distance, fault: OnceLock::new() })
    }
}

impl<F: Fn(usize, usize) -> f64 + Send + Sync> Space for Custom<F> {
    fn len(&self) -> usize {
        self.rows
    }

    fn distance(&self, a: usize, b: usize) -> f64 {
        let (first, second) = (a.min(b), a.max(b));
        let distance = if a == b { 0.0 } else { (self.distance)(first, second) };
        if (0.0..f64::INFINITY).contains(&distance) {
            return distance + 0.0;
        }
        self.fault.get_or_init(|| Error::Pair {
            first,
            second,
            problem: format!("{distance} is not a distance"),
        });
        0.0
    }

    fn check(&self) -> Result<()> {
        self.fault.get().cloned().map_or(Ok(()), Err)
    }
}

/// Another space with each distance d replaced by d / (d + t).
pub struct Bounded<'a> {
    inner: Box<dyn Space + 'a>,
    bound: f64,
}

impl<'a> Bounded<'a> {
    /// Bounds a space; `bound` is the distance that becomes one half.
    pub fn new(inner: Box<dyn Space + 'a>, bound: f64) -> Result<Self> {
        require(bound > 0.0 && bound.is_finite(), "bound", "must be above 0")?;
        Ok(Self { inner, bound })
    }
}

impl Space for Bounded<'_> {
    fn len(&self) -> usize {
        self.inner.len()
    }

    fn distance(&self, a: usize, b: usize) -> f64 {
        bounded_distance(self.inner.distance(a, b), self.bound)
    }

    fn panel<'s>(&'s self, columns: &[u32]) -> Box<dyn Panel + 's> {
        let (inner, bound, width) = (self.inner.panel(columns), self.bound, columns.len());
        Box::new(move |rows: &[u32], tile: &mut [f64]| {
            inner.fill(rows, tile);
            tile[..rows.len() * width]
                .iter_mut()
                .for_each(|distance| *distance = bounded_distance(*distance, bound));
        })
    }

    fn panel_width(&self) -> usize {
        self.inner.panel_width()
    }

    fn obeys_triangle_inequality(&self) -> bool {
        self.inner.obeys_triangle_inequality()
    }

    fn check(&self) -> Result<()> {
        self.inner.check()
    }

    fn compare(&self, a: usize, b: usize) -> Ordering {
        self.inner.compare(a, b)
    }

    fn hash(&self, row: usize) -> u64 {
        self.inner.hash(row)
    }

    fn coordinates(&self) -> Option<Coordinates<'_>> {
        let unbounded = self.inner.coordinates().filter(|inner| inner.bound.is_none())?;
        Some(Coordinates { bound: Some(self.bound), ..unbounded })
    }
}

/// Some rows of another space, numbered anew from 0. No row is copied.
pub struct Subset<'a> {
    inner: &'a dyn Space,
    chosen: Buffer<'a, u32>,
    /// The chosen rows' numbers among the points, where the inner space is a subset too.
    among_points: Option<Vec<u32>>,
}

impl<'a> Subset<'a> {
    /// The rows of `inner` with these numbers, in this order.
    pub fn new(inner: &'a dyn Space, chosen: impl Into<Buffer<'a, u32>>) -> Self {
        let chosen = chosen.into();
        let outer = inner.coordinates().and_then(|coordinates| coordinates.subset);
        let among_points = outer.map(|outer| chosen.iter().map(|&row| outer[row as usize]).collect());
        Self { inner, chosen, among_points }
    }

    fn outer(&self, rows: &[u32]) -> Vec<u32> {
        rows.iter().map(|&row| self.chosen[row as usize]).collect()
    }
}

impl Space for Subset<'_> {
    fn len(&self) -> usize {
        self.chosen.len()
    }

    fn distance(&self, a: usize, b: usize) -> f64 {
        self.inner.distance(self.chosen[a] as usize, self.chosen[b] as usize)
    }

    fn distances(&self, row: usize, others: &[u32], out: &mut [f64]) {
        self.inner.distances(self.chosen[row] as usize, &self.outer(others), out);
    }

    fn panel<'s>(&'s self, columns: &[u32]) -> Box<dyn Panel + 's> {
        let inner = self.inner.panel(&self.outer(columns));
        Box::new(move |rows: &[u32], tile: &mut [f64]| inner.fill(&self.outer(rows), tile))
    }

    fn panel_width(&self) -> usize {
        self.inner.panel_width()
    }

    fn obeys_triangle_inequality(&self) -> bool {
        self.inner.obeys_triangle_inequality()
    }

    fn coordinates(&self) -> Option<Coordinates<'_>> {
        let subset = self.among_points.as_deref().unwrap_or(&self.chosen);
        Some(Coordinates { subset: Some(subset), ..self.inner.coordinates()? })
    }

    fn check(&self) -> Result<()> {
        self.inner.check()
    }

    fn compare(&self, a: usize, b: usize) -> Ordering {
        self.inner.compare(self.chosen[a] as usize, self.chosen[b] as usize)
    }

    fn hash(&self, row: usize) -> u64 {
        self.inner.hash(self.chosen[row] as usize)
    }
}
