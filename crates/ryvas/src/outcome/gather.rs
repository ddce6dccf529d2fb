//! From the outcomes of groups of rows to one for the whole input.

use ryvas_core::{Dense, Edge, Graph, Labels, NOISE, Result};

use super::{Array, Outcome};
use crate::Recipe;

/// An outcome for some of the input's rows, which it numbers from 0.
pub(crate) struct Part {
    pub(crate) rows: Vec<u32>,
    pub(crate) outcome: Outcome,
}

/// Puts together the results of `parts` for an input of `rows` rows. Summaries and rules are left where they are.
pub(crate) fn gather(recipe: Recipe, parts: &mut [Part], rows: usize) -> Result<Outcome> {
    let mut whole = Outcome::new(recipe);
    if parts.iter().any(|part| part.outcome.labels.is_some()) {
        gather_clusters(&mut whole, parts, rows)?;
    }
    let arrays = || parts.iter().flat_map(|part| part.outcome.arrays.iter().map(move |array| (array, part)));
    for (array, part) in arrays() {
        let at = whole.arrays.iter().position(|known| known.name == array.name).unwrap_or_else(|| {
            let alike = arrays().filter(|(other, _)| other.name == array.name);
            let width = alike.map(|(other, _)| other.width).max().unwrap_or(1);
            whole.arrays.push(Array::blank(array, rows, width));
            whole.arrays.len() - 1
        });
        whole.arrays[at].insert(array, &part.rows);
    }
    whole.graph = gather_graphs(parts, rows)?;
    if let [only] = parts {
        whole.projection = only.outcome.projection.take();
        whole.mixture = only.outcome.mixture.take();
        whole.confusion = only.outcome.confusion.take();
        whole.tree = only.outcome.tree.take().map(|mut tree| {
            let mut leaf_of_row = vec![NOISE; rows];
            for (at, &row) in only.rows.iter().enumerate() {
                leaf_of_row[row as usize] = tree.leaf_of_row.as_ref().map_or(at as i32, |leaves| leaves[at]);
            }
            tree.leaf_of_row = Some(leaf_of_row);
            tree
        });
    }
    Ok(whole)
}

fn gather_clusters(whole: &mut Outcome, parts: &[Part], rows: usize) -> Result<()> {
    let (mut groups, mut origins) = (vec![NOISE; rows], Vec::new());
    for part in parts {
        let Some(labels) = &part.outcome.labels else { continue };
        for (&row, &label) in part.rows.iter().zip(labels.as_slice()).filter(|(_, label)| **label != NOISE) {
            groups[row as usize] = origins.len() as i32 + label;
        }
        origins.extend((0..labels.clusters()).map(|cluster| (part, cluster)));
    }
    let (labels, former) = Labels::renumber(groups);
    let origins = || former.iter().map(|&group| origins[group as usize]);
    let medoid =
        |(part, cluster): (&Part, usize)| Some(part.rows[part.outcome.medoids.as_ref()?[cluster] as usize]);
    whole.medoids = origins().map(medoid).collect::<Option<Vec<_>>>().filter(|medoids| !medoids.is_empty());
    let centers: Option<Vec<_>> =
        origins().map(|(part, at)| Some(part.outcome.centers.as_ref()?.row(at))).collect();
    if let Some(centers @ [first, ..]) = centers.as_deref() {
        whole.centers = Some(Dense::new(centers.concat(), first.len())?);
    }
    whole.labels = Some(labels);
    Ok(())
}

fn gather_graphs(parts: &[Part], rows: usize) -> Result<Option<Graph<'static>>> {
    let graphs = || parts.iter().filter_map(|part| Some((part.outcome.graph.as_ref()?, &part.rows)));
    let Some((typical, _)) = graphs().max_by_key(|(graph, _)| graph.len()) else { return Ok(None) };
    let edges = graphs().flat_map(|(graph, rows)| {
        graph.edges().map(|edge| Edge {
            source: rows[edge.source as usize],
            target: rows[edge.target as usize],
            ..edge
        })
    });
    Graph::from_edges(rows, &edges.collect::<Vec<_>>(), typical.weighted_meaning(), typical.is_directed())
        .map(Some)
}
