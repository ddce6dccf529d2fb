//! Tables of delimited text: finding the delimiter, the header and the rows.

use std::ops::Range;

use rayon::prelude::*;
use ryvas_core::{Error, MAX_ROWS, Result};

use super::header::is_number;
use super::layout::{HEAD_ROWS, Layout};
use super::split::{Fields, Splitter, Unsplit};
use super::{Block, Column, Table};
use crate::limits::{MAX_COLUMNS, MAX_LINE};
use crate::lines::{BLOCK, Text};
use crate::{Delimiter, Format, Input, ReadOptions};

/// The text of a table, and how its rows are written.
#[derive(Clone)]
pub(super) struct Delimited {
    pub(super) text: Text,
    pub(super) delimiter: Delimiter,
    pub(super) width: usize,
    /// Whether `#` and `%` start a comment even in a line that has the fields of a row.
    has_comments: bool,
}

pub(crate) fn read(text: Text, format: Format, options: &ReadOptions) -> Result<Input> {
    let (start, declared) = after_declaration(&text);
    let default = if format == Format::Tsv { Delimiter::Tab } else { Delimiter::Comma };
    let delimiter =
        options.delimiter.or(declared).or_else(|| Guess::best(&text, start, false).map(|it| it.delimiter));
    let delimiter = delimiter.unwrap_or(default);
    let head = Head::read(&text, start, delimiter)?;
    let layout = Layout::find(&head.rows, options.header)?;
    let mut table = head.table(text, delimiter, &layout, false)?;
    let mut notices = layout.notices;
    notices.extend(table.drop_total_row()?);
    table.into_input(format, options, notices)
}

/// Reads lines from `start` on, among which there are comments but no titles or totals.
pub(crate) fn read_list(text: Text, start: usize, has_header: bool, options: &ReadOptions) -> Result<Table> {
    let delimiter = options.delimiter.or_else(|| Guess::best(&text, start, true).map(|it| it.delimiter));
    let delimiter = delimiter.unwrap_or(Delimiter::Space);
    let head = Head::read(&text, start, delimiter)?;
    let mut table = head.table(text, delimiter, &Layout::at(&head.rows, 0, has_header), true)?;
    table.infer(0..table.width(), options)?;
    Ok(table)
}

/// Whether text of no known format is a table. Prose has commas too, but rarely as many in each line.
pub(crate) fn looks_delimited(text: &Text, may_be_prose: bool, has_other_use: bool) -> bool {
    let Some(guess) = Guess::best(text, after_declaration(text).0, false) else {
        let words =
            || text.all_lines().take(HEAD_ROWS).map(|line| String::from_utf8_lossy(line.rest().trim_ascii()));
        return !has_other_use
            && words().nth(1).is_some()
            && words().skip(1).all(|word| word.is_empty() || is_number(&word));
    };
    let is_regular = guess.share >= 0.9 && guess.delimiter.byte().is_some();
    let is_numeric = guess.numeric_share >= 0.3 && guess.share >= 0.6;
    match (may_be_prose, has_other_use) {
        (_, true) => is_regular,
        (true, _) => {
            is_numeric || (is_regular && (guess.delimiter == Delimiter::Tab || guess.words_per_cell < 1.5))
        }
        _ => is_numeric || guess.delimiter.byte().is_some(),
    }
}

/// Skips a first line such as `sep=;`, which spreadsheets write and obey.
fn after_declaration(text: &Text) -> (usize, Option<Delimiter>) {
    let mut lines = text.all_lines();
    let declared =
        lines.next().and_then(|line| line.str().ok()?.trim_matches('"').strip_prefix("sep=")?.parse().ok());
    (if declared.is_some() { lines.at } else { text.start }, declared)
}

/// How well a delimiter explains the first records.
struct Guess {
    delimiter: Delimiter,
    /// The share of records that have the commonest number of fields.
    share: f64,
    numeric_share: f64,
    words_per_cell: f64,
}

impl Guess {
    /// Of equally good delimiters, the one least likely to occur inside a cell.
    fn best(text: &Text, start: usize, words_are_cells: bool) -> Option<Self> {
        use Delimiter::{Aligned, Comma, Pipe, Semicolon, Space, Tab};
        let guesses = [Tab, Semicolon, Pipe, Comma, Aligned, Space]
            .into_iter()
            .filter_map(|it| Self::of(text, start, it));
        let is_credible = |guess: &Self| match guess.delimiter {
            Space => words_are_cells || guess.numeric_share >= 0.3,
            _ => true,
        };
        // Spaces occur inside cells so often that they must explain clearly more.
        let score = |guess: &Self| guess.share - if guess.delimiter.byte().is_none() { 0.3 } else { 0.0 };
        guesses.filter(is_credible).reduce(|best, next| if score(&next) > score(&best) { next } else { best })
    }

