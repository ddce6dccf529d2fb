//! The invariants of the plain data.

use ryvas_core::*;

fn edge(source: u32, target: u32, weight: f64) -> Edge {
    Edge { source, target, weight }
}

#[test]
fn labels_are_numbered_by_falling_size_then_first_row() {
    let (labels, former) = Labels::renumber(vec![9, 2_000_000_000, NOISE, 4, 4, 2_000_000_000, 0]);
    assert_eq!(labels.as_slice(), [2, 0, -1, 1, 1, 0, 3]);
    assert_eq!(
        (labels.sizes(), labels.noise(), former),
        (&[2, 2, 1, 1][..], 1, vec![2_000_000_000, 4, 9, 0])
    );
    assert_eq!(labels.without_small_clusters(2).members(), [[1, 5], [3, 4]]);
    assert!(Labels::try_from(vec![0, -2]).is_err());
}

#[test]
fn condensed_positions_do_not_overflow() {
    for rows in [3, 46_342, 65_537, 92_683, MAX_ROWS] {
        assert_eq!(condensed_position(rows, 0, 1), 0);
        assert_eq!(condensed_position(rows, 1, 2), rows as u64 - 1);
        assert_eq!(condensed_position(rows, rows - 2, rows - 1), condensed_len(rows) - 1);
    }
    assert_eq!(condensed_len(92_683), 4_295_022_903);
}

#[test]
fn sparse_rows_are_sorted_summed_and_checked() {
    let rows =
        Sparse::from_unsorted(vec![0, 3, 3, 4], vec![2, 0, 2, 1], vec![1.0, 2.0, 4.0, 8.0], 3).unwrap();
    assert_eq!(rows.to_dense().unwrap().values(), [2.0, 0.0, 5.0, 0.0, 0.0, 0.0, 0.0, 8.0, 0.0]);
    assert!(Sparse::new(vec![0, 2], vec![1, 1], vec![1.0, 1.0], 3).is_err());
    assert!(Sparse::new(vec![0, 1], vec![3], vec![1.0], 3).is_err());
    let gap = Sparse::new(vec![0, 0, 1], vec![2], vec![f32::NAN], 3).unwrap().check_finite();
    assert!(matches!(gap, Err(Error::Cell { row: 1, column: 2, .. })));
}

#[test]
fn graphs_keep_the_closest_of_repeated_edges_and_refuse_one_way_edges() {
    let edges = [edge(0, 1, 3.0), edge(1, 0, 2.0), edge(2, 2, 1.0), edge(2, 1, 6.0)];
    let graph = Graph::from_edges(4, &edges, Some(Meaning::Distance), false).unwrap();
    assert_eq!(graph.edges().collect::<Vec<_>>(), [edge(0, 1, 2.0), edge(1, 2, 6.0)]);
    assert_eq!(Graph::from_edges(4, &edges, Some(Meaning::Distance), true).unwrap().to_undirected(), graph);
    assert_eq!(graph.select(&[2, 1]).edges().collect::<Vec<_>>(), [edge(0, 1, 6.0)]);
    assert_eq!(graph.to_similarities().weight(1, 2), Some(0.4));
    assert!(matches!(
        Graph::undirected(vec![0, 1, 1], vec![1], None),
        Err(Error::Pair { first: 0, second: 1, .. })
    ));
    assert!(
        Graph::undirected(vec![0, 1, 2], vec![1, 0], Some((vec![1.0, 2.0].into(), Meaning::Distance)))
            .is_err()
    );
    assert!(Graph::from_edges(2, &[edge(0, 2, 1.0)], None, false).is_err());
}

#[test]
fn a_dendrogram_is_cut_in_every_way() {
    let tree = Dendrogram::from_merges(5, [(0, 1, 1.0), (3, 4, 2.0), (2, 5, 3.0), (6, 7, 9.0)]).unwrap();
    let halves = tree.cut(2).unwrap();
    assert_eq!(halves.as_slice(), [0, 0, 0, 1, 1]);
    assert_eq!((tree.heights_for(2), tree.largest_gap()), (Ok(3.0..9.0), 2));
    assert_eq!((tree.cut_at_height(3.0), tree.cut_at_nodes(&[6, 7])), (Ok(halves.clone()), Ok(halves)));
    assert!(
        (1..=5).all(|k| tree.cut(k).unwrap().clusters() == k) && tree.cut(0).is_err() && tree.cut(6).is_err()
    );
    assert!([&[6][..], &[6, 7, 0], &[6, 6, 7], &[9]].iter().all(|nodes| tree.cut_at_nodes(nodes).is_err()));
    assert_eq!(tree.leaf_order(), [3, 4, 2, 0, 1]);
    assert!(Dendrogram::from_merges(3, [(0, 1, 1.0), (0, 2, 1.0)]).is_err());
}

#[test]
fn inversions_and_forests_are_cut_soundly() {
    let inverted = Dendrogram::from_merges(3, [(0, 1, 4.0), (2, 3, 3.5)]).unwrap();
    assert_eq!((inverted.inversions(), inverted.cut_at_height(3.7).unwrap().clusters()), (vec![1], 3));
    assert!(inverted.heights_for(2).unwrap().is_empty());
    let forest = Dendrogram::from_merges(4, [(1, 2, 1.5)]).unwrap();
    assert_eq!((forest.trees(), forest.merges()[2].height), (3, 3.0));
    assert_eq!(forest.cut_at_height(10.0), forest.cut(3));
    assert!(forest.cut(2).is_err());
}

#[test]
fn a_control_cancels_its_clones_and_names_what_does_not_fit() {
    let control = Control::default().with_max_memory(1 << 30);
    let refusal = control.afford(3 << 30, "the matrix", "use ward").unwrap_err();
    assert_eq!(refusal.to_string(), "the matrix needs 3.0 GiB, but the memory budget is 1.0 GiB; use ward");
    control.silent().cancel();
    assert_eq!(control.stage("work", 1).advance(1), Err(Error::Cancelled));
}

#[cfg(feature = "serde")]
#[test]
fn loading_checks_what_building_checks() {
    let rows = Rows::from(Dense::new(vec![1.0f32, 2.0], 2).unwrap());
    assert_eq!(serde_json::from_str::<Rows>(&serde_json::to_string(&rows).unwrap()).unwrap(), rows);
    assert!(serde_json::from_str::<Rows>(r#"{"dense32": {"values": [1, 2, 3], "width": 2}}"#).is_err());
    assert!(
        serde_json::from_str::<Dendrogram>(
            r#"{"merges": [{"left": 0, "right": 5, "height": 1, "size": 2}], "trees": 1}"#
        )
        .is_err()
    );
}
