use ryvas_core::MISSING_CATEGORY;
use ryvas_metrics::*;

use crate::{check, numbers};

const NUMERIC: [&str; 15] = [
    "euclidean",
    "squared-euclidean",
    "manhattan",
    "chebyshev",
    "minkowski:3",
    "minkowski:0.5",
    "minkowski:1.3",
    "minkowski:2.5",
    "minkowski:40",
    "cosine",
    "correlation",
    "extended-jaccard",
    "jaccard",
    "hamming",
    "matching",
];

fn by_definition(metric: Metric, x: &[f64], y: &[f64]) -> f64 {
    let gaps = || x.iter().zip(y).map(|(x, y)| (x - y).abs());
    let dot = |x: &[f64], y: &[f64]| x.iter().zip(y).map(|(x, y)| x * y).sum::<f64>();
    let count = |test: fn(bool, bool) -> bool| {
        x.iter().zip(y).filter(|(x, y)| test(**x != 0.0, **y != 0.0)).count() as f64
    };
    let centered =
        |x: &[f64]| x.iter().map(|value| value - x.iter().sum::<f64>() / x.len() as f64).collect::<Vec<_>>();
    match metric {
        Metric::Euclidean => by_definition(Metric::Minkowski(2.0), x, y),
        Metric::SquaredEuclidean => gaps().map(|gap| gap * gap).sum(),
        Metric::Manhattan => gaps().sum(),
        Metric::Chebyshev => gaps().fold(0.0, f64::max),
        Metric::Minkowski(p) => gaps().map(|gap| gap.powf(p)).sum::<f64>().powf(1.0 / p),
        Metric::Cosine => 1.0 - dot(x, y) / (dot(x, x) * dot(y, y)).sqrt(),
        Metric::Correlation => by_definition(Metric::Cosine, &centered(x), &centered(y)),
        Metric::ExtendedJaccard => 1.0 - dot(x, y) / (dot(x, x) + dot(y, y) - dot(x, y)),
        Metric::Jaccard => count(|x, y| x != y) / count(|x, y| x || y).max(1.0),
        _ => gaps().filter(|&gap| gap > 0.0).count() as f64 / x.len() as f64,
    }
}

#[test]
fn numeric_metrics_match_their_definitions_on_every_kind_of_row() {
    for width in [2, 7, 16, 17, 40, 75, 203] {
        let values = numbers(37, width, width as u64);
        let singles: Vec<f32> = values.iter().map(|&value| value as f32).collect();
        let (wide, narrow) = (Dense::new(&values, width).unwrap(), Dense::new(&singles, width).unwrap());
        let kinds: [Rows; 4] = [
            Sparse::from_dense(&wide).into(),
            Sparse::from_dense(&narrow).into(),
            wide.view().into(),
            narrow.into(),
        ];
        for (name, (kind, rows)) in
            NUMERIC.iter().flat_map(|name| kinds.iter().enumerate().map(move |kind| (name, kind)))
        {
            let metric: Metric = name.parse().unwrap();
            assert_eq!(metric.to_string(), *name);
            let what = format!("{name}, kind {kind}, width {width}");
            check(&*space(rows, metric).unwrap(), &what, |a, b| {
                by_definition(metric, wide.row(a), wide.row(b))
            });
        }
    }
}

#[test]
fn sparse_rows_in_a_huge_width_and_near_copies_keep_their_digits() {
    let rows = Sparse::new(
        vec![0, 2, 4, 5],
        vec![5, 4_000_000_000, 5, 4_000_000_000, 77],
        vec![1e8, 1.0, 1e8, 2.0, 3.0],
        1 << 32,
    )
    .unwrap();
    let expected = [[0.0, 1.0, 1e8], [1.0, 0.0, 1e8], [1e8, 1e8, 0.0]];
    check(&*space(rows, Metric::Euclidean).unwrap(), "huge width", |a, b| expected[a][b]);
}

#[test]
fn bit_rows_match_their_dense_form_and_two_empty_sets_coincide() {
    for width in [3, 64, 130] {
        let mut values: Vec<f64> =
            numbers(41, width, 1).iter().map(|&value| f64::from(value > 0.0)).collect();
        values[..2 * width].fill(0.0);
        let dense = Dense::new(&values, width).unwrap();
        let bits = Bits::from_fn(41, width, |row, column| dense.row(row)[column] == 1.0).unwrap();
        for metric in [Metric::Jaccard, Metric::Hamming, Metric::Euclidean] {
            check(&*space(bits.view(), metric).unwrap(), "bits", |a, b| {
                by_definition(metric, dense.row(a), dense.row(b))
            });
        }
    }
}

