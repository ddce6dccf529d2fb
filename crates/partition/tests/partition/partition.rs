use rand::RngExt;
use ryvas_partition::{Control, Edge, Effort, Error, Graph, Meaning, Partition, Partitioner, partition};

use crate::graphs::{graph, grid, power_law, random, ring_of_cliques, rng, two_cliques_and_a_stray};
use crate::{assert_close, assert_same_on_any_threads, cancelled};

fn parts(k: usize) -> Partitioner {
    Partitioner::new(k).unwrap()
}

/// Partitions, and recomputes all that the result reports.
fn checked(graph: &Graph<'_>, parameters: &Partitioner) -> Partition {
    let found = partition(graph, parameters, &Control::default()).unwrap();
    let (labels, k) = (found.labels.as_slice(), parameters.k());
    assert_eq!((labels.len(), found.labels.clusters(), found.labels.noise()), (graph.len(), k, 0));
    let is_cut = |edge: &Edge| labels[edge.source as usize] != labels[edge.target as usize];
    assert_close(found.cut, graph.edges().filter(is_cut).map(|edge| edge.weight).sum());

    let weights = graph.vertex_weights().map_or(vec![1.0; graph.len()], <[f64]>::to_vec);
    let load = |members: &Vec<u32>| members.iter().map(|&vertex| weights[vertex as usize]).sum();
    let heaviest = found.labels.members().iter().map(load).fold(0.0, f64::max);
    let even = weights.iter().sum::<f64>() / k as f64;
    let share = if weights.iter().all(|weight| weight.fract() == 0.0) { even.ceil() } else { even };
    assert_close(found.heaviest, heaviest);
    assert_close(found.limit, (1.0 + parameters.imbalance()) * share);
    assert_close(found.balance * share, heaviest);
    assert_eq!(found.is_balanced, heaviest <= found.limit * (1.0 + 1e-9));
    found
}

#[test]
fn any_k_is_balanced_on_any_graph() {
    let star = graph(300, &(1..300).map(|leaf| (0, leaf, 1.0)).collect::<Vec<_>>());
    let graphs =
        [grid(17, 13), random(300, 200, 1), random(150, 2000, 2), power_law(700), star, graph(90, &[])];
    for graph in graphs.iter().chain([&two_cliques_and_a_stray()]) {
        let n = graph.len();
        for k in [1, 2, 3, 7, n / 3, n - 1, n] {
            for imbalance in [0.0, 0.03, 1e30] {
                assert!(
                    checked(graph, &parts(k).with_imbalance(imbalance).unwrap()).is_balanced,
                    "{n} into {k}"
                );
            }
        }
    }
}

#[test]
fn small_bisections_are_optimal() {
    for seed in 0..20 {
        let graph = random(12, 30, seed);
        let cut = |sides: u32| {
            let is_cut = |edge: &Edge| (sides >> edge.source ^ sides >> edge.target) & 1 == 1;
            graph.edges().filter(is_cut).map(|edge| edge.weight).sum()
        };
        let least = (0..1u32 << 12).filter(|sides| sides.count_ones() == 6).map(cut).fold(f64::MAX, f64::min);
        assert_eq!(checked(&graph, &parts(2)).cut, least);
    }
}

#[test]
fn known_cuts_are_found() {
    assert_eq!(checked(&ring_of_cliques(24, 8), &parts(6)).cut, 6.0);
    assert_eq!(checked(&grid(60, 20), &parts(2)).cut, 20.0);
    assert!(checked(&grid(24, 24), &parts(4).with_effort(Effort::Strong)).cut <= 48.0);
}

#[test]
fn strong_effort_cuts_less() {
    let graph = random(400, 1000, 3);
    let strong = checked(&graph, &parts(5).with_effort(Effort::Strong));
    assert!(strong.is_balanced && strong.cut < checked(&graph, &parts(5)).cut);
}

#[test]
fn a_large_tree_with_hubs_is_cut_far_below_chance() {
    let found = checked(&power_law(30_000), &parts(8));
    assert!(found.is_balanced && found.cut < 0.3 * 30_000.0, "{}", found.cut);
}

#[test]
fn vertex_weights_are_balanced() {
    let mut rng = rng(4);
    for scale in [1.0, 0.001, 1e-300, 1e290] {
        let weights: Vec<_> = (0..400).map(|_| scale * f64::from(rng.random_range(0..6u32).pow(2))).collect();
        let graph = grid(20, 20).with_vertex_weights(weights).unwrap();
        for k in [2, 9, 60] {
            assert!(checked(&graph, &parts(k)).is_balanced, "{scale} into {k}");
        }
    }
    assert!(checked(&grid(9, 9).with_vertex_weights(vec![0.0; 81]).unwrap(), &parts(4)).is_balanced);
    let tenths = grid(10, 3).with_vertex_weights(vec![0.1; 30]).unwrap();
    assert_eq!(checked(&tenths, &parts(3).with_imbalance(0.0).unwrap()).labels.sizes(), [10, 10, 10]);
}

#[test]
fn weights_that_pack_in_one_way_are_packed() {
    let path = grid(5, 1).with_vertex_weights(vec![3.0, 2.0, 2.0, 3.0, 2.0]).unwrap();
    assert_eq!(checked(&path, &parts(2)).labels.as_slice(), [1, 0, 0, 1, 0]);
}

#[test]
fn impossible_balance_is_reported() {
    let found = checked(&grid(2, 1).with_vertex_weights(vec![1.0, 9.0]).unwrap(), &parts(2));
    assert_eq!((found.labels.sizes(), found.is_balanced, found.heaviest), (&[1, 1][..], false, 9.0));
}

#[test]
fn distances_and_directed_edges_are_converted() {
    // A cycle of four, with two long edges.
    let edges = [(0, 1, 9.0), (1, 2, 1.0), (2, 3, 9.0), (3, 0, 1.0)];
    let edges = edges.map(|(source, target, weight)| Edge { source, target, weight });
    let sides = |meaning| {
        let graph = Graph::from_edges(4, &edges, Some(meaning), true).unwrap();
        Vec::from(partition(&graph, &parts(2), &Control::default()).unwrap().labels)
    };
    assert_eq!((sides(Meaning::Distance), sides(Meaning::Similarity)), (vec![0, 1, 1, 0], vec![0, 0, 1, 1]));
}

#[test]
fn threads_do_not_matter() {
    let (large, small) = (random(20_000, 40_000, 5), grid(12, 12));
    assert_same_on_any_threads(|| partition(&large, &parts(5), &Control::default()));
    assert_same_on_any_threads(|| {
        partition(&small, &parts(3).with_effort(Effort::Strong), &Control::default())
    });
}

#[test]
fn bad_requests_are_refused() {
    let (control, square) = (Control::default(), grid(2, 2));
    assert!(Partitioner::new(0).is_err());
    assert!([-0.1, f64::NAN, f64::INFINITY].iter().all(|&bad| parts(2).with_imbalance(bad).is_err()));
    assert!(matches!(partition(&square, &parts(5), &control), Err(Error::Parameter { name: "k", .. })));
    assert!(partition(&graph(0, &[]), &parts(1), &control).is_err());
    let negative = graph(3, &[(0, 1, 2.0), (1, 2, -1.0)]);
    assert!(matches!(
        partition(&negative, &parts(2), &control),
        Err(Error::Pair { first: 1, second: 2, .. })
    ));
    assert_eq!(partition(&square, &parts(2), &cancelled()), Err(Error::Cancelled));
    assert!(matches!(
        partition(&square, &parts(2), &control.with_max_memory(9)),
        Err(Error::OverBudget { .. })
    ));
}
