//! Label moving: each vertex in turn joins the neighbouring cluster that it scores highest.
//!
//! Coarsening and both phases of Leiden differ only in the score. A round is a fixed sequence of batches. The
//! vertices of a batch choose in parallel, and their moves are checked again and made in order, so the result
//! does not depend on the threads.

use std::hint::select_unpredictable;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rayon::prelude::*;
use ryvas_core::{Control, Result};

use super::{NONE, Net, Tally, Weight, scramble};

/// A batch takes one vertex from each run of this many, so that neighbours seldom choose at the same time.
const BATCHES: u32 = 32;
/// The runs that one task covers.
const RUNS_A_TASK: u32 = 128;
/// In a smaller graph each move is made at once.
const PARALLEL_VERTICES: usize = 16_384;

/// Which vertices may move.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Movers {
    All,
    /// Only those that are alone, so that clusters grow and never break.
    Lone,
}

/// The rules of a run of label moving.
pub(crate) struct Sweep<S> {
    /// What a vertex gets from a cluster: `score(vertex, cluster, edge weight to it, its load without the
    /// vertex)`. Being alone scores 0.
    pub(crate) score: S,
    pub(crate) movers: Movers,
    pub(crate) max_rounds: usize,
    pub(crate) seed: u64,
}

/// A vertex's wish, with what it saw.
struct Move {
    vertex: u32,
    /// [`NONE`] to be alone.
    to: u32,
    link_from: Weight,
    link_to: Weight,
    had_load: bool,
}

/// Clusters, labelled below the number of vertices, and their weights.
pub(crate) struct Clustering<'a> {
    net: &'a Net<'a>,
    pub(crate) labels: Vec<u32>,
    pub(crate) loads: Vec<Weight>,
    /// Where the search for an unused label goes on.
    spare: usize,
}

impl<'a> Clustering<'a> {
    /// Each vertex alone, under its own number.
    pub(crate) fn singletons(net: &'a Net<'a>) -> Self {
        Self { net, labels: (0..net.len() as u32).collect(), loads: net.weights.clone(), spare: 0 }
    }

    pub(crate) fn new(net: &'a Net<'a>, labels: Vec<u32>) -> Self {
        Self { net, loads: net.loads(&labels, net.len()), labels, spare: 0 }
    }

    #[inline]
    pub(crate) fn is_alone(&self, vertex: u32) -> bool {
        self.loads[self.labels[vertex as usize] as usize] == self.net.weights[vertex as usize]
    }

    #[inline]
    pub(crate) fn join(&mut self, vertex: u32, cluster: u32) {
        let (label, weight) = (&mut self.labels[vertex as usize], self.net.weights[vertex as usize]);
        self.loads[*label as usize] -= weight;
        self.loads[cluster as usize] += weight;
        *label = cluster;
    }

    /// Moves vertices until none gains or the rounds are spent. After the first round, only those beside a
    /// move are visited.
    pub(crate) fn sweep<S>(&mut self, sweep: &Sweep<S>, control: &Control) -> Result<()>
    where
        S: Fn(u32, u32, Weight, Weight) -> f64 + Sync,
    {
        let vertices = self.net.len() as u32;
        let (runs, mut tally) = (vertices.div_ceil(BATCHES), Tally::default());
        let (mut due, mut moved): (Option<Vec<AtomicBool>>, _) = (None, Vec::new());
        for round in 0..sweep.max_rounds {
            if round > 0 {
                due = self.beside(&moved);
                moved.clear();
            }
            let seed = sweep.seed.wrapping_add((round as u64) << 32);
            let vertex_at = |run: u32, batch: u32| run * BATCHES + (scramble(seed, run) ^ batch) % BATCHES;
            let is_due = |&vertex: &u32| {
                vertex < vertices && due.as_ref().is_none_or(|due| due[vertex as usize].load(Relaxed))
            };
            for batch in 0..BATCHES {
                control.check()?;
                if self.net.len() < PARALLEL_VERTICES {
                    for vertex in (0..runs).map(|run| vertex_at(run, batch)).filter(is_due) {
                        let wish = self.choose(vertex, sweep, &mut tally);
                        moved.extend(wish.and_then(|wish| self.make(&wish, sweep)));
                    }
                    continue;
                }
                let choose_all = |(tally, task): &mut (Tally, Vec<u32>), first: u32| {
                    task.clear();
                    task.extend(
                        (first..runs.min(first + RUNS_A_TASK))
                            .map(|run| vertex_at(run, batch))
                            .filter(is_due),
                    );
                    task.retain(|&vertex| sweep.movers == Movers::All || self.is_alone(vertex));
                    self.net.warm(task);
                    let mut wishes = Vec::with_capacity(task.len());
                    wishes.extend(task.iter().filter_map(|&vertex| self.choose(vertex, sweep, tally)));
                    wishes
                };
                let tasks = (0..runs).into_par_iter().step_by(RUNS_A_TASK as usize);
                let wishes: Vec<Vec<Move>> = tasks.map_init(Default::default, choose_all).collect();
                moved.extend(wishes.iter().flatten().filter_map(|wish| self.make(wish, sweep)));
            }
            if moved.is_empty() {
                break;
            }
        }
        Ok(())
    }

