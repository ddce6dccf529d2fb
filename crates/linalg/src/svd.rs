//! Truncated SVD and PCA: the greatest eigenvectors of the smaller of MᵀM and MMᵀ.

mod basis;
mod dense;
mod lanczos;
mod line;
mod matrix;
mod projection;
mod sparse;
mod tall;

use std::slice::from_ref;

pub use projection::Projection;
use rayon::prelude::*;
use ryvas_core::{Control, DEFAULT_SEED, Dense, Error, Real, Result, Rows, match_numeric, require};

use self::basis::Basis;
use self::lanczos::{Eigen, Lanczos, basis_panels};
use self::line::{Double, Line, Single};
use self::matrix::Shifted;
use self::tall::{CHUNK, Panel, build, multiply};
use crate::numeric::as_numbers;

/// Single precision serves while the least squared singular value is at least this share of the greatest, and
/// while the squared error is this share of the whole.
const SINGLE_PRECISION_REACH: f64 = 1e-4;

/// The parameters of [`svd`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(remote = "Self", deny_unknown_fields))]
pub struct Svd {
    rank: usize,
    #[cfg_attr(feature = "serde", serde(default))]
    center: bool,
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    tolerance: Option<f64>,
    #[cfg_attr(feature = "serde", serde(default))]
    seed: u64,
}

ryvas_core::checked_serde!(Svd);

impl Svd {
    /// Keeps the `rank` greatest singular values, without centring.
    pub fn new(rank: usize) -> Result<Self> {
        Self { rank, center: false, tolerance: None, seed: DEFAULT_SEED }.checked()
    }

    /// Whether to subtract the column means first, which makes it PCA. Sparse rows stay sparse.
    pub fn with_center(self, center: bool) -> Self {
        Self { center, ..self }
    }

    /// Iterates until ‖MᵀMv − σ²v‖ ≤ `tolerance` · σ² for each component v.
    ///
    /// A true singular value then lies within half the tolerance of σ, relatively, and usually within its
    /// square. The default is 1e-6 for rows in double precision and 1e-3 for those in single.
    pub fn with_tolerance(self, tolerance: f64) -> Result<Self> {
        Self { tolerance: Some(tolerance), ..self }.checked()
    }

    /// Seeds the random start.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    fn checked(self) -> Result<Self> {
        require(self.rank > 0, "rank", "must be at least 1")?;
        let is_sound = self.tolerance.is_none_or(|tolerance| tolerance > 0.0 && tolerance < 1.0);
        require(is_sound, "tolerance", "must lie between 0 and 1")?;
        Ok(self)
    }
}

/// The result of [`svd`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Decomposition {
    /// UΣ: the rows' coordinates along the components. Dense, and of the rows' own precision.
    pub scores: Rows<'static>,
    /// The singular values and components, which project new rows too.
    pub projection: Projection,
}

/// The best approximation of a given rank to dense, sparse or bit rows.
pub fn svd(rows: &Rows<'_>, parameters: &Svd, control: &Control) -> Result<Decomposition> {
    let rows = as_numbers(rows.view(), "an SVD")?;
    let (count, width, rank) = (rows.len(), rows.width(), parameters.rank);
    if rank > count.min(width) {
        let problem =
            format!("is {rank}, but {count} rows of {width} columns allow at most {}", count.min(width));
        return Err(Error::parameter("rank", problem));
    }
    afford::<Single>(&rows, rank, control)?;
    let mut shifted = Shifted::new(&rows, vec![0.0; width])?;
    if parameters.center {
        shifted.center(control)?;
    }
    let tolerance = parameters.tolerance.unwrap_or(if is_single(&rows) { 1e-3 } else { 1e-6 });
    let job = Job { energy: shifted.energy(control)?, shifted, parameters, tolerance, control };
    if is_single(&rows) && tolerance >= SINGLE_PRECISION_REACH {
        let eigen = job.right_vectors::<Single>()?;
        if job.single_precision_resolves(&eigen.values) {
            return job.finish(eigen.vectors);
        }
    }
    afford::<Double>(&rows, rank, control)?;
    job.finish(job.right_vectors::<Double>()?.vectors)
}

