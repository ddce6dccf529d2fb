use ryvas_core::{Bits, Column, Mixed};
use ryvas_linalg::{Control, Dense, Error, Rows, Scale, Sparse, Transform};

use crate::{assert_close, cells, dense, noise, with_threads};

fn fit(scale: Scale, rows: &Rows<'_>) -> Transform {
    Transform::fit(scale, rows, None, &Control::default()).unwrap()
}

fn scaled(scale: Scale, rows: &Rows<'_>) -> Vec<f64> {
    cells(&fit(scale, rows).apply(rows.view()).unwrap())
}

fn sparse(values: &[f64], width: usize) -> Rows<'static> {
    Sparse::from_dense(&Dense::new(values, width).unwrap()).into_owned().into()
}

#[test]
fn standard_scaling_follows_its_definition() {
    let values: Vec<f64> = noise(3000, 1).iter().map(|value| 1e6 + 7.0 * value).collect();
    let mean = values.iter().sum::<f64>() / 3000.0;
    let deviation = (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / 3000.0).sqrt();
    let expected: Vec<f64> = values.iter().map(|value| (value - mean) / deviation).collect();
    assert_close(&scaled(Scale::Standard, &dense(&values, 1)), &expected, 1e-8);
}

#[test]
fn constant_columns_become_zeros_and_missing_cells_stay_missing() {
    let rows = dense(&[0.1, 1.0, 0.1, f64::NAN, 0.1, 3.0], 2);
    assert_eq!(format!("{:?}", scaled(Scale::Standard, &rows)), "[0.0, -1.0, 0.0, NaN, 0.0, 1.0]");
    assert_eq!(format!("{:?}", scaled(Scale::Range, &rows)), "[0.0, 0.0, 0.0, NaN, 0.0, 1.0]");
}

#[test]
fn sparse_rows_count_their_zeros_and_are_not_shifted() {
    let rows = sparse(&[0.0, 2.0, 4.0, 0.0, 0.0, -2.0, 4.0, 0.0], 2);
    assert_eq!(scaled(Scale::Range, &rows), [0.0, 0.5, 1.0, 0.0, 0.0, -0.5, 1.0, 0.0]);
    let root = 2f64.sqrt();
    assert_close(&scaled(Scale::Standard, &rows), &[0.0, root, 2.0, 0.0, 0.0, -root, 2.0, 0.0], 1e-15);
}

#[test]
fn extreme_magnitudes_scale_as_ordinary_ones() {
    let values = [1.7, 0.5, -1.7, 0.25, 1.0, 1.5, 0.0, 0.0];
    for scale in [Scale::Standard, Scale::Range, Scale::Unit] {
        for factor in [1e308, 1e-308] {
            let extreme = dense(&values.map(|value| value * factor), 2);
            assert_close(&scaled(scale, &extreme), &scaled(scale, &dense(&values, 2)), 1e-13);
        }
    }
}

#[test]
fn a_fit_depends_on_neither_row_order_nor_threads() {
    let mut values = noise(9000, 2);
    let first = with_threads(1, || fit(Scale::Standard, &dense(&values, 1)));
    values.reverse();
    assert_eq!(with_threads(7, || fit(Scale::Standard, &dense(&values, 1))), first);
}

#[test]
fn row_weights_count_as_copies() {
    let (weighted, copied) =
        (dense(&[1.0, 0.0, 4.0, 2.0, 9.0, 9.0], 2), dense(&[1.0, 0.0, 1.0, 0.0, 4.0, 2.0], 2));
    for scale in [Scale::Standard, Scale::Range, Scale::Tfidf] {
        let transform =
            Transform::fit(scale, &weighted, Some(&[2.0, 1.0, 0.0]), &Control::default()).unwrap();
        assert_close(&cells(&transform.apply(copied.view()).unwrap()), &scaled(scale, &copied), 1e-14);
    }
}

#[test]
fn tfidf_follows_its_definition() {
    let counts = [3.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 2.0, 5.0];
    let (rare, common) = ((4f64 / 2.0).ln() + 1.0, (4f64 / 3.0).ln() + 1.0);
    for (scale, weigh) in
        [(Scale::Tfidf, (|count| count) as fn(f64) -> f64), (Scale::LogTfidf, |count| 1.0 + count.ln())]
    {
        let (a, b, c, d) = (weigh(3.0) * rare, common, weigh(2.0) * common, weigh(5.0) * rare);
        let expected =
            [a / a.hypot(b), b / a.hypot(b), 0.0, 0.0, 0.0, 0.0, 0.0, c / c.hypot(d), d / c.hypot(d)];
        assert_close(&scaled(scale, &sparse(&counts, 3)), &expected, 1e-15);
        assert_close(&scaled(scale, &dense(&counts, 3)), &expected, 1e-15);
    }
}

#[test]
fn means_fill_missing_cells_of_new_rows() {
    let rows = dense(&[1.0, f64::NAN, f64::NAN, f64::NAN, 5.0, f64::NAN], 2);
    let fill = Transform::fill_means(&rows, None, &Control::default()).unwrap();
    assert_eq!(cells(&fill.apply(dense(&[f64::NAN, f64::NAN, 7.0, 8.0], 2)).unwrap()), [3.0, 0.0, 7.0, 8.0]);
}

#[test]
fn weights_reach_every_kind_of_row() {
    let weights = Transform::column_weights(vec![2.0, 0.5]).unwrap();
    assert_eq!(cells(&weights.apply(dense(&[1.0, 4.0], 2)).unwrap()), [2.0, 2.0]);
    let bits = Bits::from_fn(1, 2, |_, column| column == 1).unwrap();
    assert_eq!(cells(&weights.apply(bits.into()).unwrap()), [0.0, 0.5]);
    let mixed = Mixed::new(vec![Column::Number(vec![1.0].into()), Column::Category(vec![0].into())]).unwrap();
    assert!(matches!(weights.apply(mixed.into()), Ok(Rows::Mixed(rows)) if rows.weights() == [2.0, 0.5]));
}

#[test]
fn bad_input_is_named() {
    let tfidf = fit(Scale::Tfidf, &dense(&[1.0, 2.0], 2));
    assert!(matches!(
        tfidf.apply(dense(&[1.0, 1.0, 1.0, -1.0], 2)),
        Err(Error::Cell { row: 1, column: 1, .. })
    ));
    assert!(matches!(tfidf.apply(dense(&[1.0], 1)), Err(Error::Input(_))));
    let infinite = Transform::fit(Scale::Range, &dense(&[1.0, f64::INFINITY], 1), None, &Control::default());
    assert!(matches!(infinite, Err(Error::Cell { row: 1, column: 0, .. })));
    let tiny = fit(Scale::Range, &dense(&[0.0, 1e-300], 1));
    assert!(matches!(tiny.apply(dense(&[1e300], 1)), Err(Error::Cell { row: 0, column: 0, .. })));
    assert!(
        Transform::column_weights(vec![0.0]).is_err() && Transform::column_weights(vec![-1.0, 1.0]).is_err()
    );
}

#[cfg(feature = "serde")]
#[test]
fn a_saved_transform_loads_unless_it_is_unsound() {
    let transform = fit(Scale::Standard, &dense(&noise(20, 3), 2));
    assert_eq!(
        serde_json::from_str::<Transform>(&serde_json::to_string(&transform).unwrap()).unwrap(),
        transform
    );
    assert!(
        serde_json::from_str::<Transform>(r#"{"affine": [{"unit": 1, "shift": 0, "spread": 0}]}"#).is_err()
    );
}
