use std::ops::Range;

use fearless_simd::{f64x8, prelude::*, u32x8};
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
        let stride = len + LANES;
        let (mut columns, mut rows) = (vec![0.0; width * stride], vec![0; len]);
        let axes = columns.chunks_mut(stride).map(|column| &mut column[..len]).collect();
        let mut table = Table { axes, rows: &mut rows, first: 0 };
        table.fill(&write);
        let pieces = if len == 0 { Vec::new() } else { build(table, &mut vec![0.0; len]) };
        let (mut nodes, mut boxes) = (Vec::new(), Vec::new());
        let count: usize = pieces.iter().map(|piece| piece.nodes.len()).sum();
        nodes.reserve_exact(count);
        boxes.reserve_exact(count * width);
        for piece in pieces {
            nodes.extend(piece.nodes);
            boxes.extend(piece.boxes);
        }
        Self { width, columns, stride, rows, nodes, boxes }
    }
}

/// The points at consecutive positions, by column.
struct Table<'a> {
    axes: Vec<&'a mut [f64]>,
    rows: &'a mut [u32],
    first: usize,
}

impl Table<'_> {
    fn halves(&mut self, middle: usize) -> (Table<'_>, Table<'_>) {
        let (axes, rows) =
            (self.axes.iter_mut().map(|column| column.split_at_mut(middle)), self.rows.split_at_mut(middle));
        let (left, right) = axes.unzip();
        (
            Table { axes: left, rows: rows.0, first: self.first },
            Table { axes: right, rows: rows.1, first: self.first + middle },
        )
    }

    fn fill(&mut self, write: &(impl Fn(usize, &mut [f64]) + Sync)) {
        if self.rows.len() > SERIAL {
            let (mut left, mut right) = self.halves(self.rows.len() / 2);
            rayon::join(|| left.fill(write), || right.fill(write));
            return;
        }
        let mut point = vec![0.0; self.axes.len()];
        for (at, row) in self.rows.iter_mut().enumerate() {
            write(self.first + at, &mut point);
            *row = (self.first + at) as u32;
            self.axes.iter_mut().zip(&point).for_each(|(column, &value)| column[at] = value);
        }
    }
}

fn build(mut table: Table<'_>, scratch: &mut [f64]) -> Vec<Piece> {
    let (len, mut piece) = (scratch.len(), Piece::default());
    if len <= SERIAL {
        vectorized!(simd => piece.add_subtree(simd, &mut table, scratch));
        return vec![piece];
    }
    let Some(middle) = vectorized!(simd => piece.add_node(simd, &mut table, 0..len, scratch)) else {
        return vec![piece];
    };
    let ((left, right), scratch) = (table.halves(middle), scratch.split_at_mut(middle));
    let (left, right) = rayon::join(|| build(left, scratch.0), || build(right, scratch.1));
    piece.nodes[0].right = 1 + left.iter().map(|piece| piece.nodes.len() as u32).sum::<u32>();
    std::iter::once(piece).chain(left).chain(right).collect()
}

impl Piece {
    #[inline(always)]
    fn add_subtree<S: Simd>(&mut self, simd: S, table: &mut Table<'_>, scratch: &mut [f64]) {
        // Each span comes with the node whose right child it is.
        let mut pending = vec![(0..scratch.len(), None::<usize>)];
        while let Some((span, parent)) = pending.pop() {
            let node = self.nodes.len();
            if let Some(parent) = parent {
                self.nodes[parent].right = (node - parent) as u32;
            }
            if let Some(middle) = self.add_node(simd, table, span.clone(), scratch) {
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
    ) -> Option<usize> {
        let (mut axis, mut extent, mut pivot) = (0, 0.0, 0.0);
        for (candidate, column) in table.axes.iter().enumerate() {
            let (low, high, mean) = statistics(simd, &column[span.clone()]);
            self.boxes.push([low, high]);
            if high - low > extent {
                (axis, extent, pivot) =
                    (candidate, high - low, if (low..high).contains(&mean) { mean } else { low });
            }
        }
        let (start, end) = ((table.first + span.start) as u32, (table.first + span.end) as u32);
        self.nodes.push(Node { start, end, right: 0, axis: axis as u32 });
        if span.len() <= leaf_size(table.axes.len()) || extent == 0.0 {
            return None;
        }
        let keys = std::mem::take(&mut table.axes[axis]);
        for column in table.axes.iter_mut().filter(|column| !column.is_empty()) {
            partition::<S, S::f64s>(
                simd,
                &mut column[span.clone()],
                Some(&keys[span.clone()]),
                pivot,
                scratch,
            );
        }
        let rows = &mut table.rows[span.clone()];
        partition::<S, u32x8<S>>(
            simd,
            rows,
            Some(&keys[span.clone()]),
            pivot,
            bytemuck::cast_slice_mut(scratch),
        );
        let kept = partition::<S, S::f64s>(simd, &mut keys[span.clone()], None, pivot, scratch);
        table.axes[axis] = keys;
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
fn partition<S: Simd, V: SimdBase<S, Element: Into<f64>>>(
    simd: S,
    values: &mut [V::Element],
    keys: Option<&[f64]>,
    pivot: f64,
    scratch: &mut [V::Element],
) -> usize {
    let (lanes, key_lanes) = (V::LEN, S::f64s::LEN);
    let (mut kept, mut read) = (0, 0);
    while key_lanes >= 4 && read + lanes <= values.len() {
        let (chunk, mut is_low) = (V::from_slice(simd, &values[read..read + lanes]), 0);
        for lane in (0..lanes).step_by(key_lanes) {
            let keys = match keys {
                Some(keys) => S::f64s::from_slice(simd, &keys[read + lane..][..key_lanes]),
                None => S::f64s::from_fn(simd, |lane| chunk[lane].into()),
            };
            is_low |= keys.simd_le(pivot).to_bitmask() << lane;
        }
        chunk.compress(V::Mask::from_bitmask(simd, is_low)).store_slice(&mut values[kept..kept + lanes]);
        chunk
            .compress(V::Mask::from_bitmask(simd, !is_low))
            .store_slice(&mut scratch[read - kept..][..lanes]);
        (kept, read) = (kept + is_low.count_ones() as usize, read + lanes);
    }
    for read in read..values.len() {
        let value = values[read];
        (values[kept], scratch[read - kept]) = (value, value);
        kept += usize::from(keys.map_or(value.into(), |keys| keys[read]) <= pivot);
    }
    let moved = values.len() - kept;
    values[kept..].copy_from_slice(&scratch[..moved]);
    kept
}
