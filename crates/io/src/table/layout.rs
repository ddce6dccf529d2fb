//! Where a table starts in a file or sheet that people made, and whether it has a header.

use foldhash::HashSet;
use ryvas_core::{Error, Result};

use super::cell::{is_missing, is_missing_number};
use super::{Table, date, number};
use crate::fault::quoted;
use crate::{DateOrder, DecimalMark};

/// How many rows decide the layout.
pub(super) const HEAD_ROWS: usize = 100;

/// The most rows of titles and remarks above a table, comments apart.
const MAX_TITLES: usize = 20;

pub(super) struct Layout {
    pub(super) names: Vec<String>,
    pub(super) has_header: bool,
    /// The first row of data, among the rows of the head.
    pub(super) first_row: usize,
    pub(super) notices: Vec<String>,
}

pub(super) fn is_number(text: &str) -> bool {
    [DecimalMark::Point, DecimalMark::Comma].into_iter().any(|mark| number::parse(text, mark).is_some())
}

/// Whether text is a bare number, an amount or a date. A word after a number could as well make it a name.
fn is_value(text: &str) -> bool {
    let is_amount =
        |mark| number::parse(text, mark).is_some_and(|(_, unit)| !unit.contains(char::is_alphabetic));
    [DecimalMark::Point, DecimalMark::Comma].into_iter().any(is_amount)
        || [DateOrder::DayFirst, DateOrder::MonthFirst]
            .into_iter()
            .any(|order| date::parse(text, order).is_some())
}

fn filled(row: &[String]) -> usize {
    row.iter().filter(|cell| !cell.is_empty()).count()
}

/// The number of cells up to the last filled one.
fn extent(row: &[String]) -> usize {
    row.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
}

fn median(values: impl Iterator<Item = usize>) -> usize {
    let mut values: Vec<usize> = values.collect();
    values.sort_unstable();
    values.get(values.len() / 2).copied().unwrap_or(0)
}

impl Layout {
    /// Finds the layout from the first rows that are not blank. There must be one, and their cells are trimmed.
    pub(super) fn find(head: &[Vec<String>], header: Option<bool>) -> Result<Self> {
        let is_comment = |row: &[String]| row[0].starts_with('#');
        let comments = head.iter().take_while(|row| is_comment(row)).count();
        let body = &head[if comments < head.len() { comments } else { 0 }..];
        let (usual_length, usual_filled) =
            (median(body.iter().map(Vec::len)), median(body.iter().map(|it| filled(it))));
        // A comment that has the cells of a row is a header such as `#,name` or NumPy's `# x,y`, or is data.
        let is_like_row =
            |row: &[String]| filled(row) >= usual_filled.max(2) && row.len() <= usual_length + 1;
        let mut top = head.len() - body.len();
        if comments == head.len()
            || head[1..comments.max(1)]
                .iter()
                .any(|row| is_like_row(row) && row.iter().any(|it| is_value(it)))
        {
            top = head.iter().position(|row| is_like_row(row)).unwrap_or(0);
        } else if top > 0
            && is_like_row(&head[top - 1])
            && !is_header(&head[top], &head[top + 1..]).unwrap_or(false)
        {
            top -= 1;
        }

        let is_title = |row: &[String]| {
            usual_filled > 1
                && (filled(row) == 1
                    || (filled(row) < usual_filled
                        && (row.len() + 1 < usual_length || 2 * filled(row) <= usual_filled + 1)))
        };
        let titles = head[top..].iter().take(MAX_TITLES).take_while(|row| is_title(row)).count();
        // Sparse rows are titles only above a header. Otherwise they are data with missing cells.
        if let Some((row, below)) = head[top + titles..].split_first()
            && titles > 0
            && !is_index_header(&head[top + titles - 1], below)
            && (head[top].len() == 1 && !is_value(&head[top][0]) && row.iter().any(|cell| !is_number(cell))
                || (header != Some(false) && is_header(row, below).unwrap_or(false)))
        {
            top += titles;
        }

        let has_header = header.map_or_else(|| is_header(&head[top], &head[top + 1..]), Ok)?;
        let mut layout = Self::at(head, top, has_header);
        if top > 0 {
            layout
                .notices
                .push(format!("left out {top} row(s) above the table, from {}", quoted(&head[0].concat())));
        }
        Ok(layout)
    }

    /// The layout of a table whose first row, or header, is `head[top]`.
    pub(super) fn at(head: &[Vec<String>], top: usize, has_header: bool) -> Self {
        let (mut names, below) = (head[top].clone(), &head[top + 1..]);
        let usual_extent = median(below.iter().map(|row| extent(row)));
        if has_header && names[0] == "#" && names.len() == usual_extent + 1 && extent(&names) == names.len() {
            names.remove(0);
        } else if has_header && names.len() + 1 == usual_extent && has_distinct_first_cells(below) {
            names.insert(0, String::new()); // R leaves out the cell above the row names.
        }
        // A trailing delimiter adds no column.
        let widest = below.iter().map(|row| extent(row)).fold(extent(&names), usize::max);
        if has_header || names.len() == widest + 1 {
            names.truncate(widest.max(1));
        }
        if !has_header {
            names = (1..=names.len()).map(|number| format!("column{number}")).collect();
        } else if let Some(name) = names[0].strip_prefix("# ") {
            names[0] = name.into();
        }
        Self { names, has_header, first_row: top + usize::from(has_header), notices: Vec::new() }
    }
}

