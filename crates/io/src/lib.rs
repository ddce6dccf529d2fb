//! Files to rows and back, and text to terms.
//!
//! [`read`] takes a table, matrix, graph or set of documents in any [`Format`]. A [`Table`] keeps its cells as
//! they were, so that it can be written back with more columns. Every writer takes a [`Target`], and its file
//! appears whole or not at all.
//!
//! ```
//! use ryvas_io::{Data, Kind, ReadOptions, Target, read, write_table};
//!
//! # let folder = tempfile::tempdir()?;
//! # let (path, output) = (folder.path().join("shops.csv"), folder.path().join("clusters.csv"));
//! std::fs::write(&path, "zip;sales\n00120;1.204,50\n33100;98,25\n")?;
//! let Data::Table(mut table) = read(&path, &ReadOptions::default())?.data else { unreachable!() };
//! assert_eq!((table.kind(0), table.kind(1)), (Kind::Category, Kind::Number));
//! assert_eq!(table.numbers(&[table.find("Sales")?])?.len(), 2);
//!
//! table.push_column("cluster", [0, 1])?;
//! write_table(&Target::new(&output, &[&path])?, &table)?;
//! assert_eq!(std::fs::read_to_string(&output)?, "zip,sales,cluster\n00120,\"1.204,50\",0\n33100,\"98,25\",1\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The default features `parquet` and `workbook` add Parquet and Excel files.

mod fault;
mod folder;
mod format;
mod graph;
mod input;
mod labels;
mod limits;
mod lines;
mod matrix;
mod options;
mod parallel;
mod proximity;
mod source;
mod strings;
mod table;
mod target;
mod text;
mod tree;

pub use graph::write_graph;
pub use input::{Data, Input, read, read_bytes};
pub use labels::{Classes, read_labels, write_labels};
pub use matrix::{Element, write_matrix, write_vector};
pub use options::{DateOrder, DecimalMark, Delimiter, Format, ReadAs, ReadOptions};
pub use ryvas_core::{Dendrogram, Error, Graph, MISSING_CATEGORY, Meaning, Pairwise, Result, Rows, Sparse};
pub use strings::Strings;
pub use table::{Categories, Cell, Kind, Table, write_kept_rows, write_table};
pub use target::Target;
pub use text::{Documents, Terms, Vocabulary, for_each_word, word_hashes};
pub use tree::{Tree, read_tree, read_tree_bytes, write_tree};
