//! k-means as it is defined.

use ryvas_centroid::Dense;

use crate::data::Table;

pub(crate) fn squared(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}

pub(crate) fn unit(rows: &Table) -> Table {
    let unit = |row: &[f64]| {
        let length = row.iter().map(|value| value * value).sum::<f64>().sqrt();
        row.iter().map(|value| value / length).collect::<Vec<_>>()
    };
    Dense::new(rows.iter().flat_map(unit).collect::<Vec<_>>(), rows.width()).unwrap()
}

pub(crate) fn nearest(row: &[f64], centers: &Table) -> usize {
    let distances = centers.iter().map(|center| squared(row, center)).enumerate();
    distances.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0
}

pub(crate) fn assign(rows: &Table, centers: &Table) -> Vec<usize> {
    rows.iter().map(|row| nearest(row, centers)).collect()
}

pub(crate) fn means(rows: &Table, labels: &[usize], k: usize, spherical: bool) -> Table {
    let (mut sums, mut counts) = (vec![vec![0.0; rows.width()]; k], vec![0.0; k]);
    for (row, &label) in rows.iter().zip(labels) {
        sums[label].iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
        counts[label] += 1.0;
    }
    assert!(!counts.contains(&0.0), "this input empties a cluster");
    let means = sums.iter().zip(counts).flat_map(|(sum, count)| sum.iter().map(move |sum| sum / count));
    let means = Dense::new(means.collect::<Vec<_>>(), rows.width()).unwrap();
    if spherical { unit(&means) } else { means }
}

pub(crate) fn error(rows: &Table, labels: &[usize], centers: &Table) -> f64 {
    rows.iter().zip(labels).map(|(row, &label)| squared(row, centers.row(label))).sum()
}

pub(crate) fn lloyd(rows: &Table, start: &Table, rounds: usize, spherical: bool) -> Table {
    (0..rounds).fold(start.clone(), |centers, _| means(rows, &assign(rows, &centers), start.len(), spherical))
}

/// Visits each row in turn, and puts it in the cluster of least `cost(labels with it there, labels now, row)`.
pub(crate) fn sweeps(
    mut labels: Vec<usize>,
    k: usize,
    rounds: usize,
    cost: impl Fn(&[usize], &[usize], usize) -> f64,
) -> Vec<usize> {
    for row in (0..rounds).flat_map(|_| 0..labels.len()).collect::<Vec<_>>() {
        if labels.iter().filter(|&&label| label == labels[row]).count() > 1 {
            let moved = (0..k).map(|cluster| [&labels[..row], &[cluster], &labels[row + 1..]].concat());
            let costs = moved.map(|moved| (cost(&moved, &labels, row), moved));
            labels = costs.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1;
        }
    }
    labels
}
