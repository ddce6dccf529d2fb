//! What a recipe runs on.

mod files;

use std::path::Path;

use ryvas_core::{Buffer, Dense, Error, Graph, Pairwise, Real, Result, Rows, Sparse};
use ryvas_io::{Classes, Documents, Strings, Table, Tree};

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
    pub(crate) centers: Option<Dense<'a, f64>>,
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
            centers: None,
            labels: None,
            truth: None,
            tree: None,
            holds_sets: false,
            meaning_is_open: false,
            notices: Vec::new(),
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

    /// Adds the centres from which k-means starts, in place of its `init`. Large ones would swell a recipe.
    pub fn with_centers(self, centers: Dense<'a, f64>) -> Self {
        Self { centers: Some(centers), ..self }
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

    /// Passes the input to `each` in runs of about `rows` rows, with the number of each run's first row, so that
    /// many texts, or the cells of a long text file, are never all parsed at once. Any other input is one run.
    pub(crate) fn for_each_batch(
        &self,
        rows: usize,
        mut each: impl FnMut(usize, &Input<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut first = 0;
        let mut pass = |batch: Input<'_>| {
            first += batch.len();
            each(first - batch.len(), &Input { source: self.source.clone(), ..batch })
        };
        match (&self.data, &self.table) {
            (Data::Documents(documents), _) if self.len() > rows => {
                let mut texts = Strings::default();
                for batch in 0..documents.batch_count() {
                    documents.with_batch(batch, |_, batch| batch.iter().for_each(|text| texts.push(text)))?;
                    if texts.len() >= rows || batch + 1 == documents.batch_count() {
                        pass(Documents::from(std::mem::take(&mut texts)).into())?;
                    }
                }
                Ok(())
            }
            (Data::Table, Some(table)) if self.len() > rows => match table.batches(rows) {
                batches if batches.is_empty() => each(0, self),
                batches => batches.into_iter().try_for_each(|batch| pass(batch.into())),
            },
            _ => each(0, self),
        }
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
