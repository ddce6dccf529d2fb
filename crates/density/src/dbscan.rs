use ryvas_core::{Control, Labels, Result, require};
use ryvas_graph::{Anchors, Proximity};

use crate::role::cluster_by_density;
use crate::{KDistances, Role};

/// The parameters of [`dbscan`]. The default derives both from the data.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(remote = "Self", default, deny_unknown_fields)
)]
pub struct Dbscan {
    eps: Option<f64>,
    min_points: Option<usize>,
}

ryvas_core::checked_serde!(Dbscan);

impl Dbscan {
    /// A row is core when `min_points` rows, itself included, lie at a distance of at most `eps`.
    pub fn new(eps: f64, min_points: usize) -> Result<Self> {
        Self::default().with_eps(eps)?.with_min_points(min_points)
    }

    /// Sets the radius. Without it, the knee of the k-distance curve serves.
    pub fn with_eps(self, eps: f64) -> Result<Self> {
        Self { eps: Some(eps), ..self }.checked()
    }

    /// Sets the rows that a core row needs. Without it, 2 ln n serves, or fewer in a tiny input.
    pub fn with_min_points(self, min_points: usize) -> Result<Self> {
        Self { min_points: Some(min_points), ..self }.checked()
    }

    fn checked(self) -> Result<Self> {
        require(
            self.eps.is_none_or(|eps| (0.0..f64::INFINITY).contains(&eps)),
            "eps",
            "must be a finite distance of at least 0",
        )?;
        require(self.min_points != Some(0), "min_points", "must be at least 1")?;
        Ok(self)
    }
}

/// What [`dbscan`] found.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct DbscanClusters {
    /// Each row's cluster.
    pub labels: Labels,
    /// Each row's role.
    pub roles: Vec<Role>,
    /// The radius that was used.
    pub eps: f64,
    /// The number of rows that a core row needed.
    pub min_points: usize,
    /// The curve behind `eps`, if that was derived.
    pub curve: Option<KDistances>,
}

impl DbscanClusters {
    /// The rule for new rows: the cluster of the nearest core row within `eps`.
    pub fn anchors(&self) -> Anchors {
        Anchors::new(&self.labels, |row| (self.roles.get(row) == Some(&Role::Core)).then_some(self.eps))
    }
}

/// DBSCAN, in linear memory. Clusters are the connected core rows, and a border row joins its nearest core row.
/// A row's weight counts as that many copies.
pub fn dbscan<'a>(
    input: impl Into<Proximity<'a>>,
    weights: Option<&[f64]>,
    parameters: &Dbscan,
    control: &Control,
) -> Result<DbscanClusters> {
    let input = input.into();
    crate::check_input(&input, weights)?;
    control.check()?;
    let min_points = parameters.min_points.unwrap_or_else(|| suggested_min_points(&input));
    let curve = parameters.eps.is_none().then(|| KDistances::new(input, min_points, control)).transpose()?;
    let eps = parameters.eps.or(curve.as_ref().map(KDistances::eps)).unwrap_or_default();
    let (labels, roles) = cluster_by_density(&*input.within(eps)?, min_points, weights, control)?;
    Ok(DbscanClusters { labels, roles, eps, min_points, curve })
}

/// The `min_points` that [`dbscan`] derives. The chance clumps of noise grow with the logarithm of the rows, so
/// the bar for a core row does too.
pub fn suggested_min_points(input: &Proximity<'_>) -> usize {
    let rows = input.len();
    let reachable = match input {
        Proximity::Graph(graph) => 1 + graph.targets().len() / rows.max(1),
        Proximity::Space(_) => rows,
    };
    ((2.0 * (rows as f64).ln()).round() as usize).min(rows / 4).min(reachable).max(2)
}
