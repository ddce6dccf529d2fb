//! Categories and numbers with missing cells: Gower's distance, simple matching, and Jaccard over
//! attribute-value pairs.

use fearless_simd::{f64x8, prelude::*};
use ryvas_core::{Bits, Column, MISSING_CATEGORY, Mixed, Rows};

use crate::bits::BitSpace;
use crate::content::content_methods;
use crate::strips::{Cells, Lanes, StripKernel, Strips};
use crate::{Metric, Panel, Space};

pub(crate) fn mixed_space<'a>(rows: Mixed<'a>, metric: Metric) -> Box<dyn Space + 'a> {
    match one_hot(&rows, metric) {
        Some(bits) => Box::new(BitSpace::new(rows.into(), metric, Some(bits))),
        None => Box::new(MixedSpace::new(rows, metric)),
    }
}

/// One bit for each attribute-value pair, where that is exact and no larger than the cells.
fn one_hot(rows: &Mixed<'_>, metric: Metric) -> Option<Bits<'static>> {
    if rows.weights().iter().any(|&weight| weight != rows.weights()[0]) {
        return None;
    }
    let (mut columns, mut width) = (Vec::new(), 0);
    for column in rows.columns() {
        let Column::Category(codes) = column else { return None };
        if metric == Metric::Gower && codes.contains(&MISSING_CATEGORY) {
            return None;
        }
        columns.push((width, &codes[..]));
        // The missing code wraps round to bit 0.
        width += codes.iter().map(|code| code.wrapping_add(1) as usize).max()? + 1;
    }
    let stride = Some(width.div_ceil(64)).filter(|&stride| stride <= rows.width())?;
    let mut words = vec![0; rows.len() * stride];
    for (first, codes) in columns {
        for (row, &code) in words.chunks_exact_mut(stride).zip(codes) {
            let bit = first + code.wrapping_add(1) as usize;
            row[bit / 64] |= u64::from(code != MISSING_CATEGORY || metric != Metric::Jaccard) << (bit % 64);
        }
    }
    Bits::new(words, width).ok()
}

struct MixedSpace<'a> {
    rows: Rows<'a>,
    metric: Metric,
    attributes: Vec<Attribute>,
    /// Each row's values with NaN for missing, then the weight of those that it has.
    cells: Vec<f64>,
}

struct Attribute {
    weight: f64,
    /// Takes a difference to a share of the range, or to at least 1 where only equality matters.
    stretch: f64,
    has_gaps: bool,
}

impl<'a> MixedSpace<'a> {
    fn new(rows: Mixed<'a>, metric: Metric) -> Self {
        let (stride, heaviest) = (rows.width() + 1, rows.weights().iter().fold(0.0, |a: f64, &b| a.max(b)));
        let missing = if matches!(metric, Metric::Gower | Metric::Jaccard) { f64::NAN } else { f64::MAX };
        let (mut cells, mut attributes) = (vec![0.0; rows.len() * stride], Vec::new());
        for (at, column) in rows.columns().iter().enumerate() {
            let is_graded = metric == Metric::Gower && matches!(column, Column::Number(_));
            let stretch = if is_graded { (1.0 / rows.ranges()[at]).min(f64::MAX) } else { f64::MAX };
            let mut attribute = Attribute { weight: rows.weights()[at] / heaviest, stretch, has_gaps: false };
            for (row, cells) in cells.chunks_exact_mut(stride).enumerate() {
                cells[at] = match column {
                    Column::Number(values) if !values[row].is_nan() => values[row],
                    Column::Category(codes) if codes[row] != MISSING_CATEGORY => codes[row].into(),
                    _ => missing,
                };
                match cells[at].is_nan() {
                    true => attribute.has_gaps = true,
                    false => cells[stride - 1] += attribute.weight,
                }
            }
            attributes.push(attribute);
        }
        Self { rows: rows.into(), metric, attributes, cells }
    }

    #[inline(always)]
    fn cells_of(&self, row: usize) -> &[f64] {
        &self.cells[row * self.cells_per_row()..][..self.cells_per_row()]
    }

    /// From the weighted sum of differences, the weight of the columns compared, and both rows' own weights.
    #[inline(always)]
    fn finish(&self, unlike: f64, compared: f64, both: f64) -> f64 {
        if self.metric == Metric::Jaccard {
            let union = both - (compared - unlike);
            (union - (compared - unlike)).max(0.0) / union.max(f64::MIN_POSITIVE)
        } else if compared > 0.0 {
            unlike / compared
        } else {
            1.0
        }
    }
}

impl Space for MixedSpace<'_> {
    content_methods!();

    fn distance(&self, a: usize, b: usize) -> f64 {
        let (a, b, width) = (self.cells_of(a), self.cells_of(b), self.attributes.len());
        let (mut unlike, mut compared) = (0.0, 0.0);
        for ((x, y), attribute) in
            a.iter().zip(b).zip(&self.attributes).filter(|((x, y), _)| !(*x - *y).is_nan())
        {
            unlike += ((x - y).abs() * attribute.stretch).min(1.0) * attribute.weight;
            compared += attribute.weight;
        }
        self.finish(unlike, compared, a[width] + b[width])
    }

    fn panel<'s>(&'s self, columns: &[u32]) -> Box<dyn Panel + 's> {
        Box::new(Strips::new(self, columns))
    }
}

impl StripKernel for MixedSpace<'_> {
    type Cell = f64;

    #[inline(always)]
    fn cells_per_row(&self) -> usize {
        self.attributes.len() + 1
    }

    #[inline(always)]
    fn write_cells(&self, row: usize, cells: &mut [f64]) {
        cells.copy_from_slice(self.cells_of(row));
    }

    #[inline(always)]
    fn strip_distances<S: Simd>(&self, simd: S, row: &[f64], strip: &[Cells<f64>]) -> Lanes<S> {
        let zero = f64x8::splat(simd, 0.0);
        let (mut unlike, mut compared): (Lanes<S>, Lanes<S>) = ([zero; _], [zero; _]);
        for ((&value, cells), attribute) in row.iter().zip(strip).zip(&self.attributes) {
            for ((unlike, compared), cells) in unlike.iter_mut().zip(&mut compared).zip(&cells.0) {
                let difference = (f64x8::load_array_ref(simd, cells) - value).abs();
                let mut sums = (
                    *unlike + (difference * attribute.stretch).min(1.0) * attribute.weight,
                    *compared + attribute.weight,
                );
                if attribute.has_gaps {
                    let is_known = difference.simd_eq(difference);
                    sums = (is_known.select(sums.0, *unlike), is_known.select(sums.1, *compared));
                }
                (*unlike, *compared) = sums;
            }
        }
        let width = self.attributes.len();
        for ((unlike, compared), weights) in unlike.iter_mut().zip(compared).zip(&strip[width].0) {
            let mut distances = unlike.to_array();
            for lane in 0..8 {
                distances[lane] = self.finish(distances[lane], compared[lane], row[width] + weights[lane]);
            }
            *unlike = distances.simd_into(simd);
        }
        unlike
    }
}
