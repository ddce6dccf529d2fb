//! Weka's ARFF: a dense file is a table, and a sparse one of numbers is sparse rows.

use std::borrow::Cow;

use ryvas_core::{Error, Result};

use super::stored::Stored;
use super::{Cell, Kind, Table};
use crate::fault::{damaged, quoted};
use crate::limits::{check_cells, check_columns};
use crate::lines::{Line, Lines, Text};
use crate::matrix::sparse::Lists;
use crate::{Data, Format, Input, ReadOptions, Strings};

struct Attribute {
    name: String,
    /// None for a string, which may be a name, a category or prose.
    kind: Option<Kind>,
    /// What a sparse row means by leaving the attribute out.
    default: String,
}

/// The values of a line, between commas, spaces or braces.
struct Values<'a>(&'a str);

impl<'a> Values<'a> {
    /// The next value, and whether it was in quotes.
    fn next(&mut self) -> Result<Option<(Cow<'a, str>, bool)>> {
        let is_separator = |it: char| it.is_whitespace() || matches!(it, ',' | '{' | '}');
        self.0 = self.0.trim_start_matches(is_separator);
        let mut characters = self.0.chars();
        let quote = match characters.next() {
            None | Some('%') => return Ok(None),
            Some(quote @ ('\'' | '"')) => quote,
            Some(_) => {
                let (value, rest) = self.0.split_at(self.0.find(is_separator).unwrap_or(self.0.len()));
                self.0 = rest;
                return Ok(Some((value.into(), false)));
            }
        };
        let mut value = String::new();
        while let Some(character) = characters.next() {
            if character == quote {
                self.0 = characters.as_str();
                return Ok(Some((value.into(), true)));
            }
            value.push(match (character == '\\').then(|| characters.next()).flatten() {
                Some('n') => '\n',
                Some('r') => '\r',
                Some('t') => '\t',
                escaped => escaped.unwrap_or(character),
            });
        }
        Err(Error::input("a quote is never closed"))
    }

    fn word(&mut self) -> Result<Cow<'a, str>> {
        Ok(self.next()?.unwrap_or_default().0)
    }
}

impl Attribute {
    fn parse(mut values: Values<'_>) -> Result<Self> {
        let name = values.word()?.into_owned();
        if values.0.trim_start().starts_with('{') {
            return Ok(Self { name, kind: Some(Kind::Category), default: values.word()?.into() });
        }
        let (kind, default) = match values.word()?.to_lowercase().as_str() {
            "numeric" | "real" | "integer" => (Some(Kind::Number), "0"),
            "date" => (Some(Kind::Date), ""),
            "string" => (None, ""),
            other => {
                return Err(Error::input(format!("attributes of the type {} cannot be read", quoted(other))));
            }
        };
        Ok(Self { name, kind, default: default.into() })
    }

    fn number(&self, value: &str) -> Result<f64> {
        let problem = || Error::input(format!("{} in {} is not a number", quoted(value), quoted(&self.name)));
        if value == "?" { Ok(f64::NAN) } else { fast_float2::parse(value).map_err(|_| problem()) }
    }

    fn cell<'a>(&self, value: &'a str, is_quoted: bool) -> Result<Cell<'a>> {
        Ok(match self.kind {
            _ if value == "?" && !is_quoted => Cell::Empty,
            Some(Kind::Number) => {
                value.parse().map(Cell::Integer).or_else(|_| self.number(value).map(Cell::Float))?
            }
            _ => Cell::Text(value),
        })
    }
}

pub(crate) fn read(text: &Text, options: &ReadOptions) -> Result<Input> {
    let (mut lines, mut attributes) = (text.all_lines(), Vec::new());
    loop {
        let line = lines.next_filled(b'%').ok_or_else(|| damaged("it has no @data line"))?;
        let mut values = Values(line.str()?);
        match values.word().unwrap_or_default().to_lowercase().as_str() {
            "@relation" => {}
            "@attribute" => attributes.push(Attribute::parse(values).map_err(|error| line.fault(error))?),
            "@data" if !attributes.is_empty() => break,
            _ => return Err(line.fault("@relation, @attribute and then @data should come first")),
        }
        check_columns(attributes.len())?;
    }
    let is_sparse = lines.clone().next_filled(b'%').is_some_and(|line| line.first() == Some(b'{'));
    let others: Vec<usize> =
        (0..attributes.len()).filter(|&at| attributes[at].kind != Some(Kind::Number)).collect();
    match others[..] {
        [] if is_sparse => read_sparse(text, lines.at, &attributes, None),
        [class] if is_sparse && attributes.len() > 1 => read_sparse(text, lines.at, &attributes, Some(class)),
        _ => read_table(text, lines.at, &attributes, options),
    }
}

