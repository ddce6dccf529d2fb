//! The clusters' sums, laid out so that one pass over a row gives its dot products with all of them.

use fearless_simd::{Simd, f64x8, prelude::*};
use ryvas_core::Real;

use crate::kmeans::kernel::NARROW;
use crate::kmeans::points::{Points, match_rows};
use crate::lanes::{Aligned, LANES, total};

/// The vectors of totals that one loop keeps in registers.
const AT_ONCE: usize = 4;

type Lanes = Aligned<[f64; LANES]>;

pub(super) struct Table<'a> {
    points: &'a Points<'a>,
    /// Dense rows are taken relative to this, which is zero if they are spherical.
    origin: Vec<f64>,
    /// Whether `sums` holds each cluster's columns together, as suits wide dense rows; else each column's clusters.
    is_by_cluster: bool,
    sums: Vec<Lanes>,
    /// The vectors of `sums` for each cluster, or for each column.
    stride: usize,
    /// The row in hand: its values, padded with zeros if dense, and its columns if sparse.
    values: Vec<f64>,
    columns: Option<&'a [u32]>,
}

impl<'a> Table<'a> {
    pub(super) fn new(points: &'a Points<'a>, k: usize) -> Self {
        let (width, dense_width) = (points.width(), points.origin().len());
        let is_by_cluster = dense_width > NARROW;
        let (count, stride) = if is_by_cluster {
            (k.next_multiple_of(AT_ONCE), width.div_ceil(LANES))
        } else {
            (width, k.div_ceil(LANES))
        };
        Self {
            points,
            origin: if points.is_spherical() { vec![0.0; dense_width] } else { points.origin().to_vec() },
            is_by_cluster,
            sums: vec![Aligned([0.0; LANES]); count * stride],
            stride,
            values: vec![0.0; if is_by_cluster { stride * LANES } else { dense_width }],
            columns: None,
        }
    }

    /// Takes a row in hand, and gives its values.
    #[inline(always)]
    pub(super) fn read(&mut self, row: usize) -> &[f64] {
        let factor = self.points.factor(row);
        match_rows!(self.points,
            dense => for ((value, cell), origin) in self.values.iter_mut().zip(dense.row(row)).zip(&self.origin) {
                *value = cell.to_f64() * factor - origin;
            },
            sparse => {
                let (columns, cells) = sparse.row(row);
                self.columns = Some(columns);
                self.values.resize(cells.len(), 0.0);
                self.values.iter_mut().zip(cells).for_each(|(value, cell)| *value = cell.to_f64() * factor);
            },
        );
        &self.values
    }

    /// Adds the row in hand to a cluster, or with a negative weight takes it out.
    #[inline(always)]
    pub(super) fn add<S: Simd>(&mut self, simd: S, cluster: usize, weight: f64) {
        if self.is_by_cluster {
            for (sums, values) in
                self.sums[cluster * self.stride..].iter_mut().zip(self.values.as_chunks::<LANES>().0)
            {
                (f64x8::load_array_ref(simd, &sums.0) + f64x8::load_array_ref(simd, values) * weight)
                    .store_array(&mut sums.0);
            }
            return;
        }
        for (at, value) in self.values.iter().enumerate() {
            let column = self.columns.map_or(at, |columns| columns[at] as usize);
            self.sums[column * self.stride + cluster / LANES].0[cluster % LANES] += value * weight;
        }
    }

    /// Adds each sum's squared length to `norms`, which is padded to whole vectors.
    #[inline(always)]
    pub(super) fn measure(&self, norms: &mut [f64]) {
        for (at, vectors) in self.sums.chunks_exact(self.stride).enumerate() {
            if self.is_by_cluster {
                norms[at] += vectors.iter().flat_map(|sums| sums.0).map(|sum| sum * sum).sum::<f64>();
            } else {
                for (norms, sums) in norms.as_chunks_mut::<LANES>().0.iter_mut().zip(vectors) {
                    norms.iter_mut().zip(sums.0).for_each(|(norm, sum)| *norm += sum * sum);
                }
            }
        }
    }

    /// Writes the dot products of the row in hand to `dots`, which is padded to whole vectors.
    #[inline(always)]
    pub(super) fn multiply<S: Simd>(&self, simd: S, dots: &mut [f64]) {
        if self.is_by_cluster {
            for (sums, dots) in self.sums.chunks_exact(AT_ONCE * self.stride).zip(dots.as_chunks_mut().0) {
                *dots = by_cluster(simd, self.values.as_chunks().0, sums);
            }
            return;
        }
        for (first, dots) in (0..).step_by(AT_ONCE).zip(dots.chunks_mut(AT_ONCE * LANES)) {
            match dots.len() / LANES {
                1 => self.by_column::<S, 1>(simd, first, dots),
                2 => self.by_column::<S, 2>(simd, first, dots),
                3 => self.by_column::<S, 3>(simd, first, dots),
                _ => self.by_column::<S, AT_ONCE>(simd, first, dots),
            }
        }
    }

    /// The products with the `N` vectors of clusters from the `first` on.
    #[inline(always)]
    fn by_column<S: Simd, const N: usize>(&self, simd: S, first: usize, dots: &mut [f64]) {
        let mut totals = [f64x8::splat(simd, 0.0); N];
        for (at, &value) in self.values.iter().enumerate() {
            let column = self.columns.map_or(at, |columns| columns[at] as usize);
            for (total, sums) in totals.iter_mut().zip(&self.sums[column * self.stride + first..][..N]) {
                *total += f64x8::load_array_ref(simd, &sums.0) * value;
            }
        }
        for (total, dots) in totals.iter().zip(dots.as_chunks_mut().0) {
            total.store_array(dots);
        }
    }
}

#[inline(always)]
fn by_cluster<S: Simd>(simd: S, values: &[[f64; LANES]], sums: &[Lanes]) -> [f64; AT_ONCE] {
    let clusters: [&[Lanes]; AT_ONCE] =
        std::array::from_fn(|cluster| &sums[cluster * values.len()..][..values.len()]);
    let mut totals = [f64x8::splat(simd, 0.0); AT_ONCE];
    for (at, values) in values.iter().enumerate() {
        let values = f64x8::load_array_ref(simd, values);
        for (total, sums) in totals.iter_mut().zip(clusters) {
            *total += f64x8::load_array_ref(simd, &sums[at].0) * values;
        }
    }
    [total(totals[0]), total(totals[1]), total(totals[2]), total(totals[3])]
}