    fn of(text: &Text, start: usize, delimiter: Delimiter) -> Option<Self> {
        let mut splitter = Splitter::new(&text.source[..text.len().min(start + 4 * BLOCK)], start);
        let (mut counts, mut numbers, mut words, mut cells) = (Vec::new(), 0, 0, 0);
        while counts.len() < HEAD_ROWS && splitter.advance(delimiter).unwrap_or(false) {
            let fields = splitter.raw_fields().map(<[u8]>::trim_ascii);
            let is_remark = splitter.spans.len() == 1 && matches!(splitter.first_byte(), Some(b'#' | b'%'));
            if !is_remark && fields.clone().any(|field| !field.is_empty()) {
                counts.push(splitter.spans.len());
                for field in
                    fields.take(32).map(|field| String::from_utf8_lossy(&field[..field.len().min(100)]))
                {
                    (numbers, cells) = (numbers + usize::from(is_number(&field)), cells + 1);
                    words += field.split(' ').count();
                }
            }
        }
        let frequency = |count: usize| counts.iter().filter(|&&other| other == count).count();
        let usual = counts.iter().copied().max_by_key(|&count| (frequency(count), count))?;
        // A header that the delimiter does not split speaks against it.
        let is_split_throughout = !counts.contains(&1);
        let share =
            frequency(usual) as f64 / counts.len() as f64 - if is_split_throughout { 0.0 } else { 0.01 };
        let (numeric_share, words_per_cell) = (numbers as f64 / cells as f64, words as f64 / cells as f64);
        (usual > 1).then_some(Self { delimiter, share, numeric_share, words_per_cell })
    }
}

/// The first records that are not blank, trimmed, and where each starts.
struct Head {
    rows: Vec<Vec<String>>,
    starts: Vec<usize>,
}

impl Head {
    fn read(text: &Text, start: usize, delimiter: Delimiter) -> Result<Self> {
        let (mut rows, mut starts, mut cells) = (Vec::new(), Vec::new(), 0);
        let mut splitter = Splitter::new(&text.source, start);
        while rows.len() < HEAD_ROWS && (cells < 1 << 17 || rows.len() < 4) {
            if !splitter.advance(delimiter).map_err(|why| unsplit(text, splitter.record.start, why))? {
                break;
            }
            if !is_blank(&splitter) {
                let mut fields = Fields::new(text.str(splitter.record.clone())?);
                fields
                    .splitter
                    .advance(delimiter)
                    .map_err(|why| unsplit(text, splitter.record.start, why))?;
                fields.unescape();
                rows.push(
                    (0..fields.splitter.spans.len()).map(|at| fields.get(at).trim().to_owned()).collect(),
                );
                starts.push(splitter.record.start);
                cells += splitter.spans.len();
            }
        }
        starts.push(splitter.next_start());
        if rows.is_empty() { Err(Error::input("it has no rows")) } else { Ok(Self { rows, starts }) }
    }

    fn table(&self, text: Text, delimiter: Delimiter, layout: &Layout, has_comments: bool) -> Result<Table> {
        let width = layout.names.len();
        let delimited = Delimited { text, delimiter, width, has_comments };
        let blocks = delimited.find_blocks(self.starts[layout.first_row])?;
        let columns = layout.names.iter().map(Column::new).collect();
        Ok(Table {
            columns,
            delimited: Some(delimited),
            blocks,
            has_header: layout.has_header,
            ..Table::new(0)
        })
    }
}

/// Whether a record is an empty row or a rule, such as `,,,` or `-----`.
fn is_blank(splitter: &Splitter<'_>) -> bool {
    let is_rule = |field: &[u8]| field.len() >= 3 && field.iter().all(|byte| b"-=_ ".contains(byte));
    splitter.raw_fields().map(<[u8]>::trim_ascii).all(|field| field.is_empty() || is_rule(field))
}

