//! The columns of a table as numbers, categories and strings.

use std::borrow::Cow;

use ryvas_core::{Buffer, Dense, MISSING_CATEGORY, Real, Result, Rows};
use unicode_normalization::UnicodeNormalization;

use super::cell::{is_missing, is_missing_number};
use super::date::MICROS_PER_DAY;
use super::infer::{MARKS, ORDERS};
use super::stored::{Stored, Vectors};
use super::{Cell, Column, Kind, Table, date, number};
use crate::fault::quoted;
use crate::parallel::{pieces, try_map};
use crate::strings::{Interner, merge_sorted};
use crate::{DecimalMark, Strings};

/// A column as categories.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Categories {
    /// Each row's position in `names`, or [`MISSING_CATEGORY`].
    pub codes: Vec<u32>,
    /// The distinct values, trimmed and sorted: by value if all are numbers.
    pub names: Strings,
}

/// The items of a list such as `[0.5, 1]` or `[0.5 1]`, each a number or not.
pub(super) fn list_items(text: &str) -> Option<impl Iterator<Item = Option<f64>> + Clone> {
    let items = text.trim().strip_prefix('[')?.strip_suffix(']')?.split([',', ' ', '\n', '\r', '\t']);
    Some(
        items
            .filter(|item| !item.is_empty())
            .map(|item| fast_float2::parse(item).ok().or((item == "null").then_some(f64::NAN))),
    )
}

/// Why a cell is no number: its decimal mark or its order of day and month is open, or something else.
enum Unread {
    Other,
    Decimal,
    Order,
}

/// The reading in the chosen way or, where none is chosen, the one on which the ways agree.
fn settle<W: Copy, T: PartialEq>(
    chosen: Option<W>,
    ways: [W; 2],
    read: impl Fn(W) -> Option<T>,
    doubt: Unread,
) -> Result<T, Unread> {
    match chosen.map_or_else(|| ways.map(&read), |way| [read(way), None]) {
        [Some(one), Some(other)] if one != other => Err(doubt),
        [Some(value), _] | [_, Some(value)] => Ok(value),
        [None, None] => Err(Unread::Other),
    }
}

impl Column {
    /// The number of values that a cell gives.
    fn span(&self) -> usize {
        if self.kind == Kind::Vector { self.notation.length.max(1) } else { 1 }
    }

    #[inline]
    fn number(&self, cell: Cell<'_>) -> Result<f64, Unread> {
        let value = match cell {
            Cell::Text(text) | Cell::Json(text) => match fast_float2::parse(text) {
                Ok(value) if self.notation.decimal == Some(DecimalMark::Point) => value,
                _ => self.written_number(text.trim())?,
            },
            Cell::Empty => f64::NAN,
            Cell::Bool(value) => value.into(),
            Cell::Integer(value) => value as f64,
            Cell::Float32(value) => value.into(),
            Cell::Float(value) => value,
            Cell::Date(days) if self.kind != Kind::Number => days.into(),
            Cell::Timestamp(micros) if self.kind != Kind::Number => micros as f64 / MICROS_PER_DAY as f64,
            _ => return Err(Unread::Other),
        };
        let is_stray = self.kind == Kind::Date && self.is_bare_number(cell);
        if value.is_infinite() || is_stray { Err(Unread::Other) } else { Ok(value) }
    }

    /// A spreadsheet's serial number among dates would count from another day.
    fn is_bare_number(&self, cell: Cell<'_>) -> bool {
        match cell {
            Cell::Text(text) => text.trim().parse::<f64>().is_ok_and(f64::is_finite),
            _ => matches!(cell, Cell::Integer(_) | Cell::Float(_)),
        }
    }

    fn written_number(&self, text: &str) -> Result<f64, Unread> {
        let notation = &self.notation;
        let value = if self.kind == Kind::Date {
            let micros = settle(notation.order, ORDERS, |order| date::parse(text, order), Unread::Order);
            micros.map(|micros| micros as f64 / MICROS_PER_DAY as f64)
        } else {
            let read = |mark| {
                number::parse(text, mark).filter(|(_, unit)| unit.is_empty() || *unit == notation.unit)
            };
            settle(notation.decimal, MARKS, read, Unread::Decimal).map(|(value, _)| value)
        };
        match value {
            Err(Unread::Other) if is_missing_number(text) => Ok(f64::NAN),
            Err(Unread::Other) if self.kind != Kind::Date && text.len() <= 5 => {
                text.to_ascii_lowercase().parse::<bool>().map(f64::from).map_err(|_| Unread::Other)
            }
            other => other,
        }
    }

