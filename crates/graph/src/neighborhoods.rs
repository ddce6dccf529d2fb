//! Questions about fixed neighbourhoods that are answered without storing them.

use rayon::prelude::*;
use ryvas_core::{Control, NOISE, Result, check_weights, require};
use ryvas_metrics::Space;

use crate::Proximity;
use crate::components::Forest;
use crate::index::{Index, NONE};
use crate::shared_slots::RowSlots;

/// The neighbourhoods of all rows. "Being a neighbour" is symmetric.
pub trait Neighborhoods {
    /// Whether each row has a weight of at least `needed` among itself and its neighbours.
    ///
    /// Weights are rounded up to a multiple of 2⁻³⁰, so that their sum does not depend on its order.
    fn crowded(&self, needed: usize, weights: Option<&[f64]>, control: &Control) -> Result<Vec<bool>>;

    /// Groups the core rows that chains of neighbours connect, and puts each other row in the group of its
    /// nearest core neighbour. Gives each row a number that names its group, or [`NOISE`].
    fn link(&self, is_core: &[bool], control: &Control) -> Result<Vec<i32>>;

    /// [`Neighborhoods::crowded`], and [`Neighborhoods::link`] of those rows.
    fn crowded_and_link(
        &self,
        needed: usize,
        weights: Option<&[f64]>,
        control: &Control,
    ) -> Result<(Vec<bool>, Vec<i32>)> {
        in_two_passes(self, needed, weights, control)
    }
}

fn in_two_passes(
    neighborhoods: &(impl Neighborhoods + ?Sized),
    needed: usize,
    weights: Option<&[f64]>,
    control: &Control,
) -> Result<(Vec<bool>, Vec<i32>)> {
    let is_core = neighborhoods.crowded(needed, weights, control)?;
    neighborhoods.link(&is_core, control).map(|groups| (is_core, groups))
}

impl<'a> Proximity<'a> {
    /// The rows within `radius` of each other.
    pub fn within(&self, radius: f64) -> Result<Box<dyn Neighborhoods + 'a>> {
        require(radius >= 0.0, "eps", "must be at least 0")?;
        Ok(match *self {
            _ if self.is_empty() => Box::new(Listed::new(0, |_, _| ())),
            Self::Space(search) => Box::new(Balls { space: search.space(), index: search.index(), radius }),
            Self::Graph(graph) => {
                let graph = graph.to_distances().to_undirected().into_owned();
                Box::new(Listed::new(graph.len(), move |vertex, edges| {
                    edges.extend(graph.edges_of(vertex).filter(|edge| edge.1 <= radius))
                }))
            }
        })
    }
}

/// The weight of one row as a whole number.
const UNIT: f64 = (1 << 30) as f64;

fn whole(weight: f64, needed: usize) -> f64 {
    (weight.min(needed as f64) * UNIT).ceil()
}

struct Balls<'a> {
    space: &'a dyn Space,
    index: Box<dyn Index + 'a>,
    radius: f64,
}

impl Balls<'_> {
    fn by_position<T: Send>(&self, value: impl Fn(usize) -> T + Sync) -> Vec<T> {
        self.index.order().par_iter().with_min_len(4096).map(|&row| value(row as usize)).collect()
    }

    fn by_row(&self, crowded: &[bool]) -> Vec<bool> {
        // Most rows are usually crowded, and scattered writes are dear.
        let mut by_row = vec![true; crowded.len()];
        let sparse = self.index.order().iter().zip(crowded).filter(|(_, crowded)| !**crowded);
        sparse.for_each(|(&row, _)| by_row[row as usize] = false);
        by_row
    }

    fn groups(&self, is_core: &[bool], nearest_cores: &[u32], forest: &Forest) -> Vec<i32> {
        let groups = RowSlots::zeros(is_core.len());
        self.index.order().par_iter().enumerate().with_min_len(4096).for_each(|(position, &row)| {
            let core = if is_core[position] { position as u32 } else { nearest_cores[position] };
            groups.write(row as usize, [if core == NONE { NOISE as u32 } else { forest.root(core) }]);
        });
        groups.into_vec().into_iter().map(|group| group as i32).collect()
    }
}

