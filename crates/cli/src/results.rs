//! The main result, in the form that its method and its target call for.

use ryvas::io::{self, Cell, Strings, Table, Target};
use ryvas::{Array, Edge, Graph, Input, Method, NO_ROW, Outcome, Values};

use crate::failure::Result;
use crate::outputs::{FIRST_ROWS, Outputs};

/// `names` are the rows' names, for a result that is not the input's own table.
pub(crate) fn write_result(
    outputs: &Outputs<'_>,
    input: Input<'_>,
    outcome: &mut Outcome,
    names: Option<Strings>,
) -> Result<()> {
    let (rows, arrays) = (input.len(), &outcome.arrays[..]);
    if let Some(labels) = &outcome.labels {
        // The leaves of Chameleon's tree are parts, which a saved tree is no use without.
        let has_parts =
            matches!(outcome.recipe.method, Method::Chameleon(_)) && outputs.get("tree").is_some();
        let parts = outcome.tree.as_ref().and_then(|tree| tree.leaf_of_row.as_deref()).filter(|_| has_parts);
        return write_labels(outputs, input, labels.as_slice(), parts, arrays);
    }
    if let Some(graph) = &outcome.graph {
        return write_graph(outputs, graph, names.as_ref())
            .map(|notice| outcome.summary.notices.extend(notice));
    }
    match (&outcome.recipe.method, arrays) {
        (Method::Score(_), _) | (_, []) => write_scores(outputs, outcome),
        (method, [first, ..]) if !outputs.wants_table() => {
            let is_matrix = matches!(method, Method::Knn(_) | Method::Svd(_) | Method::Fingerprint(_));
            outputs.write("output", |target| write_bare(target, first, is_matrix))
        }
        (
            Method::Knn(_),
            [Array { values: Values::Rows(found), width, .. }, Array { values: Values::F64(distances), .. }],
        ) => {
            let edge =
                |at: usize| Edge { source: (at / width) as u32, target: found[at], weight: distances[at] };
            let edges = (0..found.len()).map(edge).filter(|edge| edge.target != NO_ROW);
            let table = edge_table(edges, "distance", names.as_ref())?;
            outputs.write_table(&table, table.len())
        }
        (Method::Svd(_) | Method::Fingerprint(_), [matrix, ..]) => {
            let mut table = Table::new(rows);
            if let Some((id, names)) = outcome.recipe.preparation.id.as_ref().zip(names) {
                table.push_column(id, names.iter())?;
            }
            for column in 0..matrix.width {
                push_array(&mut table, &format!("{}_{}", matrix.name, column + 1), matrix, column)?;
            }
            outputs.write_table(&table, rows)
        }
        _ => write_beside_input(outputs, input.into_table()?, arrays),
    }
}

pub(crate) fn write_labels(
    outputs: &Outputs<'_>,
    input: Input<'_>,
    labels: &[i32],
    parts: Option<&[i32]>,
    arrays: &[Array],
) -> Result<()> {
    if !outputs.wants_table() {
        return outputs.write("output", |target| io::write_labels(target, labels));
    }
    let mut table = input.into_table()?;
    table.push_column("cluster", labels.iter().copied())?;
    parts.map_or(Ok(()), |parts| table.push_column("part", parts.iter().copied()))?;
    write_beside_input(outputs, table, arrays)
}

fn write_beside_input(outputs: &Outputs<'_>, mut table: Table, arrays: &[Array]) -> Result<()> {
    for array in arrays {
        push_array(&mut table, array.name, array, 0)?;
    }
    outputs.write_table(&table, table.len())
}

fn push_array(table: &mut Table, name: &str, array: &Array, column: usize) -> ryvas::Result<()> {
    let cell = |row: usize| {
        let at = row * array.width + column;
        match &array.values {
            Values::F32(values) => Cell::from(Some(values[at]).filter(|value| !value.is_nan())),
            Values::F64(values) => Some(values[at]).filter(|value| !value.is_nan()).into(),
            Values::U32(values) => values[at].into(),
            Values::Rows(rows) => (rows[at] as i32).into(),
            Values::Keep(keep) => keep[at].into(),
            Values::Roles(roles) => roles[at].map(|role| role.name()).into(),
        }
    };
    table.push_column(name, (0..table.len()).map(cell))
}

fn write_bare(target: &Target, array: &Array, is_matrix: bool) -> ryvas::Result<()> {
    macro_rules! write {
        ($values:expr) => {
            match is_matrix {
                true => io::write_matrix(target, $values, array.width, None),
                false => io::write_vector(target, $values, array.name),
            }
        };
    }
    match &array.values {
        Values::F32(values) => write!(values),
        Values::F64(values) => write!(values),
        Values::U32(values) => write!(values),
        Values::Rows(rows) => write!(bytemuck::cast_slice::<u32, i32>(rows)),
        Values::Keep(_) | Values::Roles(_) => {
            Err(ryvas::Error::input(format!("{} needs a table", array.name)))
        }
    }
}

fn edge_table(
    edges: impl Iterator<Item = Edge> + Clone,
    weight: &str,
    names: Option<&Strings>,
) -> Result<Table> {
    let end = |row: u32| names.map_or(Cell::from(row), |names| names.get(row as usize).into());
    let mut table = Table::new(edges.clone().count());
    table.push_column("source", edges.clone().map(|edge| end(edge.source)))?;
    table.push_column("target", edges.clone().map(|edge| end(edge.target)))?;
    table.push_column(weight, edges.map(|edge| edge.weight))?;
    Ok(table)
}

/// Gives a notice if the format cannot hold all of the graph.
fn write_graph(outputs: &Outputs<'_>, graph: &Graph<'_>, names: Option<&Strings>) -> Result<Option<String>> {
    let mut notice = None;
    if outputs.get("output").is_none() {
        let first: Vec<_> = graph.edges().take(FIRST_ROWS).collect();
        outputs.write_table(&edge_table(first.into_iter(), "weight", names)?, graph.edge_count())?;
    }
    outputs.write("output", |target| io::write_graph(target, graph, names).map(|found| notice = found))?;
    Ok(notice)
}

/// Shows the scores and the confusion matrix, or writes the scores to a file.
fn write_scores(outputs: &Outputs<'_>, outcome: &Outcome) -> Result<()> {
    if !outputs.has_file() {
        let matrix = outcome.confusion.as_ref().map(|matrix| format!("\n{matrix}")).unwrap_or_default();
        return outputs.show(&format!("{}{matrix}", outcome.summary));
    }
    let scores: Vec<_> = outcome
        .summary
        .facts
        .iter()
        .filter_map(|(name, value)| Some((name.as_str(), value.as_f64()?)))
        .collect();
    let mut table = Table::new(scores.len());
    table.push_column("score", scores.iter().map(|score| score.0))?;
    table.push_column("value", scores.iter().map(|score| score.1))?;
    outputs.write_table(&table, scores.len())
}
