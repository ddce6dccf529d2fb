//! An orthonormal basis that grows a panel at a time.

use std::slice::from_ref;

use nalgebra::{DMatrix, DVector};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use ryvas_core::{Control, Error, Real, Result};

use super::line::Line;
use super::tall::{Panel, dots, multiply, subtract, to_panels};

pub(super) struct Basis<'a, L> {
    pub(super) panels: Vec<Panel<L>>,
    random: Xoshiro256PlusPlus,
    control: &'a Control,
}

impl<'a, L: Line> Basis<'a, L> {
    pub(super) fn new(panels: Vec<Panel<L>>, seed: u64, control: &'a Control) -> Self {
        Self { panels, random: Xoshiro256PlusPlus::seed_from_u64(seed), control }
    }

    /// Removes from `panel` its part along the panels from `first` on, and returns that part's coordinates.
    pub(super) fn project_out(&self, panel: &mut [L], first: usize) -> Result<DMatrix<f64>> {
        let coordinates = dots(&self.panels[first..], panel, self.control)?;
        subtract(panel, &self.panels[first..], &coordinates);
        Ok(coordinates)
    }

    /// Appends the first `columns` columns of `panel`, made orthonormal in order. A column that adds nothing to
    /// the basis is replaced by a random one. Returns the dot products that the columns had with each other.
    pub(super) fn push(&mut self, mut panel: Panel<L>, columns: usize) -> Result<DMatrix<f64>> {
        let given = dots(from_ref(&panel), &panel, self.control)?;
        let mut gram = given.clone();
        // The share of each column's squared length that has survived the rounds so far.
        let mut survived = vec![1.0; columns];
        for round in 0..32 {
            let (inverse, remaining) = inverse_cholesky(&gram, columns, L::Real::EPSILON);
            panel = multiply(from_ref(&panel), &to_panels(&inverse)).remove(0);
            // Columns that entered a round with unit length and kept most of it are orthogonal to rounding.
            if round > 0 && remaining.iter().all(|&length| (0.5..2.0).contains(&length)) {
                self.panels.push(panel);
                return Ok(given);
            }
            for (column, survived) in survived.iter_mut().enumerate() {
                *survived *= if round > 0 || remaining[column] == 0.0 { remaining[column] } else { 1.0 };
                if *survived < L::Real::EPSILON.powi(2) {
                    self.randomize(&mut panel, column);
                    *survived = 1.0;
                }
            }
            self.project_out(&mut panel, 0)?;
            gram = dots(from_ref(&panel), &panel, self.control)?;
        }
        Err(Error::input("the SVD lost orthogonality; try another seed"))
    }

    fn randomize(&mut self, panel: &mut [L], column: usize) {
        let reach = (3.0 / panel.len() as f64).sqrt();
        for line in panel {
            line.lanes_mut()[column] = Real::from_f64(self.random.random_range(-reach..reach));
        }
    }
}

/// The triangular matrix that makes columns with these dot products orthonormal, and the squared length that
/// each has beside the earlier ones. A column whose length is lost in rounding is cleared of the earlier ones
/// only as far as can be told, and is not used on later ones: the next round sees more.
fn inverse_cholesky(gram: &DMatrix<f64>, columns: usize, epsilon: f64) -> (DMatrix<f64>, Vec<f64>) {
    let mut inverse = DMatrix::zeros(gram.nrows(), gram.nrows());
    let (mut remaining, mut sound) = (Vec::new(), Vec::<DVector<f64>>::new());
    for column in 0..columns {
        let mut factors = DVector::zeros(gram.nrows());
        factors[column] = 1.0;
        for earlier in &sound {
            factors -= earlier * earlier.dot(&gram.column(column));
        }
        let noise = 1024.0 * epsilon * gram[(column, column)];
        let length = factors.dot(&(gram * &factors)).max(noise);
        // Shorter columns would overflow the factors or underflow their own squares.
        if length < epsilon.powi(4) {
            remaining.push(0.0);
            continue;
        }
        factors /= length.sqrt();
        inverse.set_column(column, &factors);
        remaining.push(length);
        if length > noise {
            sound.push(factors);
        }
    }
    (inverse, remaining)
}
