//! Files with one cluster or class a row.

use std::path::Path;

use ryvas_core::{Error, MISSING_CATEGORY, NOISE, Real, Result, Rows, match_numeric};

use crate::fault::in_file;
use crate::lines::Text;
use crate::source::Source;
use crate::target::write_rows;
use crate::{
    Cell, Data, Format, ReadOptions, Strings, Table, Target, format, input, write_table, write_vector,
};

/// Each row's class or cluster, as a file or column gives it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Classes {
    /// Each row's position in `names`, or [`NOISE`] where it is missing, `-1` or `noise`.
    pub labels: Vec<i32>,
    /// The classes in sorted order.
    pub names: Strings,
}

impl Table {
    /// A column as classes.
    pub fn classes(&self, column: usize) -> Result<Classes> {
        let categories = self.categories(&[column])?.remove(0);
        let mut names = Strings::default();
        let mut number = |name: &str| {
            if name.parse() == Ok(-1.0) || name.eq_ignore_ascii_case("noise") {
                return NOISE;
            }
            names.push(name);
            names.len() as i32 - 1
        };
        let numbers: Vec<i32> = categories.names.iter().map(&mut number).collect();
        let label = |&code: &u32| if code == MISSING_CATEGORY { NOISE } else { numbers[code as usize] };
        Ok(Classes { labels: categories.codes.iter().map(label).collect(), names })
    }

    /// The only column, or else the last named `cluster`, `part`, `group`, `label` or `class`.
    pub fn label_column(&self) -> Result<usize> {
        let last_named = |name: &str| {
            let is_named = |column: &usize| {
                self.name(*column)
                    .trim_end_matches(|it: char| it.is_ascii_digit() || it == '_')
                    .eq_ignore_ascii_case(name)
            };
            (0..self.width()).rfind(is_named)
        };
        let found = ["cluster", "part", "group", "label", "class"].into_iter().find_map(last_named);
        found.or((self.width() == 1).then_some(0)).ok_or_else(|| {
            Error::input(
                "it has no column named cluster, label or class; name the column that holds the labels",
            )
        })
    }
}

/// Reads labels from a `.npy` vector, from one label a line, or from a column of a table.
///
/// Without a `column`, a table gives its [`Table::label_column`].
pub fn read_labels(path: impl AsRef<Path>, column: Option<&str>, options: &ReadOptions) -> Result<Classes> {
    let path = path.as_ref();
    let read = || {
        let source = Source::open(path)?;
        let has_format = options.format.or(Format::of_signature(&source)).or(Format::of_path(path)).is_some();
        if !has_format && column.is_none() && options.header != Some(true) {
            let text = Text::new(source.clone(), options.encoding.as_deref())?;
            let lines: Vec<&str> = text.all_lines().map(|line| line.str()).collect::<Result<_>>()?;
            let filled = lines.iter().rposition(|line| !line.trim().is_empty()).map_or(0, |last| last + 1);
            let is_table = |first: &&str| first.contains([',', '\t']) && format::extension(path) != "rclass";
            if !lines.first().is_some_and(is_table) {
                return of_cells(lines[..filled].iter().map(|&line| line.into()));
            }
        }
        let format = if has_format { options.format } else { Some(Format::Csv) };
        let input = input::parse(source, path, &ReadOptions { format, read_as: None, ..options.clone() })?;
        match (input.data, input.classes) {
            (Data::Table(table), _) => {
                table.classes(column.map_or_else(|| table.label_column(), |it| table.find(it))?)
            }
            (_, Some(classes)) => of_cells(classes.iter().map(Cell::Text)),
            (Data::Rows(rows), _) if rows.width() == 1 => of_rows(&rows),
            _ => Err(Error::input("it does not hold one label a row")),
        }
    };
    read().map_err(|error| in_file(path, error))
}

fn of_rows(rows: &Rows<'_>) -> Result<Classes> {
    let values: Vec<f64> = match_numeric!(rows,
        dense => dense.values().iter().map(|value| value.to_f64()).collect(),
        sparse => sparse.to_dense()?.values().iter().map(|value| value.to_f64()).collect(),
        other => (0..other.len()).map(|row| f64::from(matches!(other, Rows::Bits(bits) if bits.get(row, 0)))).collect(),
    );
    match values.iter().position(|value| value.fract().abs() > 0.0) {
        Some(row) => {
            Err(Error::Row { row, problem: format!("the label {} is not a whole number", values[row]) })
        }
        None => of_cells(values.into_iter().map(Cell::simplest)),
    }
}

fn of_cells<'a>(cells: impl ExactSizeIterator<Item = Cell<'a>>) -> Result<Classes> {
    if cells.len() == 0 {
        return Err(Error::input("it has no rows"));
    }
    let mut table = Table::new(cells.len());
    table.push_column("label", cells)?;
    table.classes(0)
}

/// Writes labels: bare int32 for `.npy`, one a line for `.part`, and otherwise a table of `row` and `cluster`.
pub fn write_labels(target: &Target, labels: &[i32]) -> Result<()> {
    match target.extension() {
        "npy" => write_vector(target, labels, "cluster"),
        "part" | "ptn" => target.write(|out| {
            write_rows(out, labels.len(), |row, text| {
                text.push_str(itoa::Buffer::new().format(labels[row]));
                text.push('\n');
            })
        }),
        _ if target.holds_table() => {
            let mut table = Table::new(labels.len());
            table.push_column("row", 0..labels.len())?;
            table.push_column("cluster", labels.iter().copied())?;
            write_table(target, &table)
        }
        _ => Err(target.unsuited("labels", ".csv, .tsv, .jsonl, .parquet, .xlsx, .npy or .part")),
    }
}
