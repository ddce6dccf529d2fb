//! Tables as Parquet. Columns that came from Parquet are copied undecoded, so that every type survives.

use std::io;
use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, TimeUnit, Type as Physical};
use parquet::column::writer::{ColumnCloseResult, ColumnWriter};
use parquet::data_type::ByteArray;
use parquet::errors::{ParquetError, Result as ParquetResult};
use parquet::file::properties::WriterProperties;
use parquet::file::reader::FileReader;
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::types::{Type as Schema, TypePtr};
use ryvas_core::Result;

use super::{Reader, schema_of};
use crate::source::Source;
use crate::table::date::MICROS_PER_DAY;
use crate::table::values::list_items;
use crate::table::write::Type;
use crate::table::{Origin, Table};
use crate::target::Sink;
use crate::{Cell, Target};

/// The blocks of a table in one row group.
const GROUP_BLOCKS: usize = 32;

type Writer<'a> = SerializedFileWriter<Sink<'a>>;

pub(in crate::table) fn write(target: &Target, table: &Table, keep: Option<&[bool]>) -> Result<()> {
    let (names, types) = (table.distinct_names(), table.types()?);
    let sources = match &table.origin {
        Origin::Parquet(sources) if keep.is_none() => &sources[..],
        _ => &[],
    };
    let write = |out: Sink<'_>| {
        let files = sources.iter().cloned().map(Reader::new).collect::<ParquetResult<Vec<_>>>()?;
        let mut fields =
            files.first().map_or(Vec::new(), |file| schema_of(file).root_schema().get_fields().to_vec());
        let copied = fields.len();
        for (name, &of_column) in names.iter().zip(&types).skip(copied) {
            fields.push(field(name, of_column)?);
        }
        let schema = Schema::group_type_builder("schema").with_fields(fields).build()?;
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        let mut writer = Writer::new(out, Arc::new(schema), Arc::new(properties))?;
        match files.is_empty() {
            true => write_rows(&mut writer, table, &types, keep)?,
            false => copy_rows(&mut writer, sources.iter().zip(&files), table, &types, copied)?,
        }
        writer.close().map(drop)
    };
    target.write(|out| write(out).map_err(io::Error::other))
}

fn field(name: &str, of_column: Type) -> ParquetResult<TypePtr> {
    let (physical, logical) = match of_column {
        Type::Bool => (Physical::BOOLEAN, None),
        Type::Integer => (Physical::INT64, None),
        Type::Float32 | Type::Vector32 => (Physical::FLOAT, None),
        Type::Float | Type::Vector => (Physical::DOUBLE, None),
        Type::Date => (Physical::INT32, Some(LogicalType::Date)),
        Type::Timestamp => (Physical::INT64, Some(LogicalType::timestamp(false, TimeUnit::MICROS))),
        Type::Text | Type::Empty => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
    };
    let leaf = |name: &str| {
        Schema::primitive_type_builder(name, physical).with_logical_type(logical.clone()).build()
    };
    let group = |name: &str, repetition, logical, inner: Schema| {
        let group = Schema::group_type_builder(name).with_repetition(repetition).with_logical_type(logical);
        group.with_fields(vec![Arc::new(inner)]).build()
    };
    if !matches!(of_column, Type::Vector32 | Type::Vector) {
        return leaf(name).map(Arc::new);
    }
    let items = group("list", Repetition::REPEATED, None, leaf("element")?)?;
    group(name, Repetition::OPTIONAL, Some(LogicalType::List), items).map(Arc::new)
}

fn write_rows(
    writer: &mut Writer<'_>,
    table: &Table,
    types: &[Type],
    keep: Option<&[bool]>,
) -> ParquetResult<()> {
    for blocks in table.blocks.chunks(GROUP_BLOCKS) {
        let mut chunks: Vec<Chunk> = types.iter().map(|_| Chunk::default()).collect();
        for block in blocks {
            let gathered = table.visit(block, usize::MAX, &mut |row| {
                for (column, chunk) in
                    chunks.iter_mut().enumerate().filter(|_| keep.is_none_or(|keep| keep[row.number]))
                {
                    chunk.push(table.typed(row, column, types[column]), types[column]);
                }
                Ok(())
            });
            gathered.map_err(|error| ParquetError::External(error.into()))?;
        }
        let mut group = writer.next_row_group()?;
        chunks.iter().try_for_each(|chunk| chunk.write(&mut group))?;
        group.close()?;
    }
    Ok(())
}

