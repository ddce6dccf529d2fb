//! The tree of a minimum spanning tree.

use ryvas_core::{Control, Dendrogram, Result};
use ryvas_graph::{Proximity, spanning_tree};

/// Removes the longest remaining edge of the minimum spanning tree of a space or a graph, until none is left.
///
/// Read from the bottom, these splits are the merges of single linkage. Ties are broken by the rows' content.
pub fn divisive_mst<'a>(input: impl Into<Proximity<'a>>, control: &Control) -> Result<Dendrogram> {
    let input = input.into();
    let tree = spanning_tree(input, control)?.to_dendrogram()?;
    if let Proximity::Space(search) = input {
        search.space().check()?;
    }
    Ok(tree)
}
