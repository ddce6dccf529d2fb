use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use ryvas::graph::{Proximity, Search};
use ryvas::metrics::{Norm, Space, space};
use ryvas::{Control, Edge, Error, Graph, Result};

use crate::data::{Array, Data, matrix, optional, vector};
use crate::running::execute;

fn in_space<T: Send>(
    py: Python<'_>,
    data: &Data<'_>,
    metric: &str,
    threads: usize,
    job: impl FnOnce(&dyn Space, &Control) -> Result<T> + Send,
) -> PyResult<T> {
    let data = data.lend()?;
    execute(py, data.threads(threads), |control| job(&*space(data.rows()?, metric.parse()?)?, control))
}

/// For each row past the first `targets`, its `k` nearest among those, and their distances.
#[pyfunction]
pub(crate) fn knn_among<'py>(
    py: Python<'py>,
    data: Data<'py>,
    targets: usize,
    k: usize,
    metric: &str,
    threads: usize,
) -> PyResult<(Array<'py>, Array<'py>)> {
    let found = in_space(py, &data, metric, threads, |space, control| {
        let rows: Vec<u32> = (0..space.len() as u32).collect();
        let (targets, queries) = rows.split_at(targets.min(rows.len()));
        Search::new(space).knn_among(queries, targets, k, control)
    })?;
    let (rows, distances) = found.into_parts();
    Ok((matrix(py, rows, k)?, matrix(py, distances, k)?))
}

/// The rows as points, and for each of `distances` the most that rows so near can differ along one axis.
#[pyfunction]
pub(crate) fn coordinates<'py>(
    py: Python<'py>,
    data: Data<'py>,
    metric: &str,
    distances: PyReadonlyArray1<'py, f64>,
) -> PyResult<(Array<'py>, Array<'py>)> {
    let distances = distances.as_slice()?;
    let (values, width, reaches) = in_space(py, &data, metric, 1, |space, _| {
        let refusal = || {
            Error::parameter(
                "metric",
                format!("{metric} gives these rows no coordinates by which to divide them"),
            )
        };
        let points =
            space.coordinates().filter(|points| points.norm() != Norm::Unequal).ok_or_else(refusal)?;
        let mut values = vec![0.0; space.len() * points.width()];
        values.chunks_exact_mut(points.width()).enumerate().for_each(|(row, point)| points.write(row, point));
        let power = match points.norm() {
            Norm::Squares => 2.0,
            Norm::Powers(power) => power,
            _ => 1.0,
        };
        Ok((
            values,
            points.width(),
            distances.iter().map(|&distance| points.keys_around(distance).1.powf(1.0 / power)).collect(),
        ))
    })?;
    Ok((matrix(py, values, width)?, vector::<f64>(py, reaches)))
}

/// Whether each row is a core row.
#[pyfunction]
pub(crate) fn crowded<'py>(
    py: Python<'py>,
    data: Data<'py>,
    metric: &str,
    eps: f64,
    min_points: usize,
    weights: Option<PyReadonlyArray1<'py, f64>>,
    threads: usize,
) -> PyResult<Array<'py>> {
    let weights = optional(&weights)?;
    let job = |space: &dyn Space, control: &Control| {
        Proximity::from(space).within(eps)?.crowded(min_points, weights, control)
    };
    Ok(vector(py, in_space(py, &data, metric, threads, job)?))
}

/// A number for each row's group of connected core rows, or −1.
#[pyfunction]
pub(crate) fn link<'py>(
    py: Python<'py>,
    data: Data<'py>,
    metric: &str,
    eps: f64,
    is_core: PyReadonlyArray1<'py, bool>,
    threads: usize,
) -> PyResult<Array<'py>> {
    let is_core = is_core.as_slice()?;
    Ok(vector(
        py,
        in_space(py, &data, metric, threads, |space, control| {
            Proximity::from(space).within(eps)?.link(is_core, control)
        })?,
    ))
}

/// The connected component of each of `vertices` vertices under these pairs.
#[pyfunction]
pub(crate) fn components<'py>(
    py: Python<'py>,
    vertices: usize,
    pairs: PyReadonlyArray2<'py, u32>,
) -> PyResult<Array<'py>> {
    let pairs = pairs.as_slice()?.as_chunks().0;
    let labels = execute(py, 1, |_| {
        let edges: Vec<Edge> =
            pairs.iter().map(|&[source, target]| Edge { source, target, weight: 1.0 }).collect();
        Ok(ryvas::graph::components(&Graph::from_edges(vertices, &edges, None, true)?))
    })?;
    Ok(vector(py, Vec::from(labels)))
}