    #[inline]
    fn choose<S>(&self, vertex: u32, sweep: &Sweep<S>, tally: &mut Tally) -> Option<Move>
    where
        S: Fn(u32, u32, Weight, Weight) -> f64,
    {
        if sweep.movers == Movers::Lone && !self.is_alone(vertex) {
            return None;
        }
        let own = self.labels[vertex as usize];
        let salt = scramble(sweep.seed, vertex);
        let (mut link_from, mut best, mut to, mut link_to) = (0, 0, NONE, 0);
        tally.sum(self.net, &[vertex], &self.labels, |cluster, link| {
            let score = (sweep.score)(vertex, cluster, link, self.loads[cluster as usize]);
            // Positive floats order as their bits do, and noise in the lowest bits breaks ties.
            let rank = score.to_bits() as i64 ^ i64::from((cluster ^ salt).wrapping_mul(0x9e37_79b1) >> 20);
            let is_better = (cluster != own) & (rank > best);
            link_from = select_unpredictable(cluster == own, link, link_from);
            best = select_unpredictable(is_better, rank, best);
            to = select_unpredictable(is_better, cluster, to);
            link_to = select_unpredictable(is_better, link, link_to);
        });
        let had_load = to != NONE && self.loads[to as usize] > 0;
        let wish = Move { vertex, to, link_from, link_to, had_load };
        self.gains(&wish, sweep).then_some(wish)
    }

    #[inline]
    fn gains<S: Fn(u32, u32, Weight, Weight) -> f64>(&self, wish: &Move, sweep: &Sweep<S>) -> bool {
        let (vertex, own) = (wish.vertex, self.labels[wish.vertex as usize]);
        let rest = self.loads[own as usize] - self.net.weights[vertex as usize];
        let there = match wish.to {
            NONE => 0.0,
            to => (sweep.score)(vertex, to, wish.link_to, self.loads[to as usize]),
        };
        there > (sweep.score)(vertex, own, wish.link_from, rest)
    }

    /// Makes a move unless earlier ones have spoilt it, and returns the vertex.
    #[inline]
    fn make<S: Fn(u32, u32, Weight, Weight) -> f64>(&mut self, wish: &Move, sweep: &Sweep<S>) -> Option<u32> {
        let is_deserted = wish.had_load && self.loads[wish.to as usize] == 0;
        let is_joined = sweep.movers == Movers::Lone && !self.is_alone(wish.vertex);
        if is_deserted || is_joined || !self.gains(wish, sweep) {
            return None;
        }
        let mut to = wish.to;
        if to == NONE {
            let mut labels = (self.spare..self.loads.len()).chain(0..self.spare);
            self.spare = labels.find(|&label| self.loads[label] == 0)?;
            to = self.spare as u32;
        }
        self.join(wish.vertex, to);
        Some(wish.vertex)
    }

    /// Marks the neighbours that a move left in another cluster. `None` stands for all, where so many moved
    /// that marking would not pay.
    fn beside(&self, moved: &[u32]) -> Option<Vec<AtomicBool>> {
        if moved.len() > self.net.len() / 4 {
            return None;
        }
        let due: Vec<_> = self.labels.iter().map(|_| AtomicBool::new(false)).collect();
        moved.par_chunks(64).with_min_len(8).for_each(|vertices| {
            self.net.warm(vertices);
            for &vertex in vertices {
                for &other in self.net.neighbors(vertex) {
                    if self.labels[other as usize] != self.labels[vertex as usize] {
                        due[other as usize].store(true, Relaxed);
                    }
                }
            }
        });
        Some(due)
    }
}
