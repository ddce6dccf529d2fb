//! The pictures and the report, as their readers parse them.

mod figures;
mod report;
mod sample;

use ryvas_plot::{Dendrogram, Labels};

/// Markup, a formula, quotes, and characters that XML forbids.
const AWKWARD: &str = "</script><b>=1+1 & \"x\" 'y' ]]>\u{0}\u{ffff}";

/// Rows that take turns in `clusters` clusters.
fn in_turns(rows: u32, clusters: u32) -> Labels {
    Labels::from_groups((0..rows).map(|row| Some(row % clusters)))
}

/// A tree that adds one leaf at each merge, ever higher.
fn chain(leaves: u32) -> Dendrogram {
    let merge = |leaf: u32| (if leaf == 1 { 0 } else { leaves + leaf - 2 }, leaf, f64::from(leaf));
    Dendrogram::from_merges(leaves as usize, (1..leaves).map(merge)).unwrap()
}
