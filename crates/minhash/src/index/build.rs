//! Builds an index by external sorting: threads spill sorted runs, and then each table's runs are merged.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::Path;

use rayon::prelude::*;
use ryvas_core::{Control, Error, Result};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::layout::{Layout, name_value};
use super::pages::{PAGE_WORDS, Pages, WRITE_BYTES, read_at, write_at};
use crate::fingerprint::Sketcher;
use crate::sets::batches;
use crate::{MinHash, Sets};

/// Longer runs than this gain nothing.
const MOST_RUN_BYTES: u64 = 64 << 20;
/// Each run is read at least this many entries at a time.
const LEAST_READ: u64 = 32;

/// What an index stores beside the fingerprints.
#[derive(Clone, Copy, Default)]
pub struct Description<'a> {
    /// Any text, for instance how rows were turned into sets, so that a query can be treated alike.
    pub note: &'a str,
    /// Each row's name.
    pub names: Option<&'a (dyn Fn(usize) -> &'a str + Sync)>,
}

/// Writes an index of the sets' fingerprints to `path`, where it appears whole or not at all.
///
/// It takes 12 bytes for each row and hash, and as much again in the same folder while it is built. Buffers
/// take an eighth of the memory budget, or up to half if it is tight.
pub fn build_index(
    path: &Path,
    sets: &dyn Sets,
    minhash: &MinHash,
    description: &Description<'_>,
    control: &Control,
) -> Result<()> {
    let fault = |error| super::fault(path, error);
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let (batches, rows) = (batches(sets)?, sets.len() as u64);
    let name_bytes = description.names.map(|name| (0..sets.len()).map(|row| name(row).len() as u64).sum());
    let layout =
        Layout { digest: 0, rows, minhash: *minhash, note_bytes: description.note.len() as u64, name_bytes };
    let (workers, share) = divide_budget(&layout, control)?;
    let spill = tempfile::tempfile_in(folder).map_err(fault)?;
    let mut builder = Builder { layout, description, spill, workers, share, path, control };
    let runs = builder.spill_runs(sets, &batches)?;

    let mut temporary = tempfile::Builder::new();
    #[cfg(unix)]
    temporary.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let output = temporary.prefix(".ryvas-index-").tempfile_in(folder).map_err(fault)?;
    let pages = Pages { file: output.as_file(), digest: builder.layout.digest };
    let (stage, tables) = (control.stage("merging runs", layout.tables()), layout.tables());
    builder.write_front(pages).map_err(fault)?;
    (0..workers).into_par_iter().try_for_each(|worker| {
        (worker..tables).step_by(workers).try_for_each(|table| {
            builder.merge(table, &runs, pages).map_err(fault)?;
            stage.advance(1)
        })
    })?;
    output.as_file().sync_all().map_err(fault)?;
    output.persist(path).map(drop).map_err(|failure| fault(failure.error))
}

/// How many threads work, and the bytes of each: enough to merge all runs in one pass.
fn divide_budget(layout: &Layout, control: &Control) -> Result<(usize, u64)> {
    let row_bytes = layout.fingerprint_bytes() + 8;
    let merging = 2 * (layout.rows * row_bytes).saturating_mul(8 * LEAST_READ + 64).isqrt();
    let least = merging + 8 * layout.rows.div_ceil(PAGE_WORDS) + 2 * WRITE_BYTES as u64 + 4 * row_bytes;
    control.afford(2 * least, "sorting the index", "raise the memory budget")?;
    let workers = (control.max_memory() / (2 * least)).min(rayon::current_num_threads() as u64);
    // Short runs cost little time, so most of the budget is left to the caller and to reading the rows.
    Ok((workers as usize, (control.max_memory() / (8 * workers)).min(MOST_RUN_BYTES).max(least)))
}

struct Builder<'a, 'n> {
    layout: Layout,
    description: &'a Description<'n>,
    /// All fingerprints in row order; then for each table, its entries, sorted within each run of rows.
    spill: File,
    workers: usize,
    share: u64,
    path: &'a Path,
    control: &'a Control,
}

impl Builder<'_, '_> {
    fn entry_offset(&self, table: usize, row: u64) -> u64 {
        self.layout.rows * (self.layout.fingerprint_bytes() + 8 * table as u64) + 8 * row
    }

    /// Fingerprints the sets, sets the digest, and returns the rows of each run.
    fn spill_runs(&mut self, sets: &dyn Sets, batches: &[Range<usize>]) -> Result<Vec<Range<u64>>> {
        let (hashes, stage) =
            (self.layout.minhash.hashes(), self.control.stage("fingerprinting", sets.len()));
        let capacity =
            (self.share / (self.layout.fingerprint_bytes() + 8)).min(self.layout.rows) as usize * hashes;
        let per_worker = batches.len().div_ceil(self.workers).max(1);
        let work = |(worker, batches): (usize, &[Range<usize>])| {
            let (mut sketcher, mut held) =
                (Sketcher::new(&self.layout.minhash), Vec::with_capacity(capacity));
            let (mut runs, mut next) = (Vec::new(), batches[0].start as u64);
            let mut spill = |held: &mut Vec<u32>| {
                let rows = next..next + (held.len() / hashes) as u64;
                next = rows.end;
                let digest = self.spill_run(&rows, held).map_err(|error| super::fault(self.path, error))?;
                runs.push((rows, digest));
                held.clear();
                Ok::<_, Error>(())
            };
            for (batch, rows) in (worker * per_worker..).zip(batches) {
                sets.scan(batch, rows.clone(), &mut |elements| {
                    held.extend(sketcher.sketch(elements).iter().map(|value| value.to_le()));
                    if held.len() == capacity { spill(&mut held) } else { Ok(()) }
                })?;
                stage.advance(rows.len())?;
            }
            spill(&mut held).map(|()| runs)
        };
        let runs = batches.par_chunks(per_worker).enumerate().map(work).collect::<Result<Vec<_>>>()?.concat();
        let noted = xxh3_64_with_seed(self.description.note.as_bytes(), self.layout.minhash.seed());
        self.layout.digest = runs.iter().fold(noted, |sum, run| sum.wrapping_add(run.1));
        Ok(runs.into_iter().map(|run| run.0).filter(|rows| !rows.is_empty()).collect())
    }

