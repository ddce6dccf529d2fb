use nalgebra::{DMatrix, DVector};
use ryvas_core::simd::for_each_level;
use ryvas_linalg::{Control, Decomposition, Dense, Error, Rows, Sparse, Svd, svd};

use crate::{assert_close, cells, dense, noise, with_threads};

fn random(rows: usize, columns: usize, seed: u64) -> DMatrix<f64> {
    DMatrix::from_vec(rows, columns, noise(rows * columns, seed))
}

fn mostly_zeros(rows: usize, columns: usize) -> DMatrix<f64> {
    random(rows, columns, 9).map(|value| if value > 1.3 { value } else { 0.0 })
}

fn with_singular_values(rows: usize, columns: usize, values: &[f64]) -> DMatrix<f64> {
    let (left, right) = (random(rows, values.len(), 1).qr().q(), random(columns, values.len(), 2).qr().q());
    left * DMatrix::from_diagonal(&DVector::from_column_slice(values)) * right.transpose()
}

/// Dense and sparse rows in double precision, then in single.
fn forms(matrix: &DMatrix<f64>) -> [Rows<'static>; 4] {
    let double = Dense::new(matrix.transpose().as_slice().to_vec(), matrix.ncols()).unwrap();
    let single =
        Dense::new(double.values().iter().map(|&value| value as f32).collect::<Vec<_>>(), matrix.ncols())
            .unwrap();
    [
        double.clone().into(),
        Sparse::from_dense(&double).into(),
        single.clone().into(),
        Sparse::from_dense(&single).into(),
    ]
}

fn to_matrix(rows: &Rows<'_>) -> DMatrix<f64> {
    DMatrix::from_row_slice(rows.len(), rows.width(), &cells(rows))
}

fn decompose(rows: &Rows<'_>, rank: usize, center: bool) -> Decomposition {
    svd(rows, &Svd::new(rank).unwrap().with_center(center), &Control::default()).unwrap()
}

/// Compares every form of `matrix` with a full SVD.
#[track_caller]
fn check(matrix: &DMatrix<f64>, rank: usize, center: bool) {
    for (forms, slack) in forms(matrix).chunks(2).zip([1e-7, 1e-3]) {
        let mut matrix = to_matrix(&forms[0]);
        if center {
            matrix.column_iter_mut().for_each(|mut column| column.add_scalar_mut(-column.mean()));
        }
        let expected = matrix.singular_values();
        for rows in forms {
            let Decomposition { scores, projection } = decompose(rows, rank, center);
            assert_close(projection.values(), &expected.as_slice()[..rank], slack * expected[0]);
            let (scores, components) = (to_matrix(&scores), to_matrix(&projection.components()));
            assert!((&components * components.transpose()).is_identity(slack / 100.0));
            assert!((&matrix * components.transpose() - &scores).norm() <= slack / 100.0 * matrix.norm());
            assert_close(
                &[projection.error()],
                &[(&matrix - scores * &components).norm()],
                slack / 10.0 * matrix.norm(),
            );
            assert!(
                components.row_iter().all(|component| component.max() >= -component.min() * (1.0 - 1e-5))
            );
        }
    }
}

#[test]
fn noise_of_any_shape() {
    for (rows, columns, rank) in
        [(1, 1, 1), (5, 3, 3), (3, 40, 3), (900, 17, 5), (330, 290, 11), (270, 333, 20)]
    {
        check(&random(rows, columns, 3), rank, false);
    }
}

#[test]
fn centring_is_implicit() {
    check(&mostly_zeros(350, 300), 9, true);
    check(&mostly_zeros(280, 350), 9, true);
    check(&random(60, 7, 4).add_scalar(1e5), 4, true);
    check(&random(6, 70, 4), 6, true);
}

#[test]
fn rank_deficient_matrices() {
    check(&with_singular_values(320, 300, &[9.0, 4.0, 1.0]), 8, false);
    check(&with_singular_values(300, 340, &[9.0, 4.0, 1.0]), 20, false);
    check(&DMatrix::from_element(300, 310, 1.0), 3, false);
    check(&DMatrix::zeros(300, 290), 3, false);
    check(&DMatrix::from_element(9, 4, 0.1), 2, false);
}

