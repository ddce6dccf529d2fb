use std::ops::Range;

use fearless_simd::{f64x8, prelude::*};
use rayon::prelude::*;
use ryvas_core::vectorized;

use super::{BoxTree, LANES, Node};

/// Subtrees up to this size are built by one thread.
const SERIAL: usize = 8192;

pub(super) fn leaf_size(width: usize) -> usize {
    if width <= 3 { 24 } else { 32 }
}

/// Consecutive nodes of the tree.
#[derive(Default)]
struct Piece {
    nodes: Vec<Node>,
    boxes: Vec<[f64; 2]>,
}

impl BoxTree {
    /// A tree of `len` points, where `write(row, point)` gives the `width` finite coordinates of each.
    pub fn new(len: usize, width: usize, write: impl Fn(usize, &mut [f64]) + Sync) -> Self {
        // While the tree is built, the row numbers travel as one more column.
        let stride = len + LANES;
        let (mut columns, mut rows) = (vec![0.0; width * stride], vec![0.0; len]);
        let mut table: Vec<_> = columns.chunks_mut(stride).map(|column| &mut column[..len]).collect();
        table.push(&mut rows);
        fill(table.iter_mut().map(|column| &mut **column).collect(), 0, &write);
        let pieces = if len == 0 { Vec::new() } else { build(table, &mut vec![0.0; len], 0) };
        let (mut nodes, mut boxes) = (Vec::new(), Vec::new());
        let count: usize = pieces.iter().map(|piece| piece.nodes.len()).sum();
        nodes.reserve_exact(count);
        boxes.reserve_exact(count * width);
        for piece in pieces {
            nodes.extend(piece.nodes);
            boxes.extend(piece.boxes);
        }
        let rows = rows.par_iter().with_min_len(SERIAL).map(|&row| row as u32).collect();
        Self { width, columns, stride, rows, nodes, boxes }
    }
}

type Table<'a> = Vec<&'a mut [f64]>;

fn split_table(table: Table<'_>, middle: usize) -> (Table<'_>, Table<'_>) {
    table.into_iter().map(|column| column.split_at_mut(middle)).unzip()
}

fn fill(mut table: Table<'_>, first: usize, write: &(impl Fn(usize, &mut [f64]) + Sync)) {
    let (len, width) = (table[0].len(), table.len() - 1);
    if len > SERIAL {
        let (left, right) = split_table(table, len / 2);
        rayon::join(|| fill(left, first, write), || fill(right, first + len / 2, write));
        return;
    }
    let mut point = vec![0.0; width + 1];
    for at in 0..len {
        write(first + at, &mut point[..width]);
        point[width] = (first + at) as f64;
        table.iter_mut().zip(&point).for_each(|(column, &value)| column[at] = value);
    }
}

fn build(mut table: Table<'_>, scratch: &mut [f64], first: usize) -> Vec<Piece> {
    let (len, mut piece) = (scratch.len(), Piece::default());
    if len <= SERIAL {
        vectorized!(simd => piece.add_subtree(simd, &mut table, scratch, first));
        return vec![piece];
    }
    let Some(middle) = vectorized!(simd => piece.add_node(simd, &mut table, 0..len, scratch, first)) else {
        return vec![piece];
    };
    let ((left, right), scratch) = (split_table(table, middle), scratch.split_at_mut(middle));
    let (left, right) =
        rayon::join(|| build(left, scratch.0, first), || build(right, scratch.1, first + middle));
    piece.nodes[0].right = 1 + left.iter().map(|piece| piece.nodes.len() as u32).sum::<u32>();
    std::iter::once(piece).chain(left).chain(right).collect()
}

impl Piece {
    #[inline(always)]
    fn add_subtree<S: Simd>(&mut self, simd: S, table: &mut Table<'_>, scratch: &mut [f64], first: usize) {
        // Each span comes with the node whose right child it is.
        let mut pending = vec![(0..scratch.len(), None::<usize>)];
        while let Some((span, parent)) = pending.pop() {
            let node = self.nodes.len();
            if let Some(parent) = parent {
                self.nodes[parent].right = (node - parent) as u32;
            }
            if let Some(middle) = self.add_node(simd, table, span.clone(), scratch, first) {
                pending.extend([(middle..span.end, Some(node)), (span.start..middle, None)]);
            }
        }
    }

