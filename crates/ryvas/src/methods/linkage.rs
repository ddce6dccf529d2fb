use ryvas_core::{Result, Rows, require};
use ryvas_io::Tree;
use ryvas_linkage::{
    self as linkage, Bisecting, bisecting_top, cophenetic_correlation, divisive_mst, graph_linkage,
};
use ryvas_metrics::Metric;
use serde::{Deserialize, Serialize};

use super::{Choose, Cut, Procedure, Traits};
use crate::job::{Job, Subject};
use crate::text::name_of;
use crate::{Clusters, Distance, Outcome};

/// A hierarchy, and a cut of it. Gives labels and [`Outcome::tree`].
///
/// Bisecting stops just below a given `k`, unless [`Extras::diagnostics`](crate::Extras::diagnostics) asks for more.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Linkage {
    /// How the tree is built; by default Ward for Euclidean distances, and otherwise average.
    pub method: Option<Hierarchy>,
    /// The number of clusters, or a range of them for `choose`.
    pub k: Option<Clusters>,
    /// The greatest height of a merge within a cluster.
    pub height: Option<Distance>,
    /// How to choose the number of clusters. By default the gap for single linkage and graphs, and otherwise
    /// the silhouette of up to 5,000 rows and the elbow of more.
    pub choose: Option<Choose>,
    /// Whether to measure the cophenetic correlation, which takes all pairs of rows.
    pub cophenetic: bool,
}

/// A way to build a tree. The first eight are those of [`ryvas_linkage::Linkage`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Hierarchy {
    /// By the least distance.
    Single,
    /// By the greatest distance.
    Complete,
    /// By the mean distance between two clusters.
    Average,
    /// By the mean distance within their union.
    GroupAverage,
    /// By the distance between their means.
    Centroid,
    /// By the growth in squared error.
    Ward,
    /// By the mean of the two halves' distances.
    Weighted,
    /// By the distance between their midpoints.
    Median,
    /// From the top, removing the longest edge of the minimum spanning tree.
    Mst,
    /// From the top, splitting by 2-means.
    Bisecting,
}

impl Linkage {
    fn cutting(&self) -> Cut {
        Cut { k: self.k, height: self.height, choose: self.choose, nodes: None }
    }
}

/// `leaves` is how many a tree that grows from the top needs.
fn build(method: Hierarchy, leaves: usize, job: &Job<'_>) -> Result<Tree> {
    let graph = job.graph_of_known_meaning()?;
    let has_means =
        matches!(method, Hierarchy::Ward | Hierarchy::Centroid | Hierarchy::Median | Hierarchy::Bisecting);
    let problem = format!("does not apply to {}, which works on the rows' means", name_of(&method));
    require(!has_means || job.prepared.recipe.bound.is_none(), "bound", &problem)?;
    let rule = match method {
        Hierarchy::Bisecting => {
            let parameters = Bisecting::default().with_seed(job.seed);
            let (top, leaf_of_row) =
                bisecting_top(job.space()?, leaves, job.weights(), &parameters, job.control)?;
            let leaf_of_row =
                (leaves < job.len()).then(|| leaf_of_row.iter().map(|&leaf| leaf as i32).collect());
            return Ok(Tree { leaf_of_row, ..Tree::new(top) });
        }
        Hierarchy::Mst if graph.is_none() => return divisive_mst(job.space()?, job.control).map(Tree::new),
        Hierarchy::Single | Hierarchy::Mst => linkage::Linkage::Single,
        other => name_of(&other).parse()?,
    };
    match graph {
        Some(graph) => {
            require(job.weights().is_none(), "weights", "do not apply to the linkage of a graph")?;
            graph_linkage(graph, rule, job.control).map(Tree::new)
        }
        None => linkage::linkage(job.space()?, rule, job.weights(), job.control).map(Tree::new),
    }
}

/// Up to this many rows, a silhouette for each k takes less than a second in all.
const FEW_ROWS: usize = 5000;

/// A gap in single linkage is one between the rows. Other heights grow with the clusters, so that their largest
/// gap tends to be the last, however many clusters there are.
fn default_choice(method: Hierarchy, is_euclidean: bool, job: &Job<'_>) -> Choose {
    match method {
        Hierarchy::Single | Hierarchy::Mst => Choose::Gap,
        _ if job.graph().is_some() || job.len() < 4 => Choose::Gap,
        _ if job.len() <= FEW_ROWS && job.weights().is_none() => Choose::Silhouette,
        _ if is_euclidean => Choose::Elbow,
        _ => Choose::Gap,
    }
}

impl Procedure for Linkage {
    fn traits(&self) -> Traits {
        self.cutting().traits()
    }

    fn check(&self, metric: Option<Metric>) -> Result<()> {
        self.cutting().check(metric)
    }

    fn run(&mut self, job: &Job<'_>, outcome: &mut Outcome) -> Result<()> {
        let is_euclidean =
            matches!(job.subject, Subject::Rows(rows, Metric::Euclidean) if !matches!(rows, Rows::Mixed(_)));
        let is_euclidean = is_euclidean && job.prepared.recipe.bound.is_none();
        let method =
            *self.method.get_or_insert(if is_euclidean { Hierarchy::Ward } else { Hierarchy::Average });
        // One more leaf shows the least height that gives k clusters.
        let leaves =
            self.k.and_then(Clusters::exactly).filter(|_| !job.extras.diagnostics && !self.cophenetic);
        let tree = build(method, leaves.map_or(usize::MAX, |k| k.saturating_add(1)), job)?;
        let mut cutting = self.cutting();
        if self.height.is_none() && self.k.and_then(Clusters::exactly).is_none() {
            cutting.choose.get_or_insert(default_choice(method, is_euclidean, job));
        }
        cutting.cut(&tree, job, outcome)?;
        (self.k, self.choose) = (cutting.k, cutting.choose);
        if self.cophenetic {
            outcome.fact(
                "cophenetic_correlation",
                cophenetic_correlation(job.space()?, &tree.dendrogram, job.control)?,
            );
        }
        outcome.tree = Some(tree);
        Ok(())
    }
}
