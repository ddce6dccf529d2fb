//! Whether a table's first row names its columns.

use foldhash::HashSet;
use ryvas_core::{Error, Result};

use super::cell::{is_missing, is_missing_number};
use super::infer::{MARKS, ORDERS};
use super::layout::extent;
use super::{date, number};
use crate::fault::quoted;

/// Whether text is a number, with or without a unit.
pub(super) fn is_number(text: &str) -> bool {
    MARKS.into_iter().any(|mark| number::parse(text, mark).is_some())
}

/// A bare number, an amount of money or a date. A word after a number could as well make it a name.
fn value(text: &str) -> Option<f64> {
    let amount = |mark| number::parse(text, mark).filter(|(_, unit)| !unit.contains(char::is_alphabetic));
    let date = || ORDERS.into_iter().find_map(|order| date::parse(text, order));
    MARKS
        .into_iter()
        .find_map(amount)
        .map(|(amount, _)| amount)
        .or_else(|| date().map(|micros| micros as f64))
}

pub(super) fn is_value(text: &str) -> bool {
    value(text).is_some()
}

/// A cell of the first row, and the filled cells under it.
struct Stack<'a> {
    top: &'a str,
    under: Vec<&'a str>,
}

impl Stack<'_> {
    fn holds_values(&self) -> bool {
        let sample = &self.under[..self.under.len().min(20)];
        2 * sample.iter().filter(|cell| is_number(cell) || is_value(cell)).count() > sample.len()
    }

    /// Whether the top is a value like those under it. `5 kg` is, only above others with units.
    fn starts_with_value(&self) -> bool {
        is_value(self.top) || (is_number(self.top) && !self.under.iter().all(|cell| is_value(cell)))
    }
}

pub(super) fn is_header(first: &[String], below: &[Vec<String>]) -> Result<bool> {
    // R's header lacks the first cell, so it lines up from the right.
    let shift = usize::from(below.len() > 1 && below.iter().all(|row| extent(row) == first.len() + 1));
    let stacks = first.iter().enumerate().map(|(column, top)| {
        let under = below.iter().filter_map(|row| row.get(column + shift)).map(String::as_str);
        Stack { top, under: under.filter(|cell| !is_missing_number(cell)).collect() }
    });
    let (valued, worded): (Vec<_>, Vec<_>) = stacks.partition(Stack::holds_values);
    let (numbers, words): (Vec<_>, Vec<_>) =
        valued.into_iter().filter(|stack| !is_missing_number(stack.top)).partition(Stack::starts_with_value);
    let recurs = worded.iter().any(|stack| stack.under.contains(&stack.top));
    // Names that are numbers, such as years or wavelengths, run in order.
    let values: Vec<f64> = numbers.iter().filter_map(|stack| value(stack.top)).collect();
    let is_ordered = values.is_sorted_by(|a, b| a < b) || values.is_sorted_by(|a, b| a > b);
    let are_whole = numbers.iter().all(|stack| stack.top.parse::<i64>().is_ok());
    match (words.first(), numbers.first()) {
        (Some(_), None) => Ok(true),
        (None, None) => Ok(!recurs && are_names(first)),
        (Some(_), Some(_)) if is_ordered && (are_whole || values.len() >= 4) => Ok(true),
        (Some(word), Some(number)) => Err(Error::input(format!(
            "the first row has both {} and {} above numbers; say if it names the columns, with --header yes or no",
            quoted(word.top),
            quoted(number.top)
        ))),
        (None, Some(_)) => {
            let has_index = first[0].is_empty() && below.iter().all(|row| !row[0].is_empty());
            let are_labels = are_years(&values, &numbers) || are_positions(&values, &numbers, has_index);
            Ok(!recurs && is_ordered && are_whole && are_labels)
        }
    }
}

fn are_names(row: &[String]) -> bool {
    let mut seen = HashSet::default();
    let mut names = row.iter().filter(|cell| !cell.is_empty());
    names.all(|name| name.len() < 200 && !is_missing(name) && !is_value(name) && seen.insert(name))
}

fn are_years(tops: &[f64], stacks: &[Stack<'_>]) -> bool {
    let is_like_year = |cell: &&str| cell.len() == 4 && cell.parse::<u16>().is_ok();
    tops.len() > 2
        && tops.iter().all(|year| (1800.0..2200.0).contains(year))
        && !stacks.iter().any(|stack| stack.under.iter().all(is_like_year))
}

/// Whether the tops are the 0, 1, 2 that pandas gives unnamed columns: after an index, or above fractions.
fn are_positions(tops: &[f64], stacks: &[Stack<'_>], has_index: bool) -> bool {
    let has_fractions = |stack: &Stack<'_>| stack.under.iter().all(|cell| cell.parse::<i64>().is_err());
    let counts = tops.len() > 1 && tops.windows(2).all(|pair| pair[1] == pair[0] + 1.0);
    counts && if has_index { tops[0] <= 1.0 } else { tops[0] == 0.0 && stacks.iter().all(has_fractions) }
}
