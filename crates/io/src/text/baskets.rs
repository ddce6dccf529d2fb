//! Baskets: one set of items a line.

use ryvas_core::{Error, Result};
use unicode_normalization::UnicodeNormalization;

use super::Documents;
use super::vocabulary::count_all;
use crate::lines::{BLOCK, Text};
use crate::{Delimiter, Format, Input, ReadOptions};

pub(crate) fn read(text: Text, options: &ReadOptions) -> Result<Input> {
    // Items may hold spaces wherever something else separates them.
    let head = &text.source[..text.len().min(BLOCK)];
    let frequency = |byte: &u8| memchr::memchr_iter(*byte, head).count();
    let commonest = b",;\t|".iter().copied().max_by_key(frequency).filter(|byte| frequency(byte) > 0);
    let delimiter = options.delimiter.map_or(commonest, Delimiter::byte).map(char::from);
    let split = |line: &str, each: &mut dyn FnMut(&str)| {
        let mut is_quoted = false;
        let is_separator = |character: char| {
            is_quoted ^= character == '"';
            !is_quoted && delimiter.map_or(character.is_whitespace(), |delimiter| character == delimiter)
        };
        let items = line.split(is_separator).map(|item| item.trim().trim_matches('"'));
        for item in items.filter(|item| !item.is_empty()) {
            if item.is_ascii() { each(item) } else { each(&item.nfc().collect::<String>()) }
        }
    };
    let (items, mut lists) = count_all(&Documents::of_lines(text)?, &split, |_, _| true)?;
    if items.is_empty() {
        return Err(Error::input("it has no rows"));
    }
    lists.trim_to(0);
    lists.values.fill(1.0);
    let input = Input::of_rows(lists.finish(items.len())?, Format::Baskets);
    Ok(Input { column_names: Some(items), ..input })
}
