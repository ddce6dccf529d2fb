//! Sampled attraction and repulsion.
//!
//! In a round every point reads the last round's places and writes only its own, so threads do not matter. It
//! feels one vector's worth of its neighbours, drawn by weight, and one of strangers.

use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use ryvas_core::{Control, Graph, Result, vectorized};

pub(crate) const MAX_DIMENSIONS: usize = 16;
const LANES: usize = 16;
/// The number of different draws of a vertex's neighbours, which the rounds take in turn.
const DRAWS: usize = 4;
/// The number of crowds of strangers that a round draws.
const CROWDS: usize = 128;
const CHUNK: usize = 256;
/// Keeps the push between two close points finite.
const SOFTENING: f32 = 0.05;

type Lanes = [f32; LANES];

/// What all points see in one round.
struct Round<'a> {
    dimensions: usize,
    points: &'a [f32],
    partners: &'a [[u32; LANES]],
    /// For each crowd, a vector for each axis.
    crowds: &'a [Lanes],
    crowd_of: &'a [u8],
    repulsion: f32,
    step: f32,
}

/// Moves the points towards a balance of forces, in ever shorter steps.
pub(crate) fn relax(
    graph: &Graph<'_>,
    mut points: Vec<f32>,
    dimensions: usize,
    rounds: usize,
    repulsion: f32,
    rng: &mut Xoshiro256PlusPlus,
    control: &Control,
) -> Result<Vec<f32>> {
    let count = graph.len();
    let draws: Vec<Vec<_>> = (0..DRAWS)
        .map(|draw| (0..count).into_par_iter().map(|vertex| partners(graph, vertex, draw)).collect())
        .collect();
    let mut crowd_of: Vec<u8> = (0..count + CROWDS).map(|at| (at % CROWDS) as u8).collect();
    crowd_of.shuffle(rng);
    let (mut moved, mut motion) = (points.clone(), vec![0.0; count * (dimensions + 1)]);
    let (mut crowds, stage) = (Vec::new(), control.stage("laying out", rounds));
    for round in 0..rounds {
        crowds.clear();
        for _ in 0..CROWDS {
            let crowd: [usize; LANES] = std::array::from_fn(|_| rng.random_range(0..count as u32) as usize);
            crowds.extend((0..dimensions).map(|axis| crowd.map(|point| points[point * dimensions + axis])));
        }
        let (partners, crowd_of) = (&draws[round % DRAWS], &crowd_of[round % CROWDS..]);
        let step = 1.0 - round as f32 / rounds as f32;
        let round =
            Round { dimensions, points: &points, partners, crowds: &crowds, crowd_of, repulsion, step };
        let chunks =
            moved.par_chunks_mut(CHUNK * dimensions).zip(motion.par_chunks_mut(CHUNK * (dimensions + 1)));
        chunks.enumerate().for_each(
            |(chunk, (moved, motion))| vectorized!(_ => round.advance(chunk * CHUNK, moved, motion)),
        );
        std::mem::swap(&mut points, &mut moved);
        stage.advance(1)?;
    }
    Ok(points)
}

/// Neighbours at even steps through a vertex's edge weight. A vertex without any is its own partner.
fn partners(graph: &Graph<'_>, vertex: usize, draw: usize) -> [u32; LANES] {
    let share = |weight: f64| weight.max(0.0) / graph.neighbors(vertex).len() as f64;
    let total: f64 = graph.edges_of(vertex).map(|edge| share(edge.1)).sum();
    let (mut edges, mut passed, mut partner) = (graph.edges_of(vertex), 0.0, vertex as u32);
    std::array::from_fn(|lane| {
        let mark = total * (((lane * DRAWS + draw) as f64 + 0.5) / (LANES * DRAWS) as f64);
        while passed < mark
            && let Some((target, weight)) = edges.next()
        {
            (passed, partner) = (passed + share(weight), target);
        }
        partner
    })
}

impl Round<'_> {
    /// Moves the points from `first` on. A point's `motion` is its running mean force, then its running mean
    /// squared force, whose root divides the step so that hubs and stragglers move alike.
    #[inline(always)]
    fn advance(&self, first: usize, moved: &mut [f32], motion: &mut [f32]) {
        let dimensions = self.dimensions;
        let mut near = [[0.0; LANES]; MAX_DIMENSIONS];
        let near = &mut near[..dimensions];
        let states = moved.chunks_exact_mut(dimensions).zip(motion.chunks_exact_mut(dimensions + 1));
        for (vertex, (moved, motion)) in (first..).zip(states) {
            let here = &self.points[vertex * dimensions..][..dimensions];
            for (lane, &partner) in self.partners[vertex].iter().enumerate() {
                let there = &self.points[partner as usize * dimensions..][..dimensions];
                near.iter_mut().zip(there).for_each(|(axis, &value)| axis[lane] = value);
            }
            let far = &self.crowds[usize::from(self.crowd_of[vertex]) * dimensions..][..dimensions];
            let (to_near, to_far) = (squared_distances(here, near), squared_distances(here, far));
            let pull = lanes(|lane| 1.0 / (1.0 + to_near[lane]));
            // Nothing would hold a vertex without neighbours, so nothing pushes it.
            let repulsion = if self.partners[vertex][0] as usize == vertex { 0.0 } else { self.repulsion };
            let push = lanes(|lane| repulsion / ((SOFTENING + to_far[lane]) * (1.0 + to_far[lane])));
            let mut squared_force = 0.0;
            for (((mean, &at), near), far) in motion.iter_mut().zip(here).zip(&*near).zip(far) {
                let force = sum(lanes(|lane| pull[lane] * (near[lane] - at) - push[lane] * (far[lane] - at)));
                *mean = 0.5 * (*mean + force);
                squared_force += force * force;
            }
            motion[dimensions] = 0.9 * motion[dimensions] + 0.1 * squared_force;
            let step = self.step / (motion[dimensions].sqrt() + 1e-6);
            for ((moved, &at), &mean) in moved.iter_mut().zip(here).zip(&*motion) {
                *moved = at + step * mean;
            }
        }
    }
}

#[inline(always)]
fn lanes(value: impl Fn(usize) -> f32) -> Lanes {
    let mut lanes = [0.0; LANES];
    for (lane, slot) in lanes.iter_mut().enumerate() {
        *slot = value(lane);
    }
    lanes
}

#[inline(always)]
fn squared_distances(here: &[f32], others: &[Lanes]) -> Lanes {
    let mut total = [0.0; LANES];
    for (&at, axis) in here.iter().zip(others) {
        total = lanes(|lane| total[lane] + (axis[lane] - at) * (axis[lane] - at));
    }
    total
}

/// Adds halves, in the same order at any vector width.
#[inline(always)]
fn sum(mut values: Lanes) -> f32 {
    for half in [8, 4, 2, 1] {
        for lane in 0..half {
            values[lane] += values[lane + half];
        }
    }
    values[0]
}
