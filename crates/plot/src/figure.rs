//! A laid-out picture, which knows nothing of what it shows.

mod font;
mod png;
mod svg;

pub(crate) use font::{fit, width_of};

use crate::palette::{Color, Marker};

/// A finished picture, ready to be written in either format.
#[derive(Clone, Debug)]
pub struct Figure {
    pub(crate) size: Point,
    /// What it shows, for readers who cannot see it.
    pub(crate) description: String,
    /// From back to front.
    pub(crate) shapes: Vec<Shape>,
}

/// Pixels from the top left corner.
pub(crate) type Point = [f32; 2];

#[derive(Clone, Debug)]
pub(crate) enum Shape {
    Line(Line),
    Markers { at: Vec<Point>, marker: Marker, color: Color, radius: f32 },
    Text(Text),
}

#[derive(Clone, Debug)]
pub(crate) struct Line {
    pub(crate) points: Vec<Point>,
    pub(crate) color: Color,
    pub(crate) width: f32,
    pub(crate) kind: LineKind,
    /// The node of a tree that it belongs to, by which the report recolours it.
    pub(crate) node: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum LineKind {
    Solid,
    Dashed,
    /// The outline of a lightly filled area.
    Filled,
}

const DASHES: [f32; 2] = [6.0, 4.0];
const FILL_OPACITY: f32 = 0.35;
/// The width of the paper-coloured outline that lifts text off the marks behind it.
const HALO: f32 = 4.0;

#[derive(Clone, Debug)]
pub(crate) struct Text {
    pub(crate) text: String,
    /// Where the anchor lies, at half the height of a digit.
    pub(crate) at: Point,
    pub(crate) anchor: Anchor,
    pub(crate) size: f32,
    pub(crate) color: Color,
    /// Whether it reads from bottom to top.
    pub(crate) is_turned: bool,
    pub(crate) has_halo: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Anchor {
    Start,
    Middle,
    End,
}

impl Line {
    pub(crate) fn new(points: impl Into<Vec<Point>>, color: Color, width: f32) -> Self {
        Self { points: points.into(), color, width, kind: LineKind::Solid, node: None }
    }
}

impl Text {
    pub(crate) fn new(text: impl Into<String>, at: Point, anchor: Anchor, size: f32, color: Color) -> Self {
        Self { text: text.into(), at, anchor, size, color, is_turned: false, has_halo: false }
    }

    /// How far the baseline lies below `at`.
    fn drop(&self) -> f32 {
        0.36 * self.size
    }
}

impl Figure {
    pub(crate) fn line(&mut self, line: Line) {
        self.shapes.push(Shape::Line(line));
    }

    pub(crate) fn text(&mut self, text: Text) {
        self.shapes.push(Shape::Text(text));
    }

    pub(crate) fn markers(&mut self, at: Vec<Point>, (color, marker): (Color, Marker), radius: f32) {
        self.shapes.push(Shape::Markers { at, marker, color, radius });
    }
}
