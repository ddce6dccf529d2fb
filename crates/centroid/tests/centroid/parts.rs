//! k-means on rows that come in parts.

use ryvas_centroid::{Centers, Control, Dense, Summary, seeding_sample};

use crate::data::{Table, assert_close, blobs, first_rows, fit, starting_at};
use crate::naive;

fn summary_of_parts(centers: &Centers, rows: &Table) -> Summary {
    let summarize = |part: std::ops::Range<u32>| {
        centers.summarize(rows.select(&part.collect::<Vec<_>>()), None, &Control::default()).unwrap()
    };
    let mut summary = summarize(0..0);
    [0..1, 1..170, 170..170, 170..500].into_iter().for_each(|part| summary.merge(&summarize(part)).unwrap());
    summary
}

#[test]
fn merged_summaries_make_the_same_rounds_even_when_clusters_empty() {
    let rows = blobs(500, 5, 6, 3.0, 0);
    let start = rows.select(&[0, 1, 1, 2, 2, 3]);
    for spherical in [false, true] {
        let mut centers = Centers::new(start.view(), spherical).unwrap();
        for _ in 0..4 {
            centers = centers.updated(&summary_of_parts(&centers, &rows)).unwrap();
        }
        let whole = fit(rows.view(), &starting_at(&start).with_spherical(spherical).with_max_rounds(4));
        assert!(
            naive::squared(centers.values().select(&whole.starts).values(), whole.centers.values().values())
                < 1e-22
        );
        assert_close(summary_of_parts(&centers, &rows).squared_error(), whole.squared_error);
    }
}

#[test]
fn summaries_of_other_centres_are_refused() {
    let rows = blobs(500, 5, 6, 3.0, 0);
    let [two, three] = [2, 3].map(|k| Centers::new(first_rows(&rows, k), false).unwrap());
    assert!(summary_of_parts(&two, &rows).merge(&summary_of_parts(&three, &rows)).is_err());
    assert!(two.updated(&summary_of_parts(&three, &rows)).is_err());
}

#[test]
fn a_seeding_sample_estimates_the_error_of_any_centres() {
    let rows = blobs(20_000, 3, 9, 4.0, 1);
    let (centers, control) = (Centers::new(first_rows(&rows, 4), false).unwrap(), Control::default());
    let sample = seeding_sample(rows.view(), None, false, 3000, 0).unwrap();
    assert!(sample.rows.len().abs_diff(3000) < 200);
    let estimate = centers.summarize(rows.select(&sample.rows), Some(&sample.weights), &control).unwrap();
    let ratio = estimate.squared_error() / centers.summarize(rows, None, &control).unwrap().squared_error();
    assert!((ratio - 1.0).abs() < 0.08, "{ratio}");
}

#[test]
fn new_rows_get_their_distances() {
    let (centers, control) =
        (Centers::new(Dense::new(&[0.0, 0.0, 6.0, 8.0], 2).unwrap(), false).unwrap(), Control::default());
    let rows = Dense::new(&[3.0f32, 4.0, 6.0, 8.0], 2).unwrap();
    assert_eq!(centers.distances(rows.view(), &control).unwrap().values(), [5.0, 5.0, 10.0, 0.0]);
    let nearest = centers.nearest(rows, &control).unwrap();
    assert_eq!((nearest.labels, nearest.squared), (vec![0, 1], vec![25.0, 0.0]));
    assert!(
        centers
            .assign(Dense::new(&[1.0], 1).unwrap(), &control)
            .unwrap_err()
            .to_string()
            .contains("2 columns")
    );
}

#[cfg(feature = "serde")]
#[test]
fn saved_values_are_checked_on_load() {
    use ryvas_centroid::{KMeans, KMedoids};
    use serde_json::{from_str, to_string};

    assert_eq!(from_str::<KMeans>(r#"{"k": 3, "init": "kmeans++"}"#).unwrap(), KMeans::new(3).unwrap());
    assert!(from_str::<KMeans>(r#"{"k": 0}"#).is_err());
    assert!(from_str::<KMedoids>(r#"{"k": 3, "sample": 2}"#).is_err());
    let rows = blobs(500, 2, 2, 3.0, 0);
    let centers = Centers::new(first_rows(&rows, 2), false).unwrap();
    let saved = to_string(&centers).unwrap();
    assert_eq!(from_str::<Centers>(&saved).unwrap(), centers);
    assert!(from_str::<Centers>(&saved.replace("false", "true")).is_err());
    let saved = to_string(&summary_of_parts(&centers, &rows)).unwrap();
    assert!(from_str::<Summary>(&saved).is_ok());
    assert!(from_str::<Summary>(&saved.replace(r#""counts":["#, r#""counts":[1,"#)).is_err());
}
