//! What every figure has around its data: a title, axes with a grid, and a legend.

use crate::axis::Axis;
use crate::figure::{Anchor, Figure, Line, Point, Text, fit, width_of};
use crate::palette::{GRID, INK, MUTED, style};
use crate::text::{count, counted};

/// The size of a figure that stands alone.
pub(crate) const FULL_SIZE: Point = [960.0, 620.0];
pub(crate) const LABEL_SIZE: f32 = 12.0;
const NAME_SIZE: f32 = 13.0;
const MARGIN: f32 = 20.0;
const LEGEND_WIDTH: f32 = 160.0;
const LEGEND_LINE: f32 = 21.0;

/// A figure in the making. Each part takes its room from the edges of the area that is left for the data.
pub(crate) struct Frame {
    pub(crate) figure: Figure,
    pub(crate) left: f32,
    pub(crate) top: f32,
    pub(crate) right: f32,
    pub(crate) bottom: f32,
}

/// The size of each cluster, and of the noise.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Census {
    pub(crate) sizes: Vec<usize>,
    pub(crate) noise: usize,
}

impl Census {
    pub(crate) fn of(labels: &crate::Labels) -> Self {
        Self { sizes: labels.sizes().to_vec(), noise: labels.noise() }
    }

    pub(crate) fn rows(&self) -> usize {
        self.sizes.iter().sum::<usize>() + self.noise
    }

    /// `600 rows: 4 clusters, 12 as noise`.
    pub(crate) fn sentence(&self) -> String {
        let noise = if self.noise > 0 { format!(", {} as noise", count(self.noise)) } else { String::new() };
        format!("{}: {}{noise}", counted(self.rows(), "row"), counted(self.sizes.len(), "cluster"))
    }
}

impl Frame {
    pub(crate) fn new(size: Point, description: &str) -> Self {
        let figure = Figure { size, description: description.into(), shapes: Vec::new() };
        Self { figure, left: MARGIN, top: MARGIN, right: size[0] - MARGIN, bottom: size[1] - MARGIN }
    }

    /// A figure of the full size, with a title and a line beneath it.
    pub(crate) fn titled(title: &str, subtitle: &str) -> Self {
        let mut frame = Self::new(FULL_SIZE, title);
        for (text, size, color) in [(title, 18.0, INK), (subtitle, NAME_SIZE, MUTED)] {
            let (text, at) = (fit(text, size, frame.width()), [frame.left, frame.top + size / 2.0]);
            frame.figure.text(Text::new(text, at, Anchor::Start, size, color));
            frame.top += size + 8.0;
        }
        frame.top += 12.0;
        frame
    }

    pub(crate) fn width(&self) -> f32 {
        self.right - self.left
    }

    pub(crate) fn height(&self) -> f32 {
        self.bottom - self.top
    }

    pub(crate) fn x(&self, axis: &Axis, value: f64) -> f32 {
        self.left + self.width() * axis.share(value) as f32
    }

    pub(crate) fn y(&self, axis: &Axis, value: f64) -> f32 {
        self.bottom - self.height() * axis.share(value) as f32
    }

    /// Lists the largest clusters on the right.
    pub(crate) fn legend(&mut self, census: &Census) {
        let (end, start) = (self.right, self.right - LEGEND_WIDTH + 24.0);
        self.right -= LEGEND_WIDTH;
        let listed = census.sizes.len().min((self.height() / LEGEND_LINE) as usize - 4);
        let rest = &census.sizes[listed..];
        let mut entries = vec![(None, "cluster".to_owned(), "rows".to_owned())];
        entries
            .extend((0..listed).map(|at| (Some(style(Some(at))), at.to_string(), count(census.sizes[at]))));
        if !rest.is_empty() {
            entries.push((None, format!("{} more", count(rest.len())), count(rest.iter().sum())));
        }
        if census.noise > 0 {
            entries.push((Some(style(None)), "noise".into(), count(census.noise)));
        }
        for (line, (swatch, name, size)) in entries.into_iter().enumerate() {
            let y = self.top + 6.0 + LEGEND_LINE * line as f32;
            let (indent, color) = if swatch.is_some() { (18.0, INK) } else { (0.0, MUTED) };
            if let Some(swatch) = swatch {
                self.figure.markers(vec![[start + 5.0, y]], swatch, 5.0);
            }
            self.figure.text(Text::new(name, [start + indent, y], Anchor::Start, LABEL_SIZE, color));
            self.figure.text(Text::new(size, [end, y], Anchor::End, LABEL_SIZE, MUTED));
        }
    }

    /// Names both axes, and takes the room of `labels_below` pixels and of the labels of `y`.
    pub(crate) fn name_axes(&mut self, names: [&str; 2], y: &Axis, labels_below: f32) {
        let (name_x, name_y) = (self.left + NAME_SIZE / 2.0, self.bottom - NAME_SIZE / 2.0 + 4.0);
        self.bottom -= NAME_SIZE + 6.0 + labels_below;
        let widest =
            self.y_ticks(y).iter().fold(20.0, |widest: f32, tick| widest.max(width_of(&tick.1, LABEL_SIZE)));
        self.left += NAME_SIZE + widest + 22.0;
        let middle = [(self.left + self.right) / 2.0, (self.top + self.bottom) / 2.0];
        let name = |name, room, at| Text::new(fit(name, NAME_SIZE, room), at, Anchor::Middle, NAME_SIZE, INK);
        self.figure.text(name(names[0], self.width(), [middle[0], name_y]));
        self.figure.text(Text { is_turned: true, ..name(names[1], self.height(), [name_x, middle[1]]) });
    }

    fn y_ticks(&self, axis: &Axis) -> Vec<(f64, String)> {
        axis.ticks((self.height() / 50.0).max(3.0) as usize, 0.0)
    }

    /// The labels and grid lines of the vertical axis, and the base line.
    pub(crate) fn y_axis(&mut self, axis: &Axis) {
        for (value, label) in self.y_ticks(axis) {
            let y = self.y(axis, value);
            self.figure.line(Line::new([[self.left, y], [self.right, y]], GRID, 1.0));
            self.figure.text(Text::new(label, [self.left - 8.0, y], Anchor::End, LABEL_SIZE, MUTED));
        }
        self.figure.line(Line::new([[self.left, self.bottom], [self.right, self.bottom]], MUTED, 1.0));
    }

    /// The labels and grid lines of the horizontal axis, at least `least_step` apart.
    pub(crate) fn x_axis(&mut self, axis: &Axis, least_step: f64) {
        let widest =
            axis.ticks(10, least_step).iter().map(|tick| width_of(&tick.1, LABEL_SIZE)).fold(36.0, f32::max);
        for (value, label) in axis.ticks((self.width() / (widest + 24.0)).max(2.0) as usize, least_step) {
            let x = self.x(axis, value);
            self.figure.line(Line::new([[x, self.top], [x, self.bottom]], GRID, 1.0));
            self.figure.text(Text::new(label, [x, self.bottom + 14.0], Anchor::Middle, LABEL_SIZE, MUTED));
        }
    }
}
