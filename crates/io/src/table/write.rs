//! Tables written out: delimited text and JSON Lines here, and the types that the other formats share.

use std::io;

use chrono::NaiveDate;
use foldhash::HashSet;
use ryvas_core::{Error, Result};

use super::cell::{is_missing, is_missing_number};
use super::{Cell, Kind, Row, Table, free_name};
use crate::parallel::try_map;
use crate::target::{Sink, write_blocks};
use crate::{DecimalMark, Format, Target};

/// Writes a table with a header, as CSV, TSV, JSON Lines, Parquet or a workbook.
pub fn write_table(target: &Target, table: &Table) -> Result<()> {
    write(target, table, None)
}

/// Writes the rows to `keep`: byte for byte, if the table is delimited text of the target's kind.
pub fn write_kept_rows(target: &Target, table: &Table, keep: &[bool]) -> Result<()> {
    if keep.len() != table.len() {
        return Err(Error::input("each row must be either kept or not"));
    }
    let is_same_format = target.table_format() == Some(Format::of_path(&table.path).unwrap_or(Format::Csv));
    match (&table.delimited, table.blocks.first()) {
        (Some(delimited), Some(first)) if table.stored.is_empty() && is_same_format => target.write(|out| {
            out.write_all(&delimited.text.source[..first.bytes.start])?;
            table.write_each(out, Some(keep), &|row, text, _| text.push_str(row.fields.raw()))
        }),
        _ => write(target, table, Some(keep)),
    }
}

fn write(target: &Target, table: &Table, keep: Option<&[bool]>) -> Result<()> {
    match target.table_format() {
        Some(Format::Csv) => target.write(|out| table.write_delimited(out, ',', keep)),
        Some(Format::Tsv) => target.write(|out| table.write_delimited(out, '\t', keep)),
        Some(Format::Jsonl) => {
            let types = table.types()?;
            target.write(|out| table.write_json(out, &types, keep, target.extension() == "json"))
        }
        #[cfg(feature = "parquet")]
        Some(Format::Parquet) => super::parquet::write(target, table, keep),
        #[cfg(feature = "workbook")]
        Some(Format::Xlsx) => super::workbook::write(target, table, keep),
        Some(format) => Err(crate::input::not_built_in(format)),
        None => Err(target.unsuited("a table", ".csv, .tsv, .jsonl, .parquet or .xlsx")),
    }
}

/// Appends a field, in quotes if it needs them.
pub(crate) fn write_field(field: &str, delimiter: char, out: &mut String) {
    let is_special = |byte: u8| matches!(byte, b'"' | b'\n' | b'\r') | (byte == delimiter as u8);
    if field.bytes().fold(field.starts_with(['#', '%']), |found, byte| found | is_special(byte)) {
        out.extend(["\"", &field.replace('"', "\"\""), "\""]);
    } else {
        out.push_str(field);
    }
}

/// The one type that holds every cell of a column, for formats that have types.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Type {
    Empty,
    Bool,
    Integer,
    Float32,
    Float,
    Date,
    Timestamp,
    Vector32,
    Vector,
    Text,
}

impl Type {
    fn of(cell: Cell<'_>) -> Self {
        match cell {
            Cell::Empty => Self::Empty,
            Cell::Bool(_) => Self::Bool,
            Cell::Integer(_) => Self::Integer,
            Cell::Float32(_) => Self::Float32,
            Cell::Float(_) => Self::Float,
            Cell::Date(_) => Self::Date,
            Cell::Timestamp(_) => Self::Timestamp,
            Cell::Vector32(_) => Self::Vector32,
            Cell::Vector(_) => Self::Vector,
            Cell::Json(text)
                if super::values::list_items(text)
                    .is_some_and(|mut items| items.all(|item| item.is_some())) =>
            {
                Self::Vector
            }
            Cell::Text(_) | Cell::Json(_) => Self::Text,
        }
    }

    fn join(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Empty, only) | (only, Self::Empty) => only,
            (Self::Integer | Self::Float32 | Self::Float, Self::Integer | Self::Float32 | Self::Float) => {
                Self::Float
            }
            (Self::Date | Self::Timestamp, Self::Date | Self::Timestamp) => Self::Timestamp,
            _ => Self::Text,
        }
    }
}

