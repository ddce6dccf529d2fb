//! Similarity search on disk: each row's fingerprint, and for each position and value the rows that have it.

mod build;
mod layout;
mod pages;

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};

pub use build::{Description, build_index};
use ryvas_core::{Error, Result};

use self::layout::{Layout, Level, name_value};
use self::pages::{PAGE_WORDS, Pages, damaged};
use crate::fingerprint::{best_first, check_query};
use crate::{EMPTY, Match, MinHash, estimate};

fn fault(path: &Path, error: io::Error) -> Error {
    Error::input(format!("{}: {error}", path.display()))
}

/// An index that [`build_index`] wrote. It is read a page at a time, and every page is checked as it is read.
#[derive(Debug)]
pub struct Index {
    path: PathBuf,
    file: File,
    layout: Layout,
    /// The pages above the tables' entries that queries have read, by number.
    guides: RwLock<HashMap<u64, Vec<u64>>>,
}

/// 16 MiB of pages.
const MOST_GUIDES: usize = 1 << 14;

impl Index {
    /// Reads the header. Fails on another kind of file, another version or a wrong length.
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(|error| fault(path, error))?;
        let layout = Layout::read(&file).map_err(|error| fault(path, error))?;
        Ok(Self { path: path.into(), file, layout, guides: RwLock::default() })
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.layout.rows as usize
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The orderings with which a query must be fingerprinted.
    pub fn minhash(&self) -> &MinHash {
        &self.layout.minhash
    }

    /// The note that it was built with.
    pub fn note(&self) -> Result<String> {
        self.reading(|pages| text(pages.read_bytes(Layout::NOTE, 0..self.layout.note_bytes)?))
    }

    /// A row's name, if it was built with names.
    pub fn name(&self, row: usize) -> Result<Option<String>> {
        let (row, Some(total)) = (self.checked_row(row)?, self.layout.name_bytes) else { return Ok(None) };
        self.reading(|pages| match pages.read_words(self.layout.name_offsets(), row..row + 2)?[..] {
            [start, end] if start <= end && end <= total => {
                text(pages.read_bytes(self.layout.names(), start..end)?).map(Some)
            }
            _ => Err(damaged("a name lies outside the file")),
        })
    }

    /// The first row of this name.
    pub fn find(&self, name: &str) -> Result<Option<usize>> {
        if self.layout.name_bytes.is_some() {
            for row in self.rows_with(self.minhash().hashes(), name_value(name))? {
                if self.name(row as usize)?.as_deref() == Some(name) {
                    return Ok(Some(row as usize));
                }
            }
        }
        Ok(None)
    }

    /// A row's fingerprint.
    pub fn fingerprint(&self, row: usize) -> Result<Vec<u32>> {
        let (row, size) = (self.checked_row(row)?, self.layout.fingerprint_bytes());
        let bytes =
            self.reading(|pages| pages.read_bytes(self.layout.fingerprints(), row * size..(row + 1) * size))?;
        Ok(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
    }

    /// The rows whose estimated similarity to `query` is at least `threshold`, best first: exactly what
    /// [`Fingerprints::similar`](crate::Fingerprints::similar) finds by a scan.
    pub fn similar(&self, query: &[u32], threshold: f64) -> Result<Vec<Match>> {
        let hashes = self.minhash().hashes();
        check_query(query, hashes, threshold)?;
        let share = |agreeing: usize| agreeing as f64 / hashes as f64;
        let may_differ = (1..hashes).take_while(|differing| share(hashes - differing) >= threshold).count();
        let list = |position: usize| match query[position] {
            EMPTY => Ok(Vec::new()),
            value => self.rows_with(position, value),
        };
        // A match is on at least one of the first lists. Later ones only count, until so few candidates are
        // left that their fingerprints are quicker to read.
        let mut listed = (0..=may_differ).map(list).collect::<Result<Vec<_>>>()?.concat();
        listed.sort();
        let mut candidates: Vec<(u32, usize)> =
            listed.chunk_by(u32::eq).map(|run| (run[0], run.len())).collect();
        let mut position = may_differ + 1;
        while position < hashes && candidates.len() > 4 * (hashes - position).min(8) {
            let rows = list(position)?;
            let mut rows = rows.iter().peekable();
            position += 1;
            candidates.retain_mut(|(row, agreeing)| {
                while rows.next_if(|listed| *listed < row).is_some() {}
                *agreeing += usize::from(rows.next_if_eq(&&*row).is_some());
                position.saturating_sub(*agreeing) <= may_differ
            });
        }
        let mut matches = Vec::new();
        for (row, agreeing) in candidates {
            let similarity = if position == hashes {
                share(agreeing)
            } else {
                estimate(&self.fingerprint(row as usize)?, query)
            };
            matches.extend((similarity >= threshold).then_some(Match { row, similarity }));
        }
        Ok(best_first(matches))
    }

    /// The rows that have `value` in a table, in rising order.
    fn rows_with(&self, table: usize, value: u32) -> Result<Vec<u32>> {
        let (least, greatest) = (u64::from(value) << 32, u64::from(value) << 32 | u64::from(u32::MAX));
        self.reading(|pages| {
            let levels = self.layout.levels(table);
            // The page of entries on which `bound` would lie, from the one page at the top.
            let page_of = |bound: u64| {
                levels[1..].iter().rev().try_fold(0, |page, &level| {
                    Ok::<_, io::Error>(page * PAGE_WORDS + self.guide(pages, level, page, bound)?)
                })
            };
            let ((first, words), start) = (levels[0], page_of(least)? * PAGE_WORDS);
            let end = words.min((page_of(greatest)? + 1) * PAGE_WORDS).max(start);
            let mut entries = pages.read_words(first, start..end)?;
            entries.retain(|entry| (least..=greatest).contains(entry));
            Ok(entries.into_iter().map(|entry| entry as u32).collect())
        })
    }

    /// The place of the last word up to `bound`, or 0, on a page above a table's entries.
    fn guide(&self, pages: Pages<'_>, (first, words): Level, page: u64, bound: u64) -> io::Result<u64> {
        let place = |words: &[u64]| words.partition_point(|&word| word <= bound).saturating_sub(1) as u64;
        if let Some(words) = self.guides.read().unwrap_or_else(PoisonError::into_inner).get(&(first + page)) {
            return Ok(place(words));
        }
        let words = pages.read_words(first, page * PAGE_WORDS..words.min((page + 1) * PAGE_WORDS))?;
        let (found, mut guides) =
            (place(&words), self.guides.write().unwrap_or_else(PoisonError::into_inner));
        if guides.len() < MOST_GUIDES {
            guides.insert(first + page, words);
        }
        Ok(found)
    }

    fn reading<T>(&self, read: impl FnOnce(Pages<'_>) -> io::Result<T>) -> Result<T> {
        read(Pages { file: &self.file, digest: self.layout.digest }).map_err(|error| fault(&self.path, error))
    }

    fn checked_row(&self, row: usize) -> Result<u64> {
        if row < self.len() {
            return Ok(row as u64);
        }
        Err(Error::parameter(
            "row",
            format!("is {row}, but the index has {} rows, numbered from 0", self.len()),
        ))
    }
}

fn text(bytes: Vec<u8>) -> io::Result<String> {
    String::from_utf8(bytes).map_err(|_| damaged("a text is not UTF-8"))
}
