//! Refinement: moving vertices between parts for balance and a smaller cut.

use ryvas_core::{Control, Result};

use super::{Search, Solution};

mod fm;
mod jet;
mod layout;
mod rebalance;

use fm::Passes;
use jet::Jet;
pub(super) use layout::Layout;

/// Fills empty parts, restores balance as far as single moves can, and lowers the cut.
pub(super) fn refine(
    mut layout: Layout<'_>,
    search: Search,
    seed: u64,
    control: &Control,
) -> Result<Solution> {
    let (jet, passes) = match search {
        Search::Rough => (None, Passes { most: 3, patience: 12, local_patience: None }),
        Search::Quick if search.hurries(layout.net) => {
            (Some(Jet { temperature: 0.4, patience: 2, tolerance: 0.005 }), Passes::default())
        }
        Search::Quick => (
            Some(Jet { temperature: 0.4, patience: 3, tolerance: 0.005 }),
            Passes { most: 2, patience: 50, local_patience: None },
        ),
        Search::Thorough => (
            Some(Jet { temperature: 0.7, patience: 10, tolerance: 0.001 }),
            Passes { most: 3, patience: 200, local_patience: Some(30) },
        ),
    };
    rebalance::fill_empty_parts(&mut layout);
    rebalance::rebalance(&mut layout);
    if let Some(jet) = jet {
        jet.run(&mut layout, seed, control)?;
    }
    passes.run(&mut layout, seed, control)?;
    Ok(layout.into_solution())
}
