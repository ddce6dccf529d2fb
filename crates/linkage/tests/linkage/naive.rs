//! The linkages as they are defined, with no update rule.

use ryvas_linkage::{Dendrogram, Dense, Linkage, Metric, Space, space};

use crate::samples::Points;

/// Rows, each with its weight in the cluster's centre.
type Cluster = Vec<(usize, f64)>;

struct Definition<'a> {
    points: &'a Points,
    space: &'a dyn Space,
    metric: Metric,
    linkage: Linkage,
}

impl Definition<'_> {
    fn distance(&self, a: &Cluster, b: &Cluster) -> f64 {
        let pairs = a.iter().flat_map(|a| b.iter().map(|b| (self.space.distance(a.0, b.0), a.1 * b.1)));
        match self.linkage {
            Linkage::Single => pairs.map(|pair| pair.0).fold(f64::INFINITY, f64::min),
            Linkage::Complete => pairs.map(|pair| pair.0).fold(0.0, f64::max),
            Linkage::Average => pairs.map(|pair| pair.0).sum::<f64>() / (a.len() * b.len()) as f64,
            Linkage::Weighted => pairs.map(|(distance, weight)| distance * weight).sum(),
            Linkage::GroupAverage => {
                let both = self.union(a, b);
                let sum: f64 =
                    both.iter().flat_map(|a| both.iter().map(|b| self.space.distance(a.0, b.0))).sum();
                sum / (both.len() * (both.len() - 1)) as f64
            }
            Linkage::Centroid | Linkage::Median => {
                let centers =
                    Dense::new([self.center(a), self.center(b)].concat(), self.points.width()).unwrap();
                space(centers, self.metric).unwrap().distance(0, 1)
            }
            Linkage::Ward => {
                (2.0 * (self.error(&self.union(a, b)) - self.error(a) - self.error(b))).max(0.0).sqrt()
            }
        }
    }

    fn union(&self, a: &Cluster, b: &Cluster) -> Cluster {
        let is_halved = matches!(self.linkage, Linkage::Weighted | Linkage::Median);
        let weight = |weight: f64| if is_halved { weight / 2.0 } else { 1.0 / (a.len() + b.len()) as f64 };
        a.iter().chain(b).map(|row| (row.0, weight(row.1))).collect()
    }

    fn center(&self, cluster: &Cluster) -> Vec<f64> {
        let mean = |axis| cluster.iter().map(|&(row, weight)| weight * self.points.row(row)[axis]).sum();
        (0..self.points.width()).map(mean).collect()
    }

    fn error(&self, cluster: &Cluster) -> f64 {
        let center = self.center(cluster);
        let offsets = cluster.iter().flat_map(|row| self.points.row(row.0).iter().zip(&center));
        offsets.map(|(value, mean)| (value - mean).powi(2)).sum()
    }
}

/// Asserts that each merge joined a closest pair, at their distance.
pub(crate) fn replay(tree: &Dendrogram, points: &Points, metric: Metric, linkage: Linkage) {
    let space = space(points.view(), metric).unwrap();
    let definition = Definition { points, space: &*space, metric, linkage };
    assert_eq!((tree.leaves(), tree.trees()), (points.len(), 1));
    assert!(linkage.can_invert() || tree.inversions().is_empty(), "{linkage} inverts");
    // Each cluster comes with its distances to the older ones.
    let mut clusters: Vec<(Cluster, Vec<f64>)> = Vec::new();
    let add = |clusters: &mut Vec<(Cluster, Vec<f64>)>, new: Cluster| {
        let to = |old: &Cluster| if old.is_empty() { f64::INFINITY } else { definition.distance(old, &new) };
        let distances = clusters.iter().map(|old| to(&old.0)).collect();
        clusters.push((new, distances));
    };
    (0..points.len()).for_each(|row| add(&mut clusters, vec![(row, 1.0)]));
    for (at, merge) in tree.merges().iter().enumerate() {
        let (left, right) = (merge.left as usize, merge.right as usize);
        let least = clusters.iter().flat_map(|cluster| &cluster.1).fold(f64::INFINITY, |a, &b| a.min(b));
        let (own, height) = (clusters[right].1[left], merge.height);
        // Squares, since a root magnifies rounding near 0.
        let is_close = |a: f64, b: f64| (a * a - b * b).abs() <= 1e-9 * b * b + 1e-12;
        assert!(
            is_close(own, least),
            "{linkage}, {metric}: merge {at} joins at {own}, but {least} is possible"
        );
        assert!(is_close(height, own), "{linkage}, {metric}: merge {at} has the height {height}, not {own}");
        let parts = [left, right].map(|part| std::mem::take(&mut clusters[part]).0);
        for (_, distances) in &mut clusters {
            for part in [left, right] {
                distances.get_mut(part).into_iter().for_each(|distance| *distance = f64::INFINITY);
            }
        }
        add(&mut clusters, definition.union(&parts[0], &parts[1]));
    }
}
