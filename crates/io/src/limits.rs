//! What a file may ask of us. `docs/inputs.md` states these limits.

use ryvas_core::{Error, MAX_ROWS, Result};

/// The longest line, or record of a table.
pub(crate) const MAX_LINE: usize = 256 << 20;

/// The most columns of a table.
pub(crate) const MAX_COLUMNS: usize = 1 << 20;

/// The deepest nesting of a Parquet column.
#[cfg(feature = "parquet")]
pub(crate) const MAX_NESTING: usize = 64;

/// The most bytes that `packed` compressed bytes may expand to.
pub(crate) fn max_unpacked(packed: usize) -> u64 {
    (256 << 20) + 200 * packed as u64
}

pub(crate) fn check_unpacked(unpacked: u64, packed: usize) -> Result<()> {
    let limit = max_unpacked(packed);
    if unpacked > limit {
        return Err(Error::input(format!(
            "its {packed} bytes expand past the limit of {} MiB; if that is right, store it uncompressed",
            limit >> 20
        )));
    }
    Ok(())
}

/// Checks a declared number of rows or vertices. Empty ones take no room in a sparse file, but do in memory.
pub(crate) fn declared_rows(rows: u64, file_bytes: usize) -> Result<usize> {
    let limit = ((1 << 22) + 8 * file_bytes as u64).min(MAX_ROWS as u64);
    if rows > limit {
        return Err(Error::input(format!(
            "it claims {rows} rows, but the limit for a file of {file_bytes} bytes is {limit}"
        )));
    }
    Ok(rows as usize)
}

/// Checks a declared number of columns of sparse rows.
pub(crate) fn declared_width(width: u64) -> Result<usize> {
    if width > MAX_ROWS as u64 {
        return Err(Error::input(format!("it claims {width} columns, but the limit is {MAX_ROWS}")));
    }
    Ok(width as usize)
}

pub(crate) fn check_columns(columns: usize) -> Result<()> {
    if columns > MAX_COLUMNS {
        return Err(Error::input(format!("it has more than the limit of {MAX_COLUMNS} columns")));
    }
    Ok(())
}

/// Checks the size of a table whose cells are mostly absent from its `bytes`, but take room in memory.
pub(crate) fn check_cells(rows: usize, columns: usize, bytes: usize) -> Result<()> {
    let limit = (1 << 24) + 16 * bytes as u64;
    if (rows as u64).saturating_mul(columns as u64) > limit {
        return Err(Error::input(format!(
            "its {rows} rows of {columns} columns are almost all missing, and pass the limit of {limit} cells; \
             store it in a sparse format"
        )));
    }
    Ok(())
}