/// Whether every row starts with a name or a count of its own. One stray long row must not pass for that.
fn has_distinct_first_cells(rows: &[Vec<String>]) -> bool {
    let is_name = |cell: &String| cell.parse::<u64>().is_ok() || !is_number(cell);
    let firsts: HashSet<&String> = rows.iter().map(|row| &row[0]).filter(|cell| is_name(cell)).collect();
    rows.len() > 1 && firsts.len() == rows.len() && rows.iter().all(|row| row.len() == rows[0].len())
}

/// Whether a row is the header of an unnamed index and one column, such as `,x`.
fn is_index_header(row: &[String], below: &[Vec<String>]) -> bool {
    matches!(row, [index, _] if index.is_empty()) && below.iter().all(|row| row.len() == 2)
}

fn is_header(first: &[String], below: &[Vec<String>]) -> Result<bool> {
    // R's header lacks the first cell, so it lines up from the right.
    let shift = usize::from(below.len() > 1 && below.iter().all(|row| extent(row) == first.len() + 1));
    let cells = |column: usize| {
        below.iter().filter_map(move |row| row.get(column + shift)).filter(|it| !is_missing_number(it))
    };
    let holds_values = |column: usize| {
        let (values, all) = cells(column)
            .take(20)
            .fold((0, 0), |(values, all), it| (values + usize::from(is_value(it) || is_number(it)), all + 1));
        2 * values > all
    };
    let (valued, worded): (Vec<usize>, Vec<usize>) =
        (0..first.len()).partition(|&column| holds_values(column));
    let is_like_data = |cell: &str, column: usize| {
        is_value(cell) || (is_number(cell) && !cells(column).all(|it| is_value(it)))
    };
    let above_values = valued.iter().filter(|&&column| !is_missing_number(&first[column]));
    let (numbers, words): (Vec<usize>, Vec<usize>) =
        above_values.partition(|&&column| is_like_data(&first[column], column));
    let recurs = worded.iter().any(|&column| cells(column).any(|cell| *cell == first[column]));
    if numbers.is_empty() {
        let names: Vec<&String> = first.iter().filter(|cell| !cell.is_empty()).collect();
        let are_names = names.iter().all(|name| !is_missing(name) && !is_value(name) && name.len() < 200)
            && names.iter().collect::<HashSet<_>>().len() == names.len();
        return Ok(!words.is_empty() || (are_names && !recurs));
    }

    // Names that are numbers, such as years, wavelengths or pandas' 0, 1, 2, run in order.
    let names: Vec<f64> = numbers.iter().filter_map(|&column| sort_key(&first[column])).collect();
    let is_ordered = names.is_sorted_by(|a, b| a < b) || names.is_sorted_by(|a, b| a > b);
    let are_whole = numbers.iter().all(|&column| first[column].parse::<i64>().is_ok());
    if let Some(&word) = words.first() {
        return match is_ordered && (are_whole || names.len() >= 4) {
            true => Ok(true),
            false => Err(Error::input(format!(
                "the first row has both {} and {} above numbers; say if it names the columns, with --header yes or no",
                quoted(&first[word]),
                quoted(&first[numbers[0]])
            ))),
        };
    }
    let counts_up = are_whole && names.len() > 1 && names.windows(2).all(|pair| pair[1] == pair[0] + 1.0);
    let is_unlike = |&column: &usize| cells(column).any(|cell| cell.parse::<i64>().is_err());
    let are_years = is_ordered
        && are_whole
        && names.len() > 2
        && names.iter().all(|year| (1800.0..2200.0).contains(year));
    let below_are_years =
        || numbers.iter().all(|&it| cells(it).all(|cell| cell.len() == 4 && cell.parse::<u16>().is_ok()));
    let has_index = first[0].is_empty() && below.iter().all(|row| !row[0].is_empty());
    Ok(!recurs
        && ((counts_up
            && names[0] <= 1.0
            && (has_index || (names[0] == 0.0 && numbers.iter().all(is_unlike))))
            || (are_years && !below_are_years())))
}

fn sort_key(value: &str) -> Option<f64> {
    let number =
        [DecimalMark::Point, DecimalMark::Comma].into_iter().find_map(|mark| number::parse(value, mark));
    number
        .map(|(number, _)| number)
        .or_else(|| date::parse(value, DateOrder::DayFirst).map(|micros| micros as f64))
}

impl Table {
    /// Leaves out a last row that starts with "Total", unless that is a value like any other in its column.
    pub(super) fn drop_total_row(&mut self) -> Result<Option<String>> {
        const WORDS: [&str; 4] = ["total", "totals", "grand total", "sum"];
        let Some(block) = self.blocks.last().filter(|_| self.len() > 2 && self.width() > 1) else {
            return Ok(None);
        };
        let (mut totals, mut is_last, mut scratch) = (0, false, String::new());
        self.visit(block, usize::MAX, &mut |row| {
            let first = (0..self.width())
                .map(|column| row.cell(column))
                .find(|cell| !cell.text(&mut scratch).is_empty());
            let word = first.map_or("", |cell| cell.text(&mut scratch)).trim().trim_end_matches(':');
            is_last = WORDS.iter().any(|total| word.eq_ignore_ascii_case(total));
            totals += usize::from(is_last);
            Ok(())
        })?;
        if !is_last || totals > 1 {
            return Ok(None);
        }
        let notice = format!("left out {}, which holds totals", self.locate(self.len() - 1));
        self.blocks.last_mut().into_iter().for_each(|block| block.rows.end -= 1);
        Ok(Some(notice))
    }
}
