//! Rows as points in a plane.

use std::collections::BTreeMap;

use crate::axis::Axis;
use crate::figure::{Anchor, Figure, Point, Text};
use crate::frame::{Census, Frame};
use crate::palette::{INK, style};
use crate::text::counted;
use crate::{Error, Labels, Result};

/// How the units of the two axes relate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Aspect {
    /// They are unrelated, so each axis fills the picture.
    #[default]
    Free,
    /// They are the same, so a circle stays round.
    Equal,
    /// They are degrees of longitude and latitude, so a circle on the ground stays round in mid-picture.
    Geographic,
}

/// Some or all rows of a clustering, each at a point.
#[derive(Clone, Debug, PartialEq)]
pub struct Scatter {
    pub(crate) dots: Vec<Dot>,
    pub(crate) census: Census,
    pub(crate) axes: [String; 2],
    aspect: Aspect,
    note: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Dot {
    pub(crate) row: u32,
    pub(crate) at: [f64; 2],
    pub(crate) cluster: Option<usize>,
}

/// Only so many clusters have their number written on them.
const MOST_NUMBERED: usize = 40;

impl Scatter {
    /// Rows of `labels`, each with its point. A point that is not finite is left out.
    pub fn new(labels: &Labels, points: impl IntoIterator<Item = (u32, [f64; 2])>) -> Result<Self> {
        let dot = |(row, at): (u32, [f64; 2])| match (row as usize) < labels.len() {
            true => Ok(Dot { row, at, cluster: labels.cluster_of(row as usize) }),
            false => Err(Error::Row { row: row as usize, problem: "it has a point but no label".into() }),
        };
        let finite = points.into_iter().filter(|(_, at)| at.iter().all(|value| value.is_finite()));
        let dots = finite.map(dot).collect::<Result<_>>()?;
        Ok(Self {
            dots,
            census: Census::of(labels),
            axes: ["x".into(), "y".into()],
            aspect: Aspect::Free,
            note: None,
        })
    }

    /// Names the axes, and says how their units relate. With two empty names no axes are drawn, which suits a
    /// layout whose coordinates mean nothing.
    pub fn with_axes(self, x: impl Into<String>, y: impl Into<String>, aspect: Aspect) -> Self {
        Self { axes: [x.into(), y.into()], aspect, ..self }
    }

    /// Says how to read the picture, where its axes do not.
    pub fn with_note(self, note: impl Into<String>) -> Self {
        Self { note: Some(note.into()), ..self }
    }

    /// The rows that are shown, in the order given.
    pub fn rows(&self) -> impl Iterator<Item = u32> {
        self.dots.iter().map(|dot| dot.row)
    }

    /// The scatter plot, with a legend.
    pub fn figure(&self, title: &str) -> Figure {
        let mut frame = Frame::titled(title, &format!("{}. {}", self.census.sentence(), self.notes()));
        frame.legend(&self.census);
        let has_axes = self.axes.iter().any(|name| !name.is_empty());
        if has_axes {
            let room = [frame.width() - 70.0, frame.height() - 45.0];
            frame.name_axes([&self.axes[0], &self.axes[1]], &self.fitted(room)[1], 24.0);
        }
        let [x, y] = self.fitted([frame.width(), frame.height()]);
        if has_axes {
            frame.x_axis(&x, 0.0);
            frame.y_axis(&y);
        }

        // Drawn in this order, noise lies at the back and the smallest cluster in front.
        let mut groups: BTreeMap<Option<usize>, Vec<Point>> = BTreeMap::new();
        for dot in &self.dots {
            groups.entry(dot.cluster).or_default().push([frame.x(&x, dot.at[0]), frame.y(&y, dot.at[1])]);
        }
        let numbers = numbers(&groups);
        for (cluster, points) in groups {
            frame.figure.markers(points, style(cluster), self.radius());
        }
        numbers.into_iter().for_each(|number| frame.figure.text(number));
        frame.figure
    }

    /// The sentences that go with the picture, each followed by a space.
    pub(crate) fn notes(&self) -> String {
        let sample = (self.dots.len() < self.census.rows())
            .then(|| format!("Showing {}", counted(self.dots.len(), "row")));
        sample.iter().chain(&self.note).map(|note| format!("{note}. ")).collect()
    }

    /// The more points, the smaller.
    pub(crate) fn radius(&self) -> f32 {
        (16.0 / (self.dots.len() as f32).powf(0.26)).clamp(1.0, 4.5)
    }

    /// The ranges of the points, with a margin.
    pub(crate) fn ranges(&self) -> [Axis; 2] {
        [0, 1].map(|side| Axis::over(self.dots.iter().map(|dot| dot.at[side])).widened(1.08))
    }

    /// The width over the height of the [`Scatter::ranges`], where their units relate.
    pub(crate) fn shape(&self) -> Option<f64> {
        let [x, y] = self.ranges();
        let unit = match self.aspect {
            Aspect::Free => return None,
            Aspect::Equal => 1.0,
            Aspect::Geographic => y.middle.clamp(-80.0, 80.0).to_radians().cos(),
        };
        // Points that lie almost on a line are better seen stretched.
        Some(unit * (x.half / y.half)).filter(|shape| (0.05..20.0).contains(shape))
    }

    fn fitted(&self, [width, height]: Point) -> [Axis; 2] {
        let [x, y] = self.ranges();
        let stretch = self.shape().map_or(1.0, |shape| f64::from(width / height) / shape);
        [x.widened(stretch.max(1.0)), y.widened(stretch.recip().max(1.0))]
    }
}

/// The numbers of the largest clusters, so that colour is not the only cue. None covers another.
fn numbers(groups: &BTreeMap<Option<usize>, Vec<Point>>) -> Vec<Text> {
    let mut numbers: Vec<Text> = Vec::new();
    for (cluster, points) in
        groups.iter().filter_map(|(cluster, points)| Some(((*cluster)?, points))).take(MOST_NUMBERED)
    {
        let at = anchor(points);
        if numbers
            .iter()
            .all(|other| (other.at[0] - at[0]).abs() > 20.0 || (other.at[1] - at[1]).abs() > 15.0)
        {
            numbers.push(Text {
                has_halo: true,
                ..Text::new(cluster.to_string(), at, Anchor::Middle, 14.0, INK)
            });
        }
    }
    numbers
}

/// Where a cluster is densest, as its middle may be the hole of a ring or the gap between two islands. A number
/// would hide a small cluster, and so goes above it.
fn anchor(points: &[Point]) -> Point {
    let some: Vec<Point> = points.iter().copied().step_by(points.len().div_ceil(60)).collect();
    let reach = |[x, y]: Point| {
        let mut distances: Vec<f32> = some.iter().map(|other| (other[0] - x).hypot(other[1] - y)).collect();
        *distances.select_nth_unstable_by(some.len() / 3, f32::total_cmp).1
    };
    let [x, y] = some.iter().copied().min_by(|a, b| reach(*a).total_cmp(&reach(*b))).unwrap_or_default();
    [x, if points.len() < 30 { y - 14.0 } else { y }]
}
