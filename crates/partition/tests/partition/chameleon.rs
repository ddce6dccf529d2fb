use rand::RngExt;
use ryvas_graph::{Symmetry, knn};
use ryvas_partition::{
    Chameleon, ChameleonClusters, Control, Error, Graph, Labels, Proximity, Score, chameleon,
};

use crate::graphs::{clique, graph, rng, two_cliques_and_a_stray};
use crate::points::{arc, assert_recovers, blob, euclidean};
use crate::{assert_close, assert_same_on_any_threads, cancelled};

fn run<'a>(input: impl Into<Proximity<'a>>, parameters: &Chameleon) -> ChameleonClusters {
    let found = chameleon(input, parameters, &Control::default()).unwrap();
    if let Some(tree) = &found.tree {
        let cut = tree.cut(found.labels.clusters()).unwrap();
        let of_row = |row| Some(cut.as_slice()[found.parts.cluster_of(row)?] as u32);
        assert_eq!(Labels::from_groups((0..found.parts.len()).map(of_row)), found.labels);
        assert!(tree.inversions().is_empty());
    }
    found
}

fn told(k: usize) -> Chameleon {
    Chameleon::default().with_k(k).unwrap()
}

fn classic() -> Chameleon {
    Chameleon::default().with_score(Score::Classic).unwrap()
}

/// A chain of three parts. Bisecting them cuts 4 edges of 4, 4 edges of 2, and 2 edges of 3.
fn three_cliques() -> Graph<'static> {
    let between = vec![(2, 4, 1.0), (3, 5, 2.0), (7, 8, 0.5)];
    graph(11, &[clique(0..4, 4.0), clique(4..8, 2.0), clique(8..11, 3.0), between].concat())
}

#[test]
fn classic_measures_match_a_worked_example() {
    let found = run(&three_cliques(), &classic().with_part_size(4).unwrap());
    assert_eq!(found.parts.as_slice(), [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2]);
    let [first, second] = found.junctions[..] else { panic!("three parts make two merges") };
    assert_close(first.interconnectivity, 3.0 / ((16.0 + 8.0) / 2.0));
    assert_close(first.closeness, 1.5 / (0.5 * 4.0 + 0.5 * 2.0));
    // The merged cluster is bisected anew, along the two edges that joined it.
    assert_close(second.interconnectivity, 0.5 / ((3.0 + 6.0) / 2.0));
    assert_close(second.closeness, 0.5 / (8.0 / 11.0 * 1.5 + 3.0 / 11.0 * 3.0));
    assert_close(found.tree.unwrap().merges()[0].height, (1.0 + 1.0 / (0.25 * 0.5 * 0.5f64)).ln());
}

#[test]
fn alpha_weighs_closeness_against_interconnectivity() {
    // The middle clique has four weak edges to the first, and one stronger edge to the last.
    let between = vec![(0, 4, 1.0), (1, 5, 1.0), (2, 6, 1.0), (3, 7, 1.0), (7, 8, 2.0)];
    let graph = graph(12, &[clique(0..4, 5.0), clique(4..8, 5.0), clique(8..12, 5.0), between].concat());
    let outsider = |alpha| {
        let parameters = classic().with_part_size(4).unwrap().with_k(2).unwrap().with_alpha(alpha).unwrap();
        run(&graph, &parameters).labels.members()[1][0]
    };
    assert_eq!((outsider(0.5), outsider(2.0)), (8, 0));
}

#[test]
fn rounds_merge_the_pairs_that_pass_both_thresholds() {
    let sizes = |interconnectivity, closeness| {
        let parameters =
            Chameleon::default().with_part_size(4).unwrap().with_min_closeness(closeness).unwrap();
        run(&three_cliques(), &parameters.with_min_interconnectivity(interconnectivity).unwrap())
            .labels
            .sizes()
            .to_vec()
    };
    assert_eq!(sizes(0.26, 0.0), [4, 4, 3]);
    assert_eq!(sizes(0.0, 0.51), [4, 4, 3]);
    assert_eq!(sizes(0.24, 0.49), [8, 3]);
    // The last clique passes only in a second round.
    assert_eq!(sizes(0.1, 0.25), [11]);
}

#[test]
fn shapes_of_unequal_density_are_found_through_noise() {
    let mut rng = rng(9);
    let noise = (0..120).map(|_| [(); 2].map(|()| rng.random_range(-12.0..12.0))).collect();
    let shapes = [
        arc(1200, 9.0, 0.0..1.0, 1),
        arc(350, 5.5, 0.1..0.6, 2),
        blob(250, [0.0, 0.0], 0.8, 3),
        blob(150, [2.0, -5.0], 0.3, 4),
    ];
    let space = euclidean(&[shapes.concat(), noise].concat());
    assert_recovers(&run(&space, &told(4)).labels, &[1200, 350, 250, 150]);
}

