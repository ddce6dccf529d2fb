//! Tables: named columns whose cells stay as they were, and are parsed when they are asked for.

pub(crate) mod arff;
mod cell;
mod date;
pub(crate) mod delimited;
mod header;
mod infer;
pub(crate) mod jsonl;
mod layout;
mod number;
#[cfg(feature = "parquet")]
pub(crate) mod parquet;
pub(crate) mod split;
mod stored;
mod values;
#[cfg(feature = "workbook")]
pub(crate) mod workbook;
pub(crate) mod write;

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use ryvas_core::{Error, Result};

pub use cell::Cell;
pub(crate) use delimited::looks_delimited;
pub use values::Categories;
pub use write::{write_kept_rows, write_table};

use crate::fault::{in_file, quoted};
use crate::options::named;
use crate::{Data, Format, Input, ReadOptions};
use delimited::Delimited;
use infer::Notation;
use split::Fields;
use stored::Stored;

named! {
    /// What a column holds.
    Kind, "types" {
        /// Numbers.
        Number = "number" | "numeric",
        /// Unordered categories, yes or no, or names.
        Category = "category" | "categorical",
        /// Ordered categories. Never inferred.
        Ordinal = "ordinal",
        /// Dates, perhaps with a time of day.
        Date = "date",
        /// Sentences or longer.
        Text = "text",
        /// A list of numbers in each cell, such as an embedding.
        Vector = "vector",
        /// No value at all.
        Empty = "empty",
    }
}

#[derive(Clone)]
struct Column {
    name: String,
    kind: Kind,
    notation: Notation,
    /// Whether hardly any value repeats in the sample from which the kind was inferred.
    looks_distinct: bool,
}

impl Column {
    fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), kind: Kind::Empty, notation: Notation::default(), looks_distinct: false }
    }
}

/// The rows that one thread takes at a time, and their place in delimited text.
#[derive(Clone)]
struct Block {
    rows: Range<usize>,
    bytes: Range<usize>,
}

/// Named columns of cells.
///
/// Kinds are inferred from a sample. Delimited text stays in its file, and each call that gives values parses
/// it in one parallel pass, so ask for many columns at once. Methods that take a column panic if it is past the
/// last, as indexing does.
#[derive(Clone)]
pub struct Table {
    columns: Vec<Column>,
    /// The cells of the first columns, if they are in delimited text.
    delimited: Option<Delimited>,
    /// The cells of the other columns.
    stored: Vec<Stored>,
    blocks: Vec<Block>,
    origin: Origin,
    has_header: bool,
    path: PathBuf,
}

/// What a table remembers of its file.
#[derive(Clone)]
enum Origin {
    Other,
    /// The number of each row in its sheet.
    #[cfg(feature = "workbook")]
    Sheet(Vec<u32>),
    /// The files whose columns can be copied as they are, whatever their types.
    #[cfg(feature = "parquet")]
    Parquet(Vec<crate::source::Source>),
}

/// One row, during a pass over a table.
struct Row<'a> {
    number: usize,
    fields: &'a Fields<'a>,
    /// The number of columns that `fields` holds.
    delimited: usize,
    stored: &'a [Stored],
}

impl<'a> Row<'a> {
    #[inline]
    fn cell(&self, column: usize) -> Cell<'a> {
        match column.checked_sub(self.delimited) {
            None => Cell::Text(self.fields.get(column)),
            Some(stored) => self.stored[stored].get(self.number),
        }
    }
}

impl Table {
    /// A table of `rows` rows and no columns yet.
    pub fn new(rows: usize) -> Self {
        Self::of_stored(rows, Vec::new())
    }

    fn of_stored(rows: usize, columns: Vec<(String, Stored)>) -> Self {
        let height = ((1 << 17) / columns.iter().map(|it| it.1.width()).sum::<usize>().max(16)).max(1);
        let block = |first: usize| Block { rows: first..rows.min(first + height), bytes: 0..0 };
        let (columns, stored) = columns.into_iter().map(|(name, cells)| (Column::new(name), cells)).unzip();
        let blocks = (0..rows).step_by(height).map(block).collect();
        Self {
            columns,
            delimited: None,
            stored,
            blocks,
            origin: Origin::Other,
            has_header: true,
            path: PathBuf::new(),
        }
    }

