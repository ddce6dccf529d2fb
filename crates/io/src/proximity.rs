//! Rows and tables read as distances, similarities or graphs.

use ryvas_core::{Dense, Error, Graph, Meaning, Pairwise, Real, Result, Rows, Sparse, match_numeric};

use crate::fault::quoted;
use crate::{Data, Input, Kind, ReadAs, ReadOptions, Strings, Table, graph};

pub(crate) fn wants_matrix(options: &ReadOptions) -> bool {
    matches!(options.read_as, Some(ReadAs::Distances | ReadAs::Similarities))
}

/// Whether a table is a square matrix, perhaps after a column of names. Other data have no header to doubt.
pub(crate) fn is_square(input: &Input) -> bool {
    match &input.data {
        Data::Table(table) => table.width() == table.len() || has_name_column(table),
        _ => true,
    }
}

fn has_name_column(table: &Table) -> bool {
    table.width() == table.len() + 1 && (table.has_header() || table.kind(0) != Kind::Number)
}

/// The meaning of weights that the options state, if they do.
pub(crate) fn stated_meaning(options: &ReadOptions) -> Option<Meaning> {
    match options.read_as {
        Some(ReadAs::Distances) => Some(Meaning::Distance),
        Some(ReadAs::Similarities) => Some(Meaning::Similarity),
        _ => options.edges,
    }
}

/// Makes of the data what the options say that they stand for.
pub(crate) fn interpret(mut input: Input, options: &ReadOptions) -> Result<Input> {
    let Some(read_as) = options.read_as.or(options.edges.map(|_| ReadAs::Graph)) else { return Ok(input) };
    let rows = match input.data {
        Data::Graph(graph) if read_as == ReadAs::Rows => {
            let weights = graph.weights().map_or_else(|| vec![1.0; graph.targets().len()], <[f64]>::to_vec);
            let rows = Sparse::new(graph.offsets().to_vec(), graph.targets().to_vec(), weights, graph.len())?;
            return Ok(Input { data: Data::Rows(rows.into()), meaning_is_open: false, ..input });
        }
        Data::Graph(_) => return Ok(input),
        _ if read_as == ReadAs::Rows => return Ok(input),
        Data::Table(ref table)
            if graph::edges::is_edge_table(table, read_as == ReadAs::Graph && !is_square(&input)) =>
        {
            return graph::edges::of_table(table, None, input.format, options);
        }
        Data::Table(table) => {
            let (rows, names) = matrix_of_table(&table)?;
            input.row_names = names;
            rows
        }
        Data::Rows(rows) => rows,
        _ => {
            return Err(Error::input(format!(
                "documents cannot be read as {read_as}; name the file's --format"
            )));
        }
    };
    let meaning = stated_meaning(options);
    let name_pair = |error| match (error, &input.row_names) {
        (Error::Pair { first, second, problem }, Some(names)) if first.max(second) < names.len() => {
            Error::input(format!(
                "rows {} and {}: {problem}",
                quoted(names.get(first)),
                quoted(names.get(second))
            ))
        }
        (error, _) => error,
    };
    let data = match (rows, meaning) {
        (rows @ (Rows::Dense32(_) | Rows::Dense64(_)), Some(meaning)) if read_as != ReadAs::Graph => {
            Data::Pairwise(Pairwise::new(rows, meaning).map_err(name_pair)?)
        }
        (rows, _) => Data::Graph(graph_of_rows(&rows, meaning).map_err(name_pair)?),
    };
    let meaning_is_open =
        meaning.is_none() && matches!(&data, Data::Graph(graph) if graph.weights().is_some());
    Ok(Input { data, meaning_is_open, column_names: None, ..input })
}

/// The graph of an adjacency matrix. In a dense one 0 is no edge; in a sparse one a stored 0 is an edge.
fn graph_of_rows(rows: &Rows<'_>, meaning: Option<Meaning>) -> Result<Graph<'static>> {
    if rows.len() != rows.width() {
        return Err(Error::input(format!(
            "a matrix of {} x {} values is not square",
            rows.len(),
            rows.width()
        )));
    }
    let list = |vertex: usize, pairs: &mut Vec<(u32, f64)>| {
        match_numeric!(rows,
            dense => pairs.extend((0..).zip(dense.row(vertex).iter().map(|it| it.to_f64())).filter(|it| it.1 != 0.0)),
            sparse => pairs.extend(sparse.row(vertex).0.iter().zip(sparse.row(vertex).1).map(|(&to, it)| (to, it.to_f64()))),
            other => if let Rows::Bits(bits) = other {
                pairs.extend((0..bits.width()).filter(|&to| bits.get(vertex, to)).map(|to| (to as u32, 1.0)));
            },
        );
    };
    let directed = Graph::from_lists(rows.len(), meaning.or(Some(Meaning::Similarity)), true, list)?;
    let is_weighted =
        meaning.is_some() || directed.weights().is_some_and(|all| all.iter().any(|&it| it != 1.0));
    let is_symmetric = directed
        .edges()
        .all(|edge| directed.weight(edge.target as usize, edge.source as usize) == Some(edge.weight));
    if is_weighted && !is_symmetric {
        return Ok(directed);
    }
    Graph::from_lists(rows.len(), is_weighted.then_some(directed.meaning()), !is_symmetric, list)
}

/// The numbers of a matrix, and the names that its first column or its header gives the rows.
fn matrix_of_table(table: &Table) -> Result<(Rows<'static>, Option<Strings>)> {
    let first = usize::from(has_name_column(table));
    let columns: Vec<usize> = (first..table.width()).collect();
    let size = table.len();
    if columns.len() != size {
        return Ok((table.numbers(&columns)?, None));
    }
    let header =
        table.has_header().then(|| columns.iter().map(|&column| table.name(column)).collect::<Strings>());
    let names =
        if first == 1 { Some(table.strings(0)?.iter().map(str::trim).collect()) } else { header.clone() };
    // The column of each row, where the header has the same names in another order.
    let reordered = header.as_ref().zip(names.as_ref()).and_then(|(header, names)| {
        let positions =
            Some(header.positions()).filter(|it| it.len() == size && names.positions().len() == size)?;
        names.iter().map(|name| Some(first + *positions.get(name)? as usize)).collect::<Option<Vec<_>>>()
    });
    let mut values = match table.numbers(&reordered.unwrap_or(columns))? {
        Rows::Dense64(values) if values.width() == size => values.into_values(),
        other => return Ok((other, names)),
    };
    // A triangle stands for the whole matrix.
    let pairs =
        || (0..size).flat_map(|row| (0..row).map(move |column| (row * size + column, column * size + row)));
    if pairs().all(|(_, upper)| values[upper].is_nan()) {
        pairs().for_each(|(lower, upper)| values[upper] = values[lower]);
    } else if pairs().all(|(lower, _)| values[lower].is_nan()) {
        pairs().for_each(|(lower, upper)| values[lower] = values[upper]);
    }
    Ok((Dense::new(values, size)?.into(), names))
}
