//! The fitted changes between features and the rows that a method gets: fill, scale, weigh, reduce.

use ryvas_core::{Column, Control, Dense, Error, Mixed, Result, Rows, require};
use ryvas_linalg::{Projection, Scale, Svd, Transform, svd};
use ryvas_metrics::Metric;
use serde::{Deserialize, Serialize};

use super::Prepared;
use super::features::split_columns;
use crate::Missing;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Steps(Vec<Step>);

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Step {
    /// Mixed rows that hold only numbers and ranks become dense.
    Flatten,
    Transform(Transform),
    /// The means that fill the missing numbers of mixed rows.
    Fill(Vec<f64>),
    /// Rows become mixed, with these ranges for Gower's distance.
    Ranges(Vec<f64>),
    Project(Projection),
}

impl Steps {
    /// Fits the steps that the recipe asks for, and gives the rows after them.
    pub(super) fn fit<'a>(
        prepared: &Prepared<'_>,
        mut rows: Rows<'a>,
        metric: Metric,
        control: &Control,
    ) -> Result<(Self, Rows<'a>)> {
        let (recipe, preparation) = (&prepared.recipe, &prepared.recipe.preparation);
        let weights = prepared.weights_of(prepared.kept());
        let (weights, mut steps) = (weights.as_deref(), Vec::new());
        let mut take = |step: Step, rows: Rows<'a>| {
            let rows = step.apply(rows, control);
            steps.push(step);
            rows
        };
        let is_number = |column: &Column<'_>| matches!(column, Column::Number(_));
        if metric != Metric::Gower
            && matches!(&rows, Rows::Mixed(mixed) if mixed.columns().iter().all(is_number))
        {
            rows = take(Step::Flatten, rows)?;
        }
        if preparation.missing == Some(Missing::Mean) {
            rows = match &rows {
                Rows::Mixed(mixed) => take(Step::Fill(means(mixed, weights, control)?), rows)?,
                _ => take(Step::Transform(Transform::fill_means(&rows, weights, control)?), rows)?,
            };
        }
        match (preparation.scale.unwrap_or_default(), &rows) {
            // Gower's distance divides each column by its range, which undoes any shift or stretch.
            (Scale::None, _) | (Scale::Standard | Scale::Range, Rows::Mixed(_)) => {}
            (scale, _) => {
                rows = take(Step::Transform(Transform::fit(scale, &rows, weights, control)?), rows)?
            }
        }
        if metric == Metric::Gower && matches!(rows, Rows::Dense32(_) | Rows::Dense64(_) | Rows::Mixed(_)) {
            require(preparation.reduce.is_none(), "reduce", "does not go with Gower's distance")?;
            let mixed = as_mixed(rows)?;
            let ranges = Mixed::new(mixed.view().columns().to_vec())?.ranges().to_vec();
            rows = take(Step::Ranges(ranges), mixed.into())?;
        }
        if !preparation.column_weights.is_empty() {
            rows = take(
                Step::Transform(Transform::column_weights(column_weights(prepared, rows.width())?)?),
                rows,
            )?;
        }
        if let Some(rank) = preparation.reduce {
            // Centring keeps the most variance, but would change the angles between rows.
            let ignores_shift =
                !matches!(metric, Metric::Cosine | Metric::Correlation | Metric::ExtendedJaccard);
            let center = ignores_shift && matches!(rows, Rows::Dense32(_) | Rows::Dense64(_));
            let rank = rank.min(rows.len()).min(rows.width());
            let reduced = svd(&rows, &Svd::new(rank)?.with_center(center).with_seed(recipe.seed), control)?;
            steps.push(Step::Project(reduced.projection));
            rows = reduced.scores;
        }
        Ok((Self(steps), rows))
    }

    pub(crate) fn apply<'a>(&self, rows: Rows<'a>, control: &Control) -> Result<Rows<'a>> {
        self.0.iter().try_fold(rows, |rows, step| step.apply(rows, control))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn projection(&self) -> Option<&Projection> {
        self.0
            .iter()
            .find_map(|step| if let Step::Project(projection) = step { Some(projection) } else { None })
    }
}

