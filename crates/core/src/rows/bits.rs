use crate::error::check_row_count;
use crate::{Buffer, Error, Result};

/// Yes-or-no rows. Column `c` is bit `c % 64` of the row's word `c / 64`; bits past the width are 0.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(remote = "Self"))]
pub struct Bits<'a> {
    words: Buffer<'a, u64>,
    width: usize,
}

crate::checked_serde!(Bits<'_>);

impl<'a> Bits<'a> {
    /// Rows of `width` bits, each in `width.div_ceil(64)` words.
    pub fn new(words: impl Into<Buffer<'a, u64>>, width: usize) -> Result<Self> {
        Self { words: words.into(), width }.checked()
    }

    /// `rows` rows whose bits are `is_set(row, column)`.
    pub fn from_fn(rows: usize, width: usize, is_set: impl Fn(usize, usize) -> bool) -> Result<Self> {
        let stride = width.div_ceil(64);
        let mut words = vec![0; rows * stride];
        for row in 0..rows {
            for column in 0..width {
                words[row * stride + column / 64] |= u64::from(is_set(row, column)) << (column % 64);
            }
        }
        Self::new(words, width)
    }

    fn checked(self) -> Result<Self> {
        if self.width == 0 || !self.words.len().is_multiple_of(self.words_per_row()) {
            let (count, width) = (self.words.len(), self.width);
            return Err(Error::input(format!("{count} words do not make whole rows of {width} bits")));
        }
        check_row_count(self.len())?;
        let spare = !(u64::MAX >> (self.words_per_row() * 64 - self.width));
        match self.words.chunks_exact(self.words_per_row()).position(|row| row[row.len() - 1] & spare != 0) {
            Some(row) => {
                Err(Error::Row { row, problem: format!("a bit past column {} is set", self.width - 1) })
            }
            None => Ok(self),
        }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.words.len() / self.words_per_row()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// The number of bits in a row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of words in a row.
    #[inline]
    pub fn words_per_row(&self) -> usize {
        self.width.div_ceil(64)
    }

    /// All words, row after row.
    #[inline]
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// One row's words.
    #[inline]
    pub fn row(&self, row: usize) -> &[u64] {
        &self.words[row * self.words_per_row()..][..self.words_per_row()]
    }

    /// One bit.
    #[inline]
    pub fn get(&self, row: usize, column: usize) -> bool {
        self.row(row)[column / 64] >> (column % 64) & 1 == 1
    }

    /// Borrows the rows.
    pub fn view(&self) -> Bits<'_> {
        Bits { words: self.words.view(), width: self.width }
    }

    /// The same rows, free of any borrow.
    pub fn into_owned(self) -> Bits<'static> {
        Bits { words: self.words.into_owned(), width: self.width }
    }

    /// Copies the rows with these numbers, in this order.
    pub fn select(&self, chosen: &[u32]) -> Bits<'static> {
        Bits { words: super::gather(&self.words, self.words_per_row(), chosen).into(), width: self.width }
    }
}
