//! Recipes, their outcomes and their models.

use std::ffi::OsString;

use numpy::{PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};
use ryvas::{Dense, Extras, Input, Meaning, Outcome, Recipe, Role, Rows, Values};

use crate::data::{Data, dense_matrix, matrix, optional, vector};
use crate::mixture::Mixture;
use crate::running::{exception, execute};

/// Runs a command line, and gives its exit status.
#[pyfunction]
pub(crate) fn command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| ryvas_cli::main(arguments))
}

/// Runs a recipe, given as JSON. `wanted` names the extras: model, distances or report.
#[pyfunction]
pub(crate) fn run<'py>(
    py: Python<'py>,
    recipe: &str,
    data: Data<'py>,
    precomputed: Option<&str>,
    weights_and_centers: (Option<PyReadonlyArray1<'py, f64>>, Option<PyReadonlyArray2<'py, f64>>),
    wanted: Vec<String>,
    threads: usize,
) -> PyResult<Bound<'py, PyDict>> {
    let recipe: Recipe = serde_json::from_str(recipe)
        .map_err(|error| PyValueError::new_err(format!("invalid parameter: {error}")))?;
    let meaning =
        precomputed.map(|name| if name == "similarities" { Meaning::Similarity } else { Meaning::Distance });
    let wants = |extra: &str| wanted.iter().any(|name| name == extra);
    let extras =
        Extras { model: wants("model"), distances: wants("distances"), diagnostics: wants("report") };
    let (weights, centers) = weights_and_centers;
    let (data, weights) = (data.lend()?, optional(&weights)?);
    let centers =
        centers.as_ref().map(|it| it.as_slice().map(|values| (values, it.shape()[1]))).transpose()?;
    let (outcome, report) = execute(py, data.threads(threads), |control| {
        let input = weights.into_iter().try_fold(data.input(meaning)?, Input::with_weights)?;
        let centers = centers.map(|(values, width)| Dense::new(values, width)).transpose()?;
        let input = centers.into_iter().fold(input, Input::with_centers);
        let prepared = recipe.prepare(&input, control)?;
        let outcome = prepared.run(extras, control)?;
        let report = extras.diagnostics.then(|| prepared.report(&outcome, control)).transpose()?;
        Ok((outcome, report.map(|report| report.html())))
    })?;
    let found = unpack(py, outcome)?;
    found.set_item("report", report)?;
    Ok(found)
}

fn unpack(py: Python<'_>, outcome: Outcome) -> PyResult<Bound<'_, PyDict>> {
    let found = PyDict::new(py);
    found.set_item("summary", serde_json::to_string(&outcome.summary).unwrap_or_default())?;
    found.set_item("labels", outcome.labels.map(|labels| vector(py, Vec::from(labels))))?;
    found.set_item("medoids", outcome.medoids.map(|medoids| vector(py, medoids)))?;
    found.set_item("centers", outcome.centers.map(|centers| dense_matrix(py, centers)).transpose()?)?;
    found.set_item("mixture", outcome.mixture.map(Mixture))?;
    found.set_item("model", outcome.model.map(Model))?;
    if let Some(tree) = outcome.tree {
        let merges = tree.dendrogram.merges().iter();
        let rows =
            merges.flat_map(|merge| [merge.left.into(), merge.right.into(), merge.height, merge.size.into()]);
        found.set_item("tree", matrix::<f64>(py, rows.collect(), 4)?)?;
        found.set_item("trees", tree.dendrogram.trees())?;
        found.set_item("leaf_of_row", tree.leaf_of_row.map(|leaves| vector(py, leaves)))?;
    }
    match outcome.projection.as_ref().map(|projection| projection.components()) {
        Some(Rows::Dense32(components)) => found.set_item("components", dense_matrix(py, components)?)?,
        Some(Rows::Dense64(components)) => found.set_item("components", dense_matrix(py, components)?)?,
        _ => (),
    }
    for array in outcome.arrays {
        let values = match array.values {
            Values::F32(values) => matrix(py, values, array.width),
            Values::F64(values) => matrix(py, values, array.width),
            Values::U32(values) | Values::Rows(values) => matrix(py, values, array.width),
            Values::Keep(values) => matrix(py, values, array.width),
            Values::Roles(roles) => {
                matrix(py, roles.into_iter().map(|role| role == Some(Role::Core)).collect(), 1)
            }
        };
        found.set_item(array.name, values?)?;
    }
    Ok(found)
}

/// A fitted clustering, in the format of `ryvas --save`.
#[pyclass(frozen, module = "ryvas._native")]
pub(crate) struct Model(ryvas::Model);

#[pymethods]
impl Model {
    #[new]
    fn new(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        execute(py, 1, |_| ryvas::Model::from_bytes(bytes)).map(Self)
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &self.0.to_bytes().map_err(exception)?))
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyBytes>,)> {
        Ok((self.to_bytes(py)?,))
    }

    /// The names of the columns that it takes from a table; none if it was fitted to bare rows.
    fn columns(&self) -> Vec<String> {
        self.0.columns().to_vec()
    }

    fn predict<'py>(&self, py: Python<'py>, data: Data<'py>, threads: usize) -> PyResult<Bound<'py, PyAny>> {
        let data = data.lend()?;
        Ok(vector(
            py,
            execute(py, data.threads(threads), |control| self.0.predict(&data.input(None)?, false, control))?
                .labels,
        ))
    }
}
