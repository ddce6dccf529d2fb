//! Inputs and labels from files, and rows back to them.

use std::path::Path;

use ryvas_core::{Error, Result, Rows};
use ryvas_io::{Classes, Format, ReadAs, ReadOptions, Table, Target, write_kept_rows, write_matrix};

use super::{Data, Input};
use crate::Recipe;
use crate::methods::Takes;

const MAKE_A_GRAPH: &str = "`ryvas graph` makes one of rows";

/// Whether a table has the header of an edge list, as `knn` writes one.
fn lists_edges(table: &Table) -> bool {
    let are_named = |ends: &[&str; 2]| (0..2).all(|end| table.name(end).eq_ignore_ascii_case(ends[end]));
    (2..=3).contains(&table.width()) && [["source", "target"], ["from", "to"]].iter().any(are_named)
}

impl Input<'_> {
    /// Reads a file or folder as `recipe` says; `-` is standard input.
    pub fn read(path: &Path, recipe: &Recipe) -> Result<Input<'static>> {
        let takes = recipe.method.traits().takes;
        let mut options = recipe.reading.options(takes);
        let mut file = ryvas_io::read(path, &options).map_err(|error| match error {
            Error::Input(problem) if takes == Takes::Graph && problem.ends_with("not square") => {
                Error::input(format!("{problem}, so it is no graph; {MAKE_A_GRAPH}"))
            }
            other => other,
        })?;
        let is_open =
            options.read_as.is_none() && recipe.preparation.columns.is_empty() && takes == Takes::Distances;
        if is_open && matches!(&file.data, ryvas_io::Data::Table(table) if lists_edges(table)) {
            match path.is_file() {
                true => {
                    options.read_as = Some(ReadAs::Graph);
                    file = ryvas_io::read(path, &options)?;
                    file.notices.push("its columns name a source and a target, so it is read as a graph; --as rows overrides that".into());
                }
                false => file
                    .notices
                    .push("its columns name a source and a target; if it lists edges, add --as graph".into()),
            }
        }
        let is_fraction = |name: &str| name.parse::<f64>().is_ok_and(|number| number.fract().abs() > 0.0);
        let fractions = file
            .row_names
            .iter()
            .flat_map(|names| names.iter().take(8))
            .filter(|name| is_fraction(name))
            .count();
        if options.read_as != recipe.reading.read_as && fractions > 4 {
            let path = path.display();
            return Err(Error::input(format!(
                "{path}: it seems to hold rows of numbers, not edges; {MAKE_A_GRAPH}, or add --as graph"
            )));
        }
        let input = match file.data {
            ryvas_io::Data::Table(table) => Input::from(table),
            ryvas_io::Data::Rows(rows) => Input::from(rows),
            ryvas_io::Data::Pairwise(matrix) => Input::from(matrix),
            ryvas_io::Data::Graph(graph) => Input::from(graph),
            ryvas_io::Data::Documents(documents) => Input::from(documents),
        };
        let input = Input {
            row_names: file.row_names,
            column_names: file.column_names,
            classes: file.classes,
            holds_sets: file.format == Format::Baskets,
            meaning_is_open: file.meaning_is_open,
            notices: file.notices,
            ..input.with_source(path)
        };
        input.with_side_table(recipe)
    }

    /// Reads the table that the recipe names as `rows`, if any, and gives a table the recipe's `types`.
    pub fn with_side_table(mut self, recipe: &Recipe) -> Result<Self> {
        if let Some(path) = &recipe.reading.rows {
            self = self.with_table(recipe.reading.side_table(path)?)?;
        }
        for forced in &recipe.preparation.types {
            // A column that is not there is reported by whatever needs it.
            if let Some(table) = &mut self.table
                && let Ok(column) = table.find(&forced.column)
            {
                table.set_kind(column, forced.kind);
            }
        }
        Ok(self)
    }

    /// Writes the rows to `keep` as they were, if the input is a table or text, or else as a matrix.
    pub fn write_kept(&self, target: &Target, keep: &[bool]) -> Result<()> {
        let kept = || (0..).zip(keep).filter(|(_, keep)| **keep).map(|(row, _)| row).collect::<Vec<u32>>();
        match (&self.data, &self.table) {
            (Data::Documents(documents), _) => documents.write_kept(target, keep),
            (Data::Table, Some(table)) => write_kept_rows(target, table, keep),
            (_, Some(table)) if target.holds_table() => write_kept_rows(target, table, keep),
            (Data::Rows(Rows::Dense32(rows)), _) => {
                write_matrix(target, rows.select(&kept()).values(), rows.width(), None)
            }
            (Data::Rows(Rows::Dense64(rows)), _) => {
                write_matrix(target, rows.select(&kept()).values(), rows.width(), None)
            }
            _ => {
                // Baskets and svmlight rows are lines, which only their file still has.
                let options = ReadOptions { format: Some(Format::Text), ..ReadOptions::default() };
                let file = self.source().filter(|source| Path::new(source).is_file());
                match file.map(|file| ryvas_io::read(file, &options).map(|lines| lines.data)) {
                    Some(Ok(ryvas_io::Data::Documents(lines))) if lines.len() == keep.len() => {
                        lines.write_kept(target, keep)
                    }
                    _ => Err(Error::parameter(
                        "keep",
                        "needs a table, dense rows, or a file of one row a line",
                    )),
                }
            }
        }
    }

    /// Reads labels from the column of this name or number, or else from the file at this path.
    pub fn find_labels(&self, file_or_column: &str) -> Result<Classes> {
        let path = Path::new(file_or_column);
        match self.table.as_ref().map(|table| (table, table.find(file_or_column))) {
            Some((table, Ok(column))) => table.classes(column),
            Some((_, Err(no_column))) if !path.exists() => {
                Err(Error::input(format!("{no_column}; nor is there a file of that name")))
            }
            _ => ryvas_io::read_labels(path, None, &ReadOptions::default()),
        }
    }

    /// The labels that were given, or else those of this column or file, or else the table's last clusters.
    pub fn labels_or(&self, file_or_column: Option<&str>) -> Result<Classes> {
        match (&self.labels, file_or_column, &self.table) {
            (Some(labels), ..) => Ok(labels.clone()),
            (None, Some(name), _) => self.find_labels(name),
            (None, None, Some(table)) => {
                table.classes(table.label_column().map_err(|error| self.fault(error))?)
            }
            (None, None, None) => {
                Err(Error::parameter("labels", "is needed: the file of the clusters to judge"))
            }
        }
    }
}