    /// Infers the kinds, and wraps the table as what a file holds.
    fn into_input(
        mut self,
        format: Format,
        options: &ReadOptions,
        mut notices: Vec<String>,
    ) -> Result<Input> {
        notices.extend(self.infer(0..self.width(), options)?);
        Ok(Input { notices, ..Input::new(Data::Table(self), format) })
    }

    /// Appends a column, and infers its kind. If its name is taken, `_2` or a later number is added to it.
    pub fn push_column<'a, C: Into<Cell<'a>>>(
        &mut self,
        name: &str,
        cells: impl IntoIterator<Item = C>,
    ) -> Result<()> {
        let mut stored = Stored::default();
        cells.into_iter().for_each(|cell| stored.push(cell.into()));
        self.push_stored(name, stored)
    }

    fn push_stored(&mut self, name: &str, cells: Stored) -> Result<()> {
        if cells.len() != self.len() {
            let (name, count, rows) = (quoted(name), cells.len(), self.len());
            return Err(Error::input(format!("the column {name} has {count} cells for {rows} rows")));
        }
        let name =
            free_name(name, |name| self.columns.iter().any(|column| column.name.eq_ignore_ascii_case(name)));
        self.columns.push(Column::new(name));
        self.stored.push(cells);
        self.infer(self.width() - 1..self.width(), &ReadOptions::default()).map(drop)
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.blocks.last().map_or(0, |block| block.rows.end)
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// Whether the file named the columns. If not, they are `column1` onwards.
    pub fn has_header(&self) -> bool {
        self.has_header
    }

    /// A column's name. It may be empty, or the same as another's.
    pub fn name(&self, column: usize) -> &str {
        &self.columns[column].name
    }

    /// What a column holds.
    pub fn kind(&self, column: usize) -> Kind {
        self.columns[column].kind
    }

    /// Overrides the inferred kind.
    pub fn set_kind(&mut self, column: usize, kind: Kind) {
        self.columns[column].kind = kind;
    }

    /// The file that the table came from; empty if there is none.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn set_path(&mut self, path: &Path) {
        self.path = path.into();
    }

    /// Finds a column by its name, by its name in another letter case or spacing, or by its number from 1.
    pub fn find(&self, wanted: &str) -> Result<usize> {
        let folded = |name: &str| name.to_lowercase().replace(['_', '-', ' ', '\u{a0}'], "");
        let matching = |is_match: &dyn Fn(&str) -> bool| -> Vec<usize> {
            (0..self.width()).filter(|&column| is_match(self.name(column))).collect()
        };
        let number = wanted.trim().parse().ok().filter(|number| (1..=self.width()).contains(number));
        let found = match (matching(&|name| name == wanted.trim()), number) {
            (exact, _) if !exact.is_empty() => exact,
            (_, Some(number)) => vec![number - 1],
            _ => matching(&|name| folded(name) == folded(wanted)),
        };
        let problem = match found[..] {
            [column] => return Ok(column),
            [first, second, ..] => {
                format!(
                    "columns {} and {} are both named {}; give its number",
                    first + 1,
                    second + 1,
                    quoted(wanted)
                )
            }
            [] => {
                let names: Vec<&str> = self.columns.iter().take(30).map(|column| &*column.name).collect();
                let more = if self.width() > names.len() { ", ..." } else { "" };
                format!("there is no column {}; the columns are {}{more}", quoted(wanted), names.join(", "))
            }
        };
        Err(in_file(&self.path, problem))
    }

