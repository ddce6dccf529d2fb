//! Sample graphs.

use std::collections::BTreeSet;

use rand::RngExt;

use super::{Random, lines, memberships, normal};

/// Roads in METIS format: four towns of 100 junctions, each joined to its nearest, and a few roads between.
pub(super) fn network(random: &mut Random) -> String {
    const TOWNS: usize = 4;
    const JUNCTIONS: usize = 100;
    let sites: Vec<_> = (0..TOWNS * JUNCTIONS).map(|_| [(); 2].map(|()| normal(random, 0.0, 1.0))).collect();
    let mut roads = vec![BTreeSet::new(); sites.len()];
    let mut join = |a: usize, b: usize| {
        roads[a].insert(b + 1);
        roads[b].insert(a + 1);
    };
    for (junction, [x, y]) in sites.iter().enumerate() {
        let first = junction / JUNCTIONS * JUNCTIONS;
        let distance = |other: &usize| (sites[*other][0] - x).hypot(sites[*other][1] - y);
        let mut others: Vec<_> = (first..first + JUNCTIONS).filter(|&other| other != junction).collect();
        others.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        others[..7].iter().for_each(|&other| join(junction, other));
        if junction - first < 3 {
            join(junction, (first + JUNCTIONS + random.random_range(0..JUNCTIONS)) % sites.len());
        }
    }
    let header = format!("{} {}", roads.len(), roads.iter().map(BTreeSet::len).sum::<usize>() / 2);
    let lists = roads.iter().map(|ends| ends.iter().map(usize::to_string).collect::<Vec<_>>().join(" "));
    lines([header].into_iter().chain(lists))
}

/// An edge list of five circles of friends, numbered from 0, with a few ties between circles.
pub(super) fn friends(random: &mut Random) -> String {
    let sizes = [42, 36, 30, 24, 18];
    let circles = memberships(random, sizes);
    let pairs = (0..circles.len()).flat_map(|a| (a + 1..circles.len()).map(move |b| (a, b)));
    let chance =
        |a: usize, b: usize| if circles[a] == circles[b] { 11.0 / sizes[circles[a]] as f64 } else { 0.005 };
    lines(pairs.filter(|&(a, b)| random.random_bool(chance(a, b))).map(|(a, b)| format!("{a} {b}")))
}
