//! Single scores, for callers who do not want all that the `score` recipe gives.

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use ryvas::eval::{Confusion, Noise, Scatter, dbcv, silhouette};
use ryvas::metrics::{Precomputed, space};
use ryvas::{Error, Labels, Meaning, Pairwise};

use crate::data::{Data, vector};
use crate::running::{Threads, execute};

/// One score of `found` against `truth`.
#[pyfunction]
pub(crate) fn external_score(
    py: Python<'_>,
    name: &str,
    truth: PyReadonlyArray1<'_, i32>,
    found: PyReadonlyArray1<'_, i32>,
) -> PyResult<f64> {
    let (truth, found) = (truth.as_slice()?.to_vec(), found.as_slice()?.to_vec());
    execute(py, Threads::for_rows(truth.len(), 1, 0), |_| {
        let confusion = Confusion::new(&truth.try_into()?, &found.try_into()?, Noise::Cluster)?;
        Ok(match name {
            "adjusted_rand" => confusion.adjusted_rand(),
            "rand" => confusion.rand(),
            "mutual_information" => confusion.mutual_information(),
            "nmi" => confusion.nmi(),
            "ami" => confusion.ami(),
            "purity" => confusion.purity(),
            "f_measure" => confusion.f_measure(),
            _ => return Err(Error::input(format!("there is no score {name}"))),
        })
    })
}

/// A score of `labels` by the data: one value, or for the silhouette one for each row.
#[pyfunction]
pub(crate) fn internal_score<'py>(
    py: Python<'py>,
    name: &str,
    data: Data<'py>,
    labels: PyReadonlyArray1<'py, i32>,
    metric: &str,
    threads: usize,
) -> PyResult<Bound<'py, PyAny>> {
    let (data, labels) = (data.lend()?, labels.as_slice()?.to_vec());
    let values = execute(py, data.threads(threads), |control| {
        let (rows, labels) = (data.rows()?, Labels::try_from(labels)?);
        let bound = || match metric {
            "precomputed" => Ok(Box::new(Precomputed::new(Pairwise::new(&rows, Meaning::Distance)?)) as _),
            _ => space(&rows, metric.parse()?),
        };
        Ok(match name {
            "silhouette" => silhouette(&*bound()?, &labels, control)?.values,
            "dbcv" => vec![dbcv(&*bound()?, &labels, control)?.score],
            "calinski_harabasz" => vec![Scatter::new(&rows, &labels, None)?.calinski_harabasz()?],
            "davies_bouldin" => vec![Scatter::new(&rows, &labels, None)?.davies_bouldin(control)?],
            _ => return Err(Error::input(format!("there is no score {name}"))),
        })
    })?;
    Ok(vector(py, values))
}
