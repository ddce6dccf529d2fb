use rand::RngExt;
use ryvas_partition::{
    Balance, Control, Dense, Error, Metric, Opossum, Rows, Sparse, opossum, row_values, space,
};

use crate::graphs::{grid, rng};
use crate::points::{assert_recovers, blob, euclidean};
use crate::{assert_close, cancelled};

/// Three topics of 40 baskets, each with five items of its own. Later topics buy more.
fn baskets() -> Dense<'static, f64> {
    let mut rng = rng(1);
    let cell = |at: u32| {
        let (topic, item) = (at / 15 / 40, at % 15);
        if item / 5 == topic { f64::from(topic + 1) * rng.random_range(1.0..2.0) } else { 0.0 }
    };
    Dense::new((0..120 * 15).map(cell).collect::<Vec<_>>(), 15).unwrap()
}

#[test]
fn rows_are_balanced_along_the_topics() {
    for metric in [Metric::Cosine, Metric::ExtendedJaccard] {
        let space = space(Sparse::from_dense(&baskets()), metric).unwrap();
        let found = opossum(&space, None, &Opossum::new(3).unwrap(), &Control::default()).unwrap();
        assert_eq!((found.labels.sizes(), found.cut), (&[40; 3][..], 0.0));
        assert_recovers(&found.labels, &[40; 3]);
    }
}

#[test]
fn values_are_balanced_and_the_cut_is_in_similarities() {
    let (baskets, control) = (baskets(), Control::default());
    let space = space(baskets.view(), Metric::ExtendedJaccard).unwrap();
    let by_rows = Opossum::new(3).unwrap().with_neighbors(119).unwrap();
    let found = opossum(&space, None, &by_rows.clone().with_balance(Balance::Values), &control).unwrap();

    let value = |rows: &Vec<u32>| rows.iter().flat_map(|&row| baskets.row(row as usize)).sum();
    let heaviest = found.labels.members().iter().map(value).fold(0.0, f64::max);
    assert_close(found.heaviest, heaviest);
    assert!(heaviest <= 1.05 * baskets.values().iter().sum::<f64>() / 3.0 && found.labels.sizes()[0] > 50);
    let pairs = (0..120).flat_map(|a| (0..a).map(move |b| (a, b)));
    let cut = pairs.filter(|&(a, b)| found.labels.cluster_of(a) != found.labels.cluster_of(b));
    assert_close(found.cut, cut.map(|(a, b)| 1.0 - space.distance(a, b)).sum());

    let values = row_values(&Rows::from(baskets.view())).unwrap();
    assert_eq!(opossum(&space, Some(&values), &by_rows, &control).unwrap(), found);
}

#[test]
fn no_cluster_falls_short() {
    // The smallest cut would leave the far rows as a cluster of 60.
    let rows = [blob(60, [50.0, 0.0], 1.0, 1), blob(1940, [0.0, 0.0], 1.0, 2)].concat();
    let found = opossum(&euclidean(&rows), None, &Opossum::new(20).unwrap(), &Control::default()).unwrap();
    assert!(found.labels.sizes().iter().all(|size| (95..=105).contains(size)), "{:?}", found.labels.sizes());
}

#[test]
fn a_graph_balances_its_vertex_weights_as_values() {
    let by_values = Opossum::new(2).unwrap().with_balance(Balance::Values);
    let path = grid(4, 1).with_vertex_weights(vec![3.0, 1.0, 1.0, 1.0]).unwrap();
    let sizes =
        |parameters| opossum(&path, None, parameters, &Control::default()).unwrap().labels.sizes().to_vec();
    assert_eq!((sizes(&by_values), sizes(&Opossum::new(2).unwrap())), (vec![3, 1], vec![2, 2]));
    assert!(opossum(&grid(4, 1), None, &by_values, &Control::default()).is_err());
}

#[test]
fn few_rows_and_bad_requests() {
    let (control, two) = (Control::default(), Opossum::new(2).unwrap());
    let one_row = euclidean(&[[1.0, 2.0]]);
    assert_eq!(opossum(&one_row, None, &Opossum::new(1).unwrap(), &control).unwrap().labels.sizes(), [1]);
    assert!(matches!(opossum(&one_row, None, &two, &control), Err(Error::Parameter { name: "k", .. })));
    let negative = euclidean(&blob(6, [-9.0, 0.0], 1.0, 1));
    assert_eq!(opossum(&negative, None, &two, &control).unwrap().labels.sizes(), [3, 3]);
    assert!(opossum(&negative, Some(&[1.0]), &two, &control).is_err());
    assert_eq!(opossum(&negative, None, &two, &cancelled()), Err(Error::Cancelled));
    let by_values = two.with_balance(Balance::Values);
    assert!(matches!(opossum(&negative, None, &by_values, &control), Err(Error::Row { row: 0, .. })));
}
