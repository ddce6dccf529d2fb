use ryvas_centroid::{Control, Covariance, Dense, Gmm, GmmFit, KMeans, Labels, Mixture, Sparse, gmm};
use ryvas_core::simd::for_each_level;

use crate::data::{self, Table, assert_close, blobs, mapped, with_threads};

const KINDS: [Covariance; 4] =
    [Covariance::Full, Covariance::Tied, Covariance::Diagonal, Covariance::Spherical];

fn fit(rows: &Table, params: &Gmm) -> GmmFit {
    gmm(rows.view(), None, params, &Control::default()).unwrap()
}

fn matrix(mixture: &Mixture, component: usize) -> [[f64; 3]; 3] {
    let values = mixture.covariances().row(component);
    let cell = |a: usize, b: usize| {
        if values.len() == 9 { values[a * 3 + b] } else { values[a] * f64::from(a == b) }
    };
    [0, 1, 2].map(|a| [0, 1, 2].map(|b| cell(a, b)))
}

/// A component's weight times its density at a row of three columns, by Cramer's rule.
fn density(mixture: &Mixture, component: usize, row: &[f64]) -> f64 {
    let m = matrix(mixture, component);
    let cofactor = |a: usize, b: usize| {
        m[(a + 1) % 3][(b + 1) % 3] * m[(a + 2) % 3][(b + 2) % 3]
            - m[(a + 1) % 3][(b + 2) % 3] * m[(a + 2) % 3][(b + 1) % 3]
    };
    let determinant: f64 = (0..3).map(|b| m[0][b] * cofactor(0, b)).sum();
    let offset = |column: usize| row[column] - mixture.means().row(component)[column];
    let squared = (0..9).map(|at| offset(at / 3) * cofactor(at / 3, at % 3) * offset(at % 3)).sum::<f64>()
        / determinant;
    mixture.weights()[component] * (-squared / 2.0).exp()
        / (std::f64::consts::TAU.powi(3) * determinant).sqrt()
}

#[test]
fn a_round_follows_the_definition_for_each_kind_of_covariance() {
    let (rows, control) = (blobs(300, 3, 3, 1.5, 0), Control::default());
    for (kind, parameters) in KINDS.into_iter().zip([29.0, 17.0, 20.0, 14.0]) {
        let params = Gmm::new(3).unwrap().with_covariance(kind).with_ridge(1e-12).unwrap();
        let [before, after] = [2, 3].map(|rounds| fit(&rows, &params.clone().with_max_rounds(rounds)));
        let total =
            |row: &[f64]| (0..3).map(|component| density(&before.mixture, component, row)).sum::<f64>();
        assert_close(before.log_likelihood, rows.iter().map(|row| total(row).ln()).sum());
        assert_close(before.bic, parameters * 300f64.ln() - 2.0 * before.log_likelihood);
        let share = |component, row: &[f64]| density(&before.mixture, component, row) / total(row);
        for (row, found) in
            rows.iter().zip(before.mixture.probabilities(rows.view(), &control).unwrap().iter())
        {
            (0..3).for_each(|component| assert_close(found[component], share(component, row)));
        }
        assert_eq!(before.mixture.assign(rows.view(), &control).unwrap(), before.labels.as_slice());

        let sum = |component, term: &dyn Fn(&[f64]) -> f64| {
            rows.iter().map(|row| share(component, row) * term(row)).sum::<f64>()
        };
        let weight = |component| sum(component, &|_| 1.0);
        let mean = |component, a: usize| sum(component, &|row| row[a]) / weight(component);
        let own = |component, a: usize, b: usize| {
            sum(component, &|row| row[a] * row[b]) / weight(component)
                - mean(component, a) * mean(component, b)
        };
        for component in 0..3 {
            let next = (0..3)
                .find(|&next| (after.mixture.weights()[next] - weight(component) / 300.0).abs() < 1e-9)
                .unwrap();
            for (a, b) in (0..9).map(|at| (at / 3, at % 3)) {
                let expected = match kind {
                    Covariance::Full => own(component, a, b),
                    Covariance::Tied => (0..3).map(|each| own(each, a, b) * weight(each) / 300.0).sum(),
                    Covariance::Diagonal => own(component, a, b) * f64::from(a == b),
                    Covariance::Spherical => {
                        (0..3).map(|c| own(component, c, c) / 3.0).sum::<f64>() * f64::from(a == b)
                    }
                };
                assert!((matrix(&after.mixture, next)[a][b] - expected).abs() < 1e-8, "{kind:?}");
                assert!((after.mixture.means().row(next)[a] - mean(component, a)).abs() < 1e-8);
            }
        }
    }
}

