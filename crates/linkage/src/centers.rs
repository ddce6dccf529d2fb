//! Clusters as points with sizes: Ward, centroid and median linkage in linear memory.

use std::ops::Range;

use fearless_simd::{f64x8, prelude::*};
use rayon::prelude::*;
use ryvas_core::{Result, vectorized};
use ryvas_graph::merging::{Partners, Step};
use ryvas_metrics::{Coordinates, Norm, with_fixed_norm};

use self::regions::Regions;
use crate::rule::{Linkage, Summary, Union};

mod regions;

/// The most coordinates for which a tree is searched. With more, it rules out too little to beat a scan.
pub(crate) const TREE_WIDTH: usize = 8;

/// The first coordinate at a place that holds no cluster, which puts it beyond every search.
const VACANT: f64 = f64::INFINITY;

/// The centres of the unmerged clusters. Their values are keys under the norm, weighted for Ward by size.
pub(crate) struct Centers {
    linkage: Linkage,
    norm: Norm,
    table: Table,
    regions: Option<Regions>,
    /// The place of each unmerged cluster.
    places: Vec<u32>,
    unmerged: usize,
    first_best: Option<Vec<Option<(u32, f64)>>>,
}

/// Places in blocks of eight. A block holds a vector for each axis, then one of sizes.
struct Table {
    width: usize,
    lanes: Vec<Lanes>,
    clusters: Vec<u32>,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Lanes([f64; 8]);

impl Table {
    /// A place for each of `clusters`, whose coordinates and size `write(place, cells)` gives.
    fn new(width: usize, clusters: Vec<u32>, write: impl Fn(usize, &mut [f64]) + Sync) -> Self {
        let mut lanes = vec![Lanes([VACANT; 8]); clusters.len().div_ceil(8) * (width + 1)];
        let blocks = lanes.par_chunks_mut(width + 1).enumerate().with_min_len(256);
        blocks.for_each_init(
            || vec![0.0; width + 1],
            |cells, (number, block)| {
                for place in 8 * number..clusters.len().min(8 * number + 8) {
                    write(place, cells);
                    block.iter_mut().zip(&*cells).for_each(|(lanes, &cell)| lanes.0[place % 8] = cell);
                }
            },
        );
        Self { width, lanes, clusters }
    }

    #[inline(always)]
    fn block(&self, number: usize) -> &[Lanes] {
        &self.lanes[number * (self.width + 1)..][..self.width + 1]
    }

    /// A coordinate, or the size if `axis` is the width.
    #[inline(always)]
    fn get(&self, place: usize, axis: usize) -> f64 {
        self.lanes[place / 8 * (self.width + 1) + axis].0[place % 8]
    }

    #[inline(always)]
    fn set(&mut self, place: usize, axis: usize, value: f64) {
        self.lanes[place / 8 * (self.width + 1) + axis].0[place % 8] = value;
    }

    #[inline(always)]
    fn read(&self, place: usize, cells: &mut [f64]) {
        cells.iter_mut().zip(self.block(place / 8)).for_each(|(cell, lanes)| *cell = lanes.0[place % 8]);
    }
}

/// A search from one cluster for those whose values are below a limit.
struct Query<'c, F> {
    table: &'c Table,
    norm: Norm,
    point: &'c [f64],
    /// The cluster's size, if values depend on it.
    size: Option<f64>,
    limit: f64,
    /// Takes a cluster and its value, and may lower the limit.
    found: F,
}

impl<F: FnMut(u32, f64, &mut f64)> Query<'_, F> {
    #[inline(always)]
    fn scan<S: Simd>(&mut self, simd: S, blocks: Range<usize>) {
        for number in blocks {
            let block = self.table.block(number);
            let mut values = with_fixed_norm!(self.norm, norm => keys(simd, norm, self.point, block));
            if let Some(size) = self.size {
                let sizes = f64x8::load_array_ref(simd, &block[self.point.len()].0);
                values *= sizes * (2.0 * size) / (sizes + size);
            }
            let mut below = values.simd_lt(self.limit).to_bitmask();
            while below != 0 {
                let lane = below.trailing_zeros() as usize;
                below &= below - 1;
                if values[lane] < self.limit {
                    (self.found)(self.table.clusters[8 * number + lane], values[lane], &mut self.limit);
                }
            }
        }
    }
}

#[inline(always)]
fn keys<S: Simd>(simd: S, norm: Norm, point: &[f64], block: &[Lanes]) -> f64x8<S> {
    let mut keys = f64x8::splat(simd, 0.0);
    for (lanes, &coordinate) in block.iter().zip(point) {
        keys = norm.fold_lanes(keys, f64x8::load_array_ref(simd, &lanes.0) - coordinate);
    }
    keys
}

impl Centers {
    /// A cluster of each of `sizes`, at the point of that row.
    pub(crate) fn new(linkage: Linkage, points: Coordinates, norm: Norm, sizes: &[f64]) -> Self {
        let (width, places): (_, Vec<u32>) = (points.width(), (0..sizes.len() as u32).collect());
        let table = Table::new(width, places.clone(), |row, cells| {
            points.write(row, &mut cells[..width]);
            cells[width] = sizes[row];
        });
        let mut centers =
            Self { linkage, norm, table, regions: None, places, unmerged: sizes.len(), first_best: None };
        if width <= TREE_WIDTH {
            centers.rebuild();
        }
        centers
    }

    /// Whether a search has to visit every centre.
    pub(crate) fn is_scanned(&self) -> bool {
        self.regions.is_none()
    }

