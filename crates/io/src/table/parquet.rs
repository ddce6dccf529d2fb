//! Parquet files, through the column readers and writers of the `parquet` crate.

mod scalars;
mod vectors;
mod write;

use std::io::Cursor;
use std::ops::Range;
use std::path::PathBuf;

use bytes::Bytes;
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, FileReader, Length, SerializedFileReader};
use parquet::schema::types::SchemaDescriptor;
use ryvas_core::{Error, MAX_ROWS, Result};

pub(super) use write::write;

use super::{Origin, Table};
use crate::fault::{catching, damaged, in_file, quoted};
use crate::limits::{MAX_NESTING, check_columns, check_unpacked};
use crate::parallel::try_map;
use crate::source::Source;
use crate::{Format, Input, ReadOptions};

/// How much of a file is handed back behind each page header: more than a few pages.
const TRAIL: usize = 16 << 20;

type Reader = SerializedFileReader<Source>;

pub(crate) fn read(source: Source, options: &ReadOptions) -> Result<Input> {
    read_shards(&[(PathBuf::new(), source)], options)
}

/// Stacks files that have the same columns. There must be at least one.
pub(crate) fn read_shards(shards: &[(PathBuf, Source)], options: &ReadOptions) -> Result<Input> {
    let files =
        try_map(shards, |(name, source)| catching(|| open(source)).map_err(|error| in_file(name, error)))?;
    let schema = schema_of(&files[0]);
    let fields = schema.root_schema().get_fields();
    if let Some(other) = files.iter().position(|file| schema_of(file).root_schema().get_fields() != fields) {
        return Err(in_file(
            &shards[other].0,
            "its columns or their types differ from those of the first shard",
        ));
    }
    let groups = files.iter().flat_map(|file| file.metadata().row_groups());
    let rows = groups.fold(0usize, |rows, group| rows.saturating_add(group.num_rows() as usize));
    if rows > MAX_ROWS || fields.is_empty() {
        return Err(Error::input(format!("it must have columns, and at most {MAX_ROWS} rows")));
    }
    let mut leaves = vec![Vec::new(); fields.len()];
    (0..schema.num_columns()).for_each(|leaf| leaves[schema.get_column_root_idx(leaf)].push(leaf));
    let columns = try_map(fields.iter().zip(leaves), |(field, leaves)| {
        let cells = catching(|| match leaves[..] {
            [leaf] if field.is_primitive() && schema.column(leaf).max_rep_level() == 0 => {
                scalars::read(&files, leaf, rows)
            }
            [leaf] if vectors::are_in(&schema.column(leaf)) => vectors::read(&files, leaf, rows),
            _ => scalars::read_nested(&files, field, rows),
        });
        match cells {
            Ok(cells) if cells.len() == rows => Ok((field.name().to_owned(), cells)),
            Ok(cells) => Err(damaged(format!("it claims {rows} rows, but a column has {}", cells.len()))),
            Err(error) => Err(Error::input(format!("column {}: {error}", quoted(field.name())))),
        }
    })?;
    let origin = Origin::Parquet(shards.iter().map(|shard| shard.1.clone()).collect());
    Table { origin, ..Table::of_stored(rows, columns) }.into_input(Format::Parquet, options, Vec::new())
}

fn schema_of(file: &Reader) -> &SchemaDescriptor {
    file.metadata().file_metadata().schema_descr()
}

/// Reads a file's footer, and checks what it claims against the limits.
fn open(source: &Source) -> Result<Reader> {
    let file = Reader::new(source.clone()).map_err(unreadable)?;
    check_columns(schema_of(&file).num_columns())?;
    if schema_of(&file).columns().iter().any(|leaf| leaf.path().parts().len() > MAX_NESTING) {
        return Err(Error::input(format!("its columns nest deeper than the limit of {MAX_NESTING}")));
    }
    let mut unpacked = 0u64;
    for group in file.metadata().row_groups() {
        for chunk in group.columns() {
            let claims = [chunk.uncompressed_size(), chunk.num_values(), group.num_rows()];
            unpacked =
                unpacked.saturating_add(claims.into_iter().fold(0, |most, claim| most.max(claim as u64)));
        }
    }
    check_unpacked(unpacked, <[u8]>::len(source))?;
    Ok(file)
}

fn unreadable(error: ParquetError) -> Error {
    match error {
        ParquetError::NYI(what) => Error::input(format!("it uses what ryvas cannot read ({what})")),
        ParquetError::General(what) if what.contains("Disabled feature") => Error::input(
            "its compression is not among Snappy, gzip, LZ4 and Zstandard; save it with one of those",
        ),
        _ => damaged(error),
    }
}

/// Part of a file, whose memory is handed back once the decoder is done with it.
struct Piece(Source, Range<usize>);

impl AsRef<[u8]> for Piece {
    fn as_ref(&self) -> &[u8] {
        &self.0[self.1.clone()]
    }
}

impl Drop for Piece {
    fn drop(&mut self) {
        self.0.release(self.1.clone());
    }
}

impl Length for Source {
    fn len(&self) -> u64 {
        <[u8]>::len(self) as u64
    }
}

impl ChunkReader for Source {
    type T = Cursor<Self>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        // Skipping a page reads only its header, but that may map megabytes around it.
        let behind = (start as usize).min(<[u8]>::len(self));
        self.release(behind.saturating_sub(TRAIL)..behind);
        let mut cursor = Cursor::new(self.clone());
        cursor.set_position(start);
        Ok(cursor)
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        let range = start as usize..(start as usize).saturating_add(length);
        match self.get(range.clone()) {
            Some(_) => Ok(Bytes::from_owner(Piece(self.clone(), range))),
            None => Err(ParquetError::EOF("a page lies past the end".into())),
        }
    }
}
