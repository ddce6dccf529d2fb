//! From an input to what a method works on.

mod bare;
mod columns;
mod explain;
mod features;
mod sieve;
mod source;
mod steps;

use ryvas_core::{Buffer, Control, Error, Result, Rows, match_numeric};
use ryvas_io::Categories;
use ryvas_linalg::Scale;
use ryvas_metrics::{Metric, undefined_rows};

pub use self::columns::Carried;
pub(crate) use self::columns::Columns;
pub(crate) use self::explain::explain;
pub(crate) use self::features::{Feature, positions};
pub(crate) use self::sieve::{Sieve, missing_rows};
pub(crate) use self::source::Source;
pub(crate) use self::steps::{Steps, flattened};
use crate::input::Data;
use crate::job::{Job, Subject, Texts};
use crate::methods::Takes;
use crate::text::count;
use crate::{Input, Missing, Recipe};

/// An input made ready for a recipe's method. [`Prepared::run`] runs it.
pub struct Prepared<'a> {
    pub(crate) recipe: Recipe,
    pub(crate) input: &'a Input<'a>,
    pub(crate) subject: Subject<'a>,
    /// The input row of each of the subject's rows, unless they are the same.
    pub(crate) kept: Option<Vec<u32>>,
    /// By input row.
    pub(crate) weights: Option<Buffer<'a, f64>>,
    /// By input row.
    pub(crate) boundaries: Option<Categories>,
    pub(crate) columns: Columns,
    pub(crate) source: Option<Source>,
    pub(crate) steps: Steps,
    pub(crate) notices: Vec<String>,
    /// Why `cluster` chose this recipe, if it did.
    pub(crate) reasons: Vec<String>,
}

impl<'a> Prepared<'a> {
    pub(crate) fn new(mut recipe: Recipe, input: &'a Input<'a>, control: &Control) -> Result<Self> {
        if input.is_empty() {
            return Err(input.fault("there are no rows"));
        }
        recipe.metric = recipe.metric.or(recipe.method.traits().metric);
        let mut notices = input.notices.clone();
        let columns = Columns::choose(input, &recipe, &mut notices)?;
        let mut sieve = Sieve::new(input);
        sieve.apply_conditions(&recipe.preparation.conditions)?;
        let boundaries = sieve.boundaries(columns.within)?;
        let weights = sieve.weights(columns.weights, &recipe)?;
        let (subject, steps) = (Subject::Count(input.len()), Steps::default());
        let mut prepared = Self {
            recipe,
            input,
            subject,
            kept: None,
            weights,
            boundaries,
            columns,
            source: None,
            steps,
            notices,
            reasons: Vec::new(),
        };
        match prepared.subject_without_rows()? {
            Some(subject) => {
                prepared.kept = sieve.kept()?;
                prepared.subject = subject.narrowed(prepared.kept.as_deref());
            }
            None => prepared.encode_rows(&mut sieve, control)?,
        }
        prepared.notices.extend(sieve.into_notices());
        Ok(prepared)
    }

