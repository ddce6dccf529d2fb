//! Dense numeric rows.

use fearless_simd::{f64x8, prelude::*};
use rayon::prelude::*;
use ryvas_core::{Dense, Error, Real, Result, Rows, match_numeric, vectorized};

use crate::content::content_methods;
use crate::coordinates::{Finish, Placement, prefetch_start};
use crate::norm::NARROW;
use crate::strips::{Cells, Lanes, StripKernel, Strips};
use crate::wide::{self, Wide};
use crate::{Coordinates, Metric, Norm, Panel, Space, with_fixed_norm};

pub(crate) struct DenseSpace<'a> {
    rows: Rows<'a>,
    metric: Metric,
    norm: Norm,
    finish: Finish,
    /// Under haversine, the rows as points on the unit sphere.
    on_sphere: Option<Rows<'static>>,
    /// Under cosine and correlation, what takes each row to unit length.
    placements: Vec<Placement>,
    /// Under extended Jaccard, each row's squared length.
    squares: Vec<f64>,
}

impl<'a> DenseSpace<'a> {
    pub(crate) fn new<T: Real>(rows: Dense<'a, T>, metric: Metric) -> Result<Self> {
        let (norm, finish) = crate::bind::norm_of(metric, rows.width());
        let each_row = || rows.values().par_chunks_exact(rows.width()).with_min_len(256);
        let on_sphere = (metric == Metric::Haversine).then(|| on_sphere(&rows)).transpose()?;
        let placements = match metric {
            Metric::Cosine | Metric::Correlation => {
                each_row().map(|row| to_unit_length(row, metric)).collect()
            }
            _ => Vec::new(),
        };
        let squares = match metric {
            Metric::ExtendedJaccard => each_row().map(|row| sum(row, |value| value * value)).collect(),
            _ => Vec::new(),
        };
        Ok(Self { rows: rows.into(), metric, norm, finish, on_sphere, placements, squares })
    }

    #[inline(always)]
    fn as_coordinates(&self) -> Coordinates<'_> {
        let points = self.on_sphere.as_ref().unwrap_or(&self.rows);
        Coordinates {
            points,
            placements: &self.placements,
            subset: None,
            norm: self.norm,
            finish: self.finish,
            bound: None,
        }
    }

    #[inline(always)]
    fn distances_in<S: Simd, T: Real>(
        &self,
        simd: S,
        points: &Dense<'_, T>,
        row: usize,
        others: &[u32],
        out: &mut [f64],
    ) {
        let (values, width) = (points.values(), points.width());
        let placed = |row: usize| (&values[row * width..][..width], Placement::of(&self.placements, row));
        for (nth, (distance, &other)) in out.iter_mut().zip(others).enumerate() {
            if let Some(&soon) = others.get(nth + 3).filter(|_| width > NARROW) {
                prefetch_start(placed(soon as usize).0);
            }
            let key = with_fixed_norm!(self.norm, norm => pair_key(simd, norm, placed(row), placed(other as usize)));
            *distance = match self.squares.get(row) {
                Some(square) => extended_jaccard(key, square + self.squares[other as usize]),
                None => self.finish.apply(key),
            };
        }
    }
}

impl Space for DenseSpace<'_> {
    content_methods!();

    fn distance(&self, a: usize, b: usize) -> f64 {
        let mut distance = [0.0];
        self.distances(a, &[b as u32], &mut distance);
        distance[0]
    }

    fn distances(&self, row: usize, others: &[u32], out: &mut [f64]) {
        match_numeric!(
            self.as_coordinates().points,
            points => vectorized!(simd => self.distances_in(simd, points, row, others, out)),
            _ => (),
            _ => (),
        );
    }

    fn panel<'s>(&'s self, columns: &[u32]) -> Box<dyn Panel + 's> {
        match self.coordinates().filter(|points| wide::suits(points.width(), columns.len())) {
            Some(points) => Box::new(Wide::new(points, columns)),
            None => Box::new(Strips::new(self, columns)),
        }
    }

    fn coordinates(&self) -> Option<Coordinates<'_>> {
        (self.metric != Metric::ExtendedJaccard && !matches!(self.norm, Norm::Steep(_)))
            .then(|| self.as_coordinates())
    }
}

/// A row's cells are its coordinates, then its squared length.
impl StripKernel for DenseSpace<'_> {
    type Cell = f64;

    #[inline(always)]
    fn cells_per_row(&self) -> usize {
        self.as_coordinates().width() + 1
    }

    #[inline(always)]
    fn write_cells(&self, row: usize, cells: &mut [f64]) {
        self.as_coordinates().write(row, cells);
        cells[cells.len() - 1] = self.squares.get(row).copied().unwrap_or(0.0);
    }

    #[inline(always)]
    fn strip_distances<S: Simd>(&self, simd: S, row: &[f64], strip: &[Cells<f64>]) -> Lanes<S> {
        let width = row.len() - 1;
        let mut keys =
            with_fixed_norm!(self.norm, norm => strip_keys(simd, norm, &row[..width], &strip[..width]));
        for (keys, squares) in keys.iter_mut().zip(&strip[width].0) {
            *keys = self.as_coordinates().distances(*keys);
            if !self.squares.is_empty() {
                for (key, square) in keys.iter_mut().zip(squares) {
                    *key = extended_jaccard(*key, row[width] + square);
                }
            }
        }
        keys
    }
}

#[inline(always)]
fn strip_keys<S: Simd>(simd: S, norm: Norm, row: &[f64], strip: &[Cells<f64>]) -> Lanes<S> {
    let (strip, stride) = (&strip[..row.len()], if row.len() <= NARROW { 1 } else { 8 });
    let mut keys = fold_columns(simd, norm, row, strip, 0, stride);
    if stride > 1 {
        for first in 1..8 {
            for (key, partial) in keys.iter_mut().zip(fold_columns(simd, norm, row, strip, first, 8)) {
                *key = norm.combine_lanes(*key, partial);
            }
        }
    }
    keys
}

