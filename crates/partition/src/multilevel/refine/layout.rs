//! A partition under refinement, which knows what each move would gain.

use rayon::prelude::*;

use crate::multilevel::{Cost, Goal, Solution};
use crate::net::{NONE, Net, Tally, Weight};

/// The edge weight from a vertex to one other part.
#[derive(Clone, Copy, Default)]
pub(super) struct Link {
    pub(super) part: u32,
    pub(super) weight: Weight,
}

/// How a vertex's edges divide among the parts.
#[derive(Clone, Copy)]
pub(super) struct Record {
    pub(super) vertex: u32,
    pub(super) part: u32,
    /// The edge weight to its own part.
    pub(super) inside: Weight,
    /// Where its links lie in the pool.
    start: usize,
    len: u32,
    capacity: u32,
}

impl Record {
    pub(super) fn is_border(&self) -> bool {
        self.len > 0
    }
}

/// Only vertices that a border has reached have a record, so a move costs its degree, and a pass over the
/// candidates costs the length of the border.
pub(in crate::multilevel) struct Layout<'a> {
    pub(super) net: &'a Net<'a>,
    /// How much more each part may take; negative if it is overloaded.
    pub(super) rooms: Vec<Weight>,
    /// How much weight each part can lose and stay at the floor; negative if it falls short.
    pub(super) spares: Vec<Weight>,
    /// The number of vertices in each part.
    pub(super) sizes: Vec<u32>,
    pub(super) cost: Cost,
    pub(super) records: Vec<Record>,
    parts: Vec<u32>,
    /// Each vertex's place in `records`, or [`NONE`].
    slots: Vec<u32>,
    pool: Vec<Link>,
    /// The moves since [`Layout::keep`]: a slot and the part that it left.
    trail: Vec<(u32, u32)>,
}

impl<'a> Layout<'a> {
    /// `may_border` spares looking at the vertices that are known to lie inside their parts.
    pub(in crate::multilevel) fn new(
        net: &'a Net<'a>,
        goal: &Goal,
        parts: Vec<u32>,
        may_border: Option<&[bool]>,
    ) -> Self {
        const CHUNK: usize = 4096;
        // Vertices with very few edges are cheap to move from anywhere, so the rebalancer should see them.
        let loose_degree = net.entries() / (4 * net.len().max(1));
        let survey = |first: usize| {
            let (mut records, mut pool, mut tally) = (Vec::new(), Vec::new(), Tally::default());
            let vertices: Vec<u32> = (first as u32..net.len().min(first + CHUNK) as u32)
                .filter(|&vertex| {
                    may_border.is_none_or(|may| may[vertex as usize]) | (net.degree(vertex) <= loose_degree)
                })
                .collect();
            net.warm(&vertices);
            for vertex in vertices {
                let (own, start, mut inside) = (parts[vertex as usize], pool.len(), 0);
                tally.sum(net, &[vertex], &parts, |part, weight| {
                    if part == own { inside = weight } else { pool.push(Link { part, weight }) }
                });
                let len = (pool.len() - start) as u32;
                if len > 0 || net.degree(vertex) <= loose_degree {
                    records.push(Record { vertex, part: own, inside, start, len, capacity: len });
                }
            }
            (records, pool)
        };
        let surveys: Vec<_> = (0..net.len()).into_par_iter().step_by(CHUNK).map(survey).collect();
        let mut records = Vec::with_capacity(2 * surveys.iter().map(|survey| survey.0.len()).sum::<usize>());
        let mut pool = Vec::with_capacity(3 * surveys.iter().map(|survey| survey.1.len()).sum::<usize>());
        for (found, links) in surveys {
            records.extend(found.iter().map(|&record| Record { start: record.start + pool.len(), ..record }));
            pool.extend(links);
        }
        let mut slots = vec![NONE; net.len()];
        (0..).zip(&records).for_each(|(slot, record)| slots[record.vertex as usize] = slot);
        let (mut rooms, mut sizes) = (goal.limits.clone(), vec![0; goal.k()]);
        for (&part, weight) in parts.iter().zip(&net.weights) {
            rooms[part as usize] -= weight;
            sizes[part as usize] += 1;
        }
        let spares: Vec<_> =
            goal.limits.iter().zip(&rooms).map(|(limit, room)| limit - room - goal.floor).collect();
        let cost = Cost {
            shortfall: spares.iter().map(|&spare| deficit(spare)).sum(),
            overload: rooms.iter().map(|&room| deficit(room)).sum(),
            cut: pool.iter().map(|link| link.weight).sum::<Weight>() / 2,
        };
        Self { net, rooms, spares, sizes, cost, records, parts, slots, pool, trail: Vec::new() }
    }

    pub(super) fn into_solution(self) -> Solution {
        let mut is_border = vec![false; self.parts.len()];
        self.records.iter().for_each(|record| is_border[record.vertex as usize] = record.is_border());
        Solution { parts: self.parts, is_border, cost: self.cost }
    }

    #[inline]
    pub(super) fn links(&self, record: &Record) -> &[Link] {
        &self.pool[record.start..][..record.len as usize]
    }

    /// The edge weight from a vertex to another part.
    #[inline]
    pub(super) fn link_to(&self, record: &Record, part: u32) -> Weight {
        self.links(record).iter().find(|link| link.part == part).map_or(0, |link| link.weight)
    }