    /// Writes one run, and returns the sum of its rows' hashes, which does not depend on where runs end.
    fn spill_run(&self, rows: &Range<u64>, held: &[u32]) -> io::Result<u64> {
        write_at(&self.spill, bytemuck::cast_slice(held), rows.start * self.layout.fingerprint_bytes())?;
        let fingerprints = rows.clone().zip(held.chunks_exact(self.layout.minhash.hashes()));
        let named = |row: u64| self.description.names.map_or(0, |name| name_value(name(row as usize)));
        let mut entries = Vec::new();
        for table in (0..self.layout.tables()).take_while(|_| self.control.check().is_ok()) {
            entries.clear();
            entries.extend(fingerprints.clone().map(|(row, values)| {
                u64::from(values.get(table).map_or_else(|| named(row), |&value| u32::from_le(value))) << 32
                    | row
            }));
            entries.sort_unstable();
            write_at(&self.spill, bytemuck::cast_slice(&entries), self.entry_offset(table, rows.start))?;
        }
        let hash = |(row, values)| {
            xxh3_64_with_seed(bytemuck::cast_slice(values), u64::from(named(row)) << 32 | row)
        };
        Ok(fingerprints.map(hash).fold(0, u64::wrapping_add))
    }

    /// Writes all that comes before the tables.
    fn write_front(&self, pages: Pages<'_>) -> io::Result<()> {
        let (layout, rows) = (&self.layout, self.layout.rows as usize);
        write_words(pages, 0, layout.header())?;
        let mut note = pages.section(Layout::NOTE);
        note.write(self.description.note.as_bytes())?;
        note.finish()?;
        let (mut fingerprints, mut buffer) = (pages.section(layout.fingerprints()), vec![0; WRITE_BYTES]);
        let total = layout.rows * layout.fingerprint_bytes();
        for offset in (0..total).step_by(WRITE_BYTES).take_while(|_| self.control.check().is_ok()) {
            buffer.truncate((total - offset) as usize);
            read_at(&self.spill, &mut buffer, offset)?;
            fingerprints.write(&buffer)?;
        }
        fingerprints.finish()?;
        let Some(name) = self.description.names else { return Ok(()) };
        let ends = (0..rows).scan(0, |end, row| {
            *end += name(row).len() as u64;
            Some(*end)
        });
        write_words(pages, layout.name_offsets(), std::iter::once(0).chain(ends))?;
        let mut names = pages.section(layout.names());
        (0..rows).try_for_each(|row| names.write(name(row).as_bytes()))?;
        names.finish()
    }

    fn merge(&self, table: usize, runs: &[Range<u64>], pages: Pages<'_>) -> io::Result<()> {
        let at_once = (self.share / (16 * runs.len().max(1) as u64)).clamp(LEAST_READ, 8192);
        // For each run, the rows that are still on disk, and the entries that are read, least last.
        let mut readers: Vec<(Range<u64>, Vec<u64>)> =
            runs.iter().map(|rows| (rows.clone(), Vec::new())).collect();
        let mut next = |run: usize| {
            let (unread, entries) = &mut readers[run];
            if entries.is_empty() && !unread.is_empty() {
                entries.resize(at_once.min(unread.end - unread.start) as usize, 0);
                read_at(
                    &self.spill,
                    bytemuck::cast_slice_mut(entries),
                    self.entry_offset(table, unread.start),
                )?;
                unread.start += entries.len() as u64;
                entries.reverse();
            }
            io::Result::Ok(entries.pop())
        };
        let mut heads = BinaryHeap::new();
        for run in 0..runs.len() {
            heads.extend(next(run)?.map(Reverse));
        }
        let levels = self.layout.levels(table);
        let (mut section, mut fences) = (pages.section(levels[0].0), Vec::new());
        for written in 0..self.layout.rows {
            let Some(mut head) = heads.peek_mut() else { break };
            let entry = head.0;
            fences.extend(written.is_multiple_of(PAGE_WORDS).then_some(entry));
            section.write(&entry.to_le_bytes())?;
            match next(runs.partition_point(|rows| rows.end <= u64::from(entry as u32)))? {
                Some(following) => head.0 = following,
                None => drop(PeekMut::pop(head)),
            }
        }
        section.finish()?;
        for &(first, _) in &levels[1..] {
            write_words(pages, first, fences.iter().copied())?;
            fences = fences.into_iter().step_by(PAGE_WORDS as usize).collect();
        }
        Ok(())
    }
}

fn write_words(pages: Pages<'_>, first: u64, words: impl IntoIterator<Item = u64>) -> io::Result<()> {
    let mut section = pages.section(first);
    words.into_iter().try_for_each(|word| section.write(&word.to_le_bytes()))?;
    section.finish()
}
