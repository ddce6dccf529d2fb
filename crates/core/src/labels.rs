use std::cmp::Reverse;
use std::collections::HashMap;

use crate::{Error, Result};

/// The label of a row that is in no cluster.
pub const NOISE: i32 = -1;

/// Each row's cluster. Clusters count from 0 by falling size, ties by first row, so that equal partitions
/// have equal labels.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Vec<i32>", into = "Vec<i32>")
)]
pub struct Labels {
    labels: Vec<i32>,
    sizes: Vec<usize>,
}

impl Labels {
    /// Numbers the groups that the rows are in. `None` is noise.
    pub fn from_groups(groups: impl IntoIterator<Item = Option<u32>>) -> Self {
        Self::renumber(groups.into_iter().map(|group| group.map_or(NOISE, |group| group as i32)).collect()).0
    }

    /// Numbers the groups in place, where [`NOISE`] is no group. Also gives the group that each cluster was,
    /// with which to reorder centres or medoids.
    pub fn renumber(mut groups: Vec<i32>) -> (Self, Vec<i32>) {
        // Groups are numbered by first row, through a table where their numbers are small.
        let (mut table, mut outliers) = (vec![0u32; groups.len()], HashMap::new());
        let mut found: Vec<(i32, usize)> = Vec::new();
        for group in groups.iter_mut().filter(|group| **group != NOISE) {
            let seen = table.get_mut(*group as usize).unwrap_or_else(|| outliers.entry(*group).or_default());
            if *seen == 0 {
                found.push((*group, 0));
                *seen = found.len() as u32;
            }
            *group = *seen as i32 - 1;
            found[*group as usize].1 += 1;
        }
        let mut order: Vec<usize> = (0..found.len()).collect();
        order.sort_by_key(|&group| Reverse(found[group].1));
        for (cluster, &group) in (0..).zip(&order) {
            table[group] = cluster;
        }
        for group in groups.iter_mut().filter(|group| **group != NOISE) {
            *group = table[*group as usize] as i32;
        }
        let (former, sizes) = order.iter().map(|&group| found[group]).unzip();
        (Self { labels: groups, sizes }, former)
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.labels.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.labels.is_empty()
    }

    /// Each row's cluster, or [`NOISE`].
    pub fn as_slice(&self) -> &[i32] {
        &self.labels
    }

    /// One row's cluster, unless it is noise.
    #[inline]
    pub fn cluster_of(&self, row: usize) -> Option<usize> {
        usize::try_from(self.labels[row]).ok()
    }

    /// The number of clusters.
    pub fn clusters(&self) -> usize {
        self.sizes.len()
    }

    /// The number of rows in each cluster.
    pub fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    /// The number of noise rows.
    pub fn noise(&self) -> usize {
        self.len() - self.sizes.iter().sum::<usize>()
    }

    /// The rows of each cluster, in rising order.
    pub fn members(&self) -> Vec<Vec<u32>> {
        let mut members: Vec<_> = self.sizes.iter().map(|&size| Vec::with_capacity(size)).collect();
        for (row, &label) in (0..).zip(&self.labels).filter(|(_, label)| **label != NOISE) {
            members[label as usize].push(row);
        }
        members
    }

    /// Makes noise of the clusters that have fewer than `min_size` rows.
    pub fn without_small_clusters(mut self, min_size: usize) -> Self {
        self.sizes.retain(|&size| size >= min_size);
        let kept = self.sizes.len() as i32;
        self.labels.iter_mut().filter(|label| **label >= kept).for_each(|label| *label = NOISE);
        self
    }
}

impl From<Labels> for Vec<i32> {
    fn from(labels: Labels) -> Self {
        labels.labels
    }
}

/// Accepts any labels of at least −1, and renumbers them.
impl TryFrom<Vec<i32>> for Labels {
    type Error = Error;

    fn try_from(labels: Vec<i32>) -> Result<Self> {
        match labels.iter().position(|&label| label < NOISE) {
            Some(row) => Err(Error::Row { row, problem: format!("the label {} is below -1", labels[row]) }),
            None => Ok(Self::renumber(labels).0),
        }
    }
}
