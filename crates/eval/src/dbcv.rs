//! Density-based clustering validation, which judges clusters of any shape.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;
use ryvas_core::{Control, Error, Labels, Result, vectorized};
use ryvas_metrics::{Panel, Space};

/// The rows of one tile.
const TILE_ROWS: usize = 16;
/// The share of the plain distance in a spanning tree's weights. Reachabilities tie all the time, and this gives
/// the tie to the nearer row.
const TIE_BREAK: f64 = 1e-10;

/// How much denser the clusters are within than between, from −1 to 1.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Dbcv {
    /// The clusters' validities, each weighted by its share of all rows. Noise therefore draws it toward 0.
    pub score: f64,
    /// For each cluster, (separation − sparseness) / the greater of the two. A cluster of one row counts as
    /// noise, and gets 0.
    pub validities: Vec<f64>,
}

/// The DBCV of a space of rows, in linear memory. Shuffling the rows does not change it.
///
/// Each cluster is spanned by its minimum spanning tree under mutual reachability. Its sparseness is the longest
/// edge between inner vertices, and its separation the least reachability from those to another cluster's.
pub fn dbcv(space: &dyn Space, labels: &Labels, control: &Control) -> Result<Dbcv> {
    crate::check_len(labels, space.len())?;
    let (rows, _) = space
        .content()
        .ok_or_else(|| Error::input("DBCV needs rows, since density depends on their number of columns"))?;
    let mut clusters = labels.members();
    clusters.retain(|members| members.len() > 1);
    crate::check_two_clusters(clusters.len(), "DBCV, for which a single row is noise,")?;
    let (stage, silent) = (control.stage("measuring densities", labels.len()), control.silent());
    let backbones = clusters.into_par_iter().map(|mut members| {
        // The tree breaks the remaining ties by position.
        members.sort_by(|&a, &b| space.compare(a as usize, b as usize));
        let cores = core_distances(space, &members, rows.width(), control)?;
        stage.advance(members.len())?;
        Backbone::new(Reachability { space, rows: members, cores, blend: TIE_BREAK }, &silent)
    });
    let backbones = backbones.collect::<Result<Vec<_>>>()?;
    let mut validities = vec![0.0; labels.clusters()];
    for ((validity, backbone), separation) in
        validities.iter_mut().zip(&backbones).zip(separations(space, &backbones, control)?)
    {
        if separation != backbone.sparseness {
            *validity = (separation - backbone.sparseness) / separation.max(backbone.sparseness);
        }
    }
    let score =
        validities.iter().zip(labels.sizes()).map(|(validity, &size)| validity * size as f64).sum::<f64>();
    Ok(Dbcv { score: score / labels.len() as f64, validities })
}

/// For each member, the mean of its distances to the others to the power −`dimensions`, taken back to a
/// distance. Copies of it add nothing to the mean.
fn core_distances(
    space: &dyn Space,
    members: &[u32],
    dimensions: usize,
    control: &Control,
) -> Result<Vec<f64>> {
    let (panel, mut cores) = (space.panel(members), vec![0.0; members.len()]);
    cores.par_chunks_mut(TILE_ROWS).zip(members.par_chunks(TILE_ROWS)).try_for_each_init(
        Vec::new,
        |tile, (cores, rows)| {
            tile.resize(rows.len() * members.len(), 0.0);
            panel.fill(rows, tile);
            for (core, distances) in cores.iter_mut().zip(tile.chunks_exact(members.len())) {
                let least = distances
                    .iter()
                    .copied()
                    .filter(|&distance| distance > 0.0)
                    .fold(f64::INFINITY, f64::min);
                if least < f64::INFINITY {
                    let mean = vectorized!(_ => sum_of_powers(distances, least, dimensions))
                        / (members.len() - 1) as f64;
                    *core = (least * mean.powf(-1.0 / dimensions as f64)).min(f64::MAX);
                }
            }
            control.check()
        },
    )?;
    Ok(cores)
}

/// The sum of (`least` / distance) to the power `exponent`. No term exceeds 1, so none overflows.
#[inline(always)]
fn sum_of_powers(distances: &[f64], least: f64, exponent: usize) -> f64 {
    const LANES: usize = 16;
    // Terms that no sum could feel are dropped before they become subnormal, and slow.
    let (floor, mut sums) = (1e-30f64.powf(1.0 / exponent as f64), [0.0; LANES]);
    for distances in distances.chunks(LANES) {
        let mut ratios = [0.0; LANES];
        ratios[..distances.len()].copy_from_slice(distances);
        for ratio in &mut ratios {
            *ratio = if *ratio > 0.0 && least >= floor * *ratio { least / *ratio } else { 0.0 };
        }
        let mut powers = ratios;
        for bit in (0..exponent.ilog2()).rev() {
            for (power, ratio) in powers.iter_mut().zip(ratios) {
                *power = power.powi(2) * if exponent >> bit & 1 == 1 { ratio } else { 1.0 };
            }
        }
        sums.iter_mut().zip(powers).for_each(|(sum, power)| *sum += power);
    }
    sums.iter().sum()
}

/// Some rows under mutual reachability: the greatest of their distance and their two core distances.
struct Reachability<'a> {
    space: &'a dyn Space,
    rows: Vec<u32>,
    cores: Vec<f64>,
    /// The share of the plain distance that is mixed in.
    blend: f64,
}

