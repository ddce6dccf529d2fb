use std::path::{Path, PathBuf};

use clap::Args;
use ryvas::eval::Noise;
use ryvas::io::{self, Classes, Format, ReadOptions};
use ryvas::{Error, Input, Recipe, methods};

use crate::arguments::{MainFiles, Shared, by_name};
use crate::failure::{Failure, Result};
use crate::job::Job;
use crate::outputs::Paths;
use crate::session::Session;

#[derive(Args)]
pub(crate) struct Score {
    /// The labels: a table with a column of clusters, a .npy vector, or one label a line
    #[arg(value_name = "LABELS")]
    input: PathBuf,
    /// The reference classes: a file, or a column of LABELS or of --data
    #[arg(long, value_name = "FILE_OR_COLUMN")]
    truth: Option<String>,
    /// The rows, matrix or graph that was clustered, for the scores that need no reference
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
    /// The column of LABELS to score [default: its last column of clusters]
    #[arg(long, value_name = "COLUMN")]
    labels: Option<String>,
    /// Count noise as one more cluster, as clusters of one row, or not at all
    #[arg(long, value_name = "WAY", value_parser = by_name::<Noise>(), default_value = "cluster")]
    noise: Noise,
    #[command(flatten)]
    shared: Shared,
    #[command(flatten)]
    main: MainFiles,
}

impl Score {
    pub(crate) fn run(self, session: &Session) -> Result<()> {
        let Self { input, truth, data, labels, noise, shared, main } = self;
        if truth.is_none() && data.is_none() {
            return Err(Failure::usage(Error::parameter(
                "truth",
                "or --data is needed: there is nothing to score by",
            )));
        }
        let recipe = shared.recipe(methods::Score { labels: labels.clone(), truth: truth.clone(), noise });
        let mut job = Job::new(recipe, input, Paths { main, ..Paths::default() });
        job.inputs.extend(data.clone());
        job.run_on(session, |recipe, path| {
            let (labels, table) = read_labels(path, labels.as_deref(), recipe)?;
            let column = table
                .as_ref()
                .zip(truth.as_ref())
                .and_then(|(table, name)| Some(table.classes(table.find(name).ok()?)));
            let mut input = match (&data, table) {
                (Some(data), _) => Input::read(data, recipe)?,
                (None, Some(table)) => Input::of_len(table.len()).with_source(path).with_table(table)?,
                (None, None) => Input::of_len(labels.labels.len()).with_source(path),
            };
            if let Some(truth) = column {
                input = input.with_truth(truth?)?;
            }
            Ok(input.with_labels(labels)?)
        })
    }
}

/// The labels, and the table that they are a column of, if there is one. A pipe can be read only once.
fn read_labels(path: &Path, column: Option<&str>, recipe: &Recipe) -> Result<(Classes, Option<io::Table>)> {
    let options = recipe.reading.table_options();
    let is_table = matches!(
        Format::of_path(path),
        Some(Format::Csv | Format::Tsv | Format::Jsonl | Format::Parquet | Format::Xlsx)
    );
    if (is_table || !path.is_file())
        && let io::Data::Table(table) =
            io::read(path, &ReadOptions { plain_text: Some(Format::Csv), ..options.clone() })?.data
    {
        let column = column.map_or_else(|| table.label_column(), |name| table.find(name));
        return Ok((table.classes(column.map_err(|error| Failure::in_file(path, error))?)?, Some(table)));
    }
    Ok((io::read_labels(path, column, &options)?, None))
}