fn unsplit(text: &Text, offset: usize, why: Unsplit) -> Error {
    match why {
        Unsplit::OpenQuote => text.fault(offset, "a quote is never closed; the file may be cut short"),
        Unsplit::TooLong => text
            .fault(offset, format!("it passes the limit of {} MiB or {MAX_COLUMNS} cells", MAX_LINE >> 20)),
    }
}

/// Why a record is no row.
enum Fault {
    Unsplit(Unsplit),
    Ragged(usize),
}

/// The records that start in a stretch of text: the number of rows, or a fault, and where the scan stopped.
type Scan = (Result<usize, Fault>, usize);

impl Delimited {
    /// Counts and checks the rows from `start` on.
    ///
    /// Each block is scanned in parallel as if it began with a record. One that began inside a quoted cell
    /// shows by not starting where the last one stopped, and is scanned again from there.
    fn find_blocks(&self, start: usize) -> Result<Vec<Block>> {
        let bytes = &*self.text.source;
        let guesses = self.text.blocks(start)?;
        let first_record = |guess: &Range<usize>| Splitter::new(bytes, guess.start).next_start();
        let scans: Vec<_> = guesses.par_iter().map(|it| (first_record(it), self.scan(it.clone()))).collect();
        let (mut blocks, mut at, mut row) = (Vec::new(), Splitter::new(bytes, start).next_start(), 0);
        for (guess, (first, scan)) in guesses.iter().zip(scans) {
            let (rows, end) = if first == at { scan } else { self.scan(at..guess.end.max(at)) };
            let rows = rows.map_err(|fault| self.explain(fault, end))?;
            if rows > 0 {
                blocks.push(Block { rows: row..row + rows, bytes: at..end });
            }
            (at, row) = (end, row + rows);
        }
        if row > MAX_ROWS {
            return Err(Error::input(format!("it has more than the limit of {MAX_ROWS} rows")));
        }
        Ok(blocks)
    }

    fn scan(&self, range: Range<usize>) -> Scan {
        let bytes = &*self.text.source;
        let (mut splitter, mut rows) = (Splitter::new(bytes, range.start), 0);
        while let start = splitter.next_start()
            && start < range.end
        {
            let is_ordinary = |byte: &u8| byte.is_ascii_alphanumeric();
            if (is_ordinary(&bytes[start])
                || (bytes[start] == b'-' && bytes.get(start + 1).is_some_and(is_ordinary)))
                && splitter.skip_plain(self.delimiter, self.width)
            {
                rows += 1;
                continue;
            }
            match splitter
                .advance(self.delimiter)
                .map_err(Fault::Unsplit)
                .and_then(|_| self.is_row(&splitter))
            {
                Ok(is_row) => rows += usize::from(is_row),
                Err(fault) => return (Err(fault), start),
            }
        }
        let end = splitter.next_start();
        self.text.source.release(range);
        (Ok(rows), end)
    }

    #[inline]
    fn is_row(&self, splitter: &Splitter<'_>) -> Result<bool, Fault> {
        let count = splitter.spans.len();
        let fits = count >= self.width
            && splitter.raw_fields().skip(self.width).all(|it| it.trim_ascii().is_empty());
        match splitter.first_byte() {
            Some(first) if first.is_ascii_alphanumeric() && fits => Ok(true),
            Some(b'#' | b'%') if self.has_comments || !fits => Ok(false),
            _ if is_blank(splitter) => Ok(false),
            _ if fits => Ok(true),
            _ => Err(Fault::Ragged(count)),
        }
    }

    /// Moves to the next row of a block that starts at `offset`.
    #[inline]
    pub(super) fn next_row(&self, fields: &mut Fields<'_>, offset: usize) -> Result<()> {
        loop {
            let found = fields.splitter.advance(self.delimiter).map_err(Fault::Unsplit);
            let is_row = found
                .and_then(|found| if found { self.is_row(&fields.splitter) } else { Err(Fault::Ragged(0)) });
            if is_row.map_err(|fault| self.explain(fault, offset + fields.splitter.record.start))? {
                fields.unescape();
                return Ok(());
            }
        }
    }

    #[cold]
    fn explain(&self, fault: Fault, offset: usize) -> Error {
        match fault {
            Fault::Unsplit(why) => unsplit(&self.text, offset, why),
            Fault::Ragged(count) => self.text.fault(
                offset,
                format!(
                    "the table has {} columns, but this row has {count}; mend the row, or name the right \
                     --delimiter (it was taken for {}) or --format",
                    self.width, self.delimiter
                ),
            ),
        }
    }
}
