use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use ryvas_core::{Error, MAX_ROWS, Result};

use crate::fault::in_file;
use crate::lines::{BLOCK, Lines, Text};
use crate::parallel::try_map;
use crate::source::Source;
use crate::target::write_blocks;
use crate::{Strings, Target};

/// Texts: the lines of a file, the files of a folder, or strings.
///
/// Texts in files stay there, and are read a batch of about a megabyte at a time.
#[derive(Clone)]
pub struct Documents {
    store: Store,
    /// The first row of each batch, and then the number of rows.
    batches: Vec<usize>,
}

#[derive(Clone)]
enum Store {
    /// Where each line starts, and then where the last one ends.
    Lines {
        text: Text,
        starts: Vec<usize>,
    },
    Files {
        paths: Vec<PathBuf>,
        encoding: Option<String>,
    },
    Strings(Strings),
}

/// Groups documents of these sizes into batches.
fn batches(sizes: impl Iterator<Item = usize>) -> Vec<usize> {
    let (mut batches, mut rows, mut bytes) = (Vec::new(), 0, BLOCK);
    for size in sizes {
        if bytes >= BLOCK {
            batches.push(rows);
            bytes = 0;
        }
        (rows, bytes) = (rows + 1, bytes + size + size_of::<&str>());
    }
    batches.push(rows);
    batches
}

impl Documents {
    pub(crate) fn of_lines(text: Text) -> Result<Self> {
        let ends = |mut lines: Lines<'_>| {
            text.str(lines.range())?;
            Ok(std::iter::from_fn(|| lines.next().map(|_| lines.at)).collect::<Vec<_>>())
        };
        let mut starts = vec![text.start];
        text.parse_blocks(text.start, ends, |ends| {
            starts.extend(ends);
            match starts.len() > MAX_ROWS {
                true => Err(Error::input(format!("it has more than the limit of {MAX_ROWS} lines"))),
                false => Ok(()),
            }
        })?;
        Ok(Self {
            batches: batches(starts.windows(2).map(|ends| ends[1] - ends[0])),
            store: Store::Lines { text, starts },
        })
    }

    pub(crate) fn of_files(paths: Vec<PathBuf>, encoding: Option<String>) -> Result<Self> {
        let size = |path: &PathBuf| Ok(path.metadata().map_err(|error| in_file(path, error))?.len() as usize);
        let sizes = try_map(&paths, size)?;
        Ok(Self { batches: batches(sizes.into_iter()), store: Store::Files { paths, encoding } })
    }

    /// The number of documents.
    pub fn len(&self) -> usize {
        self.batches[self.batch_count()]
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// One document, without its line end. Only a file of a folder is copied.
    pub fn get(&self, row: usize) -> Result<Cow<'_, str>> {
        match &self.store {
            Store::Lines { text, starts } => {
                Ok(text.str(starts[row]..starts[row + 1])?.trim_end_matches(['\n', '\r']).into())
            }
            Store::Files { paths, encoding } => read_file(&paths[row], encoding.as_deref()).map(Cow::Owned),
            Store::Strings(strings) => Ok(strings.get(row).into()),
        }
    }

    /// The number of batches. It depends on the texts alone.
    pub fn batch_count(&self) -> usize {
        self.batches.len() - 1
    }

    /// The rows of a batch.
    pub fn batch_rows(&self, batch: usize) -> Range<usize> {
        self.batches[batch]..self.batches[batch + 1]
    }

    /// Passes the number of a batch's first row and its texts to `read`, and then frees their memory.
    pub fn with_batch<T>(&self, batch: usize, read: impl FnOnce(usize, &[&str]) -> T) -> Result<T> {
        let rows = self.batch_rows(batch);
        let texts: Vec<Cow<'_, str>> = rows.clone().map(|row| self.get(row)).collect::<Result<_>>()?;
        let result = read(rows.start, &texts.iter().map(|text| &**text).collect::<Vec<_>>());
        self.release(rows);
        Ok(result)
    }

    /// [`Documents::with_batch`] for every batch in parallel, with the results in order.
    pub fn map_batches<T: Send>(&self, read: impl Fn(usize, &[&str]) -> T + Sync) -> Result<Vec<T>> {
        try_map(0..self.batch_count(), |batch| self.with_batch(batch, &read))
    }

    /// Hands back the memory that [`Documents::get`] took for these rows. They can still be read.
    pub fn release(&self, rows: Range<usize>) {
        if let Store::Lines { text, starts } = &self.store {
            text.source.release(starts[rows.start]..starts[rows.end]);
        }
    }

    /// Writes the documents to `keep`: lines byte for byte, files as their paths, and strings one a line.
    pub fn write_kept(&self, target: &Target, keep: &[bool]) -> Result<()> {
        if keep.len() != self.len() {
            return Err(Error::input("each row must be either kept or not"));
        }
        let format = |batch: usize, out: &mut String| {
            for row in self.batch_rows(batch).filter(|&row| keep[row]) {
                match &self.store {
                    Store::Lines { text, starts } => {
                        out.push_str(text.str(if row == 0 { 0 } else { starts[row] }..starts[row + 1])?)
                    }
                    Store::Files { paths, .. } => out.extend([&*paths[row].to_string_lossy(), "\n"]),
                    Store::Strings(strings) => out.extend([strings.get(row), "\n"]),
                }
            }
            self.release(self.batch_rows(batch));
            Ok(())
        };
        target.write(|out| write_blocks(out, self.batch_count(), &format))
    }
}

fn read_file(path: &Path, encoding: Option<&str>) -> Result<String> {
    let text = Source::open(path).and_then(|source| Text::new(source, encoding));
    text.and_then(|text| text.str(text.start..text.len()).map(Into::into))
        .map_err(|error| in_file(path, error))
}

impl From<Strings> for Documents {
    fn from(strings: Strings) -> Self {
        Self { batches: batches(strings.iter().map(str::len)), store: Store::Strings(strings) }
    }
}

impl fmt::Debug for Documents {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Documents").field("rows", &self.len()).finish()
    }
}
