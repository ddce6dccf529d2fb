//! Parsers for the values of options.

use std::fmt;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use serde::Serialize;
use serde::de::value::StrDeserializer;
use serde::de::{DeserializeOwned, Error};

/// Takes an enum by the names that it has in a recipe, and lists them in the help.
pub(crate) fn by_name<T>() -> impl TypedValueParser<Value = T>
where
    T: Serialize + DeserializeOwned + Clone + Send + Sync + 'static,
{
    let parse = |name: &str| T::deserialize(StrDeserializer::<Names>::new(name));
    let is_alias = move |name: &str| {
        parse(name).ok().and_then(|value| serde_json::to_value(value).ok()).is_none_or(|own| own != name)
    };
    let names = parse("").err().map_or(&[][..], |names| names.0);
    let values = names.iter().map(|&name| PossibleValue::new(name).hide(is_alias(name)));
    PossibleValuesParser::new(values).try_map(move |name| parse(&name))
}

/// The error of an unknown variant, through which serde tells the known ones.
#[derive(Debug)]
struct Names(&'static [&'static str]);

impl Error for Names {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self(&[])
    }

    fn unknown_variant(_: &str, expected: &'static [&'static str]) -> Self {
        Self(expected)
    }
}

impl fmt::Display for Names {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "expected one of {}", self.0.join(", "))
    }
}

impl std::error::Error for Names {}

/// Bytes from a size such as `4G`, `1.5GiB` or `500m`, in powers of 1024.
pub(crate) fn size(text: &str) -> Result<u64, String> {
    let text = text.trim().to_ascii_lowercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let power = ["", "k", "m", "g", "t"].iter().position(|&known| known == unit.trim_end_matches(['b', 'i']));
    match (number.trim().parse::<f64>(), power) {
        (Ok(number), Some(power)) if number > 0.0 => Ok((number * 1024f64.powi(power as i32)) as u64),
        _ => Err("expected a size such as 500M or 4G".into()),
    }
}
