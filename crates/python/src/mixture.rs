//! A fitted Gaussian mixture.

use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::data::{Array, Data, dense_matrix, vector};
use crate::running::{exception, execute, pack, unpack};

#[pyclass(frozen, module = "ryvas._native")]
pub(crate) struct Mixture(pub(crate) ryvas::centroid::Mixture);

#[pymethods]
impl Mixture {
    #[new]
    fn new(bytes: &[u8]) -> PyResult<Self> {
        unpack(bytes).map(Self).map_err(exception)
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyBytes>,)> {
        Ok((PyBytes::new(py, &pack(&self.0).map_err(exception)?),))
    }

    /// The weights, the means and the covariances.
    fn arrays<'py>(&self, py: Python<'py>) -> PyResult<(Array<'py>, Array<'py>, Array<'py>)> {
        let (means, covariances) = (self.0.means().view(), self.0.covariances().view());
        Ok((vector(py, self.0.weights().to_vec()), dense_matrix(py, means)?, dense_matrix(py, covariances)?))
    }

    fn parameters(&self) -> usize {
        self.0.parameters()
    }

    fn probabilities<'py>(&self, py: Python<'py>, data: Data<'py>, threads: usize) -> PyResult<Array<'py>> {
        let data = data.lend()?;
        dense_matrix(
            py,
            execute(py, data.threads(threads), |control| self.0.probabilities(data.rows()?, control))?,
        )
    }

    fn log_densities<'py>(&self, py: Python<'py>, data: Data<'py>, threads: usize) -> PyResult<Array<'py>> {
        let data = data.lend()?;
        Ok(vector(
            py,
            execute(py, data.threads(threads), |control| self.0.log_densities(data.rows()?, control))?,
        ))
    }
}