impl Table {
    /// The value that a field of delimited text spells, if that loses nothing. `007` and `5 kg` stay text.
    fn spelled<'a>(&self, column: usize, field: &'a str) -> Cell<'a> {
        let (text, about) = (field.trim(), &self.columns[column]);
        let digits = text.strip_prefix('-').unwrap_or(text).as_bytes();
        let is_padded = matches!(digits, [b'0', b'0'..=b'9', ..] | [b'+', ..]);
        let value = match about.kind {
            Kind::Number | Kind::Date if is_missing_number(text) => Some(Cell::Empty),
            _ if is_missing(text) => Some(Cell::Empty),
            Kind::Date => text
                .parse()
                .ok()
                .filter(|_| text.len() == 10)
                .map(|it: NaiveDate| Cell::Date(it.to_epoch_days())),
            Kind::Vector => Some(Cell::Json(text)).filter(|_| serde_json::from_str::<Vec<f64>>(text).is_ok()),
            _ if is_padded => None,
            _ if digits.iter().all(u8::is_ascii_digit) => text.parse().ok().map(Cell::Integer),
            Kind::Number => {
                let (mark, other) =
                    if about.notation.decimal == Some(DecimalMark::Comma) { (',', '.') } else { ('.', ',') };
                let plain = (!text.contains(other)).then(|| text.replace(mark, "."));
                plain
                    .and_then(|plain| plain.parse().ok())
                    .filter(|value: &f64| value.is_finite())
                    .map(Cell::Float)
            }
            _ => text.to_ascii_lowercase().parse().ok().map(Cell::Bool),
        };
        value.unwrap_or(Cell::Text(field))
    }

    /// A cell for a format that has types, in a column of this type.
    pub(super) fn typed<'a>(&self, row: &Row<'a>, column: usize, of_column: Type) -> Cell<'a> {
        match row.cell(column) {
            Cell::Text("") if column < row.delimited => Cell::Empty,
            Cell::Text(field) if column < row.delimited && of_column != Type::Text => {
                self.spelled(column, field)
            }
            cell => cell,
        }
    }

    pub(super) fn types(&self) -> Result<Vec<Type>> {
        // A float holds whole numbers exactly only up to 2^53, so greater ones among fractions must stay text.
        let parts = try_map(&self.blocks, |block| {
            let mut types = vec![(Type::Empty, false); self.width()];
            self.visit(block, usize::MAX, &mut |row| {
                for (column, (so_far, is_long)) in
                    types.iter_mut().enumerate().filter(|it| it.1.0 != Type::Text)
                {
                    let cell = self.typed(row, column, Type::Empty);
                    *so_far = so_far.join(Type::of(cell));
                    *is_long |= matches!(cell, Cell::Integer(value) if value.unsigned_abs() > 1 << 53);
                }
                Ok(())
            })?;
            Ok(types)
        })?;
        let of_column =
            |column: usize| match parts.iter().fold(Type::Empty, |all, part| all.join(part[column].0)) {
                Type::Float if parts.iter().any(|part| part[column].1) => Type::Text,
                Type::Empty => Type::Text,
                other => other,
            };
        Ok((0..self.width()).map(of_column).collect())
    }

    /// The names, with none empty or repeated.
    pub(super) fn distinct_names(&self) -> Vec<String> {
        let mut taken: HashSet<String> = HashSet::default();
        let mut distinct = |column: usize| {
            let name = match self.name(column) {
                "" => format!("column{}", column + 1),
                name if taken.contains(name) => format!("{name}_{}", column + 1),
                name => name.into(),
            };
            let name = free_name(&name, |name| taken.contains(name));
            taken.insert(name.clone());
            name
        };
        (0..self.width()).map(&mut distinct).collect()
    }

    /// Writes what `format` makes of each kept row, given a string for scratch work.
    fn write_each(
        &self,
        out: Sink<'_>,
        keep: Option<&[bool]>,
        format: &(dyn Fn(&Row<'_>, &mut String, &mut String) + Sync),
    ) -> io::Result<()> {
        write_blocks(out, self.blocks.len(), &|block, text| {
            let mut scratch = String::new();
            self.visit(&self.blocks[block], usize::MAX, &mut |row| {
                if keep.is_none_or(|keep| keep[row.number]) {
                    format(row, text, &mut scratch);
                }
                Ok(())
            })
        })
    }

    fn write_delimited(&self, out: Sink<'_>, delimiter: char, keep: Option<&[bool]>) -> io::Result<()> {
        let end_field = |column: usize, text: &mut String| {
            text.push(if column + 1 < self.width() { delimiter } else { '\n' })
        };
        let mut header = String::new();
        for column in 0..self.width() {
            write_field(self.name(column), delimiter, &mut header);
            end_field(column, &mut header);
        }
        out.write_all(header.as_bytes())?;
        let is_copy = |text: &super::Delimited| text.delimiter.byte() == Some(delimiter as u8);
        let may_copy = self.delimited.as_ref().is_some_and(is_copy);
        self.write_each(out, keep, &|row, text, scratch| {
            let mut first = 0;
            if let Some(line) = row.fields.plain(row.delimited).filter(|_| may_copy) {
                text.push_str(line);
                first = row.delimited;
                end_field(first - 1, text);
            }
            for column in first..self.width() {
                match row.cell(column).text(scratch) {
                    "" if self.width() == 1 => text.push_str("\"\""),
                    field => write_field(field, delimiter, text),
                }
                end_field(column, text);
            }
        })
    }

    fn write_json(
        &self,
        out: Sink<'_>,
        types: &[Type],
        keep: Option<&[bool]>,
        is_array: bool,
    ) -> io::Result<()> {
        let keys: Vec<String> =
            self.distinct_names().iter().map(serde_json::to_string).collect::<Result<_, _>>()?;
        let last = (0..self.len()).rfind(|&row| keep.is_none_or(|keep| keep[row]));
        out.write_all(if is_array { b"[\n" } else { b"" })?;
        self.write_each(out, keep, &|row, text, _| {
            text.push('{');
            for (column, key) in keys.iter().enumerate() {
                text.extend([if column > 0 { "," } else { "" }, key, ":"]);
                self.typed(row, column, types[column]).write_json(text);
            }
            text.push_str(if is_array && Some(row.number) != last { "},\n" } else { "}\n" });
        })?;
        out.write_all(if is_array { b"]\n" } else { b"" })
    }
}
