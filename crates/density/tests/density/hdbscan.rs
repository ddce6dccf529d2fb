use ryvas_density::*;

use crate::{connect, euclidean, plane};

/// HDBSCAN from the top: lower the height past one weight at a time, and see what stays connected.
struct Naive {
    reach: Vec<Vec<f64>>,
    heights: Vec<f64>,
    min_size: usize,
    select: Select,
}

impl Naive {
    /// The best stability within the cluster of `rows` that starts at `start`, and the clusters that give it.
    fn best(&self, rows: Vec<usize>, start: f64) -> (f64, Vec<Vec<usize>>) {
        let (mut staying, mut stability) = (rows.clone(), 0.0);
        for &height in self.heights.iter().filter(|&&height| height < start) {
            let groups = connect(staying.len(), |a, b| self.reach[staying[a]][staying[b]] < height);
            let part = |group| {
                staying
                    .iter()
                    .zip(&groups)
                    .filter(|member| *member.1 == group)
                    .map(|member| *member.0)
                    .collect::<Vec<_>>()
            };
            let mut parts: Vec<_> =
                (0..staying.len()).map(part).filter(|part| part.len() >= self.min_size).collect();
            let leaving = staying.len() - if parts.len() == 1 { parts[0].len() } else { 0 };
            stability += if leaving > 0 { leaving as f64 * (1.0 / height - 1.0 / start) } else { 0.0 };
            if parts.len() == 1 {
                staying = parts.remove(0);
                continue;
            }
            let (sums, clusters): (Vec<f64>, Vec<_>) =
                parts.into_iter().map(|part| self.best(part, height)).unzip();
            let below: f64 = sums.iter().sum();
            if start.is_infinite() || (!sums.is_empty() && (self.select == Select::Leaf || below > stability))
            {
                return (below, clusters.concat());
            }
            break;
        }
        (stability, vec![rows])
    }
}

#[test]
fn hdbscan_follows_its_definition_with_ties_and_copies() {
    for seed in 0..16 {
        let (len, min_size, min_points) = (90, 3 + seed % 5, 1 + seed % 7);
        let (values, select) =
            (plane(len, [0.25, 1e-6][seed % 2], seed as u64), [Select::Mass, Select::Leaf][seed / 2 % 2]);
        let space = euclidean(&values, 2);
        let core = |row| {
            let mut distances: Vec<f64> = (0..len).map(|other| space.distance(row, other)).collect();
            *distances.select_nth_unstable_by(min_points - 1, f64::total_cmp).1
        };
        let cores: Vec<f64> = (0..len).map(core).collect();
        let reach = (0..len)
            .map(|a| (0..len).map(|b| space.distance(a, b).max(cores[a]).max(cores[b])).collect())
            .collect();
        let parameters =
            Hdbscan::new(min_size).unwrap().with_min_points(min_points).unwrap().with_select(select);
        let found = hdbscan(&space, None, &parameters, &Control::default()).unwrap();
        let mut heights: Vec<f64> = found.tree.edges().iter().rev().map(|edge| edge.weight).collect();
        heights.dedup();
        let clusters = Naive { reach, heights, min_size, select }.best((0..len).collect(), f64::INFINITY).1;
        let cluster_of =
            |row| clusters.iter().position(|cluster| cluster.contains(&row)).map(|cluster| cluster as u32);
        assert_eq!(found.labels, Labels::from_groups((0..len).map(cluster_of)), "seed {seed}");
    }
}

#[test]
fn strength_and_outlier_scores_match_a_worked_example() {
    let space = euclidean(&[0.0, 1.0, 2.0, 4.0, 20.0, 20.5, 21.0, 61.0], 1);
    let found =
        hdbscan(&space, None, &Hdbscan::new(3).unwrap().with_min_points(1).unwrap(), &Control::default())
            .unwrap();
    assert_eq!(found.labels.as_slice(), [0, 0, 0, 0, 1, 1, 1, -1]);
    assert_eq!(found.strength, [1.0, 1.0, 1.0, 0.5, 1.0, 1.0, 1.0, 0.0]);
    assert_eq!(found.outlier_score, [0.0, 0.0, 0.0, 0.5, 0.0, 0.0, 0.0, 1.0 - 0.5 / 40.0]);
}

#[test]
fn eps_and_the_limits_on_size_steer_the_selection() {
    let space = euclidean(&[0.0, 1.0, 2.0, 12.0, 13.0, 14.0, 50.0, 51.0, 52.0, 200.0], 1);
    let plain = Hdbscan::new(3).unwrap().with_min_points(1).unwrap();
    let labels =
        |parameters: Hdbscan| hdbscan(&space, None, &parameters, &Control::default()).unwrap().labels;
    assert_eq!(labels(plain.with_eps(10.0).unwrap()).as_slice(), [0, 0, 0, 1, 1, 1, 2, 2, 2, -1]);
    for eps in [11.0, 40.0] {
        assert_eq!(labels(plain.with_eps(eps).unwrap()).as_slice(), [0, 0, 0, 0, 0, 0, 1, 1, 1, -1]);
    }
    let single = plain.with_eps(40.0).unwrap().with_allow_single(true);
    assert_eq!(labels(single).as_slice(), [0, 0, 0, 0, 0, 0, 0, 0, 0, -1]);
    assert_eq!(labels(plain.with_max_size(2).unwrap()).clusters(), 0);
}
