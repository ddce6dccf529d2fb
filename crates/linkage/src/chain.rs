//! The nearest-neighbour chain, for reducible linkages.

use ryvas_core::{Control, Result};
use ryvas_graph::merging::{Partners, Step};

#[derive(Clone, Copy, PartialEq)]
enum State {
    Free,
    Chained,
    /// Merged, or unable to merge.
    Done,
}

/// Merges clusters that are each other's nearest, in no order of height.
///
/// [`Partners::best`] must consider all clusters. Where it has no answer the cluster stays unmerged, and so
/// does every cluster whose nearest that is.
pub(crate) fn merge_reciprocal(
    partners: &mut dyn Partners,
    clusters: usize,
    control: &Control,
) -> Result<Vec<Step>> {
    const REPORT_EVERY: usize = 64;
    let stage = control.stage("merging clusters", clusters - 1);
    let (mut states, mut steps) = (vec![State::Free; clusters], Vec::new());
    // Each cluster is the nearest of the one before, with this score.
    let mut chain: Vec<(u32, f64)> = Vec::new();
    let mut start = 0;
    while start < states.len() {
        if states[start] == State::Free {
            states[start] = State::Chained;
            chain.push((start as u32, f64::NEG_INFINITY));
        }
        while let Some(&(last, reached)) = chain.last() {
            let best = partners.best(last).map(|(next, score)| (next, score, states[next as usize]));
            match best {
                Some((next, score, State::Free)) if score > reached => {
                    states[next as usize] = State::Chained;
                    chain.push((next, score));
                }
                // Only rounding can make an earlier cluster of the chain seem nearer.
                Some((_, score, state)) if score <= reached || state == State::Chained => {
                    let before = chain[chain.len() - 2].0;
                    chain.truncate(chain.len() - 2);
                    let step = Step { left: before.min(last), right: before.max(last), score: reached };
                    partners.merge(step)?;
                    (states[before as usize], states[last as usize]) = (State::Done, State::Done);
                    states.push(State::Free);
                    steps.push(step);
                    if steps.len() % REPORT_EVERY == 0 {
                        stage.advance(REPORT_EVERY)?;
                    }
                }
                _ => chain.drain(..).for_each(|(cluster, _)| states[cluster as usize] = State::Done),
            }
        }
        start += 1;
    }
    stage.advance(steps.len() % REPORT_EVERY)?;
    Ok(steps)
}
