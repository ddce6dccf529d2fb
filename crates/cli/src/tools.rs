//! The commands that are more than one recipe on one input.

mod assign;
mod index;
mod score;

use std::path::PathBuf;

use clap::Args;
use ryvas::{Input, Recipe};

pub(crate) use self::assign::Assign;
pub(crate) use self::index::{Index, Similar};
pub(crate) use self::score::Score;
use crate::arguments::{self, ClusterFiles, Files, MainFiles, MethodArguments, Shared};
use crate::failure::{Failure, Result};
use crate::job::Job;
use crate::outputs::{Outputs, OwnFiles, Paths};
use crate::session::Session;

#[derive(Args)]
pub(crate) struct Run {
    /// A recipe that --save-recipe wrote
    #[arg(value_name = "RECIPE.toml")]
    recipe: PathBuf,
    /// A table, matrix, graph or text; a folder; or - for standard input
    input: PathBuf,
    /// Another seed than the recipe's
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    reading: Files,
    #[command(flatten)]
    main: MainFiles,
    /// The job with nothing left open
    #[arg(long, value_name = "FILE.toml", help_heading = "Outputs")]
    save_recipe: Option<PathBuf>,
    #[command(flatten)]
    clusters: ClusterFiles,
    #[command(flatten)]
    own: OwnFiles,
}

impl Run {
    pub(crate) fn job(self) -> Result<Job> {
        let text =
            std::fs::read_to_string(&self.recipe).map_err(|error| Failure::in_file(&self.recipe, error))?;
        let saved = Recipe::from_toml(&text).map_err(|error| Failure::in_file(&self.recipe, error))?;
        let recipe = Recipe {
            seed: self.seed.unwrap_or(saved.seed),
            reading: self.reading.over(saved.reading),
            ..saved
        };
        let paths =
            Paths { main: self.main, recipe: self.save_recipe, clusters: self.clusters, own: self.own };
        Ok(Job { recipe, paths, inputs: vec![self.input, self.recipe] })
    }
}

#[derive(Args)]
#[group(skip)]
pub(crate) struct Cut {
    /// A tree that --tree wrote, or SciPy's linkage matrix
    #[arg(value_name = "TREE")]
    input: PathBuf,
    #[command(flatten)]
    method: arguments::Cut,
    /// The rows that the tree was built from; a table comes back with its clusters
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
    #[command(flatten)]
    shared: Shared,
    #[command(flatten)]
    main: MainFiles,
    #[command(flatten)]
    clusters: ClusterFiles,
}

impl Cut {
    pub(crate) fn run(self, session: &Session) -> Result<()> {
        let mut paths = Paths { main: self.main, clusters: self.clusters, ..Paths::default() };
        let mut job = Job::new(self.shared.recipe(self.method.method(&mut paths)), self.input, paths);
        job.inputs.extend(self.data.clone());
        job.run_on(session, |recipe, path| {
            let tree = ryvas::io::read_tree(path)?;
            Ok(match &self.data {
                Some(data) => Input::read(data, recipe)?.with_tree(tree)?,
                None => Input::from(tree).with_source(path).with_side_table(recipe)?,
            })
        })
    }
}

#[derive(Args)]
pub(crate) struct Inspect {
    /// A table, matrix, graph or text; a folder; or - for standard input
    input: PathBuf,
    #[command(flatten)]
    shared: Shared,
    /// The findings as JSON
    #[arg(long, value_name = "FILE.json", help_heading = "Outputs")]
    summary: Option<PathBuf>,
}

impl Inspect {
    pub(crate) fn run(self, session: &Session) -> Result<()> {
        let recipe = self.shared.recipe(ryvas::methods::Knn::default());
        recipe.check().map_err(Failure::usage)?;
        let paths = Paths { main: MainFiles { output: None, summary: self.summary }, ..Paths::default() };
        let inputs: Vec<_> = recipe.files().chain([self.input.as_path()]).collect();
        let outputs = Outputs::new(paths, &inputs, session)?;
        let inspection = ryvas::inspect(&Input::read(&self.input, &recipe)?, &recipe, &session.control)?;
        session.clear_progress();
        outputs.write_summary(&inspection)?;
        outputs.show(&inspection.to_string())
    }
}
