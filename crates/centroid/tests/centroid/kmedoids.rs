use ryvas_centroid::{Control, KMedoids, KMedoidsFit, Metric, Space, kmedoids, nearest_medoid, space};

use crate::data::{assert_close, blobs, lattice};

fn loss(space: &dyn Space, medoids: &[u32], weights: Option<&[f64]>, squared: bool) -> f64 {
    let cost = |row: usize| {
        let distance =
            medoids.iter().map(|&medoid| space.distance(row, medoid as usize)).fold(f64::INFINITY, f64::min);
        distance.powi(1 + i32::from(squared)) * weights.map_or(1.0, |weights| weights[row])
    };
    (0..space.len()).map(cost).sum()
}

fn fit(space: &dyn Space, weights: Option<&[f64]>, params: &KMedoids) -> KMedoidsFit {
    kmedoids(space, weights, params, &Control::default()).unwrap()
}

#[test]
fn no_single_swap_lowers_the_loss() {
    let weights: Vec<f64> = (0..150).map(|row| f64::from(row % 4)).collect();
    let cases = [
        (blobs(150, 2, 6, 9.0, 0), Metric::Euclidean, 7, false, None),
        (blobs(150, 2, 6, 9.0, 1), Metric::Euclidean, 6, true, Some(&weights[..])),
        (blobs(150, 12, 3, 1.0, 2), Metric::Cosine, 3, false, None),
        (blobs(150, 2, 6, 9.0, 3), Metric::SquaredEuclidean, 4, false, None),
        (blobs(150, 48, 5, 0.5, 6), Metric::Euclidean, 8, false, Some(&weights[..])),
        (lattice(150, 50, 7), Metric::Cosine, 8, true, None),
        (lattice(150, 3, 4), Metric::Manhattan, 5, false, Some(&weights[..])),
        (lattice(150, 6, 5), Metric::Hamming, 1, true, None),
    ];
    for (rows, metric, k, squared, weights) in cases {
        let space = space(rows, metric).unwrap();
        let found =
            fit(&*space, weights, &KMedoids::new(k).unwrap().with_squared(squared).with_restarts(1).unwrap());
        assert_close(found.loss, loss(&*space, &found.medoids, weights, squared));
        for (medoid, row) in (0..k).flat_map(|medoid| (0..150).map(move |row| (medoid, row))) {
            let mut swapped = found.medoids.clone();
            swapped[medoid] = row;
            assert!(loss(&*space, &swapped, weights, squared) >= found.loss * (1.0 - 1e-10), "{metric}");
        }
        for (row, &label) in found.labels.as_slice().iter().enumerate() {
            let own = space.distance(row, found.medoids[label as usize] as usize);
            assert!(found.medoids.iter().all(|&medoid| space.distance(row, medoid as usize) >= own));
        }
        let rows: Vec<u32> = (0..150).collect();
        assert_eq!(
            nearest_medoid(&*space, &found.medoids, &rows, &Control::default()).unwrap(),
            found.labels.as_slice()
        );
    }
}

#[test]
fn a_large_input_gets_each_groups_best_row_and_a_sample_comes_close() {
    let space = space(blobs(3200, 2, 8, 500.0, 0), Metric::Euclidean).unwrap();
    let params = KMedoids::new(8).unwrap().with_restarts(1).unwrap();
    let least = |group: usize| {
        let members = || (group..3200).step_by(8);
        members()
            .map(|medoid| members().map(|row| space.distance(row, medoid)).sum())
            .fold(f64::INFINITY, f64::min)
    };
    let best: f64 = (0..8).map(least).sum();
    assert_close(fit(&*space, None, &params).loss, best);

    let sampled = fit(&*space, None, &params.with_sample(200).unwrap().with_restarts(3).unwrap());
    assert_close(sampled.loss, loss(&*space, &sampled.medoids, None, false));
    assert!(sampled.loss > best && sampled.loss < 1.06 * best);
}

#[test]
fn bad_input_is_refused() {
    let (space, control) = (space(lattice(3, 2, 0), Metric::Euclidean).unwrap(), Control::default());
    let params = KMedoids::new(2).unwrap();
    assert!(KMedoids::new(0).is_err() && params.clone().with_sample(1).is_err());
    assert!(kmedoids(&*space, Some(&[0.0; 3]), &params, &control).is_err());
    assert!(kmedoids(&*space, Some(&[0.0; 3]), &params.with_sample(2).unwrap(), &control).is_err());
    assert!(nearest_medoid(&*space, &[3], &[0], &control).is_err());
}
