use std::cmp::Ordering;

use ryvas_core::{Result, Rows};

use crate::{Coordinates, Metric};

/// Rows bound to a distance. Every algorithm that needs only distances takes a `&dyn Space`.
///
/// A distance is finite, at least 0 and symmetric, and has the same bits whichever of [`Space::distance`],
/// [`Space::distances`] and [`Space::panel`] computes it, at any SIMD level.
pub trait Space: Send + Sync {
    /// The number of rows.
    fn len(&self) -> usize;

    /// Whether there are no rows.
    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The distance between two rows.
    fn distance(&self, a: usize, b: usize) -> f64;

    /// The distance from `row` to each of `others`, for rows that are visited once.
    fn distances(&self, row: usize, others: &[u32], out: &mut [f64]) {
        for (distance, &other) in out.iter_mut().zip(others) {
            *distance = self.distance(row, other as usize);
        }
    }

    /// Lays out some rows as the columns of many tiles.
    fn panel<'s>(&'s self, columns: &[u32]) -> Box<dyn Panel + 's> {
        unprepared(self, columns)
    }

    /// The number of columns at which a panel works best.
    fn panel_width(&self) -> usize {
        256
    }

    /// Whether no detour is shorter than the direct distance, to rounding.
    fn obeys_triangle_inequality(&self) -> bool {
        false
    }

    /// The rows and their metric, unless the space is a matrix, a closure, or made from another space.
    fn content(&self) -> Option<(&Rows<'_>, Metric)> {
        None
    }

    /// The rows as points whose distance under a norm rises with the space's own, if they are such.
    fn coordinates(&self) -> Option<Coordinates<'_>> {
        None
    }

    /// Fails if a caller's closure has given a value that is not a distance. Call it once the work is done.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// Orders two rows by content, which breaks ties. Identical rows are equal; so are, without content, only
    /// a row and itself.
    fn compare(&self, a: usize, b: usize) -> Ordering {
        a.cmp(&b)
    }

    /// A hash on which rows agree if they [compare](Space::compare) equal.
    fn hash(&self, row: usize) -> u64 {
        row as u64
    }
}

/// Columns that are laid out for vector instructions.
pub trait Panel: Send + Sync {
    /// Fills `tile`, row after row, with the distances from `rows` to the panel's columns.
    fn fill(&self, rows: &[u32], tile: &mut [f64]);
}

impl<F: Fn(&[u32], &mut [f64]) + Send + Sync> Panel for F {
    fn fill(&self, rows: &[u32], tile: &mut [f64]) {
        self(rows, tile);
    }
}

/// A panel that computes its distances one row at a time.
pub(crate) fn unprepared<'s, S: Space + ?Sized>(space: &'s S, columns: &[u32]) -> Box<dyn Panel + 's> {
    let columns = columns.to_vec();
    Box::new(move |rows: &[u32], tile: &mut [f64]| {
        for (&row, out) in rows.iter().zip(tile.chunks_mut(columns.len().max(1))) {
            space.distances(row as usize, &columns, out);
        }
    })
}
