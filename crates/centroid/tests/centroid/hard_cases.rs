use ryvas_centroid::{
    Control, Dense, Error, Init, KMeans, KMedoids, Metric, NOISE, Rows, Sparse, kmeans, kmedoids, space,
};
use ryvas_core::simd::for_each_level;

use crate::data::{Table, blobs, first_rows, fit, lattice, mapped, single, starting_at, with_threads};
use crate::kmeans::VARIANTS;
use crate::naive;

fn refusal<'a>(rows: impl Into<Rows<'a>>, weights: Option<&'a [f64]>, k: usize) -> String {
    kmeans(rows, weights, &KMeans::new(k).unwrap(), &Control::default()).unwrap_err().to_string()
}

#[test]
fn three_distinct_points_give_three_clusters_at_once() {
    let rows = Dense::new([0.1, 0.7, 5.3, 1.1, -3.3, 9.9].repeat(10), 2).unwrap();
    for kind in [Rows::from(rows.view()), Sparse::from_dense(&rows).into()] {
        for variant in VARIANTS {
            for init in [Init::PlusPlus, Init::Random, Init::Centers(first_rows(&rows, 5))] {
                for spherical in [false, true] {
                    let params = KMeans::new(5).unwrap().with_variant(variant).with_spherical(spherical);
                    let found = fit(&kind, &params.with_init(init.clone()).unwrap());
                    assert_eq!(found.labels.sizes(), [10; 3], "{variant:?} from {init:?}");
                    assert!(found.converged && found.rounds < 40 && found.squared_error < 1e-20);
                }
            }
        }
    }
    assert_eq!(refusal(rows.view(), None, 31), "k is 31, but there are only 30 rows");

    let space = space(rows, Metric::Manhattan).unwrap();
    let medoids = |k| kmedoids(&*space, None, &KMedoids::new(k).unwrap(), &Control::default());
    assert_eq!(medoids(5).unwrap().labels.sizes(), [10; 3]);
    assert!(medoids(31).is_err());
}

#[test]
fn symmetric_grids_give_the_same_bytes_at_any_thread_count_and_simd_level() {
    let grid: Table =
        Dense::new((0..1600).flat_map(|at| [f64::from(at / 40), f64::from(at % 40)]).collect::<Vec<_>>(), 2)
            .unwrap();
    let wide = lattice(300, 70, 0);
    let run = || {
        let params = |k, variant| {
            KMeans::new(k).unwrap().with_variant(variant).with_restarts(2).unwrap().with_max_rounds(4)
        };
        let means = VARIANTS.map(|variant| fit(grid.view(), &params(4, variant)));
        let wide = [Rows::from(wide.view()), Sparse::from_dense(&wide).into()]
            .map(|rows| fit(rows, &params(35, VARIANTS[0]).with_restarts(1).unwrap()));
        let space = space(first_rows(&grid, 400), Metric::Euclidean).unwrap();
        (
            means,
            wide,
            kmedoids(
                &*space,
                None,
                &KMedoids::new(4).unwrap().with_restarts(2).unwrap(),
                &Control::default(),
            ),
        )
    };
    let expected = with_threads(1, run);
    assert!(with_threads(2, run) == expected);
    for_each_level(|level| assert!(with_threads(7, run) == expected, "{level}"));
}

#[test]
fn tight_single_precision_groups_far_from_zero_are_told_apart_exactly() {
    for (width, k) in [(2, 2), (64, 2), (64, 40)] {
        let noise = blobs(200, width, 1, 0.0, 0);
        let values =
            noise.values().iter().enumerate().map(|(at, noise)| 1e5 + (at / width % 2) as f64 + 0.03 * noise);
        let rows =
            mapped(&Dense::new(values.collect::<Vec<_>>(), width).unwrap(), |value| f64::from(value as f32));
        let found = fit(single(&rows), &KMeans::new(k).unwrap().with_restarts(1).unwrap());
        let labels = naive::assign(&rows, found.centers.values());
        assert!(
            found.labels.as_slice().iter().zip(&labels).all(|(&found, &expected)| found as usize == expected)
        );
        assert!(
            labels.iter().step_by(2).all(|label| !labels
                .iter()
                .skip(1)
                .step_by(2)
                .any(|other| other == label))
        );
    }
}

