//! Where a table starts in a file or sheet that people made, and whether it has a header.

use foldhash::HashSet;
use ryvas_core::Result;

use super::Table;
use super::cell::is_missing_number;
use super::header::{is_header, is_number, is_value};
use crate::fault::quoted;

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

fn filled(row: &[String]) -> usize {
    row.iter().filter(|cell| !cell.is_empty()).count()
}

/// The number of cells up to the last filled one.
pub(super) fn extent(row: &[String]) -> usize {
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
        let top = after_titles(head, after_comments(head), header);
        let has_header = header.map_or_else(|| is_header(&head[top], &head[top + 1..]), Ok)?;
        let mut layout = Self::at(head, top, has_header);
        if top > 0 {
            layout
                .notices
                .push(format!("left out {top} row(s) above the table, from {}", quoted(head[0].concat())));
        }
        if header.is_none() && !has_header && !head[top].iter().any(|cell| is_value(cell)) {
            layout
                .notices
                .push("the first row is read as data; if it names the columns, pass --header yes".into());
        }
        // Units under the header are stray words, and so an error, unless all are dashes.
        if let Some(second) = head.get(layout.first_row).filter(|_| has_header)
            && second.iter().all(|cell| is_missing_number(cell))
        {
            layout.notices.push("the row under the header has only marks for missing values".into());
        }
        Ok(layout)
    }

    /// The layout of a table whose first row, or header, is `head[top]`.
    pub(super) fn at(head: &[Vec<String>], top: usize, has_header: bool) -> Self {
        let (mut names, below) = (head[top].clone(), &head[top + 1..]);
        let usual_extent = median(below.iter().map(|row| extent(row)));
        if has_header
            && names[0] == "#"
            && names.len() == usual_extent.max(1) + 1
            && extent(&names) == names.len()
        {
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

/// The first row after the comments at the top.
///
/// A row that starts with `#` but has the cells of a row may be data, or a header such as NumPy's `# x,y`.
fn after_comments(head: &[Vec<String>]) -> usize {
    let (marked, body) = head.split_at(head.iter().take_while(|row| row[0].starts_with('#')).count());
    let usual = Usual::of(if body.is_empty() { head } else { body });
    let is_like_row = |row: &Vec<String>| filled(row) >= usual.filled.max(2) && row.len() <= usual.length + 1;
    let is_data = |row: &Vec<String>| is_like_row(row) && row.iter().any(|cell| is_value(cell));
    match body.split_first() {
        Some((first, below)) if !marked.iter().skip(1).any(is_data) => {
            let ends_in_header =
                marked.last().is_some_and(is_like_row) && !is_header(first, below).unwrap_or(false);
            marked.len() - usize::from(ends_in_header)
        }
        _ => head.iter().position(is_like_row).unwrap_or(0),
    }
}

/// The first row after any titles from `top` on.
///
/// Rows with few cells are titles only above a header. Otherwise they are data with missing cells.
fn after_titles(head: &[Vec<String>], top: usize, header: Option<bool>) -> usize {
    let usual = Usual::of(&head[top..]);
    let is_sparse = |row: &[String]| row.len() + 1 < usual.length || 2 * filled(row) <= usual.filled + 1;
    let is_title = |row: &&Vec<String>| filled(row) < usual.filled && is_sparse(row);
    let (titles, table) =
        head[top..].split_at(head[top..].iter().take(MAX_TITLES).take_while(is_title).count());
    let (Some(last), [first, below @ ..]) = (titles.last(), table) else { return top };
    let are_sentences =
        titles.iter().all(|row| matches!(&row[..], [only] if only.contains(' ') && !is_value(only)));
    let is_above_header = header != Some(false) && is_header(first, below).unwrap_or(false);
    if (are_sentences || is_above_header) && !is_index_header(last, below) { top + titles.len() } else { top }
}

/// The median number of cells in a row, and of filled ones.
struct Usual {
    length: usize,
    filled: usize,
}

impl Usual {
    fn of(rows: &[Vec<String>]) -> Self {
        Self { length: median(rows.iter().map(Vec::len)), filled: median(rows.iter().map(|row| filled(row))) }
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
