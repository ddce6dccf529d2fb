//! Counting the common neighbours of all pairs of rows.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;
use ryvas_core::{Control, Result, vectorized};
use ryvas_metrics::{Space, Subset};

use super::Rock;
use super::neighbors::map_neighbors;

/// The other vertices with which a vertex has links, and how many.
pub(super) type Links = Vec<(u32, f64)>;

/// Vertices that stand for `copies` rows each, and which of them are neighbours.
pub(super) struct Neighborhoods<'a> {
    /// Each vertex's neighbours, and itself.
    around: Vec<Vec<u32>>,
    copies: &'a [u32],
    count_self: bool,
}

fn afford(links: u64, control: &Control) -> Result<()> {
    let bytes = links.saturating_mul(size_of::<(u32, f64)>() as u64);
    control.afford(bytes, "the table of links", "raise theta, or cluster a sample")
}

impl<'a> Neighborhoods<'a> {
    /// The neighbourhoods among `rows`.
    pub(super) fn find(
        space: &dyn Space,
        rows: &[u32],
        copies: &'a [u32],
        params: &Rock,
        control: &Control,
    ) -> Result<Self> {
        let (stage, found) = (control.stage("finding neighbours", rows.len()), AtomicU64::new(0));
        let vertices: Vec<u32> = (0..rows.len() as u32).collect();
        let around = map_neighbors(&Subset::new(space, rows), &vertices, params.radius(), &stage, |near| {
            // All neighbours of one vertex are linked, which refuses most hopeless jobs at their first rows.
            let others = near.len().saturating_sub(1) as u64;
            afford((others * others.saturating_sub(1)).max(found.fetch_add(others, Relaxed)), control)?;
            Ok(near.to_vec())
        })?;
        Ok(Self { around, copies, count_self: params.count_self })
    }

    /// The links of every vertex.
    pub(super) fn links(&self, control: &Control) -> Result<Vec<Links>> {
        const BLOCK: usize = 64;
        let (components, places) = self.components();
        let (stage, stored) = (control.stage("counting links", self.around.len()), AtomicU64::new(0));
        let count_component = |component: &Vec<u32>| {
            let bits = self.bit_rows(component, &places);
            let blocks = component.par_chunks(BLOCK).map_init(Vec::new, |counts, block| {
                let mut count = |&vertex: &u32| match &bits {
                    Some(bits) => vectorized!(_ => self.by_bits(bits, component, places[vertex as usize])),
                    None => self.by_walking(vertex, component.len(), &places, counts),
                };
                let links: Vec<_> = block.iter().map(|vertex| (*vertex, count(vertex))).collect();
                let added = links.iter().map(|(_, links)| links.len() as u64).sum();
                afford(stored.fetch_add(added, Relaxed) + added, control)?;
                stage.advance(block.len()).map(|()| links)
            });
            blocks.collect::<Result<Vec<_>>>()
        };
        let counted: Vec<_> =
            components.par_iter().with_max_len(16).map(count_component).collect::<Result<_>>()?;
        let mut links = vec![Vec::new(); self.around.len()];
        counted.into_iter().flatten().flatten().for_each(|(vertex, list)| links[vertex as usize] = list);
        Ok(links)
    }

    fn around(&self, vertex: u32) -> impl Iterator<Item = u32> {
        self.around[vertex as usize].iter().copied()
    }

    /// The links between two vertices whose neighbourhoods have `common` rows, two of which are the linked rows
    /// themselves if those are neighbours.
    #[inline(always)]
    fn link(&self, [a, b]: [u32; 2], common: u32, are_neighbors: bool) -> Option<(u32, f64)> {
        let common = common.saturating_sub(2 * u32::from(are_neighbors && !self.count_self));
        let pairs = f64::from(self.copies[a as usize]) * f64::from(self.copies[b as usize]);
        (common > 0 && a != b).then_some((b, f64::from(common) * pairs))
    }

