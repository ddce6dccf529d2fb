//! METIS graphs: a line of sizes, and then each vertex's neighbours, counted from 1.

use ryvas_core::{Error, Graph, Meaning, Result};

use super::Stamp;
use crate::fault::{damaged, quoted};
use crate::limits::declared_rows;
use crate::lines::{Line, Lines, Text};
use crate::matrix::sparse::Lists;
use crate::proximity::stated_meaning;
use crate::target::write_rows;
use crate::{Cell, Data, Format, Input, ReadOptions, Strings, Target};

/// The weight of the most similar pair, where similarities must become whole numbers.
const TOP_WEIGHT: f64 = 1000.0;

struct Header {
    vertices: usize,
    edges: u64,
    has_sizes: bool,
    has_vertex_weights: bool,
    has_edge_weights: bool,
}

pub(crate) fn read(text: &Text, options: &ReadOptions) -> Result<Input> {
    let mut lines = text.all_lines();
    let sizes = lines.next_filled(b'%').ok_or_else(|| damaged("it has no line of sizes"))?;
    let header = Header::read(sizes, text.len())?;
    let (mut all, mut vertex_weights) = (Lists::default(), Vec::new());
    let entries = header.edges.saturating_mul(2).min(text.len() as u64 / 2) as usize;
    all.offsets.reserve(header.vertices.min(text.len()));
    all.columns.reserve(entries);
    all.values.reserve(if header.has_edge_weights { entries } else { 0 });
    text.parse_blocks(
        lines.at,
        |lines| header.parse(lines),
        |(lists, weights)| {
            all.append(&lists);
            vertex_weights.extend(weights);
            Ok(())
        },
    )?;
    all.trim_to(header.vertices);
    if all.len() + 1 == header.vertices && all.columns.len() as u64 == header.edges.saturating_mul(2) {
        all.end_row(); // The blank line of an isolated last vertex, without its line end.
    }
    if all.len() != header.vertices {
        return Err(damaged(format!(
            "its header claims {} vertices, but it has {}",
            header.vertices,
            all.len()
        )));
    }

    let stamp = Stamp::read(text, b'%')?;
    let meaning = stated_meaning(options).or(stamp.as_ref().and_then(|stamp| stamp.meaning));
    let weights =
        header.has_edge_weights.then(|| (all.values.into(), meaning.unwrap_or(Meaning::Similarity)));
    let mut graph = Graph::undirected(all.offsets, all.columns, weights).map_err(|error| match error {
        Error::Pair { first, second, problem } => {
            Error::input(format!("vertices {} and {}: {problem}", first + 1, second + 1))
        }
        other => other,
    })?;
    if graph.edge_count() as u64 != header.edges {
        return Err(damaged(format!(
            "its header claims {} edges, but it has {}",
            header.edges,
            graph.edge_count()
        )));
    }
    if header.has_vertex_weights {
        graph = graph.with_vertex_weights(vertex_weights)?;
    }
    let row_names = stamp.and_then(|stamp| stamp.names).filter(|names| names.len() == header.vertices);
    Ok(Input { row_names, ..Input::new(Data::Graph(graph), Format::Metis) })
}

impl Header {
    fn read(mut line: Line<'_>, file_bytes: usize) -> Result<Self> {
        let (vertices, edges) = (declared_rows(line.integer()?, file_bytes)?, line.integer()?);
        let flags = line.word().unwrap_or(b"0");
        if flags.len() > 3 || flags.iter().any(|flag| !b"01".contains(flag)) {
            return Err(
                line.fault(format!("the format {} must be up to three digits, each 0 or 1", quoted(flags)))
            );
        }
        let flag = |from_right: usize| flags.iter().rev().nth(from_right) == Some(&b'1');
        let constraints = if line.has_more() { line.integer()? } else { 1 };
        if constraints > 1 {
            return Err(line.fault(format!(
                "each vertex has {constraints} weights, but ryvas balances only one; keep the one that matters"
            )));
        }
        line.finish()?;
        Ok(Self {
            vertices,
            edges,
            has_sizes: flag(2),
            has_vertex_weights: flag(1),
            has_edge_weights: flag(0),
        })
    }

    /// The sorted lists of a block, and the weights of their vertices.
    fn parse(&self, lines: Lines<'_>) -> Result<(Lists, Vec<f64>)> {
        let (mut lists, mut vertex_weights, mut pairs) = (Lists::default(), Vec::new(), Vec::new());
        for mut line in lines.filter(|line| line.first() != Some(b'%')) {
            if self.has_sizes && line.has_more() {
                line.number()?;
            }
            if self.has_vertex_weights && line.has_more() {
                vertex_weights.push(line.number()?);
            }
            let start = lists.columns.len();
            while line.has_more() {
                lists.columns.push(line.position(self.vertices, "vertex")?);
                if self.has_edge_weights {
                    lists.values.push(line.number()?);
                }
            }
            lists.end_row();
            let targets = &mut lists.columns[start..];
            if !self.has_edge_weights {
                targets.sort_unstable();
            } else if !targets.is_sorted() {
                pairs.extend(lists.columns.drain(start..).zip(lists.values.drain(start..)));
                pairs.sort_unstable_by_key(|pair| pair.0);
                pairs.drain(..).for_each(|(target, weight)| lists.push(target, weight));
            }
        }
        Ok((lists, vertex_weights))
    }
}

/// Writes the graph as METIS takes it: undirected, with whole weights that are greater for closer vertices.
pub(super) fn write(
    target: &Target,
    original: &Graph<'_>,
    names: Option<&Strings>,
) -> Result<Option<String>> {
    let undirected = original.to_undirected();
    let graph = undirected.to_similarities();
    let weights = graph.weights().unwrap_or_default();
    let is_whole = weights.iter().all(|&weight| weight >= 1.0 && weight.fract() == 0.0);
    let scale =
        if is_whole { 1.0 } else { TOP_WEIGHT / weights.iter().fold(f64::MIN_POSITIVE, |a, &b| a.max(b)) };
    target.write(|out| {
        Stamp::write(out, '%', &graph, names)?;
        let flags = match (graph.vertex_weights().is_some(), graph.weights().is_some()) {
            (false, false) => "",
            (false, true) => " 001",
            (true, false) => " 010",
            (true, true) => " 011",
        };
        writeln!(out, "{} {}{flags}", graph.len(), graph.edge_count())?;
        write_rows(out, graph.len(), |vertex, text| {
            let start = text.len();
            let mut word = |cell: Cell<'_>| {
                text.push_str(if text.len() > start { " " } else { "" });
                cell.write(text);
            };
            graph.vertex_weights().inspect(|weights| word(Cell::simplest(weights[vertex])));
            for (neighbor, weight) in graph.edges_of(vertex) {
                word((neighbor + 1).into());
                graph.weights().inspect(|_| word(Cell::simplest((weight * scale).round().max(1.0))));
            }
            text.push('\n');
        })
    })?;
    let is_changed = original.is_directed() || !is_whole || graph.meaning() != original.meaning();
    Ok(is_changed.then(|| {
        "a METIS file is undirected and its weights are whole similarities, so the graph was converted; \
         .edges and .mtx keep it as it is"
            .into()
    }))
}