    /// The subject, if it is anything but rows under a metric.
    fn subject_without_rows(&self) -> Result<Option<Subject<'a>>> {
        let (takes, input) = (self.recipe.method.traits().takes, self.input);
        let (subject, what) = match (&input.data, self.columns.text_as_features()) {
            (Data::Pairwise(matrix), _) => (Subject::Matrix(matrix.view(), None), "a matrix of all pairs"),
            (Data::Graph(graph), _) => (Subject::Graph(graph.view()), "a graph"),
            (Data::Count(rows), _) => (Subject::Count(*rows), "rows without data"),
            (Data::Documents(documents), _) if takes == Takes::Sets => {
                (Subject::Texts(Texts::Borrowed(documents), None), "shingles")
            }
            (Data::Table, Some(column)) if takes == Takes::Sets => {
                let documents = input.table_for("text")?.strings(column)?.into();
                (Subject::Texts(Texts::Owned(documents), None), "shingles")
            }
            _ => return Ok(None),
        };
        let (recipe, preparation) = (&self.recipe, &self.recipe.preparation);
        let given = [
            ("metric", recipe.metric.is_some() && recipe.metric != recipe.method.traits().metric),
            ("columns", !preparation.columns.is_empty()),
            ("scale", preparation.scale.is_some_and(|scale| scale != Scale::None)),
            ("column_weights", !preparation.column_weights.is_empty()),
            ("reduce", preparation.reduce.is_some()),
            ("approximate", recipe.approximate && matches!(subject, Subject::Graph(_))),
            ("bound", recipe.bound.is_some() && matches!(subject, Subject::Graph(_))),
        ];
        match given.iter().find(|(_, is_given)| *is_given) {
            Some((option, _)) => Err(Error::parameter(option, format!("does not apply to {what}"))),
            None => Ok(Some(subject)),
        }
    }

    fn encode_rows(&mut self, sieve: &mut Sieve<'_>, control: &Control) -> Result<()> {
        let (source, rows) = Source::fit(self.input, &self.columns, &self.recipe, &mut self.notices)?;
        let metric = self.recipe.metric.unwrap_or_else(|| self.default_metric(&source, &rows));
        if self.recipe.method.traits().needs_metric {
            self.recipe.metric = Some(metric);
        }
        if source.is_text() && !matches!(metric, Metric::Jaccard | Metric::Hamming | Metric::Matching) {
            self.recipe.preparation.scale.get_or_insert(Scale::Tfidf);
        }
        self.source = Some(source);
        if self.recipe.preparation.missing == Some(Missing::Drop) {
            sieve.leave_out(&missing_rows(&rows), "for missing cells");
        }
        self.kept = sieve.kept()?;
        let rows = match &self.kept {
            Some(kept) => rows.select(kept),
            None => rows,
        };
        let (steps, mut rows) = Steps::fit(self, rows, metric, control)
            .map_err(|error| self.explain(error, self.kept.as_deref()))?;
        self.steps = steps;
        let undefined = match self.recipe.method.traits().needs_metric {
            true => undefined_rows(&rows, metric),
            false => Vec::new(),
        };
        if !undefined.is_empty() {
            let in_input: Vec<_> = undefined.iter().map(|&row| self.input_row(row as usize) as u32).collect();
            sieve.leave_out(
                &in_input,
                why_undefined(metric, self.source.as_ref().is_some_and(Source::is_text)),
            );
            self.kept = sieve.kept()?;
            let defined: Vec<_> =
                (0..rows.len() as u32).filter(|row| undefined.binary_search(row).is_err()).collect();
            rows = rows.select(&defined);
        }
        self.notices.extend(matrix_notice(&rows).filter(|_| self.recipe.reading.read_as.is_none()));
        self.subject = Subject::Rows(rows, metric);
        Ok(())
    }

    fn default_metric(&self, source: &Source, rows: &Rows<'_>) -> Metric {
        let traits = self.recipe.method.traits();
        let are_terms = matches!(self.recipe.preparation.scale, Some(Scale::Tfidf | Scale::LogTfidf));
        let needs_numbers = self.recipe.preparation.reduce.is_some() || traits.takes == Takes::Numbers;
        match rows {
            Rows::Mixed(_) if needs_numbers => Metric::Euclidean,
            Rows::Mixed(_) if source.has_numbers() => Metric::Gower,
            _ if traits.takes == Takes::Categories => Metric::Jaccard,
            Rows::Mixed(_) => Metric::Matching,
            _ if source.is_text() || are_terms => Metric::Cosine,
            _ if needs_numbers => Metric::Euclidean,
            Rows::Bits(_) => Metric::Jaccard,
            _ if self.input.holds_sets => Metric::Jaccard,
            _ => traits.numeric_metric,
        }
    }

    /// The recipe, with its metric and scaling filled in.
    pub fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    /// The input.
    pub fn input(&self) -> &'a Input<'a> {
        self.input
    }

    /// The rows as the method gets them, and their metric, unless the input is a matrix or graph.
    pub fn rows(&self) -> Option<(&Rows<'a>, Metric)> {
        if let Subject::Rows(rows, metric) = &self.subject { Some((rows, *metric)) } else { None }
    }

    /// The input rows that are used, in order, unless all are.
    pub fn kept(&self) -> Option<&[u32]> {
        self.kept.as_deref()
    }

    /// The input row that the method knows as `row`.
    pub fn input_row(&self, row: usize) -> usize {
        self.kept.as_ref().map_or(row, |kept| kept[row] as usize)
    }

    /// The name of a column of [`Prepared::original_rows`]: the table's, a term, or its number from 1.
    pub fn feature_name(&self, column: usize) -> String {
        self.source.as_ref().map(|source| source.name(column)).unwrap_or_default()
    }

    /// The names of all those columns, for the header of a file.
    pub fn header(&self) -> Vec<String> {
        self.source.as_ref().map(Source::header).unwrap_or_default()
    }

    /// The features of all input rows in their original units, or counts of terms.
    pub fn original_rows(&self) -> Result<Option<Rows<'a>>> {
        self.source.as_ref().map(|source| source.encode(self.input)).transpose()
    }

    /// Each input row's name, from the `id` column, another column that names the rows, or the file.
    pub fn row_names(&self) -> Result<Option<ryvas_io::Strings>> {
        match (self.input.table(), self.columns.id) {
            (Some(table), Some(column)) => table.strings(column).map(Some),
            _ => Ok(self.input.row_names.clone()),
        }
    }

    /// The weights of these input rows, or of all.
    pub(crate) fn weights_of(&self, rows: Option<&[u32]>) -> Option<Buffer<'_, f64>> {
        let weights = self.weights.as_ref()?;
        let select = |rows: &[u32]| rows.iter().map(|&row| weights[row as usize]).collect::<Vec<_>>().into();
        Some(rows.map_or_else(|| weights.view(), select))
    }

    /// A job on all the rows that are used.
    pub(crate) fn job<'j>(&'j self, control: &'j Control) -> Job<'j> {
        Job::new(self, &self.subject, self.kept.as_deref(), control)
    }
}