    #[inline]
    pub(super) fn weight(&self, record: &Record) -> Weight {
        self.net.weights[record.vertex as usize]
    }

    /// The gain of a vertex's best move to a neighbouring part that `admits` it, and that part. The roomier
    /// part wins a tie.
    #[inline]
    pub(super) fn best_move(&self, record: &Record, admits: impl Fn(u32) -> bool) -> Option<(Weight, u32)> {
        let admitted = self.links(record).iter().filter(|link| admits(link.part));
        let best = admitted.max_by(|a, b| {
            a.weight
                .cmp(&b.weight)
                .then_with(|| self.rooms[a.part as usize].cmp(&self.rooms[b.part as usize]))
        })?;
        Some((best.weight - record.inside, best.part))
    }

    /// Whether a vertex can move without emptying its part or taking it below the floor.
    #[inline]
    pub(super) fn can_leave(&self, record: &Record) -> bool {
        self.sizes[record.part as usize] > 1 && self.weight(record) <= self.spares[record.part as usize]
    }

    /// Gives every vertex a record.
    pub(super) fn track_all(&mut self) {
        for vertex in 0..self.net.len() as u32 {
            self.track(vertex);
        }
    }

    /// A vertex's slot. One that has no record yet lies inside its part.
    #[inline]
    fn track(&mut self, vertex: u32) -> u32 {
        if self.slots[vertex as usize] == NONE {
            self.slots[vertex as usize] = self.records.len() as u32;
            let (part, inside) = (self.parts[vertex as usize], self.net.strength(vertex));
            self.records.push(Record { vertex, part, inside, start: 0, len: 0, capacity: 0 });
        }
        self.slots[vertex as usize]
    }

    /// Moves a vertex to another part, and calls `touched` with each neighbour's slot once it is up to date.
    #[inline]
    pub(super) fn shift(&mut self, slot: u32, to: u32, touched: impl FnMut(&Self, u32)) {
        self.trail.push((slot, self.records[slot as usize].part));
        self.place(slot, to, touched);
    }

    /// Makes the moves so far final.
    pub(super) fn keep(&mut self) {
        self.trail.clear();
    }

    /// Takes back the moves since [`Layout::keep`], and passes their slots.
    pub(super) fn undo(&mut self, mut undone: impl FnMut(u32)) {
        // The earliest entry of a slot tells where it belongs, however often it has moved since.
        let mut trail = std::mem::take(&mut self.trail);
        trail.sort_by_key(|&(slot, _)| slot);
        trail.dedup_by_key(|&mut (slot, _)| slot);
        for (slot, part) in trail.drain(..) {
            if self.records[slot as usize].part != part {
                self.place(slot, part, |_, _| {});
            }
            undone(slot);
        }
        self.trail = trail;
    }

    #[inline]
    fn place(&mut self, slot: u32, to: u32, mut touched: impl FnMut(&Self, u32)) {
        let Record { vertex, part: from, inside, .. } = self.records[slot as usize];
        let joined = self.link_to(&self.records[slot as usize], to);
        if joined > 0 {
            self.unlink(slot, to, joined);
        }
        if inside > 0 {
            self.link(slot, from, inside);
        }
        let record = &mut self.records[slot as usize];
        (record.part, record.inside, self.parts[vertex as usize]) = (to, joined, to);
        self.cost.cut += inside - joined;
        let weight = self.net.weights[vertex as usize];
        for (part, change) in [(from, weight), (to, -weight)] {
            let room = &mut self.rooms[part as usize];
            self.cost.overload += deficit(*room + change) - deficit(*room);
            *room += change;
            let spare = &mut self.spares[part as usize];
            self.cost.shortfall += deficit(*spare - change) - deficit(*spare);
            *spare -= change;
        }
        self.sizes[from as usize] -= 1;
        self.sizes[to as usize] += 1;

        let net = self.net;
        net.for_edges(vertex, |other, weight| {
            let slot = self.track(other);
            let record = &mut self.records[slot as usize];
            let own = record.part;
            if own == from {
                record.inside -= weight
            } else {
                self.unlink(slot, from, weight)
            }
            if own == to {
                self.records[slot as usize].inside += weight
            } else {
                self.link(slot, to, weight)
            }
            touched(self, slot);
        });
    }

    #[inline(always)]
    fn link(&mut self, slot: u32, part: u32, weight: Weight) {
        let record = &mut self.records[slot as usize];
        let span = record.start..record.start + record.len as usize;
        if let Some(link) = self.pool[span.clone()].iter_mut().find(|link| link.part == part) {
            link.weight += weight;
            return;
        }
        if record.len == record.capacity {
            (record.start, record.capacity) = (self.pool.len(), 2 * record.capacity + 1);
            self.pool.extend_from_within(span);
            self.pool.resize(record.start + record.capacity as usize, Link::default());
        }
        self.pool[record.start + record.len as usize] = Link { part, weight };
        record.len += 1;
    }

    #[inline(always)]
    fn unlink(&mut self, slot: u32, part: u32, weight: Weight) {
        let record = &mut self.records[slot as usize];
        let links = &mut self.pool[record.start..][..record.len as usize];
        if let Some(at) = links.iter().position(|link| link.part == part) {
            links[at].weight -= weight;
            if links[at].weight == 0 {
                record.len -= 1;
                links[at] = links[record.len as usize];
            }
        }
    }
}

fn deficit(margin: Weight) -> Weight {
    (-margin).max(0)
}
