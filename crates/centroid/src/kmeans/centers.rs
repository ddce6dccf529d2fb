//! Fitted centres: the rule for new rows, and one round of k-means in parts.

use rand::SeedableRng;
use rayon::prelude::*;
use ryvas_core::{Control, Dense, Error, NOISE, Result, Rows};

use super::finder::{Best, nearest};
use super::means::Means;
use super::points::{Points, unit_factors};
use super::summary::Summary;
use crate::Random;

/// The centres of clusters, which take new rows.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(remote = "Self"))]
pub struct Centers {
    values: Dense<'static, f64>,
    spherical: bool,
}

ryvas_core::checked_serde!(Centers);

/// The nearest centre of each row.
#[derive(Clone, Debug, PartialEq)]
pub struct Nearest {
    /// Its number, the lowest of equally near ones. Spherical centres give an all-zero row [`NOISE`].
    pub labels: Vec<i32>,
    /// Its squared distance; 0 for noise.
    pub squared: Vec<f64>,
}

impl Centers {
    /// One centre in each row of `values`. Spherical ones are brought to length 1, and take rows by cosine.
    pub fn new(values: Dense<'_, f64>, spherical: bool) -> Result<Self> {
        let Self { mut values, .. } = Self { values: values.into_owned(), spherical: false }.checked()?;
        if spherical {
            let factors = unit_factors(&values.view().into())?;
            let unit = values
                .iter()
                .zip(factors)
                .flat_map(|(center, factor)| center.iter().map(move |value| value * factor));
            values = Dense::new(unit.collect::<Vec<_>>(), values.width())?;
        }
        Self { values, spherical }.checked()
    }

    pub(super) fn from_means(means: Means, scale: f64, spherical: bool) -> Result<Self> {
        let width = means.width();
        Self { values: Dense::new(means.into_values(1.0 / scale), width)?, spherical }.checked()
    }

    fn checked(self) -> Result<Self> {
        if self.values.is_empty() {
            return Err(Error::input("there are no centres"));
        }
        self.values
            .check_finite()
            .map_err(|error| Error::input(format!("the centres are faulty at {error}")))?;
        let is_unit = |center: &[f64]| (super::kernel::squared_length(center, 1.0) - 1.0).abs() < 1e-6;
        match self.values.iter().position(|center| self.spherical && !is_unit(center)) {
            Some(center) => {
                Err(Error::input(format!("centre {center} has no direction of length 1, which cosine needs")))
            }
            None => Ok(self),
        }
    }

    /// One row for each centre.
    pub fn values(&self) -> &Dense<'static, f64> {
        &self.values
    }

    /// Whether rows are compared by cosine.
    pub fn is_spherical(&self) -> bool {
        self.spherical
    }

    /// The cluster of each new row: that of its nearest centre.
    pub fn assign<'a>(&self, rows: impl Into<Rows<'a>>, control: &Control) -> Result<Vec<i32>> {
        Ok(self.nearest(rows, control)?.labels)
    }

    /// Each row's nearest centre, and its squared distance.
    pub fn nearest<'a>(&self, rows: impl Into<Rows<'a>>, control: &Control) -> Result<Nearest> {
        let (points, means) = self.meet(rows.into(), None)?;
        let found = |(row, best): (usize, Best)| match points.factor(row) {
            0.0 => (NOISE, 0.0),
            _ => (best.center as i32, points.unscale_squared(best.squared)),
        };
        let (labels, squared) =
            nearest_of_all(&points, &means, control)?.into_iter().enumerate().map(found).unzip();
        Ok(Nearest { labels, squared })
    }

    /// The distance from each row to every centre; if they are spherical, from the row at length 1.
    pub fn distances<'a>(&self, rows: impl Into<Rows<'a>>, control: &Control) -> Result<Dense<'static, f64>> {
        let (points, means) = self.meet(rows.into(), None)?;
        let (k, remedy) = (means.len(), "take fewer rows at a time");
        control.afford(
            (points.len() as u64 * 8).saturating_mul(k as u64),
            "a distance for each row and centre",
            remedy,
        )?;
        let mut distances = vec![0.0; points.len() * k];
        distances.par_chunks_mut(k).enumerate().with_min_len(256).try_for_each(|(row, distances)| {
            for (center, distance) in distances.iter_mut().enumerate() {
                *distance = points.squared(row, &means, center).sqrt() / points.scale();
            }
            control.check()
        })?;
        Dense::new(distances, k)
    }

    /// Assigns one part of the rows, and sums what a round of k-means needs to know of it.
    pub fn summarize<'a>(
        &self,
        rows: impl Into<Rows<'a>>,
        weights: Option<&'a [f64]>,
        control: &Control,
    ) -> Result<Summary> {
        let (points, means) = self.meet(rows.into(), weights)?;
        Means::afford(means.len(), means.width(), control)?;
        Summary::new(&points, means.len(), &nearest_of_all(&points, &means, control)?)
    }

    /// The centres after a round: the means of the rows in `summary`, with empty clusters re-seeded.
    pub fn updated(&self, summary: &Summary) -> Result<Self> {
        let earlier = Means::new(self.values.values().to_vec(), self.values.width());
        Self::from_means(summary.means(&earlier, self.spherical)?, 1.0, self.spherical)
    }

    fn meet<'a>(&self, rows: Rows<'a>, weights: Option<&'a [f64]>) -> Result<(Points<'a>, Means)> {
        let points = Points::new(rows, weights, self.spherical, Some(&self.values))?;
        let means = points.means_from(&self.values);
        Ok((points, means))
    }
}

fn nearest_of_all(points: &Points<'_>, means: &Means, control: &Control) -> Result<Vec<Best>> {
    nearest(points, means, &(0..points.len() as u32).collect::<Vec<_>>(), None, control)
}

/// Some rows that stand in for all, as [`seeding_sample`] draws them.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    /// Their numbers, rising.
    pub rows: Vec<u32>,
    /// The weight that each stands for.
    pub weights: Vec<f64>,
}

/// About `size` weighted rows that estimate the squared error of any centres without bias, and favour far rows.
///
/// [`kmeans`](super::kmeans) chooses its first centres on such a sample of a large input. Samples of the parts
/// of an input, put together, are a sample of the whole: cluster that, and go on with [`Centers::summarize`].
pub fn seeding_sample<'a>(
    rows: impl Into<Rows<'a>>,
    weights: Option<&'a [f64]>,
    spherical: bool,
    size: usize,
    seed: u64,
) -> Result<Sample> {
    let points = Points::new(rows.into(), weights, spherical, None)?;
    let (rows, weights) = super::seeding::sample(&points, size, &mut Random::seed_from_u64(seed));
    Ok(Sample { rows, weights })
}
