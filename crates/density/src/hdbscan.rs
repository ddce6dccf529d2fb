mod condensed;

use ryvas_core::{Control, Labels, NOISE, Result, require};
use ryvas_graph::{Anchors, Proximity, SpanningTree, check_weights, reachability_tree};

use crate::dbscan::suggested_min_points;
use condensed::Condensed;

/// Which clusters of the hierarchy [`hdbscan`] reports.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "kebab-case"))]
pub enum Select {
    /// Those with the greatest excess of mass: the ones that last longest.
    #[default]
    Mass,
    /// Those that do not split: many small ones.
    Leaf,
}

/// The parameters of [`hdbscan`]. The default derives the sizes from the data.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(remote = "Self", default, deny_unknown_fields)
)]
pub struct Hdbscan {
    min_size: Option<usize>,
    min_points: Option<usize>,
    select: Select,
    eps: f64,
    max_size: Option<usize>,
    allow_single: bool,
}

ryvas_core::checked_serde!(Hdbscan);

impl Hdbscan {
    /// Clusters have at least `min_size` rows.
    pub fn new(min_size: usize) -> Result<Self> {
        Self::default().with_min_size(min_size)
    }

    /// Sets the least size of a cluster. Without it, half the root of n serves, and at least 5.
    pub fn with_min_size(self, min_size: usize) -> Result<Self> {
        Self { min_size: Some(min_size), ..self }.checked()
    }

    /// Sets the rows, itself included, whose distance measures a row's density. Without it, a given `min_size`
    /// serves, as in scikit-learn.
    pub fn with_min_points(self, min_points: usize) -> Result<Self> {
        Self { min_points: Some(min_points), ..self }.checked()
    }

    /// Sets the selection.
    pub fn with_select(self, select: Select) -> Self {
        Self { select, ..self }
    }

    /// Keeps together the clusters that would part below this distance.
    pub fn with_eps(self, eps: f64) -> Result<Self> {
        Self { eps, ..self }.checked()
    }

    /// Passes over clusters of more rows than this when selecting by mass.
    pub fn with_max_size(self, max_size: usize) -> Result<Self> {
        Self { max_size: Some(max_size), ..self }.checked()
    }

    /// Lets the whole input compete as a cluster. It then holds the rows that stay to its end, or down to `eps`.
    pub fn with_allow_single(self, allow_single: bool) -> Self {
        Self { allow_single, ..self }
    }

    fn checked(self) -> Result<Self> {
        require((0.0..f64::INFINITY).contains(&self.eps), "eps", "must be a number of at least 0")?;
        require(self.max_size != Some(0), "max_size", "must be at least 1")?;
        require(self.min_size.is_none_or(|size| size >= 2), "min_size", "must be at least 2")?;
        require(self.min_points != Some(0), "min_points", "must be at least 1")?;
        Ok(self)
    }

    fn min_size(&self, rows: usize) -> usize {
        self.min_size.unwrap_or((rows.isqrt() / 2).max(5).min(rows / 3).max(2))
    }
}

/// What [`hdbscan`] found.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct HdbscanClusters {
    /// Each row's cluster.
    pub labels: Labels,
    /// How firmly each row belongs to its cluster, from 0 (noise) to 1.
    pub strength: Vec<f64>,
    /// Each row's GLOSH score, from 0 to 1 (an outlier).
    pub outlier_score: Vec<f64>,
    /// The spanning tree under mutual reachability, which [`hdbscan_from_tree`] can cut again.
    pub tree: SpanningTree,
    /// The least size of a cluster that was used.
    pub min_size: usize,
    /// The `min_points` that was used; for a given tree, what the parameters said, or 1.
    pub min_points: usize,
}

impl HdbscanClusters {
    /// The rule for new rows: the nearest fitted row's cluster, within that row's core distance.
    pub fn anchors(&self) -> Anchors {
        crate::shared::anchors(&self.labels, self.tree.core_distances())
    }
}

/// HDBSCAN. Merges at equal height are taken together, so the result does not depend on the order of the rows.
///
/// The whole input is no cluster, unless that is allowed or all rows are identical. A row's weight counts as copies.
pub fn hdbscan<'a>(
    input: impl Into<Proximity<'a>>,
    weights: Option<&[f64]>,
    parameters: &Hdbscan,
    control: &Control,
) -> Result<HdbscanClusters> {
    let input = input.into();
    crate::check_input(&input, weights)?;
    let derived = || parameters.min_size(input.len()).min(suggested_min_points(&input)).min(10);
    let min_points = parameters.min_points.or(parameters.min_size).unwrap_or_else(derived);
    let tree = reachability_tree(input, min_points, weights, control)?;
    hdbscan_from_tree(tree, weights, &parameters.with_min_points(min_points)?, control)
}

/// HDBSCAN from a [`reachability_tree`] that was built before, with the same weights.
pub fn hdbscan_from_tree(
    tree: SpanningTree,
    weights: Option<&[f64]>,
    parameters: &Hdbscan,
    control: &Control,
) -> Result<HdbscanClusters> {
    check_weights(weights, tree.vertices())?;
    let min_size = parameters.min_size(tree.vertices());
    let condensed = Condensed::new(&tree.to_dendrogram()?, tree.core_distances(), weights, min_size);
    control.check()?;
    let are_identical = tree.edges().len() + 1 == tree.vertices()
        && tree.edges().last().is_some_and(|edge| edge.weight == 0.0);
    let owners = if are_identical { vec![Some(0)] } else { condensed.select(parameters) };
    // The root has no start, before which rows would be noise.
    let root_start = if parameters.eps > 0.0 { parameters.eps } else { condensed.clusters[0].end };
    let deepest = condensed.deepest_heights();
    // A ratio of two densities, from the heights that are their inverses.
    let ratio = |height: f64, peak: f64| if height <= peak { 1.0 } else { peak / height };
    let (mut groups, mut strength, mut outlier_score) = (Vec::new(), Vec::new(), Vec::new());
    for exit in &condensed.exits {
        let owner = owners[exit.cluster as usize].filter(|&owner| owner > 0 || exit.height <= root_start);
        groups.push(owner.map_or(NOISE, |owner| owner as i32));
        strength.push(owner.map_or(0.0, |owner| ratio(exit.height, condensed.clusters[owner as usize].end)));
        let is_unconnected = exit.height.is_infinite();
        outlier_score.push(if is_unconnected {
            1.0
        } else {
            1.0 - ratio(exit.height, deepest[exit.cluster as usize])
        });
    }
    let (labels, min_points) = (Labels::renumber(groups).0, parameters.min_points.unwrap_or(1));
    Ok(HdbscanClusters { labels, strength, outlier_score, tree, min_size, min_points })
}