/// Copies each row group's columns, and adds the table's columns from `copied` on.
fn copy_rows<'a>(
    writer: &mut Writer<'_>,
    files: impl Iterator<Item = (&'a Source, &'a Reader)>,
    table: &Table,
    types: &[Type],
    copied: usize,
) -> ParquetResult<()> {
    let mut rows = 0..0;
    for (source, old) in
        files.flat_map(|(source, file)| file.metadata().row_groups().iter().map(move |it| (source, it)))
    {
        rows = rows.end..rows.end + old.num_rows() as usize;
        let mut group = writer.next_row_group()?;
        for chunk in old.columns() {
            let about = ColumnCloseResult {
                bytes_written: chunk.compressed_size() as u64,
                rows_written: rows.len() as u64,
                metadata: chunk.clone(),
                bloom_filter: None,
                column_index: None,
                offset_index: None,
            };
            group.append_column(source, about)?;
        }
        for (cells, &of_column) in table.stored.iter().zip(types).skip(copied) {
            let mut chunk = Chunk::default();
            rows.clone().for_each(|row| chunk.push(cells.get(row), of_column));
            chunk.write(&mut group)?;
        }
        group.close()?;
    }
    Ok(())
}

/// One column of one row group. Its values are in the one vector that suits its type.
#[derive(Default)]
struct Chunk {
    definitions: Vec<i16>,
    repetitions: Vec<i16>,
    integers: Vec<i64>,
    floats: Vec<f64>,
    texts: Vec<ByteArray>,
}

impl Chunk {
    fn push(&mut self, cell: Cell<'_>, of_column: Type) {
        match (of_column, cell) {
            (Type::Vector32 | Type::Vector, _) => return self.push_list(cell),
            (_, Cell::Empty) => return self.definitions.push(0),
            (Type::Float, Cell::Integer(value)) => self.floats.push(value as f64),
            (Type::Float | Type::Float32, Cell::Float32(value)) => self.floats.push(value.into()),
            (Type::Float, Cell::Float(value)) => self.floats.push(value),
            (Type::Bool, Cell::Bool(value)) => self.integers.push(value.into()),
            (Type::Date, Cell::Date(days)) => self.integers.push(days.into()),
            (Type::Timestamp, Cell::Date(days)) => {
                self.integers.push(i64::from(days).saturating_mul(MICROS_PER_DAY))
            }
            (Type::Integer | Type::Timestamp, Cell::Integer(value) | Cell::Timestamp(value)) => {
                self.integers.push(value)
            }
            _ => self.texts.push(cell.text(&mut String::new()).into()),
        }
        self.definitions.push(1);
    }

    fn push_list(&mut self, cell: Cell<'_>) {
        let before = self.floats.len();
        match cell {
            Cell::Vector32(values) => self.floats.extend(values.iter().copied().map(f64::from)),
            Cell::Vector(values) => self.floats.extend(values),
            Cell::Json(text) => self.floats.extend(list_items(text).into_iter().flatten().flatten()),
            _ => {}
        }
        // The levels are 0 for no list, 1 for an empty one and 3 for a value.
        let (level, entries) = match self.floats.len() - before {
            0 => (i16::from(cell != Cell::Empty), 1),
            length => (3, length),
        };
        self.definitions.extend(std::iter::repeat_n(level, entries));
        self.repetitions.extend((0..entries).map(|at| i16::from(at > 0)));
    }

    fn write(&self, group: &mut SerializedRowGroupWriter<'_, Sink<'_>>) -> ParquetResult<()> {
        fn narrowed<A: Copy, B>(values: &[A], narrow: fn(A) -> B) -> Vec<B> {
            values.iter().copied().map(narrow).collect()
        }
        let (definitions, repetitions) =
            (Some(&self.definitions[..]), Some(&self.repetitions[..]).filter(|it| !it.is_empty()));
        let Some(mut column) = group.next_column()? else { return Ok(()) };
        match column.untyped() {
            ColumnWriter::BoolColumnWriter(out) => {
                out.write_batch(&narrowed(&self.integers, |it| it != 0), definitions, None)
            }
            ColumnWriter::Int32ColumnWriter(out) => {
                out.write_batch(&narrowed(&self.integers, |it| it as i32), definitions, None)
            }
            ColumnWriter::Int64ColumnWriter(out) => out.write_batch(&self.integers, definitions, None),
            ColumnWriter::FloatColumnWriter(out) => {
                out.write_batch(&narrowed(&self.floats, |it| it as f32), definitions, repetitions)
            }
            ColumnWriter::DoubleColumnWriter(out) => out.write_batch(&self.floats, definitions, repetitions),
            ColumnWriter::ByteArrayColumnWriter(out) => out.write_batch(&self.texts, definitions, None),
            _ => unreachable!("`field` makes no other type"),
        }?;
        column.close()
    }
}
