use ryvas_core::{Edge, Meaning};
use ryvas_density::*;

use crate::{euclidean, plane};

fn by_default(input: Proximity<'_>) -> [Result<Labels>; 4] {
    let control = Control::default();
    [
        dbscan(input, None, &Dbscan::default(), &control).map(|found| found.labels),
        hdbscan(input, None, &Hdbscan::default(), &control).map(|found| found.labels),
        jarvis_patrick(input, None, &JarvisPatrick::default(), &control).map(|found| found.labels),
        snn(input, None, &Snn::default(), &control).map(|found| found.labels),
    ]
}

#[test]
fn copies_of_one_point_are_one_cluster_with_finite_scores() {
    let space = euclidean(&[4.0; 600], 2);
    assert!(by_default((&space).into()).into_iter().all(|labels| labels.unwrap().sizes() == [300]));
    let found = hdbscan(&space, None, &Hdbscan::default(), &Control::default()).unwrap();
    assert_eq!((found.strength, found.outlier_score), (vec![1.0; 300], vec![0.0; 300]));
}

#[test]
fn many_copies_beside_two_groups_are_a_third() {
    let group = |start: f64| {
        plane(1200, 1e-9, 3).chunks(12).flat_map(|six| [six[0] + start, six[1]]).collect::<Vec<_>>()
    };
    for width in [2, 20] {
        let planar = [vec![50.0; 200_000], group(0.0), group(10.0)].concat();
        let values: Vec<f64> = planar.chunks(2).flat_map(|point| point.repeat(width / 2)).collect();
        let (space, control) = (euclidean(&values, width), Control::default());
        let sizes = [100_000, 200, 200];
        assert_eq!(
            dbscan(&space, None, &Dbscan::new(1.0, 5).unwrap(), &control).unwrap().labels.sizes(),
            sizes
        );
        assert_eq!(
            hdbscan(&space, None, &Hdbscan::new(50).unwrap(), &control).unwrap().labels.sizes(),
            sizes
        );
        assert_eq!(snn(&space, None, &Snn::new(20, 5, 5).unwrap(), &control).unwrap().labels.sizes(), sizes);
    }
}

#[test]
fn two_cliques_are_two_clusters_and_an_isolated_vertex_is_noise() {
    for size in [4, 5, 12, 40] {
        let pairs =
            (0..2 * size).flat_map(|a| (0..a).map(move |b| (a, b))).filter(|(a, b)| a / size == b / size);
        let edges: Vec<Edge> = pairs.map(|(source, target)| Edge { source, target, weight: 1.0 }).collect();
        let graph = Graph::from_edges(2 * size as usize + 1, &edges, None, false).unwrap();
        for (method, labels) in by_default((&graph).into()).into_iter().enumerate() {
            let labels = labels.unwrap();
            assert_eq!((labels.sizes(), labels.noise()), (&[size as usize; 2][..], 1), "method {method}");
        }
    }
}

#[test]
fn a_stored_zero_is_an_edge_and_an_empty_row_is_noise() {
    let graph =
        Graph::from_edges(3, &[Edge { source: 1, target: 2, weight: 0.0 }], Some(Meaning::Distance), false)
            .unwrap();
    assert_eq!(
        dbscan(&graph, None, &Dbscan::new(0.5, 2).unwrap(), &Control::default()).unwrap().labels.as_slice(),
        [-1, 0, 0]
    );
}

#[test]
fn a_border_row_never_bridges_two_clusters() {
    let space = euclidean(&[0.0, 0.1, 0.2, 0.3, 1.25, 2.25, 2.4, 2.5, 2.6], 1);
    let found = dbscan(&space, None, &Dbscan::new(1.0, 4).unwrap(), &Control::default()).unwrap();
    assert_eq!((found.labels.as_slice(), found.roles[4]), (&[0, 0, 0, 0, 0, 1, 1, 1, 1][..], Role::Border));
}

#[test]
fn a_radius_that_covers_everything_stores_no_neighbourhoods() {
    let values = plane(300_000, 1e-9, 4);
    let found =
        dbscan(&euclidean(&values, 2), None, &Dbscan::new(9.0, 1000).unwrap(), &Control::default()).unwrap();
    assert_eq!(found.labels.sizes(), [300_000]);
}

#[test]
fn tiny_inputs_give_an_error_or_the_obvious_answer() {
    assert!(by_default((&euclidean(&[], 2)).into()).iter().all(Result::is_err));
    for len in 1..8 {
        let values = plane(len, 0.1, 0);
        assert!(
            by_default((&euclidean(&values, 2)).into())
                .into_iter()
                .all(|labels| labels.unwrap().len() == len)
        );
    }
    let refusal =
        snn(&euclidean(&[1.0, 2.0], 1), None, &Snn::new(5, 2, 2).unwrap(), &Control::default()).unwrap_err();
    assert_eq!(refusal.to_string(), "neighbors is 5, but a row has only 1 others");
    assert!(Dbscan::new(f64::NAN, 2).is_err() && Dbscan::new(1.0, 0).is_err() && Snn::new(5, 6, 1).is_err());
}
