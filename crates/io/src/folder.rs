//! A folder as one input: shards of a table or matrix, or one document a file.

use std::path::{Path, PathBuf};

use ryvas_core::{Error, Result};
use walkdir::{DirEntry, WalkDir};

use crate::fault::{in_file, plain};
use crate::source::Source;
use crate::{Data, Documents, Format, Input, ReadOptions, Strings, matrix};

pub(crate) fn read(folder: &Path, options: &ReadOptions) -> Result<Input> {
    let files = list(folder)?;
    let name = |file: &Path| file.strip_prefix(folder).unwrap_or(file).to_owned();
    let shards = |format: Format| -> Vec<&PathBuf> {
        // Writers of shards leave files such as `_SUCCESS` and `_metadata` beside them.
        let is_marker = |file: &Path| name(file).iter().any(|part| part.as_encoded_bytes().starts_with(b"_"));
        files.iter().filter(|file| Format::of_path(file) == Some(format) && !is_marker(file)).collect()
    };
    let open = |format: Format| -> Result<Vec<(PathBuf, Source)>> {
        let open = |file: &PathBuf| Source::open(file).map_err(|error| in_file(&name(file), error));
        shards(format).into_iter().map(|file| Ok((name(file), open(file)?))).collect()
    };
    let found: Vec<_> =
        [Format::Npy, Format::Parquet].into_iter().filter(|&it| !shards(it).is_empty()).collect();
    let format = match (options.format, &found[..]) {
        (Some(format), _) | (None, &[format]) => format,
        (None, []) => Format::Text,
        _ => return Err(Error::input("it holds both .npy and Parquet files; choose with --format")),
    };
    match format {
        Format::Text => {
            let names: Strings = files.iter().map(|file| name(file).to_string_lossy().into_owned()).collect();
            let documents = Documents::of_files(files, options.encoding.clone())?;
            Ok(Input { row_names: Some(names), ..Input::new(Data::Documents(documents), format) })
        }
        _ if !found.contains(&format) => Err(Error::input(format!(
            "it holds no shards in the {format} format; those may be .npy or Parquet"
        ))),
        Format::Npy => Ok(Input::of_rows(matrix::npy::read_shards(&open(format)?)?, format)),
        #[cfg(feature = "parquet")]
        Format::Parquet => crate::table::parquet::read_shards(&open(format)?, options),
        _ => Err(crate::input::not_built_in(format)),
    }
}

/// The files under a folder but for hidden ones, in the order of their names, `part-2` before `part-10`.
fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_shown =
        |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).into_iter().filter_entry(is_shown) {
        let entry = entry.map_err(plain)?;
        if entry.file_type().is_file() {
            files.push(entry.into_path());
        }
    }
    files.sort_by_cached_key(|file| (with_padded_numbers(file), file.clone()));
    Ok(files)
}

fn with_padded_numbers(file: &Path) -> Vec<u8> {
    let mut key = Vec::new();
    for run in file.as_os_str().as_encoded_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        let padding = if run[0].is_ascii_digit() { 20usize.saturating_sub(run.len()) } else { 0 };
        key.extend(std::iter::repeat_n(b'0', padding).chain(run.iter().copied()));
    }
    key
}
