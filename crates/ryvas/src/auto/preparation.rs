//! What the rows are, and so how to fill, scale and compare them.

use ryvas_core::{Dense, Real, Rows, Sparse, match_numeric};
use ryvas_linalg::Scale;
use ryvas_metrics::Metric;

use crate::methods::Content;
use crate::prepare::{Source, missing_rows};
use crate::text::{count, number};
use crate::{Missing, Prepared, Recipe};

/// Columns whose ranges differ by more than this factor are taken to be in different units.
const UNITS_RATIO: f64 = 10.0;
/// Rows this wide are not measurements that somebody listed one by one.
const WIDE: usize = 100;
/// The rows that are looked at.
const SURVEYED: usize = 20_000;

/// Fills in what `given` leaves open, judging by the rows as it prepares them.
pub(super) fn choose(
    given: &Recipe,
    prepared: &Prepared<'_>,
    reasons: &mut Vec<String>,
) -> (Recipe, Option<Content>) {
    let mut recipe = given.clone();
    let Some((rows, metric)) = prepared.rows() else { return (recipe, None) };
    let are_places = given.metric.is_none() && prepared.columns.has_places(prepared.input);
    if are_places {
        recipe.metric = Some(Metric::Haversine);
        reasons.push("the columns are a latitude and a longitude, so distances run along the Earth".into());
    }
    let gaps = if matches!(rows, Rows::Mixed(_)) || given.preparation.missing.is_some() {
        0
    } else {
        missing_rows(rows).len()
    };
    if gaps > 0 {
        let is_on_earth = recipe.metric == Some(Metric::Haversine);
        recipe.preparation.missing = Some(if is_on_earth { Missing::Drop } else { Missing::Mean });
        let remedy = if is_on_earth { "which are left out" } else { "and their columns' means fill them" };
        reasons.push(format!("cells are missing in {}, {remedy}", count(gaps, "row")));
    }
    let is_open = !are_places
        && matches!(given.metric, None | Some(Metric::Cosine | Metric::Euclidean | Metric::Manhattan));
    let content = match_numeric!(
        rows,
        dense => is_open.then(|| for_numbers(dense, metric, &mut recipe, reasons)).flatten(),
        sparse => is_open.then(|| for_counts(sparse, prepared, &mut recipe, reasons)).flatten(),
        _ => None,
    );
    (recipe, content)
}

fn for_counts<T: Real>(
    rows: &Sparse<'_, T>,
    prepared: &Prepared<'_>,
    recipe: &mut Recipe,
    reasons: &mut Vec<String>,
) -> Option<Content> {
    let is_text = prepared.source.as_ref().is_some_and(Source::is_text);
    let values = || rows.values().iter().map(|value| value.to_f64());
    if !is_text && (prepared.input.holds_sets || rows.width() < WIDE || values().any(|value| value < 0.0)) {
        return None;
    }
    recipe.metric.get_or_insert(Metric::Cosine);
    if recipe.preparation.scale.is_none() && (is_text || values().all(|value| value.fract() == 0.0)) {
        recipe.preparation.scale = Some(Scale::LogTfidf);
        let what = if is_text { "the rows are texts" } else { "the rows are sparse counts, as of terms" };
        reasons.push(format!("{what}, so rare terms weigh more and repeats less"));
    }
    // Another scaling may hide that the counts were negative.
    matches!(recipe.preparation.scale, None | Some(Scale::None | Scale::Tfidf | Scale::LogTfidf))
        .then_some(Content::Terms)
}

fn for_numbers<T: Real>(
    rows: &Dense<'_, T>,
    metric: Metric,
    recipe: &mut Recipe,
    reasons: &mut Vec<String>,
) -> Option<Content> {
    let survey = Survey::of(rows);
    let preparation = &mut recipe.preparation;
    let is_untouched =
        preparation.scale.is_none() && preparation.reduce.is_none() && preparation.column_weights.is_empty();
    if is_untouched && metric != Metric::Cosine && !survey.are_components && survey.range_ratio > UNITS_RATIO
    {
        preparation.scale = Some(Scale::Standard);
        let ratio = number(survey.range_ratio.round());
        reasons.push(format!(
            "the columns' ranges differ {ratio}-fold, as different units would, so each is standardised"
        ));
        return None;
    }
    if recipe.metric.is_none()
        && is_untouched
        && rows.width() >= WIDE
        && (0.4..=0.6).contains(&survey.negative_share)
        && !survey.are_components
    {
        recipe.metric = Some(Metric::Cosine);
        reasons.push(
            "the rows are long and as often negative as positive, as embeddings are, so their directions are compared".into(),
        );
    }
    (recipe.metric.unwrap_or(metric) == Metric::Cosine).then_some(Content::Embeddings)
}

struct Survey {
    /// The widest range of a column over the range that a quarter of the columns stay within. A few nearly
    /// constant columns, such as the corners of images, do not count.
    range_ratio: f64,
    negative_share: f64,
    /// Whether the columns are centred and of falling variance: principal components, whose spreads are meant.
    are_components: bool,
}

impl Survey {
    fn of<T: Real>(rows: &Dense<'_, T>) -> Self {
        let mut columns = vec![Spread { least: f64::MAX, most: f64::MIN, ..Spread::default() }; rows.width()];
        for row in rows.iter().step_by(rows.len().div_ceil(SURVEYED).max(1)) {
            columns
                .iter_mut()
                .zip(row)
                .filter(|(_, value)| value.to_f64().is_finite())
                .for_each(|(column, value)| column.add(value.to_f64()));
        }
        columns.retain(|column| column.most > column.least);
        let mut ranges: Vec<f64> = columns.iter().map(|column| column.most - column.least).collect();
        ranges.sort_by(f64::total_cmp);
        let total = |part: fn(&Spread) -> f64| columns.iter().map(part).sum::<f64>();
        let is_centered = |column: &Spread| column.sum.abs() <= 0.1 * (column.squares * column.count).sqrt();
        let falls = |pair: &[Spread]| pair[1].squares <= 1.2 * pair[0].squares;
        let halves = columns.len() > 3 && columns[columns.len() - 1].squares < columns[0].squares / 2.0;
        Self {
            range_ratio: ranges.last().map_or(1.0, |widest| widest / ranges[ranges.len() / 4]),
            negative_share: total(|column| column.negative) / total(|column| column.count).max(1.0),
            are_components: halves && columns.iter().all(is_centered) && columns.windows(2).all(falls),
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Spread {
    count: f64,
    negative: f64,
    least: f64,
    most: f64,
    sum: f64,
    squares: f64,
}

impl Spread {
    fn add(&mut self, value: f64) {
        self.count += 1.0;
        self.negative += f64::from(value < 0.0);
        (self.least, self.most) = (self.least.min(value), self.most.max(value));
        self.sum += value;
        self.squares += value * value;
    }
}