#[test]
fn a_tight_group_beside_a_wide_one_is_found_in_any_unit_and_from_a_sample() {
    let noise = blobs(1000, 2, 1, 0.0, 1);
    let place = |(at, noise): (usize, &f64)| if at / 2 % 2 == 0 { 9.0 + noise * 0.01 } else { noise * 4.0 };
    let rows = Dense::new(noise.values().iter().enumerate().map(place).collect::<Vec<_>>(), 2).unwrap();
    let (truth, params) = (Labels::from_groups((0..1000).map(|row| Some(row % 2))), Gmm::new(2).unwrap());
    assert_ne!(data::fit(rows.view(), &KMeans::new(2).unwrap()).labels, truth);
    for (scale, shift) in [(1.0, 0.0), (1e-60, 0.0), (1e60, 0.0), (1.0, 1e9)] {
        assert_eq!(fit(&mapped(&rows, |value| value * scale + shift), &params).labels, truth);
    }
    assert_eq!(fit(&rows, &params.with_sample(300).unwrap()).labels, truth);
}

#[test]
fn weights_count_as_copies() {
    let (rows, params) = (blobs(200, 2, 2, 6.0, 3), Gmm::new(2).unwrap().with_tolerance(0.0).unwrap());
    let weights: Vec<f64> = (0..200).map(|row| f64::from(row % 3)).collect();
    let copies: Vec<u32> = (0..200).flat_map(|row| vec![row; row as usize % 3]).collect();
    let weighted = gmm(rows.view(), Some(&weights), &params, &Control::default()).unwrap();
    assert_close(weighted.bic, fit(&rows.select(&copies), &params).bic);
}

#[test]
fn the_same_bytes_at_any_thread_count_and_simd_level() {
    let (rows, params) = (blobs(3000, 5, 4, 1.0, 2), Gmm::new(4).unwrap().with_max_rounds(5));
    let expected = with_threads(1, || fit(&rows, &params));
    for_each_level(|level| assert!(with_threads(7, || fit(&rows, &params)) == expected, "{level}"));
}

#[test]
fn degenerate_rows_give_finite_fits_or_errors() {
    let (params, control) = (Gmm::new(5).unwrap(), Control::default());
    let three = Dense::new([0.1, 7.0, 5.3, 7.0, -3.3, 7.0].repeat(10), 2).unwrap();
    for kind in KINDS {
        for (rows, sizes) in
            [(three.clone(), vec![10; 3]), (Dense::new(vec![0.1; 600], 2).unwrap(), vec![300])]
        {
            let found = fit(&rows, &params.clone().with_covariance(kind));
            assert!(found.labels.sizes() == sizes && found.bic.is_finite() && found.converged);
            assert!(
                found.mixture.log_densities(Dense::new(&[1e308, -1e308], 2).unwrap(), &control).unwrap()[0]
                    .is_finite()
            );
        }
    }
    for scale in [1e-300, 1e300] {
        assert!(
            gmm(mapped(&three, |value| value * scale), None, &params, &control)
                .unwrap_err()
                .to_string()
                .contains("scale")
        );
    }
    assert!(gmm(Sparse::from_dense(&three), None, &params, &control).is_err());
    assert!(gmm(three.view(), Some(&[0.0; 30]), &params.with_sample(9).unwrap(), &control).is_err());
}
