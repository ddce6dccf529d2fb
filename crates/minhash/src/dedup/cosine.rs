//! Dense rows by cosine. A row's signature tells on which side of 512 random planes it lies; two rows at an
//! angle θ differ in each bit with probability θ / π. A band is a random choice of bits.

use std::array::from_fn;
use std::f64::consts::PI;

use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rayon::prelude::*;
use ryvas_core::{Control, Error, Real, Result, Rows, match_numeric, vectorized};

use super::measure::{COMPARISON, Measure, Signature, differing};
use crate::banding::{MISS, assured};
use crate::sets::{GOLDEN, mix};

const BITS: usize = 8 * size_of::<Signature>();
/// Rows that are projected together.
const TILE: usize = 8;
/// The cost of sorting a row into a band's buckets, in comparisons of signatures.
const SORTING_COST: f64 = 6.0;

pub(super) struct Directions<'a> {
    rows: &'a Rows<'a>,
    threshold: f64,
    /// All zeros for a row of zeros.
    signatures: Vec<Signature>,
    masks: Vec<Signature>,

    most_differing: u32,
}

impl<'a> Directions<'a> {
    pub(super) fn new(rows: &'a Rows<'a>, threshold: f64, seed: u64, control: &Control) -> Result<Self> {
        let not_dense = || Error::input("only dense rows are compared by cosine; compare these rows as sets");
        match_numeric!(rows, dense => dense.check_finite()?, _ => return Err(not_dense()), _ => return Err(not_dense()));
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let signatures = signatures(rows, &mut random, control)?;
        let (length, bands) = cheapest_bands(&signatures, threshold, &mut random);
        let mut bits: Vec<usize> = (0..BITS).collect();
        let mut masks = vec![[u64::MAX; BITS / 64]];
        masks.extend((0..bands).map(|_| {
            let mut mask = Signature::default();
            bits.partial_shuffle(&mut random, length)
                .0
                .iter()
                .for_each(|bit| mask[bit / 64] |= 1 << (bit % 64));
            mask
        }));

        Ok(Self { rows, threshold, signatures, masks, most_differing: most_differing(threshold) })
    }

    pub(super) fn bands(&self) -> usize {
        self.masks.len()
    }

    pub(super) fn key(&self, row: u32, band: usize) -> u64 {
        let signature = &self.signatures[row as usize];
        let absorb = |hash: u64, (word, mask): (&u64, &u64)| mix(hash ^ word & mask).wrapping_add(GOLDEN);
        let key = signature.iter().zip(&self.masks[band]).fold(mix(band as u64), absorb);
        if *signature == Signature::default() { 0 } else { key | 1 }
    }
}

impl Measure for Directions<'_> {
    type Value = f64;

    fn load(&self, row: u32) -> Result<Vec<f64>> {
        Ok(scaled(self.rows, row as usize))
    }

    fn are_similar(&self, a: &[f64], b: &[f64]) -> bool {
        // The slack of a few roundings lets multiples of a row match at a threshold of 1.
        dot(a, b) / (dot(a, a) * dot(b, b)).sqrt() >= self.threshold - 4.0 * f64::EPSILON
    }

    #[inline]
    fn may_be_similar(&self, a: u32, b: u32) -> bool {
        differing(&self.signatures[a as usize], &self.signatures[b as usize]) <= self.most_differing
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    let mut sums = [0.0; 8];
    for (a, b) in a.chunks(8).zip(b.chunks(8)) {
        sums.iter_mut().zip(a.iter().zip(b)).for_each(|(sum, (a, b))| *sum += a * b);
    }
    sums.iter().sum()
}

/// A row over its greatest magnitude, so that its squares stay in range.
fn scaled(rows: &Rows<'_>, row: usize) -> Vec<f64> {
    let mut values: Vec<f64> = match_numeric!(rows, dense => dense.row(row).iter().map(|value| value.to_f64()).collect(), _ => vec![], _ => vec![]);
    vectorized!(_ => {
        let greatest = f64::from_bits(values.iter().fold(1, |greatest, value| value.abs().to_bits().max(greatest)));
        values.iter_mut().for_each(|value| *value /= greatest);
    });
    values
}

