//! Numbers and lists as a person reads them.

use std::fmt::Display;

use serde::Serialize;
use serde_json::{Map, Value};

/// The first `limit` items, and how many more there are.
pub(crate) fn some_of<T: Display>(items: impl ExactSizeIterator<Item = T>, limit: usize) -> String {
    let more = items.len().saturating_sub(limit);
    let shown = items.take(limit).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    if more > 0 { format!("{shown} and {more} more") } else { shown }
}

/// "1 row", "2 rows".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The nearest number of `digits` significant digits.
pub(crate) fn rounded(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

/// A number to about six digits.
pub(crate) fn number(value: f64) -> String {
    match value.abs() {
        0.0 | 1e-4..1e6 => rounded(value, 6).to_string(),
        1e6..1e15 => format!("{value:.0}"),
        _ => format!("{:e}", rounded(value, 6)),
    }
}

/// The fields of a struct, or none for any other value.
pub(crate) fn fields(value: &impl Serialize) -> Map<String, Value> {
    match serde_json::to_value(value) {
        Ok(Value::Object(fields)) => fields.into_iter().filter(|(_, value)| !value.is_null()).collect(),
        _ => Map::new(),
    }
}

/// A value without JSON's quotes, as the command line takes it.
pub(crate) fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

/// The name under which an option's value is saved and typed.
pub(crate) fn name_of(value: &impl Serialize) -> String {
    serde_json::to_value(value).map(|value| plain(&value)).unwrap_or_default()
}

/// Saves a type as the text that the command line takes, through its `Display` and `FromStr`.
macro_rules! serde_as_text {
    ($name:ty) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> std::result::Result<Self, D::Error> {
                let value = <serde_json::Value as serde::Deserialize>::deserialize(from)?;
                $crate::text::plain(&value).parse().map_err(serde::de::Error::custom)
            }
        }
    };
}

pub(crate) use serde_as_text;

/// Lines of cells under a header, in columns: numbers to the right, and other text to the left. Control
/// characters, which a terminal would obey, are replaced.
pub fn aligned(lines: &[Vec<String>]) -> String {
    let columns = lines.iter().map(Vec::len).max().unwrap_or(0);
    let cells = |column: usize| lines.iter().filter_map(move |line| line.get(column));
    let layout = |column| {
        let is_numeric = cells(column).skip(1).all(|cell| cell.is_empty() || cell.parse::<f64>().is_ok());
        (cells(column).map(|cell| cell.chars().count()).max().unwrap_or(0), is_numeric)
    };
    let layouts: Vec<_> = (0..columns).map(layout).collect();
    let line = |cells: &Vec<String>| {
        let padded = cells.iter().zip(&layouts).map(|(cell, &(width, is_numeric))| {
            let cell = printable(cell);
            if is_numeric { format!("{cell:>width$}") } else { format!("{cell:width$}") }
        });
        padded.collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n"
    };
    lines.iter().map(line).collect()
}

/// Text on one line, without the characters that a terminal would obey.
pub(crate) fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
