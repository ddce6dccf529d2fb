use ryvas_core::{Control, Error, Labels, NOISE, Result};

use crate::Search;

/// The fitted rows by which new rows are labelled: a new row takes the cluster of the nearest anchor, or is noise
/// if it lies beyond that anchor's reach.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(remote = "Self"))]
pub struct Anchors {
    rows: Vec<u32>,
    labels: Vec<i32>,
    reaches: Vec<f64>,
}

ryvas_core::checked_serde!(Anchors);

impl Anchors {
    /// The rows for which `reach(row)` gives a distance.
    pub fn new(labels: &Labels, reach: impl Fn(usize) -> Option<f64>) -> Self {
        let (rows, reaches): (Vec<u32>, _) =
            (0..labels.len()).filter_map(|row| Some((row as u32, reach(row)?))).unzip();
        Self { labels: rows.iter().map(|&row| labels.as_slice()[row as usize]).collect(), rows, reaches }
    }

    /// Every row, with no limit to its reach.
    pub fn unbounded(labels: &Labels) -> Self {
        Self::new(labels, |_| Some(f64::MAX))
    }

    #[cfg(feature = "serde")]
    fn checked(self) -> Result<Self> {
        let is_aligned = self.labels.len() == self.rows.len() && self.reaches.len() == self.rows.len();
        if !is_aligned || self.labels.iter().any(|&label| label < NOISE) {
            return Err(Error::input("each anchor needs a label of at least -1 and a reach"));
        }
        Ok(self)
    }

    /// The anchors' numbers among the fitted rows. A model need keep no other row.
    pub fn rows(&self) -> &[u32] {
        &self.rows
    }

    /// Labels new rows with the fitted cluster numbers. The space holds the anchors' rows, then the new ones.
    pub fn assign(&self, search: Search<'_>, control: &Control) -> Result<Vec<i32>> {
        let all: Vec<u32> = (0..search.space().len() as u32).collect();
        let Some((anchors, new_rows)) = all.split_at_checked(self.rows.len()) else {
            return Err(Error::input(format!("the space must start with the {} anchors", self.rows.len())));
        };
        if anchors.is_empty() {
            return Ok(vec![NOISE; new_rows.len()]);
        }
        let (nearest, distances) =
            search.with_distances().knn_among(new_rows, anchors, 1, control)?.into_parts();
        Ok(nearest
            .into_iter()
            .zip(distances)
            .map(|(anchor, distance)| self.label(anchor as usize, distance))
            .collect())
    }

    /// The label of a new row whose nearest anchor is the `nth`, at `distance`.
    pub fn label(&self, nth: usize, distance: f64) -> i32 {
        if distance <= self.reaches[nth] { self.labels[nth] } else { NOISE }
    }
}
