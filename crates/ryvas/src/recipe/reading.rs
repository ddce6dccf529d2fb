use std::path::{Path, PathBuf};

use ryvas_core::{Error, Meaning, Result};
use ryvas_io::{Data, DateOrder, DecimalMark, Delimiter, Format, ReadAs, ReadOptions, Table};
use serde::{Deserialize, Serialize};

use super::is_default;
use crate::methods::Takes;

/// What a file leaves open. Data that are already in memory need none of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Reading {
    /// The format, where the file's name does not give it.
    pub format: Option<Format>,
    /// Whether the numbers are rows, a matrix of all pairs, or a graph.
    #[serde(rename = "as")]
    pub read_as: Option<ReadAs>,
    /// What a graph's weights are.
    pub edges: Option<Edges>,
    /// Whether the edges of an edge list run one way only.
    #[serde(skip_serializing_if = "is_default")]
    pub directed: bool,
    /// Whether a table's first row names its columns.
    pub header: Option<bool>,
    /// What separates a table's cells.
    pub delimiter: Option<Delimiter>,
    /// The text encoding, if not UTF-8 or marked in the file.
    pub encoding: Option<String>,
    /// A workbook's sheet, by name or by number from 1.
    pub sheet: Option<String>,
    /// The decimal mark.
    pub decimal: Option<DecimalMark>,
    /// Whether dates start with the day or the month.
    pub dates: Option<DateOrder>,
    /// A table of names or text that goes with an input of bare rows.
    pub rows: Option<PathBuf>,
}

/// What the weights of a graph are, where its file does not say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Edges {
    /// Smaller is closer.
    Distances,
    /// Greater is closer.
    Similarities,
}

impl Reading {
    pub(crate) fn options(&self, takes: Takes) -> ReadOptions {
        ReadOptions {
            format: self.format,
            plain_text: match takes {
                Takes::Categories => Some(Format::Baskets),
                Takes::Sets => Some(Format::Text),
                Takes::Graph => Some(Format::Edges),
                Takes::Distances | Takes::Numbers => None,
            },
            read_as: self.read_as.or((takes == Takes::Graph).then_some(ReadAs::Graph)),
            edges: self.edges.map(|edges| match edges {
                Edges::Distances => Meaning::Distance,
                Edges::Similarities => Meaning::Similarity,
            }),
            directed: self.directed,
            ..self.table_options()
        }
    }

    /// The options that concern any table.
    pub fn table_options(&self) -> ReadOptions {
        ReadOptions {
            header: self.header,
            delimiter: self.delimiter,
            encoding: self.encoding.clone(),
            sheet: self.sheet.clone(),
            decimal: self.decimal,
            dates: self.dates,
            ..ReadOptions::default()
        }
    }

    /// Reads the file of `rows`: a table, or one name or text a line.
    pub(crate) fn side_table(&self, path: &Path) -> Result<Table> {
        match ryvas_io::read(path, &self.table_options())?.data {
            Data::Table(table) => Ok(table),
            Data::Documents(lines) => {
                let lines = (0..lines.len()).map(|row| lines.get(row)).collect::<Result<Vec<_>>>()?;
                let mut table = Table::new(lines.len());
                table.push_column("text", lines.iter().map(|line| &**line))?;
                Ok(table)
            }
            _ => Err(Error::parameter("rows", format!("needs a table, and {} is none", path.display()))),
        }
    }
}
