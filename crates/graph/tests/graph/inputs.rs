//! Seeded inputs with ties and copies, and searches that read like their definitions.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use ryvas_graph::*;
use ryvas_metrics::Bounded;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Shape {
    /// Groups of unequal spread.
    Groups,
    /// Small integers: ties everywhere, and some copies.
    Grid,
    /// Half the rows share their first coordinate, and a quarter are one point.
    Copies,
    /// Two tight groups one unit apart, far from the origin, in single precision.
    Far,
}

pub(crate) fn points(shape: Shape, rows: usize, width: usize) -> Dense<'static, f64> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64((rows * width) as u64);
    let cell = |at: usize| {
        let (row, column, noise) = (at / width, at % width, rng.random::<f64>());
        match shape {
            Shape::Groups => ((row % 5) * (column % 3 + 1)) as f64 + noise * (1 + row % 5) as f64 / 3.0,
            Shape::Grid => 1.0 + (noise * if width < 4 { 25.0 } else { 3.0 }).floor(),
            Shape::Copies if row % 4 == 0 || (row % 2 == 1 && column == 0) => 0.5,
            Shape::Copies => noise,
            Shape::Far => f64::from((1e5 + (row % 2) as f64 + noise / 4.0) as f32),
        }
    };
    Dense::new((0..rows * width).map(cell).collect::<Vec<_>>(), width).unwrap()
}

/// Spaces of every engine and kernel, each with a name.
pub(crate) fn spaces() -> Vec<(String, Box<dyn Space>)> {
    let cases = [
        (Shape::Groups, 700, 2, "euclidean"),
        (Shape::Groups, 300, 1, "squared-euclidean"),
        (Shape::Groups, 300, 2, "haversine"),
        (Shape::Groups, 300, 3, "minkowski:3"),
        (Shape::Groups, 300, 5, "correlation"),
        (Shape::Groups, 1100, 20, "cosine"),
        (Shape::Groups, 200, 4, "gower"),
        (Shape::Grid, 600, 2, "euclidean"),
        (Shape::Grid, 300, 2, "cosine"),
        (Shape::Grid, 300, 3, "chebyshev"),
        (Shape::Grid, 300, 6, "manhattan"),
        (Shape::Grid, 300, 7, "hamming"),
        (Shape::Grid, 600, 18, "euclidean"),
        (Shape::Copies, 600, 3, "euclidean"),
        (Shape::Far, 600, 9, "euclidean"),
        (Shape::Groups, 5, 2, "euclidean"),
    ];
    let bind = |&(shape, rows, width, metric): &(Shape, usize, usize, &str)| {
        (
            format!("{shape:?} {rows}x{width} {metric}"),
            space(points(shape, rows, width), metric.parse().unwrap()).unwrap(),
        )
    };
    let mut spaces: Vec<_> = cases.iter().map(bind).collect();
    let rare: Vec<f64> =
        points(Shape::Grid, 300, 12).values().iter().map(|&value| f64::from(value == 3.0)).collect();
    let rare = Dense::new(rare, 12).unwrap();
    spaces.push(("sparse sets".into(), space(Sparse::from_dense(&rare), Metric::Jaccard).unwrap()));
    spaces.push(("bits".into(), space(rare, Metric::Jaccard).unwrap()));
    spaces.push((
        "bounded".into(),
        Box::new(Bounded::new(bind(&(Shape::Groups, 300, 2, "euclidean")).1, 0.1).unwrap()),
    ));
    spaces
}

/// Runs `test` on a search of each strategy that suits the space.
pub(crate) fn for_each_search(space: &dyn Space, mut test: impl FnMut(Strategy, Search<'_>)) {
    let strategies = [Strategy::Tiles, Strategy::Screen, Strategy::Tree];
    for strategy in strategies.into_iter().take(if space.coordinates().is_some() { 3 } else { 1 }) {
        test(strategy, Search::new(space).with_strategy(strategy));
    }
}

/// `targets` by their distance from `row`, ties by content and then by number.
pub(crate) fn ranked(space: &dyn Space, row: usize, targets: impl Iterator<Item = u32>) -> Vec<(u32, f64)> {
    let mut ranked: Vec<_> = targets.map(|target| (target, space.distance(row, target as usize))).collect();
    ranked.sort_by(|a, b| {
        a.1.total_cmp(&b.1).then_with(|| space.compare(a.0 as usize, b.0 as usize)).then(a.0.cmp(&b.0))
    });
    ranked
}

/// Each row's other rows, nearest first.
pub(crate) fn rankings(space: &dyn Space) -> Vec<Vec<(u32, f64)>> {
    (0..space.len())
        .map(|row| ranked(space, row, (0..space.len() as u32).filter(|&other| other as usize != row)))
        .collect()
}
