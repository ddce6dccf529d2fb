//! Borůvka's method, seeded by nearest neighbours.
//!
//! In each round every component takes its lightest outgoing edge. A row's list of neighbours usually settles
//! that: no unlisted edge is lighter than the list's last. Only what the lists leave open is searched for.

use std::cmp::Ordering;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use ryvas_core::{Control, Edge, Result};
use ryvas_metrics::Space;
use ryvas_metrics::screen::CLOSED;

use crate::Neighbors;
use crate::components::Forest;
use crate::index::{Index, NONE, break_tie};

/// An edge between positions.
#[derive(Clone, Copy)]
struct Link {
    distance: f64,
    ends: [u32; 2],
}

const NO_LINK: Link = Link { distance: f64::INFINITY, ends: [NONE; 2] };

/// The components of one round, and the lightest outgoing edge that each has been offered.
pub(crate) struct Frontier<'a> {
    space: &'a dyn Space,
    order: &'a [u32],
    /// Empty for plain distances.
    cores: &'a [f64],
    components: Vec<u32>,
    /// No unlisted edge out of a position's component is lighter than this.
    floors: Vec<f64>,
    /// The weight of each component's best link: the greatest of its distance and both ends' core distances.
    /// It is read without the link's lock, and written under it.
    bounds: Vec<AtomicU64>,
    best: Vec<Mutex<Link>>,
    /// A component that is not searched for.
    resting: u32,
}

impl Frontier<'_> {
    #[inline(always)]
    pub(crate) fn component(&self, position: usize) -> u32 {
        self.components[position]
    }

    #[inline(always)]
    pub(crate) fn core(&self, position: usize) -> f64 {
        self.cores.get(position).copied().unwrap_or(0.0)
    }

    #[inline(always)]
    fn bound(&self, component: u32) -> f64 {
        f64::from_bits(self.bounds[component as usize].load(Relaxed))
    }

    /// The weight up to which a search from `position` may improve its component's link, or [`CLOSED`].
    #[inline(always)]
    pub(crate) fn limit(&self, position: usize) -> f64 {
        let component = self.component(position);
        let bound = self.bound(component);
        if self.floors[position] <= bound && component != self.resting { bound } else { CLOSED }
    }

    /// Offers the component of `from` an edge that leaves it. Tells whether that lowered its bound.
    #[inline]
    pub(crate) fn offer(&self, from: usize, to: usize, distance: f64) -> bool {
        let (weight, component) = (distance.max(self.core(from)).max(self.core(to)), self.component(from));
        let bound = self.bound(component);
        if weight <= bound {
            let link = Link { distance, ends: [from as u32, to as u32] };
            let mut best = self.best[component as usize].lock().unwrap_or_else(PoisonError::into_inner);
            if weight.total_cmp(&self.bound(component)).then_with(|| self.compare(&link, &best)).is_lt() {
                *best = link;
                self.bounds[component as usize].store(weight.to_bits(), Relaxed);
            }
        }
        weight < bound
    }

    /// A total order on edges of equal weight, which makes the tree unique.
    fn compare(&self, a: &Link, b: &Link) -> Ordering {
        let rows = |link: &Link| link.ends.map(|position| self.order[position as usize]);
        a.distance.total_cmp(&b.distance).then_with(|| compare_ends(self.space, rows(a), rows(b)))
    }

    /// Forgets all offers, for a round with this many components.
    fn reset(&mut self, components: usize) {
        (0..components)
            .into_par_iter()
            .with_min_len(4096)
            .map(|_| f64::INFINITY.to_bits().into())
            .collect_into_vec(&mut self.bounds);
        (0..components)
            .into_par_iter()
            .with_min_len(4096)
            .map(|_| Mutex::new(NO_LINK))
            .collect_into_vec(&mut self.best);
    }

    /// Offers each position's listed edges, and drops from `listing` those that have none left.
    fn offer_listed(&self, neighbors: &Neighbors, listing: &mut Vec<u32>) {
        let offer = |position: &mut u32| {
            let (from, mut has_foreign) = (*position as usize, false);
            let (component, core) = (self.component(from), self.core(from));
            for (&to, &distance) in neighbors.of(from).iter().zip(neighbors.distances_of(from)) {
                if self.component(to as usize) != component {
                    has_foreign = true;
                    if distance.max(core) > self.bound(component) {
                        break;
                    }
                    self.offer(from, to as usize, distance);
                    // No later edge of the list is lighter, and only an equally long one can tie.
                    if self.core(to as usize) <= core
                        && !neighbors.distances_of(from).windows(2).any(|pair| pair == [distance; 2])
                    {
                        break;
                    }
                }
            }
            *position = if has_foreign { *position } else { NONE };
        };
        listing.par_iter_mut().with_min_len(2048).for_each(offer);
        listing.retain(|&position| position != NONE);
    }
}

