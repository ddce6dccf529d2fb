//! From a dendrogram to flat clusters.

use std::ops::Range;

use super::Dendrogram;
use crate::{Error, Labels, Result, require};

impl Dendrogram {
    /// Exactly `k` clusters: all merges but the last k − 1. A forest cannot give fewer than it has trees.
    pub fn cut(&self, k: usize) -> Result<Labels> {
        let kept = self.merges_for(k)?;
        Ok(self.flatten(|merge| merge < kept))
    }

    /// The heights at which [`Dendrogram::cut_at_height`] gives the `k` clusters of [`Dendrogram::cut`].
    /// The range is empty where ties or inversions leave no such height.
    pub fn heights_for(&self, k: usize) -> Result<Range<f64>> {
        let (kept, undone) = self.real_merges().split_at(self.merges_for(k)?);
        let start = kept.iter().fold(0.0, |top: f64, merge| top.max(merge.height));
        Ok(start..undone.first().map_or(f64::INFINITY, |merge| merge.height))
    }

    /// The largest subtrees with no merge above `height`.
    pub fn cut_at_height(&self, height: f64) -> Result<Labels> {
        require(height >= 0.0, "height", "must be at least 0")?;
        let mut is_low = vec![true; self.leaves()];
        for merge in self.real_merges() {
            is_low
                .push(merge.height <= height && is_low[merge.left as usize] && is_low[merge.right as usize]);
        }
        Ok(self.flatten(|merge| is_low.get(self.leaves() + merge) == Some(&true)))
    }

    /// The number of clusters below the largest rise from one merge to the next; the fewest where rises tie.
    pub fn largest_gap(&self) -> usize {
        let merges = self.real_merges();
        let rise = |kept: &usize| merges[*kept].height - merges[kept - 1].height;
        let kept =
            (1..merges.len()).filter(|kept| rise(kept) > 0.0).max_by(|a, b| rise(a).total_cmp(&rise(b)));
        self.leaves() - kept.unwrap_or(merges.len())
    }

    /// One cluster for each of `nodes`, which must cover each leaf once.
    pub fn cut_at_nodes(&self, nodes: &[u32]) -> Result<Labels> {
        let fault = |problem: String| Err(Error::parameter("nodes", problem));
        let mut owners = vec![None; self.root() as usize + 1];
        for &node in nodes {
            match owners.get_mut(node as usize) {
                None => return fault(format!("names {node}, but the last node is {}", self.root())),
                Some(Some(_)) => return fault(format!("names {node} twice")),
                Some(owner) => *owner = Some(node),
            }
        }
        for (at, merge) in self.merges.iter().enumerate().rev() {
            let Some(owner) = owners[self.leaves() + at] else { continue };
            for child in [merge.left, merge.right] {
                if owners[child as usize].replace(owner).is_some() {
                    return fault(format!("names {child}, which lies under {owner}"));
                }
            }
        }
        owners.truncate(self.leaves());
        match owners.iter().position(Option::is_none) {
            Some(leaf) => fault(format!("leaves row {leaf} uncovered")),
            None => Ok(Labels::from_groups(owners)),
        }
    }

    fn merges_for(&self, k: usize) -> Result<usize> {
        let (leaves, trees) = (self.leaves(), self.trees);
        require(k > 0, "k", "must be at least 1")?;
        require(k <= leaves, "k", &format!("is {k}, but there are only {leaves} rows"))?;
        require(k >= trees, "k", &format!("is {k}, but the graph falls into {trees} unconnected parts"))?;
        Ok(leaves - k)
    }

    /// The clusters that the kept merges make. A kept merge's descendants must be kept too.
    fn flatten(&self, is_kept: impl Fn(usize) -> bool) -> Labels {
        let mut owners = vec![None; self.root() as usize + 1];
        for (at, merge) in self.merges.iter().enumerate().rev().filter(|(at, _)| is_kept(*at)) {
            let owner = owners[self.leaves() + at].or(Some(at as u32));
            (owners[merge.left as usize], owners[merge.right as usize]) = (owner, owner);
        }
        // Renumbering is quickest for groups below the number of rows, so a lone leaf takes an undone merge's.
        let mut unused =
            (0..self.leaves() as u32).filter(|&at| at as usize == self.merges.len() || !is_kept(at as usize));
        Labels::from_groups(owners[..self.leaves()].iter().map(|owner| owner.or_else(|| unused.next())))
    }
}
