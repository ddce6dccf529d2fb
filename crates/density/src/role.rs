use ryvas_core::{Control, Labels, NOISE, Result};
use ryvas_graph::Neighborhoods;

/// A row's part in a density clustering.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "kebab-case"))]
pub enum Role {
    /// It has enough neighbours.
    Core,
    /// It has too few, but a core row is among them.
    Border,
    /// Neither.
    Noise,
}

impl Role {
    /// The role in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Core => "core",
            Self::Border => "border",
            Self::Noise => "noise",
        }
    }
}

/// DBSCAN over any kind of neighbourhood.
pub(crate) fn cluster_by_density(
    neighborhoods: &dyn Neighborhoods,
    min_points: usize,
    weights: Option<&[f64]>,
    control: &Control,
) -> Result<(Labels, Vec<Role>)> {
    let (is_core, groups) = neighborhoods.crowded_and_link(min_points, weights, control)?;
    let role = |(is_core, &group): (bool, &i32)| match is_core {
        true => Role::Core,
        false if group == NOISE => Role::Noise,
        false => Role::Border,
    };
    let roles = is_core.into_iter().zip(&groups).map(role).collect();
    Ok((Labels::renumber(groups).0, roles))
}
