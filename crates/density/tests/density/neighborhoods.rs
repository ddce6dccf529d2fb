use ryvas_density::*;
use ryvas_graph::Weighting;

use crate::{connect, euclidean, plane};

/// DBSCAN, where `nearness` ranks a row's neighbours and is `None` for other rows.
fn naive<T: PartialOrd>(
    len: usize,
    min_points: usize,
    nearness: impl Fn(usize, usize) -> Option<T>,
) -> (Labels, Vec<Role>) {
    let neighbors = |row: usize| {
        (0..len).filter(|&other| other != row && nearness(row, other).is_some()).collect::<Vec<_>>()
    };
    let is_core: Vec<bool> = (0..len).map(|row| neighbors(row).len() + 1 >= min_points).collect();
    let groups = connect(len, |a, b| is_core[a] && is_core[b] && nearness(a, b).is_some());
    let place = |row: usize| {
        let cores = neighbors(row).into_iter().filter(|&other| is_core[other]);
        match cores.min_by(|&a, &b| nearness(row, a).partial_cmp(&nearness(row, b)).unwrap()) {
            _ if is_core[row] => (Some(groups[row] as u32), Role::Core),
            Some(core) => (Some(groups[core] as u32), Role::Border),
            None => (None, Role::Noise),
        }
    };
    let (groups, roles): (Vec<_>, _) = (0..len).map(place).unzip();
    (Labels::from_groups(groups), roles)
}

#[test]
fn dbscan_follows_its_definition_with_ties_and_copies() {
    for seed in 0..12 {
        let (values, eps, min_points) =
            (plane(240, 0.125, seed), [0.0, 0.25, 0.5][seed as usize % 3], 1 + seed as usize);
        let space = euclidean(&values, 2);
        let found =
            dbscan(&space, None, &Dbscan::new(eps, min_points).unwrap(), &Control::default()).unwrap();
        let nearness = |a, b: usize| {
            Some((space.distance(a, b), values[2 * b], values[2 * b + 1])).filter(|near| near.0 <= eps)
        };
        assert_eq!((found.labels, found.roles), naive(240, min_points, nearness), "seed {seed}");
    }
}

#[test]
fn shared_neighbour_methods_follow_their_definitions() {
    let control = Control::default();
    for (k, min_shared, min_points) in [(10, 6, 6), (20, 12, 12), (5, 1, 5)] {
        let values = plane(200, 1e-9, k as u64);
        let space = euclidean(&values, 2);
        let graph = Search::new(&*space)
            .knn(k, &control)
            .unwrap()
            .to_shared_graph(Weighting::Shared, &control)
            .unwrap();
        let nearness = |a, b| {
            graph
                .weight(a, b)
                .filter(|&shared| shared >= min_shared as f64)
                .map(|shared| (-shared, space.distance(a, b)))
        };

        let found = snn(&space, None, &Snn::new(k, min_shared, min_points).unwrap(), &control).unwrap();
        let degree = |row| (0..200).filter(|&other| nearness(row, other).is_some()).count();
        assert_eq!(found.density, (0..200).map(|row| degree(row) as f64 + 1.0).collect::<Vec<_>>());
        assert_eq!(found.scaled_density().into_iter().fold(0.0, f64::max), 1.0);
        assert_eq!((found.labels, found.roles), naive(200, min_points, nearness));

        let parameters = JarvisPatrick::new(k, min_shared).unwrap().with_min_size(3).unwrap();
        let expected = naive(200, 1, nearness).0.without_small_clusters(3);
        assert_eq!(jarvis_patrick(&space, None, &parameters, &control).unwrap().labels, expected);
        assert_eq!(jarvis_patrick(&graph, None, &parameters, &control).unwrap().labels, expected);
    }
}

#[test]
fn weights_count_as_copies() {
    let (values, control) = (plane(150, 1e-9, 5), Control::default());
    let weights: Vec<f64> = (0..150).map(|row| [1.0, 2.0, 1.0, 1.0, 12.0][row % 5]).collect();
    let extra = (0..150).flat_map(|row| values[2 * row..][..2].repeat(weights[row] as usize - 1));
    let copied: Vec<f64> = values.iter().copied().chain(extra).collect();
    let run = |values: &[f64], weights| {
        let space = euclidean(values, 2);
        let hierarchy =
            hdbscan(&space, weights, &Hdbscan::new(10).unwrap().with_min_points(6).unwrap(), &control)
                .unwrap();
        let labels = [
            dbscan(&space, weights, &Dbscan::new(0.3, 9).unwrap(), &control).unwrap().labels,
            snn(&space, weights, &Snn::new(10, 6, 14).unwrap(), &control).unwrap().labels,
            jarvis_patrick(&space, weights, &JarvisPatrick::new(10, 8).unwrap(), &control).unwrap().labels,
            hierarchy.labels,
        ];
        (
            labels.map(|labels| Labels::renumber(labels.as_slice()[..150].to_vec()).0),
            hierarchy.outlier_score[..150].to_vec(),
        )
    };
    assert_eq!(run(&values, Some(&weights)), run(&copied, None));
}

#[test]
fn derived_parameters_are_named_and_repeat_the_result() {
    let (values, control) = (plane(900, 1e-9, 1), Control::default());
    let space = euclidean(&values, 2);
    let derived = dbscan(&space, None, &Dbscan::default(), &control).unwrap();
    assert_eq!(derived.labels.clusters(), 3);
    assert_eq!(derived.curve.unwrap().eps(), derived.eps);
    assert_eq!(
        dbscan(&space, None, &Dbscan::new(derived.eps, derived.min_points).unwrap(), &control)
            .unwrap()
            .labels,
        derived.labels
    );
    let derived = snn(&space, None, &Snn::default(), &control).unwrap();
    assert_eq!(
        snn(
            &space,
            None,
            &Snn::new(derived.neighbors, derived.min_shared, derived.min_points).unwrap(),
            &control
        )
        .unwrap(),
        derived
    );
}

#[test]
fn new_rows_take_a_near_cluster_and_far_ones_are_noise() {
    let (values, control) = (plane(300, 1e-9, 2), Control::default());
    let space = euclidean(&values, 2);
    let by_radius = dbscan(&space, None, &Dbscan::new(0.4, 5).unwrap(), &control).unwrap();
    let by_hierarchy = hdbscan(&space, None, &Hdbscan::new(10).unwrap(), &control).unwrap();
    for (anchors, labels) in
        [(by_radius.anchors(), by_radius.labels), (by_hierarchy.anchors(), by_hierarchy.labels)]
    {
        let kept = anchors.rows().iter().flat_map(|&row| &values[2 * row as usize..][..2]);
        let both: Vec<f64> = kept.chain(&values).chain(&[99.0, 99.0]).copied().collect();
        let assigned = anchors.assign(Search::new(&*euclidean(&both, 2)), &control).unwrap();
        assert_eq!(assigned, [labels.as_slice(), &[-1]].concat());
    }
}