#[test]
fn extreme_magnitudes_give_the_rescaled_result_or_an_error() {
    let rows = mapped(&blobs(10, 2, 2, 30.0, 0), |value| value / 100.0);
    for spherical in [false, true] {
        let params = KMeans::new(2).unwrap().with_spherical(spherical);
        let expected = fit(rows.view(), &params).labels;
        for scale in [1e-308, 1e-200, 1e-30, 1e30, 1e130, 1e308] {
            match kmeans(mapped(&rows, |value| value * scale), None, &params, &Control::default()) {
                Ok(found) => {
                    assert!(found.labels == expected && found.squared_error.is_finite(), "{scale:e}")
                }
                Err(error) => {
                    assert!(error.to_string().contains("scale the") && !(1e-300..1e300).contains(&scale))
                }
            }
        }
    }
}

#[test]
fn a_huge_row_leaves_no_trace_in_the_clusters_that_it_passes_through() {
    let rows = Dense::new(vec![0.1, 0.2, 0.3, 1e18, 1.5e18, 9e18], 1).unwrap();
    let found = fit(rows, &starting_at(&Dense::new(vec![0.0, 2.5e18, 9e18], 1).unwrap()));
    assert!((found.centers.values().row(0)[0] - 0.2).abs() < 1e-15);
}

#[test]
fn all_zero_rows_are_noise_under_cosine() {
    let rows = Dense::new(&[1.0, 0.0, 0.0, 0.0, 9.0, 0.1, 0.0, 2.0, 0.1, 5.0], 2).unwrap();
    for variant in VARIANTS {
        let params = KMeans::new(2).unwrap().with_metric(Metric::Cosine).unwrap().with_variant(variant);
        for found in [fit(rows.view(), &params), fit(Sparse::from_dense(&rows), &params)] {
            assert_eq!(found.labels.as_slice(), [0, NOISE, 0, 1, 1]);
            assert_eq!(found.centers.assign(rows.view(), &Control::default()).unwrap(), [0, NOISE, 0, 1, 1]);
        }
    }
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let rows = Dense::new(&[1.0, 2.0], 1).unwrap();
    assert!(KMeans::new(0).is_err());
    assert!(
        KMeans::new(2).unwrap().with_metric(Metric::Manhattan).unwrap_err().to_string().contains("kmedoids")
    );
    assert!(refusal(Dense::<f64>::new(vec![], 3).unwrap(), None, 1).contains("0 rows"));
    assert!(refusal(Dense::new(&[1.0, f64::NAN], 1).unwrap(), None, 1).starts_with("row 1, column 0"));
    assert!(refusal(rows.view(), Some(&[1.0, -1.0]), 1).starts_with("row 1"));
    assert!(refusal(rows.view(), Some(&[1.0]), 1).starts_with("weights"));
    assert!(refusal(rows.view(), Some(&[0.0, 0.0]), 1).contains("nothing to cluster"));
    assert_eq!(
        fit(Dense::new(&[7.0], 1).unwrap(), &KMeans::new(1).unwrap()).centers.values().values(),
        [7.0]
    );

    let params = KMeans::new(2).unwrap();
    let wide = Sparse::new(vec![0, 1, 2], vec![0, 5], vec![1.0, 1.0], 1 << 30).unwrap();
    let control = Control::default().with_max_memory(1 << 30);
    assert!(matches!(kmeans(wide, None, &params, &control), Err(Error::OverBudget { .. })));
    control.cancel();
    assert_eq!(kmeans(rows, None, &params, &control), Err(Error::Cancelled));
}
