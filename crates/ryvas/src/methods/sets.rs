//! A job's rows as sets, for the MinHash methods.

use std::ops::Range;

use ryvas_core::{Result, Rows};
use ryvas_io::{Documents, word_hashes};
use ryvas_minhash::{Items, Sets, Shingles};

use crate::job::{Job, Subject};
use crate::prepare::Source;

pub(crate) const DEFAULT_SHINGLE: usize = 5;
pub(super) const DEFAULT_HASHES: usize = 128;

/// Calls `work` with the job's sets: shingles of text, whose length is filled in, or else items.
pub(crate) fn with_sets<T>(
    job: &Job<'_>,
    shingle: &mut Option<usize>,
    work: impl FnOnce(&dyn Sets) -> Result<T>,
) -> Result<T> {
    match (job.subject, &job.prepared.source) {
        (Subject::Texts(texts, chosen), _) => {
            let words = Words { documents: texts.documents(), chosen: chosen.as_deref() };
            work(&Shingles::new(&words, *shingle.get_or_insert(DEFAULT_SHINGLE))?)
        }
        (Subject::Rows(..), _) if shingle.is_some() => Err(ryvas_core::Error::parameter(
            "shingle",
            "is for text, and the input is rows; name a column with --text",
        )),
        (
            Subject::Rows(rows @ (Rows::Sparse32(_) | Rows::Sparse64(_)), _),
            Some(source @ Source::Rows { names: Some(_), .. }),
        ) => work(&Items::new(rows, (0..rows.width()).map(|column| source.name(column)))?),
        (Subject::Rows(rows, _), _) => work(rows),
        _ => Err(job.unsuited("text, baskets or rows")),
    }
}

pub(super) fn check_shingle(shingle: Option<usize>) -> Result<()> {
    Shingles::new(&Vec::new(), shingle.unwrap_or(DEFAULT_SHINGLE)).map(drop)
}

/// The hashes of each text's words. A scan of all texts goes by the file's batches, which it then releases.
struct Words<'a> {
    documents: &'a Documents,
    chosen: Option<&'a [u32]>,
}

impl Sets for Words<'_> {
    fn len(&self) -> usize {
        self.chosen.map_or(self.documents.len(), <[u32]>::len)
    }

    fn read(&self, row: usize, out: &mut Vec<u64>) -> Result<()> {
        let row = self.chosen.map_or(row, |chosen| chosen[row] as usize);
        self.documents.get(row).map(|text| word_hashes(&text, out))
    }

    fn batches(&self) -> Vec<Range<usize>> {
        let among_chosen = |row: usize| {
            self.chosen.map_or(row, |chosen| chosen.partition_point(|&other| (other as usize) < row))
        };
        let batches = (0..self.documents.batch_count()).map(|batch| self.documents.batch_rows(batch));
        batches.map(|rows| among_chosen(rows.start)..among_chosen(rows.end)).collect()
    }

    fn scan(
        &self,
        batch: usize,
        rows: Range<usize>,
        visit: &mut dyn FnMut(&[u64]) -> Result<()>,
    ) -> Result<()> {
        let mut words = Vec::new();
        self.documents.with_batch(batch, |first, texts| {
            rows.into_iter().try_for_each(|row| {
                words.clear();
                word_hashes(
                    texts[self.chosen.map_or(row, |chosen| chosen[row] as usize) - first],
                    &mut words,
                );
                visit(&words)
            })
        })?
    }
}
