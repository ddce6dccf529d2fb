//! Edge lists, METIS and Matrix Market graphs.

use proptest::prelude::*;
use ryvas_core::Edge;
use ryvas_io::{Meaning, ReadAs, Strings, write_graph};

use super::*;

#[test]
fn metis_has_comments_weights_and_isolated_vertices() {
    let weighted = graph(input("g.graph", "% c\n3 2 011\n5 3 7 2 4\n% c\n1 1 4\r\n2 1 7\n\n"));
    assert_eq!((weighted.vertex_weights(), weighted.weight(2, 0)), (Some(&[5.0, 1.0, 2.0][..]), Some(7.0)));
    for text in ["4 1\n\n3\n2\n\n", "4 1\n\n3\n2\n", "4 1\n\n3\n2\n\n\n"] {
        assert_eq!(graph(input("g.graph", text)).offsets(), [0, 0, 1, 2, 2]);
    }
    refused("g.graph", "2 1 010 2\n1 1 2\n1 1 1\n", "2 weights");
    refused("g.graph", "3 1\n2\n\n1\n", "vertices 1 and 2");
    refused("g.graph", "2 1\n2\n0\n", "line 3: there is no vertex 0");
    refused("g.graph", "2 1\n2\n1x       \n", "\"1x\" is not a whole number");
    refused("g.graph", "5 4\n2\n1 3\n", "cut short");
}

#[test]
fn a_graph_of_many_blocks_round_trips() {
    let (folder, size) = (Folder::new(), 150_000);
    let ring = |vertex: usize, pairs: &mut Vec<(u32, f64)>| {
        pairs.extend([1, size - 1].map(|step| (((vertex + step) % size) as u32, 1.0)))
    };
    let ring = Graph::from_lists(size, None, false, ring).unwrap();
    for name in ["g.graph", "g.edges", "g.mtx"] {
        write_graph(&folder.target(name), &ring, None).unwrap();
        assert!(graph(folder.read(name)) == ring, "{name}");
    }
}

#[test]
fn foreign_edge_lists() {
    let numbered = input("g.edges", "# c\n0 1\n# 5 6\n3 1\n1 0\n");
    assert!(numbered.row_names.is_none() && !numbered.meaning_is_open);
    assert_eq!(graph(numbered).offsets(), [0, 1, 3, 3, 4]);
    let from_one = input("g.edges", "1\t10\t0.5\n2\t1\t2\n");
    assert!(from_one.meaning_is_open && from_one.row_names.unwrap().iter().eq(["1", "2", "10"]));
    assert!(input("g.edges", "Ann Lee,Bo\nBo,NA\n").row_names.unwrap().iter().eq(["Ann Lee", "Bo", "NA"]));
    let options = ReadOptions { read_as: Some(ReadAs::Graph), directed: true, ..Default::default() };
    let listed = graph(with("g.csv", "source,target,distance\n0,1,0.5\n1,2,1\n2,1,1\n", &options).unwrap());
    assert_eq!(
        (listed.meaning(), listed.weight(0, 1), listed.weight(1, 0)),
        (Meaning::Distance, Some(0.5), None)
    );
    refused("g.edges", "a b 1\nb c 2\nc d x\n", "line 3");
    refused("g.edges", "# ryvas-graph version=2\n0 1\n", "version 2");
}

#[test]
fn metis_gets_whole_similarities() {
    let edges = [(0, 1, 0.1), (1, 2, 5.0)].map(|(source, target, weight)| Edge { source, target, weight });
    let (folder, distances) =
        (Folder::new(), Graph::from_edges(3, &edges, Some(Meaning::Distance), true).unwrap());
    assert!(write_graph(&folder.target("g.graph"), &distances, None).unwrap().is_some());
    assert!(folder.text("g.graph").ends_with("weights=similarities\n3 2 001\n2 1000\n1 1000 3 351\n2 351\n"));
}

proptest! {
    #![proptest_config(cases(100))]

    #[test]
    fn graphs_round_trip(
        edges in prop::collection::vec((0..5u32, 0..5u32, 1..9u32), 0..12),
        meaning in prop::sample::select(&[None, Some(Meaning::Distance), Some(Meaning::Similarity), Some(Meaning::SharedNeighbors)][..]),
        is_directed: bool,
        names in prop::option::of(prop::collection::vec("[#%\"]?[a-c0-2][a-c0-2,; \"\n]{0,2}[a-c0-2]", 6)),
    ) {
        let unit = if meaning == Some(Meaning::Distance) { 0.1 } else { 1.0 };
        let edges: Vec<_> = edges.into_iter().map(|(source, target, it)| Edge { source, target, weight: f64::from(it) * unit }).collect();
        let original = Graph::from_edges(6, &edges, meaning, is_directed).unwrap();
        let (folder, names) = (Folder::new(), names.map(Strings::from_iter));
        for name in ["g.edges", "g.csv", "g.mtx", "g.graph"] {
            let notice = write_graph(&folder.target(name), &original, names.as_ref()).unwrap();
            prop_assert_eq!(notice.is_some(), name == "g.graph" && (is_directed || unit < 1.0));
            let back = folder.read(name);
            prop_assert_eq!((&back.row_names, back.meaning_is_open), (&names, false));
            prop_assert!(notice.is_some() || graph(back) == original, "{}", folder.text(name));
        }
    }
}
