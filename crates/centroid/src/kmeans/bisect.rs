//! 2-means on some of the rows, as a divisive tree needs it.

use ryvas_core::{Control, Error, Real, Result, Rows, Sparse};

use super::{KMeans, kmeans};
use crate::weights::check_weights;

/// Splits `members` in two by k-means, the larger side first, unless they are all alike.
///
/// `weights` has one value for each of `rows`. Under cosine, all-zero rows join the first side. The cost
/// depends on the members alone, not on the number of rows or of sparse columns.
pub fn two_means(
    rows: &Rows<'_>,
    members: &[u32],
    weights: Option<&[f64]>,
    spherical: bool,
    seed: u64,
    control: &Control,
) -> Result<Option<[Vec<u32>; 2]>> {
    let len = rows.len();
    if weights.is_some_and(|weights| weights.len() != len) {
        check_weights(weights, len)?;
    }
    if let Some(&row) = members.iter().find(|&&row| row as usize >= len) {
        return Err(Error::parameter("members", format!("names row {row}, but there are only {len} rows")));
    }
    let weights: Option<Vec<f64>> =
        weights.map(|weights| members.iter().map(|&row| weights[row as usize]).collect());
    if members.len() < 2
        || weights.as_ref().is_some_and(|weights| weights.iter().all(|&weight| weight == 0.0))
    {
        return Ok(None);
    }
    let chosen = match rows.select(members) {
        Rows::Sparse32(sparse) => without_unused_columns(sparse)?.into(),
        Rows::Sparse64(sparse) => without_unused_columns(sparse)?.into(),
        dense => dense,
    };
    let params =
        KMeans::new(2)?.with_spherical(spherical).with_search(false).with_restarts(1)?.with_seed(seed);
    let labels = kmeans(chosen, weights.as_deref(), &params, &control.silent())?.labels;
    let mut sides = [Vec::new(), Vec::new()];
    members.iter().zip(labels.as_slice()).for_each(|(&row, &label)| sides[usize::from(label == 1)].push(row));
    Ok((labels.clusters() == 2).then_some(sides))
}

fn without_unused_columns<T: Real>(rows: Sparse<'static, T>) -> Result<Sparse<'static, T>> {
    if rows.values().len() > 2 * rows.width() {
        return Ok(rows);
    }
    let (offsets, mut columns, values) = rows.into_parts();
    let mut used = columns.clone();
    used.sort_unstable();
    used.dedup();
    columns.iter_mut().for_each(|column| *column = used.partition_point(|used| used < column) as u32);
    Sparse::new(offsets, columns, values, used.len().max(1))
}
