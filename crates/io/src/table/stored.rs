//! Columns of cells held in memory.

use std::sync::Arc;

use super::Cell;
use crate::Strings;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tag {
    Empty,
    Text,
    Bool,
    Integer,
    Float32,
    Float,
    Date,
    Timestamp,
    Json,
}

/// A column's cells.
#[derive(Clone)]
pub(super) enum Stored {
    /// Cells of any types, each a tag and a word: its value, or its position among the texts.
    Cells { tags: Vec<Tag>, words: Vec<u64>, texts: Strings },
    /// Lists of one length, shared with whoever asks for them as rows.
    #[cfg_attr(not(feature = "parquet"), expect(dead_code))]
    Vectors32(Vectors<f32>),
    #[cfg_attr(not(feature = "parquet"), expect(dead_code))]
    Vectors(Vectors<f64>),
}

#[derive(Clone)]
pub(super) struct Vectors<T> {
    /// NaN throughout a missing list.
    pub(super) values: Arc<Vec<T>>,
    pub(super) width: usize,
    /// The rows that have no list, in rising order.
    pub(super) missing: Vec<usize>,
}

impl<T> Vectors<T> {
    fn get(&self, row: usize) -> Option<&[T]> {
        self.missing.binary_search(&row).is_err().then(|| &self.values[row * self.width..][..self.width])
    }
}

impl Default for Stored {
    fn default() -> Self {
        Self::Cells { tags: Vec::new(), words: Vec::new(), texts: Strings::default() }
    }
}

impl Stored {
    pub(super) fn len(&self) -> usize {
        match self {
            Self::Cells { tags, .. } => tags.len(),
            Self::Vectors32(lists) => lists.values.len() / lists.width,
            Self::Vectors(lists) => lists.values.len() / lists.width,
        }
    }

    /// The number of values in a cell.
    pub(super) fn width(&self) -> usize {
        match self {
            Self::Cells { .. } => 1,
            Self::Vectors32(lists) => lists.width,
            Self::Vectors(lists) => lists.width,
        }
    }

    /// About how many cells and bytes of text there are.
    pub(super) fn size(&self) -> usize {
        match self {
            Self::Cells { tags, texts, .. } => tags.len() + texts.iter().map(str::len).sum::<usize>(),
            _ => self.len() * self.width(),
        }
    }

    #[inline]
    pub(super) fn get(&self, row: usize) -> Cell<'_> {
        let (tag, word, texts) = match self {
            Self::Cells { tags, words, texts } => (tags[row], words[row], texts),
            Self::Vectors32(lists) => return lists.get(row).map_or(Cell::Empty, Cell::Vector32),
            Self::Vectors(lists) => return lists.get(row).map_or(Cell::Empty, Cell::Vector),
        };
        match tag {
            Tag::Empty => Cell::Empty,
            Tag::Text => Cell::Text(texts.get(word as usize)),
            Tag::Bool => Cell::Bool(word != 0),
            Tag::Integer => Cell::Integer(word as i64),
            Tag::Float32 => Cell::Float32(f32::from_bits(word as u32)),
            Tag::Float => Cell::Float(f64::from_bits(word)),
            Tag::Date => Cell::Date(word as i32),
            Tag::Timestamp => Cell::Timestamp(word as i64),
            Tag::Json => Cell::Json(texts.get(word as usize)),
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Cell<'_>> + Clone {
        (0..self.len()).map(|row| self.get(row))
    }

    /// Appends a cell. A list is kept as JSON.
    #[inline]
    pub(super) fn push(&mut self, cell: Cell<'_>) {
        let Self::Cells { tags, words, texts } = self else { unreachable!("lists are made whole") };
        let mut keep = |tag: Tag| {
            texts.push(cell.text(&mut String::new()));
            (tag, texts.len() as u64 - 1)
        };
        let (tag, word) = match cell {
            Cell::Empty => (Tag::Empty, 0),
            Cell::Text(_) => keep(Tag::Text),
            Cell::Bool(value) => (Tag::Bool, value.into()),
            Cell::Integer(value) => (Tag::Integer, value as u64),
            Cell::Float32(value) => (Tag::Float32, value.to_bits().into()),
            Cell::Float(value) => (Tag::Float, value.to_bits()),
            Cell::Date(days) => (Tag::Date, days as u64),
            Cell::Timestamp(micros) => (Tag::Timestamp, micros as u64),
            Cell::Json(_) | Cell::Vector32(_) | Cell::Vector(_) => keep(Tag::Json),
        };
        tags.push(tag);
        words.push(word);
    }

    pub(super) fn append(&mut self, later: &Self) {
        later.iter().for_each(|cell| self.push(cell));
    }

    /// Appends empty cells until there are `rows`.
    pub(super) fn pad_to(&mut self, rows: usize) {
        (self.len()..rows).for_each(|_| self.push(Cell::Empty));
    }
}
