//! Columns of lists of floats, decoded straight into one matrix.
//!
//! A file often has one row group, so the work is split by pages. Each entry of a page has a known place in
//! the matrix, and the lists are told apart afterwards.

use std::sync::Arc;

use parquet::basic::{LogicalType, Type as Physical};
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::{DataType, DoubleType, FixedLenByteArray, FixedLenByteArrayType, FloatType};
use parquet::errors::Result as ParquetResult;
use parquet::file::reader::FileReader;
use parquet::schema::types::ColumnDescriptor;
use ryvas_core::{Real, Result};

use super::{Reader, schema_of, unreadable};
use crate::Cell;
use crate::fault::damaged;
use crate::limits::check_cells;
use crate::parallel::{pieces, try_map};
use crate::table::stored::{Stored, Vectors};

/// The fewest entries in a part.
const MIN_ENTRIES: usize = 1 << 18;

pub(super) fn are_in(leaf: &ColumnDescriptor) -> bool {
    let is_float = matches!(leaf.physical_type(), Physical::FLOAT | Physical::DOUBLE)
        || leaf.logical_type_ref() == Some(&LogicalType::Float16);
    is_float && leaf.max_rep_level() == 1 && leaf.path().parts().len() <= 3
}

pub(super) fn read(files: &[Reader], leaf: usize, rows: usize) -> Result<Stored> {
    let half = |bytes: &FixedLenByteArray| {
        bytes.data().try_into().map_or(f32::NAN, |it| half::f16::from_le_bytes(it).into())
    };
    match schema_of(&files[0]).column(leaf).physical_type() {
        Physical::DOUBLE => {
            decode::<DoubleType, f64>(files, leaf, |value| *value)?
                .into_stored(rows, Stored::Vectors, |it| Cell::Vector(it))
        }
        Physical::FLOAT => decode::<FloatType, f32>(files, leaf, |value| *value)?.into_stored(
            rows,
            Stored::Vectors32,
            |it| Cell::Vector32(it),
        ),
        _ => decode::<FixedLenByteArrayType, f32>(files, leaf, half)?.into_stored(
            rows,
            Stored::Vectors32,
            |it| Cell::Vector32(it),
        ),
    }
}

/// A run of data pages in a column chunk.
#[derive(Clone, Copy)]
struct Part<'a> {
    file: &'a Reader,
    group: usize,
    first_page: usize,
    pages: usize,
    /// The position of its first entry in the whole column.
    start: usize,
    entries: usize,
}

/// One value for each entry of a column. A null or empty list takes one entry too.
struct Entries<T> {
    values: Vec<T>,
    /// Where each list starts, and whether it has items.
    lists: Vec<(usize, bool)>,
}

fn find_parts(files: &[Reader], leaf: usize) -> ParquetResult<Vec<Part<'_>>> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for (file, group) in
        files.iter().flat_map(|file| (0..file.num_row_groups()).map(move |group| (file, group)))
    {
        let claimed = file.metadata().row_group(group).column(leaf).num_values() as usize;
        let mut pages = file.get_row_group(group)?.get_column_page_reader(leaf)?;
        let (mut part, end) =
            (Part { file, group, first_page: 0, pages: 0, start, entries: 0 }, start + claimed);
        while let Some(page) = pages.peek_next_page()? {
            if !page.is_dict {
                // No more than the footer claims, which has passed the limits.
                let entries = page.num_levels.unwrap_or(0).min(end - start);
                (part.pages, part.entries, start) = (part.pages + 1, part.entries + entries, start + entries);
            }
            pages.skip_next_page()?;
            // Each part walks over the headers of all earlier pages, so there is only one for each thread.
            if part.entries >= (claimed / rayon::current_num_threads()).max(MIN_ENTRIES) {
                parts.push(part);
                part = Part { first_page: part.first_page + part.pages, pages: 0, start, entries: 0, ..part };
            }
        }
        parts.push(part);
    }
    Ok(parts)
}