    fn fill_vector(&self, cell: Cell<'_>, out: &mut [f64]) -> Result<(), Unread> {
        let mut fill = |items: &mut dyn Iterator<Item = Option<f64>>| {
            out.iter_mut().try_for_each(|out| items.next().flatten().map(|item| *out = item))?;
            items.next().is_none().then_some(())
        };
        let filled = match cell {
            Cell::Vector32(values) => fill(&mut values.iter().map(|&value| Some(value.into()))),
            Cell::Vector(values) => fill(&mut values.iter().copied().map(Some)),
            Cell::Text(text) | Cell::Json(text) if !is_missing_number(text.trim()) => {
                list_items(text).and_then(|mut items| fill(&mut items))
            }
            Cell::Empty | Cell::Text(_) => fill(&mut std::iter::repeat_n(Some(f64::NAN), self.span())),
            _ => None,
        };
        filled.ok_or(Unread::Other)
    }

    fn explain(&self, cell: Cell<'_>, why: Unread) -> String {
        let value = quoted(cell.to_string());
        match (why, self.kind) {
            (Unread::Decimal, _) => format!(
                "{value} could have a fraction or be in thousands; pass --decimal point or --decimal comma"
            ),
            (Unread::Order, _) => format!(
                "{value} could start with the day or the month; pass --dates day-first or --dates month-first"
            ),
            (_, Kind::Date) => {
                format!("{value} is not a date like the others; mend the cell, or --ignore the column")
            }
            (_, Kind::Vector) => format!("{value} is not a list of {} numbers; mend the cell", self.span()),
            _ => format!(
                "{value} is not a finite number like the others; mend the cell, --ignore the column, or make it a \
                 category with --types"
            ),
        }
    }
}

