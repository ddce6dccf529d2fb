//! The choice of method, from trials on a sample.

use ryvas_core::{Result, Rows, require};
use ryvas_graph::Distinct;
use ryvas_metrics::{Space, Subset};

use super::chance::{self, Contrast};
use super::gaussians::{self, Rival, Terms};
use crate::Method;
use crate::job::Job;
use crate::methods::{Content, Gmm, Hdbscan, KMedoids, Leiden, Manifold, Valleys};
use crate::text::count;

/// The most rows that are clustered outright. The others follow their neighbours.
const SAMPLE: usize = 20_000;
/// The same in few columns, where neighbours are cheap.
const NARROW_SAMPLE: usize = 50_000;
/// The most rows among which medoids are sought.
const MEDOID_SAMPLE: usize = 5000;
/// The rows that are compared with chance.
const TRIAL: usize = 2000;
/// Beyond so many columns, or so many directions in which the rows really vary, density is too hard to measure.
const FEW_COLUMNS: usize = 3;
const FEW_DIRECTIONS: f64 = 2.3;
/// So few distinct rows, each repeated, are the clusters themselves.
const FEW_VALUES: usize = 10;
/// A valley that is not this deep may well be chance.
const SURE_DEPTH: f64 = 8.0;

pub(super) fn choose(
    job: &Job<'_>,
    k: Option<usize>,
    content: Option<Content>,
    reasons: &mut Vec<String>,
) -> Result<Method> {
    let rows = job.len();
    require(
        k.is_none_or(|k| k <= rows || job.is_group()),
        "k",
        &format!("is {}, but there are only {rows} rows", k.unwrap_or(0)),
    )?;
    let mut chooser = Chooser { job, k, reasons };
    if job.graph().is_some() {
        return Ok(match k {
            None => {
                chooser.because("the input is a graph, so Leiden finds its communities", Leiden::default())
            }
            Some(_) => chooser.because(
                "the input is a graph, which is laid out and cut in k",
                Manifold { k, ..Manifold::default() },
            ),
        });
    }
    let (sampled_values, directions) = job.on_sample(TRIAL, survey)?.0;
    // A sample that is mostly copies of one row misses most of the others.
    let values =
        if sampled_values <= FEW_VALUES { Distinct::new(job.space()?).len() } else { sampled_values };
    let (width, is_mixed) =
        job.rows().map_or((usize::MAX, false), |(rows, _)| (rows.width(), matches!(rows, Rows::Mixed(_))));
    if k.is_none() && !job.is_group() && (2..=FEW_VALUES).contains(&values) && rows >= 3 * values {
        Ok(chooser.because(
            format!("the rows repeat only {values} values, and each is a cluster"),
            Valleys { k: Some(values), sample: None },
        ))
    } else if is_mixed {
        chooser.for_categories()
    } else if content.is_none() && width <= FEW_COLUMNS {
        chooser.for_shapes(format!("in {}", count(width, "dimension")), true)
    } else if content.is_none() && directions < FEW_DIRECTIONS {
        chooser.for_shapes(format!("as the rows vary in only about {directions:.1} directions,"), false)
    } else if job.weights().is_some() {
        Ok(chooser.for_weights())
    } else {
        chooser.for_many_dimensions(content)
    }
}

/// The number of distinct rows, and the power of the radius by which the number of their neighbours grows.
fn survey(job: &Job<'_>) -> Result<(usize, f64)> {
    const RANKS: [usize; 2] = [2, 8];
    let distinct = Distinct::new(job.space()?);
    let points = Subset::new(job.space()?, distinct.firsts());
    // Only a true length grows as a root of the volume.
    if distinct.len() <= 4 * RANKS[1] || job.rows().is_ok() && !points.obeys_triangle_inequality() {
        return Ok((distinct.len(), f64::INFINITY));
    }
    let nearest = ryvas_graph::knn(&points, RANKS[1], &job.control.silent())?;
    let growth =
        |point| nearest.distances_of(point)[RANKS[1] - 1] / nearest.distances_of(point)[RANKS[0] - 1];
    let growth: f64 = (0..distinct.len()).map(|point| growth(point).ln().min(5.0)).sum();
    let expected: f64 = (RANKS[0]..RANKS[1]).map(|rank| 1.0 / rank as f64).sum();
    Ok((distinct.len(), expected * distinct.len() as f64 / growth))
}

struct Chooser<'a, 'j> {
    job: &'a Job<'j>,
    k: Option<usize>,
    reasons: &'a mut Vec<String>,
}

impl Chooser<'_, '_> {
    fn because(&mut self, reason: impl Into<String>, method: impl Into<Method>) -> Method {
        self.reasons.push(reason.into());
        method.into()
    }

    /// A sample size, unless it would take all the rows.
    fn sample(&self, size: usize) -> Option<usize> {
        Some(size.max(self.k.unwrap_or(0).saturating_mul(10))).filter(|&size| size < self.job.len())
    }

