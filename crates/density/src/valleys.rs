mod evidence;
mod flood;
mod halo;
mod relief;

use ryvas_core::{Control, Labels, Result, require};
use ryvas_graph::{Distinct, Search};
use ryvas_metrics::Subset;

use flood::{Join, flood};
use halo::halo;
use relief::Relief;

/// Chance alone often makes valleys of the first depth, and hardly ever of the second.
const DOUBTFUL: [f64; 2] = [3.5, 40.0];

/// The parameters of [`valleys`]. The default finds the number of clusters too.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(remote = "Self", default, deny_unknown_fields)
)]
pub struct Valleys {
    k: Option<usize>,
}

ryvas_core::checked_serde!(Valleys);

impl Valleys {
    /// Keeps the valleys that part `k` clusters.
    pub fn new(k: usize) -> Result<Self> {
        Self { k: Some(k) }.checked()
    }

    fn checked(self) -> Result<Self> {
        require(self.k != Some(0), "k", "must be at least 1").map(|()| self)
    }
}

/// What [`valleys`] found.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ValleyClusters {
    /// Each row's cluster. There is no noise, and there are fewer than k clusters only for want of distinct rows.
    pub labels: Labels,
    /// Falling depths: the one at place i is that of the valley that is lost between i + 2 and i + 1 clusters.
    pub depths: Vec<f64>,
}

/// Clusters of any shape and density, parted where the density dips by more than chance would make it.
///
/// Rows climb to their density peaks, and the basins of the peaks merge from the shallowest valley to the deepest.
/// If k asks for more clusters than there are valleys, the rows that lie thinly around the clusters make the
/// rest. It suits rows that vary in up to about three directions. A row's weight counts as copies.
pub fn valleys(
    search: Search<'_>,
    weights: Option<&[f64]>,
    parameters: &Valleys,
    control: &Control,
) -> Result<ValleyClusters> {
    crate::check_input(&search.into(), weights)?;
    let (rows, k) = (search.space().len(), parameters.k.unwrap_or(1));
    require(k <= rows, "k", &format!("is {k}, but there are only {rows} rows"))?;
    let distinct = Distinct::new(search.space());
    let points = Subset::new(search.space(), distinct.firsts());
    let found = part(search.of(&points), distinct.totals(weights), parameters.k, true, control)?;
    Ok(ValleyClusters { labels: Labels::renumber(distinct.spread(found.labels.as_slice())).0, ..found })
}

/// Clusters distinct points.
fn part(
    search: Search<'_>,
    weights: Vec<f64>,
    k: Option<usize>,
    may_have_halo: bool,
    control: &Control,
) -> Result<ValleyClusters> {
    let apart = Labels::from_groups((0..weights.len() as u32).map(Some));
    if apart.len() <= k.unwrap_or(1) {
        return Ok(ValleyClusters { labels: apart, depths: Vec::new() });
    }
    let relief = Relief::new(search, weights, control)?;
    let basins = Some(relief.basins()).filter(|basins| basins.clusters() >= k.unwrap_or(1)).unwrap_or(apart);
    let joins = flood(&relief, &basins, control)?;
    let depths: Vec<f64> = joins.iter().rev().map(|join| join.depth).collect();
    let natural = most_lasting(&depths);
    let k = k.unwrap_or(natural);
    if may_have_halo && k > natural && depths[k - 2] < DOUBTFUL[0] {
        let bodies = cut(&basins, &joins, natural);
        if let Some(thin) = halo(&relief, &bodies) {
            let weights = thin.iter().map(|&point| relief.weights[point as usize]).collect();
            let outer = part(
                search.of(&Subset::new(search.space(), &thin[..])),
                weights,
                Some(k - natural),
                false,
                control,
            )?;
            let mut groups = Vec::from(bodies);
            thin.iter()
                .zip(outer.labels.as_slice())
                .for_each(|(&point, group)| groups[point as usize] = natural as i32 + group);
            let labels = Labels::renumber(groups).0;
            if labels.clusters() == k {
                return Ok(ValleyClusters { labels, depths });
            }
        }
    }
    Ok(ValleyClusters { labels: cut(&basins, &joins, k), depths })
}

/// The number of clusters that holds over the widest range of doubtful depths, by ratio.
fn most_lasting(depths: &[f64]) -> usize {
    let bounded =
        |depth: Option<&f64>| depth.map_or(DOUBTFUL[0], |depth| depth.clamp(DOUBTFUL[0], DOUBTFUL[1]));
    let life =
        |k: usize| if k == 1 { DOUBTFUL[1] } else { bounded(depths.get(k - 2)) } / bounded(depths.get(k - 1));
    (1..=depths.len() + 1).rev().max_by(|&a, &b| life(a).total_cmp(&life(b))).unwrap_or(1)
}

/// The clusters when all but the last k − 1 joins are made.
fn cut(basins: &Labels, joins: &[Join], k: usize) -> Labels {
    let mut owners: Vec<u32> = (0..basins.clusters() as u32).collect();
    let made = &joins[..basins.clusters() - k];
    made.iter().rev().for_each(|join| owners[join.absorbed as usize] = owners[join.into as usize]);
    Labels::from_groups(basins.as_slice().iter().map(|&basin| Some(owners[basin as usize])))
}
