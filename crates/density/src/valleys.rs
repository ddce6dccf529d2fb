mod evidence;
mod flood;
mod relief;

use ryvas_core::{Control, Labels, Result, require};
use ryvas_graph::{Distinct, Search};
use ryvas_metrics::Subset;

use flood::{Join, flood};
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
/// It suits rows that vary in up to about three directions. A row's weight counts as copies.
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
    if distinct.len() <= k {
        return Ok(ValleyClusters {
            labels: Labels::from_groups(distinct.groups().iter().copied().map(Some)),
            depths: Vec::new(),
        });
    }
    let points = Subset::new(search.space(), distinct.firsts());
    let relief = Relief::new(search.of(&points), distinct.totals(weights), control)?;
    let mut basins = relief.basins();
    if basins.clusters() < k {
        basins = Labels::from_groups((0..distinct.len() as u32).map(Some));
    }
    let joins = flood(&relief, &basins, control)?;
    let depths: Vec<f64> = joins.iter().rev().map(|join| join.depth).collect();
    let k = parameters.k.unwrap_or_else(|| most_lasting(&depths));
    let owners = owners(basins.clusters(), &joins[..basins.clusters() - k]);
    let groups = distinct.spread(basins.as_slice()).into_iter().map(|basin| Some(owners[basin as usize]));
    Ok(ValleyClusters { labels: Labels::from_groups(groups), depths })
}

/// The number of clusters that holds over the widest range of doubtful depths, by ratio.
fn most_lasting(depths: &[f64]) -> usize {
    let bounded =
        |depth: Option<&f64>| depth.map_or(DOUBTFUL[0], |depth| depth.clamp(DOUBTFUL[0], DOUBTFUL[1]));
    let life =
        |k: usize| if k == 1 { DOUBTFUL[1] } else { bounded(depths.get(k - 2)) } / bounded(depths.get(k - 1));
    (1..=depths.len() + 1).rev().max_by(|&a, &b| life(a).total_cmp(&life(b))).unwrap_or(1)
}

/// The basin that each basin is part of after these joins.
fn owners(basins: usize, joins: &[Join]) -> Vec<u32> {
    let mut owners: Vec<u32> = (0..basins as u32).collect();
    joins.iter().rev().for_each(|join| owners[join.absorbed as usize] = owners[join.into as usize]);
    owners
}
