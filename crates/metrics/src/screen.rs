//! The fast filter of a blocked scan: of two blocks of rows, the pairs that may be closer than their limits.
//!
//! A [`Screen`] measures on a scale of its own that rises with the distance, and brackets each pair that it lets
//! through. It never drops a pair that is within a limit.

mod blocks;
mod codes;
mod dots;
mod exact;
mod quantized;

use std::ops::Range;

pub use codes::{CodedRow, Codes, GROUP};
pub use exact::ExactScreen;
pub use quantized::QuantizedScreen;

/// The limit of a row that wants no more candidates.
pub const CLOSED: f64 = -1.0;

/// A pair that passed, by positions in [`Layout::order`]. Its measure lies in `low..=high`.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    /// The position of the row.
    pub row: u32,
    /// The position of the column.
    pub column: u32,
    /// A lower bound.
    pub low: f64,
    /// An upper bound.
    pub high: f64,
}

/// What decides whether the pairs of some rows and a block of columns pass.
///
/// A pair passes if it may be within the limit of its row or of its column, and their tags differ. Within one
/// block, only pairs whose column comes after their row pass.
pub struct Gate<'a> {
    /// The block that holds the rows.
    pub row_block: usize,
    /// The positions of the rows.
    pub rows: Range<usize>,
    /// Each row's limit.
    pub row_limits: &'a [f64],
    /// Each column's limit.
    pub column_limits: &'a [f64],
    /// Each row's tag, and each column's.
    pub tags: Option<(&'a [u32], &'a [u32])>,
}

/// Rows cut into blocks. The rows are given in sets, and no block mixes two sets.
#[derive(Default)]
pub struct Layout {
    /// The row at each position.
    pub order: Vec<u32>,
    /// The positions of each block.
    pub blocks: Vec<Range<usize>>,
    /// The blocks of each set.
    pub sets: Vec<Range<usize>>,
}

impl Layout {
    /// `cut` reorders one set's rows and gives the sizes of its blocks.
    fn new(sets: &[&[u32]], cut: impl Fn(&mut [u32]) -> Vec<usize>) -> Self {
        let mut layout = Self::default();
        for set in sets {
            let (mut start, first_block) = (layout.order.len(), layout.blocks.len());
            layout.order.extend_from_slice(set);
            for size in cut(&mut layout.order[start..]).into_iter().filter(|&size| size > 0) {
                layout.blocks.push(start..start + size);
                start += size;
            }
            layout.sets.push(first_block..layout.blocks.len());
        }
        layout
    }
}

/// A filter over the blocks of a [`Layout`].
pub trait Screen: Sync {
    /// The blocks.
    fn layout(&self) -> &Layout;

    /// Whether measures are the space's own distances. Each set's rows are then in the order that breaks ties.
    fn is_exact(&self) -> bool;

    /// The measures up to which a pair is certainly, and possibly, within `distance`.
    fn bracket(&self, distance: f64) -> (f64, f64);

    /// At most the measure between the centres of two blocks.
    fn apart(&self, a: usize, b: usize) -> f64;

    /// At least the measure from a block's centre to any of its rows.
    fn radius(&self, block: usize) -> f64;

    /// The most rows that a [`Gate`] should hold.
    fn rows_at_once(&self) -> usize;

    /// Prepares a block as the columns of many gates.
    fn columns(&self, block: usize) -> Box<dyn Columns + '_>;
}

/// One block, ready to be screened against rows.
pub trait Columns {
    /// Appends the pairs that pass.
    fn screen(&mut self, gate: &Gate<'_>, passed: &mut Vec<Candidate>);
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        bit
    })
}
