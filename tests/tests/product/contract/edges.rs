//! Inputs that have broken other tools, given to every clusterer.

use ryvas::{Control, Error, Extras, Input, Metric, NOISE, Rows};

use super::clusterers::{COPIES, MATRIX, NOT_EUCLIDEAN, for_each};
use super::rows::{dense, points, select};

#[test]
fn a_handful_of_rows_gives_labels_or_an_error() {
    for_each(0, |method| {
        for rows in 0..8 {
            match method.recipe.run(&method.touching(rows).into(), &Control::default()) {
                Ok(outcome) => assert_eq!(outcome.labels.unwrap().len(), rows),
                Err(error) => assert!(rows < 4, "{rows} rows: {error}"),
            }
        }
    });
}

#[test]
fn copies_of_one_row_are_one_cluster_unless_k_forces_more() {
    for_each(COPIES, |method| {
        let outcome = method.run(&method.touching(3).select(&[0; 300]).into());
        let labels = outcome.labels.as_ref().unwrap();
        assert_eq!(
            (labels.noise(), labels.clusters()),
            (0, if outcome.summary.method == "linkage" { 3 } else { 1 })
        );
        let numbers = format!("{:?}", outcome.arrays);
        assert!(!numbers.contains("NaN") && !numbers.contains("inf"));
    });
}

#[test]
fn extreme_magnitudes_give_the_usual_result_or_an_error() {
    for_each(0, |method| {
        if method.promises & NOT_EUCLIDEAN != 0 || method.recipe.method.parameters().contains_key("eps") {
            return;
        }
        let rows = points(90, 2, 30.0);
        let usual = method.labels(&rows.view().into());
        for unit in [1e306, 1e-307] {
            let scaled = dense(90, 2, |row, column| unit * rows.row(row)[column]);
            if let Ok(outcome) = method.recipe.run(&scaled.into(), &Control::default()) {
                assert!(outcome.labels.as_ref() == Some(&usual), "at {unit:e}");
            }
        }
    });
}

#[test]
fn single_precision_far_from_the_origin_loses_nothing() {
    for_each(MATRIX, |method| {
        let values: Vec<f32> =
            points(300, 20, 0.8).values().iter().map(|&value| value as f32 + 100_000.0).collect();
        let centered = dense(300, 20, |row, column| f64::from(values[20 * row + column]) - 100_000.0);
        assert!(
            method.labels(&ryvas::Dense::new(values, 20).unwrap().into()) == method.labels(&centered.into())
        );
    });
}

#[test]
fn a_row_of_zeros_under_cosine_is_left_out_and_named() {
    for_each(MATRIX, |mut method| {
        method.recipe.metric = Some(Metric::Cosine);
        let rows = points(150, 3, 9.0);
        // Ward needs Euclidean distances.
        let Ok(without) = method.recipe.run(&rows.view().into(), &Control::default()) else { return };
        let with = dense(151, 3, |row, column| if row == 150 { 0.0 } else { rows.row(row)[column] });
        let outcome = method.run(&with.into());
        let labels = outcome.labels.unwrap();
        assert_eq!(labels.as_slice()[150], NOISE);
        assert!(Some(select(&labels, &(0..150).collect::<Vec<_>>())) == without.labels);
        assert!(outcome.summary.notices.iter().any(|notice| notice.contains("row 150")));
    });
}

#[test]
fn a_missing_or_infinite_number_is_never_passed_over_in_silence() {
    for_each(0, |method| {
        for flaw in [f64::NAN, f64::INFINITY].into_iter().filter(|_| method.promises & NOT_EUCLIDEAN == 0) {
            let rows = points(90, 2, 30.0);
            let rows =
                Rows::from(dense(
                    90,
                    2,
                    |row, column| if (row, column) == (41, 1) { flaw } else { rows.row(row)[column] },
                ));
            match method.recipe.run(&rows.into(), &Control::default()) {
                Ok(outcome) => assert!(flaw.is_nan() && outcome.summary.to_string().contains("missing")),
                Err(error) => assert!(error.to_string().contains("row 41"), "{error}"),
            }
        }
    });
}

#[test]
fn a_tight_budget_changes_no_result_but_may_refuse_the_job() {
    for_each(0, |method| {
        let input = Input::from(method.touching(900));
        match method.recipe.run(&input, &Control::default().with_max_memory(1 << 20)) {
            Ok(outcome) => assert!(outcome.labels == Some(method.labels(&input))),
            Err(error) => assert!(matches!(error, Error::OverBudget { .. }), "{error}"),
        }
    });
}

#[test]
fn every_result_has_a_picture_and_a_report() {
    for_each(0, |method| {
        let (input, control) = (Input::from(method.touching(120)), Control::default());
        let prepared = method.recipe.prepare(&input, &control).unwrap();
        let outcome = prepared.run(Extras { diagnostics: true, ..Extras::default() }, &control).unwrap();
        assert!(outcome.labels == Some(method.labels(&input)), "diagnostics changed the result");
        assert!(prepared.figure(&outcome, None, &control).unwrap().svg().contains("120 rows"));
        let report = prepared.report(&outcome, &control).unwrap();
        assert_eq!(report.profiles.len(), outcome.labels.unwrap().clusters());
        assert_eq!(report.map.unwrap().rows().count(), 120);
    });
}
