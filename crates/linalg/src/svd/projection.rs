//! A fitted SVD, which maps rows to their coordinates along its components.

use rayon::prelude::*;
use ryvas_core::{Control, Dense, Error, Real, Result, Rows, match_numeric};

use super::line::{Double, Line, Single};
use super::matrix::Shifted;
use super::tall::{CHUNK, Panel};
use super::{is_single, too_large};
use crate::numeric::{as_numbers, check_width};

/// The singular values and right singular vectors of some rows.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(remote = "Self"))]
pub struct Projection {
    pub(super) values: Vec<f64>,
    pub(super) components: Rows<'static>,
    pub(super) means: Option<Vec<f64>>,
    pub(super) error: f64,
    pub(super) explained: f64,
}

ryvas_core::checked_serde!(Projection);

impl Projection {
    pub(super) fn checked(self) -> Result<Self> {
        let greatest =
            match_numeric!(&self.components, dense => dense.check_finite()?, _ => f64::NAN, _ => f64::NAN);
        let means = self.means.as_deref();
        let fits = greatest < 2.0
            && self.components.len() == self.values.len()
            && !self.values.is_empty()
            && means.is_none_or(|means| means.len() == self.components.width());
        if !fits {
            return Err(Error::input(
                "the components of the SVD do not match its values and means; fit it again",
            ));
        }
        let numbers =
            self.values.iter().chain(means.unwrap_or_default()).chain([&self.error, &self.explained]);
        if numbers.copied().all(f64::is_finite) { Ok(self) } else { Err(too_large()) }
    }

    /// The number of components.
    pub fn rank(&self) -> usize {
        self.values.len()
    }

    /// The singular values, greatest first.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The right singular vectors, as dense rows. The entry of greatest magnitude in each is positive.
    pub fn components(&self) -> Rows<'_> {
        self.components.view()
    }

    /// The column means that are subtracted first, if the rows were centred.
    pub fn means(&self) -> Option<&[f64]> {
        self.means.as_deref()
    }

    /// The Frobenius norm of what the components leave out of the fitted rows.
    pub fn error(&self) -> f64 {
        self.error
    }

    /// The share of the fitted rows' sum of squares (after centring, their variance) that the components keep.
    pub fn explained(&self) -> f64 {
        self.explained
    }

    /// The coordinates of `rows` along the components: dense, and of the rows' own precision.
    pub fn apply(&self, rows: &Rows<'_>, control: &Control) -> Result<Rows<'static>> {
        let (rows, width) = (as_numbers(rows.view(), "an SVD")?, self.components.width());
        check_width(&rows, width)?;
        let shifted = Shifted::new(&rows, self.means.clone().unwrap_or_else(|| vec![0.0; width]))?;
        let (scores, _) = if is_single(&rows) && is_single(&self.components) {
            project::<Single>(&shifted, &self.panels(), self.rank(), control)?
        } else {
            project::<Double>(&shifted, &self.panels(), self.rank(), control)?
        };
        Ok(scores)
    }

    fn panels<L: Line>(&self) -> Vec<Panel<L>> {
        let cell = |component: usize, column: usize| match_numeric!(&self.components, dense => dense.row(component)[column].to_f64(), _ => 0.0, _ => 0.0);
        let line = |first: usize, column| {
            L::from_fn(|lane| if first + lane < self.rank() { cell(first + lane, column) } else { 0.0 })
        };
        let panel = |first| (0..self.components.width()).map(|column| line(first, column)).collect();
        (0..self.rank()).into_par_iter().step_by(L::LANES).map(panel).collect()
    }
}

/// The rows' coordinates along the first `rank` `vectors`, and each one's sum of squares in shifted units.
pub(super) fn project<L: Line>(
    shifted: &Shifted<'_>,
    vectors: &[Panel<L>],
    rank: usize,
    control: &Control,
) -> Result<(Rows<'static>, Vec<f64>)> {
    if is_single(shifted.rows) {
        project_as::<L, f32>(shifted, vectors, rank, control)
    } else {
        project_as::<L, f64>(shifted, vectors, rank, control)
    }
}

fn project_as<L: Line, T: Real>(
    shifted: &Shifted<'_>,
    vectors: &[Panel<L>],
    rank: usize,
    control: &Control,
) -> Result<(Rows<'static>, Vec<f64>)> {
    let (count, matrix, restore) = (shifted.rows.len(), shifted.matrix::<L>()?, shifted.unit.recip());
    control.afford((count * rank * size_of::<T>()) as u64, "the projected rows", "lower the rank")?;
    let (product, stage) = (matrix.times(vectors), control.stage("projecting rows", count));
    let chunk = if shifted.is_sparse() { 16 * CHUNK } else { CHUNK };
    let mut scores = vec![T::ZERO; count * rank];
    let project_chunk = |(at, scores): (usize, &mut [T])| {
        let (first, rows) = (at * chunk, scores.len() / rank);
        let mut lines = vec![L::default(); vectors.len() * rows];
        product(first..first + rows, &mut lines.chunks_mut(rows).collect::<Vec<_>>());
        let mut squares = vec![0.0; rank];
        for (row, scores) in scores.chunks_mut(rank).enumerate() {
            for (panel, (scores, squares)) in
                scores.chunks_mut(L::LANES).zip(squares.chunks_mut(L::LANES)).enumerate()
            {
                for ((score, square), value) in
                    scores.iter_mut().zip(squares).zip(lines[panel * rows + row].lanes())
                {
                    *square += value.to_f64().powi(2);
                    *score = T::from_f64(value.to_f64() * restore);
                }
            }
        }
        stage.advance(rows).map(|()| squares)
    };
    let squares =
        scores.par_chunks_mut(chunk * rank).enumerate().map(project_chunk).collect::<Result<Vec<_>>>()?;
    let scores = Dense::new(scores, rank)?;
    scores.check_finite().map_err(|_| too_large())?;
    Ok((scores.into(), (0..rank).map(|column| squares.iter().map(|squares| squares[column]).sum()).collect()))
}
