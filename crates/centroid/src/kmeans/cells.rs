//! A small stand-in for many rows of few columns: the means of cells that hold near rows.
//!
//! Unlike a sample it has no chance in it. The error of any centres on the cells differs from that on the rows
//! by a constant, and by a little where a boundary runs through a cell.

use std::collections::BinaryHeap;
use std::ops::Range;

use ryvas_core::{Dense, Result};

use super::points::Points;

/// The most columns in which a few hundred cells are fine enough.
pub(super) const MAX_WIDTH: usize = 3;

#[derive(Clone, Copy)]
struct Row {
    place: [f64; MAX_WIDTH],
    weight: f64,
}

struct Cell {
    span: Range<usize>,
    mean: Row,
    /// The squared error along each column.
    errors: [f64; MAX_WIDTH],
}

/// At most `count` cells, made by cutting the cell of greatest error through its mean, again and again.
pub(super) fn cells(points: &Points<'_>, count: usize) -> Result<Points<'static>> {
    let row = |row: usize| {
        let mut place = [0.0; MAX_WIDTH];
        points.add_to(&mut place[..points.width()], row, 1.0);
        Row { place, weight: points.weight(row) }
    };
    let mut rows: Vec<Row> = (0..points.len()).map(row).filter(|row| row.weight > 0.0).collect();
    let mut cells = vec![Cell::new(&rows, 0..rows.len())];
    // Errors are not negative, so they order as their bits do.
    let entry = |cells: &[Cell], at: usize| (cells[at].errors.iter().sum::<f64>().to_bits(), at);
    let mut queue = BinaryHeap::from([entry(&cells, 0)]);
    while let Some((_, at)) = queue.pop().filter(|_| cells.len() < count) {
        let (span, middle) = (cells[at].span.clone(), cells[at].cut(&mut rows));
        if span.start < middle && middle < span.end {
            cells[at] = Cell::new(&rows, span.start..middle);
            cells.push(Cell::new(&rows, middle..span.end));
            queue.extend([entry(&cells, at), entry(&cells, cells.len() - 1)]);
        }
    }
    let values: Vec<f64> =
        cells.iter().flat_map(|cell| &cell.mean.place[..points.width()]).copied().collect();
    Ok(points.stand_in(
        Dense::new(values, points.width())?.into(),
        cells.iter().map(|cell| cell.mean.weight).collect(),
        None,
    ))
}

impl Cell {
    fn new(rows: &[Row], span: Range<usize>) -> Self {
        let (anchor, mut weight) = (rows[span.start].place, 0.0);
        let (mut sums, mut squares) = ([0.0; MAX_WIDTH], [0.0; MAX_WIDTH]);
        for row in &rows[span.clone()] {
            weight += row.weight;
            for column in 0..MAX_WIDTH {
                let offset = row.place[column] - anchor[column];
                sums[column] += offset * row.weight;
                squares[column] += offset * offset * row.weight;
            }
        }
        let place = std::array::from_fn(|column| anchor[column] + sums[column] / weight);
        let errors =
            std::array::from_fn(|column| (squares[column] - sums[column] / weight * sums[column]).abs());
        Self { span, mean: Row { place, weight }, errors }
    }

    /// Puts first the rows below the mean in the column of greatest error, and gives where the others start.
    fn cut(&self, rows: &mut [Row]) -> usize {
        let column = (0..MAX_WIDTH).max_by(|&a, &b| self.errors[a].total_cmp(&self.errors[b])).unwrap_or(0);
        let mut middle = self.span.start;
        for at in self.span.clone() {
            let is_below = rows[at].place[column] < self.mean.place[column];
            rows.swap(at, middle);
            middle += usize::from(is_below);
        }
        middle
    }
}
