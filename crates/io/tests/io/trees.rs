//! Saved dendrograms.

use proptest::prelude::*;
use ryvas_io::{Dendrogram, Tree, read_tree, read_tree_bytes, write_tree};

use super::*;

const FORMATS: [&str; 4] = ["t.npy", "t.csv", "t.json", "t.nwk"];

#[test]
fn a_deep_chain_needs_no_stack() {
    const LEAVES: u32 = 200_000;
    let round_trip = || {
        let steps =
            (1..LEAVES).map(|leaf| (if leaf == 1 { 0 } else { LEAVES + leaf - 2 }, leaf, f64::from(leaf)));
        let (folder, tree) =
            (Folder::new(), Tree::new(Dendrogram::from_merges(LEAVES as usize, steps).unwrap()));
        for name in FORMATS {
            write_tree(&folder.target(name), &tree).unwrap();
            assert!(read_tree(folder.path(name)).unwrap() == tree, "{name}");
        }
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(round_trip).unwrap().join().unwrap();
}

#[test]
fn names_stay_text_in_newick() {
    let dendrogram = Dendrogram::from_merges(3, [(0, 1, 1.0), (2, 3, 3.0)]).unwrap();
    let tree =
        Tree { names: Some(["a,(b)", "it's_[x]", "c"].into_iter().collect()), ..Tree::new(dendrogram) };
    let folder = Folder::new();
    write_tree(&folder.target("t.nwk"), &tree).unwrap();
    assert_eq!(folder.text("t.nwk"), "(c:3.0,('a,(b)':1.0,'it''s_[x]':1.0):2.0);\n");
    assert!(read_tree(folder.path("t.nwk")).unwrap().names.unwrap().iter().eq(["c", "a,(b)", "it's_[x]"]));
}

#[test]
fn json_keeps_forests_and_the_leaves_of_rows() {
    let (folder, forest) = (Folder::new(), Dendrogram::from_merges(3, [(0, 2, 1.0)]).unwrap());
    let tree = Tree { leaf_of_row: Some(vec![2, -1, 0, 1]), ..Tree::new(forest) };
    write_tree(&folder.target("t.json"), &tree).unwrap();
    assert_eq!(read_tree(folder.path("t.json")).unwrap(), tree);
    fails(
        read_tree_bytes(folder.text("t.json").replace("\"version\":1", "\"version\":2").into()),
        "version 2",
    );
}

#[test]
fn foreign_and_bad_trees() {
    let read = |text: &str| read_tree_bytes(text.into());
    assert_eq!(read("[&R] (a_b:1, c:1[x], (d, e)90:2)root;").unwrap().dendrogram.merges().len(), 3);
    assert_eq!(read("0.0 1.0 0.5 2.0\n2.0 3.0 1.5 3.0\n").unwrap().dendrogram.leaves(), 3);
    fails(read("((a,b),c;"), "closed brackets");
    fails(read("0,1,1,2\n0,3,2,3\n"), "merged already");
    fails(read("x,y\n1,2\n"), "not a tree");
}

proptest! {
    #![proptest_config(cases(50))]

    #[test]
    fn trees_round_trip(picks in prop::collection::vec((any::<usize>(), any::<usize>(), 1..9u32), 1..12)) {
        let leaves = picks.len() + 1;
        let (mut roots, mut height, mut steps) = (Vec::from_iter(0..leaves as u32), 0.0, Vec::new());
        for (first, second, rise) in picks {
            height += f64::from(rise) / 4.0;
            steps.push((roots.remove(first % roots.len()), roots.remove(second % roots.len()), height));
            roots.push((leaves + steps.len() - 1) as u32);
        }
        let (folder, tree) = (Folder::new(), Tree::new(Dendrogram::from_merges(leaves, steps).unwrap()));
        for name in FORMATS {
            write_tree(&folder.target(name), &tree).unwrap();
            prop_assert_eq!(&read_tree(folder.path(name)).unwrap(), &tree, "{}", name);
        }
    }
}
