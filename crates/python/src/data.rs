//! Python's arrays as ryvas's inputs and back. `ryvas/_data.py` makes the forms that are taken here.

use numpy::{
    Element, IntoPyArray, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods,
};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use ryvas::io::{Documents, Kind, Strings, Table};
use ryvas::{Dense, Error, Graph, Input, Meaning, Pairwise, Real, Result, Rows, Sparse};
use ryvas_core::match_numeric;

use crate::running::Threads;

pub(crate) type Array<'py> = Bound<'py, PyAny>;

type Compressed<'py, T> =
    (PyReadonlyArray1<'py, usize>, PyReadonlyArray1<'py, u32>, PyReadonlyArray1<'py, T>, usize);

/// Data that Python lends for the length of a call.
#[derive(FromPyObject)]
pub(crate) enum Data<'py> {
    Dense64(PyReadonlyArray2<'py, f64>),
    Dense32(PyReadonlyArray2<'py, f32>),
    Sparse64(Compressed<'py, f64>),
    Sparse32(Compressed<'py, f32>),
    Texts(Vec<PyBackedStr>),
    Columns(Vec<(String, Column<'py>)>),
}

#[derive(FromPyObject)]
pub(crate) enum Column<'py> {
    Numbers(PyReadonlyArray1<'py, f64>),
    Words(Vec<Option<PyBackedStr>>),
}

/// The same data as plain slices, which other threads may read. Checking them is left to those threads.
#[derive(Clone)]
pub(crate) enum Lent<'a> {
    Dense64(&'a [f64], usize),
    Dense32(&'a [f32], usize),
    Sparse64(&'a [usize], &'a [u32], &'a [f64], usize),
    Sparse32(&'a [usize], &'a [u32], &'a [f32], usize),
    Texts(&'a [PyBackedStr]),
    Columns(Vec<(&'a str, LentColumn<'a>)>),
}

#[derive(Clone, Copy)]
pub(crate) enum LentColumn<'a> {
    Numbers(&'a [f64]),
    Words(&'a [Option<PyBackedStr>]),
}

impl Data<'_> {
    pub(crate) fn lend(&self) -> PyResult<Lent<'_>> {
        Ok(match self {
            Self::Dense64(rows) => Lent::Dense64(rows.as_slice()?, rows.shape()[1]),
            Self::Dense32(rows) => Lent::Dense32(rows.as_slice()?, rows.shape()[1]),
            Self::Sparse64(rows) => {
                Lent::Sparse64(rows.0.as_slice()?, rows.1.as_slice()?, rows.2.as_slice()?, rows.3)
            }
            Self::Sparse32(rows) => {
                Lent::Sparse32(rows.0.as_slice()?, rows.1.as_slice()?, rows.2.as_slice()?, rows.3)
            }
            Self::Texts(texts) => Lent::Texts(texts),
            Self::Columns(columns) => {
                let lent = columns.iter().map(|(name, column)| match column {
                    Column::Numbers(values) => Ok((name.as_str(), LentColumn::Numbers(values.as_slice()?))),
                    Column::Words(words) => Ok((name.as_str(), LentColumn::Words(words))),
                });
                Lent::Columns(lent.collect::<PyResult<_>>()?)
            }
        })
    }
}

impl<'a> Lent<'a> {
    pub(crate) fn threads(&self, wanted: usize) -> Threads {
        match *self {
            Self::Dense64(values, width) => Threads::for_rows(values.len() / width.max(1), width, wanted),
            Self::Dense32(values, width) => Threads::for_rows(values.len() / width.max(1), width, wanted),
            _ => wanted.into(),
        }
    }

    pub(crate) fn rows(&self) -> Result<Rows<'a>> {
        match *self {
            Self::Dense64(values, width) => Dense::new(values, width).map(Rows::from),
            Self::Dense32(values, width) => Dense::new(values, width).map(Rows::from),
            Self::Sparse64(offsets, columns, values, width) => {
                Sparse::new(offsets, columns, values, width).map(Rows::from)
            }
            Self::Sparse32(offsets, columns, values, width) => {
                Sparse::new(offsets, columns, values, width).map(Rows::from)
            }
            _ => Err(Error::input("this needs an array of numbers")),
        }
    }

    /// The input. With a `meaning`, dense values are a matrix of all pairs, and sparse ones a graph.
    pub(crate) fn input(&self, meaning: Option<Meaning>) -> Result<Input<'a>> {
        match (self, meaning) {
            (Self::Texts(texts), _) => {
                Ok(Documents::from(texts.iter().map(|text| &**text).collect::<Strings>()).into())
            }
            (Self::Columns(columns), _) => table(columns).map(Input::from),
            (_, None) => self.rows().map(Input::from),
            (_, Some(meaning)) => match_numeric!(
                self.rows()?,
                dense => Pairwise::new(dense, meaning).map(Input::from),
                sparse => graph(&sparse, meaning).map(Input::from),
                _ => Err(Error::input("precomputed values must be numbers")),
            ),
        }
    }
}

fn table(columns: &[(&str, LentColumn<'_>)]) -> Result<Table> {
    let mut table = Table::new(columns.first().map_or(0, |column| match column.1 {
        LentColumn::Numbers(values) => values.len(),
        LentColumn::Words(words) => words.len(),
    }));
    for (at, &(name, column)) in columns.iter().enumerate() {
        match column {
            LentColumn::Numbers(values) => table
                .push_column(name, values.iter().map(|&value| Some(value).filter(|value| !value.is_nan())))?,
            LentColumn::Words(words) => {
                table.push_column(name, words.iter().map(Option::as_deref))?;
                // A frame has types: strings that spell numbers, such as postcodes, are still categories.
                if table.kind(at) == Kind::Number {
                    table.set_kind(at, Kind::Category);
                }
            }
        }
    }
    Ok(table)
}

fn graph<T: Real>(matrix: &Sparse<'_, T>, meaning: Meaning) -> Result<Graph<'static>> {
    if matrix.len() != matrix.width() {
        return Err(Error::input(format!(
            "a graph needs a square matrix, not {} x {}",
            matrix.len(),
            matrix.width()
        )));
    }
    let is_weighted =
        meaning == Meaning::Distance || matrix.values().iter().any(|weight| weight.to_f64() != 1.0);
    let read = |is_directed| {
        Graph::from_lists(matrix.len(), is_weighted.then_some(meaning), is_directed, |vertex, edges| {
            let (targets, weights) = matrix.row(vertex);
            edges.extend(targets.iter().zip(weights).map(|(&target, weight)| (target, weight.to_f64())));
        })
    };
    read(false).or_else(|_| read(true))
}

/// Values as an array of `width` columns, with no copy.
pub(crate) fn matrix<T: Element>(py: Python<'_>, values: Vec<T>, width: usize) -> PyResult<Bound<'_, PyAny>> {
    let rows = values.len() / width.max(1);
    Ok(values.into_pyarray(py).reshape([rows, width])?.into_any())
}

pub(crate) fn vector<T: Element>(py: Python<'_>, values: Vec<T>) -> Bound<'_, PyAny> {
    values.into_pyarray(py).into_any()
}

pub(crate) fn dense_matrix<'py, T: Real + Element>(
    py: Python<'py>,
    rows: Dense<'_, T>,
) -> PyResult<Bound<'py, PyAny>> {
    let width = rows.width();
    matrix(py, rows.into_values(), width)
}

/// An optional array as a slice.
pub(crate) fn optional<'a, T: Element>(
    array: &'a Option<PyReadonlyArray1<'_, T>>,
) -> PyResult<Option<&'a [T]>> {
    Ok(array.as_ref().map(PyReadonlyArray1::as_slice).transpose()?)
}
