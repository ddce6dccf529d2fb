//! Products of 8-bit vectors, four values to a 32-bit lane. x86 multiplies unsigned bytes by signed ones, so
//! there the rows carry a bias, which each column's starting offset cancels.

use fearless_simd::{Level, i8x32, i32x8, prelude::*, u32x8};

use super::GROUP;

/// Four signed values from each column of a group.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Quads(pub(super) [u32; GROUP]);

type Products<const R: usize> = [[i32; GROUP]; R];

/// AVX2 adds two products in 16 bits, which 2 × 180 × 90 fits.
pub(super) const COMMON_RANGE: u8 = 90;

/// The greatest magnitude of a code, and the bias of a row's bytes.
pub(super) fn range(level: Level) -> (f32, u8) {
    match level {
        #[cfg(target_arch = "x86_64")]
        Level::Avx512(_) => (127.0, 128),
        #[cfg(target_arch = "x86_64")]
        Level::Avx2(_) => (COMMON_RANGE.into(), COMMON_RANGE),
        _ => (127.0, 0),
    }
}

pub(super) fn multiply<const R: usize>(
    level: Level,
    rows: [&[u32]; R],
    quads: usize,
    packed: &[Quads],
    offsets: &[[i32; GROUP]],
    products: &mut [Products<R>],
) {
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

    use super::{GROUP, Products, Quads};

    fearless_simd::kernel!(
        pub(super) fn group_avx512<const R: usize>(
            _simd: Avx512,
            rows: &[&[u32]; R],
            columns: &[Quads],
            offsets: &[i32; GROUP],
            products: &mut Products<R>,
        ) {
            let mut rows = *rows;
            for row in &mut rows {
                *row = &row[..columns.len()];
            }
            let mut sums: [[__m512i; 2]; R] = [cast(*offsets); R];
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
            offsets: &[i32; GROUP],
            products: &mut Products<R>,
        ) {
            let ones = _mm256_set1_epi16(1);
            for (rows, products) in rows.as_chunks::<2>().0.iter().zip(products.as_chunks_mut::<2>().0) {
                let mut sums: [[__m256i; 4]; 2] = [cast(*offsets); 2];
                for ((columns, &first), &second) in columns.iter().zip(rows[0]).zip(rows[1]) {
                    let columns: [__m256i; 4] = cast(columns.0);
                    for (sums, quad) in sums.iter_mut().zip([first, second]) {
                        let quad = _mm256_set1_epi32(quad as i32);
                        for (sum, columns) in sums.iter_mut().zip(columns) {
                            *sum = _mm256_add_epi32(
                                *sum,
                                _mm256_madd_epi16(_mm256_maddubs_epi16(quad, columns), ones),
                            );
                        }
                    }
                }
                *products = [cast(sums[0]), cast(sums[1])];
            }
        }
    );
}