#[test]
fn values_over_many_magnitudes() {
    let values: Vec<f64> = (0..40).map(|step| 0.5f64.powi(step)).collect();
    check(&with_singular_values(330, 320, &values), 25, false);
    check(&random(300, 30, 5).add_scalar(1e4), 5, false);
}

#[test]
fn repeated_values() {
    check(&DMatrix::identity(300, 300), 10, false);
    let values: Vec<f64> =
        (0..200).map(|at| if at < 35 { 1.0 } else { 0.99 - f64::from(at) / 400.0 }).collect();
    check(&with_singular_values(400, 390, &values), 38, false);
}

#[test]
fn every_copy_of_a_value_is_found_in_a_large_matrix() {
    let diagonal: Vec<f64> =
        (0..3000).map(|at| if at < 40 { 1.0 } else { 0.95 - f64::from(at) / 4000.0 }).collect();
    let rows =
        Sparse::new((0..=3000).collect::<Vec<_>>(), (0..3000).collect::<Vec<_>>(), &diagonal, 3000).unwrap();
    assert_close(decompose(&rows.into(), 42, false).projection.values(), &diagonal[..42], 1e-8);
}

#[test]
fn extreme_magnitudes_give_the_rescaled_result_or_an_error() {
    let matrix = random(10, 4, 6);
    let expected = decompose(&forms(&matrix)[0], 2, true);
    for factor in [1e306, 1e-308] {
        for rows in &forms(&(&matrix * factor))[..2] {
            let scores: Vec<f64> =
                cells(&decompose(rows, 2, true).scores).iter().map(|score| score / factor).collect();
            assert_close(&scores, &cells(&expected.scores), 1e-9);
        }
    }
    assert!(matches!(
        svd(&dense(&[1e308; 40], 4), &Svd::new(1).unwrap(), &Control::default()),
        Err(Error::Input(_))
    ));
}

#[test]
fn new_rows_project_as_fitted_ones() {
    for rows in forms(&mostly_zeros(200, 40)) {
        let Decomposition { scores, projection } = decompose(&rows, 18, true);
        let chosen = [199, 3, 77];
        assert_eq!(
            projection.apply(&rows.select(&chosen), &Control::default()).unwrap(),
            scores.select(&chosen)
        );
        assert!(projection.apply(&dense(&[1.0], 1), &Control::default()).is_err());
        #[cfg(feature = "serde")]
        assert_eq!(projection, serde_json::from_str(&serde_json::to_string(&projection).unwrap()).unwrap());
    }
}

#[test]
fn bytes_depend_on_neither_threads_nor_instruction_set() {
    for rows in forms(&mostly_zeros(4200, 20)).iter().chain(&forms(&mostly_zeros(270, 280))[1..3]) {
        let expected = with_threads(1, || decompose(rows, 3, true));
        for_each_level(|level| assert!(with_threads(7, || decompose(rows, 3, true)) == expected, "{level}"));
    }
}

#[test]
fn bad_jobs_are_refused() {
    let (rows, one, control) = (dense(&noise(12, 7), 3), Svd::new(1).unwrap(), Control::default());
    assert!(Svd::new(0).is_err() && one.clone().with_tolerance(f64::NAN).is_err());
    assert!(matches!(
        svd(&rows, &Svd::new(4).unwrap(), &control),
        Err(Error::Parameter { name: "rank", .. })
    ));
    assert!(matches!(svd(&dense(&[], 3), &one, &control), Err(Error::Parameter { name: "rank", .. })));
    assert!(matches!(svd(&dense(&[1.0, f64::NAN], 1), &one, &control), Err(Error::Cell { row: 1, .. })));
    assert!(matches!(svd(&rows, &one, &control.clone().with_max_memory(100)), Err(Error::OverBudget { .. })));
    control.cancel();
    assert_eq!(svd(&rows, &one, &control), Err(Error::Cancelled));
}
