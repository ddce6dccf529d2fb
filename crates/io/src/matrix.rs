//! Formats that hold bare numbers.

pub(crate) mod cluto;
pub(crate) mod fps;
pub(crate) mod market;
pub(crate) mod npy;
pub(crate) mod npz;
pub(crate) mod sparse;
pub(crate) mod svmlight;

use ryvas_core::{Error, Result};

use crate::target::write_rows;
use crate::{Cell, Table, Target, write_table};

/// A type of number that [`write_matrix`] takes.
pub trait Element: bytemuck::Pod + Send + Sync + Into<Cell<'static>> {
    /// Its kind in NumPy's notation.
    #[doc(hidden)]
    const KIND: char;
}

macro_rules! elements {
    ($($type:ty: $kind:literal),+) => {
        $(impl Element for $type {
            const KIND: char = $kind;
        })+
    };
}

elements!(f32: 'f', f64: 'f', i32: 'i', i64: 'i', u32: 'u', u64: 'u');

/// Writes rows of `width` values as `.npy`, `.mtx` or a table, whose columns are `names` or `column1` onwards.
pub fn write_matrix<T: Element>(
    target: &Target,
    values: &[T],
    width: usize,
    names: Option<&[String]>,
) -> Result<()> {
    if width == 0 || !values.len().is_multiple_of(width) || names.is_some_and(|names| names.len() != width) {
        return Err(Error::input(format!("the values and names do not make whole rows of {width} columns")));
    }
    let rows = values.len() / width;
    match target.extension() {
        "npy" => target.write(|out| npy::write(out, values, &format!("{rows}, {width}"))),
        "mtx" => target.write(|out| {
            let field = if T::KIND == 'f' { "real" } else { "integer" };
            writeln!(out, "%%MatrixMarket matrix array {field} general\n{rows} {width}")?;
            write_rows(out, values.len(), |at, text| {
                values[at % rows * width + at / rows].into().write_number(text);
                text.push('\n');
            })
        }),
        _ if target.holds_table() => {
            let mut table = Table::new(rows);
            for column in 0..width {
                let name =
                    names.map_or_else(|| format!("column{}", column + 1), |names| names[column].clone());
                table.push_column(&name, values.iter().skip(column).step_by(width).copied())?;
            }
            write_table(target, &table)
        }
        _ => Err(target.unsuited("a matrix", ".npy, .mtx, .csv, .tsv, .jsonl, .parquet or .xlsx")),
    }
}

/// Writes one value a row: a `.npy` array of one dimension, or a column called `name`.
pub fn write_vector<T: Element>(target: &Target, values: &[T], name: &str) -> Result<()> {
    match target.extension() {
        "npy" => target.write(|out| npy::write(out, values, &format!("{},", values.len()))),
        _ => write_matrix(target, values, 1, Some(&[name.into()])),
    }
}
