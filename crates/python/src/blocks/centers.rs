use numpy::{PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use ryvas::centroid::{self, Centers, Summary};
use ryvas::{Control, Dense, Result};

use crate::data::{Array, Data, dense_matrix, optional, vector};
use crate::running::{Threads, execute, pack, unpack};

type Values<'py> = PyReadonlyArray2<'py, f64>;
type Weights<'py> = Option<PyReadonlyArray1<'py, f64>>;

fn with_centers<T: Send>(
    centers: &Values<'_>,
    threads: Threads,
    job: impl FnOnce(Centers, &Control) -> Result<T> + Send,
) -> PyResult<T> {
    let (values, width) = (centers.as_slice()?, centers.shape()[1]);
    execute(centers.py(), threads, |control| job(Centers::new(Dense::new(values, width)?, false)?, control))
}

/// Each row's nearest centre, and its squared distance.
#[pyfunction]
pub(crate) fn nearest_centers<'py>(
    py: Python<'py>,
    centers: Values<'py>,
    data: Data<'py>,
    threads: usize,
) -> PyResult<(Array<'py>, Array<'py>)> {
    let data = data.lend()?;
    let nearest = with_centers(&centers, data.threads(threads), |centers, control| {
        centers.nearest(data.rows()?, control)
    })?;
    Ok((vector(py, nearest.labels), vector(py, nearest.squared)))
}

/// Each row's distance to each centre.
#[pyfunction]
pub(crate) fn center_distances<'py>(
    py: Python<'py>,
    centers: Values<'py>,
    data: Data<'py>,
    threads: usize,
) -> PyResult<Array<'py>> {
    let data = data.lend()?;
    dense_matrix(
        py,
        with_centers(&centers, data.threads(threads), |centers, control| {
            centers.distances(data.rows()?, control)
        })?,
    )
}

/// What a round of k-means needs of these rows.
#[pyfunction]
pub(crate) fn summarize(
    centers: Values<'_>,
    data: Data<'_>,
    weights: Weights<'_>,
    threads: usize,
) -> PyResult<Vec<u8>> {
    let (data, weights) = (data.lend()?, optional(&weights)?);
    with_centers(&centers, data.threads(threads), |centers, control| {
        pack(&centers.summarize(data.rows()?, weights, control)?)
    })
}

/// One summary of the rows of several.
#[pyfunction]
pub(crate) fn merge_summaries(py: Python<'_>, first: &[u8], others: Vec<PyBackedBytes>) -> PyResult<Vec<u8>> {
    execute(py, 1, |_| {
        let mut merged: Summary = unpack(first)?;
        others.iter().try_for_each(|other| merged.merge(&unpack(other)?))?;
        pack(&merged)
    })
}

/// The centres after a round, and the squared error before it.
#[pyfunction]
pub(crate) fn updated_centers<'py>(
    py: Python<'py>,
    centers: Values<'py>,
    summary: &[u8],
) -> PyResult<(Array<'py>, f64)> {
    let (updated, error) = with_centers(&centers, Threads::Own(1), |centers, _| {
        let summary = unpack(summary)?;
        Ok((centers.updated(&summary)?, summary.squared_error()))
    })?;
    Ok((dense_matrix(py, updated.values().view())?, error))
}

/// The numbers and weights of about `size` rows that stand in for all.
#[pyfunction]
pub(crate) fn seeding_sample<'py>(
    py: Python<'py>,
    data: Data<'py>,
    weights: Weights<'py>,
    size: usize,
    seed: u64,
) -> PyResult<(Array<'py>, Array<'py>)> {
    let (data, weights) = (data.lend()?, optional(&weights)?);
    let sample = execute(py, 1, |_| centroid::seeding_sample(data.rows()?, weights, false, size, seed))?;
    Ok((vector(py, sample.rows), vector(py, sample.weights)))
}
