use std::collections::BTreeSet;

use ryvas_partition::{Communities, Control, Error, Graph, Leiden, Objective, leiden};

use crate::graphs::{graph, grid, power_law, random, ring_of_cliques, two_cliques_and_a_stray};
use crate::{assert_close, assert_same_on_any_threads, cancelled};

/// The objective, summed over all pairs of vertices.
fn quality(graph: &Graph<'_>, labels: &[i32], objective: Objective, resolution: f64) -> f64 {
    let degrees: Vec<f64> =
        (0..graph.len()).map(|vertex| graph.edges_of(vertex).map(|edge| edge.1).sum()).collect();
    let (volume, mut sum) = (degrees.iter().sum::<f64>(), 0.0);
    let size = |vertex: usize| graph.vertex_weights().map_or(1.0, |weights| weights[vertex]);
    for a in (0..graph.len()).filter(|&a| labels[a] >= 0) {
        for b in (0..graph.len()).filter(|&b| labels[a] == labels[b]) {
            let weight = graph.weight(a, b).unwrap_or(0.0);
            sum += match objective {
                Objective::Modularity => (weight - resolution * degrees[a] * degrees[b] / volume) / volume,
                Objective::Cpm if a < b => weight - resolution * size(a) * size(b),
                Objective::Cpm => 0.0,
            };
        }
    }
    sum
}

fn assert_connected(graph: &Graph<'_>, found: &Communities) {
    for members in found.labels.members() {
        let (mut unreached, mut pending) = (BTreeSet::from_iter(&members[1..]), vec![members[0]]);
        while let Some(vertex) = pending.pop() {
            pending.extend(graph.neighbors(vertex as usize).iter().filter(|other| unreached.remove(other)));
        }
        assert!(unreached.is_empty());
    }
}

fn checked(graph: &Graph<'_>, parameters: &Leiden) -> Communities {
    let found = leiden(graph, parameters, &Control::default()).unwrap();
    let labels = found.labels.as_slice();
    assert_close(found.modularity, quality(graph, labels, Objective::Modularity, 1.0));
    assert_close(found.quality, quality(graph, labels, parameters.objective(), found.resolution));
    assert!((0..graph.len()).all(|vertex| (labels[vertex] < 0) == graph.neighbors(vertex).is_empty()));
    assert_connected(graph, &found);
    found
}

fn at(objective: Objective, resolution: f64) -> Leiden {
    Leiden::default().with_objective(objective).with_resolution(resolution).unwrap()
}

#[test]
fn communities_are_connected_and_scored_by_the_definition() {
    let weighted =
        random(120, 400, 2).with_vertex_weights((0..120).map(|v| f64::from(v % 4) / 2.0).collect::<Vec<_>>());
    for graph in [grid(15, 15), random(250, 300, 1), power_law(300), weighted.unwrap()] {
        for objective in [Objective::Modularity, Objective::Cpm] {
            checked(&graph, &Leiden::default().with_objective(objective));
            for resolution in [0.0, 0.05, 0.6, 3.0] {
                checked(&graph, &at(objective, resolution));
            }
        }
    }
}

#[test]
fn no_single_move_improves_a_settled_result() {
    let graph = random(40, 120, 3);
    for parameters in [at(Objective::Modularity, 1.0), at(Objective::Cpm, 0.2)] {
        let found = checked(&graph, &parameters.clone().with_iterations(50).unwrap());
        for vertex in 0..graph.len() {
            for community in 0..=found.labels.clusters() as i32 {
                let mut moved = found.labels.as_slice().to_vec();
                moved[vertex] = community;
                assert!(
                    quality(&graph, &moved, parameters.objective(), found.resolution) <= found.quality + 1e-9
                );
            }
        }
    }
}

#[test]
fn cpm_has_no_resolution_limit() {
    let ring = ring_of_cliques(40, 5);
    assert_eq!(checked(&ring, &at(Objective::Cpm, 0.5)).labels.sizes(), [5; 40]);
    assert!(checked(&ring, &Leiden::default()).labels.clusters() < 40);
    assert_eq!(checked(&ring, &at(Objective::Modularity, 4.0)).labels.sizes(), [5; 40]);
}

#[test]
fn the_default_cpm_resolution_is_the_density() {
    let found = checked(&two_cliques_and_a_stray(), &Leiden::default().with_objective(Objective::Cpm));
    assert_close(found.resolution, 16.0 / 45.0);
}

#[test]
fn an_isolated_vertex_is_noise() {
    let found = checked(&two_cliques_and_a_stray(), &Leiden::default());
    assert_eq!(found.labels.as_slice(), [-1, 0, 0, 0, 0, 0, 1, 1, 1, 1]);
    for vertices in [0, 1, 3] {
        assert_eq!(checked(&graph(vertices, &[]), &Leiden::default()).labels.noise(), vertices as usize);
    }
}

#[test]
fn the_unit_of_weight_does_not_matter() {
    let ring = ring_of_cliques(6, 5);
    let expected = checked(&ring, &Leiden::default());
    for unit in [1e-320, 1e308] {
        let scaled =
            graph(30, &ring.edges().map(|edge| (edge.source, edge.target, unit)).collect::<Vec<_>>());
        let found = leiden(&scaled, &Leiden::default(), &Control::default()).unwrap();
        assert_eq!(found.labels, expected.labels);
        assert_close(found.modularity, expected.modularity);
    }
}

#[test]
fn threads_do_not_matter() {
    let graph = random(20_000, 50_000, 4);
    assert_same_on_any_threads(|| {
        leiden(&graph, &Leiden::default(), &Control::default())
            .inspect(|found| assert_connected(&graph, found))
    });
}

#[test]
fn bad_requests_are_refused() {
    assert!([-1.0, f64::NAN].iter().all(|&bad| Leiden::default().with_resolution(bad).is_err()));
    assert!(Leiden::default().with_iterations(0).is_err() && Leiden::default().with_neighbors(0).is_err());
    assert_eq!(leiden(&grid(3, 3), &Leiden::default(), &cancelled()), Err(Error::Cancelled));
}

#[cfg(feature = "rows")]
#[test]
fn rows_are_clustered_by_their_neighbours() {
    use ryvas_partition::{Weighting, leiden_rows};

    use crate::points::{blob, euclidean};

    let control = Control::default();
    let space = euclidean(
        &[vec![[50.0, 50.0]; 300], blob(25, [0.0, 0.0], 1.0, 1), blob(20, [30.0, 0.0], 1.0, 2)].concat(),
    );
    let coarse = at(Objective::Modularity, 0.5);
    let shared =
        [Weighting::Jaccard, Weighting::Rank].map(|weighting| coarse.clone().with_weighting(weighting));
    for parameters in shared.iter().chain([&coarse]) {
        assert_eq!(leiden_rows(&space, parameters, &control).unwrap().labels.sizes(), [300, 25, 20]);
    }
    assert_eq!(leiden_rows(&euclidean(&[[1.0, 1.0]]), &coarse, &control).unwrap().labels.len(), 1);
    assert!(leiden_rows(&space, &coarse.with_neighbors(345).unwrap(), &control).is_err());
}
