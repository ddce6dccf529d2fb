//! Chameleon's third step: merging the parts.

use ryvas_core::{Control, Result};
use ryvas_graph::merging::{Scoring, Step, Successors, merge_best_pairs};

use super::scores::{Clusters, Links, combine_repeats};
use super::web::Web;
use super::{Chameleon, Junction, count};

/// The merges that leave one cluster for each connected component.
pub(super) struct History {
    pub(super) steps: Vec<Step>,
    pub(super) junctions: Vec<Junction>,
    /// How many of the steps to take where the number of clusters is not given.
    pub(super) natural_merges: usize,
}

pub(super) fn merge_parts(
    web: &Web,
    parts: &[u32],
    count: usize,
    parameters: &Chameleon,
    control: &Control,
) -> Result<History> {
    let (mut clusters, mut links) = Clusters::new(web, parts, count, parameters, control)?;
    let thresholds = parameters.thresholds();
    let mut steps = match thresholds {
        Some(thresholds) => merge_in_rounds(&mut clusters, &mut links, thresholds, control)?,
        None => Vec::new(),
    };
    let in_rounds = steps.len();
    steps.extend(merge_best_pairs(links, &mut clusters, 1, control)?);
    let natural_merges = match thresholds {
        Some(_) => in_rounds,
        None => count::natural_merges(&steps, &clusters.necks, count - steps.len()),
    };
    Ok(History { steps, junctions: clusters.junctions, natural_merges })
}

/// In each round every cluster that has not merged yet takes, of its neighbours that pass both thresholds, the
/// one that it shares the most edge weight with. `links` is left up to date, with none for merged clusters.
fn merge_in_rounds(
    clusters: &mut Clusters<'_>,
    links: &mut Links,
    (min_interconnectivity, min_closeness): (f64, f64),
    control: &Control,
) -> Result<Vec<Step>> {
    let (mut steps, mut successors) = (Vec::new(), Successors::new(links.len()));
    loop {
        control.check()?;
        let before = links.len();
        for cluster in 0..before as u32 {
            let passing = links[cluster as usize].iter().filter(|&&(other, link)| {
                successors.find(other) == other && {
                    let junction = clusters.junction(cluster, other, link);
                    junction.interconnectivity >= min_interconnectivity && junction.closeness >= min_closeness
                }
            });
            let Some(&(other, link)) = passing.max_by(|a, b| a.1.weight.total_cmp(&b.1.weight)) else {
                continue;
            };
            let (left, right) = (cluster.min(other), cluster.max(other));
            steps.extend(clusters.score(left, right, link).map(|score| Step { left, right, score }));
            clusters.merge(left, right, link)?;
            successors.merge(left, right);
            let both = [left, right].map(|merged| std::mem::take(&mut links[merged as usize])).concat();
            links.push(both);
        }
        if links.len() == before {
            return Ok(steps);
        }
        for (cluster, list) in (0..).zip(links.iter_mut()) {
            list.iter_mut().for_each(|(other, _)| *other = successors.find(*other));
            list.retain(|&(other, _)| other != cluster);
            combine_repeats(list);
        }
    }
}
