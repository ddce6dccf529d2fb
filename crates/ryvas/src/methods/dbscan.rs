use ryvas_core::Result;
use ryvas_density::{self as density, KDistances, Role, dbscan};
use ryvas_metrics::Metric;
use serde::{Deserialize, Serialize};

use super::{Advice, Procedure, Traits, set};
use crate::job::Job;
use crate::model::Rule;
use crate::text::rounded;
use crate::{Curve, Distance, Outcome, Values};

/// DBSCAN. Gives labels and the array `role`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Dbscan {
    /// The radius; by default the knee of the k-distance curve.
    pub eps: Option<Distance>,
    /// The rows that a core row has within `eps`, itself included.
    pub min_points: Option<usize>,
}

impl Dbscan {
    fn parameters(&self) -> Result<density::Dbscan> {
        let parameters =
            set(density::Dbscan::default(), self.eps.map(|eps| eps.value), density::Dbscan::with_eps)?;
        set(parameters, self.min_points, density::Dbscan::with_min_points)
    }
}

impl Procedure for Dbscan {
    fn traits(&self) -> Traits {
        let advice = Advice {
            for_more_rows: "raise --eps or lower --min-points",
            for_more_clusters: "lower --eps or raise --min-points",
        };
        Traits {
            weights: true,
            metric: Distance::implied_metric(self.eps),
            advice: Some(advice),
            ..Traits::CLUSTERER
        }
    }

    fn check(&self, _: Option<Metric>) -> Result<()> {
        self.parameters().map(drop)
    }

    fn run(&mut self, job: &Job<'_>, outcome: &mut Outcome) -> Result<()> {
        let proximity = job.proximity()?;
        let found = dbscan(proximity, job.weights(), &self.parameters()?, job.control)?;
        self.eps.get_or_insert(job.distance(found.eps));
        self.min_points = Some(found.min_points);
        outcome.rule = job.extras.model.then(|| Rule::Anchors(found.anchors()));
        let curve = match found.curve {
            None if job.extras.diagnostics => {
                Some(KDistances::new(proximity, found.min_points, job.control)?)
            }
            curve => curve,
        };
        outcome.summary.curve =
            curve.map(|curve| k_distance_curve(&curve.distances, found.eps, found.min_points));
        record_roles(found.roles, outcome);
        outcome.labels = Some(found.labels);
        Ok(())
    }
}

pub(super) fn record_roles(roles: Vec<Role>, outcome: &mut Outcome) {
    outcome.fact("core_rows", roles.iter().filter(|&&role| role == Role::Core).count());
    outcome.column("role", Values::Roles(roles.into_iter().map(Some).collect()));
}

/// The rising `distances`, thinned, against the percentage of rows that each makes core.
fn k_distance_curve(distances: &[f64], eps: f64, min_points: usize) -> Curve {
    let percent = |rows: usize| rounded(100.0 * rows as f64 / distances.len().max(1) as f64, 4);
    let is_shown =
        |&(at, _): &(usize, &f64)| (distances.len() - 1 - at).is_multiple_of(distances.len().div_ceil(200));
    Curve {
        title: format!("The distance that holds {min_points} rows"),
        axes: ["percent of rows".into(), "distance".into()],
        points: distances
            .iter()
            .enumerate()
            .filter(is_shown)
            .map(|(at, &distance)| [percent(at + 1), distance])
            .collect(),
        chosen: [percent(distances.partition_point(|&distance| distance <= eps)), eps],
    }
}
