//! Excel workbooks.

use std::io::{self, Cursor};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use chrono::NaiveDate;
use rust_xlsxwriter::{DocProperties, ExcelDateTime, Format as Style, Workbook, Worksheet, XlsxError};
use ryvas_core::{Error, Result};

use super::date::MICROS_PER_DAY;
use super::layout::{HEAD_ROWS, Layout};
use super::stored::Stored;
use super::{Cell, Origin, Row, Table};
use crate::fault::{catching, damaged, in_file, plain, quoted};
use crate::limits::check_cells;
use crate::matrix::npz::open_archive;
use crate::{Format, Input, ReadOptions, Target};

/// The size of a sheet.
const SHEET_ROWS: usize = 1 << 20;
const SHEET_COLUMNS: usize = 1 << 14;

/// Excel's number of 1970-01-01, and its first day after the 29 February 1900 that never was.
const EPOCH: f64 = 25_569.0;
const FIRST_TRUE_DAY: f64 = 61.0;

/// The filled cells of a sheet, row after row.
#[derive(Default)]
struct Sheet {
    cells: Stored,
    /// The row and column of each cell, and its position in `cells`.
    places: Vec<(u32, u32, usize)>,
}

pub(crate) fn read(bytes: &[u8], options: &ReadOptions) -> Result<Input> {
    if bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        return Err(Error::input("it has a password or is in the old .xls format; save it as a plain .xlsx"));
    }
    open_archive(bytes)?;
    let (sheet, mut notices) = catching(|| choose_sheet(bytes, options.sheet.as_deref()))?;
    let rows: Vec<_> = sheet.rows().collect();
    let first_column =
        sheet.places.iter().map(|place| place.1).min().ok_or_else(|| Error::input("it has no rows"))?;
    let width = sheet.places.iter().map(|place| (place.1 - first_column) as usize + 1).max().unwrap_or(0);
    check_cells(rows.len(), width, sheet.places.len())?;
    let as_text = |row: &&[(u32, u32, usize)]| {
        let mut texts = vec![String::new(); width];
        row.iter().for_each(|&(_, column, at)| {
            texts[(column - first_column) as usize] = sheet.cells.get(at).to_string().trim().into()
        });
        texts
    };
    let layout = Layout::find(&rows.iter().take(HEAD_ROWS).map(as_text).collect::<Vec<_>>(), options.header)?;

    let (rows, mut columns) = (&rows[layout.first_row..], vec![Stored::default(); width]);
    for (number, row) in rows.iter().enumerate() {
        for &(_, column, at) in *row {
            let cells = &mut columns[(column - first_column) as usize];
            cells.pad_to(number);
            cells.push(sheet.cells.get(at));
        }
    }
    columns.truncate(
        columns.iter().rposition(|cells| cells.len() > 0).map_or(0, |last| last + 1).max(layout.names.len()),
    );
    columns.iter_mut().for_each(|cells| cells.pad_to(rows.len()));
    let names = layout.names.into_iter().chain(std::iter::repeat(String::new()));
    let origin = Origin::Sheet(rows.iter().map(|row| row[0].0.saturating_add(1)).collect());
    let mut table = Table {
        origin,
        has_header: layout.has_header,
        ..Table::of_stored(rows.len(), names.zip(columns).collect())
    };
    notices.extend(layout.notices.into_iter().chain(table.drop_total_row()?));
    table.into_input(Format::Xlsx, options, notices)
}

/// The sheet that is wanted, or else the first that holds a table rather than a few notes.
fn choose_sheet(bytes: &[u8], wanted: Option<&str>) -> Result<(Sheet, Vec<String>)> {
    let mut book = Xlsx::new(Cursor::new(bytes))
        .map_err(|error| plain(format!("it is not a sound .xlsx workbook ({error})")))?;
    let all = book.sheet_names();
    if let Some(wanted) = wanted {
        let by_number = || all.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
        let name = all.iter().find(|name| name.to_lowercase() == wanted.to_lowercase()).or_else(by_number);
        let problem =
            || plain(format!("there is no sheet {}; the sheets are {}", quoted(wanted), all.join(", ")));
        return Ok((Sheet::read(&mut book, name.ok_or_else(problem)?)?, Vec::new()));
    }
    let shown = book
        .sheets_metadata()
        .iter()
        .filter(|it| it.typ == SheetType::WorkSheet && it.visible == SheetVisible::Visible);
    let shown: Vec<String> = shown.map(|sheet| sheet.name.clone()).collect();
    let (mut best, mut best_name) = (Sheet::default(), "");
    for name in &shown {
        let sheet = Sheet::read(&mut book, name)?;
        let is_table = sheet.rows().filter(|row| row.len() > 1).nth(5).is_some();
        if is_table || sheet.places.len() > best.places.len() {
            (best, best_name) = (sheet, name);
        }
        if is_table {
            break;
        }
    }
    let notice = format!("read the sheet {}; --sheet chooses among {}", quoted(best_name), shown.join(", "));
    Ok((best, Vec::from_iter((shown.len() > 1).then_some(notice))))
}

