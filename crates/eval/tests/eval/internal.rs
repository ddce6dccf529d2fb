use ryvas_core::{Edge, Meaning};
use ryvas_eval::{
    Control, Dense, Graph, GraphScores, Labels, Metric, Rows, Scatter, Space, Sparse, silhouette, space,
};

use crate::{assert_close, blobs, labels};

fn naive_silhouette(space: &dyn Space, labels: &Labels, members: &[Vec<u32>], row: usize) -> f64 {
    let Some(own) = labels.cluster_of(row).filter(|&own| members[own].len() > 1) else { return 0.0 };
    let sum = |cluster: usize| {
        members[cluster].iter().map(|&other| space.distance(row, other as usize)).sum::<f64>()
    };
    let a = sum(own) / (members[own].len() - 1) as f64;
    let others = (0..members.len()).filter(|&cluster| cluster != own);
    let b = others.map(|cluster| sum(cluster) / members[cluster].len() as f64).fold(f64::INFINITY, f64::min);
    if a == b { 0.0 } else { (b - a) / a.max(b) }
}

#[test]
fn scores_equal_those_of_scikit_learn() {
    let groups: Vec<i32> = (0..90).map(|row| row * row % 101 % 4).collect();
    let value = |at: i32| {
        f64::from(
            at * at % 17 % 5 * i32::from(at % 4 > 0) + groups[at as usize / 3] * i32::from(at % 3 == 0) * 3,
        )
    };
    let rows = Dense::new((0..270).map(value).collect::<Vec<_>>(), 3).unwrap();
    let (labels, control) = (labels(groups), Control::default());
    for rows in [Rows::from(rows.view()), Sparse::from_dense(&rows).into()] {
        let scatter = Scatter::new(&rows, &labels, None).unwrap();
        let silhouette = silhouette(&*space(&rows, Metric::Euclidean).unwrap(), &labels, &control).unwrap();
        let found = [
            silhouette.mean,
            scatter.calinski_harabasz().unwrap(),
            scatter.davies_bouldin(&control).unwrap(),
        ];
        let expected = [0.0839394046680467, 38.58914072375577, 1.8627284824295935];
        found.into_iter().zip(expected).for_each(|(found, expected)| assert_close(found, expected));
    }
}

#[test]
fn the_silhouette_follows_its_definition_for_clusters_of_all_sizes_at_any_thread_count() {
    let sizes = [20, 530, 256, 257, 130, 100, 90, 60, 17, 2, 1, 1];
    let mut groups: Vec<i32> = (-1..).zip(sizes).flat_map(|(label, size)| vec![label; size]).collect();
    groups = (0..groups.len()).map(|row| groups[row * 577 % groups.len()]).collect();
    let rounded: Vec<f64> = blobs(&groups, 2, 1.0).values().iter().map(|value| value.round()).collect();
    let (space, labels) =
        (space(Dense::new(rounded, 2).unwrap(), Metric::Manhattan).unwrap(), labels(groups));
    let run = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| silhouette(&*space, &labels, &Control::default()).unwrap())
    };
    let (found, members) = (run(1), labels.members());
    assert_eq!(found, run(7));
    for (row, &value) in found.values.iter().enumerate() {
        assert_close(value, naive_silhouette(&*space, &labels, &members, row));
    }
    assert_close(found.mean, found.values.iter().sum::<f64>() / (labels.len() - 20) as f64);
}

#[test]
fn the_silhouette_of_wide_rows_keeps_its_digits_among_copies_and_far_groups() {
    let groups: Vec<i32> = (0..333).map(|row| row % 5).collect();
    for (gap, metric) in [(1.0, Metric::Euclidean), (1e7, Metric::Euclidean), (1.0, Metric::Cosine)] {
        // Each far place holds several clusters, and some rows twice.
        let places: Vec<i32> = groups.iter().map(|group| group % 2).collect();
        let rows = blobs(&places, 27, gap).select(&(0..333).map(|row| row % 300).collect::<Vec<_>>());
        let (space, labels) = (space(rows, metric).unwrap(), labels(groups.clone()));
        let (found, members) = (silhouette(&*space, &labels, &Control::default()).unwrap(), labels.members());
        for (row, &value) in found.values.iter().enumerate() {
            assert!((value - naive_silhouette(&*space, &labels, &members, row)).abs() < 1e-11, "row {row}");
        }
        ryvas_core::simd::for_each_level(|level| {
            assert_eq!(silhouette(&*space, &labels, &Control::default()).unwrap(), found, "{level}");
        });
    }
}

#[test]
fn copies_of_one_point_score_finitely_and_one_cluster_is_refused() {
    let (rows, control) = (Rows::from(Dense::new(vec![0.1; 300], 1).unwrap()), Control::default());
    let (space, halves) = (space(&rows, Metric::Euclidean).unwrap(), labels((0..300).map(|row| row % 2)));
    let scatter = Scatter::new(&rows, &halves, None).unwrap();
    assert_eq!(silhouette(&*space, &halves, &control).unwrap().mean, 0.0);
    assert_eq!((scatter.squared_error(), scatter.davies_bouldin(&control).unwrap()), (0.0, 0.0));
    assert!(scatter.description_length().is_finite());
    assert!(silhouette(&*space, &labels([0; 300]), &control).is_err());
    assert!(silhouette(&*space, &labels([0, 1]), &control).is_err());
}

#[test]
fn scatter_counts_weights_as_copies_and_leaves_noise_out() {
    let rows = Rows::from(Dense::new(&[0.0, 3.0, 10.0, 12.0, 99.0], 1).unwrap());
    let scatter = Scatter::new(&rows, &labels([0, 0, 1, 1, -1]), Some(&[2.0, 1.0, 1.0, 1.0, 1.0])).unwrap();
    assert_close(scatter.squared_error(), 6.0 + 2.0);
    let shares = -(0.6 * 0.6f64.ln() + 0.4 * 0.4f64.ln());
    assert_close(scatter.description_length(), 2.5 * (8.0f64 / 5.0).ln() + 5.0 * shares + 2.0 * 5f64.ln());
    assert_close(scatter.calinski_harabasz().unwrap(), 120.0 / (8.0 / 3.0));

    let rays = Rows::from(Dense::new(&[1.0, 0.0, 0.0, 7.0], 2).unwrap());
    assert_close(Scatter::of_directions(&rays, &labels([0, 0]), None).unwrap().squared_error(), 1.0);
    assert!(Scatter::new(&Dense::new(&[1e308, -1e308], 1).unwrap().into(), &labels([0, 0]), None).is_err());
}

#[test]
fn graph_scores_of_two_triangles_and_a_bridge() {
    let edges = [(0, 1), (1, 2), (0, 2), (3, 4), (4, 5), (3, 5), (2, 3)].map(|(source, target)| Edge {
        source,
        target,
        weight: 2.0,
    });
    let graph = Graph::from_edges(6, &edges, Some(Meaning::Similarity), false).unwrap();
    let scores = GraphScores::new(&graph, &labels([0, 0, 0, 1, 1, 1])).unwrap();
    assert_eq!((scores.cut, scores.balance), (2.0, 1.0));
    assert_close(scores.modularity, 6.0 / 7.0 - 0.5);

    let scores = GraphScores::new(&graph, &labels([0, 0, 0, 1, -1, -1])).unwrap();
    assert_eq!((scores.cut, scores.balance), (8.0, 1.5));
    assert_close(scores.modularity, 3.0 / 7.0 - (49.0 + 9.0 + 4.0 + 4.0) / 196.0);
}
