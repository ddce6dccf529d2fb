//! The greatest eigenpairs of a positive semi-definite matrix, by block Lanczos with thick restarts.

use nalgebra::DMatrix;
use ryvas_core::{Control, Error, Real, Result};

use super::basis::Basis;
use super::line::Line;
use super::tall::{Panel, multiply, to_panels};

const MAX_RESTARTS: usize = 2000;

/// Eigenvalues in falling order, and their vectors. Columns past the last value are zeros.
pub(super) struct Eigen<L> {
    pub(super) values: Vec<f64>,
    pub(super) vectors: Vec<Panel<L>>,
}

/// A search for the `count` greatest eigenpairs of a matrix of `size` rows and columns.
pub(super) struct Lanczos<'a, L> {
    pub(super) times: &'a dyn Fn(&Panel<L>) -> Result<Panel<L>>,
    pub(super) size: usize,
    pub(super) count: usize,
    /// The greatest residual of a pair, as a share of its eigenvalue.
    pub(super) tolerance: f64,
    pub(super) seed: u64,
    pub(super) control: &'a Control,
}

/// The panels that the basis grows to, and those that a restart keeps.
pub(super) fn basis_panels(count: usize, lanes: usize) -> (usize, usize) {
    let wanted = count.div_ceil(lanes);
    let kept = wanted + wanted.div_ceil(4);
    (kept + wanted.max(10), kept)
}

impl<L: Line> Lanczos<'_, L> {
    pub(super) fn solve(&self) -> Result<Eigen<L>> {
        if self.size <= (basis_panels(self.count, L::LANES).0 + 2) * L::LANES + self.count {
            return self.solve_whole();
        }
        let mut found = self.iterate(Vec::new(), self.seed)?;
        for round in 1..=self.count as u64 {
            if !self.may_hide_copies(&found.values) {
                break;
            }
            let beside = self.iterate(found.vectors.clone(), self.seed.wrapping_add(round))?;
            if beside.values[0] - found.values[self.count - 1]
                <= self.slack(beside.values[0], found.values[0])
            {
                break;
            }
            found = greatest_of_both(found, beside);
        }
        Ok(found)
    }

    /// For a matrix that is hardly larger than the basis would be.
    fn solve_whole(&self) -> Result<Eigen<L>> {
        let identity = to_panels(&DMatrix::identity(self.size, self.size));
        let whole = identity.iter().map(self.times).collect::<Result<Vec<_>>>()?;
        let cell = |row: usize, column: usize| whole[column / L::LANES][row].get(column % L::LANES);
        let (values, vectors) = greatest_pairs(DMatrix::from_fn(self.size, self.size, cell), self.count)?;
        Ok(Eigen { values, vectors: to_panels(&vectors) })
    }

    /// How far an eigenvalue may be off: the tolerance, or the rounding of products if that is more.
    fn slack(&self, value: f64, greatest: f64) -> f64 {
        (self.tolerance * value).max(16.0 * L::Real::EPSILON * greatest)
    }

    /// A block of `LANES` vectors sees no more copies of a value than that. So if so many are followed by a
    /// drop, more may be missing.
    fn may_hide_copies(&self, values: &[f64]) -> bool {
        values.windows(L::LANES + 1).any(|run| {
            let (slack, last) = (self.slack(run[0], values[0]), run[L::LANES - 1]);
            run[0] - last <= slack && last - run[L::LANES] > slack
        })
    }

    /// The greatest pairs whose vectors are orthogonal to `locked`.
    fn iterate(&self, locked: Vec<Panel<L>>, seed: u64) -> Result<Eigen<L>> {
        let (lanes, first) = (L::LANES, locked.len());
        let (most, kept) = basis_panels(self.count, lanes);
        let mut basis = Basis::new(locked, seed, self.control);
        basis.push(vec![L::default(); self.size], lanes)?;
        // The matrix as the basis sees it; only the upper triangle is filled.
        let mut projected = DMatrix::zeros(most * lanes, most * lanes);
        let stage = self.control.stage("finding singular vectors", self.count);
        let (mut start, mut reported) = (0, 0);
        for _ in 0..MAX_RESTARTS {
            let mut leftover = DMatrix::zeros(0, 0);
            for step in start..most {
                let mut product = (self.times)(&basis.panels[first + step])?;
                // Except after a restart, a product lies along just the last two panels, to rounding.
                let from = if step == start { 0 } else { step - 1 };
                let coordinates = basis.project_out(&mut product, first + from)?;
                projected.view_mut((from * lanes, step * lanes), coordinates.shape()).copy_from(&coordinates);
                leftover = basis.push(product, lanes)?;
            }
            let (mut values, rotation) = greatest_pairs(projected.clone(), kept * lanes)?;
            let is_settled = |&pair: &usize| {
                let tail = rotation.view((rotation.nrows() - lanes, pair), (lanes, 1));
                tail.dot(&(&leftover * tail)) <= self.slack(values[pair], values[0]).powi(2)
            };
            let settled = (0..self.count).filter(is_settled).count();
            stage.advance(settled.saturating_sub(reported))?;
            reported = reported.max(settled);
            let spanned = &basis.panels[first..first + most];
            if settled == self.count {
                values.truncate(self.count);
                let vectors = multiply(spanned, &to_panels(&rotation.columns(0, self.count).into_owned()));
                return Ok(Eigen { values, vectors });
            }
            let best = multiply(spanned, &to_panels(&rotation));
            basis.panels.splice(first..first + most, best);
            projected.fill(0.0);
            values.iter().enumerate().for_each(|(pair, &value)| projected[(pair, pair)] = value);
            start = kept;
        }
        Err(Error::parameter("tolerance", format!("was not reached in {MAX_RESTARTS} restarts; raise it")))
    }
}

/// The `count` greatest eigenvalues and their vectors, of a symmetric matrix given by its upper triangle.
fn greatest_pairs(upper: DMatrix<f64>, count: usize) -> Result<(Vec<f64>, DMatrix<f64>)> {
    let size = upper.nrows();
    let eigen = upper.transpose().try_symmetric_eigen(f64::EPSILON, 100 * size);
    let eigen = eigen.ok_or_else(|| Error::input("the SVD did not converge; try another seed"))?;
    let mut order: Vec<usize> = (0..size).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    order.truncate(count);
    Ok((
        order.iter().map(|&pair| eigen.eigenvalues[pair]).collect(),
        eigen.eigenvectors.select_columns(&order),
    ))
}

fn greatest_of_both<L: Line>(mut first: Eigen<L>, second: Eigen<L>) -> Eigen<L> {
    let (count, offset) = (first.values.len(), first.vectors.len() * L::LANES);
    let mut pairs: Vec<(usize, f64)> = (0..).zip(first.values).chain((offset..).zip(second.values)).collect();
    pairs.sort_by(|a, b| b.1.total_cmp(&a.1));
    pairs.truncate(count);
    first.vectors.extend(second.vectors);
    let choice = DMatrix::from_fn(2 * offset, count, |column, pair| f64::from(pairs[pair].0 == column));
    let vectors = multiply(&first.vectors, &to_panels(&choice));
    Eigen { values: pairs.iter().map(|pair| pair.1).collect(), vectors }
}
