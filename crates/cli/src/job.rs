//! Reading an input, running a recipe on it, and writing what was asked for.

use std::path::{Path, PathBuf};

use ryvas::{Input, Recipe};

use crate::failure::{Failure, Result};
use crate::outputs::{Outputs, Paths};
use crate::results::write_result;
use crate::session::Session;

pub(crate) struct Job {
    pub(crate) recipe: Recipe,
    pub(crate) paths: Paths,
    /// The main input, and then any other file that no output may replace.
    pub(crate) inputs: Vec<PathBuf>,
}

impl Job {
    pub(crate) fn new(recipe: Recipe, input: PathBuf, paths: Paths) -> Self {
        Self { recipe, paths, inputs: vec![input] }
    }

    pub(crate) fn run(self, session: &Session) -> Result<()> {
        self.run_on(session, |recipe, path| Ok(Input::read(path, recipe)?))
    }

    /// Checks the arguments and the outputs, and only then calls `read` with the main input.
    pub(crate) fn run_on(
        self,
        session: &Session,
        read: impl FnOnce(&Recipe, &Path) -> Result<Input<'static>>,
    ) -> Result<()> {
        let Self { recipe, paths, inputs } = self;
        recipe.check().map_err(Failure::usage)?;
        let protected: Vec<&Path> = inputs.iter().map(PathBuf::as_path).chain(recipe.files()).collect();
        let outputs = Outputs::new(paths, &protected, session)?;
        outputs.check(&recipe).map_err(Failure::usage)?;

        let input = read(&recipe, &inputs[0])?;
        let prepared = recipe.prepare(&input, &session.control)?;
        let mut outcome = prepared.run(outputs.extras(), &session.control)?;
        session.clear_progress();
        outputs.write_extras(&prepared, &outcome)?;
        // A column that merely looks like names may repeat, which would merge the ends of edges.
        let are_given = recipe.preparation.id.is_some() || input.table().is_none();
        let names = if are_given && !recipe.method.makes_clusters() { prepared.row_names()? } else { None };
        drop(prepared);
        write_result(&outputs, input, &mut outcome, names)?;
        let mut summary = outcome.summary;
        summary.seconds = Some(session.seconds());
        outputs.write_summary(&summary)?;
        if !matches!(recipe.method, ryvas::Method::Score(_)) || outputs.has_file() {
            session.tell(&summary);
        }
        Ok(())
    }
}