/// Orders two edges by the content of their lesser ends, then of their greater ends.
pub(crate) fn compare_ends(space: &dyn Space, a: [u32; 2], b: [u32; 2]) -> Ordering {
    let sorted = |[x, y]: [u32; 2]| if break_tie(space, x, y).is_le() { [x, y] } else { [y, x] };
    let (a, b) = (sorted(a), sorted(b));
    break_tie(space, a[0], b[0]).then_with(|| break_tie(space, a[1], b[1]))
}

/// The edges of the minimum spanning tree, between rows, in no order. `neighbors` and `cores` go by position.
pub(crate) fn boruvka(
    space: &dyn Space,
    index: &dyn Index,
    neighbors: &Neighbors,
    cores: &[f64],
    control: &Control,
) -> Result<Vec<Edge>> {
    let (len, order) = (space.len(), index.order());
    let farthest = |position: usize| neighbors.distances_of(position)[neighbors.k() - 1];
    let floors =
        (0..len).into_par_iter().map(|at| farthest(at).max(cores.get(at).copied().unwrap_or(0.0))).collect();
    let mut listing: Vec<u32> = (0..len as u32).collect();
    let mut frontier = Frontier {
        space,
        order,
        cores,
        components: listing.clone(),
        floors,
        bounds: vec![],
        best: vec![],
        resting: NONE,
    };
    let (mut sizes, mut edges, stage) =
        (vec![1u32; len], Vec::with_capacity(len), control.stage("joining components", len - 1));
    while sizes.len() > 1 {
        frontier.reset(sizes.len());
        frontier.offer_listed(neighbors, &mut listing);

        // Lists are in the order of `compare`, so an unlisted edge wins a tie only if the list's last would.
        let last = |at: usize| Link {
            distance: farthest(at),
            ends: [at as u32, neighbors.of(at)[neighbors.k() - 1]],
        };
        let best = |component: u32| {
            *frontier.best[component as usize].lock().unwrap_or_else(PoisonError::into_inner)
        };
        let is_open = |&at: &usize| {
            let (component, floor) = (frontier.component(at), frontier.floors[at]);
            floor < frontier.bound(component)
                || (floor == frontier.bound(component)
                    && frontier.compare(&last(at), &best(component)).is_lt())
        };
        let is_settled: Vec<AtomicBool> = sizes.iter().map(|_| true.into()).collect();
        let is_undecided = |&at: &usize| is_settled[frontier.component(at) as usize].load(Relaxed);
        (0..len).into_par_iter().with_min_len(4096).filter(is_undecided).filter(is_open).for_each(|at| {
            is_settled[frontier.component(at) as usize].store(false, Relaxed);
        });
        let mut is_settled: Vec<bool> = is_settled.into_iter().map(AtomicBool::into_inner).collect();

        // A search is dear, so it waits for as long as the lists settle a fair share of the components.
        if is_settled.iter().filter(|&&is_settled| is_settled).count() * 8 < sizes.len() {
            frontier.resting = (0..sizes.len()).max_by_key(|&component| sizes[component]).unwrap_or(0) as u32;
            index.explore(&frontier, control)?;
            let mut floors = std::mem::take(&mut frontier.floors);
            floors.par_iter_mut().zip(&frontier.components).with_min_len(4096).for_each(
                |(floor, &component)| {
                    *floor = if component == frontier.resting {
                        *floor
                    } else {
                        floor.max(frontier.bound(component))
                    };
                },
            );
            frontier.floors = floors;
            (0..)
                .zip(&mut is_settled)
                .for_each(|(component, is_settled)| *is_settled |= component != frontier.resting);
        }

        let (forest, before) = (Forest::new(sizes.len()), edges.len());
        for (component, _) in (0..).zip(is_settled).filter(|(_, is_settled)| *is_settled) {
            let (weight, best) = (frontier.bound(component), &mut frontier.best[component as usize]);
            let ends = best.get_mut().unwrap_or_else(PoisonError::into_inner).ends;
            let [a, b] = ends.map(|end| forest.root(frontier.components[end as usize]));
            if a != b {
                forest.join(a, b);
                edges.push(Edge { source: order[ends[0] as usize], target: order[ends[1] as usize], weight });
            }
        }
        sizes = renumber(&forest, &sizes, &mut frontier.components);
        stage.advance(edges.len() - before)?;
    }
    Ok(edges)
}

/// Numbers the joined components from 0, and gives their sizes.
fn renumber(forest: &Forest, sizes: &[u32], components: &mut [u32]) -> Vec<u32> {
    let (mut numbers, mut joined) = (Vec::with_capacity(sizes.len()), Vec::new());
    for (component, &size) in (0..).zip(sizes) {
        let root = forest.root(component);
        if root == component {
            joined.push(0);
        }
        numbers.push(if root == component { joined.len() as u32 - 1 } else { numbers[root as usize] });
        joined[numbers[component as usize] as usize] += size;
    }
    components
        .par_iter_mut()
        .with_min_len(4096)
        .for_each(|component| *component = numbers[*component as usize]);
    joined
}