impl Sheet {
    fn read(book: &mut Xlsx<Cursor<&[u8]>>, name: &str) -> Result<Self> {
        let (mut sheet, mut reader) = (Self::default(), book.worksheet_cells_reader(name).map_err(damaged)?);
        while let Some(found) = reader.next_cell().map_err(damaged)? {
            let (row, column) = found.get_position();
            if row as usize >= SHEET_ROWS || column as usize >= SHEET_COLUMNS {
                return Err(damaged("a cell lies outside the sheet"));
            }
            let mut scratch = String::new();
            match cell(found.get_value(), &mut scratch) {
                Cell::Empty => {}
                Cell::Text(text) if text.trim().is_empty() => {}
                cell => {
                    sheet.places.push((row, column, sheet.cells.len()));
                    sheet.cells.push(cell);
                }
            }
        }
        sheet.places.sort_unstable();
        sheet.places.dedup_by_key(|place| (place.0, place.1));
        Ok(sheet)
    }

    fn rows(&self) -> impl Iterator<Item = &[(u32, u32, usize)]> {
        self.places.chunk_by(|a, b| a.0 == b.0)
    }
}

fn cell<'a>(value: &'a DataRef<'_>, scratch: &'a mut String) -> Cell<'a> {
    match value {
        DataRef::Empty => Cell::Empty,
        DataRef::Int(value) => Cell::Integer(*value),
        DataRef::Float(value) => Cell::simplest(*value),
        DataRef::Bool(value) => Cell::Bool(*value),
        DataRef::SharedString(text) => Cell::Text(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => Cell::Text(text),
        DataRef::DateTime(time) if time.is_datetime() && (1.0..3e6).contains(&time.as_f64()) => {
            let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
            let date = NaiveDate::from_ymd_opt(year.into(), month.into(), day.into());
            let millis = ((i64::from(hour) * 60 + i64::from(minute)) * 60 + i64::from(second)) * 1000
                + i64::from(milli);
            match date.map(|date| date.to_epoch_days()) {
                Some(days) if millis == 0 => Cell::Date(days),
                Some(days) => Cell::Timestamp(i64::from(days) * MICROS_PER_DAY + millis * 1000),
                None => Cell::Float(time.as_f64()),
            }
        }
        DataRef::DateTime(duration) => Cell::Float(duration.as_f64()),
        DataRef::Error(error) => {
            *scratch = error.to_string();
            Cell::Text(scratch)
        }
    }
}

pub(super) fn write(target: &Target, table: &Table, keep: Option<&[bool]>) -> Result<()> {
    let rows = keep.map_or(table.len(), |keep| keep.iter().filter(|&&kept| kept).count());
    if rows >= SHEET_ROWS || table.width() > SHEET_COLUMNS {
        let problem =
            format!("a sheet holds {SHEET_ROWS} rows and {SHEET_COLUMNS} columns; write .csv or .parquet");
        return Err(in_file(target.path(), problem));
    }
    let (mut book, types) = (Workbook::new(), table.types()?);
    // A fixed date of creation, so that equal tables give equal files.
    let created = ExcelDateTime::from_ymd(2000, 1, 1).map_err(plain)?;
    book.set_properties(&DocProperties::new().set_creation_datetime(&created));
    let styles = ["yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"].map(|pattern| Style::new().set_num_format(pattern));
    let sheet = book.add_worksheet();
    sheet.write_row(0, 0, (0..table.width()).map(|column| table.name(column))).map_err(plain)?;
    let mut number = 0;
    let mut write_row = |row: &Row<'_>| {
        if keep.is_none_or(|keep| keep[row.number]) {
            number += 1;
            for (column, &of_column) in types.iter().enumerate() {
                write_cell(sheet, (number, column as u16), table.typed(row, column, of_column), &styles)
                    .map_err(|error| {
                        table.cell_fault(row.number, column, format!("{error} Write .csv or .parquet"))
                    })?;
            }
        }
        Ok(())
    };
    table.blocks.iter().try_for_each(|block| table.visit(block, usize::MAX, &mut write_row))?;
    target.write(|out| book.save_to_writer(out).map_err(io::Error::other))
}

/// Text is written as a string, never as a formula, and so is a number that a sheet would round.
fn write_cell(
    sheet: &mut Worksheet,
    (row, column): (u32, u16),
    cell: Cell<'_>,
    styles: &[Style; 2],
) -> Result<(), XlsxError> {
    let day = match cell {
        Cell::Date(days) => Some((f64::from(days) + EPOCH, &styles[0])),
        Cell::Timestamp(micros) => Some((micros as f64 / MICROS_PER_DAY as f64 + EPOCH, &styles[1])),
        _ => None,
    };
    match (cell, day) {
        (_, Some((day, style))) if day >= FIRST_TRUE_DAY => {
            sheet.write_number_with_format(row, column, day, style)
        }
        (Cell::Bool(value), _) => sheet.write_boolean(row, column, value),
        (Cell::Integer(value), _) if value.unsigned_abs() < 10u64.pow(15) => {
            sheet.write_number(row, column, value as f64)
        }
        (Cell::Float32(value), _) if value.is_finite() => sheet.write_number(row, column, value),
        (Cell::Float(value), _) if value.is_finite() => sheet.write_number(row, column, value),
        _ => sheet.write_string(row, column, cell.to_string()),
    }
    .map(drop)
}
