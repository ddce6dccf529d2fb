//! Edge lists: two vertices and perhaps a weight, in a file of lines or in any table.

use std::io;

use ryvas_core::{Edge, Error, Graph, MISSING_CATEGORY, Meaning, Result, Rows};

use super::{Stamp, write_edges};
use crate::fault::quoted;
use crate::lines::{Line, Text};
use crate::proximity::stated_meaning;
use crate::strings::merge_sorted;
use crate::table::delimited;
use crate::table::write::write_field;
use crate::target::Sink;
use crate::{Cell, Data, Format, Input, Kind, ReadOptions, Strings, Table};

/// The names that headers give the two ends of an edge.
const ENDS: [(&str, &str); 6] = [
    ("source", "target"),
    ("from", "to"),
    ("src", "dst"),
    ("node1", "node2"),
    ("vertex1", "vertex2"),
    ("id1", "id2"),
];

fn are_ends(first: &str, second: &str) -> bool {
    ENDS.iter().any(|ends| first.eq_ignore_ascii_case(ends.0) && second.eq_ignore_ascii_case(ends.1))
}

/// Whether a table lists edges: by the names of its columns or, `if_unnamed`, by having enough of them.
pub(crate) fn is_edge_table(table: &Table, if_unnamed: bool) -> bool {
    table.width() >= 2 && (if_unnamed || are_ends(table.name(0), table.name(1)))
}

pub(crate) fn read(text: Text, options: &ReadOptions) -> Result<Input> {
    let stamp = Stamp::read(&text, b'#')?;
    let is_filled = |line: &Line<'_>| !matches!(line.first(), None | Some(b'#' | b'%'));
    let head: Vec<Line<'_>> = text.all_lines().filter(is_filled).take(8).collect();
    let start = head.first().ok_or_else(|| Error::input("it has no edges"))?.at;
    let header = options.header.unwrap_or_else(|| has_header(&head));
    let table = delimited::read_list(text, start, header, options)?;
    if table.width() < 2 {
        return Err(Error::input("each line must name two vertices; if they do, name the --delimiter"));
    }
    of_table(&table, stamp, Format::Edges, options)
}

/// Whether the first line names the ends, or has a word above numbers in each column of numbers.
fn has_header(head: &[Line<'_>]) -> bool {
    let words = |line: &Line<'_>| -> Vec<String> {
        let text = String::from_utf8_lossy(line.rest());
        text.split([' ', '\t', ',', ';', '"'])
            .filter(|word| !word.is_empty())
            .take(3)
            .map(Into::into)
            .collect()
    };
    let (first, others) = (words(&head[0]), head[1..].iter().map(words).collect::<Vec<_>>());
    let is_number =
        |words: &[String], at: usize| words.get(at).is_some_and(|word| word.parse::<f64>().is_ok());
    let numeric: Vec<usize> = (0..3).filter(|&at| others.iter().all(|words| is_number(words, at))).collect();
    matches!(&first[..], [first, second, ..] if are_ends(first, second))
        || !(others.is_empty() || numeric.is_empty() || numeric.iter().any(|&at| is_number(&first, at)))
}

