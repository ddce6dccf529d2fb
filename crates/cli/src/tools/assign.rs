use std::path::PathBuf;

use clap::Args;
use ryvas::io::Format;
use ryvas::{Input, Model, Reading, Recipe};

use crate::arguments::{Files, MainFiles};
use crate::failure::{Failure, Result};
use crate::outputs::{Outputs, Paths};
use crate::results::write_labels;
use crate::session::Session;

#[derive(Args)]
pub(crate) struct Assign {
    /// The new rows, whose columns are matched by name
    input: PathBuf,
    /// A model that --save wrote
    #[arg(long, value_name = "FILE")]
    model: PathBuf,
    /// Among many fitted rows, accept one that is nearly the nearest
    #[arg(long)]
    approximate: bool,
    #[command(flatten)]
    reading: Files,
    #[command(flatten)]
    main: MainFiles,
}

impl Assign {
    pub(crate) fn run(self, session: &Session) -> Result<()> {
        let bytes = std::fs::read(&self.model).map_err(|error| Failure::in_file(&self.model, error))?;
        let model = Model::from_bytes(&bytes).map_err(|error| Failure::in_file(&self.model, error))?;
        drop(bytes);
        // Another file may be written another way, so of the fitted one only a format that no name shows is kept.
        let format = model.recipe().reading.format.filter(|_| Format::of_path(&self.input).is_none());
        let recipe = Recipe {
            reading: self.reading.over(Reading { format, ..Reading::default() }),
            ..model.recipe().clone()
        };
        let inputs: Vec<_> = recipe.files().chain([self.input.as_path(), self.model.as_path()]).collect();
        let outputs = Outputs::new(Paths { main: self.main, ..Paths::default() }, &inputs, session)?;
        outputs.check(&recipe).map_err(Failure::usage)?;

        let input = Input::read(&self.input, &recipe)?;
        let assignment = model.predict(&input, self.approximate, &session.control)?;
        session.clear_progress();
        write_labels(&outputs, input, &assignment.labels, None, &[])?;
        let mut summary = assignment.summary;
        summary.seconds = Some(session.seconds());
        outputs.write_summary(&summary)?;
        session.tell(&summary);
        Ok(())
    }
}
