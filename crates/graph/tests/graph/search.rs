use ryvas_graph::*;

use crate::inputs::{Shape, for_each_search, points, ranked, rankings, spaces};

fn listed(found: &Neighbors, row: usize) -> Vec<(u32, f64)> {
    found.of(row).iter().copied().zip(found.distances_of(row).iter().copied()).collect()
}

#[test]
fn every_strategy_finds_the_nearest_rows_at_every_level() {
    let control = Control::default();
    for (name, space) in spaces() {
        let expected = rankings(&*space);
        let check = |k: usize, level: &str| {
            for_each_search(&*space, |strategy, search| {
                let found = search.knn(k, &control).unwrap();
                for (row, expected) in expected.iter().enumerate() {
                    assert_eq!(
                        listed(&found, row),
                        expected[..k],
                        "{name}, {strategy:?}, {level}, k = {k}, row {row}"
                    );
                }
                assert_eq!(
                    search.without_distances().knn(k, &control).unwrap().rows(),
                    found.rows(),
                    "{name}"
                );
            });
        };
        ryvas_core::simd::for_each_level(|level| check(4, level));
        [1, 25, 210].into_iter().filter(|&k| k < space.len()).for_each(|k| check(k, "any level"));
    }
}

#[test]
fn queries_find_the_nearest_targets() {
    for (name, space) in spaces() {
        let (queries, targets): (Vec<u32>, Vec<u32>) =
            (0..space.len() as u32).rev().partition(|row| row % 3 == 1);
        for_each_search(&*space, |strategy, search| {
            let [found, few] = [&queries[..], &queries[..2]]
                .map(|queries| search.knn_among(queries, &targets, 3, &Control::default()).unwrap());
            assert!((0..2).all(|nth| listed(&few, nth) == listed(&found, nth)), "{name}");
            for (nth, &query) in queries.iter().enumerate() {
                assert_eq!(
                    listed(&found, nth),
                    ranked(&*space, query as usize, targets.iter().copied())[..3],
                    "{name}, {strategy:?}"
                );
            }
        });
    }
}

#[test]
fn radius_graphs_hold_exactly_the_pairs_within_the_radius() {
    for (name, space) in spaces() {
        let expected = rankings(&*space);
        let radius = expected[2][3].1;
        for_each_search(&*space, |strategy, search| {
            let graph = search.radius_graph(radius, &Control::default()).unwrap();
            for (row, expected) in expected.iter().enumerate() {
                let mut within: Vec<_> = expected.iter().copied().filter(|found| found.1 <= radius).collect();
                within.sort_by_key(|found| found.0);
                assert_eq!(
                    graph.edges_of(row).collect::<Vec<_>>(),
                    within,
                    "{name}, {strategy:?}, row {row}"
                );
            }
        });
    }
}

#[test]
fn point_queries_equal_a_scan() {
    for (shape, width, metric) in [
        (Shape::Grid, 2, "euclidean"),
        (Shape::Copies, 3, "chebyshev"),
        (Shape::Groups, 2, "haversine"),
        (Shape::Groups, 5, "manhattan"),
        (Shape::Grid, 12, "cosine"),
    ] {
        let (rows, metric) = (points(shape, 400, width), metric.parse().unwrap());
        let (space, known) = (space(rows.view(), metric).unwrap(), (0..380).collect::<Vec<u32>>());
        let index = PointIndex::new(rows.select(&known), metric).unwrap();
        for query in 380..400 {
            let mut expected = ranked(&*space, query, 0..380);
            assert_eq!(index.nearest(rows.row(query), 6).unwrap(), expected[..6], "{metric}");
            let radius = expected[9].1;
            expected.retain(|found| found.1 <= radius);
            assert_eq!(index.within(rows.row(query), radius).unwrap(), expected, "{metric}");
        }
    }
}

#[test]
fn coincident_rows_have_each_other_and_never_themselves() {
    let space = space(Dense::new(&[1.0; 6], 2).unwrap(), Metric::Euclidean).unwrap();
    assert_eq!(knn(&*space, 2, &Control::default()).unwrap().rows(), [1, 2, 0, 2, 0, 1]);
}

#[test]
fn impossible_searches_are_refused() {
    let (space, control) =
        (space(points(Shape::Groups, 5000, 2), Metric::Euclidean).unwrap(), Control::default());
    assert!(matches!(knn(&*space, 0, &control), Err(Error::Parameter { name: "neighbors", .. })));
    assert!(knn(&*space, 5000, &control).unwrap_err().to_string().contains("only 4999 others"));
    let tight = Control::default().with_max_memory(1 << 20);
    assert!(matches!(knn(&*space, 100, &tight), Err(Error::OverBudget { .. })));
    assert!(matches!(Search::new(&*space).radius_graph(100.0, &tight), Err(Error::OverBudget { .. })));
    let faulty = ryvas_metrics::Custom::new(9, |a, _| if a == 7 { -1.0 } else { 1.0 }).unwrap();
    assert!(matches!(knn(&faulty, 2, &control), Err(Error::Pair { first: 7, second: 8, .. })));
}

#[test]
fn neighbourhoods_are_counted_and_linked_as_if_they_were_stored() {
    let control = Control::default();
    for (name, space) in spaces() {
        let (rankings, len) = (rankings(&*space), space.len());
        let weights: Vec<f64> =
            (0..len).map(|row| [0.5, 1.0, 0.0, 3.0][space.hash(row) as usize % 4]).collect();
        for (rank, needed, weights) in
            [(3, 4, None), (3, 5, Some(&weights[..])), (len / 3, len / 4, None), (len - 2, 2, None)]
        {
            let radius = rankings[2][rank].1;
            let within = |row: usize| {
                rankings[row].iter().take_while(move |found| found.1 <= radius).map(|found| found.0 as usize)
            };
            let weigh = |row: usize| {
                within(row).chain([row]).map(|row| weights.map_or(1.0, |weights| weights[row])).sum::<f64>()
            };
            let is_core: Vec<bool> = (0..len).map(|row| weigh(row) >= needed as f64).collect();
            let links = Graph::from_lists(len, None, true, |row, edges| {
                let cores = within(row).filter(|&other| is_core[other]).map(|core| (core as u32, 1.0));
                edges.extend(cores.take(if is_core[row] { len } else { 1 }));
            });
            let (links, parts) = links.map(|links| (links.clone(), components(&links))).unwrap();
            let is_noise = |row: usize| !is_core[row] && links.neighbors(row).is_empty();
            let expected = Labels::from_groups(
                (0..len).map(|row| Some(parts.as_slice()[row] as u32).filter(|_| !is_noise(row))),
            );
            for_each_search(&*space, |strategy, search| {
                let (neighborhoods, what) = (
                    Proximity::from(search).within(radius).unwrap(),
                    format!("{name}, {strategy:?}, rank {rank}"),
                );
                let (at_once, groups) = neighborhoods.crowded_and_link(needed, weights, &control).unwrap();
                assert_eq!((&at_once, &Labels::renumber(groups).0), (&is_core, &expected), "{what}");
                assert_eq!(neighborhoods.crowded(needed, weights, &control).unwrap(), is_core, "{what}");
                assert_eq!(
                    Labels::renumber(neighborhoods.link(&is_core, &control).unwrap()).0,
                    expected,
                    "{what}"
                );
            });
        }
    }
}
