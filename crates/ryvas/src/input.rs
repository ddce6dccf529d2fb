//! What a recipe runs on.

use std::path::Path;

use ryvas_core::{Buffer, Dense, Error, Graph, Pairwise, Real, Result, Rows, Sparse};
use ryvas_io::{Classes, Documents, Format, Strings, Table, Target, Tree, write_kept_rows, write_matrix};

use crate::Recipe;

/// The things to cluster, with whatever else is known about each of them.
///
/// Make one with [`Input::read`], or with `from` out of rows, a table, texts, a matrix or a graph. Borrowed
/// rows are not copied.
pub struct Input<'a> {
    pub(crate) data: Data<'a>,
    /// The data themselves under [`Data::Table`], and otherwise columns to carry.
    pub(crate) table: Option<Table>,
    pub(crate) source: Option<String>,
    pub(crate) row_names: Option<Strings>,
    pub(crate) column_names: Option<Strings>,
    /// The classes that svmlight and sparse ARFF files hold beside their rows.
    pub(crate) classes: Option<Strings>,
    pub(crate) weights: Option<Buffer<'a, f64>>,
    pub(crate) labels: Option<Classes>,
    pub(crate) truth: Option<Classes>,
    pub(crate) tree: Option<Tree>,
    pub(crate) holds_sets: bool,
    pub(crate) meaning_is_open: bool,
    pub(crate) notices: Vec<String>,
}

