use ryvas_core::{Control, Result};

use super::kernel::{squared_distance, squared_length};

/// Centres while they are worked on, in the units of their [`Points`](super::points::Points).
#[derive(Clone)]
pub(super) struct Means {
    values: Vec<f64>,
    /// Each centre's squared length.
    norms: Vec<f64>,
    width: usize,
}

impl Means {
    pub(super) fn new(values: Vec<f64>, width: usize) -> Self {
        let norms = values.chunks_exact(width).map(|center| squared_length(center, 1.0)).collect();
        Self { values, norms, width }
    }

    /// Refuses `k` centres whose working copies would not fit.
    pub(super) fn afford(k: usize, width: usize, control: &Control) -> Result<()> {
        // Old and new centres and the sums are double; the filter's copy is single, and padded.
        let bytes = (width as u64).saturating_mul(k as u64 * 24 + (k as u64 + 15) * 4);
        control.afford(
            bytes,
            &format!("{k} centres of {width} columns"),
            "lower k, or reduce the columns first",
        )
    }

    pub(super) fn len(&self) -> usize {
        self.norms.len()
    }

    pub(super) fn width(&self) -> usize {
        self.width
    }

    #[inline(always)]
    pub(super) fn center(&self, center: usize) -> &[f64] {
        &self.values[center * self.width..][..self.width]
    }

    #[inline(always)]
    pub(super) fn norm(&self, center: usize) -> f64 {
        self.norms[center]
    }

    /// The squared distance from one centre to `point`.
    pub(super) fn squared(&self, center: usize, point: &[f64]) -> f64 {
        squared_distance(point, 1.0, self.center(center))
    }

    /// How far each centre lies from its place in `earlier`, squared.
    pub(super) fn shifts(&self, earlier: &Self) -> Vec<f64> {
        (0..self.len()).map(|center| self.squared(center, earlier.center(center))).collect()
    }

    pub(super) fn set(&mut self, center: usize, point: &[f64]) {
        self.values[center * self.width..][..self.width].copy_from_slice(point);
        self.norms[center] = squared_length(point, 1.0);
    }

    pub(super) fn push(&mut self, point: &[f64]) {
        self.values.extend_from_slice(point);
        self.norms.push(squared_length(point, 1.0));
    }

    pub(super) fn select(&self, centers: impl IntoIterator<Item = usize>) -> Self {
        let mut chosen = Self::new(Vec::new(), self.width);
        centers.into_iter().for_each(|center| chosen.push(self.center(center)));
        chosen
    }

    /// All values, times `factor`.
    pub(super) fn into_values(mut self, factor: f64) -> Vec<f64> {
        self.values.iter_mut().for_each(|value| *value *= factor);
        self.values
    }
}
