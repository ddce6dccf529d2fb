//! Choosing and matching the columns of rows that come without a table.

use ryvas_core::{Bits, Column, Dense, Error, Mixed, Real, Result, Rows, Sparse, match_numeric};
use ryvas_io::Strings;

use super::features::positions;
use crate::Recipe;

pub(super) fn choose_bare_columns(
    width: usize,
    names: Option<&Strings>,
    recipe: &Recipe,
) -> Result<Option<Vec<u32>>> {
    let find_all = |option, wanted: &[String]| -> Result<Vec<u32>> {
        let find = |wanted: &String| {
            let by_name =
                names.and_then(|names| names.iter().position(|name| name.eq_ignore_ascii_case(wanted)));
            let by_number = wanted.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
            let problem = format!("names {wanted}, but the columns are numbered from 1 to {width}");
            let column = by_name.or(by_number).filter(|&column| column < width);
            column.map(|column| column as u32).ok_or(Error::parameter(option, problem))
        };
        wanted.iter().map(find).collect()
    };
    let mut chosen = find_all("columns", &recipe.preparation.columns)?;
    let ignored = find_all("ignore", &recipe.preparation.ignore)?;
    if chosen.is_empty() && ignored.is_empty() {
        return Ok(None);
    }
    if chosen.is_empty() {
        chosen.extend(0..width as u32);
    }
    chosen.retain(|column| !ignored.contains(column));
    Ok(Some(chosen))
}

pub(super) fn select_columns(rows: &Rows<'_>, chosen: &[u32]) -> Result<Rows<'static>> {
    let mut places = vec![u32::MAX; rows.width()];
    (0..).zip(chosen).for_each(|(place, &column)| places[column as usize] = place);
    match_numeric!(
        rows,
        dense => {
            let cells = dense.iter().flat_map(|row| chosen.iter().map(|&column| row[column as usize]));
            Dense::new(cells.collect::<Vec<_>>(), chosen.len()).map(Rows::from)
        },
        sparse => move_columns(sparse, |column| places[column as usize], chosen.len()),
        other => match other {
            Rows::Bits(bits) => {
                let is_set = |row, place: usize| bits.get(row, chosen[place] as usize);
                Bits::from_fn(bits.len(), chosen.len(), is_set).map(Rows::from)
            }
            Rows::Mixed(mixed) => {
                let columns: Vec<Column<'_>> = chosen.iter().map(|&at| mixed.columns()[at as usize].clone()).collect();
                Ok(Mixed::new(columns)?.into_owned().into())
            }
            _ => unreachable!("numeric rows are matched above"),
        },
    )
}

/// Puts the cells of new sparse rows in the columns of the fitted ones. Formats such as svmlight and baskets
/// know only the columns that a file happens to use.
pub(super) fn align<'a>(
    rows: &'a Rows<'a>,
    names: Option<(&Strings, &Strings)>,
    width: usize,
) -> Result<Rows<'a>> {
    let places = names
        .filter(|(new, fitted)| !new.iter().eq(fitted.iter()))
        .map(|(new, fitted)| positions(new, fitted));
    if places.is_none() && rows.width() >= width {
        return Ok(rows.view());
    }
    let place = |column: u32| places.as_ref().map_or(column, |places| places[column as usize]);
    match_numeric!(rows, _ => Ok(rows.view()), sparse => move_columns(sparse, place, width), _ => Ok(rows.view()))
}

/// Moves each cell to the column `place` gives, or drops it if that is past `width`.
fn move_columns<T: Real>(
    rows: &Sparse<'_, T>,
    place: impl Fn(u32) -> u32,
    width: usize,
) -> Result<Rows<'static>> {
    let (mut offsets, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
    for row in 0..rows.len() {
        let cells = rows.row(row);
        for (column, &value) in cells.0.iter().map(|&column| place(column)).zip(cells.1) {
            if (column as usize) < width {
                columns.push(column);
                values.push(value);
            }
        }
        offsets.push(columns.len());
    }
    Sparse::from_unsorted(offsets, columns, values, width).map(Rows::from)
}
