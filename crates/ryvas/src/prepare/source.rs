//! Where the features come from, remembered so that new rows are read the same way.

use ryvas_core::{Real, Result, Rows, match_numeric};
use ryvas_io::{Documents, Kind, Strings, Table, Terms, Vocabulary};
use ryvas_metrics::Metric;
use serde::{Deserialize, Serialize};

use super::Columns;
use super::bare::{align, choose_bare_columns, select_columns};
use super::features::{Feature, read_mixed};
use crate::input::Data;
use crate::methods::Takes;
use crate::text::some_of;
use crate::{Input, Recipe};

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Source {
    /// Numeric columns of a table. A column of vectors has a name for each of its places.
    Numbers { columns: Vec<String>, names: Vec<String> },
    /// Columns of a table, not all of them plain numbers.
    Mixed { columns: Vec<String>, features: Vec<Feature> },
    /// Counts of terms.
    Text { column: Option<String>, vocabulary: Vocabulary },
    /// Bare rows of `width` columns, or the `chosen` of those columns.
    Rows { width: usize, names: Option<Strings>, chosen: Option<Vec<u32>> },
}

impl Source {
    /// Gives the source and the features of all input rows.
    pub(super) fn fit<'a>(
        input: &'a Input<'a>,
        columns: &Columns,
        recipe: &Recipe,
        notices: &mut Vec<String>,
    ) -> Result<(Self, Rows<'a>)> {
        let count_terms = |documents: &Documents, column| {
            let (vocabulary, counts) = Vocabulary::fit(documents, &Terms::default())?;
            Ok((Self::Text { column, vocabulary }, counts.into()))
        };
        match (&input.data, columns.text_as_features()) {
            (Data::Documents(documents), _) => count_terms(documents, None),
            (Data::Rows(rows), _) => {
                let names = input.column_names.clone();
                let chosen = choose_bare_columns(rows.width(), names.as_ref(), recipe)?;
                let source = Self::Rows { width: rows.width(), names, chosen };
                let rows = source.encode(input)?;
                Ok((source, rows))
            }
            (_, Some(column)) => {
                let table = input.table_for("text")?;
                count_terms(&table.strings(column)?.into(), Some(table.name(column).into()))
            }
            (_, None) => Self::fit_table(input, columns, recipe, notices),
        }
    }

    fn fit_table(
        input: &Input<'_>,
        columns: &Columns,
        recipe: &Recipe,
        notices: &mut Vec<String>,
    ) -> Result<(Self, Rows<'static>)> {
        let (table, chosen) = (input.table_for("columns")?, &columns.features);
        let names: Vec<String> = chosen.iter().map(|&column| table.name(column).into()).collect();
        let is_numeric =
            |column: usize| !matches!(columns.kinds[column], Kind::Category | Kind::Ordinal | Kind::Text);
        let takes = recipe.method.traits().takes;
        let compares_values = match recipe.metric {
            Some(metric) => matches!(metric, Metric::Matching | Metric::Jaccard | Metric::Hamming),
            None => takes == Takes::Categories,
        };
        if chosen.iter().all(|&column| is_numeric(column)) {
            let rows = table.numbers(chosen)?;
            if !compares_values || rows.width() != chosen.len() || is_binary(&rows) {
                return Ok((Self::Numbers { columns: names, names: table.feature_names(chosen) }, rows));
            }
        }
        let mut features = Vec::new();
        for &column in chosen {
            features.push(match columns.kinds[column] {
                _ if compares_values => Feature::Category(None),
                Kind::Ordinal => Feature::Ordinal(given_levels(table, column, recipe)),
                _ if is_numeric(column) => Feature::Number,
                _ => Feature::Category(None),
            });
        }
        let named = |keep: &dyn Fn(usize) -> bool| {
            let names: Vec<_> = (0..chosen.len()).filter(|&at| keep(at)).map(|at| &names[at]).collect();
            (!names.is_empty()).then(|| some_of(names.into_iter(), 8))
        };
        if let Some(numeric) = named(&|at| compares_values && is_numeric(chosen[at])) {
            notices.push(format!("the numbers in {numeric} are compared as categories: equal or not"));
        }
        if let Some(categorical) = named(&|at| matches!(features[at], Feature::Category(_))) {
            let (needs_numbers, other) = match recipe.metric {
                _ if takes == Takes::Numbers => {
                    let other = if recipe.method.makes_clusters() {
                        ", or use kmedoids, which takes any columns"
                    } else {
                        ""
                    };
                    (recipe.method.name().into(), other)
                }
                _ if recipe.preparation.reduce.is_some() => ("--reduce".into(), ""),
                Some(metric) if !compares_values && metric != Metric::Gower => {
                    (metric.to_string(), ", or use --metric gower")
                }
                _ => (String::new(), ""),
            };
            if !needs_numbers.is_empty() {
                let text = columns.kinds.iter().position(|&kind| kind == Kind::Text);
                let text = text
                    .map(|column| format!("; --text {} uses the text instead", table.name(column)))
                    .unwrap_or_default();
                return Err(input.fault(format!(
                    "{needs_numbers} needs numbers, but there are categories in {categorical}; \
                     leave them out with --ignore{other}{text}"
                )));
            }
        }
        let rows = read_mixed(table, chosen, &mut features)?;
        for ((&column, name), feature) in chosen.iter().zip(&names).zip(&features) {
            if let (Feature::Ordinal(Some(levels)), None) = (feature, given_levels(table, column, recipe))
                && levels.iter().any(|level| level.parse::<f64>().is_err())
            {
                let order = some_of((0..levels.len()).map(|at| levels.get(at)), 8);
                notices.push(format!(
                    "{name} is ordered {order}; for another order, --types {name}=ordinal:FIRST/SECOND/..."
                ));
            }
        }
        Ok((Self::Mixed { columns: names, features }, rows.into()))
    }

    /// The features of all rows of an input, whose columns are matched by name.
    pub(crate) fn encode<'a>(&self, input: &'a Input<'a>) -> Result<Rows<'a>> {
        let find_all =
            |table: &Table, names: &[String]| match table.has_header() || table.width() != names.len() {
                true => names.iter().map(|name| table.find(name)).collect::<Result<Vec<_>>>(),
                false => Ok((0..names.len()).collect()),
            };
        let rows = match (self, &input.data, input.table()) {
            (Self::Numbers { columns, .. }, Data::Table, Some(table)) => {
                table.numbers(&find_all(table, columns)?)?
            }
            (Self::Numbers { .. }, Data::Rows(rows), _) => rows.view(),
            (Self::Mixed { columns, features }, Data::Table, Some(table)) => {
                read_mixed(table, &find_all(table, columns)?, &mut features.clone())?.into()
            }
            (Self::Text { vocabulary, .. }, Data::Documents(documents), _) => {
                vocabulary.count(documents)?.into()
            }
            (Self::Text { vocabulary, column }, Data::Table, Some(table)) => {
                let column = table.find(column.as_deref().unwrap_or("text"))?;
                vocabulary.count(&table.strings(column)?.into())?.into()
            }
            (Self::Rows { width, names, chosen }, data @ (Data::Rows(_) | Data::Table), table) => {
                let rows = match (data, table) {
                    (Data::Rows(rows), _) => {
                        align(rows, input.column_names.as_ref().zip(names.as_ref()), *width)?
                    }
                    _ => {
                        let table = input.table_for("columns")?;
                        table.numbers(&(0..table.width()).collect::<Vec<_>>())?
                    }
                };
                match chosen {
                    Some(chosen) if rows.width() == *width => select_columns(&rows, chosen)?,
                    _ => rows,
                }
            }
            _ => {
                return Err(input.fault(format!(
                    "the model was fitted to {}, and this is something else",
                    self.describe()
                )));
            }
        };
        if rows.width() != self.width() {
            return Err(input.fault(format!("{} columns are needed, not {}", self.width(), rows.width())));
        }
        Ok(rows)
    }

    /// Whether the parts of a loaded source fit each other.
    pub(crate) fn is_sound(&self) -> bool {
        match self {
            Self::Mixed { columns, features } => columns.len() == features.len(),
            Self::Rows { width, names, chosen } => {
                names.as_ref().is_none_or(|names| names.len() == *width)
                    && chosen.iter().flatten().all(|&column| (column as usize) < *width)
            }
            Self::Numbers { .. } | Self::Text { .. } => true,
        }
    }

    fn describe(&self) -> &'static str {
        match self {
            Self::Numbers { .. } | Self::Mixed { .. } => "columns of a table",
            Self::Text { .. } => "text",
            Self::Rows { .. } => "bare rows",
        }
    }

    pub(crate) fn width(&self) -> usize {
        match self {
            Self::Numbers { names, .. } | Self::Mixed { columns: names, .. } => names.len(),
            Self::Text { vocabulary, .. } => vocabulary.terms().len(),
            Self::Rows { width, chosen, .. } => chosen.as_ref().map_or(*width, Vec::len),
        }
    }

    pub(crate) fn name(&self, column: usize) -> String {
        match self {
            Self::Numbers { names, .. } | Self::Mixed { columns: names, .. } => names[column].clone(),
            Self::Text { vocabulary, .. } => vocabulary.terms().get(column).into(),
            Self::Rows { names, chosen, .. } => {
                let column = chosen.as_ref().map_or(column, |chosen| chosen[column] as usize);
                names.as_ref().map_or_else(|| (column + 1).to_string(), |names| names.get(column).into())
            }
        }
    }

    /// The name of each feature in the header of a file, where a bare number would be read back as a value.
    pub(crate) fn header(&self) -> Vec<String> {
        let prefix = if matches!(self, Self::Rows { names: None, .. }) { "column" } else { "" };
        (0..self.width()).map(|column| format!("{prefix}{}", self.name(column))).collect()
    }

    /// The table's columns that are used.
    pub(crate) fn columns(&self) -> &[String] {
        match self {
            Self::Numbers { columns, .. } | Self::Mixed { columns, .. } => columns,
            Self::Text { column, .. } => column.as_slice(),
            Self::Rows { .. } => &[],
        }
    }

    pub(crate) fn is_text(&self) -> bool {
        matches!(self, Self::Text { .. })
    }

    pub(super) fn has_numbers(&self) -> bool {
        !matches!(self, Self::Mixed { features, .. } if features.iter().all(|feature| matches!(feature, Feature::Category(_))))
    }
}

fn given_levels(table: &Table, column: usize, recipe: &Recipe) -> Option<Strings> {
    let forced = recipe.preparation.types.iter().rfind(|forced| table.find(&forced.column) == Ok(column))?;
    (!forced.levels.is_empty()).then(|| forced.levels.iter().map(String::as_str).collect())
}

fn is_binary(rows: &Rows<'_>) -> bool {
    match_numeric!(rows, dense => dense.values().iter().all(|value| matches!(value.to_f64(), 0.0 | 1.0)), _ => false, _ => false)
}
