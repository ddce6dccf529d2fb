//! Rows as sets of 64-bit elements, read on demand so that they need not fit in memory.

use std::ops::Range;

use ryvas_core::{Column, Error, MISSING_CATEGORY, Real, Result, Rows, match_numeric, require};
use xxhash_rust::xxh3::xxh3_64;

/// Rows that are sets. Elements may come in any order and may repeat.
pub trait Sets: Sync {
    /// The number of rows.
    fn len(&self) -> usize;

    /// Whether there are no rows.
    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Appends one row's elements to `out`.
    fn read(&self, row: usize, out: &mut Vec<u64>) -> Result<()>;

    /// Consecutive ranges that cover the rows, each of which one thread [scans](Sets::scan).
    fn batches(&self) -> Vec<Range<usize>> {
        (0..self.len()).step_by(256).map(|first| first..self.len().min(first + 256)).collect()
    }

    /// Visits the elements of each of the `rows` of one batch in order. A file can release them afterwards.
    fn scan(
        &self,
        batch: usize,
        rows: Range<usize>,
        visit: &mut dyn FnMut(&[u64]) -> Result<()>,
    ) -> Result<()> {
        let (_, mut elements) = (batch, Vec::new());
        rows.into_iter().try_for_each(|row| {
            elements.clear();
            self.read(row, &mut elements)?;
            visit(&elements)
        })
    }
}

/// The batches, checked to cover the rows.
pub(crate) fn batches(sets: &dyn Sets) -> Result<Vec<Range<usize>>> {
    if sets.len() > ryvas_core::MAX_ROWS {
        return Err(Error::input(format!(
            "{} rows are more than the limit of {}",
            sets.len(),
            ryvas_core::MAX_ROWS
        )));
    }
    let batches = sets.batches();
    let end =
        batches.iter().try_fold(0, |next, rows| (rows.start == next && rows.end >= next).then_some(rows.end));
    require(end == Some(sets.len()), "batches", "must be consecutive and cover the rows")?;
    Ok(batches)
}

/// A one-to-one scrambling in which every bit of the result depends on every bit of `value` (SplitMix64's).
#[inline(always)]
pub(crate) fn mix(value: u64) -> u64 {
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}

/// An odd number without pattern: 2⁶⁴ over the golden ratio.
pub(crate) const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

impl Sets for Vec<Vec<u64>> {
    fn len(&self) -> usize {
        self[..].len()
    }

    fn read(&self, row: usize, out: &mut Vec<u64>) -> Result<()> {
        out.extend_from_slice(&self[row]);
        Ok(())
    }
}

/// A row's elements are its columns that are not 0; for mixed rows, its pairs of column and value.
impl Sets for Rows<'_> {
    fn len(&self) -> usize {
        Rows::len(self)
    }

    fn read(&self, row: usize, out: &mut Vec<u64>) -> Result<()> {
        match self {
            Rows::Bits(bits) => {
                for (first, &word) in (0..).step_by(64).zip(bits.row(row)) {
                    let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
                    out.extend(
                        rests
                            .take(word.count_ones() as usize)
                            .map(|rest| first + u64::from(rest.trailing_zeros())),
                    );
                }
            }
            Rows::Mixed(mixed) => {
                for (number, column) in (1u64..).zip(mixed.columns()) {
                    let value = match column {
                        Column::Number(values) => {
                            (!values[row].is_nan()).then(|| (values[row] + 0.0).to_bits())
                        }
                        Column::Category(codes) => {
                            (codes[row] != MISSING_CATEGORY).then(|| codes[row].into())
                        }
                    };
                    out.extend(value.map(|value| mix(value ^ mix(number))));
                }
            }
            numeric => match_numeric!(
                numeric,
                dense => non_zero(row, 0.., dense.row(row), out)?,
                sparse => non_zero(row, sparse.row(row).0.iter().copied(), sparse.row(row).1, out)?,
                _ => {},
            ),
        }
        Ok(())
    }
}

fn non_zero<T: Real>(
    row: usize,
    columns: impl Iterator<Item = u32>,
    values: &[T],
    out: &mut Vec<u64>,
) -> Result<()> {
    for (column, value) in columns.zip(values).filter(|(_, value)| **value != T::ZERO) {
        if value.to_f64().is_nan() {
            return Err(Error::Cell { row, column: column as usize, problem: "the value is missing".into() });
        }
        out.push(column.into());
    }
    Ok(())
}

/// Baskets whose elements are the names of their columns, so that files which number the items differently
/// give the same fingerprints.
pub struct Items<'a> {
    rows: &'a Rows<'a>,
    names: Vec<u64>,
}

impl<'a> Items<'a> {
    /// Numeric or bit `rows`, and a name for each column.
    pub fn new(rows: &'a Rows<'a>, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let names: Vec<u64> = names.into_iter().map(|name| xxh3_64(name.as_ref().as_bytes())).collect();
        let fit = names.len() == rows.width() && !matches!(rows, Rows::Mixed(_));
        require(fit, "names", "must name each column of numeric or bit rows")?;
        Ok(Self { rows, names })
    }
}

impl Sets for Items<'_> {
    fn len(&self) -> usize {
        self.rows.len()
    }

    fn read(&self, row: usize, out: &mut Vec<u64>) -> Result<()> {
        let start = out.len();
        self.rows.read(row, out)?;
        out[start..].iter_mut().for_each(|column| *column = self.names[*column as usize]);
        Ok(())
    }
}

/// Texts as their runs of consecutive words. A shorter text is one shingle, and an empty one has none.
pub struct Shingles<'a> {
    words: &'a dyn Sets,
    length: usize,
    /// The factor that a word has reached when it leaves the rolling hash.
    leaving: u64,
}

impl<'a> Shingles<'a> {
    /// Runs of `shingle` words, from 1 to 256. Each row of `words` holds a well-mixed hash of each word, in order.
    pub fn new(words: &'a dyn Sets, shingle: usize) -> Result<Self> {
        require((1..=256).contains(&shingle), "shingle", "must be from 1 to 256 words")?;
        Ok(Self { words, length: shingle, leaving: GOLDEN.wrapping_pow(shingle as u32) })
    }

    fn append(&self, words: &[u64], out: &mut Vec<u64>) {
        let (first, later) = words.split_at(self.length.min(words.len()));
        let mut hash = first.iter().fold(0u64, |hash, &word| hash.wrapping_mul(GOLDEN).wrapping_add(word));
        out.extend((!first.is_empty()).then_some(hash));
        out.extend(later.iter().zip(words).map(move |(&entering, &left)| {
            hash = hash
                .wrapping_mul(GOLDEN)
                .wrapping_add(entering.wrapping_sub(left.wrapping_mul(self.leaving)));
            hash
        }));
    }
}

impl Sets for Shingles<'_> {
    fn len(&self) -> usize {
        self.words.len()
    }

    fn read(&self, row: usize, out: &mut Vec<u64>) -> Result<()> {
        let mut words = Vec::new();
        self.words.read(row, &mut words).map(|()| self.append(&words, out))
    }

    fn batches(&self) -> Vec<Range<usize>> {
        self.words.batches()
    }

    fn scan(
        &self,
        batch: usize,
        rows: Range<usize>,
        visit: &mut dyn FnMut(&[u64]) -> Result<()>,
    ) -> Result<()> {
        let mut shingles = Vec::new();
        self.words.scan(batch, rows, &mut |words| {
            shingles.clear();
            self.append(words, &mut shingles);
            visit(&shingles)
        })
    }
}
