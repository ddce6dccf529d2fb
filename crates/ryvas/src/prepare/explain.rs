//! A method's errors in the user's terms: the file, its lines and its column names.

use ryvas_core::{Error, Real, Rows, match_numeric};

use super::{Prepared, Source, missing_rows};
use crate::Input;
use crate::text::count;

impl Prepared<'_> {
    /// `rows` gives the input row of each row that the method saw, unless they are the same.
    pub(crate) fn explain(&self, error: Error, rows: Option<&[u32]>) -> Error {
        let remedy = "--missing drop leaves those rows out, --missing mean fills them in, and --metric gower passes over them";
        let remedy = match self.recipe.method.traits().takes.is_distances() {
            true => remedy,
            false => "--missing drop leaves those rows out, and --missing mean fills them in",
        };
        explain(error, self.input, self.source.as_ref(), rows, remedy)
    }
}

pub(crate) fn explain(
    error: Error,
    input: &Input<'_>,
    source: Option<&Source>,
    rows: Option<&[u32]>,
    remedy: &str,
) -> Error {
    let in_input = |row: usize| rows.and_then(|rows| rows.get(row)).map_or(row, |&row| row as usize);
    let locate = |row| input.locate(in_input(row).min(input.len() - 1));
    match (error, source) {
        (Error::Cell { row, column, problem }, Some(source)) if column < source.width() => {
            let cell = format!("{}, column {}", locate(row), source.name(column));
            match source.encode(input) {
                Ok(features) if is_missing(&features, in_input(row), column) => {
                    let incomplete = count(missing_rows(&features).len(), "row");
                    input.fault(format!(
                        "{cell}: the value is missing ({incomplete} with missing cells in all); {remedy}"
                    ))
                }
                _ => input.fault(format!("{cell}: {problem}")),
            }
        }
        (Error::Cell { row, problem, .. } | Error::Row { row, problem }, _) => {
            input.fault(format!("{}: {problem}", locate(row)))
        }
        (Error::Pair { first, second, problem }, _) => {
            input.fault(format!("{} and {}: {problem}", locate(first), locate(second)))
        }
        (Error::Input(problem), _) if input.source().is_some_and(|source| !problem.contains(source)) => {
            input.fault(problem)
        }
        (other, _) => other,
    }
}

fn is_missing(rows: &Rows<'_>, row: usize, column: usize) -> bool {
    match_numeric!(
        rows,
        dense => dense.row(row)[column].to_f64().is_nan(),
        sparse => sparse.row(row).1.iter().any(|value| value.to_f64().is_nan()),
        _ => false,
    )
}