pub(crate) fn why_undefined(metric: Metric, is_text: bool) -> &'static str {
    match metric {
        Metric::Cosine if is_text => "for having no words but stop words",
        Metric::Cosine => "for being all zeros, which have no cosine",
        Metric::Correlation => "for being constant, which has no correlation",
        _ => "for having every cell missing",
    }
}

/// Tells of rows that look like a matrix of all pairs.
fn matrix_notice(rows: &Rows<'_>) -> Option<String> {
    let size = rows.len();
    if size < 3 || size != rows.width() {
        return None;
    }
    let cell = |row: usize, column: usize| {
        match_numeric!(
            rows,
            dense => ryvas_core::Real::to_f64(dense.row(row)[column]),
            sparse => {
                let (columns, values) = sparse.row(row);
                columns.binary_search(&(column as u32)).map_or(0.0, |at| ryvas_core::Real::to_f64(values[at]))
            },
            _ => f64::NAN,
        )
    };
    // The first rows tell as well as all would.
    let mirrors =
        |row| (0..size).all(|to| (cell(row, to) - cell(to, row)).abs() <= 1e-5 * cell(row, to).abs());
    let meaning = match cell(0, 0) {
        diagonal if (0..size).any(|row| cell(row, row) != diagonal) || !(0..size.min(32)).all(mirrors) => {
            return None;
        }
        0.0 => "distances",
        1.0 => "similarities",
        _ => return None,
    };
    let rows = count(size, "row");
    Some(format!(
        "the input is square and symmetric with {} on its diagonal, but was taken as {rows} of features; \
         if it holds {meaning}, add --as {meaning}",
        cell(0, 0)
    ))
}
