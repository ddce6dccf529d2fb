//! Products of 8-bit vectors, four values to a 32-bit lane. x86 multiplies unsigned bytes by signed ones, so
//! there the rows carry a bias, which each column's starting offset cancels.
//!
//! AVX2 sums in 16 bits, two sums to a lane, for a whole [`STRETCH`]. They may wrap on the way, as long as the true
//! sum fits, which by the Cauchy-Schwarz inequality it does if neither vector's part is longer than 181.

use fearless_simd::{Level, i8x32, i32x8, prelude::*, u32x8};

use super::GROUP;

/// Four signed values from each column of a group.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Quads(pub(super) [u32; GROUP]);

type Products<const R: usize> = [[i32; GROUP]; R];

/// AVX2 adds two products without wrapping, which 2 × 180 × 90 fits.
const COMMON_RANGE: u8 = 90;
/// The quads over which AVX2 sums in 16 bits.
pub(super) const STRETCH: usize = 16;

/// How large codes may be.
#[derive(Clone, Copy)]
pub(super) struct Range {
    /// The greatest magnitude of one.
    pub(super) greatest: f32,
    /// The greatest length, before rounding, of the first two codes of a stretch's quads, and of the last two.
    pub(super) longest: Option<f32>,
}

impl Range {
    /// What every level can multiply.
    pub(super) const COMMON: Self = Self { greatest: COMMON_RANGE as f32, longest: Some(178.0) };

    pub(super) fn of(level: Level) -> Self {
        if sums_in_halves(level) { Self::COMMON } else { Self { greatest: 127.0, longest: None } }
    }
}

fn sums_in_halves(level: Level) -> bool {
    bias(level) == COMMON_RANGE
}

/// What is added to a row's bytes.
pub(super) fn bias(level: Level) -> u8 {
    match level {
        #[cfg(target_arch = "x86_64")]
        Level::Avx512(_) => 128,
        #[cfg(target_arch = "x86_64")]
        Level::Avx2(_) => COMMON_RANGE,
        _ => 0,
    }
}

/// The quads that share one starting offset.
pub(super) fn span(level: Level, quads: usize) -> usize {
    if sums_in_halves(level) { STRETCH } else { quads }
}

/// The starting offset for one [`span`] of a column's signed quads.
#[inline]
pub(super) fn offset(level: Level, quads: impl Iterator<Item = u32>) -> u32 {
    let (mut low, mut high) = (0, 0);
    for [a, b, c, d] in quads.map(|quad| quad.to_le_bytes().map(|code| i32::from(code as i8))) {
        (low, high) = (low + a + b, high + c + d);
    }
    let [low, high] = [low, high].map(|sum| (-i32::from(bias(level)) * sum) as u32);
    if sums_in_halves(level) { high << 16 | low & 0xffff } else { low.wrapping_add(high) }
}

pub(super) fn multiply<const R: usize>(
    level: Level,
    rows: [&[u32]; R],
    quads: usize,
    packed: &[Quads],
    offsets: &[Quads],
    products: &mut [Products<R>],
) {
    let offsets = offsets.chunks_exact(quads.div_ceil(span(level, quads)));
    for ((columns, offsets), products) in packed.chunks_exact(quads).zip(offsets).zip(products) {
        match level {
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(simd) => x86::group_avx512(simd, &rows, columns, offsets, products),
            #[cfg(target_arch = "x86_64")]
            Level::Avx2(simd) => x86::group_avx2(simd, &rows, columns, offsets, products),
            _ => {
                fearless_simd::dispatch!(Level::baseline(), simd => group_portable(simd, &rows, columns, products))
            }
        }
    }
}

#[inline(always)]
fn group_portable<S: Simd, const R: usize>(
    simd: S,
    rows: &[&[u32]; R],
    columns: &[Quads],
    products: &mut Products<R>,
) {
    for (row, products) in rows.iter().zip(products) {
        let mut sums = [i32x8::splat(simd, 0); GROUP / 8];
        for (&quad, columns) in row.iter().zip(columns) {
            let quad: i8x32<S> = u32x8::splat(simd, quad).bitcast();
            for (sum, columns) in sums.iter_mut().zip(columns.0.as_chunks().0) {
                let columns: i8x32<S> = u32x8::load_array_ref(simd, columns).bitcast();
                *sum += quad.pairwise_dot_product(columns).pairwise_widening_add();
            }
        }
        for (sum, products) in sums.iter().zip(products.as_chunks_mut().0) {
            sum.store_array(products);
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    use super::{Products, Quads, STRETCH};

    fearless_simd::kernel!(
        pub(super) fn group_avx512<const R: usize>(
            _simd: Avx512,
            rows: &[&[u32]; R],
            columns: &[Quads],
            offsets: &[Quads],
            products: &mut Products<R>,
        ) {
            let mut rows = *rows;
            for row in &mut rows {
                *row = &row[..columns.len()];
            }
            let mut sums: [[__m512i; 2]; R] = [cast(offsets[0].0); R];
            for at in 0..columns.len() {
                let [left, right]: [__m512i; 2] = cast(columns[at].0);
                for (sums, row) in sums.iter_mut().zip(rows) {
                    let quad = _mm512_set1_epi32(row[at] as i32);
                    *sums =
                        [_mm512_dpbusd_epi32(sums[0], quad, left), _mm512_dpbusd_epi32(sums[1], quad, right)];
                }
            }
            for (products, sums) in products.iter_mut().zip(sums) {
                *products = cast(sums);
            }
        }
    );

    fearless_simd::kernel!(
        pub(super) fn group_avx2<const R: usize>(
            _simd: Avx2,
            rows: &[&[u32]; R],
            columns: &[Quads],
            offsets: &[Quads],
            products: &mut Products<R>,
        ) {
            let (ones, mut start) = (_mm256_set1_epi16(1), 0);
            for (stretch, offsets) in offsets.iter().enumerate() {
                let columns = &columns[start..columns.len().min(start + STRETCH)];
                for pair in (0..R).step_by(2) {
                    let rows =
                        [&rows[pair][start..][..columns.len()], &rows[pair + 1][start..][..columns.len()]];
                    let mut sums: [[__m256i; 4]; 2] = [cast(offsets.0); 2];
                    for (at, columns) in columns.iter().enumerate() {
                        let columns: [__m256i; 4] = cast(columns.0);
                        for (sums, row) in sums.iter_mut().zip(rows) {
                            let quad = _mm256_set1_epi32(row[at] as i32);
                            for (sum, columns) in sums.iter_mut().zip(columns) {
                                *sum = _mm256_add_epi16(*sum, _mm256_maddubs_epi16(quad, columns));
                            }
                        }
                    }
                    for (products, mut sums) in products[pair..pair + 2].iter_mut().zip(sums) {
                        for sum in &mut sums {
                            *sum = _mm256_madd_epi16(*sum, ones);
                        }
                        if stretch > 0 {
                            for (sum, earlier) in sums.iter_mut().zip(cast::<_, [__m256i; 4]>(*products)) {
                                *sum = _mm256_add_epi32(*sum, earlier);
                            }
                        }
                        *products = cast(sums);
                    }
                }
                start += STRETCH;
            }
        }
    );
}
