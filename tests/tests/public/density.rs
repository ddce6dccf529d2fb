//! Density clustering with derived parameters.

use std::collections::HashMap;

use ryvas::Labels;
use ryvas::eval::{Confusion, Noise};
use ryvas_tests::Folder;

use crate::data;

#[test]
#[ignore = "needs RYVAS_DATA"]
fn shared_neighbours_find_the_shapes_among_noise() {
    let ran = Folder::default().run(&format!("snn {:?} --ignore label", data("shapes/chameleon_t7_10k.csv")));
    let truth = ran.column("label").iter().map(|cell| cell.parse().unwrap()).collect::<Vec<i32>>();
    let (truth, found): (Vec<i32>, Vec<i32>) =
        truth.into_iter().zip(ran.labels()).filter(|row| row.0 >= 0).unzip();
    let [truth, found] = [truth, found].map(|labels| Labels::try_from(labels).unwrap());
    let agreement = Confusion::new(&truth, &found, Noise::Singletons).unwrap().adjusted_rand();
    assert!(agreement > 0.95, "{agreement}");
}

#[test]
#[ignore = "needs RYVAS_DATA"]
fn correlated_sea_temperatures_are_regions_of_the_ocean() {
    let cells = data("vectors/sst_ndjfm_anom.csv");
    let ran = Folder::default().run(&format!("snn {cells:?} --ignore lat,lon --metric correlation"));
    let steps = |name| {
        ran.column(name)
            .iter()
            .map(|cell| (cell.parse::<f64>().unwrap() / 5.0).floor() as i32)
            .collect::<Vec<_>>()
    };
    let clusters: HashMap<_, _> =
        steps("lat").into_iter().zip(steps("lon")).zip(ran.labels()).filter(|cell| cell.1 >= 0).collect();
    let touches_its_own = |&(&(lat, lon), cluster): &(&(i32, i32), &i32)| {
        [(1, 0), (-1, 0), (0, 1), (0, -1)]
            .iter()
            .any(|(north, east)| clusters.get(&(lat + north, lon + east)) == Some(cluster))
    };
    assert!(clusters.values().max() >= Some(&2));
    assert!(100 * clusters.iter().filter(touches_its_own).count() >= 98 * clusters.len());
}