impl Neighborhoods for Balls<'_> {
    fn crowded(&self, needed: usize, weights: Option<&[f64]>, control: &Control) -> Result<Vec<bool>> {
        check_weights(weights, self.space.len())?;
        let weights = weights.map(|weights| self.by_position(|row| whole(weights[row], needed)));
        let needed = needed as f64 * if weights.is_some() { UNIT } else { 1.0 };
        Ok(self.by_row(&self.index.crowded(self.radius, weights.as_deref(), needed, control)?))
    }

    fn link(&self, is_core: &[bool], control: &Control) -> Result<Vec<i32>> {
        require(is_core.len() == self.space.len(), "is_core", "must have one value for each row")?;
        let (is_core, forest) = (self.by_position(|row| is_core[row]), Forest::new(is_core.len()));
        let nearest_cores = self.index.link(self.radius, &is_core, &forest, control)?;
        Ok(self.groups(&is_core, &nearest_cores, &forest))
    }

    fn crowded_and_link(
        &self,
        needed: usize,
        weights: Option<&[f64]>,
        control: &Control,
    ) -> Result<(Vec<bool>, Vec<i32>)> {
        let at_once = weights.is_none().then(|| self.index.crowded_and_link(self.radius, needed, control));
        let Some(linked) = at_once.flatten() else { return in_two_passes(self, needed, weights, control) };
        let (is_core, nearest_cores, forest) = linked?;
        Ok((self.by_row(&is_core), self.groups(&is_core, &nearest_cores, &forest)))
    }
}

/// Neighbourhoods that a closure lists.
pub struct Listed<F> {
    len: usize,
    list: F,
}

impl<F: Fn(usize, &mut Vec<(u32, f64)>) + Sync> Listed<F> {
    /// `list(row, edges)` pushes a row's neighbours, each with a distance. The first of equals is the nearer.
    pub fn new(len: usize, list: F) -> Self {
        Self { len, list }
    }

    /// A value for each row, from its neighbours.
    pub fn map<T: Send>(
        &self,
        control: &Control,
        value: impl Fn(usize, &[(u32, f64)]) -> T + Sync,
    ) -> Result<Vec<T>> {
        control.check()?;
        let of_row = |edges: &mut Vec<_>, row| {
            edges.clear();
            (self.list)(row, edges);
            value(row, edges)
        };
        Ok((0..self.len).into_par_iter().with_min_len(1024).map_init(Vec::new, of_row).collect())
    }
}

impl<F: Fn(usize, &mut Vec<(u32, f64)>) + Sync> Neighborhoods for Listed<F> {
    fn crowded(&self, needed: usize, weights: Option<&[f64]>, control: &Control) -> Result<Vec<bool>> {
        check_weights(weights, self.len)?;
        let weight = |row: usize| weights.map_or(UNIT, |weights| whole(weights[row], needed));
        self.map(control, |row, edges| {
            weight(row) + edges.iter().map(|edge| weight(edge.0 as usize)).sum::<f64>()
                >= needed as f64 * UNIT
        })
    }

    fn link(&self, is_core: &[bool], control: &Control) -> Result<Vec<i32>> {
        require(is_core.len() == self.len, "is_core", "must have one value for each row")?;
        let forest = Forest::new(self.len);
        let cores = self.map(control, |row, edges| {
            let cores = edges.iter().filter(|edge| is_core[edge.0 as usize]);
            if !is_core[row] {
                return cores.min_by(|a, b| a.1.total_cmp(&b.1)).map(|edge| edge.0);
            }
            Some(
                cores
                    .filter(|edge| (edge.0 as usize) < row)
                    .fold(row as u32, |root, edge| forest.join(root, edge.0)),
            )
        })?;
        Ok(cores
            .into_par_iter()
            .with_min_len(4096)
            .map(|core| core.map_or(NOISE, |core| forest.root(core) as i32))
            .collect())
    }
}
