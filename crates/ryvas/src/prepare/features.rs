//! The columns of a table as mixed rows, coded alike for fitted and new rows.

use std::collections::HashMap;

use ryvas_core::{Column, Error, MISSING_CATEGORY, Mixed, Real, Result, Rows, match_numeric};
use ryvas_io::{Categories, Strings, Table};
use serde::{Deserialize, Serialize};

/// One column of mixed rows.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Feature {
    Number,
    /// The name of each code. None until the first table is read.
    Category(Option<Strings>),
    /// The name of each rank.
    Ordinal(Option<Strings>),
}

impl Feature {
    pub(crate) fn levels(&self) -> Option<&Strings> {
        match self {
            Self::Number => None,
            Self::Category(levels) | Self::Ordinal(levels) => levels.as_ref(),
        }
    }
}

/// Reads `columns` as `features`, which learn their levels if they have none yet.
pub(super) fn read_mixed(
    table: &Table,
    columns: &[usize],
    features: &mut [Feature],
) -> Result<Mixed<'static>> {
    let of_type = |numeric: bool| -> Vec<usize> {
        let is_of_type = |feature: &Feature| matches!(feature, Feature::Number) == numeric;
        columns.iter().zip(&*features).filter(|(_, feature)| is_of_type(feature)).map(|(&at, _)| at).collect()
    };
    let (numeric, coded) = (of_type(true), of_type(false));
    let numbers = if numeric.is_empty() { Vec::new() } else { split_columns(&table.numbers(&numeric)?) };
    if numbers.len() != numeric.len() {
        let problem =
            "a column of vectors cannot be mixed with categories; choose one or the other with --columns";
        return Err(Error::input(problem));
    }
    let categories = if coded.is_empty() { Vec::new() } else { table.categories(&coded)? };
    let (mut numbers, mut categories) = (numbers.into_iter(), categories.into_iter());
    let read = |(&column, feature): (&usize, &mut Feature)| match feature {
        Feature::Number => numbers.next().map(Ok),
        Feature::Category(levels) => Some(Ok(Column::Category(recode(categories.next()?, levels).into()))),
        Feature::Ordinal(levels) => Some(ranks(table, column, categories.next()?, levels)),
    };
    Mixed::new(columns.iter().zip(features).filter_map(read).collect::<Result<_>>()?)
}

/// The columns of dense rows.
pub(super) fn split_columns(rows: &Rows<'_>) -> Vec<Column<'static>> {
    let column = |at: usize| match_numeric!(rows, dense => dense.iter().map(|row| row[at].to_f64()).collect(), _ => Vec::new(), _ => Vec::new());
    (0..rows.width()).map(|at| Column::Number(column(at).into())).collect()
}

/// Each name's position among `known`, or a number past them all that no other name has.
pub(crate) fn positions(names: &Strings, known: &Strings) -> Vec<u32> {
    let position: HashMap<&str, u32> = known.iter().zip(0..).collect();
    names
        .iter()
        .zip(known.len() as u32..)
        .map(|(name, unseen)| *position.get(name).unwrap_or(&unseen))
        .collect()
}

fn recode(Categories { mut codes, names }: Categories, levels: &mut Option<Strings>) -> Vec<u32> {
    let Some(levels) = levels else {
        *levels = Some(names);
        return codes;
    };
    let positions = positions(&names, levels);
    codes
        .iter_mut()
        .filter(|code| **code != MISSING_CATEGORY)
        .for_each(|code| *code = positions[*code as usize]);
    codes
}

fn ranks(
    table: &Table,
    column: usize,
    cells: Categories,
    levels: &mut Option<Strings>,
) -> Result<Column<'static>> {
    let codes = recode(cells, levels);
    let known = levels.as_ref().map_or(0, Strings::len) as u32;
    if let Some(row) = codes.iter().position(|code| (known..MISSING_CATEGORY).contains(code)) {
        let order = levels.iter().flat_map(Strings::iter).collect::<Vec<_>>().join("/");
        let (place, name) = (table.locate(row), table.name(column));
        return Err(Error::input(format!("{place}, column {name}: the value is not one of {order}")));
    }
    let rank = |&code: &u32| if code == MISSING_CATEGORY { f64::NAN } else { code.into() };
    Ok(Column::Number(codes.iter().map(rank).collect::<Vec<_>>().into()))
}