impl Space for Reachability<'_> {
    fn len(&self) -> usize {
        self.rows.len()
    }

    fn distance(&self, a: usize, b: usize) -> f64 {
        let distance = self.space.distance(self.rows[a] as usize, self.rows[b] as usize);
        if a == b { 0.0 } else { reach(distance, self.cores[a].max(self.cores[b]), self.blend) }
    }

    fn panel<'s>(&'s self, columns: &[u32]) -> Box<dyn Panel + 's> {
        let cores = columns.iter().map(|&column| self.cores[column as usize]).collect();
        Box::new(ReachabilityPanel {
            of: self,
            inner: self.space.panel(&self.inner_rows(columns)),
            columns: columns.to_vec(),
            cores,
        })
    }
}

impl Reachability<'_> {
    fn inner_rows(&self, positions: &[u32]) -> Vec<u32> {
        positions.iter().map(|&position| self.rows[position as usize]).collect()
    }
}

#[inline(always)]
fn reach(distance: f64, core: f64, blend: f64) -> f64 {
    distance.max(core - blend * (core - distance))
}

struct ReachabilityPanel<'s> {
    of: &'s Reachability<'s>,
    inner: Box<dyn Panel + 's>,
    columns: Vec<u32>,
    cores: Vec<f64>,
}

impl Panel for ReachabilityPanel<'_> {
    fn fill(&self, rows: &[u32], tile: &mut [f64]) {
        self.inner.fill(&self.of.inner_rows(rows), tile);
        vectorized!(_ => for (&row, distances) in rows.iter().zip(tile.chunks_mut(self.columns.len().max(1))) {
            let (own, blend) = (self.of.cores[row as usize], self.of.blend);
            for ((distance, core), &column) in distances.iter_mut().zip(&self.cores).zip(&self.columns) {
                *distance = if column == row { 0.0 } else { reach(*distance, core.max(own), blend) };
            }
        });
    }
}

/// A cluster's spanning tree without its leaves; a tree that would keep no vertex, or no edge, keeps all.
struct Backbone {
    /// Each vertex's row and core distance.
    vertices: Vec<(u32, f64)>,
    sparseness: f64,
}

impl Backbone {
    fn new(cluster: Reachability<'_>, control: &Control) -> Result<Self> {
        let (tree, mut degrees) =
            (ryvas_graph::spanning_tree(&cluster as &dyn Space, control)?, vec![0; cluster.len()]);
        tree.edges()
            .iter()
            .flat_map(|edge| [edge.source, edge.target])
            .for_each(|end| degrees[end as usize] += 1);
        let is_inner = |vertex: u32| degrees[vertex as usize] > 1 || degrees.len() == 2;
        let longest = tree.edges().iter().rfind(|edge| is_inner(edge.source) && is_inner(edge.target));
        let cluster = Reachability { blend: 0.0, ..cluster };
        let length = |edge: &ryvas_core::Edge| cluster.distance(edge.source as usize, edge.target as usize);
        let vertices = (0..).zip(cluster.rows.iter().copied().zip(cluster.cores.iter().copied()));
        Ok(Self {
            vertices: vertices.filter(|vertex| is_inner(vertex.0)).map(|vertex| vertex.1).collect(),
            sparseness: longest.or(tree.edges().last()).map_or(0.0, length),
        })
    }
}

/// For each backbone, the least reachability to another.
fn separations(space: &dyn Space, backbones: &[Backbone], control: &Control) -> Result<Vec<f64>> {
    let (rows, cores) = backbones.iter().flat_map(|backbone| &backbone.vertices).copied().unzip();
    let owners: Vec<usize> = backbones
        .iter()
        .enumerate()
        .flat_map(|(owner, backbone)| vec![owner; backbone.vertices.len()])
        .collect();
    let (all, positions): (_, Vec<u32>) =
        (Reachability { space, rows, cores, blend: 0.0 }, (0..owners.len() as u32).collect());
    // Distances are not negative, so they order as their bits do.
    let least: Vec<AtomicU64> = backbones.iter().map(|_| AtomicU64::new(f64::MAX.to_bits())).collect();
    let same_owner = positions.chunk_by(|&a, &b| owners[a as usize] == owners[b as usize]);
    let blocks: Vec<&[u32]> =
        same_owner.flat_map(|positions| positions.chunks(space.panel_width())).collect();
    blocks.into_par_iter().with_max_len(1).try_for_each(|columns| {
        let (owner, panel, mut tile) = (owners[columns[0] as usize], all.panel(columns), vec![0.0; TILE_ROWS * columns.len()]);
        for rows in positions[owners.partition_point(|&other| other <= owner)..].chunks(TILE_ROWS) {
            control.check()?;
            let tile = &mut tile[..rows.len() * columns.len()];
            panel.fill(rows, tile);
            for (&row, distances) in rows.iter().zip(tile.chunks_exact(columns.len())) {
                let nearest = vectorized!(_ => distances.iter().fold(u64::MAX, |least, distance| least.min(distance.to_bits())));
                for least in [&least[owner], &least[owners[row as usize]]].into_iter().filter(|least| nearest < least.load(Relaxed)) {
                    least.fetch_min(nearest, Relaxed);
                }
            }
        }
        Ok(())
    })?;
    Ok(least.into_iter().map(|least| f64::from_bits(least.into_inner())).collect())
}