    fn medoids(&self, k: usize) -> KMedoids {
        KMedoids { sample: self.sample(MEDOID_SAMPLE), ..KMedoids::new(k) }
    }

    fn for_weights(&mut self) -> Method {
        match self.k {
            Some(k) => self.because(
                "the rows have weights, which k-medoids honours in any number of dimensions",
                self.medoids(k),
            ),
            None => self
                .because("the rows have weights, which HDBSCAN honours while it finds k", Hdbscan::default()),
        }
    }

    fn for_categories(&mut self) -> Result<Method> {
        self.reasons.push("there are categories, so each cluster gathers around a typical row".into());
        if let Some(k) = self.k {
            return Ok(self.medoids(k).into());
        }
        let (k, contrast) = self.job.on_sample(TRIAL, chance::best_medoids)?.0;
        let reason = match contrast.is_clear() {
            true => format!("{k} clusters stand out most from shuffled columns: silhouette {contrast}"),
            false => format!("no clusters: shuffled columns cluster about as well (silhouette {contrast})"),
        };
        Ok(self.because(reason, self.medoids(if contrast.is_clear() { k } else { 1 })))
    }

    fn for_shapes(&mut self, grounds: String, is_narrow: bool) -> Result<Method> {
        self.reasons.push(format!("{grounds} the density can be followed, whatever the clusters' shapes"));
        let valleys =
            Valleys { k: self.k, sample: self.sample(if is_narrow { NARROW_SAMPLE } else { SAMPLE }) };
        if self.job.is_group() {
            return Ok(valleys.into());
        }
        let trial = |job: &Job<'_>| {
            let found = Valleys::find(self.k, job)?;
            let depth = found.labels.clusters().checked_sub(2).and_then(|at| found.depths.get(at));
            let agreement = if depth.is_some_and(|&depth| depth < SURE_DEPTH) { 0.0 } else { 0.85 };
            let terms = Terms { agreement, may_add: self.k.is_none(), may_drop: false };
            Ok((found.labels.clusters(), gaussians::challenge(job, &found.labels, terms)?))
        };
        Ok(match self.job.on_sample(valleys.sample.unwrap_or(usize::MAX), trial)?.0 {
            (_, Some(rival)) => self.mixture(&rival),
            (1, None) if self.k.is_none() => self.because(
                "no clusters: no valley in the density is deeper than chance makes them",
                Valleys { k: Some(1), ..valleys },
            ),
            (found, None) if self.k.is_none() => {
                self.because(format!("valleys deeper than chance part {found} clusters"), valleys)
            }
            _ => valleys.into(),
        })
    }

    fn for_many_dimensions(&mut self, content: Option<Content>) -> Result<Method> {
        self.reasons
            .push("the rows vary in many directions, so their neighbours are laid out in a few".into());
        let mut manifold = Manifold { k: self.k, neighbors: None, content, sample: self.sample(SAMPLE) };
        if self.job.is_group() {
            return Ok(manifold.into());
        }
        let contrast =
            if self.k.is_none() { self.job.on_sample(TRIAL, chance::best_layout)?.0 } else { None };
        if contrast.as_ref().is_some_and(|contrast| !contrast.is_clear()) {
            // Two groups far apart have the spread of one long cloud, which is as easy to cut in two.
            let is_dense = matches!(self.job.rows(), Ok((Rows::Dense32(_) | Rows::Dense64(_), _)));
            if is_dense && self.job.on_sample(TRIAL, |job| Valleys::find(None, job))?.0.labels.clusters() > 1
            {
                let valleys = Valleys { k: None, sample: self.sample(SAMPLE) };
                return Ok(self.because("but clear gaps part them, which say more than the layout", valleys));
            }
            manifold.k = Some(1);
        }
        if gaussians::suit(self.job) {
            let trial = |job: &Job<'_>| {
                let terms = Terms { agreement: 0.6, may_add: self.k.is_none(), may_drop: self.k.is_none() };
                gaussians::challenge(job, &manifold.find(job)?.labels, terms)
            };
            if let Some(rival) = self.job.on_sample(self.sample(2 * TRIAL).unwrap_or(usize::MAX), trial)?.0 {
                return Ok(self.mixture(&rival));
            }
        }
        self.reasons.extend(contrast.map(|contrast: Contrast| match contrast.is_clear() {
            true => format!("they cluster better than noise of the same spread (score {contrast}), and the best score sets k"),
            false => format!("no clusters: noise of the same spread clusters about as well (score {contrast})"),
        }));
        Ok(manifold.into())
    }

    fn mixture(&mut self, rival: &Rival) -> Method {
        let reason = format!(
            "but {} Gaussians fit the rows (misfit {:.2}), and a mixture draws better borders",
            rival.k,
            rival.misfit.max(0.0)
        );
        self.because(reason, Gmm { sample: self.sample(NARROW_SAMPLE), ..Gmm::new(rival.k) })
    }
}
