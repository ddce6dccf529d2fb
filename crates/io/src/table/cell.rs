use std::fmt::{self, Write};

use chrono::{DateTime, NaiveDate};

/// One value of a [`Table`](super::Table).
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    /// No value.
    Empty,
    /// Text. Every cell of delimited text is one, whatever it spells.
    Text(&'a str),
    /// True or false.
    Bool(bool),
    /// A whole number.
    Integer(i64),
    /// A number in single precision.
    Float32(f32),
    /// A number in double precision.
    Float(f64),
    /// Days since 1970-01-01.
    Date(i32),
    /// Microseconds since the start of 1970.
    Timestamp(i64),
    /// A list, an object, or a number too long for the other variants, as JSON.
    Json(&'a str),
    /// A list of numbers in single precision.
    Vector32(&'a [f32]),
    /// A list of numbers in double precision.
    Vector(&'a [f64]),
}

macro_rules! conversions {
    ($($type:ty => $variant:ident),+) => {
        $(impl<'a> From<$type> for Cell<'a> {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        })+
    };
}

conversions!(bool => Bool, i32 => Integer, u32 => Integer, i64 => Integer, f32 => Float32, f64 => Float, &'a str => Text);

impl From<u64> for Cell<'_> {
    fn from(value: u64) -> Self {
        i64::try_from(value).map_or(Self::Float(value as f64), Self::Integer)
    }
}

impl From<usize> for Cell<'_> {
    fn from(value: usize) -> Self {
        (value as u64).into()
    }
}

impl<'a, T: Into<Cell<'a>>> From<Option<T>> for Cell<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

impl<'a> Cell<'a> {
    /// A number, as an integer if it is a whole one.
    pub(crate) fn simplest(value: f64) -> Self {
        if value.fract() == 0.0 && value.abs() < 1e15 {
            Self::Integer(value as i64)
        } else {
            Self::Float(value)
        }
    }

    /// The cell as text, which is put in `scratch` unless it is text already.
    #[inline]
    pub(crate) fn text<'s>(self, scratch: &'s mut String) -> &'s str
    where
        'a: 's,
    {
        if let Self::Text(text) | Self::Json(text) = self {
            return text;
        }
        scratch.clear();
        self.write(scratch);
        scratch
    }

    /// Appends the cell as text. A missing value, NaN included, adds nothing.
    pub(crate) fn write(self, out: &mut String) {
        match self {
            Self::Empty => {}
            Self::Float32(value) if value.is_nan() => {}
            Self::Float(value) if value.is_nan() => {}
            Self::Text(text) | Self::Json(text) => out.push_str(text),
            Self::Bool(value) => out.push_str(if value { "true" } else { "false" }),
            Self::Integer(_) | Self::Float32(_) | Self::Float(_) => self.write_number(out),
            Self::Date(days) => match NaiveDate::from_epoch_days(days) {
                Some(date) => _ = write!(out, "{date}"),
                None => Self::from(days).write(out),
            },
            Self::Timestamp(micros) => match DateTime::from_timestamp_micros(micros) {
                Some(time) => _ = write!(out, "{}", time.naive_utc()),
                None => Self::from(micros).write(out),
            },
            Self::Vector32(values) => write_list(values, out),
            Self::Vector(values) => write_list(values, out),
        }
    }

    /// Appends a number in the fewest digits that read back as it.
    pub(crate) fn write_number(self, out: &mut String) {
        match self {
            Self::Integer(value) => out.push_str(itoa::Buffer::new().format(value)),
            Self::Float32(value) => out.push_str(zmij::Buffer::new().format(value)),
            Self::Float(value) => out.push_str(zmij::Buffer::new().format(value)),
            _ => self.write(out),
        }
    }

    /// Appends the cell as a JSON value.
    pub(crate) fn write_json(self, out: &mut String) {
        match self {
            Self::Empty => out.push_str("null"),
            Self::Float32(value) if !value.is_finite() => out.push_str("null"),
            Self::Float(value) if !value.is_finite() => out.push_str("null"),
            Self::Text(_) | Self::Date(_) | Self::Timestamp(_) => {
                out.push_str(&serde_json::to_string(self.text(&mut String::new())).unwrap_or_default());
            }
            // Outside its strings, where they are escaped, JSON may hold line ends as white space.
            Self::Json(text) => out.extend(text.split(['\n', '\r'])),
            _ => self.write(out),
        }
    }
}

fn write_list<T: Copy + Into<Cell<'static>>>(values: &[T], out: &mut String) {
    out.push('[');
    for (at, &value) in values.iter().enumerate() {
        out.push_str(if at > 0 { "," } else { "" });
        value.into().write_json(out);
    }
    out.push(']');
}

impl fmt::Display for Cell<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.text(&mut String::new()))
    }
}

/// Whether trimmed text is a mark for a missing value in a column of any kind.
#[inline]
pub(super) fn is_missing(text: &str) -> bool {
    matches!(
        text,
        "" | "?" | "NA" | "N/A" | "n/a" | "NaN" | "nan" | "null" | "NULL" | "#N/A" | "<NA>" | "\\N"
    )
}

/// Whether trimmed text is a mark for a missing number or date. Some of these could be real categories.
pub(super) fn is_missing_number(text: &str) -> bool {
    const MARKS: [&str; 21] = [
        "-", "--", "–", "—", ".", "..", "na", "n/a", "n.a.", "nan", "-nan", "nat", "none", "null", "nil",
        "missing", "#div/0!", "#value!", "#num!", "#ref!", "#null!",
    ];
    is_missing(text) || MARKS.iter().any(|mark| text.eq_ignore_ascii_case(mark))
}
