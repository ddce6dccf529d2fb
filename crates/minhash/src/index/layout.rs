//! Where everything lies in an index file. `docs/methods/dedup.md` describes the format.

use std::fs::File;
use std::io;

use ryvas_core::MAX_ROWS;
use xxhash_rust::xxh3::xxh3_64;

use super::pages::{PAGE_BYTES, PAGE_WORDS, Pages, damaged, read_at};
use crate::MinHash;

const MAGIC: u64 = u64::from_le_bytes(*b"RYVASIDX");
/// Covers the layout, and the functions that turn rows into fingerprints.
const VERSION: u64 = 1;
const HEADER_WORDS: usize = 9;

/// What the first page says. All else follows from it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    pub(super) digest: u64,
    pub(super) rows: u64,
    pub(super) minhash: MinHash,
    pub(super) note_bytes: u64,
    /// The total length of the rows' names, if they have any.
    pub(super) name_bytes: Option<u64>,
}

/// One level of a table: its first page and its number of words.
pub(super) type Level = (u64, u64);

/// The value under which a name is filed.
pub(super) fn name_value(name: &str) -> u32 {
    xxh3_64(name.as_bytes()) as u32
}

fn pages_for(bytes: u64) -> u64 {
    bytes.div_ceil(8 * PAGE_WORDS)
}

impl Layout {
    pub(super) const NOTE: u64 = 1;

    pub(super) fn header(&self) -> [u64; HEADER_WORDS] {
        let (hashes, seed) = (self.minhash.hashes() as u64, self.minhash.seed());
        let (has_names, name_bytes) = (self.name_bytes.is_some().into(), self.name_bytes.unwrap_or(0));
        [MAGIC, VERSION, self.digest, self.rows, hashes, seed, self.note_bytes, has_names, name_bytes]
    }

    /// Reads the header, and checks that the file is as long as it says.
    pub(super) fn read(file: &File) -> io::Result<Self> {
        let (length, mut start) = (file.metadata()?.len(), [0; 3]);
        read_at(file, &mut bytemuck::bytes_of_mut(&mut start)[..length.min(24) as usize], 0)?;
        let [magic, version, digest] = start.map(u64::from_le);
        if magic != MAGIC {
            return Err(io::Error::other("this is not a ryvas index"));
        }
        if length < PAGE_BYTES {
            return Err(damaged("it is cut short"));
        }
        if version != VERSION {
            let problem =
                format!("the index has format {version}, and this program reads {VERSION}; build it again");
            return Err(io::Error::other(problem));
        }
        let words = Pages { file, digest }.read_words(0, 3..HEADER_WORDS as u64)?;
        let layout = match words[..] {
            [rows, hashes, seed, note_bytes, has_names, name_bytes] if rows <= MAX_ROWS as u64 => {
                let minhash = MinHash::new(hashes as usize)
                    .map_err(|_| damaged("its header is unsound"))?
                    .with_seed(seed);
                Self { digest, rows, minhash, note_bytes, name_bytes: (has_names != 0).then_some(name_bytes) }
            }
            _ => return Err(damaged("its header is unsound")),
        };
        match layout.pages().saturating_mul(PAGE_BYTES) {
            expected if expected == length => Ok(layout),
            expected => Err(damaged(&format!("it has {length} bytes, and should have {expected}"))),
        }
    }

    pub(super) fn fingerprint_bytes(&self) -> u64 {
        4 * self.minhash.hashes() as u64
    }

    pub(super) fn fingerprints(&self) -> u64 {
        Self::NOTE + pages_for(self.note_bytes)
    }

    pub(super) fn name_offsets(&self) -> u64 {
        self.fingerprints() + pages_for(self.rows * self.fingerprint_bytes())
    }

    pub(super) fn names(&self) -> u64 {
        self.name_offsets() + self.name_bytes.map_or(0, |_| pages_for(8 * (self.rows + 1)))
    }

    /// One table for each position, and one for the names.
    pub(super) fn tables(&self) -> usize {
        self.minhash.hashes() + usize::from(self.name_bytes.is_some())
    }

    /// The sorted entries of a table, then the first word of each of their pages, and so on up to one page.
    pub(super) fn levels(&self, table: usize) -> Vec<Level> {
        let sizes = std::iter::successors(Some(self.rows), |&words| {
            (words > PAGE_WORDS).then(|| pages_for(8 * words))
        });
        let table_pages: u64 = sizes.clone().map(|words| pages_for(8 * words)).sum();
        let first = self.names() + pages_for(self.name_bytes.unwrap_or(0)) + table as u64 * table_pages;
        sizes
            .scan(first, |next, words| Some((std::mem::replace(next, *next + pages_for(8 * words)), words)))
            .collect()
    }

    pub(super) fn pages(&self) -> u64 {
        self.levels(self.tables())[0].0
    }
}
