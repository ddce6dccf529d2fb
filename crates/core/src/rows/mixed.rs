use super::gather;
use crate::error::check_row_count;
use crate::{Buffer, Error, Result, require};

/// The code of a missing cell in a [`Column::Category`].
pub const MISSING_CATEGORY: u32 = u32::MAX;

/// One column of [`Mixed`] rows.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
pub enum Column<'a> {
    /// Numbers, or the ranks of ordered categories. NaN is missing.
    Number(Buffer<'a, f64>),
    /// Codes of unordered categories. Ties are broken by code, so number the categories in sorted order for
    /// results that do not depend on the order of the rows.
    Category(Buffer<'a, u32>),
}

impl Column<'_> {
    fn len(&self) -> usize {
        match self {
            Self::Number(values) => values.len(),
            Self::Category(codes) => codes.len(),
        }
    }
}

/// Rows of categories and numbers with missing cells, stored by column.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(remote = "Self"))]
pub struct Mixed<'a> {
    columns: Vec<Column<'a>>,
    weights: Vec<f64>,
    ranges: Vec<f64>,
}

crate::checked_serde!(Mixed<'_>);

impl<'a> Mixed<'a> {
    /// Columns of equal length and equal weight.
    pub fn new(columns: Vec<Column<'a>>) -> Result<Self> {
        let ranges = columns
            .iter()
            .enumerate()
            .map(|(number, column)| range(number, column))
            .collect::<Result<_>>()?;
        Self { weights: vec![1.0; columns.len()], ranges, columns }.checked()
    }

    /// Weighs the columns.
    pub fn with_weights(self, weights: Vec<f64>) -> Result<Self> {
        Self { weights, ..self }.checked()
    }

    /// Replaces the columns' own ranges, for instance with those of the rows that a model was fitted to.
    pub fn with_ranges(self, ranges: Vec<f64>) -> Result<Self> {
        Self { ranges, ..self }.checked()
    }

    fn checked(self) -> Result<Self> {
        if self.columns.is_empty() {
            return Err(Error::input("the rows have no columns"));
        }
        if self.columns.iter().any(|column| column.len() != self.len()) {
            return Err(Error::input("the columns differ in length"));
        }
        check_row_count(self.len())?;
        for (name, values) in [("column_weights", &self.weights), ("ranges", &self.ranges)] {
            let is_sound = values.len() == self.width()
                && values.iter().all(|value| (0.0..f64::INFINITY).contains(value));
            require(is_sound, name, "must hold one finite value of at least 0 for each column")?;
        }
        require(self.weights.iter().any(|&weight| weight > 0.0), "column_weights", "must not all be 0")?;
        Ok(self)
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.columns[0].len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// The columns.
    pub fn columns(&self) -> &[Column<'a>] {
        &self.columns
    }

    /// Each column's weight.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// Each numeric column's greatest value less its least; 0 for categories. A selection keeps them.
    pub fn ranges(&self) -> &[f64] {
        &self.ranges
    }

    /// Borrows the rows.
    pub fn view(&self) -> Mixed<'_> {
        self.with_columns(|column| match column {
            Column::Number(values) => Column::Number(values.view()),
            Column::Category(codes) => Column::Category(codes.view()),
        })
    }

    /// The same rows, free of any borrow.
    pub fn into_owned(self) -> Mixed<'static> {
        let columns = self.columns.into_iter().map(|column| match column {
            Column::Number(values) => Column::Number(values.into_owned()),
            Column::Category(codes) => Column::Category(codes.into_owned()),
        });
        Mixed { columns: columns.collect(), weights: self.weights, ranges: self.ranges }
    }

    /// Copies the rows with these numbers, in this order.
    pub fn select(&self, chosen: &[u32]) -> Mixed<'static> {
        self.with_columns(|column| match column {
            Column::Number(values) => Column::Number(gather(values, 1, chosen).into()),
            Column::Category(codes) => Column::Category(gather(codes, 1, chosen).into()),
        })
    }

    fn with_columns<'s, 'b>(&'s self, map: impl Fn(&'s Column<'a>) -> Column<'b>) -> Mixed<'b> {
        let columns = self.columns.iter().map(map).collect();
        Mixed { columns, weights: self.weights.clone(), ranges: self.ranges.clone() }
    }
}

fn range(number: usize, column: &Column<'_>) -> Result<f64> {
    let Column::Number(values) = column else { return Ok(0.0) };
    let (mut least, mut greatest) = (f64::INFINITY, f64::NEG_INFINITY);
    for (row, &value) in values.iter().enumerate() {
        if value.abs() > f64::MAX / 2.0 {
            return Err(Error::Cell {
                row,
                column: number,
                problem: "the value is infinite or too large".into(),
            });
        }
        (least, greatest) = (least.min(value), greatest.max(value));
    }
    Ok((greatest - least).max(0.0))
}
