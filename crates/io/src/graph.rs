//! Graph files, and the comment in which ours record what the formats leave open.

pub(crate) mod edges;
pub(crate) mod metis;

use std::io;

use ryvas_core::{Edge, Error, Graph, Meaning, Result};

use crate::limits::declared_rows;
use crate::lines::{Line, Text};
use crate::proximity::stated_meaning;
use crate::target::{Sink, write_rows};
use crate::{Cell, Data, Format, Input, ReadOptions, Strings, Target};

const STAMP: &str = " ryvas-graph ";
const VERSION: &str = "1";
const WEIGHTS: [(&str, Option<Meaning>); 4] = [
    ("none", None),
    ("distances", Some(Meaning::Distance)),
    ("similarities", Some(Meaning::Similarity)),
    ("shared-neighbors", Some(Meaning::SharedNeighbors)),
];

/// What a comment such as `# ryvas-graph version=1 vertices=3 directed=no weights=distances` records.
/// A comment `# vertex "name"` for each vertex may follow it.
pub(crate) struct Stamp {
    vertices: usize,
    is_directed: bool,
    meaning: Option<Meaning>,
    names: Option<Strings>,
}

pub(crate) fn is_stamp(line: &[u8]) -> bool {
    matches!(line, [b'#' | b'%', rest @ ..] if rest.starts_with(STAMP.as_bytes()))
}

impl Stamp {
    /// Looks through the comments at the top of a file.
    pub(crate) fn read(text: &Text, comment: u8) -> Result<Option<Self>> {
        let mut comments =
            text.all_lines().take_while(|line| line.first().is_none_or(|first| first == comment));
        let Some(line) = comments.find(|line| is_stamp(line.rest())) else { return Ok(None) };
        let pairs = line.str()?.split_whitespace().filter_map(|word| word.split_once('='));
        let value = |key: &str| pairs.clone().find(|pair| pair.0 == key).map_or("", |pair| pair.1);
        if value("version") != VERSION {
            let version = value("version");
            return Err(
                line.fault(format!("the graph is of version {version}, and this ryvas reads {VERSION}"))
            );
        }
        let weights = WEIGHTS.iter().find(|(word, _)| *word == value("weights"));
        let (Ok(vertices), directed @ ("yes" | "no"), Some(&(_, meaning))) =
            (value("vertices").parse(), value("directed"), weights)
        else {
            return Err(line.fault("the comment must give vertices, directed and weights"));
        };
        let vertices = declared_rows(vertices, text.len())?;
        let name = |line: Line<'_>| {
            let name = line.rest().get(1..)?.strip_prefix(b" vertex ")?;
            Some(
                serde_json::from_slice::<String>(name)
                    .map_err(|_| line.fault("the name is not a JSON string")),
            )
        };
        let names: Strings = comments.filter_map(name).collect::<Result<_>>()?;
        if !names.is_empty() && names.len() != vertices {
            return Err(line.fault(format!("{} names follow for {vertices} vertices", names.len())));
        }
        let names = (!names.is_empty()).then_some(names);
        Ok(Some(Self { vertices, is_directed: directed == "yes", meaning, names }))
    }

    pub(crate) fn into_input(self, edges: &[Edge], format: Format, options: &ReadOptions) -> Result<Input> {
        let meaning = self.meaning.map(|meaning| stated_meaning(options).unwrap_or(meaning));
        let graph = Graph::from_edges(self.vertices, edges, meaning, self.is_directed)?;
        Ok(Input { row_names: self.names, ..Input::new(Data::Graph(graph), format) })
    }

    fn write(out: Sink<'_>, comment: char, graph: &Graph<'_>, names: Option<&Strings>) -> io::Result<()> {
        let directed = if graph.is_directed() { "yes" } else { "no" };
        let weights =
            WEIGHTS.iter().find(|(_, meaning)| *meaning == graph.weighted_meaning()).map_or("", |it| it.0);
        let vertices = graph.len();
        writeln!(
            out,
            "{comment}{STAMP}version={VERSION} vertices={vertices} directed={directed} weights={weights}"
        )?;
        for name in names.iter().flat_map(|names| names.iter()) {
            writeln!(out, "{comment} vertex {}", serde_json::to_string(name)?)?;
        }
        Ok(())
    }
}

/// Writes a graph as Matrix Market (`.mtx`), METIS (`.graph`, `.metis`) or an edge list.
///
/// Gives a notice if the format could not hold the graph as it is.
pub fn write_graph(target: &Target, graph: &Graph<'_>, names: Option<&Strings>) -> Result<Option<String>> {
    if names.is_some_and(|names| names.len() != graph.len()) {
        return Err(Error::input("a graph needs one name for each vertex"));
    }
    match target.extension().parse() {
        Ok(Format::Metis) => return metis::write(target, graph, names),
        Ok(Format::Mtx) => target.write(|out| write_market(out, graph, names)),
        Ok(Format::Csv) => target.write(|out| edges::write(out, ',', graph, names)),
        Ok(Format::Edges | Format::Tsv) | Err(_) => target.write(|out| edges::write(out, '\t', graph, names)),
        Ok(_) => Err(target.unsuited("a graph", ".edges, .csv, .tsv, .mtx or .graph")),
    }?;
    Ok(graph
        .vertex_weights()
        .map(|_| "the weights of the vertices are left out: only METIS files hold them".into()))
}

fn write_market(out: Sink<'_>, graph: &Graph<'_>, names: Option<&Strings>) -> io::Result<()> {
    let field = if graph.weights().is_some() { "real" } else { "pattern" };
    let symmetry = if graph.is_directed() { "general" } else { "symmetric" };
    writeln!(out, "%%MatrixMarket matrix coordinate {field} {symmetry}")?;
    Stamp::write(out, '%', graph, names)?;
    writeln!(out, "{0} {0} {1}", graph.len(), graph.edge_count())?;
    // A symmetric matrix is stored as its lower triangle.
    write_edges(
        out,
        graph,
        ' ',
        |source, target| target < source,
        |vertex, text| Cell::from(vertex + 1).write(text),
    )
}

/// Writes a line for each edge; in an undirected graph, for the direction that `is_listed`.
fn write_edges(
    out: Sink<'_>,
    graph: &Graph<'_>,
    delimiter: char,
    is_listed: fn(usize, usize) -> bool,
    write_vertex: impl Fn(usize, &mut String) + Sync,
) -> io::Result<()> {
    write_rows(out, graph.len(), |source, text| {
        for (target, weight) in graph.edges_of(source) {
            if graph.is_directed() || is_listed(source, target as usize) {
                write_vertex(source, text);
                text.push(delimiter);
                write_vertex(target as usize, text);
                if graph.weights().is_some() {
                    text.push(delimiter);
                    Cell::simplest(weight).write(text);
                }
                text.push('\n');
            }
        }
    })
}
