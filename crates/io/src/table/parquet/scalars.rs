//! Columns of single values, and nested columns as JSON.

use std::fmt::Write;

use parquet::basic::{LogicalType, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArray, DataType, Decimal};
use parquet::file::reader::FileReader;
use parquet::record::Field;
use parquet::schema::types::{Type, TypePtr};
use ryvas_core::Result;

use super::{Reader, schema_of, unreadable};
use crate::Cell;
use crate::fault::damaged;
use crate::table::stored::Stored;

const BATCH: usize = 4096;

pub(super) fn read(files: &[Reader], leaf: usize, rows: usize) -> Result<Stored> {
    let about = &schema_of(&files[0]).column(leaf);
    let in_nanos =
        matches!(about.logical_type_ref(), Some(LogicalType::Timestamp(it)) if it.unit == TimeUnit::NANOS);
    let long = |value: i64| match in_nanos {
        true => Field::TimestampMicros(value.div_euclid(1000)),
        false => Field::convert_int64(about, value),
    };
    let bytes =
        |value: ByteArray| Field::convert_byte_array(about, value.clone()).unwrap_or(Field::Bytes(value));
    let mut column = Column { cells: Stored::default(), present: about.max_def_level(), rows };
    for (file, group) in
        files.iter().flat_map(|file| (0..file.num_row_groups()).map(move |group| (file, group)))
    {
        match file.get_row_group(group).and_then(|group| group.get_column_reader(leaf)).map_err(unreadable)? {
            ColumnReader::BoolColumnReader(reader) => column.extend(reader, Field::Bool),
            ColumnReader::Int32ColumnReader(reader) => {
                column.extend(reader, |it| Field::convert_int32(about, it))
            }
            ColumnReader::Int64ColumnReader(reader) => column.extend(reader, long),
            ColumnReader::Int96ColumnReader(reader) => {
                column.extend(reader, |it| Field::TimestampMicros(it.to_micros()))
            }
            ColumnReader::FloatColumnReader(reader) => column.extend(reader, Field::Float),
            ColumnReader::DoubleColumnReader(reader) => column.extend(reader, Field::Double),
            ColumnReader::ByteArrayColumnReader(reader) => column.extend(reader, bytes),
            ColumnReader::FixedLenByteArrayColumnReader(reader) => {
                column.extend(reader, |it| bytes(it.into()))
            }
        }?;
    }
    Ok(column.cells)
}

struct Column {
    cells: Stored,
    /// The definition level of a value that is not null.
    present: i16,
    rows: usize,
}

impl Column {
    fn extend<T: DataType>(
        &mut self,
        mut reader: ColumnReaderImpl<T>,
        field: impl Fn(T::T) -> Field,
    ) -> Result<()> {
        let (mut levels, mut values, mut scratch) = (Vec::new(), Vec::new(), String::new());
        while self.cells.len() <= self.rows {
            levels.clear();
            let (rows, ..) =
                reader.read_records(BATCH, Some(&mut levels), None, &mut values).map_err(unreadable)?;
            if rows == 0 {
                return Ok(());
            }
            let mut values = values.drain(..);
            for row in 0..rows {
                let value = levels
                    .get(row)
                    .is_none_or(|&level| level == self.present)
                    .then(|| values.next())
                    .flatten();
                self.cells.push(cell(&value.map_or(Field::Null, &field), &mut scratch));
            }
        }
        Err(damaged("it has more rows than it claims"))
    }
}

pub(super) fn read_nested(files: &[Reader], field: &TypePtr, rows: usize) -> Result<Stored> {
    let (mut cells, mut scratch) = (Stored::default(), String::new());
    for file in files {
        let only = Type::group_type_builder(schema_of(file).name()).with_fields(vec![field.clone()]).build();
        for row in only.and_then(|only| file.get_row_iter(Some(only))).map_err(unreadable)?.take(rows + 1) {
            row.map_err(unreadable)?
                .get_column_iter()
                .for_each(|(_, field)| cells.push(cell(field, &mut scratch)));
        }
    }
    Ok(cells)
}

#[inline]
fn cell<'a>(field: &'a Field, scratch: &'a mut String) -> Cell<'a> {
    match *field {
        Field::Null => Cell::Empty,
        Field::Bool(value) => value.into(),
        Field::Byte(value) => Cell::Integer(value.into()),
        Field::Short(value) => Cell::Integer(value.into()),
        Field::UByte(value) => Cell::Integer(value.into()),
        Field::UShort(value) => Cell::Integer(value.into()),
        Field::Int(value) => value.into(),
        Field::UInt(value) => value.into(),
        Field::Long(value) => value.into(),
        Field::ULong(value) if value <= i64::MAX as u64 => value.into(),
        Field::Float16(value) => value.to_f32().into(),
        Field::Float(value) => value.into(),
        Field::Double(value) => value.into(),
        Field::Str(ref text) => Cell::Text(text),
        Field::Date(days) => Cell::Date(days),
        Field::TimestampMillis(millis) => Cell::Timestamp(millis.saturating_mul(1000)),
        Field::TimestampMicros(micros) => Cell::Timestamp(micros),
        _ => spelled_out(field, scratch),
    }
}

/// A value that no cell holds, as text or JSON.
fn spelled_out<'a>(field: &'a Field, out: &'a mut String) -> Cell<'a> {
    out.clear();
    match field {
        Field::Bytes(bytes) => {
            return Cell::Text(bytes.as_utf8().unwrap_or_else(|_| {
                bytes.data().iter().for_each(|byte| _ = write!(out, "{byte:02x}"));
                out
            }));
        }
        Field::Decimal(decimal) if decimal.data().len() <= 16 => write_decimal(decimal, out),
        Field::ULong(value) => _ = write!(out, "{value}"),
        Field::ListInternal(list) => {
            write_all(list.elements().iter().map(|item| (None, item)).collect(), ['[', ']'], out)
        }
        Field::Group(row) => write_all(
            row.get_column_iter().map(|(key, item)| (Some(key.clone()), item)).collect(),
            ['{', '}'],
            out,
        ),
        Field::MapInternal(map) => {
            let key = |key: &Field| Some(cell(key, &mut String::new()).to_string());
            write_all(map.entries().iter().map(|entry| (key(&entry.0), &entry.1)).collect(), ['{', '}'], out);
        }
        _ => {
            *out = field.to_string();
            return Cell::Text(out);
        }
    }
    Cell::Json(out)
}

fn write_all(items: Vec<(Option<String>, &Field)>, brackets: [char; 2], out: &mut String) {
    out.push(brackets[0]);
    for (at, (key, item)) in items.into_iter().enumerate() {
        out.push_str(if at > 0 { "," } else { "" });
        if let Some(key) = key {
            Cell::Text(&key).write_json(out);
            out.push(':');
        }
        cell(item, &mut String::new()).write_json(out);
    }
    out.push(brackets[1]);
}

fn write_decimal(decimal: &Decimal, out: &mut String) {
    let sign = decimal.data().first().map_or(0, |&first| i128::from(first as i8 >> 7));
    let unscaled = decimal.data().iter().fold(sign, |value, &byte| value << 8 | i128::from(byte));
    let scale = decimal.scale().clamp(0, 76) as usize;
    let _ = write!(out, "{}{:02$}", if unscaled < 0 { "-" } else { "" }, unscaled.unsigned_abs(), scale + 1);
    if scale > 0 {
        out.insert(out.len() - scale, '.');
    }
}