/// Passes each value of a dense or sparse row to `each`, with its attribute's number.
fn for_each_value(
    line: &Line<'_>,
    width: usize,
    mut each: impl FnMut(usize, &str, bool) -> Result<()>,
) -> Result<()> {
    let text = line.str()?.trim();
    let (mut values, is_sparse, mut next) = (Values(text), text.starts_with('{'), 0);
    let mut parse = || {
        while let Some(first) = values.next()? {
            let (index, (value, is_quoted)) = match is_sparse {
                true => (first.0.parse().unwrap_or(usize::MAX), values.next()?.unwrap_or_default()),
                false => (next, first),
            };
            if !(next..width).contains(&index) {
                return Err(Error::input(format!(
                    "it has values out of order, or past the {width} attributes"
                )));
            }
            each(index, &value, is_quoted)?;
            next = index + 1;
        }
        match is_sparse {
            true if !text.contains('}') => Err(damaged("a brace is never closed")),
            false if next < width => {
                Err(Error::input(format!("it has {next} values for {width} attributes")))
            }
            _ => Ok(()),
        }
    };
    parse().map_err(|error| line.fault(error))
}

fn read_table(text: &Text, start: usize, attributes: &[Attribute], options: &ReadOptions) -> Result<Input> {
    let (mut lines, mut columns) = (text.lines(start..text.len()), vec![Stored::default(); attributes.len()]);
    let mut rows = 0;
    while let Some(line) = lines.next_filled(b'%') {
        rows += 1;
        check_cells(rows, attributes.len(), text.len())?;
        for_each_value(&line, attributes.len(), |at, value, is_quoted| {
            attributes[at].cell(value, is_quoted).map(|cell| columns[at].push(cell))
        })?;
        for (column, attribute) in
            columns.iter_mut().zip(attributes).filter(|(column, _)| column.len() < rows)
        {
            column.push(attribute.cell(&attribute.default, true)?);
        }
    }
    let columns = attributes.iter().map(|attribute| attribute.name.clone()).zip(columns).collect();
    let mut table = Table::of_stored(rows, columns);
    table.infer(0..table.width(), options)?;
    for (column, attribute) in
        table.columns.iter_mut().zip(attributes).filter(|(column, _)| column.kind != Kind::Empty)
    {
        let of_string = if column.kind == Kind::Text { Kind::Text } else { Kind::Category };
        column.kind = attribute.kind.unwrap_or(of_string);
    }
    Ok(Input::new(Data::Table(table), Format::Arff))
}

/// Reads numbers, and the one attribute that is not a number as the `class`.
fn read_sparse(text: &Text, start: usize, attributes: &[Attribute], class: Option<usize>) -> Result<Input> {
    let parse = |mut lines: Lines<'_>| {
        let (mut lists, mut classes) = (Lists::default(), Strings::default());
        while let Some(line) = lines.next_filled(b'%') {
            for_each_value(&line, attributes.len(), |at, value, _| {
                match class {
                    Some(class) if at == class => classes.push(value),
                    _ => lists.push(
                        (at - usize::from(class.is_some_and(|it| it < at))) as u32,
                        attributes[at].number(value)?,
                    ),
                }
                Ok(())
            })?;
            lists.end_row();
            classes.extend(
                class.filter(|_| classes.len() < lists.len()).map(|class| &attributes[class].default),
            );
        }
        Ok((lists, classes))
    };
    let (lists, classes) = Lists::read_labelled(text, start, parse)?;
    let names: Strings =
        (0..attributes.len()).filter(|&at| Some(at) != class).map(|at| &attributes[at].name).collect();
    let input = Input::of_rows(lists.finish(names.len())?, Format::Arff);
    Ok(Input { column_names: Some(names), classes: class.map(|_| classes), ..input })
}
