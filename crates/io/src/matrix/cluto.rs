//! CLUTO's dense and sparse matrices, with the files of names beside them.

use std::path::Path;

use ryvas_core::{Dense, Result, Rows};

use super::market::{check_count, read_numbers};
use super::sparse::Lists;
use crate::fault::damaged;
use crate::limits::{declared_rows, declared_width};
use crate::lines::{Lines, Text};
use crate::source::Source;
use crate::{Format, Input, Strings};

pub(crate) fn read(text: &Text, path: &Path) -> Result<Input> {
    let mut lines = text.all_lines();
    let mut sizes = lines.next_filled(b'%').ok_or_else(|| damaged("it has no line of sizes"))?;
    let (height, width) = (declared_rows(sizes.integer()?, text.len())?, declared_width(sizes.integer()?)?);
    let cells = sizes.has_more().then(|| sizes.integer()).transpose()?;
    sizes.finish()?;
    let rows: Rows<'static> = if let Some(cells) = cells {
        let mut all = Lists::default();
        text.parse_blocks(
            lines.at,
            |lines| parse(lines, width),
            |lists| {
                all.append(&lists);
                Ok(())
            },
        )?;
        check_count(all.values.len(), cells)?;
        all.trim_to(height);
        if all.len() != height {
            return Err(damaged(format!("its header claims {height} rows, but it has {}", all.len())));
        }
        all.finish(width)?.into()
    } else {
        let values = read_numbers(text, lines.at)?;
        check_count(values.len(), height as u64 * width as u64)?;
        Dense::new(values, width)?.into()
    };
    let mut input = Input::of_rows(rows, Format::Cluto);
    input.row_names = names_beside(path, "rlabel", height, &mut input.notices);
    input.column_names = names_beside(path, "clabel", width, &mut input.notices);
    Ok(input)
}

fn parse(lines: Lines<'_>, width: usize) -> Result<Lists> {
    let mut lists = Lists::default();
    for mut line in lines {
        while line.has_more() {
            lists.push(line.position(width, "column")?, line.number()?);
        }
        lists.end_row();
    }
    Ok(lists)
}

/// The lines of `x.mat.clabel` or `x.mat.rlabel`, for `x.mat` or `x.mat.gz`.
fn names_beside(path: &Path, extension: &str, count: usize, notices: &mut Vec<String>) -> Option<Strings> {
    let is_packed = path.extension().is_some_and(|last| last == "gz" || last == "zst");
    let beside =
        if is_packed { path.with_extension(extension) } else { path.with_added_extension(extension) };
    let text = Text::new(Source::open(&beside).ok()?, None).ok()?;
    let names: Strings =
        text.all_lines().map(|line| String::from_utf8_lossy(line.rest().trim_ascii())).collect();
    if names.len() != count {
        notices.push(format!("{} is not used: it has {} names, not {count}", beside.display(), names.len()));
        return None;
    }
    Some(names)
}
