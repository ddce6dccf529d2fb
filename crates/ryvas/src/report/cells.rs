//! Rows as their owner knows them: by name, text or first cells.

use ryvas_core::{Real, Result, match_numeric};
use ryvas_io::{Kind, Strings, Table};

use super::View;
use crate::input::Data;
use crate::text::{number, rounded, some_of};

const MOST_COLUMNS: usize = 12;
/// Of bare rows, whose columns say little one by one.
const MOST_VALUES: usize = 8;
const LONGEST_CELL: usize = 400;

/// The cells of some rows, as text.
pub(super) struct Cells {
    pub(super) names: Vec<String>,
    /// In rising order.
    rows: Vec<u32>,
    cells: Vec<Vec<String>>,
}

impl Cells {
    pub(super) fn read(view: &View<'_>, mut rows: Vec<u32>) -> Result<Self> {
        rows.sort_unstable();
        rows.dedup();
        let (input, in_input) = (view.prepared.input, view.input_rows(&rows));
        let picked = |strings: Strings| in_input.iter().map(move |&row| clipped(strings.get(row as usize)));
        let mut cells = Self { names: Vec::new(), cells: vec![Vec::new(); rows.len()], rows };
        match (view.prepared.columns.id, &input.row_names) {
            (Some(_), _) => {}
            (None, Some(names)) => cells.push("row", picked(names.clone())),
            (None, None) => cells.push("row", in_input.iter().map(u32::to_string)),
        }
        if let Some(table) = input.table() {
            for column in telling_columns(view, table) {
                cells.push(table.name(column), picked(table.strings(column)?));
            }
        }
        if let Some(classes) = &input.classes {
            cells.push("label", picked(classes.clone()));
        }
        match &input.data {
            Data::Documents(documents) => {
                let texts = in_input.iter().map(|&row| Ok(clipped(&documents.get(row as usize)?)));
                cells.push("text", texts.collect::<Result<Vec<_>>>()?);
            }
            Data::Graph(graph) => {
                cells.push("edges", in_input.iter().map(|&row| graph.span(row as usize).len().to_string()))
            }
            Data::Rows(_) if input.table().is_none() => cells.push_features(view, &in_input),
            _ => {}
        }
        Ok(cells)
    }

    fn push(&mut self, name: &str, column: impl IntoIterator<Item = String>) {
        self.names.push(name.into());
        self.cells.iter_mut().zip(column).for_each(|(cells, cell)| cells.push(cell));
    }

    fn push_features(&mut self, view: &View<'_>, in_input: &[u32]) {
        let (Some(rows), prepared) = (&view.original, view.prepared) else { return };
        match_numeric!(
            rows,
            dense => for column in 0..dense.width().min(MOST_VALUES) {
                let value = |&row: &u32| number(rounded(dense.row(row as usize)[column].to_f64(), 5));
                self.push(&view.feature_name(column), in_input.iter().map(value));
            },
            sparse => {
                let items = |&row: &u32| {
                    let (columns, values) = sparse.row(row as usize);
                    let mut order: Vec<usize> = (0..columns.len()).collect();
                    order.sort_by(|&a, &b| values[b].to_f64().abs().total_cmp(&values[a].to_f64().abs()));
                    clipped(&some_of(order.iter().map(|&at| prepared.feature_name(columns[at] as usize)), MOST_COLUMNS))
                };
                self.push(if prepared.input.holds_sets { "items" } else { "largest columns" }, in_input.iter().map(items));
            },
            _ => {}
        );
    }

    pub(super) fn of(&self, row: u32) -> &[String] {
        self.rows.binary_search(&row).map_or(&[], |at| &self.cells[at])
    }

    /// One line for each cell that is not empty.
    pub(super) fn caption(&self, row: u32) -> String {
        let cells = self.names.iter().zip(self.of(row)).filter(|(_, cell)| !cell.is_empty());
        cells.map(|(name, cell)| format!("{name}: {cell}")).collect::<Vec<_>>().join("\n")
    }
}

/// The columns that say most about a row, in the table's order: its name and text, then a few that are only
/// carried, as they often tell what the row is, then its features.
fn telling_columns(view: &View<'_>, table: &Table) -> Vec<usize> {
    let roles = &view.prepared.columns;
    let carried = (0..table.width()).filter(|column| !roles.features.contains(column));
    let ranked = roles
        .id
        .into_iter()
        .chain(roles.text)
        .chain(carried.clone().take(4))
        .chain(roles.features.clone())
        .chain(carried);
    let mut chosen = Vec::new();
    for column in ranked.filter(|&column| !matches!(table.kind(column), Kind::Vector | Kind::Empty)) {
        if chosen.len() < MOST_COLUMNS && !chosen.contains(&column) {
            chosen.push(column);
        }
    }
    chosen.sort_by_key(|&column| (Some(column) != roles.id, column));
    chosen
}

fn clipped(text: &str) -> String {
    text.chars().take(LONGEST_CELL).collect()
}