#[test]
fn the_number_of_clusters_is_found() {
    let blobs: Vec<_> = (0..6)
        .flat_map(|nth| blob(200, [f64::from(nth % 3) * 7.0, f64::from(nth / 3) * 7.0], 1.0, nth as u64))
        .collect();
    let found = run(&euclidean(&blobs), &Chameleon::default());
    assert_eq!(found.labels.clusters(), 6);
    assert_recovers(&found.labels, &[200; 6]);
    assert_recovers(&run(&euclidean(&blobs), &classic().with_k(6).unwrap()).labels, &[200; 6]);
}

#[test]
fn one_blob_is_seldom_split() {
    let is_split = |&seed: &u64| {
        run(&euclidean(&blob(300, [0.0, 0.0], 1.0, seed)), &Chameleon::default()).labels.clusters() > 1
    };
    let split = (0..20).filter(is_split).count();
    assert!(split <= 3, "{split} of 20");
}

#[test]
fn unconnected_groups_join_by_distance() {
    let groups =
        [blob(60, [0.0, 0.0], 1.0, 1), blob(50, [40.0, 0.0], 1.0, 2), blob(40, [500.0, 0.0], 1.0, 3)];
    assert_eq!(run(&euclidean(&groups.concat()), &told(2)).labels.sizes(), [110, 40]);
}

#[test]
fn an_isolated_vertex_is_noise() {
    for parameters in [Chameleon::default(), told(2), classic()] {
        assert_eq!(
            run(&two_cliques_and_a_stray(), &parameters).labels.as_slice(),
            [-1, 0, 0, 0, 0, 0, 1, 1, 1, 1]
        );
    }
    assert_eq!(run(&graph(3, &[]), &Chameleon::default()).labels.noise(), 3);
    assert!(chameleon(&two_cliques_and_a_stray(), &told(1), &Control::default()).is_err());
}

#[test]
fn copies_share_a_cluster() {
    for parameters in [Chameleon::default(), told(2), classic()] {
        assert_eq!(run(&euclidean(&[[1.0, 2.0]; 300]), &parameters).labels.sizes(), [300]);
    }
    let rows = [vec![[0.0, 12.0]; 100_000], blob(300, [0.0, 0.0], 1.0, 1), blob(200, [12.0, 0.0], 1.0, 2)];
    for parameters in [Chameleon::default(), told(3)] {
        assert_eq!(run(&euclidean(&rows.concat()), &parameters).labels.sizes(), [100_000, 300, 200]);
    }
}

#[test]
fn any_k_is_met_on_few_rows() {
    for rows in 1..=12 {
        let space = euclidean(&blob(rows, [0.0, 0.0], 1.0, 5));
        for k in 1..=rows {
            assert_eq!(run(&space, &told(k)).labels.clusters(), k);
            assert_eq!(run(&space, &classic().with_k(k).unwrap()).labels.clusters(), k);
        }
    }
}

#[test]
fn the_graph_and_any_unit_give_the_result_of_the_rows() {
    let rows = [blob(150, [0.0, 0.0], 1.0, 1), blob(150, [4.0, 0.0], 1.0, 2)].concat();
    let expected = run(&euclidean(&rows), &told(2));
    let nearest = knn(&*euclidean(&rows), expected.neighbors, &Control::default()).unwrap();
    assert_eq!(run(&nearest.to_graph(Symmetry::Directed).unwrap(), &told(2)), expected);
    let scaled: Vec<_> = rows.iter().map(|row| row.map(|value| value * 2f64.powi(200))).collect();
    assert_eq!(run(&euclidean(&scaled), &told(2)).labels, expected.labels);
}

#[test]
fn threads_do_not_matter() {
    let lattice: Vec<_> = (0..2500).map(|cell| [f64::from(cell % 50), f64::from(cell / 50)]).collect();
    assert_same_on_any_threads(|| {
        (run(&euclidean(&lattice), &told(4)), run(&euclidean(&lattice), &classic()))
    });
}

#[test]
fn bad_requests_are_refused() {
    let (space, control) = (euclidean(&blob(30, [0.0, 0.0], 1.0, 1)), Control::default());
    let refused = |parameters: Chameleon| match chameleon(&space, &parameters, &control) {
        Err(Error::Parameter { name, .. }) => name,
        other => panic!("{other:?}"),
    };
    assert_eq!(refused(told(31)), "k");
    assert_eq!(refused(told(5).with_part_size(30).unwrap()), "k");
    assert_eq!(refused(told(2).with_neighbors(30).unwrap()), "neighbors");
    assert!(
        told(2).with_k(0).is_err()
            && told(2).with_part_size(0).is_err()
            && told(2).with_alpha(f64::NAN).is_err()
    );
    assert!(told(2).with_score(Score::Adaptive).unwrap().with_min_closeness(1.0).is_err());
    assert_eq!(chameleon(&space, &told(2), &cancelled()), Err(Error::Cancelled));
}