#[test]
fn haversine_gives_metres_also_across_the_date_line() {
    let places = [51.5074, -0.1278, 48.8566, 2.3522, 0.0, 179.9999, 0.0, -179.9999, -20.0, 185.0, 89.0, 10.0];
    let expected = |a: usize, b: usize| {
        let [lat_a, lon_a, lat_b, lon_b] =
            [2 * a, 2 * a + 1, 2 * b, 2 * b + 1].map(|at| f64::to_radians(places[at]));
        let h = ((lat_a - lat_b) / 2.0).sin().powi(2)
            + lat_a.cos() * lat_b.cos() * ((lon_a - lon_b) / 2.0).sin().powi(2);
        2.0 * EARTH_RADIUS * h.sqrt().asin()
    };
    let space = space(Dense::new(&places, 2).unwrap(), Metric::Haversine).unwrap();
    check(&*space, "haversine", expected);
    assert_eq!([space.distance(0, 1) / 1000.0, space.distance(2, 3)].map(f64::round), [344.0, 22.0]);
}

#[test]
fn categories_match_their_definitions_with_and_without_weights() {
    let code = |value: &f64| if *value < -1.5 { MISSING_CATEGORY } else { value.abs() as u32 };
    let codes: Vec<Vec<u32>> =
        (0..5).map(|seed| numbers(2, 35, seed)[..35].iter().map(code).collect()).collect();
    for weights in [vec![1.0; 5], vec![1.0, 2.0, 0.5, 0.0, 3.0]] {
        let columns = codes.iter().map(|codes| Column::Category(codes.into())).collect();
        let rows = Mixed::new(columns).unwrap().with_weights(weights.clone()).unwrap();
        let weigh = |a: usize, b: usize, test: fn(u32, u32) -> bool| -> f64 {
            codes
                .iter()
                .zip(&weights)
                .filter(|(codes, _)| test(codes[a], codes[b]))
                .map(|(_, weight)| weight)
                .sum()
        };
        let shared = |a, b| weigh(a, b, |x, y| x == y && x != MISSING_CATEGORY);
        check(&*space(rows.view(), Metric::Matching).unwrap(), "matching", |a, b| {
            weigh(a, b, |x, y| x != y) / weigh(a, b, |_, _| true)
        });
        check(&*space(rows.view(), Metric::Jaccard).unwrap(), "jaccard", |a, b| {
            1.0 - shared(a, b) / (shared(a, a) + shared(b, b) - shared(a, b))
        });
        check(&*space(rows, Metric::Gower).unwrap(), "gower", |a, b| {
            1.0 - shared(a, b) / weigh(a, b, |x, y| x.max(y) != MISSING_CATEGORY)
        });
    }
}

#[test]
fn gower_takes_negative_constant_and_empty_columns_and_ignores_a_shift() {
    for shift in [0.0, 1000.0] {
        let numbers =
            [[-10.0 + shift, -6.0 + shift, -2.0 + shift], [5.0; 3], [f64::NAN; 3], [0.0, f64::NAN, 4.0]];
        let mut columns: Vec<_> = numbers.iter().map(|values| Column::Number(values.into())).collect();
        columns.push(Column::Category(vec![0, 0, 1].into()));
        let expected = [[0.0, 0.5 / 3.0, 0.75], [0.5 / 3.0, 0.0, 0.5], [0.75, 0.5, 0.0]];
        check(&*space(Mixed::new(columns).unwrap(), Metric::Gower).unwrap(), "gower", |a, b| expected[a][b]);
    }
}

#[test]
fn matrices_closures_bounds_and_subsets_are_spaces() {
    let line = |a: usize, b: usize| a.pow(2).abs_diff(b.pow(2)) as f64 / 10.0;
    let square: Vec<f64> = (0..16).map(|at| line(at / 4, at % 4)).collect();
    let matrix = |values: &[f64], width, meaning| {
        Precomputed::new(Pairwise::new(Dense::new(values.to_vec(), width).unwrap(), meaning).unwrap())
    };
    check(&matrix(&square, 4, Meaning::Distance), "square", line);
    check(&matrix(&[0.1, 0.4, 0.9, 0.3, 0.8, 0.5], 1, Meaning::Distance), "condensed", line);
    check(&matrix(&[0.9, 0.6, 0.1, 0.7, 0.2, 0.5], 6, Meaning::Similarity), "similarities", line);
    check(&Custom::new(4, line).unwrap(), "closure", line);
    let rows = space(Dense::new(&[0.0, 0.1, 0.4, 0.9], 1).unwrap(), Metric::Euclidean).unwrap();
    check(&Subset::new(&Subset::new(&*rows, &[3, 1, 0]), &[2, 0]), "subset", |a, b| line(3 * a, 3 * b));
    check(&Bounded::new(rows, 0.5).unwrap(), "bounded", |a, b| line(a, b) / (line(a, b) + 0.5));
    assert_eq!((distance_from_similarity(0.25), similarity_from_distance(3.0)), (0.75, 0.25));
}