impl Table {
    /// These columns as dense rows, a vector giving several and a date its days since 1970. Missing cells are NaN.
    ///
    /// The rows are in double precision, but for one column of single-precision vectors, which is not copied.
    pub fn numbers(&self, columns: &[usize]) -> Result<Rows<'static>> {
        fn shared<T: Real>(lists: &Vectors<T>) -> Result<Rows<'static>> {
            Ok(Dense::new(Buffer::Shared(lists.values.clone()), lists.width)?.into())
        }
        if let [column] = columns {
            match (column + self.stored.len()).checked_sub(self.width()).map(|at| &self.stored[at]) {
                Some(Stored::Vectors32(lists)) => return shared(lists),
                Some(Stored::Vectors(lists)) => return shared(lists),
                _ => {}
            }
        }
        let chosen: Vec<(usize, &Column)> =
            columns.iter().map(|&column| (column, &self.columns[column])).collect();
        let width: usize = chosen.iter().map(|(_, column)| column.span()).sum();
        self.check_cell_count(width)?;
        let mut values = vec![0.0; self.len() * width];
        let outs = pieces(&mut values, self.blocks.iter().map(|block| block.rows.len() * width));
        try_map(self.blocks.iter().zip(outs), |(block, out)| {
            let mut at = 0;
            self.visit(block, usize::MAX, &mut |row| {
                for &(number, column) in &chosen {
                    let cell = row.cell(number);
                    let read = match column.kind {
                        Kind::Vector => column.fill_vector(cell, &mut out[at..at + column.span()]),
                        _ => column.number(cell).map(|value| out[at] = value),
                    };
                    read.map_err(|why| self.cell_fault(row.number, number, column.explain(cell, why)))?;
                    at += column.span();
                }
                Ok(())
            })
        })?;
        Ok(Dense::new(values, width)?.into())
    }

    /// Refuses one long list above many missing ones, which would take far more memory than the file.
    fn check_cell_count(&self, width: usize) -> Result<()> {
        let text_bytes = self.delimited.as_ref().map_or(0, |delimited| delimited.text.len());
        let held: usize = self.stored.iter().map(Stored::size).sum();
        crate::limits::check_cells(self.len(), width, text_bytes + held)
            .map_err(|error| crate::fault::in_file(&self.path, error))
    }

    /// The name of each column that [`Table::numbers`] gives.
    pub fn feature_names(&self, columns: &[usize]) -> Vec<String> {
        let names = |column: &Column| -> Vec<String> {
            match column.kind {
                Kind::Vector => (0..column.span()).map(|at| format!("{}[{at}]", column.name)).collect(),
                _ => vec![column.name.clone()],
            }
        };
        columns.iter().flat_map(|&column| names(&self.columns[column])).collect()
    }

    /// These columns as categories, whatever their kind. `true` and `false` may be in any letter case.
    pub fn categories(&self, columns: &[usize]) -> Result<Vec<Categories>> {
        self.codes(columns, |text| match text {
            "TRUE" | "True" => Some("true".into()),
            "FALSE" | "False" => Some("false".into()),
            _ if is_missing(text) => None,
            _ if text.is_ascii() => Some(text.into()),
            _ => Some(text.nfc().collect::<String>().into()),
        })
    }

    /// Numbers the names that `name` makes of the trimmed cells.
    pub(crate) fn codes(
        &self,
        columns: &[usize],
        name: fn(&str) -> Option<Cow<'_, str>>,
    ) -> Result<Vec<Categories>> {
        let parts = try_map(&self.blocks, |block| {
            let mut parts: Vec<(Interner, Vec<u32>)> = columns.iter().map(|_| Default::default()).collect();
            let mut scratch = String::new();
            self.visit(block, usize::MAX, &mut |row| {
                for ((interner, codes), &column) in parts.iter_mut().zip(columns) {
                    let name = name(row.cell(column).text(&mut scratch).trim());
                    codes.push(name.map_or(MISSING_CATEGORY, |name| interner.code(&name)));
                }
                Ok(())
            })?;
            Ok(parts
                .into_iter()
                .map(|(names, codes)| Categories { codes, names: names.finish() })
                .collect::<Vec<_>>())
        })?;
        try_map(0..columns.len(), |at| {
            let (names, places) = merge_sorted(&parts.iter().map(|part| &part[at].names).collect::<Vec<_>>());
            let mut codes = Vec::with_capacity(self.len());
            for (part, places) in parts.iter().zip(&places) {
                codes.extend(
                    part[at]
                        .codes
                        .iter()
                        .map(|&code| *places.get(code as usize).unwrap_or(&MISSING_CATEGORY)),
                );
            }
            Ok(Categories { codes, names })
        })
    }

    /// A column's cells as text, untrimmed.
    pub fn strings(&self, column: usize) -> Result<Strings> {
        let mut all = Strings::default();
        let of_block = |block: usize| {
            let (mut strings, mut scratch) = (Strings::default(), String::new());
            self.visit(&self.blocks[block], usize::MAX, &mut |row| {
                strings.push(row.cell(column).text(&mut scratch));
                Ok(())
            })?;
            Ok(strings)
        };
        crate::parallel::stream(self.blocks.len(), of_block, |strings| {
            all.extend(strings.iter());
            Ok(())
        })?;
        Ok(all)
    }

    /// Whether a column only names the rows: text that hardly repeats, an unnamed index, or a counting `id`.
    pub fn names_rows(&self, column: usize) -> Result<bool> {
        let Column { name, kind, looks_distinct, .. } = &self.columns[column];
        let lower = name.to_lowercase();
        let last_word = lower.rsplit([' ', '_', '-', '.']).find(|word| !word.is_empty()).unwrap_or_default();
        let is_called_id = ["id", "idx", "key", "uuid"].contains(&last_word)
            || name.ends_with("Id")
            || (name.ends_with("ID") && name.contains(char::is_lowercase))
            || ["index", "row", "rownames", "no", "no.", "nr", "#", "__index_level_0__"].contains(&&*lower);
        let is_index = self.has_header && column == 0 && (name.is_empty() || lower.starts_with("unnamed"));
        let may_count = column == 0 && self.width() > 2 && self.len() >= 50;
        match kind {
            _ if is_index || !looks_distinct => Ok(is_index),
            Kind::Category | Kind::Text => {
                let distinct = self.categories(&[column])?[0].names.len();
                Ok(self.len() > 1 && 20 * distinct >= 19 * self.len())
            }
            Kind::Number if is_called_id || may_count => {
                let is_whole =
                    |cell: &String| cell.trim().parse::<f64>().is_ok_and(|value| value.fract() == 0.0);
                if !self.head(2)?.iter().all(|row| is_whole(&row[column])) {
                    return Ok(false);
                }
                let Ok(Rows::Dense64(values)) = self.numbers(&[column]) else { return Ok(is_called_id) };
                let values = values.values();
                let counts = values.first().is_some_and(|&first| first == 0.0 || first == 1.0)
                    && values.windows(2).all(|pair| pair[1] == pair[0] + 1.0);
                Ok(counts
                    || (is_called_id && values.iter().all(|value| value.is_nan() || value.fract() == 0.0)))
            }
            _ => Ok(false),
        }
    }
}