    /// Where a user finds a row in the file: "line 14", "row 3 of the sheet" or "record 7", counting from 1.
    pub fn locate(&self, row: usize) -> String {
        let mut line = None;
        if let Some(delimited) = &self.delimited
            && let Some(block) = self.blocks.iter().find(|block| block.rows.contains(&row))
        {
            let mut start = None;
            let _ = self.visit(block, row + 1 - block.rows.start, &mut |row| {
                start = Some(block.bytes.start + row.fields.splitter.record.start);
                Ok(())
            });
            line = start.map(|start| delimited.text.line_number(start));
        }
        match (line, &self.origin) {
            (Some(line), _) => format!("line {line}"),
            #[cfg(feature = "workbook")]
            (_, Origin::Sheet(numbers)) if row < numbers.len() => {
                format!("row {} of the sheet", numbers[row])
            }
            _ => format!("record {}", row + 1),
        }
    }

    /// Delimited text as consecutive tables of at least `rows` rows each but the last, which share the file and
    /// still name its lines. A table that holds its cells in memory gives none.
    pub fn batches(&self, rows: usize) -> Vec<Self> {
        if self.delimited.is_none() || !self.stored.is_empty() {
            return Vec::new();
        }
        let mut runs: Vec<Vec<Block>> = Vec::new();
        for block in &self.blocks {
            let (len, bytes) = (block.rows.len(), block.bytes.clone());
            match runs.last_mut().map(|run| (run[run.len() - 1].rows.end, run)) {
                Some((end, run)) if end < rows => run.push(Block { rows: end..end + len, bytes }),
                _ => runs.push(vec![Block { rows: 0..len, bytes }]),
            }
        }
        let empty = Self { blocks: Vec::new(), ..self.clone() };
        runs.into_iter().map(|blocks| Self { blocks, ..empty.clone() }).collect()
    }

    /// The cells of the first rows, as text.
    pub fn head(&self, rows: usize) -> Result<Vec<Vec<String>>> {
        let mut head = Vec::new();
        for block in self.blocks.iter().take_while(|block| block.rows.start < rows) {
            self.visit(block, rows - block.rows.start, &mut |row| {
                head.push((0..self.width()).map(|column| row.cell(column).to_string()).collect());
                Ok(())
            })?;
        }
        Ok(head)
    }

    /// Passes the first `limit` rows of a block to `each`.
    fn visit(&self, block: &Block, limit: usize, each: &mut dyn FnMut(&Row<'_>) -> Result<()>) -> Result<()> {
        let (delimited, stored) = (self.width() - self.stored.len(), &self.stored[..]);
        let mut numbers = block.rows.clone().take(limit);
        let Some(source) = &self.delimited else {
            let fields = &Fields::new("");
            return numbers.try_for_each(|number| each(&Row { number, fields, delimited, stored }));
        };
        let mut fields = Fields::new(source.text.str(block.bytes.clone())?);
        for number in numbers {
            source.next_row(&mut fields, block.bytes.start)?;
            each(&Row { number, fields: &fields, delimited, stored })?;
        }
        source.text.source.release(block.bytes.clone());
        Ok(())
    }

    /// How messages refer to a column.
    fn label(&self, column: usize) -> String {
        match self.name(column) {
            name if name.is_empty() || !self.has_header => format!("column {}", column + 1),
            name => format!("column {}", quoted(name)),
        }
    }

    #[cold]
    fn cell_fault(&self, row: usize, column: usize, problem: impl fmt::Display) -> Error {
        in_file(&self.path, format!("{}, {}: {problem}", self.locate(row), self.label(column)))
    }
}

/// `name`, or the first of `name_2`, `name_3` and so on that is not taken.
fn free_name(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut free = name.to_owned();
    for number in 2u64.. {
        if !is_taken(&free) {
            break;
        }
        free = format!("{name}_{number}");
    }
    free
}

impl fmt::Debug for Table {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let columns: Vec<_> = self.columns.iter().map(|column| (&column.name, column.kind)).collect();
        formatter.debug_struct("Table").field("rows", &self.len()).field("columns", &columns).finish()
    }
}
