//! JSON Lines, and JSON arrays of objects. Each key is a column; nested values stay JSON.

use std::borrow::Cow;
use std::fmt;

use ryvas_core::{Error, Result};
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::stored::Stored;
use super::{Cell, Table};
use crate::fault::quoted;
use crate::limits::{check_cells, check_columns};
use crate::lines::{Lines, Text};
use crate::strings::Interner;
use crate::{Format, Input, ReadOptions};

/// A string, borrowed unless it has escapes.
#[derive(Deserialize)]
struct Str<'a>(#[serde(borrow)] Cow<'a, str>);

/// The keys and values of an object, in order.
struct Object<'a>(Vec<(Str<'a>, &'a RawValue)>);

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Pairs;
        impl<'de> Visitor<'de> for Pairs {
            type Value = Object<'de>;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("an object")
            }

            fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Self::Value, M::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Object)
            }
        }
        deserializer.deserialize_map(Pairs)
    }
}

/// Columns in the order in which their keys first appear. One may be short of `rows` until the end.
#[derive(Default)]
struct Columns {
    keys: Interner,
    cells: Vec<Stored>,
    rows: usize,
}

impl Columns {
    /// The column of a key, filled up to the rows so far.
    fn column(&mut self, key: &str, file_bytes: usize) -> Result<&mut Stored> {
        let column = self.keys.code(key) as usize;
        self.cells.resize_with(self.cells.len().max(column + 1), Stored::default);
        check_columns(self.cells.len())?;
        check_cells(self.rows, self.cells.len(), file_bytes)?;
        self.cells[column].pad_to(self.rows);
        Ok(&mut self.cells[column])
    }

    /// Adds an object, or a bare list as the column `vector`.
    fn push(&mut self, json: &str, file_bytes: usize) -> Result<()> {
        let invalid = |error: serde_json::Error| {
            let cause = error.to_string();
            let cause = cause.split(" at line ").next().unwrap_or_default();
            Error::input(format!("it is not a JSON object: {cause} at character {}", error.column()))
        };
        let pairs = match json.trim_start().starts_with('[') {
            true => vec![(Str("vector".into()), serde_json::from_str(json).map_err(invalid)?)],
            false => serde_json::from_str::<Object<'_>>(json).map_err(invalid)?.0,
        };
        for (Str(key), value) in pairs {
            let (rows, column, json) = (self.rows, self.column(&key, file_bytes)?, value.get());
            if column.len() > rows {
                return Err(Error::input(format!("the key {} is there twice", quoted(&*key))));
            }
            match json.as_bytes().first() {
                Some(b'"') => {
                    column.push(Cell::Text(&serde_json::from_str::<Str<'_>>(json).map_err(invalid)?.0))
                }
                _ => column.push(scalar(json)),
            }
        }
        self.rows += 1;
        Ok(())
    }
}

fn scalar(json: &str) -> Cell<'_> {
    let value = match json {
        "null" => Some(Cell::Empty),
        "true" | "false" => Some(Cell::Bool(json == "true")),
        _ if json.starts_with(['[', '{']) => None,
        _ if json.contains(['.', 'e', 'E']) => {
            json.parse().ok().filter(|it: &f64| it.is_finite()).map(Cell::Float)
        }
        _ => json.parse().ok().map(Cell::Integer),
    };
    value.unwrap_or(Cell::Json(json))
}

/// Python writes `NaN` for a missing number, which JSON does not allow.
fn without_nan(json: &str) -> String {
    let (mut is_in_string, mut is_escaped, mut out) = (false, false, String::new());
    for character in json.chars() {
        out.push(character);
        is_in_string ^= character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        if !is_in_string && out.ends_with("NaN") {
            out.replace_range(out.len() - 3.., "null");
        }
    }
    out
}

pub(crate) fn read(text: &Text, options: &ReadOptions) -> Result<Input> {
    let mut all = Columns::default();
    let mut marks = text.source[text.start..].iter().filter(|byte| !byte.is_ascii_whitespace());
    if marks.next() == Some(&b'[') && matches!(marks.next(), Some(b'{' | b'[' | b']')) {
        let json = without_nan(text.str(text.start..text.len())?);
        let records: Vec<&RawValue> = serde_json::from_str(&json)
            .map_err(|error| Error::input(format!("it is not valid JSON: {error}")))?;
        for (number, record) in (1..).zip(records) {
            all.push(record.get(), text.len())
                .map_err(|error| Error::input(format!("record {number}: {error}")))?;
        }
    } else {
        let parse = |lines: Lines<'_>| {
            let mut columns = Columns::default();
            for line in lines.filter(|line| line.first().is_some()) {
                let json = line.str()?;
                let json = if json.contains("NaN") { without_nan(json).into() } else { Cow::from(json) };
                columns.push(&json, text.len()).map_err(|error| line.fault(error))?;
            }
            Ok(columns)
        };
        text.parse_blocks(text.start, parse, |block| {
            for (key, cells) in block.keys.finish().iter().zip(&block.cells) {
                all.column(key, text.len())?.append(cells);
            }
            all.rows += block.rows;
            Ok(())
        })?;
    }
    check_cells(all.rows, all.cells.len(), text.len())?;
    all.cells.iter_mut().for_each(|column| column.pad_to(all.rows));
    let columns = all.keys.finish().iter().map(|key| key.trim().to_owned()).zip(all.cells).collect();
    Table::of_stored(all.rows, columns).into_input(Format::Jsonl, options, Vec::new())
}