    /// The connected components, and each vertex's place in its own.
    fn components(&self) -> (Vec<Vec<u32>>, Vec<usize>) {
        let (mut components, mut places) = (Vec::new(), vec![usize::MAX; self.around.len()]);
        for first in 0..self.around.len() {
            if places[first] != usize::MAX {
                continue;
            }
            let (mut component, mut visited) = (vec![first as u32], 0);
            places[first] = 0;
            while let Some(&vertex) = component.get(visited) {
                for near in self.around(vertex) {
                    if places[near as usize] == usize::MAX {
                        places[near as usize] = component.len();
                        component.push(near);
                    }
                }
                visited += 1;
            }
            components.push(component);
        }
        (components, places)
    }

    /// The neighbourhoods of a component as rows of bits, if it is dense enough for that to be quicker.
    fn bit_rows(&self, component: &[u32], places: &[usize]) -> Option<BitRows> {
        let steps: f64 = component.iter().map(|&at| (self.around[at as usize].len() as f64).powi(2)).sum();
        let stride = component.len().div_ceil(512);
        if steps < (component.len() as f64).powi(2) * (stride + 2) as f64 {
            return None;
        }
        let mut blocks = vec![[0; 8]; component.len() * stride];
        blocks.par_chunks_mut(stride).zip(component).with_min_len(256).for_each(|(row, &vertex)| {
            for place in self.around(vertex).map(|near| places[near as usize]) {
                row.as_flattened_mut()[place / 64] |= 1 << (place % 64);
            }
        });
        let extra = component.iter().map(|&vertex| self.copies[vertex as usize] - 1).enumerate();
        Some(BitRows { blocks, stride, extra_copies: extra.filter(|&(_, extra)| extra > 0).collect() })
    }

    #[inline(always)]
    fn by_bits(&self, bits: &BitRows, component: &[u32], place: usize) -> Links {
        let has = |row: &[[u64; 8]], place: usize| row.as_flattened()[place / 64] >> (place % 64) & 1 == 1;
        let own = &bits.blocks[place * bits.stride..][..bits.stride];
        let mut links = Vec::with_capacity(component.len());
        for (row, &other) in bits.blocks.chunks_exact(bits.stride).zip(component) {
            let mut lanes = [0; 8];
            for (a, b) in own.iter().zip(row) {
                for lane in 0..8 {
                    lanes[lane] += u64::from((a[lane] & b[lane]).count_ones());
                }
            }
            let shared = bits.extra_copies.iter().filter(|&&(place, _)| has(own, place) && has(row, place));
            let common = lanes.iter().sum::<u64>() as u32 + shared.map(|(_, extra)| extra).sum::<u32>();
            links.extend(self.link([component[place], other], common, has(row, place)));
        }
        links.shrink_to_fit();
        links
    }

    /// Visits the neighbours of each neighbour. `counts` is all zeros before and after.
    fn by_walking(&self, vertex: u32, size: usize, places: &[usize], counts: &mut Vec<u32>) -> Links {
        counts.resize(size, 0);
        let mut reached = Vec::new();
        for near in self.around(vertex) {
            self.around(near).for_each(|far| {
                let count = &mut counts[places[far as usize]];
                if *count == 0 {
                    reached.push(far);
                }
                *count += self.copies[near as usize];
            });
        }
        let mut take = |other: u32, are_neighbors| {
            self.link([vertex, other], std::mem::take(&mut counts[places[other as usize]]), are_neighbors)
        };
        let mut links = Vec::with_capacity(reached.len());
        links.extend(self.around(vertex).filter_map(|near| take(near, true)));
        links.extend(reached.into_iter().filter_map(|far| take(far, false)));
        links
    }
}

struct BitRows {
    blocks: Vec<[u64; 8]>,
    stride: usize,
    /// The places of the vertices that stand for several rows, and how many rows more than one.
    extra_copies: Vec<(usize, u32)>,
}
