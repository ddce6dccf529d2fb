use ryvas_core::{Error, Result, require};
use ryvas_graph::{Symmetry, Weighting, components, spanning_tree};
use ryvas_metrics::Metric;
use serde::{Deserialize, Serialize};

use super::knn::{check_neighbors, neighbor_count};
use super::{Procedure, Traits};
use crate::job::Job;
use crate::text::name_of;
use crate::{Distance, Outcome};

/// A proximity graph of rows, or a sparser one of a graph. Gives [`Outcome::graph`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Graph {
    /// Which pairs become edges; by default the kind that the other parameters imply, or else `knn`.
    pub kind: Option<GraphKind>,
    /// The neighbours of each row; by default 15.
    pub neighbors: Option<usize>,
    /// The greatest distance in a radius graph.
    pub eps: Option<Distance>,
    /// The least similarity in a threshold graph.
    pub threshold: Option<f64>,
    /// How an SNN graph weighs its edges.
    pub weighting: Option<Weighting>,
}

/// Which pairs of rows become edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum GraphKind {
    /// Those of which either is among the other's nearest.
    #[serde(alias = "union")]
    Knn,
    /// From each row to its nearest.
    Directed,
    /// Those of which each is among the other's nearest.
    Mutual,
    /// Those within `eps`.
    Radius,
    /// Those at least as similar as `threshold`.
    Threshold,
    /// Those that share neighbours.
    Snn,
    /// Those of the minimum spanning tree.
    Mst,
}

impl Graph {
    fn kind(&self) -> GraphKind {
        match (self.kind, self.eps, self.threshold, self.weighting) {
            (Some(kind), ..) => kind,
            (_, Some(_), ..) => GraphKind::Radius,
            (_, _, Some(_), _) => GraphKind::Threshold,
            (.., Some(_)) => GraphKind::Snn,
            _ => GraphKind::Knn,
        }
    }

    fn starts_from_neighbors(&self) -> bool {
        !matches!(self.kind(), GraphKind::Radius | GraphKind::Threshold | GraphKind::Mst)
    }
}

impl Procedure for Graph {
    fn traits(&self) -> Traits {
        let approximate = self.starts_from_neighbors() || self.kind() == GraphKind::Mst;
        Traits { approximate, metric: Distance::implied_metric(self.eps), ..Traits::TOOL }
    }

    fn check(&self, _: Option<Metric>) -> Result<()> {
        let kind = self.kind();
        let unused = format!("does not apply to a graph of the kind {}", name_of(&kind));
        require(self.neighbors.is_none() || self.starts_from_neighbors(), "neighbors", &unused)?;
        require(self.eps.is_none() || kind == GraphKind::Radius, "eps", &unused)?;
        require(self.threshold.is_none() || kind == GraphKind::Threshold, "threshold", &unused)?;
        require(self.weighting.is_none() || kind == GraphKind::Snn, "weighting", &unused)?;
        require(
            self.threshold.is_some() || kind != GraphKind::Threshold,
            "threshold",
            "is needed: the least similarity of an edge",
        )?;
        require(self.eps.is_none_or(|eps| eps.value >= 0.0), "eps", "must be at least 0")?;
        check_neighbors(self.neighbors)
    }

    fn run(&mut self, job: &Job<'_>, outcome: &mut Outcome) -> Result<()> {
        let (proximity, control, kind) = (job.proximity()?, job.control, self.kind());
        self.kind = Some(kind);
        let mut nearest =
            |symmetry| proximity.knn_graph(neighbor_count(&mut self.neighbors, job), symmetry, control);
        let graph = match kind {
            _ if job.is_lone_row() => ryvas_core::Graph::from_edges(1, &[], None, false)?,
            GraphKind::Knn => nearest(Symmetry::Union)?,
            GraphKind::Directed => nearest(Symmetry::Directed)?,
            GraphKind::Mutual => nearest(Symmetry::Mutual)?,
            GraphKind::Radius => {
                let eps =
                    self.eps.ok_or(Error::parameter("eps", "is needed: the greatest distance of an edge"))?;
                proximity.radius_graph(eps.value, control)?
            }
            GraphKind::Threshold => proximity.threshold_graph(self.threshold.unwrap_or(1.0), control)?,
            GraphKind::Snn => {
                let neighbors = proximity.knn(neighbor_count(&mut self.neighbors, job), control)?;
                neighbors.to_shared_graph(*self.weighting.get_or_insert(Weighting::Shared), control)?
            }
            GraphKind::Mst => spanning_tree(proximity, control)?.to_graph()?,
        };
        let components = components(&graph);
        outcome.fact("edges", graph.edge_count());
        outcome.fact("components", components.clusters() + components.noise());
        outcome.graph = Some(graph);
        Ok(())
    }
}
