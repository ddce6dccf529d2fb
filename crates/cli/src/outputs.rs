//! The files that a command writes, checked before any work is done.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use clap::Args;
use ryvas::io::{self, Table, Target};
use ryvas::{Error, Extras, Method, Outcome, Prepared, Recipe, Rows, require};
use serde::Serialize;

use crate::arguments::{ClusterFiles, MainFiles};
use crate::failure::{Failure, Result};
use crate::session::Session;

#[derive(Default)]
pub(crate) struct Paths {
    pub(crate) main: MainFiles,
    pub(crate) recipe: Option<PathBuf>,
    pub(crate) clusters: ClusterFiles,
    pub(crate) own: OwnFiles,
}

/// The files that only some methods write.
#[derive(Args, Default)]
#[command(next_help_heading = "Outputs")]
pub(crate) struct OwnFiles {
    /// The centres of k-means
    #[arg(long, value_name = "FILE")]
    pub(crate) centers: Option<PathBuf>,
    /// The tree of linkage or chameleon
    #[arg(long, value_name = "FILE")]
    pub(crate) tree: Option<PathBuf>,
    /// The singular values of svd
    #[arg(long, value_name = "FILE")]
    pub(crate) values: Option<PathBuf>,
    /// The singular vectors of svd
    #[arg(long, value_name = "FILE")]
    pub(crate) components: Option<PathBuf>,
    /// The rows that survive dedup
    #[arg(long, value_name = "FILE")]
    pub(crate) keep: Option<PathBuf>,
}

pub(crate) struct Outputs<'a> {
    session: &'a Session,
    /// Each under the name of its option.
    targets: Vec<(&'static str, Target)>,
    plot_kind: Option<ryvas::PlotKind>,
}

/// The rows that a terminal gets.
pub(crate) const FIRST_ROWS: usize = 10;

impl<'a> Outputs<'a> {
    pub(crate) fn new(paths: Paths, inputs: &[&Path], session: &'a Session) -> Result<Self> {
        let Paths { main, recipe, clusters, own } = paths;
        let paths = [
            ("output", main.output),
            ("summary", main.summary),
            ("save_recipe", recipe),
            ("plot", clusters.plot),
            ("report", clusters.report),
            ("profile", clusters.profile),
            ("save", clusters.save),
            ("centers", own.centers),
            ("tree", own.tree),
            ("values", own.values),
            ("components", own.components),
            ("keep", own.keep),
        ];
        let mut targets: Vec<(&str, Target)> = Vec::new();
        for (option, path) in paths.into_iter().filter_map(|(option, path)| Some((option, path?))) {
            let is_same = |other: &Path| std::path::absolute(other).ok() == std::path::absolute(&path).ok();
            if path != Path::new("/dev/null") && targets.iter().any(|(_, other)| is_same(other.path())) {
                return Err(Failure::usage(Error::parameter(
                    option,
                    format!("names {}, as another output does", path.display()),
                )));
            }
            targets.push((option, session.uninterrupted(|| Target::new(&path, inputs))?));
        }
        let is_stdout_free =
            !targets.iter().any(|(option, target)| *option == "output" || target.is_stdout());
        if is_stdout_free && !std::io::stdout().is_terminal() {
            targets.push(("output", Target::stdout()));
        }
        Ok(Self { session, targets, plot_kind: clusters.plot_kind })
    }

    pub(crate) fn get(&self, option: &str) -> Option<&Target> {
        self.targets.iter().find(|(name, _)| *name == option).map(|(_, target)| target)
    }

    /// Whether the main result goes to a file.
    pub(crate) fn has_file(&self) -> bool {
        self.get("output").is_some_and(|target| !target.is_stdout())
    }

    /// Whether the main result is a table, and not bare numbers.
    pub(crate) fn wants_table(&self) -> bool {
        self.get("output").is_none_or(Target::holds_table)
    }

    /// Fails unless the target of `option`, if any, is a table where it `takes_table`, or has one of the `others`.
    pub(crate) fn check_format(
        &self,
        option: &'static str,
        takes_table: bool,
        others: &[&str],
    ) -> ryvas::Result<()> {
        let Some(target) = self.get(option) else { return Ok(()) };
        let tables = if takes_table { &["csv", "tsv", "jsonl", "parquet", "xlsx"][..] } else { &[] };
        let problem = format!(
            "cannot write .{} files; use .{}",
            target.extension(),
            [tables, others].concat().join(", .")
        );
        require(takes_table && target.holds_table() || others.contains(&target.extension()), option, &problem)
    }

    /// Fails on an output that the recipe cannot give, or in a format that cannot hold it.
    pub(crate) fn check(&self, recipe: &Recipe) -> ryvas::Result<()> {
        let (method, is_whole) = (&recipe.method, recipe.preparation.within.is_none());
        for (option, _) in &self.targets {
            let applies = match *option {
                "plot" | "report" | "profile" | "save" => method.makes_clusters(),
                "centers" => matches!(method, Method::KMeans(_)),
                "tree" => method.makes_tree(),
                "values" | "components" => matches!(method, Method::Svd(_)),
                "keep" => matches!(method, Method::Dedup(_)),
                _ => true,
            };
            require(applies, option, &format!("does not apply to {}", method.name()))?;
            let is_one_of_many = !is_whole && matches!(*option, "tree" | "values" | "components");
            require(!is_one_of_many, option, "does not go with --within, which gives each group its own")?;
        }
        match method {
            Method::Graph(_) => self.check_format(
                "output",
                false,
                &["edges", "csv", "tsv", "txt", "mtx", "graph", "metis", "edgelist", "el"],
            ),
            Method::Score(_) => self.check_format("output", true, &[]),
            Method::Svd(_) | Method::Fingerprint(_) => self.check_format("output", true, &["npy", "mtx"]),
            _ if method.makes_clusters() => self.check_format("output", true, &["npy", "part", "ptn"]),
            _ => self.check_format("output", true, &["npy"]),
        }?;
        self.check_format("plot", false, &["svg", "png"])?;
        self.check_format("profile", true, &[])?;
        self.check_format("tree", true, &["npy", "nwk", "newick", "json"])?;
        ["centers", "values", "components"]
            .into_iter()
            .try_for_each(|option| self.check_format(option, true, &["npy", "mtx"]))
    }