fn decode<D: DataType, T: Real>(
    files: &[Reader],
    leaf: usize,
    convert: impl Fn(&D::T) -> T + Sync,
) -> Result<Entries<T>> {
    let about = schema_of(&files[0]).column(leaf);
    let (of_item, of_value) = (about.repeated_ancestor_def_level(), about.max_def_level());
    let parts = find_parts(files, leaf).map_err(unreadable)?;
    let mut values = vec![T::ZERO; parts.iter().map(|part| part.entries).sum()];
    let outs = pieces(&mut values, parts.iter().map(|part| part.entries));
    let lists = try_map(parts.iter().zip(outs), |(part, mut out)| {
        let all = part
            .file
            .get_row_group(part.group)
            .and_then(|it| it.get_column_page_reader(leaf))
            .map_err(unreadable)?;
        let pages = PageRun { all, to_skip: part.first_page, left: part.pages };
        let mut reader = ColumnReaderImpl::<D>::new(about.clone(), Box::new(pages));
        let (mut definitions, mut repetitions, mut batch, mut lists) = (vec![], vec![], vec![], vec![]);
        while !out.is_empty() {
            let start = part.start + part.entries - out.len();
            reader
                .read_records(32, Some(&mut definitions), Some(&mut repetitions), &mut batch)
                .map_err(unreadable)?;
            let filled = out.split_off_mut(..definitions.len()).filter(|it| !it.is_empty());
            let filled = filled.ok_or_else(|| damaged("a page does not hold what it claims"))?;
            if batch.len() == filled.len() {
                filled.iter_mut().zip(&batch).for_each(|(out, value)| *out = convert(value));
            } else {
                let mut present = batch.iter().map(&convert);
                for (out, &level) in filled.iter_mut().zip(&definitions) {
                    *out = (level == of_value)
                        .then(|| present.next())
                        .flatten()
                        .unwrap_or(T::from_f64(f64::NAN));
                }
            }
            for (first, levels) in (0..).step_by(32).zip(repetitions.chunks(32)) {
                // Most runs start no list, which a vectorised test shows.
                if levels.iter().fold(1, |all, level| all & level) == 0 {
                    let starts = (first..).zip(levels).filter(|(_, level)| **level == 0);
                    lists.extend(starts.map(|(at, _)| (start + at, definitions[at] >= of_item)));
                }
            }
            definitions.clear();
            repetitions.clear();
            batch.clear();
        }
        Ok(lists)
    })?;
    Ok(Entries { values, lists: lists.concat() })
}

impl<T: Real> Entries<T> {
    fn get(&self, row: usize) -> Option<&[T]> {
        let ((start, has_items), end) =
            (self.lists[row], self.lists.get(row + 1).map_or(self.values.len(), |next| next.0));
        has_items.then(|| &self.values[start..end])
    }

    /// A matrix if all lists are of one length, and otherwise a cell for each.
    fn into_stored(
        self,
        rows: usize,
        matrix: fn(Vectors<T>) -> Stored,
        cell: fn(&[T]) -> Cell<'_>,
    ) -> Result<Stored> {
        if self.lists.len() != rows || self.lists.first().is_some_and(|first| first.0 > 0) {
            return Err(damaged(format!("it claims {rows} rows, but has {} lists", self.lists.len())));
        }
        let mut lengths = (0..rows).filter_map(|row| self.get(row)).map(<[T]>::len);
        let Some(width) = lengths.next().filter(|&width| lengths.all(|length| length == width)) else {
            let mut cells = Stored::default();
            (0..rows).for_each(|row| cells.push(self.get(row).map_or(Cell::Empty, cell)));
            return Ok(cells);
        };
        check_cells(rows, width, self.values.len())?;
        let missing: Vec<usize> = (0..rows).filter(|&row| self.get(row).is_none()).collect();
        let absent = vec![T::from_f64(f64::NAN); width];
        let values = match missing.is_empty() {
            true => self.values,
            false => (0..rows).map(|row| self.get(row).unwrap_or(&absent)).collect::<Vec<_>>().concat(),
        };
        Ok(matrix(Vectors { values: Arc::new(values), width, missing }))
    }
}

/// A chunk's dictionary, if it has one, and then some of its data pages.
struct PageRun {
    all: Box<dyn PageReader>,
    to_skip: usize,
    left: usize,
}

impl PageReader for PageRun {
    fn peek_next_page(&mut self) -> ParquetResult<Option<PageMetadata>> {
        loop {
            match self.all.peek_next_page()? {
                Some(page) if !page.is_dict && self.to_skip > 0 => self.all.skip_next_page()?,
                page => return Ok(page.filter(|_| self.left > 0)),
            }
            self.to_skip -= 1;
        }
    }

    fn get_next_page(&mut self) -> ParquetResult<Option<Page>> {
        let Some(page) = self.peek_next_page()? else { return Ok(None) };
        self.left -= usize::from(!page.is_dict);
        self.all.get_next_page()
    }

    fn skip_next_page(&mut self) -> ParquetResult<()> {
        self.get_next_page().map(drop)
    }
}

impl Iterator for PageRun {
    type Item = ParquetResult<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}
