use std::path::Path;

use ryvas_core::{Error, Graph, Pairwise, Result, Rows};

use crate::fault::in_file;
use crate::lines::Text;
use crate::source::Source;
use crate::{Documents, Format, ReadOptions, Strings, Table, folder, graph, matrix, proximity, table, text};

/// What a file holds.
#[derive(Debug)]
pub enum Data {
    /// Named columns of any type.
    Table(Table),
    /// Dense, sparse or bit rows.
    Rows(Rows<'static>),
    /// A full matrix of distances or similarities.
    Pairwise(Pairwise<'static>),
    /// A graph, or a sparse matrix of distances or similarities.
    Graph(Graph<'static>),
    /// Texts.
    Documents(Documents),
}

impl Data {
    /// The number of rows, vertices or documents.
    pub fn len(&self) -> usize {
        match self {
            Self::Table(table) => table.len(),
            Self::Rows(rows) => rows.len(),
            Self::Pairwise(matrix) => matrix.len(),
            Self::Graph(graph) => graph.len(),
            Self::Documents(documents) => documents.len(),
        }
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

/// A file's data, and what it says about them.
#[derive(Debug)]
pub struct Input {
    /// The data.
    pub data: Data,
    /// The format that they were in.
    pub format: Format,
    /// The name of each row or vertex, where data other than a table have them.
    pub row_names: Option<Strings>,
    /// The term or item that each column of rows stands for.
    pub column_names: Option<Strings>,
    /// The class that the file gives each row, apart from its features.
    pub classes: Option<Strings>,
    /// Whether a graph's weights were taken for similarities only because nothing said what they are.
    pub meaning_is_open: bool,
    /// What was assumed or left out, for the user to see.
    pub notices: Vec<String>,
}

impl Input {
    pub(crate) fn new(data: Data, format: Format) -> Self {
        let (row_names, column_names, classes) = (None, None, None);
        Self { data, format, row_names, column_names, classes, meaning_is_open: false, notices: Vec::new() }
    }

    pub(crate) fn of_rows(rows: impl Into<Rows<'static>>, format: Format) -> Self {
        Self::new(Data::Rows(rows.into()), format)
    }
}

/// Reads a file, standard input (`-`), or a folder of shards or documents.
///
/// Large files are mapped into memory, so they must not change while the result is in use.
pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Input> {
    let path = path.as_ref();
    let input = match path.is_dir() {
        true => folder::read(path, options).and_then(|input| proximity::interpret(input, options)),
        false => Source::open(path).and_then(|source| interpreted(source, path, options)),
    };
    finish(input, path)
}

/// As [`read`], from uncompressed bytes in memory. The `name` implies the format, and appears in errors.
pub fn read_bytes(bytes: Vec<u8>, name: impl AsRef<Path>, options: &ReadOptions) -> Result<Input> {
    finish(interpreted(bytes.into(), name.as_ref(), options), name.as_ref())
}

fn finish(input: Result<Input>, path: &Path) -> Result<Input> {
    let mut input = input.map_err(|error| match error {
        Error::Parameter { .. } => error,
        _ => in_file(path, error),
    })?;
    if input.data.is_empty() {
        return Err(in_file(path, "it has no rows"));
    }
    if let Data::Table(table) = &mut input.data {
        table.set_path(path);
    }
    Ok(input)
}

fn interpreted(source: Source, path: &Path, options: &ReadOptions) -> Result<Input> {
    let mut input = parse(source.clone(), path, options);
    if options.header.is_none() && proximity::wants_matrix(options) {
        // Names that are numbers look like data, but only one reading makes the matrix square.
        let is_square = |input: &Result<Input>| input.as_ref().is_ok_and(proximity::is_square);
        for header in [true, false] {
            if !is_square(&input) {
                let other =
                    parse(source.clone(), path, &ReadOptions { header: Some(header), ..options.clone() });
                input = if is_square(&other) { other } else { input };
            }
        }
    }
    proximity::interpret(input?, options)
}

/// Reads the data as the format has them, whatever they stand for.
pub(crate) fn parse(source: Source, path: &Path, options: &ReadOptions) -> Result<Input> {
    if source.is_empty() {
        return Err(Error::input("it is empty"));
    }
    let text = || Text::new(source.clone(), options.encoding.as_deref());
    let is_binary =
        |format: &Format| matches!(format, Format::Npy | Format::Npz | Format::Parquet | Format::Xlsx);
    let known = options.format.or(Format::of_signature(&source)).or(Format::of_path(path).filter(is_binary));
    match known {
        Some(Format::Npy) => matrix::npy::read(&source).map(|rows| Input::of_rows(rows, Format::Npy)),
        Some(Format::Npz) => matrix::npz::read(&source).map(|rows| Input::of_rows(rows, Format::Npz)),
        #[cfg(feature = "parquet")]
        Some(Format::Parquet) => table::parquet::read(source, options),
        #[cfg(feature = "workbook")]
        Some(Format::Xlsx) => table::workbook::read(&source, options),
        Some(format) => parse_text(text()?, format, path, options),
        None => text().and_then(|text| {
            let format = Format::of_text(&text, path, options);
            parse_text(text, format, path, options)
        }),
    }
}

fn parse_text(text: Text, format: Format, path: &Path, options: &ReadOptions) -> Result<Input> {
    let head = &text.source[..text.len().min(512)];
    if head.iter().filter(|&&byte| byte == 0).count() > head.len().min(32) / 8 || head.starts_with(b"MATLAB")
    {
        return Err(Error::input(
            "it is not text in UTF-8, nor a binary format that ryvas reads (.npy, .npz, .parquet, .xlsx); \
             for UTF-16 without a byte-order mark, pass --encoding utf-16",
        ));
    }
    match format {
        Format::Csv | Format::Tsv => table::delimited::read(text, format, options),
        Format::Jsonl => table::jsonl::read(&text, options),
        Format::Arff => table::arff::read(&text, options),
        Format::Mtx => matrix::market::read(&text, options),
        Format::Svmlight => matrix::svmlight::read(&text),
        Format::Cluto => matrix::cluto::read(&text, path),
        Format::Fps => matrix::fps::read(&text),
        Format::Metis => graph::metis::read(&text, options),
        Format::Edges => graph::edges::read(text, options),
        Format::Baskets => text::baskets::read(text, options),
        Format::Text => Ok(Input::new(Data::Documents(Documents::of_lines(text)?), format)),
        Format::Npy | Format::Npz | Format::Parquet | Format::Xlsx => Err(not_built_in(format)),
    }
}

pub(crate) fn not_built_in(format: Format) -> Error {
    Error::input(format!(
        "this build of ryvas leaves out the {format} format; build it with default features"
    ))
}
