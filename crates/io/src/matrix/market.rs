//! Matrix Market files, in every layout and symmetry.

use ryvas_core::{Dense, Edge, Error, Result, Sparse};

use super::npy::COMPLEX;
use super::sparse::from_cells;
use crate::fault::damaged;
use crate::graph::Stamp;
use crate::limits::{declared_rows, declared_width};
use crate::lines::{Lines, Text};
use crate::{Format, Input, ReadOptions};

/// What the banner and the line of sizes say.
struct Header {
    rows: usize,
    width: usize,
    /// The number of cells in the coordinate layout; none in the array layout.
    cells: Option<u64>,
    has_values: bool,
    /// What a value is multiplied by across the diagonal, where only one triangle is stored.
    mirror: Option<f64>,
}

pub(crate) fn read(text: &Text, options: &ReadOptions) -> Result<Input> {
    let mut lines = text.all_lines();
    let header = Header::read(&mut lines, text.len())?;
    let Some(count) = header.cells else {
        return Ok(Input::of_rows(header.array(text, lines.at)?, Format::Mtx));
    };
    let cells = header.cells(text, lines.at, count)?;
    match Stamp::read(text, b'%')? {
        Some(stamp) => {
            let cells = cells.rows.iter().zip(&cells.columns).zip(&cells.values);
            let edges: Vec<_> =
                cells.map(|((&source, &target), &weight)| Edge { source, target, weight }).collect();
            stamp.into_input(&edges, Format::Mtx, options)
        }
        None => Ok(Input::of_rows(header.sparse(cells)?, Format::Mtx)),
    }
}

#[derive(Default)]
struct Cells {
    rows: Vec<u32>,
    columns: Vec<u32>,
    values: Vec<f64>,
}

impl Cells {
    fn push(&mut self, row: u32, column: u32, value: f64) {
        self.rows.push(row);
        self.columns.push(column);
        self.values.push(value);
    }
}

impl Header {
    fn read(lines: &mut Lines<'_>, file_bytes: usize) -> Result<Self> {
        let banner =
            lines.find(|line| line.first().is_some()).map_or(Ok(""), |line| line.str())?.to_lowercase();
        let words: Vec<&str> = banner.split_whitespace().take(6).collect();
        let ["%%matrixmarket", "matrix", layout @ ("coordinate" | "array"), field, symmetry] = words[..]
        else {
            return Err(Error::input(
                "it does not start like \"%%MatrixMarket matrix coordinate real general\"",
            ));
        };
        let has_values = match field {
            "real" | "double" | "integer" | "unsigned-integer" => true,
            "pattern" if layout == "coordinate" => false,
            "complex" => return Err(Error::input(COMPLEX)),
            _ => return Err(Error::input(format!("its banner has the unknown field {field:?}"))),
        };
        let mirror = match symmetry {
            "general" => None,
            "symmetric" | "hermitian" => Some(1.0),
            "skew-symmetric" => Some(-1.0),
            _ => return Err(Error::input(format!("its banner has the unknown symmetry {symmetry:?}"))),
        };
        let mut sizes = lines.next_filled(b'%').ok_or_else(|| damaged("it has no line of sizes"))?;
        let (rows, width) = (declared_rows(sizes.integer()?, file_bytes)?, declared_width(sizes.integer()?)?);
        let cells = (layout == "coordinate").then(|| sizes.integer()).transpose()?;
        sizes.finish()?;
        if mirror.is_some() && rows != width {
            return Err(sizes.fault("a symmetric matrix must be square"));
        }
        Ok(Self { rows, width, cells, has_values, mirror })
    }

    fn cells(&self, text: &Text, start: usize, count: u64) -> Result<Cells> {
        let parse = |mut lines: Lines<'_>| {
            let mut cells = Cells::default();
            while let Some(mut line) = lines.next_filled(b'%') {
                let (row, column) = (line.position(self.rows, "row")?, line.position(self.width, "column")?);
                cells.push(row, column, if self.has_values { line.number()? } else { 1.0 });
                line.finish()?;
            }
            Ok(cells)
        };
        let mut all = Cells::default();
        text.parse_blocks(start, parse, |cells| {
            all.rows.extend(cells.rows);
            all.columns.extend(cells.columns);
            all.values.extend(cells.values);
            Ok(())
        })?;
        check_count(all.values.len(), count)?;
        Ok(all)
    }

    fn sparse(&self, mut cells: Cells) -> Result<Sparse<'static, f64>> {
        if let Some(sign) = self.mirror {
            for at in 0..cells.values.len() {
                if cells.rows[at] != cells.columns[at] {
                    cells.push(cells.columns[at], cells.rows[at], sign * cells.values[at]);
                }
            }
        }
        from_cells(self.rows, self.width, &cells.rows, &cells.columns, &cells.values)
    }

    /// The array layout lists column after column, from the diagonal down if it is symmetric.
    fn array(&self, text: &Text, start: usize) -> Result<Dense<'static, f64>> {
        let listed = read_numbers(text, start)?;
        let (rows, width) = (self.rows, self.width);
        let is_skew = self.mirror == Some(-1.0);
        let count = match self.mirror {
            None => rows as u64 * width as u64,
            Some(_) => ryvas_core::condensed_len(rows + usize::from(!is_skew)),
        };
        check_count(listed.len(), count)?;
        let first_row = |column: usize| if self.mirror.is_some() { column + usize::from(is_skew) } else { 0 };
        let places = (0..width).flat_map(|column| (first_row(column)..rows).map(move |row| (row, column)));
        let mut values = vec![0.0; rows * width];
        for (value, (row, column)) in listed.into_iter().zip(places) {
            if let Some(sign) = self.mirror {
                values[column * width + row] = sign * value;
            }
            values[row * width + column] = value;
        }
        Dense::new(values, width)
    }
}

/// Every number from `start` on, whatever the lines.
pub(super) fn read_numbers(text: &Text, start: usize) -> Result<Vec<f64>> {
    let parse = |mut lines: Lines<'_>| {
        let mut numbers = Vec::new();
        while let Some(mut line) = lines.next_filled(b'%') {
            while line.has_more() {
                numbers.push(line.number()?);
            }
        }
        Ok(numbers)
    };
    let mut all = Vec::new();
    text.parse_blocks(start, parse, |numbers| {
        all.extend(numbers);
        Ok(())
    })?;
    Ok(all)
}

pub(super) fn check_count(found: usize, claimed: u64) -> Result<()> {
    if found as u64 != claimed {
        return Err(damaged(format!("its header claims {claimed} values, but it has {found}")));
    }
    Ok(())
}