/// The graph whose edges are the first two columns, and whose weights are the third.
pub(crate) fn of_table(
    table: &Table,
    stamp: Option<Stamp>,
    format: Format,
    options: &ReadOptions,
) -> Result<Input> {
    let is_named =
        |column: &usize, words: &[&str]| words.iter().any(|it| table.name(*column).eq_ignore_ascii_case(it));
    let weight_column = (2..table.width())
        .find(|column| is_named(column, &["weight", "distance", "similarity"]))
        .or(Some(2).filter(|_| table.width() > 2 && table.kind(2) == Kind::Number));
    let weights = weight_column.map(|column| floats(table, &[column])).transpose()?;
    let edges = |ends: &[u32]| -> Vec<Edge> {
        let weight = |at: usize| weights.as_ref().and_then(|weights| weights.get(at).copied()).unwrap_or(1.0);
        let ends = ends.as_chunks().0.iter().enumerate();
        ends.map(|(at, &[source, target])| Edge { source, target, weight: weight(at) }).collect()
    };
    if let Some(row) = weights.iter().flatten().position(|weight| weight.is_nan()) {
        return Err(Error::input(format!("{}: the weight of the edge is missing", table.locate(row))));
    }
    if let Some(stamp) = stamp {
        let ends = match stamp.names.as_ref().filter(|names| can_stand_for_vertices(names)) {
            Some(names) => known_ends(table, names)?,
            None => {
                numbered_ends(table).ok_or_else(|| Error::input("its vertices must be numbers from 0"))?
            }
        };
        return stamp.into_input(&edges(&ends), format, options);
    }

    // Numbers from 0 are row numbers, and a gap is an isolated vertex. Anything else is a name.
    let count = |ends: &[u32]| ends.iter().max().map_or(0, |&last| last as usize + 1);
    let (ends, row_names) = match numbered_ends(table) {
        Some(ends) if ends.contains(&0) && count(&ends) <= 2 * ends.len() + 1000 => (ends, None),
        _ => named_ends(table).map(|(ends, names)| (ends, Some(names)))?,
    };
    let named = weight_column.and_then(|column| match table.name(column).to_lowercase().as_str() {
        "distance" => Some(Meaning::Distance),
        "similarity" => Some(Meaning::Similarity),
        _ => None,
    });
    let known = stated_meaning(options).or(named);
    let meaning = weights.as_ref().map(|_| known.unwrap_or(Meaning::Similarity));
    let graph = Graph::from_edges(count(&ends), &edges(&ends), meaning, options.directed)?;
    let mut input = Input::new(Data::Graph(graph), format);
    let unused = table.width() - 2 - usize::from(weights.is_some());
    input.notices.extend((unused > 0).then(|| format!("{unused} of the edge list's columns are not used")));
    Ok(Input { row_names, meaning_is_open: weights.is_some() && known.is_none(), ..input })
}

fn floats(table: &Table, columns: &[usize]) -> Result<Vec<f64>> {
    match table.numbers(columns)? {
        Rows::Dense64(values) if values.width() == columns.len() => Ok(values.into_values()),
        _ => Err(Error::input("a column of lists cannot be part of an edge")),
    }
}

/// Both ends of each edge in turn, if all are whole numbers of at least 0.
fn numbered_ends(table: &Table) -> Option<Vec<u32>> {
    let are_numbers = table.is_empty() || (table.kind(0), table.kind(1)) == (Kind::Number, Kind::Number);
    let values = are_numbers.then(|| floats(table, &[0, 1]).ok())??;
    values.into_iter().map(|value| Some(value as u32).filter(|&end| f64::from(end) == value)).collect()
}

/// Both ends of each edge in turn, as positions among the sorted names.
fn named_ends(table: &Table) -> Result<(Vec<u32>, Strings)> {
    let columns = table.codes(&[0, 1], |name| (!name.is_empty()).then(|| name.into()))?;
    let (names, places) = merge_sorted(&[&columns[0].names, &columns[1].names]);
    let end = |at: usize| match columns[at % 2].codes[at / 2] {
        MISSING_CATEGORY => Err(Error::input(format!("{}: the edge lacks a vertex", table.locate(at / 2)))),
        code => Ok(places[at % 2][code as usize]),
    };
    Ok(((0..2 * table.len()).map(end).collect::<Result<_>>()?, names))
}

fn known_ends(table: &Table, known: &Strings) -> Result<Vec<u32>> {
    let ((ends, names), positions) = (named_ends(table)?, known.positions());
    let position = |name: &str| {
        positions
            .get(name)
            .copied()
            .ok_or_else(|| Error::input(format!("the vertex {} is not listed", quoted(name))))
    };
    let places: Vec<u32> = names.iter().map(position).collect::<Result<_>>()?;
    Ok(ends.iter().map(|&end| places[end as usize]).collect())
}

/// Whether edges can give their vertices by name, and be read back.
fn can_stand_for_vertices(names: &Strings) -> bool {
    let is_plain = |name: &str| name.trim() == name && name.contains(char::is_alphanumeric);
    names.iter().all(is_plain) && names.positions().len() == names.len()
}

pub(super) fn write(
    out: Sink<'_>,
    delimiter: char,
    graph: &Graph<'_>,
    names: Option<&Strings>,
) -> io::Result<()> {
    Stamp::write(out, '#', graph, names)?;
    let weight = match graph.weighted_meaning() {
        None => "",
        Some(Meaning::Distance) => ",distance",
        Some(_) => ",similarity",
    };
    writeln!(out, "{}", format!("source,target{weight}").replace(',', &delimiter.to_string()))?;
    let names = names.filter(|names| can_stand_for_vertices(names));
    let write_vertex = |vertex: usize, text: &mut String| match names {
        Some(names) => write_field(names.get(vertex), delimiter, text),
        None => Cell::from(vertex).write(text),
    };
    write_edges(out, graph, delimiter, |source, target| source < target, write_vertex)
}
