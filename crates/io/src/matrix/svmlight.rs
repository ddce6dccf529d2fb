//! svmlight and LIBSVM files: a target, and then `index:value` pairs.

use ryvas_core::{MAX_ROWS, Result};

use super::sparse::Lists;
use crate::fault::quoted;
use crate::lines::{Lines, Text};
use crate::{Format, Input, Strings};

pub(crate) fn read(text: &Text) -> Result<Input> {
    let (mut all, classes) = Lists::read_labelled(text, text.start, parse)?;
    // Indices count from 1, unless one of them is 0.
    if !all.columns.contains(&0) {
        all.columns.iter_mut().for_each(|column| *column -= 1);
    }
    let width = all.columns.iter().max().map_or(1, |&last| last as usize + 1);
    let classes = Some(classes).filter(|classes| classes.iter().any(|class| !class.is_empty()));
    Ok(Input { classes, ..Input::of_rows(all.finish(width)?, Format::Svmlight) })
}

fn parse(mut lines: Lines<'_>) -> Result<(Lists, Strings)> {
    let (mut lists, mut targets) = (Lists::default(), Strings::default());
    while let Some(line) = lines.next_filled(b'#') {
        let mut words = line.str()?.split('#').next().unwrap_or_default().split_ascii_whitespace().peekable();
        targets.push(words.next_if(|word| !word.contains(':')).unwrap_or_default());
        for word in words.filter(|word| !word.starts_with("qid:")) {
            let pair = word.split_once(':').and_then(|(index, value)| {
                Some((
                    index.parse().ok().filter(|&it: &u32| (it as usize) < MAX_ROWS)?,
                    fast_float2::parse(value).ok()?,
                ))
            });
            let (column, value) =
                pair.ok_or_else(|| line.fault(format!("{} is not like 12:0.5", quoted(word))))?;
            lists.push(column, value);
        }
        lists.end_row();
    }
    Ok((lists, targets))
}
