use ryvas_core::{Error, Labels, NOISE, Result, require};
use ryvas_io::Tree;
use ryvas_metrics::Metric;
use serde::{Deserialize, Serialize};

use super::{Advice, Choose, Procedure, Traits, choice};
use crate::job::Job;
use crate::text::{count, number};
use crate::{Clusters, Distance, Outcome};

/// Cuts the tree that the [`Input`](crate::Input) holds; by default at the largest gap.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cut {
    /// The number of clusters, or a range of them for `choose`.
    pub k: Option<Clusters>,
    /// The greatest height of a merge within a cluster.
    pub height: Option<Distance>,
    /// How to choose the number of clusters. All but the gap need the rows.
    pub choose: Option<Choose>,
    /// Nodes that cover each leaf once, one for each cluster. With n leaves, merge i makes node n + i.
    pub nodes: Option<Vec<u32>>,
}

impl Cut {
    pub(super) fn cut(&mut self, tree: &Tree, job: &Job<'_>, outcome: &mut Outcome) -> Result<()> {
        let dendrogram = &tree.dendrogram;
        let of_rows = |leaves: Labels| match &tree.leaf_of_row {
            None => leaves,
            Some(leaf_of_row) => {
                let label = |&leaf: &i32| *leaves.as_slice().get(leaf as usize).unwrap_or(&NOISE);
                Labels::renumber(leaf_of_row.iter().map(label).collect()).0
            }
        };
        let leaves = match (self.height, &self.nodes, self.k.and_then(Clusters::exactly)) {
            (Some(height), ..) => dendrogram.cut_at_height(height.value)?,
            (_, Some(nodes), _) => dendrogram.cut_at_nodes(nodes)?,
            (.., Some(k)) if job.is_group() => {
                dendrogram.cut(k.clamp(dendrogram.trees(), dendrogram.leaves()))?
            }
            (.., Some(k)) => dendrogram.cut(k)?,
            _ => {
                let k = match *self.choose.get_or_insert(Choose::Gap) {
                    Choose::Gap => self.at_largest_gap(tree, outcome)?,
                    choose => {
                        let k = *self.k.get_or_insert(Clusters { least: 2, most: 30 });
                        let possible = |k: usize| k.clamp(dendrogram.trees(), dendrogram.leaves());
                        let k = Clusters { least: possible(k.least), most: possible(k.most) };
                        choice::number_of_clusters(k, choose, job, outcome, &|k| {
                            dendrogram.cut(k).map(of_rows)
                        })?
                    }
                };
                dendrogram.cut(k)?
            }
        };
        if self.nodes.is_none() {
            describe_heights(tree, leaves.clusters(), outcome)?;
        }
        outcome.labels = Some(of_rows(leaves));
        Ok(())
    }

    fn at_largest_gap(&self, tree: &Tree, outcome: &mut Outcome) -> Result<usize> {
        let tree = &tree.dendrogram;
        let gaps = |least: usize, most: usize| -> Result<Vec<[f64; 2]>> {
            let gap =
                |k| tree.heights_for(k).map(|heights| [k as f64, (heights.end - heights.start).max(0.0)]);
            (least.max(tree.trees() + 1)..=most.min(tree.leaves() - 1)).map(gap).collect()
        };
        let (points, k) = match self.k {
            None => (gaps(2, 30)?, tree.largest_gap()),
            Some(Clusters { least, most }) => {
                let points = gaps(least, most)?;
                let widest =
                    points.iter().min_by(|a, b| b[1].total_cmp(&a[1])).map(|point| point[0] as usize);
                (points, widest.unwrap_or(least.clamp(tree.trees(), tree.leaves())))
            }
        };
        choice::record(outcome, Choose::Gap, "gap", points, k);
        Ok(k)
    }
}

fn describe_heights(tree: &Tree, k: usize, outcome: &mut Outcome) -> Result<()> {
    let tree = &tree.dendrogram;
    let heights = tree.heights_for(k)?;
    if heights.is_empty() {
        outcome.notice(format!(
            "no height gives {}: merges tie or invert at {}",
            count(k, "cluster"),
            number(heights.start)
        ));
    } else {
        outcome.fact("cut_height_from", heights.start);
        outcome.fact("cut_height_below", heights.end);
    }
    let inversions = tree.inversions().len();
    outcome.fact("inversions", inversions);
    if inversions > 0 {
        outcome.notice(format!(
            "the tree has {}: a merge lower than the one before it",
            count(inversions, "inversion")
        ));
    }
    if let (Some(top), 2..) = (tree.merges().last(), tree.trees()) {
        let (trees, height) = (tree.trees(), number(top.height));
        outcome.notice(format!(
            "the graph is not connected: its {trees} trees are joined at the height {height}"
        ));
    }
    Ok(())
}

impl Procedure for Cut {
    fn traits(&self) -> Traits {
        let advice = Advice {
            for_more_rows: "the tree holds none of them",
            for_more_clusters: "lower --height, or give -k",
        };
        let advice = Some(advice).filter(|_| self.k.is_none() && self.nodes.is_none());
        Traits {
            weights: true,
            tree: true,
            metric: Distance::implied_metric(self.height),
            advice,
            ..Traits::CLUSTERER
        }
    }

    fn check(&self, _: Option<Metric>) -> Result<()> {
        let is_exact = self.k.is_some_and(|k| k.exactly().is_some());
        let ways = [
            is_exact,
            self.height.is_some(),
            self.choose.is_some() || self.k.is_some() && !is_exact,
            self.nodes.is_some(),
        ];
        let problem =
            "and --height, --choose and --nodes each make the cut; give only one, or a range with --choose";
        require(ways.iter().filter(|&&way| way).count() <= 1, "k", problem)?;
        require(self.height.is_none_or(|height| height.value >= 0.0), "height", "must be at least 0")?;
        self.k.map_or(Ok(()), Clusters::check)
    }

    fn run(&mut self, job: &Job<'_>, outcome: &mut Outcome) -> Result<()> {
        let whole = job.prepared.input.tree.as_ref().ok_or_else(|| Error::input("cut needs a saved tree"))?;
        let mut tree = whole.clone();
        if let Some(rows) = job.input_rows {
            let leaf =
                |&row: &u32| whole.leaf_of_row.as_ref().map_or(row as i32, |leaves| leaves[row as usize]);
            tree.leaf_of_row = Some(rows.iter().map(leaf).collect());
        }
        self.cut(&tree, job, outcome)?;
        outcome.tree = Some(tree);
        Ok(())
    }
}
