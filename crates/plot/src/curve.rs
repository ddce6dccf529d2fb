//! The curve from which a parameter was chosen.

use crate::axis::Axis;
use crate::figure::{Anchor, Figure, Line, LineKind, Point, Text, fit};
use crate::frame::Frame;
use crate::palette::{ACCENT, INK, MARKERS, style};

/// A k-distance, elbow or other curve, and the point that was chosen on it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Curve {
    /// What the curve decided, such as "Choosing eps".
    pub title: String,
    /// How to read it, in one line.
    pub explanation: String,
    /// The names of the horizontal and the vertical axis.
    pub axes: [String; 2],
    /// From left to right. Points that are not finite are left out.
    pub points: Vec<[f64; 2]>,
    /// The chosen point with its label, such as `k = 4`.
    pub chosen: Option<([f64; 2], String)>,
}

/// Up to so many points, each has a marker.
const MOST_MARKED: usize = 60;

impl Curve {
    /// The curve as a line, with the chosen point marked.
    pub fn figure(&self) -> Figure {
        self.draw(Frame::titled(&self.title, &self.explanation))
    }

    pub(crate) fn draw(&self, mut frame: Frame) -> Figure {
        let is_finite = |point: &[f64; 2]| point.iter().all(|value| value.is_finite());
        let points = || self.points.iter().copied().filter(is_finite);
        let chosen = self.chosen.as_ref().filter(|(point, _)| is_finite(point));
        let all = || points().chain(chosen.map(|(point, _)| *point));
        let [x, y] = [0, 1].map(|side| Axis::over(all().map(|point| point[side])).widened(1.07));
        frame.name_axes([&self.axes[0], &self.axes[1]], &y, 24.0);
        frame.x_axis(&x, if points().all(|point| point[0].fract() == 0.0) { 1.0 } else { 0.0 });
        frame.y_axis(&y);

        let place = |point: [f64; 2]| [frame.x(&x, point[0]), frame.y(&y, point[1])];
        let chosen = chosen.map(|(point, label)| (place(*point), label));
        let mut line: Vec<Point> = points().map(place).collect();
        // A million sorted distances need no more points than the line has pixels.
        line.dedup_by(|next, kept| (next[0] - kept[0]).abs() + (next[1] - kept[1]).abs() < 1.0);
        if line.len() <= MOST_MARKED {
            frame.figure.markers(line.clone(), style(Some(0)), 3.5);
        }
        let is_rising = line.first().zip(line.last()).is_some_and(|(first, last)| last[1] < first[1]);
        frame.figure.line(Line::new(line, style(Some(0)).0, 2.0));
        if let Some((at, label)) = chosen {
            mark(&mut frame, at, label, is_rising);
        }
        frame.figure
    }
}

fn mark(frame: &mut Frame, [x, y]: Point, label: &str, is_rising: bool) {
    let guide = Line::new([[frame.left, y], [x, y], [x, frame.bottom]], ACCENT, 1.0);
    frame.figure.line(Line { kind: LineKind::Dashed, ..guide });
    frame.figure.markers(vec![[x, y]], (ACCENT, MARKERS[0]), 5.5);
    // The label goes above the point, on the side where the curve is lower, if there is room.
    let share = (x - frame.left) / frame.width();
    let (anchor, shift) =
        if share > 0.7 || is_rising && share > 0.3 { (Anchor::End, -10.0) } else { (Anchor::Start, 10.0) };
    let label = fit(label, 14.0, 0.3 * frame.width());
    frame.figure.text(Text { has_halo: true, ..Text::new(label, [x + shift, y - 14.0], anchor, 14.0, INK) });
}
