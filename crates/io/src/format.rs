//! Which format a file is in.

use std::path::Path;

use crate::lines::{Line, Text};
use crate::{Format, ReadOptions, graph, table};

/// The extension in lower case, under any `.gz` or `.zst`.
pub(crate) fn extension(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = name.strip_suffix(".gz").or(name.strip_suffix(".zst")).unwrap_or(&name);
    name.rsplit_once('.').map_or("", |(_, extension)| extension).into()
}

impl Format {
    /// The format that a file's name implies.
    pub fn of_path(path: &Path) -> Option<Self> {
        extension(path).parse().ok()
    }

    /// The binary format that a file's first bytes show.
    pub(crate) fn of_signature(bytes: &[u8]) -> Option<Self> {
        match bytes {
            [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => Some(Self::Npy),
            [b'P', b'A', b'R', b'1', .., b'P', b'A', b'R', b'1'] => Some(Self::Parquet),
            [b'P', b'K', 3, 4, rest @ ..] => {
                let holds_arrays = memchr::memmem::find(&rest[..rest.len().min(300)], b".npy").is_some();
                Some(if holds_arrays { Self::Npz } else { Self::Xlsx })
            }
            _ => None,
        }
    }

    /// The format of text whose name is `path`.
    pub(crate) fn of_text(text: &Text, path: &Path, options: &ReadOptions) -> Self {
        let mut head = text.lines(text.start..text.len().min(1 << 16));
        let first = head.clone().find(|line| line.first().is_some());
        let first = first.map_or(&[][..], |line| line.rest().trim_ascii_start());
        let starts_with = |line: &[u8], start: &[u8]| {
            line.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start))
        };
        if first.starts_with(b"#") && graph::is_stamp(first) {
            Self::Edges
        } else if let Some(format) = Self::of_path(path) {
            format
        } else if starts_with(first, b"%%MatrixMarket") {
            Self::Mtx
        } else if graph::is_stamp(first) {
            Self::Metis
        } else if first.starts_with(b"#FPS1") {
            Self::Fps
        } else if first.starts_with(b"{\"") {
            Self::Jsonl
        } else if head.clone().next_filled(b'%').is_some_and(|line| starts_with(line.rest(), b"@relation")) {
            Self::Arff
        } else if head.next_filled(b'#').is_some_and(is_svmlight) {
            Self::Svmlight
        } else {
            let is_for_prose = extension(path) == "txt";
            let is_told =
                options.delimiter.is_some() || options.header.is_some() || options.read_as.is_some();
            match options.plain_text {
                Some(format) if is_for_prose || format == Self::Edges => format,
                _ if is_told || table::looks_delimited(text, is_for_prose, options.plain_text.is_some()) => {
                    Self::Csv
                }
                other => other.unwrap_or(Self::Text),
            }
        }
    }
}

/// Whether a line is a target and then `index:value` pairs.
fn is_svmlight(mut line: Line<'_>) -> bool {
    let is_pair = |word: &[u8]| {
        let pair = std::str::from_utf8(word).ok().and_then(|word| word.split_once(':'));
        pair.is_some_and(|(index, value)| {
            (index == "qid" || index.parse::<u32>().is_ok()) && value.parse::<f64>().is_ok()
        })
    };
    line.number().is_ok() && line.word().is_some_and(is_pair) && line.word().is_none_or(is_pair)
}
