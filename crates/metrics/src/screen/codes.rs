//! Vectors rounded to 8 bits a value, with the length of what rounding removed.

use fearless_simd::{Level, f32x16, i32x16, prelude::*, u8x16};
use ryvas_core::vectorized;

use super::dots::{self, Quads, Range, STRETCH};

/// The columns that one step of [`Codes::dots`] covers.
pub const GROUP: usize = 32;

/// One vector as `scale` times small integers, laid out as a row of [`Codes::dots`].
#[derive(Clone, Default)]
pub struct CodedRow {
    /// Four biased integers in each word.
    pub quads: Vec<u32>,
    /// The value of the integer 1.
    pub scale: f32,
    /// The squared length of the rounded vector.
    pub square: f32,
    /// At least the distance from the vector to the rounded one.
    pub error: f32,
}

/// Vectors laid out as the columns of integer dot products. Their values must be below 1e15 in magnitude.
pub struct Codes {
    level: Level,
    range: Range,
    quads: usize,
    len: usize,
    packed: Vec<Quads>,
    /// What cancels the rows' bias in each column's product.
    offsets: Vec<Quads>,
    /// Each column's [`CodedRow::scale`], padded with zeros to whole groups.
    pub scales: Vec<f32>,
    /// Each column's [`CodedRow::square`], padded likewise.
    pub squares: Vec<f32>,
    /// Each column's [`CodedRow::error`], padded likewise.
    pub errors: Vec<f32>,
}

impl Codes {
    /// The most values in a vector: longer products could overflow.
    pub const MAX_WIDTH: usize = 100_000;

    /// Room for `capacity` vectors of `width` values. Rows and columns must be coded for the same `level`.
    pub fn new(level: Level, width: usize, capacity: usize) -> Self {
        let (quads, padded) = (width.div_ceil(4), capacity.next_multiple_of(GROUP));
        Self {
            level,
            range: Range::of(level),
            quads,
            len: 0,
            packed: vec![Quads([0; GROUP]); padded / GROUP * quads],
            offsets: vec![Quads([0; GROUP]); padded / GROUP * quads.div_ceil(dots::span(level, quads))],
            scales: vec![0.0; padded],
            squares: vec![0.0; padded],
            errors: vec![0.0; padded],
        }
    }

    /// Rounds to the range that every level can multiply, so that the products are the same on all.
    pub fn with_common_range(self) -> Self {
        Self { range: Range::COMMON, ..self }
    }

    /// Rounds `values`, whose length is a multiple of 16 (pad with zeros), and leaves the remainder in them.
    pub fn encode(&self, values: &mut [f32], coded: &mut CodedRow) {
        coded.quads.resize(values.len() / 4, 0);
        vectorized!(simd => encode(simd, (self.range, dots::bias(self.level)), values, coded));
    }

    /// Appends a column.
    pub fn push(&mut self, coded: &CodedRow) {
        let (column, bias, span) = (self.len, dots::bias(self.level), dots::span(self.level, self.quads));
        let (group, lane) = (column / GROUP, column % GROUP);
        let signed = |quad: &u32| u32::from_ne_bytes(quad.to_ne_bytes().map(|byte| byte.wrapping_sub(bias)));
        let quads = &coded.quads[..self.quads];
        for (packed, quad) in self.packed[group * self.quads..].iter_mut().zip(quads) {
            packed.0[lane] = signed(quad);
        }
        for (offsets, quads) in
            self.offsets[group * self.quads.div_ceil(span)..].iter_mut().zip(quads.chunks(span))
        {
            offsets.0[lane] = dots::offset(self.level, quads.iter().map(signed));
        }
        (self.scales[column], self.squares[column], self.errors[column]) =
            (coded.scale, coded.square, coded.error);
        self.len += 1;
    }

    /// The number of groups of columns.
    pub fn groups(&self) -> usize {
        self.scales.len() / GROUP
    }

    /// The integer products of `R` rows with each group of columns. `R` is even; 8 fills the registers.
    pub fn dots<const R: usize>(&self, rows: [&[u32]; R], products: &mut [[[i32; GROUP]; R]]) {
        dots::multiply(self.level, rows, self.quads, &self.packed, &self.offsets, products);
    }
}

#[inline(always)]
fn encode<S: Simd>(simd: S, (range, bias): (Range, u8), values: &mut [f32], coded: &mut CodedRow) {
    let zero = f32x16::splat(simd, 0.0);
    let (chunks, mut greatest) = (values.as_chunks_mut::<16>().0, zero);
    for chunk in chunks.iter() {
        greatest = greatest.max(f32x16::load_array_ref(simd, chunk).abs());
    }
    let mut scale = (greatest.reduce_max() / range.greatest).max(1e-18);
    if let Some(longest) = range.longest {
        scale *= (longest_part(simd, chunks, scale.recip()) / longest).max(1.0);
    }
    let (mut squares, mut errors) = (i32x16::splat(simd, 0), zero);
    let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut coded.quads);
    for (chunk, bytes) in chunks.iter_mut().zip(bytes.as_chunks_mut::<16>().0) {
        let exact = f32x16::load_array_ref(simd, chunk);
        let rounded = (exact * scale.recip()).round_ties_even();
        let (codes, remainder) = (rounded.to_int::<i32x16<S>>(), exact - rounded * scale);
        (squares, errors) = (squares + codes * codes, errors + remainder * remainder);
        remainder.store_array(chunk);
        let (low, high) = codes.split();
        let (low, high) = simd.relaxed_narrow_i32x8(low, high).split();
        (simd.relaxed_narrow_i16x8(low, high).bitcast::<u8x16<S>>() + bias).store_array(bytes);
    }
    coded.scale = scale;
    coded.square = squares.reduce_sum() as f32 * scale * scale;
    // The margins cover the rounding of these sums, and of the values on their way to single precision.
    coded.error = errors.reduce_sum().sqrt() * 1.001 + coded.square.sqrt() * 1e-6 + 1e-16;
}

/// The greatest length, times `factor`, of the values that share one 16-bit sum.
#[inline(always)]
fn longest_part<S: Simd>(simd: S, chunks: &[[f32; 16]], factor: f32) -> f32 {
    let mut longest = 0f32;
    for stretch in chunks.chunks(STRETCH / 4) {
        let mut squares = f32x16::splat(simd, 0.0);
        for chunk in stretch {
            let values = f32x16::load_array_ref(simd, chunk) * factor;
            squares += values * values;
        }
        let (low, high) = squares.split();
        let (low, high) = (low + high).split();
        let [a, b, c, d] = (low + high).to_array();
        longest = longest.max(a + b).max(c + d);
    }
    longest.sqrt()
}