pub(crate) enum Data<'a> {
    Table,
    Rows(Rows<'a>),
    Pairwise(Pairwise<'a>),
    Graph(Graph<'a>),
    Documents(Documents),
    /// Rows of which only the number is known.
    Count(usize),
}

impl<'a> Input<'a> {
    fn new(data: Data<'a>) -> Self {
        Self {
            data,
            table: None,
            source: None,
            row_names: None,
            column_names: None,
            classes: None,
            weights: None,
            labels: None,
            truth: None,
            tree: None,
            holds_sets: false,
            meaning_is_open: false,
            notices: Vec::new(),
        }
    }

    /// Reads a file or folder as `recipe` says; `-` is standard input.
    pub fn read(path: &Path, recipe: &Recipe) -> Result<Input<'static>> {
        let file = ryvas_io::read(path, &recipe.reading.options(recipe.method.traits().takes))?;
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
            _ => Err(Error::parameter(
                "keep",
                "writes tables, text and dense rows; read baskets with --format text --shingle 1",
            )),
        }
    }

    /// Rows without content, for cutting a tree or comparing labels.
    pub fn of_len(rows: usize) -> Self {
        Self::new(Data::Count(rows))
    }

    /// Names the file that the input came from, for messages.
    pub fn with_source(self, path: &Path) -> Self {
        Self { source: Some(path.display().to_string()), ..self }
    }

    /// Adds columns to carry, in which `id`, `weights`, `within`, `where` and `text` are then looked up.
    pub fn with_table(self, table: Table) -> Result<Self> {
        if self.table.is_some() {
            return Err(Error::parameter("rows", "is for inputs that are not tables themselves"));
        }
        self.check_len(table.len(), "rows in the table that goes with it")?;
        Ok(Self { table: Some(table), ..self })
    }

    /// Weighs the rows: a weight counts as that many copies.
    pub fn with_weights(self, weights: impl Into<Buffer<'a, f64>>) -> Result<Self> {
        let weights = weights.into();
        self.check_len(weights.len(), "weights")?;
        Ok(Self { weights: Some(weights), ..self })
    }

    /// Gives the clustering that `silhouette` and `score` judge.
    pub fn with_labels(self, labels: Classes) -> Result<Self> {
        self.check_len(labels.labels.len(), "labels")?;
        Ok(Self { labels: Some(labels), ..self })
    }

    /// Gives the reference classes that `score` compares with.
    pub fn with_truth(self, truth: Classes) -> Result<Self> {
        self.check_len(truth.labels.len(), "reference labels")?;
        Ok(Self { truth: Some(truth), ..self })
    }

    /// Gives the tree that `cut` cuts.
    pub fn with_tree(self, tree: Tree) -> Result<Self> {
        self.check_len(tree_rows(&tree), "rows in the tree")?;
        Ok(Self { row_names: self.row_names.or_else(|| tree.names.clone()), tree: Some(tree), ..self })
    }

    /// Names the columns of bare rows.
    pub fn with_column_names(self, names: Strings) -> Result<Self> {
        match &self.data {
            Data::Rows(rows) if rows.width() == names.len() => Ok(Self { column_names: Some(names), ..self }),
            _ => Err(Error::input("column names need bare rows, and one name for each of their columns")),
        }
    }

    fn check_len(&self, count: usize, what: &str) -> Result<()> {
        if count == self.len() {
            return Ok(());
        }
        Err(self.fault(format!("it has {} rows, but there are {count} {what}", self.len())))
    }

    /// The number of rows, texts or vertices.
    pub fn len(&self) -> usize {
        match &self.data {
            Data::Table => self.table.as_ref().map_or(0, Table::len),
            Data::Rows(rows) => rows.len(),
            Data::Pairwise(matrix) => matrix.len(),
            Data::Graph(graph) => graph.len(),
            Data::Documents(documents) => documents.len(),
            Data::Count(rows) => *rows,
        }
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The table that the input is, or that goes with it.
    pub fn table(&self) -> Option<&Table> {
        self.table.as_ref()
    }

    /// The texts, if the input is one text a row.
    pub fn documents(&self) -> Option<&Documents> {
        if let Data::Documents(documents) = &self.data { Some(documents) } else { None }
    }

    /// The file that the input came from.
    pub fn source(&self) -> Option<&str> {
        self.source.as_deref()
    }

    /// Reads labels from the column of this name or number, or else from the file at this path.
    pub fn find_labels(&self, file_or_column: &str) -> Result<Classes> {
        let path = Path::new(file_or_column);
        match self.table.as_ref().map(|table| (table, table.find(file_or_column))) {
            Some((table, Ok(column))) => table.classes(column),
            Some((_, Err(no_column))) if !path.exists() => {
                Err(Error::input(format!("{no_column}; nor is there a file of that name")))
            }
            _ => ryvas_io::read_labels(path, None, &Default::default()),
        }
    }

    /// The labels that were given, or else those of this column or file, or else the table's last clusters.
    pub fn labels_or(&self, file_or_column: Option<&str>) -> Result<Classes> {
        match (&self.labels, file_or_column, &self.table) {
            (Some(labels), ..) => Ok(labels.clone()),
            (None, Some(name), _) => self.find_labels(name),
            (None, None, Some(table)) => {
                table.classes(table.find("cluster").map_err(|error| self.fault(error))?)
            }
            (None, None, None) => {
                Err(Error::parameter("labels", "is needed: the file of the clusters to judge"))
            }
        }
    }

    /// The table in which to look up the column that `option` names.
    pub(crate) fn table_for(&self, option: &'static str) -> Result<&Table> {
        let problem = "names a column, but the input is not a table; give one beside it with --rows FILE";
        self.table.as_ref().ok_or_else(|| Error::parameter(option, problem))
    }

    /// Where the user finds a row.
    pub(crate) fn locate(&self, row: usize) -> String {
        match (&self.data, &self.table, &self.row_names) {
            (Data::Table, Some(table), _) => table.locate(row),
            (_, _, Some(names)) => format!("row {row} ({})", names.get(row)),
            (Data::Documents(_), ..) => format!("row {row} (line {})", row + 1),
            _ => format!("row {row}"),
        }
    }

    /// Where the user finds the first few of `rows`.
    pub(crate) fn locate_some(&self, rows: &[u32]) -> String {
        crate::text::some_of(rows.iter().map(|&row| self.locate(row as usize)), 5)
    }

    /// An error that names the file.
    pub(crate) fn fault(&self, problem: impl std::fmt::Display) -> Error {
        Error::input(match self.source() {
            Some("-") => format!("standard input: {problem}"),
            Some(source) => format!("{source}: {problem}"),
            None => problem.to_string(),
        })
    }

    /// The table to which results are added: the input's own, or one of row names or numbers.
    pub fn into_table(self) -> Result<Table> {
        let rows = self.len();
        if let Some(table) = self.table {
            return Ok(table);
        }
        let mut table = Table::new(rows);
        match &self.row_names {
            Some(names) => table.push_column("row", names.iter())?,
            None => table.push_column("row", 0..rows)?,
        }
        if let Some(classes) = &self.classes {
            table.push_column("label", classes.iter())?;
        }
        Ok(table)
    }
}

fn tree_rows(tree: &Tree) -> usize {
    tree.leaf_of_row.as_ref().map_or(tree.dendrogram.leaves(), Vec::len)
}

impl From<Table> for Input<'_> {
    fn from(table: Table) -> Self {
        Self { table: Some(table), ..Self::new(Data::Table) }
    }
}

impl From<Documents> for Input<'_> {
    fn from(documents: Documents) -> Self {
        Self::new(Data::Documents(documents))
    }
}

impl From<Tree> for Input<'_> {
    fn from(tree: Tree) -> Self {
        let rows = Self::of_len(tree_rows(&tree));
        Self { row_names: tree.names.clone(), tree: Some(tree), ..rows }
    }
}

impl<'a> From<Rows<'a>> for Input<'a> {
    fn from(rows: Rows<'a>) -> Self {
        Self::new(Data::Rows(rows))
    }
}

impl<'a, T: Real> From<Dense<'a, T>> for Input<'a> {
    fn from(rows: Dense<'a, T>) -> Self {
        Rows::from(rows).into()
    }
}

impl<'a, T: Real> From<Sparse<'a, T>> for Input<'a> {
    fn from(rows: Sparse<'a, T>) -> Self {
        Rows::from(rows).into()
    }
}

impl<'a> From<Pairwise<'a>> for Input<'a> {
    fn from(matrix: Pairwise<'a>) -> Self {
        Self::new(Data::Pairwise(matrix))
    }
}

impl<'a> From<Graph<'a>> for Input<'a> {
    fn from(graph: Graph<'a>) -> Self {
        Self::new(Data::Graph(graph))
    }
}