    /// Adds the node of `span`. Unless it is a leaf, partitions its points and gives where the right child starts.
    #[inline(always)]
    fn add_node<S: Simd>(
        &mut self,
        simd: S,
        table: &mut Table<'_>,
        span: Range<usize>,
        scratch: &mut [f64],
        first: usize,
    ) -> Option<usize> {
        let width = table.len() - 1;
        let (mut axis, mut extent, mut pivot) = (0, 0.0, 0.0);
        for (candidate, column) in table[..width].iter().enumerate() {
            let (low, high, mean) = statistics(simd, &column[span.clone()]);
            self.boxes.push([low, high]);
            if high - low > extent {
                (axis, extent, pivot) =
                    (candidate, high - low, if (low..high).contains(&mean) { mean } else { low });
            }
        }
        self.nodes.push(Node {
            start: (first + span.start) as u32,
            end: (first + span.end) as u32,
            right: 0,
            axis: axis as u32,
        });
        if span.len() <= leaf_size(width) || extent == 0.0 {
            return None;
        }
        let keys = std::mem::take(&mut table[axis]);
        for column in table.iter_mut().filter(|column| !column.is_empty()) {
            partition(simd, &mut column[span.clone()], Some(&keys[span.clone()]), pivot, scratch);
        }
        let kept = partition(simd, &mut keys[span.clone()], None, pivot, scratch);
        table[axis] = keys;
        Some(span.start + kept)
    }
}

/// The least, the greatest and the mean.
#[inline(always)]
fn statistics<S: Simd>(simd: S, values: &[f64]) -> (f64, f64, f64) {
    let (whole, rest) = values.as_chunks::<8>();
    let last = match values.last_chunk::<8>() {
        Some(last) => f64x8::load_array_ref(simd, last),
        None => f64x8::from_fn(simd, |lane| rest[lane.min(rest.len() - 1)]),
    };
    // The last vector may repeat values, which only nudges the pivot.
    let (mut low, mut high, mut sum) = (last, last, last);
    for chunk in whole {
        let chunk = f64x8::load_array_ref(simd, chunk);
        (low, high, sum) = (low.min(chunk), high.max(chunk), sum + chunk);
    }
    (low.reduce_min(), high.reduce_max(), sum.reduce_sum() / (8 * whole.len() + 8) as f64)
}

/// Moves to the front, in order, the values whose key is at most `pivot`, and gives their number. Without
/// `keys`, the values are their own.
#[inline(always)]
fn partition<S: Simd>(
    simd: S,
    values: &mut [f64],
    keys: Option<&[f64]>,
    pivot: f64,
    scratch: &mut [f64],
) -> usize {
    let lanes = S::f64s::LEN;
    let (mut kept, mut read) = (0, 0);
    while lanes >= 4 && read + lanes <= values.len() {
        let chunk = S::f64s::from_slice(simd, &values[read..read + lanes]);
        let is_low = match keys {
            Some(keys) => S::f64s::from_slice(simd, &keys[read..read + lanes]).simd_le(pivot),
            None => chunk.simd_le(pivot),
        };
        chunk.compress(is_low).store_slice(&mut values[kept..kept + lanes]);
        chunk.compress(!is_low).store_slice(&mut scratch[read - kept..read - kept + lanes]);
        (kept, read) = (kept + is_low.to_bitmask().count_ones() as usize, read + lanes);
    }
    for read in read..values.len() {
        let value = values[read];
        (values[kept], scratch[read - kept]) = (value, value);
        kept += usize::from(keys.map_or(value, |keys| keys[read]) <= pivot);
    }
    let moved = values.len() - kept;
    values[kept..].copy_from_slice(&scratch[..moved]);
    kept
}
