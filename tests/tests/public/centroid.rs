//! k-means and the choice of k on public shapes.

use ryvas::centroid::{Control, Dense, KMeans, KMeansFit, Labels, Metric, kmeans, space};
use ryvas::eval::{Confusion, Criterion, Noise, choose_k};

/// Each set, its k, and the least squared error of 10 restarts of scikit-learn's `KMeans`.
const BEST_OF_TEN: [(&str, usize, f64); 14] = [
    ("aggregation", 7, 1.100044e4),
    ("atom", 2, 7.541011e5),
    ("chainlink", 2, 7.192860e2),
    ("chameleon_t4_8k", 6, 3.092882e7),
    ("chameleon_t7_10k", 9, 4.584718e7),
    ("compound", 6, 3.865942e3),
    ("d31", 31, 3.393257e3),
    ("flame", 2, 3.123768e3),
    ("jain", 2, 2.220878e4),
    ("pathbased", 3, 8.957907e3),
    ("s1", 15, 8.917616e12),
    ("spiral", 3, 1.228723e4),
    ("target", 6, 2.741284e2),
    ("unbalance", 8, 2.144921e11),
];

fn shape(name: &str) -> (Dense<'static, f64>, Labels) {
    let text = std::fs::read_to_string(crate::data(&format!("shapes/{name}.csv"))).unwrap();
    let (mut values, mut classes) = (Vec::<f64>::new(), Vec::<i32>::new());
    for (place, class) in text.lines().skip(1).map(|line| line.rsplit_once(',').unwrap()) {
        values.extend(place.split(',').map(|value| value.parse::<f64>().unwrap()));
        classes.push(class.parse().unwrap());
    }
    let width = values.len() / classes.len();
    (Dense::new(values, width).unwrap(), classes.try_into().unwrap())
}

fn fit(rows: &Dense<'_, f64>, k: usize, seed: u64) -> KMeansFit {
    kmeans(rows.view(), None, &KMeans::new(k).unwrap().with_seed(seed), &Control::default()).unwrap()
}

#[test]
#[ignore = "needs RYVAS_DATA"]
fn kmeans_finds_every_group_for_twenty_seeds() {
    for (rows, truth) in ["d31", "s1"].map(shape) {
        for seed in 0..20 {
            let table =
                Confusion::new(&truth, &fit(&rows, truth.clusters(), seed).labels, Noise::Cluster).unwrap();
            let matches = table.cells().iter().filter(|cell| table.f(cell.class, cell.cluster) > 0.85);
            assert_eq!(matches.count(), truth.clusters(), "seed {seed}");
        }
    }
}

#[test]
#[ignore = "needs RYVAS_DATA"]
fn kmeans_is_as_good_as_ten_restarts_of_scikit_learn() {
    for (name, k, error) in BEST_OF_TEN {
        assert!(fit(&shape(name).0, k, 0).squared_error <= 1.001 * error, "{name}");
    }
}

#[test]
#[ignore = "needs RYVAS_DATA"]
fn every_criterion_finds_the_fifteen_groups_of_s1() {
    let (rows, _) = shape("s1");
    let space = space(rows.view(), Metric::Euclidean).unwrap();
    for criterion in [Criterion::Elbow, Criterion::Mdl, Criterion::Silhouette] {
        let choice =
            choose_k(&*space, None, 2..=40, criterion, &Control::default(), |k| Ok(fit(&rows, k, 0).labels));
        assert_eq!(choice.unwrap().k, 15, "{criterion:?}");
    }
}
