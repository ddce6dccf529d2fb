//! Chameleon: many small parts of the neighbour graph, merged by how well they fit each other.

use ryvas_core::{Control, Dendrogram, Error, Labels, Result, require};
use ryvas_graph::merging::Successors;
use ryvas_graph::{Distinct, Proximity, Search, spanning_tree};
use ryvas_metrics::Subset;

mod count;
mod merge;
mod parameters;
mod parts;
mod scores;
mod web;

pub use parameters::{Chameleon, Score};
pub use scores::Junction;
use web::Web;

/// The result of [`chameleon`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ChameleonClusters {
    /// Each row's cluster. Only a graph's vertices without edges are noise.
    pub labels: Labels,
    /// Each row's part: its leaf in the tree.
    pub parts: Labels,
    /// The merges of the parts, unless there are no parts. A height is ln(1 + 1 / score), raised to that of the
    /// merge before.
    pub tree: Option<Dendrogram>,
    /// The measures behind the tree's merges. Later merges, which have none, join unconnected clusters.
    pub junctions: Vec<Junction>,
    /// The number of neighbours that was used.
    pub neighbors: usize,
    /// The part size that was used.
    pub part_size: usize,
}

/// Finds clusters of any shape and density. Identical rows share a cluster, so there may be fewer than k.
///
/// A graph is used as it is, unless [`Chameleon::with_neighbors`] thins it. Its vertex weights are ignored.
pub fn chameleon<'a>(
    input: impl Into<Proximity<'a>>,
    parameters: &Chameleon,
    control: &Control,
) -> Result<ChameleonClusters> {
    run(input.into(), parameters, control)
}

fn run(input: Proximity<'_>, parameters: &Chameleon, control: &Control) -> Result<ChameleonClusters> {
    let (k, rows) = (parameters.k().unwrap_or(1), input.len());
    if rows == 0 {
        return Err(Error::input("there are no rows"));
    }
    require(k <= rows, "k", &format!("is {k}, but there are only {rows} rows"))?;
    let (web, rows) = match input {
        Proximity::Graph(graph) => (Web::of_graph(graph, parameters, control)?, None),
        Proximity::Space(search) => {
            let distinct = Distinct::new(search.space());
            (Web::of_rows(search, &distinct, parameters, control)?, Some((search, distinct)))
        }
    };
    let k = k.min(web.net.len());
    let part_size = parameters.part_size_for(&web.copies);
    let found = parts::divide(&web, part_size, k, parameters.seed(), control)?;
    let parts = match &rows {
        Some((_, distinct)) => Labels::from_groups(distinct.spread(&found).into_iter().map(Some)),
        None => Labels::from_groups(
            (0..).zip(found).map(|(vertex, part)| (web.net.degree(vertex) > 0).then_some(part)),
        ),
    };
    let (count, neighbors) = (parts.clusters(), web.neighbors);
    if count == 0 {
        return Ok(ChameleonClusters {
            labels: parts.clone(),
            parts,
            tree: None,
            junctions: Vec::new(),
            neighbors,
            part_size,
        });
    }
    require(k <= count, "k", &format!("is {k}, but there are only {count} parts; lower k or the part size"))?;

    let part_of = |row: usize| parts.as_slice()[row] as u32;
    let of_vertices: Vec<u32> = match &rows {
        Some((_, distinct)) => distinct.firsts().iter().map(|&row| part_of(row as usize)).collect(),
        // Isolated vertices add nothing to the part that they are filed under.
        None => (0..parts.len()).map(|row| parts.cluster_of(row).unwrap_or(0) as u32).collect(),
    };
    let history = merge::merge_parts(&web, &of_vertices, count, parameters, control)?;
    let k = if parameters.k().is_some() { k } else { count - history.natural_merges };
    let mut height = 0.0;
    let mut steps: Vec<_> = (history.steps.iter())
        .map(|step| {
            height = (1.0 / step.score).ln_1p().clamp(height, MAX_HEIGHT);
            (step.left, step.right, height)
        })
        .collect();
    if let Some((search, _)) = rows {
        join_components(search, &parts, &mut steps, control)?;
    }
    let tree = Dendrogram::from_merges(count, steps)?;
    let clusters = tree.cut(k)?;
    let labels = Labels::from_groups(
        (0..parts.len()).map(|row| Some(clusters.as_slice()[parts.cluster_of(row)?] as u32)),
    );
    Ok(ChameleonClusters {
        labels,
        parts,
        tree: Some(tree),
        junctions: history.junctions,
        neighbors,
        part_size,
    })
}

/// The height of a merge whose score is 0.
const MAX_HEIGHT: f64 = 1e3;

/// Completes a forest by single linkage over one row of each part.
fn join_components(
    search: Search<'_>,
    parts: &Labels,
    steps: &mut Vec<(u32, u32, f64)>,
    control: &Control,
) -> Result<()> {
    if steps.len() + 1 == parts.clusters() {
        return Ok(());
    }
    let mut successors = Successors::new(parts.clusters());
    for &(left, right, _) in &*steps {
        successors.merge(left, right);
    }
    let samples = Subset::new(search.space(), parts.members().iter().map(|rows| rows[0]).collect::<Vec<_>>());
    let tree = spanning_tree(Search::new(&samples), &control.silent())?;
    let top = steps.last().map_or(0.0, |step| step.2);
    let longest = tree.edges().last().map_or(0.0, |edge| edge.weight).max(f64::MIN_POSITIVE);
    for edge in tree.edges() {
        let (left, right) = (successors.find(edge.source), successors.find(edge.target));
        if left != right {
            successors.merge(left, right);
            steps.push((left, right, top + 1.0 + edge.weight / longest));
        }
    }
    Ok(())
}
