//! Sparse numeric rows and sets. A distance follows from a sum over the columns that both rows have, and from
//! a total for each row, so an inverted index can serve it.

mod inverted;

use rayon::prelude::*;
use ryvas_core::{Real, Rows, Sparse, match_numeric};

use crate::content::content_methods;
use crate::coordinates::Finish;
use crate::dense::extended_jaccard;
use crate::{Metric, Norm, Panel, Space};

/// Below this share of the rows' totals, a key that was found by subtraction has lost too many digits.
const CANCELLATION: f64 = 1e-3;

pub(crate) struct SparseSpace<'a> {
    rows: Rows<'a>,
    metric: Metric,
    norm: Norm,
    finish: Finish,
    /// Each row's key against a row of zeros.
    totals: Vec<f64>,
    /// Under correlation, each row's sum over the root of the width; otherwise 0.
    centers: Vec<f64>,
}

impl<'a> SparseSpace<'a> {
    pub(crate) fn new<T: Real>(rows: Sparse<'a, T>, metric: Metric) -> Self {
        let (norm, finish) = crate::bind::norm_of(metric, rows.width());
        let summarise = |row: usize| {
            let values = rows.row(row).1.iter().map(|value| value.to_f64());
            let center = match metric {
                Metric::Correlation => values.clone().sum::<f64>() / (rows.width() as f64).sqrt(),
                _ => 0.0,
            };
            (values.fold(0.0, |key, value| norm.fold(key, value)) - center * center, center)
        };
        let (totals, centers) = (0..rows.len()).into_par_iter().with_min_len(256).map(summarise).unzip();
        Self { rows: rows.into(), metric, norm, finish, totals, centers }
    }

    /// A stored value as it enters [`SparseSpace::shared_term`].
    #[inline(always)]
    fn entered<T: Real>(&self, value: T) -> f64 {
        if self.metric == Metric::Jaccard { f64::from(value != T::ZERO) } else { value.to_f64() }
    }

    fn sums_products(&self) -> bool {
        self.norm == Norm::Squares || self.metric == Metric::Jaccard
    }

    /// Half of what a column that both rows have takes off the sum of their totals.
    #[inline(always)]
    fn shared_term(&self, x: f64, y: f64) -> f64 {
        if self.sums_products() {
            x * y
        } else {
            (self.norm.term(x) + self.norm.term(y) - self.norm.term(x - y)) / 2.0
        }
    }

    /// The distance from the sum of the shared terms.
    #[inline(always)]
    fn finish(&self, a: usize, b: usize, shared: f64) -> f64 {
        let totals = self.totals[a] + self.totals[b];
        let key = totals - 2.0 * shared;
        match self.metric {
            Metric::Cosine | Metric::Correlation => {
                angular(shared - self.centers[a] * self.centers[b], self.totals[a] * self.totals[b])
            }
            Metric::Jaccard => key / (totals - shared).max(1.0),
            _ => {
                let key = self.trusted_key(a, b, key);
                if self.metric == Metric::ExtendedJaccard {
                    extended_jaccard(key, totals)
                } else {
                    self.finish.apply(key)
                }
            }
        }
    }

    /// A key that was found by subtraction, or the direct one if that lost too many digits.
    #[inline(always)]
    fn trusted_key(&self, a: usize, b: usize, key: f64) -> f64 {
        if key < CANCELLATION * (self.totals[a] + self.totals[b]) { self.direct_key(a, b) } else { key }
    }

    /// The key by its definition, over all the columns that either row has.
    #[inline(never)]
    fn direct_key(&self, a: usize, b: usize) -> f64 {
        match_numeric!(&self.rows, _ => 0.0, rows => {
            let mut key = 0.0;
            for_each_column(rows.row(a), rows.row(b), |x, y| key = self.norm.fold(key, x.to_f64() - y.to_f64()));
            key
        }, _ => 0.0)
    }

    fn is_additive(&self) -> bool {
        !matches!(self.norm, Norm::Greatest | Norm::Steep(_))
    }
}

#[inline(always)]
fn angular(product: f64, squares: f64) -> f64 {
    (1.0 - product / squares.max(f64::MIN_POSITIVE).sqrt()).max(0.0)
}

/// Visits the values of two rows in each column that either has, in rising order.
#[inline(always)]
fn for_each_column<T: Real>(a: (&[u32], &[T]), b: (&[u32], &[T]), mut visit: impl FnMut(T, T)) {
    let (mut i, mut j) = (0, 0);
    while i < a.0.len() && j < b.0.len() {
        let (in_a, in_b) = (a.0[i] <= b.0[j], b.0[j] <= a.0[i]);
        visit([T::ZERO, a.1[i]][usize::from(in_a)], [T::ZERO, b.1[j]][usize::from(in_b)]);
        (i, j) = (i + usize::from(in_a), j + usize::from(in_b));
    }
    a.1[i..].iter().for_each(|&x| visit(x, T::ZERO));
    b.1[j..].iter().for_each(|&y| visit(T::ZERO, y));
}

impl Space for SparseSpace<'_> {
    content_methods!();

    fn distance(&self, a: usize, b: usize) -> f64 {
        if !self.is_additive() {
            return self.direct_key(a, b);
        }
        let mut shared = 0.0;
        match_numeric!(&self.rows, _ => (), rows => {
            for_each_column(rows.row(a), rows.row(b), |x, y| shared += self.shared_term(self.entered(x), self.entered(y)));
        }, _ => ());
        self.finish(a, b, shared)
    }

    fn panel<'s>(&'s self, columns: &[u32]) -> Box<dyn Panel + 's> {
        match_numeric!(
            &self.rows,
            _ => crate::space::unprepared(self, columns),
            rows => match self.is_additive() {
                true => Box::new(inverted::Inverted::new(self, rows, columns)),
                false => crate::space::unprepared(self, columns),
            },
            _ => crate::space::unprepared(self, columns),
        )
    }

    fn panel_width(&self) -> usize {
        2048
    }
}