    pub(crate) fn extras(&self) -> Extras {
        Extras {
            model: self.get("save").is_some(),
            diagnostics: ["plot", "report", "tree"].iter().any(|option| self.get(option).is_some()),
            distances: self.wants_table(),
        }
    }

    /// Calls `write` if `option` has a target.
    pub(crate) fn write(&self, option: &str, write: impl FnOnce(&Target) -> ryvas::Result<()>) -> Result<()> {
        match self.get(option) {
            None => Ok(()),
            // A pipe may never be read, so an interrupt must not wait for one.
            Some(target) if target.is_stdout() || target.path().exists() && !target.path().is_file() => {
                Ok(write(target)?)
            }
            Some(target) => self.session.uninterrupted(|| write(target)),
        }
    }

    fn write_bytes(&self, option: &str, make: impl FnOnce() -> ryvas::Result<Vec<u8>>) -> Result<()> {
        let bytes = self.get(option).map(|_| make()).transpose()?.unwrap_or_default();
        self.write(option, |target| target.write(|out| out.write_all(&bytes)))
    }

    /// Writes the main result, or shows the first of its `rows` on a terminal.
    pub(crate) fn write_table(&self, table: &Table, rows: usize) -> Result<()> {
        if self.get("output").is_some() {
            return self.write("output", |target| io::write_table(target, table));
        }
        let mut lines = vec![(0..table.width()).map(|column| table.name(column).to_owned()).collect()];
        lines.extend(table.head(FIRST_ROWS)?);
        for cell in lines.iter_mut().flatten() {
            if let Some((at, _)) = cell.char_indices().nth(40) {
                cell.replace_range(at.., "...");
            }
        }
        let more = rows.saturating_sub(FIRST_ROWS);
        let more = if more > 0 {
            format!("... and {more} more rows; -o FILE writes them all\n")
        } else {
            String::new()
        };
        self.show(&(ryvas::aligned(&lines) + &more))
    }

    /// Puts text on standard output, unless another output has taken it.
    pub(crate) fn show(&self, text: &str) -> Result<()> {
        if self.targets.iter().any(|(option, target)| *option != "output" && target.is_stdout()) {
            return Ok(());
        }
        Ok(Target::stdout().write(|out| out.write_all(text.as_bytes()))?)
    }

    pub(crate) fn write_summary(&self, summary: &impl Serialize) -> Result<()> {
        self.write("summary", |target| {
            target.write(|out| {
                serde_json::to_writer_pretty(&mut *out, summary)
                    .map_err(Into::into)
                    .and_then(|()| writeln!(out))
            })
        })
    }

    /// Writes everything but the main result and the summary.
    pub(crate) fn write_extras(&self, prepared: &Prepared<'_>, outcome: &Outcome) -> Result<()> {
        let control = &self.session.control;
        self.write_bytes("plot", || {
            let figure = prepared.figure(outcome, self.plot_kind, control)?;
            let is_png = self.get("plot").is_some_and(|target| target.extension() == "png");
            Ok(if is_png { figure.png() } else { figure.svg().into_bytes() })
        })?;
        self.write_bytes("report", || Ok(prepared.report(outcome, control)?.html().into_bytes()))?;
        self.session.clear_progress();
        self.write("profile", |target| io::write_table(target, &prepared.profile(outcome, control)?))?;
        self.write("centers", |target| {
            let (centers, names) = prepared.centers(outcome, control)?;
            io::write_matrix(target, centers.values(), centers.width(), Some(&names))
        })?;
        if let Some(tree) = &outcome.tree {
            self.write("tree", |target| io::write_tree(target, tree))?;
        }
        if let Some(projection) = &outcome.projection {
            self.write("values", |target| io::write_vector(target, projection.values(), "singular_value"))?;
            self.write("components", |target| {
                let components = projection.components();
                let mut names = prepared.header();
                if names.len() != components.width() {
                    names = (1..=components.width()).map(|at| format!("component_{at}")).collect();
                }
                match &components {
                    Rows::Dense32(rows) => {
                        io::write_matrix(target, rows.values(), rows.width(), Some(&names))
                    }
                    Rows::Dense64(rows) => {
                        io::write_matrix(target, rows.values(), rows.width(), Some(&names))
                    }
                    _ => Ok(()),
                }
            })?;
        }
        if let Some(ryvas::Values::Keep(keep)) = outcome.array("keep").map(|array| &array.values) {
            self.write("keep", |target| prepared.input().write_kept(target, keep))?;
        }
        if let Some(model) = &outcome.model {
            self.write_bytes("save", || model.to_bytes())?;
        }
        self.write_bytes("save_recipe", || outcome.recipe.to_toml().map(String::into_bytes))
    }
}