fn is_single(rows: &Rows<'_>) -> bool {
    matches!(rows, Rows::Dense32(_) | Rows::Sparse32(_))
}

fn too_large() -> Error {
    Error::input("the values are so large that their SVD overflows; scale the rows first")
}

fn afford<L: Line>(rows: &Rows<'_>, rank: usize, control: &Control) -> Result<()> {
    let (most, kept) = basis_panels(rank, L::LANES);
    let (count, width, number) = (rows.len() as f64, rows.width() as f64, size_of::<L::Real>() as f64);
    let transposed =
        match_numeric!(rows, _ => 0, sparse => sparse.values().len(), _ => 0) as f64 * (4.0 + number);
    let projected = ((most * L::LANES) as f64).min(count.min(width)).powi(2) * 32.0;
    let basis = count.min(width) * (most + kept) as f64 * 64.0;
    let results = (count + 2.0 * width) * (rank as f64 * number + 64.0);
    control.afford((transposed + projected + basis + results) as u64, "the SVD", "lower the rank")
}

struct Job<'a> {
    shifted: Shifted<'a>,
    /// The sum of the squares of the shifted cells.
    energy: f64,
    parameters: &'a Svd,
    tolerance: f64,
    control: &'a Control,
}

impl Job<'_> {
    fn greatest_pairs<L: Line>(
        &self,
        size: usize,
        tolerance: f64,
        times: &dyn Fn(&Panel<L>) -> Result<Panel<L>>,
    ) -> Result<Eigen<L>> {
        let Svd { rank: count, seed, .. } = *self.parameters;
        Lanczos { times, size, count, tolerance, seed, control: self.control }.solve()
    }

    /// The squared singular values and the right singular vectors.
    fn right_vectors<L: Line>(&self) -> Result<Eigen<L>> {
        let (count, width, rank) = (self.shifted.rows.len(), self.shifted.rows.width(), self.parameters.rank);
        if !self.shifted.is_sparse() && width <= count.min(2048) {
            return self.right_vectors_from_gram();
        }
        let matrix = self.shifted.matrix::<L>()?;
        let times = |panel: &Panel<L>| {
            let product = matrix.times(from_ref(panel));
            build(count, CHUNK, &|rows, out| {
                if self.control.check().is_ok() {
                    product(rows, &mut [out])
                }
            })
        };
        let transposed_times = |panel: &Panel<L>| matrix.transposed_times(panel, self.control);
        if width <= count {
            return self.greatest_pairs(width, self.tolerance, &|panel| transposed_times(&times(panel)));
        }
        let left =
            self.greatest_pairs(count, self.tolerance, &|panel| Ok(times(&transposed_times(panel)?)))?;
        let mut right = Basis::new(Vec::new(), self.parameters.seed, self.control);
        for (panel, first) in left.vectors.iter().zip((0..).step_by(L::LANES)) {
            right.push(transposed_times(panel)?, L::LANES.min(rank - first))?;
        }
        Ok(Eigen { values: left.values, vectors: right.panels })
    }

    /// With few columns, one pass gives MᵀM, and iterating on that costs next to nothing.
    fn right_vectors_from_gram<L: Line>(&self) -> Result<Eigen<L>> {
        let (width, gram) = (self.shifted.rows.width(), dense::Tiles(&self.shifted).gram::<L>(self.control)?);
        let times = |panel: &Panel<Double>| {
            let padded = [panel, &[Double::default(); Double::LANES][..]].concat();
            Ok(multiply(&gram, &[padded]).remove(0))
        };
        let Eigen { values, vectors } = self.greatest_pairs(width, self.tolerance.min(1e-6), &times)?;
        let line = |panels: &[Panel<Double>], row: usize| {
            L::from_fn(|lane| {
                panels.get(lane / Double::LANES).map_or(0.0, |panel| panel[row].get(lane % Double::LANES))
            })
        };
        let narrow = |panels| (0..width).map(|row| line(panels, row)).collect();
        Ok(Eigen { values, vectors: vectors.chunks(L::LANES / Double::LANES).map(narrow).collect() })
    }

    fn is_complete(&self) -> bool {
        self.parameters.rank == self.shifted.rows.len().min(self.shifted.rows.width())
    }

    fn single_precision_resolves(&self, squares: &[f64]) -> bool {
        let Shifted { rows, means, .. } = &self.shifted;
        // Sparse products carry the means along, and round in proportion to them.
        let carried = rows.len() as f64 * means.iter().map(|mean| mean * mean).sum::<f64>();
        let greatest = if self.shifted.is_sparse() { squares[0].max(carried) } else { squares[0] };
        let left_out = self.energy - squares.iter().sum::<f64>();
        squares[squares.len() - 1] > SINGLE_PRECISION_REACH * greatest
            && (self.is_complete() || left_out > SINGLE_PRECISION_REACH * self.energy)
    }

    /// The squared Frobenius error, given the sum of squares that the vectors keep.
    fn left_out<L: Line>(&self, vectors: &[Panel<L>], kept: f64) -> Result<f64> {
        let (rows, difference) = (self.shifted.rows, self.energy - kept);
        // A small difference has lost its digits. Rebuilding the rows visits the cells that sparse ones leave out.
        let can_rebuild = !self.shifted.is_sparse() || rows.len().saturating_mul(rows.width()) < 1 << 27;
        match difference {
            _ if self.is_complete() => Ok(0.0),
            small if small < 1e-8 * self.energy && can_rebuild => {
                self.shifted.energy_beside(vectors, self.control)
            }
            difference => Ok(difference.max(0.0)),
        }
    }

    fn finish<L: Line>(&self, mut vectors: Vec<Panel<L>>) -> Result<Decomposition> {
        let (rank, unit, width) = (self.parameters.rank, self.shifted.unit, self.shifted.rows.width());
        vectors.par_iter_mut().for_each(|panel| make_signs_canonical(panel));
        // The lengths of the scores are truer than the eigenvalues, and may order near ties differently.
        let (scores, squares) = projection::project(&self.shifted, &vectors, rank, self.control)?;
        let mut order: Vec<usize> = (0..rank).collect();
        order.sort_by(|&a, &b| squares[b].total_cmp(&squares[a]));
        let scores = match_numeric!(scores, dense => reorder_columns(dense, &order)?, other => other.into(), other => other);
        let mut components = vec![L::Real::ZERO; rank * width];
        components.par_chunks_mut(width).zip(&order).for_each(|(component, &column)| {
            let lines = &vectors[column / L::LANES];
            component.iter_mut().zip(lines).for_each(|(cell, line)| *cell = line.lanes()[column % L::LANES]);
        });
        let left_out = self.left_out(&vectors, squares.iter().sum())?;
        let projection = Projection {
            values: order.iter().map(|&column| squares[column].sqrt() / unit).collect(),
            components: Dense::new(components, width)?.into(),
            means: self
                .parameters
                .center
                .then(|| self.shifted.means.iter().map(|mean| mean / unit).collect()),
            error: left_out.sqrt() / unit,
            explained: if left_out == 0.0 { 1.0 } else { 1.0 - left_out / self.energy },
        };
        Ok(Decomposition { scores, projection: projection.checked()? })
    }
}

/// Turns each column so that its first entry of greatest magnitude, to rounding, is positive.
fn make_signs_canonical<L: Line>(panel: &mut [L]) {
    let mut greatest = vec![0f64; L::LANES];
    for line in &*panel {
        for (greatest, value) in greatest.iter_mut().zip(line.lanes()) {
            if value.to_f64().abs() > greatest.abs() * (1.0 + 1e-6) {
                *greatest = value.to_f64();
            }
        }
    }
    panel.iter_mut().for_each(|line| *line = L::from_fn(|lane| line.get(lane) * greatest[lane].signum()));
}

fn reorder_columns<T: Real>(rows: Dense<'static, T>, order: &[usize]) -> Result<Rows<'static>> {
    let mut values = rows.into_values();
    if !order.is_sorted() {
        values.par_chunks_mut(order.len()).for_each_init(Vec::new, |before, row| {
            row[..].clone_into(before);
            row.iter_mut().zip(order).for_each(|(cell, &column)| *cell = before[column]);
        });
    }
    Ok(Dense::new(values, order.len())?.into())
}
