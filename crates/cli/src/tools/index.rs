use std::path::PathBuf;

use clap::Args;
use ryvas::io::{Format, Table};
use ryvas::{Error, Input, Reading, SimilarityIndex, require};

use crate::arguments::{Files, Fingerprint, MainFiles, MethodArguments, Shared};
use crate::failure::{Failure, Result};
use crate::outputs::{Outputs, Paths};
use crate::session::Session;

#[derive(Args)]
pub(crate) struct Index {
    /// Text, baskets or sparse rows
    input: PathBuf,
    /// The index to write
    #[arg(short, long, value_name = "INDEX")]
    output: PathBuf,
    #[command(flatten)]
    method: Fingerprint,
    #[command(flatten)]
    shared: Shared,
    /// The summary as JSON
    #[arg(long, value_name = "FILE.json", help_heading = "Outputs")]
    summary: Option<PathBuf>,
}

impl Index {
    pub(crate) fn run(self, session: &Session) -> Result<()> {
        let mut paths = Paths {
            main: MainFiles { output: Some(self.output.clone()), summary: self.summary },
            ..Paths::default()
        };
        let recipe = self.shared.recipe(self.method.method(&mut paths));
        recipe.check().map_err(Failure::usage)?;
        let inputs: Vec<_> = recipe.files().chain([self.input.as_path()]).collect();
        let outputs = Outputs::new(paths, &inputs, session)?;
        if !outputs.has_file() || self.output.exists() && !self.output.is_file() {
            return Err(Failure::usage(Error::parameter(
                "output",
                "must be a file: an index cannot go to a pipe or device",
            )));
        }
        let input = Input::read(&self.input, &recipe)?;
        let prepared = recipe.prepare(&input, &session.control)?;
        let mut summary = session.uninterrupted(|| prepared.build_index(&self.output, &session.control))?;
        summary.seconds = Some(session.seconds());
        outputs.write_summary(&summary)?;
        session.tell(&summary);
        Ok(())
    }
}

#[derive(Args)]
pub(crate) struct Similar {
    /// An index that `ryvas index` wrote
    index: PathBuf,
    /// An indexed row, by its name or its number from 0
    #[arg(long, value_name = "ID", required_unless_present = "query", conflicts_with = "query")]
    row: Option<String>,
    /// A file of queries, of the same kind as the indexed one
    #[arg(long, value_name = "FILE")]
    query: Option<PathBuf>,
    /// The least estimated Jaccard similarity
    #[arg(long, value_name = "S", default_value_t = 0.5)]
    threshold: f64,
    #[command(flatten)]
    reading: Files,
    #[command(flatten)]
    main: MainFiles,
}

impl Similar {
    pub(crate) fn run(self, session: &Session) -> Result<()> {
        require(self.threshold > 0.0 && self.threshold <= 1.0, "threshold", "must be above 0 and at most 1")
            .map_err(Failure::usage)?;
        let inputs: Vec<_> = self.query.iter().chain([&self.index]).map(PathBuf::as_path).collect();
        let outputs = Outputs::new(Paths { main: self.main, ..Paths::default() }, &inputs, session)?;
        outputs.check_format("output", true, &[]).map_err(Failure::usage)?;
        let index = SimilarityIndex::open(&self.index)?;
        let found = match &self.query {
            Some(path) => {
                let format =
                    (index.holds_items() && Format::of_path(path).is_none()).then_some(Format::Baskets);
                let mut recipe = index.recipe();
                recipe.reading = self.reading.over(Reading { format, ..Reading::default() });
                index.similar_to(&Input::read(path, &recipe)?, self.threshold, &session.control)?
            }
            None => index.similar_to_row(&self.row.unwrap_or_default(), self.threshold)?,
        };
        let mut table = Table::new(found.len());
        if self.query.is_some() {
            table.push_column("query", found.iter().map(|similar| similar.query))?;
        }
        table.push_column("row", found.iter().map(|similar| similar.row))?;
        if found.iter().any(|similar| similar.name.is_some()) {
            table.push_column("name", found.iter().map(|similar| similar.name.as_deref()))?;
        }
        table.push_column("similarity", found.iter().map(|similar| similar.similarity))?;
        outputs.write_table(&table, found.len())?;
        let (rows, matches, seconds) = (index.len(), found.len(), session.seconds());
        outputs.write_summary(
            &serde_json::json!({ "method": "similar", "rows": rows, "matches": matches, "seconds": seconds }),
        )?;
        session.tell(format!(
            "similar: {matches} at {} or more, among {rows} rows, {seconds:.2} s\n",
            self.threshold
        ));
        Ok(())
    }
}
