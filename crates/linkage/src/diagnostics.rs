//! How well a tree or a flat clustering fits the distances.

use ryvas_core::{Control, Dendrogram, Error, Labels, Result, Stage};
use ryvas_metrics::{Space, Subset};

use crate::members::Members;
use crate::{Linkage, divisive_mst};

/// Pearson's correlation, over all pairs of rows, between their distance and the height at which the tree
/// joins them. It is `None` where either never varies. Takes quadratic time and linear memory.
pub fn cophenetic_correlation(
    space: &dyn Space,
    tree: &Dendrogram,
    control: &Control,
) -> Result<Option<f64>> {
    check_rows(space, tree.leaves(), "leaves in the tree")?;
    let Some(gaps) = Gaps::new(tree) else { return Ok(None) };
    let order = tree.leaf_order();
    // Distances are taken relative to one of them, so that those that never vary have a variance of exactly 0.
    let origin = space.distance(0, 1);
    let unit = (1..space.len()).fold(f64::MIN_POSITIVE, |unit, row| unit.max(space.distance(0, row)));
    let stage = control.stage("comparing heights with distances", order.len());
    let sums = each_row_to_earlier(space, &order, &stage, |distances| {
        let (mut sums, mut end) = ([0.0; 4], distances.len());
        while end > 0 {
            let (start, height) = gaps.0[end - 1];
            let shifted = distances[start..end].iter().map(|distance| (distance - origin) * (1.0 / unit));
            let (sum, squares) = shifted.fold((0.0, 0.0), |(sum, squares), d| (sum + d, squares + d * d));
            sums = add(sums, [sum, squares, sum * height, (end - start) as f64 * height * height]);
            end = start;
        }
        sums
    })?;
    let [sum, squares, products, height_squares] = sums.into_iter().fold([0.0; 4], add);
    let spread = (squares - sum * sum / pairs(order.len())) * height_squares;
    Ok((spread > 0.0).then(|| (products / spread.sqrt()).clamp(-1.0, 1.0)))
}

/// For the gap after each leaf in drawing order, the merge that spans it: the position of its first leaf, and its
/// height, scaled and less the mean over all pairs.
struct Gaps(Vec<(usize, f64)>);

impl Gaps {
    /// `None` if all heights are equal.
    fn new(tree: &Dendrogram) -> Option<Self> {
        let merges = tree.merges();
        merges.iter().find(|merge| merge.height != merges[0].height)?;
        let size = |node| tree.merge_of(node).map_or(1, |merge| merge.size as usize);
        let top = merges.iter().fold(0.0, |top: f64, merge| top.max(merge.height));
        let weighted = merges.iter().map(|m| m.height / top * size(m.left) as f64 * size(m.right) as f64);
        let mean = weighted.sum::<f64>() / pairs(tree.leaves());
        let (mut starts, mut gaps) = (vec![0; tree.root() as usize + 1], vec![(0, 0.0); merges.len()]);
        for (at, merge) in merges.iter().enumerate().rev() {
            let start = starts[tree.leaves() + at];
            let middle = start + size(merge.left);
            (starts[merge.left as usize], starts[merge.right as usize]) = (start, middle);
            gaps[middle - 1] = (start, merge.height / top - mean);
        }
        Some(Self(gaps))
    }
}

/// The greatest, over the clusters, of the longest edge of its minimum spanning tree (single linkage), its
/// diameter (complete) or the mean distance of its pairs (group-average). Noise is left out.
pub fn merge_distance(
    space: &dyn Space,
    labels: &Labels,
    linkage: Linkage,
    control: &Control,
) -> Result<f64> {
    check_rows(space, labels.len(), "labels")?;
    if !matches!(linkage, Linkage::Single | Linkage::Complete | Linkage::GroupAverage) {
        let problem =
            format!("is {linkage}, but only single, complete and group-average have a merge distance");
        return Err(Error::parameter("method", problem));
    }
    let stage = control.stage("measuring clusters", labels.len() - labels.noise());
    let mut greatest: f64 = 0.0;
    for rows in labels.members().iter().filter(|rows| rows.len() > 1) {
        greatest = greatest.max(match linkage {
            Linkage::Single => {
                let tree = divisive_mst(&Subset::new(space, rows) as &dyn Space, &control.silent())?;
                stage.advance(rows.len())?;
                tree.merges()[rows.len() - 2].height
            }
            Linkage::Complete => {
                let farthest = |distances: Vec<f64>| distances.into_iter().fold(0.0, f64::max);
                farthest(each_row_to_earlier(space, rows, &stage, farthest)?)
            }
            _ => {
                let share = 1.0 / pairs(rows.len());
                let part =
                    |distances: Vec<f64>| distances.iter().map(|distance| distance * share).sum::<f64>();
                each_row_to_earlier(space, rows, &stage, part)?.into_iter().sum()
            }
        });
    }
    Ok(greatest)
}

fn each_row_to_earlier<T: Send>(
    space: &dyn Space,
    rows: &[u32],
    stage: &Stage,
    reduce: impl Fn(Vec<f64>) -> T + Sync,
) -> Result<Vec<T>> {
    let members = Members::new(space, Linkage::Average, rows.iter().map(|&row| (row, 1.0)));
    let reduced = members.scan(true, stage, |_, distances| reduce(distances))?;
    space.check()?;
    Ok(reduced)
}

fn check_rows(space: &dyn Space, count: usize, what: &str) -> Result<()> {
    if count != space.len() {
        return Err(Error::input(format!("there are {count} {what}, but {} rows", space.len())));
    }
    Ok(())
}

fn pairs(rows: usize) -> f64 {
    ryvas_core::condensed_len(rows) as f64
}

fn add(a: [f64; 4], b: [f64; 4]) -> [f64; 4] {
    std::array::from_fn(|at| a[at] + b[at])
}