    /// Spares the first searches, given each cluster's nearest. Sizes must not count.
    pub(crate) fn start_from(&mut self, nearest: &[u32]) {
        let table = &self.table;
        let best = |(&own, &other): (&u32, &u32)| {
            let places = [own, self.places[other as usize]].map(|place| place as usize);
            let differences =
                (0..table.width).map(|axis| table.get(places[0], axis) - table.get(places[1], axis));
            Some((other, -differences.fold(0.0, |key, difference| self.norm.fold(key, difference))))
        };
        self.first_best = Some(self.places.par_iter().zip(nearest).map(best).collect());
    }

    /// Drops the vacant places, and in few dimensions sorts the others into a new tree.
    fn rebuild(&mut self) {
        let old = &self.table;
        let mut kept: Vec<_> =
            (0..old.clusters.len() as u32).filter(|&at| old.get(at as usize, 0) != VACANT).collect();
        let tree = (old.width <= TREE_WIDTH).then(|| {
            let tree = ryvas_graph::BoxTree::new(kept.len(), old.width, |at, point| {
                old.read(kept[at] as usize, point)
            });
            kept = tree.rows().iter().map(|&at| kept[at as usize]).collect();
            tree
        });
        let clusters = kept.iter().map(|&place| old.clusters[place as usize]).collect();
        self.table = Table::new(old.width, clusters, |place, cells| old.read(kept[place] as usize, cells));
        self.regions = tree.map(|tree| Regions::new(&tree, &self.table));
        (0..).zip(&self.table.clusters).for_each(|(place, &cluster)| self.places[cluster as usize] = place);
    }

    fn query<'c, F>(&'c self, cells: &'c [f64], limit: f64, found: F) -> Query<'c, F> {
        let (point, size) = (&cells[..self.table.width], cells[self.table.width]);
        let size = (self.linkage == Linkage::Ward).then_some(size);
        Query { table: &self.table, norm: self.norm, point, size, limit, found }
    }

    /// Gives `found` the other clusters whose values to `cluster` are below `limit`, which it may lower. Only
    /// for centres in few dimensions.
    #[inline]
    pub(crate) fn search(&self, cluster: u32, limit: f64, mut found: impl FnMut(u32, f64, &mut f64)) {
        let (place, mut cells) = (self.places[cluster as usize] as usize, [0.0; TREE_WIDTH + 1]);
        self.table.read(place, &mut cells);
        let mut query = self.query(&cells, limit, |other, value, limit: &mut f64| {
            if other != cluster {
                found(other, value, limit);
            }
        });
        if let Some(regions) = &self.regions {
            vectorized!(simd => regions.search(simd, place, &mut query));
        }
    }

    /// The nearest cluster and its value. In many dimensions only older clusters are considered.
    pub(crate) fn nearest(&self, cluster: u32) -> Option<(u32, f64)> {
        if self.is_scanned() {
            return self.nearest_older(cluster);
        }
        let mut nearest = None;
        self.search(cluster, f64::INFINITY, |other, value, limit| {
            (nearest, *limit) = (Some((other, value)), value)
        });
        nearest
    }

    fn nearest_older(&self, cluster: u32) -> Option<(u32, f64)> {
        const VECTORS_A_TASK: usize = 4096;
        let mut cells = vec![0.0; self.table.width + 1];
        self.table.read(self.places[cluster as usize] as usize, &mut cells);
        let (blocks, step) = (self.table.clusters.len().div_ceil(8), VECTORS_A_TASK.div_ceil(cells.len()));
        let scan = |task: usize| {
            let mut nearest = None;
            let mut query = self.query(&cells, f64::INFINITY, |other, value, limit: &mut f64| {
                if other < cluster {
                    (nearest, *limit) = (Some((other, value)), value);
                }
            });
            vectorized!(simd => query.scan(simd, task * step..blocks.min((task + 1) * step)));
            nearest
        };
        (0..blocks.div_ceil(step)).into_par_iter().filter_map(scan).min_by(|a, b| a.1.total_cmp(&b.1))
    }
}

impl Partners for Centers {
    fn best(&mut self, cluster: u32) -> Option<(u32, f64)> {
        self.nearest(cluster).map(|(other, value)| (other, -value))
    }

    fn first_best(&mut self, clusters: u32) -> Vec<Option<(u32, f64)>> {
        if let Some(known) = self.first_best.take() {
            return known;
        }
        let nearest = (0..clusters).into_par_iter().with_min_len(256).map(|cluster| self.nearest(cluster));
        nearest.map(|nearest| nearest.map(|(other, value)| (other, -value))).collect()
    }

    fn merge(&mut self, step: Step) -> Result<()> {
        let (width, table) = (self.table.width, &mut self.table);
        let mut parts = [step.left, step.right].map(|part| self.places[part as usize] as usize);
        // The whole takes the place of its larger part, from which it moves least.
        if table.get(parts[0], width) < table.get(parts[1], width) {
            parts.reverse();
        }
        let union = Union::new(self.linkage, parts.map(|place| Summary::point(table.get(place, width))), 0.0);
        let [kept, vacated] = parts;
        for axis in 0..width {
            let (from, to) = (table.get(kept, axis), table.get(vacated, axis));
            table.set(kept, axis, from + union.shares[1] * (to - from));
        }
        table.set(kept, width, union.whole.size);
        table.set(vacated, 0, VACANT);
        table.clusters[kept] = self.places.len() as u32;
        self.places.push(kept as u32);
        self.unmerged -= 1;
        let tolerated = if self.regions.is_some() { self.unmerged } else { self.unmerged / 16 };
        if table.clusters.len() > self.unmerged + tolerated + 64 {
            self.rebuild();
        } else if let Some(regions) = &mut self.regions {
            regions.refit(table, parts);
        }
        Ok(())
    }
}