/// The keys over the columns from `first` in steps of `stride`.
#[inline(always)]
fn fold_columns<S: Simd>(
    simd: S,
    norm: Norm,
    row: &[f64],
    strip: &[Cells<f64>],
    first: usize,
    stride: usize,
) -> Lanes<S> {
    // Adding to −0 changes nothing, so the compiler leaves out the first additions.
    let zero = if matches!(norm, Norm::Squares | Norm::Magnitudes) { -0.0 } else { 0.0 };
    let (mut keys, mut column): (Lanes<S>, _) = ([f64x8::splat(simd, zero); _], first + stride);
    for (key, cells) in keys.iter_mut().zip(&strip[first].0) {
        *key = norm.fold_lanes(*key, f64x8::load_array_ref(simd, cells) - row[first]);
    }
    while column < row.len() {
        for (key, cells) in keys.iter_mut().zip(&strip[column].0) {
            *key = norm.fold_lanes(*key, f64x8::load_array_ref(simd, cells) - row[column]);
        }
        column += stride;
    }
    keys
}

#[inline(always)]
fn pair_key<S: Simd, T: Real>(simd: S, norm: Norm, a: (&[T], Placement), b: (&[T], Placement)) -> f64 {
    let difference = |x: T, y: T| a.1.apply(x) - b.1.apply(y);
    let mut key = 0.0;
    if a.0.len() <= NARROW {
        for (&x, &y) in a.0.iter().zip(b.0) {
            key = norm.fold(key, difference(x, y));
        }
        return key;
    }
    let ((whole_a, rest_a), (whole_b, rest_b)) = (a.0.as_chunks::<8>(), b.0.as_chunks::<8>());
    let mut lanes = f64x8::splat(simd, 0.0);
    if (a.1, b.1) == (Placement::AS_STORED, Placement::AS_STORED) {
        for (x, y) in whole_a.iter().zip(whole_b) {
            lanes = norm.fold_lanes(lanes, widen(simd, x) - widen(simd, y));
        }
    } else {
        for (x, y) in whole_a.iter().zip(whole_b) {
            lanes = norm.fold_lanes(
                lanes,
                (widen(simd, x) - a.1.shift) * a.1.scale - (widen(simd, y) - b.1.shift) * b.1.scale,
            );
        }
    }
    for (lane, mut partial) in lanes.to_array().into_iter().enumerate() {
        if let (Some(&x), Some(&y)) = (rest_a.get(lane), rest_b.get(lane)) {
            partial = norm.fold(partial, difference(x, y));
        }
        key = norm.combine(key, partial);
    }
    key
}

#[inline(always)]
fn widen<S: Simd, T: Real>(simd: S, values: &[T; 8]) -> f64x8<S> {
    let mut wide = [0.0; 8];
    for (wide, value) in wide.iter_mut().zip(values) {
        *wide = value.to_f64();
    }
    f64x8::load_array(simd, wide)
}

/// From the squared distance of two rows and the sum of their squared lengths.
#[inline(always)]
pub(crate) fn extended_jaccard(squared_distance: f64, squares: f64) -> f64 {
    2.0 * squared_distance / (squares + squared_distance).max(f64::MIN_POSITIVE)
}

/// The sum of `term` over a row, in eight running sums so that it vectorises.
fn sum<T: Real>(row: &[T], term: impl Fn(f64) -> f64) -> f64 {
    let (whole, rest) = row.as_chunks::<8>();
    let mut lanes = [0.0; 8];
    for values in whole {
        lanes.iter_mut().zip(values).for_each(|(lane, value)| *lane += term(value.to_f64()));
    }
    lanes.into_iter().chain(rest.iter().map(|value| term(value.to_f64()))).sum()
}

fn to_unit_length<T: Real>(row: &[T], metric: Metric) -> Placement {
    let shift = if metric == Metric::Correlation { sum(row, |value| value) / row.len() as f64 } else { 0.0 };
    let mut length = sum(row, |value| (value - shift) * (value - shift)).sqrt();
    if length < 1e-140 {
        length = row.iter().fold(0.0, |length, value| (value.to_f64() - shift).hypot(length));
    }
    Placement { shift, scale: 1.0 / length.max(f64::MIN_POSITIVE) }
}

fn on_sphere<T: Real>(rows: &Dense<'_, T>) -> Result<Rows<'static>> {
    if rows.width() != 2 {
        let problem = format!("haversine needs two columns, latitude and longitude, not {}", rows.width());
        return Err(Error::parameter("metric", problem));
    }
    for (at, value) in rows.values().iter().enumerate() {
        let problem = match (at % 2, value.to_f64().abs()) {
            (0, degrees) if degrees > 90.0 => {
                format!(
                    "{value} is not a latitude (-90 to 90); are the columns swapped? Latitude comes first"
                )
            }
            (1, degrees) if degrees > 360.0 => format!("{value} is not a longitude in degrees (-360 to 360)"),
            _ => continue,
        };
        return Err(Error::Cell { row: at / 2, column: at % 2, problem });
    }
    let points: Vec<[f64; 3]> = (rows.values().par_chunks_exact(2).with_min_len(1024))
        .map(|place| {
            let (latitude, longitude) = (place[0].to_f64().to_radians(), place[1].to_f64().to_radians());
            [latitude.cos() * longitude.cos(), latitude.cos() * longitude.sin(), latitude.sin()]
        })
        .collect();
    Ok(Dense::new(points.into_flattened(), 3)?.into())
}
