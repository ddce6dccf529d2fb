//! Rows ordered and hashed by their values, so that ties do not depend on the order of the rows.

use std::cmp::Ordering;

use ryvas_core::{Column, Mixed, Real, Rows, Sparse, match_numeric};

/// The [`Space`](crate::Space) methods that follow from a space's `rows` and `metric` fields.
macro_rules! content_methods {
    () => {
        fn len(&self) -> usize {
            self.rows.len()
        }

        fn content(&self) -> Option<(&Rows<'_>, Metric)> {
            Some((&self.rows, self.metric))
        }

        fn obeys_triangle_inequality(&self) -> bool {
            self.metric.obeys_triangle_inequality()
        }

        fn compare(&self, a: usize, b: usize) -> std::cmp::Ordering {
            crate::content::compare(&self.rows, a, b)
        }

        fn hash(&self, row: usize) -> u64 {
            crate::content::hash(&self.rows, row)
        }
    };
}
pub(crate) use content_methods;

pub(crate) fn compare(rows: &Rows<'_>, a: usize, b: usize) -> Ordering {
    match rows {
        Rows::Bits(bits) => bits.row(a).cmp(bits.row(b)),
        Rows::Mixed(mixed) => mixed_words(mixed, a).cmp(mixed_words(mixed, b)),
        _ => match_numeric!(
            rows,
            dense => compare_dense(dense.row(a), dense.row(b)),
            sparse => sparse_words(sparse, a).cmp(sparse_words(sparse, b)),
            _ => Ordering::Equal,
        ),
    }
}

pub(crate) fn hash(rows: &Rows<'_>, row: usize) -> u64 {
    match rows {
        Rows::Bits(bits) => mix(bits.row(row).iter().copied()),
        Rows::Mixed(mixed) => mix(mixed_words(mixed, row)),
        _ => match_numeric!(
            rows,
            dense => mix(dense_words(dense.row(row))),
            sparse => mix(sparse_words(sparse, row).map(|(column, word)| word ^ u64::from(column))),
            _ => 0,
        ),
    }
}

/// A word that orders as the number does, with one zero and one NaN.
fn word(value: f64) -> u64 {
    let bits = if value.is_nan() { f64::NAN } else { value + 0.0 }.to_bits();
    if bits >> 63 == 1 { !bits } else { bits | 1 << 63 }
}

/// Rows that tie often share a long start, which is skipped a vector at a time.
fn compare_dense<T: Real>(a: &[T], b: &[T]) -> Ordering {
    let are_equal = |(a, b): &(&[T; 32], &[T; 32])| a.iter().zip(*b).fold(true, |all, (a, b)| all & (a == b));
    let same = 32 * a.as_chunks().0.iter().zip(b.as_chunks().0).take_while(are_equal).count();
    let mut unequal = a[same..].iter().zip(&b[same..]).filter(|(a, b)| a != b);
    unequal
        .find_map(|(a, b)| Some(word(a.to_f64()).cmp(&word(b.to_f64()))).filter(|order| order.is_ne()))
        .unwrap_or(Ordering::Equal)
}

fn dense_words<T: Real>(row: &[T]) -> impl Iterator<Item = u64> {
    row.iter().map(|value| word(value.to_f64()))
}

fn sparse_words<T: Real>(rows: &Sparse<'_, T>, row: usize) -> impl Iterator<Item = (u32, u64)> {
    let (columns, values) = rows.row(row);
    columns.iter().copied().zip(dense_words(values)).filter(|cell| cell.1 != word(0.0))
}

fn mixed_words(rows: &Mixed<'_>, row: usize) -> impl Iterator<Item = u64> {
    rows.columns().iter().map(move |column| match column {
        Column::Number(values) => word(values[row]),
        Column::Category(codes) => codes[row].into(),
    })
}

fn mix(words: impl Iterator<Item = u64>) -> u64 {
    let folded =
        words.fold(0u64, |hash, word| (hash ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29));
    xxhash_rust::xxh3::xxh3_64(&folded.to_le_bytes())
}
