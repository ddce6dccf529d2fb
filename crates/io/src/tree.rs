//! Dendrograms in files: SciPy's matrix, JSON and Newick.

mod newick;

use std::path::Path;

use ryvas_core::{Dendrogram, Error, Merge, NOISE, Real, Result, Rows, match_numeric};
use serde::{Deserialize, Serialize};

use crate::fault::{in_file, plain};
use crate::lines::Text;
use crate::source::Source;
use crate::{Data, Format, ReadOptions, Strings, Table, Target, input, write_matrix, write_table};

const FORMAT: &str = "ryvas-tree";
const VERSION: u32 = 1;

/// A dendrogram, and what a file may say about its leaves.
#[derive(Clone, Debug, PartialEq)]
pub struct Tree {
    /// The merges.
    pub dendrogram: Dendrogram,
    /// The name of each row. JSON keeps them, and so does Newick where the leaves are the rows.
    pub names: Option<Strings>,
    /// Each row's leaf or [`NOISE`], where the leaves are groups of rows. Only JSON keeps them.
    pub leaf_of_row: Option<Vec<i32>>,
}

#[derive(Serialize, Deserialize)]
struct Saved<T, N, L> {
    format: String,
    version: u32,
    dendrogram: Option<T>,
    #[serde(skip_serializing_if = "Option::is_none")]
    names: Option<N>,
    #[serde(skip_serializing_if = "Option::is_none")]
    leaf_of_row: Option<L>,
}

impl Tree {
    /// A tree whose leaves are rows without names.
    pub fn new(dendrogram: Dendrogram) -> Self {
        Self { dendrogram, names: None, leaf_of_row: None }
    }

    fn check(&self) -> Result<()> {
        let leaves = self.dendrogram.leaves();
        let rows = self.leaf_of_row.as_ref().map_or(leaves, Vec::len);
        if self.names.as_ref().is_some_and(|names| names.len() != rows) {
            return Err(Error::input(format!("the tree needs one name for each of its {rows} rows")));
        }
        match self.leaf_of_row.iter().flatten().position(|&leaf| leaf != NOISE && leaf as usize >= leaves) {
            Some(row) => {
                Err(Error::Row { row, problem: format!("its leaf is not among the tree's {leaves}") })
            }
            None => Ok(()),
        }
    }
}

/// Writes a tree as JSON (`.json`), Newick (`.nwk`) or SciPy's linkage matrix (`.npy`, or a table).
pub fn write_tree(target: &Target, tree: &Tree) -> Result<()> {
    tree.check()?;
    let Tree { dendrogram, names, leaf_of_row } = tree;
    let merges = dendrogram.merges();
    match target.extension() {
        "json" => target.write(|out| {
            let (dendrogram, names, leaf_of_row) = (Some(dendrogram), names.as_ref(), leaf_of_row.as_ref());
            serde_json::to_writer(
                &mut *out,
                &Saved { format: FORMAT.into(), version: VERSION, dendrogram, names, leaf_of_row },
            )?;
            writeln!(out)
        }),
        "nwk" | "newick" | "tre" | "tree" => {
            let text = newick::format(dendrogram, names.as_ref().filter(|_| leaf_of_row.is_none()));
            target.write(|out| out.write_all(text.as_bytes()))
        }
        "npy" => {
            let row =
                |merge: &Merge| [merge.left.into(), merge.right.into(), merge.height, merge.size.into()];
            write_matrix(target, &merges.iter().flat_map(row).collect::<Vec<f64>>(), 4, None)
        }
        _ if target.holds_table() => {
            let mut table = Table::new(merges.len());
            table.push_column("left", merges.iter().map(|merge| merge.left))?;
            table.push_column("right", merges.iter().map(|merge| merge.right))?;
            table.push_column("height", merges.iter().map(|merge| merge.height))?;
            table.push_column("size", merges.iter().map(|merge| merge.size))?;
            write_table(target, &table)
        }
        _ => Err(target.unsuited("a tree", ".npy, .csv, .json or .nwk")),
    }
}

/// Reads a tree in any format that [`write_tree`] writes.
pub fn read_tree(path: impl AsRef<Path>) -> Result<Tree> {
    let path = path.as_ref();
    Source::open(path).and_then(|source| parse(source, path)).map_err(|error| in_file(path, error))
}

/// As [`read_tree`], from uncompressed bytes in memory.
pub fn read_tree_bytes(bytes: Vec<u8>) -> Result<Tree> {
    parse(bytes.into(), Path::new(""))
}

fn parse(source: Source, path: &Path) -> Result<Tree> {
    let format = Format::of_signature(&source).or(Format::of_path(path)).unwrap_or(Format::Csv);
    if Format::of_signature(&source).is_none() {
        let text = Text::new(source.clone(), None)?;
        let text = text.str(text.start..text.len())?.trim();
        if text.starts_with('{') && !text.starts_with("{\"left\"") {
            return from_json(text);
        }
        if text.starts_with('(') || (text.ends_with(';') && !text.contains('\n')) || text.starts_with("[&") {
            return newick::parse(text);
        }
    }
    let rows = match input::parse(source, path, &ReadOptions { format: Some(format), ..Default::default() })?
        .data
    {
        Data::Table(table) if table.width() == 4 => table.numbers(&[0, 1, 2, 3])?,
        Data::Table(table) if table.width() == 5 && table.names_rows(0)? => table.numbers(&[1, 2, 3, 4])?,
        Data::Rows(rows) => rows,
        _ => return Err(not_a_tree()),
    };
    from_matrix(&rows).map(Tree::new)
}

fn not_a_tree() -> Error {
    Error::input("it is not a tree: that is JSON, Newick, or a matrix of left, right, height and size")
}

fn from_json(text: &str) -> Result<Tree> {
    use serde::de::IgnoredAny as Any;

    let about: Saved<Any, Any, Any> =
        serde_json::from_str(text).map_err(|error| plain(format!("it is not a saved tree: {error}")))?;
    if (about.format.as_str(), about.version) != (FORMAT, VERSION) {
        let (format, version) = (about.format, about.version);
        return Err(Error::input(format!(
            "it is {format} version {version}, and this ryvas reads {FORMAT} version {VERSION}"
        )));
    }
    let Saved { dendrogram, names, leaf_of_row, .. } = serde_json::from_str(text).map_err(plain)?;
    let tree = Tree { dendrogram: dendrogram.ok_or_else(not_a_tree)?, names, leaf_of_row };
    tree.check().map(|()| tree)
}

fn from_matrix(rows: &Rows<'_>) -> Result<Dendrogram> {
    let merge = |(row, values): (usize, [f64; 4])| {
        let whole = |value: f64| Some(value as u32).filter(|&whole| f64::from(whole) == value);
        match (whole(values[0]), whole(values[1]), whole(values[3])) {
            (Some(left), Some(right), Some(size)) => Ok(Merge { left, right, height: values[2], size }),
            _ => Err(Error::Row {
                row,
                problem: "the nodes and the size of a merge must be whole numbers".into(),
            }),
        }
    };
    let values: Vec<[f64; 4]> = match_numeric!(rows,
        dense => dense.values().as_chunks::<4>().0.iter().map(|row| row.map(Real::to_f64)).collect(),
        _ => return Err(not_a_tree()),
        _ => return Err(not_a_tree()),
    );
    if rows.width() != 4 {
        return Err(not_a_tree());
    }
    Dendrogram::new(values.into_iter().enumerate().map(merge).collect::<Result<_>>()?)
}
