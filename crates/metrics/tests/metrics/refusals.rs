use ryvas_metrics::*;

fn refusal(values: &[f64], width: usize, metric: Metric) -> String {
    space(Dense::new(values, width).unwrap(), metric).err().unwrap().to_string()
}

#[test]
fn unusable_rows_are_named() {
    assert!(refusal(&[1.0, 2.0, 3.0, f64::NAN], 2, Metric::Euclidean).starts_with("row 1, column 1"));
    assert!(refusal(&[1.0, 2.0, 0.0, 0.0], 2, Metric::Cosine).starts_with("row 1: it is all zeros"));
    assert!(refusal(&[3.0, 3.0, 0.0, 1.0], 2, Metric::Correlation).starts_with("row 0: it is constant"));
    assert!(refusal(&[10.0, 20.0, 120.0, 40.0], 2, Metric::Haversine).contains("swapped"));
    assert!(refusal(&[10.0, 20.0, 30.0], 3, Metric::Haversine).contains("two columns"));
}

#[test]
fn extreme_magnitudes_are_refused() {
    assert!(refusal(&[1e308, -1e308], 1, Metric::Euclidean).contains("too large"));
    assert!(refusal(&[1e-308, 2e-308], 1, Metric::Euclidean).contains("too small"));
}

#[test]
fn a_faulty_matrix_names_both_rows() {
    for (fault, cause) in [(f64::NAN, "not finite"), (2.5, "not symmetric")] {
        let values = [0.0, 1.0, 2.0, 1.0, 0.0, 3.0, 2.0, fault, 0.0];
        let message =
            Pairwise::new(Dense::new(&values, 3).unwrap(), Meaning::Distance).unwrap_err().to_string();
        assert!(message.starts_with("rows 1 and 2") && message.contains(cause), "{message}");
    }
}

#[test]
fn a_closure_that_gives_no_distance_fails_its_check() {
    let space = Custom::new(3, |a, b| if (a, b) == (0, 2) { f64::NAN } else { 1.0 }).unwrap();
    assert_eq!((space.distance(0, 1), space.check()), (1.0, Ok(())));
    assert!(space.distance(2, 0).is_finite());
    assert!(space.check().unwrap_err().to_string().starts_with("rows 0 and 2"));
}

#[test]
fn metric_names_are_checked() {
    assert_eq!("Minkowski:2".parse(), Ok(Metric::Euclidean));
    assert!("minkowski:0".parse::<Metric>().is_err());
    assert!("euclid".parse::<Metric>().unwrap_err().to_string().contains("euclidean, squared-euclidean"));
}