impl Step {
    fn apply<'a>(&self, rows: Rows<'a>, control: &Control) -> Result<Rows<'a>> {
        match self {
            Self::Flatten => flattened(rows),
            Self::Transform(transform) => transform.apply(rows),
            Self::Fill(means) => {
                let fill = |(column, &mean): (&Column<'a>, &f64)| match column {
                    Column::Number(values) => {
                        let filled = values.iter().map(|&value| if value.is_nan() { mean } else { value });
                        Column::Number(filled.collect::<Vec<_>>().into())
                    }
                    category => category.clone(),
                };
                Ok(Mixed::new(as_mixed(rows)?.columns().iter().zip(means).map(fill).collect())?.into())
            }
            Self::Ranges(ranges) => Ok(as_mixed(rows)?.with_ranges(ranges.clone())?.into()),
            Self::Project(projection) => projection.apply(&rows, control),
        }
    }
}

/// Mixed rows as dense ones, in which categories are missing. Other rows stay as they are.
pub(crate) fn flattened(rows: Rows<'_>) -> Result<Rows<'_>> {
    let Rows::Mixed(mixed) = rows else { return Ok(rows) };
    let cell = |at: usize| match &mixed.columns()[at % mixed.width()] {
        Column::Number(values) => values[at / mixed.width()],
        Column::Category(_) => f64::NAN,
    };
    let cells: Vec<_> = (0..mixed.len() * mixed.width()).map(cell).collect();
    Ok(Dense::new(cells, mixed.width())?.into())
}

fn as_mixed(rows: Rows<'_>) -> Result<Mixed<'_>> {
    match rows {
        Rows::Mixed(mixed) => Ok(mixed),
        dense => Mixed::new(split_columns(&dense)),
    }
}

/// The mean of each numeric column.
fn means(rows: &Mixed<'_>, weights: Option<&[f64]>, control: &Control) -> Result<Vec<f64>> {
    let mean = |column: &Column<'_>| {
        let Column::Number(values) = column else { return Ok(0.0) };
        let fill = Transform::fill_means(&Dense::new(values.view(), 1)?.into(), weights, control)?;
        match fill.apply(Dense::new(&[f64::NAN], 1)?.into())? {
            Rows::Dense64(filled) => Ok(filled.values()[0]),
            _ => Ok(0.0),
        }
    };
    rows.columns().iter().map(mean).collect()
}

fn column_weights(prepared: &Prepared<'_>, width: usize) -> Result<Vec<f64>> {
    let given = &prepared.recipe.preparation.column_weights;
    if given.iter().all(|weight| weight.column.is_none()) {
        let problem =
            format!("lists {} weights for {width} columns; name some instead, as in income=2", given.len());
        require(given.len() == width, "column_weights", &problem)?;
        return Ok(given.iter().map(|weight| weight.weight).collect());
    }
    let mut weights = vec![1.0; width];
    for weight in given {
        let wanted = weight
            .column
            .as_deref()
            .ok_or(Error::parameter("column_weights", "must name all columns or none"))?;
        let name = match prepared.input.table() {
            Some(table) if !prepared.columns.features.is_empty() => table.name(table.find(wanted)?),
            _ => wanted,
        };
        let is_it = |feature: String| {
            feature == name || feature.strip_prefix(name).is_some_and(|rest| rest.starts_with('['))
        };
        let places: Vec<_> = (0..width).filter(|&column| is_it(prepared.feature_name(column))).collect();
        require(!places.is_empty(), "column_weights", &format!("names {wanted}, which is not a feature"))?;
        places.into_iter().for_each(|column| weights[column] = weight.weight);
    }
    Ok(weights)
}