fn signatures(rows: &Rows<'_>, random: &mut Xoshiro256PlusPlus, control: &Control) -> Result<Vec<Signature>> {
    let width = rows.width();
    control.afford((width * BITS * 4) as u64, "projecting so many columns", "reduce the rows first")?;
    // For each group of 16 planes, their coordinates in one column after another.
    let planes: Vec<[f32; 16]> =
        (0..width * BITS / 16).map(|_| from_fn(|_| random.sample(StandardNormal))).collect();
    let (mut signatures, stage) =
        (vec![Signature::default(); rows.len()], control.stage("fingerprinting", rows.len()));
    signatures.par_chunks_mut(8 * TILE).enumerate().try_for_each(|(chunk, signatures)| {
        let mut tiles = vec![[0.0; TILE]; 8 * width];
        for at in 0..signatures.len() {
            let columns = tiles[at / TILE * width..].iter_mut().zip(scaled(rows, chunk * 8 * TILE + at));
            columns.for_each(|(column, value)| column[at % TILE] = value as f32);
        }
        vectorized!(simd => for (group, planes) in planes.chunks(width).enumerate() {
            for (tile, signatures) in tiles.chunks(width).zip(signatures.chunks_mut(TILE)) {
                for (signature, sides) in signatures.iter_mut().zip(sides(simd, tile, planes)) {
                    signature[group / 4] |= sides << (16 * (group % 4));
                }
            }
        });
        stage.advance(signatures.len())
    })?;
    Ok(signatures)
}

/// For each row of a tile, a bit for each of 16 planes on whose positive side it lies.
#[inline(always)]
fn sides<S: Simd>(simd: S, tile: &[[f32; TILE]], planes: &[[f32; 16]]) -> [u64; TILE] {
    let zero = f32x16::splat(simd, 0.0);
    let mut sums = [zero; TILE];
    for (column, planes) in tile.iter().zip(planes) {
        let planes = f32x16::from_slice(simd, planes);
        for row in 0..TILE {
            sums[row] += planes * column[row];
        }
    }
    let mut sides = [0; TILE];
    for row in 0..TILE {
        sides[row] = sums[row].simd_gt(zero).to_bitmask();
    }
    sides
}

/// Rows at the threshold differ in more bits about once in 30,000 times.
fn most_differing(threshold: f64) -> u32 {
    let chance = threshold.acos() / PI;
    (BITS as f64 * chance + 4.0 * (BITS as f64 * chance * (1.0 - chance)).sqrt() + 2.0) as u32
}

/// The chance that a band of `length` bits avoids all of the `differing` ones.
fn agreement(differing: usize, length: usize) -> f64 {
    (0..length).map(|drawn| (BITS - drawn).saturating_sub(differing) as f64 / (BITS - drawn) as f64).product()
}

/// The bits in a band and the number of bands that find the assured pairs with the least work. Longer bands
/// must be more, and shorter ones hold more unrelated pairs: how many, a sample of the rows tells.
fn cheapest_bands(
    signatures: &[Signature],
    threshold: f64,
    random: &mut Xoshiro256PlusPlus,
) -> (usize, usize) {
    let chance = assured(threshold).acos() / PI;
    let binomial: Vec<f64> = (0..BITS)
        .scan((1.0 - chance).powi(BITS as i32), |next, count| {
            let ratio = (BITS - count) as f64 / (count + 1) as f64 * chance / (1.0 - chance);
            Some(std::mem::replace(next, *next * ratio))
        })
        .collect();
    let rows = signatures.len();
    let mut pick = || &signatures[random.random_range(0..rows)];
    let sample: Vec<usize> = (0..rows.min(4096)).map(|_| differing(pick(), pick()) as usize).collect();
    // Similar pairs cost little, as they soon share a group.
    let unrelated: Vec<usize> =
        sample.iter().copied().filter(|&bits| bits as f64 > BITS as f64 * chance).collect();
    let plausible = most_differing(threshold) as usize;
    let cost = |bits: usize| if bits <= plausible { COMPARISON as f64 } else { 1.0 };
    let plans = (0..=64).filter_map(|length| {
        let agreements: Vec<f64> = (0..=BITS).map(|bits| agreement(bits, length)).collect();
        let miss = |bands: i32| {
            binomial.iter().zip(&agreements).map(|(p, q)| p * (1.0 - q).powi(bands)).sum::<f64>()
        };
        let bands = std::iter::successors(Some(1), |bands| Some(bands + 1 + bands / 16))
            .take_while(|&bands| bands < 4096);
        let bands = bands.into_iter().find(|&bands| miss(bands) <= MISS)?;
        let crowding = unrelated.iter().map(|&bits| agreements[bits] * cost(bits)).sum::<f64>()
            / sample.len().max(1) as f64;
        Some((f64::from(bands) * (SORTING_COST + crowding * rows as f64 / 2.0), length, bands as usize))
    });
    plans.min_by(|a, b| a.0.total_cmp(&b.0)).map_or((0, 1), |plan| (plan.1, plan.2))
}
